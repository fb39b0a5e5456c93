package dev.orrery.simulator.calibration;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads the reports that nccl-tests writes with {@code -J}: one, or several after each other. */
final class NcclTestsJson {
    private static final Pattern START = Pattern.compile("\\s*\\{\\s*\"");

    private NcclTestsJson() {}

    static boolean recognises(String text) {
        return START.matcher(text).lookingAt();
    }

    static void read(String file, String text, SweepCollector collector) {
        try (JsonParser in = new ObjectMapper().createParser(text)) {
            while (in.nextToken() != null) {
                String place = file + ":" + in.currentTokenLocation().getLineNr();
                JsonNode report = in.readValueAsTree();
                collector.addProgram(report.path("args").path(0).asText());
                addRanks(place, report.path("config"), collector);
                report.path("results").forEach(result -> addRow(place, result, collector));
                collector.endTable();
            }
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation();
            throw Problem.badInput(
                            "BAD_LOG",
                            file + (at == null ? "" : ":" + at.getLineNr()) + ": this JSON is "
                                    + (e instanceof StreamConstraintsException
                                            ? "nested too deeply, or has a value too long"
                                            : "cut short or damaged")
                                    + ". Give the report of a run that finished, or what it printed.")
                    .causedBy(e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The report lists only the first GPU of each process. */
    private static void addRanks(String place, JsonNode config, SweepCollector collector) {
        long each = (long) Math.max(1, config.path("nthreads").asInt())
                * Math.max(1, config.path("ngpus").asInt());
        Limit.RANKS.check(each, place);
        Map<Long, JsonNode> processes = new TreeMap<>();
        config.path("devices")
                .forEach(device -> processes.put(device.path("rank").asInt() / each, device));
        Limit.RANKS.check(each * processes.size(), place);
        processes.forEach((process, device) -> {
            for (long rank = process * each; rank < (process + 1) * each; rank++) {
                collector.addRank(
                        place,
                        (int) rank,
                        device.path("group").asInt() != 0,
                        device.path("hostname").asText(),
                        device.path("device_info").asText());
            }
        });
    }

    private static void addRow(String place, JsonNode result, SweepCollector collector) {
        JsonNode run = result.path(result.hasNonNull("out_of_place") ? "out_of_place" : "in_place");
        if (run.has("cpu_time")) {
            throw SweepCollector.hostTimes(place);
        }
        collector.addRow(
                place,
                new Sweep.Row(
                        Math.max(0, result.path("size").asLong()),
                        run.path("time").asDouble(Double.NaN) / 1e6,
                        run.path("alg_bw").asDouble(Double.NaN),
                        run.path("bus_bw").asDouble(Double.NaN)),
                run.path("nwrong").asDouble() > 0);
    }
}
