package dev.orrery.kit.hosting;

import com.google.longrunning.Operation;
import com.google.protobuf.Any;
import dev.orrery.kit.operation.OperationRequest;
import dev.orrery.kit.operation.Operations;
import dev.orrery.kit.operation.Work;
import dev.orrery.kit.storage.Store;
import io.grpc.Channel;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** What the host gives a service. */
public interface ServiceContext {
    /** A channel to another service, in this process or wherever the operator said. */
    Channel channel(String service);

    /** The outside network simulators that the operator has named, in the order of their names. */
    Map<String, Channel> backends();

    /** The outside objectives that the operator has named, in the order of their names. */
    Map<String, Channel> evaluators();

    /** The Temporal server that spreads tasks, if the operator has named one. */
    Optional<TemporalAddress> temporal();

    /** This service's own store, opened on first use. */
    Store store() throws IOException;

    /** Starts long work. Its metadata is an {@code orrery.type.v1.Progress}. */
    Operation startOperation(OperationRequest request, Work work);

    /** As {@link Operations#earlier}, for a service that stores something before it starts the work. */
    Optional<Operation> earlierOperation(OperationRequest request);

    /** As {@link Operations#unfinished}. */
    Optional<Operation> unfinishedOperation(Predicate<Any> resumption);

    /** As {@link Operations#resumptionOf}. */
    Optional<Any> resumptionOf(String operation);

    /** Has this replica go on with the operations that another has left. */
    void resumeOperationsWith(Operations.Resumer resumer);

    /** Whether operations outlive this process, as they do in a server. */
    boolean sharesOperations();

    /** Adds to a Prometheus counter, {@code orrery_SERVICE_NAME_total}. The name is a constant, in snake case. */
    void count(String name, double amount);
}
