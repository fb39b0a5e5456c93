package dev.orrery.cli;

import dev.orrery.cli.backend.BackendCommand;
import dev.orrery.cli.gpu.GpuCommand;
import dev.orrery.cli.graph.GraphCommand;
import dev.orrery.cli.machine.MachineCommand;
import dev.orrery.cli.model.ModelCommand;
import dev.orrery.cli.operator.BackupCommand;
import dev.orrery.cli.operator.DoctorCommand;
import dev.orrery.cli.operator.OperationCommand;
import dev.orrery.cli.operator.RestoreCommand;
import dev.orrery.cli.paragraph.ParaGraphCommand;
import dev.orrery.cli.paragraph.TranslateCommand;
import dev.orrery.cli.predict.CollectiveCommand;
import dev.orrery.cli.predict.ExportCommand;
import dev.orrery.cli.predict.InferCommand;
import dev.orrery.cli.predict.JobsCommand;
import dev.orrery.cli.predict.PredictCommand;
import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.CompletionCommand;
import dev.orrery.cli.shell.Services;
import dev.orrery.cli.shell.Table;
import dev.orrery.cli.shell.UntilUnread;
import dev.orrery.cli.shell.UsedFiles;
import dev.orrery.cli.study.StudyCommand;
import dev.orrery.cli.study.WorkerCommand;
import dev.orrery.cli.trace.TraceCommand;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.hosting.Serve;
import dev.orrery.kit.hosting.ServeWeb;
import dev.orrery.model.problem.Problem;
import dev.orrery.web.WebDoor;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.RunLast;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code orrery} command. */
@Command(
        name = "orrery",
        description = "Predicts how a parallel program runs on a machine, and shows where the time goes.",
        synopsisSubcommandLabel = "COMMAND",
        footer = "%nExit status: 0 done, 2 bad input or usage, 3 deadlock, 1 anything else.")
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            order = 999,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    private Main() {}

    public static void main(String[] args) {
        PrintWriter out = new PrintWriter(
                new UntilUnread(new FileOutputStream(FileDescriptor.out)), false, StandardCharsets.UTF_8);
        PrintWriter err = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
        System.exit(run(out, err, args));
    }

    /** Runs one command, and returns its exit status. */
    public static int run(PrintWriter out, PrintWriter err, String... args) {
        CommandLine orrery = commandLine(args.length == 0 ? "" : args[0]);
        orrery.getCommandSpec().version("orrery " + Main.class.getPackage().getImplementationVersion());
        orrery.setOut(out).setErr(err).setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true);
        orrery.setUsageHelpWidth(100).setUsageHelpLongOptionsMaxWidth(32);
        orrery.setExecutionStrategy(Main::execute);
        orrery.setParameterExceptionHandler((failure, unused) -> misused(failure, err));
        orrery.setExecutionExceptionHandler((failure, command, parsed) -> failed(failure, err));
        try {
            int status = orrery.execute(args.length == 0 ? new String[] {"--help"} : args);
            if (status == 0 && out.checkError()) {
                err.println("error: the output is cut short. Check that its disk has room.");
                return 1;
            }
            return status;
        } catch (VirtualMachineError failure) {
            return failed(failure, err);
        } finally {
            UsedFiles.forget();
            out.flush();
            err.flush();
        }
    }

    /** Building every command would add a third of a second to each, so only the one named is built, if it is known. */
    static CommandLine commandLine(String wanted) {
        CommandLine orrery = new CommandLine(new Main());
        Map<String, Supplier<Object>> commands = commands();
        if (commands.containsKey(wanted) && !wanted.equals("completion")) {
            commands.keySet().retainAll(List.of(wanted));
        }
        commands.forEach((name, command) -> orrery.addSubcommand(name, command.get()));
        ClientCommand.hideIdleFlags(orrery);
        return orrery;
    }

    /** Every command, in the order of the help. */
    private static Map<String, Supplier<Object>> commands() {
        Map<String, Supplier<Object>> commands = new LinkedHashMap<>();
        commands.put("predict", () -> new PredictCommand());
        commands.put("export", () -> new ExportCommand());
        commands.put("infer", () -> new InferCommand());
        commands.put("jobs", () -> new JobsCommand());
        commands.put("collective", () -> new CollectiveCommand());
        commands.put("machine", () -> new MachineCommand());
        commands.put("model", () -> new ModelCommand());
        commands.put("backend", () -> new BackendCommand());
        commands.put("graph", () -> new GraphCommand());
        commands.put("translate", () -> new TranslateCommand());
        commands.put("paragraph", () -> new ParaGraphCommand());
        commands.put("trace", () -> new TraceCommand());
        commands.put("gpu", () -> new GpuCommand());
        commands.put("study", () -> new StudyCommand());
        commands.put("web", () -> new ServeWeb(Services.all(), WebDoor::new));
        commands.put("serve", () -> new Serve(Services.all(), WebDoor::new));
        commands.put("worker", () -> new WorkerCommand());
        commands.put("operation", () -> new OperationCommand());
        commands.put("doctor", () -> new DoctorCommand());
        commands.put("completion", () -> new CompletionCommand());
        commands.put("backup", () -> new BackupCommand());
        commands.put("restore", () -> new RestoreCommand());
        return commands;
    }

    /** Picocli overlooks an unknown command when help is asked for, and would show its parent's as if it were known. */
    private static int execute(ParseResult parsed) {
        for (ParseResult level = parsed; level != null; level = level.subcommand()) {
            if (!level.unmatched().isEmpty()
                    && !level.commandSpec().subcommands().isEmpty()) {
                throw new UnmatchedArgumentException(level.commandSpec().commandLine(), level.unmatched());
            }
        }
        return new RunLast().execute(parsed);
    }

    private static int misused(ParameterException failure, PrintWriter err) {
        err.println("error: " + Table.printable(String.valueOf(failure.getMessage())));
        UnmatchedArgumentException.printSuggestions(failure, err);
        err.println("See \"" + failure.getCommandLine().getCommandSpec().qualifiedName() + " --help\".");
        return 2;
    }

    private static int failed(Throwable failure, PrintWriter err) {
        Problem problem = Statuses.problemOf(failure);
        err.println("error: " + Table.printable(problem.message()));
        return switch (problem.kind()) {
            case BAD_INPUT, NOT_FOUND, ALREADY_EXISTS, OVER_LIMIT -> 2;
            case DEADLOCK -> 3;
            case CANCELLED, UNAVAILABLE, UNAUTHENTICATED, FORBIDDEN, DAMAGED, INTERNAL -> 1;
        };
    }
}
