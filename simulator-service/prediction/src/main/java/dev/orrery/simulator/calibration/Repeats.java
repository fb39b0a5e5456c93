package dev.orrery.simulator.calibration;

import dev.orrery.model.problem.Warnings;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;

/** Compares tables of the same job. No machine fits two that disagree, and a fault or a neighbour only slows a run. */
final class Repeats {
    /** A table that is typically this much slower than another is not noise. */
    private static final double SLOWER = 1.5;

    /** Nor are two that differ this much at one size. */
    private static final double APART = 2;

    private Repeats() {}

    /** The sweeps, less those that a repeat shows to be slow. */
    static List<Sweep> sound(List<Sweep> sweeps, Warnings warnings) {
        List<Integer> all = IntStream.range(0, sweeps.size()).boxed().toList();
        List<Integer> fastest = fastestOfEachKind(sweeps);
        BitSet slow = new BitSet();
        for (int i : all) {
            // A log may repeat a table thousands of times, so each pair that is compared has one of the fastest in it.
            for (int j : fastest.contains(i) ? all : fastest) {
                double[] ratios =
                        i == j || slow.get(i) || slow.get(j) ? new double[0] : ratios(sweeps.get(i), sweeps.get(j));
                if (ratios.length == 0) {
                    continue;
                }
                double worst = ratios[ratios.length - 1];
                String finding = String.format(
                        Locale.ROOT,
                        worst < 10 ? "%s: this table takes up to %.1f times" : "%s: this table takes up to %.0f times",
                        sweeps.get(i).place(),
                        worst);
                finding +=
                        " as long as that of the same job at " + sweeps.get(j).place();
                if (ratios[(ratios.length - 1) / 2] >= SLOWER) {
                    slow.set(i);
                    warnings.add(finding + ". As they disagree, it is left out. To fit it instead, give it alone.");
                } else if (worst >= APART) {
                    warnings.add(finding + ". The fit lies between them, so remove the one that is not typical.");
                }
            }
        }
        return all.stream().filter(i -> !slow.get(i)).map(sweeps::get).toList();
    }

    /** For each job and list of sizes, the place of the table with the least geometric mean of its times. */
    private static List<Integer> fastestOfEachKind(List<Sweep> sweeps) {
        Comparator<Integer> byTime = Comparator.comparingDouble(i -> sweeps.get(i).rows().stream()
                .mapToDouble(row -> Math.log(row.seconds()))
                .sum());
        Map<List<Object>, Integer> fastest = new LinkedHashMap<>();
        for (int i = 0; i < sweeps.size(); i++) {
            Sweep sweep = sweeps.get(i);
            List<Long> sizes = sweep.rows().stream().map(Sweep.Row::bytes).toList();
            fastest.merge(
                    List.of(String.valueOf(sweep.kind()), sweep.nodes(), sweep.ranksPerNode(), sizes),
                    i,
                    BinaryOperator.minBy(byTime));
        }
        return List.copyOf(fastest.values());
    }

    /** One sweep's times over another's, in order, at the sizes that the other has or lies on both sides of. */
    private static double[] ratios(Sweep sweep, Sweep other) {
        if (sweep.kind() != other.kind()
                || sweep.nodes() != other.nodes()
                || sweep.ranksPerNode() != other.ranksPerNode()) {
            return new double[0];
        }
        NavigableMap<Long, Double> times = new TreeMap<>();
        other.rows().forEach(row -> times.put(row.bytes(), row.seconds()));
        return sweep.rows().stream()
                .filter(row -> row.bytes() >= times.firstKey() && row.bytes() <= times.lastKey())
                .mapToDouble(row -> row.seconds() / interpolate(times, row.bytes()))
                .sorted()
                .toArray();
    }

    private static double interpolate(NavigableMap<Long, Double> times, long bytes) {
        Map.Entry<Long, Double> below = Objects.requireNonNull(times.floorEntry(bytes));
        Map.Entry<Long, Double> above = Objects.requireNonNull(times.ceilingEntry(bytes));
        double along = (double) (bytes - below.getKey()) / (double) Math.max(1, above.getKey() - below.getKey());
        return below.getValue() + along * (above.getValue() - below.getValue());
    }
}
