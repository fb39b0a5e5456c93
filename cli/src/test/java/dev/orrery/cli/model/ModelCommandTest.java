package dev.orrery.cli.model;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.shared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.cli.Main;
import dev.orrery.cli.Orrery;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.table.Row;
import dev.orrery.model.table.TableReader;
import dev.orrery.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelCommandTest {
    @TempDir
    Path folder;

    /** The billions are the makers' own (Kimi's are worked out from its shapes), and each is checked to half of its last digit or 0.5%. */
    @ParameterizedTest
    @CsvSource({
        "DeepSeek-R1,671",
        "DeepSeek-V3.1-NVFP4,671",
        "DeepSeek-V4-Flash,284",
        "GLM-5,744",
        "Kimi-K2-Instruct,1026",
        "Kimi-K2.5,1026",
        "Llama-3.1-70B-Instruct-FP8,70.6",
        "Llama-4-Maverick-17B-128E-Instruct,400",
        "MiniMax-M2.5,229",
        "NVIDIA-Nemotron-3-Nano-30B-A3B-BF16,31.6",
        "NVIDIA-Nemotron-3-Super-120B-A12B-FP8,120.6",
        "Nemotron-H-56B-Base-8K,56",
        "Qwen3-235B-A22B,235",
        "Qwen3-30B-A3B-FP8,30.5",
        "Qwen3-32B,32.8",
        "Qwen3-VL-8B-Instruct,8.2",
        "Qwen3.5-27B,27",
        "Qwen3.5-35B-A3B,35",
        "gemma-4-26B-A4B,25.2",
        "gpt-oss-20b,20.9"
    })
    void aPublishedFileHasItsSizeAndPredictsAStep(String name, String billions) {
        Path file = shared("models/" + name + ".json");
        double published = Double.parseDouble(billions);
        assertThat(json("model", "show", file).get("parameter_count").asDouble() / 1e9)
                .isCloseTo(published, Offset.offset(Math.max(0.005 * published, billions.contains(".") ? 0.05 : 0.5)));
        JsonNode step = json(
                "predict",
                file,
                "--machine",
                "dgx-b200",
                "--nodes",
                1,
                "--set",
                "parallel.tensor=2",
                "--set",
                "parallel.pipeline=2",
                "--set",
                "parallel.context=2",
                "--set",
                "training.global_batch=4");
        assertThat(step.at("/training/model_flops_utilisation").asDouble()).isBetween(0.001, 1.0);
    }

    @Test
    void everyModelOfTheServingRunsHasAName() {
        List<Row> rows = new ArrayList<>();
        TableReader.read(InputFile.of(shared("serving/models.csv")), List.of("parameters_b"), rows::add);
        assertThat(rows).isNotEmpty().allSatisfy(row -> {
            JsonNode model = json("model", "show", row.text("model"));
            assertThat(model.get("parameter_count").asDouble() / 1e9)
                    .isCloseTo(row.number("parameters_b"), withinPercentage(0.5));
            assertThat(model.get("active_parameter_count").asDouble() / 1e9)
                    .isCloseTo(row.number("active_parameters_b"), withinPercentage(0.5));
            assertThat(model.get("kv_bytes_per_token").asDouble())
                    .isEqualTo(2 * row.number("layers") * row.number("kv_values_per_token_layer"));
        });
    }

    @Test
    void modelsAreListedAndAMistypedOneGetsTheNearest() {
        assertThat(Orrery.run("model", "list").out()).containsPattern("llama3-8b +8.03B +8.03B +32 .* 128 KiB");
        assertThat(Orrery.refusal("model", "show", "qwen3-23b")).contains("Did you mean");
        assertThat(Orrery.refusal("predict", "nobody/no-such-model-7B", "--machine", "dgx-h100"))
                .contains("hf download nobody/no-such-model-7B");
    }

    @Test
    void anIdInTheUsersCacheIsAName() throws IOException, InterruptedException {
        Path model = folder.resolve("hub/models--Some-One--Tiny-1.5B");
        Files.writeString(Files.createDirectories(model.resolve("refs")).resolve("main"), "aaa");
        Files.writeString(
                Files.createDirectories(model.resolve("snapshots/aaa")).resolve("config.json"),
                "{\"model_type\": \"gpt2\"}");
        Files.writeString(
                Files.createDirectories(model.resolve("snapshots/bbb")).resolve("config.json"),
                "{\"model_type\": \"llama\"}");
        ProcessBuilder command = new ProcessBuilder(Programs.words(
                Programs.java(Main.class),
                "predict",
                "some-one/Tiny-1.5B",
                "--machine",
                "dgx-h100",
                "--set",
                "ranks=1",
                "--json"));
        command.environment().put("HF_HUB_CACHE", folder.resolve("hub").toString());
        assertThat(Programs.run(command)).contains("124439808");
    }
}
