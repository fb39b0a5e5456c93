package dev.orrery.llm.work;

/** The ways in which ranks are split. The experts split the ranks of a stage a second time. */
public record Degrees(int tensor, int pipeline, int context, int data, int expert, int expertTensor) {
    public int stageRanks() {
        return tensor * context * data;
    }

    public int ranks() {
        return stageRanks() * pipeline;
    }
}
