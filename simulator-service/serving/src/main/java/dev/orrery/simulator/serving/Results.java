package dev.orrery.simulator.serving;

import com.google.common.math.Quantiles;
import com.google.common.math.Stats;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.simulator.v1.NamedTime;
import dev.orrery.proto.simulator.v1.Percentiles;
import dev.orrery.proto.simulator.v1.ServingResult;
import dev.orrery.proto.simulator.v1.TimeRange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** What a load comes to on a service. Prices are for a device of each pool, for an hour; none counts as 0. */
record Results(Service service, List<Double> prices, Warnings warnings) {
    /** A cause that holds for this share of the time is the limit. */
    private static final double DECIDES = 0.25;

    /** Above this share of the capacity, a queue takes longer to settle than a run lasts. */
    private static final double NEARLY_FULL = 0.9;

    /** A point of a curve has ten requests for each client, and at most so many. */
    private static final int MOST_ON_CURVE = 20_000;

    private static final Map<String, String> REMEDIES = Map.of(
            "KV cache", "requests wait for room in it. Quantise serving.kv, or raise parallel.tensor",
            "max_requests", "requests wait for a slot. Raise serving.max_requests, or add workers",
            "prefill workers", "they are always busy. Raise prefill.workers",
            "prefill", "most steps hold prompts. Disaggregate, cache prefixes, or add workers",
            "weights", "most of a step reads and multiplies them. Quantise, speculate, or raise parallel.tensor",
            "attention", "most of a step reads the KV cache. Quantise serving.kv",
            "communication", "most of a step is collectives. Lower parallel.tensor, or keep a worker in one node",
            "host", "the device waits for it. Larger batches cost no more");

    ServingResult of(Load load, @Nullable Timeline timeline) {
        double capacity = load.isOpen() ? service.capacity(load) : 0;
        String beyond = Units.number(load.rate()) + " requests a second are more than the " + Units.number(capacity)
                + " that this deployment sustains";
        String remedy = " It takes "
                + Units.count((long) Math.floor(load.rate() / capacity * service.deployment.devices()) + 1, "device")
                + " or more: add workers, or search with --best.";
        boolean overloaded = load.isOpen() && load.rate() >= capacity;
        if (overloaded && !load.traced()) {
            warnings.add(beyond + ", so the queue only grows and has no latency." + remedy);
            ServingResult.Builder full =
                    describe(service.run(load.resent(load.prompts().size(), 0, load.concurrency()), timeline), load);
            rates(full, capacity, load);
            return full.setCapacityRequestsPerSecond(capacity)
                    .setSustainable(false)
                    .build();
        } else if (overloaded) {
            warnings.add("The trace's " + beyond
                    + ". Its latencies are those of a queue that grows until the trace ends." + remedy);
        } else if (load.isOpen() && load.rate() > NEARLY_FULL * capacity && !load.traced()) {
            warnings.add(Units.number(load.rate()) + " requests a second are " + Units.percent(load.rate() / capacity)
                    + " of what this deployment sustains. A longer run would wait longer: raise load.requests.");
        }
        Fleet fleet = service.run(load, timeline);
        double late = fleet.finished.stream()
                .mapToDouble(request -> request.sent - request.prompt.arrival())
                .max()
                .orElseThrow();
        if (load.rate() > 0 && !load.isOffline() && late > 0) {
            warnings.add("At " + load.label() + ", requests waited up to " + Units.seconds(late)
                    + " for a client, which no latency counts. Remove load.concurrency to count it.");
        }
        return of(fleet, load, request -> true)
                .setCapacityRequestsPerSecond(capacity)
                .setSustainable(!overloaded)
                .build();
    }

    /** Requests like a load's from 1, 2, 4 and more clients, up to the first number that the deployment cannot hold. */
    List<ServingResult> curve(Load load) {
        int room = service.room(load.resent(load.prompts().size(), 0, Load.UNLIMITED));
        List<ServingResult> points = new ArrayList<>();
        for (int clients = 1; clients <= Math.min(2L * room, MOST_ON_CURVE / 2); clients *= 2) {
            points.add(of(load.resent(Math.min(10 * clients, MOST_ON_CURVE), 0, clients), null));
        }
        return points;
    }

    /** With the latencies of some of a run's requests. */
    ServingResult.Builder of(Fleet fleet, Load load, Predicate<Request> counts) {
        List<Request> counted = fleet.finished.stream().filter(counts).toList();
        ServingResult.Builder result = describe(fleet, load).setSustainable(true);
        double[] ttft = counted.stream().mapToDouble(Request::ttft).toArray();
        double[] tpot = counted.stream()
                .filter(each -> each.prompt.output() > 1)
                .mapToDouble(Request::tpot)
                .toArray();
        double[] whole = counted.stream().mapToDouble(Request::latency).toArray();
        result.setTtftMeanSeconds(Stats.meanOf(ttft))
                .setTtft(percentiles(ttft))
                .setTtftRange(range(result.getTtftMeanSeconds(), "ttft"));
        result.setRequestMeanSeconds(Stats.meanOf(whole)).setRequest(percentiles(whole));
        if (tpot.length > 0) {
            result.setTpotMeanSeconds(Stats.meanOf(tpot))
                    .setTpot(percentiles(tpot))
                    .setTpotRange(range(result.getTpotMeanSeconds(), "tpot"));
            result.setUserTokensPerSecond(1 / result.getTpotMeanSeconds());
        }
        return result;
    }

    /** Sets the rates and the cost, for so many requests a second. */
    void rates(ServingResult.Builder result, double requests, Load load) {
        double tokens = requests * load.mean(Prompt::output);
        double hourly = 0;
        for (int i = 0; i < prices.size(); i++) {
            hourly += prices.get(i) * service.deployment.pools().get(i).devices();
        }
        result.setRequestsPerSecond(requests)
                .setOutputTokensPerSecond(tokens)
                .setOutputTokensPerSecondPerDevice(tokens / service.deployment.devices())
                .setCostPerMillionTokens(hourly / 3600 / tokens * 1e6);
    }

    private ServingResult.Builder describe(Fleet fleet, Load load) {
        double seconds = fleet.seconds();
        List<Rank> ranks =
                fleet.workers.stream().flatMap(worker -> worker.ranks.stream()).toList();
        List<Usage> decoders = fleet.workers.stream()
                .filter(worker -> worker.pool.role() != Pool.Role.PREFILL)
                .map(worker -> worker.usage)
                .toList();
        ServingResult.Builder result = ServingResult.newBuilder()
                .setLoad(load.label())
                .setRequestCount(fleet.finished.size())
                .setSeconds(seconds)
                .setPeakKvRatio(ranks.stream()
                        .mapToDouble(rank -> rank.cache.peak() / rank.cache.capacity)
                        .max()
                        .orElseThrow())
                .setPreemptionCount(
                        ranks.stream().mapToLong(rank -> rank.preemptions).sum())
                .setPrefixHitRatio((double) ranks.stream()
                                .mapToLong(rank -> rank.sharedTokens)
                                .sum()
                        / load.mean(Prompt::input)
                        / fleet.finished.size())
                .setMeanBatchSize(
                        sum(decoders, usage -> usage.requests) / Math.max(1, sum(decoders, usage -> usage.steps)));
        rates(result, fleet.finished.size() / seconds, load);
        Map<String, ToDoubleFunction<Usage>> causes = new LinkedHashMap<>();
        causes.put("weights", usage -> usage.spent.weights());
        causes.put("attention", usage -> usage.spent.attention());
        causes.put("communication", usage -> usage.spent.communication());
        causes.put("host", usage -> usage.spent.host());
        causes.forEach((name, cause) ->
                result.addBreakdownBuilder().setName(name).setSeconds(sum(decoders, cause) / decoders.size()));
        String limit = limit(fleet, decoders, result);
        return result.setLimit(limit).setAdvice(Objects.requireNonNull(REMEDIES.get(limit)));
    }

    private static String limit(Fleet fleet, List<Usage> decoders, ServingResult.Builder result) {
        double busy = sum(decoders, usage -> usage.spent.seconds());
        Worker first = fleet.workers.get(0);
        if (sum(decoders, usage -> usage.fullOfKv) > DECIDES * busy
                || result.getPreemptionCount() > DECIDES * result.getRequestCount()) {
            return "KV cache";
        } else if (sum(decoders, usage -> usage.fullOfRequests) > DECIDES * busy) {
            return "max_requests";
        } else if (first.pool.role() == Pool.Role.PREFILL
                && first.usage.prefilling > NEARLY_FULL * result.getSeconds()) {
            return "prefill workers";
        } else if (sum(decoders, usage -> usage.prefilling) > busy / 2) {
            return "prefill";
        }
        return Collections.max(result.getBreakdownList(), Comparator.comparingDouble(NamedTime::getSeconds))
                .getName();
    }

    private TimeRange range(double seconds, String metric) {
        double factor = 1 + service.deployment.engine().error(metric);
        return TimeRange.newBuilder()
                .setLowSeconds(seconds / factor)
                .setHighSeconds(seconds * factor)
                .build();
    }

    private static Percentiles percentiles(double[] seconds) {
        Map<Integer, Double> at = Quantiles.percentiles().indexes(50, 90, 99).compute(seconds);
        return Percentiles.newBuilder()
                .setP50Seconds(at.getOrDefault(50, 0.0))
                .setP90Seconds(at.getOrDefault(90, 0.0))
                .setP99Seconds(at.getOrDefault(99, 0.0))
                .build();
    }

    private static double sum(List<Usage> all, ToDoubleFunction<Usage> figure) {
        return all.stream().mapToDouble(figure).sum();
    }
}
