package dev.orrery.tracing.analysis;

import dev.orrery.model.quantity.Picos;
import dev.orrery.proto.tracing.v1.Profile;
import dev.orrery.tracing.event.Event;
import dev.orrery.tracing.event.Glossary;
import dev.orrery.tracing.event.Topic;
import dev.orrery.tracing.event.TraceModule;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** The module that tallies executions by their length and by their object. Tallies of several PEs add up. */
final class GrainSizes implements TraceModule {
    private static final long NANOSECOND = 1000;
    private static final int OBJECTS_SHOWN = 100;

    private final Glossary glossary;
    private final int pe;
    private final long[] counts = new long[Long.SIZE];
    private final double[] picos = new double[Long.SIZE];
    private final Long2ObjectOpenHashMap<Load> objects = new Long2ObjectOpenHashMap<>();
    private final BooleanSupplier counted;
    private boolean beganInSelection;

    private static final class Load {
        final String name;
        long count;
        long picos;

        Load(String name) {
            this.name = name;
        }
    }

    GrainSizes(Glossary glossary, int pe, BooleanSupplier counted) {
        this.glossary = glossary;
        this.pe = pe;
        this.counted = counted;
    }

    @Override
    public Set<Topic> topics() {
        return EnumSet.of(Topic.EXECUTION);
    }

    @Override
    public void beginExecute(Event begin) {
        beganInSelection = counted.getAsBoolean();
    }

    @Override
    public void endExecute(Event begin, long length) {
        if (!beganInSelection && length == 0) {
            return;
        }
        int bin = Long.SIZE - Long.numberOfLeadingZeros(length / NANOSECOND);
        counts[bin]++;
        picos[bin] += (double) length;
        long key = glossary.objectKey(begin, pe);
        Load load = objects.get(key);
        if (load == null) {
            load = new Load(glossary.objectName(begin, pe));
            objects.put(key, load);
        }
        load.count += begin.resumed ? 0 : 1;
        load.picos += length;
    }

    /** Twins have objects of their own, so those are taken once. An object that migrates adds up over its PEs. */
    void add(GrainSizes other, int weight) {
        for (int bin = 0; bin < counts.length; bin++) {
            counts[bin] += weight * other.counts[bin];
            picos[bin] += weight * other.picos[bin];
        }
        other.objects.forEach((key, load) -> {
            Load sum = objects.computeIfAbsent((long) key, unused -> new Load(load.name));
            sum.count += load.count;
            sum.picos += load.picos;
        });
    }

    void fill(Profile.Builder profile) {
        for (int bin = 0; bin < counts.length; bin++) {
            if (counts[bin] > 0) {
                profile.addGrainsBuilder()
                        .setLeastSeconds(bin == 0 ? 0 : Picos.toSeconds(NANOSECOND << (bin - 1)))
                        .setExecutionCount(counts[bin])
                        .setSeconds(picos[bin] / Picos.PER_SECOND);
            }
        }
        objects.values().stream()
                .sorted(Comparator.comparingLong((Load load) -> -load.picos).thenComparing(load -> load.name))
                .limit(OBJECTS_SHOWN)
                .forEach(load -> profile.addObjectsBuilder()
                        .setName(load.name)
                        .setExecutionCount(load.count)
                        .setSeconds(Picos.toSeconds(load.picos)));
    }
}
