package dev.orrery.simulator.topology;

import it.unimi.dsi.fastutil.HashCommon;
import java.util.List;

/** How a level chooses among equal paths: it spreads over all of them, or hashes a pair of endpoints to one. */
record Hashing(boolean on, long seed) {
    static final Hashing OFF = new Hashing(false, 0);

    static Hashing of(Level level) {
        String routing = level.config()
                .find("routing")
                .map(value -> value.choice("routing", List.of("spread", "ecmp"), name -> name))
                .orElse("spread");
        long seed =
                level.config().find("seed").map(n -> n.whole(0, Long.MAX_VALUE)).orElse(0L);
        return new Hashing(routing.equals("ecmp"), seed);
    }

    /** One of so many choices. Each stage of a route chooses independently. */
    int choose(int from, int to, int stage, int choices) {
        if (choices == 1) {
            return 0;
        }
        long salt = HashCommon.murmurHash3(seed * 0x9E3779B97F4A7C15L + stage + 1);
        return Math.floorMod(HashCommon.murmurHash3(salt ^ ((long) from << 32 | to)), choices);
    }
}
