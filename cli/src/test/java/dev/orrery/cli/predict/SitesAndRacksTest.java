package dev.orrery.cli.predict;

import static dev.orrery.cli.predict.Predict.predict;
import static dev.orrery.cli.predict.Predict.seconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.cli.Orrery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SitesAndRacksTest {
    @TempDir
    Path folder;

    private Path sites(int count) throws IOException {
        return Files.writeString(folder.resolve("sites.yaml"), """
                extends: dgx-a100
                network:
                  scale_out: {size: 4}
                  wan: {topology: full-mesh, size: SITES, ports: 8, rate: 100 Gb/s, latency: 25 ms}
                """.replace("SITES", "" + count));
    }

    /** A piece goes once round the ring less one hop, so it crosses every long link; an all-reduce does so twice. */
    @Test
    void aRackHasALeafOnEachOfItsNodesFourRails() {
        JsonNode fabric = Orrery.json("machine", "show", "gb200-nvl72", "--nodes", "36")
                .findValue("levels")
                .get(1);

        // Eight leaves of 18 ports down and 18 up, under spines of 36 ports.
        assertThat(fabric.get("switch_count").asInt()).isEqualTo(8 + 8 * 18 / 36);
        assertThat(fabric.get("link_count").asInt()).isEqualTo(2 * 144);
        assertThat(Orrery.refusal("machine", "show", "gb200-nvl72", "--nodes=36", "--set=network.scale_out.rails=5"))
                .contains("must divide a member's 72 ports");
    }

    @Test
    void aRingPaysALongLinkAsOftenAsAPieceCrossesIt() throws IOException {
        for (int count : new int[] {2, 3}) {
            for (String algorithm : List.of("ring", "nccl-ring")) {
                for (String kind : List.of("all-gather", "reduce-scatter", "all-reduce")) {
                    JsonNode timed = Orrery.json(
                            "collective", kind, "--bytes", "6KiB", "--machine", sites(count), "--algorithm", algorithm);
                    assertThat(timed.findValue("seconds").asDouble())
                            .as(count + " " + algorithm + " " + kind)
                            .isCloseTo(0.025 * count * (kind.equals("all-reduce") ? 2 : 1), withinPercentage(2));
                }
            }
        }
    }

    @Test
    void theChosenLayoutKnowsOfTheLongLink() throws IOException {
        String run = "model.layers=32 training.global_batch=128 training.sequence=4096";
        double chosen = seconds("llama3-70b", sites(2), run);
        for (int virtual : new int[] {1, 2, 8}) {
            String given = " parallel.tensor=4 parallel.pipeline=4 parallel.virtual_stages=" + virtual;
            assertThat(chosen).isLessThan(1.1 * seconds("llama3-70b", sites(2), run + given));
        }
    }

    /** The reference is a machine whose racks hold just what the job takes of each. */
    @Test
    void groupsStayInsideRacks() {
        String run = "--nodes=32 model.layers=4 model.experts=32 parallel.pipeline=2 parallel.virtual_stages=1"
                + " parallel.expert=32 training.global_batch=128 training.sequence=4096";
        JsonNode aligned = predict("mixtral", "gb200-nvl72", run);
        double seconds = aligned.get("seconds").asDouble();
        assertThat(seconds)
                .isCloseTo(seconds("mixtral", "gb200-nvl72", run + " network.scale_up.size=64"), withinPercentage(0.5));
        assertThat(aligned.get("idle_devices").asText()).isEqualTo("64-71,136-143");
        assertThat(aligned.get("warnings").toString()).contains("16 devices idle");
        JsonNode packed = predict("mixtral", "gb200-nvl72", run + " placement.order=packed");
        assertThat(packed.get("idle_devices").asText()).isEmpty();
        assertThat(packed.get("seconds").asDouble()).isGreaterThan(1.2 * seconds);
    }

    @Test
    void aPresetTakesAnotherTopology() {
        JsonNode torus = Orrery.json(
                "machine",
                "show",
                "dgx-h100",
                "--nodes",
                2,
                "--set",
                "network.scale_out.topology=torus",
                "--set",
                "network.scale_out.dimensions=[4,4]");
        // A k x k torus has 2 k k links, and a cut through it severs 2 k.
        assertThat(torus.at("/machine/levels/1/link_count").asInt()).isEqualTo(32);
        assertThat(torus.at("/machine/levels/1/bisection_bytes_per_second").asDouble())
                .isEqualTo(8 * 50e9);
        assertThat(Orrery.json(
                                "machine",
                                "show",
                                "dgx-h100",
                                "--nodes",
                                640,
                                "--set",
                                "network.scale_out.topology=dragonfly")
                        .at("/machine/device_count")
                        .asInt())
                .isEqualTo(5120);
    }

    @Test
    void aSendBetweenNodesSaysWhatItAssumesOfNccl() {
        for (int nodes : List.of(1, 2)) {
            JsonNode timed =
                    Orrery.json("collective", "sendrecv", "--bytes=1GiB", "--machine=dgx-h100", "--nodes", nodes);
            assertThat(timed.get("warnings").toString().contains("NCCL_NCHANNELS_PER_NET_PEER"))
                    .isEqualTo(nodes > 1);
        }
    }
}
