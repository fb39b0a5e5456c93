package dev.orrery.gpu.fault;

import dev.orrery.proto.gpu.v1.ErrorSummary;

/** How the errors of a {@link Damage} are distributed. One flipped exponent bit decides a mean, but not a median. */
public final class ErrorSpread {
    private final Percentiles absolute = new Percentiles();
    private final Percentiles relative = new Percentiles();

    /** Counts an element that changed in this way in so many runs. */
    public void add(double golden, double faulty, long runs) {
        double error = Math.abs(faulty - golden);
        if (Double.isFinite(error)) {
            absolute.add(error, runs);
            if (golden != 0) {
                relative.add(error / Math.abs(golden), runs);
            }
        }
    }

    public ErrorSummary summary(Damage damage) {
        return damage.summary().toBuilder()
                .setMedianAbsoluteError(absolute.at(50))
                .setP90AbsoluteError(absolute.at(90))
                .setP99AbsoluteError(absolute.at(99))
                .setMedianRelativeError(relative.at(50))
                .setP90RelativeError(relative.at(90))
                .setP99RelativeError(relative.at(99))
                .build();
    }
}
