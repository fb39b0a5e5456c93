package dev.orrery.cli.trace;

import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.Uses;
import dev.orrery.proto.tracing.v1.TimerOptions;
import dev.orrery.proto.tracing.v1.Trace;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "convert",
        description = "Write a trace in another format.",
        footer = "%nExample:%n  orrery trace convert run/jacobi.sts profiles --format tau")
@Uses("--data")
class ConvertCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "TRACE", description = TraceArgument.HELP)
    String trace = "";

    @Parameters(index = "1", paramLabel = "OUTPUT", description = TraceFiles.HELP)
    Path output = Path.of("");

    @Option(names = "--format", paramLabel = "FORMAT", description = TraceFiles.FORMAT_HELP)
    String format = "";

    @Mixin
    TimerFlags timers = new TimerFlags();

    @Mixin
    KernelFlags kernels = new KernelFlags();

    @Override
    protected boolean usesStoredData() {
        return new TraceArgument(trace).isStored();
    }

    @Override
    protected void run() throws IOException {
        TraceFiles files = new TraceFiles(this, output, format);
        TimerOptions options = timers.toMessage();
        Trace source = new TraceArgument(trace)
                .resolve(
                        this,
                        kernels.options().setTitle(TraceArgument.titleOf(trace)).build());
        warn(source.getWarningsList());
        String written = files.write(source.getName(), options);
        print(source, out -> out.println(written));
    }
}
