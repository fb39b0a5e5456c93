package dev.orrery.simulator.network;

/** The links that a flow shares with others. A link's weight is how many such flows it carries when this one runs. */
public final class Route {
    final int[] links;
    final double[] weights;

    /** Keeps the arrays. No link may appear twice. */
    public Route(int[] links, double[] weights) {
        this.links = links;
        this.weights = weights;
    }

    public int size() {
        return links.length;
    }

    public int link(int index) {
        return links[index];
    }
}
