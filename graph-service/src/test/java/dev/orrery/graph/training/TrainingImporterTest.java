package dev.orrery.graph.training;

import static org.assertj.core.api.Assertions.assertThat;

import dev.orrery.graph.Imported;
import dev.orrery.graph.analysis.Matching;
import dev.orrery.llm.training.TrainingAttribute;
import dev.orrery.model.problem.Progress;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrainingImporterTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "tensor: 2, data: 2",
                "pipeline: 4, virtual_stages: 2, data: 2",
                "pipeline: 2, expert: 2, context: 2, data: 2, sharding: full",
                "pipeline: 3, schedule: gpipe, tensor: 2, expert: 2, data: 1"
            })
    void everyMessageAndCollectiveOfAStepHasItsPartners(String layout) {
        String file =
                "model: {layers: 8, hidden: 64, heads: 4, vocab: 512, experts: 4, active_experts: 2}\ntraining: {sequence: 64, global_batch: 24}\nparallel: {"
                        + layout + "}";
        assertThat(Matching.faults(Imported.of(List.of(), "run.yaml", file).workload(), Progress.NONE))
                .isEmpty();
    }

    @Test
    void aFileMayNameTheConfigBesideIt() {
        Imported step = Imported.of(
                List.of("training.global_batch=2"),
                "run.yaml",
                "model: config.json\nparallel: {data: 2}",
                "config.json",
                "{\"model_type\": \"gpt2\"}");
        assertThat(TrainingAttribute.read(step.workload()).orElseThrow().getParameterCount())
                .isEqualTo(124_439_808);
    }
}
