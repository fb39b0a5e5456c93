package dev.orrery.model.problem;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** A failure that is reported to the user as it stands: its message names the place, the cause and the remedy. */
public final class Problem extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Decides the gRPC status and the exit status. */
    public enum Kind {
        BAD_INPUT,
        NOT_FOUND,
        ALREADY_EXISTS,
        OVER_LIMIT,
        DEADLOCK,
        CANCELLED,
        UNAVAILABLE,
        /** The caller showed no known token. */
        UNAUTHENTICATED,
        /** The caller's token, or the service's own rights to its storage, do not allow this. */
        FORBIDDEN,
        DAMAGED,
        INTERNAL
    }

    private final Kind kind;
    private final String reason;
    private final TreeMap<String, String> metadata = new TreeMap<>();

    /** The reason is a constant in upper snake case that programs may test, such as {@code TOO_FEW_DEVICES}. */
    public Problem(Kind kind, String reason, String message) {
        super(message);
        this.kind = kind;
        this.reason = reason;
    }

    public static Problem badInput(String reason, String message) {
        return new Problem(Kind.BAD_INPUT, reason, message);
    }

    public static Problem overLimit(String reason, String message) {
        return new Problem(Kind.OVER_LIMIT, reason, message);
    }

    public static Problem unavailable(String reason, String message) {
        return new Problem(Kind.UNAVAILABLE, reason, message);
    }

    public static Problem forbidden(String reason, String message) {
        return new Problem(Kind.FORBIDDEN, reason, message);
    }

    public static Problem damaged(String reason, String message) {
        return new Problem(Kind.DAMAGED, reason, message);
    }

    /** Adds a fact that a program can read without parsing the message. */
    public Problem with(String key, Object value) {
        metadata.put(key, value.toString());
        return this;
    }

    public Problem causedBy(Throwable cause) {
        initCause(cause);
        return this;
    }

    /** The same problem, placed in a file, at a line or under a key. */
    public Problem at(String place) {
        Problem placed = new Problem(kind, reason, place + ": " + message());
        placed.metadata.putAll(metadata);
        return placed.causedBy(this);
    }

    public Kind kind() {
        return kind;
    }

    public String reason() {
        return reason;
    }

    public String message() {
        return String.valueOf(getMessage());
    }

    public Map<String, String> metadata() {
        return Collections.unmodifiableMap(metadata);
    }
}
