package dev.orrery.simulator.engine;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.orrery.model.problem.Reservation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The threads that share the turns of one round. A round takes microseconds, less than a sleeping thread takes to wake,
 * so they spin between rounds. Each prefers the same processes every time, which then stay in its cache, and takes the
 * others' when it has run out.
 */
final class RoundThreads implements AutoCloseable {
    private static final int SPINS_BEFORE_SLEEP = 1 << 12;
    private static final long SLEEP_NANOS = 100_000;

    private final class Round {
        final LogicalProcess[] processes;
        final long now;
        final int turn;
        final AtomicIntegerArray taken;
        final AtomicInteger done = new AtomicInteger();

        Round(List<LogicalProcess> processes, long now, int turn) {
            this.processes = processes.toArray(new LogicalProcess[0]);
            this.now = now;
            this.turn = turn;
            taken = new AtomicIntegerArray(this.processes.length);
        }

        void work(int thread) {
            int count = 0;
            try {
                for (int i = 0; i < processes.length; i++) {
                    count += processes[i].number % workers.size() == thread ? take(i, thread) : 0;
                }
                for (int i = processes.length - 1; i >= 0; i--) {
                    count += take(i, thread);
                }
            } catch (RuntimeException | Error thrown) {
                failure.compareAndSet(null, thrown);
            }
            done.addAndGet(count);
        }

        private int take(int index, int thread) {
            if (taken.get(index) != 0 || !taken.compareAndSet(index, 0, 1)) {
                return 0;
            }
            processes[index].takeTurn(now, turn, workers.get(thread));
            return 1;
        }
    }

    private final List<Worker> workers;
    private final Runnable stop;
    private final List<Thread> threads = new ArrayList<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private volatile @Nullable Round round;
    private volatile boolean closed;

    /** The first worker is the calling thread. {@code stop} makes a turn that is under way throw. */
    RoundThreads(List<Worker> workers, Runnable stop) {
        this.workers = workers;
        this.stop = stop;
    }

    void takeTurns(List<LogicalProcess> processes, long now, int turn) {
        while (threads.size() < workers.size() - 1) {
            start(threads.size() + 1);
        }
        Round next = new Round(processes, now, turn);
        round = next;
        next.work(0);
        for (int spins = 0; next.done.get() < next.processes.length && failure.get() == null; spins++) {
            pause(spins);
        }
        Throwable thrown = failure.get();
        if (thrown != null) {
            Throwables.throwIfUnchecked(thrown);
        }
    }

    @Override
    public void close() {
        closed = true;
        stop.run();
        threads.forEach(Uninterruptibles::joinUninterruptibly);
    }

    private void start(int number) {
        LongConsumer account = Reservation.account();
        Thread thread = new Thread(() -> Reservation.within(account, () -> serve(number)), "engine-" + number);
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }

    private boolean serve(int thread) {
        Round last = null;
        for (int spins = 0; !closed; spins++) {
            Round next = round;
            if (next == null || next == last) {
                pause(spins);
            } else {
                next.work(thread);
                last = next;
                spins = 0;
            }
        }
        return true;
    }

    private static void pause(int spins) {
        if (spins < SPINS_BEFORE_SLEEP) {
            Thread.onSpinWait();
        } else {
            LockSupport.parkNanos(SLEEP_NANOS);
        }
    }
}
