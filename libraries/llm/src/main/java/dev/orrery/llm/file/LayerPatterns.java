package dev.orrery.llm.file;

import com.google.common.collect.ImmutableMap;
import dev.orrery.model.config.Config;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Reads which block each layer has, from any of the ways in which a {@code config.json} says so. */
record LayerPatterns(Config config, boolean experts) {
    /** The names of kinds in {@code layer_types} and its like, and Nemotron-H's letters. */
    private static final Map<String, String> KINDS = ImmutableMap.<String, String>builder()
            .put("full_attention", "full")
            .put("indexed_attention", "full")
            .put("attention", "full")
            .put("*", "full")
            .put("sliding_attention", "sliding")
            .put("chunked_attention", "chunked")
            .put("linear_attention", "linear")
            .put("heavily_compressed_attention", "compressed")
            .put("compressed_sparse_attention", "sparse_compressed")
            .put("mamba", "mamba")
            .put("M", "mamba")
            .put("mlp", "dense")
            .put("dense", "dense")
            .put("-", "dense")
            .put("moe", "experts")
            .put("sparse", "experts")
            .put("hash_moe", "experts")
            .put("E", "experts")
            .buildOrThrow();

    /** {@code mixers} and {@code mlps}, where they are not the usual. */
    List<String> settings() {
        Optional<List<String>> blocks = kinds("hybrid_override_pattern").or(() -> kinds("layers_block_type"));
        if (blocks.isPresent()) {
            // Each block is then a layer of its own.
            Predicate<String> feeds = kind -> kind.matches("dense|experts");
            return List.of(
                    "layers=" + blocks.get().size(),
                    "mixers="
                            + blocks.get().stream()
                                    .map(kind -> feeds.test(kind) ? "none" : kind.replace("linear", "mamba"))
                                    .toList(),
                    "mlps="
                            + blocks.get().stream()
                                    .map(kind -> feeds.test(kind) ? kind : "none")
                                    .toList());
        }
        List<String> settings = new ArrayList<>();
        config.section("compress_rates")
                .find("heavily_compressed_attention")
                .ifPresent(rate -> settings.add("compression=" + rate.count()));
        config.section("compress_rates")
                .find("compressed_sparse_attention")
                .ifPresent(rate -> settings.add("sparse_compression=" + rate.count()));
        kinds("layer_types").or(this::mixers).ifPresent(kinds -> settings.add("mixers=" + kinds));
        kinds("mlp_layer_types")
                .or(this::mlps)
                .filter(kinds -> experts)
                .ifPresent(kinds -> settings.add("mlps=" + kinds));
        return settings;
    }

    private Optional<List<String>> mixers() {
        if (config.find("compress_ratios").isPresent()) {
            long sparse = number("compress_rate_csa").orElse(4L);
            return Optional.of(numbers("compress_ratios").stream()
                    .map(ratio -> ratio == 0 ? "sliding" : ratio == sparse ? "sparse_compressed" : "compressed")
                    .toList());
        } else if (config.find("compress_rate_csa").isPresent()) {
            return each(layer -> layer >= 2 && layer % 2 == 1 ? "sparse_compressed" : "compressed");
        } else if (config.find("use_sliding_window").isPresent()) {
            boolean slides = config.get("use_sliding_window").flag()
                    && config.find("sliding_window").isPresent();
            return each(layer -> slides && layer >= number("max_window_layers").orElse(0L) ? "sliding" : "full");
        } else if (config.find("attention_chunk_size").isPresent()) {
            List<Long> rotary = numbers("no_rope_layers");
            return rotary.isEmpty()
                    ? fullEvery("no_rope_layer_interval", "chunked").or(() -> Optional.of(List.of("chunked")))
                    : Optional.of(rotary.stream()
                            .map(on -> on == 0 ? "full" : "chunked")
                            .toList());
        }
        return fullEvery("full_attention_interval", "linear")
                .or(() -> fullEvery("sliding_window_pattern", "sliding")
                        .or(() -> fullEvery("_sliding_window_pattern", "sliding"))
                        .filter(kinds -> config.find("sliding_window").isPresent()));
    }

    private Optional<List<String>> mlps() {
        if (config.find("moe_layers").isPresent()) {
            List<Long> chosen = numbers("moe_layers");
            return each(layer -> chosen.contains((long) layer) ? "experts" : "dense");
        } else if (config.find("moe_layer_freq").filter(Config::isList).isPresent()) {
            return Optional.of(numbers("moe_layer_freq").stream()
                    .map(on -> on == 0 ? "dense" : "experts")
                    .toList());
        }
        long step = Math.max(
                1,
                number("interleave_moe_layer_step")
                        .or(() -> number("decoder_sparse_step"))
                        .orElse(1L));
        long frequency = Math.max(1, number("moe_layer_freq").orElse(1L));
        long first = number("first_k_dense_replace").orElse(0L);
        List<Long> dense = numbers("mlp_only_layers");
        return step == 1 && frequency == 1 && dense.isEmpty()
                ? Optional.empty()
                : each(layer -> layer >= first
                                && (layer + 1) % step == 0
                                && layer % frequency == 0
                                && !dense.contains((long) layer)
                        ? "experts"
                        : "dense");
    }

    private Optional<List<String>> fullEvery(String key, String otherwise) {
        return config.find(key)
                .map(Config::count)
                .flatMap(period -> each(layer -> (layer + 1) % period == 0 ? "full" : otherwise));
    }

    private Optional<List<String>> each(IntFunction<String> kindOf) {
        int layers = (int) config.get("num_hidden_layers").whole(1, ModelFile.MOST_LAYERS);
        return Optional.of(IntStream.range(0, layers).mapToObj(kindOf).toList());
    }

    private Optional<List<String>> kinds(String key) {
        return config.find(key)
                .map(value -> (value.isList()
                                ? value.items().stream().map(Config::text)
                                : value.text().chars().mapToObj(Character::toString))
                        .map(
                                name -> Optional.ofNullable(KINDS.get(name))
                                        .orElseThrow(
                                                () -> value.problem(
                                                        "\"" + name
                                                                + "\" is a kind of layer that Orrery does not model. Describe the nearest model in a training file.")))
                        .toList());
    }

    private List<Long> numbers(String key) {
        return config.find(key).map(Config::items).orElse(List.of()).stream()
                .map(item -> item.whole(0, Keys.LARGEST))
                .toList();
    }

    private Optional<Long> number(String key) {
        return config.find(key).map(value -> value.whole(0, Keys.LARGEST));
    }
}
