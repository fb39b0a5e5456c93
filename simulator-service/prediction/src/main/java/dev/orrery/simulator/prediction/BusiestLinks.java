package dev.orrery.simulator.prediction;

import dev.orrery.model.quantity.Picos;
import dev.orrery.proto.simulator.v1.LinkLoad;
import dev.orrery.simulator.engine.Engine;
import dev.orrery.simulator.plan.Plan;
import dev.orrery.simulator.topology.Fabric;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Ranks links by how full they were, with one line for those that are alike. */
final class BusiestLinks {
    private static final int LISTED = 20;

    /** The load is a float, so that sums which differ only by rounding count as alike. */
    private record Kind(String level, double rate, float bytes) {}

    private BusiestLinks() {}

    static List<LinkLoad> of(Plan plan, Fabric fabric, Engine.Outcome outcome) {
        double[] bytes = plan.linkBytes(fabric.linkCount(), outcome.transfers().buffers());
        Map<Kind, int[]> firstAndCount = new LinkedHashMap<>();
        for (int link = 0; link < bytes.length; link++) {
            if (bytes[link] > 0) {
                int first = link;
                Kind kind = new Kind(fabric.levelOf(link), fabric.rate(link), (float) bytes[link]);
                firstAndCount.computeIfAbsent(kind, unseen -> new int[] {first, 0})[1]++;
            }
        }
        return firstAndCount.entrySet().stream()
                .sorted(Comparator.comparingDouble(
                        entry -> -entry.getKey().bytes() / entry.getKey().rate()))
                .limit(LISTED)
                .map(entry -> {
                    int link = entry.getValue()[0];
                    return LinkLoad.newBuilder()
                            .setName(fabric.name(link))
                            .setSizeBytes(bytes[link])
                            .setBytesPerSecond(fabric.rate(link))
                            .setUtilisation(bytes[link] / fabric.rate(link) / Picos.toSeconds(outcome.picos()))
                            .setLikeCount(entry.getValue()[1])
                            .build();
                })
                .toList();
    }
}
