package dev.orrery.llm.file;

import dev.orrery.model.config.Config;
import java.util.List;

/** The models that torchtitan knows by a name and a flavor. Its files hold no sizes. */
public final class TorchtitanFlavors {
    /** A preset of ours, with the sizes that differ from it. */
    public record Flavor(String name, String flavor, String preset, String changes) {
        public Config model() {
            return Models.config(preset)
                    .with(List.of("model={" + changes + "}", "model.name=" + name + "-" + flavor))
                    .get("model");
        }
    }

    private static final String SMALL_DEEPSEEK =
            "q_rank: 0, dense_layers: 1, shared_experts: 2, expert_groups: 1, active_groups: 1, heads: 16, ";
    private static final String LLAMA4 =
            "layers: 48, hidden: 5120, heads: 40, ffn: 16384, vocab: 202048, expert_ffn: 8192, active_experts: 1, shared_experts: 1, ";

    private static final String SMALL_LLAMA = "layers: 6, hidden: 256, heads: 16, kv_heads: 16, ffn: 768, vocab: 2048";
    private static final String SMALL_LLAMA4 =
            SMALL_LLAMA + ", experts: 8, expert_ffn: 512, active_experts: 1, shared_experts: 1, mlps: [dense, experts]";
    private static final String SMALL_QWEN = "layers: 8, hidden: 256, heads: 16, ffn: 3072, vocab: 2048, ";
    private static final String CHUNKED = ", mixers: [chunked, chunked, chunked, full], chunk: ";

    public static final List<Flavor> ALL = List.of(
            new Flavor("llama3", "8B", "llama3-8b", ""),
            new Flavor("llama3", "70B", "llama3-70b", ""),
            new Flavor("llama3", "405B", "llama3-405b", ""),
            new Flavor("llama3", "debugmodel", "llama3-8b", SMALL_LLAMA),
            new Flavor("llama4", "debugmodel", "llama3-8b", SMALL_LLAMA4),
            new Flavor("llama4", "debugmodel_irope", "llama3-8b", SMALL_LLAMA4 + CHUNKED + 256),
            new Flavor("llama4", "17bx16e_irope", "llama3-8b", LLAMA4 + "experts: 16" + CHUNKED + 8192),
            new Flavor(
                    "llama4",
                    "17bx128e_irope",
                    "llama3-8b",
                    LLAMA4 + "experts: 128, mlps: [dense, experts]" + CHUNKED + 8192),
            new Flavor("llama4", "17bx16e", "llama3-8b", LLAMA4 + "experts: 16"),
            new Flavor("llama4", "17bx128e", "llama3-8b", LLAMA4 + "experts: 128, mlps: [dense, experts]"),
            new Flavor("deepseek_v3", "671B", "deepseek-v3", ""),
            new Flavor(
                    "deepseek_v3",
                    "236B",
                    "deepseek-v3",
                    "layers: 60, hidden: 5120, ffn: 12288, vocab: 102400, expert_ffn: 1536, dense_layers: 1, experts: 160, shared_experts: 2, active_experts: 6, active_groups: 3"),
            new Flavor(
                    "deepseek_v3",
                    "16B",
                    "deepseek-v3",
                    SMALL_DEEPSEEK
                            + "layers: 27, hidden: 2048, ffn: 10944, vocab: 102400, expert_ffn: 1408, experts: 64, active_experts: 6"),
            new Flavor(
                    "deepseek_v3",
                    "debugmodel",
                    "deepseek-v3",
                    SMALL_DEEPSEEK
                            + "layers: 6, hidden: 256, ffn: 1024, vocab: 2048, expert_ffn: 256, experts: 8, active_experts: 3"),
            new Flavor(
                    "qwen3",
                    "0.6B",
                    "qwen3-8b",
                    "layers: 28, hidden: 1024, heads: 16, ffn: 3072, tied_embeddings: true"),
            new Flavor(
                    "qwen3",
                    "1.7B",
                    "qwen3-8b",
                    "layers: 28, hidden: 2048, heads: 16, ffn: 6144, tied_embeddings: true"),
            new Flavor("qwen3", "4B", "qwen3-8b", "hidden: 2560, ffn: 9728, tied_embeddings: true"),
            new Flavor("qwen3", "8B", "qwen3-8b", ""),
            new Flavor("qwen3", "14B", "qwen3-8b", "layers: 40, hidden: 5120, heads: 40, ffn: 17408"),
            new Flavor("qwen3", "32B", "qwen3-32b", ""),
            new Flavor("qwen3", "30B-A3B", "qwen3-30b-a3b", ""),
            new Flavor("qwen3", "235B-A22B", "qwen3-235b-a22b", ""),
            new Flavor("qwen3", "debugmodel", "qwen3-8b", SMALL_QWEN + "tied_embeddings: true"),
            new Flavor(
                    "qwen3",
                    "debugmodel_moe",
                    "qwen3-8b",
                    SMALL_QWEN + "experts: 64, active_experts: 8, expert_ffn: 768"),
            new Flavor("gpt_oss", "debugmodel", "gpt-oss-120b", "layers: 4, hidden: 256, experts: 8, window_layers: 2"),
            new Flavor("gpt_oss", "20b", "gpt-oss-120b", "layers: 24, experts: 32, window_layers: 12"),
            new Flavor("gpt_oss", "120b", "gpt-oss-120b", ""));

    private TorchtitanFlavors() {}
}
