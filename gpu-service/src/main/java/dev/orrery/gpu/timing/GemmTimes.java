package dev.orrery.gpu.timing;

import dev.orrery.hardware.Chip;
import dev.orrery.hardware.Chips;
import dev.orrery.hardware.Price;
import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.kernel.Gemm;
import dev.orrery.model.kernel.Kernel;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.table.Row;
import dev.orrery.model.table.TableReader;
import dev.orrery.proto.gpu.v1.GemmShape;
import dev.orrery.proto.gpu.v1.GpuDescription;
import dev.orrery.proto.gpu.v1.TimeGemmsRequest;
import dev.orrery.proto.gpu.v1.TimeGemmsResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Answers a request for the times of many kernels. */
public final class GemmTimes {
    private static final int MOST_SHAPES = 20_000;
    private static final long LONGEST_SIDE = 1L << 40;
    private static final int LARGEST_ANSWER = 4 << 20;
    private static final List<String> COLUMNS = List.of("m", "n", "k", "batch", "number_type", "trans_a", "trans_b");

    private final Chip chip;
    private final NumberType standardType;
    private final Warnings warnings = new Warnings();
    private final TimeGemmsResponse.Builder response = TimeGemmsResponse.newBuilder();

    private GemmTimes(TimeGemmsRequest request) {
        chip = switch (request.getGpuCase()) {
            case DESCRIPTION -> described(request.getDescription());
            case CHIP_FILE -> Chip.read(Chips.config(ReceivedFiles.single(request.getChipFile())));
            default -> Chips.named(request.getPreset());
        };
        standardType = request.getNumberType().isEmpty()
                ? (chip.peaks().matrix().containsKey(NumberType.FP16) ? NumberType.FP16 : NumberType.BF16)
                : NumberType.named(request.getNumberType());
    }

    public static TimeGemmsResponse answer(TimeGemmsRequest request) {
        GemmTimes times = new GemmTimes(request);
        for (int i = 0; i < request.getShapesCount(); i++) {
            times.add(request.getShapes(i), "shapes[" + i + "]");
        }
        if (request.hasShapesFile()) {
            InputFile file = ReceivedFiles.single(request.getShapesFile());
            TableReader.read(file, COLUMNS.subList(0, 3), row -> times.add(times.shapeIn(row, file), row.place()));
            if (times.response.getResultsCount() == request.getShapesCount()) {
                throw Problem.badInput("BAD_TABLE", file.name() + ": there are no shapes below the header.");
            }
        }
        TimeGemmsResponse response =
                times.response.addAllWarnings(times.warnings.toList()).build();
        if (response.getSerializedSize() > LARGEST_ANSWER) {
            throw Problem.overLimit(
                    "OVER_LIMIT", "The times of these shapes, with their warnings, pass 4 MiB. Split the request.");
        }
        return response;
    }

    private void add(GemmShape shape, String place) {
        try {
            if (response.getResultsCount() == MOST_SHAPES) {
                throw Problem.overLimit("OVER_LIMIT", "a request holds 20,000 shapes at most. Split it.");
            }
            Gemm gemm = new Gemm(
                    shape.getM(),
                    shape.getN(),
                    shape.getK(),
                    shape.getBatch() == 0 ? 1 : shape.getBatch(),
                    shape.getTransA(),
                    !shape.hasTransB() || shape.getTransB());
            NumberType type = shape.getNumberType().isEmpty() ? standardType : NumberType.named(shape.getNumberType());
            check(gemm, type);
            Kernel kernel = Kernel.of(gemm, type, gemm.bytes(type, Math.max(type.bytes(), 2)));
            Price price = chip.price(kernel);
            double cast = chip.castSeconds(gemm, type);
            Price.Tiling tiling = Objects.requireNonNullElse(price.tiling(), new Price.Tiling(0, 0, 0, 0));
            Warnings own = new Warnings();
            chip.warnOf(kernel, own);
            warnings.addAll(own.toList());
            response.addResultsBuilder()
                    .setShape(shape.toBuilder()
                            .setBatch(gemm.batch())
                            .setNumberType(type.label())
                            .setTransB(gemm.transB()))
                    .setSeconds(cast + price.seconds())
                    .setCastSeconds(cast)
                    .setFlopsPerSecond(gemm.flops() / (cast + price.seconds()))
                    .setTileRows(tiling.rows())
                    .setTileColumns(tiling.columns())
                    .setSplitCount(tiling.splits())
                    .setWaves(tiling.waves())
                    .setMemoryBound(price.bound() == Price.Bound.MEMORY)
                    .setLaunchBound(price.bound() == Price.Bound.LAUNCH)
                    .addAllWarnings(own.toList());
        } catch (Problem problem) {
            throw problem.at(place);
        }
    }

    private void check(Gemm gemm, NumberType type) {
        for (long size : new long[] {gemm.m(), gemm.n(), gemm.k(), gemm.batch()}) {
            if (size < 1 || size > LONGEST_SIDE) {
                throw Problem.badInput("BAD_SHAPE", "m, n, k and batch go from 1 to 2^40, but one is " + size + ".");
            }
        }
        Set<NumberType> types = chip.peaks().gemmRates().keySet();
        NumberType multiplied = chip.peaks().runsAs(type) == NumberType.INT4 && types.contains(NumberType.FP16)
                ? NumberType.FP16
                : chip.peaks().runsAs(type).arithmetic();
        if (!types.contains(multiplied)) {
            throw Problem.badInput(
                    "NO_PEAK_RATE",
                    "this GPU has no rate for " + type.label() + ". It has "
                            + types.stream().map(NumberType::label).collect(Collectors.joining(", ")) + ".");
        }
    }

    private static Chip described(GpuDescription gpu) {
        List<String> settings =
                new ArrayList<>(Chips.settings(gpu.getPeakFlopsPerSecondMap(), gpu.getMemoryBytesPerSecond()));
        Chips.set(settings, "kernels.sms", gpu.getSmCount(), "");
        Chips.set(settings, "kernels.l2", gpu.getL2Bytes(), " B");
        Chips.set(settings, "matrix_efficiency", gpu.getMatrixEfficiency(), "");
        return Chip.read(Chips.config(gpu.getLike()).with(settings));
    }

    private GemmShape shapeIn(Row row, InputFile file) {
        if (!COLUMNS.containsAll(row.columns())) {
            warnings.add(file.name() + ": only the columns " + String.join(", ", COLUMNS) + " are read, not "
                    + row.columns().stream()
                            .filter(name -> !COLUMNS.contains(name))
                            .collect(Collectors.joining(", ")) + ".");
        }
        return GemmShape.newBuilder()
                .setM(row.whole("m", 1, LONGEST_SIDE))
                .setN(row.whole("n", 1, LONGEST_SIDE))
                .setK(row.whole("k", 1, LONGEST_SIDE))
                .setBatch(row.find("batch").isPresent() ? row.whole("batch", 1, LONGEST_SIDE) : 1)
                .setNumberType(row.find("number_type").orElse(""))
                .setTransA(transposed(row, "trans_a", "n"))
                .setTransB(transposed(row, "trans_b", "t"))
                .build();
    }

    private static boolean transposed(Row row, String column, String standard) {
        String text = row.find(column).orElse(standard);
        return switch (Names.normalise(text)) {
            case "t", "true", "1", "yes" -> true;
            case "n", "false", "0", "no" -> false;
            default -> throw row.problem(column + " is \"" + text + "\". Write T or N.");
        };
    }
}
