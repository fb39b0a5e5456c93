package dev.orrery.llm.layout;

import dev.orrery.llm.block.Model;
import dev.orrery.llm.file.Keys;
import dev.orrery.llm.file.ModelFile;
import dev.orrery.llm.file.TrainingFile;
import dev.orrery.llm.work.Batch;
import dev.orrery.llm.work.Execution;
import dev.orrery.llm.work.ExpertLoad;
import dev.orrery.llm.work.Lora;
import dev.orrery.llm.work.Software;
import dev.orrery.model.config.Config;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.kernel.Routing;
import dev.orrery.model.quantity.Quantities;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What is trained and how, apart from the layout.
 *
 * @param gradientType the type in which gradients are summed and sent
 * @param bucketBytes layers are reduced together until their gradients are this large
 * @param recomputedLayers how many layers at the start of each chunk are recomputed, where any are
 * @param offloadedLayers how many of them keep their activations on the host
 */
public record Recipe(
        Model model,
        Software software,
        int sequence,
        NumberType dtype,
        NumberType gradientType,
        boolean flash,
        boolean dropout,
        Optimizer optimizer,
        double bucketBytes,
        ExpertLoad load,
        Optional<Lora> lora,
        int recomputedLayers,
        int offloadedLayers,
        boolean offloadsOptimizer) {
    /** With the fp32 values that it keeps for each parameter. */
    public enum Optimizer {
        ADAM(2),
        ADAMW(2),
        LION(1),
        SGD(0),
        NONE(0);

        final int moments;

        Optimizer(int moments) {
            this.moments = moments;
        }
    }

    public static final int USUAL_SEQUENCE = 4096;

    private static final NumberType[] TYPES = {
        NumberType.FP32,
        NumberType.TF32,
        NumberType.FP16,
        NumberType.BF16,
        NumberType.FP8,
        NumberType.FP8_ROW,
        NumberType.FP8_BLOCK,
        NumberType.MXFP8,
        NumberType.FP4,
        NumberType.NVFP4,
        NumberType.MXFP4
    };
    private static final NumberType[] GRADIENT_TYPES = {NumberType.FP32, NumberType.FP16, NumberType.BF16};

    public static Recipe read(TrainingFile file, Target target, List<String> defaults) {
        Model model = ModelFile.read(new Keys("model", file.keys().get("model"), defaults));
        Keys keys = new Keys("training", file.keys().section("training"), defaults);
        keys.config()
                .allowing(("sequence global_batch micro_batch dtype gradient_dtype recompute flash_attention dropout"
                                + " optimizer routing expert_imbalance recompute_layers offload offload_layers lora")
                        .split(" ", -1));
        Software software = file.software();
        int sequence = keys.or("sequence", keys::count, USUAL_SEQUENCE);
        NumberType other = software.dtype() == NumberType.BF16 ? NumberType.FP16 : NumberType.BF16;
        Set<NumberType> types = target.device().types();
        NumberType dtype = keys.or(
                "dtype",
                key -> keys.choice(key, TYPES),
                types.contains(software.dtype()) || !types.contains(other) ? software.dtype() : other);
        // fp16 gradients are scaled, and summed as they are.
        boolean narrow = dtype == NumberType.FP16 || (dtype.bytes() <= 2 && !software.wideGradients());
        List<String> offloaded = keys.config().find("offload").map(Config::items).orElse(List.of()).stream()
                .map(item -> item.choice("thing to offload", List.of("activations", "optimizer"), each -> each))
                .toList();
        if (!offloaded.contains("activations")
                && keys.config().find("offload_layers").isPresent()) {
            throw keys.config().get("offload_layers").problem("this needs training.offload to hold activations.");
        }
        Routing routing = model.experts().isEmpty()
                ? keys.choice("routing", Routing.values()).orElse(Routing.EVEN)
                : keys.or("routing", key -> keys.choice(key, Routing.values()), Routing.RANDOM);
        return new Recipe(
                model,
                software,
                sequence,
                dtype,
                keys.or(
                        "gradient_dtype",
                        key -> keys.choice(key, GRADIENT_TYPES),
                        narrow ? wide(dtype) : NumberType.FP32),
                keys.or("flash_attention", keys::flag, software.flash() && dtype.bytes() <= 2),
                keys.or("dropout", keys::flag, software.dropout()),
                keys.or("optimizer", key -> keys.choice(key, Optimizer.values()), Optimizer.ADAM),
                file.keys()
                        .section("parallel")
                        .find("bucket")
                        .map(size -> size.positive(Quantities::bytes))
                        .orElse(160e6),
                new ExpertLoad(routing, keys.config().find("expert_imbalance").map(given -> imbalance(given, model))),
                keys.config().find("lora").map(Lora::read),
                layers(keys, "recompute_layers"),
                offloaded.contains("activations") ? layers(keys, "offload_layers") : 0,
                offloaded.contains("optimizer"));
    }

    /** The type of activations, of attention and of the head, which fp8 and fp4 training leave in 16 bits. */
    public NumberType activationType() {
        return wide(dtype);
    }

    public boolean has(Software.Feature feature) {
        return software.has(feature);
    }

    public Execution under(Layout layout) {
        return new Execution(
                new Batch(layout.microBatch(), sequence, 0),
                layout.degrees(),
                layout.sequenceParallel(),
                layout.recompute(),
                software,
                dtype,
                gradientType,
                flash,
                dropout,
                load,
                lora,
                Optional.empty());
    }

    private static NumberType wide(NumberType dtype) {
        return dtype.isQuantised() ? NumberType.BF16 : dtype;
    }

    /** No layout holds a parameter and its state in fewer bytes of the devices' memory. */
    double leastParameterBytes() {
        return lora.isPresent() ? Lora.QUANTISED_BYTES : offloadsOptimizer ? 2 : 12;
    }

    private static int layers(Keys keys, String key) {
        return keys.config().find(key).isPresent() ? keys.orZero(key) : Integer.MAX_VALUE;
    }

    private static double imbalance(Config given, Model model) {
        double ratio = given.number();
        double most = model.experts()
                .map(experts -> (double) experts.count() / experts.active())
                .orElse(1.0);
        if (ratio < 1 || ratio > most) {
            throw given.problem("for this model, the busiest rank's load is 1 to " + most + " times the mean.");
        }
        return ratio;
    }
}
