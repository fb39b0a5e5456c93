package dev.orrery.cli.operator;

import java.io.IOException;
import picocli.CommandLine.Command;

/** {@code orrery backup}. */
@Command(
        description = "Copy all stored data to a folder, checking it. The services may go on running.",
        footer = "%nExample:%n  orrery backup ./backup")
public final class BackupCommand extends CopyCommand {
    @Override
    public Integer call() throws IOException {
        return end(
                backup().write(live()),
                "Backed up to " + folder + ".",
                "All that is sound was copied, but not what is named above. Store that again or delete it, or restore an earlier backup.");
    }
}
