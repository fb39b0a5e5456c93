package dev.orrery.formats.paragraph;

import java.util.Locale;

/** The fields of {@code graph.proto}, message by message in the order in which they are written. */
public enum Field {
    /** The first field of a graph, a subroutine and an instruction alike. */
    NAME(1),
    PROCESSOR_ID(2),
    ENTRY_SUBROUTINE(3),

    SUBROUTINE_ROOT_ID(2),
    EXECUTION_PROBABILITY(3),
    EXECUTION_COUNT(4),
    INSTRUCTIONS(5),

    OPCODE(2),
    INSTRUCTION_ID(3),
    OPS(4),
    BYTES_IN(5),
    BYTES_OUT(6),
    TRANSCENDENTALS(7),
    SECONDS(8),
    BONDED_INSTRUCTION_ID(9),
    COMMUNICATION_TAG(10),
    COMMUNICATION_GROUPS(11),
    OPERAND_IDS(12),
    INNER_SUBROUTINES(13),

    GROUP_IDS(1);

    private final int number;
    private final String label = name().toLowerCase(Locale.ROOT);

    Field(int number) {
        this.number = number;
    }

    int number() {
        return number;
    }

    String label() {
        return label;
    }
}
