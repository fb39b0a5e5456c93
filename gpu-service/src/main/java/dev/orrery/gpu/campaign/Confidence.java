package dev.orrery.gpu.campaign;

import dev.orrery.proto.gpu.v1.Estimate;
import java.util.stream.DoubleStream;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.distribution.TDistribution;

/**
 * Intervals for a mean over faults and seeds, both drawn by chance. The two parts add in quadrature.
 *
 * @param unsampled the share of the fault population that was not injected: 0 for an exhaustive campaign
 */
record Confidence(double level, double unsampled) {
    /** The faults to draw so that any rate is within the margin (Leveugle et al., DATE 2009). */
    static int sampleSize(double level, double margin, double population) {
        double endless = Math.pow(normalQuantile(level) / (2 * margin), 2);
        return (int) Math.min(population, Math.ceil(endless / (1 + (endless - 1) / population)));
    }

    /** A level at which so many intervals all hold together (Bonferroni). */
    Confidence sharedBy(int intervals) {
        return new Confidence(1 - (1 - level) / intervals, unsampled);
    }

    /** Wilson's interval over the faults, widened by the spread between seeds. */
    Estimate rate(double rate, long faults, double seedMargin) {
        double spread = Math.pow(normalQuantile(level), 2) * unsampled / (double) faults;
        double centre = (rate + spread / 2) / (1 + spread);
        double half = Math.sqrt(spread * Math.max(0, rate * (1 - rate)) + spread * spread / 4) / (1 + spread);
        return estimate(
                rate,
                Math.max(0, rate - Math.hypot(rate - centre + half, seedMargin)),
                Math.min(1, rate + Math.hypot(centre + half - rate, seedMargin)));
    }

    /** From the variance between faults, and each seed's mean. */
    Estimate mean(double faultVariance, long faults, double[] bySeed) {
        double mean = DoubleStream.of(bySeed).average().orElseThrow();
        double faultMargin =
                faults < 2 ? 0 : studentQuantile(faults) * Math.sqrt(faultVariance * unsampled / (double) faults);
        double margin = Math.hypot(faultMargin, seedMargin(bySeed));
        return estimate(mean, mean - margin, mean + margin);
    }

    /** Student's margin for the mean of the seeds; 0 for one seed, which shows no spread. */
    double seedMargin(double[] bySeed) {
        int seeds = bySeed.length;
        if (seeds < 2) {
            return 0;
        }
        double mean = DoubleStream.of(bySeed).average().orElseThrow();
        double variance = DoubleStream.of(bySeed)
                        .map(value -> (value - mean) * (value - mean))
                        .sum()
                / (seeds - 1);
        return studentQuantile(seeds) * Math.sqrt(variance / seeds);
    }

    private double studentQuantile(long count) {
        return new TDistribution(null, (double) count - 1).inverseCumulativeProbability((1 + level) / 2);
    }

    private static double normalQuantile(double level) {
        return new NormalDistribution(null, 0, 1).inverseCumulativeProbability((1 + level) / 2);
    }

    private static Estimate estimate(double value, double low, double high) {
        return Estimate.newBuilder().setValue(value).setLow(low).setHigh(high).build();
    }
}
