package dev.orrery.translator.algorithm;

import dev.orrery.model.schedule.AstraSystem;
import dev.orrery.model.schedule.Collective;
import dev.orrery.model.schedule.Layout;
import dev.orrery.model.schedule.Library;
import dev.orrery.model.schedule.Pieces;
import dev.orrery.model.schedule.Schedule;
import dev.orrery.model.schedule.Step;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Collectives as ASTRA-sim's system layer runs them: a phase in each dimension for each chunk, an endpoint delay for
 * each phase and each message step, and reductions at the speed of memory. It is for comparing with that tool, and
 * models the time of its steps, not which pieces they carry.
 */
public final class Astra implements Algorithm {
    /** A reduction reads two values and writes one. */
    private static final int MEMORY_PASSES = 3;

    private record Stage(Axis axis, boolean direct) {}

    @Override
    public String name() {
        return AstraSystem.ALGORITHM;
    }

    @Override
    public Optional<Schedule> schedule(Collective collective, Library library) {
        if (!AstraSystem.COLLECTIVES.contains(collective.opcode())) {
            return Optional.empty();
        }
        return Optional.of(new Schedule(name(), false, 1, 1, new Phases(collective, library.astra()).all()));
    }

    private record Phases(Collective collective, AstraSystem system) {
        Step all() {
            Opcode opcode = collective.opcode();
            List<Step> down = new ArrayList<>();
            List<Step> back = new ArrayList<>();
            List<List<Stage>> dimensions = dimensions();
            int parts = 1;
            for (int i = 0; i < dimensions.size(); i++) {
                boolean whole = opcode == Opcode.ALL_TO_ALL || (opcode == Opcode.ALL_REDUCE && system.baseline());
                parts = whole ? 1 : parts;
                List<Step> phase = new ArrayList<>(List.of(delay()));
                List<Step> gathers = new ArrayList<>();
                for (Stage stage : dimensions.get(i)) {
                    parts = (opcode == Opcode.ALL_TO_ALL ? 1 : parts) * stage.axis.size();
                    if (opcode != Opcode.ALL_GATHER) {
                        phase.add(pass(stage, parts, opcode != Opcode.ALL_TO_ALL));
                    }
                    if (opcode == Opcode.ALL_GATHER || opcode == Opcode.ALL_REDUCE) {
                        gathers.add(0, pass(stage, parts, false));
                    }
                }
                if (opcode == Opcode.ALL_REDUCE && !whole && i < dimensions.size() - 1) {
                    back.add(Step.sequence(delay(), new Step.Sequence(gathers)));
                } else {
                    phase.addAll(gathers);
                }
                down.add(opcode == Opcode.ALL_GATHER ? 0 : down.size(), new Step.Sequence(phase));
            }
            return back.isEmpty() ? straight(down) : thereAndBack(down, back);
        }

        /** A dimension takes one chunk at a time, so the others follow the first at the slowest phase's pace. */
        private Step straight(List<Step> phases) {
            return Step.sequence(
                    new Step.Sequence(phases),
                    new Step.Parallel(phases.stream().map(this::otherChunks).toList()));
        }

        /** Between the first chunk's way in and the last one's way out, a dimension works beside the further ones. */
        private Step thereAndBack(List<Step> down, List<Step> back) {
            Step further = new Step.Repeat(chunks(), down.get(back.size()));
            for (int i = back.size() - 1; i >= 0; i--) {
                Step own = otherChunks(Step.sequence(down.get(i), back.get(i)));
                further = Step.sequence(down.get(i), new Step.Parallel(List.of(own, further)), back.get(i));
            }
            return further;
        }

        private Step otherChunks(Step one) {
            return chunks() == 1 ? Step.NOTHING : new Step.Repeat(chunks() - 1, one);
        }

        private int chunks() {
            return Math.min(
                    system.chunks(), Integer.MAX_VALUE / collective.layout().size());
        }

        private List<List<Stage>> dimensions() {
            Layout layout = collective.layout();
            boolean flat = system.implementation(collective.opcode(), 0).startsWith("one");
            List<List<Stage>> dimensions = new ArrayList<>();
            for (Axis axis : Axis.of(flat ? IntList.of(layout.size()) : layout.dimensions())) {
                String name = system.implementation(collective.opcode(), dimensions.size())
                        .toLowerCase(Locale.ROOT);
                List<Stage> stages = new ArrayList<>();
                int done = 1;
                for (; name.endsWith("doubling") && axis.size() / done % 2 == 0; done *= 2) {
                    stages.add(new Stage(new Axis(axis.stride() * done, 2), false));
                }
                if (done < axis.size()) {
                    stages.add(new Stage(new Axis(axis.stride() * done, axis.size() / done), name.endsWith("direct")));
                }
                dimensions.add(stages);
            }
            return dimensions;
        }

        /** Each message is one of so many parts of a chunk. */
        private Step pass(Stage stage, int parts, boolean reduces) {
            int width = stage.axis.size();
            Pieces pieces = new Pieces(Pieces.Owner.SENDER, 0, IntList.EMPTY, 0, parts * chunks());
            Step transfer = new Step.Transfer(
                    stage.axis.lanes(collective.layout().size(), false),
                    width,
                    stage.direct ? Step.Pattern.ALL : Step.Pattern.NEXT,
                    pieces,
                    reduces);
            double reduction = reduces && system.memoryRate() > 0
                    ? MEMORY_PASSES * collective.bytes() * pieces.share() / system.memoryRate()
                    : 0;
            Step step = Step.sequence(transfer, new Step.Delay(system.endpointSeconds() + reduction));
            if (stage.direct) {
                return step;
            }
            // Its ring all-to-all passes each block on hop by hop: n(n - 1)/2 steps.
            if (collective.opcode() == Opcode.ALL_TO_ALL) {
                return new Step.Repeat(width / 2, new Step.Repeat(width % 2 == 0 ? width - 1 : width, step));
            }
            return new Step.Repeat(width - 1, step);
        }

        private Step delay() {
            return new Step.Delay(system.endpointSeconds());
        }
    }
}
