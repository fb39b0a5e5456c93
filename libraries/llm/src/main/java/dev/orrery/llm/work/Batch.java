package dev.orrery.llm.work;

/** Sequences that pass through a model together. Each has new tokens, which follow tokens that are cached. */
public record Batch(long sequences, long newTokens, long contextTokens) {}
