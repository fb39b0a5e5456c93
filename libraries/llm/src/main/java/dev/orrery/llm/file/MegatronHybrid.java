package dev.orrery.llm.file;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Megatron-LM's hybrids, in which each layer is one block: Mamba (M), attention (*), an MLP (-) or experts (E). */
final class MegatronHybrid {
    private static final String KEY = "model.mixers";

    private MegatronHybrid() {}

    /** Puts the keys of a hybrid, if the flags make one. Returns the layers of each chunk, if its pattern cuts it. */
    static Optional<List<Integer>> read(MegatronFlags flags, LaunchKeys keys) {
        String flag = flags.names("hybrid-layer-pattern") ? "hybrid-layer-pattern" : "hybrid-override-pattern";
        if (!flags.program.matches(".*(mamba|hybrid)[^/]*")
                && Stream.of(flag, "hybrid-attention-ratio", "hybrid-mlp-ratio").noneMatch(flags::names)) {
            return Optional.empty();
        }
        flags.copy("num-layers", "model.layers");
        String spread = byRatios(flags, Math.min(keys.count("model.layers", 0), ModelFile.MOST_LAYERS));
        String pattern = flags.text(flag, KEY).orElse(spread);
        String layers = pattern.replace("|", "");
        if (!keys.isGiven(KEY)
                && (!layers.matches("[M*E-]++") || (!spread.isEmpty() && spread.length() != layers.length()))) {
            throw flags.problem(
                    flag, "give one of M, *, - and E for each of --num-layers, or add --set model=config.json.");
        }
        keys.put("model.layers", layers.length());
        keys.put(
                KEY,
                layers.chars()
                        .mapToObj(kind -> kind == 'M' ? "mamba" : kind == '*' ? "full" : "none")
                        .toList());
        keys.put(
                "model.mlps",
                layers.chars()
                        .mapToObj(kind -> kind == '-' ? "dense" : kind == 'E' ? "experts" : "none")
                        .toList());
        flags.copy("hidden-size", "model.hidden");
        flags.copy("mamba-state-dim", "model.state_size", 128);
        flags.copy("mamba-num-groups", "model.scan_groups", 8);
        flags.copy("mamba-head-dim", "model.scan_head_size", 64);
        flags.copy(
                "mamba-num-heads",
                "model.scan_heads",
                2 * keys.count("model.hidden", 0) / keys.degree("model.scan_head_size"));
        if (flags.list("spec", KEY)
                .filter(spec -> !spec.toString().contains("_stack_spec"))
                .isPresent()) {
            keys.unmodelled.add("--spec");
        }
        return Optional.of(
                        Stream.of(pattern.split("\\|", -1)).map(String::length).toList())
                .filter(chunks -> chunks.size() > 1);
    }

    /** Attention cuts the stack into equal runs. MLPs then take their share of what is left. */
    private static String byRatios(MegatronFlags flags, int layers) {
        double attention = share(flags, "hybrid-attention-ratio", layers);
        double mlps = share(flags, "hybrid-mlp-ratio", layers);
        if (attention + mlps > layers) {
            throw flags.problem("hybrid-mlp-ratio", "this and the share of attention come to more than 1. Lower one.");
        }
        StringBuilder pattern = new StringBuilder("M".repeat(layers));
        interpose(pattern, '*', (layers - attention) / (attention + 1));
        if (mlps > 0) {
            interpose(pattern, '-', (layers - attention - mlps) / mlps);
        }
        return pattern.toString();
    }

    private static double share(MegatronFlags flags, String name, int layers) {
        String ratio = flags.text(name, KEY).orElse("0");
        if (!ratio.matches("[01]|[01]?\\.\\d{1,20}")) {
            throw flags.problem(name, "give a share from 0 to 1.");
        }
        return Math.rint(Double.parseDouble(ratio) * layers);
    }

    /** Turns a Mamba layer into another kind after each run of so many. */
    private static void interpose(StringBuilder pattern, char kind, double run) {
        double due = run;
        for (int at = pattern.indexOf("M"); at >= 0; at = pattern.indexOf("M", at + 1)) {
            boolean turns = due < 0.5;
            pattern.setCharAt(at, turns ? kind : 'M');
            due += turns ? run : -1;
        }
    }
}
