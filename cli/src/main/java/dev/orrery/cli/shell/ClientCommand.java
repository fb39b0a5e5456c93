package dev.orrery.cli.shell;

import com.google.longrunning.Operation;
import com.google.protobuf.Any;
import com.google.protobuf.Message;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Outage;
import dev.orrery.kit.hosting.Host;
import dev.orrery.kit.hosting.HostOptions;
import dev.orrery.kit.operation.Operations;
import dev.orrery.model.problem.Problem;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A command that calls services, in this process or at {@code --server}, and prints what they answer. */
@Command(sortOptions = false, abbreviateSynopsis = true)
@Uses({})
public abstract class ClientCommand implements Callable<Integer> {
    private static final List<String> OPTIONAL_FLAGS =
            List.of("--data", "--detach", "--backend", "--evaluator", "--temporal", "--temporal-ca");
    private static final int INTERRUPTED = 130;
    private static final int MOST_STARTS = 4;

    @Option(names = "--json", order = 800, description = "Print the result as one JSON object.")
    private boolean json;

    @Option(
            names = "--detach",
            order = 801,
            description = "With --server: start long work, print its operation's name and return.")
    private boolean detach;

    @Mixin
    private HostOptions options = new HostOptions();

    @Spec
    private @Nullable CommandSpec spec;

    private final Deque<Runnable> tidying = new ArrayDeque<>();
    private volatile boolean interrupted;
    private volatile boolean leftWork;
    private boolean namesStoredData;
    private @Nullable Host host;
    private @Nullable StatusLine status;
    private @Nullable CallWatch calls;

    /** Idle flags are still taken, so that a script can give one set of flags to every command. */
    public static void hideIdleFlags(CommandLine line) {
        CommandSpec command = line.getCommandSpec();
        if (command.userObject() instanceof ClientCommand client) {
            List<String> used = List.of(Objects.requireNonNull(client.getClass().getAnnotation(Uses.class))
                    .value());
            OPTIONAL_FLAGS.stream()
                    .filter(flag -> !used.contains(flag))
                    .map(command::findOption)
                    .forEach(idle -> command.remove(idle)
                            .addOption(idle.toBuilder().hidden(true).build()));
        }
        line.getSubcommands().values().forEach(ClientCommand::hideIdleFlags);
    }

    /** Does the command's work. Throw a {@code Problem} to fail. */
    protected abstract void run() throws IOException;

    /** Whether this reads or deletes stored data. If not, services in this process keep nothing, and start faster. */
    protected boolean usesStoredData() {
        return namesStoredData;
    }

    /** Says that an argument has turned out to be a stored name. Channels from before may be closed. */
    public final synchronized void openStoredData() {
        namesStoredData = true;
        if (host != null && !storesData()) {
            host.close();
            host = null;
        }
    }

    /** Whether this adds to stored data. Only such a command makes a data folder. */
    protected boolean storesData() {
        return false;
    }

    /** Whether this says on stdout which files it wrote. */
    public boolean announcesFiles() {
        return true;
    }

    /** Whether long work is left to go on in a server. */
    public final boolean detaches() {
        return detach;
    }

    /** Whether this ends with an operation still running, which needs its inputs. */
    public final boolean hasLeftWork() {
        return leftWork;
    }

    @Override
    public final Integer call() throws IOException {
        Thread onInterrupt = new Thread(() -> {
            interrupted = true;
            tidy();
        });
        Runtime.getRuntime().addShutdownHook(onInterrupt);
        try {
            if (detach && !options.callsServers()) {
                throw Problem.badInput("BAD_OPTIONS", "--detach needs --server, as work in this process ends with it.");
            }
            options.files().forEach(UsedFiles::reading);
            run();
            return 0;
        } catch (Detached detached) {
            return 0;
        } catch (IOException | RuntimeException failure) {
            // Tidying closes files and calls under the work, whose failure is then no news.
            if (interrupted) {
                return INTERRUPTED;
            }
            throw failure;
        } finally {
            tidy();
            forget(onInterrupt);
        }
    }

    public final Channel channel(String service) {
        if (host == null) {
            host = new Host(
                    Services.all(),
                    storesData() || options.spreadsTasks()
                            ? options.storage()
                            : usesStoredData() ? options.storageAsFound() : null,
                    options.peers());
        }
        if (calls == null) {
            calls = new CallWatch(status());
        }
        return ClientInterceptors.intercept(host.channel(service), calls);
    }

    /** Undoes something when the command ends, even by Ctrl-C. The latest goes first. */
    public final synchronized void atEnd(Runnable step) {
        tidying.push(step);
    }

    /** Starts an operation and waits for it, and does so again if its replica stops under it. */
    public final <T extends Message> T await(Calls.Answer<Operation> start, Class<T> result) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return await(start.get(), result);
            } catch (Problem problem) {
                boolean stopped = problem.reason().equals(Operations.LOST)
                        || problem.reason().equals(Outage.STOPPING);
                if (!stopped || attempt == MOST_STARTS) {
                    throw problem;
                }
            }
        }
    }

    /** Waits for an operation, showing its progress. Ctrl-C cancels it, and nothing else does. */
    public final <T extends Message> T await(Operation operation, Class<T> result) throws IOException {
        if (detach) {
            print(operation.toBuilder().clearMetadata().clearResult().build(), out -> out.println(operation.getName()));
            leftWork = true;
            throw new Detached();
        }
        OperationWatch watch = watch(operation);
        Runnable cancel = watch::cancelIfRunning;
        atEnd(cancel);
        try {
            return watch.await().unpack(result);
        } catch (Problem problem) {
            synchronized (this) {
                tidying.remove(cancel);
                leftWork = watch.mayBeRunning();
            }
            throw problem;
        }
    }

    /** Waits for an operation that another command started. Ctrl-C leaves it running. */
    public final Any follow(Operation operation) throws IOException {
        return watch(operation).await();
    }

    private OperationWatch watch(Operation operation) {
        return new OperationWatch(channel(operation.getName().split("/", 2)[0]), operation, status());
    }

    private StatusLine status() {
        if (status == null) {
            status = new StatusLine(err(), Boolean.getBoolean("orrery.terminal"));
        }
        return status;
    }

    /** Ends a command whose work goes on in a server. */
    private static final class Detached extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** Prints the result: the message under {@code --json}, else the text. */
    public final void print(Message result, Consumer<PrintWriter> text) throws IOException {
        if (json) {
            JsonPrinter.print(result, out());
        } else {
            text.accept(out());
        }
    }

    public final void warn(Iterable<String> warnings) {
        status().clear();
        warnings.forEach(warning -> err().println("warning: " + Table.printable(warning)));
    }

    public final PrintWriter out() {
        return Objects.requireNonNull(spec).commandLine().getOut();
    }

    public final PrintWriter err() {
        return Objects.requireNonNull(spec).commandLine().getErr();
    }

    private synchronized void tidy() {
        while (!tidying.isEmpty()) {
            try {
                tidying.pop().run();
            } catch (RuntimeException e) {
                err().println("warning: could not tidy up: " + e.getMessage());
            }
        }
        if (calls != null) {
            calls.close();
        }
        if (host != null) {
            host.close();
            host = null;
        }
    }

    private static void forget(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException alreadyEnding) {
            // The hook is running, and finds nothing left to do.
        }
    }
}
