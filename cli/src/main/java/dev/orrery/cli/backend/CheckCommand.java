package dev.orrery.cli.backend;

import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.Services;
import dev.orrery.cli.shell.Table;
import dev.orrery.cli.shell.Uses;
import dev.orrery.kit.hosting.Host;
import dev.orrery.kit.hosting.Peers;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.simulator.v1.BackendServiceGrpc;
import dev.orrery.proto.simulator.v1.RuleFinding;
import dev.orrery.proto.simulator.v1.TestBackendRequest;
import dev.orrery.proto.simulator.v1.TestBackendResponse;
import io.grpc.Channel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        description = "Test a back end, and name each rule of the protocol that it breaks.",
        footer = "%nExample:%n  orrery backend check 127.0.0.1:7700")
@Uses("--backend")
final class CheckCommand extends ClientCommand {
    private static final String UNNAMED = "plug-in";

    @Parameters(paramLabel = "BACKEND", description = "Its HOST:PORT, or the name under which it is registered.")
    private String backend = "";

    @Option(names = "--timeout", paramLabel = "SECONDS", description = "How long to wait for an answer (default: 10).")
    private double timeout;

    @Override
    protected void run() throws IOException {
        boolean named = !backend.contains(":");
        TestBackendResponse result = BackendServiceGrpc.newBlockingStub(named ? channel("simulator") : ownSimulator())
                .testBackend(TestBackendRequest.newBuilder()
                        .setName(named ? backend : UNNAMED)
                        .setTimeoutSeconds(timeout)
                        .build());
        Table table = new Table("rule", "verdict", "");
        List<String> broken = new ArrayList<>();
        for (RuleFinding finding : result.getFindingsList()) {
            if (finding.getVerdict() == RuleFinding.Verdict.VERDICT_BROKEN) {
                broken.add(finding.getRule());
                table.row(finding.getRule(), "BROKEN", finding.getStatement()).row("", "", finding.getDetail());
            } else {
                boolean kept = finding.getVerdict() == RuleFinding.Verdict.VERDICT_KEPT;
                table.row(finding.getRule(), kept ? "kept" : "untested", finding.getStatement());
            }
        }
        print(result, table::print);
        if (!result.getConforms()) {
            throw Problem.unavailable("BACKEND_FAILED", backend + " breaks: " + String.join(", ", broken) + ".");
        }
    }

    /** No request carries an address, so one is registered with a simulator in this process. */
    private Channel ownSimulator() {
        Host host = new Host(
                Services.all(), null, new Peers(List.of()).with(List.of(UNNAMED + "=" + backend), List.of(), null));
        atEnd(host::close);
        return host.channel("simulator");
    }
}
