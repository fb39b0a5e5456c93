package dev.orrery.cli.shell;

import static dev.orrery.cli.Orrery.refusal;
import static dev.orrery.cli.Orrery.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.orrery.cli.Main;
import dev.orrery.proto.graph.v1.GetWorkloadRequest;
import dev.orrery.proto.graph.v1.GetWorkloadResponse;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShellTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            predcit                                                          | orrery predict
            machine shw dgx-h100                                             | machine show
            machine show dgx-h100 --node 2                                   | --nodes
            machine show dgx-h10                                             | Did you mean "dgx-h100"
            predict lama3-8b --machine dgx-h100                              | Did you mean "llama3-8b"
            predict llama3-8b --machin dgx-h100                              | --machine
            collective all-redcue --bytes 1 --machine dgx-h100               | Did you mean "all-reduce"
            collective barrier --bytes 1 --machine dgx-h100 --network flwo   | Did you mean "flow"
            """)
    void aMistypedNameGetsTheNearest(String command, String suggestion) {
        assertThat(refusal((Object[]) command.split(" ", -1))).contains(suggestion);
    }

    @Test
    void aClosedPipeIsNoFailure() throws IOException {
        Pipe pipe = Pipe.open();
        pipe.source().close();
        try (Pipe.SinkChannel sink = pipe.sink()) {
            PrintWriter out =
                    new PrintWriter(new UntilUnread(Channels.newOutputStream(sink)), false, StandardCharsets.UTF_8);
            assertThat(Main.run(out, new PrintWriter(new StringWriter()), "--help"))
                    .isZero();
        }
    }

    @Test
    void anOutputThatIsALinkStaysOne(@TempDir Path folder) throws IOException {
        Path real = Files.writeString(folder.resolve("real.textproto"), "old");
        Path link = Files.createSymbolicLink(folder.resolve("latest.textproto"), real);
        assertThat(run("graph", "create", "all-reduce", "--ranks", 2, link).status())
                .isZero();
        assertThat(link).isSymbolicLink();
        assertThat(real).content().contains("all-reduce");
    }

    @Test
    void outputThatCannotBeWrittenIsAFailure() throws IOException {
        Writer closed = Writer.nullWriter();
        closed.close();
        StringWriter err = new StringWriter();
        assertThat(Main.run(new PrintWriter(closed), new PrintWriter(err), "machine", "list"))
                .isEqualTo(1);
        assertThat(err.toString()).contains("the output is cut short");
    }

    @Test
    @Timeout(60)
    void aSlowCallShowsALineThatIsGoneWhenItEnds() throws IOException {
        Semaphore shown = new Semaphore(0);
        StringWriter err = new StringWriter() {
            @Override
            public void flush() {
                shown.release();
            }
        };
        Server server = InProcessServerBuilder.forName("slow")
                .addService(new GraphServiceGrpc.GraphServiceImplBase() {
                    @Override
                    public void getWorkload(GetWorkloadRequest request, StreamObserver<GetWorkloadResponse> answer) {
                        shown.acquireUninterruptibly();
                        answer.onNext(GetWorkloadResponse.getDefaultInstance());
                        answer.onCompleted();
                    }
                })
                .build()
                .start();
        CallWatch watch = new CallWatch(new StatusLine(new PrintWriter(err), true));
        ManagedChannel channel =
                InProcessChannelBuilder.forName("slow").intercept(watch).build();
        try {
            var unused = GraphServiceGrpc.newBlockingStub(channel).getWorkload(GetWorkloadRequest.getDefaultInstance());
            assertThat(err.toString())
                    .startsWith("\r\u001b[Kstill working after 2 s (get workload)")
                    .endsWith(" s (get workload)\r\u001b[K");
        } finally {
            watch.close();
            channel.shutdownNow();
            server.shutdownNow();
        }
    }
}
