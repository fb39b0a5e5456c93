package dev.orrery.model.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.model.file.InputFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableTest {
    private static List<String> read(String text) {
        List<String> rows = new ArrayList<>();
        TableReader.read(
                InputFile.of("t.csv", text),
                List.of("size_bytes", "time"),
                row -> rows.add(row.whole("size_bytes", 0, 1 << 20) + "/" + row.number("time")));
        return rows;
    }

    @Test
    void tablesAsPeopleSaveThemReadAlike() {
        for (String text : List.of(
                "size_bytes,time\n8,1.5\n16,2\n",
                "\ufeffMy \"run\n\nTime;Size Bytes;\r\n1,5;8;\r\n;;\r\n2;16",
                "# size-bytes\ttime\n8\t1.5\n# a note\n16.0\t2e0\n",
                "size_bytes, time\n \"8\", 1.5\nsize_bytes,time\n16,2\n")) {
            assertThat(read(text)).as(text).containsExactly("8/1.5", "16/2.0");
        }
    }

    @Test
    void thousandsAreReadWhereTheirMarksCanMeanNothingElse() {
        assertThat(read("size_bytes;time\n1,034,567;4,500.5\n1.034.567;4.500,5\n200 000;-4 500,5\n1'024;1"))
                .containsExactly("1034567/4500.5", "1034567/4500.5", "200000/-4500.5", "1024/1.0");
        assertThatThrownBy(() -> read("size_bytes;time\n4.096;1")).hasMessageContaining("thousands or decimals");
        for (String cell : List.of("1,234,56", "1,234.567,8", "12 34", "0,234,567")) {
            assertThatThrownBy(() -> read("size_bytes;time\n8;" + cell)).hasMessageContaining("is not a number");
        }
        assertThatThrownBy(() -> TableReader.readBare(
                        InputFile.of("t", "1,5 200"), row -> row.cells().forEach(row::numberIn)))
                .hasMessageContaining("is not a number");
    }

    @Test
    void aPointBeforeThreeDigitsMeansWhatTheOtherCellsShow() {
        assertThat(read("size_bytes,time\n8,1.500")).containsExactly("8/1.5");
        assertThat(read("size_bytes;time\n8;1.500\n8;0.25")).containsExactly("8/1.5", "8/0.25");
        for (String text : List.of("size_bytes;time\n8;1.500", "size_bytes\ttime\n8\t1.500\n8\t0,25")) {
            assertThatThrownBy(() -> read(text)).hasMessageContaining("t.csv:2: the point in \"1.500\"");
        }
    }

    @Test
    void errorsNameTheLine() {
        assertThatThrownBy(() -> read("title\nsize_bytes,time\n\n8,fast\n")).hasMessageContaining("t.csv:4: \"fast\"");
        assertThatThrownBy(() -> read("size_bytes,time\n1,024,2")).hasMessageContaining("t.csv:2: the row has 3 cells");
        assertThatThrownBy(() -> read("size_bytes;time\n8;1,024")).hasMessageContaining("thousands or decimals");
        assertThatThrownBy(() -> read("size_bytes,time\n8,\"1")).hasMessageContaining("t.csv:2: a quotation mark");
        assertThatThrownBy(() -> read("size_bytes,time\n8,1\n#N/A,2\n"))
                .hasMessageContaining("t.csv:3: the next row that starts with #N/A");
        assertThatThrownBy(() -> read("a,b\n")).hasMessageContaining("size_bytes, time");
    }

    @Test
    void aBareTableFindsItsSeparator() {
        for (String text : List.of("1.5,2\n3,4", "1,5;2\n3;4", "1.5   2\n 3 4")) {
            List<Double> values = new ArrayList<>();
            TableReader.readBare(InputFile.of("t", text), row -> row.cells().forEach(c -> values.add(row.numberIn(c))));
            assertThat(values).containsExactly(1.5, 2.0, 3.0, 4.0);
        }
    }

    @Test
    void textNeverBecomesAFormula() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (TableWriter table = new TableWriter(bytes)) {
            table.row("=1+1", -2, "a,\"b\"", " @x");
        }
        assertThat(bytes.toString(StandardCharsets.UTF_8)).isEqualTo("'=1+1,-2,\"a,\"\"b\"\"\",' @x\r\n");
    }
}
