package dev.orrery.cli.shell;

import com.google.protobuf.Message;
import java.io.IOException;
import picocli.CommandLine.Parameters;

/** A command that deletes one stored thing. */
public abstract class DeletingCommand extends StoreCommand {
    @Parameters(paramLabel = "NAME", description = "The name that it is stored under.")
    private String stored = "";

    /** Calls the service, and returns its answer. */
    protected abstract Message delete(String name);

    @Override
    protected final void run() throws IOException {
        print(delete(stored), out -> out.println("Deleted " + stored + "."));
    }
}
