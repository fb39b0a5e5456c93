package dev.orrery.kit.access;

import com.google.common.collect.MapMaker;
import dev.orrery.model.problem.Problem;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.inprocess.InProcessSocketAddress;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.Set;

/** Lets in only the user who started this server. Root is another user, as it may be forwarding for anyone. */
public final class OwnCalls implements ServerInterceptor {
    private final SocketTable sockets;
    /** By identity, so that an address stands for one connection and the table is read once for it. */
    private final Set<InetSocketAddress> admitted =
            Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

    public OwnCalls(SocketTable sockets) {
        if (!sockets.exists()) {
            throw Problem.badInput(
                    "UNKNOWN_USERS",
                    "This system has no " + sockets.folder()
                            + " to say which user calls, so anyone on it could read and"
                            + " delete everything. Give --tokens FILE, or --insecure if you are its only user.");
        }
        this.sockets = sockets;
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        // The web door calls from inside the process, and has asked the same of its own connection.
        if (call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR) instanceof InProcessSocketAddress) {
            return next.startCall(call, headers);
        }
        if (call.getAttributes().get(Grpc.TRANSPORT_ATTR_LOCAL_ADDR) instanceof InetSocketAddress server
                && call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR) instanceof InetSocketAddress client
                && (admitted.contains(client) || sockets.oneUserHolds(server, client))) {
            admitted.add(client);
            return next.startCall(call, headers);
        }
        return Refusals.refuse(
                call,
                Problem.forbidden(
                        "ANOTHER_USER",
                        "This server answers only the user who started it. Start your own on another port, or have it"
                                + " started with --tokens."));
    }
}
