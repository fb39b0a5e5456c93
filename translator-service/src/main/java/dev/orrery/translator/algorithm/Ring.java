package dev.orrery.translator.algorithm;

import dev.orrery.model.schedule.Collective;
import dev.orrery.model.schedule.Layout;
import dev.orrery.model.schedule.Step;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import java.util.List;
import java.util.Optional;

/** One ring in the group's own order, a piece at a time. A broadcast or a reduce streams once round it. */
public final class Ring extends Textbook {
    public Ring() {
        super("ring");
    }

    @Override
    boolean keepsOrder() {
        return true;
    }

    @Override
    Optional<Step> steps(Collective collective) {
        Layout layout = collective.layout();
        Rings ring = Rings.through(IntList.range(0, layout.size()), 0, 1);
        if (collective.opcode() == Opcode.BROADCAST || collective.opcode() == Opcode.REDUCE) {
            // It streams from the root, so the hop that it leaves out is the one back to there.
            double fill = (layout.size() - layout.domainCount()) * layout.innerLatency()
                    + layout.hopLatencies().stream()
                            .limit(layout.domainCount() - 1L)
                            .mapToDouble(latency -> latency)
                            .sum();
            return Optional.of(new Step.Pipeline(fill, 0, ring.chain(collective.opcode(), 0)));
        }
        return Rings.run(collective.opcode(), List.of(ring));
    }
}
