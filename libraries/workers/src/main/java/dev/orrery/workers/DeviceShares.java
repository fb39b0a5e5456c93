package dev.orrery.workers;

import dev.orrery.proto.worker.v1.DeviceShare;
import dev.orrery.proto.worker.v1.JournalEntry;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts whose results a job used. */
public final class DeviceShares {
    private final Map<String, DeviceShare.Builder> shares = new TreeMap<>();

    public void add(JournalEntry entry) {
        DeviceShare.Builder share = shares.computeIfAbsent(
                entry.getOutcome().getDevice(),
                device -> DeviceShare.newBuilder().setDevice(device));
        share.setTaskCount(share.getTaskCount() + 1)
                .setSeconds(share.getSeconds() + entry.getOutcome().getSeconds());
    }

    public List<DeviceShare> toList() {
        return shares.values().stream().map(DeviceShare.Builder::build).toList();
    }
}
