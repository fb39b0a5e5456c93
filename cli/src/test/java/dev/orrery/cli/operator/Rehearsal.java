package dev.orrery.cli.operator;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.cli.Main;
import dev.orrery.testkit.Daemon;
import dev.orrery.testkit.Programs;
import dev.orrery.testkit.SharedStorage;
import dev.orrery.testkit.TemporalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The cluster overlay with a process for each pod. Arguments and environment are the rendered manifests', except that
 * each pod's address is one on loopback, its volumes lie in a folder, and the backing servers have the test's ports
 * and password.
 */
final class Rehearsal implements AutoCloseable {
    /** By the name of the Deployment, with a number after it for the second replica. */
    final Map<String, Daemon> pods = new LinkedHashMap<>();

    final Map<String, String> addresses = new LinkedHashMap<>();

    private final Path folder;
    private final List<JsonNode> objects;
    private final Map<String, String> backing;

    Rehearsal(Path folder, Manifests manifests, SharedStorage storage, TemporalServer temporal)
            throws IOException, InterruptedException {
        this.folder = folder;
        objects = manifests.objects("cluster");
        String s3Secret = Files.readAllLines(manifests.root.resolve("overlays/cluster/secrets/storage.env"))
                .get(3)
                .split("=", 2)[1];
        backing = Map.of(
                "orrery-postgres:5432",
                "127.0.0.1:" + storage.databasePort,
                "orrery-s3:8333",
                "127.0.0.1:" + storage.s3Port,
                "orrery-temporal:7233",
                temporal.address,
                s3Secret,
                SharedStorage.SECRET);
    }

    /** Starts one replica of everything, and two of the simulator. */
    void start() throws IOException, InterruptedException {
        Map<String, JsonNode> specs = new LinkedHashMap<>();
        objects.stream()
                .filter(object -> object.get("kind").asText().equals("Deployment"))
                .forEach(object -> specs.put(object.at("/metadata/name").asText(), object.at("/spec/template/spec")));
        specs.put("orrery-simulator2", specs.get("orrery-simulator"));
        String network = "127." + (1 + ProcessHandle.current().pid() % 250) + ".0.";
        specs.keySet().forEach(pod -> addresses.put(pod, network + (2 + addresses.size())));
        Files.write(
                folder.resolve("hosts"),
                Stream.concat(
                                Stream.of("127.0.0.1 localhost"),
                                addresses.entrySet().stream()
                                        .map(pod -> pod.getValue() + " "
                                                + pod.getKey().replace("2", "")))
                        .toList());
        for (String pod : specs.keySet()) {
            pods.put(pod, start(pod, specs.get(pod)));
        }
        for (Daemon pod : pods.values()) {
            pod.await(() -> pod.log().matches("(?s).*(Serving|[Ww]orking) .*"));
        }
    }

    @Override
    public void close() {
        pods.values().forEach(Daemon::close);
    }

    private Daemon start(String pod, JsonNode spec) throws IOException {
        JsonNode container = spec.at("/containers/0");
        Path identity = Files.createDirectories(folder.resolve(pod));
        for (var file : Manifests.data(
                        objects, "Secret", spec.findValue("secretName").asText())
                .entrySet()) {
            Files.writeString(identity.resolve(file.getKey()), file.getValue());
        }
        Map<String, String> environment = new HashMap<>();
        for (JsonNode variable : container.path("env")) {
            environment.put(variable.get("name").asText(), valueOf(variable, container, environment));
        }
        for (JsonNode source : container.path("envFrom")) {
            environment.putAll(Manifests.data(
                    objects,
                    source.has("secretRef") ? "Secret" : "ConfigMap",
                    source.findValue("name").asText()));
        }
        environment.replaceAll((name, value) -> relocate(value));
        environment.put("JDK_JAVA_OPTIONS", "-Djdk.net.hosts.file=" + folder.resolve("hosts"));
        List<String> args = new ArrayList<>();
        container
                .get("args")
                .forEach(arg -> args.add(relocate(arg.asText())
                        .replace("0.0.0.0", addresses.get(pod))
                        .replace("/etc/orrery", identity.toString())));
        return new Daemon(folder.resolve(pod + ".log"), environment, Programs.java(Main.class), args);
    }

    /** As the kubelet gives it: a share of a CPU is rounded up, and {@code $(NAME)} is an earlier variable. */
    private static String valueOf(JsonNode variable, JsonNode container, Map<String, String> earlier) {
        if (variable.at("/valueFrom/resourceFieldRef/resource").asText().equals("requests.cpu")) {
            String cpu = container.at("/resources/requests/cpu").asText();
            return cpu.endsWith("m") ? Integer.toString((Integer.parseInt(cpu.replace("m", "")) + 999) / 1000) : cpu;
        }
        return Pattern.compile("\\$\\((\\w+)\\)")
                .matcher(variable.get("value").asText())
                .replaceAll(name -> earlier.get(name.group(1)));
    }

    private String relocate(String text) {
        String moved = text;
        for (var server : backing.entrySet()) {
            moved = moved.replace(server.getKey(), server.getValue());
        }
        return moved;
    }
}
