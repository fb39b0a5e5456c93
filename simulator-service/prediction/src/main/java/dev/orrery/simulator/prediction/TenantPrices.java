package dev.orrery.simulator.prediction;

import dev.orrery.hardware.Chip;
import dev.orrery.model.problem.Reservation;
import dev.orrery.model.problem.Warnings;
import dev.orrery.simulator.compute.ComputeModel;
import dev.orrery.simulator.compute.Repricing;
import dev.orrery.simulator.engine.Engine;
import dev.orrery.simulator.engine.Prices;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.plan.Footprint;
import dev.orrery.simulator.plan.Plan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The prices and start times of a simulation's ranks, by their tenants and devices. */
final class TenantPrices implements Engine.RankPrices {
    private final Plan plan;
    private final List<Tenant> tenants;
    private final int[] firstRanks;
    /** By tenant, and then by kind of device. */
    private final List<List<Prices>> prices = new ArrayList<>();

    TenantPrices(Plan plan, List<Tenant> tenants, ComputeModel.Source source, Warnings warnings) {
        this.plan = plan;
        this.tenants = tenants;
        firstRanks = tenants.stream().mapToInt(Tenant::firstRank).toArray();
        Cluster cluster = plan.options.cluster();
        List<@Nullable Chip> devices = new ArrayList<>();
        if (cluster == null) {
            devices.add(null);
        } else {
            devices.addAll(cluster.kinds());
        }
        for (Tenant tenant : tenants) {
            List<Prices> own = new ArrayList<>();
            for (Chip device : devices) {
                ComputeModel model = new ComputeModel(source, device, tenant.own(), warnings);
                if (cluster != null && device != null) {
                    model.reprice(() -> Repricing.of(tenant.own(), cluster.machine(), device, warnings));
                }
                Reservation.reserve(plan.code.instructions.length * Footprint.ROW);
                own.add(tenant.prices(plan.code, model));
                model.report();
                if (cluster != null && model.usedDevice()) {
                    Simulation.warnOfDevice(cluster, tenant.own(), warnings);
                }
            }
            prices.add(own);
        }
    }

    /** Those of the first tenant on the machine's usual device. */
    Prices usual() {
        return prices.get(0).get(0);
    }

    @Override
    public Prices pricesOf(int rank, int epoch) {
        return prices.get(tenantOf(rank)).get(plan.deviceKindOf(rank, epoch));
    }

    @Override
    public long startPicos(int rank) {
        return tenants.get(tenantOf(rank)).startPicos();
    }

    /** A rank of a tenant that is left out has no program, so any will do for it. */
    private int tenantOf(int rank) {
        int found = Arrays.binarySearch(firstRanks, rank);
        return found >= 0 ? found : Math.max(0, ~found - 1);
    }
}
