package dev.orrery.simulator.plan;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.quantity.Picos;
import dev.orrery.model.schedule.Schedule;
import dev.orrery.model.schedule.Step;
import dev.orrery.model.workload.Opcode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The scripts of groups that lie alike and run the same collectives, and the distinct patterns in them. */
public final class Repertoire {
    private record Repeated(Step.Transfer transfer, long times) {}

    private record Source(List<Repeated> transfers, boolean keepsOrder, int ringWidth) {}

    final int number;
    final List<Pattern> patterns = new ArrayList<>();
    private final Map<Demand, Script> scripts = new LinkedHashMap<>();
    private final Map<Source, Integer> sources = new HashMap<>();

    private Script message = Script.RECORDED_MESSAGE;

    Repertoire(int number) {
        this.number = number;
    }

    /** That of a pair of ranks: one flow, from the first to the second. */
    static Repertoire ofPair(int number, Schedule message) {
        Repertoire pair = new Repertoire(number);
        pair.message = pair.compile(new Demand(Opcode.SEND, 0, 0, false), message, true, Progress.NONE);
        return pair;
    }

    /** The script of a pair's messages. */
    public Script message() {
        return message;
    }

    public Script scriptOf(Demand demand) {
        return Objects.requireNonNull(scripts.get(demand));
    }

    void add(Demand demand, Script script) {
        scripts.put(demand, script);
    }

    void add(Demand demand, Schedule schedule, Progress progress) {
        add(demand, compile(demand, schedule, schedule.keepsOrder(), progress));
    }

    private Script compile(Demand demand, Schedule schedule, boolean keepsOrder, Progress progress) {
        Compiler compiler = new Compiler(demand, keepsOrder, progress);
        Script.Node root = compiler.compile(schedule.step(), 1);
        return new Script(
                schedule.algorithm(), root, schedule.innerEfficiency(), schedule.outerEfficiency(), compiler.messages);
    }

    private int patternOf(Source source, Progress progress) {
        return sources.computeIfAbsent(source, unseen -> {
            Pattern.Builder builder = new Pattern.Builder(source.keepsOrder(), source.ringWidth(), progress);
            source.transfers().forEach(each -> builder.add(each.transfer(), each.times()));
            Pattern pattern = builder.build();
            if (!patterns.contains(pattern)) {
                patterns.add(pattern);
            }
            return patterns.indexOf(pattern);
        });
    }

    private final class Compiler {
        private final Demand demand;
        private final boolean keepsOrder;
        private final Progress progress;
        private long messages;

        Compiler(Demand demand, boolean keepsOrder, Progress progress) {
            this.progress = progress;
            this.demand = demand;
            this.keepsOrder = keepsOrder;
        }

        Script.Node compile(Step step, long times) {
            if (step instanceof Step.Sequence sequence) {
                return new Script.Series(compile(sequence.steps(), times), 1);
            }
            if (step instanceof Step.Parallel parallel) {
                return new Script.Fork(compile(parallel.steps(), times));
            }
            if (step instanceof Step.Repeat repeat) {
                Script.Node body = compile(repeat.body(), times * repeat.count());
                boolean plain = body instanceof Script.Series series && series.count() == 1;
                return new Script.Series(plain ? ((Script.Series) body).parts() : List.of(body), repeat.count());
            }
            List<Repeated> transfers = new ArrayList<>();
            double busy = flatten(step, 1, transfers);
            if (transfers.isEmpty() && !(step instanceof Step.Pipeline)) {
                return new Script.Pause(Picos.of(busy));
            }
            transfers.forEach(each -> messages += times * each.times() * Pattern.Builder.messagesOf(each.transfer()));
            int ringWidth =
                    step instanceof Step.Transfer pass && pass.pattern() == Step.Pattern.NEXT && pass.width() > 2
                            ? pass.width()
                            : 0;
            int pattern = patternOf(new Source(transfers, keepsOrder, ringWidth), progress);
            return step instanceof Step.Pipeline pipeline
                    ? new Script.Phase(pattern, 1, Picos.of(pipeline.fillSeconds()), Picos.of(busy))
                    : new Script.Phase(pattern, 1, Script.Phase.WIRE, 0);
        }

        private List<Script.Node> compile(List<Step> steps, long times) {
            return steps.stream()
                    .map(step -> compile(step, times))
                    .filter(node -> !node.equals(new Script.Pause(0)))
                    .toList();
        }

        /** Collects the transfers under a step, and returns the seconds that a member is busy there. */
        private double flatten(Step step, long times, List<Repeated> transfers) {
            if (step instanceof Step.Transfer transfer) {
                transfers.add(new Repeated(transfer, times));
                return 0;
            }
            if (step instanceof Step.Repeat repeat) {
                return repeat.count() * flatten(repeat.body(), times * repeat.count(), transfers);
            }
            if (step instanceof Step.Pipeline pipeline) {
                return Math.max(pipeline.leastSeconds(), flatten(pipeline.body(), times, transfers));
            }
            if (step instanceof Step.Reduce reduce) {
                return reduce.share() * demand.seconds();
            }
            if (step instanceof Step.Delay delay) {
                return delay.seconds();
            }
            double busy = 0;
            for (Step part :
                    step instanceof Step.Sequence sequence ? sequence.steps() : ((Step.Parallel) step).steps()) {
                busy += flatten(part, times, transfers);
            }
            return busy;
        }
    }
}
