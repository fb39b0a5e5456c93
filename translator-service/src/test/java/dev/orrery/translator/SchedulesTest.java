package dev.orrery.translator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.model.problem.Warnings;
import dev.orrery.model.schedule.Collective;
import dev.orrery.model.schedule.Layout;
import dev.orrery.model.schedule.Library;
import dev.orrery.model.schedule.Pieces;
import dev.orrery.model.schedule.Schedule;
import dev.orrery.model.schedule.ScheduleMessages;
import dev.orrery.model.schedule.Step;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.translator.algorithm.Algorithm;
import dev.orrery.translator.catalogue.Algorithms;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Follows the data through every schedule, and checks who ends with what. */
class SchedulesTest {
    static Stream<String> algorithms() {
        return Algorithms.all().stream().map(Algorithm::name);
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void everyRankEndsWithExactlyItsPieces(String algorithm) {
        Random random = new Random(algorithm.hashCode());
        int own = 0;
        for (int size = 1; size <= 17; size++) {
            for (Layout layout : layouts(size, random)) {
                for (Opcode opcode : Opcode.collectives()) {
                    double bytes = Math.pow(2, 8 + random.nextInt(24));
                    Schedule schedule = Algorithms.schedule(
                            new Collective(opcode, bytes, layout), new Library(algorithm, Map.of()), new Warnings());
                    assertThat(ScheduleMessages.read(ScheduleMessages.toMessage(schedule)))
                            .isEqualTo(schedule);
                    new Buffers(opcode, layout, schedule).check();
                    own += schedule.algorithm().startsWith(algorithm) ? 1 : 0;
                }
            }
        }
        assertThat(own).as("schedules that were not a stand-in's").isGreaterThan(30);
    }

    @Test
    void aBrokenScheduleIsCaught() {
        Layout layout = layout(IntList.of(4), IntList.of(4), 0, false);
        Step.Transfer pass = new Step.Transfer(
                IntList.range(0, 4),
                4,
                Step.Pattern.NEXT,
                new Pieces(Pieces.Owner.BEHIND, 0, IntList.of(1, 4), 0, 1),
                false);
        Schedule tooShort = new Schedule("short", false, 1, 1, new Step.Repeat(2, pass));
        assertThatThrownBy(() -> new Buffers(Opcode.ALL_GATHER, layout, tooShort).check())
                .isInstanceOf(AssertionError.class);
    }

    @Test
    void aStandInIsReported() {
        Warnings warnings = new Warnings();
        Collective collective = new Collective(Opcode.ALL_GATHER, 1e6, layout(IntList.of(8), IntList.of(8), 0, false));
        assertThat(Algorithms.schedule(collective, new Library("nccl-tree", Map.of()), warnings)
                        .algorithm())
                .startsWith("nccl-ring/");
        assertThat(warnings.toList()).singleElement().asString().contains("nccl-tree cannot run all-gather");
    }

    /** One domain, each even split with its grid, and an uneven split. */
    private static List<Layout> layouts(int size, Random random) {
        List<Layout> layouts = new ArrayList<>();
        layouts.add(layout(IntList.of(size), IntList.of(size), random.nextInt(size), true));
        for (int inner = 1; inner <= size; inner++) {
            int members = inner;
            if (size % inner == 0) {
                IntList domains = IntList.of(IntStream.range(0, size / inner).map(domain -> members));
                IntList grid = IntList.of(IntStream.of(inner, size / inner).filter(length -> length > 1));
                layouts.add(layout(domains, grid, random.nextInt(size), false));
                layouts.add(layout(domains, grid, size - 1, true));
            }
        }
        if (size > 4) {
            int first = 1 + random.nextInt(size - 3);
            layouts.add(layout(IntList.of(first, 2, size - first - 2), IntList.of(size), random.nextInt(size), false));
        }
        return layouts;
    }

    private static Layout layout(IntList domains, IntList grid, int root, boolean fullMesh) {
        return new Layout(domains, grid, root, 450e9, 50e9 * domains.get(0), 4e-7, 6e-7, !fullMesh, fullMesh);
    }

    /** For each member, shard and slice: how often each member's input is in it, as digits of four bits. */
    private static final class Buffers {
        private final Opcode opcode;
        private final int size;
        private final int root;
        private final Schedule schedule;
        private final int cells;
        private final BigInteger[][][] held;
        private final List<List<Integer>> delivered = new ArrayList<>();

        Buffers(Opcode opcode, Layout layout, Schedule schedule) {
            this.opcode = opcode;
            this.schedule = schedule;
            size = layout.size();
            root = schedule.keepsOrder() ? 0 : layout.root();
            cells = slices(schedule.step());
            held = new BigInteger[size][size][cells];
            for (int member = 0; member < size; member++) {
                for (int shard = 0; shard < size; shard++) {
                    boolean has = switch (opcode) {
                        case ALL_GATHER, GATHER -> member == shard;
                        case BROADCAST, SCATTER -> member == root;
                        default -> true;
                    };
                    Arrays.fill(held[member][shard], has ? input(member) : BigInteger.ZERO);
                }
            }
        }

        void check() {
            run(schedule.step(), 0);
            String what = schedule.algorithm() + " " + opcode + " on " + size;
            if (opcode == Opcode.ALL_TO_ALL) {
                assertThat(delivered)
                        .as(what)
                        .doesNotHaveDuplicates()
                        .hasSize(size * (size - 1))
                        .allMatch(message -> message.get(1).equals(message.get(2)));
                return;
            }
            BigInteger sum = IntStream.range(0, size).mapToObj(Buffers::input).reduce(BigInteger.ZERO, BigInteger::add);
            for (int member = 0; member < size; member++) {
                for (int shard = 0; shard < size; shard++) {
                    BigInteger expected = switch (opcode) {
                        case ALL_GATHER -> input(shard);
                        case GATHER -> member == root || member == shard ? input(shard) : BigInteger.ZERO;
                        case BROADCAST -> input(root);
                        case SCATTER -> member == root || member == shard ? input(root) : BigInteger.ZERO;
                        case REDUCE -> member == root ? sum : null;
                        case REDUCE_SCATTER -> member == shard ? sum : null;
                        default -> sum;
                    };
                    if (expected != null && !Stream.of(held[member][shard]).allMatch(expected::equals)) {
                        throw new AssertionError(what + ": member " + member + " has the wrong shard " + shard);
                    }
                }
            }
        }

        private static BigInteger input(int member) {
            return BigInteger.ONE.shiftLeft(4 * member);
        }

        private static List<Step> parts(Step step) {
            if (step instanceof Step.Sequence sequence) {
                return sequence.steps();
            }
            if (step instanceof Step.Repeat repeat) {
                return List.of(repeat.body());
            }
            if (step instanceof Step.Pipeline pipeline) {
                return List.of(pipeline.body());
            }
            return step instanceof Step.Parallel parallel ? parallel.steps() : List.of();
        }

        private static int slices(Step step) {
            return step instanceof Step.Transfer transfer
                    ? transfer.pieces().sliceCount()
                    : parts(step).stream().mapToInt(Buffers::slices).max().orElse(1);
        }

        private void run(Step step, int pass) {
            if (step instanceof Step.Transfer transfer) {
                transfer(transfer, pass);
            } else if (step instanceof Step.Repeat repeat) {
                IntStream.range(0, repeat.count()).forEach(each -> run(repeat.body(), each));
            } else {
                // Parallel steps may run in any order, so the one that is least likely to work by luck is tried.
                List<Step> parts = new ArrayList<>(parts(step));
                if (step instanceof Step.Parallel) {
                    Collections.reverse(parts);
                }
                parts.forEach(part -> run(part, pass));
            }
        }

        private void transfer(Step.Transfer transfer, int pass) {
            Pieces pieces = transfer.pieces();
            List<Runnable> arrivals = new ArrayList<>();
            transfer.forEach((sender, receiver) -> {
                int from = transfer.lanes().get(sender);
                int to = transfer.lanes().get(receiver);
                int owner = transfer.lanes()
                        .get(
                                switch (pieces.owner()) {
                                    case SENDER -> sender;
                                    case RECEIVER -> receiver;
                                    case BEHIND ->
                                        sender
                                                - sender % transfer.width()
                                                + Math.floorMod(sender - pieces.lag() - pass, transfer.width());
                                });
                int width = cells / pieces.sliceCount();
                int moved = 0;
                for (int shard = 0; shard < size; shard++) {
                    if (!inBlock(shard, owner, pieces.digits())) {
                        continue;
                    }
                    delivered.add(List.of(from, to, shard));
                    for (int cell = pieces.slice() * width; cell < (pieces.slice() + 1) * width; cell++, moved++) {
                        BigInteger value = held[from][shard][cell];
                        BigInteger[] target = held[to][shard];
                        int at = cell;
                        arrivals.add(() -> target[at] = transfer.combines() ? target[at].add(value) : value);
                    }
                }
                if (Math.abs(moved - pieces.share() * size * cells) > 1e-9) {
                    throw new AssertionError(schedule.algorithm() + " charges for another size than it moves");
                }
                if (transfer.pattern() == Step.Pattern.CHAIN) {
                    arrivals.forEach(Runnable::run);
                    arrivals.clear();
                }
            });
            arrivals.forEach(Runnable::run);
        }

        private static boolean inBlock(int shard, int owner, IntList digits) {
            for (int i = 0; i < digits.size(); i += 2) {
                if (shard / digits.get(i) % digits.get(i + 1) != owner / digits.get(i) % digits.get(i + 1)) {
                    return false;
                }
            }
            return true;
        }
    }
}
