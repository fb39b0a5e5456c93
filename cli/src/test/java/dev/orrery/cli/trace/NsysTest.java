package dev.orrery.cli.trace;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.cli.Manual;
import dev.orrery.testkit.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the manual with Nsight Systems itself. With no GPU to record, the test puts work into the tables that it exports. */
@Tag("outside")
class NsysTest {
    private static final String PAGE = "docs/traces/formats.md";

    @TempDir
    Path folder;

    private void shell(String command) throws IOException, InterruptedException {
        ProcessBuilder shell = new ProcessBuilder("sh", "-c", command).directory(folder.toFile());
        shell.environment().put("HOME", folder.toString());
        shell.environment().put("TMPDIR", folder.toString());
        Programs.run(shell);
    }

    private void follow(String start) throws IOException, InterruptedException {
        shell(String.join(" ", Manual.words(PAGE, start)));
    }

    @Test
    void itsDatabaseAndItsReportsAgree() throws Exception {
        Programs.find("nsys");
        Path database = folder.resolve("report.sqlite");
        shell("nsys profile --trace=cuda,nvtx --sample=none --cpuctxsw=none -o report true");
        assertThat(refusal("trace", "profile", folder.resolve("report.nsys-rep")))
                .contains("nsys export");
        follow("nsys export");
        assertThat(refusal("trace", "profile", database)).contains("no CUDA kernel or copy");

        shell("nsys export --type sqlite --lazy=false --force-overwrite=true report.nsys-rep");
        addWork(database);
        follow("nsys stats");
        shell("nsys stats --format csv --report cuda_gpu_sum report.sqlite > summary.csv");
        for (String file : List.of("report.sqlite", "report.csv", "summary.csv")) {
            JsonNode profile = json("trace", "profile", folder.resolve(file));
            assertThat(Stream.of("/total/busy_seconds", "/total/communication_seconds", "/seconds"))
                    .as(file)
                    .map(figure -> Math.round(1e6 * profile.at(figure).asDouble()))
                    .containsExactly(600L, 100L, file.equals("summary.csv") ? 600L : 700L);
        }
    }

    /** A copy of 200 us on stream 0, a kernel of 300, a gap of 100, and an all-reduce of 100. */
    private static void addWork(Path file) throws SQLException {
        try (Connection database = DriverManager.getConnection("jdbc:sqlite:" + file);
                Statement sql = database.createStatement()) {
            sql.executeUpdate("""
                    INSERT INTO StringIds VALUES (9001, 'void axpy<float>(float *, int)'), (9002, 'ncclDevKernel_AllReduce_Sum_f32_RING_LL');
                    INSERT OR REPLACE INTO TARGET_INFO_GPU(vmId, id, name) VALUES (0, 0, 'NVIDIA H100 80GB HBM3');
                    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY(start, end, deviceId, contextId, streamId, bytes, copyKind)
                        VALUES (0, 200000, 0, 1, 0, 4194304, 1);
                    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL(start, end, demangledName, shortName, deviceId, contextId, streamId,
                            registersPerThread, gridX, gridY, gridZ, blockX, blockY, blockZ, gridId,
                            staticSharedMemory, dynamicSharedMemory, localMemoryPerThread, localMemoryTotal)
                        SELECT *, 0, 1, 7, 32, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0
                        FROM (VALUES (200000, 500000, 9001, 9001), (600000, 700000, 9002, 9002));
                    """);
        }
    }
}
