package dev.orrery.llm.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.orrery.llm.block.Model;
import dev.orrery.llm.block.Parts;
import dev.orrery.llm.file.Keys;
import dev.orrery.llm.file.ModelFile;
import dev.orrery.llm.layout.Device;
import dev.orrery.llm.work.Batch;
import dev.orrery.llm.work.Degrees;
import dev.orrery.llm.work.Direction;
import dev.orrery.llm.work.Execution;
import dev.orrery.llm.work.ExpertLoad;
import dev.orrery.llm.work.Recompute;
import dev.orrery.llm.work.Software;
import dev.orrery.llm.work.Work;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.kernel.Attention;
import dev.orrery.model.kernel.Kernel;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.kernel.Routing;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.graph.v1.BlockSummary;
import dev.orrery.proto.graph.v1.ModelSummary;
import dev.orrery.proto.graph.v1.TrainingSpec;
import dev.orrery.proto.graph.v1.TrainingTarget;
import dev.orrery.proto.type.v1.FileChunk;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Small config.json files, whose counts are worked out matrix by matrix as transformers builds them. */
class ModelsTest {
    private static final String SIZES =
            "'num_hidden_layers': 12, 'hidden_size': 512, 'intermediate_size': 1024, 'vocab_size': 1000,"
                    + " 'num_attention_heads': 8, 'num_key_value_heads': 2, 'head_dim': 64, 'tie_word_embeddings': false";
    private static final double ATTENTION = 2 * 512 * 512 + 2 * 512 * 128;
    private static final double MLP = 3 * 512 * 1024;
    private static final double TABLES = 2 * 512 * 1000;
    private static final String MAMBA =
            "'mamba_num_heads': 16, 'mamba_head_dim': 64, 'n_groups': 2, 'ssm_state_size': 32";
    private static final String LINEAR =
            "'linear_num_value_heads': 8, 'linear_value_head_dim': 64, 'linear_num_key_heads': 4, 'linear_key_head_dim': 32";
    private static final String MLA =
            "'kv_lora_rank': 128, 'q_lora_rank': 256, 'qk_nope_head_dim': 64, 'qk_rope_head_dim': 32, 'v_head_dim': 48";
    private static final String EXPERTS =
            "'num_experts_per_tok': 2, 'moe_intermediate_size': 128, 'n_routed_experts': 8";

    private static TrainingSpec spec(String json, String... settings) {
        return TrainingSpec.newBuilder()
                .setFile(FileChunk.newBuilder().setText(json.replace('\'', '"')))
                .addAllSettings(List.of(settings))
                .build();
    }

    private static InputFile file(FileChunk chunk) {
        return InputFile.of("config.json", chunk.getText());
    }

    private static String config(String type, String more) {
        return "{'model_type': '" + type + "', " + SIZES + (more.isEmpty() ? "" : ", " + more) + "}";
    }

    private static ModelSummary read(String type, String more, String... settings) {
        return ModelReport.of(spec(config(type, more), settings), ModelsTest::file);
    }

    static Stream<Arguments> families() {
        double expert = 3 * 512 * 128;
        double mla = 512 * 256 + 256 * 8 * 96 + 512 * 160 + 128 * 8 * 112 + 8 * 48 * 512;
        return Stream.of(
                Arguments.of("gemma3_text", "", 12 * (ATTENTION + MLP)),
                Arguments.of("phi", "", 12 * (ATTENTION + 2 * 512 * 1024)),
                Arguments.of("glm4_moe", EXPERTS, 12 * ATTENTION + MLP + 11 * (9 * expert + 512 * 8)),
                Arguments.of(
                        "qwen3_moe",
                        EXPERTS + ", 'decoder_sparse_step': 2, 'mlp_only_layers': [1]",
                        12 * ATTENTION + 7 * MLP + 5 * (8 * expert + 512 * 8)),
                Arguments.of(
                        "llama4_text",
                        "'num_local_experts': 4, 'interleave_moe_layer_step': 3, 'intermediate_size_mlp': 2048",
                        12 * ATTENTION + 8 * 2 * MLP + 4 * (5 * MLP + 512 * 4)),
                Arguments.of(
                        "qwen3_5_text",
                        LINEAR,
                        3 * (ATTENTION + 512 * 512) + 9 * (512 * (2 * 128 + 2 * 512 + 2 * 8) + 512 * 512) + 12 * MLP),
                Arguments.of(
                        "nemotron_h",
                        MAMBA + ", " + EXPERTS
                                + ", 'moe_latent_size': 256, 'moe_shared_expert_intermediate_size': 64, 'hybrid_override_pattern': 'M-M*E'",
                        2 * (512 * (2 * 1024 + 2 * 64 + 16) + 1024 * 512)
                                + 2 * 512 * 1024
                                + ATTENTION
                                + 8 * 2 * 256 * 128
                                + 512 * (8 + 2 * 256 + 2 * 64)),
                Arguments.of(
                        "deepseek_v32",
                        MLA + ", " + EXPERTS + ", 'index_n_heads': 4, 'index_head_dim': 32, 'index_topk': 64",
                        12 * (mla + 256 * 128 + 512 * 36) + 3 * MLP + 9 * (9 * expert + 512 * 8)),
                Arguments.of(
                        "gemma4_text",
                        "'hidden_size_per_layer_input': 0, 'global_head_dim': 128, 'num_global_key_value_heads': 1, 'attention_k_eq_v': true",
                        10 * ATTENTION + 2 * (2 * 512 * 1024 + 512 * 128) + 12 * MLP),
                Arguments.of(
                        "deepseek_v4",
                        EXPERTS
                                + ", 'q_lora_rank': 256, 'o_groups': 2, 'o_lora_rank': 96, 'index_n_heads': 4, 'index_head_dim': 32, 'compress_ratios': [0, 4, 128]",
                        12
                                        * (512 * 256
                                                + 256 * 512
                                                + 512 * 64
                                                + 512 * 96
                                                + 192 * 512
                                                + 9 * expert
                                                + 512 * 8
                                                + 2 * 24 * 2048)
                                + 4 * (4 * 512 * 64 + 256 * 128 + 512 * (4 * 32 + 4))
                                + 4 * (2 * 512 * 64 + 128 * 64)));
    }

    @ParameterizedTest
    @MethodSource("families")
    void parametersAreThoseOfTheMatricesAndEachRankHoldsItsShare(String type, String more, double matrices) {
        double all = (double) read(type, more).getParameterCount();
        assertThat(all).isCloseTo(matrices + TABLES, withinPercentage(0.4));

        Device device =
                new Device(1e12, Set.of(NumberType.BF16), kernel -> 1e-6, bytes -> 0, (tensors, communicators) -> 0);
        TrainingSpec run = spec(
                config(type, more),
                "ranks=1",
                "training.global_batch=1",
                "software={like: megatron-core, pad_vocab: false}");
        Training training =
                Training.of(run, ModelsTest::file, TrainingTarget.getDefaultInstance(), device, Progress.NONE);
        assertThat(training.plan().getPlan().getStages(0).getWeightBytes() / 2).isCloseTo(all, withinPercentage(0.5));
        assertThat(training.generate().rankCount()).isEqualTo(1);
    }

    @Test
    void onlyFullLayersKeepTheirKeysAndAStateDoesNotGrow() {
        ModelSummary gemma = read("gemma3_text", "'sliding_window': 100, 'sliding_window_pattern': 4");
        assertThat(List.of(gemma.getKvBytesPerToken(), gemma.getLastingKvBytesPerToken()))
                .containsExactly(12 * 512.0, 3 * 512.0);
        ModelSummary mamba = read("nemotron_h", MAMBA + ", 'hybrid_override_pattern': 'M-M*'");
        assertThat(mamba.getKvBytesPerToken()).isEqualTo(512);
        assertThat(mamba.getStateBytesPerSequence()).isEqualTo(2 * 4 * (1024 * 32 + 3 * (1024 + 128)));
    }

    /** In chunks of c, a query sees (c + 1) / 2 keys on average, and in a window of w nearly w. */
    @ParameterizedTest
    @CsvSource({"'mixers: chunked, chunk: 256', 128.5", "'window: 64', 63.015625", "'mixers: full', 1024.5"})
    void aMaskDecidesTheScores(String mask, double keys) {
        Config model = Config.of(
                List.of("model={layers: 1, hidden: 64, heads: 1, vocab: 0, " + mask + "}", "software=megatron-core"));
        Model read = ModelFile.read(Keys.of(model, "model"));
        Execution how = new Execution(
                new Batch(1, 2048, 0),
                new Degrees(1, 1, 1, 1, 1, 1, 1, 8),
                false,
                Recompute.NONE,
                Software.read(model.get("software"), model.section("none")),
                NumberType.BF16,
                NumberType.FP32,
                true,
                false,
                new ExpertLoad(Routing.EVEN, Optional.empty()),
                Optional.empty(),
                Optional.empty());
        assertThat(new Parts(read, how)
                        .layer(read.layers().get(0), false, false).steps(Direction.FORWARD).stream()
                                .map(step -> ((Work.Compute) step.together().get(0)).kernel()))
                .filteredOn(kernel -> kernel.shape() instanceof Attention)
                .extracting(Kernel::flops)
                .containsExactly(4.0 * 64 * 2048 * keys);
    }

    @Test
    void anUnfamiliarFamilyIsReadByItsKeysOrRefusedByTheOneThatIsNot() {
        ModelSummary plain =
                read("brand_new", "'hidden_act': 'silu', 'rope_theta': 1e6, 'bos_token_id': 1, 'trained_on': 'poems'");
        assertThat(plain.getParameterCount()).isEqualTo(read("llama", "").getParameterCount());
        assertThat(plain.getWarningsList()).singleElement().asString().contains("brand_new", "trained_on");
        assertThatThrownBy(() -> read("brand_new", "'memory_slots': 4096"))
                .hasMessageContainingAll("config.json:1: memory_slots", "shape");
        assertThatThrownBy(() -> read("brand_new", "'layer_types': ['hyena']"))
                .hasMessageContainingAll("layer_types", "hyena");
        assertThatThrownBy(() -> read("gemma4_text", "'hidden_size_per_layer_input': 0, 'num_kv_shared_layers': 4"))
                .hasMessageContaining("num_kv_shared_layers");
        assertThatThrownBy(
                        () -> ModelReport.of(spec("{'model_type': 'brand_new', 'hidden_size': 64}"), ModelsTest::file))
                .hasMessageContaining("num_hidden_layers");
    }

    @Test
    void aDecoderUnderTextConfigIsReadAndItsTowerNamed() {
        ModelSummary both = ModelReport.of(
                spec("{'model_type': 'seer', 'vision_config': {'depth': 3}, 'text_config': " + config("qwen3", "")
                        + "}"),
                ModelsTest::file);
        assertThat(both.getParameterCount()).isEqualTo(read("qwen3", "").getParameterCount());
        assertThat(both.getWarningsList()).singleElement().asString().contains("vision tower is left out");
    }

    @Test
    void aMultiTokenHeadIsALayerAndAProjection() {
        String more = "'num_nextn_predict_layers': 1";
        assertThat(read("llama", more).getWarningsList())
                .singleElement()
                .asString()
                .contains("model.extra_heads");
        assertThat((double) (read("llama", more, "model.extra_heads=1").getParameterCount()
                        - read("llama", more).getParameterCount()))
                .isCloseTo(ATTENTION + MLP + 2 * 512 * 512, withinPercentage(0.1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'quant_method': 'fp8', 'weight_block_size': [128, 128]}                                               | fp8_block
            {'quant_method': 'modelopt', 'quant_algo': 'NVFP4'}                                                    | nvfp4
            {'quant_method': 'mxfp4'}                                                                              | mxfp4
            {'quant_method': 'awq', 'bits': 4}                                                                     | int4
            {'quant_method': 'compressed-tensors', 'config_groups': {'g': {'weights': {'num_bits': 8, 'type': 'float'}}}} | fp8
            """)
    void aQuantisedCheckpointNamesItsWeights(String scheme, String type) {
        assertThat(read("llama", "'quantization_config': " + scheme).getWeights())
                .isEqualTo(type);
    }

    @Test
    void slidingLayersCanBeSpreadEvenly() {
        ModelSummary model = ModelReport.of(
                TrainingSpec.newBuilder().setModel("gpt-oss-120b").build(), ModelsTest::file);
        assertThat(model.getBlocksList()).extracting(BlockSummary::getCount).containsExactly(18, 36, 18);
    }

    /** Its model card counts 116.83 billion, and 5.13 billion active without the embedding. */
    @Test
    void aTokenMeetsOnlyItsOwnExpertsBiases() {
        ModelSummary model = ModelReport.of(
                TrainingSpec.newBuilder().setModel("gpt-oss-120b").build(), ModelsTest::file);
        assertThat(Math.round((double) model.getParameterCount() / 1e7)).isEqualTo(11_683);
        assertThat(Math.round((double) (model.getActiveParameterCount() - 201_088L * 2880) / 1e7))
                .isEqualTo(513);
    }
}
