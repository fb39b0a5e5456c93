package dev.orrery.simulator.calibration;

import dev.orrery.model.schedule.Collective;
import dev.orrery.model.schedule.Library;
import dev.orrery.model.schedule.Library.Constant;
import dev.orrery.model.workload.Opcode;
import java.util.List;
import java.util.stream.Stream;

/**
 * Which constants some measurements can identify. A run between nodes cannot tell a node's own costs from the
 * network's, large buffers hide latencies, and small ones hide rates. A fit that moved such a constant would match its
 * log and spoil every other prediction.
 */
public final class Identifiability {
    /** With more than this for each rank, a collective is nearly all streaming. */
    private static final double LATENCY_SHOWS = 1 << 20;

    /** From this size on, the protocols differ. */
    private static final double PROTOCOL_SHOWS = 1 << 18;

    private static final double RATE_SHOWS = 1 << 23;

    /** A log cannot tell these from the terms beside them, so they are fitted only on a machine that has them. */
    private static final List<Constant> EXTRAS =
            List.of(Constant.HOST_RATE, Constant.NVLS_STEP, Constant.NETWORK_LATENCY);

    private Identifiability() {}

    public static List<Constant> unidentified(List<Collective> measured, Library library) {
        return Stream.of(Constant.values())
                .filter(constant ->
                        (EXTRAS.contains(constant) && library.constants().getOrDefault(constant, 0.0) == 0)
                                || measured.stream().noneMatch(collective -> shows(collective, constant)))
                .toList();
    }

    private static boolean shows(Collective collective, Constant constant) {
        boolean inside = collective.layout().domainCount() == 1;
        boolean sends =
                List.of(Opcode.ALL_TO_ALL, Opcode.GATHER, Opcode.SCATTER).contains(collective.opcode());
        boolean inSwitch = inside && !sends && collective.layout().size() > 2;
        boolean small =
                collective.bytes() <= LATENCY_SHOWS * collective.layout().size();
        boolean medium = collective.bytes() >= PROTOCOL_SHOWS;
        boolean large = collective.bytes() >= RATE_SHOWS;
        return switch (constant) {
            case LAUNCH, STEP -> inside && small;
            case LL_EFFICIENCY -> inside && small && collective.bytes() >= PROTOCOL_SHOWS / 16;
            case LL128_SETUP, LL128_EFFICIENCY, SIMPLE_SETUP -> inside && !sends && medium;
            case EFFICIENCY -> inside && !sends && large;
            case COPY_RATE -> inside && large;

            case LL128, NETWORK_LL, NETWORK_LL128 -> false;
            case NVLS_SETUP -> inSwitch && medium;
            case NVLS_EFFICIENCY, NVLS_STEP, HOST_RATE -> inSwitch && large;
            case P2P_SETUP -> inside && sends && medium;
            case P2P_EFFICIENCY -> inside && sends && large;
            case NETWORK_SETUP, NETWORK_STEP, NETWORK_LATENCY, NETWORK_POST, NETWORK_PEER, NETWORK_LL_EFFICIENCY ->
                !inside && small;
            case NETWORK_EFFICIENCY, TREE_EFFICIENCY -> !inside && !sends && large;
            case NETWORK_P2P_EFFICIENCY -> !inside && sends && large;
        };
    }
}
