package dev.orrery.simulator.plan;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.schedule.Collective;
import dev.orrery.model.schedule.Layout;
import dev.orrery.model.schedule.Schedule;
import dev.orrery.model.workload.IntList;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.topology.Layouts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gives every communicator its repertoire. */
final class Repertoires {

    private record Key(Layout layout, Set<Demand> demands) {
        Collective collective(Demand demand) {
            return new Collective(demand.opcode(), demand.bytes(), layout);
        }
    }

    private Repertoires() {}

    static Repertoire[] scheduled(
            Communicators communicators, Cluster cluster, Scheduler scheduler, Progress progress) {
        Repertoire[] all = new Repertoire[communicators.count()];

        Layouts layouts = new Layouts(cluster.fabric());
        Map<Key, Repertoire> distinct = new LinkedHashMap<>();
        for (int c = 0; c < all.length; c++) {
            if (communicators.isPair(c)) {
                continue;
            }
            progress.report("routing", 0, 0);
            int[] devices = devicesOf(communicators.membersOf(c), cluster);
            int root = devices[0];
            Arrays.sort(devices);
            Key key = new Key(layouts.of(devices, root), communicators.demands.get(c));
            all[c] = distinct.computeIfAbsent(key, unseen -> new Repertoire(distinct.size() + 1));
        }
        Map<Collective, Integer> wanted = new LinkedHashMap<>();
        wanted.put(Collective.MESSAGE, 0);
        distinct.keySet()
                .forEach(key -> key.demands().stream()
                        .filter(d -> !d.recorded())
                        .forEach(d -> wanted.putIfAbsent(key.collective(d), wanted.size())));
        List<Schedule> schedules = scheduler.schedule(new ArrayList<>(wanted.keySet()));
        distinct.forEach((key, repertoire) -> key.demands().forEach(demand -> {
            if (demand.recorded()) {
                repertoire.add(demand, Script.recorded(demand));
            } else {
                repertoire.add(demand, schedules.get(wanted.getOrDefault(key.collective(demand), -1)), progress);
            }
        }));
        Repertoire pair = Repertoire.ofPair(0, schedules.get(0));
        Arrays.setAll(all, c -> communicators.isPair(c) ? pair : all[c]);
        return all;
    }

    static Repertoire[] recorded(Communicators communicators) {
        Map<Set<Demand>, Repertoire> distinct = new HashMap<>();
        return communicators.demands.stream()
                .map(demands -> distinct.computeIfAbsent(demands, unseen -> {
                    Repertoire repertoire = new Repertoire(distinct.size());
                    demands.forEach(demand -> repertoire.add(demand, Script.recorded(demand)));
                    return repertoire;
                }))
                .toArray(Repertoire[]::new);
    }

    static int[] devicesOf(IntList ranks, Cluster cluster) {
        int[] devices = new int[ranks.size()];
        for (int i = 0; i < devices.length; i++) {
            devices[i] = cluster.deviceOf(ranks.get(i));
        }
        return devices;
    }
}
