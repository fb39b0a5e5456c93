package dev.orrery.gpu.timing;

import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.table.Row;
import dev.orrery.model.table.TableReader;
import dev.orrery.model.workload.Gemm;
import dev.orrery.model.workload.NumberType;
import dev.orrery.proto.gpu.v1.GemmShape;
import dev.orrery.proto.gpu.v1.TimeGemmsRequest;
import dev.orrery.proto.gpu.v1.TimeGemmsResponse;
import java.util.List;
import java.util.stream.Collectors;

/** Answers a request for the times of many kernels. */
public final class GemmTimes {
    private static final int MOST_SHAPES = 20_000;
    private static final int LARGEST_ANSWER = 4 << 20;
    private static final List<String> COLUMNS = List.of("m", "n", "k", "batch", "number_type", "trans_a", "trans_b");

    private final TimeModel model;
    private final NumberType standardType;
    private final Warnings warnings = new Warnings();
    private final TimeGemmsResponse.Builder response = TimeGemmsResponse.newBuilder();

    private GemmTimes(TimeGemmsRequest request) {
        model = new TimeModel(
                request.hasDescription()
                        ? TimedGpu.described(request.getDescription())
                        : TimedGpu.named(request.getPreset()));
        standardType = request.getNumberType().isEmpty() ? NumberType.FP16 : NumberType.named(request.getNumberType());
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
            throw new Problem(
                    Problem.Kind.OVER_LIMIT,
                    "OVER_LIMIT",
                    "The times of these shapes, with their warnings, pass 4 MiB. Split the request.");
        }
        return response;
    }

    private void add(GemmShape shape, String place) {
        try {
            if (response.getResultsCount() == MOST_SHAPES) {
                throw new Problem(
                        Problem.Kind.OVER_LIMIT, "OVER_LIMIT", "a request holds 20,000 shapes at most. Split it.");
            }
            Kernel kernel = new Kernel(
                    new Gemm(shape.getM(), shape.getN(), shape.getK(), shape.getBatch() == 0 ? 1 : shape.getBatch()),
                    shape.getNumberType().isEmpty() ? standardType : NumberType.named(shape.getNumberType()),
                    shape.getTransA(),
                    !shape.hasTransB() || shape.getTransB());
            TimeModel.Timing timing = model.time(kernel);
            Warnings own = new Warnings();
            model.warn(kernel, own);
            warnings.addAll(own.toList());
            response.addResultsBuilder()
                    .setShape(shape.toBuilder()
                            .setBatch(kernel.shape().batch())
                            .setNumberType(kernel.type().label())
                            .setTransB(kernel.transB()))
                    .setSeconds(timing.seconds())
                    .setFlopsPerSecond(kernel.shape().flops() / timing.seconds())
                    .setTileRows(timing.tileRows())
                    .setTileColumns(timing.tileColumns())
                    .setSplitCount(timing.splits())
                    .setWaves(timing.waves())
                    .setMemoryBound(timing.memoryBound())
                    .setLaunchBound(2 * model.launchSeconds() > timing.seconds())
                    .addAllWarnings(own.toList());
        } catch (Problem problem) {
            throw problem.at(place);
        }
    }

    private GemmShape shapeIn(Row row, InputFile file) {
        if (!COLUMNS.containsAll(row.columns())) {
            warnings.add(file.name() + ": only the columns " + String.join(", ", COLUMNS) + " are read, not "
                    + row.columns().stream()
                            .filter(name -> !COLUMNS.contains(name))
                            .collect(Collectors.joining(", ")) + ".");
        }
        return GemmShape.newBuilder()
                .setM(row.whole("m", 1, Kernel.LONGEST_SIDE))
                .setN(row.whole("n", 1, Kernel.LONGEST_SIDE))
                .setK(row.whole("k", 1, Kernel.LONGEST_SIDE))
                .setBatch(row.find("batch").isPresent() ? row.whole("batch", 1, Kernel.LONGEST_SIDE) : 1)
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
