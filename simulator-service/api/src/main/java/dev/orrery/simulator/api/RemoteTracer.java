package dev.orrery.simulator.api;

import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.kit.transfer.Uploader;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.simulator.v1.Prediction;
import dev.orrery.proto.simulator.v1.TraceOptions;
import dev.orrery.proto.tracing.v1.RecordTraceRequest;
import dev.orrery.proto.tracing.v1.RecordTraceResponse;
import dev.orrery.proto.tracing.v1.TracingServiceGrpc;
import dev.orrery.simulator.prediction.Simulation;
import dev.orrery.simulator.trace.SimulatedTrace;

/** Runs a simulation, and records it in tracing-service. */
final class RemoteTracer {
    private final ServiceContext context;

    RemoteTracer(ServiceContext context) {
        this.context = context;
    }

    Prediction run(Simulation simulation, TraceOptions options, Progress progress) {
        var tracing = TracingServiceGrpc.newStub(context.channel("tracing"));
        SimulatedTrace trace = new SimulatedTrace(simulation, options, progress);
        RecordTraceResponse stored =
                Uploader.<RecordTraceRequest, RecordTraceResponse>call(tracing::recordTrace, trace::send);
        return trace.prediction().toBuilder()
                .setTrace(stored.getTrace().getName())
                .build();
    }
}
