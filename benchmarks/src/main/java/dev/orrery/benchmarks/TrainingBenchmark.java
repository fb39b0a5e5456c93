package dev.orrery.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.table.Row;
import dev.orrery.model.table.TableReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Holds {@code orrery predict} against published training runs and a measured MaxText step. A blank cell is an omitted
 * key. The arguments: {@code rows} prints every row; {@code KEY=VALUE} is a setting for all; any other word keeps the
 * runs whose id, set or GPU holds it.
 */
public final class TrainingBenchmark {
    private static final Map<String, String> SOFTWARE =
            Map.of("korthikanti22", "megatron-2022", "megatron-sc21", "megatron-2021", "mpt-fsdp", "pytorch-fsdp");
    private static final List<String> COLUMNS = List.of(("layers=model.layers hidden=model.hidden ffn=model.ffn"
                    + " mlp=model.mlp heads=model.heads kv_heads=model.kv_heads vocab=model.vocab")
            .split(" ", -1));
    private static final List<String> SETUP = List.of(("seq=training.sequence global_batch=training.global_batch"
                    + " micro_batch=training.micro_batch dtype=training.dtype recompute=training.recompute"
                    + " flash_attn=training.flash_attention tp=parallel.tensor pp=parallel.pipeline"
                    + " cp=parallel.context dp=parallel.data ep=parallel.expert virtual_stages=parallel.virtual_stages"
                    + " seq_parallel=parallel.sequence_parallel sharding=parallel.sharding")
            .split(" ", -1));
    private static final int WORST = 2;

    private record Run(Row row, JsonNode prediction) {
        double error() {
            return 100 * (prediction.get("seconds").asDouble() / row.number("step_s") - 1);
        }

        boolean fits() {
            return prediction.at("/training/fits").asBoolean();
        }

        @Override
        public String toString() {
            JsonNode plan = prediction.at("/training/plan");
            return String.format(
                    "  %-42s %+6.1f%%  %7.3f s, %3.0f GB, micro-batch %s, %s virtual stages, recompute %s; engine %.1f s",
                    row.text("id"),
                    error(),
                    prediction.get("seconds").asDouble(),
                    plan.get("peak_memory_bytes").asDouble() / 1e9,
                    plan.at("/layout/micro_batch"),
                    plan.at("/layout/virtual_stages"),
                    plan.at("/layout/recompute").asText(),
                    prediction.get("engine_seconds").asDouble());
        }
    }

    private TrainingBenchmark() {}

    public static void main(String[] args) throws IOException {
        List<String> settings = Stream.of(args).filter(arg -> arg.contains("=")).toList();
        List<String> words = Stream.of(args)
                .filter(arg -> !arg.contains("=") && !arg.equals("rows"))
                .toList();
        boolean all = List.of(args).contains("rows");

        Map<String, List<Run>> sets = new LinkedHashMap<>();
        for (Row row : rows()) {
            if (words.isEmpty()
                    || words.stream().anyMatch((row.text("id") + row.text("set") + row.text("gpu"))::contains)) {
                Run run = new Run(row, predict(row, settings));
                sets.computeIfAbsent(row.text("set"), name -> new ArrayList<>()).add(run);
                if (all && row.find("step_s").isPresent()) {
                    System.out.println(run);
                }
            }
        }
        sets.forEach((name, runs) -> show(name, runs));
        if (words.isEmpty() || words.contains("maxtext")) {
            MaxTextStep.show(settings, all);
        }
    }

    static List<Row> rows() {
        List<Row> rows = new ArrayList<>();
        TableReader.read(InputFile.of(Path.of("../shared/measured/training_steps.csv")), List.of("step_s"), rows::add);
        return rows;
    }

    static JsonNode predict(Row row, List<String> more) throws IOException {
        boolean deepSeek = row.text("model").equals("DeepSeek-V3");
        String gpu = row.text("gpu").substring(0, 4);
        List<String> settings = new ArrayList<>();
        for (String column : Stream.concat(deepSeek ? Stream.of() : COLUMNS.stream(), SETUP.stream())
                .toList()) {
            String[] names = column.split("=", 2);
            row.find(names[0])
                    .filter(cell -> !cell.equals("16-bit"))
                    .ifPresent(cell -> settings.add(names[1] + "=" + cell.replace("optimizer+", "")));
        }
        // The data's notes say that this one run also trains the multi-token head.
        if (deepSeek && gpu.equals("B200")) {
            settings.add("model.extra_heads=1");
        }
        settings.add("software=" + SOFTWARE.getOrDefault(row.text("set"), "megatron-core"));
        settings.addAll(more);
        Path file = Path.of("benchmarks/target/run.yaml");
        Files.writeString(file, deepSeek ? "model: deepseek-v3" : "model: {}");
        String nodes = Long.toString(row.whole("gpus", 8, 1 << 20) / 8);
        return InProcess.orrery(
                List.of("predict", file.toString(), "--machine", "dgx-" + gpu, "--nodes", nodes), settings);
    }

    private static void show(String name, List<Run> runs) {
        List<Run> timed = runs.stream()
                .filter(run -> run.row().find("step_s").isPresent())
                .toList();
        System.out.printf(
                "%s, %d runs: mean absolute error %.1f%%, mean error %+.1f%%",
                name, timed.size(), mean(timed, run -> Math.abs(run.error())), mean(timed, Run::error));
        if (timed.stream().anyMatch(run -> run.row().find("calculon_err_pct").isPresent())) {
            System.out.printf(
                    "; Calculon %.2f%%", mean(timed, run -> Math.abs(run.row().number("calculon_err_pct"))));
        }
        System.out.println();
        Comparator<Run> worstFirst = Comparator.comparingDouble(run -> -Math.abs(run.error()));
        timed.stream().sorted(worstFirst).limit(WORST).forEach(System.out::println);
        runs.stream()
                .filter(run -> !run.fits())
                .forEach(run -> System.out.println("  " + run.row().text("id") + " is said not to fit"));
    }

    private static double mean(List<Run> runs, ToDoubleFunction<Run> figure) {
        return runs.stream().mapToDouble(figure).average().orElse(Double.NaN);
    }
}
