package dev.orrery.kit.hosting;

import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;

/** Joins a call that came in to one that goes out. Each side is read only as fast as the other takes messages. */
final class Relay<Q, R> {
    private final ServerCall<Q, R> in;
    private final ClientCall<Q, R> out;
    private boolean requestOwed;
    private boolean responseOwed;

    private Relay(ServerCall<Q, R> in, ClientCall<Q, R> out) {
        this.in = in;
        this.out = out;
    }

    static <Q, R> ServerCall.Listener<Q> start(ServerCall<Q, R> in, ClientCall<Q, R> out) {
        Relay<Q, R> relay = new Relay<>(in, out);
        out.start(relay.new Responses(), new Metadata());
        out.request(1);
        in.request(1);
        return relay.new Requests();
    }

    private synchronized void readRequest(boolean passedOne) {
        requestOwed |= passedOne;
        // A call of one request is never "ready", and needs reading on to see its end.
        if (requestOwed && (out.isReady() || in.getMethodDescriptor().getType().clientSendsOneMessage())) {
            requestOwed = false;
            in.request(1);
        }
    }

    private synchronized void readResponse(boolean passedOne) {
        responseOwed |= passedOne;
        if (responseOwed && (in.isReady() || in.getMethodDescriptor().getType().serverSendsOneMessage())) {
            responseOwed = false;
            out.request(1);
        }
    }

    private final class Requests extends ServerCall.Listener<Q> {
        @Override
        public void onMessage(Q request) {
            out.sendMessage(request);
            readRequest(true);
        }

        @Override
        public void onHalfClose() {
            out.halfClose();
        }

        @Override
        public void onCancel() {
            out.cancel("The client gave up.", null);
        }

        @Override
        public void onReady() {
            readResponse(false);
        }
    }

    private final class Responses extends ClientCall.Listener<R> {
        @Override
        public void onHeaders(Metadata headers) {
            in.sendHeaders(new Metadata());
        }

        @Override
        public void onMessage(R response) {
            in.sendMessage(response);
            readResponse(true);
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            in.close(status, trailers);
        }

        @Override
        public void onReady() {
            readRequest(false);
        }
    }
}
