package dev.orrery.benchmarks;

import dev.orrery.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** How long commands take to report a server that gets SIGSTOP: one that follows an operation, and one that comes later. */
public final class FrozenBenchmark {
    private FrozenBenchmark() {}

    private record Ending(long nanos, String lastLine) {}

    public static void main(String[] args) throws IOException, InterruptedException {
        try (LoopbackServer server = new LoopbackServer("")) {
            var following = start("gpu campaign --shape 512x512x512 --margin 0.1%", server);
            Thread.sleep(15_000);
            signal("STOP", server);
            long frozen = System.nanoTime();
            try {
                for (var command : List.of(following, start("graph list", server))) {
                    Ending end = command.join();
                    System.out.printf("%.0f s: %s%n", (double) (end.nanos() - frozen) / 1e9, end.lastLine());
                }
            } finally {
                signal("KILL", server);
            }
        }
    }

    private static CompletableFuture<Ending> start(String command, LoopbackServer server) {
        return CompletableFuture.supplyAsync(
                () -> {
                    StringWriter err = new StringWriter();
                    int unused = Main.run(
                            new PrintWriter(Writer.nullWriter()),
                            new PrintWriter(err),
                            (command + " --server " + server.address).split(" ", -1));
                    return new Ending(System.nanoTime(), err.toString().lines().reduce("", (earlier, later) -> later));
                },
                task -> new Thread(task).start());
    }

    private static void signal(String name, LoopbackServer server) throws IOException, InterruptedException {
        WholeProcess unused = WholeProcess.run("sh", "-c", "kill -" + name + " " + server.pid());
    }
}
