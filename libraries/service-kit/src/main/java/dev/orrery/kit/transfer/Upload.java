package dev.orrery.kit.transfer;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Statuses;
import dev.orrery.model.problem.Limit;
import dev.orrery.proto.type.v1.FileChunk;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.commons.io.function.IOBiFunction;
import org.jspecify.annotations.Nullable;

/** The server's end of a stream of requests that each may hold a field {@code FileChunk chunk}. */
public final class Upload<Q extends Message, R> implements StreamObserver<Q> {

    private final Message.Builder merged;
    private final FieldDescriptor chunk;
    private final StreamObserver<R> responses;
    private final IOBiFunction<Q, ReceivedFiles, R> handler;
    private @Nullable ReceivedFiles files;
    private long mergedBytes;
    private boolean failed;

    /** The handler answers from the requests' other fields, merged, and the files. */
    public Upload(Q prototype, StreamObserver<R> responses, IOBiFunction<Q, ReceivedFiles, R> handler) {
        this.merged = prototype.newBuilderForType();
        this.chunk = prototype.getDescriptorForType().findFieldByName("chunk");
        this.responses = responses;
        this.handler = handler;
    }

    @Override
    public void onNext(Q request) {
        if (failed) {
            return;
        }
        try {
            Message rest = request.toBuilder().clearField(chunk).build();
            mergedBytes += rest.getSerializedSize();
            Limit.CONFIG_BYTES.check(mergedBytes, "The request, without its files,");
            merged.mergeFrom(rest);
            files().add((FileChunk) request.getField(chunk));
        } catch (IOException | RuntimeException | Error failure) {
            responses.onError(Statuses.exceptionOf(failure));
            onError(failure);
        }
    }

    @Override
    public void onError(Throwable failure) {
        if (!failed && files != null) {
            try {
                files.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        failed = true;
    }

    @Override
    @SuppressWarnings("unchecked") // The builder came from a Q.
    public void onCompleted() {
        if (!failed) {
            Calls.unary(responses, () -> {
                try (ReceivedFiles received = files()) {
                    return handler.apply((Q) merged.build(), received);
                }
            });
        }
    }

    private ReceivedFiles files() throws IOException {
        if (files == null) {
            files = new ReceivedFiles();
        }
        return files;
    }
}
