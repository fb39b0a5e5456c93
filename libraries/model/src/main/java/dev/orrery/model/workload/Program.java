package dev.orrery.model.workload;

/**
 * What some ranks run.
 *
 * @param ranks ascending
 * @param individual whether it was written for one rank alone, as ParaGraph's per-processor graphs are
 */
public record Program(String name, Subroutine entry, IntList ranks, boolean individual) {}
