package dev.orrery.kit.call;

import io.grpc.Context;
import io.grpc.Metadata;
import java.util.UUID;

/** The id that a request keeps through every service that it reaches, and in their logs. */
public final class RequestId {
    public static final Metadata.Key<String> HEADER = Metadata.Key.of("x-request-id", Metadata.ASCII_STRING_MARSHALLER);
    private static final Context.Key<String> KEY = Context.keyWithDefault("request-id", "");

    private RequestId() {}

    /** That of the current call, or empty. */
    public static String current() {
        return KEY.get();
    }

    /** A context with the caller's id, or with a new one if that is missing or odd. */
    public static Context from(Context parent, Metadata headers) {
        String given = headers.get(HEADER);
        return parent.withValue(
                KEY,
                given != null && given.matches("[\\w.-]{1,64}")
                        ? given
                        : UUID.randomUUID().toString());
    }

    /** A context for work that outlives the current call. */
    public static Context detached() {
        return Context.ROOT.withValues(KEY, current(), Client.KEY, Client.current());
    }
}
