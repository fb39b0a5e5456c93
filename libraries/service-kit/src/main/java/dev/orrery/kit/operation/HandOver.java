package dev.orrery.kit.operation;

import io.grpc.Context;

/** Why an operation's context is cancelled when its work is to go on in another replica. */
public final class HandOver extends Exception {
    private static final long serialVersionUID = 1;

    HandOver() {}

    /** Whether the current work was stopped for this reason. */
    public static boolean isUnderWay() {
        return Context.current().cancellationCause() instanceof HandOver;
    }
}
