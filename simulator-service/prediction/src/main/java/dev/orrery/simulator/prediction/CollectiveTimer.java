package dev.orrery.simulator.prediction;

import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Reservation;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.simulator.v1.CollectiveTime;
import dev.orrery.proto.simulator.v1.Prediction;
import dev.orrery.proto.simulator.v1.SimulationOptions;
import dev.orrery.simulator.backend.Backends;
import dev.orrery.simulator.machine.Cluster;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times one collective over all the ranks of a cluster, as nccl-tests does. */
public record CollectiveTimer(
        Cluster cluster, SimulationOptions options, Translator translator, Backends backends, Warnings warnings) {
    private static final List<Opcode> KINDS = Stream.concat(Opcode.collectives().stream(), Stream.of(Opcode.SENDRECV))
            .toList();

    /** What a send got on 10 nodes of H100s with 400 Gb/s ports (xxrjun/nccl-tests-cluster). */
    private static final double TWO_CHANNELS = 25e9;

    public CollectiveTimer(Cluster cluster, SimulationOptions options, Translator translator, Warnings warnings) {
        this(cluster, options, translator, Backends.NONE, warnings);
    }

    /** Reads a kind as Orrery or nccl-tests spells it: {@code all-to-all} or {@code alltoall}. */
    public static Opcode kindNamed(String name) {
        String bare = Names.normalise(name).replace("-", "");
        return KINDS.stream()
                .filter(kind -> kind.label().replace("-", "").equals(bare))
                .findFirst()
                .orElseGet(() -> Names.choose("collective", name, KINDS, Opcode::label));
    }

    /** The bus bandwidth of nccl-tests, over the size divided by the time. */
    public static double busFactor(Opcode kind, int ranks) {
        return switch (kind) {
            case ALL_REDUCE -> 2.0 * (ranks - 1) / ranks;
            case BROADCAST, REDUCE, SENDRECV -> 1;
            default -> (ranks - 1.0) / ranks;
        };
    }

    public CollectiveTime time(Opcode kind, long bytes, Progress progress) {
        if (bytes < 0 || options.getReplay()) {
            throw Problem.badInput("BAD_OPTIONS", "A collective needs a size of 0 or more, and cannot be replayed.");
        }
        int ranks = cluster.rankCount();
        Groups groups = kind != Opcode.SENDRECV
                ? Groups.everyone(ranks)
                : new Groups(IntStream.range(0, ranks)
                        .mapToObj(rank -> IntList.of((rank + ranks - 1) % ranks, rank, (rank + 1) % ranks))
                        .toList());
        Subroutine entry = Subroutine.named(kind.label())
                .then(Instruction.of(kind, kind.label())
                        .groups(groups)
                        .bytesIn((double) bytes)
                        .bytesOut((double) bytes))
                .build();
        Workload workload = Workload.of(kind.label(), ranks, entry);
        Prediction prediction = Reservation.releasedAfter(
                () -> new Simulation(workload, cluster, options, translator, backends, warnings, progress).run(null));
        double rate =
                prediction.getSeconds() == 0 || kind == Opcode.BARRIER ? 0 : (double) bytes / prediction.getSeconds();
        String algorithm = prediction.getOperationsCount() == 0
                ? "none"
                : prediction.getOperations(0).getAlgorithm();
        if (kind == Opcode.SENDRECV && algorithm.startsWith("nccl") && rate > TWO_CHANNELS && leavesDomain()) {
            warnings.add(
                    "A send between nodes is taken to have enough of NCCL's channels to fill its port. With only two it"
                            + " gets about " + Units.bytesPerSecond(TWO_CHANNELS)
                            + ", so set NCCL_NCHANNELS_PER_NET_PEER to match.");
        }
        return CollectiveTime.newBuilder()
                .setSizeBytes(bytes)
                .setSeconds(prediction.getSeconds())
                .setAlgorithm(algorithm)
                .setEngineSeconds(prediction.getEngineSeconds())
                .setAlgorithmBytesPerSecond(rate)
                .setBusBytesPerSecond(rate * busFactor(kind, ranks))
                .setMessageCount(prediction.getMessageCount())
                .putAllBackendMetrics(prediction.getBackendMetricsMap())
                .build();
    }

    private boolean leavesDomain() {
        return IntStream.range(0, cluster.rankCount())
                        .map(rank -> cluster.deviceOf(rank) / cluster.fabric().domainSize())
                        .distinct()
                        .count()
                > 1;
    }
}
