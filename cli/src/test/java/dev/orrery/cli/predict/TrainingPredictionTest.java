package dev.orrery.cli.predict;

import static dev.orrery.cli.predict.Predict.predict;
import static dev.orrery.cli.predict.Predict.seconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.cli.Orrery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrainingPredictionTest {
    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    @Test
    void aSettingIsNeverLostQuietly() {
        assertThat(Orrery.refusal("predict", "llama3-8b", "--machine", "dgx-h100", "--set", "Micro-Batch=2"))
                .contains("training.micro_batch");
        assertThat(Orrery.run("predict", Orrery.project("examples/jacobi"), "--replay", "--set", "device.speed=2")
                        .err())
                .contains("play no part");
    }

    @Test
    void aModelsNameIsEnough() {
        Orrery run = Orrery.run("predict", "Llama3-8B", "--machine", "dgx-h100", "--nodes", "2");
        assertThat(run.err()).doesNotContain("warning");
        assertThat(run.out()).contains("16 ranks", "tokens a second", "parallel.tensor=", "activations");
    }

    /** With free communication, p - 1 of m v + p - 1 slots are idle (Narayanan et al., 2021). */
    @Test
    void bubblesEqualTheirClosedForms() throws IOException {
        Path machine = file("free.yaml", """
                device: {vector: {fp32: 1 GFLOP/s}, matrix: {bf16: 10 GFLOP/s}, memory: 1 TB, memory_rate: 1 TB/s, host: {launch: 0}}
                network: {all: {topology: switch, rate: 1000000 TB/s, latency: 0}}
                collectives: {algorithm: ring}
                """);
        Path run = file("run.yaml", """
                model: {layers: 24, hidden: 256, heads: 4, vocab: 0}
                training: {sequence: 128, micro_batch: 1, optimizer: none}
                """);
        for (int[] shape : new int[][] {{4, 1, 3}, {4, 1, 50}, {4, 2, 4}, {4, 3, 40}, {2, 6, 6}, {8, 3, 16}}) {
            int p = shape[0];
            int v = shape[1];
            int m = shape[2];
            String batch = "training.global_batch=" + m;
            double alone = predict(run, machine, batch + " parallel.pipeline=1")
                    .get("seconds")
                    .asDouble();
            for (String schedule : v > 1 ? List.of("interleaved") : List.of("1f1b", "gpipe")) {
                JsonNode piped = predict(
                        run,
                        machine,
                        batch + " parallel.pipeline=" + p + " parallel.virtual_stages=" + v + " parallel.schedule="
                                + schedule);
                assertThat(piped.get("seconds").asDouble())
                        .isCloseTo(alone / p * (1 + (p - 1.0) / (m * v)), withinPercentage(1e-4));
                assertThat(piped.at("/training/pipeline_bubble").asDouble())
                        .isCloseTo((p - 1.0) / (m * v + p - 1), withinPercentage(1e-3));
            }
        }
    }

    /**
     * With F, B and W for the forward pass and the two halves of the backward one, ZB-H1 idles for (p - 1)(F + B - W) (Qi
     * et al., 2023), and DualPipe for (p/2 - 1)(F + 2B - W) (DeepSeek-AI, 2024, whose B includes W) at
     * most: less where its passes are not paired, but no less than the first one takes to reach the middle.
     */
    @Test
    void splitSchedulesHaveTheirPublishedBubbles() throws IOException {
        Path machine = file("free.yaml", """
                device: {vector: {fp32: 1 GFLOP/s}, matrix: {bf16: 1 GFLOP/s}, memory: 1 TB, memory_rate: 1000000 TB/s, host: {launch: 0}}
                network: {all: {topology: switch, rate: 1000000 TB/s, latency: 0}}
                collectives: {algorithm: ring}
                """);
        Path run = file("run.yaml", """
                model: {layers: 8, hidden: 256, heads: 4, vocab: 0}
                training: {sequence: 16, micro_batch: 1, optimizer: none, flash_attention: false, recompute: none}
                """);
        for (int[] shape : new int[][] {{2, 4}, {4, 8}, {4, 50}, {8, 20}}) {
            int p = shape[0];
            int m = shape[1];
            double w = 8.0 / p * 16 * 24 * 256 * 256 / 1e9;
            double f = w + 8.0 / p * 16 * 4 * 16 * 256 / 1e9;
            double b = 2 * f - w;
            String settings = "training.global_batch=" + m + " parallel.pipeline=" + p + " parallel.schedule=";
            assertThat(Predict.seconds(run, machine, settings + "zero-bubble") - m * (f + b + w))
                    .isCloseTo((p - 1) * (f + b - w), within(1e-6));
            assertThat(Predict.seconds(run, machine, settings + "dualpipe") - m * (f + b + w))
                    .isBetween((p / 2.0 - 1) * f - 1e-6, (p / 2.0 - 1) * (f + 2 * b - w) + 1e-6);
        }
    }

    /** A host that is slow enough sets the pace alone, so the step is in proportion to its time for a launch. */
    @Test
    void aSlowHostBoundsTheStepAndIsNamed() {
        String run =
                "parallel.data=1 model.layers=4 training.sequence=256 training.global_batch=4 training.micro_batch=1 training.optimizer=none device.host.launch=";
        JsonNode slow = predict("llama3-8b", "dgx-h100", run + "1ms");
        assertThat(Predict.seconds("llama3-8b", "dgx-h100", run + "3ms"))
                .isCloseTo(3 * slow.get("seconds").asDouble(), withinPercentage(1e-6));
        assertThat(slow.at("/training/host_bound").asDouble()).isEqualTo(1);
        assertThat(slow.at("/training/straggler_wait").asDouble()).isZero();
        assertThat(slow.get("warnings").toString()).contains("host-bound", "cuda_graphs");
        assertThat(slow.at("/operations/0/bound").asText()).isEqualTo("host");
        assertThat(predict("llama3-8b", "dgx-h100", run + "1us")
                        .get("operations")
                        .findValuesAsText("bound"))
                .doesNotContain("host");
        double free = Predict.seconds("llama3-8b", "dgx-h100", run + "0");
        assertThat(Predict.seconds("llama3-8b", "dgx-h100", run + "1us")).isEqualTo(free);
        assertThat(Predict.seconds("llama3-8b", "dgx-h100", run + "1ms software.step_graph=true"))
                .isEqualTo(free);
    }

    @Test
    void theWaitForASlowHostIsNoPipelineBubble() {
        String run =
                "parallel.data=1 parallel.pipeline=2 parallel.virtual_stages=1 model.layers=4 model.vocab=0 training.global_batch=8"
                        + " training.micro_batch=1 training.optimizer=none device.host.launch=5ms";
        JsonNode slow = predict("llama3-8b", "dgx-h100", run);
        assertThat(slow.at("/training/host_bound").asDouble()).isGreaterThan(0.9);
        // Two stages idle for one micro-batch in eight, at the devices' own speed.
        assertThat(slow.at("/training/pipeline_bubble").asDouble()
                        * slow.get("seconds").asDouble())
                .isCloseTo(slow.at("/breakdown/compute_seconds").asDouble() / 8, withinPercentage(5));
    }

    @Test
    void aTpuRunsMaxTextUnlessAnotherProfileIsNamed() {
        String run = "parallel.data=4 model.layers=4 training.global_batch=4";
        assertThat(predict("llama3-8b", "tpu-v6e", run)
                        .at("/training/plan/software")
                        .asText())
                .isEqualTo("maxtext");
        assertThat(predict("llama3-8b", "tpu-v6e", run + " software=fsdp2")
                        .at("/training/plan/software")
                        .asText())
                .isEqualTo("fsdp2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"deepspeed", "fsdp2", "pytorch-fsdp"})
    void softwareThatOnlyShardsIsGivenNoOtherSplitUnasked(String software) {
        String run = "--nodes=8 training.global_batch=64 software=" + software;
        assertThat(predict("llama3-70b", "dgx-h100", run)
                        .at("/training/plan/layout/data")
                        .asInt())
                .isEqualTo(64);
        assertThat(predict("llama3-70b", "dgx-h100", run + " parallel.tensor=2")
                        .at("/training/plan/layout/data")
                        .asInt())
                .isEqualTo(32);
    }

    @Test
    void theRangeWidensAwayFromMeasuredRuns() {
        String run =
                "parallel.pipeline=2 parallel.data=4 parallel.virtual_stages=1 training.global_batch=32 training.recompute=full";
        JsonNode usual = predict("llama3-8b", "dgx-h100", run);
        assertThat(usual.get("seconds").asDouble())
                .isStrictlyBetween(
                        usual.at("/range/low_seconds").asDouble(),
                        usual.at("/range/high_seconds").asDouble());
        JsonNode schedule = predict("llama3-8b", "dgx-h100", run + " parallel.schedule=zero-bubble");
        JsonNode both = predict("llama3-8b", "mi355x", run + " parallel.schedule=zero-bubble");
        assertThat(width(schedule)).isStrictlyBetween(width(usual), width(both));
        assertThat(both.at("/range/reasons").toString()).contains("MI355X", "zero-bubble");
    }

    private static double width(JsonNode prediction) {
        return prediction.at("/range/high_seconds").asDouble()
                / prediction.at("/range/low_seconds").asDouble();
    }

    @Test
    void randomLayoutsFinishAndFoldExactly() {
        Random random = new Random(4);
        for (int i = 0; i < 16; i++) {
            int stages = 1 + random.nextInt(3);
            boolean experts = i % 2 == 0;
            String settings = "model.layers=7 model.dense_layers=" + (experts ? 1 : 0)
                    + " training.sequence=256 parallel.data=2"
                    + " parallel.pipeline=" + stages + " parallel.tensor=" + (1 + random.nextInt(2))
                    + " parallel.context=" + (1 + random.nextInt(2)) + " parallel.expert=" + (experts ? 2 : 1)
                    + " parallel.virtual_stages=" + (stages == 1 ? 1 : 1 + random.nextInt(3))
                    + " training.micro_batch=1 training.global_batch=" + 2 * stages * (1 + random.nextInt(6))
                    + " parallel.sharding="
                    + List.of("none", "optimizer", "gradients", "full").get(random.nextInt(4))
                    + " software="
                    + List.of("megatron-core", "megatron-2021", "pytorch-fsdp").get(i % 3);
            if (i % 4 > 1) {
                settings +=
                        " parallel.pipeline=4 parallel.virtual_stages=1 training.global_batch=20 parallel.sharding=full parallel.shard=2 training.offload=[activations,optimizer] parallel.schedule="
                                + (i % 8 > 3 ? "dualpipe" : "zero-bubble");
            }
            String model = experts ? "deepseek-v3" : "gpt3";
            JsonNode folded = predict(model, "dgx-a100", settings);
            assertThat(folded.get("warnings").toString()).as(settings).doesNotContain("disagree", "never");
            assertThat(folded.get("duration_picos"))
                    .as(settings)
                    .isEqualTo(
                            predict(model, "dgx-a100", settings + " --no-fold").get("duration_picos"));
        }
    }

    @Test
    void aRunThatDoesNotFitIsSaidSo() {
        JsonNode result = predict("llama3-70b", "dgx-a100-40gb", "--nodes=1 training.global_batch=8");
        assertThat(result.at("/training/fits").asBoolean()).isFalse();
        assertThat(result.get("warnings").toString()).contains("does not fit", "40 GiB");
        assertThat(Orrery.refusal(
                        "predict",
                        "gpt3",
                        "--machine",
                        "dgx-a100",
                        "--nodes",
                        "4",
                        "--set",
                        "parallel.tensor=8",
                        "--set",
                        "parallel.data=2"))
                .contains("has 32", "parallel.data=4", "--nodes 2");
    }

    @Test
    void aFileMayNameAConfigJsonAndAStoredStepGivesTheSameTime() throws IOException {
        file("config.json", """
                {"model_type": "llama", "num_hidden_layers": 4, "hidden_size": 512, "intermediate_size": 2048,
                 "num_attention_heads": 8, "vocab_size": 1024, "max_position_embeddings": 1024}
                """);
        Path run = file("run.yaml", "model: config.json\nparallel: {tensor: 2, data: 2}\ntraining: {global_batch: 4}");
        JsonNode direct = predict(run, "dgx-h100", "model.layers=2");
        assertThat(direct.at("/training/plan/stages/0/layer_count").asInt()).isEqualTo(2);
        assertThat(direct.at("/training/tokens_per_second").asDouble()
                        * direct.get("seconds").asDouble())
                .isCloseTo(4096, withinPercentage(1e-6));
        Path converted = folder.resolve("step.orrery");
        assertThat(Orrery.run("graph", "convert", run, converted, "--set", "model.layers=2")
                        .status())
                .isZero();
        JsonNode stored = predict(converted, "dgx-h100", "");
        assertThat(stored.get("duration_picos")).isEqualTo(direct.get("duration_picos"));
        assertThat(stored.get("training")).isEqualTo(direct.get("training"));
        assertThat(Orrery.json("graph", "stats", folder)
                        .at("/training/sequence")
                        .asInt())
                .isEqualTo(1024);
    }

    /** Each stage reduces its gradients in its own bubble, so the last alone can lengthen the step. */
    @Test
    void theReductionsOfADeepPipelineDoNotQueueUp() {
        String run = "model.layers=32 parallel.tensor=8 parallel.pipeline=8 parallel.data=2 parallel.virtual_stages=1"
                + " training.global_batch=16 training.micro_batch=1 training.sequence=1024 software.like=megatron-core";
        assertThat(seconds("llama3-70b", "dgx-a100", run))
                .isLessThan(seconds("llama3-70b", "dgx-a100", run + " software.overlap_data=false"));
    }

    @Test
    void theExpertsOverlapIsOffUnderFullRecomputation() {
        String run = "model.layers=8 parallel.pipeline=2 parallel.virtual_stages=2 parallel.expert=8 parallel.data=8"
                + " training.global_batch=64 software.like=megatron-core training.recompute=";
        String off = " software.overlap_experts=false";
        assertThat(seconds("mixtral", "dgx-h100", run + "full"))
                .isEqualTo(seconds("mixtral", "dgx-h100", run + "full" + off));
        assertThat(seconds("mixtral", "dgx-h100", run + "none"))
                .isLessThan(seconds("mixtral", "dgx-h100", run + "none" + off));
    }

    /** A slow device leaves the bubble's seconds as they were. */
    @Test
    void waitingForAStragglerIsNoBubble() {
        String run =
                "model.layers=8 parallel.pipeline=2 parallel.data=4 training.global_batch=32 training.sequence=2048";
        JsonNode even = predict("llama3-8b", "dgx-h100", run);
        JsonNode slow = predict("llama3-8b", "dgx-h100", run + " overrides.devices.5.speed=50%");
        double seconds = slow.get("seconds").asDouble();
        double bubble = slow.at("/training/pipeline_bubble").asDouble() * seconds;
        assertThat(even.at("/training/straggler_wait").asDouble()).isZero();
        assertThat(bubble).isCloseTo(even.at("/breakdown/waiting_seconds").asDouble(), withinPercentage(1e-6));
        assertThat(bubble + slow.at("/training/straggler_wait").asDouble() * seconds)
                .isCloseTo(slow.at("/breakdown/waiting_seconds").asDouble(), withinPercentage(1e-6))
                .isGreaterThan(0.3 * seconds);
    }

    @Test
    void machinesAreComparedDeviceForDevice() {
        String both = "--machine=gb200-nvl72 model.layers=4 training.global_batch=32 ";
        assertThat(Orrery.run(Predict.command("llama3-8b", "dgx-h100", both + "--nodes=2"))
                        .out())
                .containsPattern("devices +16 +8\\n")
                .contains("for each device", "tokens a second a device");
        for (JsonNode each :
                predict("llama3-8b", "dgx-h100", both + "--devices=16").get("predictions")) {
            assertThat(each.get("rank_count").asInt()).isEqualTo(16);
            assertThat(each.at("/training/tokens_per_second_per_device").asDouble())
                    .isCloseTo(32 * 8192 / 16.0 / each.get("seconds").asDouble(), withinPercentage(1e-9));
        }
        assertThat(Orrery.refusal(Predict.command("llama3-8b", "dgx-h100", "--devices=12")))
                .contains("multiple of 8");
    }

    @Test
    void aPresetThatNothingHasCheckedSaysSo() {
        assertThat(predict("llama3-8b", "tpu-v4", "model.layers=2 --nodes=1")
                        .get("warnings")
                        .toString())
                .contains("tpu-v4 is unchecked");
    }

    @Test
    void everyPresetPredictsAStepAndSaysWhatIsUnchecked() {
        for (JsonNode machine : Orrery.json("machine", "list").get("machines")) {
            String name = machine.get("name").asText();
            JsonNode step = predict("llama3-8b", name, "model.layers=2 --nodes=2");
            assertThat(step.get("seconds").asDouble()).as(name).isPositive();
            assertThat(step.path("warnings").toString().contains(name + " is unchecked"))
                    .as(name)
                    .isEqualTo(!name.matches("dgx-(a100.*|h100|h200|b200)|gb200-nvl72"));
        }
    }

    @Test
    void fp4RunsOnAChipThatHasIt() {
        String run = "model.layers=4 parallel.tensor=1 --nodes=1 training.global_batch=8 training.dtype=";
        assertThat(seconds("llama3-70b", "dgx-b200", run + "fp4"))
                .isLessThan(seconds("llama3-70b", "dgx-b200", run + "fp8"));
    }

    @Test
    void messagesSayWhatToDo() {
        assertThat(Orrery.refusal(Predict.command("falcon-40b", "dgx-h100", "--data=" + folder)))
                .contains("llama3-70b", "config.json");
        assertThat(Orrery.refusal(Predict.command("llama3-8b", "dgx-h100", "--price=2")))
                .contains("--tokens 15T");
        assertThat(Orrery.refusal(Predict.command("llama3-8b", "dgx-h100", "parallel.tensor=x")))
                .startsWith("error: settings: parallel.tensor");
    }
}
