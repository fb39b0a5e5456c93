package dev.orrery.llm.file;

import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Warnings;
import java.util.Optional;

/** Reads the type of a checkpoint's weights from its {@code config.json}. Where types are mixed, it is that of most weights. */
final class Quantisation {
    private Quantisation() {}

    static Optional<String> of(Config config, Warnings warnings) {
        if (config.find("expert_dtype")
                .filter(type -> type.text().equals("fp4"))
                .isPresent()) {
            return Optional.of("mxfp4");
        } else if (config.find("quantization_config").isEmpty()) {
            return Optional.empty();
        }
        Config scheme = config.get("quantization_config");
        Config weights = scheme.section("config_groups").values().stream()
                .findFirst()
                .map(group -> group.section("weights"))
                .orElse(scheme);
        String method = Names.normalise(text(scheme, "quant_algo") + " " + text(scheme, "quant_method"));
        boolean floating = text(weights, "type").equals("float");
        String bits = text(weights, "num_bits") + text(weights, "bits");
        if (method.contains("mxfp4")
                || (floating && bits.equals("4") && text(weights, "group_size").equals("32"))) {
            return Optional.of("mxfp4");
        } else if (method.contains("fp4") || (floating && bits.equals("4"))) {
            return Optional.of("nvfp4");
        } else if (method.contains("fp8") || floating) {
            return Optional.of(
                    scheme.find("weight_block_size")
                                    .or(() -> weights.find("block_structure"))
                                    .isPresent()
                            ? "fp8_block"
                            : "fp8");
        } else if (bits.matches("[48]")
                || text(scheme, "load_in_4bit").equals("true")
                || text(scheme, "load_in_8bit").equals("true")) {
            return Optional.of(bits.equals("8") || text(scheme, "load_in_8bit").equals("true") ? "int8" : "int4");
        }
        warnings.add(scheme.place()
                + ": this scheme is not known, so the type of the weights is not either. Set model.weights.");
        return Optional.empty();
    }

    private static String text(Config config, String key) {
        return config.find(key).map(Config::text).orElse("");
    }
}
