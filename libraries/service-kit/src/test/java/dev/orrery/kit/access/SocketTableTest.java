package dev.orrery.kit.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.orrery.kit.hosting.Address;
import dev.orrery.kit.hosting.Host;
import dev.orrery.kit.hosting.NetworkServer;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.ManagedChannel;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthGrpc;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tables are as a little-endian machine writes them. The server's port is 1DB0, and its client's 9C40. */
class SocketTableTest {
    private static final String V4 = "0100007F";
    private static final String MAPPED = "0000000000000000FFFF00000100007F";
    private static final String V6 = "00000000000000000000000001000000";

    @TempDir
    Path folder;

    @Test
    void eitherEndMayBeInEitherTable() throws IOException {
        for (String server : List.of(V4, MAPPED)) {
            for (String client : List.of(V4, MAPPED)) {
                assertThat(oneUser("127.0.0.1", serving(server, 1000), calling(client, 1000, 8)))
                        .isTrue();
                assertThat(oneUser("127.0.0.1", serving(server, 1000), calling(client, 1001, 8)))
                        .isFalse();
            }
        }
        assertThat(oneUser("::1", serving(V6, 1000), calling(V6, 1000, 8))).isTrue();
        assertThat(oneUser("::1", serving(V6, 1000), calling(V6, 0, 8)))
                .as("root is another user")
                .isFalse();
    }

    @Test
    void noOtherSocketSpeaksForTheClient() throws IOException {
        assertThat(oneUser("127.0.0.1", serving(V4, 1000))).isFalse();
        assertThat(oneUser("127.0.0.1", serving(V4, 0), calling(V4, 0, 0)))
                .as("a closed socket is listed as root's")
                .isFalse();
        for (String owners : List.of(
                calling(V6, 1000, 9),
                row("0200007F:9C40", V4 + ":1DB0", 1000, 9),
                row(V4 + ":9C40", V4 + ":0016", 1000, 9))) {
            assertThat(oneUser("127.0.0.1", serving(V4, 1000), calling(V4, 1001, 8), owners))
                    .as(owners)
                    .isFalse();
        }
    }

    @Test
    void aServerRefusesWhomTheTableDoesNotShow() throws IOException {
        assertThatThrownBy(() -> new OwnCalls(new SocketTable(folder)))
                .hasMessageContainingAll("--tokens", "--insecure");
        Files.writeString(folder.resolve("tcp"), "");
        Address any = Address.parse(":0");
        var door = new NetworkServer.Door(
                any, any, null, InsecureServerCredentials.create(), new OwnCalls(new SocketTable(folder)), line -> {});
        try (NetworkServer server = new NetworkServer(Host.temporary(), door)) {
            ManagedChannel channel = Grpc.newChannelBuilderForAddress(
                            "127.0.0.1", server.port(), InsecureChannelCredentials.create())
                    .build();
            assertThatThrownBy(() -> HealthGrpc.newBlockingStub(channel).check(HealthCheckRequest.getDefaultInstance()))
                    .hasMessageContainingAll("PERMISSION_DENIED", "only the user who started it");
            channel.shutdownNow();
        }
    }

    @Test
    void aPageAnswersItsOwnUserUnderItsOwnName() throws IOException {
        for (String host : List.of("127.0.0.1:80", "LocalHost", "[::1]:8080")) {
            assertThat(ask(host, 1000)).as(host).startsWith("HTTP/1.1 204");
        }
        assertThat(ask("localhost", 1001)).startsWith("HTTP/1.1 403").contains("only the user");
        for (String host : List.of("example.org", "localhost.example.org", "127.0.0.1.example.org:80", "")) {
            assertThat(ask(host, 1000)).as(host).startsWith("HTTP/1.1 403").contains("Open this as");
        }
    }

    /** Asks a page of user 1000. */
    private String ask(String host, int user) throws IOException {
        InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
        HttpServer server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
        server.createContext("/", exchange -> exchange.sendResponseHeaders(204, -1))
                .getFilters()
                .add(new OwnPages(new SocketTable(folder)));
        server.start();
        try (Socket socket = new Socket(loopback, server.getAddress().getPort())) {
            String there = String.format("%s:%04X", V4, socket.getPort());
            String here = String.format("%s:%04X", V4, socket.getLocalPort());
            Files.write(folder.resolve("tcp"), List.of(row(there, here, 1000, 7), row(here, there, user, 8)));
            socket.getOutputStream()
                    .write(("GET / HTTP/1.0\r\nHost: " + host + "\r\n\r\n").getBytes(StandardCharsets.UTF_8));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        } finally {
            server.stop(0);
        }
    }

    private boolean oneUser(String host, String... rows) throws IOException {
        for (String table : List.of("tcp", "tcp6")) {
            Files.write(
                    folder.resolve(table),
                    List.of(rows).stream()
                            .filter(row -> (row.contains("01000000:") || row.contains(MAPPED))
                                    ? table.equals("tcp6")
                                    : table.equals("tcp"))
                            .toList());
        }
        return new SocketTable(folder)
                .oneUserHolds(new InetSocketAddress(host, 0x1DB0), new InetSocketAddress(host, 0x9C40));
    }

    private static String serving(String address, int user) {
        return row(address + ":1DB0", address + ":9C40", user, 7);
    }

    private static String calling(String address, int user, int inode) {
        return row(address + ":9C40", address + ":1DB0", user, inode);
    }

    private static String row(String local, String remote, int user, int inode) {
        return String.format(
                "   3: %s %s 01 00000000:00000000 00:00000000 00000000 %5d        0 %d 1 0 20 4",
                local, remote, user, inode);
    }
}
