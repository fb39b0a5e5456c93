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
import java.util.function.Consumer;

/** Records traces in tracing-service. */
record RemoteTracer(ServiceContext context) {
    Prediction run(Simulation simulation, TraceOptions options, Progress progress) {
        SimulatedTrace trace = new SimulatedTrace(simulation, options, progress);
        String name = record(trace::send);
        return trace.prediction().toBuilder().setTrace(name).build();
    }

    /** Returns the name of the stored trace. */
    String record(Consumer<Consumer<RecordTraceRequest>> trace) {
        var tracing = TracingServiceGrpc.newStub(context.channel("tracing"));
        RecordTraceResponse stored =
                Uploader.<RecordTraceRequest, RecordTraceResponse>call(tracing::recordTrace, trace::accept);
        return stored.getTrace().getName();
    }
}
