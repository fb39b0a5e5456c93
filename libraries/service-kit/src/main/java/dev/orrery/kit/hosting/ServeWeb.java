package dev.orrery.kit.hosting;

import dev.orrery.kit.access.OwnCalls;
import dev.orrery.kit.call.Heap;
import dev.orrery.kit.call.ServerLog;
import dev.orrery.model.problem.Problem;
import io.grpc.InsecureServerCredentials;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code orrery web}: a server, or a gateway to one, that is reached through its web door alone. */
@Command(
        name = "web",
        description = "Serve the web app to your browser.",
        footer = "%nExamples:%n  orrery web%n  orrery web --server 127.0.0.1:7600")
public final class ServeWeb implements Callable<Integer> {
    private final List<Service> services;
    private final Site.Opener opener;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "Where to serve it; port 0 is any free one (default: ${DEFAULT-VALUE}).")
    private String listen = "127.0.0.1:7680";

    @Mixin
    private GuardOptions guards = new GuardOptions();

    @Mixin
    private HostOptions options = new HostOptions();

    public ServeWeb(List<Service> services, Site.Opener opener) {
        this.services = List.copyOf(services);
        this.opener = opener;
    }

    @Override
    public Integer call() throws InterruptedException {
        Address address = Address.parse(listen);
        if (!address.isLoopback() && !guards.insecure) {
            throw Problem.badInput(
                    "OPEN_TO_ALL",
                    "Others could reach " + address + ", and this command has no TLS. For a team, use \"orrery serve"
                            + " --web-listen\"; or give --insecure if something else guards the port.");
        }
        var door = new NetworkServer.Door(
                null,
                new Address("127.0.0.1", 0),
                null,
                InsecureServerCredentials.create(),
                guards.guard(false),
                line -> {});
        Heap.guard();
        ServerLog.takeOverLibraryLogs();
        NetworkServer server = options.callsServers()
                ? NetworkServer.gateway(services, options.peers(), door)
                : new NetworkServer(new Host(services, options.storage(), options.peers()), door);
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
        Site site = server.open(
                opener,
                new WebPort(address, "--listen", null, door.guard() instanceof OwnCalls, List.of(address.host())));
        System.err.println("Open " + site.url() + " in a browser. Ctrl-C stops it.");
        server.awaitEnd();
        return 0;
    }
}
