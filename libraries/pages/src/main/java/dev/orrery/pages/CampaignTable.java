package dev.orrery.pages;

import dev.orrery.model.quantity.Units;
import dev.orrery.proto.gpu.v1.CampaignResult;
import dev.orrery.proto.gpu.v1.ErrorSummary;
import dev.orrery.proto.gpu.v1.Estimate;
import dev.orrery.proto.gpu.v1.Outcomes;
import dev.orrery.proto.gpu.v1.PolicyResult;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One table of a fault campaign, as plain text for the terminal. An interval follows its value in square
 * brackets.
 *
 * @param textColumns so many columns at the left hold text, and the rest numbers
 */
public record CampaignTable(int textColumns, List<String> headings, List<List<String>> rows) {
    private static final List<String> OUTCOMES = List.of(
            "masked %", "tolerable %", "critical %", "NaN or inf %", "abs. p50", "abs. p99", "rel. p50", "rel. p99");

    /** What was run, as a sentence or two. */
    public static String caption(CampaignResult result) {
        return result.getTitle() + ": " + Units.count(result.getFaultCount(), "fault") + ", "
                + Units.count(result.getSeedCount(), "seed") + ", " + Units.count(result.getRowCount(), "run")
                + ". Intervals are at " + Units.percent(result.getConfidence())
                + " confidence. Errors are medians (p50) and 99th percentiles (p99). A run is critical if "
                + (result.getSampleCount() > 0 ? "a prediction changes, or an output" : "an element")
                + " moves by over " + Units.number(100 * result.getTolerance()) + "% of a typical one."
                + (result.getSampleCount() == 0
                        ? ""
                        : " The batch has " + Units.count(result.getSampleCount(), "sample")
                                + (result.hasAccuracy()
                                        ? ", " + Units.percent(result.getAccuracy()) + " of them right without faults."
                                        : "."));
    }

    public static CampaignTable policies(CampaignResult result) {
        return new CampaignTable(
                3 + layer(result, "").size(),
                joined(
                        layer(result, "layer"),
                        List.of("GPU", "SM", "policy"),
                        OUTCOMES,
                        List.of("elements", "run time")),
                result.getPoliciesList().stream()
                        .map(row -> joined(
                                layer(result, row.getLayer()),
                                List.of(row.getGpu(), row.getFaultySm(), row.getPolicy()),
                                outcomes(row.getOutcomes(), row.getErrors()),
                                List.of(Units.number(row.getMeanChangedCount()), Units.seconds(row.getSeconds()))))
                        .toList());
    }

    /** Empty for a lone GEMM. */
    public static CampaignTable layers(CampaignResult result) {
        return new CampaignTable(
                1,
                List.of("layer", "m", "n", "k", "critical %, mean of policies"),
                result.getLayersList().stream()
                        .map(layer -> List.of(
                                layer.getName(),
                                Units.count(layer.getM()),
                                Units.count(layer.getN()),
                                Units.count(layer.getK()),
                                String.format(
                                        Locale.ROOT,
                                        "%.1f",
                                        100
                                                * result.getPoliciesList().stream()
                                                        .filter(row ->
                                                                row.getLayer().equals(layer.getName()))
                                                        .mapToDouble(row -> row.getOutcomes()
                                                                .getCritical()
                                                                .getValue())
                                                        .average()
                                                        .orElse(0))))
                        .toList());
    }

    /** Empty but for a network with weights. */
    public static CampaignTable predictions(CampaignResult result) {
        return new CampaignTable(
                4,
                List.of("layer", "GPU", "SM", "policy", "runs that change a prediction %", "changed predictions a run"),
                result.getPoliciesList().stream()
                        .filter(PolicyResult::hasPredictions)
                        .map(row -> List.of(
                                row.getLayer(),
                                row.getGpu(),
                                row.getFaultySm(),
                                row.getPolicy(),
                                range(row.getPredictions().getRuns(), 100, "%.1f"),
                                Units.number(row.getPredictions().getMeanCount())))
                        .toList());
    }

    /** A cell that only a campaign of layers has. */
    private static List<String> layer(CampaignResult result, String cell) {
        return result.getLayersCount() == 0 ? List.of() : List.of(cell);
    }

    public static CampaignTable comparisons(CampaignResult result) {
        return new CampaignTable(
                4 + layer(result, "").size(),
                joined(
                        layer(result, "layer"),
                        List.of("GPU", "SM", "first minus second", "verdict", "failures, points", "elements")),
                result.getComparisonsList().stream()
                        .map(row -> joined(
                                layer(result, row.getLayer()),
                                List.of(
                                        row.getGpu(),
                                        row.getFaultySm(),
                                        row.getFirst() + " - " + row.getSecond(),
                                        switch (row.getVerdict()) {
                                            case VERDICT_IDENTICAL -> "identical";
                                            case VERDICT_DIFFERENT -> "different";
                                            default -> "cannot be told apart";
                                        },
                                        range(row.getFailureRate(), 100, "%+.2f"),
                                        range(row.getChangedCount(), 1, "%+.2f"))))
                        .toList());
    }

    public static CampaignTable sites(CampaignResult result) {
        return new CampaignTable(
                1,
                joined(List.of("site", "faults"), OUTCOMES),
                result.getVulnerabilitiesList().stream()
                        .filter(row -> !row.hasBit())
                        .map(row -> joined(
                                List.of(row.getSite(), Units.count(row.getFaultCount())),
                                outcomes(row.getOutcomes(), row.getErrors())))
                        .toList());
    }

    private static List<String> outcomes(Outcomes outcomes, ErrorSummary errors) {
        Function<Estimate, String> rate = estimate -> range(estimate, 100, "%.1f");
        return List.of(
                rate.apply(outcomes.getMasked()),
                rate.apply(outcomes.getTolerable()),
                rate.apply(outcomes.getCritical()),
                rate.apply(outcomes.getNonFinite()),
                error(errors.getMedianAbsoluteError()),
                error(errors.getP99AbsoluteError()),
                error(errors.getMedianRelativeError()),
                error(errors.getP99RelativeError()));
    }

    /** With an exponent where it is needed, as errors span 80 powers of ten. */
    public static String error(double error) {
        return error == 0 ? "0" : String.format(Locale.ROOT, "%.3g", error);
    }

    private static String range(Estimate estimate, double scale, String format) {
        return String.format(
                Locale.ROOT,
                format + " [" + format + ", " + format + "]",
                scale * estimate.getValue(),
                scale * estimate.getLow(),
                scale * estimate.getHigh());
    }

    @SafeVarargs
    private static List<String> joined(List<String>... parts) {
        Stream.Builder<String> cells = Stream.builder();
        for (List<String> part : parts) {
            part.forEach(cells);
        }
        return cells.build().toList();
    }
}
