package dev.orrery.model.schedule;

import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.proto.translator.v1.Steps;
import java.util.Collections;
import java.util.List;

/** Maps collectives and schedules to and from the translator's messages. */
public final class ScheduleMessages {
    private ScheduleMessages() {}

    public static dev.orrery.proto.translator.v1.Collective toMessage(Collective collective) {
        Layout layout = collective.layout();
        var message = dev.orrery.proto.translator.v1.Collective.newBuilder()
                .setOpcode(collective.opcode().label())
                .setSizeBytes(collective.bytes());
        message.getLayoutBuilder()
                .addAllDomainSizes(layout.domainSizes().boxed())
                .addAllDimensions(layout.dimensions().boxed())
                .setRoot(layout.root())
                .setInnerBytesPerSecond(layout.innerRate())
                .setOuterBytesPerSecond(layout.outerRate())
                .setInnerLatencySeconds(layout.innerLatency())
                .setOuterLatencySeconds(layout.outerLatency())
                .addAllHopLatencySeconds(layout.hopLatencies())
                .setSwitchReduces(layout.switchReduces())
                .setFullMesh(layout.fullMesh());
        return message.build();
    }

    public static Collective read(dev.orrery.proto.translator.v1.Collective message) {
        var layout = message.getLayout();
        return new Collective(
                Opcode.named(message.getOpcode()),
                message.getSizeBytes(),
                new Layout(
                        IntList.copyOf(layout.getDomainSizesList()),
                        IntList.copyOf(layout.getDimensionsList()),
                        layout.getRoot(),
                        layout.getInnerBytesPerSecond(),
                        layout.getOuterBytesPerSecond(),
                        layout.getInnerLatencySeconds(),
                        layout.getHopLatencySecondsCount() > 0
                                ? layout.getHopLatencySecondsList()
                                : Collections.nCopies(layout.getDomainSizesCount(), layout.getOuterLatencySeconds()),
                        layout.getSwitchReduces(),
                        layout.getFullMesh()));
    }

    public static dev.orrery.proto.translator.v1.Schedule toMessage(Schedule schedule) {
        return dev.orrery.proto.translator.v1.Schedule.newBuilder()
                .setAlgorithm(schedule.algorithm())
                .setKeepsOrder(schedule.keepsOrder())
                .setInnerEfficiency(schedule.innerEfficiency())
                .setOuterEfficiency(schedule.outerEfficiency())
                .setStep(stepMessage(schedule.step()))
                .build();
    }

    public static Schedule read(dev.orrery.proto.translator.v1.Schedule message) {
        return new Schedule(
                message.getAlgorithm(),
                message.getKeepsOrder(),
                message.getInnerEfficiency(),
                message.getOuterEfficiency(),
                step(message.getStep()));
    }

    private static dev.orrery.proto.translator.v1.Step stepMessage(Step step) {
        var message = dev.orrery.proto.translator.v1.Step.newBuilder();
        if (step instanceof Step.Sequence sequence) {
            message.setSequence(stepsMessage(sequence.steps()));
        } else if (step instanceof Step.Parallel parallel) {
            message.setParallel(stepsMessage(parallel.steps()));
        } else if (step instanceof Step.Repeat repeat) {
            message.getRepeatBuilder().setCount(repeat.count()).setBody(stepMessage(repeat.body()));
        } else if (step instanceof Step.Pipeline pipeline) {
            message.getPipelineBuilder()
                    .setFillSeconds(pipeline.fillSeconds())
                    .setLeastSeconds(pipeline.leastSeconds())
                    .setBody(stepMessage(pipeline.body()));
        } else if (step instanceof Step.Reduce reduce) {
            message.setReduceShare(reduce.share());
        } else if (step instanceof Step.Delay delay) {
            message.setDelaySeconds(delay.seconds());
        } else {
            Step.Transfer transfer = (Step.Transfer) step;
            Pieces pieces = transfer.pieces();
            var fields = message.getTransferBuilder()
                    .setWidth(transfer.width())
                    .setPattern(Names.normalise(transfer.pattern().name()))
                    .setCombines(transfer.combines())
                    .setOwner(Names.normalise(pieces.owner().name()))
                    .setLag(pieces.lag())
                    .addAllDigits(pieces.digits().boxed())
                    .setSlice(pieces.slice())
                    .setSliceCount(pieces.sliceCount());
            for (int i = 0; i < transfer.lanes().size(); i++) {
                fields.addLanes(transfer.lanes().get(i));
            }
        }
        return message.build();
    }

    private static Steps stepsMessage(List<Step> steps) {
        Steps.Builder message = Steps.newBuilder();
        steps.forEach(step -> message.addSteps(stepMessage(step)));
        return message.build();
    }

    private static Step step(dev.orrery.proto.translator.v1.Step message) {
        return switch (message.getKindCase()) {
            case SEQUENCE -> new Step.Sequence(steps(message.getSequence()));
            case PARALLEL -> new Step.Parallel(steps(message.getParallel()));
            case REPEAT ->
                new Step.Repeat(
                        message.getRepeat().getCount(), step(message.getRepeat().getBody()));
            case PIPELINE -> {
                var pipeline = message.getPipeline();
                yield new Step.Pipeline(
                        pipeline.getFillSeconds(), pipeline.getLeastSeconds(), step(pipeline.getBody()));
            }
            case TRANSFER -> transfer(message.getTransfer());
            case REDUCE_SHARE -> new Step.Reduce(message.getReduceShare());
            case DELAY_SECONDS -> new Step.Delay(message.getDelaySeconds());
            case KIND_NOT_SET ->
                throw new Problem(
                        Problem.Kind.INTERNAL,
                        "UNKNOWN_STEP",
                        "The translator sent a step that this release does not know. Run one release of every service.");
        };
    }

    private static List<Step> steps(Steps message) {
        return message.getStepsList().stream().map(ScheduleMessages::step).toList();
    }

    private static Step transfer(dev.orrery.proto.translator.v1.Transfer message) {
        Pieces pieces = new Pieces(
                Names.choose("owner", message.getOwner(), List.of(Pieces.Owner.values()), Enum::name),
                message.getLag(),
                IntList.copyOf(message.getDigitsList()),
                message.getSlice(),
                message.getSliceCount());
        return new Step.Transfer(
                IntList.copyOf(message.getLanesList()),
                message.getWidth(),
                Names.choose("pattern", message.getPattern(), List.of(Step.Pattern.values()), Enum::name),
                pieces,
                message.getCombines());
    }
}
