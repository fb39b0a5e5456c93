package dev.orrery.model.schedule;

import dev.orrery.model.config.Config;
import dev.orrery.model.quantity.Quantities;
import dev.orrery.model.workload.Opcode;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * How ASTRA-sim runs collectives: what its system file says of them.
 *
 * @param endpointSeconds added to each collective, and to each of its message steps
 * @param memoryRate prices reductions; 0 makes them free
 * @param baseline whether an all-reduce runs in full in every dimension
 * @param chunks how many equal parts of a collective follow each other through the dimensions
 * @param implementations for each collective, one name for each dimension
 */
public record AstraSystem(
        double endpointSeconds,
        double memoryRate,
        boolean baseline,
        int chunks,
        Map<Opcode, List<String>> implementations) {
    public static final String ALGORITHM = "astra-sim";
    public static final int MOST_CHUNKS = 1 << 16;
    public static final List<Opcode> COLLECTIVES =
            List.of(Opcode.ALL_REDUCE, Opcode.ALL_GATHER, Opcode.REDUCE_SCATTER, Opcode.ALL_TO_ALL);
    public static final List<String> IMPLEMENTATIONS =
            List.of("ring", "direct", "halvingDoubling", "oneRing", "oneDirect", "oneHalvingDoubling");

    /** Reads {@code collectives.astra} of a machine file. */
    public static AstraSystem read(Config section) {
        section.allowing(
                "endpoint_delay",
                "memory_rate",
                "optimization",
                "chunks",
                "all_reduce",
                "all_gather",
                "reduce_scatter",
                "all_to_all");
        Map<Opcode, List<String>> implementations = new EnumMap<>(Opcode.class);
        for (Opcode opcode : COLLECTIVES) {
            List<String> names = section.find(opcode.label()).stream()
                    .flatMap(list -> list.items().stream())
                    .map(name -> name.choice("implementation", IMPLEMENTATIONS, each -> each))
                    .toList();
            implementations.put(opcode, names.isEmpty() ? List.of("ring") : names);
        }
        return new AstraSystem(
                section.find("endpoint_delay").map(Config::seconds).orElse(10e-9),
                section.find("memory_rate")
                        .map(rate -> rate.positive(Quantities::bytesPerSecond))
                        .orElse(0.0),
                section.find("optimization")
                        .map(name -> name.choice("optimization", List.of("baseline", "localBWAware"), each -> each))
                        .orElse("baseline")
                        .equals("baseline"),
                section.find("chunks")
                        .map(count -> (int) count.whole(1, MOST_CHUNKS))
                        .orElse(1),
                implementations);
    }

    /** The last name given serves any further dimensions. */
    public String implementation(Opcode opcode, int dimension) {
        List<String> names = implementations.getOrDefault(opcode, List.of("ring"));
        return names.get(Math.min(dimension, names.size() - 1));
    }
}
