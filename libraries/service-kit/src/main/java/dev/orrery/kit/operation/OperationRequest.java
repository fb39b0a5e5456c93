package dev.orrery.kit.operation;

import com.google.common.hash.Funnels;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.protobuf.Any;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Message;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an operation was asked to do.
 *
 * @param id the caller's {@code request_id}, or empty
 * @param digest tells the request from any other that has its id
 * @param resumption what another replica needs to go on with the work, or null if it cannot
 */
public record OperationRequest(
        String id, String digest, String title, @Nullable Any resumption) {
    public OperationRequest {
        if (!id.matches("[\\w.-]{0,64}")) {
            throw Problem.badInput("BAD_REQUEST_ID", "A request_id is up to 64 letters, digits, '.', '_' and '-'.");
        }
    }

    public static OperationRequest of(String id, Message request, String title) throws IOException {
        return of(id, request, List.of(), title);
    }

    /** The files are those that were uploaded with the request. */
    public static OperationRequest of(String id, Message request, List<InputFile> files, String title)
            throws IOException {
        if (id.isEmpty()) {
            return new OperationRequest(id, "", title, null);
        }
        Hasher hasher = Hashing.sha256()
                .newHasher()
                .putUnencodedChars(request.getDescriptorForType().getFullName());
        CodedOutputStream out = CodedOutputStream.newInstance(Funnels.asOutputStream(hasher));
        out.useDeterministicSerialization();
        request.writeTo(out);
        out.flush();
        for (InputFile file : files) {
            try (InputStream in = file.open()) {
                hasher.putUnencodedChars(file.name());
                hasher.putLong(in.transferTo(Funnels.asOutputStream(hasher)));
            }
        }
        return new OperationRequest(id, hasher.hash().toString(), title, null);
    }

    /** Such work waits out outages, and outlives its replica. It may thus be run again at any point. */
    public OperationRequest resumableFrom(Message state) {
        return new OperationRequest(id, digest, title, Any.pack(state));
    }

    public Problem reused(String earlier) {
        return new Problem(
                        Problem.Kind.ALREADY_EXISTS,
                        "REQUEST_ID_REUSED",
                        "The request id \"" + id + "\" belongs to a different request (" + earlier
                                + "). Give this one a new id.")
                .with("name", earlier);
    }
}
