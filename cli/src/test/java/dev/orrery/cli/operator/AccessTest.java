package dev.orrery.cli.operator;

import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.Orrery.refusal;
import static dev.orrery.cli.Orrery.run;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.longrunning.OperationsGrpc;
import com.google.protobuf.Empty;
import dev.orrery.cli.Main;
import dev.orrery.cli.Orrery;
import dev.orrery.cli.shell.Services;
import dev.orrery.kit.access.Methods;
import dev.orrery.kit.access.Tokens;
import dev.orrery.kit.hosting.Address;
import dev.orrery.kit.hosting.Host;
import dev.orrery.kit.hosting.NetworkServer;
import dev.orrery.kit.hosting.Peers;
import dev.orrery.kit.hosting.Service;
import dev.orrery.proto.type.v1.Right;
import dev.orrery.testkit.Programs;
import dev.orrery.testkit.ServiceProcess;
import io.grpc.BindableService;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessTest {
    private static final String READER = "reader-0123456789abcdef";
    private static final String WRITER = "writer-0123456789abcdef";
    /** All that a read-only token may call. A new RPC is refused until someone adds it here. */
    private static final String READ_ONLY =
            "(?!ListLayouts|DescribeModel)(Get|List|Download|Describe)[A-Z]\\w*|WaitOperation|FindModel|ResolveNames|CheckWorkload|ProfileTrace|CompareTraces|ClusterTraces|Render(Report|Study)|ServerReflectionInfo";

    @TempDir
    Path folder;

    @Test
    void everyRpcRefusesTheTokensThatItShould() throws IOException {
        Tokens tokens = new Tokens(
                Files.writeString(folder.resolve("tokens"), "# ours\nread " + READER + "\r\n\nWRITE " + WRITER));
        Address any = Address.parse(":0");
        NetworkServer.Door guarded =
                new NetworkServer.Door(any, any, null, InsecureServerCredentials.create(), tokens, line -> {});
        try (NetworkServer services =
                        new NetworkServer(Host.temporary(Services.all().toArray(Service[]::new)), guarded);
                NetworkServer open = new NetworkServer(
                        Host.temporary(Services.all().toArray(Service[]::new)), NetworkServer.Door.local());
                NetworkServer gateway =
                        NetworkServer.gateway(Services.all(), new Peers(List.of(":" + open.port())), guarded)) {
            assertThat(gateway.methods())
                    .containsExactlyInAnyOrderElementsOf(services.methods())
                    .hasSizeGreaterThan(45);
            for (NetworkServer server : List.of(services, gateway)) {
                ManagedChannel channel = Grpc.newChannelBuilderForAddress(
                                "127.0.0.1", server.port(), InsecureChannelCredentials.create())
                        .build();
                for (String method : server.methods().stream()
                        .filter(name -> !name.startsWith("grpc.health"))
                        .toList()) {
                    assertThat(outcome(channel, method, null)).as(method).isEqualTo(Status.Code.UNAUTHENTICATED);
                    assertThat(outcome(channel, method, WRITER + "x"))
                            .as(method)
                            .isEqualTo(Status.Code.UNAUTHENTICATED);
                    assertThat(outcome(channel, method, READER) == Status.Code.PERMISSION_DENIED)
                            .as(method)
                            .isEqualTo(!method.split("/", 2)[1].matches(READ_ONLY));
                    assertThat(outcome(channel, method, WRITER))
                            .as(method)
                            .isNotIn(
                                    Status.Code.UNAUTHENTICATED,
                                    Status.Code.PERMISSION_DENIED,
                                    Status.Code.UNIMPLEMENTED,
                                    Status.Code.INTERNAL,
                                    Status.Code.UNKNOWN,
                                    Status.Code.DEADLINE_EXCEEDED);
                }
                assertThat(HealthGrpc.newBlockingStub(channel)
                                .check(HealthCheckRequest.getDefaultInstance())
                                .getStatus()
                                .name())
                        .isEqualTo("SERVING");
                channel.shutdownNow();
            }
        }
    }

    @Test
    void everyRpcDeclaresItsRight() throws IOException {
        List<BindableService> apis = new ArrayList<>(List.of(
                new OperationsGrpc.OperationsImplBase() {},
                new HealthGrpc.HealthImplBase() {},
                ProtoReflectionServiceV1.newInstance()));
        try (Host host = Host.temporary(Services.all().toArray(Service[]::new))) {
            for (Service service : Services.all()) {
                apis.addAll(service.start(host.contextOf(service.name())));
            }
        }
        assertThat(apis.stream()
                        .flatMap(api -> api.bindService().getServiceDescriptor().getMethods().stream())
                        .filter(method -> Methods.rightOf(method) == Right.RIGHT_UNSPECIFIED)
                        .map(MethodDescriptor::getBareMethodName))
                .as("the plug-in protocol alone imports no other file, and a read-only token is refused it")
                .containsExactly("SimulateNetwork");
    }

    @Test
    void aNameCannotLeaveItsStore() throws IOException {
        Path outside = Files.writeString(folder.resolve("x"), "kept");
        Files.createDirectory(folder.resolve("data"));
        for (String name : List.of("../x", "../../x", "workloads/../../x", outside.toString())) {
            assertThat(refusal("graph", "delete", name, "--data", folder.resolve("data")))
                    .contains("cannot name");
            assertThat(refusal("trace", "delete", name, "--data", folder.resolve("data")))
                    .contains("cannot name");
            assertThat(refusal(
                            "graph",
                            "put",
                            project("examples/transformer.hlo"),
                            "--name",
                            name,
                            "--data",
                            folder.resolve("data")))
                    .contains("cannot name");
        }
        assertThat(outside).hasContent("kept");
    }

    @Test
    void aPortBeyondLoopbackNeedsGuards() throws IOException {
        // The address is reserved for documentation, and is refused before anything is bound or dialled.
        assertThat(refusal("serve", "--listen", "192.0.2.1:7600", "--data", folder))
                .contains("--insecure");
        Path token = Files.writeString(folder.resolve("token"), WRITER);
        assertThat(refusal("serve", "--tokens", token, "--data", folder))
                .contains("token:1:")
                .doesNotContain(WRITER);
    }

    @Test
    void aClientCertificateIsDemandedWhenAskedFor() throws Exception {
        Manifests secrets = new Manifests(folder);
        List<String> own = Programs.words("--cert", secrets.secret("tls.crt"), "--key", secrets.secret("tls.key"));
        try (ServiceProcess server = new ServiceProcess(
                Main.class,
                folder.resolve("log"),
                "serve",
                "graph",
                "--listen",
                ":0",
                "--data",
                folder.resolve("data"),
                own,
                "--client-ca",
                secrets.secret("ca.crt"))) {
            List<String> list = Programs.words("graph", "list", "--server", server.address);
            List<String> trusting = Programs.words(list, "--ca", secrets.secret("ca.crt"));
            assertThat(run(Programs.words(trusting, own).toArray()).status()).isZero();
            for (List<String> refused : List.of(list, trusting, Programs.words(list, "--ca", "system", own))) {
                Orrery run = run(refused.toArray());
                assertThat(run.status()).isEqualTo(1);
                assertThat(run.err()).contains("The graph service at", "--cert");
            }
        }
    }

    /** Sends one empty message, whatever the method takes. */
    private static Status.Code outcome(Channel channel, String method, String token) {
        Metadata headers = new Metadata();
        if (token != null) {
            headers.put(Tokens.HEADER, "Bearer " + token);
        }
        var empty = ProtoUtils.marshaller(Empty.getDefaultInstance());
        var descriptor = MethodDescriptor.newBuilder(empty, empty)
                .setType(MethodDescriptor.MethodType.SERVER_STREAMING)
                .setFullMethodName(method)
                .build();
        try {
            ClientCalls.blockingServerStreamingCall(
                            ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers)),
                            descriptor,
                            CallOptions.DEFAULT.withDeadlineAfter(60, TimeUnit.SECONDS),
                            Empty.getDefaultInstance())
                    .forEachRemaining(response -> {});
            return Status.Code.OK;
        } catch (StatusRuntimeException e) {
            return e.getStatus().getCode();
        }
    }
}
