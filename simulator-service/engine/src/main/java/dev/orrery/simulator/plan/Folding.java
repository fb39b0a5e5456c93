package dev.orrery.simulator.plan;

import static dev.orrery.simulator.plan.Refinement.mix;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Reservation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;

/**
 * The ranks, communicators, flows and resources that cannot be told apart. Members of a class start alike and meet
 * the same classes in the same ways, so by induction over time they do the same things at the same instants.
 */
record Folding(Classes ranks, Classes communicators, Classes flows, Classes resources) {
    private enum Sort {
        RANK,
        COMMUNICATOR,
        FLOW,
        RESOURCE;

        long seed() {
            return name().hashCode();
        }
    }

    static Folding none(Communicators communicators, Traffic traffic) {
        return new Folding(
                Classes.apart(communicators.programOfRank.length),
                Classes.apart(communicators.count()),
                Classes.apart(traffic.flowCount()),
                Classes.apart(traffic.capacities.size()));
    }

    /** A rank's nature is whatever, besides its program and its place, decides what it does. */
    static Folding find(
            Communicators communicators,
            ScheduleTable[] scheduleTables,
            Traffic traffic,
            IntToLongFunction natureOfRank,
            Progress progress) {
        int firstCommunicator = communicators.programOfRank.length;
        int firstFlow = firstCommunicator + communicators.count();
        int firstResource = firstFlow + traffic.flowCount();
        Reservation.reserve(((long) firstResource + traffic.capacities.size()) * Footprint.ROW
                + ((long) communicators.useOf.length + traffic.flowCount() + traffic.hops.size()) * Footprint.SLOT);
        long[] colours = new long[firstResource + traffic.capacities.size()];
        for (int rank = 0; rank < firstCommunicator; rank++) {
            colours[rank] =
                    mix(mix(Sort.RANK.seed(), communicators.programOfRank[rank]), natureOfRank.applyAsLong(rank));
        }
        for (int c = 0; c < communicators.count(); c++) {
            long colour =
                    mix(mix(Sort.COMMUNICATOR.seed(), scheduleTables[c].number), communicators.isComplete(c) ? 1 : 0);
            for (int p = traffic.firstPattern[c]; p < traffic.firstPattern[c + 1]; p++) {
                colour = mix(mix(colour, traffic.latencies.getLong(p)), traffic.hopLatencies.getLong(p));
            }
            colours[firstCommunicator + c] = colour;
            colourFlows(scheduleTables[c].patterns, traffic, traffic.firstFlow[c], colours, firstFlow, progress);
        }
        for (int r = 0; r < traffic.capacities.size(); r++) {
            colours[firstResource + r] =
                    mix(Sort.RESOURCE.seed(), Double.doubleToLongBits(traffic.capacities.getDouble(r)));
        }
        int[] labels = attachmentLabels(communicators);
        Refinement.Graph graph = edges -> {
            for (int rank = 0; rank < firstCommunicator; rank++) {
                for (int a = communicators.firstAttachment[rank]; a < communicators.firstAttachment[rank + 1]; a++) {
                    edges.add(rank, firstCommunicator + communicators.communicatorOf[a], labels[a]);
                }
            }
            for (int c = 0; c < communicators.count(); c++) {
                for (int flow = traffic.firstFlow[c]; flow < traffic.firstFlow[c + 1]; flow++) {
                    edges.add(firstCommunicator + c, firstFlow + flow, 0);
                    addHops(traffic, flow, firstFlow, firstResource, edges);
                }
            }
        };
        int[] classes = Refinement.classes(colours, graph, progress);
        return new Folding(
                new Classes(classes, 0, firstCommunicator),
                new Classes(classes, firstCommunicator, firstFlow),
                new Classes(classes, firstFlow, firstResource),
                new Classes(classes, firstResource, classes.length));
    }

    private static void colourFlows(
            List<TrafficPattern> patterns, Traffic traffic, int first, long[] colours, int offset, Progress progress) {
        int flow = first;
        for (int p = 0; p < patterns.size(); p++) {
            TrafficPattern pattern = patterns.get(p);
            for (int i = 0; i < pattern.size(); i++, flow++) {
                if (flow % Plan.REPORT_EVERY == 0) {
                    progress.report("folding", 0, 0);
                }
                long colour = mix(mix(Sort.FLOW.seed(), p), traffic.leavesDomain.get(flow) ? 1 : 0);
                colours[offset + flow] = mix(colour, Double.doubleToLongBits(pattern.shares.getDouble(i)));
            }
        }
    }

    private static void addHops(Traffic traffic, int flow, int firstFlow, int firstResource, Refinement.Edges edges) {
        for (int hop = traffic.firstHop.getInt(flow); hop < traffic.firstHop.getInt(flow + 1); hop++) {
            if (traffic.hops.getInt(hop) >= 0) {
                edges.add(firstFlow + flow, firstResource + traffic.hops.getInt(hop), traffic.shares.getInt(hop));
            }
        }
    }

    /** A number for each distinct pair of a use and its alias. */
    private static int[] attachmentLabels(Communicators communicators) {
        Map<List<Integer>, Integer> aliased = new HashMap<>();
        int[] labels = communicators.useOf.clone();
        for (int a = 0; a < labels.length; a++) {
            if (communicators.aliasOf[a] != labels[a]) {
                labels[a] =
                        aliased.computeIfAbsent(List.of(labels[a], communicators.aliasOf[a]), pair -> ~aliased.size());
            }
        }
        return labels;
    }
}
