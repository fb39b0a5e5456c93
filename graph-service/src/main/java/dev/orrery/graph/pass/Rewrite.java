package dev.orrery.graph.pass;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Program;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Rebuilds a workload subroutine by subroutine, each once and after those that it runs. */
public final class Rewrite {
    static final String STAGE = "rewriting";

    /** Makes a subroutine's successor from its instructions, which already run their own subroutines' successors. */
    @FunctionalInterface
    public interface Rule {
        Subroutine apply(Subroutine old, List<Instruction> instructions);
    }

    private Rewrite() {}

    public static List<Program> programs(Workload workload, Progress progress, Rule rule) {
        Map<Subroutine, Subroutine> done = new HashMap<>();
        UnaryOperator<Subroutine> successor = old -> Objects.requireNonNull(done.get(old));
        for (Subroutine old : workload.subroutines()) {
            progress.report(STAGE, done.size(), 0);
            List<Instruction> instructions = new ArrayList<>(old.instructions());
            instructions.replaceAll(each -> each.subroutines().isEmpty()
                    ? each
                    : each.toBuilder()
                            .subroutines(
                                    each.subroutines().stream().map(successor).toList())
                            .build());
            done.put(old, rule.apply(old, instructions));
        }
        return workload.programs().stream()
                .map(old -> new Program(old.name(), successor.apply(old.entry()), old.ranks(), old.individual()))
                .toList();
    }

    public static Workload all(Workload workload, Progress progress, Rule rule) {
        return with(workload, programs(workload, progress, rule));
    }

    /** A rule that changes each instruction in its place. */
    public static Rule each(Progress progress, UnaryOperator<Instruction> change) {
        return (old, instructions) -> like(old, mapped(instructions.stream(), progress, change));
    }

    /** One subroutine may hold millions of instructions, so a pass must be able to stop within it. */
    static List<Instruction> mapped(
            Stream<Instruction> instructions, Progress progress, UnaryOperator<Instruction> change) {
        return instructions
                .map(each -> {
                    progress.report(STAGE, 0, 0);
                    return change.apply(each);
                })
                .toList();
    }

    static Workload with(Workload old, List<Program> programs) {
        return new Workload(old.name(), old.rankCount(), programs, old.warnings(), old.attributes());
    }

    static Subroutine like(Subroutine old, List<Instruction> instructions) {
        return new Subroutine(old.name(), instructions, old.root(), old.probability(), old.count());
    }
}
