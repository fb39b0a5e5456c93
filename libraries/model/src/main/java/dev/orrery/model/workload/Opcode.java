package dev.orrery.model.workload;

import dev.orrery.model.problem.Names;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What an instruction does: ParaGraph's 23 opcodes. */
public enum Opcode {
    DELAY(Family.COMPUTE),
    INFEED(Family.COMPUTE),
    OUTFEED(Family.COMPUTE),
    NULL(Family.NOTHING),
    CALL(Family.CONTROL),
    CONDITIONAL(Family.CONTROL),
    WHILE(Family.CONTROL),
    ALL_GATHER(Family.COLLECTIVE),
    ALL_REDUCE(Family.COLLECTIVE),
    ALL_TO_ALL(Family.COLLECTIVE),
    BARRIER(Family.COLLECTIVE),
    BROADCAST(Family.COLLECTIVE),
    GATHER(Family.COLLECTIVE),
    REDUCE(Family.COLLECTIVE),
    REDUCE_SCATTER(Family.COLLECTIVE),
    SCATTER(Family.COLLECTIVE),
    SEND(Family.SEND),
    SEND_START(Family.SEND),
    SEND_DONE(Family.SEND),
    RECV(Family.RECV),
    RECV_START(Family.RECV),
    RECV_DONE(Family.RECV),
    SENDRECV(Family.SENDRECV);

    /** Opcodes of one family read their groups alike. */
    public enum Family {
        NOTHING,
        COMPUTE,
        CONTROL,
        /** A group is the members, all of whom own it. The first is the root. */
        COLLECTIVE,
        /** A group is {@code [source, destination]}, owned by the source. */
        SEND,
        /** A group is {@code [source, destination]}, owned by the destination. */
        RECV,
        /** A group is {@code [from, self, to]}, owned by self. */
        SENDRECV
    }

    private static final Map<String, Opcode> BY_LABEL =
            Arrays.stream(values()).collect(Collectors.toMap(Opcode::label, opcode -> opcode));

    private final Family family;
    private final String label = Names.normalise(name());

    Opcode(Family family) {
        this.family = family;
    }

    public static Opcode named(String name) {
        Opcode exact = BY_LABEL.get(name);
        return exact != null ? exact : Names.choose("opcode", name, List.of(values()), Opcode::label);
    }

    public static List<Opcode> collectives() {
        return Arrays.stream(values()).filter(Opcode::isCollective).toList();
    }

    /** The name in files, such as {@code all-reduce}. */
    public String label() {
        return label;
    }

    public Family family() {
        return family;
    }

    public boolean isCollective() {
        return family == Family.COLLECTIVE;
    }

    public boolean isCommunication() {
        return family != Family.NOTHING && family != Family.COMPUTE && family != Family.CONTROL;
    }

    public boolean isStart() {
        return this == SEND_START || this == RECV_START;
    }

    public boolean isDone() {
        return this == SEND_DONE || this == RECV_DONE;
    }
}
