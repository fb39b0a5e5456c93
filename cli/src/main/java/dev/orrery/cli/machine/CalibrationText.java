package dev.orrery.cli.machine;

import dev.orrery.cli.shell.Table;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.simulator.v1.CalibrateMachineResponse;
import dev.orrery.proto.simulator.v1.CalibratedConstant;
import dev.orrery.proto.simulator.v1.CalibratedRun;
import dev.orrery.proto.simulator.v1.CalibrationSweep;
import java.io.PrintWriter;
import java.nio.file.Path;

/** A calibration, for people. */
record CalibrationText(CalibrateMachineResponse result, PrintWriter out) {
    void print(Path written) {
        if (result.getSweepsCount() > 0) {
            sweeps();
        }
        if (result.getRunsCount() > 0) {
            runs();
            constants();
        }
        out.println((result.getErrorBefore() == 0
                        ? ""
                        : "Mean error " + Units.percent(result.getErrorBefore()) + " before, "
                                + Units.percent(result.getErrorAfter()) + " after. ")
                + "Wrote " + written + ".");
    }

    private void sweeps() {
        Table table = new Table("collective", "nodes x ranks", ">sizes", ">error before", ">error after");
        for (CalibrationSweep sweep : result.getSweepsList()) {
            table.row(
                    sweep.getKind(),
                    sweep.getNodeCount() + " x " + sweep.getRanksPerNode(),
                    sweep.getPointCount(),
                    Units.percent(sweep.getErrorBefore()),
                    Units.percent(sweep.getErrorAfter()));
        }
        show(table);
    }

    private void runs() {
        Table table = new Table("run", ">measured", ">before", ">after");
        for (CalibratedRun run : result.getRunsList()) {
            if (run.getMeasuredSeconds() > 0) {
                table.row(
                        run.getName(),
                        Units.seconds(run.getMeasuredSeconds()),
                        Units.seconds(run.getBeforeSeconds()),
                        Units.seconds(run.getAfterSeconds()));
            }
            if (run.getMeasuredBytes() > 0) {
                table.row(
                        run.getName(),
                        Units.bytes(run.getMeasuredBytes()),
                        Units.bytes(run.getBeforeBytes()),
                        Units.bytes(run.getAfterBytes()));
            }
        }
        show(table);
    }

    private void constants() {
        Table table = new Table("constant", ">before", "after");
        for (CalibratedConstant each : result.getConstantsList()) {
            table.row(
                    each.getKey(),
                    each.getBefore(),
                    each.getFitted() ? each.getAfter() : "kept, as these runs do not show it");
        }
        show(table);
    }

    private void show(Table table) {
        table.print(out);
        out.println();
    }
}
