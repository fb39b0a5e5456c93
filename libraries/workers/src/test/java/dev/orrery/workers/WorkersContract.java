package dev.orrery.workers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Int64Value;
import com.google.protobuf.Parser;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Outage;
import dev.orrery.kit.storage.Store;
import dev.orrery.kit.storage.TemporaryStore;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.worker.v1.JournalEntry;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What every back end promises. Extend it once for each. */
abstract class WorkersContract {
    private static final long FAILS = -1;
    static final long NEVER_ENDS = -2;
    private static final long MEETS_AN_OUTAGE = -3;

    final List<Long> ran = Collections.synchronizedList(new ArrayList<>());
    final CountDownLatch started = new CountDownLatch(1);
    final CountDownLatch stopped = new CountDownLatch(1);
    volatile boolean endless = true;

    /** Squares a number. Even ones take longer, so results finish out of order. */
    final TaskKind<Int64Value, Int64Value> squares = new TaskKind<>() {
        @Override
        public String name() {
            return "test.squares.v1";
        }

        @Override
        public Parser<Int64Value> taskParser() {
            return Int64Value.parser();
        }

        @Override
        public Parser<Int64Value> resultParser() {
            return Int64Value.parser();
        }

        @Override
        public Int64Value run(Int64Value task, WorkerDevice device, Progress progress) {
            long value = task.getValue();
            ran.add(value);
            if (value == FAILS) {
                throw Problem.badInput("BAD_TASK", "This task fails.");
            }
            if (value == MEETS_AN_OUTAGE && Collections.frequency(List.copyOf(ran), value) < 3) {
                throw new Problem(Problem.Kind.UNAVAILABLE, Outage.BLOB_STORE, "No S3.");
            }
            try {
                do {
                    started.countDown();
                    java.util.concurrent.locks.LockSupport.parkNanos(value % 2 == 0 ? 2_000_000 : 0);
                    progress.report("", 0, 0);
                } while (value == NEVER_ENDS && endless);
            } finally {
                stopped.countDown();
            }
            return Int64Value.of(value * value);
        }
    };

    /** A back end with these devices, which know this kind of task. */
    abstract Workers newWorkers(List<WorkerDevice> devices, TaskKind<?, ?> kind);

    private Workers newWorkers(int count) {
        return newWorkers(
                IntStream.range(0, count)
                        .mapToObj(i -> WorkerDevice.core("test", i, false))
                        .toList(),
                squares);
    }

    static class Script implements Job<Int64Value, Int64Value> {
        final Deque<Long> waiting = new ArrayDeque<>();
        final List<String> calls = new ArrayList<>();
        final List<String> devices = new ArrayList<>();
        final String name = "jobs/" + UUID.randomUUID();
        String evaluator = "";
        int window = 3;
        int endAfter = Integer.MAX_VALUE;
        boolean followsUp;

        Script(long... tasks) {
            LongStream.of(tasks).forEach(waiting::add);
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public String evaluator() {
            return evaluator;
        }

        @Override
        public boolean isOver(double elapsedSeconds) {
            return devices.size() >= endAfter;
        }

        @Override
        public int window() {
            return window;
        }

        @Override
        public long total() {
            return 0;
        }

        @Override
        public Optional<Int64Value> next() {
            Optional<Long> task = Optional.ofNullable(waiting.poll());
            task.ifPresent(value -> calls.add("start " + value));
            return task.map(Int64Value::of);
        }

        @Override
        public void accept(Int64Value task, Int64Value result, JournalEntry entry) {
            devices.add(entry.getOutcome().getDevice());
            calls.add(task.getValue() + " gave " + result.getValue());
            if (followsUp && result.getValue() < 100) {
                waiting.add(result.getValue());
            }
        }
    }

    private void run(int count, Script job, Progress progress) throws IOException {
        try (Workers workers = newWorkers(count)) {
            workers.run(squares, job, Journal.NONE, progress);
        }
    }

    @Test
    void aResumedJobRunsOnlyWhatItsJournalLacks() throws IOException {
        try (Workers workers = newWorkers(2);
                Store store = new TemporaryStore()) {
            Journal journal = new Journal(store, "a");
            Script first = new Script(2, 3, 4);
            first.endAfter = 2;
            workers.run(squares, first, journal, Progress.NONE);
            assertThat(first.calls).endsWith("3 gave 9");
            ran.clear();

            Script second = new Script(2, 3, 4, 5);
            workers.run(squares, second, journal, Progress.NONE);
            assertThat(second.calls)
                    .filteredOn(call -> call.contains("gave"))
                    .containsExactly("2 gave 4", "3 gave 9", "4 gave 16", "5 gave 25");
            assertThat(ran).contains(4L, 5L).doesNotContain(2L, 3L);

            assertThatThrownBy(() -> workers.run(squares, new Script(2, 7), journal, Progress.NONE))
                    .hasMessageContaining("Task 1 of jobs/");
        }
    }

    @Test
    void ofTwoRunsOfOneJobOnlyOneWritesTheJournal() throws IOException {
        try (Workers workers = newWorkers(1);
                Store store = new TemporaryStore()) {
            Journal journal = new Journal(store, "a");
            Journal.Writer rival = journal.writer();
            workers.run(squares, new Script(3), journal, Progress.NONE);
            assertThatThrownBy(() -> {
                        rival.add(JournalEntry.newBuilder().setElapsedSeconds(1).build());
                        rival.close();
                    })
                    .hasMessageContaining("elsewhere");
            assertThat(journal.writer().recordedBefore()).isEqualTo(1);
        }
    }

    @Test
    void aTaskRunsOnlyOnADeviceOfTheKindThatItNeeds() throws IOException {
        List<WorkerDevice> devices =
                List.of(WorkerDevice.core("test", 0, false), new WorkerDevice("test/mine.gpu", "mine", false, null));
        try (Workers workers = newWorkers(devices, squares)) {
            Script plain = new Script(2, 3, 4);
            Script outside = new Script(2, 3, 4);
            outside.evaluator = "mine";
            workers.run(squares, plain, Journal.NONE, Progress.NONE);
            workers.run(squares, outside, Journal.NONE, Progress.NONE);
            assertThat(plain.devices).containsOnly("test/core0 (scalar)");
            assertThat(outside.devices).containsOnly("test/mine.gpu");
        }
    }

    /** Odd numbers take no time. */
    final void runManyShortTasks(int count) throws IOException {
        Script job = new Script(LongStream.range(0, count).map(i -> 2 * i + 1).toArray());
        job.window = 2048;
        run(2, job, Progress.NONE);
        assertThat(job.calls.stream().filter(call -> call.contains("gave")).toList())
                .isEqualTo(LongStream.range(0, count)
                        .map(i -> 2 * i + 1)
                        .mapToObj(n -> n + " gave " + n * n)
                        .toList());
    }

    @Test
    void manyShortTasksAreEachDeliveredOnce() throws IOException {
        runManyShortTasks(3000);
    }

    @Test
    void aJobSeesTheSameCallsOnAnyNumberOfWorkers() throws IOException {
        for (int count : new int[] {1, 4}) {
            Script job = new Script(2, 3, 4, 5, 6);
            List<Long> reported = new ArrayList<>();
            run(count, job, (stage, done, total) -> reported.add(done));
            assertThat(job.calls)
                    .containsExactly(
                            "start 2",
                            "start 3",
                            "start 4",
                            "2 gave 4",
                            "start 5",
                            "3 gave 9",
                            "start 6",
                            "4 gave 16",
                            "5 gave 25",
                            "6 gave 36");
            assertThat(reported).isSorted().endsWith(5L);
        }
    }

    @Test
    void aResultMayLeadToMoreTasks() throws IOException {
        Script job = new Script(3);
        job.followsUp = true;
        run(2, job, Progress.NONE);
        assertThat(job.calls)
                .containsExactly("start 3", "3 gave 9", "start 9", "9 gave 81", "start 81", "81 gave 6561");
    }

    @Test
    void aFailureEndsTheJobInItsTurn() {
        Script job = new Script(2, FAILS, 3);
        assertThatThrownBy(() -> run(3, job, Progress.NONE))
                .isInstanceOf(Problem.class)
                .hasMessage("This task fails.");
        assertThat(job.calls).endsWith("2 gave 4");
    }

    @Test
    void aTaskThatMeetsAnOutageRunsAgainAndTheJobSaysWhatItWaitsFor() throws IOException {
        Script job = new Script(2, MEETS_AN_OUTAGE, 4);
        List<String> stages = new ArrayList<>();
        run(2, job, (stage, done, total) -> stages.add(stage));
        assertThat(job.calls).endsWith("2 gave 4", "-3 gave 9", "4 gave 16");
        assertThat(stages).contains("waiting: No S3.");
    }

    @Test
    void cancellingStopsARunningTask() throws InterruptedException {
        Progress cancelOnceStarted = (stage, done, total) -> {
            if (started.getCount() == 0) {
                throw Calls.cancelled();
            }
        };
        try (Workers workers = newWorkers(1)) {
            assertThatThrownBy(() -> workers.run(squares, new Script(NEVER_ENDS), Journal.NONE, cancelOnceStarted))
                    .hasMessageContaining("cancelled");
            assertThat(stopped.await(30, TimeUnit.SECONDS)).isTrue();
        }
    }
}
