package dev.orrery.formats.paragraph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Program;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ParaGraphTest {
    private static final String DELAY = "instructions { name: 'a' opcode: 'delay' instruction_id: 1 }";

    private static String graph(int processor, String instructions) {
        return "name: 'g'\nprocessor_id: " + processor + "\nentry_subroutine {\nname: 'main' subroutine_root_id: 1"
                + " execution_probability: 1 execution_count: 1\n" + instructions + "\n}\n";
    }

    private static String talk(String opcode, String... groups) {
        return "instructions { name: 'a' opcode: '" + opcode + "' instruction_id: 1 "
                + Stream.of(groups)
                        .map(g -> "communication_groups { group_ids: [" + g + "] } ")
                        .collect(Collectors.joining())
                + "}";
    }

    private static Workload read(String text) {
        return ParaGraphReader.read(InputFile.of("g.txt", text));
    }

    private static List<InputFile> write(Workload workload, Encoding encoding, Warnings warnings) throws IOException {
        Map<String, ByteArrayOutputStream> files = new LinkedHashMap<>();
        ParaGraphWriter.write(
                workload,
                encoding,
                "g",
                name -> files.computeIfAbsent(name, n -> new ByteArrayOutputStream()),
                warnings);
        return files.entrySet().stream()
                .map(file -> InputFile.of(file.getKey(), file.getValue().toByteArray()))
                .toList();
    }

    private static Workload copy(Workload workload, Encoding encoding) throws IOException {
        return ParaGraphReader.read(write(workload, encoding, new Warnings()), Progress.NONE);
    }

    private static List<Instruction> entry(Workload workload, int program) {
        return workload.programs().get(program).entry().instructions();
    }

    private static Subroutine delay() {
        return Subroutine.named("inner")
                .then(Instruction.of(Opcode.DELAY, "d").seconds(1))
                .build();
    }

    @ParameterizedTest
    @EnumSource
    void everyOpcodeSurvives(Encoding encoding) throws IOException {
        Subroutine.Builder main = Subroutine.named("main");
        Subroutine half =
                Subroutine.named("half").then(Instruction.of(Opcode.NULL, "n")).build(0.5, 1);
        for (Opcode opcode : Opcode.values()) {
            Instruction.Builder instruction = Instruction.of(opcode, "é\"\n" + opcode)
                    .bytesIn(0.1)
                    .flops(1e300)
                    .tag(-2);
            switch (opcode.family()) {
                case COLLECTIVE, SEND, RECV -> instruction.groups(Groups.of(new int[] {1, 0}));
                case SENDRECV -> instruction.groups(Groups.of(new int[] {1, 0, 1}));
                case CONTROL ->
                    instruction.running(
                            opcode == Opcode.CONDITIONAL
                                    ? new Subroutine[] {half, half}
                                    : new Subroutine[] {delay(), delay()});
                default -> {}
            }
            main.then(instruction.bond(opcode.isStart() ? main.size() + 1 : opcode.isDone() ? main.size() - 1 : -1));
        }
        Workload original = Workload.of("g", 2, main.build());
        assertThat(entry(copy(original, encoding), 0))
                .hasSize(23)
                .usingRecursiveFieldByFieldElementComparatorIgnoringFields("id", "subroutines")
                .isEqualTo(entry(original, 0));
    }

    @ParameterizedTest
    @CsvSource({
        "1,1",
        "1e-7,1e-07",
        "1e15,1e+15",
        "123456789012345,123456789012345",
        "0.0001,0.0001",
        "0.1,0.1",
        "0.30000000000000004,0.30000000000000004",
        "1234567890123456,1234567890123456",
        "1.5e300,1.5e+300"
    })
    void numbersPrintAsInC(double value, String text) {
        assertThat(TextSink.print(value)).isEqualTo(text);
    }

    @Test
    void aCompositeRunsOnTheOwnersOfItsGroups() {
        Workload workload = read(graph(-1, talk("recv", "5,2")));
        assertThat(workload.rankCount()).isEqualTo(6);
        assertThat(workload.programs().get(0).ranks()).isEqualTo(IntList.of(2));
    }

    @Test
    void aFolderGivesAProgramForEachProcessor() {
        Workload workload = ParaGraphReader.read(
                List.of(
                        InputFile.of("b", graph(1, talk("sendrecv", "0,2"))),
                        InputFile.of("a", graph(0, talk("send", "1"))),
                        InputFile.of("log.csv", "a,b\n")),
                Progress.NONE);
        assertThat(entry(workload, 0).get(0).groups()).isEqualTo(Groups.of(new int[] {0, 1}));
        assertThat(entry(workload, 1).get(0).groups()).isEqualTo(Groups.of(new int[] {0, 1, 2}));
        assertThat(workload.warnings())
                .satisfiesExactly(
                        ignored -> assertThat(ignored).contains("log.csv"),
                        missing -> assertThat(missing).contains("have no graph: 2"));
    }

    @Test
    void aFolderMustHoldOneWholeWorkload() {
        InputFile first = InputFile.of("a.textproto", graph(0, DELAY));
        Map.of(
                        graph(0, talk("send", "1")),
                        "graphs of processor 0",
                        graph(-1, DELAY),
                        "a composite graph and",
                        "",
                        "b.textproto: the graph has no entry")
                .forEach((text, message) -> assertThatThrownBy(() ->
                                ParaGraphReader.read(List.of(first, InputFile.of("b.textproto", text)), Progress.NONE))
                        .hasMessageContaining(message));
    }

    @Test
    void faultsNameTheFileAndThePlace() {
        Map<String, String> faults = new LinkedHashMap<>();
        faults.put(graph(-1, DELAY.replace("delay", "dealy")), "Did you mean \"delay\"");
        faults.put(
                graph(-1, DELAY.replace("opcode", "opcod")),
                "g.txt:5: unknown field \"opcod\". Did you mean \"opcode\"");
        faults.put(graph(-1, DELAY.replace("1 }", "1 seconds: x }")), "g.txt:5: this is not valid");
        faults.put(graph(-1, DELAY + DELAY), "has the id 1, which is taken");
        faults.put(graph(-1, DELAY.replace("1 }", "1 operand_ids: 7 }")), "operand id 7");
        faults.put(graph(-1, DELAY.replace("1 }", "1 operand_ids: 1 }")), "cycle");
        faults.put(graph(-1, DELAY.replace("1 }", "1 bytes_out: -1 }")), "bytes_out -1");
        faults.put(graph(-1, DELAY.replace("1 }", "2 }")), "no root");
        faults.put(graph(-1, talk("all-reduce", "0,1", "1,2")), "rank 1 twice");
        faults.put(graph(-1, talk("send", "0")), "[source, destination]");
        faults.put(graph(-1, talk("barrier", "0,-3")), "processor -3");
        faults.put(graph(-1, talk("barrier", "0,99999999999")), "ORRERY_MAX_RANKS");
        faults.put(graph(0, talk("barrier", "0,1", "2,3")), "processor_id: -1");
        faults.put(graph(0, talk("barrier", "1,2")), "without its own processor");
        faults.put(graph(0, talk("send", "0")), "one other processor");
        faults.put(graph(0, talk("send-start", "1")), "no bonded_instruction_id");
        faults.forEach((text, message) -> assertThatThrownBy(() -> read(text))
                .isInstanceOf(Problem.class)
                .hasMessageStartingWith("g.txt")
                .hasMessageContaining(message));
    }

    @ParameterizedTest
    @EnumSource
    void aFileCutAnywhereIsRefused(Encoding encoding) throws IOException {
        byte[] whole = write(read(graph(-1, talk("barrier", "0,1"))), encoding, new Warnings())
                .get(0)
                .head(1000);
        for (int length = 0; length < whole.length - 1; length++) {
            InputFile cut = InputFile.of("g." + encoding.extension(), Arrays.copyOf(whole, length));
            assertThatThrownBy(() -> ParaGraphReader.read(cut)).isInstanceOf(Problem.class);
        }
    }

    @Test
    void severalProgramsBecomeAFileForEachRank() throws IOException {
        Subroutine sender = Subroutine.named("main")
                .then(Instruction.of(Opcode.SEND, "s").groups(Groups.of(new int[] {0, 2})))
                .build();
        List<Program> programs = List.of(
                new Program("a", sender, IntList.of(0, 1), false), new Program("b", delay(), IntList.of(2), false));
        List<InputFile> files =
                write(new Workload("g", 3, programs, List.of(), Map.of()), Encoding.BINARY, new Warnings());
        assertThat(files).extracting(InputFile::name).containsExactly("g.0.pb", "g.1.pb", "g.2.pb");
        Workload copy = ParaGraphReader.read(files, Progress.NONE);
        assertThat(entry(copy, 0).get(0).groups()).isEqualTo(Groups.of(new int[] {0, 2}));
        assertThat(entry(copy, 1).get(0).opcode()).isEqualTo(Opcode.NULL);
    }

    @Test
    void ranksThatNoGroupShowsAreWarnedOf() throws IOException {
        Warnings warnings = new Warnings();
        write(Workload.of("g", 8, delay()), Encoding.TEXT, warnings);
        assertThat(warnings.toList()).singleElement().asString().contains("runs on 1 where this workload runs on 8");
    }

    @Test
    void copiesOfSharedSubroutinesThatCannotFitAreRefused() {
        Subroutine doubling = delay();
        for (int level = 0; level < 60; level++) {
            doubling = Subroutine.named("s")
                    .then(Instruction.of(Opcode.CALL, "c").running(doubling, doubling))
                    .build();
        }
        Workload workload = Workload.of("g", 1, doubling);
        assertThatThrownBy(() -> write(workload, Encoding.TEXT, new Warnings())).hasMessageContaining("too large");
    }

    @Test
    void aChainOfAMillionLoads() throws IOException {
        Subroutine.Builder chain = Subroutine.named("main");
        for (int i = 0; i < 1_000_000; i++) {
            chain.then(Instruction.of(Opcode.DELAY, "d"));
        }
        List<Instruction> copy = entry(copy(Workload.of("g", 1, chain.build()), Encoding.BINARY), 0);
        assertThat(copy.size()).isEqualTo(1_000_000);
        assertThat(copy.get(999_999).operands()).isEqualTo(IntList.of(999_998));
    }

    @ParameterizedTest
    @EnumSource
    void nestingWorksToTheLimitAndIsRefusedBeyond(Encoding encoding) throws IOException {
        Subroutine nest = Subroutine.named("s")
                .then(Instruction.of(Opcode.BARRIER, "b").groups(Groups.everyone(2)))
                .build();
        for (int level = 1; level < 256; level++) {
            nest = Subroutine.named("s")
                    .then(Instruction.of(Opcode.CALL, "c").running(nest))
                    .build();
        }
        assertThat(copy(Workload.of("g", 2, nest), encoding).subroutines()).hasSize(256);

        ByteArrayOutputStream deep = new ByteArrayOutputStream();
        encoding.write(
                sink -> {
                    for (int level = 0; level < 1000; level++) {
                        sink.begin(
                                level == 0
                                        ? Field.ENTRY_SUBROUTINE
                                        : level % 2 == 1 ? Field.INSTRUCTIONS : Field.INNER_SUBROUTINES);
                    }
                    for (int level = 0; level < 1000; level++) {
                        sink.end();
                    }
                },
                deep);
        assertThatThrownBy(() -> ParaGraphReader.read(InputFile.of("deep", deep.toByteArray())))
                .hasMessageContaining("ORRERY_MAX_NESTING");
    }
}
