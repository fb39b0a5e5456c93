package dev.orrery.cli.operator;

import com.google.longrunning.Operation;
import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.Table;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.transfer.RemoteWorkloads;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.gpu.v1.GemmShape;
import dev.orrery.proto.gpu.v1.GpuServiceGrpc;
import dev.orrery.proto.gpu.v1.TimeGemmsRequest;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import dev.orrery.proto.graph.v1.ImportOptions;
import dev.orrery.proto.graph.v1.PutWorkloadRequest;
import dev.orrery.proto.simulator.v1.MachineChoice;
import dev.orrery.proto.simulator.v1.SimulateRequest;
import dev.orrery.proto.simulator.v1.SimulateResponse;
import dev.orrery.proto.simulator.v1.SimulatorServiceGrpc;
import dev.orrery.proto.simulator.v1.StartSimulationRequest;
import dev.orrery.proto.tracing.v1.DeleteTraceRequest;
import dev.orrery.proto.tracing.v1.PutTraceRequest;
import dev.orrery.proto.tracing.v1.TracingServiceGrpc;
import dev.orrery.proto.translator.v1.ListAlgorithmsRequest;
import dev.orrery.proto.translator.v1.TranslatorServiceGrpc;
import dev.orrery.proto.type.v1.Checkup;
import dev.orrery.proto.type.v1.FileChunk;
import io.grpc.Channel;
import io.grpc.Context;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IOFunction;
import picocli.CommandLine.Command;

/** {@code orrery doctor}. */
@Command(
        description = "Run a tiny job through each service, and name what is broken.",
        footer = "%nExample:%n  orrery doctor --server orrery.example:7600 --ca ca.pem --token-file token")
public final class DoctorCommand extends ClientCommand {
    private static final int PATIENCE_SECONDS = 120;
    private static final String PROGRAM = """
            HloModule doctor, num_partitions=2
            add { a = f32[] parameter(0)
              b = f32[] parameter(1)
              ROOT sum = f32[] add(a, b)
            }
            ENTRY main {
              x = bf16[64,64] parameter(0)
              y = f32[64,64] dot(x, x), lhs_contracting_dims={1}, rhs_contracting_dims={0}
              ROOT z = f32[64,64] all-reduce(y), replica_groups={{0,1}}, to_apply=add
            }
            """;

    private final String id = "doctor-" + UUID.randomUUID();
    private final Checkup.Builder checkup = Checkup.newBuilder();

    @Override
    protected void run() throws IOException {
        check("graph", this::storeWorkload);
        check(
                "translator",
                channel -> Units.count(
                        TranslatorServiceGrpc.newBlockingStub(channel)
                                .listAlgorithms(ListAlgorithmsRequest.getDefaultInstance())
                                .getAlgorithmsCount(),
                        "algorithm"));
        check("gpu", this::timeGemm);
        check("tracing", this::storeTrace);
        check("simulator", this::simulate);
        Table table = new Table("service", "state", "finding");
        checkup.getFindingsList()
                .forEach(each -> table.row(each.getService(), each.getSound() ? "ok" : "BROKEN", each.getDetail()));
        print(checkup.build(), table::print);
        List<String> broken = checkup.getFindingsList().stream()
                .filter(each -> !each.getSound())
                .map(Checkup.Finding::getService)
                .toList();
        if (!broken.isEmpty()) {
            throw Problem.unavailable("BROKEN", "Broken: " + String.join(", ", broken) + ".");
        }
    }

    private void check(String service, IOFunction<Channel, String> job) {
        Checkup.Finding.Builder finding = checkup.addFindingsBuilder().setService(service);
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        try (Context.CancellableContext patience =
                Context.current().withDeadlineAfter(PATIENCE_SECONDS, TimeUnit.SECONDS, timer)) {
            finding.setDetail(patience.call(() -> job.apply(channel(service)))).setSound(true);
        } catch (Exception failure) {
            finding.setDetail(Statuses.problemOf(failure).message());
        } finally {
            timer.shutdownNow();
        }
    }

    private String storeWorkload(Channel channel) throws IOException {
        var graph = GraphServiceGrpc.newBlockingStub(channel);
        var put = PutWorkloadRequest.newBuilder()
                .addFiles(FileChunk.newBuilder().setName("doctor.hlo").setText(PROGRAM));
        String name = graph.putWorkload(
                        put.setOptions(ImportOptions.newBuilder().setName(id)).build())
                .getWorkload()
                .getName();
        atEnd(() -> RemoteWorkloads.delete(channel, name));
        return "stored and read back a workload of "
                + Units.count(RemoteWorkloads.load(channel, name).rankCount(), "rank");
    }

    private String timeGemm(Channel channel) {
        var request = TimeGemmsRequest.newBuilder()
                .setPreset("h100")
                .addShapes(GemmShape.newBuilder().setM(64).setN(64).setK(64));
        return "timed a GEMM at "
                + Units.seconds(GpuServiceGrpc.newBlockingStub(channel)
                        .timeGemms(request.build())
                        .getResults(0)
                        .getSeconds());
    }

    private String storeTrace(Channel channel) {
        var tracing = TracingServiceGrpc.newBlockingStub(channel);
        String profile =
                "1 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #\n\"main\" 1 0 5 5 0 GROUP=\"TAU_DEFAULT\"\n0 aggregates\n";
        String name = tracing.putTrace(PutTraceRequest.newBuilder()
                        .addFiles(
                                FileChunk.newBuilder().setName("profile.0.0.0").setText(profile))
                        .build())
                .getTrace()
                .getName();
        var unused = tracing.deleteTrace(
                DeleteTraceRequest.newBuilder().setName(name).build());
        return "stored and deleted a trace";
    }

    private String simulate(Channel channel) throws IOException {
        var request = SimulateRequest.newBuilder()
                .setWorkload(id)
                .setMachine(MachineChoice.newBuilder().setPreset("dgx-h100"));
        Operation started = SimulatorServiceGrpc.newBlockingStub(channel)
                .startSimulation(StartSimulationRequest.newBuilder()
                        .setSimulation(request)
                        .build());
        return "predicted that workload at "
                + Units.seconds(follow(started)
                        .unpack(SimulateResponse.class)
                        .getPrediction()
                        .getSeconds());
    }
}
