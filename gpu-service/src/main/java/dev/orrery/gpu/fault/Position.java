package dev.orrery.gpu.fault;

import dev.orrery.gpu.arithmetic.Arithmetic;
import dev.orrery.gpu.arithmetic.Wires.Port;
import dev.orrery.model.problem.Problem;
import java.util.BitSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place in the tensor core: the wires that it is on, and the cells of a 16 x 16 block that are computed through it.
 * The map is Volta's (Raihan et al., ISPASS 2019), with as many lanes as the arithmetic has.
 *
 * @param lanes a bit for each lane
 * @param cells {@code 16 * row + column}
 */
record Position(Site site, Port port, int lanes, BitSet cells) {
    /** How the core computes one cell of a block. */
    private record Cell(int octet, int half, int side, int x, int y) {
        static Cell at(int row, int column) {
            return new Cell(row / 8 + 2 * (column / 8), row / 4 % 2, column / 4 % 2, row % 4, column % 4);
        }

        boolean isOn(int group, int dpu) {
            return octet + 4 * half == group && 4 * x + y == dpu;
        }
    }

    private static final Pattern INPUT = Pattern.compile("([AB])-(\\d|1[0-5])-(\\d\\d?)|C-(\\d|1[0-5])");
    private static final Pattern OUTPUT = Pattern.compile("([0-3])-([0-3])");
    private static final Pattern INTERNAL = Pattern.compile("([0-3])-([0-3])-(\\d\\d?)");
    private static final Pattern BUFFER = Pattern.compile("[ABC][0-3]{3}|[0-3][ABC][01][0-3][0-7]");

    static Position parse(Site site, int group, String name, int laneCount) {
        if (site.isBuffer()) {
            match(
                    BUFFER,
                    name,
                    site,
                    "A213 (matrix, then octet, row and column, each 0 to 3) or 2B113 (octet, matrix, bank, register, cell)");
            return name.length() == 4 ? buffer(site, name) : bank(site, name);
        }
        if (site == Site.DPU_INPUT) {
            Matcher parts = match(INPUT, name, site, "A-DPU-LANE, B-DPU-LANE or C-DPU, with a DPU from 0 to 15");
            Port port = Port.valueOf(name.substring(0, 1));
            int dpu = Integer.parseInt(parts.group(port == Port.C ? 4 : 2));
            return of(site, port, port == Port.C ? 1 : lane(parts.group(3), laneCount), cell -> cell.isOn(group, dpu));
        }
        boolean output = site == Site.DPU_OUTPUT;
        Matcher parts = match(
                output ? OUTPUT : INTERNAL, name, site, (output ? "X-Y" : "X-Y-LANE") + ", with X and Y from 0 to 3");
        int dpu = 4 * digit(name, 0) + digit(name, 2);
        return of(
                site,
                output ? Port.OUTPUT : Port.INTERNAL,
                output ? 1 : lane(parts.group(3), laneCount),
                cell -> cell.isOn(group, dpu));
    }

    /** The bits in a value here. */
    int width(Arithmetic arithmetic) {
        return switch (port) {
            case A, B -> arithmetic.input().bits();
            case C, OUTPUT -> arithmetic.output().bits();
            case INTERNAL -> arithmetic.internalBits();
        };
    }

    String roleOf(int bit, Arithmetic arithmetic) {
        return switch (port) {
            case A, B -> arithmetic.input().roleOf(bit);
            case C, OUTPUT -> arithmetic.output().roleOf(bit);
            case INTERNAL -> arithmetic.internalRoleOf(bit);
        };
    }

    private static Position buffer(Site site, String name) {
        return held(
                site,
                Port.valueOf(name.substring(0, 1)),
                digit(name, 2),
                digit(name, 3),
                cell -> cell.octet() == digit(name, 1));
    }

    /** Registers 2 and 3 would hold rows 4 to 7 of a 4 x 4 block, so nothing is computed through them. */
    private static Position bank(Site site, String name) {
        Port port = Port.valueOf(name.substring(1, 2));
        int element = 8 * digit(name, 3) + digit(name, 4);
        return held(
                site,
                port,
                element / 4 % 4,
                element % 4,
                cell -> element < 16
                        && cell.octet() == digit(name, 0)
                        && (port == Port.B ? cell.side() : cell.half()) == digit(name, 2));
    }

    /** An element of a buffer's 4 x 4 block. It holds four terms at a time, so it feeds every fourth lane. */
    private static Position held(Site site, Port port, int row, int column, Predicate<Cell> served) {
        return switch (port) {
            case A -> of(site, port, 0x11111111 << column, served.and(cell -> cell.x() == row));
            case B -> of(site, port, 0x11111111 << row, served.and(cell -> cell.y() == column));
            default -> of(site, port, 1, served.and(cell -> cell.x() == row && cell.y() == column));
        };
    }

    private static Position of(Site site, Port port, int lanes, Predicate<Cell> reached) {
        BitSet cells = new BitSet(256);
        for (int cell = 0; cell < 256; cell++) {
            cells.set(cell, reached.test(Cell.at(cell / 16, cell % 16)));
        }
        return new Position(site, port, lanes, cells);
    }

    private static Matcher match(Pattern pattern, String name, Site site, String form) {
        Matcher matcher = pattern.matcher(name);
        if (!matcher.matches()) {
            throw Problem.badInput(
                    "BAD_FAULT",
                    "\"" + name + "\" is no position at site " + site.number() + ". Write it as " + form + ".");
        }
        return matcher;
    }

    private static int lane(String text, int laneCount) {
        if (Integer.parseInt(text) >= laneCount) {
            throw Problem.badInput(
                    "BAD_FAULT", "there is no lane " + text + " in this DPU. Use 0 to " + (laneCount - 1) + ".");
        }
        return 1 << Integer.parseInt(text);
    }

    private static int digit(String name, int index) {
        return name.charAt(index) - '0';
    }
}
