package dev.orrery.simulator.backend;

import static dev.orrery.simulator.Fixtures.TRANSLATOR;
import static dev.orrery.simulator.Fixtures.machine;
import static dev.orrery.simulator.Fixtures.options;
import static dev.orrery.testkit.Workloads.compute;
import static dev.orrery.testkit.Workloads.joined;
import static dev.orrery.testkit.Workloads.talk;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Picos;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.backend.v1.SimulateNetworkRequest;
import dev.orrery.proto.backend.v1.SimulateNetworkResponse;
import dev.orrery.proto.simulator.v1.Prediction;
import dev.orrery.proto.simulator.v1.RuleFinding;
import dev.orrery.proto.simulator.v1.TestBackendRequest;
import dev.orrery.proto.simulator.v1.TestBackendResponse;
import dev.orrery.simulator.backend.LocalBackend.Party;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.prediction.Simulation;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ConformanceTest {
    @Test
    void theBuiltInModelKeepsEveryRule() {
        TestBackendResponse result = check(LocalBackend.sound());
        assertThat(result.getConforms()).isTrue();
        assertThat(result.getFindingsList()).allMatch(each -> each.getVerdict() == RuleFinding.Verdict.VERDICT_KEPT);
    }

    @ParameterizedTest
    @EnumSource(Rule.class)
    void aFaultIsNamedByItsRule(Rule rule) {
        LocalBackend faulty = breaking(rule);
        TestBackendResponse result = check(faulty);
        assertThat(result.getConforms()).isFalse();
        assertThat(finding(result, rule).getVerdict())
                .as(result.toString())
                .isEqualTo(RuleFinding.Verdict.VERDICT_BROKEN);
        assertThat(faulty.openCalls).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"ALIVE", "MONOTONIC", "ADVANCES", "KNOWN", "ONCE", "COMPLETES", "ENDS"})
    void aBreachFailsTheRunAndClosesTheCall(Rule rule) {
        LocalBackend faulty = breaking(rule);
        assertThatThrownBy(() -> run(faulty)).hasMessageContainingAll("\"outside-flow\"", "\"" + rule.label() + "\"");
        assertThat(faulty.openCalls).isZero();
    }

    @Test
    void aRunThatBeatsItsLinksSaysSo() {
        assertThat(run(breaking(Rule.PHYSICAL)).getWarningsList())
                .anyMatch(each -> each.contains("1 message sooner than"));
    }

    @Test
    void latencyIsLeftToABackEndThatClaimsIt() {
        // 1 MB at 1 GB/s, after two links of 1 us.
        assertThat(run(LocalBackend.sound()).getDurationPicos()).isEqualTo(1_002_000_000L);
        LocalBackend claims = answering((request, answer) -> answer.setModelsLatency(true));
        assertThat(run(claims).getDurationPicos()).isEqualTo(1_000_000_000L);
        assertThat(finding(check(claims), Rule.PHYSICAL).getDetail()).contains("need 1001000000 ps");
    }

    private static RuleFinding finding(TestBackendResponse result, Rule rule) {
        return result.getFindingsList().stream()
                .filter(each -> each.getRule().equals(rule.label()))
                .findFirst()
                .orElseThrow();
    }

    private static Prediction run(Backends backends) {
        Subroutine.Builder main = Subroutine.named("main");
        main.add(talk(Opcode.SEND, 1e6, Groups.of(new int[] {0, 1})));
        main.add(talk(Opcode.RECV, 1e6, Groups.of(new int[] {0, 1})));
        main.add(compute("work", 1e-4));
        Cluster cluster = Cluster.forRanks(machine("switch", "network.net.latency=1 us"), 0, 2);
        return new Simulation(
                        Workload.of("one", 2, joined(main).build()),
                        cluster,
                        options().setNetwork("outside-flow").build(),
                        TRANSLATOR,
                        backends,
                        new Warnings(),
                        Progress.NONE)
                .run(null);
    }

    private static TestBackendResponse check(Backends backends) {
        return Conformance.check(
                backends,
                TestBackendRequest.newBuilder()
                        .setName("outside-flow")
                        .setTimeoutSeconds(0.05)
                        .build(),
                Progress.NONE);
    }

    private static LocalBackend breaking(Rule rule) {
        AtomicInteger calls = new AtomicInteger();
        return switch (rule) {
            case ALIVE ->
                new LocalBackend(() -> request -> {
                    throw new IOException("has died");
                });
            case ANSWERS -> new LocalBackend(() -> request -> List.of());
            case MONOTONIC ->
                answering((request, answer) -> answer.setTimePicos(
                        request.getStartPicos() == 0 ? answer.getTimePicos() : request.getStartPicos() - 1));
            case BOUNDED ->
                asking(request -> {
                    if (request.getUntilPicos() > 0) {
                        request.setUntilPicos(Picos.NEVER);
                    }
                });
            case ADVANCES ->
                answering((request, answer) -> answer.setTimePicos(
                        answer.getCompletedIdsCount() == 0 ? request.getStartPicos() : answer.getTimePicos()));
            case KNOWN -> answering((request, answer) -> answer.addCompletedIds(99));
            case ONCE ->
                answering((request, answer) -> answer.addAllCompletedIds(List.copyOf(answer.getCompletedIdsList())));
            case COMPLETES ->
                answering((request, answer) -> answer.clearCompletedIds().setTimePicos(request.getUntilPicos()));
            case ENDS -> new LocalBackend(ConformanceTest::chatty);
            case FIRST -> new LocalBackend(ConformanceTest::late);
            case PHYSICAL ->
                asking(request -> request.getLinksBuilderList().forEach(link -> link.setBytesPerSecond(2e9)));
            case JUMPS -> asking(request -> inflate(request, request.getStartPicos() >= 1e12 ? 2 : 1));
            case RESUMES -> new LocalBackend(ConformanceTest::forgetful);
            case GATHERS -> asking(request -> inflate(request, request.hasUntilPicos() ? 1 : 2));
            case REPEATS -> asking(request -> inflate(request, 1 + 1e-6 * calls.incrementAndGet()));
            case ISOLATES -> crowded();
        };
    }

    /** Answers twice at the end. */
    private static Party chatty() {
        Party model = LocalBackend.builtIn();
        return request -> model.hear(request).stream()
                .flatMap(each -> each.getCompletedIdsCount() == 0 ? Stream.of(each) : Stream.of(each, each))
                .toList();
    }

    /** Runs on until all its messages are done, and reports them together. */
    private static Party late() {
        Party model = LocalBackend.builtIn();
        int[] inFlight = {0};
        return request -> {
            inFlight[0] += request.getMessagesCount();
            List<SimulateNetworkResponse> answers = model.hear(request);
            if (answers.isEmpty()) {
                return answers;
            }
            SimulateNetworkResponse.Builder all = answers.get(0).toBuilder();
            while (all.getCompletedIdsCount() < inFlight[0] && all.getTimePicos() < request.getUntilPicos()) {
                all.mergeFrom(model.hear(request.toBuilder()
                                .clearMessages()
                                .setStartPicos(all.getTimePicos())
                                .build())
                        .get(0));
            }
            inFlight[0] -= all.getCompletedIdsCount();
            return List.of(all.build());
        };
    }

    /** Stands still for a microsecond whenever it is stopped by a bound. */
    private static Party forgetful() {
        Party model = LocalBackend.builtIn();
        long[] lost = {0};
        return request -> {
            if (!request.hasUntilPicos() || request.getUntilPicos() == 0) {
                return model.hear(request);
            }
            long start = request.getStartPicos() - lost[0];
            long bound = request.getUntilPicos() == Picos.NEVER ? Picos.NEVER : request.getUntilPicos() - lost[0];
            long loss = bound == Picos.NEVER ? 0 : Math.min(1_000_000, bound - start);
            SimulateNetworkResponse answer = model.hear(request.toBuilder()
                            .setStartPicos(start)
                            .setUntilPicos(bound - loss)
                            .build())
                    .get(0);
            lost[0] += loss;
            return List.of(answer.toBuilder()
                    .setTimePicos(answer.getTimePicos() + lost[0])
                    .build());
        };
    }

    /** Slows down with the number of open calls. */
    private static LocalBackend crowded() {
        LocalBackend[] self = new LocalBackend[1];
        self[0] = asking(request -> inflate(request, self[0].openCalls));
        return self[0];
    }

    private static void inflate(SimulateNetworkRequest.Builder request, double factor) {
        request.getMessagesBuilderList().forEach(each -> each.setSizeBytes(each.getSizeBytes() * factor));
    }

    private static LocalBackend asking(Consumer<SimulateNetworkRequest.Builder> fault) {
        return new LocalBackend(() -> {
            Party model = LocalBackend.builtIn();
            return request -> {
                SimulateNetworkRequest.Builder changed = request.toBuilder();
                fault.accept(changed);
                return model.hear(changed.build());
            };
        });
    }

    private static LocalBackend answering(BiConsumer<SimulateNetworkRequest, SimulateNetworkResponse.Builder> fault) {
        return new LocalBackend(() -> {
            Party model = LocalBackend.builtIn();
            return request -> model.hear(request).stream()
                    .map(each -> {
                        SimulateNetworkResponse.Builder changed = each.toBuilder();
                        fault.accept(request, changed);
                        return changed.build();
                    })
                    .toList();
        });
    }
}
