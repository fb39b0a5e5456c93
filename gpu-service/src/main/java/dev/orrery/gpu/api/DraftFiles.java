package dev.orrery.gpu.api;

import dev.orrery.model.file.OutputFiles;
import dev.orrery.model.file.Watched;
import dev.orrery.model.problem.Progress;
import it.unimi.dsi.fastutil.io.FastBufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An operation's files while they are being written. Several may be open at once. Closing this removes them. */
final class DraftFiles implements OutputFiles, Closeable {
    record Draft(String name, Path path, OutputStream file) {}

    private final List<Draft> drafts = new ArrayList<>();

    private final Progress progress;

    DraftFiles(Progress progress) {
        this.progress = progress;
    }

    @Override
    public OutputStream create(String name) throws IOException {
        Path path = Files.createTempFile("orrery-gpu", null);
        OutputStream file = Files.newOutputStream(path);
        drafts.add(new Draft(name, path, file));
        return new FastBufferedOutputStream(watched(file), 1 << 16);
    }

    void copy(Draft draft, OutputStream out) throws IOException {
        Files.copy(draft.path(), watched(out));
    }

    List<Draft> all() {
        return List.copyOf(drafts);
    }

    @Override
    public void close() throws IOException {
        for (Draft draft : drafts) {
            Files.deleteIfExists(draft.path());
        }
        for (Draft draft : drafts) {
            draft.file().close();
        }
    }

    /** Whatever fills a file stops here when it is no longer wanted. */
    private OutputStream watched(OutputStream sink) {
        return Watched.writing(sink, "writing files", progress);
    }
}
