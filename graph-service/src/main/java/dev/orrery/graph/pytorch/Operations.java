package dev.orrery.graph.pytorch;

import dev.orrery.formats.kineto.RankTrace.Communication;
import dev.orrery.model.workload.Opcode;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What PyTorch's and NCCL's names and counts say of a communication kernel. */
final class Operations {
    private Operations() {}

    /** The whole buffer, or -1. */
    static double bytesOf(Opcode opcode, Communication known, int members) {
        if (opcode == Opcode.BARRIER) {
            return 0;
        }
        double elements = switch (opcode) {
            case ALL_GATHER, GATHER -> (double) known.elements() * members;
            case SCATTER -> known.outputElements() > 0 ? (double) known.outputElements() * members : -1;
            case RECV -> (double) Math.max(known.elements(), known.outputElements());
            default -> (double) known.elements();
        };
        return elements < 0 || known.elementBytes() == 0 ? -1 : elements * known.elementBytes();
    }

    static @Nullable Opcode opcodeOf(String name) {
        String plain = name.toLowerCase(Locale.ROOT).replaceAll("\\(.*|_", "");
        // NCCL runs many operations in its SendRecv kernel, so that name says nothing.
        return plain.contains("sendrecv")
                ? null
                : Stream.of(
                                Opcode.BARRIER,
                                Opcode.ALL_REDUCE,
                                Opcode.ALL_GATHER,
                                Opcode.REDUCE_SCATTER,
                                Opcode.ALL_TO_ALL,
                                Opcode.BROADCAST,
                                Opcode.REDUCE,
                                Opcode.GATHER,
                                Opcode.SCATTER,
                                Opcode.SEND,
                                Opcode.RECV)
                        .filter(opcode -> plain.contains(opcode.label().replace("-", "")))
                        .findFirst()
                        .orElse(null);
    }
}
