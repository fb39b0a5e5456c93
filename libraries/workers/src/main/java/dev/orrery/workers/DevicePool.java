package dev.orrery.workers;

import com.google.protobuf.Message;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Claim;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.worker.v1.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;

/** Devices that can stand in for each other, each lent to one task at a time. */
final class DevicePool {
    private final BlockingQueue<WorkerDevice> free;
    private final int size;

    private DevicePool(List<WorkerDevice> devices) {
        free = new LinkedBlockingQueue<>(devices);
        size = devices.size();
    }

    /** The pools by their evaluator's name; the cores' is empty. */
    static Map<String, DevicePool> of(List<WorkerDevice> devices) {
        return devices.stream()
                .collect(Collectors.groupingBy(
                        WorkerDevice::evaluator,
                        TreeMap::new,
                        Collectors.collectingAndThen(Collectors.toList(), DevicePool::new)));
    }

    int size() {
        return size;
    }

    int busy() {
        return size - free.size();
    }

    /** Waits for a device, and runs a task on it. */
    <T extends Message, R extends Message> Outcome run(TaskKind<T, R> kind, T task, Progress progress)
            throws IOException {
        WorkerDevice device;
        try {
            device = free.take();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Calls.cancelled().causedBy(e);
        }
        try {
            Progress memory = Calls.whileWanted();
            long start = System.nanoTime();
            R result = Claim.during(() -> kind.run(task, device, (stage, done, total) -> {
                progress.report(stage, done, total);
                memory.report(stage, done, total);
            }));
            return Outcome.newBuilder()
                    .setResult(result.toByteString())
                    .setDevice(device.name())
                    .setSeconds((double) (System.nanoTime() - start) / 1e9)
                    .build();
        } finally {
            free.add(device);
        }
    }
}
