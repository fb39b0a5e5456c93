package dev.orrery.cli.operator;

import dev.orrery.kit.call.Calls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** What {@code kubectl port-forward} does: a port on 127.0.0.1 that leads to a pod's. */
final class Forwarder implements AutoCloseable {
    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool(Calls.daemons("forwarder"));
    final String address;

    Forwarder(String host, int port) throws IOException {
        this(new ServerSocket(0, 50, InetAddress.getLoopbackAddress()), host, port);
    }

    Forwarder(ServerSocket listener, String host, int port) {
        this.listener = listener;
        address = "127.0.0.1:" + listener.getLocalPort();
        var unused = threads.submit(() -> {
            while (true) {
                Socket near = listener.accept();
                Socket far = new Socket(host, port);
                pump(near, far);
                pump(far, near);
            }
        });
    }

    private void pump(Socket from, Socket to) {
        var unused = threads.submit(() -> {
            try (to) {
                to.setTcpNoDelay(true);
                return from.getInputStream().transferTo(to.getOutputStream());
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
