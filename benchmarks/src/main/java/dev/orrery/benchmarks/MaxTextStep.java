package dev.orrery.benchmarks;

import dev.orrery.graph.hlo.HloImporter;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.table.Row;
import dev.orrery.model.table.TableReader;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import dev.orrery.simulator.compute.ComputeModel;
import dev.orrery.simulator.machine.Machine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A MaxText step on four H100s, predicted from its HLO, beside its measured time and that of each instruction. */
final class MaxTextStep {
    private static final Path FOLDER = Path.of("../shared/workloads/hlo/maxtext-h100");
    private static final Path HLO = FOLDER.resolve("train_step_fsdp4.after.hlo.gz");

    private MaxTextStep() {}

    static void show(List<String> settings, boolean all) throws IOException {
        double measured = table("measured-steps.tsv", "gpu_us").stream()
                .filter(row -> row.number("step") > 0)
                .mapToDouble(row -> row.number("gpu_us"))
                .average()
                .orElseThrow();
        double predicted = InProcess.orrery(List.of("predict", HLO.toString(), "--machine", "dgx-h100"), settings)
                .get("seconds")
                .asDouble();
        Markdown.paragraph("The step is predicted at %.1f ms, and took %.1f ms.", predicted * 1e3, measured / 1e3);

        Workload workload = new HloImporter().read(List.of(InputFile.of(HLO)), Config.of(List.of()), Progress.NONE);
        Map<String, Instruction> byName = new HashMap<>();
        workload.subroutines()
                .forEach(subroutine -> subroutine.instructions().forEach(each -> byName.put(each.name(), each)));
        Warnings warnings = new Warnings();
        ComputeModel model = new ComputeModel(
                ComputeModel.Source.AUTO,
                Machine.preset("dgx-h100", settings, warnings).device(),
                workload,
                warnings);

        // Microseconds by kind: predicted, and the sums of the measured medians and minima.
        Map<String, double[]> totals = new TreeMap<>();
        Map<String, Double> runs = new LinkedHashMap<>();
        count(workload.programs().get(0).entry(), 1, runs);
        Map<String, Double> micros = new HashMap<>();
        for (Map.Entry<String, Double> entry : runs.entrySet()) {
            Instruction instruction = Objects.requireNonNull(byName.get(entry.getKey()));
            double each = 1e6 * seconds(instruction, model, settings);
            micros.put(entry.getKey(), each);
            totals.computeIfAbsent(kindOf(entry.getKey(), instruction), kind -> new double[3])[0] +=
                    entry.getValue() * each;
        }
        for (Row row : table("measured-instructions.tsv", "median_us")) {
            String name = row.text("instruction");
            if (!name.startsWith("while")) {
                String kind = kindOf(name, byName.get(name));
                double[] total = totals.computeIfAbsent(kind, unseen -> new double[3]);
                total[1] += row.number("runs_per_step") * row.number("median_us");
                total[2] += row.number("runs_per_step") * row.number("min_us");
                if (all) {
                    System.out.printf(
                            "    %-12s %-55s %9.1f us, measured %9.1f%n",
                            kind, name, micros.getOrDefault(name, Double.NaN), row.number("median_us"));
                }
            }
        }
        Markdown.table("Instructions | Predicted | Sum of measured medians | Sum of measured minima");
        totals.forEach((kind, total) -> Markdown.row(
                "%s | %.2f ms | %.2f ms (%+.0f%%) | %.2f ms (%+.0f%%)",
                kind,
                total[0] / 1e3,
                total[1] / 1e3,
                100 * (total[0] / total[1] - 1),
                total[2] / 1e3,
                100 * (total[0] / total[2] - 1)));
    }

    private static void count(Subroutine subroutine, double times, Map<String, Double> runs) {
        for (Instruction instruction : subroutine.instructions()) {
            if (instruction.opcode().isCollective() || instruction.opcode() == Opcode.DELAY) {
                runs.merge(instruction.name(), times, Double::sum);
            } else {
                instruction.subroutines().forEach(inner -> count(inner, times * (double) inner.count(), runs));
            }
        }
    }

    /** Some measured rows name the operation inside a start or a fusion, and so match no instruction. */
    private static String kindOf(String name, @Nullable Instruction instruction) {
        if (name.matches("(all-|reduce-scatter).*")) {
            return "collectives";
        } else if (instruction == null ? name.startsWith("custom-call") : instruction.matrix()) {
            return "GEMMs";
        }
        return name.equals("input_scatter_fusion") ? "the scatter" : "the rest";
    }

    /** A collective is timed alone, as a profile times its kernel. */
    private static double seconds(Instruction instruction, ComputeModel model, List<String> settings)
            throws IOException {
        if (!instruction.opcode().isCollective()) {
            return model.price(instruction).seconds();
        }
        String command = "collective " + instruction.opcode().label() + " --machine dgx-h100 --bytes "
                + (long) instruction.bytesOut() + " --ranks-per-node "
                + instruction.groups().get(0).size();
        return InProcess.orrery(List.of(command.split(" ", -1)), settings)
                .at("/results/0/seconds")
                .asDouble();
    }

    private static List<Row> table(String name, String column) {
        List<Row> rows = new ArrayList<>();
        TableReader.read(InputFile.of(FOLDER.resolve(name)), List.of(column), rows::add);
        return rows;
    }
}
