package dev.orrery.simulator.engine;

import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Picos;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.IntList;
import dev.orrery.simulator.plan.Channel;
import dev.orrery.simulator.plan.Plan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Says who waits for whom when nothing can move. */
final class Deadlock {
    private static final int LISTED = 8;
    private static final int NAMED = 4;

    private record Wait(Job job, List<Integer> missing) {}

    private final LogicalProcess process;
    private final Plan plan;

    private Deadlock(LogicalProcess process) {
        this.process = process;
        plan = process.plan;
    }

    static Problem of(LogicalProcess process) {
        return new Deadlock(process).report();
    }

    private Problem report() {
        List<Wait> waits = new ArrayList<>();
        for (MatchQueue queue : process.matcher.queues) {
            for (Communication communication = queue.first;
                    communication != null;
                    communication = communication.later) {
                addWaits(communication, waits);
            }
        }
        // A wait for a rank that has ended is a cause; the others may only follow from it.
        waits.sort(Comparator.comparing((Wait wait) -> wait.missing().stream().allMatch(this::isStuck))
                .thenComparing(wait -> wait.job().frame.actor.rank));
        long stuck = process.actors.stream()
                .filter(actor -> actor.root != null)
                .mapToLong(actor -> actor.size)
                .sum();
        String lines = waits.stream().limit(LISTED).map(this::describe).collect(Collectors.joining("\n  ", "\n  ", ""));
        String more = waits.size() > LISTED ? "\n  and " + (waits.size() - LISTED) + " more waits" : "";
        return new Problem(
                        Problem.Kind.DEADLOCK,
                        "DEADLOCK",
                        "deadlock at " + Units.seconds(Picos.toSeconds(process.clock.now)) + ", with "
                                + Units.count(stuck, "rank") + " stuck:" + lines + more)
                .with("stuck_rank_count", stuck);
    }

    private void addWaits(Communication communication, List<Wait> waits) {
        for (int endpoint = 0; endpoint < communication.participants.length; endpoint++) {
            if (!(communication.participants[endpoint] instanceof Job job)) {
                continue;
            }
            Channel channel = communication.queue.channel;
            boolean receives = channel.pair && endpoint == Channel.RECEIVER;
            int use = (receives ? plan.tables.inward : plan.tables.outward)[job.instruction];
            int communicator = job.frame.actor.endpoints.get(use).communicator();
            IntList members = plan.communicators.membersOf(communicator);
            List<Integer> missing = channel.pair
                    ? List.of(members.get(receives ? 0 : 1))
                    : members.stream()
                            .filter(rank -> isAbsent(communication, plan.endpointIn(rank, communicator)))
                            .limit(NAMED + 1)
                            .boxed()
                            .toList();
            waits.add(new Wait(job, missing));
        }
    }

    private static boolean isAbsent(Communication communication, int endpoint) {
        return endpoint < 0 || communication.participants[endpoint] == null;
    }

    private String describe(Wait wait) {
        Actor actor = wait.job().frame.actor;
        String alike = actor.size > 1 ? " (like " + Units.count(actor.size - 1, "other") + ")" : "";
        String whom = wait.missing().stream().limit(NAMED).map(this::state).collect(Collectors.joining("; "));
        return "rank " + actor.rank + alike + " waits in "
                + Disagreements.describe(plan.code.instructions[wait.job().instruction]) + " for " + whom
                + (wait.missing().size() > NAMED ? "; and more" : "");
    }

    private String state(int rank) {
        String state = plan.programOf(rank) < 0 ? "has no program" : isStuck(rank) ? "is stuck too" : "has finished";
        return "rank " + rank + ", which " + state;
    }

    private boolean isStuck(int rank) {
        return process.actors.get(plan.ranks.of(rank)).root != null;
    }
}
