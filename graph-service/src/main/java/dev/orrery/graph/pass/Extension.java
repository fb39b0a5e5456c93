package dev.orrery.graph.pass;

import dev.orrery.llm.training.TrainingAttribute;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Program;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Data-parallel extension: every collective runs over some other number of ranks. Sizes, times and messages stay. */
public final class Extension {
    private Extension() {}

    public static Workload toReplicas(Workload workload, int replicas, Progress progress) {
        if (replicas < 1) {
            throw refusal("The number of replicas is " + replicas + ". Give 1 or more.");
        }
        Limit.RANKS.check(replicas, "An extension to " + replicas + " replicas");
        Program program = workload.programs().get(0);
        if (workload.programs().size() > 1
                || (program.individual() && program.entry().communicates())) {
            throw refusal("Only one program that all processors run can be extended. Give the composite graph.");
        }
        for (int i = 0; i < program.ranks().size(); i++) {
            if (program.ranks().get(i) != i) {
                throw refusal(
                        "The processors are not consecutive from 0: processor " + i + " is missing. Renumber them.");
            }
        }
        Groups everyone = Groups.everyone(replicas);
        BitSet owners = new BitSet();
        owners.set(0, replicas);
        BitSet named = new BitSet();
        Rewrite.Rule extend = Rewrite.each(progress, instruction -> {
            if (instruction.opcode().isCollective()) {
                check(instruction);
                return instruction.toBuilder().groups(everyone).build();
            }
            for (IntList group : instruction.groups().lists()) {
                group.stream().forEach(named::set);
                Groups.owners(group, instruction.opcode().family()).forEach(owners::set);
            }
            return instruction;
        });
        Subroutine entry = Rewrite.programs(workload, progress, extend).get(0).entry();
        Warnings warnings = new Warnings();
        warnings.addAll(workload.warnings());
        if (named.length() > replicas) {
            warnings.add("Messages still name processor " + (named.length() - 1) + ", which no collective has now.");
        }
        Map<String, String> attributes = new TreeMap<>(workload.attributes());
        if (attributes.remove(TrainingAttribute.KEY) != null) {
            warnings.add(
                    "This training step was extended collective by collective, whatever each is for, so it has no layout or tokens a second. To scale it, generate it with --set parallel.data=N.");
        }
        Program extended = new Program(program.name(), entry, IntList.of(owners.stream()), false);
        int rankCount = Math.max(replicas, named.length());
        return new Workload(workload.name(), rankCount, List.of(extended), warnings.toList(), attributes);
    }

    private static void check(Instruction collective) {
        String subject = collective.opcode().label() + " \"" + collective.name() + "\" ";
        if (collective.groups().size() != 1) {
            throw refusal(subject + "has " + collective.groups().size()
                    + " groups, so the program is not data-parallel. Extension needs exactly one.");
        }
        if (!collective.communicatesItself()) {
            throw refusal(subject + "is already lowered to messages. Extend the graph before translating it.");
        }
    }

    private static Problem refusal(String message) {
        return Problem.badInput("CANNOT_EXTEND", message);
    }
}
