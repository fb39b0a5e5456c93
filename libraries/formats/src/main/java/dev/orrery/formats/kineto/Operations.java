package dev.orrery.formats.kineto;

import dev.orrery.formats.kineto.RankTrace.Activity;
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

    /** Null if it is not known. Outside NCCL, only a collective of all with all is taken from a kernel's name. */
    static @Nullable Opcode opcodeOf(Activity kernel, Communication known) {
        if (!known.operation().isEmpty()) {
            return named(known.operation());
        }
        Opcode opcode = named(kernel.name());
        return opcode != null && (KernelNames.isNccl(kernel.name()) || endsTogether(opcode)) ? opcode : null;
    }

    /** Whether no member can finish before all have begun. */
    static boolean endsTogether(Opcode opcode) {
        return switch (opcode) {
            case BARRIER, ALL_REDUCE, ALL_GATHER, REDUCE_SCATTER, ALL_TO_ALL -> true;
            default -> false;
        };
    }

    private static @Nullable Opcode named(String name) {
        String plain = KernelNames.function(name)
                .toLowerCase(Locale.ROOT)
                .replace("_", "")
                .replace("crossdevicereduce", "allreduce")
                .replace("all2all", "alltoall");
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
