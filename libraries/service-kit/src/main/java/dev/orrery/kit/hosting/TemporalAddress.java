package dev.orrery.kit.hosting;

import io.grpc.netty.shaded.io.netty.handler.ssl.SslContext;
import org.jspecify.annotations.Nullable;

/** A Temporal server, and how to speak TLS with it, if it does. */
public record TemporalAddress(Address address, @Nullable SslContext tls) {
    @Override
    public String toString() {
        return address.toString();
    }
}
