package dev.orrery.graph.analysis;

import dev.orrery.graph.analysis.Uses.Use;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds communication that cannot match, without simulating. Groups and pairs of ranks that the same instructions
 * use are judged once, so the cost follows the size of the workload as written. It does not find a wait in a circle.
 */
public final class Matching {
    private static final int MOST_FAULTS = 100;
    private static final int NO_PROGRAM = -1;
    private static final double SLACK = 1e-9;

    /** One party to a group or a pair: the lowest rank of a program in it, and what that program does there. */
    private record Side(int rank, List<Uses> uses) {}

    /** So many runs of an instruction, or of several that are alike. */
    private record Run(Instruction instruction, double bytes, double times) {}

    private final Progress progress;
    private final int[] programOf;
    /** For each group, its sides by program. */
    private final Map<IntList, Map<Integer, Side>> groups = new LinkedHashMap<>();
    /** For each source and destination, the sending and the receiving side. */
    private final Map<Long, List<Side>> pairs = new TreeMap<>();

    private final List<String> faults = new ArrayList<>();
    private long leftOut;

    private Matching(Workload workload, Progress progress) {
        this.progress = progress;
        programOf = new int[workload.rankCount()];
        Arrays.fill(programOf, NO_PROGRAM);
        for (int program = 0; program < workload.programs().size(); program++) {
            for (int rank : workload.programs().get(program).ranks().toArray()) {
                programOf[rank] = program;
            }
        }
    }

    /** A sentence for each fault; none if the workload is sound. */
    public static List<String> faults(Workload workload, Progress progress) {
        Matching matching = new Matching(workload, progress);
        for (int program = 0; program < workload.programs().size(); program++) {
            for (Uses uses : Uses.of(workload.programs().get(program))) {
                progress.report("checking", program, workload.programs().size());
                matching.add(program, uses);
            }
        }
        matching.judge(matching.groups.values().stream().map(sides -> List.copyOf(sides.values())), true);
        matching.judge(matching.pairs.values().stream(), false);
        if (matching.leftOut > 0) {
            matching.faults.add(matching.leftOut + " more faults are not shown.");
        }
        return List.copyOf(matching.faults);
    }

    private void add(int program, Uses uses) {
        for (IntList group : uses.groups.lists()) {
            switch (uses.family) {
                case COLLECTIVE -> {
                    Side side = groups.computeIfAbsent(group, this::sidesOf).get(program);
                    if (side != null) {
                        side.uses.add(uses);
                    }
                }
                case SEND -> addEnd(program, uses, group.get(0), group.get(1), true);
                case RECV -> addEnd(program, uses, group.get(0), group.get(1), false);
                default -> {
                    addEnd(program, uses, group.get(0), group.get(1), false);
                    addEnd(program, uses, group.get(1), group.get(2), true);
                }
            }
        }
    }

    private Map<Integer, Side> sidesOf(IntList group) {
        Map<Integer, Side> sides = new LinkedHashMap<>();
        group.stream()
                .sorted()
                .forEach(rank -> sides.computeIfAbsent(programOf[rank], p -> new Side(rank, new ArrayList<>(1))));
        return sides;
    }

    private void addEnd(int program, Uses uses, int source, int destination, boolean sends) {
        if (programOf[sends ? source : destination] == program) {
            pairs.computeIfAbsent(
                            (long) source * programOf.length + destination,
                            key -> List.of(
                                    new Side(source, new ArrayList<>(1)), new Side(destination, new ArrayList<>(1))))
                    .get(sends ? 0 : 1)
                    .uses
                    .add(uses);
        }
    }

    private void judge(Stream<List<Side>> all, boolean collective) {
        Map<List<List<Uses>>, List<Side>> firstOfKind = new LinkedHashMap<>();
        Map<List<List<Uses>>, Integer> alike = new HashMap<>();
        all.forEach(sides -> {
            progress.report("comparing", firstOfKind.size(), 0);
            List<List<Uses>> kind = sides.stream().map(Side::uses).toList();
            firstOfKind.putIfAbsent(kind, sides);
            alike.merge(kind, 1, Integer::sum);
        });
        firstOfKind.forEach((kind, sides) -> {
            progress.report("comparing", faults.size(), 0);
            int others = alike.getOrDefault(kind, 1) - 1;
            String more = others == 0
                    ? ""
                    : " The same holds for " + Units.count(others, collective ? "more group" : "more pair") + ".";
            Map<Long, List<Run>> first = runs(sides.get(0), !collective);
            // One dissenter is enough to show a group's fault.
            sides.stream()
                    .skip(1)
                    .map(other -> compare(sides.get(0).rank, first, other.rank, runs(other, false), collective))
                    .filter(found -> !found.isEmpty())
                    .findFirst()
                    .ifPresent(found -> found.forEach(fault -> report(fault + more)));
        });
    }

    /** By tag. Under tag 0 each instruction is a run of its own, in order; under any other, like ones add up. */
    private static Map<Long, List<Run>> runs(Side side, boolean sends) {
        record Kind(long tag, @Nullable Opcode collective, double bytes, int order) {}
        Map<Kind, Run> merged = new LinkedHashMap<>();
        side.uses.stream()
                .flatMap(uses -> uses.list.stream())
                .sorted(Comparator.comparingInt(Use::order))
                .forEach(use -> {
                    Instruction i = use.instruction();
                    double bytes = sends ? use.sentBytes() : use.receivedBytes();
                    merged.merge(
                            new Kind(
                                    i.tag(),
                                    i.opcode().isCollective() ? i.opcode() : null,
                                    bytes,
                                    i.tag() == 0 ? use.order() : 0),
                            new Run(i, bytes, use.times()),
                            (a, b) -> new Run(a.instruction, a.bytes, a.times + b.times));
                });
        Map<Long, List<Run>> byTag = new TreeMap<>();
        merged.forEach((kind, run) ->
                byTag.computeIfAbsent(kind.tag, tag -> new ArrayList<>()).add(run));
        byTag.forEach((tag, runs) -> {
            if (tag != 0) {
                runs.sort(Comparator.comparingDouble(Run::bytes).thenComparing(run -> run.instruction.opcode()));
            }
        });
        return byTag;
    }

    private List<String> compare(int a, Map<Long, List<Run>> ofA, int b, Map<Long, List<Run>> ofB, boolean collective) {
        Set<Long> tags = new TreeSet<>(ofA.keySet());
        tags.addAll(ofB.keySet());
        List<String> found = new ArrayList<>();
        for (long tag : tags) {
            List<Run> left = ofA.getOrDefault(tag, List.of());
            List<Run> right = ofB.getOrDefault(tag, List.of());
            // After a tag's first fault, its later instructions are out of step and would only repeat it.
            Optional<String> fault = IntStream.range(0, Math.min(left.size(), right.size()))
                    .mapToObj(i -> disagreement(a, left.get(i), b, right.get(i), collective))
                    .flatMap(Optional::stream)
                    .findFirst();
            if (fault.isPresent()) {
                found.add(fault.get());
            } else if (left.size() > right.size()) {
                found.add(alone(a, left.get(right.size()), b, collective ? "never joins it" : "has no receive for it"));
            } else if (left.size() < right.size()) {
                found.add(alone(b, right.get(left.size()), a, collective ? "never joins it" : "has no send for it"));
            }
        }
        return found;
    }

    private static Optional<String> disagreement(int a, Run left, int b, Run right, boolean collective) {
        String both = "Rank " + a + "'s " + name(left) + " meets rank " + b + "'s " + name(right);
        if (collective && left.instruction.opcode() != right.instruction.opcode()) {
            return Optional.of(both + ", a collective of another kind.");
        }
        if (differ(left.bytes, right.bytes)) {
            return Optional.of(both + ", but they differ in size: " + exact(left.bytes) + " and " + exact(right.bytes)
                    + " bytes.");
        }
        if (differ(left.times, right.times)) {
            return Optional.of(both + ", but they run " + exact(left.times) + " and " + exact(right.times) + " times.");
        }
        return Optional.empty();
    }

    private String alone(int rank, Run run, int peer, String lack) {
        return "Rank " + rank + " has " + name(run) + ", but rank " + peer + " " + lack
                + (programOf[peer] == NO_PROGRAM ? ": it runs no program." : ".");
    }

    private static String name(Run run) {
        Instruction instruction = run.instruction;
        return instruction.opcode().label() + " \"" + instruction.name() + "\""
                + (instruction.tag() == 0 ? "" : " (tag " + Long.toUnsignedString(instruction.tag()) + ")");
    }

    private static boolean differ(double a, double b) {
        return Math.abs(a - b) > SLACK * Math.max(a, b) || (Math.abs(a - b) >= 1 && Math.max(a, b) < 1e15);
    }

    private static String exact(double value) {
        return value == Math.rint(value) && value < 1e18 ? Long.toString((long) value) : Double.toString(value);
    }

    private void report(String fault) {
        if (faults.size() < MOST_FAULTS) {
            faults.add(fault);
        } else {
            leftOut++;
        }
    }
}
