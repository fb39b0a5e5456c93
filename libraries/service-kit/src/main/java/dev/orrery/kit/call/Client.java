package dev.orrery.kit.call;

import io.grpc.Context;
import io.grpc.Metadata;
import java.util.Objects;

/** Whom a call works for, so that turns can be shared out: a connection and a token, kept through every service. */
public final class Client {
    public static final Metadata.Key<String> HEADER =
            Metadata.Key.of("x-orrery-client", Metadata.ASCII_STRING_MARSHALLER);
    static final Context.Key<String> KEY = Context.keyWithDefault("client", "");

    private Client() {}

    /** That of the current call, or empty. */
    public static String current() {
        return KEY.get();
    }

    /** The current context, for the client that another service passed on, or else for the caller. */
    public static Context from(Metadata headers, Object connection, String token) {
        String given = headers.get(HEADER);
        return Context.current()
                .withValue(
                        KEY,
                        given != null && given.matches("\\w{1,16}")
                                ? given
                                : Integer.toHexString(Objects.hash(connection, token)));
    }
}
