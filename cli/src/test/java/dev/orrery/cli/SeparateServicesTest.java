package dev.orrery.cli;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.Orrery.run;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.orrery.gpu.GpuService;
import dev.orrery.graph.GraphService;
import dev.orrery.simulator.SimulatorService;
import dev.orrery.testkit.ServiceProcess;
import dev.orrery.translator.TranslatorService;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("outside")
class SeparateServicesTest {
    @TempDir
    Path folder;

    @Test
    void aPredictionIsTheSameToTheBitWithEachServiceInItsOwnProcess() throws Exception {
        Path example = project("examples/transformer.hlo");
        try (ServiceProcess graph = start(GraphService.class);
                ServiceProcess translator = start(TranslatorService.class);
                ServiceProcess gpu = start(GpuService.class);
                ServiceProcess simulator = start(
                        SimulatorService.class,
                        "--server=graph=" + graph.address,
                        "--server=translator=" + translator.address,
                        "--server=gpu=" + gpu.address)) {
            Object[] remotely = {
                "predict",
                example,
                "--machine",
                "dgx-h100",
                "--server=graph=" + graph.address,
                "--server=simulator=" + simulator.address
            };
            assertThat(((ObjectNode) json(remotely)).<JsonNode>without("engine_seconds"))
                    .isEqualTo(((ObjectNode) json("predict", example, "--machine", "dgx-h100"))
                            .<JsonNode>without("engine_seconds"));

            translator.process.destroy();
            assertThat(translator.process.waitFor(60, TimeUnit.SECONDS))
                    .as("drains and ends on SIGTERM")
                    .isTrue();
            Orrery failed = run(remotely);
            assertThat(failed.status()).isEqualTo(1);
            assertThat(failed.err()).contains("translator");
        }
    }

    private ServiceProcess start(Class<?> service, String... peers) throws IOException, InterruptedException {
        String name = service.getSimpleName();
        Stream<Object> own = Stream.of("--listen", "127.0.0.1:0", "--data", folder.resolve(name));
        return new ServiceProcess(
                service,
                folder.resolve(name + ".log"),
                Stream.concat(own, Stream.of(peers)).toArray());
    }
}
