package dev.orrery.cli.model;

import dev.orrery.cli.graph.WorkloadArgument;
import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.Table;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.graph.v1.DescribeModelRequest;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import dev.orrery.proto.graph.v1.ModelSummary;
import dev.orrery.proto.graph.v1.TrainingSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "show",
        description = "Show a model's blocks, parameters, flops and KV cache.",
        footer = "%nExample:%n  orrery model show qwen3-235b-a22b")
final class ShowCommand extends ClientCommand {
    @Parameters(
            paramLabel = "MODEL",
            description = "A name, a config.json, a Hugging Face id in your cache, or a training file.")
    private String name = "";

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Change a value, as in training.sequence=32768.")
    private List<String> settings = new ArrayList<>();

    @Override
    protected void run() throws IOException {
        TrainingSpec spec = WorkloadArgument.model(name, settings);
        ModelSummary model = GraphServiceGrpc.newBlockingStub(channel("graph"))
                .describeModel(DescribeModelRequest.newBuilder().setSpec(spec).build())
                .getModel();
        warn(model.getWarningsList());
        print(model, out -> {
            out.println(Table.printable(spec.hasFile() ? name : model.getName()) + " has "
                    + billions(model.getParameterCount()) + " parameters, of which a token meets "
                    + billions(model.getActiveParameterCount()) + ".\n");
            Table facts = new Table("", "");
            facts.row(
                    "shape",
                    Units.count(model.getLayerCount(), "layer") + " of width " + Units.count(model.getHiddenSize())
                            + ", vocabulary " + Units.count(model.getVocabSize()));
            facts.row(
                    "flops a token",
                    Units.flops(model.getFlopsPerToken()) + " to train and " + Units.flops(model.getFlopsPerToken() / 3)
                            + " forward, in sequences of " + Units.count(model.getSequence()));
            facts.row(
                    "KV cache a token",
                    Units.bytes(model.getKvBytesPerToken()) + " in 16 bits"
                            + (model.getLastingKvBytesPerToken() < model.getKvBytesPerToken()
                                    ? ", and " + Units.bytes(model.getLastingKvBytesPerToken())
                                            + " once it has left the windows"
                                    : ""));
            if (model.getStateBytesPerSequence() > 0) {
                facts.row("state a sequence", Units.bytes(model.getStateBytesPerSequence()) + " in 32 bits");
            }
            if (!model.getWeights().isEmpty()) {
                facts.row("checkpoint's weights", model.getWeights());
            }
            facts.print(out);
            out.println();
            Table blocks = new Table(">count", ">parameters", "block");
            model.getBlocksList()
                    .forEach(block ->
                            blocks.row(block.getCount(), billions(block.getParameterCount()), block.getDescription()));
            blocks.print(out);
        });
    }

    static String billions(long count) {
        return Units.number((double) count / 1e9) + "B";
    }
}
