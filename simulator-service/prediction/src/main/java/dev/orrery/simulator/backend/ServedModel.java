package dev.orrery.simulator.backend;

import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.quantity.Picos;
import dev.orrery.proto.backend.v1.NetworkHop;
import dev.orrery.proto.backend.v1.NetworkLink;
import dev.orrery.proto.backend.v1.NetworkMessage;
import dev.orrery.proto.backend.v1.NetworkRoute;
import dev.orrery.proto.backend.v1.SimulateNetworkRequest;
import dev.orrery.proto.backend.v1.SimulateNetworkResponse;
import dev.orrery.simulator.network.FairShareNetwork;
import dev.orrery.simulator.network.Flow;
import dev.orrery.simulator.network.Network;
import dev.orrery.simulator.network.NetworkModel;
import dev.orrery.simulator.network.Route;
import dev.orrery.simulator.topology.Path;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.Int2DoubleLinkedOpenHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A built-in model as a back end, for one run: analytic if it is registered under a name with that word, else flow. */
public final class ServedModel {
    private final List<NetworkLink> links = new ArrayList<>();
    private final List<NetworkRoute> described = new ArrayList<>();
    private final List<Route> routes = new ArrayList<>();
    private final SimulateNetworkResponse.Builder answer = SimulateNetworkResponse.newBuilder();
    private final Progress progress;
    private NetworkModel model = NetworkModel.FLOW;
    private @Nullable Network network;
    private long hopCount;
    private long inFlight;
    private long now;

    public ServedModel(Progress progress) {
        this.progress = progress;
    }

    /** Takes a request, and answers if it ends a turn. */
    public Optional<SimulateNetworkResponse> accept(SimulateNetworkRequest request) {
        if (network == null) {
            learn(request);
            return request.hasUntilPicos() ? Optional.of(greet()) : Optional.empty();
        }
        long start = request.getStartPicos();
        require(request.getLinksCount() + request.getRoutesCount() == 0, "Links and routes come in the first turn.");
        require(
                start == now || (inFlight == 0 && start > now && start <= Picos.MOST),
                "A turn starts at the time of the last answer, or later if nothing is in flight.");
        now = start;
        for (NetworkMessage message : request.getMessagesList()) {
            start(network, message);
        }
        Limit.FLOWS.check(inFlight, "The traffic in flight");
        if (!request.hasUntilPicos()) {
            return Optional.empty();
        }
        require(request.getUntilPicos() >= now, "A turn's bound is not before its start.");
        require(request.getUntilPicos() != Picos.NEVER || inFlight > 0, "A turn with nothing in flight has a bound.");
        network.settle(now);
        now = Math.min(request.getUntilPicos(), network.nextFinish());
        network.finish(now);
        inFlight -= answer.getCompletedIdsCount();
        SimulateNetworkResponse response = answer.setTimePicos(now).build();
        answer.clear();
        return Optional.of(response);
    }

    private void start(Network into, NetworkMessage message) {
        long id = message.getId();
        Route route =
                message.getRoute() < 0 || message.getRoute() >= routes.size() ? null : routes.get(message.getRoute());
        if (route == null || route.size() == 0 || !(message.getSizeBytes() > 0)) {
            throw misuse("Message " + id + " needs a size above 0, and a known route with a link that is not ample.");
        }
        into.start(new Flow(route, () -> answer.addCompletedIds(id)), message.getSizeBytes(), now);
        inFlight++;
    }

    private void learn(SimulateNetworkRequest request) {
        require(
                request.getMessagesCount() == 0 && request.getStartPicos() == 0 && request.getUntilPicos() == 0,
                "The first turn gives the machine, starts nothing, and has the bound 0.");
        if (request.getMachine().getBackend().contains("analytic")) {
            model = NetworkModel.ANALYTIC;
        }
        links.addAll(request.getLinksList());
        described.addAll(request.getRoutesList());
        hopCount += request.getRoutesList().stream()
                .mapToLong(NetworkRoute::getHopsCount)
                .sum();
        Limit.FLOWS.check(links.size() + described.size() + hopCount / 16, "A machine with so many links and routes");
    }

    private SimulateNetworkResponse greet() {
        DoubleArrayList capacities = new DoubleArrayList();
        links.forEach(link -> capacities.add(link.getBytesPerSecond()));
        described.forEach(route -> routes.add(shared(route, capacities)));
        described.clear();
        network = new FairShareNetwork(capacities.toDoubleArray());
        network.checkInWith(() -> progress.report("simulating", 0, 0));
        return SimulateNetworkResponse.newBuilder()
                .setDescription("Orrery's " + Names.normalise(model.name()) + " model")
                .build();
    }

    /** The links that the model shares, and a limit on this route alone if one of the others is narrower. */
    private Route shared(NetworkRoute route, DoubleArrayList capacities) {
        Int2DoubleLinkedOpenHashMap shares = new Int2DoubleLinkedOpenHashMap(4);
        double sharedRate = Double.MAX_VALUE;
        double otherRate = Double.MAX_VALUE;
        for (NetworkHop hop : route.getHopsList()) {
            require(hop.getLink() >= 0 && hop.getLink() < links.size(), "A route names an unknown link.");
            NetworkLink link = links.get(hop.getLink());
            double rate = link.getBytesPerSecond() / hop.getShare();
            require(
                    hop.getShare() >= Path.GRAIN && hop.getShare() <= 1 && rate > 0 && Double.isFinite(rate),
                    "A hop needs a share up to 1 of a link with a rate.");
            if (model == NetworkModel.ANALYTIC && !hop.getPort()) {
                otherRate = Math.min(otherRate, rate);
                continue;
            }
            sharedRate = Math.min(sharedRate, rate);
            if (!link.getAmple()) {
                // The model needs sums of shares to be exact.
                shares.addTo(hop.getLink(), Math.ceil(hop.getShare() / Path.GRAIN) * Path.GRAIN);
            }
        }
        if (otherRate < sharedRate) {
            shares.put(capacities.size(), 1.0);
            capacities.add(otherRate);
        }
        return new Route(shares.keySet().toIntArray(), shares.values().toDoubleArray());
    }

    private static void require(boolean holds, String rule) {
        if (!holds) {
            throw misuse(rule);
        }
    }

    private static Problem misuse(String message) {
        return Problem.badInput("BAD_TURN", message);
    }
}
