package dev.orrery.cli.graph;

import static dev.orrery.cli.Orrery.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.orrery.graph.catalogue.Formats;
import dev.orrery.model.kernel.Gemm;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A workload that is written and read back keeps its predicted time, or a warning names what the format lacks. */
class RoundTripTest {
    private static final int RANKS = 4;

    /** Each workload has at most one of these, so that no warning can stand in for another. */
    enum Feature {
        NONE("", ""),
        TYPES("number types", ""),
        CATEGORIES("categories", ""),
        STREAMS("streams", ""),
        HOST("host", ""),
        RENDEZVOUS("rendezvous", ""),
        BRANCHES("", "branches");

        private final String lostInParaGraph;
        private final String lostInChakra;

        Feature(String lostInParaGraph, String lostInChakra) {
            this.lostInParaGraph = lostInParaGraph;
            this.lostInChakra = lostInChakra;
        }
    }

    @TempDir
    Path folder;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 2 * Feature.values().length));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyFormatKeepsTheTimeOrNamesTheLoss(int seed) throws IOException {
        Feature feature = Feature.values()[seed % Feature.values().length];
        Workload workload = new Generator(new Random(seed), feature).workload();
        double seconds = predict(write(workload, "orrery", new Warnings()));
        for (String format : List.of("et", seed % 2 == 0 ? "pb" : "textproto")) {
            Warnings warnings = new Warnings();
            Path copy = write(workload, format, warnings);
            String lost = format.equals("et") ? feature.lostInChakra : feature.lostInParaGraph;
            if (lost.isEmpty()) {
                assertThat(predict(copy)).as(format).isCloseTo(seconds, withinPercentage(1e-6));
            } else {
                assertThat(warnings.toList()).as(format).anyMatch(warning -> warning.contains(lost));
            }
        }
    }

    private Path write(Workload workload, String format, Warnings warnings) throws IOException {
        Path files = Files.createDirectory(folder.resolve(format));
        Formats.exporter(format)
                .write(workload, "w", name -> Files.newOutputStream(files.resolve(name)), warnings, Progress.NONE);
        return files;
    }

    private static double predict(Path files) {
        return json("predict", files, "--machine", "dgx-h100", "--nodes", 2, "--set", "placement.ranks_per_node=2")
                .get("seconds")
                .asDouble();
    }

    private static final class Generator {
        private final Random random;
        private final Feature feature;
        private long tag;

        Generator(Random random, Feature feature) {
            this.random = random;
            this.feature = feature;
        }

        Workload workload() {
            Subroutine.Builder main = block(2);
            main.then(special()).then(Instruction.of(Opcode.BARRIER, "end").groups(Groups.everyone(RANKS)));
            return Workload.of("w", RANKS, main.build());
        }

        /** Each instruction follows some of those before it, so that work overlaps. */
        private Subroutine.Builder block(int depth) {
            Subroutine.Builder block = Subroutine.named("block" + ++tag);
            for (int i = 4 + random.nextInt(8); i > 0; i--) {
                int[] after = IntStream.range(0, block.size())
                        .filter(earlier -> random.nextInt(3) == 0)
                        .toArray();
                Instruction.Builder next = switch (random.nextInt(depth > 0 ? 7 : 6)) {
                    case 0 -> recorded();
                    case 1 -> described();
                    case 2 -> special();
                    case 3, 4 -> collective();
                    case 5 -> shift();
                    default -> block(depth - 1).loop("loop" + ++tag, 1 + random.nextInt(3));
                };
                block.add(next.after(after));
            }
            block.add(Instruction.of(Opcode.NULL, "join" + ++tag).after(IntList.range(0, block.size())));
            return block;
        }

        private Instruction.Builder special() {
            return switch (feature) {
                case NONE -> recorded();
                case TYPES -> {
                    Gemm gemm = new Gemm(512, 256L << random.nextInt(5), 4096, 1 + random.nextInt(3));
                    Instruction.Builder kernel = described()
                            .type(List.of(NumberType.values()).get(random.nextInt(NumberType.values().length)))
                            .transcendentals(1e9 * random.nextDouble());
                    yield random.nextBoolean() ? kernel.shape(gemm).flops(gemm.flops()) : kernel;
                }
                case CATEGORIES -> described().category(Workload.PORTABLE_ATTENTION);
                case STREAMS -> recorded().stream(1 + random.nextInt(2));
                case HOST -> recorded().category(Workload.HOST);
                case RENDEZVOUS -> shift().rendezvous(true);
                case BRANCHES ->
                    Instruction.of(Opcode.CONDITIONAL, "if" + ++tag)
                            .running(only(recorded(), 0.5), only(recorded(), 0.5));
            };
        }

        private Subroutine only(Instruction.Builder instruction, double probability) {
            return Subroutine.named("only" + ++tag).then(instruction).build(probability, 1);
        }

        private Instruction.Builder recorded() {
            return Instruction.of(Opcode.DELAY, "work" + ++tag).seconds(1e-4 * random.nextDouble());
        }

        private Instruction.Builder described() {
            return Instruction.of(Opcode.DELAY, "kernel" + ++tag)
                    .flops(random.nextInt(3) * 2e10 * random.nextDouble())
                    .bytesIn(1e8 * random.nextDouble());
        }

        private Instruction.Builder collective() {
            Opcode opcode =
                    Opcode.collectives().get(random.nextInt(Opcode.collectives().size()));
            IntList order = shuffled();
            Groups groups = new Groups(
                    random.nextBoolean() ? List.of(order) : List.of(order.slice(0, 2), order.slice(2, RANKS)));
            Instruction.Builder call = Instruction.of(opcode, "collective" + ++tag)
                    .groups(groups)
                    .tag(random.nextBoolean() ? tag : 0)
                    .bytesOut(random.nextInt(4) * 1e6 * random.nextDouble());
            boolean reduces = opcode == Opcode.ALL_REDUCE || opcode == Opcode.REDUCE || opcode == Opcode.REDUCE_SCATTER;
            return reduces ? call.running(only(recorded(), 1)) : call;
        }

        private Instruction.Builder shift() {
            IntList ring = shuffled();
            double bytes = random.nextInt(4) * 1e6 * random.nextDouble();
            return Instruction.of(Opcode.SENDRECV, "shift" + ++tag)
                    .groups(new Groups(IntStream.range(0, RANKS)
                            .mapToObj(
                                    i -> IntList.of(ring.get(i), ring.get((i + 1) % RANKS), ring.get((i + 2) % RANKS)))
                            .toList()))
                    .tag(random.nextBoolean() ? tag : 0)
                    .bytesIn(bytes)
                    .bytesOut(bytes);
        }

        private IntList shuffled() {
            List<Integer> ranks = new ArrayList<>(IntList.range(0, RANKS).boxed());
            Collections.shuffle(ranks, random);
            return IntList.copyOf(ranks);
        }
    }
}
