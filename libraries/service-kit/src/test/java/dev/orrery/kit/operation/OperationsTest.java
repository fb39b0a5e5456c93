package dev.orrery.kit.operation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.longrunning.CancelOperationRequest;
import com.google.longrunning.Operation;
import com.google.longrunning.OperationsGrpc;
import com.google.longrunning.WaitOperationRequest;
import com.google.protobuf.StringValue;
import dev.orrery.kit.call.Outage;
import dev.orrery.kit.call.Statuses;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OperationsTest {
    private final Operations operations = new Operations();
    private Server server;
    private ManagedChannel channel;

    @BeforeEach
    void serve() throws IOException {
        String name = InProcessServerBuilder.generateName();
        server = InProcessServerBuilder.forName(name)
                .addService(new OperationsApi(operations))
                .build()
                .start();
        channel = InProcessChannelBuilder.forName(name).build();
    }

    @AfterEach
    void stop() {
        channel.shutdownNow();
        server.shutdownNow();
        operations.close();
    }

    private static OperationRequest request(String id, String content) throws IOException {
        return OperationRequest.of(id, StringValue.of(content), "work");
    }

    private Operation await(String name) {
        return OperationsGrpc.newBlockingStub(channel)
                .waitOperation(WaitOperationRequest.newBuilder().setName(name).build());
    }

    @Test
    void aRetryGetsTheFirstResult() throws IOException {
        operations.start("gpu", request("r1", "a"), progress -> StringValue.of("first"));
        Operation retry = operations.start("gpu", request("r1", "a"), progress -> StringValue.of("second"));
        assertThat(retry.getName()).isEqualTo("gpu/operations/r1");
        assertThat(await(retry.getName())
                        .getResponse()
                        .unpack(StringValue.class)
                        .getValue())
                .isEqualTo("first");
    }

    @Test
    void anIdIsRefusedToAnotherRequestOrOtherFiles() throws IOException {
        operations.start("gpu", request("r1", "a"), progress -> StringValue.of("first"));
        List<InputFile> files = List.of(InputFile.of("a.csv", new byte[] {1}));
        for (OperationRequest other :
                List.of(request("r1", "b"), OperationRequest.of("r1", StringValue.of("a"), files, "work"))) {
            assertThatThrownBy(() -> operations.start("gpu", other, progress -> StringValue.of("second")))
                    .hasMessageContaining("belongs to a different request");
        }
    }

    @Test
    void onlyAFailureThatMayPassRunsAgainWhenItsRequestDoes() throws IOException {
        for (Problem.Kind kind : List.of(Problem.Kind.UNAVAILABLE, Problem.Kind.OVER_LIMIT, Problem.Kind.BAD_INPUT)) {
            OperationRequest request = request(kind.name(), "a");
            Operation first = operations.start("gpu", request, progress -> {
                throw new Problem(kind, "WHY", "No.");
            });
            assertThat(await(first.getName()).hasError()).isTrue();
            Operation again = operations.start("gpu", request, progress -> StringValue.of("done"));
            assertThat(await(again.getName()).hasError()).isEqualTo(kind == Problem.Kind.BAD_INPUT);
        }
    }

    @Test
    void onlyResumableWorkWaitsOutAnOutage() throws IOException {
        for (boolean resumable : List.of(false, true)) {
            AtomicInteger tries = new AtomicInteger();
            OperationRequest plain = request("", "a");
            Operation started =
                    operations.start("gpu", resumable ? plain.resumableFrom(StringValue.of("")) : plain, progress -> {
                        if (tries.incrementAndGet() == 1) {
                            throw new Problem(Problem.Kind.UNAVAILABLE, Outage.BLOB_STORE, "No answer.");
                        }
                        return StringValue.of("done");
                    });
            assertThat(await(started.getName()).hasResponse()).isEqualTo(resumable);
        }
    }

    @Test
    void aLaterFailureIsKeptInTheOperation() throws IOException {
        Operation started = operations.start("gpu", request("", "a"), progress -> {
            throw Problem.badInput("WHY", "No.");
        });
        assertThat(Statuses.problemOf(await(started.getName()).getError()).reason())
                .isEqualTo("WHY");
        assertThatThrownBy(() -> await("gpu/operations/none")).hasMessageContaining("NOT_FOUND");
    }

    @Test
    void cancellingStopsWorkAtItsNextReport() throws Exception {
        CountDownLatch running = new CountDownLatch(1);
        Operation started = operations.start("gpu", request("", "a"), progress -> {
            while (true) {
                progress.report("spinning", 3, 9);
                running.countDown();
                LockSupport.parkNanos(1_000_000);
            }
        });
        running.await();
        var unused = OperationsGrpc.newBlockingStub(channel)
                .cancelOperation(CancelOperationRequest.newBuilder()
                        .setName(started.getName())
                        .build());
        Operation ended = await(started.getName());
        assertThat(Statuses.problemOf(ended.getError()).kind()).isEqualTo(Problem.Kind.CANCELLED);
        assertThat(ended.getMetadata()
                        .unpack(dev.orrery.proto.type.v1.Progress.class)
                        .getDoneCount())
                .isEqualTo(3);
    }
}
