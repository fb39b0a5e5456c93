package dev.orrery.tracing.analysis;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.tracing.v1.Clustering;
import dev.orrery.proto.tracing.v1.Series;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.math3.linear.EigenDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.ml.clustering.CentroidCluster;
import org.apache.commons.math3.ml.clustering.Clusterable;
import org.apache.commons.math3.ml.clustering.KMeansPlusPlusClusterer;
import org.apache.commons.math3.random.Well19937c;
import org.apache.commons.math3.stat.correlation.Covariance;
import org.apache.commons.math3.stat.correlation.PearsonsCorrelation;
import org.apache.commons.math3.util.MathArrays;

/** PerfExplorer's analyses of unscaled points: k-means, principal components and correlation. Its seed is fixed. */
final class Clusterer {
    private static final int MOST_CHOSEN = 8;
    private static final double UNEXPLAINED = 0.1;

    private final List<String> names;
    private final List<String> dimensions;
    private final double[][] points;
    private final Progress progress;
    private long distances;

    /** Each cluster's members, largest cluster first. */
    private record Split(List<int[]> members, double squares) {}

    private record Numbered(int number, Supplier<double[]> values) implements Clusterable {
        @Override
        public double[] getPoint() {
            return values.get();
        }
    }

    Clusterer(List<String> names, List<String> dimensions, double[][] points, Progress progress) {
        this.names = names;
        this.dimensions = dimensions;
        this.points = points;
        this.progress = progress;
    }

    /** 0 where either is constant. */
    static double correlation(double[] a, double[] b) {
        double value = new PearsonsCorrelation().correlation(a, b);
        return Double.isFinite(value) ? value : 0;
    }

    /** A count of 0 picks the fewest clusters that explain most of the variance. */
    Clustering.Builder cluster(int count) {
        Clustering.Builder result = Clustering.newBuilder().addAllDimensions(dimensions);
        int distinct = (int) Arrays.stream(points)
                .map(DoubleArrayList::wrap)
                .distinct()
                .limit(Math.max(count, MOST_CHOSEN))
                .count();
        if (count > distinct) {
            result.addWarnings(
                    "There are only " + Units.count(distinct, "distinct point") + ", and so as many clusters.");
        }
        Split split = best(Math.max(1, Math.min(count, distinct)));
        double enough = UNEXPLAINED * split.squares();
        for (int k = 2; count == 0 && k <= distinct && split.squares() > enough; k++) {
            split = best(k);
        }
        double[][] projected = addComponents(result);
        for (int i = 0; i < points.length; i++) {
            result.addPointsBuilder()
                    .setName(names.get(i))
                    .setX(projected[0][i])
                    .setY(projected[1][i]);
        }
        for (int[] members : split.members()) {
            Arrays.stream(members).forEach(i -> result.getPointsBuilder(i).setCluster(result.getClustersCount()));
            result.addClustersBuilder()
                    .setPointCount(members.length)
                    .addAllCentre(DoubleArrayList.wrap(centre(members)));
        }
        double[][] columns = MatrixUtils.createRealMatrix(points).transpose().getData();
        for (int a = 0; a < columns.length; a++) {
            Series.Builder row = result.addCorrelationsBuilder().setName(dimensions.get(a));
            for (double[] b : columns) {
                progress.report("correlating", a, columns.length);
                row.addValues(correlation(columns[a], b));
            }
        }
        return result.setWithinSumOfSquares(split.squares());
    }

    private Split best(int k) {
        List<Numbered> numbered = IntStream.range(0, points.length)
                .mapToObj(i -> new Numbered(i, () -> points[i]))
                .toList();
        var clusterer = new KMeansPlusPlusClusterer<Numbered>(k, 100, this::distance, new Well19937c(1));
        Split best = split(clusterer.cluster(numbered));
        int starts = k == 1 ? 1 : Math.max(2, Math.min(300, 10_000 / points.length));
        for (int start = 1; start < starts; start++) {

            Split next = split(clusterer.cluster(numbered));
            best = next.squares() < best.squares() ? next : best;
        }
        return best;
    }

    /** The library's loops call nothing else of ours, so this is where they learn to stop. */
    private double distance(double[] a, double[] b) {
        if (distances++ % 4096 == 0) {
            progress.report("clustering", distances, 0);
        }
        return MathArrays.distance(a, b);
    }

    private Split split(List<CentroidCluster<Numbered>> clusters) {
        List<int[]> members = clusters.stream()
                .map(cluster -> cluster.getPoints().stream()
                        .mapToInt(Numbered::number)
                        .sorted()
                        .toArray())
                .filter(each -> each.length > 0)
                .sorted(Comparator.comparingInt((int[] each) -> -each.length).thenComparingInt(each -> each[0]))
                .toList();
        double squares = 0;
        for (int[] cluster : members) {
            double[] centre = centre(cluster);
            for (int i : cluster) {
                squares += Math.pow(distance(points[i], centre), 2);
            }
        }
        return new Split(members, squares);
    }

    private double[] centre(int[] members) {
        return IntStream.range(0, dimensions.size())
                .mapToDouble(d -> Arrays.stream(members)
                        .mapToDouble(i -> points[i][d])
                        .average()
                        .orElse(0))
                .toArray();
    }

    /** Returns the points along the first two components. */
    private double[][] addComponents(Clustering.Builder result) {
        RealMatrix covariance = new Covariance(points).getCovarianceMatrix();
        double[][] projected = new double[2][points.length];
        double whole = covariance.getTrace();
        if (whole <= 0) {
            return projected;
        }
        EigenDecomposition eigen = new EigenDecomposition(covariance.scalarMultiply(1 / whole));
        double[] mean = centre(IntStream.range(0, points.length).toArray());
        for (int c = 0; c < dimensions.size(); c++) {
            double share = Math.max(0, eigen.getRealEigenvalue(c));
            double[] weights = eigen.getEigenvector(c).toArray();
            result.addComponentsBuilder()
                    .setVariance(share * whole)
                    .setShareRatio(share)
                    .addAllWeights(DoubleArrayList.wrap(weights));
            for (int i = 0; c < 2 && i < points.length; i++) {
                for (int d = 0; d < weights.length; d++) {
                    projected[c][i] += weights[d] * (points[i][d] - mean[d]);
                }
            }
        }
        return projected;
    }
}
