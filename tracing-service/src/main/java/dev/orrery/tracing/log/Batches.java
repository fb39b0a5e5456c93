package dev.orrery.tracing.log;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Reservation;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** Works on PEs in parallel, a batch at a time, and takes the results in order: so they repeat, and few are held. */
public final class Batches {
    private static final int SIZE = 64;

    private Batches() {}

    public static <T, R> void run(
            String stage, List<T> items, Progress progress, Function<T, R> work, BiConsumer<T, R> take) {
        LongConsumer account = Reservation.account();
        for (int first = 0; first < items.size(); first += SIZE) {
            int done = first;
            Function<T, R> wanted = item -> {
                progress.report(stage, done, items.size());
                return Reservation.within(account, () -> work.apply(item));
            };
            List<T> batch = items.subList(first, Math.min(items.size(), first + SIZE));
            // Failures wait for the whole batch, so that no worker outlives the files that it reads.
            List<CompletableFuture<R>> results =
                    batch.parallelStream().map(item -> attempt(wanted, item)).toList();
            for (int i = 0; i < batch.size(); i++) {
                try {
                    take.accept(batch.get(i), results.get(i).join());
                } catch (CompletionException e) {
                    throw e.getCause() instanceof RuntimeException cause ? cause : e;
                }
            }
        }
    }

    private static <T, R> CompletableFuture<R> attempt(Function<T, R> work, T item) {
        try {
            return CompletableFuture.completedFuture(work.apply(item));
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
