package dev.orrery.graph.hlo;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The bytes that a fusion moves. What it fuses stays in registers, it reads only the slices and rows that it takes,
 * and it updates an array in place.
 */
final class FusionTraffic {
    private static final Set<String> REARRANGING = XlaCosts.words("bitcast reshape transpose copy reverse");

    /** For each computation, what it reads of each parameter, by the parameter's number as written. */
    private final Map<Computation, Map<String, Double>> reads = new HashMap<>();

    Cost of(Computation fused) {
        double in = readsOf(fused).values().stream()
                .mapToDouble(Double::doubleValue)
                .sum();
        for (Op op : fused.ops) {
            in += op.is("constant") && op.shape.elements() > 1 ? op.shape.bytes() : 0;
        }
        return outputs(fused).stream().map(FusionTraffic::write).reduce(Cost.ofBytes(in, 0), Cost::plus);
    }

    private static List<Op> outputs(Computation fused) {
        return fused.root.is("tuple") ? fused.root.operands : List.of(fused.root);
    }

    private static Cost write(Op output) {
        Op op = behindBitcasts(output);
        if (op.is("dynamic-update-slice")) {
            return Cost.ofBytes(0, op.operand(1).shape.bytes());
        }
        if (!op.is("scatter")) {
            return Cost.ofBytes(0, op.shape.bytes());
        }
        int tables = op.operands.size() / 2;
        Cost cost = Cost.ZERO;
        for (int i = 0; i < tables; i++) {
            double rows = op.operand(tables + 1 + i).shape.bytes();
            // A table that the fusion computes, such as a gradient's zeros, is written whole first.
            double filled = isParameter(op.operand(i)) ? 0 : op.operand(i).shape.bytes();
            cost = cost.plus(Cost.ofBytes(rows, filled + rows));
        }
        return cost;
    }

    private Map<String, Double> readsOf(Computation fused) {
        Map<String, Double> known = reads.get(fused);
        if (known != null) {
            return known;
        }
        Uses uses = new Uses(fused);
        Map<String, Double> found = new LinkedHashMap<>();
        for (Op op : fused.ops) {
            if (op.is("parameter")) {
                found.put(op.literal, uses.bytesOf(op));
            }
        }
        reads.put(fused, found);
        return found;
    }

    private static boolean isParameter(Op op) {
        return behindBitcasts(op).is("parameter");
    }

    private static Op behindBitcasts(Op op) {
        Op source = op;
        while (source.is("bitcast")) {
            source = source.operand(0);
        }
        return source;
    }

    /** How much of each op's result the rest of its fusion uses. */
    private final class Uses {
        private final Map<Op, Set<Op>> users = new HashMap<>();
        private final Map<Op, Double> bytes = new HashMap<>();
        private final List<Op> written;
        private final Op root;

        Uses(Computation fused) {
            root = fused.root;
            written = outputs(fused).stream().map(FusionTraffic::behindBitcasts).toList();
            for (Op op : fused.ops) {
                op.operands.forEach(operand -> users.computeIfAbsent(operand, key -> new LinkedHashSet<>())
                        .add(op));
            }
            for (int i = fused.ops.size() - 1; i >= 0; i--) {
                bytes.put(fused.ops.get(i), read(fused.ops.get(i)));
            }
        }

        double bytesOf(Op op) {
            return bytes.getOrDefault(op, 0.0);
        }

        private double read(Op source) {
            double size = source.shape.bytes();
            double parts = 0;
            double throughOthers = 0;
            for (Op user : users.getOrDefault(source, Set.of())) {
                boolean isFirst = user.operands.indexOf(source) == 0;
                if (user.is("slice") || (user.is("dynamic-slice") && isFirst)) {
                    parts += user.shape.bytes();
                } else if (user.is("gather") && isFirst) {
                    parts += Math.min(size, user.shape.bytes());
                } else if (user.is("broadcast") || user.is("reshape")) {
                    parts += size * share(user);
                } else if (user.is("get-tuple-element") && source.shape.parts().contains(user.shape)) {
                    parts += bytesOf(user);
                } else if (user.is("fusion")) {
                    parts += readByNested(user, source);
                } else if (!isUpdatedInPlace(source, user)) {
                    throughOthers += size * share(user);
                }
            }
            return parts + Math.min(size, throughOthers);
        }

        /** The share of its operands that an op needs: only the elements that are taken of it are computed. */
        private double share(Op op) {
            boolean pointwise = REARRANGING.contains(op.opcode) || XlaCosts.isPointwise(op);
            return pointwise && !op.equals(root) && op.shape.bytes() > 0
                    ? Math.min(1, bytesOf(op) / op.shape.bytes())
                    : 1;
        }

        private boolean isUpdatedInPlace(Op source, Op user) {
            int position = user.operands.lastIndexOf(source);
            boolean isTarget = user.is("dynamic-update-slice")
                    ? position == 0
                    : user.is("scatter") && position < user.operands.size() / 2 && written.contains(user);
            return isTarget && isParameter(source);
        }

        private double readByNested(Op fusion, Op source) {
            Map<String, Double> inner = readsOf(fusion.body());
            return IntStream.range(0, fusion.operands.size())
                    .filter(i -> fusion.operand(i).equals(source))
                    .mapToDouble(i -> inner.getOrDefault(Integer.toString(i), 0.0))
                    .sum();
        }
    }
}
