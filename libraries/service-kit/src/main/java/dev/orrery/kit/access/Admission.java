package dev.orrery.kit.access;

import dev.orrery.kit.call.Gate;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.operation.Operations;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.util.List;

/** A gate for each kind of work, so that a flood of one kind leaves room for the others. */
public final class Admission implements ServerInterceptor {
    private static final int LIGHT_CALLS = 512;

    private final Gate light = new Gate("lookup", LIGHT_CALLS, 0);
    private final Gate transfers;
    private final Gate computations;
    private final Gate operations;

    /** A gateway computes nothing itself, so it needs far higher bounds than the services behind it. */
    public Admission(boolean gateway) {
        int running = gateway ? LIGHT_CALLS : bounded(Limit.RUNNING);
        transfers = new Gate("transfer", gateway ? LIGHT_CALLS : bounded(Limit.TRANSFERS), bounded(Limit.QUEUED));
        computations = new Gate("computation", running, bounded(Limit.QUEUED));
        operations = new Gate(Operations.KIND, running, bounded(Limit.QUEUED));
    }

    public Gate operations() {
        return operations;
    }

    public List<Gate> gates() {
        return List.of(light, transfers, computations, operations);
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        MethodDescriptor<Q, R> method = call.getMethodDescriptor();
        if (Methods.isHealthCheck(method)) {
            return next.startCall(call, headers);
        }
        Gate gate = switch (Methods.turnOf(method)) {
            case TURN_LOOKUP -> light;
            case TURN_TRANSFER, TURN_RECORDING -> transfers;
            case TURN_UNSPECIFIED, UNRECOGNIZED -> computations;
        };
        Gate.Place place;
        try {
            place = gate.queue();
            place.awaitTurn();
        } catch (Problem refused) {
            return Refusals.refuse(call, refused);
        }
        try {
            return new AdmittedCall<>(call, gate, place).start(headers, next);
        } catch (RuntimeException | Error failure) {
            place.close();
            return Refusals.refuse(call, Statuses.problemOf(failure));
        }
    }

    private static int bounded(Limit limit) {
        return (int) Math.min(limit.value(), 1 << 20);
    }
}
