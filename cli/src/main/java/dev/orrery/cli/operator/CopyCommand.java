package dev.orrery.cli.operator;

import dev.orrery.cli.shell.Services;
import dev.orrery.cli.shell.Table;
import dev.orrery.kit.hosting.HostOptions;
import dev.orrery.kit.hosting.Service;
import dev.orrery.kit.storage.Backup;
import dev.orrery.kit.storage.Storage;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Units;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** What backing up and restoring share. Like {@code serve}, they run beside the storage and call no service. */
abstract class CopyCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DIR", description = "The backup, which is an ordinary data folder.")
    Path folder = Path.of("");

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description =
                    "The live data folder, unless the environment names PostgreSQL and S3 (default: $ORRERY_DATA, or ~/.orrery).")
    private Path data = HostOptions.usualData();

    @Spec
    private @Nullable CommandSpec spec;

    Storage live() {
        return Storage.of(System.getenv(), data);
    }

    Backup backup() {
        return new Backup(
                folder,
                Services.all().stream()
                        .filter(Service::keepsData)
                        .map(Service::name)
                        // A study refers to a stored workload, which must not be copied before the study is.
                        .sorted(Comparator.comparing("graph"::equals))
                        .toList(),
                (service, count) -> commandLine().getOut().println(service + ": " + Units.count(count, "resource")));
    }

    /** Names each fault, and fails if there is any. */
    int end(List<String> faults, String success, String verdict) {
        commandLine().getOut().flush();
        faults.forEach(fault -> commandLine().getErr().println("error: " + Table.printable(fault)));
        if (!faults.isEmpty()) {
            throw Problem.damaged("PARTIAL_COPY", verdict);
        }
        commandLine().getOut().println(success);
        return 0;
    }

    CommandLine commandLine() {
        return Objects.requireNonNull(spec).commandLine();
    }
}
