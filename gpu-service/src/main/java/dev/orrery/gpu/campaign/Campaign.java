package dev.orrery.gpu.campaign;

import dev.orrery.gpu.fault.Injection;
import dev.orrery.gpu.fault.Injector;
import dev.orrery.gpu.gemm.HalfKernel;
import dev.orrery.gpu.gemm.Tiling;
import dev.orrery.gpu.report.CampaignPage;
import dev.orrery.gpu.report.HeatMap;
import dev.orrery.gpu.schedule.Gpu;
import dev.orrery.gpu.schedule.ScheduleFile;
import dev.orrery.gpu.schedule.Scheduler;
import dev.orrery.gpu.schedule.Sm;
import dev.orrery.gpu.schedule.Timeline;
import dev.orrery.gpu.setup.Experiment;
import dev.orrery.model.file.OutputFiles;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.gpu.v1.CampaignOptions;
import dev.orrery.proto.gpu.v1.CampaignResult;
import dev.orrery.proto.gpu.v1.FaultTask;
import dev.orrery.proto.gpu.v1.FaultTaskResult;
import dev.orrery.proto.worker.v1.JournalEntry;
import dev.orrery.workers.DeviceShares;
import dev.orrery.workers.Job;
import dev.orrery.workers.Journal;
import dev.orrery.workers.Workers;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs a fault campaign. Workers compute each fault's elements once; this selects them by schedule, and counts. */
public final class Campaign implements Job<FaultTask, FaultTaskResult> {
    /** Keeps a task's result to a few hundred kilobytes. */
    private static final int ELEMENTS_A_TASK = 1 << 15;

    private static final int MOST_PLACES_IN_FILES = 200;

    private final String name;
    private final Experiment experiment;
    private final CampaignOptions options;
    private final Plan plan;
    private final List<FaultTask> tasks = new ArrayList<>();
    private final Map<Gpu, List<HeatMap>> heatMaps = new LinkedHashMap<>();
    private final List<PlaceTally> places = new ArrayList<>();
    private final List<ResultFiles> resultFiles = new ArrayList<>();
    private final SiteTally sites;
    private final Progress progress;
    private final DeviceShares devices = new DeviceShares();
    private int issued;
    private int counted;

    public Campaign(String name, Experiment experiment, CampaignOptions options) {
        this.name = name;
        this.experiment = experiment;
        this.options = options;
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

    /** Several of the files are open at once. */
    public CampaignResult.Builder run(Workers workers, Journal journal, OutputFiles files) throws IOException {
        if (options.getWriteFiles()) {
            startFiles(files);
        }
        workers.run(new FaultTasks((campaign, device) -> plan), this, journal, (stage, done, total) -> {
            if (stage.equals(name)) {
                report();
            } else {
                progress.report(stage, done, total);
            }
        });
        for (ResultFiles finished : resultFiles) {
            finished.close();
        }
        CampaignResult.Builder result = describe();
        if (options.getWriteReport()) {
            try (Writer out = new OutputStreamWriter(files.create("report.html"), StandardCharsets.UTF_8)) {
                out.write(CampaignPage.of(
                        result.build(),
                        heatMaps.values().stream().flatMap(List::stream).toList()));
            }
        }
        return workers.isRemote() ? result.addAllDevices(devices.toList()) : result;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public int window() {
        return experiment.window();
    }

    @Override
    public long total() {
        return tasks.size();
    }

    @Override
    public Optional<FaultTask> next() {
        return issued < tasks.size() ? Optional.of(tasks.get(issued++)) : Optional.empty();
    }

    @Override
    public void accept(FaultTask task, FaultTaskResult result, JournalEntry entry) throws IOException {
        devices.add(entry);
        Effects effects = new Effects(plan, result);
        for (int i = 0; i < task.getCount(); i++, counted++) {
            report();
            effects.advance(plan.faults.injections().get(task.getFirst() + i));
            sites.add(
                    effects.injection(),
                    Tally.sum(places.stream().map(place -> place.add(effects)).toList()));
            for (ResultFiles files : resultFiles) {
                files.add(effects);
            }
        }
    }

    private void report() {
        progress.report("injecting faults", counted, plan.faults.injections().size());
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

    private void startFiles(OutputFiles files) throws IOException {
        if (plan.places.size() > MOST_PLACES_IN_FILES) {
            throw Problem.badInput(
                    "BAD_CAMPAIGN",
                    "Result files are written for " + MOST_PLACES_IN_FILES + " faulty SMs at most. Name fewer.");
        }
        progress.claim(3L * Double.BYTES * plan.golden.length);
        ResultFiles.writeInputs(plan, experiment.inputs(), files);
        for (List<Arm> arms : plan.places) {
            Gpu gpu = arms.get(0).gpu();
            Sm sm = arms.get(0).sm();
            String gpuFolder = heatMaps.size() > 1 ? gpu.name().replaceAll("[^\\w-]", "_") + "/" : "";
            List<Sm> sms = experiment.faultySms(gpu);
            for (Scheduler scheduler : sm.equals(sms.get(0)) ? plan.schedulers : List.<Scheduler>of()) {
                Timeline timeline = experiment.timeline(scheduler, gpu, 0);
                ScheduleFile.write(
                        timeline.schedule(), plan.operands.tiling(), gpuFolder + scheduler.fileName(), files);
            }
            String folder = gpuFolder + (sms.size() > 1 ? "sm-" + sm.cluster() + "-" + sm.index() + "/" : "");
            resultFiles.add(new ResultFiles(plan, arms, file -> files.create(folder + file)));
        }
    }

    private CampaignResult.Builder describe() {
        Confidence confidence = plan.faults.confidence();
        long faults = plan.faults.injections().size();
        CampaignResult.Builder result = CampaignResult.newBuilder()
                .setTitle(Experiment.title(plan.operands))
                .setFaultCount(faults)
                .setRowCount(faults * plan.places.size() * plan.schedulers.size() * plan.seeds)
                .setSeedCount(plan.seeds)
                .setConfidence(confidence.level());
        places.forEach(place -> place.describe(result, confidence));
        sites.describe(result, confidence);
        if (plan.seeds == 1 && plan.schedulers.stream().anyMatch(Scheduler::isSeeded)) {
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
        return result.addAllWarnings(experiment.warnings().toList());
    }
}
