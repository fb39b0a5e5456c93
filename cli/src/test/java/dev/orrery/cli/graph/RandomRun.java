package dev.orrery.cli.graph;

import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** An independent model of four GPUs and their hosts, which writes traces and knows what each microsecond went to. */
final class RandomRun {
    private static final class Rank {
        final int number;
        final KinetoTrace trace;
        final BitSet computing = new BitSet();
        final BitSet transferring = new BitSet();
        int host;
        int computeFree;
        int networkFree;

        Rank(int number, long clock) {
            this.number = number;
            trace = new KinetoTrace(clock);
        }
    }

    private final Random random;
    private final List<Rank> ranks;

    RandomRun(Random random) {
        this.random = random;
        long skew = random.nextBoolean() ? 0 : 3_000_000;
        ranks = List.of(new Rank(0, 0), new Rank(1, 0), new Rank(2, skew), new Rank(3, skew));
        int longestLaunch = 10 << random.nextInt(7);
        for (int turn = 0; turn < 40; turn++) {
            ranks.forEach(rank -> rank.host += random.nextInt(3, longestLaunch));
            switch (turn == 1 ? 0 : random.nextInt(9)) {
                case 0 -> meet(ranks, "ncclDevKernel", "allreduce");
                case 1 -> meet(ranks, "ncclKernel_AllGather_RING_LL", "");
                case 2 -> meet(ranks, "multimem_all_reduce_kernel", "");
                case 3 -> pairs().forEach(pair -> meet(pair, "ncclDevKernel", "reduce_scatter"));
                case 4 -> pairs().forEach(pair -> meet(pair, "ncclDevKernel_SendRecv", "send"));
                default -> ranks.forEach(this::compute);
            }
        }
    }

    KinetoTrace[] traces() {
        return ranks.stream().map(rank -> rank.trace).toArray(KinetoTrace[]::new);
    }

    double meanCompute() {
        return ranks.stream()
                .mapToInt(rank -> rank.computing.cardinality())
                .average()
                .orElseThrow();
    }

    double meanExposedTransfer() {
        return ranks.stream()
                .mapToLong(rank -> rank.transferring.stream()
                        .filter(time -> !rank.computing.get(time))
                        .count())
                .average()
                .orElseThrow();
    }

    private Stream<List<Rank>> pairs() {
        return Stream.of(0, 1).map(first -> List.of(ranks.get(first), ranks.get(first + 2)));
    }

    private void compute(Rank rank) {
        int start = Math.max(rank.host + random.nextInt(3, 9), rank.computeFree + random.nextInt(3));
        rank.computeFree = start + random.nextInt(5, 400);
        rank.trace.compute(rank.host, start, rank.computeFree);
        rank.computing.set(start, rank.computeFree);
    }

    /** The data moves once all have come. Without an operation, the kernels have no size and no group. */
    private void meet(List<Rank> members, String kernel, String operation) {
        int met = members.stream().mapToInt(RandomRun::arrival).max().orElseThrow();
        int end = met + random.nextInt(10, 300);
        boolean awaited = random.nextBoolean();
        for (Rank rank : members) {
            rank.trace.kernel(
                    kernel,
                    20,
                    rank.host,
                    arrival(rank),
                    end,
                    operation.isEmpty() ? "" : labels(rank, members, operation));
            rank.transferring.set(met, end);
            rank.networkFree = end;
            if (awaited) {
                rank.trace.waitForCollective(rank.host + 1);
                rank.computeFree = end;
            }
        }
    }

    private static int arrival(Rank rank) {
        return Math.max(rank.host + 5, Math.max(rank.computeFree, rank.networkFree));
    }

    private static String labels(Rank rank, List<Rank> members, String operation) {
        String own = !operation.equals("send")
                ? "\"" + operation + "\""
                : rank.number < 2
                        ? "\"send\", \"Dst Rank\": " + (rank.number + 2)
                        : "\"recv\", \"Src Rank\": " + (rank.number - 2);
        return ", \"In msg nelems\": 4096, \"dtype\": \"Float\", \"Process Group Ranks\": \""
                + members.stream().map(each -> each.number).toList() + "\", \"Collective name\": " + own;
    }
}
