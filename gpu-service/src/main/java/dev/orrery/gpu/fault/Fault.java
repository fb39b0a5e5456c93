package dev.orrery.gpu.fault;

import dev.orrery.gpu.arithmetic.Arithmetic;
import dev.orrery.gpu.arithmetic.Wires;

/**
 * Bits that are wrong at one position. A transient fault acts in one turn of its SM (the first CTA that the SM runs
 * is turn 0), from one step up to another. Steps count through the CTA's 16 x 16 blocks, row by row.
 */
public record Fault(Position position, int mask, Kind kind, int turn, int fromStep, int toStep) {
    /** The turn of a permanent fault. */
    public static final int ALWAYS = -1;

    public Site site() {
        return position.site();
    }

    /** The wire, such as {@code DPU input A}. */
    public String where() {
        boolean named = site() == Site.DPU_INPUT || site().isBuffer();
        return site().label() + (named ? " " + position.port() : "");
    }

    /** The bits in a value there. */
    public int width(Arithmetic arithmetic) {
        return position.width(arithmetic);
    }

    /** What a bit holds there, such as {@code exponent}. */
    public String roleOf(int bit, Arithmetic arithmetic) {
        return position.roleOf(bit, arithmetic);
    }

    Fault during(int newTurn, int step) {
        return new Fault(position, mask, kind, newTurn, step, step + 1);
    }

    boolean actsIn(int someTurn) {
        return turn == ALWAYS || turn == someTurn;
    }

    void addTo(Wires wires, int laneCount) {
        for (int lane = 0; lane < laneCount; lane++) {
            if ((position.lanes() >>> lane & 1) != 0) {
                wires.add(position.port(), lane, kind == Kind.FLIP ? 0 : mask, kind == Kind.STUCK_AT_0 ? 0 : mask);
            }
        }
    }
}
