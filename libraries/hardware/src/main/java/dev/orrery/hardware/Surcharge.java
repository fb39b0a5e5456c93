package dev.orrery.hardware;

import dev.orrery.model.config.Config;

/**
 * What a kind of GEMM costs beyond a plain 16-bit one: for its scales, say, or for sorting its rows by expert.
 *
 * @param efficiency its share of its own peak, over the plain GEMM's
 */
record Surcharge(double efficiency, double fillSeconds) {
    static final Surcharge NONE = new Surcharge(1, 0);

    static Surcharge read(Config cost) {
        cost.allowing("efficiency", "fill");
        return new Surcharge(cost.get("efficiency").share(), cost.get("fill").seconds());
    }

    Surcharge and(Surcharge other) {
        return new Surcharge(efficiency * other.efficiency, fillSeconds + other.fillSeconds);
    }
}
