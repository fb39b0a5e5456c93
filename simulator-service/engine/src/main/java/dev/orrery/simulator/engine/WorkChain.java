package dev.orrery.simulator.engine;

import it.unimi.dsi.fastutil.ints.Int2LongMap;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A chain of work, with no gap, from time 0 to some event. It is the engine's one allocation for each timed
 * instruction, and the collector drops the chains that led nowhere. The far end of a long chain is summed up.
 */
public final class WorkChain {
    static final WorkChain START = new WorkChain(new Int2LongOpenHashMap());

    private static final int KEPT = 1000;
    private static final int SUMMED_AT_ONCE = 3000;
    static final int LONGEST = KEPT + SUMMED_AT_ONCE;

    public final int instruction;
    public final int rank;
    public final long picos;

    /** Null in a summary. */
    private @Nullable WorkChain before;

    private @Nullable Int2LongMap summary;
    private int room;

    /** A chain of which only the time in each instruction is known. */
    WorkChain(Int2LongMap summary) {
        this.summary = summary;
        instruction = -1;
        rank = -1;
        picos = 0;
        room = LONGEST;
    }

    private WorkChain(WorkChain before, int instruction, int rank, long picos) {
        this.before = before;
        this.instruction = instruction;
        this.rank = rank;
        this.picos = picos;
        room = before.room - 1;
    }

    WorkChain then(int nextInstruction, int nextRank, long duration) {
        if (room == 0) {
            sumFarEnd();
        }
        return duration == 0 ? this : new WorkChain(this, nextInstruction, nextRank, duration);
    }

    private void sumFarEnd() {
        synchronized (START) {
            WorkChain old = this;
            for (int i = 0; i < KEPT && old.before != null; i++) {
                old = old.before;
            }
            Int2LongMap sums = old.sum();
            if (old.before != null) {
                old.summary = sums;
                old.before = null;
            }
            room = Math.max(SUMMED_AT_ONCE, 2 * sums.size());
        }
    }

    /** The picoseconds in each instruction, in a map of the caller's own. Chains pass from thread to thread. */
    public Int2LongOpenHashMap totals() {
        synchronized (START) {
            return sum();
        }
    }

    private Int2LongOpenHashMap sum() {
        WorkChain first = this;
        while (first.before != null) {
            first = first.before;
        }
        Int2LongOpenHashMap sums =
                first.summary == null ? new Int2LongOpenHashMap() : new Int2LongOpenHashMap(first.summary);
        for (WorkChain step = this; step.before != null; step = step.before) {
            sums.addTo(step.instruction, step.picos);
        }
        return sums;
    }

    /** The last steps, in order. */
    public List<WorkChain> lastSteps() {
        List<WorkChain> steps = new ArrayList<>();
        for (WorkChain step = this; step.before != null && steps.size() < KEPT; step = step.before) {
            steps.add(step);
        }
        Collections.reverse(steps);
        return steps;
    }
}
