package dev.orrery.benchmarks;

import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.table.Row;
import dev.orrery.model.table.TableReader;
import dev.orrery.proto.simulator.v1.ServingResult;
import dev.orrery.proto.simulator.v1.ServingSpec;
import dev.orrery.simulator.machine.Machine;
import dev.orrery.simulator.serving.CollectiveTimes;
import dev.orrery.simulator.serving.Offer;
import dev.orrery.simulator.serving.ServingFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A published serving run, as the settings of a serving file. */
record ServedRun(Row row, Machine machine, List<String> settings) {
    private static final Path FOLDER = Path.of("../shared/serving");
    private static final CollectiveTimes COLLECTIVES = new CollectiveTimes(InProcess.TRANSLATOR, Progress.NONE);

    /** The keys, and the columns that give them. */
    private static final Map<String, String> COLUMNS = Map.ofEntries(
            Map.entry("serving.engine", "engine"),
            Map.entry("serving.weights", "weights_dtype"),
            Map.entry("serving.max_requests", "max_seqs"),
            Map.entry("serving.max_tokens", "max_batched_tokens"),
            Map.entry("serving.memory_fraction", "memory_fraction"),
            Map.entry("parallel.workers", "workers"),
            Map.entry("parallel.tensor", "tp"),
            Map.entry("parallel.data", "dp"),
            Map.entry("parallel.expert", "ep"),
            Map.entry("prefill.workers", "prefill_workers"),
            Map.entry("prefill.tensor", "prefill_tp"),
            Map.entry("prefill.data", "prefill_dp"),
            Map.entry("prefill.expert", "prefill_ep"),
            Map.entry("prefill.max_requests", "prefill_max_seqs"),
            Map.entry("prefill.max_tokens", "prefill_max_batched_tokens"),
            Map.entry("load.concurrency", "concurrency"),
            Map.entry("load.rate", "rate"),
            Map.entry("load.requests", "requests"));

    /** The maker's dense figures, with fp32 sums, and the memory that the run's log shows. */
    private static final List<String> RTX_4090 = List.of(
            "device.matrix.bf16=165.2 TFLOP/s",
            "device.memory=25250627584 B",
            "device.memory_rate=1008 GB/s",
            "device.kernels.sms=128");

    /** All but those that their source's notes call suspect. */
    static List<ServedRun> all() {
        Map<String, Machine> machines = new HashMap<>();
        List<ServedRun> runs = new ArrayList<>();
        TableReader.read(InputFile.of(FOLDER.resolve("runs.csv")), List.of("suspect"), row -> {
            if (row.find("suspect").isEmpty()) {
                runs.add(new ServedRun(
                        row, machines.computeIfAbsent(row.text("gpu"), ServedRun::machineOf), settingsOf(row)));
            }
        });
        return runs;
    }

    String set() {
        return row.text("set");
    }

    /** Runs with drafts leave a fit together with their twins without. */
    String family() {
        return set().replace("-mtp", "");
    }

    String engine() {
        return row.text("engine");
    }

    int drafts() {
        return row.find("speculative")
                .filter(kind -> kind.startsWith("mtp"))
                .map(kind -> Integer.parseInt(kind.substring(3)))
                .orElse(0);
    }

    boolean is(String column, String value) {
        return row.find(column).filter(value::equals).isPresent();
    }

    ServingFile file(List<String> more) {
        InputFile trace = is("load", "trace") ? InputFile.of(FOLDER.resolve(row.text("source"))) : null;
        return ServingFile.read(
                ServingSpec.newBuilder()
                        .setModel(row.text("model"))
                        .addAllSettings(settings)
                        .addSettings("speculation.drafts=" + drafts())
                        .addAllSettings(more)
                        .build(),
                ReceivedFiles::single,
                trace,
                new Warnings());
    }

    /** Empty if the run is refused. */
    Optional<Errors> errors(Machine on, List<String> more) {
        try {
            Offer offer = new Offer(on, 1);
            ServingResult result = file(more)
                    .predict(offer, offer, COLLECTIVES, null, Progress.NONE)
                    .getResults(0);
            double token = row.find("tpot_ms").isPresent()
                    ? 1e3 * result.getTpotMeanSeconds() / row.number("tpot_ms")
                    : measured("output_tok_s") / result.getOutputTokensPerSecond();
            return Optional.of(
                    new Errors(token, 1e3 * result.getTtftMeanSeconds() / measured("ttft_ms"), result.getLimit()));
        } catch (Problem refusal) {
            System.err.println(row.text("id") + " is refused: " + refusal.getMessage());
            return Optional.empty();
        }
    }

    /**
     * Predictions over measurements, or NaN without one.
     *
     * @param token TPOT, or else the inverse of the throughput
     */
    record Errors(double token, double ttft, String limit) {}

    private double measured(String column) {
        return row.find(column).isPresent() ? row.number(column) : Double.NaN;
    }

    private static Machine machineOf(String gpu) {
        String name = gpu.startsWith("gb")
                ? gpu + "-nvl72"
                : gpu.startsWith("rtx") ? "rtx-pro-6000" : gpu.startsWith("mi") ? gpu : "dgx-" + gpu;
        return Machine.preset(name, gpu.equals("rtx4090") ? RTX_4090 : List.of(), new Warnings());
    }

    private static List<String> settingsOf(Row row) {
        List<String> settings = new ArrayList<>();
        COLUMNS.forEach((key, column) -> row.find(column)
                .filter(value -> !value.equals("-1"))
                .ifPresent(value -> settings.add(key + "=" + value)));
        row.find("kv_dtype").filter("fp8"::equals).ifPresent(type -> settings.add("serving.kv=fp8"));
        String load = row.text("load");
        if (load.equals("trace")) {
            settings.add("load.trace=" + row.text("source"));
        } else {
            settings.addAll(List.of(
                    "load.input=" + row.text("input_len"),
                    "load.output=" + row.text("output_len"),
                    "load.length_floor=" + row.text("length_floor")));
        }
        if (load.equals("batch") || load.equals("offline")) {
            settings.add("load.rate=offline");
        }
        // vLLM plans a step beside the last one by default only from 0.14 on.
        if (row.text("engine").equals("vllm")
                && row.text("engine_version").matches("v0.*|0\\.(\\d|1[0-3])\\..*")
                && !row.find("options").orElse("").contains("async_scheduling")) {
            settings.add("serving.overlap=false");
        }
        return settings;
    }
}
