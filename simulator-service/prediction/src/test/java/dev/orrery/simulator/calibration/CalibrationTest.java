package dev.orrery.simulator.calibration;

import static dev.orrery.simulator.Fixtures.predict;
import static dev.orrery.simulator.Fixtures.preset;
import static dev.orrery.testkit.ReferenceData.shared;
import static dev.orrery.testkit.Workloads.collective;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.schedule.Collective;
import dev.orrery.model.schedule.Layout;
import dev.orrery.model.table.TableReader;
import dev.orrery.model.workload.Opcode;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.machine.Machine;
import dev.orrery.simulator.prediction.CollectiveTimer;
import dev.orrery.translator.nccl.Calibration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CalibrationTest {
    private static final String TABLE = """
            [1,0]<stdout>:#   size  count   type  redop  root   time  algbw  busbw #wrong   time  algbw  busbw #wrong
            [1,0]<stdout>:       0      0  float    sum    -1   0.30   0.00   0.00      0   0.30   0.00   0.00      0
            [1,0]<stdout>: 1000000 250000  float    sum    -1  50.00  20.00  30.00      0  51.00  19.61  29.41      0
            node0:1:1 [0] NCCL INFO Connected all rings
            [1,0]<stdout>: 2000000 500000  float    sum    -1  80.00  25.00  37.50      3  80.00  25.00  37.50      0
            [1,0]<stdout>: 4000000 1000000 float    sum    -1  100.0  40.00  60.00      0  99.00  40.40  60.61      0
            [1,0]<stdout>: 8000000 2000000 float    sum    -1  160.0  50.00  75.00      0  16
            """;

    private static List<Sweep> read(String text, List<String> kinds, int nodes, int ranksPerNode, Warnings warnings) {
        return Sweeps.read(List.of(InputFile.of("run.log", text)), kinds, nodes, ranksPerNode, warnings);
    }

    @Test
    void keepsSoundRowsAndNamesTheOthers() {
        Warnings warnings = new Warnings();
        assertThat(read(TABLE, List.of("all-reduce"), 2, 2, warnings).get(0).rows())
                .extracting(row -> row.bytes() + " " + Math.round(row.seconds() * 1e6))
                .containsExactly("1000000 50", "4000000 100");
        assertThat(warnings.toList())
                .satisfiesExactly(
                        wrong -> assertThat(wrong).startsWith("run.log:5:").contains("wrong values"),
                        cut -> assertThat(cut).startsWith("run.log:7:").contains("cut short"));
    }

    @Test
    void asksForWhatTheLogDoesNotSayAndChecksTheAnswer() {
        assertThatThrownBy(() -> read(TABLE, List.of(), 2, 2, new Warnings()))
                .hasMessageContaining("Give --collective");
        assertThatThrownBy(() -> read(TABLE, List.of("all-reduce"), 0, 0, new Warnings()))
                .hasMessageContaining("Give --nodes");
        assertThatThrownBy(() -> read(TABLE, List.of("all-reduce"), 2, 4, new Warnings()))
                .hasMessageContaining("on 8 ranks gives 1.75");
        assertThatThrownBy(() -> read("hello", List.of(), 0, 0, new Warnings()))
                .hasMessageContaining("run.log: there is no table");
    }

    @ParameterizedTest
    @CsvSource({
        "NVIDIA A100-SXM4-40GB,dgx-a100-40gb",
        "NVIDIA A100-SXM4-80GB,dgx-a100",
        "NVIDIA A100-PCIE-40GB,",
        "NVIDIA H100 80GB HBM3,dgx-h100",
        "NVIDIA H100 NVL,",
        "NVIDIA H200,dgx-h200",
        "NVIDIA H20,h20",
        "NVIDIA H800,h800",
        "NVIDIA GH200 120GB,gh200",
        "NVIDIA B300 SXM6 AC,dgx-b300",
        "NVIDIA GB200,gb200-nvl72",
        "NVIDIA GB300,gb300-nvl72",
        "NVIDIA L40S,l40s",
        "NVIDIA RTX PRO 6000 Blackwell Server Edition,rtx-pro-6000",
        "Tesla V100-SXM2-32GB,dgx-v100",
        "AMD Instinct MI300X,mi300x",
        "AMD Instinct MI325X,mi325x",
        "AMD Instinct MI355X,mi355x"
    })
    void aLogsGpuNamesItsPreset(String gpu, String preset) {
        Sweep sweep = new Sweep("run.log:1", Opcode.ALL_REDUCE, 1, 2, gpu, List.of());
        assertThat(Sweeps.presetOf(List.of(sweep)).orElse(null)).isEqualTo(preset);
    }

    @Test
    void aRunThatFailedLeavesNothingForTheNext() {
        String rank = "#  Rank %d Group 0 Pid 1 on %s device 0 [0x07] NVIDIA H100\n";
        String log = rank.formatted(0, "a") + rank.formatted(1, "a") + rank.formatted(2, "b") + rank.formatted(3, "b")
                + "a: Test NCCL failure\n" + rank.formatted(0, "a") + rank.formatted(1, "a")
                + "1000000 250000 float none 0 50.00 20.00 20.00 0 50.00 20.00 20.00 0\n";
        Sweep sweep = read(log, List.of("broadcast"), 0, 0, new Warnings()).get(0);
        assertThat(List.of(sweep.nodes(), sweep.ranksPerNode())).containsExactly(1, 2);
    }

    @Test
    void aLogWithNoSoundRowSaysWhy() {
        assertThatThrownBy(() -> read("1000000 250000 float sum -1 50,00 20,00", List.of(), 0, 0, new Warnings()))
                .hasMessageContaining("run.log:1: this row is cut short or garbled");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[3] ", "[1,0]<stdout>:", "[rank0]:"})
    void tagsInsideARowAndTimestampsAfterItAreNoColumns(String tag) {
        String log = tag + "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong timestamp\n"
                + tag + "1000000 250000 float sum -1" + tag + " 50.00 20.00 30.00 0" + tag + " 51.00 19.61 29.41 0"
                + tag + "  2031-02-03 04:05:06" + tag + "\n";
        assertThat(read(log, List.of("all-reduce"), 2, 2, new Warnings()).get(0).rows())
                .containsExactly(new Sweep.Row(1_000_000, 50e-6, 20, 30));
    }

    @Test
    void theJsonReportListsOneGpuOfEachProcess() {
        String report = """
                {"version": 1, "args": ["./build/all_gather_perf", "-g", "2"], "config": {"nthreads": 1, "ngpus": 2,
                  "devices": [{"rank": 0, "group": 0, "hostname": "a", "device_info": "NVIDIA H200"},
                              {"rank": 2, "group": 0, "hostname": "b", "device_info": "NVIDIA H200"}]},
                 "results": [{"size": 1000000, "out_of_place": {"time": 50.0, "alg_bw": 20.0, "bus_bw": 15.0, "nwrong": null},
                              "in_place": {"time": 40.0, "alg_bw": 25.0, "bus_bw": 18.75, "nwrong": null}}]}
                """;
        assertThat(read(report, List.of(), 0, 0, new Warnings()))
                .containsExactly(new Sweep(
                        "run.log:1",
                        Opcode.ALL_GATHER,
                        2,
                        2,
                        "NVIDIA H200",
                        List.of(new Sweep.Row(1_000_000, 50e-6, 20, 15))));
        assertThatThrownBy(() -> read(report.substring(0, 300), List.of(), 0, 0, new Warnings()))
                .hasMessageContaining("run.log:4: this JSON is cut short");
        assertThatThrownBy(() -> read(report.replace("time", "cpu_time"), List.of(), 0, 0, new Warnings()))
                .hasMessageContaining("without -C 1");
    }

    @Test
    void theHostsTimesAreRefused() {
        assertThatThrownBy(() -> read(TABLE.replace(" time", " cputime"), List.of("all-reduce"), 2, 2, new Warnings()))
                .hasMessageContaining("run.log:1: this table has cputime");
    }

    @Test
    void ofTwoTablesThatDisagreeTheSlowerIsNamedAndLeftOut() {
        String slow = "# all_reduce_perf\n2000000 1 float sum -1 800.0 2.50 3.75 0 800.0 2.50 3.75 0\n";
        Warnings warnings = new Warnings();
        assertThat(read(slow + TABLE, List.of("all-reduce"), 2, 2, warnings))
                .extracting(Sweep::place)
                .containsExactly("run.log:5");
        // The other table has 50 us at 1 MB and 100 at 4, so 66.7 at 2.
        assertThat(warnings.toList()).last().asString().contains("run.log:2:", "12 times", "run.log:5");
    }

    @Test
    void readsEveryRealLogAsItsTableHasIt() throws IOException {
        Set<String> table = new HashSet<>();
        TableReader.read(
                InputFile.of(shared("measured/collectives.csv")),
                List.of("time_us"),
                row -> table.add(String.join(
                        " ",
                        row.text("run"),
                        CollectiveTimer.kindNamed(row.text("collective")).label(),
                        row.text("size_bytes"),
                        Long.toString(Math.round(row.number("time_us") * 100)))));
        List<Path> logs;
        try (Stream<Path> files = Files.list(shared("measured/nccl-tests"))) {
            logs = files.sorted().toList();
        }
        assertThat(logs).hasSize(16);
        for (Path log : logs) {
            String[] name = log.getFileName().toString().replace(".txt", "").split("_", 3);
            boolean measured = !name[0].equals("format");
            int[] size = Stream.of((measured ? name[1] : "2x8").split("x", -1))
                    .mapToInt(Integer::parseInt)
                    .toArray();
            List<String> kinds = name[2].startsWith("five") ? List.of() : List.of(measured ? name[2] : "all-reduce");
            Warnings warnings = new Warnings();
            List<Sweep> sweeps = Sweeps.read(List.of(InputFile.of(log)), kinds, size[0], size[1], warnings);
            assertThat(sweeps).as(log.toString()).hasSize(kinds.isEmpty() ? 4 : 1);
            assertThat(warnings.toList()).as(log.toString()).hasSize(kinds.isEmpty() ? 1 : 0);
            for (Sweep sweep : measured ? sweeps : List.<Sweep>of()) {
                String run = name[0] + "_" + sweep.nodes() + "x" + sweep.ranksPerNode() + " "
                        + sweep.kind().label() + " ";
                assertThat(sweep.rows().stream().map(row -> run + row.bytes() + " " + Math.round(row.seconds() * 1e8)))
                        .containsExactlyInAnyOrderElementsOf(table.stream()
                                .filter(line -> line.startsWith(run))
                                .toList());
            }
        }
    }

    /** The fit works on closed forms, so it is only right if the flows take what those say. */
    @ParameterizedTest
    @CsvSource({
        "dgx-a100,1,8",
        "dgx-a100,3,8",
        "dgx-h100,1,4",
        "dgx-h100,1,8",
        "dgx-h100,2,8",
        "dgx-h100,10,1",
        "dgx-h100,7,2",
        "dgx-v100,4,8",
        "gb200-nvl72,18,4",
        "gb200-nvl72,36,4",
        "mi300x,1,3",
        "mi300x,2,8",
        "mi300x,3,5",
        "gh200,4,4",
        "aws-p4de,2,8",
        "aws-p5,2,8",
        "rtx-pro-6000,2,8"
    })
    void flowsOnIdleLinksTakeTheLibrarysEstimate(String preset, int nodes, int ranksPerNode) {
        Machine machine = preset(preset, "placement.ranks_per_node=" + ranksPerNode);
        Layout layout = Calibrator.layoutOf(Cluster.filled(machine, nodes));
        for (Opcode opcode : List.of(Opcode.ALL_REDUCE, Opcode.ALL_GATHER, Opcode.ALL_TO_ALL, Opcode.BROADCAST)) {
            for (double bytes = 1024; bytes < 1e11; bytes *= 16) {
                var measurement = new Calibration.Measurement(new Collective(opcode, bytes, layout), 1, Map.of());
                double estimate = new Calibration(machine.library(), List.of(measurement)).estimates(Map.of())[0];
                assertThat(predict(collective(opcode, bytes, nodes * ranksPerNode), machine)
                                .getSeconds())
                        .as(opcode + " " + bytes)
                        .isCloseTo(estimate, withinPercentage(1));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"1,1024,nccl-ring/LL", "1,8e9,nvls/Simple", "2,8e9,nvls-tree/Simple", "64,1024,nccl-tree/LL"})
    void choosesAsNcclDoes(int nodes, double bytes, String choice) {
        assertThat(predict(collective(Opcode.ALL_REDUCE, bytes, 8 * nodes), preset("dgx-h100"))
                        .getOperations(0)
                        .getAlgorithm())
                .isEqualTo(choice);
    }

    /** Measured bus bandwidths on large buffers, in runs that the presets were not fitted to. */
    @ParameterizedTest
    @CsvSource({
        "dgx-h100,1,ALL_REDUCE,482",
        "dgx-h100,1,ALL_GATHER,365",
        "dgx-h100,1,ALL_TO_ALL,348",
        "dgx-a100-40gb,1,ALL_REDUCE,235",
        "dgx-a100,4,ALL_REDUCE,191"
    })
    void presetsLevelOffWhereRealMachinesDo(String preset, int nodes, Opcode opcode, double gigabytesPerSecond) {
        double seconds =
                predict(collective(opcode, 8e9, 8 * nodes), preset(preset)).getSeconds();
        assertThat(8 / seconds * CollectiveTimer.busFactor(opcode, 8 * nodes))
                .isCloseTo(gigabytesPerSecond, withinPercentage(10));
    }
}
