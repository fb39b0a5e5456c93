package dev.orrery.llm.work;

import dev.orrery.model.config.Config;
import dev.orrery.model.config.DataFiles;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.problem.Names;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A software profile: what a training framework fuses and overlaps, and its defaults. Each is a data file.
 *
 * @param wideGradients whether it sums bf16 gradients in fp32
 * @param splitsModel whether it has tensor, pipeline, context and expert parallelism with no change to the model's code
 */
public record Software(
        String name,
        Set<Feature> features,
        NumberType dtype,
        boolean wideGradients,
        boolean flash,
        boolean dropout,
        boolean splitsModel,
        boolean sequenceParallel,
        Sharding sharding,
        Recompute selective) {
    /** docs/llm/software.md describes each. */
    public enum Feature {
        FUSE_POINTWISE,
        FUSE_ACCUMULATION,
        FUSE_LOSS,
        SPLIT_LOSS,
        FUSE_NORM,
        FUSE_EXPERTS,
        VENDOR_ATTENTION,
        PAD_VOCAB,
        OVERLAP_TENSOR_GRADIENTS,
        OVERLAP_TENSOR,
        OVERLAP_PIPELINE,
        OVERLAP_DATA,
        OVERLAP_EXPERTS,
        OVERLAP_SHARED_EXPERTS,
        DEEPEP,
        FLAT_PARAMETERS,
        DELAYED_SCALING,
        GATHER_FP8,
        EARLY_STOP,
        PACK_MEMORY,
        COMPILE,
        CUDA_GRAPHS,
        STEP_GRAPH
    }

    /** Assumed: generated code calls its kernels with no module or autograd node between them. */
    private static final double COMPILED_LAUNCH = 0.25;

    public static final String STANDARD = "megatron-core";

    private static final DataFiles PROFILES = new DataFiles("software", "software");

    /** Reads a profile's name, and the features that are switched on or off over it. */
    public static Software read(Config name, Config changes) {
        changes.allowing(Stream.concat(
                        Stream.of("like"),
                        Stream.of(Feature.values()).map(each -> each.name().toLowerCase(Locale.ROOT)))
                .toArray(String[]::new));
        Config profile = PROFILES.inherit(name.as(PROFILES::config));
        List<Feature> own = profile.get("features").items().stream()
                .map(item -> item.choice("feature", List.of(Feature.values()), Feature::name))
                .toList();
        Set<Feature> features = EnumSet.noneOf(Feature.class);
        for (Feature feature : Feature.values()) {
            if (changes.find(feature.name()).map(Config::flag).orElse(own.contains(feature))) {
                features.add(feature);
            }
        }
        return new Software(
                Names.normalise(name.text()),
                features,
                profile.get("dtype").as(NumberType::named),
                profile.get("fp32_gradients").flag(),
                profile.get("flash_attention").flag(),
                profile.get("dropout").flag(),
                profile.get("splits_model").flag(),
                profile.get("sequence_parallel").flag(),
                profile.get("sharding").choice("sharding", List.of(Sharding.values()), Sharding::name),
                new Recompute(
                        "selective", Recompute.of(profile.get("selective")).operators()));
    }

    public boolean has(Feature feature) {
        return features.contains(feature);
    }

    /** What an operator costs the host, against one that is run eagerly. Only a graph of the whole step holds dynamic ones. */
    public double launchShare(boolean dynamic) {
        if (has(Feature.STEP_GRAPH) || (has(Feature.CUDA_GRAPHS) && !dynamic)) {
            return 0;
        }
        return has(Feature.COMPILE) && !dynamic ? COMPILED_LAUNCH : 1;
    }

    /** Whether weights travel in a type. Those whose scales differ once transposed cannot. */
    public boolean gathersAs(NumberType type) {
        return !type.isQuantised()
                || (has(Feature.GATHER_FP8) && (type == NumberType.FP8 || type == NumberType.FP8_BLOCK));
    }
}
