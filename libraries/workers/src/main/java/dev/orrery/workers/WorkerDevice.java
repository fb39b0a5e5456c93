package dev.orrery.workers;

import io.grpc.Channel;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What runs one task at a time: a core with a kernel back end, or an evaluator of the user's.
 *
 * @param name its name in results
 * @param evaluator the name by which jobs ask for it, or empty for a core
 * @param vector whether a core uses the vector kernel
 * @param channel the way to an evaluator
 */
public record WorkerDevice(
        String name,
        String evaluator,
        boolean vector,
        @Nullable Channel channel) {
    public static boolean hasVectors() {
        return ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent();
    }

    public static WorkerDevice core(String host, int index, boolean vector) {
        return new WorkerDevice(host + "/core" + index + (vector ? " (vector)" : " (scalar)"), "", vector, null);
    }

    /** Evaluators named {@code neuron.cpu} and {@code neuron.gpu} both serve the jobs that ask for {@code neuron}. */
    public static List<WorkerDevice> evaluators(String host, Map<String, Channel> named) {
        return named.entrySet().stream()
                .map(each -> new WorkerDevice(
                        host + "/" + each.getKey(), each.getKey().split("\\.", 2)[0], false, each.getValue()))
                .toList();
    }
}
