package dev.orrery.cli.gpu;

import dev.orrery.cli.machine.MachineArgument;
import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.CsvFlag;
import dev.orrery.cli.shell.LocalFiles;
import dev.orrery.cli.shell.Table;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.gpu.v1.GemmShape;
import dev.orrery.proto.gpu.v1.GemmTime;
import dev.orrery.proto.gpu.v1.GpuServiceGrpc;
import dev.orrery.proto.gpu.v1.TimeGemmsRequest;
import dev.orrery.proto.gpu.v1.TimeGemmsResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "time",
        description = "Predict the times of GEMM kernels.",
        footer = "%nExample:%n  orrery gpu time --gpu h100 --shape 4096x8192x1024")
class TimeCommand extends ClientCommand {
    @Option(
            names = "--gpu",
            required = true,
            paramLabel = "GPU",
            description = "A chip: its name, such as h100, or its file.")
    String gpu = "";

    @Option(
            names = "--shapes",
            paramLabel = "FILE.csv",
            description =
                    "Columns m,n,k, and optionally trans_a, trans_b, batch and number_type. By default, linear layers.")
    @Nullable
    Path file;

    @Option(names = "--shape", paramLabel = "MxNxK", split = ",", description = "A linear layer, in place of a file.")
    List<String> shapes = new ArrayList<>();

    @Option(
            names = "--type",
            paramLabel = "TYPE",
            description =
                    "The number type, such as bf16, fp8, fp8_row, fp8_block, mxfp8, nvfp4, mxfp4 or int4. Default: fp16.")
    String type = "";

    @Mixin
    private CsvFlag csv = new CsvFlag();

    @Override
    protected void run() throws IOException {
        if (file == null && shapes.isEmpty()) {
            throw Problem.badInput("NO_SHAPES", "Give --shapes FILE.csv or --shape MxNxK.");
        }
        csv.open(this);
        TimeGemmsRequest.Builder request =
                TimeGemmsRequest.newBuilder().setPreset(gpu).setNumberType(type);
        if (MachineArgument.isFile(gpu)) {
            request.setChipFile(LocalFiles.small(Path.of(gpu)));
        }
        for (String shape : shapes) {
            int[] sizes = GpuCommand.sizes("--shape", shape);
            request.addShapesBuilder().setM(sizes[0]).setN(sizes[1]).setK(sizes[2]);
        }
        if (file != null) {
            request.setShapesFile(LocalFiles.small(file));
        }
        TimeGemmsResponse response =
                GpuServiceGrpc.newBlockingStub(channel("gpu")).timeGemms(request.build());
        warn(response.getWarningsList());
        csv.write(response.getResultsList());
        print(response, out -> {
            Table table = new Table(">m", ">n", ">k", ">batch", "type", ">time", ">rate", "tile", ">waves", "bound by");
            for (GemmTime time : response.getResultsList()) {
                GemmShape shape = time.getShape();
                table.row(
                        shape.getM(),
                        shape.getN(),
                        shape.getK(),
                        shape.getBatch(),
                        shape.getNumberType(),
                        Units.seconds(time.getSeconds())
                                + (time.getCastSeconds() > 0
                                        ? " (cast " + Units.seconds(time.getCastSeconds()) + ")"
                                        : ""),
                        Units.flops(time.getFlopsPerSecond()) + "/s",
                        time.getTileRows() == 0
                                ? "-"
                                : time.getTileRows() + "x" + time.getTileColumns()
                                        + (time.getSplitCount() > 1 ? ", k/" + time.getSplitCount() : ""),
                        Units.number(time.getWaves()),
                        time.getLaunchBound() ? "launch" : time.getMemoryBound() ? "memory" : "compute");
            }
            table.print(out);
        });
    }
}
