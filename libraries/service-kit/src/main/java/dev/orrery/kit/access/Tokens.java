package dev.orrery.kit.access;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.type.v1.Right;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;

/** Lets in the calls that carry a known bearer token. No message ever repeats a token. */
public final class Tokens implements ServerInterceptor {
    public static final Metadata.Key<String> HEADER =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
    private static final String TOKEN = "[\\p{Graph}]{16,512}";

    private record Grant(String header, boolean writes) {}

    private final List<Grant> grants = new ArrayList<>();

    /** Reads lines of {@code read TOKEN} or {@code write TOKEN}. */
    public Tokens(Path file) {
        List<String> lines =
                InputFile.of(file).text().lines().map(String::strip).toList();
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).matches("(?i:read|write)\\s+" + TOKEN)) {
                String[] words = lines.get(i).split("\\s+", 2);
                grants.add(new Grant("Bearer " + words[1], words[0].equalsIgnoreCase("write")));
            } else if (!lines.get(i).matches("(#.*)?")) {
                throw Problem.badInput(
                        "BAD_TOKENS",
                        file + ":" + (i + 1)
                                + ": write \"read\" or \"write\", and then a token of 16 or more characters.");
            }
        }
        if (grants.isEmpty()) {
            throw Problem.badInput("BAD_TOKENS", file + ": there is no token here, so nobody could call. Add one.");
        }
    }

    /** The header for the one token in a client's file. */
    public static String headerFrom(Path file) {
        String token = InputFile.of(file).text().strip();
        if (!token.matches(TOKEN)) {
            throw Problem.badInput(
                    "BAD_TOKEN", file + ": this must hold one token of 16 or more characters, and nothing else.");
        }
        return "Bearer " + token;
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        if (Methods.isHealthCheck(call.getMethodDescriptor())) {
            return next.startCall(call, headers);
        }
        byte[] given = String.valueOf(headers.get(HEADER))
                .replaceFirst("^(?i)bearer +", "Bearer ")
                .getBytes(StandardCharsets.UTF_8);
        List<Grant> matching = grants.stream()
                .filter(grant -> MessageDigest.isEqual(given, grant.header().getBytes(StandardCharsets.UTF_8)))
                .toList();
        if (matching.isEmpty()) {
            return Refusals.refuse(
                    call,
                    new Problem(
                            Problem.Kind.UNAUTHENTICATED,
                            "BAD_TOKEN",
                            "The call has no token that this server knows. Give --token-file, or the header \"authorization: Bearer TOKEN\"."));
        }
        if (matching.stream().noneMatch(Grant::writes)
                && Methods.rightOf(call.getMethodDescriptor()) != Right.RIGHT_READ) {
            return Refusals.refuse(
                    call,
                    Problem.forbidden(
                            "READ_ONLY_TOKEN",
                            "A read-only token cannot call "
                                    + call.getMethodDescriptor().getBareMethodName() + ". Use a read-write one."));
        }
        return next.startCall(call, headers);
    }
}
