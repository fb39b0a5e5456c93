package dev.orrery.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;

/** A real PostgreSQL and a real SeaweedFS, on loopback. */
public final class SharedStorage implements AutoCloseable {
    public static final String SECRET = "only-for-tests-on-loopback";

    public final int databasePort = Programs.freePort();
    public final int s3Port = Programs.freePort();
    private final Path folder;
    private final List<String> seaweedPorts = List.of(
            "-master.port=" + Programs.freePort(),
            "-volume.port=" + Programs.freePort(),
            "-filer.port=" + Programs.freePort());
    private Daemon seaweed;
    private Daemon postgres;

    public SharedStorage(Path folder) throws IOException, InterruptedException {
        this.folder = folder;
        Programs.find("weed");
        // PostgreSQL refuses to run as root, so its folder must be open to the user who stands in.
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        Programs.run(
                unprivileged(),
                Programs.find("initdb"),
                "-A",
                "trust",
                "-U",
                "orrery",
                "--no-sync",
                "-D",
                folder.resolve("postgres"));
        Files.writeString(folder.resolve("keys.json"), """
                {"identities": [{"name": "orrery", "actions": ["Admin", "Read", "Write", "List"],
                  "credentials": [{"accessKey": "orrery", "secretKey": "%s"}]}]}""".formatted(SECRET));
        postgres = startDatabase();
        seaweed = startS3();
    }

    /** What points a service at these. */
    public Map<String, String> environment() {
        return Map.of(
                "ORRERY_DATABASE",
                "jdbc:postgresql://127.0.0.1:" + databasePort + "/postgres",
                "ORRERY_DATABASE_USER",
                "orrery",
                "ORRERY_DATABASE_PASSWORD",
                SECRET,
                "ORRERY_S3",
                "http://127.0.0.1:" + s3Port + "/orrery",
                "AWS_ACCESS_KEY_ID",
                "orrery",
                "AWS_SECRET_ACCESS_KEY",
                SECRET);
    }

    /** Ends the database at once, as a crash would. */
    public void stopDatabase() throws IOException, InterruptedException {
        Programs.run(
                unprivileged(), Programs.find("pg_ctl"), "stop", "-m", "immediate", "-D", folder.resolve("postgres"));
        postgres.close();
    }

    public void restartDatabase() throws IOException, InterruptedException {
        postgres = startDatabase();
    }

    /** Ends SeaweedFS at once, as a crash would. */
    public void stopS3() {
        seaweed.close();
    }

    public void restartS3() throws IOException, InterruptedException {
        seaweed = startS3();
    }

    @Override
    public void close() throws IOException {
        seaweed.close();
        try {
            stopDatabase();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Daemon startS3() throws IOException, InterruptedException {
        Daemon daemon = new Daemon(
                folder.resolve("seaweed.log"),
                Map.of(),
                Programs.find("weed"),
                "server",
                "-dir=" + Files.createDirectories(folder.resolve("seaweed")),
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=100",
                "-volume.minFreeSpace=0",
                seaweedPorts,
                "-s3",
                "-s3.port=" + s3Port,
                "-s3.port.iceberg=0",
                "-s3.config=" + folder.resolve("keys.json"));
        daemon.awaitPort(s3Port);
        return daemon;
    }

    private Daemon startDatabase() throws IOException, InterruptedException {
        Daemon daemon = new Daemon(
                folder.resolve("postgres.log"),
                Map.of(),
                unprivileged(),
                Programs.find("postgres"),
                "-D",
                folder.resolve("postgres"),
                "-p",
                databasePort,
                "-c",
                "listen_addresses=127.0.0.1",
                "-k",
                "");
        daemon.await(() -> daemon.log().contains("ready to accept connections"));
        return daemon;
    }

    private static List<String> unprivileged() {
        return System.getProperty("user.name", "").equals("root")
                ? List.of(Programs.find("setpriv"), "--reuid=nobody", "--regid=nogroup", "--clear-groups")
                : List.of();
    }
}
