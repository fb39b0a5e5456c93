package dev.orrery.web;

import com.google.common.net.PercentEscaper;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.type.v1.FileChunk;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.IOUtils;

/** Sends the files in a stream of responses: one as it is, and several as a zip. They are whole before a byte goes. */
final class Download {
    static final String FILE = "application/octet-stream";

    private static final PercentEscaper ESCAPER = new PercentEscaper("-._", false);

    private record Start(String name, long offset) {}

    private Download() {}

    static boolean holdsFiles(Message prototype) {
        return prototype.getDescriptorForType().findFieldByName("chunk") != null;
    }

    static void send(Reply reply, Json json, Message prototype, BlockingCall call) throws IOException {
        if (!holdsFiles(prototype)) {
            throw Problem.badInput("NO_FILES", "This RPC sends no files. Accept " + Reply.JSON + ".");
        }
        FieldDescriptor field = prototype.getDescriptorForType().findFieldByName("chunk");
        Message.Builder rest = prototype.newBuilderForType();
        List<Start> files = new ArrayList<>();
        try (FileChannel spool = FileChannel.open(
                Files.createTempFile("orrery-download", ""),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            for (Message part; (part = call.next()) != null; ) {
                FileChunk chunk = (FileChunk) part.getField(field);
                if (!chunk.getName().isEmpty()) {
                    files.add(new Start(chunk.getName(), spool.position()));
                }
                keep(chunk, spool);
                rest.mergeFrom(part).clearField(field);
            }
            long size = spool.position();
            boolean one = files.size() == 1;
            reply.set("Orrery-Response", ESCAPER.escape(json.write(rest.build())));
            reply.set(
                    "Content-Disposition",
                    "attachment; filename*=UTF-8''"
                            + ESCAPER.escape(one ? files.get(0).name() : "files.zip"));
            InputStream in = Channels.newInputStream(spool.position(0));
            if (one) {
                in.transferTo(reply.begin(200, FILE, size));
            } else {
                zip(in, files, size, reply.begin(200, "application/zip", 0));
            }
        }
    }

    /** A full disk here is an answer to give, where any other failure to write means that the client has gone. */
    private static void keep(FileChunk chunk, FileChannel spool) {
        try {
            ReceivedFiles.contentOf(chunk).writeTo(Channels.newOutputStream(spool));
        } catch (IOException e) {
            throw Statuses.problemOf(e);
        }
    }

    private static void zip(InputStream in, List<Start> files, long size, OutputStream out) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(out))) {
            for (int i = 0; i < files.size(); i++) {
                long end = i + 1 < files.size() ? files.get(i + 1).offset() : size;
                zip.putNextEntry(new ZipEntry(files.get(i).name()));
                IOUtils.copyLarge(in, zip, 0, end - files.get(i).offset());
            }
        }
    }
}
