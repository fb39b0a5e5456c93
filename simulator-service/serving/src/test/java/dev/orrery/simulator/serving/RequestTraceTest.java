package dev.orrery.simulator.serving;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Warnings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RequestTraceTest {
    @TempDir
    Path folder;

    private final Warnings warnings = new Warnings();

    private List<Prompt> read(String text) throws IOException {
        return RequestTrace.read(
                InputFile.of(Files.writeString(folder.resolve("trace"), text)), Load.UNLIMITED, warnings);
    }

    @Test
    void azuresTimesCrossMidnightAndMayHaveAZone() throws IOException {
        List<Prompt> prompts = read(
                "TIMESTAMP,ContextTokens,GeneratedTokens\r\n2023-11-16 23:59:59.7500000,300,40\r\n2023-11-17 00:00:01+00:00,20,7\r\n");
        assertThat(prompts.get(1).arrival()).isCloseTo(1.25, within(1e-6));
        assertThat(prompts).extracting(Prompt::input).containsExactly(300, 20);
    }

    @Test
    void aSpreadsheetsMonthNamesAndSpacedHeadingsAreRead() throws IOException {
        assertThat(
                        read(
                                "Timestamp,Context Tokens,Generated Tokens\n30 Nov 2023 23:59:59,3,4\n1-Dec-2023 0:00:01,5,6\n"))
                .containsExactly(new Prompt(0, 3, 4, List.of()), new Prompt(2, 5, 6, List.of()));
    }

    @Test
    void burstGptsFailuresAreLeftOutAndCounted() throws IOException {
        assertThat(
                        read(
                                "Timestamp,Session ID,Model,Request tokens,Response tokens\n9,a,x,10,5\n4,b,x,30,2\n7,c,x,20,0\n"))
                .containsExactly(new Prompt(0, 30, 2, List.of()), new Prompt(5, 10, 5, List.of()));
        assertThat(warnings.toList()).singleElement().asString().contains("1 request had no prompt or no answer");
    }

    @Test
    void onlyMooncakesWholeBlocksAreShared() throws IOException {
        assertThat(read("""
                {"timestamp": 1000, "input_length": 1100, "output_length": 3, "hash_ids": [7, 8, 9]}
                {"timestamp": 3500, "input_length": 100, "output_length": 4, "hash_ids": [7]}
                """))
                .containsExactly(new Prompt(0, 1100, 3, List.of(7L, 8L)), new Prompt(2.5, 100, 4, List.of()));
    }

    @Test
    void damageIsNamedWithItsLine() {
        assertThatThrownBy(() ->
                        read("{\"timestamp\": 1, \"input_length\": 9, \"output_length\": 3}\n{\"timestamp\": 2, \"inp"))
                .hasMessageContaining("trace:2");
        assertThatThrownBy(() -> read("TIMESTAMP,ContextTokens,GeneratedTokens\n01/02/2023 10:00:00,3,4\n"))
                .hasMessageContaining("trace:2");
        assertThatThrownBy(() -> read("a,b\n1,2\n")).hasMessageContaining("arrival_s");
    }
}
