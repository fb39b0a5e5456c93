package dev.orrery.llm.training;

import static dev.orrery.llm.training.Runs.TINY;
import static dev.orrery.llm.training.Runs.bytes;
import static dev.orrery.llm.training.Runs.plan;
import static dev.orrery.llm.training.Runs.refused;
import static dev.orrery.llm.training.Runs.total;
import static dev.orrery.llm.training.Runs.training;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.orrery.model.kernel.HostWork;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.graph.v1.StageMemory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways to save memory, time or traffic, each against its closed form. */
class TechniquesTest {
    private static final double H = 1024;
    private static final double TOKENS = 512;
    private static final double MATRICES = 8 * 12 * H * H;
    private static final double PARAMETERS = MATRICES + 8 * 2 * H;
    private static final String ONE = TINY + "parallel.data=1 training.global_batch=1 training.recompute=none ";
    private static final String MOE =
            TINY + "model.experts=64 model.active_experts=4 model.expert_ffn=256 parallel.data=32 parallel.expert=32"
                    + " training.global_batch=32 training.recompute=none training.routing=even ";

    private static StageMemory memory(String settings) {
        return plan(settings.strip()).getStages(0);
    }

    private static double flops(String settings) {
        return total(training(settings.strip()).generate(), Instruction::flops);
    }

    private static double onHost(String settings, HostWork.Kind kind) {
        Workload step = training(settings.strip()).generate();
        return total(step, each -> each.shape() instanceof HostWork work && work.kind() == kind ? work.amount() : 0)
                / step.rankCount();
    }

    /** What a rank hands to all-to-alls in groups of some size, for each token and layer, in copies of the token. */
    private static double copies(String settings, int members) {
        Workload step = training(settings.strip()).generate();
        return total(
                        step,
                        each -> each.name().equals("tokens")
                                        && each.groups().get(0).size() == members
                                ? each.bytesOut()
                                : 0)
                / step.rankCount()
                / (8 * 2 * TOKENS * H * 2);
    }

    @Test
    void torchtitanIsPlannedWithFsdpInAPipelineTooAndSumsGradientsInFp32() {
        assertThat(plan(TINY + "software=torchtitan parallel.pipeline=2 parallel.data=4")
                        .getDefaultsList())
                .contains("parallel.sharding=full", "training.gradient_dtype=fp32");
    }

    @Test
    void eagerExpertsPassOverTheirOutputsInFp32ToAddTheirBiases() {
        // A product, a sum, a join and a narrowing, for each element of the four rows of a token.
        double forward = 8 * 4 * TOKENS * H * (4 + (2 + 4 + 4) + (4 + 4) + (4 + 2));
        assertThat(biasBytes("model.biases=true")).isEqualTo(forward);
        assertThat(biasBytes("model.biases=true software.fuse_experts=true")).isZero();
        assertThat(biasBytes("model.biases=false")).isZero();
    }

    private static double biasBytes(String settings) {
        Workload step = training(MOE + settings).generate();
        return total(step, each -> each.name().equals("experts' biases") ? each.bytesIn() + each.bytesOut() : 0)
                / step.rankCount();
    }

    @Test
    void anOperatorThatIsRecomputedRunsAgainAndKeepsNothing() {
        // The first GEMM of the MLP has 4 h^2 weights and gives 4 h values of 2 bytes. One layer's come back at a time.
        String up = ONE + "training.recompute=[mlp_up]";
        assertThat(flops(up) - flops(ONE)).isEqualTo(8 * 2 * 4 * H * H * TOKENS);
        assertThat(memory(ONE).getActivationBytes() - memory(up).getActivationBytes())
                .isEqualTo(7 * 4 * H * 2 * TOKENS);
        assertThat(flops(up + " training.recompute_layers=3") - flops(ONE)).isEqualTo(3 * 2 * 4 * H * H * TOKENS);
        String gated = ONE + "model.mlp=swiglu model.ffn=2048 ";
        assertThat(flops(gated + "training.recompute=[gate]") - flops(gated)).isEqualTo(8 * 2 * 2 * H * H * TOKENS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"megatron-2021", "megatron-core", "fsdp2", "deepspeed", "torchtitan", "maxtext"})
    void underFullRecomputationALayerKeepsOnlyItsInput(String software) {
        for (String model : List.of(ONE, MOE, ONE + "training.lora.rank=8 ")) {
            for (String norm : List.of("rms", "layer")) {
                for (String dtype : List.of("bf16", "fp8")) {
                    for (int streams : List.of(1, 4)) {
                        String run = model + "training.recompute=full software=" + software + " model.norm=" + norm
                                + " training.dtype=" + dtype + " model.streams=" + streams + " model.layers=";
                        assertThat(memory(run + 9).getActivationBytes()
                                        - memory(run + 8).getActivationBytes())
                                .as(run)
                                .isEqualTo(streams * TOKENS * H * 2);
                    }
                }
            }
        }
    }

    @Test
    void fullRecomputationMayStopBeforeTheLastGemm() {
        String full = ONE + "training.recompute=full software.early_stop=";
        assertThat(flops(full + "false") - flops(full + "true")).isEqualTo(8 * 2 * 4 * H * H * TOKENS);
    }

    @Test
    void hybridShardingSumsOnlyShardsBetweenGroups() {
        String run = TINY
                + "training.dtype=fp16 parallel.data=16 training.global_batch=16 parallel.sharding=full parallel.shard=4";
        assertThat(bytes(run, Opcode.REDUCE_SCATTER, "gradients")).isEqualTo(2 * PARAMETERS);
        assertThat(bytes(run, Opcode.ALL_REDUCE, "gradient shards")).isEqualTo(2 * PARAMETERS / 4);
        // A master copy, two moments and a widened gradient.
        assertThat(memory(run).getOptimizerBytes()).isEqualTo(16 * PARAMETERS / 4);
        assertThat(plan(run).getLayout().getSettingsList()).contains("parallel.shard=4");
        refused(run + " parallel.shard=3", "parallel.shard", "2 and 4");
        refused(run + " parallel.sharding=none", "nothing is sharded");
    }

    @Test
    void offloadingMovesBytesToTheHostAndBack() {
        StageMemory optimizer = memory(ONE + "training.offload=optimizer");
        assertThat(optimizer.getOptimizerBytes()).isZero();
        assertThat(optimizer.getHostBytes()).isEqualTo(12 * PARAMETERS);
        assertThat(onHost(ONE + "training.offload=optimizer", HostWork.Kind.COPY))
                .isEqualTo((4 + 2) * PARAMETERS);
        // Under full recomputation a layer keeps only its input.
        String inputs = ONE + "training.recompute=full training.offload=activations training.offload_layers=5";
        assertThat(memory(inputs).getHostBytes()).isEqualTo(5 * TOKENS * H * 2);
        assertThat(onHost(inputs, HostWork.Kind.COPY)).isEqualTo(2 * 5 * TOKENS * H * 2);
        refused(ONE + "training.offload_layers=2", "training.offload");
    }

    /** Hu et al. (2021): an adapter has r (d + k) parameters. */
    @Test
    void loraTrainsOnlyItsAdapters() {
        String lora = ONE + "training.lora.rank=16 ";
        double adapters = 8 * 16 * (4 + 2 + 5 + 5) * H;
        assertThat(memory(lora).getGradientBytes()).isEqualTo(4 * adapters);
        assertThat(memory(lora).getOptimizerBytes()).isEqualTo(12 * adapters);
        assertThat(memory(lora + "training.lora.targets=attention").getGradientBytes())
                .isEqualTo(4 * 8 * 16 * (4 + 2) * H);
        assertThat(flops(lora) - flops(ONE)).isEqualTo(TOKENS * (6 * adapters - 2 * MATRICES));
        assertThat(bytes(
                        lora + "parallel.data=2 training.global_batch=2 parallel.sharding=none",
                        Opcode.ALL_REDUCE,
                        "gradients"))
                .isEqualTo(4 * adapters);
        // Dettmers et al. (2023): 4 bits, and 0.127 for the scales.
        assertThat(memory(lora + "training.lora.base=nf4").getWeightBytes() - 2 * adapters)
                .isCloseTo(MATRICES * 4.127 / 8, withinPercentage(0.1));
    }

    /** The expected counts are drawn here, token by token. */
    @Test
    void deepEpSendsATokenToEachNodeOnce() {
        assertThat(copies(MOE + "software.deepep=false", 32)).isEqualTo(4);
        for (int activeGroups : new int[] {8, 2}) {
            Random random = new Random(1);
            double nodes = 0;
            double ranks = 0;
            for (int token = 0; token < 20_000; token++) {
                List<Integer> groups =
                        new ArrayList<>(IntStream.range(0, 8).boxed().toList());
                Collections.shuffle(groups, random);
                List<Integer> open = new ArrayList<>(IntStream.range(0, 64)
                        .filter(expert -> groups.indexOf(expert / 8) < activeGroups)
                        .boxed()
                        .toList());
                Collections.shuffle(open, random);
                nodes += (double) open.stream()
                                .limit(4)
                                .map(expert -> expert / 16)
                                .distinct()
                                .count()
                        / 20_000;
                ranks += (double) open.stream()
                                .limit(4)
                                .map(expert -> expert / 2)
                                .distinct()
                                .count()
                        / 20_000;
            }
            String run = MOE + "model.expert_groups=8 model.active_groups=" + activeGroups;
            assertThat(copies(run, 4)).isCloseTo(nodes, withinPercentage(1));
            assertThat(copies(run, 8)).isCloseTo(ranks, withinPercentage(1));
        }
    }

    @Test
    void graphsAndCompilationSpareTheHost() {
        double eager = onHost(ONE, HostWork.Kind.LAUNCH);
        assertThat(onHost(ONE + "training.global_batch=3 training.micro_batch=1", HostWork.Kind.LAUNCH))
                .isEqualTo(3 * eager);
        assertThat(onHost(ONE + "software.compile=true", HostWork.Kind.LAUNCH)).isBetween(1.0, eager / 2);
        assertThat(onHost(ONE + "software.cuda_graphs=true", HostWork.Kind.LAUNCH))
                .isLessThan(eager / 2);
        // Experts whose rows are not known beforehand stay outside all but a graph of the whole step.
        String graphs = MOE + "software.cuda_graphs=true ";
        assertThat(onHost(graphs + "training.routing=random", HostWork.Kind.LAUNCH))
                .isGreaterThan(2 * onHost(graphs, HostWork.Kind.LAUNCH));
        assertThat(onHost(MOE + "training.routing=random software.step_graph=true", HostWork.Kind.LAUNCH))
                .isZero();
    }

    @Test
    void theRuntimeTakesItsShare() {
        String run = TINY + "parallel.tensor=2 parallel.data=2 training.global_batch=2 software.pack_memory=";
        assertThat(memory(run + "true").getRuntimeBytes()).isEqualTo(1200);
        StageMemory loose = memory(run + "false");
        assertThat(loose.getTotalBytes())
                .isEqualTo(loose.getWeightBytes()
                        + loose.getGradientBytes()
                        + loose.getOptimizerBytes()
                        + 1.5 * loose.getActivationBytes()
                        + 1200);
    }

    /** Zero-bubble holds p micro-batches on every stage. DualPipe holds p + 1, and the weights twice. */
    @Test
    void splitSchedulesHoldWhatTheirPapersSay() {
        String run = TINY
                + "parallel.pipeline=4 training.recompute=full training.micro_batch=1 training.global_batch=16 parallel.schedule=";
        List<StageMemory> plain = plan(run + "1f1b").getStagesList();
        double microBatch = 2 * TOKENS * H * 2;
        double first = plain.get(0).getActivationBytes();
        assertThat(plan(run + "zero-bubble").getStagesList()).allMatch(stage -> stage.getActivationBytes() == first);
        assertThat(plan(run + "dualpipe").getStagesList())
                .allMatch(stage -> stage.getActivationBytes() == first + microBatch
                        && stage.getWeightBytes() == 2 * plain.get(0).getWeightBytes());
        for (String schedule : List.of("zero-bubble", "dualpipe")) {
            assertThat(flops(run + schedule)).isEqualTo(flops(run + "1f1b"));
        }
        refused(run + "dualpipe training.global_batch=6", "two for each stage", "from 8");
        refused(run + "dualpipe parallel.pipeline=3", "even number of stages");
        refused(run + "zero-bubble parallel.virtual_stages=2", "zero-bubble needs 1");
    }
}
