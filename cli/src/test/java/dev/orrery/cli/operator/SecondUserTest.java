package dev.orrery.cli.operator;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.Orrery.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.orrery.cli.Main;
import dev.orrery.testkit.Daemon;
import dev.orrery.testkit.Programs;
import dev.orrery.testkit.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What another user of the machine gets from a server, a page and a data folder that were given no access flags. */
@Tag("outside")
class SecondUserTest {
    private static final List<String> AS_NOBODY =
            List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups");
    private static final String GRAPHS = "orrery.graph.v1.GraphService/";

    @TempDir
    Path folder;

    @Test
    void nothingCanBeReadOrDeleted() throws Exception {
        assumeTrue(System.getProperty("user.name").equals("root"), "needs root, to become another user");
        Path grpcurl = Files.copy(Path.of(Programs.find("grpcurl")), folder.resolve("grpcurl"));
        Programs.run("chmod", "755", folder, grpcurl);
        Path data = folder.resolve("data");
        int probes = Programs.freePort();
        try (ServiceProcess server = new ServiceProcess(
                Main.class,
                folder.resolve("log"),
                "serve",
                "graph",
                "--listen=:0",
                "--health-listen=:" + probes,
                "--data",
                data)) {
            json("graph", "put", project("examples/transformer.hlo"), "--name", "w", "--server", server.address);
            // With the protos at hand, the calls themselves are made, and need no reflection.
            Path protos = folder.resolve("protos");
            Programs.run(grpcurl, "-plaintext", "-protoset-out", protos, server.address, "describe");
            Programs.run("chmod", "644", protos);
            List<String> call = Programs.words(
                    grpcurl, "-plaintext", "-protoset", protos, "-d", "{\"name\": \"w\"}", server.address);
            for (String method : List.of("GetWorkload", "DownloadWorkload", "DeleteWorkload")) {
                assertThatThrownBy(() -> Programs.run(AS_NOBODY, call, GRAPHS + method))
                        .hasMessageContaining("only the user who started it");
            }
            assertThat(Programs.run(call, GRAPHS + "GetWorkload")).contains("workloads/w");
            assertThat(Programs.run(
                            AS_NOBODY, grpcurl, "-plaintext", "127.0.0.1:" + probes, "grpc.health.v1.Health/Check"))
                    .contains("SERVING");
            assertOwnPage(server, "/metrics", "orrery_work_running");
        }
        try (Daemon view = new Daemon(
                folder.resolve("view.log"),
                Map.of(),
                Programs.java(Main.class),
                "trace",
                "view",
                project("examples/jacobi/jacobi.sts"))) {
            view.await(() -> view.log().contains("in a browser"));
            assertOwnPage(view, "/", "<html");
        }
        try (Daemon web = new Daemon(
                folder.resolve("web.log"), Map.of(), Programs.java(Main.class), "web", "--listen=:0", "--data", data)) {
            web.await(() -> web.log().contains("in a browser"));
            assertOwnPage(web, "/", "<html");
        }
        assertThat(Programs.run(AS_NOBODY, "ls", folder)).contains("data");
        for (List<String> command : List.of(
                Programs.words("cat", data.resolve("graph/catalogue.db")),
                Programs.words("rm", "-r", data.resolve("graph")))) {
            assertThatThrownBy(() -> Programs.run(AS_NOBODY, command)).hasMessageContaining("Permission denied");
        }
    }

    @Test
    void dataFoldersAndBackupsAreClosedEvenIfTheyWereOpen() throws Exception {
        Path data = folder.resolve("data");
        json("graph", "put", project("examples/transformer.hlo"), "--data", data);
        assertThat(openIn(data)).isEmpty();
        assertThat(run("backup", folder.resolve("backup"), "--data", data).status())
                .isZero();
        assertThat(openIn(folder.resolve("backup"))).isEmpty();

        Programs.run(
                "chmod",
                "go+rX",
                data,
                data.resolve("graph"),
                data.resolve("graph/blobs"),
                data.resolve("graph/catalogue.db"));
        json("graph", "list", "--data", data);
        assertThat(openIn(data)).isEmpty();

        Programs.run("chmod", "755", folder);
        json("graph", "put", project("examples/transformer.hlo"), "--data", folder);
        assertThat(openIn(folder))
                .as("a folder with other things in it keeps its mode")
                .containsExactly(folder);
    }

    private static List<Path> openIn(Path top) throws IOException {
        List<Path> open = new ArrayList<>();
        try (Stream<Path> paths = Files.walk(top)) {
            for (Path path : paths.toList()) {
                if (!PosixFilePermissions.toString(Files.getPosixFilePermissions(path))
                        .endsWith("------")) {
                    open.add(path);
                }
            }
        }
        return open;
    }

    private static void assertOwnPage(Daemon server, String path, String content) throws Exception {
        String port = Pattern.compile("http://127\\.0\\.0\\.1:(\\d+)")
                .matcher(server.log())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        List<String> get = List.of(
                "bash",
                "-c",
                "exec 3<>/dev/tcp/127.0.0.1/$0; printf 'GET %s HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n' $1 >&3; cat <&3",
                port,
                path);
        assertThat(Programs.run(get)).contains("HTTP/1.1 200", content);
        assertThat(Programs.run(AS_NOBODY, get)).contains("HTTP/1.1 403").doesNotContain(content);
    }
}
