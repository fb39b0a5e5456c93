package dev.orrery.simulator.serving;

import dev.orrery.llm.block.Block;
import dev.orrery.llm.file.ModelFile;
import dev.orrery.llm.file.TrainingFile;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.simulator.v1.ServingPrediction;
import dev.orrery.proto.simulator.v1.ServingSpec;
import dev.orrery.proto.type.v1.FileChunk;
import dev.orrery.simulator.machine.Machine;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A serving file with its settings, and its loads. */
public final class ServingFile {
    final Config keys;
    final List<Load> loads;
    final Warnings warnings;
    private final boolean curves;

    private ServingFile(Config keys, List<Load> loads, Warnings warnings, boolean curves) {
        this.curves = curves;
        this.keys = keys;
        this.loads = loads;
        this.warnings = warnings;
    }

    /** The trace is the file that {@code load.trace} names, unless the spec holds it. */
    public static ServingFile read(
            ServingSpec spec, Function<FileChunk, InputFile> files, @Nullable InputFile trace, Warnings warnings) {
        Config keys = TrainingFile.read(
                        spec.getModel(),
                        spec.hasFile() ? files.apply(spec.getFile()) : null,
                        spec.hasModelFile() ? files.apply(spec.getModelFile()) : null,
                        spec.getSettingsList(),
                        warnings,
                        layer -> layer.allowing(
                                "model", "serving", "parallel", "prefill", "speculation", "load", "limits", "measured"))
                .keys();
        Config whole = spec.hasBenchmarkFile() ? VllmBenchmark.over(keys, files.apply(spec.getBenchmarkFile())) : keys;
        return new ServingFile(
                whole,
                Load.read(whole, spec.hasTraceFile() ? files.apply(spec.getTraceFile()) : trace, warnings),
                warnings,
                false);
    }

    /** Each load on the deployment that the file describes. The first one's steps go to the timeline. */
    public ServingPrediction predict(
            Offer prefill, Offer main, CollectiveTimes collectives, @Nullable Timeline timeline, Progress progress) {
        Deployment deployment = deployment(keys, main.machine(), prefill.machine());
        for (Pool pool : deployment.pools()) {
            pool.machine()
                    .config()
                    .find("unchecked")
                    .ifPresent(what -> warnings.add(pool.machine().name() + " is unchecked: " + what.text() + "."));
            if (pool.degrees().pipeline() > 1) {
                warnings.add("No measured run checks pipeline parallelism in serving.");
            }
        }
        if (deployment.model().blocks().stream().anyMatch(Block::isUnchecked)) {
            warnings.add("No measured run checks the time of this model's sparse or compressed attention.");
        }
        if (keys.find("limits").isPresent()) {
            warnings.add("Only a search keeps the limits, so this deployment may break them. Add --best.");
        }
        if (timeline != null && !hasOneLoad()) {
            throw keys.get("load").problem("a timeline shows one load. Give only one.");
        }
        List<Double> byPool =
                deployment.pools().size() == 1 ? List.of(main.price()) : List.of(prefill.price(), main.price());
        Results results = new Results(Service.of(deployment, collectives, warnings, progress), byPool, warnings);
        ServingPrediction.Builder prediction = ServingPrediction.newBuilder().setPlan(deployment.toMessage());
        loads.forEach(load -> prediction.addResults(results.of(load, timeline)));
        prediction.addAllWarnings(warnings.toList());
        return prediction
                .addAllCurve(curves && hasOneLoad() ? results.curve(loads.get(0)) : List.of())
                .build();
    }

    /** The same, but the prediction of one load has the curve of latency against throughput too. */
    public ServingFile withCurve() {
        return new ServingFile(keys, loads, warnings, true);
    }

    public boolean hasOneLoad() {
        return loads.size() == 1;
    }

    public boolean isDisaggregated() {
        return keys.find("prefill").isPresent();
    }

    public Warnings warnings() {
        return warnings;
    }

    Deployment deployment(Config with, Machine machine, Machine prefillMachine) {
        int longest = loads.stream()
                .mapToInt(load -> load.longest(each -> each.input() + each.output()))
                .max()
                .orElseThrow();
        ModelFile.contextOf(with.get("model"))
                .filter(context -> context < longest)
                .ifPresent(context -> warnings.add("A request has " + Units.count(longest, "token")
                        + ", and the model's context is " + Units.count(context)
                        + ". An engine refuses it unless the context is extended, as this result assumes."));
        return Deployment.read(
                with,
                machine,
                prefillMachine,
                loads.stream()
                        .mapToInt(load -> load.longest(Prompt::input))
                        .max()
                        .orElseThrow(),
                warnings);
    }
}
