package dev.orrery.cli.shell;

import com.google.longrunning.CancelOperationRequest;
import com.google.longrunning.Operation;
import com.google.longrunning.OperationsGrpc;
import com.google.longrunning.WaitOperationRequest;
import com.google.protobuf.Any;
import com.google.protobuf.Duration;
import dev.orrery.kit.call.Outage;
import dev.orrery.kit.call.Statuses;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.type.v1.Progress;
import io.grpc.Channel;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** Follows an operation: a bar on a terminal, and otherwise a plain line every ten seconds. */
final class OperationWatch {
    private static final Duration POLL =
            Duration.newBuilder().setNanos(250_000_000).build();
    private static final int QUIET_POLLS = 4 * StatusLine.QUIET_SECONDS;
    private static final int POLLS_A_LINE = 4 * StatusLine.SECONDS_A_LINE;
    private static final int BAR_WIDTH = 24;
    /** A server has this long to come back, and one that is frozen is still reported within a minute. */
    private static final long SILENCE_NANOS = TimeUnit.SECONDS.toNanos(35);

    private final OperationsGrpc.OperationsBlockingStub operations;
    private final StatusLine status;
    private final Outage outage = new Outage();
    private volatile Operation latest;
    private long heardNanos = System.nanoTime();

    OperationWatch(Channel channel, Operation operation, StatusLine status) {
        this.operations = OperationsGrpc.newBlockingStub(channel);
        this.latest = operation;
        this.status = status;
    }

    Any await() throws IOException {
        WaitOperationRequest wait = WaitOperationRequest.newBuilder()
                .setName(latest.getName())
                .setTimeout(POLL)
                .build();
        try {
            for (int polls = 0; !latest.getDone(); polls++) {
                if (polls >= QUIET_POLLS && (status.terminal || polls % POLLS_A_LINE == QUIET_POLLS)) {
                    show(latest.getMetadata().unpack(Progress.class));
                }
                poll(wait);
            }
        } finally {
            status.clear();
        }
        if (latest.hasError()) {
            throw Statuses.problemOf(latest.getError());
        }
        return latest.getResponse();
    }

    boolean mayBeRunning() {
        return !latest.getDone();
    }

    void cancelIfRunning() {
        if (!latest.getDone()) {
            var unused = operations
                    .withDeadlineAfter(2, TimeUnit.SECONDS)
                    .cancelOperation(CancelOperationRequest.newBuilder()
                            .setName(latest.getName())
                            .build());
        }
    }

    private void poll(WaitOperationRequest wait) {
        try {
            latest = operations.waitOperation(wait);
            heardNanos = System.nanoTime();
            outage.end();
        } catch (StatusRuntimeException e) {
            Problem problem = Statuses.problemOf(e);
            if (!Outage.mayPass(problem)) {
                throw problem;
            }
            if (!problem.reason().equals(Outage.NO_ANSWER)) {
                heardNanos = System.nanoTime();
            }
            if (System.nanoTime() - heardNanos > SILENCE_NANOS) {
                throw new Problem(
                        problem.kind(),
                        problem.reason(),
                        problem.message() + " The work was not cancelled; \"orrery operation wait " + latest.getName()
                                + "\" follows it again.");
            }
            if (outage.stage().isEmpty() || status.terminal) {
                status.show("waiting: " + Table.printable(problem.message()));
            }
            outage.endure(problem, (stage, done, total) -> {});
        }
    }

    private void show(Progress progress) {
        String line = Table.printable(progress.getStage());
        if (progress.getTotalCount() > 0) {
            double share = Math.min(1, (double) progress.getDoneCount() / (double) progress.getTotalCount());
            int filled = (int) (share * BAR_WIDTH);
            String bar = " [" + "#".repeat(filled) + " ".repeat(BAR_WIDTH - filled) + "]";
            line += (status.terminal ? bar : ":") + " " + Units.percent(share);
        } else if (progress.getDoneCount() > 0) {
            line += ": " + Units.count(progress.getDoneCount());
        }
        status.show(line);
    }
}
