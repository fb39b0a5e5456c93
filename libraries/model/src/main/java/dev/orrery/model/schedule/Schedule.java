package dev.orrery.model.schedule;

/**
 * How a collective runs.
 *
 * @param algorithm what was chosen, such as {@code ring} or {@code nccl-tree/LL128}
 * @param keepsOrder whether positions follow the group's own order, rather than its devices'
 * @param innerEfficiency the share of a link's rate that carries data, inside a domain
 * @param outerEfficiency the same between domains
 */
public record Schedule(
        String algorithm, boolean keepsOrder, double innerEfficiency, double outerEfficiency, Step step) {}
