package dev.orrery.gpu.campaign;

import dev.orrery.gpu.fault.Injection;
import dev.orrery.gpu.fault.Injector;
import dev.orrery.gpu.gemm.HalfKernel;
import dev.orrery.gpu.gemm.Tiling;
import dev.orrery.gpu.schedule.CtaScheduler;
import dev.orrery.gpu.schedule.Gpu;
import dev.orrery.gpu.schedule.ScheduleFile;
import dev.orrery.gpu.schedule.Sm;
import dev.orrery.gpu.schedule.TimedSchedule;
import dev.orrery.gpu.setup.Experiment;
import dev.orrery.model.file.OutputFiles;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Reservation;
import dev.orrery.pages.HeatMap;
import dev.orrery.proto.gpu.v1.CampaignOptions;
import dev.orrery.proto.gpu.v1.CampaignResult;
import dev.orrery.proto.gpu.v1.FaultTask;
import dev.orrery.proto.gpu.v1.FaultTaskResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A campaign on the GPUs that share one arithmetic. Workers compute each fault's elements once; this selects them by
 * schedule, and counts.
 */
final class CampaignPart {
    /** Keeps a task's result to a few hundred kilobytes. */
    private static final int ELEMENTS_A_TASK = 1 << 15;

    private static final int MOST_PLACES_IN_FILES = 200;

    private final String name;
    private final Experiment experiment;

    final Plan plan;
    private final List<FaultTask> tasks = new ArrayList<>();
    private final Map<Gpu, List<HeatMap>> heatMaps = new LinkedHashMap<>();
    private final List<PlaceTally> places = new ArrayList<>();
    private final List<ResultFiles> resultFiles = new ArrayList<>();
    private final SiteTally sites;
    private final Progress progress;
    private final String label;

    /** The label tells it from the other parts, and is empty if there are none. */
    CampaignPart(String name, String label, Experiment experiment, CampaignOptions options) {
        this.label = label;
        this.name = name;
        this.experiment = experiment;

        this.progress = experiment.progress();
        this.plan = new Plan(experiment, options, HalfKernel.best());
        this.sites = new SiteTally(plan.seeds);
        Tiling tiling = plan.operands.tiling();
        for (List<Arm> arms : plan.places) {
            places.add(new PlaceTally(
                    arms,
                    heatMaps.computeIfAbsent(
                            arms.get(0).gpu(),
                            gpu -> arms.stream()
                                    .filter(arm -> options.getWriteReport())
                                    .map(arm -> new HeatMap(
                                            gpu.name(), arm.scheduler().label(), tiling.m(), tiling.n()))
                                    .toList())));
        }
        cutIntoTasks();
    }

    String name() {
        return name;
    }

    List<FaultTask> tasks() {
        return tasks;
    }

    long faultCount() {
        return plan.faults.injections().size();
    }

    List<HeatMap> heatMaps() {
        return heatMaps.values().stream().flatMap(List::stream).toList();
    }

    /** Tells of each fault before it is counted. */
    void accept(FaultTask task, FaultTaskResult result, Runnable counting) throws IOException {
        Effects effects = new Effects(plan, result);
        for (int i = 0; i < task.getCount(); i++) {
            counting.run();
            effects.advance(plan.faults.injections().get(task.getFirst() + i));
            sites.add(
                    effects,
                    Tally.sum(places.stream().map(place -> place.add(effects)).toList()));
            for (ResultFiles files : resultFiles) {
                files.add(effects);
            }
        }
    }

    private void cutIntoTasks() {
        List<Injection> injections = plan.faults.injections();
        int first = 0;
        long elements = 0;
        for (int i = 0; i < injections.size(); i++) {
            progress.report("planning", i, injections.size());
            long perCta = Math.max(Injector.reach(injections.get(i)), 1)
                    * (long) plan.operands.tiling().blocksPerCta();
            elements += 1 + perCta * plan.meetings(injections.get(i)).size();
            if (elements >= ELEMENTS_A_TASK || i == injections.size() - 1) {
                tasks.add(FaultTask.newBuilder()
                        .setCampaign(name)
                        .setFirst(first)
                        .setCount(i + 1 - first)
                        .build());
                first = i + 1;
                elements = 0;
            }
        }
    }

    void startFiles(OutputFiles all) throws IOException {
        OutputFiles files = file -> all.create(label.isEmpty() ? file : label + "/" + file);
        if (plan.places.size() > MOST_PLACES_IN_FILES) {
            throw Problem.badInput(
                    "BAD_CAMPAIGN",
                    "Result files are written for " + MOST_PLACES_IN_FILES + " faulty SMs at most. Name fewer.");
        }
        Reservation.reserve(3L * Double.BYTES * plan.golden.length);
        ResultFiles.writeInputs(plan, experiment.inputs(), files);
        for (List<Arm> arms : plan.places) {
            Gpu gpu = arms.get(0).gpu();
            Sm sm = arms.get(0).sm();
            String gpuFolder = heatMaps.size() > 1 ? gpu.name().replaceAll("[^\\w-]", "_") + "/" : "";
            List<Sm> sms = experiment.faultySms(gpu);
            for (CtaScheduler scheduler : sm.equals(sms.get(0)) ? plan.schedulers : List.<CtaScheduler>of()) {
                TimedSchedule timeline = experiment.timeline(scheduler, gpu, 0);
                ScheduleFile.write(
                        timeline.schedule(), plan.operands.tiling(), gpuFolder + scheduler.fileName(), files);
            }
            String folder = gpuFolder + (sms.size() > 1 ? "sm-" + sm.cluster() + "-" + sm.index() + "/" : "");
            resultFiles.add(new ResultFiles(plan, arms, file -> files.create(folder + file)));
        }
    }

    /** Closes its files, and adds its results to those of the other parts. */
    void finish(CampaignResult.Builder result) throws IOException {
        for (ResultFiles finished : resultFiles) {
            finished.close();
        }
        Confidence confidence = plan.faults.confidence();
        result.setTitle(
                        result.getTitle().isEmpty()
                                ? Experiment.title(plan.operands)
                                : result.getTitle() + "; "
                                        + plan.operands.arithmetic().label())
                .setFaultCount(result.getFaultCount() + faultCount())
                .setRowCount(
                        result.getRowCount() + faultCount() * plan.places.size() * plan.schedulers.size() * plan.seeds)
                .setSeedCount(plan.seeds)
                .setConfidence(confidence.level());
        places.forEach(place -> place.describe(result, confidence));
        sites.describe(result, confidence, label.isEmpty() ? "" : label + ": ");
        if (plan.seeds == 1 && plan.schedulers.stream().anyMatch(CtaScheduler::isSeeded)) {
            experiment
                    .warnings()
                    .add(
                            "Each policy was drawn once, so the intervals hold for those schedules only. To compare policies, use --seeds 30.");
        }
        int fewestTurns = plan.places.stream()
                .flatMap(List::stream)
                .flatMap(arm -> arm.queues().stream())
                .mapToInt(queue -> queue.length)
                .min()
                .orElseThrow();
        if (fewestTurns == 0) {
            experiment.warnings().add("Some schedules put no CTA on the faulty SM. Their runs count as masked.");
        } else if (plan.faults.injections().stream()
                .flatMap(injection -> injection.faults().stream())
                .anyMatch(fault -> fault.turn() >= fewestTurns)) {
            experiment
                    .warnings()
                    .add("Some transient faults come after the faulty SM's last CTA. They count as masked.");
        }
    }
}
