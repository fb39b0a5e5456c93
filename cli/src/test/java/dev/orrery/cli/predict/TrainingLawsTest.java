package dev.orrery.cli.predict;

import static dev.orrery.cli.predict.Predict.predict;
import static dev.orrery.cli.predict.Predict.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Laws that hold for any layout. {@code -Dorrery.seeds=N} tries more. */
class TrainingLawsTest {
    private static final List<String> OVERLAPS = List.of("data", "tensor", "tensor_gradients", "pipeline", "experts");
    private static final List<String> UPGRADES = List.of(
            "network.scale_out.rate=100GB/s",
            "network.scale_up.rate=900GB/s",
            "network.scale_out.latency=0.1us",
            "device.speed=150%",
            "device.memory_rate=6TB/s");

    private record Run(String model, int data, int stageRanks, int stages, String settings) {}

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("orrery.seeds", 12));
    }

    @SafeVarargs
    private static <T> T any(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static Run draw(int seed) {
        Random random = new Random(seed * 7919L + 13);
        String model = any(random, "llama3-8b", "llama3-70b", "mixtral-8x7b");
        int tensor = any(random, 1, 2, 4, 8);
        int context = any(random, 1, 1, 2);
        int data = any(random, 2, 4, 8);
        int stages = any(random, 1, 2, 4, 8);
        int virtual = stages == 1 ? 1 : any(random, 1, 1, 2, 3);
        int expert = model.startsWith("mixtral") ? Math.min(data, any(random, 1, 2, 8)) : 1;
        String settings = "software.like=megatron-core training.micro_batch=1 parallel.tensor=" + tensor
                + " parallel.context=" + context + " parallel.data=" + data + " parallel.pipeline=" + stages
                + " parallel.virtual_stages=" + virtual + " parallel.expert=" + expert
                + " model.layers=" + stages * virtual * any(random, 1, 2, 4)
                + " training.global_batch=" + data * stages * any(random, 1, 2, 4)
                + " training.sequence=" + any(random, 512, 2048, 8192)
                + " training.recompute=" + any(random, "none", "none", "selective", "full")
                + " parallel.sharding=" + any(random, "none", "optimizer", "optimizer", "gradients", "full");
        return new Run(model, data, tensor * context * data, stages, settings);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anOverlapOrAFasterPartNeverCostsMoreThanThreePerCent(int seed) {
        Run run = draw(seed);
        double base = seconds(run.model(), "dgx-h100", run.settings());
        for (String overlap : OVERLAPS) {
            String without = run.settings() + " software.overlap_" + overlap + "=false";
            assertThat(base / seconds(run.model(), "dgx-h100", without))
                    .as(run.model() + " " + without)
                    .isLessThan(1.03);
        }
        for (String upgrade : UPGRADES) {
            String better = run.settings() + " " + upgrade;
            assertThat(seconds(run.model(), "dgx-h100", better) / base)
                    .as(run.model() + " " + better)
                    .isLessThan(1.03);
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noStepBeatsItsFlopsOrItsBytes(int seed) {
        Run run = draw(seed);
        JsonNode result = predict(run.model(), "dgx-h100", run.settings());
        JsonNode plan = result.at("/training/plan");
        int ranks = run.stageRanks() * run.stages();
        // Embedding tables are looked up, not multiplied. No model here has a larger one than this.
        double weights = Math.max(0, plan.get("active_parameter_count").asDouble() - 128_256.0 * 8192);
        double tokens = result.at("/training/tokens_per_second").asDouble();
        assertThat(6 * weights * tokens / ranks).isLessThan(989e12);
        assertThat(result.at("/training/model_flops_utilisation").asDouble()).isBetween(0.0, 1.0);
        result.get("links")
                .forEach(link -> assertThat(link.get("utilisation").asDouble()).isLessThanOrEqualTo(1));

        // On slow links, a stage must still take in the other replicas' gradients, of 2 bytes at least.
        String slow = run.settings() + " network.scale_up.rate=1GB/s network.scale_out.rate=1GB/s";
        if (!run.model().startsWith("mixtral")) {
            double received = 2 * plan.get("parameter_count").asDouble() * (run.data() - 1) / ranks;
            assertThat(seconds(run.model(), "dgx-h100", slow)).as(slow).isGreaterThan(received / 2e9);
        }
    }
}
