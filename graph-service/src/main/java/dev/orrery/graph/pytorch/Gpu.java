package dev.orrery.graph.pytorch;

import dev.orrery.model.workload.Peak;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A GPU that traces are recorded on, with its maker's dense peaks in TFLOP/s and GB/s. */
record Gpu(String name, String pattern, double matrix, double fp32, double fp64, double memory) {
    /** The first whose pattern is found in a device's name is it. */
    static final List<Gpu> ALL = List.of(
            new Gpu("v100", "V100", 125, 15.7, 7.8, 900),
            new Gpu("t4", "T4", 65, 8.1, 0.25, 320),
            new Gpu("a100-pcie", "A100 80GB PCIe", 312, 19.5, 19.5, 1935),
            new Gpu("a100", "A[18]00.*80GB|A100-PG509-210", 312, 19.5, 19.5, 2039),
            new Gpu("a100-40gb", "A100", 312, 19.5, 19.5, 1555),
            new Gpu("l40s", "L40S", 362, 91.6, 1.4, 864),
            new Gpu("h100-pcie", "H100 PCIe", 756, 51, 51, 2000),
            new Gpu("h100-nvl", "H100 NVL", 835, 60, 60, 3900),
            new Gpu("h100", "H100", 989, 67, 67, 3350),
            new Gpu("h800", "H800(?! PCIe| NVL)", 989, 67, 1, 3350),
            new Gpu("h20", "H20(?!-3e)", 148, 44, 1, 4000),
            new Gpu("h200", "H200(?! NVL)|GH200 144G", 989, 67, 67, 4800),
            new Gpu("gh200", "GH200", 989, 67, 67, 4000),
            new Gpu("b200", "B200", 2250, 75, 37, 7700),
            new Gpu("gb200", "GB200", 2500, 80, 40, 8000),
            new Gpu("mi300x", "MI300X", 1307, 163.4, 163.4, 5300),
            new Gpu("mi325x", "MI325X", 1307, 163.4, 163.4, 6000),
            new Gpu("mi355x", "MI355X", 2500, 157.3, 78.6, 8000));

    static Optional<Gpu> ofDevice(String device) {
        return ALL.stream()
                .filter(gpu -> Pattern.compile("\\b(" + gpu.pattern + ")\\b")
                        .matcher(device)
                        .find())
                .findFirst();
    }

    /** In flops or bytes a second. */
    double rate(Peak peak) {
        return switch (peak) {
            case MATRIX -> matrix * 1e12;
            case FP32 -> fp32 * 1e12;
            case FP64 -> fp64 * 1e12;
            case MEMORY -> memory * 1e9;
        };
    }
}
