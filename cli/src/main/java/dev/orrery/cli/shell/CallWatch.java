package dev.orrery.cli.shell;

import com.google.common.base.CaseFormat;
import dev.orrery.formats.otf2.Listener;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.Timer;
import java.util.TimerTask;
import org.jspecify.annotations.Nullable;

/** Shows how long a slow call has run. An import or an analysis is no operation, and so has no progress of its own. */
final class CallWatch implements ClientInterceptor {
    private static final long SECOND = 1000;

    private final StatusLine line;
    private @Nullable Timer timer;

    CallWatch(StatusLine line) {
        this.line = line;
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        ClientCall<Q, R> call = next.newCall(method, options);
        if (!method.getFullMethodName().startsWith("orrery.")) {
            return call;
        }
        return new SimpleForwardingClientCall<>(call) {
            @Override
            public void start(Listener<R> listener, Metadata headers) {
                Ticks ticks = new Ticks(String.valueOf(method.getBareMethodName()));
                schedule(ticks);
                super.start(
                        new SimpleForwardingClientCallListener<>(listener) {
                            @Override
                            public void onClose(Status status, Metadata trailers) {
                                ticks.end();
                                super.onClose(status, trailers);
                            }
                        },
                        headers);
            }
        };
    }

    synchronized void close() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
        line.clear();
    }

    private synchronized void schedule(Ticks ticks) {
        if (timer == null) {
            timer = new Timer("progress", true);
        }
        timer.scheduleAtFixedRate(ticks, StatusLine.QUIET_SECONDS * SECOND, SECOND);
    }

    private final class Ticks extends TimerTask {
        private final String method;
        private int seconds = StatusLine.QUIET_SECONDS;
        private boolean ended;

        Ticks(String method) {
            this.method = method;
        }

        @Override
        public synchronized void run() {
            if (!ended && (line.terminal || (seconds - StatusLine.QUIET_SECONDS) % StatusLine.SECONDS_A_LINE == 0)) {
                String words = CaseFormat.UPPER_CAMEL.to(CaseFormat.LOWER_HYPHEN, method);
                line.show("still working after " + seconds + " s (" + words.replace('-', ' ') + ")");
            }
            seconds++;
        }

        synchronized void end() {
            ended = true;
            cancel();
            if (seconds > StatusLine.QUIET_SECONDS) {
                line.clear();
            }
        }
    }
}
