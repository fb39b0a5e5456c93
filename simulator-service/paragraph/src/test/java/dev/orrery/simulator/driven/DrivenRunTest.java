package dev.orrery.simulator.driven;

import static dev.orrery.testkit.Workloads.compute;
import static dev.orrery.testkit.Workloads.joined;
import static dev.orrery.testkit.Workloads.talk;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.TextFormat;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Program;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.simulator.v1.DriveSchedulerRequest;
import dev.orrery.proto.simulator.v1.DriveSchedulerResponse;
import dev.orrery.proto.simulator.v1.InstructionState;
import dev.orrery.proto.simulator.v1.InstructionState.Stage;
import dev.orrery.proto.simulator.v1.ReadyInstruction;
import dev.orrery.proto.simulator.v1.SchedulerSetup;
import dev.orrery.proto.tracing.v1.EventKind;
import dev.orrery.proto.tracing.v1.RecordTraceRequest;
import dev.orrery.proto.tracing.v1.TraceEvent;
import dev.orrery.proto.type.v1.FileChunk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DrivenRunTest {
    private final List<RecordTraceRequest> trace = new ArrayList<>();

    @Test
    void aMessageBetweenTwoRanksFromStartToLogAndTrace() throws IOException {
        DrivenRun run = open("log: true trace {}", sender(), receiver());
        DriveSchedulerResponse first = ask(run, "initialise {time_seconds: 1} take_ready: true");
        assertThat(first.getRanksList()).containsExactly(0, 1);
        assertThat(first.getReadyList()).extracting(ReadyInstruction::getName).containsExactly("work", "recv");
        assertThat(first.getReady(1).getPeer()).isZero();

        DriveSchedulerResponse worked =
                ask(run, "reports {start_seconds: 1 finish_seconds: 3} inspect {} inspect {number: 1}");
        assertThat(worked.getStatesList())
                .extracting(InstructionState::getStage)
                .containsExactly(Stage.STAGE_FINISHED, Stage.STAGE_READY);
        assertThat(worked.getStates(0).getBusySeconds()).isEqualTo(2);
        ReadyInstruction send = ask(run, "take_ready: true").getReady(0);
        assertThat(List.of(send.getPeer(), send.getTag(), send.getInputBytes(), send.getReadySeconds()))
                .isEqualTo(List.of(1, 5L, 64.0, 3.0));

        DriveSchedulerResponse sent =
                ask(run, "reports {number: 1 start_seconds: 3 finish_seconds: 4} fetch_log: true");
        assertThat(sent.getCompletedRanksList()).containsExactly(0);
        assertThat(sent.getComplete()).isFalse();
        assertThat(sent.getLogChunks(0).getData().toStringUtf8().lines())
                .hasSize(3)
                .contains("0,work,delay,1.000000000000,1.000000000000,3.000000000000,2.000000000000,2.000000000000");

        DriveSchedulerResponse last = ask(run, "reports {rank: 1 start_seconds: 1 finish_seconds: 5} fetch_log: true");
        assertThat(List.of(last.getComplete(), last.getTimeSeconds(), last.getTrace()))
                .isEqualTo(List.of(true, 5.0, "traces/t"));
        assertThat(last.getLogChunksList()).extracting(FileChunk::getName).containsExactly("1.csv");
        List<TraceEvent> events =
                trace.stream().flatMap(each -> each.getEventsList().stream()).toList();
        TraceEvent creation = events.stream()
                .filter(each -> each.getKind() == EventKind.EVENT_KIND_CREATION)
                .findFirst()
                .orElseThrow();
        TraceEvent arrival =
                events.stream().filter(TraceEvent::hasSourcePe).findFirst().orElseThrow();
        assertThat(List.of(creation.getTimePicos(), arrival.getTimePicos(), arrival.getMessageId()))
                .isEqualTo(List.of(3_000_000_000_000L, 5_000_000_000_000L, creation.getMessageId()));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "take_ready: true | No rank has been initialised",
                "initialise {rank: 1} | does not run rank 1",
                "initialise {time_seconds: nan} | Rank 0: A run cannot start",
                "initialise {} reports {start_seconds: 0} | Rank 0: \"work\" cannot start",
                "initialise {} reports {number: 9 start_seconds: 0} | Instruction 9",
                "initialise {} reports {} | neither a start nor a finish",
                "inspect {number: -1} | no instruction -1",
                "fetch_log: true | No log is kept"
            })
    void misuseIsRefused(String request, String message) throws IOException {
        DrivenRun run = open("ranks: 0", sender(), receiver());
        assertThatThrownBy(() -> ask(run, request)).isInstanceOf(Problem.class).hasMessageContaining(message);
    }

    @Test
    void aLargeAnswerComesInParts() throws IOException {
        Subroutine.Builder wide = Subroutine.named("main");
        IntStream.range(0, 30_000).forEach(i -> wide.add(compute("x".repeat(200), 1)));
        List<DriveSchedulerResponse> parts = new ArrayList<>();
        open("", joined(wide).build())
                .answer(TextFormat.parse("initialise {} take_ready: true", DriveSchedulerRequest.class), parts::add);
        assertThat(parts).allMatch(each -> each.getSerializedSize() < 2 << 20);
        assertThat(parts.stream().filter(each -> !each.getMore())).containsExactly(parts.get(parts.size() - 1));
        assertThat(parts.stream()
                        .mapToInt(DriveSchedulerResponse::getReadyCount)
                        .sum())
                .isEqualTo(30_000);
    }

    private static Subroutine sender() {
        return Subroutine.named("main")
                .then(compute("work", 2))
                .then(talk(Opcode.SEND, 64, Groups.of(new int[] {0, 1})).tag(5))
                .build();
    }

    private static Subroutine receiver() {
        return Subroutine.named("main")
                .then(talk(Opcode.RECV, 64, Groups.of(new int[] {0, 1})).tag(5))
                .build();
    }

    private DrivenRun open(String setup, Subroutine... entries) throws IOException {
        List<Program> programs = IntStream.range(0, entries.length)
                .mapToObj(rank -> new Program("p", entries[rank], IntList.of(rank), true))
                .toList();
        Workload workload = new Workload("w", entries.length, programs, List.of(), Map.of());
        DrivenRun run = new DrivenRun(
                TextFormat.parse(setup, SchedulerSetup.class),
                workload,
                messages -> {
                    messages.accept(trace::add);
                    return "traces/t";
                },
                Progress.NONE);
        run.add(workload);
        return run;
    }

    private static DriveSchedulerResponse ask(DrivenRun run, String request) throws IOException {
        DriveSchedulerResponse.Builder whole = DriveSchedulerResponse.newBuilder();
        run.answer(TextFormat.parse(request, DriveSchedulerRequest.class), whole::mergeFrom);
        return whole.build();
    }
}
