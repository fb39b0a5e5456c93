package dev.orrery.llm.work;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Work in order. That of one step runs together. */
public final class Pass {
    public final List<List<Work>> steps = new ArrayList<>();

    private final Degrees degrees;

    public Pass(Degrees degrees) {
        this.degrees = degrees;
    }

    /** Adds a step, less any collective in a group of one. */
    public Pass then(Work... together) {
        List<Work> kept = Stream.of(together)
                .filter(work -> !(work instanceof Work.Collective collective)
                        || (collective.axis().size(degrees) > 1 && collective.bytes() > 0))
                .toList();
        if (!kept.isEmpty()) {
            steps.add(kept);
        }
        return this;
    }

    /** Adds two pieces of work, together or in turn. */
    public Pass then(Work first, Work second, boolean overlap) {
        return overlap ? then(first, second) : then(first).then(second);
    }
}
