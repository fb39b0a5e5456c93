package dev.orrery.graph.hlo;

import static dev.orrery.graph.hlo.Modules.entry;
import static dev.orrery.graph.hlo.Modules.last;
import static dev.orrery.graph.hlo.Modules.module;
import static dev.orrery.graph.hlo.Modules.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import dev.orrery.graph.analysis.Matching;
import dev.orrery.graph.analysis.Totals;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StructureTest {
    private static final String OVERLAP = """
            start = f32[8,16] all-reduce-start(x), replica_groups={{0,1}}, to_apply=add, backend_config={"is_sync":false}
            between = f32[8,16] negate(x)
            done = f32[8,16] all-reduce-done(start)
            later = f32[8,16] abs(x)""";

    /** Each instruction with the names of its operands. */
    private static List<String> edges(String text) {
        List<Instruction> all = entry(read(text));
        return all.stream()
                .map(i -> i.name()
                        + i.operands().stream().mapToObj(p -> all.get(p).name()).toList())
                .toList();
    }

    private static String loop(String start, String step, String direction, int limit) {
        return module(
                "",
                String.format(Locale.ROOT, """
                next { a = s32[] parameter(0) b = s32[] parameter(1) ROOT r = s32[] add(a, b) }
                body { p = (s32[], s32[]) parameter(0)
                  i = s32[] get-tuple-element(p), index=0
                  step = s32[] get-tuple-element(p), index=1
                  j = s32[] fusion(i, step), kind=kLoop, calls=next
                  ROOT t = (s32[], s32[]) tuple(j, step) }
                test { p = (s32[], s32[]) parameter(0)
                  i = s32[] get-tuple-element(p), index=0
                  n = s32[] constant(%d)
                  ROOT c = pred[] compare(i, n), direction=%s
                }""", limit, direction),
                "a = s32[] " + start + " b = s32[] copy(a) step = s32[] constant(" + step
                        + ") t = (s32[], s32[]) tuple(b, step)\n"
                        + "while.1 = (s32[], s32[]) while(t), condition=test, body=body");
    }

    private static long trips(Workload workload) {
        return entry(workload).stream()
                .filter(i -> i.opcode() == Opcode.WHILE)
                .mapToLong(i -> i.subroutines().get(0).count())
                .sum();
    }

    @Test
    void whatIsScheduledBetweenStartAndDoneOverlaps() {
        assertThat(edges(module("", "", OVERLAP)))
                .containsExactly("start[]", "between[]", "done[between, start]", "later[done]");
    }

    @Test
    void aSynchronousStartOverlapsNothing() {
        assertThat(edges(module("", "", OVERLAP.replace("false", "true")))).contains("between[start]");
    }

    @Test
    void withoutAScheduleOnlyOperandsAndControlOrder() {
        String text = module("", "", OVERLAP + ", control-predecessors={between}\nuse = f32[8,16] abs(done)");
        assertThat(edges(text.replace(", is_scheduled=true", "")))
                .containsExactly("start[]", "between[]", "later[between]", "use[start]");
    }

    @Test
    void theLongFormOverlapsToo() {
        String text = module(
                "",
                "wrapped { p = f32[8,16] parameter(0)\nROOT r = f32[4,16] reduce-scatter(p), replica_groups={{0,1}}, to_apply=add\n}",
                """
                start = ((f32[8,16]), f32[4,16]) async-start(x), calls=wrapped
                between = f32[8,16] negate(x)
                update = ((f32[8,16]), f32[4,16]) async-update(start)
                done = f32[4,16] async-done(update)""");
        assertThat(edges(text)).containsExactly("start[]", "between[]", "done[between, start]");
        assertThat(Totals.ofFirstRank(read(text)).collectiveBytes()).isEqualTo(512);
    }

    @Test
    void collectivesHaveTheWholeBufferAndATagEach() {
        assertThat(entry(read(module(", num_partitions=2", "", """
                a = (f32[8,16], f32[16,16]) all-gather-start(x), channel_id=1, replica_groups={{0,1}}
                b = ((f32[8,16]), f32[4,16]) reduce-scatter-start(x), channel_id=1, replica_groups={{0,1}}, to_apply=add
                c = (f32[8,16], f32[8,16]) all-to-all(x, x), channel_id=1, replica_groups={}"""))))
                .extracting(Instruction::opcode, Instruction::bytesOut, Instruction::tag)
                .containsExactly(
                        tuple(Opcode.ALL_GATHER, 1024.0, 1L),
                        tuple(Opcode.REDUCE_SCATTER, 512.0, 2L),
                        tuple(Opcode.ALL_TO_ALL, 1024.0, 3L));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            all-reduce(x), replica_groups={{1,0}}|[[3, 0], [4, 1], [5, 2]]
            all-reduce(x), replica_groups={}|[[0, 3], [1, 4], [2, 5]]
            all-reduce(x), channel_id=1, replica_groups={{0},{1}}|[[0, 1, 2], [3, 4, 5]]
            all-to-all(x), channel_id=1, replica_groups={{2,1,0}}|[[2, 1, 0], [5, 4, 3]]
            collective-permute(x), channel_id=1, source_target_pairs={{0,1},{2,2}}|[[0, 1], [3, 4]]
            all-gather(x), channel_id=1, use_global_device_ids=true, replica_groups=[2,3]<=[3,2]T(1,0)|[[0, 2, 4], [1, 3, 5]]
            all-gather(x), channel_id=1, use_global_device_ids=true, replica_groups=mesh['a'=2,'b'=3] {'a'}|[[0, 3], [1, 4], [2, 5]]
            all-gather(x), replica_groups=mesh['a'=6], device_ids=(5,4,3,2,1,0) {'a':(2)3}, channel_id=1, use_global_device_ids=true|[[5, 4, 3], [2, 1, 0]]
            """)
    void groupsOfTwoReplicasWithThreePartitions(String op, String ranks) {
        Workload workload = read(module(", replica_count=2, num_partitions=3", "", "y = f32[8,16] " + op));
        assertThat(workload.rankCount()).isEqualTo(6);
        assertThat(entry(workload).get(0).groups().lists()).hasToString(ranks);
    }

    @Test
    void aPermuteCountsOnceEvenWhereARankOnlyReceives() {
        Workload workload =
                read(module("", "", "y = f32[8,16] collective-permute(x), source_target_pairs={{1,0},{2,1},{3,3}}"));
        assertThat(workload.rankCount()).isEqualTo(4);
        assertThat(entry(workload))
                .extracting(Instruction::opcode)
                .containsExactly(Opcode.SEND, Opcode.RECV, Opcode.NULL);
        assertThat(Totals.ofFirstRank(workload).collectives()).isEqualTo(1);
        assertThat(Matching.faults(workload, Progress.NONE)).isEmpty();
    }

    @Test
    void aPermuteInPlaceMovesOnlyItsSlices() {
        Workload workload = read(module("", "", """
                i = s32[] constant(0)
                at = (s32[], s32[]) tuple(i, i)
                both = ((s32[], s32[]), (s32[], s32[])) tuple(at, at)
                y = f32[8,16] collective-permute(x, x, both, both), source_target_pairs={{0,1}}, slice_sizes={{1,16},{2,4}}"""));
        assertThat(entry(workload))
                .filteredOn(each -> each.opcode() == Opcode.SEND)
                .extracting(Instruction::bytesIn)
                .containsExactly(4.0 * (16 + 8));
    }

    @Test
    void aSendMeetsTheRecvOfItsChannel() {
        String text = module("", "", """
                t = token[] after-all()
                r = (f32[8,16], u32[], token[]) recv(t), channel_id=4, frontend_attributes={_xla_send_recv_source_target_pairs="{{0,1}}"}
                s = (f32[8,16], u32[], token[]) send(x, t), channel_id=4, frontend_attributes={_xla_send_recv_source_target_pairs={{0,1}}}
                got = (f32[8,16], token[]) recv-done(r), channel_id=4
                sent = token[] send-done(s), channel_id=4""");
        assertThat(edges(text)).containsExactly("r[]", "s[]", "sent[r, s]");
        assertThat(entry(read(text)).get(1).bytesIn()).isEqualTo(512);
        assertThat(Matching.faults(read(text), Progress.NONE)).isEmpty();
    }

    @Test
    void theUserGivesTheRanksOnlyWhereTheTextDoesNot() {
        String text = module("", "", "y = f32[8,16] all-reduce(x), replica_groups={}, to_apply=add");
        assertThat(read(text).warnings()).singleElement().asString().contains("ranks=N");
        assertThat(entry(read(text, "ranks=4")).get(0).groups()).isEqualTo(Groups.everyone(4));
        assertThatThrownBy(() -> read(text.replace("={}", "={{0,1}}"), "ranks=4"))
                .hasMessageContaining("compiled for 2 devices");
    }

    @ParameterizedTest
    @CsvSource({
        "0,1,LT,10,10",
        "1,4,LT,10,3",
        "0,2,LE,10,6",
        "9,-3,GT,0,3",
        "9,-3,GE,0,4",
        "0,5,NE,20,4",
        "5,1,NE,5,0",
        "7,1,LT,3,0"
    })
    void aCounterIsFollowed(int start, String step, String direction, int limit, long expected) {
        Workload workload = read(loop("constant(" + start + ")", step, direction, limit));
        assertThat(trips(workload)).isEqualTo(expected);
        assertThat(workload.warnings()).isEmpty();
    }

    @Test
    void anUnknownLoopIsWarnedOfUntilItIsGivenACount() {
        String text = loop("parameter(1)", "1", "LT", 10);
        assertThat(read(text).warnings()).singleElement().asString().contains("--set trips.while.1=N");
        assertThat(read(loop("constant(0)", "-1", "LT", 10)).warnings()).hasSize(1);
        assertThat(trips(read(text, "trips.while.1=25"))).isEqualTo(25);
        assertThat(read(text, "trips.while.1=25").warnings()).isEmpty();
        assertThat(trips(read(
                        text.replace("body=body", "body=body, backend_config={\"known_trip_count\":{\"n\":\"7\"}}"))))
                .isEqualTo(7);
        assertThatThrownBy(() -> read(text, "trips.while.2=25")).hasMessageContaining("Did you mean \"while.1\"");
        assertThatThrownBy(() -> read(text, "trips.while.1=-1")).hasMessageContaining("trips.while.1");
    }

    @Test
    void branchesAreEquallyLikelyUnlessGiven() {
        String line = "c = f32[] conditional(x, x, x), branch_computations={add, add}";
        assertThat(last("", line).subroutines())
                .extracting(Subroutine::probability)
                .containsExactly(0.5, 0.5);
        assertThat(entry(read(module("", "", line), "trips.c=[3, 1]")).get(0).subroutines())
                .extracting(Subroutine::probability)
                .containsExactly(0.75, 0.25);
    }

    @Test
    void aDumpFromBeforePartitioningIsNotRunnable() {
        Workload workload = read(
                "HloModule m\nENTRY e {\nx = f32[8] parameter(0), sharding={devices=[4]<=[4]}\ny = f32[8] abs(x)\n}");
        assertThat(workload.attributes().get(Workload.NOT_RUNNABLE))
                .contains("before partitioning", ".compile().as_text()");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            y = f32[8] abs(y)|cycle
            y = f32[8] call(x), to_apply=main|cycle
            x = f32[8] abs(x)|two instructions
            y = q32[8] abs(x)|not an element type
            y = f32[8] dot(x, x), lhs_contracting_dims={5}|dimension 5
            y = f32[8] while(x), body=add|attribute condition
            y = f32[8] all-reduce(x), replica_groups=[2,2]<=[8]|cannot hold 8
            y = f32[8] all-reduce(x), replica_groups=[1,4000000]<=[4000000]|ORRERY_MAX_RANKS
            y = f32[8] all-reduce(x), replica_groups=mesh['a'=2] {'a','a'}|overlap
            y = f32[8] all-reduce(x), replica_groups={{0,1},{1,2}}|rank 1 twice
            """)
    void faultsNameTheFileAndTheLine(String line, String message) {
        assertThatThrownBy(() -> read(module("", "", line)))
                .isInstanceOf(Problem.class)
                .hasMessageStartingWith(message.contains("twice") ? "m.hlo: all-reduce \"y\"" : "m.hlo:6:")
                .hasMessageContaining(message);
    }

    @Test
    void damagedTextGivesAProblemAndNothingWorse() {
        String text = loop("constant(0)", "1", "LT", 3)
                .replace("\nwhile.1", "\n" + OVERLAP.replace("start =", "s =").replace("(start)", "(s)") + "\nwhile.1");
        Random random = new Random(2);
        for (int at = 0; at < text.length() - 1; at++) {
            String cut = text.substring(0, at);
            assertThatThrownBy(() -> read(cut), cut).isInstanceOf(Problem.class);
            String changed = cut + "0{}(),\"=x".charAt(random.nextInt(9)) + text.substring(at + 1);
            assertThat(Optional.ofNullable(catchThrowable(() -> read(changed))).filter(e -> !(e instanceof Problem)))
                    .as(changed)
                    .isEmpty();
        }
    }

    @Test
    void callsNestToTheLimit() {
        StringBuilder callees = new StringBuilder();
        for (int level = 2; level < 256; level++) {
            callees.append(
                    "c" + level + " { y = f32[] call(), to_apply=" + (level == 2 ? "add" : "c" + (level - 1)) + " }\n");
        }
        assertThat(read(module("", callees.toString(), "y = f32[] call(), to_apply=c255"))
                        .subroutines())
                .hasSize(256);
        callees.append("c256 { y = f32[] call(), to_apply=c255 }\n");
        assertThatThrownBy(() -> read(module("", callees.toString(), "y = f32[] call(), to_apply=c256")))
                .hasMessageContaining("ORRERY_MAX_NESTING");
    }
}
