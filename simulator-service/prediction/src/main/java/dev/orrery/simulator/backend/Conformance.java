package dev.orrery.simulator.backend;

import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.simulator.v1.RuleFinding.Verdict;
import dev.orrery.proto.simulator.v1.TestBackendRequest;
import dev.orrery.proto.simulator.v1.TestBackendResponse;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/**
 * Tests a back end against every {@link Rule}. It assumes no model of sharing: times are compared with the physical
 * bound, and with the back end's own in other runs.
 */
public final class Conformance {
    private static final double SMALL = 1e5;
    private static final double LARGE = 1e6;
    private static final long MILLISECOND = 1_000_000_000;
    private static final double TOLERANCE = 1e-3;

    private final Backends backends;
    private final String name;
    private final double patienceSeconds;
    private final Progress progress;
    private final Map<Rule, String> breaches = new EnumMap<>(Rule.class);
    private final Set<Rule> kept = EnumSet.noneOf(Rule.class);
    private String description = "";
    private long latencyPicos;

    private Conformance(Backends backends, String name, double patienceSeconds, Progress progress) {
        this.backends = backends;
        this.name = name;
        this.patienceSeconds = patienceSeconds;
        this.progress = progress;
    }

    public static TestBackendResponse check(Backends backends, TestBackendRequest request, Progress progress) {
        if (backends.names().isEmpty()) {
            throw Problem.badInput(
                    "NO_BACKENDS", "No back end is registered. Give --backend NAME=ADDRESS where the simulator runs.");
        }
        double timeout = request.getTimeoutSeconds();
        if (!(timeout >= 0)) {
            throw Problem.badInput("BAD_VALUE", "The timeout is " + timeout + " s. Give one above 0.");
        }
        String name = Names.choose("back end", request.getName(), backends.names(), each -> each);
        double patience = Math.min(timeout == 0 ? 10 : timeout, (double) Limit.BACKEND_SECONDS.value());
        return new Conformance(backends, name, patience, progress).run();
    }

    private TestBackendResponse run() {
        test(Rule.PHYSICAL, this::physical);
        test(Rule.FIRST, this::first);
        test(Rule.JUMPS, this::jumps);
        test(Rule.RESUMES, this::resumes);
        test(Rule.REPEATS, this::repeats);
        test(Rule.GATHERS, this::gathers);
        test(Rule.ISOLATES, this::isolates);
        TestBackendResponse.Builder response =
                TestBackendResponse.newBuilder().setConforms(breaches.isEmpty()).setDescription(description);
        for (Rule rule : Rule.values()) {
            Verdict unbroken = kept.contains(rule) ? Verdict.VERDICT_KEPT : Verdict.VERDICT_UNTESTED;
            response.addFindingsBuilder()
                    .setRule(rule.label())
                    .setStatement(rule.statement)
                    .setVerdict(breaches.containsKey(rule) ? Verdict.VERDICT_BROKEN : unbroken)
                    .setDetail(breaches.getOrDefault(rule, ""));
        }
        return response.build();
    }

    private void test(Rule rule, Runnable scenario) {
        if (breaches.containsKey(Rule.ANSWERS)) {
            return;
        }
        try {
            scenario.run();
            kept.add(rule);
            // Every session checks these at each turn.
            kept.addAll(EnumSet.range(Rule.ALIVE, Rule.ENDS));
        } catch (Problem problem) {
            Rule broken = Rule.brokenIn(problem).orElseThrow(() -> problem);
            // What goes wrong only once turns are cut up, or runs overlap, is the fault of that.
            boolean novel = (rule == Rule.GATHERS || rule == Rule.ISOLATES) && breaches.isEmpty();
            breaches.putIfAbsent(novel ? rule : broken, Rule.deedIn(problem));
        }
    }

    private void physical() {
        long least = (long) (LARGE * Trial.PICOS_A_BYTE);
        atLeast("1 MB alone", times(trial -> trial.send(0, 1, LARGE)), least);
        atLeast("half a byte", times(trial -> trial.send(0, 1, 0.5)), Trial.PICOS_A_BYTE / 2);
        atLeast(
                "1 MB to each of two devices",
                times(trial -> trial.send(0, 1, LARGE).send(0, 2, LARGE)),
                2 * least);
        atLeast(
                "1 MB from each of two devices",
                times(trial -> trial.send(1, 0, LARGE).send(2, 0, LARGE)),
                2 * least);
    }

    private void atLeast(String what, long[] times, long transferPicos) {
        long last = LongStream.of(times).max().orElseThrow();
        long least = transferPicos + latencyPicos;
        if (last + OutsideNetwork.SLACK_PICOS < least) {
            throw Rule.PHYSICAL.brokenBy(
                    name, "moved " + what + " in " + last + " ps, where links of 1 GB/s need " + least + " ps");
        }
    }

    private void first() {
        long[] alone = {times(trial -> trial.send(0, 1, LARGE))[0], times(trial -> trial.send(2, 3, SMALL))[0]};
        String how = "beside another on other links";
        same(Rule.FIRST, how, alone, times(trial -> trial.send(0, 1, LARGE).send(2, 3, SMALL)));
        long[] bounded =
                times(trial -> trial.send(0, 1, LARGE).send(2, 3, SMALL).runTo(2 * alone[0] + MILLISECOND));
        same(Rule.FIRST, "under a distant bound", alone, bounded);
    }

    private void jumps() {
        long late = 1000 * MILLISECOND;
        long[] early = times(trial -> trial.send(0, 1, LARGE));
        long[] shifted = {times(trial -> trial.at(late).send(0, 1, LARGE))[0] - late};
        same(Rule.JUMPS, "counted from a start at 1 s", early, shifted);
    }

    private void resumes() {
        long[] whole = times(Conformance::crowd);
        long[] sliced = times(trial -> {
            crowd(trial);
            LongStream.rangeClosed(1, 50).forEach(slice -> trial.runTo(MILLISECOND / 2 + slice * 70_000_001));
            return trial;
        });
        same(Rule.RESUMES, "with 50 more bounds", whole, sliced);
    }

    private void repeats() {
        long[] before = times(Conformance::crowd);
        try (Trial abandoned = open(false)) {
            crowd(abandoned).advance(MILLISECOND / 2 + 1);
        }
        long[] after = times(Conformance::crowd);
        int other = Arrays.mismatch(before, after);
        if (other >= 0) {
            throw differs(Rule.REPEATS, "in a second run", other, before, after);
        }
    }

    private void gathers() {
        long[] whole = times(trial -> trial.send(0, 1, LARGE).send(2, 1, SMALL));
        try (Trial trial = open(true)) {
            trial.send(0, 1, LARGE).session.flush();
            trial.send(2, 1, SMALL).session.flush();
            same(Rule.GATHERS, "when its turn came in pieces", whole, trial.drain());
        }
    }

    private void isolates() {
        long[] alone = times(Conformance::crowd);
        try (Trial one = open(false);
                Trial other = open(false)) {
            crowd(one).runTo(MILLISECOND);
            crowd(other);
            same(Rule.ISOLATES, "beside another run", alone, one.drain());
            same(Rule.ISOLATES, "beside another run", alone, other.drain());
        }
    }

    /** Unequal messages that share links, and one that joins them later. */
    private static Trial crowd(Trial trial) {
        for (int from = 1; from < Trial.DEVICES; from++) {
            trial.send(from, 0, from * SMALL).send(from, from % (Trial.DEVICES - 1) + 1, LARGE);
        }
        return trial.runTo(MILLISECOND / 2).send(1, 0, LARGE);
    }

    private long[] times(UnaryOperator<Trial> traffic) {
        try (Trial trial = open(false)) {
            return traffic.apply(trial).drain();
        }
    }

    private Trial open(boolean inPieces) {
        Session session = new Session(backends, name, patienceSeconds, progress);
        try {
            Trial.introduce(session, inPieces);
        } catch (Problem problem) {
            session.close();
            throw problem;
        }
        description = session.description;
        latencyPicos = session.modelsLatency ? 2 * Trial.LINK_LATENCY_PICOS : 0;
        return new Trial(session);
    }

    private void same(Rule rule, String how, long[] expected, long[] actual) {
        for (int id = 0; id < expected.length; id++) {
            double allowed = (double) OutsideNetwork.SLACK_PICOS + TOLERANCE * (double) expected[id];
            if ((double) Math.abs(expected[id] - actual[id]) > allowed) {
                throw differs(rule, how, id, expected, actual);
            }
        }
    }

    private Problem differs(Rule rule, String how, int id, long[] expected, long[] actual) {
        return rule.brokenBy(
                name,
                "completed message " + id + " at " + actual[id] + " ps " + how + ", but otherwise at " + expected[id]
                        + " ps");
    }
}
