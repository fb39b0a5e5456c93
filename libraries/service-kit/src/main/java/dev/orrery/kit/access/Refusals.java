package dev.orrery.kit.access;

import dev.orrery.kit.call.Statuses;
import dev.orrery.model.problem.Problem;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.StatusRuntimeException;
import java.util.Objects;

/** Ends a call before it reaches its service. */
final class Refusals {
    private Refusals() {}

    static <Q> ServerCall.Listener<Q> refuse(ServerCall<Q, ?> call, Problem problem) {
        StatusRuntimeException refusal = Statuses.exceptionOf(problem);
        call.close(refusal.getStatus(), Objects.requireNonNullElseGet(refusal.getTrailers(), Metadata::new));
        return new ServerCall.Listener<>() {};
    }
}
