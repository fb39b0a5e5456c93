package dev.orrery.simulator.calibration;

import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.schedule.Collective;
import dev.orrery.model.schedule.Layout;
import dev.orrery.model.schedule.Library;
import dev.orrery.model.schedule.ScheduleMessages;
import dev.orrery.model.workload.Opcode;
import dev.orrery.proto.simulator.v1.CalibrateMachineResponse;
import dev.orrery.proto.simulator.v1.CalibrationPoint;
import dev.orrery.proto.simulator.v1.CalibrationSweep;
import dev.orrery.proto.simulator.v1.SimulationOptions;
import dev.orrery.proto.translator.v1.FitLibraryRequest;
import dev.orrery.proto.translator.v1.FitLibraryResponse;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.machine.Machine;
import dev.orrery.simulator.prediction.CollectiveTimer;
import dev.orrery.simulator.prediction.Translator;
import dev.orrery.simulator.topology.Layouts;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Fits a machine's collective library to measured sweeps, and scores it by simulating them before and after. */
public record Calibrator(Translator translator, Fitter fitter, Warnings warnings, Progress progress) {
    /** Beyond this, the fabric and not the ports limits a collective, and the fit must allow for it. */
    private static final double FABRIC_SHOWS = 1.02;

    /** What calibration needs of translator-service. */
    @FunctionalInterface
    public interface Fitter {
        FitLibraryResponse fit(FitLibraryRequest request);
    }

    private record Point(Sweep sweep, Opcode kind, Sweep.Row row) {}

    public CalibrateMachineResponse calibrate(Machine machine, List<Sweep> sweeps) {
        List<Point> points = sweeps.stream()
                .flatMap(sweep ->
                        sweep.rows().stream().map(row -> new Point(sweep, Objects.requireNonNull(sweep.kind()), row)))
                .toList();
        double[] before = simulate(machine, points);
        FitLibraryRequest.Builder request = request(machine, points);
        FitLibraryResponse fit = fitter.fit(request.build());
        double[] after = simulate(changed(machine, fit), points);
        boolean fabricShows = false;
        for (int i = 0; i < after.length; i++) {
            double slowing = after[i] / fit.getIdleSeconds(i);
            fabricShows |= slowing > FABRIC_SHOWS;
            request.getMeasurementsBuilder(i).setSeconds(points.get(i).row().seconds() / slowing);
        }
        if (fabricShows) {
            fit = fitter.fit(request.build());
            after = simulate(changed(machine, fit), points);
        }
        Machine fitted = changed(machine, fit);
        Library changes = Library.read(fit.getLibrary());
        if (error(points, after) > error(points, before)) {
            warnings.add("No fit is better than the machine as it was, so nothing is changed. Check that its links are"
                    + " those of the logs' cluster.");
            fitted = machine;
            changes = new Library(machine.library().algorithm(), Map.of());
            after = before;
        }
        CalibrateMachineResponse.Builder response = CalibrateMachineResponse.newBuilder()
                .setErrorBefore(error(points, before))
                .setErrorAfter(error(points, after));
        for (int i = 0; i < after.length; i++) {
            Point point = points.get(i);
            response.addPointsBuilder()
                    .setKind(point.kind().label())
                    .setNodeCount(point.sweep().nodes())
                    .setRanksPerNode(point.sweep().ranksPerNode())
                    .setSizeBytes(point.row().bytes())
                    .setMeasuredSeconds(point.row().seconds())
                    .setBeforeSeconds(before[i])
                    .setAfterSeconds(after[i]);
        }
        response.addAllSweeps(sweepsOf(response.getPointsList()));
        warnOfRates(machine.library(), changes, response);
        String keys = String.join(
                ", ",
                changes.constants().keySet().stream().map(Library.Constant::key).toList());
        String heading = "# Fitted to " + points.size() + " measurements of nccl-tests, with a mean error of "
                + Units.percent(response.getErrorAfter()) + ".\n# Changed under collectives: "
                + (keys.isEmpty() ? "nothing" : keys) + ".\n";
        return response.setYaml(heading + fitted.config().toYaml())
                .addAllWarnings(warnings.toList())
                .build();
    }

    private FitLibraryRequest.Builder request(Machine machine, List<Point> points) {
        FitLibraryRequest.Builder request =
                FitLibraryRequest.newBuilder().setLibrary(machine.library().toMessage());
        IdentityHashMap<Sweep, Layout> layouts = new IdentityHashMap<>();
        List<Collective> measured = new ArrayList<>();
        for (Point point : points) {
            Layout layout = layouts.computeIfAbsent(point.sweep(), sweep -> layoutOf(cluster(machine, sweep)));
            Collective collective =
                    new Collective(point.kind(), (double) point.row().bytes(), layout);
            measured.add(collective);
            request.addMeasurementsBuilder()
                    .setCollective(ScheduleMessages.toMessage(collective))
                    .setSeconds(point.row().seconds());
        }
        Identifiability.unidentified(measured, machine.library())
                .forEach(constant -> request.addFixedConstants(constant.key()));
        if (layouts.values().stream().allMatch(layout -> layout.domainCount() > 1)) {
            warnings.add("Every run crosses the network, so collectives inside a node keep their times. To fit those,"
                    + " add a run on one node.");
        }
        return request;
    }

    /** How all the ranks of a cluster lie on it. */
    public static Layout layoutOf(Cluster cluster) {
        int[] devices = IntStream.range(0, cluster.rankCount())
                .map(cluster::deviceOf)
                .sorted()
                .toArray();
        return new Layouts(cluster.fabric()).of(devices, cluster.deviceOf(0));
    }

    private double[] simulate(Machine machine, List<Point> points) {
        IdentityHashMap<Sweep, CollectiveTimer> timers = new IdentityHashMap<>();
        double[] seconds = new double[points.size()];
        for (int i = 0; i < seconds.length; i++) {
            Point point = points.get(i);
            int done = i;
            seconds[i] = timers.computeIfAbsent(
                            point.sweep(),
                            sweep -> new CollectiveTimer(
                                    cluster(machine, sweep),
                                    SimulationOptions.getDefaultInstance(),
                                    translator,
                                    warnings))
                    .time(
                            point.kind(),
                            point.row().bytes(),
                            (stage, part, whole) -> progress.report("simulating", done, seconds.length))
                    .getSeconds();
        }
        return seconds;
    }

    /** No efficiency can pass 1, so a machine whose links are slower than the real ones cannot be fitted. */
    private void warnOfRates(Library start, Library changes, CalibrateMachineResponse.Builder response) {
        response.getPointsList().stream()
                .filter(point ->
                        point.getSizeBytes() >= 1 << 28 && point.getAfterSeconds() > 1.15 * point.getMeasuredSeconds())
                .findFirst()
                .ifPresent(
                        point -> warnings.add(
                                "Large collectives, such as " + point.getKind() + " of "
                                        + Units.bytes((double) point.getSizeBytes())
                                        + ", ran faster than the fitted machine. Check the rate and ports of its links, and --set them."));
        changes.constants().forEach((constant, value) -> {
            boolean streaming =
                    constant == Library.Constant.EFFICIENCY || constant == Library.Constant.NETWORK_EFFICIENCY;
            if (streaming && value < 0.6 * start.get(constant)) {
                warnings.add(
                        constant.key() + " fell to " + Units.percent(value)
                                + ". If the real links are slower or fewer than"
                                + " the machine's, --set their rate or ports instead, so that other sizes of cluster come out right.");
            }
        });
    }

    private static Cluster cluster(Machine machine, Sweep sweep) {
        if (sweep.ranksPerNode() > machine.devicesPerNode()) {
            throw Problem.badInput(
                    "TOO_FEW_DEVICES",
                    sweep.place() + ": the log has " + sweep.ranksPerNode()
                            + " ranks on a node, but devices_per_node is " + machine.devicesPerNode()
                            + ". Choose another --machine.");
        }
        return Cluster.filled(machine.with(List.of("placement.ranks_per_node=" + sweep.ranksPerNode())), sweep.nodes());
    }

    private static Machine changed(Machine machine, FitLibraryResponse fit) {
        Library library = Library.read(fit.getLibrary());
        List<String> settings = new ArrayList<>(List.of("collectives.algorithm=" + library.algorithm()));
        library.constants()
                .forEach((constant, value) ->
                        settings.add("collectives." + constant.key() + "=" + constant.format(value)));
        return machine.with(settings);
    }

    private static double error(List<Point> points, double[] seconds) {
        return IntStream.range(0, seconds.length)
                .mapToDouble(i -> Math.abs(seconds[i] / points.get(i).row().seconds() - 1))
                .average()
                .orElseThrow();
    }

    private static List<CalibrationSweep> sweepsOf(List<CalibrationPoint> points) {
        Map<CalibrationSweep, CalibrationSweep.Builder> sweeps = new LinkedHashMap<>();
        for (CalibrationPoint point : points) {
            CalibrationSweep.Builder sum = sweeps.computeIfAbsent(
                    CalibrationSweep.newBuilder()
                            .setKind(point.getKind())
                            .setNodeCount(point.getNodeCount())
                            .setRanksPerNode(point.getRanksPerNode())
                            .build(),
                    key -> key.toBuilder());
            sum.setPointCount(sum.getPointCount() + 1)
                    .setErrorBefore(
                            sum.getErrorBefore() + Math.abs(point.getBeforeSeconds() / point.getMeasuredSeconds() - 1))
                    .setErrorAfter(
                            sum.getErrorAfter() + Math.abs(point.getAfterSeconds() / point.getMeasuredSeconds() - 1));
        }
        return sweeps.values().stream()
                .map(sum -> sum.setErrorBefore(sum.getErrorBefore() / sum.getPointCount())
                        .setErrorAfter(sum.getErrorAfter() / sum.getPointCount())
                        .build())
                .toList();
    }
}
