package dev.orrery.simulator.calibration;

import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.Opcode;
import dev.orrery.simulator.prediction.CollectiveTimer;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One table of nccl-tests: a collective at several sizes. What the log does not say is null or 0.
 *
 * @param place the file and line where it starts
 * @param gpu as the log names it, or empty
 */
public record Sweep(String place, @Nullable Opcode kind, int nodes, int ranksPerNode, String gpu, List<Row> rows) {
    /** A size, its out-of-place time, and its two printed rates in GB/s. */
    public record Row(long bytes, double seconds, double algorithmRate, double busRate) {}

    /** Half of the last digit that nccl-tests prints of a rate. */
    static final double ROUNDING = 0.005;

    Sweep withKind(Opcode known) {
        return new Sweep(place, known, nodes, ranksPerNode, gpu, rows);
    }

    Sweep withRanks(int knownNodes, int knownRanksPerNode) {
        return new Sweep(place, kind, knownNodes, knownRanksPerNode, gpu, rows);
    }

    /** The two rates differ by a factor that only the collective and its ranks decide, which exposes a wrong flag. */
    boolean agreesWithRates(Opcode known) {
        double expected = CollectiveTimer.busFactor(known, nodes * ranksPerNode)
                * fastest().algorithmRate();
        return Math.abs(fastest().busRate() - expected) <= 4 * ROUNDING + 1e-4 * expected;
    }

    private Row fastest() {
        return rows.stream().max(Comparator.comparingDouble(Row::algorithmRate)).orElseThrow();
    }

    void checkAgainstRates(Opcode known) {
        Row fastest = fastest();
        double factor = CollectiveTimer.busFactor(known, nodes * ranksPerNode);
        if (!agreesWithRates(known)) {
            throw Problem.badInput(
                    "LOG_DISAGREES",
                    place + ": busbw is " + Units.number(fastest.busRate() / fastest.algorithmRate())
                            + " times algbw, but "
                            + known.label() + " on " + nodes * ranksPerNode + " ranks gives " + Units.number(factor)
                            + ". Check --collective, --nodes and --ranks-per-node.");
        }
    }
}
