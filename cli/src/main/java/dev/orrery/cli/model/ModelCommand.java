package dev.orrery.cli.model;

import picocli.CommandLine.Command;

/** {@code orrery model}. */
@Command(
        description = "List and show language models.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {ListCommand.class, ShowCommand.class})
public final class ModelCommand {}
