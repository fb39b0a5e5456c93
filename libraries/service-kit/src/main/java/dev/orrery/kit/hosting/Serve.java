package dev.orrery.kit.hosting;

import dev.orrery.kit.access.Identity;
import dev.orrery.kit.access.OwnCalls;
import dev.orrery.kit.call.Heap;
import dev.orrery.kit.call.ServerLog;
import dev.orrery.kit.call.Statuses;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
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
    private final Site.Opener web;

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
            names = "--web-listen",
            paramLabel = "HOST:PORT",
            description = "Also serve the web app and the API as JSON here, with the same TLS and tokens.")
    private @Nullable String webListen;

    @Option(
            names = "--web-host",
            paramLabel = "NAME",
            description = "A name by which browsers reach it, beside those in --cert. May be repeated.")
    private List<String> webHosts = new ArrayList<>();

    @Mixin
    private GuardOptions guards = new GuardOptions();

    @Option(
            names = "--client-ca",
            paramLabel = "FILE",
            description = "Take only clients with a certificate from this PEM authority.")
    private @Nullable Path clientAuthority;

    @Option(names = "--quiet", description = "Log no calls.")
    private boolean quiet;

    @Mixin
    private HostOptions options = new HostOptions();

    public Serve(List<Service> known, Site.Opener web) {
        this.web = web;
        this.known = List.copyOf(known);
    }

    /** The whole of a service's own {@code main}. */
    public static void alone(Service service, String... args) {
        CommandLine command = new CommandLine(new Serve(List.of(service), (port, channel, methods) -> {
            throw Problem.badInput("BAD_OPTIONS", "One service alone has no web app. Use \"orrery serve\".");
        }));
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
        WebPort webPort = webListen == null ? null : webPort(webListen, door);
        Heap.guard();
        ServerLog.takeOverLibraryLogs();
        NetworkServer server = gateway
                ? NetworkServer.gateway(chosen, options.peers(), door)
                : new NetworkServer(new Host(chosen, options.storage(), options.peers()), door);
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
        String app = webPort == null
                ? ""
                : ", and the web app at " + server.open(web, webPort).url();
        System.err.println("Serving " + (gateway ? "a gateway to " : "")
                + String.join(", ", chosen.stream().map(Service::name).toList()) + " on "
                + new Address(Address.parse(listen).host(), server.port()) + ", "
                + monitoring.describe(server.metricsPort()) + app);
        server.awaitEnd();
        return 0;
    }

    private NetworkServer.Door door() throws IOException {
        return new NetworkServer.Door(
                guarded(listen),
                monitoring.metrics(),
                monitoring.health(),
                options.identity().asServer(clientAuthority),
                guards.guard(clientAuthority != null),
                quiet ? line -> {} : System.err::println);
    }

    private WebPort webPort(String text, NetworkServer.Door door) throws IOException {
        Address address = guarded(text);
        Identity identity = options.identity();
        List<String> hosts = new ArrayList<>(webHosts);
        hosts.add(address.host());
        if (identity.servesOverTls()) {
            hosts.addAll(identity.hostNames());
        }
        return new WebPort(
                address,
                "--web-listen",
                identity.servesOverTls() ? identity.asWebServer(clientAuthority) : null,
                door.guard() instanceof OwnCalls,
                hosts);
    }

    private Address guarded(String text) {
        Address address = Address.parse(text);
        boolean guarded = options.identity().servesOverTls() && (guards.tokens != null || clientAuthority != null);
        if (!address.isLoopback() && !guarded && !guards.insecure) {
            throw Problem.badInput(
                    "OPEN_TO_ALL",
                    "Anyone who can reach " + address
                            + " could read and delete everything. Give --cert and --key, with --tokens or"
                            + " --client-ca; or --insecure if something else guards the port.");
        }
        return address;
    }
}
