package dev.orrery.tracing.analysis;

import dev.orrery.model.quantity.Picos;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.tracing.v1.Balance;
import dev.orrery.proto.tracing.v1.Cause;
import dev.orrery.proto.tracing.v1.CauseKind;
import dev.orrery.proto.tracing.v1.Findings;
import dev.orrery.proto.tracing.v1.PathStep;
import dev.orrery.proto.tracing.v1.PeTotals;
import dev.orrery.proto.tracing.v1.Profile;
import dev.orrery.proto.tracing.v1.TimerKind;
import dev.orrery.tracing.log.Timeline;
import dev.orrery.tracing.module.TimerNames;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Splits all the time that was not useful work among its causes, and measures the balance of the work. */
final class Causes {
    /** One PE, or several alike. Without events there are no losses. */
    private record Account(
            int pe, int weight, PeTotals totals, @Nullable LostTimeModule losses) {
        double work() {
            return Causes.work(totals);
        }

        double work(int phase) {
            return losses == null || phase >= losses.work.size() ? 0 : Picos.toSeconds(losses.work.getLong(phase));
        }

        double elapsed(int phase) {
            return losses == null || phase >= losses.elapsed.size()
                    ? 0
                    : Picos.toSeconds(losses.elapsed.getLong(phase));
        }
    }

    /** A stretch of a cause, on a PE that loses so much to it. One that the events name beats one that is inferred. */
    private record Example(PathStep stretch, boolean named, double seconds) {
        Example or(Example other) {
            return (named == other.named ? seconds >= other.seconds : named) ? this : other;
        }
    }

    private static final List<CauseKind> AWAITING_OTHERS =
            List.of(CauseKind.CAUSE_KIND_COLLECTIVE_WAIT, CauseKind.CAUSE_KIND_DEPENDENCIES);

    private final Part part;
    private final List<Account> accounts = new ArrayList<>();
    private final Map<CauseKind, Double> lost = new EnumMap<>(CauseKind.class);
    private final Map<CauseKind, Example> examples = new EnumMap<>(CauseKind.class);
    private long lateCount;
    private long tinyCount;

    Causes(Part part) {
        this.part = part;
    }

    static double work(PeTotals totals) {
        return totals.getBusySeconds() - totals.getCommunicationSeconds();
    }

    void add(Part.Alike alike, PeTotals totals, @Nullable LostTimeModule losses) {
        accounts.add(new Account(alike.pes().getInt(0), alike.pes().size(), totals, losses));
    }

    /** The profile must have its length, its total, its timers and any critical path. */
    void fill(Profile.Builder profile) {
        Balance whole = balance(Account::work);
        profile.setBalance(whole);
        // Imbalance that moves from phase to phase cancels out in the totals.
        double slowest = Math.max(whole.getMostSeconds(), addPhases(profile));
        double hostBound = profile.hasCriticalPath() && part.selection.getPes().isBlank()
                ? profile.getCriticalPath().getHostSeconds()
                : accounts.stream()
                        .mapToDouble(each -> each.totals().getHostSeconds())
                        .max()
                        .orElse(0);
        accounts.forEach(account -> split(account, slowest, hostBound, profile));
        lost.entrySet().stream()
                .filter(each -> each.getValue() > 1e-9 * profile.getSeconds())
                .sorted(Map.Entry.<CauseKind, Double>comparingByValue().reversed())
                .forEach(each -> profile.addCauses(describe(each.getKey(), whole, profile)
                        .setKind(each.getKey())
                        .setSeconds(each.getValue())
                        .setShareRatio(each.getValue() / profile.getSeconds())));
        for (Cause.Builder cause : profile.getCausesBuilderList()) {
            Example example = examples.get(cause.getKind());
            if (example != null) {
                cause.setExample(example.stretch());
            }
        }
    }

    /** Returns the sum over phases of the most work in each, or 0 if the PEs do not share their phases. */
    private double addPhases(Profile.Builder profile) {
        Timeline first = part.run.timeline(part.pes[0]);
        int count = first.phaseCount();
        if (!part.fromEvents
                || count == 1
                || accounts.stream()
                        .anyMatch(each -> part.run.timeline(each.pe()).phaseCount() != count)) {
            return 0;
        }
        double slowest = 0;
        for (int place = 0; place < count; place++) {
            int phase = place;
            Balance balance = balance(account -> account.work(phase));
            slowest += balance.getMostSeconds();
            if (balance.getMostSeconds() > 0) {
                Balance length = balance(account -> account.elapsed(phase));
                profile.addPhasesBuilder()
                        .setCallCount(1)
                        .setMeanSeconds(length.getMeanSeconds())
                        .setMostSeconds(length.getMostSeconds())
                        .setName(part.run.glossary().phaseName(first.phaseId(place)))
                        .setBalance(balance);
            }
        }
        return slowest;
    }

    private Balance balance(ToDoubleFunction<Account> work) {
        Account busiest = Collections.max(accounts, Comparator.comparingDouble(work));
        double mean = accounts.stream()
                        .mapToDouble(each -> each.weight() * work.applyAsDouble(each))
                        .sum()
                / part.pes.length;
        double most = work.applyAsDouble(busiest);
        return Balance.newBuilder()
                .setMeanSeconds(mean)
                .setMostSeconds(most)
                .setBusiestPe(busiest.pe())
                .setBalanceRatio(most > 0 ? Math.min(1, mean / most) : 1)
                .build();
    }

    /** The run as a whole waited for its hosts for {@code hostBound} seconds. */
    private void split(Account account, double slowest, double hostBound, Profile.Builder profile) {
        PeTotals totals = account.totals();
        Map<CauseKind, Double> own = new EnumMap<>(CauseKind.class);
        double absent = Math.max(0, profile.getSeconds() - totals.getElapsedSeconds());
        double startsLate = part.phase.isEmpty()
                ? Math.min(absent, Math.max(0, totals.getBeginSeconds() - profile.getBeginSeconds()))
                : 0;
        double waiting = totals.getIdleSeconds()
                + absent
                - startsLate
                - totals.getHostSeconds()
                - totals.getWaitSeconds()
                - totals.getKernelGapSeconds();
        double overhead = totals.getOverheadSeconds();
        double edges = 0;
        LostTimeModule losses = account.losses();
        if (losses != null) {
            // Within a selection, the overhead at its edges is no more start-up than any other.
            edges = part.hasRange() || !part.phase.isEmpty() ? 0 : Picos.toSeconds(losses.startUp + losses.gap);
            waiting -= Picos.toSeconds(losses.lateMessages);
            overhead = Picos.toSeconds(losses.overhead - losses.tinyGrains) - edges;
            own.put(CauseKind.CAUSE_KIND_LATE_MESSAGES, Picos.toSeconds(losses.lateMessages));
            own.put(CauseKind.CAUSE_KIND_TINY_GRAINS, Picos.toSeconds(losses.tinyGrains));
            own.put(CauseKind.CAUSE_KIND_PACKING, Picos.toSeconds(losses.packing));
            own.put(CauseKind.CAUSE_KIND_TRACING, Picos.toSeconds(losses.tracing));
            lateCount += account.weight() * losses.lateCount;
            tinyCount += account.weight() * losses.tinyCount;
        }
        own.put(CauseKind.CAUSE_KIND_DEPENDENCIES, waiting);
        own.put(CauseKind.CAUSE_KIND_COMMUNICATION, totals.getCommunicationSeconds());
        own.put(CauseKind.CAUSE_KIND_START_AND_END, edges + startsLate);
        own.put(CauseKind.CAUSE_KIND_OVERHEAD, overhead);
        own.put(CauseKind.CAUSE_KIND_COLLECTIVE_WAIT, totals.getWaitSeconds());
        own.put(CauseKind.CAUSE_KIND_KERNEL_GAPS, totals.getKernelGapSeconds());
        Findings findings = part.run.findings();
        if (findings.hasPipeline()) {
            double bubble = findings.getPipeline().getBubbleRatio() * totals.getIdleSeconds();
            own.put(
                    CauseKind.CAUSE_KIND_PIPELINE_BUBBLE,
                    take(own, bubble, List.of(CauseKind.CAUSE_KIND_DEPENDENCIES, CauseKind.CAUSE_KIND_LATE_MESSAGES)));
        }
        // A PE that waits for one that waits for its host has lost that time to the host too.
        double ownHost = Math.min(hostBound, totals.getHostSeconds());
        own.put(CauseKind.CAUSE_KIND_HOST, totals.getHostSeconds() - ownHost);
        double toHost = ownHost + take(own, hostBound - ownHost, AWAITING_OTHERS);
        List<CauseKind> hiding = new ArrayList<>(AWAITING_OTHERS);
        // Where waiting is recorded apart, what is left of communication is all transfer.
        boolean waitsApart = part.run.glossary().explainsIdling() || findings.getBreakdownCount() > 0;
        hiding.add(waitsApart ? CauseKind.CAUSE_KIND_HOST : CauseKind.CAUSE_KIND_COMMUNICATION);
        if (profile.getTotal().getIdleSeconds() == 0 && !waitsApart) {
            // Where idling is not recorded, waiting looks like overhead.
            hiding.addAll(List.of(CauseKind.CAUSE_KIND_START_AND_END, CauseKind.CAUSE_KIND_OVERHEAD));
        }
        own.put(CauseKind.CAUSE_KIND_IMBALANCE, take(own, slowest - account.work(), hiding));
        own.merge(CauseKind.CAUSE_KIND_HOST, toHost, Double::sum);
        own.forEach((kind, seconds) -> lost.merge(kind, seconds * account.weight() / part.pes.length, Double::sum));
        if (losses != null) {
            long begin = Picos.of(profile.getBeginSeconds());
            losses.longest.add(CauseKind.CAUSE_KIND_START_AND_END, begin, begin + Picos.of(startsLate));
            own.forEach((kind, seconds) -> losses.longest
                    .of(kind, account.pe())
                    .filter(unused -> seconds > 0)
                    .ifPresent(stretch -> examples.merge(
                            kind, new Example(stretch, losses.longest.has(kind), seconds), Example::or)));
        }
    }

    /** Takes up to so many seconds from some causes in turn, and returns how many there were. */
    private static double take(Map<CauseKind, Double> own, double most, List<CauseKind> kinds) {
        double taken = 0;
        for (CauseKind kind : kinds) {
            double share = Math.max(0, Math.min(most - taken, own.getOrDefault(kind, 0.0)));
            own.merge(kind, -share, Double::sum);
            taken += share;
        }
        return taken;
    }

    private Cause.Builder describe(CauseKind kind, Balance balance, Profile.Builder profile) {
        String unit = profile.getCharm() ? "PE" : "rank";
        String title = profile.getCharm() ? "PE" : "Rank";
        PeTotals total = profile.getTotal();
        return switch (kind) {
            case CAUSE_KIND_IMBALANCE ->
                cause(
                        "Load imbalance",
                        (balance.getBalanceRatio() > 0.999
                                        ? "The totals are even, but not within each phase"
                                        : title + " " + balance.getBusiestPe() + " works for "
                                                + Units.seconds(balance.getMostSeconds()) + " and the mean is "
                                                + Units.seconds(balance.getMeanSeconds()))
                                + ". Spread the work more evenly.");
            case CAUSE_KIND_LATE_MESSAGES ->
                cause(
                        "Late messages",
                        title + "s idled for " + Units.count(lateCount, "message")
                                + " in flight. Send earlier, or give each " + unit + " other work to overlap.");
            case CAUSE_KIND_TINY_GRAINS ->
                cause(
                        "Tiny grains",
                        Units.count(tinyCount) + " of " + Units.count(total.getExecutionCount(), "execution")
                                + " are under ten times their cost to schedule. Do more in each.");
            case CAUSE_KIND_COMMUNICATION ->
                cause(
                        "Communication",
                        "No computation hides it" + mostCommunication(profile)
                                + (mostCommunication(profile).contains("MPI_Init")
                                        ? ". Leave the start out with --start-up MPI_Init."
                                        : ". Overlap it, or send less."));
            case CAUSE_KIND_DEPENDENCIES ->
                cause(
                        "Waiting on dependencies",
                        part.run.declaredPeCount() == 1
                                ? "The one " + unit + " idles, and the trace does not say what for."
                                : title + "s idle until others produce their input. Shorten the critical path.");
            case CAUSE_KIND_HOST ->
                cause(
                        "Host-bound",
                        "Work waits for the host to launch it" + slowestHosts()
                                + ". Launch fewer, larger operations, as with CUDA graphs or torch.compile, and avoid synchronising.");
            case CAUSE_KIND_COLLECTIVE_WAIT ->
                cause(
                        part.run.glossary().hasCallStacks() ? "Waiting in MPI" : "Waiting in collectives",
                        "Ranks reach them at different times, above all "
                                + profile.getWaits(0).getName() + ". The critical path shows which are late.");
            case CAUSE_KIND_PIPELINE_BUBBLE ->
                cause(
                        "Pipeline bubble",
                        "Stages wait for each other's passes. Run more micro-batches, use more virtual stages or fewer stages, or set parallel.schedule.");
            case CAUSE_KIND_KERNEL_GAPS ->
                cause("Gaps between kernels", "Kernels that were launched had not yet started. Fuse small ones.");
            case CAUSE_KIND_PACKING ->
                cause("Packing", "Messages are copied to be sent. Send fewer, or without copying.");
            case CAUSE_KIND_START_AND_END ->
                cause(
                        "Start-up and shutdown",
                        "Time before the first work and after the last. Leave it out with --from and --to.");
            case CAUSE_KIND_TRACING ->
                cause(
                        "Tracing",
                        "The tracer was flushing or switched off. Give it a larger buffer, or select fewer events.");
            default ->
                cause("Runtime overhead", "Time in neither entries nor idling. Trace more of the program to see it.");
        };
    }

    private String slowestHosts() {
        // A predicted step does not record whose host it was.
        return part.pes.length == 1
                        || accounts.stream().allMatch(each -> each.totals().getHostSeconds() == 0)
                ? ""
                : accounts.stream()
                        .filter(each -> each.totals().getHostSeconds() > 0)
                        .sorted(Comparator.comparingDouble(
                                each -> -each.totals().getHostSeconds()))
                        .limit(2)
                        .map(each -> "rank " + each.pe() + " ("
                                + Units.seconds(each.totals().getHostSeconds()) + ")")
                        .collect(Collectors.joining(" and ", ", most of all on ", ", and the others wait for that"));
    }

    private String mostCommunication(Profile.Builder profile) {
        Set<String> entries = part.run.glossary().communicatingNames();
        String largest = profile.getTimersList().stream()
                .filter(timer -> timer.getKind() == TimerKind.TIMER_KIND_FLAT
                        && timer.getMetric().equals(profile.getMetrics(0).getName()))
                .filter(timer ->
                        entries.contains(timer.getName()) || (!part.fromEvents && TimerNames.isMpi(timer.getName())))
                .limit(2)
                .map(timer -> timer.getName())
                .collect(Collectors.joining(" and "));
        return largest.isEmpty() ? "" : ", above all in " + largest;
    }

    private static Cause.Builder cause(String title, String advice) {
        return Cause.newBuilder().setTitle(title).setAdvice(advice);
    }
}
