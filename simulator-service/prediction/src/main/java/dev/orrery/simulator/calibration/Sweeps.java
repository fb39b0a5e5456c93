package dev.orrery.simulator.calibration;

import dev.orrery.hardware.Chips;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Opcode;
import dev.orrery.simulator.machine.Presets;
import dev.orrery.simulator.prediction.CollectiveTimer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Completes the tables of some logs with what the user says of them. */
public final class Sweeps {
    /** GPUs that have a preset's chip, but not its links. */
    private static final String OTHER_LINKS = "(?i).*(PCIe|A800|GH200 144G).*";

    private Sweeps() {}

    /** Nodes and ranks are 0 where the user gave none. The kinds are one for all unnamed tables, or one for each. */
    public static List<Sweep> read(
            List<InputFile> logs, List<String> kinds, int nodes, int ranksPerNode, Warnings warnings) {
        List<Sweep> found = logs.stream()
                .flatMap(log -> NcclTestsLog.read(log, warnings).stream())
                .toList();
        List<Sweep> unnamed =
                found.stream().filter(sweep -> sweep.kind() == null).toList();
        if (!unnamed.isEmpty() && kinds.size() != 1 && kinds.size() != unnamed.size()) {
            throw Problem.badInput(
                    "NO_COLLECTIVE",
                    unnamed.get(0).place() + ": the log does not name its collective. Give --collective, as in"
                            + " --collective all-reduce: one for all such tables, or one for each (" + unnamed.size()
                            + ").");
        }
        List<Sweep> sweeps = new ArrayList<>();
        int named = 0;
        for (Sweep sweep : found) {
            Opcode kind = sweep.kind() != null
                    ? sweep.kind()
                    : CollectiveTimer.kindNamed(kinds.get(Math.min(named++, kinds.size() - 1)));
            Sweep whole = sized(sweep.withKind(kind), nodes, ranksPerNode);
            whole.checkAgainstRates(kind);
            if (kind == Opcode.SENDRECV || whole.nodes() * whole.ranksPerNode() == 1) {
                warnings.add(sweep.place() + ": sendrecv, and runs on one rank, are not fitted.");
            } else {
                sweeps.add(whole);
            }
        }
        if (sweeps.isEmpty()) {
            throw Problem.badInput("NO_MEASUREMENTS", "Give a log of a collective on two or more ranks.");
        }
        return Repeats.sound(sweeps, warnings);
    }

    /** The preset with the logs' GPU, if they all name one that is known. */
    public static Optional<String> presetOf(List<Sweep> sweeps) {
        List<Optional<String>> chips = sweeps.stream()
                .map(Sweep::gpu)
                .filter(gpu -> !gpu.isEmpty())
                .map(gpu -> gpu.matches(OTHER_LINKS) ? Optional.<String>empty() : Chips.ofDevice(gpu))
                .distinct()
                .toList();
        return chips.size() == 1 ? chips.get(0).flatMap(Presets::ofChip) : Optional.empty();
    }

    private static Sweep sized(Sweep sweep, int nodes, int ranksPerNode) {
        if (nodes > 0 && ranksPerNode > 0) {
            Limit.RANKS.check((long) nodes * ranksPerNode, "--nodes times --ranks-per-node");
        }
        // A list whose end was cut away looks whole, but then the rates disagree with it.
        boolean cut = nodes > 0 && ranksPerNode > 0 && sweep.kind() != null && !sweep.agreesWithRates(sweep.kind());
        if (sweep.nodes() > 0 && !cut) {
            return sweep;
        }
        if (nodes < 1 || ranksPerNode < 1) {
            throw Problem.badInput(
                    "NO_RANKS",
                    sweep.place() + ": the log does not list its devices. Give --nodes and --ranks-per-node.");
        }
        return sweep.withRanks(nodes, ranksPerNode);
    }
}
