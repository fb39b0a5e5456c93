package dev.orrery.llm.training;

import dev.orrery.llm.block.Block;
import dev.orrery.llm.block.Model;
import dev.orrery.llm.file.Keys;
import dev.orrery.llm.file.ModelFile;
import dev.orrery.llm.file.TrainingFile;
import dev.orrery.llm.layout.Recipe;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Warnings;
import dev.orrery.proto.graph.v1.ModelSummary;
import dev.orrery.proto.graph.v1.TrainingSpec;
import dev.orrery.proto.graph.v1.TrainingTarget;
import dev.orrery.proto.type.v1.FileChunk;
import java.util.function.Function;

/** Describes a model by itself, with no layout and no machine. */
public final class ModelReport {
    private static final double KV_BYTES = 2;
    private static final double STATE_BYTES = 4;

    private ModelReport() {}

    public static ModelSummary of(TrainingSpec spec, Function<FileChunk, InputFile> files) {
        Warnings warnings = new Warnings();
        Config keys = TrainingFile.read(
                        spec.getModel(),
                        spec.hasFile() ? files.apply(spec.getFile()) : null,
                        spec.hasModelFile() ? files.apply(spec.getModelFile()) : null,
                        spec.getSettingsList(),
                        TrainingTarget.getDefaultInstance(),
                        warnings)
                .keys();
        Model model = ModelFile.read(Keys.of(keys, "model"));
        int sequence = Keys.of(keys, "training").count("sequence").orElse(Recipe.USUAL_SEQUENCE);
        ModelSummary.Builder summary = ModelSummary.newBuilder()
                .setName(model.name())
                .setLayerCount(model.layers().size())
                .setHiddenSize(model.hidden())
                .setVocabSize(model.vocab())
                .setParameterCount((long) model.parameters())
                .setActiveParameterCount((long) model.activeParameters())
                .setSequence(sequence)
                .setFlopsPerToken(model.flopsPerToken(sequence))
                .setKvBytesPerToken(KV_BYTES * model.sum(Block::cachedValues))
                .setLastingKvBytesPerToken(KV_BYTES * model.sum(Block::lastingValues))
                .setStateBytesPerSequence(STATE_BYTES * model.sum(Block::stateValues))
                .setWeights(ModelFile.weightsOf(keys.get("model")).orElse(""))
                .setYaml(keys.get("model").toYaml())
                .addAllWarnings(warnings.toList());
        for (Block block : model.blocks()) {
            double count = model.sum(each -> each.equals(block) ? 1 : 0);
            summary.addBlocksBuilder()
                    .setDescription(block.describe())
                    .setCount((int) count)
                    .setParameterCount((long) (count * (block.weights() + block.vectors())));
        }
        return summary.build();
    }
}
