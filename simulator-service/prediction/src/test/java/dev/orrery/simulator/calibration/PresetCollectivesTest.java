package dev.orrery.simulator.calibration;

import static dev.orrery.simulator.Fixtures.options;
import static dev.orrery.simulator.Fixtures.predict;
import static dev.orrery.simulator.Fixtures.preset;
import static dev.orrery.testkit.Workloads.collective;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Workload;
import dev.orrery.simulator.machine.Machine;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Collectives on meshes, racks, PCIe hosts and cloud transports, against closed forms and measurements. */
class PresetCollectivesTest {
    /** So large that no latency shows. */
    private static final double HUGE = 1e12;

    private static final String[] LOSSLESS = {
        "collectives.efficiency=1", "collectives.network_efficiency=1", "collectives.copy_rate=1000000 TB/s"
    };

    private static double seconds(Opcode opcode, double bytes, int ranks, Machine machine) {
        return predict(collective(opcode, bytes, ranks), machine).getSeconds();
    }

    private static double gatherRate(int ranks, Machine machine) {
        return HUGE * (ranks - 1) / ranks / seconds(Opcode.ALL_GATHER, HUGE, ranks, machine);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 8})
    void aGroupOnAMeshHasOneLinkForEachPeer(int ranks) {
        assertThat(gatherRate(ranks, preset("mi300x", LOSSLESS))).isCloseTo((ranks - 1) * 64e9, withinPercentage(0.1));
    }

    /** With ports to spare, an eighth of each GPU's traffic leaves by them and the rest fills its seven links. */
    @Test
    void ringsAcrossMeshesUseEveryLink() {
        Machine machine = preset("mi300x", LOSSLESS).with(List.of("network.scale_out.rate=1600 Gb/s"));
        assertThat(gatherRate(16, machine)).isCloseTo(7 * 64e9 * 8 / 7, withinPercentage(0.1));
    }

    @ParameterizedTest
    @CsvSource({"mi300x,24,8", "mi300x,10,5", "gh200,16,4", "gb300-nvl72,144,4", "aws-p5,16,8"})
    void foldingIsExact(String name, int ranks, int ranksPerNode) {
        Machine machine = preset(name, "placement.ranks_per_node=" + ranksPerNode);
        for (double bytes : new double[] {1e4, 1e7, 1e10}) {
            Workload workload = collective(Opcode.ALL_REDUCE, bytes, ranks);
            assertThat(predict(workload, machine).getDurationPicos())
                    .isEqualTo(predict(workload, machine, options().setNoFold(true))
                            .getDurationPicos());
        }
    }

    @ParameterizedTest
    @CsvSource({"2,64e9", "4,50e9", "8,25e9"})
    void gpusOnPcieShareTheHost(int ranks, double rate) {
        Machine machine = preset("rtx-pro-6000", LOSSLESS).with(List.of("collectives.host_rate=200 GB/s"));
        assertThat(gatherRate(ranks, machine)).isCloseTo(rate, withinPercentage(0.1));
    }

    /** A tree of two nodes crosses the network once up and once down. */
    @Test
    void aTransportsLatencyIsPaidForEachHopAndAMachinesOwnKeyWins() {
        String tree = "collectives.algorithm=nccl-tree";
        double plain = seconds(Opcode.ALL_REDUCE, 8, 16, preset("aws-p5", tree, "collectives.transport=verbs"));
        assertThat(seconds(Opcode.ALL_REDUCE, 8, 16, preset("aws-p5", tree, "collectives.network_latency=10 us"))
                        - plain)
                .isCloseTo(20e-6, withinPercentage(1));
        assertThatThrownBy(() -> preset("dgx-h100", "collectives.transport=slingshoot"))
                .hasMessageContaining("slingshot");
    }

    @ParameterizedTest
    @CsvSource({"aws-p4de,16,1e3,Simple", "aws-p4de,8,1e3,LL", "aws-p5,16,1e3,LL"})
    void aProtocolThatTheTransportLacksIsNotChosen(String name, int ranks, double bytes, String protocol) {
        assertThat(predict(collective(Opcode.ALL_REDUCE, bytes, ranks), preset(name))
                        .getOperations(0)
                        .getAlgorithm())
                .endsWith("/" + protocol);
    }

    @Test
    void theSwitchsFirstRoundCostsTheGeometricMean() {
        Machine machine = preset(
                "gb200-nvl72",
                "collectives.algorithm=nvls",
                "collectives.nvls_efficiency=1",
                "collectives.nvls_step=2 us",
                "collectives.launch=0 s",
                "collectives.nvls_setup=2 us");
        double streaming = 1e9 * (1 + 1.0 / 32) / 900e9;
        assertThat(seconds(Opcode.ALL_REDUCE, 1e9, 32, machine))
                .isCloseTo(2e-6 + streaming + Math.sqrt(32 * 2e-6 * streaming), withinPercentage(0.1));
    }

    @ParameterizedTest
    @CsvSource({"32,1", "64,2", "72,3"})
    void anAllToAllServes32PeersInARound(int ranks, int rounds) {
        Machine machine = preset("gb200-nvl72", "collectives.launch=6 us", "collectives.step=1 us");
        assertThat(seconds(Opcode.ALL_TO_ALL, 1024, ranks, machine)).isCloseTo(rounds * 10e-6, withinPercentage(1));
    }

    /** Published times of runs that no constant was fitted to. The last column is the repository on GitHub. */
    @ParameterizedTest
    @CsvSource({
        "mi325x,32,ALL_REDUCE,32,23904,hisohara/ai-scripts",
        "mi355x,16,ALL_REDUCE,30,5302,prasad-nair-amd/alibaba",
        "mi355x,16,ALL_TO_ALL,30,11254,prasad-nair-amd/alibaba",
        "gb300-nvl72,8,ALL_REDUCE,29,1338,oracle-quickstart/oci-gpu-quickstarts",
        "gb300-nvl72,72,ALL_REDUCE,28,1011,Intel-tensorflow/xla",
        "dgx-b300,16,ALL_REDUCE,33,21012,oracle-quickstart/oci-gpu-quickstarts",
        "gh200,4,ALL_REDUCE,30,4765,boeschf/nccl-benchmark-on-alps-2025",
        "gh200,8,ALL_REDUCE,30,12161,boeschf/nccl-benchmark-on-alps-2025",
        "aws-p4de,16,ALL_REDUCE,30,26217,aws-samples/awsome-distributed-training"
    })
    void presetsMatchMeasurements(String name, int ranks, Opcode opcode, int log2Bytes, double micros, String source) {
        assertThat(seconds(opcode, Math.pow(2, log2Bytes), ranks, preset(name)) * 1e6)
                .as(source)
                .isCloseTo(micros, withinPercentage(15));
    }
}
