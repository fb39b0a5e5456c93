package dev.orrery.kit.transfer;

import com.google.protobuf.ByteString;
import dev.orrery.kit.call.Calls;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.file.Watched;
import dev.orrery.model.problem.Limit;
import dev.orrery.proto.type.v1.FileChunk;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Files that arrive in chunks, kept on disk until this is closed. */
public final class ReceivedFiles implements Closeable {
    private record Start(String name, long offset) {}

    private final Spool spool;
    private final List<Start> starts = new ArrayList<>();
    private int holders = 1;

    public ReceivedFiles() throws IOException {
        spool = new Spool();
    }

    /** Files that came whole, inside a request. */
    public static ReceivedFiles of(List<FileChunk> chunks) throws IOException {
        try (ReceivedFiles files = new ReceivedFiles()) {
            for (FileChunk chunk : chunks) {
                files.add(chunk);
            }
            return files.retain();
        }
    }

    /** One small file that came whole, inside a request. */
    public static InputFile single(FileChunk file) {
        return InputFile.of(nameOf(file), contentOf(file).toByteArray());
    }

    public static ByteString contentOf(FileChunk chunk) {
        return chunk.hasText() ? chunk.getTextBytes() : chunk.getData();
    }

    public void add(FileChunk chunk) throws IOException {
        ByteString content = contentOf(chunk);
        if (!chunk.getName().isEmpty() || (starts.isEmpty() && !content.isEmpty())) {
            starts.add(new Start(nameOf(chunk), spool.size()));
            Limit.RANKS.check(starts.size() / 4, "An upload of more than four files for each rank");
        }
        Limit.UPLOAD_BYTES.check(spool.size() + content.size(), "The upload");
        spool.append(content.asReadOnlyByteBuffer());
    }

    /** The files in the order of their arrival. */
    public List<InputFile> files() throws IOException {
        AtomicLong unpacked = new AtomicLong();
        List<InputFile> files = new ArrayList<>();
        for (int i = 0; i < starts.size(); i++) {
            Start start = starts.get(i);
            long end = i + 1 < starts.size() ? starts.get(i + 1).offset() : spool.size();
            files.add(new InputFile(
                    start.name(),
                    () -> Watched.reading(spool.read(start.offset(), end), "", Calls.whileWanted()),
                    unpacked));
        }
        return files;
    }

    /** Keeps the files until one more {@link #close}, for an operation that outlives its call. */
    public synchronized ReceivedFiles retain() {
        holders++;
        return this;
    }

    @Override
    public synchronized void close() throws IOException {
        if (--holders == 0) {
            spool.close();
        }
    }

    private static String nameOf(FileChunk chunk) {
        return chunk.getName().isEmpty() ? "input" : chunk.getName();
    }
}
