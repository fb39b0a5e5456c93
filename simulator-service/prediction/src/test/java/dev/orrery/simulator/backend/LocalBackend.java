package dev.orrery.simulator.backend;

import dev.orrery.model.problem.Progress;
import dev.orrery.proto.backend.v1.SimulateNetworkRequest;
import dev.orrery.proto.backend.v1.SimulateNetworkResponse;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Back ends without gRPC. Each call gets a fresh party, which may be the built-in model with a fault. */
public final class LocalBackend implements Backends {
    @FunctionalInterface
    interface Party {
        List<SimulateNetworkResponse> hear(SimulateNetworkRequest request) throws IOException;
    }

    private final Supplier<Party> parties;
    int openCalls;

    LocalBackend(Supplier<Party> parties) {
        this.parties = parties;
    }

    public static LocalBackend sound() {
        return new LocalBackend(LocalBackend::builtIn);
    }

    static Party builtIn() {
        ServedModel model = new ServedModel(Progress.NONE);
        return request -> model.accept(request).stream().toList();
    }

    @Override
    public Set<String> names() {
        return Set.of("outside-flow", "outside-analytic");
    }

    @Override
    public Connection open(String name) {
        Party party = parties.get();
        Deque<SimulateNetworkResponse> answers = new ArrayDeque<>();
        openCalls++;
        return new Connection() {
            private boolean ended;

            @Override
            public boolean send(SimulateNetworkRequest request) throws IOException {
                answers.addAll(party.hear(request));
                return true;
            }

            @Override
            public @Nullable SimulateNetworkResponse receive() throws TimeoutException {
                if (answers.isEmpty() && !ended) {
                    throw new TimeoutException();
                }
                return answers.poll();
            }

            @Override
            public void endRequests() {
                ended = true;
            }

            @Override
            public void close() {
                openCalls--;
            }
        };
    }
}
