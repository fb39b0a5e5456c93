package dev.orrery.cli.graph;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A trace of one rank, written event by event. Times are microseconds. */
final class KinetoTrace {
    private final List<String> events = new ArrayList<>();
    private final long clock;
    private int correlation;

    KinetoTrace(long clock) {
        this.clock = 1_700_000_000_000_000L + clock;
    }

    KinetoTrace event(String category, String name, long start, long length, String arguments) {
        events.add(
                0,
                "{\"ph\": \"X\", \"cat\": \"" + category + "\", \"name\": \"" + name
                        + "\", \"pid\": 0, \"tid\": 1, \"ts\": " + (clock + start) + ", \"dur\": " + length
                        + ", \"args\": {" + arguments + "}}");
        return this;
    }

    KinetoTrace call(String name, long start, long length) {
        return event("cuda_runtime", name, start, length, "\"correlation\": " + ++correlation);
    }

    KinetoTrace kernel(String name, int stream, long launch, long start, long end, String more) {
        return call("cudaLaunchKernel", launch, 1)
                .event(
                        "kernel",
                        name,
                        start,
                        end - start,
                        "\"correlation\": " + correlation + ", \"stream\": " + stream + more);
    }

    KinetoTrace compute(long launch, long start, long end) {
        return kernel("gemm", 7, launch, start, end, "");
    }

    /** Of 1 MB. */
    KinetoTrace allReduce(long launch, long start, long end) {
        return kernel(
                "ncclDevKernel",
                20,
                launch,
                start,
                end,
                ", \"Collective name\": \"allreduce\", \"In msg nelems\": 250000, \"dtype\": \"Float\", \"Process Group Ranks\": \"[0, 1]\"");
    }

    KinetoTrace waitForCollective(long time) {
        return event("cpu_op", "record_param_comms", time, 1, "\"Collective name\": \"wait\"");
    }

    String json(int rank, int world) {
        return "{\"deviceProperties\": [{\"name\": \"NVIDIA A100-SXM4-80GB\"}], \"distributedInfo\": {\"rank\": "
                + rank + ", \"world_size\": " + world + "},\n\"traceEvents\": [\n" + String.join(",\n", events)
                + "]}";
    }

    /** The files' names run against the ranks, which only their content tells. */
    static void write(Path folder, KinetoTrace... ranks) throws IOException {
        for (int rank = 0; rank < ranks.length; rank++) {
            Files.writeString(folder.resolve("worker" + (9 - rank) + ".json"), ranks[rank].json(rank, ranks.length));
        }
    }
}
