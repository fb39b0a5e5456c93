package dev.orrery.web;

import com.google.protobuf.Message;
import dev.orrery.kit.transfer.ChunkWriter;
import dev.orrery.model.problem.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Locale;
import java.util.function.Consumer;
import org.apache.commons.fileupload.FileItemIterator;
import org.apache.commons.fileupload.FileItemStream;
import org.apache.commons.fileupload.FileUpload;
import org.apache.commons.fileupload.FileUploadException;
import org.apache.commons.fileupload.InvalidFileNameException;
import org.apache.commons.fileupload.MultipartStream;
import org.apache.commons.fileupload.UploadContext;

/** Turns a form into a stream of requests as it arrives: a field is a message in JSON, and a file is cut into chunks. */
final class Uploads {
    static final String FORM = "multipart/form-data";

    /** Room for a file's path, where the library leaves 512 bytes. */
    private static final int LONGEST_PART_HEADER = 8192;

    private Uploads() {}

    static void read(Reply reply, Json json, Message prototype, Consumer<Message> send) throws IOException {
        FileUpload form = new FileUpload() {
            /** No browser nests forms, and the library crashes on damaged ones. */
            @Override
            protected byte[] getBoundary(String contentType) {
                if (contentType.toLowerCase(Locale.ROOT).startsWith(MULTIPART_MIXED)) {
                    throw Problem.badInput(
                            "BAD_UPLOAD", "A part holds a nested form. Give each file a part of its own.");
                }
                return super.getBoundary(contentType);
            }
        };
        form.setPartHeaderSizeMax(LONGEST_PART_HEADER);
        try {
            for (FileItemIterator parts = form.getItemIterator(new Body(reply)); parts.hasNext(); ) {
                FileItemStream part = parts.next();
                if (part.isFormField()) {
                    send.accept(json.read(part.openStream(), prototype));
                } else if (!Download.holdsFiles(prototype) || part.getName().isEmpty()) {
                    throw Problem.badInput("BAD_UPLOAD", "A file needs a name, and an RPC whose request has a chunk.");
                } else {
                    try (OutputStream out = ChunkWriter.files(prototype, send).create(part.getName())) {
                        part.openStream().transferTo(out);
                    }
                }
            }
        } catch (FileUploadException | MultipartStream.MalformedStreamException | InvalidFileNameException e) {
            throw Problem.badInput("BAD_UPLOAD", "The form is malformed or cut short: " + e.getMessage() + ".")
                    .causedBy(e);
        }
    }

    private record Body(Reply reply) implements UploadContext {
        @Override
        public String getCharacterEncoding() {
            return "UTF-8";
        }

        @Override
        public String getContentType() {
            return reply.header("Content-Type");
        }

        @Override
        public long contentLength() {
            return -1;
        }

        @Override
        @SuppressWarnings("deprecation") // The interface still asks for it.
        public int getContentLength() {
            return -1;
        }

        @Override
        public InputStream getInputStream() {
            return reply.body();
        }
    }
}
