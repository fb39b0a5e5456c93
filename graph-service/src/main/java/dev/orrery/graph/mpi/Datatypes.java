package dev.orrery.graph.mpi;

import dev.orrery.model.problem.Warnings;

/**
 * The sizes of MPI's datatypes, by SimGrid's numbers for them.
 *
 * @param usual the type of a line that names none, as old traces and those written by hand do
 * @param derivedBytes 0 if the user gave none
 */
record Datatypes(int usual, double derivedBytes, Warnings warnings) {
    static final int DOUBLE = 0;
    static final int CHAR = 2;

    private static final int PACKED = 57;
    private static final int COUNT = 59;

    /** The predefined ones, on 64-bit Linux. */
    private static final int[] BYTES = {
        8, 4, 1, 2, 8, 4, 1, 8, 1, 1, 2, 4, 8, 8, 16, 4, 1, 1, 2, 4, 8, 1, 2, 4, 8, 8, 16, 32, 8, 8, 8, 16, 16, 8, 8, 8,
        16, 16, 4, 4, 8, 16, 8, 16, 16, 4, 2, 4, 8, 16, 32, 1
    };

    Datatypes withUsual(int type) {
        return new Datatypes(type, derivedBytes, warnings);
    }

    double bytesOf(int type) {
        if (type >= 0 && type < BYTES.length) {
            return BYTES[type];
        }
        if (type == PACKED || type == COUNT) {
            return type == PACKED ? 1 : Long.BYTES;
        }
        if (derivedBytes == 0) {
            warnings.add(
                    "The trace does not give the size of derived datatypes, so their elements count as 1 byte. Give it with --set mpi.derived_bytes=SIZE.");
        }
        return derivedBytes == 0 ? 1 : derivedBytes;
    }
}
