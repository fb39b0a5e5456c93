package dev.orrery.graph.hlo;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigInteger;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds how often a loop runs: from the compiler's note, or by following its counter. */
final class TripCounts {
    /** Real counters are a few ops from their constants; this bounds the search on any other input. */
    private static final int MOST_STEPS = 500;

    private static final int WHOLE = -1;
    private static final int CONSTANT = -1;

    /** An element of the loop's state plus an offset, or a constant. */
    private record Term(int slot, BigInteger offset) {}

    /** The call or fusion that a search has entered, and where that stands. */
    private record Frame(Op caller, @Nullable Frame outer) {}

    /** The op that makes a value, or the parameter that holds it as an element. */
    private record Source(Op op, int element, @Nullable Frame frame) {}

    private final Op loop;
    private int steps;

    private TripCounts(Op loop) {
        this.loop = loop;
    }

    static Optional<Long> of(Op loop) {
        JsonNode noted = loop.config("known_trip_count");
        if (noted.isMissingNode()) {
            return byCounter(loop);
        }
        // Protobuf's JSON leaves out a count of zero.
        long count = noted.has("n") ? noted.get("n").asLong(-1) : 0;
        if (count < 0) {
            throw Cursor.fault("its known_trip_count is not a count");
        }
        return Optional.of(count);
    }

    static Optional<Long> byCounter(Op loop) {
        return Optional.ofNullable(new TripCounts(loop).follow())
                .filter(count -> count.bitLength() < Long.SIZE)
                .map(BigInteger::longValue);
    }

    private @Nullable BigInteger follow() {
        Source test = trace(loop.callee("condition").root, WHOLE, null);
        if (test == null || !test.op.is("compare")) {
            return null;
        }
        Term left = term(test.op.operand(0), WHOLE, test.frame);
        Term right = term(test.op.operand(1), WHOLE, test.frame);
        if (left == null || right == null) {
            return null;
        }
        BigInteger gap = difference(initial(right), initial(left));
        BigInteger closing = difference(step(left), step(right));
        if (gap == null || closing == null) {
            return null;
        }
        return switch (test.op.attribute("direction")) {
            case "LT" -> whilePositive(gap, closing);
            case "LE" -> whilePositive(gap.add(BigInteger.ONE), closing);
            case "GT" -> whilePositive(gap.negate(), closing.negate());
            case "GE" -> whilePositive(BigInteger.ONE.subtract(gap), closing.negate());
            case "NE" ->
                gap.signum() == 0
                        ? BigInteger.ZERO
                        : gap.signum() * closing.signum() > 0
                                        && gap.remainder(closing).signum() == 0
                                ? gap.divide(closing)
                                : null;
            default -> null;
        };
    }

    private static @Nullable BigInteger whilePositive(BigInteger gap, BigInteger closing) {
        if (gap.signum() <= 0) {
            return BigInteger.ZERO;
        }
        return closing.signum() > 0 ? gap.add(closing).subtract(BigInteger.ONE).divide(closing) : null;
    }

    private static @Nullable BigInteger difference(@Nullable BigInteger a, @Nullable BigInteger b) {
        return a == null || b == null ? null : a.subtract(b);
    }

    private @Nullable BigInteger initial(Term term) {
        if (term.slot == CONSTANT) {
            return term.offset;
        }
        Term start = term(loop.operand(0), loop.shape.isTuple() ? term.slot : WHOLE, null);
        return start != null && start.slot == CONSTANT ? start.offset.add(term.offset) : null;
    }

    private @Nullable BigInteger step(Term term) {
        if (term.slot == CONSTANT) {
            return BigInteger.ZERO;
        }
        Term next = term(loop.callee("body").root, loop.shape.isTuple() ? term.slot : WHOLE, null);
        return next != null && next.slot == term.slot ? next.offset : null;
    }

    private @Nullable Term term(Op value, int element, @Nullable Frame frame) {
        Source source = trace(value, element, frame);
        if (source == null) {
            return null;
        }
        Op op = source.op;
        if (op.is("parameter")) {
            return state(op, source.element);
        }
        if (!op.shape.isInteger()) {
            return null;
        }
        if (op.is("constant")) {
            String digits = op.literal.replaceAll("[{}\\s]", "");
            return digits.matches("-?\\d{1,20}") ? new Term(CONSTANT, new BigInteger(digits)) : null;
        }
        if (!op.is("add") && !op.is("subtract")) {
            return null;
        }
        Term a = term(op.operand(0), WHOLE, source.frame);
        Term b = term(op.operand(1), WHOLE, source.frame);
        if (a == null || b == null) {
            return null;
        }
        if (b.slot == CONSTANT) {
            return new Term(a.slot, op.is("add") ? a.offset.add(b.offset) : a.offset.subtract(b.offset));
        }
        return a.slot == CONSTANT && op.is("add") ? new Term(b.slot, a.offset.add(b.offset)) : null;
    }

    /** An element of the loop's state. One that the body only passes on is whatever it was at first. */
    private @Nullable Term state(Op parameter, int element) {
        Computation body = loop.callee("body");
        if (!body.ops.contains(parameter) && !loop.callee("condition").ops.contains(parameter)) {
            return null;
        }
        Source next = trace(body.root, element, null);
        return next != null && next.op.is("parameter") && next.element == element
                ? term(loop.operand(0), element, null)
                : new Term(Math.max(0, element), BigInteger.ZERO);
    }

    /** Looks through copies, tuples, fusions and calls. */
    private @Nullable Source trace(Op value, int element, @Nullable Frame frame) {
        Source at = new Source(value, element, frame);
        while (steps++ < MOST_STEPS) {
            Op op = at.op;
            Frame inside = at.frame;
            if (op.is("copy") || op.is("bitcast") || op.is("reshape") || op.is("opt-barrier")) {
                at = new Source(op.operand(0), at.element, inside);
            } else if (op.is("get-tuple-element") && at.element == WHOLE) {
                at = new Source(op.operand(0), (int) op.number("index", 0), inside);
            } else if (op.is("tuple") && at.element != WHOLE) {
                at = new Source(op.operand(at.element), WHOLE, inside);
            } else if (op.is("fusion") || op.is("call")) {
                at = new Source(op.body().root, at.element, new Frame(op, inside));
            } else if (op.is("parameter") && inside != null && op.literal.matches("\\d{1,9}")) {
                at = new Source(inside.caller.operand(Integer.parseInt(op.literal)), at.element, inside.outer);
            } else {
                return at;
            }
        }
        return null;
    }
}
