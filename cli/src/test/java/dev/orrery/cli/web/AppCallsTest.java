package dev.orrery.cli.web;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.web.Door.GPU;
import static dev.orrery.cli.web.Door.GRAPH;
import static dev.orrery.cli.web.Door.OPERATIONS;
import static dev.orrery.cli.web.Door.SIMULATOR;
import static dev.orrery.cli.web.Door.STUDIES;
import static dev.orrery.cli.web.Door.expect;
import static dev.orrery.cli.web.Door.file;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the API offers a client that opens no paths and parses no quantities, through the door. */
class AppCallsTest {
    @TempDir
    static Path folder;

    private static Door door;

    @BeforeAll
    static void open() {
        door = Door.toAllServices(folder.resolve("data"));
    }

    @AfterAll
    static void close() {
        door.close();
    }

    /** The readers may refuse a value for this model, but must know each key and each choice. */
    @ParameterizedTest
    @ValueSource(strings = {"training", "serving"})
    void everyListedSettingIsKnown(String kind) throws Exception {
        List<String> settings = new ArrayList<>();
        for (JsonNode keys :
                door.call(SIMULATOR + "ListSettings", Map.of("kind", kind)).findValues("keys")) {
            for (JsonNode key : keys) {
                String name = key.get("key").asText();
                key.get("choices").forEach(choice -> settings.add(name + "=" + choice.asText()));
                if (key.get("choices").isEmpty()) {
                    settings.add(name + "=1");
                }
            }
        }
        assertThat(settings).contains(kind.equals("serving") ? "serving.engine=sglang" : "software=torchtitan");
        assertThat(answerTo(kind, "parallel.tensr=1")).containsPattern("UNKNOWN_");
        for (String setting : settings) {
            assertThat(answerTo(kind, setting)).as(setting).doesNotContainPattern("UNKNOWN_|neither true|INTERNAL");
        }
    }

    private static String answerTo(String kind, String setting) throws IOException, InterruptedException {
        JsonNode sorted = door.call(SIMULATOR + "ResolveNames", Map.of("settings", List.of(setting)));
        Map<String, Object> machine = Map.of("preset", "dgx-h100", "settings", sorted.get("machineSettings"));
        List<String> small = new ArrayList<>(List.of("model.layers=2"));
        small.addAll(kind.equals("serving") ? List.of("load.requests=2", "load.output=2") : List.of("ranks=1"));
        small.add(setting);
        Map<String, Object> spec = Map.of("model", "llama3-8b", "settings", small);
        var response = !sorted.get("machineSettings").isEmpty()
                ? door.post(SIMULATOR + "DescribeMachine", Map.of("machine", machine))
                : kind.equals("training")
                        ? door.post(GRAPH + "PlanTraining", Map.of("spec", spec))
                        : door.post(
                                "orrery.simulator.v1.ServingService/PredictServing",
                                Map.of("spec", spec, "machine", Map.of("machine", machine)));
        return new String(response.body(), StandardCharsets.UTF_8);
    }

    @Test
    void aListedDefaultChangesNothing() throws Exception {
        List<String> defaults =
                door.call(SIMULATOR + "ListSettings", Map.of("kind", "serving")).findParents("key").stream()
                        .filter(key -> !key.get("defaultValue").asText().isEmpty())
                        .map(key -> key.get("key").asText() + "="
                                + key.get("defaultValue").asText().replaceFirst(",.*", ""))
                        .toList();
        assertThat(defaults).contains("load.input=1024");
        List<JsonNode> results = new ArrayList<>();
        for (List<String> settings : List.of(List.<String>of(), defaults)) {
            results.add(door.call(
                            "orrery.simulator.v1.ServingService/PredictServing",
                            Map.of(
                                    "spec", Map.of("model", "llama3-8b", "settings", settings),
                                    "machine", Map.of("machine", Map.of("preset", "dgx-h100"))))
                    .at("/prediction/results/0/seconds"));
        }
        assertThat(results.get(1).asDouble())
                .isPositive()
                .isEqualTo(results.get(0).asDouble());
    }

    @Test
    void aRunsTextsMeanWhatTheirNumbersDo() throws Exception {
        JsonNode texts = expect(200, simulate(Map.of("tokens", "2B", "price", "$2.50", "deadline", "3d")));
        JsonNode numbers =
                expect(200, simulate(Map.of("tokenCount", 2e9, "pricePerHour", 2.5, "deadlineSeconds", 259_200)));
        assertThat(texts.at("/prediction/run")).isNotEmpty().isEqualTo(numbers.at("/prediction/run"));
        assertThat(expect(400, simulate(Map.of("tokens", "2B", "deadline", "soon")))
                        .at("/details/0/debug/metadata/key")
                        .asText())
                .isEqualTo("deadline");
        assertThat(expect(400, simulate(Map.of("tokens", "2B", "tokenCount", 1)))
                        .get("message")
                        .asText())
                .contains("Keep one");
    }

    private static HttpResponse<byte[]> simulate(Map<String, Object> run) throws IOException, InterruptedException {
        return door.post(
                SIMULATOR + "Simulate",
                Map.of(
                        "training", Map.of("model", "llama3-8b", "settings", List.of("model.layers=2")),
                        "machine", Map.of("preset", "dgx-h100", "nodeCount", 1),
                        "run", run));
    }

    @Test
    void aMapHasTheNetworksWiring() throws Exception {
        JsonNode torus = networksOf("tpu-v5e", 0, "devices_per_node=16", "nodes=1", "network.ici.dimensions=[4, 4]")
                .get(0);
        assertThat(torus.get("vertices")).hasSize(16);
        assertThat(torus.get("edges")).as("so small a slice does not wrap").hasSize(2 * 4 * 3);

        JsonNode rails = networksOf("dgx-h100", 64);
        assertThat(tiersOf(rails.get(0))).isEqualTo(Map.of(0, 8L, 1, 1L));
        assertThat(rails.at("/0/networkCount").asInt()).isEqualTo(64);
        assertThat(tiersOf(rails.get(1))).as("32 ports on a leaf").isEqualTo(Map.of(0, 512L, 1, 16L, 2, 1L));
        assertThat(rails.at("/1/partial").asBoolean()).isFalse();

        JsonNode huge = networksOf("dgx-h100", 2048).get(1);
        assertThat(huge.get("partial").asBoolean()).isTrue();
        assertThat(tiersOf(huge)).containsEntry(0, 1024L).containsEntry(1, 32L).containsKey(3);
    }

    @Test
    void aPredictionsMapHasItsSlowLink() throws Exception {
        JsonNode prediction = door.call(SIMULATOR + "Simulate", """
                        {"training": {"model": "llama3-8b", "settings": ["model.layers=2", "parallel.tensor=8"]},
                         "machine": {"preset": "dgx-h100", "nodeCount": 4,
                                     "settings": ["overrides.links.scale_up.device19={speed: 1%}"]},
                         "options": {"mapNetworks": true}}""").get("prediction");
        JsonNode node = prediction.at("/networks/0");
        assertThat(node.findValuesAsText("name")).contains("device16", "device23", "switch2");
        assertThat(node.at("/edges/0/bytesPerSecond").asDouble()).isEqualTo(4.5e9);
        assertThat(node.at("/edges/0/utilisation")).isEqualTo(prediction.at("/links/0/utilisation"));
    }

    private static JsonNode networksOf(String preset, int nodes, String... settings) throws Exception {
        return door.call(
                        SIMULATOR + "DescribeMachine",
                        Map.of(
                                "machine",
                                Map.of("preset", preset, "nodeCount", nodes, "settings", List.of(settings)),
                                "mapNetworks",
                                true))
                .get("networks");
    }

    private static Map<Integer, Long> tiersOf(JsonNode map) {
        return StreamSupport.stream(map.get("vertices").spliterator(), false)
                .collect(Collectors.groupingBy(vertex -> vertex.get("tier").asInt(), Collectors.counting()));
    }

    @Test
    void aStudyFindsItsFilesByTheirNames() throws Exception {
        Map<String, Object> study = Map.of("text", """
                workload: ../somewhere/transformer.hlo
                parameters: {machine: [dgx-a100, cluster.yaml]}
                """);
        List<Object> files = new ArrayList<>(
                List.of(file(project("examples/transformer.hlo")), file(project("examples/cluster.yaml"))));
        Map<String, Object> request = Map.of("definition", Map.of("file", study), "files", files);
        JsonNode ranking =
                door.await(door.call(STUDIES + "StartStudy", request)).at("/response/ranking");
        assertThat(ranking).hasSize(2).anySatisfy(point -> {
            assertThat(point.at("/parameters/machine").asText()).isEqualTo("cluster.yaml");
            assertThat(point.get("seconds"))
                    .isEqualTo(json(
                                    "predict",
                                    project("examples/transformer.hlo"),
                                    "--machine",
                                    project("examples/cluster.yaml"))
                            .get("seconds"));
        });
        files.add(file(project("examples/chip.yaml")));
        assertThat(expect(400, door.post(STUDIES + "StartStudy", request))
                        .get("message")
                        .asText())
                .contains("chip.yaml: no key");
    }

    @Test
    void aCancelledCampaignGoesOnByItsNameOrIsDeleted() throws Exception {
        Map<String, Object> options = Map.of("sampleCount", 600);
        JsonNode whole = door.await(door.call(GPU + "RunCampaign", Map.of("options", options)));
        for (String id : List.of("resumed", "deleted")) {
            JsonNode started = door.call(GPU + "RunCampaign", Map.of("requestId", id, "options", options));
            door.call(OPERATIONS + "CancelOperation", Map.of("name", started.get("name")));
            Map<String, Object> campaign = Map.of("operation", started.get("name"));
            // On a fast machine it may have ended first.
            boolean cancelled = door.await(started).has("error");
            if (id.equals("resumed") && cancelled) {
                assertThat(door.await(door.call(GPU + "ResumeCampaign", campaign))
                                .at("/response/policies"))
                        .isNotEmpty()
                        .isEqualTo(whole.at("/response/policies"));
            } else {
                door.call(GPU + "DeleteCampaign", campaign);
                expect(404, door.post(GPU + "ResumeCampaign", campaign));
            }
        }
    }
}
