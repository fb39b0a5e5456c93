package dev.orrery.simulator.topology;

import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Names;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A machine's whole network: its levels stacked, with every link numbered. For one thread. */
public final class Fabric {
    /** A level in figures, over the whole machine. */
    public record Census(Level level, long switchCount, long cableCount, double bisectionRate) {}

    private final int devices;
    private final List<Stratum> strata = new ArrayList<>();
    private final LinkOverrides overrides = new LinkOverrides();
    private final int linkCount;
    private @Nullable Detours detours;

    /** Builds the levels for so many devices, which they must have room for. Overrides are keyed by level. */
    public Fabric(List<Level> levels, int devices, Config linkOverrides) {
        this.devices = devices;
        int span = 1;
        int links = 0;
        for (Level level : levels) {
            Stratum stratum = new Stratum(level, span, devices, links);
            strata.add(stratum);
            links += stratum.linkCount();
            span = stratum.reach;
        }
        linkCount = links;
        for (String name : linkOverrides.keys()) {
            Stratum stratum = strata.stream()
                    .filter(each -> each.level.name().equals(name))
                    .findFirst()
                    .orElseThrow(() -> Names.unknown(
                                    "level",
                                    name,
                                    levels.stream().map(Level::name).toList())
                            .at(linkOverrides.get(name).place()));
            overrides.read(stratum, linkOverrides.get(name));
        }
    }

    public int linkCount() {
        return linkCount;
    }

    /** Devices in one network of the innermost level. */
    public int domainSize() {
        return strata.get(0).reach;
    }

    /** Fills a path with the route between two devices, round any dead link. */
    public void route(int from, int to, Path path) {
        routeAsBuilt(from, to, path);
        for (int i = 0; overrides.anyDead && i < path.size(); i++) {
            if (rate(path.link(i)) == 0) {
                if (detours == null) {
                    detours = new Detours(this, strata, devices);
                }
                detours.route(from, to, path);
                return;
            }
        }
    }

    /** Fills a path with a device's link to its innermost switch, or from it. */
    public void routeToSwitch(int device, boolean towards, Path path) {
        int link = switchLink(device) + (towards ? 0 : 1);
        path.clear();
        path.add(link, 1, true, latency(link));
    }

    /** In bytes a second; 0 for a dead link. */
    public double rate(int link) {
        Stratum stratum = stratumOf(link);
        return overrides.rates.getOrDefault(link, stratum.wiring.rate.getDouble(local(stratum, link)));
    }

    /** Whether the links that feed this one fill up before it can, so that sharing may leave it out. */
    public boolean isAmple(int link) {
        Stratum stratum = stratumOf(link);
        return !overrides.upsetsAmpleLinks && stratum.wiring.ample.get(local(stratum, link));
    }

    public String levelOf(int link) {
        return stratumOf(link).level.name();
    }

    public String name(int link) {
        Stratum stratum = stratumOf(link);
        int copy = (link - stratum.firstLink) / stratum.wiring.linkCount();
        int local = local(stratum, link);
        return stratum.level.name() + ": " + stratum.vertexName(copy, stratum.wiring.from.getInt(local)) + " > "
                + stratum.vertexName(copy, stratum.wiring.to.getInt(local));
    }

    /** The levels that join anything. */
    public List<Census> census() {
        return strata.stream()
                .filter(stratum -> stratum.span < devices && stratum.site.members() > 1)
                .map(stratum -> stratum.census(devices))
                .toList();
    }

    List<Stratum> strata() {
        return strata;
    }

    /** Whether a device has a live link to a switch that reduces. */
    boolean reachesReducingSwitch(int device) {
        return strata.get(0).reduces && rate(switchLink(device)) > 0;
    }

    /** In picoseconds. */
    public long latency(int link) {
        Stratum stratum = stratumOf(link);
        return overrides.latencies.getOrDefault(link, stratum.wiring.latency.getLong(local(stratum, link)));
    }

    /** The outermost level that a message between two different devices must cross. */
    Stratum between(int from, int to) {
        int level = 0;
        while (from / strata.get(level).reach != to / strata.get(level).reach) {
            level++;
        }
        return strata.get(level);
    }

    void routeAsBuilt(int from, int to, Path path) {
        path.clear();
        extend(from, to, path);
    }

    private void extend(int from, int to, Path path) {
        if (from == to) {
            return;
        }
        Stratum stratum = between(from, to);
        // A plane joins only like devices, so the lower levels first bring the message to the right one.
        int start = stratum.planes ? from - from % stratum.span + to % stratum.span : from;
        extend(from, start, path);
        Wiring wiring = stratum.wiring;
        int base = stratum.firstLink + stratum.copyOf(start) * wiring.linkCount();
        int entry = stratum.endpointOf(start);
        int exit = stratum.endpointOf(to);
        stratum.topology.route(entry, exit, (link, share) -> {
            boolean port = wiring.from.getInt(link) == entry || wiring.to.getInt(link) == exit;
            long latency = overrides.latencies.isEmpty() ? wiring.latency.getLong(link) : latency(base + link);
            path.add(base + link, share, port, latency);
        });
    }

    private int switchLink(int device) {
        Stratum inner = strata.get(0);
        return inner.copyOf(device) * inner.wiring.linkCount() + 2 * inner.endpointOf(device);
    }

    private Stratum stratumOf(int link) {
        int level = strata.size() - 1;
        while (link < strata.get(level).firstLink) {
            level--;
        }
        return strata.get(level);
    }

    private static int local(Stratum stratum, int link) {
        return (link - stratum.firstLink) % stratum.wiring.linkCount();
    }
}
