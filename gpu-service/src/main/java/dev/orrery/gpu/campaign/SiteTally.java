package dev.orrery.gpu.campaign;

import dev.orrery.gpu.arithmetic.Arithmetic;
import dev.orrery.gpu.fault.ErrorSpread;
import dev.orrery.gpu.fault.Fault;
import dev.orrery.gpu.fault.Injection;
import dev.orrery.proto.gpu.v1.CampaignResult;
import dev.orrery.proto.gpu.v1.Vulnerability;
import java.util.Map;
import java.util.TreeMap;

/** Vulnerability by site, and by bit within a site. */
final class SiteTally {
    private static final int WHOLE_SITE = -1;

    private final class Entry {
        final Tally runs = new Tally(seeds);
        final ErrorSpread errors = new ErrorSpread();
        long faults;
        String role = "";
        int width;
    }

    private final Map<String, Map<Integer, Entry>> sites = new TreeMap<>();

    private final int seeds;

    private final Arithmetic arithmetic;

    SiteTally(int seeds, Arithmetic arithmetic) {
        this.arithmetic = arithmetic;
        this.seeds = seeds;
    }

    void add(Effects effects, Tally runs) {
        Injection injection = effects.injection();
        Fault fault = injection.faults().get(0);
        boolean alone = injection.faults().size() == 1;
        Map<Integer, Entry> bits =
                sites.computeIfAbsent(alone ? fault.where() : "several at once", key -> new TreeMap<>());
        add(bits, WHOLE_SITE, effects, runs);
        if (alone && Integer.bitCount(fault.mask()) == 1) {
            add(bits, Integer.numberOfTrailingZeros(fault.mask()), effects, runs);
        }
    }

    void describe(CampaignResult.Builder result, Confidence confidence, String prefix) {
        sites.forEach((site, bits) -> bits.forEach((bit, entry) -> {
            Vulnerability.Builder row = result.addVulnerabilitiesBuilder()
                    .setSite(prefix + site)
                    .setFaultCount(entry.faults)
                    .setOutcomes(entry.runs.outcomes(entry.faults, confidence))
                    .setErrors(entry.errors.summary(entry.runs.damage));
            if (bit != WHOLE_SITE) {
                row.setBit(bit).setBitRole(entry.role).setBitCount(entry.width);
            }
        }));
    }

    private void add(Map<Integer, Entry> bits, int bit, Effects effects, Tally runs) {
        Entry entry = bits.computeIfAbsent(bit, key -> new Entry());
        if (entry.faults++ == 0 && bit != WHOLE_SITE) {
            Fault fault = effects.injection().faults().get(0);
            entry.role = fault.roleOf(bit, arithmetic);
            entry.width = fault.width(arithmetic);
        }
        entry.runs.add(runs);
        effects.addAll(entry.errors);
    }
}
