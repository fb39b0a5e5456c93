package dev.orrery.cli.gpu;

import dev.orrery.cli.shell.Table;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.gpu.v1.RunScheduleRequest;
import dev.orrery.proto.gpu.v1.ScheduleResult;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "schedule",
        description = "Place a GEMM's CTAs on SMs under each policy, or check a schedule of your own.",
        footer = "%nExample:%n  orrery gpu schedule --gpu a100 --shape 2304x1600x4096 --tile 128x128x32 --clocked")
class ScheduleCommand extends SetupCommand {
    @Option(names = "--out", order = 1, paramLabel = "FOLDER", description = "Write each schedule as CSV and JSON.")
    @Nullable
    Path out;

    @Override
    protected void run() throws IOException {
        Folder folder = out == null ? null : folder(out);
        RunScheduleRequest request = RunScheduleRequest.newBuilder()
                .setSetup(setup())
                .setWriteFiles(out != null)
                .build();
        ScheduleResult result = call(stub -> stub::runSchedule, request, ScheduleResult.class);
        if (folder != null) {
            fetch(result.getOutput(), file -> folder.downloads());
            folder.keep();
        }
        warn(result.getWarningsList());
        print(result.toBuilder().clearOutput().build(), text -> {
            text.println(Table.printable(result.getTitle()) + ": " + Units.count(result.getCtaCount(), "CTA") + ".");
            Table table = new Table("policy", ">run time", ">waves", ">occupancy", ">most CTAs on an SM");
            result.getSchedulesList()
                    .forEach(schedule -> table.row(
                            schedule.getPolicy(),
                            Units.seconds(schedule.getSeconds()),
                            Units.number(schedule.getWaves()),
                            Units.percent(schedule.getOccupancy()),
                            schedule.getMostCtaCount()));
            table.print(text);
            if (out != null) {
                text.println("Wrote the schedules to " + out + ".");
            }
        });
    }
}
