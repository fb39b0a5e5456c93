package dev.orrery.benchmarks;

import dev.orrery.hardware.Chip;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.kernel.Attention;
import dev.orrery.model.kernel.Gemm;
import dev.orrery.model.kernel.GroupedGemm;
import dev.orrery.model.kernel.Kernel;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.kernel.Routing;
import dev.orrery.model.kernel.Scan;
import dev.orrery.model.table.Row;
import dev.orrery.model.table.TableReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the published timings, and says which kernels each row ran. */
final class KernelTimings {
    /** SimuMax's B200 is slow: its large dense GEMMs reach 1,080 TFLOP/s, where others' reach 1,770 for a moment. */
    private static final double SIMUMAX_CLOCK = 1080.0 / 1770;

    private static final Map<String, String> TYPES = Map.of(
            "bfloat16",
            "bf16",
            "sq",
            "int8",
            "int4_wo",
            "int4",
            "w4a16_mxfp4",
            "int4",
            "w4a8_mxfp4_mxfp8",
            "mxfp4",
            "fp8 blockwise",
            "fp8_block");
    /** What timing by the wall clock adds: that source's least time, 30 us, less the 15 us of Vidur's on the same chip. */
    private static final double WALL_CLOCK_SECONDS = 15e-6;

    private static final String SCANS = "benchmarks/src/main/resources/scan-timings.csv";

    private record Key(String chip, String set, String series, String sizes) {}

    private final Map<Key, KernelTiming> shapes = new LinkedHashMap<>();

    private KernelTimings() {}

    static List<KernelTiming> read() {
        KernelTimings all = new KernelTimings();
        read("gpu/timings/gemm", all::libraryGemm);
        read("measured/kernels/serving_gemm", all::linearLayer);
        read("measured/kernels/training_gemm", row -> all.trainingGemm(row, false));
        read("measured/kernels/training_grouped_gemm", row -> all.trainingGemm(row, true));
        read("measured/kernels/serving_attention_prefill", row -> all.attention(row, "prefill", false));
        read("measured/kernels/serving_attention_decode", row -> all.attention(row, "decode", false));
        read("measured/kernels/serving_mla_prefill", row -> all.attention(row, "prefill", true));
        read("measured/kernels/serving_mla_decode", row -> all.attention(row, "decode", true));
        read("measured/kernels/training_attention", all::trainingAttention);
        read("measured/kernels/serving_moe", all::experts);
        read("measured/kernels/training_norm", all::norm);
        TableReader.read(InputFile.of(Path.of(SCANS)), List.of("gpu"), all::scan);
        return List.copyOf(all.shapes.values());
    }

    private static void read(String file, Consumer<Row> each) {
        TableReader.read(InputFile.of(Path.of("../shared/" + file + ".csv")), List.of("gpu"), each);
    }

    private void add(Row row, String set, String series, String sizes, double seconds, ToDoubleFunction<Chip> price) {
        String chip = row.text("gpu").replace("NVIDIA ", "").replace(' ', '-').toLowerCase(Locale.ROOT);
        shapes.computeIfAbsent(
                        new Key(chip, set, series, sizes),
                        key -> new KernelTiming(chip, set, series, price, new ArrayList<>()))
                .engines()
                .add(seconds);
    }

    private void libraryGemm(Row row) {
        boolean transA = row.text("trans_a").equals("T");
        boolean transB = row.text("trans_b").equals("T");
        // DeepBench is column-major, which is the transposed product in row-major terms.
        Gemm gemm = row.text("source").equals("deepbench")
                ? new Gemm(size(row, "n"), size(row, "m"), size(row, "k"), 1, transB, transA)
                : new Gemm(size(row, "m"), size(row, "n"), size(row, "k"), 1, transA, transB);
        Kernel kernel = Kernel.of(gemm, NumberType.FP16, gemm.bytes(NumberType.FP16, 2));
        double overhead = row.text("source").equals("sizing") ? WALL_CLOCK_SECONDS : 0;
        // The costs of misalignment were read off the vocabulary sweep, so it cannot score them.
        if (!row.text("series").startsWith("vocab")) {
            add(
                    row,
                    "GEMM fp16",
                    row.text("series"),
                    gemm.toString(),
                    micros(row),
                    chip -> overhead + chip.price(kernel).seconds());
        }
    }

    /** The source does not say how an engine scales fp8, so those rows score both ways. No type has 8-bit weights only. */
    private void linearLayer(Row row) {
        if (row.text("dtype").equals("int8_wo")) {
            return;
        }
        Gemm gemm = new Gemm(size(row, "m"), size(row, "n"), size(row, "k"), 1);
        NumberType given = type(row, "dtype");
        for (NumberType type : given == NumberType.FP8 ? List.of(given, NumberType.FP8_ROW) : List.of(given)) {
            Kernel kernel = Kernel.of(gemm, type, gemm.bytes(type, 2));
            add(
                    row,
                    "GEMM " + type.label(),
                    cells(row, "n k"),
                    row.text("m"),
                    micros(row),
                    chip -> chip.castSeconds(gemm, type) + chip.price(kernel).seconds());
        }
    }

    /** Operands that are cast already. A weight gradient sums over the rows, into fp32. */
    private void trainingGemm(Row row, boolean grouped) {
        long m = size(row, grouped ? "m_per_group" : "m");
        long n = size(row, "n");
        long k = size(row, "k");
        long batch = size(row, grouped ? "groups" : "batch");
        String direction = row.find("direction").orElse("");
        Gemm gemm = switch (direction) {
            case "bwd_grad_act" -> new Gemm(m, k, n, batch);
            case "bwd_grad_w" -> new Gemm(n, k, m, batch, true, false);
            default -> new Gemm(m, n, k, batch);
        };
        boolean sums = direction.equals("bwd_grad_w")
                || row.find("out_dtype").orElse("").equals("fp32");
        NumberType type = type(row, "dtype");
        Kernel kernel = Kernel.of(grouped ? new GroupedGemm(gemm) : gemm, type, gemm.bytes(type, sums ? 8 : 2));
        add(
                row,
                grouped ? "training-grouped-GEMM" : "training-GEMM",
                cells(row, "n k"),
                row.place(),
                gemm.flops() / row.number("tflops") / 1e12,
                inTraining(row, kernel));
    }

    /** MLA has DeepSeek's sizes. It decodes with the projections absorbed, from one latent for all heads. */
    private void attention(Row row, String phase, boolean mla) {
        boolean decode = phase.equals("decode");
        long keys = size(row, decode ? "context" : "length");
        long queries = decode ? 1 : keys;
        int heads = size(row, "heads");
        int batch = size(row, "batch");
        Attention shape = !mla
                ? new Attention(
                        batch,
                        queries,
                        keys,
                        heads,
                        size(row, "kv_heads"),
                        size(row, "head_size"),
                        size(row, "head_size"),
                        size(row, "window"),
                        false,
                        false)
                : decode
                        ? new Attention(batch, 1, keys, heads, 1, 576, 512, 0, false, false)
                        : new Attention(batch, keys, keys, heads, heads, 192, 128, 0, false, false);
        // An engine attends in its cache's type, but MLA's prefill does not read the cache.
        NumberType type = mla && !decode ? NumberType.BF16 : type(row, "kv_dtype");
        Kernel kernel = Kernel.of(shape.served(), type, shape.bytes(type, mla && decode));
        // An engine's attention layer also stores the new keys and values.
        double stored = (double) batch * (double) queries * shape.kvHeads() * (shape.keySize() + shape.valueSize());
        double storeBytes = stored * (2 + type(row, "kv_dtype").bytes());
        add(
                row,
                "attention " + (mla ? "MLA " : "") + phase,
                cells(row, "heads kv_heads head_size window"),
                cells(row, "dtype kv_dtype batch context length"),
                micros(row),
                chip -> chip.price(kernel).seconds()
                        + chip.price(Kernel.pointwise(storeBytes)).seconds()
                        - chip.launchSeconds());
    }

    /** Orrery's attention is always causal. */
    private void trainingAttention(Row row) {
        if (size(row, "causal") == 1) {
            boolean backward = row.text("direction").equals("bwd");
            Attention shape = new Attention(
                    size(row, "batch"),
                    size(row, "seq"),
                    size(row, "seq"),
                    size(row, "heads"),
                    size(row, "kv_heads"),
                    size(row, "qk_size"),
                    size(row, "v_size"),
                    row.find("window").map(Long::parseLong).orElse(0L),
                    backward,
                    false);
            NumberType type = type(row, "dtype");
            add(
                    row,
                    "training-attention " + (backward ? "backward" : "forward") + (type.isQuantised() ? " fp8" : ""),
                    cells(row, "heads kv_heads qk_size window"),
                    row.place(),
                    row.number("ms") * 1e-3,
                    inTraining(row, Kernel.of(shape, type, shape.bytes(type, false))));
        }
    }

    /** The busiest rank's layer: its rows are gathered, go through a gated MLP, and are summed for each token. */
    private void experts(Row row) {
        NumberType type = type(row, "dtype");
        Routing routing = row.text("routing").equals("balanced") ? Routing.EVEN : Routing.SKEWED;
        int tokens = size(row, "tokens");
        int hidden = size(row, "hidden");
        int width = size(row, "expert_ffn") / size(row, "expert_tp");
        GroupedGemm up = routing.busiest(
                tokens, size(row, "active_experts"), size(row, "experts"), size(row, "ep"), 2L * width, hidden);
        GroupedGemm down = up.by(hidden, width);
        Gemm second = down.experts();
        double rows = (double) second.m() * (double) second.batch();
        Kernel move = Kernel.pointwise(2.0 * (tokens + rows) * hidden);
        List<Kernel> kernels = List.of(
                move,
                Kernel.of(up, type, up.experts().bytes(type, 2)),
                Kernel.pointwise(2.0 * 3 * rows * width),
                Kernel.of(down, type, second.bytes(type, 2)),
                move);
        add(
                row,
                "experts " + type.label(),
                cells(row, "hidden expert_ffn"),
                cells(row, "dtype expert_tp ep routing tokens"),
                micros(row),
                chip -> {
                    double seconds = chip.castSeconds(up.experts(), type) + chip.castSeconds(second, type);
                    for (Kernel kernel : kernels) {
                        seconds += chip.price(kernel).seconds();
                    }
                    return seconds;
                });
    }

    /** Forward, a norm reads and writes each element. Backward, it reads the gradient too. */
    private void norm(Row row) {
        for (String pass : List.of("fwd", "bwd")) {
            Kernel kernel = Kernel.pointwise((pass.equals("fwd") ? 4.0 : 6.0) * size(row, "rows") * size(row, "width"));
            add(
                    row,
                    "norm " + pass,
                    row.text("width"),
                    row.text("shape_of"),
                    row.number(pass + "_ms") * 1e-3,
                    chip -> chip.price(kernel).seconds());
        }
    }

    /** Gated DeltaNet with heads of 128, as Qwen3.5 has them on each rank of a tensor-parallel group. */
    private void scan(Row row) {
        String direction = row.text("direction");
        Scan shape = new Scan(
                size(row, "sequences"),
                size(row, "tokens"),
                size(row, "heads"),
                128,
                128,
                true,
                direction.equals("backward"));
        Kernel kernel = Kernel.of(shape, NumberType.BF16, shape.bytes(NumberType.BF16));
        add(
                row,
                "scan " + direction,
                row.text("heads"),
                row.place(),
                micros(row),
                chip -> chip.price(kernel).seconds());
    }

    /** SimuMax's B200 GEMMs reach 70% of the engines' rate, so its rows are taken to be timed under the power limit. */
    private static ToDoubleFunction<Chip> inTraining(Row row, Kernel kernel) {
        if (!row.text("source").contains("SimuMax")) {
            return chip -> chip.price(kernel).seconds();
        }
        return row.text("gpu").contains("B200")
                ? chip -> chip.price(kernel, SIMUMAX_CLOCK).seconds()
                : chip -> chip.sustainedSeconds(kernel);
    }

    private static NumberType type(Row row, String column) {
        return NumberType.named(TYPES.getOrDefault(row.text(column), row.text(column)));
    }

    private static String cells(Row row, String columns) {
        return Stream.of(columns.split(" ", -1))
                .map(column -> row.find(column).orElse(""))
                .collect(Collectors.joining(" "));
    }

    private static int size(Row row, String column) {
        return (int) row.number(column);
    }

    private static double micros(Row row) {
        return row.number("time_us") * 1e-6;
    }
}
