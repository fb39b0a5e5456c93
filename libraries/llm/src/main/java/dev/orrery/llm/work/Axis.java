package dev.orrery.llm.work;

import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.IntList;
import java.util.ArrayList;
import java.util.List;

/** A kind of group. Ranks are numbered as Megatron numbers them: tensor fastest, then context, data and pipeline. */
public enum Axis {
    TENSOR("tensor-parallel"),
    CONTEXT("context-parallel"),
    /** All ranks that hold the same weights, so the context ranks too. */
    DATA("data-parallel"),
    EXPERT_TENSOR("tensor-parallel"),
    EXPERT("expert-parallel"),
    EXPERT_DATA("data-parallel"),
    PIPELINE("pipeline"),
    /** The first stage and the last, which share a tied embedding. */
    ENDS("pipeline");

    public final String category;

    Axis(String category) {
        this.category = category;
    }

    public int size(Degrees degrees) {
        return switch (this) {
            case TENSOR -> degrees.tensor();
            case CONTEXT -> degrees.context();
            case DATA -> degrees.context() * degrees.data();
            case EXPERT_TENSOR -> degrees.expertTensor();
            case EXPERT -> degrees.expert();
            case EXPERT_DATA -> degrees.stageRanks() / (degrees.expertTensor() * degrees.expert());
            case PIPELINE -> degrees.pipeline();
            case ENDS -> Math.min(2, degrees.pipeline());
        };
    }

    public int stride(Degrees degrees) {
        return switch (this) {
            case TENSOR, EXPERT_TENSOR -> 1;
            case CONTEXT, DATA -> degrees.tensor();
            case EXPERT -> degrees.expertTensor();
            case EXPERT_DATA -> degrees.expertTensor() * degrees.expert();
            case PIPELINE -> degrees.stageRanks();
            case ENDS -> degrees.stageRanks() * Math.max(1, degrees.pipeline() - 1);
        };
    }

    public Groups groups(Degrees degrees) {
        int stride = stride(degrees);
        int[] members = new int[size(degrees)];
        List<IntList> lists = new ArrayList<>();
        for (int first = 0; first < (this == ENDS ? degrees.stageRanks() : degrees.ranks()); first++) {
            if (first / stride % members.length == 0) {
                for (int i = 0; i < members.length; i++) {
                    members[i] = first + i * stride;
                }
                lists.add(IntList.of(members));
            }
        }
        return new Groups(lists);
    }
}
