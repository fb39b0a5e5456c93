package dev.orrery.simulator.network;

/** Data on its way along a route. Its owner may start it again once it has finished. */
public final class Flow extends Timed {
    final Route route;
    /** The route's, copied so that they lie beside the flow in memory: solving is bound by cache misses. */
    final int[] links;

    final double[] weights;
    final Runnable whenFinished;

    /** Bytes that were left at {@link #updated}, when the rate last changed. */
    double remaining;

    long updated;
    double rate;
    double fairRate;
    long visit;

    public Flow(Route route, Runnable whenFinished) {
        this.route = route;
        links = route.links.clone();
        weights = route.weights;
        this.whenFinished = whenFinished;
    }

    public Route route() {
        return route;
    }

    /** Tells its owner. */
    public void finish() {
        whenFinished.run();
    }
}
