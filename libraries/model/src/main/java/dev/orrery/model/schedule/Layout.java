package dev.orrery.model.schedule;

import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.workload.IntList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/**
 * How the members of a group lie on a machine. Positions count them in the order of their devices. A domain is one
 * network of the machine's innermost level, such as an NVLink node. Rates are in bytes a second, and latencies in
 * seconds on the wire.
 *
 * @param domainSizes members in each domain
 * @param dimensions the group as a grid whose axes follow the machine's, innermost first
 * @param innerRate what a member can send inside its domain
 * @param outerRate what a domain's members together can send to other domains
 * @param hopLatencies from each domain to the next, and from the last to the first
 * @param switchReduces whether a domain's switch can reduce and multicast
 * @param fullMesh whether a domain has a link for each pair of members, and no switch
 */
public record Layout(
        IntList domainSizes,
        IntList dimensions,
        int root,
        double innerRate,
        double outerRate,
        double innerLatency,
        List<Double> hopLatencies,
        boolean switchReduces,
        boolean fullMesh) {

    public Layout {
        long size = domainSizes.stream().asLongStream().sum();
        Limit.RANKS.check(size, "A group");
        boolean sound = domainSizes.stream().allMatch(members -> members > 0)
                && dimensions.stream().allMatch(length -> length > 0)
                && dimensions.stream().asDoubleStream().reduce(1, (a, b) -> a * b) == (double) size
                && root >= 0
                && root < size
                && innerRate > 0
                && (outerRate > 0 || domainSizes.size() == 1)
                && innerLatency >= 0
                && hopLatencies.size() == domainSizes.size()
                && hopLatencies.stream().allMatch(latency -> latency >= 0);
        if (!sound) {
            throw Problem.badInput(
                    "BAD_LAYOUT",
                    "A layout needs domain sizes whose sum is the product of its dimensions, a root below that, rates"
                            + " above zero, no negative latency, and either no hop latencies or one for each domain.");
        }
    }

    /** With the same latency between any two domains. */
    public Layout(
            IntList domainSizes,
            IntList dimensions,
            int root,
            double innerRate,
            double outerRate,
            double innerLatency,
            double outerLatency,
            boolean switchReduces,
            boolean fullMesh) {
        this(
                domainSizes,
                dimensions,
                root,
                innerRate,
                outerRate,
                innerLatency,
                Collections.nCopies(domainSizes.size(), outerLatency),
                switchReduces,
                fullMesh);
    }

    public double outerLatency() {
        return Collections.max(hopLatencies);
    }

    /** Levels join neighbouring domains, so a message between two crosses the outermost level that lies between them. */
    public double latencyBetween(int domain, int other) {
        return Collections.max(hopLatencies.subList(Math.min(domain, other), Math.max(domain, other)));
    }

    /** The sum over the hops between domains on the longest way that a piece goes, once along a ring of all members. */
    public double alongRing(DoubleUnaryOperator costOfLatency) {
        DoubleSummaryStatistics hops =
                hopLatencies.stream().mapToDouble(costOfLatency::applyAsDouble).summaryStatistics();
        // A piece passes every hop but one, which for some piece lies inside a domain, if any does.
        return domainCount() == 1 ? 0 : hops.getSum() - (size() == domainCount() ? hops.getMin() : 0);
    }

    public int size() {
        return domainSizes.stream().sum();
    }

    public int domainCount() {
        return domainSizes.size();
    }

    public int smallestDomain() {
        return domainSizes.stream().min().orElse(1);
    }

    public int largestDomain() {
        return domainSizes.stream().max().orElse(1);
    }
}
