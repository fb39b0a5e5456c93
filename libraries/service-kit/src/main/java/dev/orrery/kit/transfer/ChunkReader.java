package dev.orrery.kit.transfer;

import dev.orrery.proto.type.v1.FileChunk;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.function.Function;

/** Reads the one file in a stream of responses, as it arrives. */
public final class ChunkReader {
    private ChunkReader() {}

    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing newer.
    public static <R> InputStream open(Iterator<R> responses, Function<R, FileChunk> chunkOf) {
        return new SequenceInputStream(new Enumeration<InputStream>() {
            @Override
            public boolean hasMoreElements() {
                return responses.hasNext();
            }

            @Override
            public InputStream nextElement() {
                return ReceivedFiles.contentOf(chunkOf.apply(responses.next())).newInput();
            }
        });
    }
}
