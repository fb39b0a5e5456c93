package dev.orrery.cli.pages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.orrery.cli.Orrery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the page of a training step is given of its pipeline. */
class PipelineTest {
    private static final int BATCHES = 8;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"gpipe, 1", "1f1b, 1", "interleaved, 2", "zero-bubble, 1", "dualpipe, 1"})
    void eachMicroBatchGoesThroughTheModelAndBackAndTheCausesAreThePredictions(String schedule, int virtualStages)
            throws IOException {
        Path page = folder.resolve("step.html");
        String command =
                "predict llama3-8b --machine dgx-h100 --nodes 1 --set model.layers=8 --set parallel.tensor=2 --set parallel.pipeline=4"
                        + " --set training.micro_batch=1 --set training.global_batch=" + BATCHES
                        + " --set parallel.schedule=" + schedule
                        + " --set parallel.virtual_stages=" + virtualStages + " --report";
        JsonNode prediction = Orrery.json(
                Stream.concat(Stream.of(command.split(" ")), Stream.of(page)).toArray());
        JsonNode report = new ObjectMapper()
                .readTree(Files.readString(page).split("ReportData\">|</script>", -1)[1])
                .get("report");

        int chunks = 4 * virtualStages;
        List<JsonNode> passes = report.at("/findings/pipeline/stages")
                .valueStream()
                .flatMap(stage -> stage.get("passes").valueStream())
                .sorted(Comparator.comparingDouble(
                        pass -> pass.get("beginSeconds").asDouble()))
                .toList();
        for (int batch = 0; batch < BATCHES; batch++) {
            int own = batch;
            List<JsonNode> way = passes.stream()
                    .filter(pass -> pass.get("microBatch").asInt() == own
                            && !pass.get("direction").asText().equals("weight gradient"))
                    .toList();
            assertThat(way)
                    .extracting(pass -> pass.get("chunk").asInt()
                            + (pass.get("direction").asText().equals("forward") ? " forth" : " back"))
                    .isEqualTo(IntStream.range(0, 2 * chunks)
                            .mapToObj(i -> i < chunks ? i + " forth" : (2 * chunks - 1 - i) + " back")
                            .toList());
            for (int i = 1; i < way.size(); i++) {
                assertThat(way.get(i).get("beginSeconds").asDouble())
                        .isGreaterThanOrEqualTo(way.get(i - 1).get("endSeconds").asDouble());
            }
        }
        assertThat(named(passes, "weight gradient"))
                .containsExactlyInAnyOrderElementsOf(named(passes, "input gradient"));

        Map<String, Double> causes = new HashMap<>();
        report.at("/profile/causes")
                .forEach(cause -> causes.put(
                        cause.get("title").asText(), cause.get("seconds").asDouble()));
        assertThat(causes).containsOnlyKeys("Pipeline bubble", "Communication");
        assertThat(causes.get("Pipeline bubble") / prediction.get("seconds").asDouble())
                .isCloseTo(prediction.at("/training/pipeline_bubble").asDouble(), within(1e-6));
        assertThat(causes.get("Communication"))
                .isCloseTo(prediction.at("/breakdown/communication_seconds").asDouble(), within(1e-9));
    }

    private static List<String> named(List<JsonNode> passes, String direction) {
        return passes.stream()
                .filter(pass -> pass.get("direction").asText().equals(direction))
                .map(pass -> pass.get("microBatch") + " in " + pass.get("chunk"))
                .toList();
    }
}
