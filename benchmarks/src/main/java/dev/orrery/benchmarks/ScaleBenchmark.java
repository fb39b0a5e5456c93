package dev.orrery.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.kit.hosting.Host;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.graph.v1.TrainingSpec;
import dev.orrery.proto.simulator.v1.MachineChoice;
import dev.orrery.proto.simulator.v1.SimulateRequest;
import dev.orrery.proto.simulator.v1.SimulatorServiceGrpc;
import java.io.IOException;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Large training steps, each as a whole process, and a small one on a warm server. */
public final class ScaleBenchmark {
    private static final int WARMING = 150;
    private static final int TIMED = 51;

    private ScaleBenchmark() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        System.out.println("| Llama 3 405B | Classes | Engine | Process | Resident |\n|---|--:|--:|--:|--:|");
        step("16,384 H100s");
        step("131,072 H100s", "parallel.data=1024", "training.global_batch=16384");
        step("ten times the ranks: 163,840", "parallel.data=1280", "training.global_batch=20480");
        step("ten times the layers: 1,260", "model.layers=1260", "training.recompute=full");
        step("ten times the micro-batches: 160", "training.global_batch=20480");
        step("16,384, one GPU 20% slow", "overrides.devices.5000.speed=80%");
        if (List.of(args).contains("broken")) {
            step("16,384, one port at half its rate", "overrides.links.scale_out.device5000.speed=50%");
            String hashed = "network.scale_out.routing=ecmp";
            step("2,048, hashed routing", hashed, "parallel.data=16", "training.global_batch=256");
            step("4,096, hashed routing", hashed, "parallel.data=32", "training.global_batch=512");
        }
        System.out.println("\nA warm server, Llama 3 70B on 1,024 H100s: " + Units.seconds(warmServer()));
    }

    private static void step(String title, String... settings) throws IOException, InterruptedException {
        WholeProcess run = WholeProcess.orrery(
                "",
                Stream.concat(
                                Stream.of("predict", "examples/llama3-405b.yaml", "--machine", "dgx-h100", "--json"),
                                Stream.of(settings).map(setting -> "--set=" + setting))
                        .toArray());
        JsonNode prediction = run.json();
        System.out.printf(
                "| %s | %s | %.1f s | %.1f s | %.0f MiB |%n",
                title,
                Units.count(prediction.at("/folding/rank_class_count").asLong()),
                prediction.get("engine_seconds").asDouble(),
                run.wallSeconds(),
                run.peakMebibytes());
    }

    /** The median of calls that each generate and simulate the step anew. */
    private static double warmServer() throws IOException {
        SimulateRequest request = SimulateRequest.newBuilder()
                .setTraining(TrainingSpec.newBuilder()
                        .setModel("llama3-70b")
                        .addAllSettings(List.of(
                                "parallel={tensor: 4, pipeline: 8, virtual_stages: 5, data: 32}",
                                "training={global_batch: 1024, micro_batch: 1}")))
                .setMachine(MachineChoice.newBuilder().setPreset("dgx-h100").setNodeCount(128))
                .build();
        try (LoopbackServer server = new LoopbackServer("");
                Host client = server.client()) {
            var simulator = SimulatorServiceGrpc.newBlockingStub(client.channel("simulator"));
            double[] seconds = new double[WARMING + TIMED];
            for (int i = 0; i < seconds.length; i++) {
                long start = System.nanoTime();
                var unused = simulator.simulate(request);
                seconds[i] = (double) (System.nanoTime() - start) / 1e9;
            }
            return DoubleStream.of(seconds).skip(WARMING).sorted().toArray()[TIMED / 2];
        }
    }
}
