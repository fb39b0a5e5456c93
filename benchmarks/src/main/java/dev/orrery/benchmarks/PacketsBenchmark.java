package dev.orrery.benchmarks;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.simulator.v1.SimulationOptions;
import dev.orrery.simulator.machine.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** The flow model with packets, beside htsim. The constants were fitted to the shift and incast patterns alone. */
public final class PacketsBenchmark {
    private static final Set<String> FITTED = Set.of("shift", "incast");
    /** htsim's times end with the last acknowledgement. */
    private static final double ACKNOWLEDGEMENT_MICROS = 4;

    private static final int SEEDS = 20;

    private record Case(
            String pattern, int hosts, int leafSize, int oversubscription, int gbps, long bytes, String routing) {
        double micros(int seed) {
            String yaml = "{collectives: {algorithm: direct}, network: {net: {topology: fat-tree, rate: " + gbps
                    + " Gb/s, latency: 1 us, leaf_size: " + leafSize + ", oversubscription: " + oversubscription
                    + ", routing: " + routing + ", seed: " + seed + ", packet: {size: 4150 B, header: 64 B}}}}";
            Machine machine = Machine.read(InputFile.of("htsim.yaml", yaml), List.of(), new Warnings());
            return 1e6
                    * InProcess.predict(workload(), machine, SimulationOptions.getDefaultInstance(), Progress.NONE)
                            .getSeconds();
        }

        /** Every flow is a message of its own, as in htsim. */
        private Workload workload() {
            List<IntUnaryOperator> peers = switch (pattern) {
                case "shift" -> List.of(host -> (host + leafSize) % hosts);
                case "scatter" -> List.of(host -> (37 * host + 11) % hosts);
                case "incast" ->
                    IntStream.range(leafSize, leafSize + 32)
                            .<IntUnaryOperator>mapToObj(sender -> host -> host == sender ? 0 : host)
                            .toList();
                default ->
                    IntStream.range(1, hosts)
                            .<IntUnaryOperator>mapToObj(by -> host -> (host + by) % hosts)
                            .toList();
            };
            Subroutine.Builder main = Subroutine.named(pattern);
            for (IntUnaryOperator peer : peers) {
                Groups pairs = new Groups(IntStream.range(0, hosts)
                        .filter(host -> peer.applyAsInt(host) != host)
                        .mapToObj(host -> IntList.of(host, peer.applyAsInt(host)))
                        .toList());
                main.add(Instruction.of(Opcode.SEND, "send").groups(pairs).bytesIn((double) bytes));
                main.add(Instruction.of(Opcode.RECV, "receive").groups(pairs).bytesOut((double) bytes));
            }
            main.add(Instruction.of(Opcode.NULL, "end").after(IntList.range(0, main.size())));
            return Workload.of(pattern, hosts, main.build());
        }
    }

    private PacketsBenchmark() {}

    /** The argument {@code rows} prints every case. */
    public static void main(String[] args) throws IOException {
        Map<String, DoubleSummaryStatistics> errors = new TreeMap<>();
        int hashed = 0;
        int inside = 0;
        boolean rows = List.of(args).contains("rows");
        if (rows) {
            Markdown.table("Pattern | Oversubscription | Size | Routing | htsim, us | Orrery, us | Error");
        }
        List<String> lines = Files.readAllLines(Path.of("../shared/measured/packets/htsim.csv"));
        for (String line : lines.subList(1, lines.size())) {
            String[] row = line.split(",", -1);
            Case each = new Case(
                    row[0],
                    Integer.parseInt(row[1]),
                    Integer.parseInt(row[2]),
                    Integer.parseInt(row[3]),
                    Integer.parseInt(row[4]),
                    Long.parseLong(row[5]),
                    row[6]);
            double[] theirs = IntStream.of(8, 9, 10)
                    .mapToDouble(column -> Double.parseDouble(row[column]) - ACKNOWLEDGEMENT_MICROS)
                    .toArray();
            boolean hashes = each.routing().equals("ecmp");
            DoubleSummaryStatistics ours = IntStream.range(0, hashes ? SEEDS : 1)
                    .mapToDouble(each::micros)
                    .summaryStatistics();
            double error = ours.getAverage() / theirs[0] - 1;
            errors.computeIfAbsent(
                            hashes
                                    ? "hashed"
                                    : "sprayed and adaptive, "
                                            + (FITTED.contains(each.pattern()) ? "fitted" : "not fitted"),
                            key -> new DoubleSummaryStatistics())
                    .accept(Math.abs(error));
            if (hashes && theirs[1] < theirs[2]) {
                hashed++;
                inside += ours.getAverage() >= theirs[1] && ours.getAverage() <= theirs[2] ? 1 : 0;
            }
            if (rows) {
                Markdown.row(
                        "%s | %d | %s | %s | %.1f%s | %.1f%s | %+.1f%%",
                        each.pattern(),
                        each.oversubscription(),
                        Units.bytes((double) each.bytes()),
                        each.routing(),
                        theirs[0],
                        spread(theirs[1], theirs[2]),
                        ours.getAverage(),
                        spread(ours.getMin(), ours.getMax()),
                        100 * error);
            }
        }
        Markdown.table("Routing | Cases | Mean error | Worst");
        errors.forEach((which, found) -> Markdown.row(
                "%s | %d | %.1f%% | %.1f%%", which, found.getCount(), 100 * found.getAverage(), 100 * found.getMax()));
        Markdown.paragraph(
                "The mean of %d hashes lies within htsim's seeds in %d of the %d cases that have several.",
                SEEDS, inside, hashed);
    }

    private static String spread(double least, double most) {
        return least < most ? String.format(Locale.ROOT, " (%.1f to %.1f)", least, most) : "";
    }
}
