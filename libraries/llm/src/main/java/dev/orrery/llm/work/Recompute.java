package dev.orrery.llm.work;

/** What the backward pass computes again: nothing, attention, or each whole layer. */
public enum Recompute {
    NONE,
    SELECTIVE,
    FULL
}
