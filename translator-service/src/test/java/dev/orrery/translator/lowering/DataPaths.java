package dev.orrery.translator.lowering;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.orrery.formats.paragraph.Encoding;
import dev.orrery.formats.paragraph.ParaGraphReader;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import it.unimi.dsi.fastutil.ints.IntArrayFIFOQueue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Where data can go in a set of exported graphs, knowing nothing of the algorithm. Within a processor any amount
 * follows the operands, and a message carries its bytes, so what can reach whom is a maximum flow.
 */
final class DataPaths {
    private static final double ANY = 1e30;

    private record Edge(int from, int to, double capacity) {}

    private record End(int vertex, double bytes) {}

    private final List<Edge> edges = new ArrayList<>();
    private final Map<String, End> sends = new HashMap<>();
    private final Map<String, End> receives = new HashMap<>();
    /** An instruction or a subroutine is two vertices: its start, and one more, its end. */
    private final Map<Integer, Integer> entries = new HashMap<>();

    private int vertices;
    double computeSeconds;
    double bytesSent;

    /** Fails unless each message has one receive of its size, and nothing waits for itself. */
    DataPaths(Workload graphs) {
        graphs.programs().forEach(program -> entries.put(program.ranks().get(0), add(program.entry())));
        assertThat(receives.keySet()).isEqualTo(sends.keySet());
        sends.forEach((key, send) -> {
            assertThat(receives.get(key).bytes()).isCloseTo(send.bytes(), within(1e-6));
            edges.add(new Edge(send.vertex(), receives.get(key).vertex(), send.bytes()));
            bytesSent += send.bytes();
        });
        int[] waits = new int[vertices];
        edges.forEach(edge -> waits[edge.to()]++);
        Map<Integer, List<Edge>> leaving = edges.stream().collect(Collectors.groupingBy(Edge::from));
        Deque<Integer> free = new ArrayDeque<>(entries.values());
        while (!free.isEmpty()) {
            for (Edge edge : leaving.getOrDefault(free.pop(), List.of())) {
                if (--waits[edge.to()] == 0) {
                    free.push(edge.to());
                }
            }
        }
        assertThat(Arrays.stream(waits).sum()).as("waits that never end").isZero();
    }

    static Workload export(Workload workload, String config) throws IOException {
        Translation translation = Translation.read(Config.read(InputFile.of("config", config)), new Warnings());
        Map<String, ByteArrayOutputStream> files = new LinkedHashMap<>();
        new GraphExport(workload, translation, new Warnings(), Progress.NONE)
                .write(Encoding.BINARY, name -> files.computeIfAbsent(name, unseen -> new ByteArrayOutputStream()));
        return ParaGraphReader.read(
                files.entrySet().stream()
                        .map(file -> InputFile.of(file.getKey(), file.getValue().toByteArray()))
                        .toList(),
                Progress.NONE);
    }

    /** Whether so many bytes can go, all at once, from each of some ranks to each of some others. */
    boolean carries(List<Integer> from, List<Integer> to, double bytes) {
        List<Edge> all = new ArrayList<>(edges);
        from.forEach(rank -> all.add(new Edge(vertices, entries.get(rank), bytes * to.size())));
        to.forEach(rank -> all.add(new Edge(entries.get(rank) + 1, vertices + 1, bytes * from.size())));
        return maximumFlow(all) >= bytes * from.size() * to.size() * (1 - 1e-9);
    }

    private double maximumFlow(List<Edge> all) {
        double[] room = new double[2 * all.size()];
        int[] target = new int[room.length];
        int[] next = new int[room.length];
        int[] first = new int[vertices + 2];
        Arrays.fill(first, -1);
        for (int arc = 0; arc < room.length; arc++) {
            Edge edge = all.get(arc / 2);
            int tail = arc % 2 == 0 ? edge.from() : edge.to();
            target[arc] = arc % 2 == 0 ? edge.to() : edge.from();
            room[arc] = arc % 2 == 0 ? edge.capacity() : 0;
            next[arc] = first[tail];
            first[tail] = arc;
        }
        for (double total = 0; ; ) {
            int[] via = new int[first.length];
            Arrays.fill(via, -1);
            IntArrayFIFOQueue queue = new IntArrayFIFOQueue(first.length);
            queue.enqueue(vertices);
            while (!queue.isEmpty() && via[vertices + 1] < 0) {
                for (int arc = first[queue.dequeueInt()]; arc >= 0; arc = next[arc]) {
                    if (room[arc] > 1e-6 && via[target[arc]] < 0 && target[arc] != vertices) {
                        via[target[arc]] = arc;
                        queue.enqueue(target[arc]);
                    }
                }
            }
            if (via[vertices + 1] < 0) {
                return total;
            }
            double amount = ANY;
            for (int at = vertices + 1; at != vertices; at = target[via[at] ^ 1]) {
                amount = Math.min(amount, room[via[at]]);
            }
            for (int at = vertices + 1; at != vertices; at = target[via[at] ^ 1]) {
                room[via[at]] -= amount;
                room[via[at] ^ 1] += amount;
            }
            total += amount;
        }
    }

    private int add(Subroutine subroutine) {
        int start = vertices;
        vertices += 2 + 2 * subroutine.instructions().size();
        int at = start;
        for (Instruction each : subroutine.instructions()) {
            at += 2;
            edges.add(new Edge(start, at, ANY));
            edges.add(new Edge(at, at + 1, ANY));
            edges.add(new Edge(at + 1, start + 1, ANY));
            for (int operand : each.operands().toArray()) {
                edges.add(new Edge(start + 2 * operand + 3, at, ANY));
            }
            for (Subroutine inner : each.subroutines()) {
                int callee = add(inner);
                edges.add(new Edge(at, callee, ANY));
                edges.add(new Edge(callee + 1, at + 1, ANY));
            }
            String key = each.groups() + " " + each.tag();
            if (each.opcode() == Opcode.SEND_START) {
                assertThat(sends.put(key, new End(at, each.bytesIn()))).isNull();
            } else if (each.opcode() == Opcode.RECV_DONE) {
                assertThat(receives.put(key, new End(at + 1, each.bytesOut()))).isNull();
            } else if (each.opcode() == Opcode.DELAY) {
                computeSeconds += each.seconds();
            }
        }
        return start;
    }
}
