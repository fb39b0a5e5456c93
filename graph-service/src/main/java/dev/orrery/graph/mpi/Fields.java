package dev.orrery.graph.mpi;

import dev.orrery.model.problem.Problem;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The numbers that follow a line's rank and action. */
record Fields(String action, List<String> words, Datatypes types) {
    int size() {
        return words.size();
    }

    double number(int field) {
        if (field >= size()) {
            throw fault(action + " has too few numbers. Was the file cut short? Trace the run again");
        }
        try {
            return new BigDecimal(words.get(field)).doubleValue();
        } catch (NumberFormatException e) {
            throw fault("\"" + words.get(field) + "\" is not a number").causedBy(e);
        }
    }

    double amount(int field) {
        double amount = number(field);
        if (amount < 0) {
            throw fault(words.get(field) + " is negative. Give 0 or more");
        }
        return amount;
    }

    /** A number that a line may end before. */
    double amountOrZero(int field) {
        return field < size() ? amount(field) : 0;
    }

    double sum(int first, int count) {
        return IntStream.range(first, first + count).mapToDouble(this::amount).sum();
    }

    /** The bytes of an element of a datatype, which a line may end before. */
    double type(int field) {
        return types.bytesOf(field < size() ? (int) number(field) : types.usual());
    }

    boolean isDerived(int field) {
        return field < size() && number(field) < 0;
    }

    Fields withZeroAt(int field) {
        List<String> all = new ArrayList<>(words);
        all.add(field, "0");
        return new Fields(action, all, types);
    }

    static Problem fault(String what) {
        return Problem.badInput("BAD_TRACE", what + ".");
    }
}
