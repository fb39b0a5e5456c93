package dev.orrery.llm.block;

import static dev.orrery.llm.work.Software.Feature.FUSE_POINTWISE;

import dev.orrery.llm.work.Execution;
import dev.orrery.llm.work.Part;
import java.util.Optional;

/** Two linear layers round an activation. A gated one's first has twice the width. */
public record Mlp(String name, int hidden, long width, boolean gated, boolean biases) implements Block {
    @Override
    public double weights() {
        return (gated ? 3.0 : 2.0) * hidden * (double) width;
    }

    @Override
    public double vectors() {
        return biases ? (gated ? 2.0 : 1.0) * (double) width + hidden : 0;
    }

    @Override
    public String describe() {
        return (gated ? "gated MLP (" : "MLP (") + width + ")";
    }

    @Override
    public Optional<String> refusal(long tensor) {
        return width % tensor == 0 ? Optional.empty() : Optional.of("divide the MLP's width (" + width + ")");
    }

    @Override
    public void addTo(Part part, Execution how) {
        long share = width / how.degrees().tensor();
        how.linears().columns(part, name + " up", hidden, gated ? 2 * share : share);
        activate(part, how, (double) how.tokens() * (double) share);
        how.linears().rows(part, name + " down", share, hidden);
    }

    public void activate(Part part, Execution how, double elements) {
        double element = how.element();
        if (!gated) {
            part.pointwise("activation", elements, 2 * element, 4 * element, element);
        } else if (how.has(FUSE_POINTWISE)) {
            part.pointwise("activation", elements, 3 * element, 5 * element, 2 * element);
        } else {
            part.pointwise("activation", elements, 5 * element, 9 * element, 3 * element);
        }
        part.needs(2 * elements * element);
    }
}
