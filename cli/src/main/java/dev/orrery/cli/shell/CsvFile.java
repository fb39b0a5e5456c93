package dev.orrery.cli.shell;

import com.google.protobuf.ByteString;
import dev.orrery.pages.TraceTable;
import dev.orrery.proto.type.v1.FileChunk;
import java.io.IOException;
import java.nio.file.Path;

/** Where a table is to be written. Making one checks the place, before any long work. */
public final class CsvFile {
    private final ClientCommand command;
    private final Path file;
    private final Downloads downloads;

    public CsvFile(ClientCommand command, Path file) {
        this.command = command;
        this.file = file;
        downloads = Downloads.beside(command, file);
    }

    public void write(TraceTable table) throws IOException {
        ByteString.Output text = ByteString.newOutput();
        table.write(text);
        downloads.add(FileChunk.newBuilder()
                .setName(String.valueOf(file.getFileName()))
                .setData(text.toByteString())
                .build());
        var unused = downloads.keep(name -> name);
        command.err().println("Wrote " + file + ".");
    }
}
