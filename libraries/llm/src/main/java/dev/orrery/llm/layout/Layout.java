package dev.orrery.llm.layout;

import dev.orrery.llm.file.Keys;
import dev.orrery.llm.work.Degrees;
import dev.orrery.llm.work.Recompute;
import dev.orrery.llm.work.Sharding;
import dev.orrery.proto.graph.v1.TrainingLayout;
import java.util.List;
import java.util.stream.Collectors;

/**
 * How a step is cut up.
 *
 * @param layers the layers of each chunk, in the model's order, or none to share them evenly
 */
public record Layout(
        Degrees degrees,
        int virtualStages,
        boolean gpipe,
        List<Integer> layers,
        boolean sequenceParallel,
        Sharding sharding,
        Recompute recompute,
        int microBatch,
        long globalBatch) {

    public long microBatches() {
        return globalBatch / degrees.data() / microBatch;
    }

    public int chunks() {
        return degrees.pipeline() * virtualStages;
    }

    /** Where the layers do not divide, the outermost chunks have one fewer, as they also hold the head and embedding. */
    public int layersOf(int chunk, int allLayers) {
        if (!layers.isEmpty()) {
            return layers.get(chunk);
        }
        int most = (allLayers + chunks() - 1) / chunks();
        int turn = Math.min(2 * (chunks() - 1 - chunk), 2 * chunk + 1);
        return turn < most * chunks() - allLayers ? most - 1 : most;
    }

    public TrainingLayout toMessage() {
        String schedule = gpipe ? "gpipe" : virtualStages > 1 ? "interleaved" : "1f1b";
        TrainingLayout.Builder message = TrainingLayout.newBuilder()
                .setTensor(degrees.tensor())
                .setPipeline(degrees.pipeline())
                .setContext(degrees.context())
                .setData(degrees.data())
                .setExpert(degrees.expert())
                .setExpertTensor(degrees.expertTensor())
                .setVirtualStages(virtualStages)
                .setSequenceParallel(sequenceParallel)
                .setSharding(Keys.label(sharding))
                .setSchedule(schedule)
                .setRecompute(Keys.label(recompute))
                .setMicroBatch(microBatch)
                .setGlobalBatch(globalBatch)
                .setMicroBatchCount(microBatches())
                .addAllSettings(List.of(
                        "parallel.tensor=" + degrees.tensor(),
                        "parallel.pipeline=" + degrees.pipeline(),
                        "parallel.context=" + degrees.context(),
                        "parallel.data=" + degrees.data(),
                        "parallel.expert=" + degrees.expert(),
                        "parallel.expert_tensor=" + degrees.expertTensor(),
                        "parallel.virtual_stages=" + virtualStages,
                        "parallel.schedule=" + schedule,
                        "parallel.sequence_parallel=" + sequenceParallel,
                        "parallel.sharding=" + Keys.label(sharding),
                        "training.recompute=" + Keys.label(recompute),
                        "training.micro_batch=" + microBatch,
                        "training.global_batch=" + globalBatch));
        if (!layers.isEmpty()) {
            message.addSettings(
                    layers.stream().map(String::valueOf).collect(Collectors.joining(",", "parallel.layers=[", "]")));
        }
        return message.build();
    }
}
