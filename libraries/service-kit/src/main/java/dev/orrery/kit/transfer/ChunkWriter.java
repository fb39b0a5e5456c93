package dev.orrery.kit.transfer;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.orrery.model.file.OutputFiles;
import dev.orrery.proto.type.v1.FileChunk;
import java.io.OutputStream;
import java.util.function.Consumer;

/** Cuts a file into chunks as it is written. Closing it sends the last one. */
public final class ChunkWriter extends OutputStream {
    private static final int CHUNK_BYTES = 256 << 10;

    private final Consumer<FileChunk> send;
    private final byte[] buffer = new byte[CHUNK_BYTES];
    private String name;
    private int filled;

    public ChunkWriter(String name, Consumer<FileChunk> send) {
        this.name = name;
        this.send = send;
    }

    /** Sends files as messages of one type, each in its field {@code FileChunk chunk}. */
    @SuppressWarnings("unchecked") // The builder came from an M.
    public static <M extends Message> OutputFiles files(M type, Consumer<M> send) {
        FieldDescriptor field = type.getDescriptorForType().findFieldByName("chunk");
        return name -> new ChunkWriter(
                name,
                chunk -> send.accept(
                        (M) type.newBuilderForType().setField(field, chunk).build()));
    }

    @Override
    public void write(int value) {
        buffer[filled++] = (byte) value;
        if (filled == CHUNK_BYTES) {
            emit();
        }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        for (int done = 0; done < length; ) {
            int count = Math.min(length - done, CHUNK_BYTES - filled);
            System.arraycopy(bytes, offset + done, buffer, filled, count);
            filled += count;
            done += count;
            if (filled == CHUNK_BYTES) {
                emit();
            }
        }
    }

    @Override
    public void close() {
        if (filled > 0 || !name.isEmpty()) {
            emit();
        }
    }

    private void emit() {
        ByteString data = ByteString.copyFrom(buffer, 0, filled);
        FileChunk chunk = FileChunk.newBuilder().setName(name).setData(data).build();
        name = "";
        filled = 0;
        send.accept(chunk);
    }
}
