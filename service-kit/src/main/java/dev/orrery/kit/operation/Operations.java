package dev.orrery.kit.operation;

import com.google.longrunning.Operation;
import com.google.protobuf.Message;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Gate;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.storage.Ledger;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * The long work of one process. A command keeps it in memory. A server also writes it to each service's ledger, where
 * every replica finds it, and then keeps only what is still running.
 */
public final class Operations implements AutoCloseable {
    /** Their kind of work, for admission. */
    public static final String KIND = "operation";

    private static final int KEPT_IN_MEMORY = 1000;
    private static final long BEAT_MILLIS = 400;
    private static final long POLL_MILLIS = 100;

    /** Work whose result fits in one message. A larger result is stored, and this one names it. */
    @FunctionalInterface
    public interface Work {
        Message run(Progress progress) throws IOException;
    }

    private final String owner = UUID.randomUUID().toString();
    private final Map<String, Running> here = Collections.synchronizedMap(new LinkedHashMap<>());
    private final Map<String, Ledger> ledgers = new ConcurrentSkipListMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(Calls.daemons("orrery-operation"));
    private final ScheduledExecutorService beats =
            Executors.newSingleThreadScheduledExecutor(Calls.daemons("orrery-beat"));
    private volatile Gate gate = Gate.open();

    /** Shares the operations of some services with their other replicas, and bounds how many run. */
    public void serve(Map<String, Ledger> shared, Gate admission) {
        ledgers.putAll(shared);
        gate = admission;
        var unused = beats.scheduleWithFixedDelay(
                () -> running().forEach(this::record), BEAT_MILLIS, BEAT_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Starts work named {@code SERVICE/operations/ID}. A request ID that was seen before starts nothing new. */
    public synchronized Operation start(String service, String requestId, String title, Work work) {
        if (!requestId.matches("[\\w.-]{0,64}")) {
            throw Problem.badInput("BAD_REQUEST_ID", "A request_id is up to 64 letters, digits, '.', '_' and '-'.");
        }
        if (threads.isShutdown()) {
            throw new Problem(
                    Problem.Kind.UNAVAILABLE, "STOPPING", "This " + service + " service is stopping. Try again.");
        }
        String name = service + "/operations/" + (requestId.isEmpty() ? UUID.randomUUID() : requestId);
        if (here.containsKey(name)) {
            return get(name);
        }
        Running fresh = new Running(name, title);
        Gate.Place place = gate.queue();
        boolean claimed = false;
        try {
            claimed = ledgerOf(name)
                    .map(ledger -> ledger.claim(fresh.describe(), owner))
                    .orElse(true);
        } finally {
            if (!claimed) {
                place.close();
            }
        }
        if (!claimed) {
            return get(name);
        }
        here.put(name, fresh);
        threads.execute(() -> fresh.run(place, work, () -> record(fresh)));
        running().stream()
                .filter(Running::isDone)
                .limit(Math.max(0, here.size() - KEPT_IN_MEMORY))
                .forEach(old -> here.remove(old.name()));
        return fresh.describe();
    }

    Operation get(String name) {
        Running running = here.get(name);
        if (running != null) {
            return running.describe();
        }
        return ledgerOf(name)
                .flatMap(ledger -> ledger.find(name))
                .map(Operations::describe)
                .orElseThrow(() -> new Problem(
                        Problem.Kind.NOT_FOUND, "NOT_FOUND", "There is no operation \"" + name + "\" here."));
    }

    Operation await(String name, long millis) {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        Progress wanted = Calls.whileWanted();
        Operation latest = get(name);
        for (long left = millis;
                !latest.getDone() && left > 0;
                left = TimeUnit.NANOSECONDS.toMillis(end - System.nanoTime())) {
            Running running = here.get(name);
            if (running == null) {
                Calls.pause();
            } else {
                running.await(Math.min(left, POLL_MILLIS));
            }
            wanted.report("", 0, 0);
            latest = get(name);
        }
        return latest;
    }

    /** Some operations after a name, in order, without their results. */
    List<Operation> after(String prefix, String name, int most) {
        Map<String, Operation> found = new TreeMap<>();
        String from = name.compareTo(prefix) < 0 ? prefix : name;
        ledgers.values()
                .forEach(ledger -> ledger.after(from, most)
                        .forEach(record -> found.put(record.operation().getName(), describe(record))));
        running()
                .forEach(each -> found.put(
                        each.name(), each.describe().toBuilder().clearResponse().build()));
        return found.values().stream()
                .filter(each ->
                        each.getName().startsWith(prefix) && each.getName().compareTo(name) > 0)
                .limit(most)
                .toList();
    }

    void cancel(String name) {
        String known = get(name).getName();
        ledgerOf(known).ifPresent(ledger -> ledger.cancel(known));
        Optional.ofNullable(here.get(known)).ifPresent(Running::cancel);
    }

    void forget(String name) {
        cancel(name);
        here.remove(name);
        ledgerOf(name).ifPresent(ledger -> ledger.delete(name));
    }

    /** Lets running work finish, for so long. */
    public void drain(long millis) throws InterruptedException {
        synchronized (this) {
            threads.shutdown();
        }
        threads.awaitTermination(millis, TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        beats.shutdownNow();
        threads.shutdown();
        try {
            ledgers.values().forEach(ledger -> ledger.abandon(owner));
        } catch (Problem unreachable) {
            // Silence marks them as lost a little later.
        }
        running().forEach(Running::cancel);
    }

    private List<Running> running() {
        synchronized (here) {
            return List.copyOf(here.values());
        }
    }

    private Optional<Ledger> ledgerOf(String name) {
        return Optional.ofNullable(ledgers.get(name.split("/", 2)[0]));
    }

    private void record(Running running) {
        try {
            ledgerOf(running.name()).ifPresent(ledger -> {
                Operation state = running.state();
                if (!ledger.renew(state, owner)) {
                    running.cancel();
                }
                if (state.getDone()) {
                    here.remove(running.name());
                }
            });
        } catch (Problem unreachable) {
            // The work goes on, its result stays here, and the next beat tries again.
        }
    }

    private static Operation describe(Ledger.Kept record) {
        if (!record.lost()) {
            return record.operation();
        }
        Problem lost = new Problem(
                Problem.Kind.UNAVAILABLE,
                "OPERATION_LOST",
                "The process that ran " + record.operation().getName()
                        + " has stopped. Send the same request again to start it anew.");
        return record.operation().toBuilder()
                .setDone(true)
                .setError(Statuses.of(lost))
                .build();
    }
}
