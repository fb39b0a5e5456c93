package dev.orrery.kit.hosting;

import io.grpc.BindableService;
import java.io.IOException;
import java.util.List;

/** One of Orrery's services. Making one must be cheap: a command starts only those that it calls. */
public interface Service {
    /** Such as {@code graph}. Its APIs are in the protobuf package {@code orrery.NAME.v1}. */
    String name();

    /** Whether it stores anything, or has operations. If not, it needs no volume and no database. */
    default boolean keepsData() {
        return true;
    }

    List<BindableService> start(ServiceContext context) throws IOException;
}
