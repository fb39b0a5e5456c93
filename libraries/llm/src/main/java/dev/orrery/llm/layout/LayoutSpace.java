package dev.orrery.llm.layout;

import dev.orrery.llm.block.Model;
import dev.orrery.llm.work.Degrees;
import dev.orrery.llm.work.Operator;
import dev.orrery.llm.work.Recompute;
import dev.orrery.llm.work.Sharding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The layouts that the user's keys leave open, in the order in which omitted keys are filled. */
record LayoutSpace(Recipe recipe, LayoutConstraints given, LayoutRules rules, int domain) {
    /** The batch of most large pre-training runs. */
    private static final long STEP_TOKENS = 1 << 22;
    /** Beyond so many tokens, a larger micro-batch makes no kernel faster. */
    private static final int MICRO_BATCH_TOKENS = 1 << 14;
    /** Context parallelism is considered only while it leaves a rank so many tokens of a sequence. */
    private static final int LEAST_CONTEXT_TOKENS = 4096;
    /** A chosen interleaving leaves at most so many chunks a layer short. */
    private static final int SHORT_CHUNKS = 3;

    /** Every split of so many ranks that the model allows. */
    List<Degrees> degrees(int ranks) {
        List<Degrees> all = new ArrayList<>();
        Model model = recipe.model();
        for (int tensor : divisors(given.tensor(), ranks, LayoutRules.MOST_TENSOR)) {
            if (rules.ofModel(tensor, 1, 1, 1).isPresent()) {
                continue;
            }
            for (int pipeline :
                    divisors(given.pipeline(), ranks / tensor, model.layers().size())) {
                int rest = ranks / tensor / pipeline;
                for (int context : divisors(given.context(), rest, recipe.sequence() / LEAST_CONTEXT_TOKENS)) {
                    for (int expert : divisors(given.expert(), ranks / pipeline, rules.experts)) {
                        if (given.data().orElse(rest / context) == rest / context
                                && rules.ofModel(tensor, pipeline, context, expert)
                                        .isEmpty()) {
                            all.add(given.degrees(tensor, pipeline, context, rest / context, expert, domain));
                        }
                    }
                }
            }
        }
        return all;
    }

    /** The batch for so many ranks, which does not depend on the layout: 4 Mi tokens, or a sequence for 8 ranks. */
    long batch(int ranks) {
        // An expert sees only its share of the tokens, so such models train with larger batches.
        long tokens = STEP_TOKENS
                * recipe.model()
                        .experts()
                        .map(experts -> Math.min(16, experts.count() / experts.active()))
                        .orElse(1);
        long batch = ranks / Integer.lowestOneBit(ranks);
        while (batch * recipe.sequence() < tokens || 8 * batch < ranks) {
            batch *= 2;
        }
        return given.globalBatch().orElse(batch);
    }

    /** That batch, rounded up if need be to whole rounds of micro-batches. */
    long batch(Degrees degrees) {
        long round = (long) degrees.data()
                * degrees.pipeline()
                * given.microBatch().orElse(1)
                * (given.wants("dualpipe") ? 2 : 1);
        return given.globalBatch().orElse((batch(degrees.ranks()) + round - 1) / round * round);
    }

    /**
     * The layouts with some degrees, valid or not, the preferred first: the least recomputation, then the least
     * sharding, the largest micro-batch and the deepest interleaving.
     *
     * @param wide whether to go beyond what the rule for omitted keys would choose
     */
    List<Layout> variants(Degrees degrees, long batch, boolean wide) {
        boolean sequenceParallel = given.sequenceParallel()
                .orElse(degrees.tensor() > 1
                        && (rules.experts > 0
                                || (recipe.software().sequenceParallel()
                                        && recipe.sequence() % (degrees.tensor() * degrees.context()) == 0)));
        List<Integer> depths = depths(degrees);
        List<Integer> microBatches = microBatches(degrees, batch, wide);
        List<Layout> all = new ArrayList<>();
        for (Recompute recompute : recomputes()) {
            for (Sharding sharding : shardings(degrees)) {
                for (int microBatch : microBatches) {
                    for (int depth : depths) {
                        all.add(new Layout(
                                degrees,
                                depth,
                                given.family(),
                                given.layers(),
                                sequenceParallel,
                                sharding,
                                recompute,
                                microBatch,
                                batch));
                    }
                }
            }
        }
        return all;
    }

    /** Flash attention keeps no scores, so recomputing only those saves nothing. */
    private List<Recompute> recomputes() {
        return given.recompute()
                .map(List::of)
                .orElse(
                        recipe.flash()
                                        && recipe.software().selective().has(Operator.SCORES)
                                        && !recipe.software().selective().has(Operator.ATTENTION)
                                ? List.of(Recompute.NONE, Recompute.FULL)
                                : List.of(Recompute.NONE, recipe.software().selective(), Recompute.FULL));
    }

    private List<Sharding> shardings(Degrees degrees) {
        Sharding usual = recipe.software().sharding();
        Sharding deeper = degrees.pipeline() == 1 ? Sharding.FULL : Sharding.GRADIENTS;
        return given.sharding()
                .map(List::of)
                .orElse(
                        usual == Sharding.OPTIMIZER
                                        && degrees.shard() > 1
                                        && !given.family().splitsBackward()
                                ? List.of(usual, deeper)
                                : List.of(usual));
    }

    private List<Integer> microBatches(Degrees degrees, long batch, boolean wide) {
        long most =
                degrees.pipeline() > 1 && !wide ? 1 : (long) MICRO_BATCH_TOKENS * degrees.context() / recipe.sequence();
        return given.microBatch()
                .map(List::of)
                .orElseGet(() -> Stream.iterate(Integer.highestOneBit((int) Math.max(1, most)), n -> n >= 1, n -> n / 2)
                        .filter(n -> n == 1 || batch % ((long) n * degrees.data()) == 0)
                        .toList());
    }

    private List<Integer> depths(Degrees degrees) {
        int stages = degrees.pipeline();
        int layers = recipe.model().layers().size();
        if (given.virtualStages().isPresent()) {
            return List.of(given.virtualStages().get());
        } else if (!given.layers().isEmpty()) {
            return List.of(Math.max(1, given.layers().size() / stages));
        } else if (given.schedule().filter(name -> !name.equals("interleaved")).isPresent() || stages == 1) {
            return List.of(given.wants("interleaved") ? 2 : 1);
        }
        List<Integer> depths = IntStream.iterate(
                        (layers % stages == 0 ? layers : rules.mostChunks()) / stages,
                        depth -> depth > 1,
                        depth -> depth - 1)
                .filter(depth -> Math.floorMod(-layers, depth * stages) <= SHORT_CHUNKS)
                .boxed()
                .toList();
        if (given.wants("interleaved")) {
            return depths.isEmpty() ? List.of(2) : depths;
        }
        return Stream.concat(depths.stream(), Stream.of(1)).toList();
    }

    private int[] divisors(Optional<Integer> wish, int whole, int most) {
        int largest = recipe.software().splitsModel() ? Math.max(1, Math.min(whole, most)) : 1;
        return wish.map(IntStream::of)
                .orElseGet(() -> IntStream.rangeClosed(1, largest))
                .filter(value -> whole % value == 0)
                .toArray();
    }
}
