package dev.orrery.llm.training;

import dev.orrery.llm.block.Block;
import dev.orrery.llm.block.Model;
import dev.orrery.llm.file.Measured;
import dev.orrery.llm.file.ModelFile;
import dev.orrery.llm.file.TrainingFile;
import dev.orrery.llm.layout.Checkpoints;
import dev.orrery.llm.layout.Device;
import dev.orrery.llm.layout.Layout;
import dev.orrery.llm.layout.LayoutConstraints;
import dev.orrery.llm.layout.Memory;
import dev.orrery.llm.layout.Planner;
import dev.orrery.llm.layout.Recipe;
import dev.orrery.llm.layout.Schedule;
import dev.orrery.llm.layout.Stages;
import dev.orrery.llm.layout.StepEstimate;
import dev.orrery.llm.layout.Target;
import dev.orrery.llm.work.Lora;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.kernel.Routing;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Program;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.graph.v1.CheckpointPlan;
import dev.orrery.proto.graph.v1.LayoutCandidate;
import dev.orrery.proto.graph.v1.PlanTrainingResponse;
import dev.orrery.proto.graph.v1.TrainingLayout;
import dev.orrery.proto.graph.v1.TrainingPlan;
import dev.orrery.proto.graph.v1.TrainingSpec;
import dev.orrery.proto.graph.v1.TrainingTarget;
import dev.orrery.proto.type.v1.FileChunk;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A training run as the user describes it, for one machine. It can be planned, varied or turned into a workload. */
public final class Training {
    private final Warnings warnings = new Warnings();
    private final List<String> defaults = new ArrayList<>();
    private final Config keys;
    private final Target target;
    private final boolean targetAssumed;
    private final Recipe recipe;
    private final CheckpointPlan checkpoint;
    private final Planner planner;
    private final Progress progress;
    private @Nullable Stages chosen;

    /** The file is a training file or a {@code config.json}; the model file is one that the key {@code model} names. */
    public Training(
            @Nullable InputFile file,
            @Nullable InputFile modelFile,
            List<String> settings,
            TrainingTarget machine,
            Device device,
            Progress progress) {
        this("", file, modelFile, settings, machine, device, progress);
    }

    private Training(
            String model,
            @Nullable InputFile file,
            @Nullable InputFile modelFile,
            List<String> settings,
            TrainingTarget machine,
            Device device,
            Progress progress) {
        TrainingFile read = TrainingFile.read(model, file, modelFile, settings, machine, warnings);
        this.progress = progress;
        keys = read.keys();
        defaults.addAll(read.defaults());
        target = Target.of(machine, device);
        targetAssumed = machine.getMemoryBytes() == 0;
        var unused = measured();
        recipe = Recipe.read(read, target, defaults);
        checkpoint = Checkpoints.read(keys.section("checkpoint"));
        planner = new Planner(recipe, LayoutConstraints.read(keys, read.software()), target, progress);
    }

    /** As a request gives it. */
    public static Training of(
            TrainingSpec spec,
            Function<FileChunk, InputFile> files,
            TrainingTarget machine,
            Device device,
            Progress progress) {
        return new Training(
                spec.getModel(),
                spec.hasFile() ? files.apply(spec.getFile()) : null,
                spec.hasModelFile() ? files.apply(spec.getModelFile()) : null,
                spec.getSettingsList(),
                machine,
                device,
                progress);
    }

    public PlanTrainingResponse plan() {
        TrainingPlan plan = describe(chosen());
        return PlanTrainingResponse.newBuilder()
                .setPlan(plan)
                .setFits(plan.getPeakMemoryBytes() <= target.memoryBytes())
                .addAllWarnings(warnings.toList())
                .build();
    }

    public List<LayoutCandidate> layouts(boolean oversized) {
        return planner.all(oversized);
    }

    /** A closed-form estimate of the step on another device, which follows a change of chip as the simulation does. */
    public double roughSeconds(Device device) {
        return new StepEstimate(chosen(), target.with(device)).seconds();
    }

    /** Whether the run's own keys fix its count of ranks. */
    public boolean statesSize() {
        return keys.find("ranks")
                .or(() -> keys.section("parallel").find("data"))
                .isPresent();
    }

    /** Whether another has the same recipe and layout. */
    public boolean isSameRun(Training other) {
        return recipe.equals(other.recipe) && chosen().layout.equals(other.chosen().layout);
    }

    /** The fullest stage's memory on another device. */
    public double peakBytes(Device device) {
        return new Memory(chosen(), device).peak();
    }

    /** What the file says that the run took. */
    public Optional<Measured> measured() {
        return keys.find("measured").map(Measured::read);
    }

    /** One step, with a program for each stage. */
    public Workload generate() {
        Stages stages = chosen();
        TrainingPlan plan = describe(stages);
        Instructions instructions = new Instructions(stages, progress);
        ChunkCode code = new ChunkCode(stages, instructions);
        List<Program> programs = new ArrayList<>();
        long written = 0;
        int size = stages.layout.degrees().stageRanks();
        for (int stage = 0; stage < stages.count(); stage++) {

            Subroutine step = stages.layout.schedule().splitsBackward()
                    ? new SplitStageProgram(stages, stage, instructions, code).write()
                    : new StageProgram(stages, stage, instructions, code).write();
            written += step.instructions().size();
            Limit.INSTRUCTIONS.check(written, "A step of " + Units.count(stages.layout.chunks(), "chunk"));
            programs.add(new Program("stage " + stage, step, IntList.range(stage * size, (stage + 1) * size), false));
        }
        progress.report("writing the step", 0, 0);
        return new Workload(
                recipe.model().name(),
                plan.getRankCount(),
                programs,
                warnings.toList(),
                Map.of(TrainingAttribute.KEY, TrainingAttribute.of(plan)));
    }

    /** The recipe, with the layout that was given or chosen. */
    public Stages chosen() {
        chosen = chosen == null ? planner.choose() : chosen;
        return chosen;
    }

    private TrainingPlan describe(Stages stages) {
        Model model = recipe.model();
        TrainingLayout layout = stages.layout.toMessage();
        // Frozen weights have no gradient of their own, which is one GEMM in three.
        double spared = recipe.lora().isPresent() ? model.weightFlopsPerToken() / 3 : 0;
        Memory memory = new Memory(stages, target.device());
        List<String> filled = layout.getSettingsList().stream()
                .filter(setting -> {
                    String[] path = setting.split("[.=]", 3);
                    return keys.section(path[0]).find(path[1]).isEmpty();
                })
                .toList();
        warn(filled, stages.layout);
        return TrainingPlan.newBuilder()
                .setModel(model.name())
                .setSoftware(recipe.software().name())
                .setDtype(recipe.dtype().label())
                .setSequence(recipe.sequence())
                .setLayout(layout)
                .setRankCount(stages.layout.degrees().ranks())
                .setParameterCount((long) model.parameters())
                .setActiveParameterCount((long) model.activeParameters())
                .setTokenCount(layout.getGlobalBatch() * recipe.sequence())
                .setWeightFlopsPerToken(model.weightFlopsPerToken() - spared)
                .setFlopsPerToken(model.flopsPerToken(recipe.sequence()) - spared)
                .addAllStages(
                        IntStream.range(0, stages.count()).mapToObj(memory::of).toList())
                .setPeakMemoryBytes(memory.peak())
                .addAllDefaults(defaults)
                .addAllDefaults(filled)
                .addAllUnmeasured(unmeasured(stages.layout))
                .setCheckpoint(Checkpoints.sized(checkpoint, stages))
                .build();
    }

    private List<String> unmeasured(Layout layout) {
        List<String> all = new ArrayList<>();
        if (layout.schedule().splitsBackward()) {
            all.add("the " + layout.schedule().label + " schedule");
        }
        if (recipe.offloadsOptimizer()) {
            all.add("an offloaded optimizer");
        }
        if (recipe.lora().filter(Lora::quantised).isPresent()) {
            all.add("QLoRA");
        }
        if (recipe.load().routing() == Routing.SKEWED
                || recipe.load().imbalance().isPresent()) {
            all.add("uneven experts");
        }
        if (List.of(NumberType.FP8_BLOCK, NumberType.MXFP4).contains(recipe.dtype())
                || recipe.dtype().bytes() > 2) {
            all.add(recipe.dtype().label());
        }
        if (recipe.software().name().equals("deepspeed")) {
            all.add("DeepSpeed");
        }
        return all;
    }

    private void warn(List<String> filled, Layout layout) {
        if (layout.recompute().isFull()
                && layout.schedule() != Schedule.DUALPIPE
                && keys.section("software")
                        .find("overlap_experts")
                        .filter(Config::flag)
                        .isPresent()) {
            warnings.add("Megatron-Core refuses software.overlap_experts with full recomputation, so it is off.");
        }

        ModelFile.weightsOf(keys.get("model"))
                .filter(type -> defaults.stream().anyMatch(key -> key.startsWith("training.dtype=")))
                .ifPresent(type -> warnings.add("The checkpoint's weights are " + type + ", but it is trained in "
                        + recipe.dtype().label() + ". Set training.dtype for another."));
        if (recipe.model().blocks().stream().anyMatch(Block::isUnchecked)) {
            warnings.add("No measured kernel checks the time of this model's sparse or compressed attention.");
        }
        if (targetAssumed && filled.stream().anyMatch(key -> key.matches(".*\\.(recompute|micro_batch|sharding)=.*"))) {
            warnings.add("No machine was given, so the layout's omitted keys were chosen for nodes of 8 devices with "
                    + Units.bytes(target.memoryBytes()) + " each.");
        }
        if (recipe.model().experts().isPresent()
                && recipe.load().imbalance().isEmpty()
                && keys.section("training").find("routing").isEmpty()) {
            warnings.add(
                    "All experts are taken to be equally popular. If they are not, set training.routing to skewed, or training.expert_imbalance to the busiest rank's load over the mean.");
        }
    }
}
