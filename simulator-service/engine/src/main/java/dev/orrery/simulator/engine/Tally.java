package dev.orrery.simulator.engine;

/** What each instruction has cost, summed over all ranks. */
public final class Tally {
    private final double[] runs;
    private final double[] picos;

    Tally(int instructions) {
        runs = new double[instructions];
        picos = new double[instructions];
    }

    public double runsOf(int instruction) {
        return runs[instruction];
    }

    public double picosOf(int instruction) {
        return picos[instruction];
    }

    void add(int instruction, int ranks, long duration) {
        runs[instruction] += ranks;
        picos[instruction] += (double) ranks * (double) duration;
    }

    void walk(Walk walk) {
        for (int i = 0; i < runs.length; i++) {
            runs[i] = walk.total(runs[i]);
            picos[i] = walk.total(picos[i]);
        }
    }
}
