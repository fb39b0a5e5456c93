package dev.orrery.model.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.model.problem.Problem;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputFileTest {
    private static final String TEXT = "name: café\nsize: 3\n";

    private static byte[] gzip(byte[] content) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(content);
        }
        return packed.toByteArray();
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void everySavedFormReadsAlike(String charset) throws IOException {
        for (String mark : List.of("", "\uFEFF")) {
            byte[] saved = (mark + TEXT).getBytes(Charset.forName(charset));
            assertThat(InputFile.of("f", saved).text()).isEqualTo(TEXT);
            assertThat(InputFile.of("f", gzip(saved)).text()).isEqualTo(TEXT);
        }
    }

    @Test
    void aCutArchiveIsRefusedByName() throws IOException {
        byte[] whole = gzip(TEXT.getBytes(StandardCharsets.UTF_8));
        for (int length = 2; length < whole.length; length++) {
            InputFile cut = InputFile.of("f.gz", Arrays.copyOf(whole, length));
            assertThatThrownBy(cut::text)
                    .isInstanceOf(Problem.class)
                    .hasMessageStartingWith("f.gz: the file is cut short");
        }
    }

    @Test
    void aConfigurationIsLimitedAfterDecompression() throws IOException {
        assertThatThrownBy(InputFile.of("f", gzip(new byte[17 << 20]))::text)
                .hasMessageContaining("ORRERY_MAX_CONFIG_BYTES");
    }

    @Test
    void theBaseNameHasNoFoldersOrGz() {
        assertThat(InputFile.of("a/b\\step.hlo.GZ", "").baseName()).isEqualTo("step.hlo");
    }
}
