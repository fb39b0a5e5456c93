package dev.orrery.workers;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.ExecutionError;
import com.google.common.util.concurrent.UncheckedExecutionException;
import dev.orrery.kit.call.Statuses;
import io.grpc.Context;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;

/** What a worker has fetched for its last few jobs. One device fetches, and the others wait for it. */
public final class FetchCache<K, V> {
    private final Cache<K, V> known = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumSize(8)
            .expireAfterAccess(java.time.Duration.ofMinutes(10))
            .build();

    public V get(K key, Callable<V> fetch) {
        try {
            // Tasks of other runs wait for this too, so it must not end with the one that began it.
            return known.get(key, Context.current().fork().wrap(fetch));
        } catch (ExecutionException | UncheckedExecutionException | ExecutionError e) {
            throw Statuses.problemOf(Objects.requireNonNullElse(e.getCause(), e));
        }
    }
}
