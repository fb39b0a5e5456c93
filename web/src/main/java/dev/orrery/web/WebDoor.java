package dev.orrery.web;

import com.sun.net.httpserver.Filter;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.orrery.kit.access.OwnPages;
import dev.orrery.kit.access.SocketTable;
import dev.orrery.kit.hosting.Site;
import dev.orrery.kit.hosting.WebPort;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import java.io.IOException;
import java.util.List;

/** Serves the app, and passes HTTP requests on as RPCs. docs/interfaces/web.md gives the protocol. */
public final class WebDoor implements Site {
    private final HttpServer server;
    private final Stalls stalls = new Stalls();
    private final Rpcs rpcs;
    private final String url;

    public WebDoor(WebPort port, Channel services, List<MethodDescriptor<?, ?>> methods) {
        rpcs = new Rpcs(services, methods);
        server = port.bind();
        url = port.url(server.getAddress().getPort());
        List<Filter> filters = server.createContext("/", this::answer).getFilters();
        filters.add(new SameOrigin(port.hostNames()));
        if (port.ownUserOnly()) {
            filters.add(new OwnPages(SocketTable.SYSTEM));
        }
        server.setExecutor(stalls);
        server.start();
    }

    @Override
    public String url() {
        return url;
    }

    @Override
    public void close() {
        server.stop(0);
        stalls.close();
    }

    private void answer(HttpExchange exchange) throws IOException {
        Reply reply = new Reply(exchange, stalls);
        stalls.stopWatching();
        switch (exchange.getRequestMethod()) {
            case "GET", "HEAD" -> AppFiles.send(reply);
            case "POST" -> rpcs.call(reply);
            case "DELETE" -> rpcs.cancel(reply);
            default -> reply.text(405, "An RPC is a POST.");
        }
        // After a failure the JDK drops the connection instead, so that half an answer cannot pass for a whole one.
        reply.finish();
    }
}
