package dev.orrery.graph.chakra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.orrery.graph.catalogue.Formats;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChakraTest {
    private static final Path REFERENCE =
            Path.of(System.getProperty("orrery.root", "..")).resolve("../shared/workloads/chakra");

    private static EtNode compute(long id, Long... after) {
        return new EtNode(id, "n" + id, EtNode.COMPUTE, List.of(), List.of(after), 5, "", Map.of());
    }

    private static EtNode collective(Map<String, Object> attributes) {
        return new EtNode(1, "c", EtNode.COLLECTIVE, List.of(), List.of(), 0, "", attributes);
    }

    private static InputFile file(String name, EtNode... nodes) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (EtNode node : nodes) {
            ChakraExporter.encode(node).writeDelimitedTo(out);
        }
        return InputFile.of(name, out.toByteArray());
    }

    private static Workload read(List<InputFile> files, String... settings) {
        return Formats.importerOf(files).read(files, Config.of(List.of(settings)), Progress.NONE);
    }

    private static Instruction first(Workload workload) {
        return workload.programs().get(0).entry().instructions().get(0);
    }

    @Test
    void danglingEdgesAndCyclesAreRepairedAndReported() throws IOException {
        Workload workload = read(List.of(file("w.0.et", compute(7, 9L, 400L), compute(9, 7L), compute(0, 9L))));
        assertThat(workload.warnings())
                .singleElement()
                .asString()
                .contains("1 edge to a node that is not in the file", "node 9 needs node 7");
        assertThat(workload.programs().get(0).entry().instructions())
                .extracting(Instruction::name)
                .containsExactly("n9", "n0", "n7", "end");
    }

    /** Each rank is late once, and the other then waits for it. */
    @Test
    void aCollectiveTakesAsLongAsItsLastMemberSaw() throws IOException {
        List<InputFile> files = new ArrayList<>();
        for (long[] micros : new long[][] {{950, 20}, {50, 700}}) {
            Map<String, Object> attributes = Map.of("comm_type", 0L, "comm_size", 64L);
            files.add(file(
                    "w." + files.size() + ".et",
                    new EtNode(1, "a", EtNode.COLLECTIVE, List.of(), List.of(), micros[0], "", attributes),
                    new EtNode(2, "b", EtNode.COLLECTIVE, List.of(), List.of(1L), micros[1], "", attributes)));
        }
        assertThat(read(files).programs())
                .isNotEmpty()
                .allSatisfy(program -> assertThat(program.entry().instructions())
                        .extracting(Instruction::seconds)
                        .startsWith(50e-6, 20e-6));
    }

    @Test
    void aSizeMayHaveAnyIntegerType() throws IOException {
        for (int field = 7; field <= 25; field += 2) {
            UnknownFieldSet.Field.Builder value = UnknownFieldSet.Field.newBuilder();
            var unused = switch (field) {
                case 15, 17 -> value.addVarint(2 * 100);
                case 19, 23 -> value.addFixed32(100);
                case 21, 25 -> value.addFixed64(100);
                default -> value.addVarint(100);
            };
            ByteString size = UnknownFieldSet.newBuilder()
                    .mergeLengthDelimitedField(1, ByteString.copyFromUtf8("comm_size"))
                    .addField(field, value.build())
                    .build()
                    .toByteString();
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            UnknownFieldSet.newBuilder()
                    .mergeFrom(ChakraExporter.encode(collective(Map.of("comm_type", 2L)))
                            .toByteString())
                    .mergeLengthDelimitedField(10, size)
                    .build()
                    .writeDelimitedTo(out);
            assertThat(first(read(List.of(InputFile.of("w.0.et", out.toByteArray())), "ranks=4"))
                            .bytesOut())
                    .as("field " + field)
                    .isEqualTo(400);
        }
    }

    @Test
    void groupsComeFromTheirFileAndMissingRanksAreNamed() throws IOException {
        EtNode node = collective(Map.of("comm_type", 0L, "comm_size", 8L, "pg_name", "3"));
        InputFile groups = InputFile.of("groups.json", "{\"3\": [0, 1]}");
        assertThat(first(read(List.of(file("w.0.et", node), file("w.1.et", node), groups)))
                        .groups())
                .isEqualTo(Groups.everyone(2));
        assertThatThrownBy(() -> read(List.of(file("w.0.et", node), file("w.1.et", node))))
                .hasMessageContaining("group 3, which nothing defines");
        InputFile commented = InputFile.of("groups.json", "// ours\n{\"3\": [0, 1]}");
        assertThatThrownBy(() -> read(List.of(file("w.0.et", node), file("w.1.et", node), commented)))
                .hasMessageContaining("groups.json does not start like one");
        assertThatThrownBy(() -> read(List.of(file("w.0.et", node), groups)))
                .hasMessageContaining("no trace of rank 1");
    }

    @Test
    void onlyARootedCollectiveTakesItsRootFromCommSrc() throws IOException {
        for (long type : new long[] {0, 5}) {
            InputFile trace = file("w.0.et", collective(Map.of("comm_type", type, "comm_size", 8L, "comm_src", 1L)));
            assertThat(first(read(List.of(trace), "ranks=2")).groups())
                    .isEqualTo(Groups.of(type == 5 ? new int[] {1, 0} : new int[] {0, 1}));
        }
    }

    @Test
    void aLaterRanksFileMayRunAlone() throws IOException {
        assertThat(read(List.of(file("w.3.et", compute(1))), "ranks=1").rankCount())
                .isEqualTo(1);
    }

    @Test
    void aStartThatNeedsItsDoneIsNotWritten() {
        Groups pair = Groups.of(new int[] {0, 1});
        Subroutine.Builder main = Subroutine.named("main");
        main.add(Instruction.of(Opcode.SEND_DONE, "done").groups(pair).bond(1));
        main.add(Instruction.of(Opcode.SEND_START, "start").groups(pair).bond(0).after(0));
        assertThatThrownBy(() -> new ChakraExporter()
                        .write(
                                Workload.of("w", 2, main.build()),
                                "w",
                                name -> OutputStream.nullOutputStream(),
                                new Warnings(),
                                Progress.NONE))
                .hasMessageContaining("needs its own done");
    }

    @Test
    void dimensionsOfTheNetworkMakeGroups() {
        Communicators communicators = new Communicators();
        communicators.readCompanion(InputFile.of("network.yml", "npus_count: [2, 3]"));
        communicators.setRankCount(6);
        assertThat(communicators.groupsOf(collective(Map.of("involved_dim", List.of(0L, 1L))), 0))
                .isEqualTo(Groups.of(new int[] {0, 2, 4}, new int[] {1, 3, 5}));
    }

    @Test
    void everyRowOfTheReferenceTableHolds() throws IOException {
        assumeTrue(Files.exists(REFERENCE), "needs the reference data in ../shared");
        List<String> kinds = List.of(
                "ALL_REDUCE", "REDUCE", "ALL_GATHER", "GATHER", "SCATTER", "BROADCAST", "ALL_TO_ALL", "REDUCE_SCATTER");
        List<String> rows = Files.readAllLines(REFERENCE.resolve("expected.tsv"));
        for (String row : rows.subList(1, rows.size())) {
            String name = row.substring(0, row.indexOf('\t'));
            EtFile file = EtFile.read(InputFile.of(REFERENCE.resolve(name)), Progress.NONE);
            List<EtNode> nodes = file.nodes();
            Map<Long, Integer> places = IntStream.range(0, nodes.size())
                    .boxed()
                    .collect(Collectors.toMap(i -> nodes.get(i).id(), i -> i));
            List<Object> found =
                    new ArrayList<>(List.of(name, file.version().isEmpty() ? "-" : file.version(), nodes.size()));
            Stream.of(Set.of(1), Set.of(4), Set.of(7), Set.of(5), Set.of(6), Set.of(0, 2, 3))
                    .forEach(types -> found.add(nodes.stream()
                            .filter(node -> types.contains(node.type()))
                            .count()));
            Stream.<ToLongFunction<EtNode>>of(
                            node -> node.onHost() ? 1 : 0,
                            node -> node.dataEdges().size(),
                            node -> node.controlEdges().size(),
                            node -> node.dataEdges().stream()
                                    .filter(id -> !places.containsKey(id))
                                    .count(),
                            node -> node.controlEdges().stream()
                                    .filter(id -> !places.containsKey(id))
                                    .count(),
                            node -> node.dataEdges().stream()
                                    .filter(id -> places.get(id) > places.get(node.id()))
                                    .count(),
                            EtNode::micros)
                    .forEach(part -> found.add(nodes.stream().mapToLong(part).sum()));
            Edges edges = new Edges(file, new Warnings(), Progress.NONE);
            long[] ends = new long[nodes.size()];
            for (int i : edges.order(any -> false)) {
                ends[i] = nodes.get(i).micros()
                        + IntStream.of(edges.operandsOf(i))
                                .mapToLong(operand -> ends[operand])
                                .max()
                                .orElse(0);
            }
            found.add(LongStream.of(ends).max().orElseThrow());
            Stream.of("num_ops", "tensor_size")
                    .forEach(key -> found.add(
                            nodes.stream().mapToLong(node -> node.whole(key, 0)).sum()));
            Stream.of(7, 5, 6)
                    .forEach(type -> found.add(nodes.stream()
                            .filter(node -> node.type() == type)
                            .mapToLong(node -> node.whole("comm_size", 0))
                            .sum()));
            found.add(nodes.stream()
                    .filter(node -> node.type() == 7)
                    .collect(Collectors.groupingBy(
                            node -> node.has("comm_type") ? kinds.get((int) node.whole("comm_type", 0)) : "UNTYPED",
                            TreeMap::new,
                            Collectors.summarizingLong(node -> node.whole("comm_size", 0))))
                    .entrySet()
                    .stream()
                    .map(kind -> kind.getKey() + ":" + kind.getValue().getCount() + ":"
                            + kind.getValue().getSum())
                    .reduce((a, b) -> a + ";" + b)
                    .orElse("-"));
            found.add(nodes.stream()
                    .map(node -> node.text("pg_name"))
                    .filter(group -> !group.isEmpty())
                    .distinct()
                    .sorted()
                    .reduce((a, b) -> a + "," + b)
                    .orElse("-"));
            assertThat(found.stream().map(Object::toString).collect(Collectors.joining("\t")))
                    .isEqualTo(row);
        }
    }

    @Test
    void theOldSamplesHaveTheirRecordedTotals() {
        assumeTrue(Files.exists(REFERENCE), "needs the reference data in ../shared");
        List<Instruction> resnet = read(List.of(InputFile.of(REFERENCE.resolve("legacy/resnet50_no_header.0.et"))))
                .programs()
                .get(0)
                .entry()
                .instructions();
        assertThat(resnet.stream().mapToDouble(Instruction::bytesOut).sum()).isEqualTo(102_011_648);
        assertThat(resnet.stream().mapToDouble(Instruction::seconds).sum()).isCloseTo(1.082450, within(1e-9));
        List<EtNode> oldest = EtFile.read(
                        InputFile.of(REFERENCE.resolve("legacy/transformer_2stack.0.eg")), Progress.NONE)
                .nodes();
        assertThat(oldest.stream().filter(EtProgram::isCollective).mapToLong(node -> node.whole("comm_size", 0)))
                .hasSize(40);
        assertThat(oldest.stream().mapToLong(node -> node.whole("comm_size", 0)).sum())
                .isEqualTo(43_745_280_000L);
    }
}
