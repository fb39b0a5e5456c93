package dev.orrery.benchmarks;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.table.Row;
import dev.orrery.model.table.TableReader;
import dev.orrery.model.workload.Opcode;
import dev.orrery.simulator.machine.Machine;
import dev.orrery.simulator.machine.Presets;
import dev.orrery.simulator.prediction.CollectiveTimer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One measured run of collectives, and the preset and public facts that describe its cluster. */
record MeasuredRun(
        String name,
        boolean firstSet,
        String fabric,
        String preset,
        List<String> settings,
        int nodes,
        int ranksPerNode,
        List<Point> points) {
    private static final long MIB = 1 << 20;

    record Point(Opcode kind, long bytes, double seconds) {}

    static List<MeasuredRun> all() {
        Map<String, MeasuredRun> runs = new LinkedHashMap<>();
        for (String folder : List.of("", "other-clusters/")) {
            TableReader.read(
                    InputFile.of(Path.of("../shared/measured/" + folder + "collectives.csv")),
                    List.of("time_us"),
                    row -> runs.computeIfAbsent(row.text("run"), name -> of(row, folder.isEmpty()))
                            .points()
                            .add(new Point(
                                    CollectiveTimer.kindNamed(row.text("collective")),
                                    (long) row.number("size_bytes"),
                                    row.number("time_us") / 1e6)));
        }
        return List.copyOf(runs.values());
    }

    String cluster() {
        return name.substring(0, name.indexOf('_'));
    }

    Machine machine() {
        return Machine.preset(preset, settings, new Warnings())
                .with(List.of("placement.ranks_per_node=" + ranksPerNode));
    }

    /** All but what the data's READMEs mark as abnormal. docs/accuracy.md gives the reasons. */
    boolean scores(Point point) {
        long bytes = point.bytes();
        return switch (name) {
            case "a100-superbench_1x8", "mi355x-vultr_1x8" -> bytes >= 32 * MIB;
            case "mi300x-aac_2x8", "b200-aws-p6_4x8" -> bytes >= 256 * MIB;
            case "a100-polaris_540x4" -> point.kind() != Opcode.ALL_GATHER;
            case "gb300-oci_32x4" -> point.kind() != Opcode.ALL_TO_ALL;
            case "gb200-oke_32x4" -> bytes != 1024 * MIB;
            case "b200-lambda_2x8" -> bytes != MIB / 2;
            case "gh200-alps_2x4", "gh200-alps_32x4", "gh200-alps_256x4" -> bytes < MIB / 16 || bytes > 64 * MIB;
            default -> true;
        };
    }

    /** What a fit can use, which a lone send is not. */
    List<Point> collectives() {
        return points.stream()
                .filter(point -> scores(point) && point.kind() != Opcode.SENDRECV)
                .toList();
    }

    private static MeasuredRun of(Row row, boolean firstSet) {
        String fabric = row.find("fabric").orElse("");
        String preset = presetOf(row.text("gpu").toLowerCase(Locale.ROOT), fabric);
        int nodes = (int) row.number("nodes");
        List<String> settings = new ArrayList<>();
        if (preset.equals("dgx-a100") && row.text("intra_node").contains("mesh of 4")) {
            settings.addAll(List.of(
                    "devices_per_node=4",
                    "network.scale_up={topology: full-mesh, size: 4, rate: 100 GB/s}",
                    "collectives.transport=slingshot-pcie"));
        } else if (preset.startsWith("dgx") && fabric.matches("EFA|.*TCPXO")) {
            settings.add("collectives.transport=" + (fabric.equals("EFA") ? "efa" : "tcpxo"));
        }
        int nodesInDomain = 1;
        if (preset.endsWith("nvl72")) {
            // A run's nodes are taken to be shared evenly among the fewest racks.
            nodesInDomain = nodes <= 18 ? 18 : nodes / ((nodes + 17) / 18);
            settings.add("network.scale_up.size=" + 4 * nodesInDomain);
        }
        if (nodes > nodesInDomain) {
            // A preset has a port for each GPU unless it says otherwise.
            int ports = (int) row.number("nics_per_node");
            if (ports != (int) row.number("gpus_per_node")) {
                settings.add("network.scale_out.ports=" + ports * nodesInDomain);
            }
            settings.add("network.scale_out.rate=" + row.text("nic_Gbps") + " Gb/s");
        }
        return new MeasuredRun(
                row.text("run"),
                firstSet,
                fabric,
                preset,
                settings,
                nodes,
                (int) row.number("gpus_per_node"),
                new ArrayList<>());
    }

    private static String presetOf(String gpu, String fabric) {
        String chip = gpu.replaceFirst("-(sxm|blackwell).*", "");
        if (fabric.equals("EFA") && !chip.equals("b200")) {
            return chip.equals("a100") ? "aws-p4de" : "aws-p5";
        }
        return Presets.ofChip(chip).orElseThrow();
    }
}
