package dev.orrery.graph.hlo;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A call of cuDNN's or Transformer Engine's fused attention: two products forward, and five backward, where the scores
 * are computed again.
 *
 * @param heads those of the whole batch
 * @param behind how far before its own position a query sees
 * @param ahead how far after it
 */
record FlashAttention(
        double heads,
        double queries,
        double keys,
        double behind,
        double ahead,
        double keySize,
        double valueSize,
        boolean backward) {
    private static final double UNLIMITED = Double.POSITIVE_INFINITY;

    /** Transformer Engine's NVTE_Mask_Type: from this number on a mask is causal. */
    private static final int FIRST_CAUSAL_MASK = 2;

    /** From this one on, the last query lines up with the last key. */
    private static final int FIRST_BOTTOM_RIGHT_MASK = 4;

    /** The attention that an op calls, if it calls one and its attributes give the sizes. */
    static Optional<FlashAttention> of(Op op) {
        if (op.target().startsWith("__cudnn$fmha")) {
            return cudnn(op);
        }
        return op.target().startsWith("te_fused_attn_") ? transformerEngine(op) : Optional.empty();
    }

    Cost cost() {
        double scores = heads * (scoresBefore(ahead) - scoresBefore(-behind));
        double perScore = backward ? 3 * keySize + 2 * valueSize : keySize + valueSize;
        return new Cost(2 * scores * perScore, scores, 0, 0);
    }

    private static Optional<FlashAttention> cudnn(Op op) {
        List<Long> sizes = Cursor.numbersIn(
                op.config("intermediate_tensor_shape").path("dimensions").toString());
        if (sizes.size() != 4 || sizes.stream().anyMatch(size -> size < 1)) {
            return Optional.empty();
        }
        double heads = (double) sizes.get(0) * (double) sizes.get(1);
        double queries = (double) sizes.get(2);
        double window = op.config("sliding_window_length").asDouble();
        boolean causal = op.config("mask_type").asText().contains("CAUSAL")
                || op.config("is_causal_mask").asBoolean();
        double keySize = op.operand(0).shape.elements() / heads / queries;
        return Optional.of(new FlashAttention(
                heads,
                queries,
                (double) sizes.get(3),
                causal && window > 0 ? window : UNLIMITED,
                causal ? 0 : UNLIMITED,
                keySize,
                keySize
                        * op.operand(2).shape.elements()
                        / Math.max(1, op.operand(1).shape.elements()),
                op.target().contains("Backward")));
    }

    /** The sizes come from the attributes, as q, k and v may be packed into one operand. */
    private static Optional<FlashAttention> transformerEngine(Op op) {
        double batch = attribute(op, "input_batch");
        double heads = attribute(op, "attn_heads");
        double queries = attribute(op, "q_max_seqlen");
        double keys = attribute(op, "kv_max_seqlen");
        double keySize = attribute(op, "(?:qk_)?head_dim");
        double valueSize = attribute(op, "(?:v_)?head_dim");
        if (List.of(batch, heads, queries, keys, keySize, valueSize).stream().anyMatch(size -> size < 1)) {
            return Optional.empty();
        }
        double mask = attribute(op, "mask_type");
        double left = attribute(op, "window_size_left");
        double right = mask >= FIRST_CAUSAL_MASK ? 0 : attribute(op, "window_size_right");
        double shift = mask >= FIRST_BOTTOM_RIGHT_MASK ? keys - queries : 0;
        return Optional.of(new FlashAttention(
                batch * heads,
                queries,
                keys,
                left < 0 ? UNLIMITED : left - shift,
                right < 0 ? UNLIMITED : right + shift,
                keySize,
                valueSize,
                op.target().contains("backward")));
    }

    /** An integer in an FFI call's dictionary, such as {@code {attn_heads = 32 : i64}}, or -1. */
    private static double attribute(Op op, String key) {
        Matcher value = Pattern.compile("\\b" + key + "\\s*=\\s*(-?\\d{1,18})").matcher(op.attribute("backend_config"));
        return value.find() ? Double.parseDouble(value.group(1)) : -1;
    }

    /** The area of one head's scores that lies before a diagonal, so many keys after the main one. */
    private double scoresBefore(double diagonal) {
        double within = Math.max(-queries, Math.min(keys, diagonal));
        return triangle(queries + within) - triangle(within) - triangle(queries + within - keys);
    }

    private static double triangle(double side) {
        return side > 0 ? side * side / 2 : 0;
    }
}
