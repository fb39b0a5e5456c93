package dev.orrery.gpu.schedule;

import dev.orrery.model.problem.Progress;
import java.util.stream.IntStream;
import org.apache.commons.math3.random.MersenneTwister;

/** Draws the permutations that PyOpenGPU draws from Python's generator after {@code random.seed(seed)}. */
final class Shuffler {
    private final MersenneTwister twister;
    private final Progress progress;

    Shuffler(long seed, Progress progress) {
        this.progress = progress;
        twister = new MersenneTwister(
                seed >>> 32 == 0 ? new int[] {(int) seed} : new int[] {(int) seed, (int) (seed >>> 32)});
    }

    int[] permutation(int size) {
        int[] items = IntStream.range(0, size).toArray();
        for (int taken = 0; taken < size - 1; taken++) {
            if (taken % 1024 == 1023) {
                progress.report("shuffling SMs", taken, size);
            }
            int index = taken + below(size - taken);
            int item = items[index];
            System.arraycopy(items, taken, items, taken + 1, index - taken);
            items[taken] = item;
        }
        return items;
    }

    private int below(int bound) {
        int value;
        do {
            value = twister.nextInt() >>> Integer.numberOfLeadingZeros(bound);
        } while (value >= bound);
        return value;
    }
}
