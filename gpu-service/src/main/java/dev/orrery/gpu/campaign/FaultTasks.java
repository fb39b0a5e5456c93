package dev.orrery.gpu.campaign;

import com.google.protobuf.Parser;
import dev.orrery.gpu.fault.Injection;
import dev.orrery.gpu.fault.Injector;
import dev.orrery.gpu.gemm.HalfKernel;
import dev.orrery.gpu.gemm.ScalarKernel;
import dev.orrery.gpu.setup.Experiment;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.gpu.v1.CampaignOptions;
import dev.orrery.proto.gpu.v1.FaultTask;
import dev.orrery.proto.gpu.v1.FaultTaskResult;
import dev.orrery.workers.Fetched;
import dev.orrery.workers.TaskKind;
import dev.orrery.workers.WorkerDevice;
import java.io.IOException;
import java.util.function.BiFunction;

/** The arithmetic of a campaign, as tasks. A task names its campaign, and a worker finds the plan by that name. */
public final class FaultTasks implements TaskKind<FaultTask, FaultTaskResult> {
    /** Finds a campaign by its name. Its files last until the reader returns. */
    public interface Source {
        <P> P read(String name, BiFunction<Experiment, CampaignOptions, P> reader) throws IOException;
    }

    private final BiFunction<String, WorkerDevice, Plan> plans;

    FaultTasks(BiFunction<String, WorkerDevice, Plan> plans) {
        this.plans = plans;
    }

    /** For a worker, which makes each campaign's plan once, with its own kernel. */
    public static FaultTasks fetching(Source source) {
        Fetched<String, Plan> known = new Fetched<>();
        return new FaultTasks((name, device) -> known.get(name, () -> fetch(source, name, device)));
    }

    private static Plan fetch(Source source, String name, WorkerDevice device) throws IOException {
        int end = name.indexOf(Campaign.PART);
        return source.read(
                end < 0 ? name : name.substring(0, end),
                (whole, options) -> new Plan(
                        end < 0 ? whole.withoutOwnDpus() : whole.onGpusWith(name.substring(end + 1)),
                        options,
                        device.vector() ? HalfKernel.best() : new ScalarKernel()));
    }

    @Override
    public String name() {
        return "gpu.faults.v1";
    }

    @Override
    public Parser<FaultTask> taskParser() {
        return FaultTask.parser();
    }

    @Override
    public Parser<FaultTaskResult> resultParser() {
        return FaultTaskResult.parser();
    }

    @Override
    public FaultTaskResult run(FaultTask task, WorkerDevice device, Progress progress) {
        Plan plan = plans.apply(task.getCampaign(), device);
        Injector injector = new Injector(plan.operands);
        FaultTaskResult.Builder result = FaultTaskResult.newBuilder();
        for (Injection injection :
                plan.faults.injections().subList(task.getFirst(), task.getFirst() + task.getCount())) {
            for (Plan.Meeting meeting : plan.meetings(injection)) {
                progress.report("injecting", 0, 0);
                int before = result.getIndicesCount();
                injector.run(injection, meeting.cta(), meeting.turn(), (index, pattern) -> {
                    if (pattern != plan.golden[index]) {
                        result.addIndices(index).addPatterns(pattern);
                    }
                });
                result.addCounts(result.getIndicesCount() - before);
            }
        }
        return result.build();
    }
}
