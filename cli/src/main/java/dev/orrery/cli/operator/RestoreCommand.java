package dev.orrery.cli.operator;

import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code orrery restore}. */
@Command(
        description = "Copy a backup, or any data folder, into the live storage.",
        footer = "%nExample:%n  orrery restore ./backup")
public final class RestoreCommand extends CopyCommand {
    @Option(names = "--replace", description = "Overwrite what has other content under the same name.")
    private boolean replace;

    @Override
    public Integer call() throws IOException {
        List<String> faults = backup().restore(live(), replace);
        if (!backup().isRecorded()) {
            commandLine()
                    .getErr()
                    .println("warning: " + folder
                            + " has no record of a finished backup. Check that the counts are what you expect.");
        }
        return end(
                faults,
                "Restored from " + folder + ".",
                "The backup is not whole. All that is sound in it was restored.");
    }
}
