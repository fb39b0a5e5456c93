package dev.orrery.cli.operator;

import static dev.orrery.cli.Orrery.refusal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.cli.Main;
import dev.orrery.testkit.Daemon;
import dev.orrery.testkit.Programs;
import io.grpc.netty.shaded.io.netty.handler.ssl.JdkSslContext;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContextBuilder;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.net.SocketFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The web door of a team's server, with the certificate and tokens that {@code make-secrets} writes. */
class WebAccessTest {
    private static final String LIST = "orrery.graph.v1.GraphService/ListWorkloads";

    @TempDir
    Path folder;

    @Test
    void neitherCommandOpensTheDoorToAllUnasked() {
        assertThat(refusal("web", "--listen", "0.0.0.0:0")).contains("serve --web-listen");
        assertThat(refusal("serve", "--listen", ":0", "--web-listen", "0.0.0.0:0"))
                .contains("Anyone who can reach 0.0.0.0:0");
    }

    @Test
    @Tag("outside")
    void itHasTheServersTlsTokensAndNamesAndTheAppCanFrontIt() throws Exception {
        Manifests secrets = new Manifests(folder);
        int calls = Programs.freePort();
        int web = Programs.freePort();
        int front = Programs.freePort();
        var identity = Programs.words("--cert", secrets.secret("tls.crt"), "--key", secrets.secret("tls.key"));
        try (Daemon server = start(
                        "serve",
                        identity,
                        "--listen=:" + calls,
                        "--web-listen=:" + web,
                        "--web-host=*.team.example",
                        "--tokens=" + secrets.secret("tokens"),
                        "--client-ca=" + secrets.secret("ca.crt"),
                        "--data=" + folder.resolve("data"));
                Daemon app = start(
                        "web",
                        identity,
                        "--listen=:" + front,
                        "--server=127.0.0.1:" + calls,
                        "--ca=" + secrets.secret("ca.crt"),
                        "--token-file=" + secrets.secret("read-token"))) {
            server.await(() -> server.log().contains("the web app at https://127.0.0.1:" + web));
            String token = Files.readString(secrets.secret("read-token")).strip();
            SslContextBuilder tls = SslContextBuilder.forClient()
                    .sslProvider(SslProvider.JDK)
                    .trustManager(secrets.secret("ca.crt").toFile());
            SocketFactory anonymous = ((JdkSslContext) tls.build()).context().getSocketFactory();
            tls.keyManager(
                    secrets.secret("tls.crt").toFile(),
                    secrets.secret("tls.key").toFile());
            SocketFactory certified = ((JdkSslContext) tls.build()).context().getSocketFactory();

            assertThat(post(certified, web, "orrery-gateway", token, LIST)).contains(" 200 ", "\"workloads\":[]");
            assertThat(post(certified, web, "plan.team.example", token, LIST)).contains(" 200 ");
            assertThat(post(certified, web, "other.example", token, LIST)).contains(" 403 ", "--web-host");
            assertThat(post(certified, web, "localhost", "none", LIST)).contains(" 401 ");
            assertThatThrownBy(() -> post(anonymous, web, "localhost", token, LIST))
                    .isInstanceOf(IOException.class);

            app.await(() -> app.log().contains("in a browser"));
            SocketFactory plain = SocketFactory.getDefault();
            assertThat(post(plain, front, "localhost", "none", LIST)).contains(" 200 ", "\"workloads\":[]");
            assertThat(post(plain, front, "localhost", "none", LIST.replace("ListWorkloads", "DeleteWorkload")))
                    .contains(" 403 ", "read-only");
            assertThat(server.log()).contains("ListWorkloads").doesNotContain(token);
        }
    }

    private Daemon start(String command, Object... flags) throws IOException {
        return new Daemon(
                folder.resolve(command + ".log"), Map.of(), Programs.java(Main.class), command, Programs.words(flags));
    }

    private static String post(SocketFactory sockets, int port, String host, String token, String method)
            throws IOException {
        try (Socket socket = sockets.createSocket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream()
                    .write(("POST /" + method + " HTTP/1.0\r\nHost: " + host + "\r\nAuthorization: Bearer " + token
                                    + "\r\nContent-Type: application/json\r\nContent-Length: 2\r\n\r\n{}")
                            .getBytes(UTF_8));
            byte[] answer = socket.getInputStream().readAllBytes();
            if (answer.length == 0) {
                throw new IOException("The server hung up.");
            }
            return new String(answer, UTF_8);
        }
    }
}
