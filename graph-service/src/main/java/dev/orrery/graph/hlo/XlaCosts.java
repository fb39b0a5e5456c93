package dev.orrery.graph.hlo;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * XLA's generic cost rules, but for FFTs, complex numbers and {@link FusionTraffic}, which XLA miscounts. A loop counts
 * once, and a custom call not at all.
 */
final class XlaCosts {
    private static final Set<String> ELEMENTWISE = words("""
            abs add and bitcast-convert ceil clamp compare complex convert count-leading-zeros divide floor imag
            is-finite maximum minimum mulhi multiply negate not or popcnt real reduce-precision remainder
            round-nearest-afz round-nearest-even select shift-left shift-right-arithmetic shift-right-logical sign
            stochastic-convert subtract xor all-reduce all-reduce-start""");
    private static final Set<String> TRANSCENDENTAL = words("""
            exponential exponential-minus-one log log-plus-one logistic power sqrt cbrt rsqrt erf atan2 sine cosine
            tan asin acos atan sinh cosh tanh asinh acosh atanh rng rng-bit-generator""");
    private static final Set<String> NO_TRAFFIC =
            words("parameter constant get-tuple-element bitcast after-all add-dependency domain");
    private static final Set<String> OTHERS = words("""
            tuple opt-barrier broadcast reshape dynamic-reshape copy pad concatenate reverse iota topk transpose slice
            dynamic-slice gather dynamic-update-slice scatter dot convolution reduce reduce-window select-and-scatter
            map sort fft cholesky triangular-solve infeed outfeed fusion call partition-id replica-id
            get-dimension-size set-dimension-size rng-get-and-update-state""");

    private final Map<Computation, Cost> totals = new HashMap<>();
    private final FusionTraffic fusions = new FusionTraffic();

    static Set<String> words(String text) {
        return Set.of(text.strip().split("\\s+", -1));
    }

    /** Whether there is a rule for a computing op's arithmetic. */
    static boolean covers(Op op) {
        return Stream.of(ELEMENTWISE, TRANSCENDENTAL, NO_TRAFFIC, OTHERS).anyMatch(set -> set.contains(op.opcode));
    }

    /** Whether each element of a result comes from the same element of each operand. */
    static boolean isPointwise(Op op) {
        return (ELEMENTWISE.contains(op.opcode) || TRANSCENDENTAL.contains(op.opcode)) && !Devices.communicates(op);
    }

    /** The real multiply-adds in one of an op's own. */
    static int realProducts(Op op) {
        return input(op, 0).isComplex() ? 4 : 1;
    }

    Cost of(Computation computation) {
        Cost total = totals.get(computation);
        if (total == null) {
            total = Cost.ZERO;
            for (Op op : computation.ops) {
                total = total.plus(op.examine(() -> of(op)));
            }
            totals.put(computation, total);
        }
        return total;
    }

    Cost of(Op op) {
        if (op.isShorthandStart()) {
            return of(op.started());
        }
        return switch (op.opcode) {
            case "custom-call" -> Cost.ZERO;
            case "call", "async-start" -> of(op.body());
            case "while" -> of(op.callee("body")).plus(of(op.callee("condition")));
            case "conditional" -> op.branches().stream().map(this::of).reduce(Cost.ZERO, Cost::max);
            case "fusion" -> ofFusion(op);
            default -> arithmetic(op).plus(traffic(op));
        };
    }

    private Cost ofFusion(Op fusion) {
        if (fusion.attribute("kind").equals("kCustom")) {
            for (Op op : fusion.body().ops) {
                if (op.is("gather") || op.is("scatter")) {
                    return of(op);
                }
            }
        }
        return of(fusion.body()).arithmeticTimes(1).plus(fusions.of(fusion.body()));
    }

    private Cost arithmetic(Op op) {
        double elements = op.shape.elements();
        if (ELEMENTWISE.contains(op.opcode)) {
            return Cost.ofFlops(elements * (op.shape.isComplex() ? complexFlops(op) : 1));
        }
        if (TRANSCENDENTAL.contains(op.opcode)) {
            return new Cost(0, elements, 0, 0);
        }
        return switch (op.opcode) {
            case "dot", "convolution", "cholesky", "triangular-solve" ->
                Cost.ofFlops(realProducts(op) * linearAlgebra(op));
            case "reduce" ->
                applied(
                        op,
                        "to_apply",
                        input(op, 0).elements() - op.shape.first().elements());
            case "reduce-window" -> applied(op, "to_apply", op.shape.first().elements() * (windowSize(op) - 1));
            case "select-and-scatter" ->
                applied(op, "select", input(op, 1).elements() * (windowSize(op) - 1))
                        .plus(applied(op, "scatter", input(op, 1).elements()));
            case "scatter" ->
                applied(op, "to_apply", input(op, op.operands.size() - 1).elements());
            case "map" -> applied(op, "to_apply", elements);
            case "sort" ->
                Cost.ofFlops(
                        input(op, 0).elements() * ceilLog2((long) input(op, 0).elements()));
            case "fft" -> Cost.ofFlops(fft(op));
            default -> Cost.ZERO;
        };
    }

    /** Its flops on real numbers. */
    private static double linearAlgebra(Op op) {
        Shape first = input(op, 0);
        return switch (op.opcode) {
            case "dot" -> 2 * op.shape.elements() * first.product(op.numbers("lhs_contracting_dims"));
            case "convolution" -> Convolution.flops(op, first, input(op, 1), op.shape);
            case "cholesky" -> Math.floor(first.elements() * (double) first.lastSize() / 3);
            default -> 2 * input(op, 1).elements() * (double) first.lastSize();
        };
    }

    private static int complexFlops(Op op) {
        return switch (op.opcode) {
            case "add", "subtract", "negate" -> 2;
            case "multiply" -> 6;
            case "divide" -> 11;
            default -> 1;
        };
    }

    /** Cooley and Tukey's 5 N log2 N for each transform of N points, and half that if one side is real. */
    private static double fft(Op op) {
        double stages = 0;
        for (long length : op.numbers("fft_length")) {
            long points = Math.max(1, length);
            stages += Long.bitCount(points) == 1 ? ceilLog2(points) : Math.log((double) points) / Math.log(2);
        }
        Shape in = input(op, 0);
        return stages
                * (in.isComplex() && op.shape.isComplex()
                        ? 5 * in.elements()
                        : 2.5 * (in.isComplex() ? op.shape : in).elements());
    }

    private static Cost traffic(Op op) {
        if (NO_TRAFFIC.contains(op.opcode) || (op.is("transpose") && keepsMemoryOrder(op))) {
            return Cost.ZERO;
        }
        double result = op.shape.bytes();
        return switch (op.opcode) {
            case "tuple" -> Cost.ofBytes(0, op.shape.shallowBytes());
            case "slice" -> Cost.ofBytes(result, result);
            case "dynamic-slice", "gather" -> Cost.ofBytes(result + input(op, 1).bytes(), result);
            case "dynamic-update-slice" ->
                Cost.ofBytes(
                        input(op, 1).bytes() + input(op, 2).bytes(),
                        input(op, 1).bytes());
            case "scatter" -> {
                int indices = op.operands.size() / 2;
                double updates = IntStream.range(indices + 1, op.operands.size())
                        .mapToDouble(i -> input(op, i).bytes())
                        .sum();
                yield Cost.ofBytes(2 * updates + input(op, indices).bytes(), updates);
            }
            case "cholesky" ->
                Cost.ofBytes(input(op, 0).bytes() / 2, input(op, 0).bytes() / 2);
            case "triangular-solve" ->
                Cost.ofBytes(input(op, 0).bytes() / 2 + input(op, 1).bytes(), result);
            case "infeed" -> Cost.ofBytes(0, result);
            case "outfeed" -> Cost.ofBytes(op.operandBytes(), 0);
            default ->
                Cost.ofBytes(
                        op.operands.stream()
                                .mapToDouble(operand -> operand.shape.shallowBytes())
                                .sum(),
                        result);
        };
    }

    private static boolean keepsMemoryOrder(Op transpose) {
        List<Long> sources = transpose.numbers("dimensions");
        if (sources.size() != transpose.shape.sizes().size()) {
            throw Cursor.fault("its dimensions do not match its result");
        }
        return transpose.shape.memoryOrder().stream()
                .map(dimension -> sources.get(dimension.intValue()))
                .toList()
                .equals(input(transpose, 0).memoryOrder());
    }

    private Cost applied(Op op, String callee, double times) {
        return of(op.callee(callee)).arithmeticTimes(Math.max(0, times));
    }

    private static Shape input(Op op, int index) {
        return op.operand(index).shape;
    }

    private static double windowSize(Op op) {
        return Convolution.window(op, "size").stream()
                .mapToDouble(Long::doubleValue)
                .reduce(1, (a, b) -> a * b);
    }

    private static int ceilLog2(long n) {
        return n <= 1 ? 0 : Long.SIZE - Long.numberOfLeadingZeros(n - 1);
    }
}
