package dev.orrery.kit.hosting;

import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import java.util.List;

/** Something that answers HTTP by calling RPCs. */
public interface Site extends AutoCloseable {
    @FunctionalInterface
    interface Opener {
        Site open(WebPort port, Channel services, List<MethodDescriptor<?, ?>> methods);
    }

    String url();

    @Override
    void close();
}
