package dev.orrery.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.cli.Orrery;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.table.TableReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CsvTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "collective all-reduce --bytes=1MiB..2MiB --machine=dgx-h100 | bus_bytes_per_second",
                "infer llama3-8b --machine=dgx-h100 --set=load.concurrency=[1,2] --set=load.output=8 | ttft.p99_seconds",
                "gpu time --gpu=h100 --shape=64x64x64,128x64x64 | shape.m"
            })
    void eachResultIsARowWithTheFiguresOfItsJson(String command, String column, @TempDir Path folder)
            throws IOException {
        Path csv = folder.resolve("results.csv");
        JsonNode results = Orrery.json((Object[]) (command + " --csv=" + csv).split(" ", -1))
                .get("results");
        List<Double> cells = new ArrayList<>();
        TableReader.read(InputFile.of(csv), List.of(column), row -> cells.add(row.number(column)));

        String pointer = "/" + column.replace('.', '/');
        assertThat(cells)
                .containsExactly(
                        results.get(0).at(pointer).asDouble(),
                        results.get(1).at(pointer).asDouble())
                .allMatch(cell -> cell > 0);
    }
}
