package dev.orrery.model.schedule;

import dev.orrery.model.workload.IntList;

/**
 * What a message carries. The buffer has one shard for each position. A block is the shards of the positions that
 * agree with the block's owner in some digits; with no digits it is the whole buffer. A message is one slice of each
 * shard of a block.
 *
 * @param lag for {@code BEHIND}, how far behind in the first pass
 * @param digits pairs of a stride and a size; position p has the digit {@code p / stride % size}
 */
public record Pieces(Owner owner, int lag, IntList digits, int slice, int sliceCount) {
    /** Whose block it is. */
    public enum Owner {
        SENDER,
        RECEIVER,
        /** The member of the lane that is {@code lag} places, and one more at each pass, before the sender. */
        BEHIND
    }

    /** The share of the whole buffer in one message. */
    public double share() {
        double parts = sliceCount;
        for (int i = 1; i < digits.size(); i += 2) {
            parts *= digits.get(i);
        }
        return 1 / parts;
    }
}
