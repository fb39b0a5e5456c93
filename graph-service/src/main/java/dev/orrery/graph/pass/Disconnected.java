package dev.orrery.graph.pass;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.BitSet;
import java.util.List;

/** Removes the instructions that their subroutine's root does not depend on. A bonded pair stays or goes whole. */
public final class Disconnected {
    private Disconnected() {}

    public static Workload drop(Workload workload, Progress progress) {
        return Rewrite.all(workload, progress, (old, instructions) -> {
            BitSet needed = needed(old);
            int[] moved = new int[instructions.size()];
            int[] positions = needed.stream().toArray();
            for (int i = 0; i < positions.length; i++) {
                moved[positions[i]] = i;
            }
            List<Instruction> kept = Rewrite.mapped(
                    needed.stream().mapToObj(instructions::get),
                    progress,
                    each -> each.toBuilder()
                            .after(IntList.of(each.operands().stream().map(operand -> moved[operand])))
                            .bond(each.bond() < 0 ? -1 : moved[each.bond()])
                            .build());
            return new Subroutine(old.name(), kept, moved[old.root()], old.probability(), old.count());
        });
    }

    private static BitSet needed(Subroutine subroutine) {
        BitSet needed = new BitSet();
        IntArrayList waiting = IntArrayList.of(subroutine.root());
        while (!waiting.isEmpty()) {
            int position = waiting.popInt();
            if (position >= 0 && !needed.get(position)) {
                needed.set(position);
                Instruction instruction = subroutine.instructions().get(position);
                instruction.operands().stream().forEach(waiting::push);
                waiting.push(instruction.bond());
            }
        }
        return needed;
    }
}
