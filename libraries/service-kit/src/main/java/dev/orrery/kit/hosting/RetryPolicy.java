package dev.orrery.kit.hosting;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.orrery.kit.call.Outage;
import dev.orrery.kit.call.Statuses;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Which calls gRPC sends again, to whichever replica is next, when the one that it chose has gone or is going. */
final class RetryPolicy {
    /** More than {@link RetryDeadline} leaves time for. */
    static final int ATTEMPTS = 50;

    private static final Metadata.Key<String> PUSHBACK =
            Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER);

    private RetryPolicy() {}

    static Map<String, ?> serviceConfig() {
        Map<String, ?> retry = Map.of(
                "maxAttempts",
                (double) ATTEMPTS,
                "initialBackoff",
                "0.05s",
                "maxBackoff",
                "1s",
                "backoffMultiplier",
                2.0,
                "retryableStatusCodes",
                List.of("UNAVAILABLE"));
        // A second recording would meet what was kept of the first, and a run need not have a request id.
        List<?> once = List.of(
                Map.of("service", "orrery.tracing.v1.TracingService", "method", "RecordTrace"),
                Map.of("service", "orrery.simulator.v1.SchedulerService"),
                Map.of("service", "orrery.gpu.v1.GpuService", "method", "RunGemm"),
                Map.of("service", "orrery.gpu.v1.GpuService", "method", "RunSchedule"),
                Map.of("service", "orrery.gpu.v1.GpuService", "method", "RunCampaign"));
        return Map.of(
                "methodConfig", List.of(Map.of("name", List.of(Map.of()), "retryPolicy", retry), Map.of("name", once)));
    }

    /** Gives a request that starts an operation an id if it has none, so that a retry starts no second one. */
    @SuppressWarnings("unchecked") // A message's builder builds the same type.
    static <Q> Q idempotent(Q request) {
        if (request instanceof Message message) {
            FieldDescriptor id = message.getDescriptorForType().findFieldByName("request_id");
            if (id != null && !message.hasField(id)) {
                return (Q) message.toBuilder()
                        .setField(id, UUID.randomUUID().toString())
                        .build();
            }
        }
        return request;
    }

    /** A server has already retried what lies behind it, and its callers must not multiply the wait. */
    static void advise(Status status, Metadata trailers) {
        if (status.getCode() == Status.Code.UNAVAILABLE
                && !Statuses.problemOf(status.asRuntimeException(trailers))
                        .reason()
                        .equals(Outage.STOPPING)) {
            trailers.discardAll(PUSHBACK);
            trailers.put(PUSHBACK, "-1");
        }
    }
}
