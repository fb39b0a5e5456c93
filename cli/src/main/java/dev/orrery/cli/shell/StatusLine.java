package dev.orrery.cli.shell;

import java.io.PrintWriter;

/** Where progress goes: one line that is rewritten on a terminal, and otherwise plain lines. */
final class StatusLine {
    /** Work that is over sooner shows nothing. */
    static final int QUIET_SECONDS = 2;
    /** Off a terminal. */
    static final int SECONDS_A_LINE = 10;

    private static final String ERASE = "\r\u001b[K";

    final boolean terminal;
    private final PrintWriter err;
    private boolean showing;

    StatusLine(PrintWriter err, boolean terminal) {
        this.err = err;
        this.terminal = terminal;
    }

    synchronized void show(String text) {
        err.append(terminal ? ERASE + text : text + "\n").flush();
        showing = terminal;
    }

    synchronized void clear() {
        if (showing) {
            err.append(ERASE).flush();
            showing = false;
        }
    }
}
