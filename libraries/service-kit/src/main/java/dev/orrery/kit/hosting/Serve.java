package dev.orrery.kit.hosting;

import dev.orrery.kit.access.OwnCalls;
import dev.orrery.kit.access.SocketTable;
import dev.orrery.kit.access.Tokens;
import dev.orrery.kit.call.Heap;
import dev.orrery.kit.call.ServerLog;
import dev.orrery.kit.call.Statuses;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import io.grpc.ServerInterceptor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command that runs services until it is stopped: {@code orrery serve}, and each service's own main. */
@Command(
        name = "serve",
        description = "Run services for other processes to call.",
        footer = "%nExample:%n  orrery serve --listen 127.0.0.1:7600 --data ./data")
public final class Serve implements Callable<Integer> {
    private final List<Service> known;

    @Parameters(paramLabel = "SERVICE", description = "The services to run (default: all), or gateway.")
    private List<String> names = new ArrayList<>();

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "Where to take calls; port 0 is any free one (default: ${DEFAULT-VALUE}).")
    private String listen = "127.0.0.1:7600";

    @Mixin
    private MonitorOptions monitoring = new MonitorOptions();

    @Option(
            names = "--tokens",
            paramLabel = "FILE",
            description = "Take only calls with one of these: lines of \"read TOKEN\" or \"write TOKEN\".")
    private @Nullable Path tokens;

    @Option(
            names = "--client-ca",
            paramLabel = "FILE",
            description = "Take only clients with a certificate from this PEM authority.")
    private @Nullable Path clientAuthority;

    @Option(
            names = "--insecure",
            description =
                    "Answer every user without tokens or client certificates, and listen beyond loopback without TLS.")
    private boolean insecure;

    @Option(names = "--quiet", description = "Log no calls.")
    private boolean quiet;

    @Mixin
    private HostOptions options = new HostOptions();

    public Serve(List<Service> known) {
        this.known = List.copyOf(known);
    }

    /** The whole of a service's own {@code main}. */
    public static void alone(Service service, String... args) {
        CommandLine command = new CommandLine(new Serve(List.of(service)));
        command.getCommandSpec().mixinStandardHelpOptions(true);
        command.setExecutionExceptionHandler((failure, failed, parsed) -> {
            failed.getErr().println("error: " + Statuses.problemOf(failure).message());
            return 1;
        });
        int status = command.execute(args);
        if (status != 0) {
            Runtime.getRuntime().exit(status);
        }
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        boolean gateway = names.equals(List.of("gateway"));
        List<Service> chosen = names.isEmpty() || gateway
                ? known
                : names.stream()
                        .map(name -> Names.choose("service", name.replaceFirst("-service$", ""), known, Service::name))
                        .distinct()
                        .toList();
        NetworkServer.Door door = door();
        Heap.guard();
        ServerLog.takeOverLibraryLogs();
        NetworkServer server = gateway
                ? NetworkServer.gateway(chosen, options.peers(), door)
                : new NetworkServer(new Host(chosen, options.storage(), options.peers()), door);
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
        System.err.println("Serving " + (gateway ? "a gateway to " : "")
                + String.join(", ", chosen.stream().map(Service::name).toList()) + " on "
                + new Address(door.calls().host(), server.port()) + ", " + monitoring.describe(server.metricsPort()));
        server.awaitEnd();
        return 0;
    }

    private NetworkServer.Door door() throws IOException {
        Address calls = Address.parse(listen);
        boolean guarded = options.identity().servesOverTls() && (tokens != null || clientAuthority != null);
        if (!calls.isLoopback() && !guarded && !insecure) {
            throw Problem.badInput(
                    "OPEN_TO_ALL",
                    "Anyone who can reach " + calls
                            + " could read and delete everything. Give --cert and --key, with --tokens or"
                            + " --client-ca; or --insecure if something else guards the port.");
        }
        return new NetworkServer.Door(
                calls,
                monitoring.metrics(),
                monitoring.health(),
                options.identity().asServer(clientAuthority),
                guard(),
                quiet ? line -> {} : System.err::println);
    }

    private @Nullable ServerInterceptor guard() {
        if (tokens != null) {
            return new Tokens(tokens);
        }
        return clientAuthority != null || insecure ? null : new OwnCalls(SocketTable.SYSTEM);
    }
}
