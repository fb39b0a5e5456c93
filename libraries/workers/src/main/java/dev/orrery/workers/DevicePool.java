package dev.orrery.workers;

import com.google.protobuf.Message;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Claim;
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

    /** Waits for a device, and runs a task on it for as long as the current context is wanted. */
    <T extends Message, R extends Message> Outcome run(TaskKind<T, R> kind, T task) throws IOException {
        WorkerDevice device;
        try {
            device = free.take();
        } catch (InterruptedException e) {
            throw Calls.interrupted(e);
        }
        try {
            long start = System.nanoTime();
            R result = Claim.during(() -> kind.run(task, device, Calls.whileWanted()));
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
