package dev.orrery.web;

import com.google.common.hash.Hashing;
import com.google.protobuf.Message;
import com.google.protobuf.util.Structs;
import com.google.protobuf.util.Values;
import com.google.rpc.Code;
import com.google.rpc.Status;
import dev.orrery.kit.access.Tokens;
import dev.orrery.kit.call.Client;
import dev.orrery.kit.call.RequestId;
import dev.orrery.kit.call.Statuses;
import dev.orrery.model.problem.Problem;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Turns {@code POST /package.Service/Method} into that RPC. It knows no RPC by name: the descriptors say all. */
final class Rpcs {
    private static final String LINES = "application/jsonl";
    private static final String CALLS = "/calls/";
    private static final long LARGEST_MERGED = 32 << 20;

    private final Channel services;
    private final Map<String, MethodDescriptor<Message, Message>> methods = new HashMap<>();
    private final Json json;
    /** By the caller's token and its id for the call. The JDK's server does not tell of a client that hangs up. */
    private final Map<List<String>, Context.CancellableContext> underWay = new ConcurrentHashMap<>();

    @SuppressWarnings("unchecked") // All the services speak protobuf.
    Rpcs(Channel services, List<MethodDescriptor<?, ?>> offered) {
        this.services = services;
        offered.forEach(
                method -> methods.put("/" + method.getFullMethodName(), (MethodDescriptor<Message, Message>) method));
        json = new Json(methods.values().stream()
                .flatMap(method -> Stream.of(method.getRequestMarshaller(), method.getResponseMarshaller()))
                .map(marshaller -> prototypeOf(marshaller).getDescriptorForType())
                .toList());
    }

    void call(Reply reply) throws IOException {
        List<String> key = List.of(reply.header("Authorization"), reply.header("X-Request-Id"));
        Context.CancellableContext context = Context.ROOT.withCancellation();
        if (!key.get(1).isEmpty()) {
            underWay.put(key, context);
        }
        Context previous = context.attach();
        try {
            relay(reply);
        } catch (RuntimeException failure) {
            if (reply.hasBegun()) {
                throw failure;
            }
            Status status = statusOf(failure);
            if (status.getCode() == Code.UNAUTHENTICATED_VALUE) {
                reply.set("WWW-Authenticate", "Bearer");
            } else if (status.getCode() == Code.PERMISSION_DENIED_VALUE) {
                reply.welcome();
            }
            reply.skipBody();
            send(reply, Json.httpStatusOf(status), json.errorOf(status));
        } finally {
            underWay.remove(key, context);
            context.detachAndCancel(previous, null);
        }
    }

    /** {@code DELETE /calls/ID} cancels the call that has that {@code X-Request-Id} and the same token. */
    void cancel(Reply reply) throws IOException {
        if (!reply.path().startsWith(CALLS)) {
            reply.text(405, "An RPC is a POST.");
            return;
        }
        Context.CancellableContext call =
                underWay.get(List.of(reply.header("Authorization"), reply.path().substring(CALLS.length())));
        if (call != null) {
            call.cancel(null);
        }
        reply.send(204, Reply.JSON, new byte[0]);
    }

    private void relay(Reply reply) throws IOException {
        MethodDescriptor<Message, Message> method = methods.get(reply.path());
        if (method == null || method.getType() == MethodDescriptor.MethodType.BIDI_STREAMING) {
            throw io.grpc.Status.UNIMPLEMENTED
                    .withDescription(
                            method == null
                                    ? "This server has no such RPC. Name one as /orrery.graph.v1.GraphService/ListModels."
                                    : "A two-way stream needs gRPC.")
                    .asRuntimeException();
        }
        try (BlockingCall call = new BlockingCall(services, method, optionsOf(reply), headersOf(reply))) {
            try {
                // No body is read, or held, for a caller who has no token or no turn.
                call.awaitReady();
                reply.welcome();
                sendRequests(reply, method, call);
                answer(reply, method, call);
            } catch (StatusRuntimeException failure) {
                setId(reply, call);
                throw failure;
            }
        }
    }

    private void sendRequests(Reply reply, MethodDescriptor<Message, Message> method, BlockingCall call)
            throws IOException {
        Message prototype = prototypeOf(method.getRequestMarshaller());
        boolean streams = !method.getType().clientSendsOneMessage();
        String type = reply.typeIn("Content-Type");
        if (type.equals(Reply.JSON)) {
            call.send(json.read(reply.body(), prototype));
        } else if (streams && type.equals(Uploads.FORM)) {
            Uploads.read(reply, json, prototype, call::send);
        } else {
            throw Problem.badInput(
                    "BAD_CONTENT_TYPE",
                    "Send \"Content-Type: " + Reply.JSON + "\"" + (streams ? ", or files as " + Uploads.FORM : "")
                            + ".");
        }
        call.endRequests();
    }

    private void answer(Reply reply, MethodDescriptor<Message, Message> method, BlockingCall call) throws IOException {
        Message prototype = prototypeOf(method.getResponseMarshaller());
        String wanted = method.getType().serverSendsOneMessage() ? Reply.JSON : reply.typeIn("Accept");
        if (wanted.equals(Reply.JSON)) {
            Message whole = merged(prototype, call);
            setId(reply, call);
            send(reply, 200, whole);
        } else if (wanted.equals(Download.FILE)) {
            Download.send(reply, json, prototype, call);
        } else {
            sendLines(reply, call);
        }
    }

    private static Message merged(Message prototype, BlockingCall call) {
        Message.Builder whole = prototype.newBuilderForType();
        long bytes = 0;
        int count = 0;
        for (Message part; (part = call.next()) != null; ) {
            bytes += part.getSerializedSize();
            // Merging would keep only the last piece of a file.
            if (++count > 1 && (bytes > LARGEST_MERGED || Download.holdsFiles(prototype))) {
                throw Problem.overLimit(
                        "OVER_LIMIT",
                        "This answer is too long for one message. Accept " + LINES + ", or for files " + Download.FILE
                                + ".");
            }
            whole.mergeFrom(part);
        }
        return whole.build();
    }

    private void sendLines(Reply reply, BlockingCall call) throws IOException {
        Message part = call.next();
        OutputStream out = reply.begin(200, LINES, 0);
        try {
            for (; part != null; part = call.next()) {
                writeLine(part, out);
            }
        } catch (StatusRuntimeException failure) {
            writeLine(Structs.of("error", Values.of(json.errorOf(statusOf(failure)))), out);
        }
    }

    private void writeLine(Message message, OutputStream out) throws IOException {
        out.write((json.write(message) + "\n").getBytes(StandardCharsets.UTF_8));
        out.flush();
    }

    private void send(Reply reply, int status, Message message) throws IOException {
        reply.send(status, Reply.JSON, json.write(message).getBytes(StandardCharsets.UTF_8));
    }

    private static void setId(Reply reply, BlockingCall call) {
        if (!call.requestId().isEmpty()) {
            reply.set("X-Request-Id", call.requestId());
        }
    }

    private static CallOptions optionsOf(Reply reply) {
        String millis = reply.header("Connect-Timeout-Ms");
        if (!millis.matches("\\d{0,10}")) {
            throw Problem.badInput("BAD_TIMEOUT", "Connect-Timeout-Ms is a count of milliseconds, such as 5000.");
        }
        return millis.isEmpty()
                ? CallOptions.DEFAULT
                : CallOptions.DEFAULT.withDeadlineAfter(Long.parseLong(millis), TimeUnit.MILLISECONDS);
    }

    private static Metadata headersOf(Reply reply) {
        Metadata headers = new Metadata();
        for (Metadata.Key<String> key : List.of(Tokens.HEADER, RequestId.HEADER)) {
            if (reply.header(key.name()).matches("[ -~]+")) {
                headers.put(key, reply.header(key.name()));
            }
        }
        // A browser has several connections, so for sharing out turns a client is its address and its token.
        headers.put(
                Client.HEADER,
                Hashing.murmur3_32_fixed()
                        .hashUnencodedChars(reply.caller() + " " + reply.header("Authorization"))
                        .toString());
        return headers;
    }

    private static Status statusOf(RuntimeException failure) {
        return failure instanceof StatusRuntimeException answered
                ? StatusProto.fromStatusAndTrailers(answered.getStatus(), answered.getTrailers())
                : Statuses.of(failure);
    }

    private static Message prototypeOf(MethodDescriptor.Marshaller<Message> marshaller) {
        return Objects.requireNonNull(
                ((MethodDescriptor.PrototypeMarshaller<Message>) marshaller).getMessagePrototype());
    }
}
