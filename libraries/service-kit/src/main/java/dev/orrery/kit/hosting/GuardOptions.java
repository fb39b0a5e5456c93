package dev.orrery.kit.hosting;

import dev.orrery.kit.access.OwnCalls;
import dev.orrery.kit.access.SocketTable;
import dev.orrery.kit.access.Tokens;
import io.grpc.ServerInterceptor;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that let others in than the user who started a server. */
final class GuardOptions {
    @Option(
            names = "--tokens",
            paramLabel = "FILE",
            description = "Take only calls with one of these: lines of \"read TOKEN\" or \"write TOKEN\".")
    @Nullable
    Path tokens;

    @Option(
            names = "--insecure",
            description =
                    "Answer every user without tokens or client certificates, and listen beyond loopback without TLS.")
    boolean insecure;

    /** Null if every caller that gets a connection is welcome. */
    @Nullable
    ServerInterceptor guard(boolean checksCertificates) {
        if (tokens != null) {
            return new Tokens(tokens);
        }
        return checksCertificates || insecure ? null : new OwnCalls(SocketTable.SYSTEM);
    }
}
