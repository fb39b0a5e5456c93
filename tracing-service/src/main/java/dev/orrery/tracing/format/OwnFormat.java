package dev.orrery.tracing.format;

import com.google.common.io.ByteStreams;
import dev.orrery.kit.transfer.Spool;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.tracing.log.Run;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import java.util.zip.GZIPOutputStream;

/** A trace as it is stored, in gzip: the one format that holds picoseconds, twins and a simulator's findings. */
public final class OwnFormat implements TraceReader, TraceWriter {
    /** The CRC-32 of any bytes that end with their own. */
    private static final long CRC_RESIDUE = 0x2144DF1C;

    @Override
    public String name() {
        return "orrery";
    }

    @Override
    public boolean recognises(List<InputFile> files) {
        return files.size() == 1 && Run.isStored(files.get(0).head(32));
    }

    @Override
    public Run read(List<InputFile> files, Spool spool, Warnings warnings, Progress progress) {
        InputFile file = files.get(0);
        // The checksum comes last, and nothing is parsed before it has held.
        try (CheckedInputStream whole = new CheckedInputStream(file.open(), new CRC32());
                InputStream in = file.open()) {
            long size = whole.transferTo(OutputStream.nullOutputStream());
            if (whole.getChecksum().getValue() != CRC_RESIDUE) {
                throw Problem.badInput(
                        "DAMAGED_TRACE", file.name() + ": the trace fails its checksum. Copy or write it again.");
            }
            return Run.read(ByteStreams.limit(in, size - Integer.BYTES), spool);
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    @Override
    public void write(Job job) throws IOException {
        try (CheckedOutputStream out = new CheckedOutputStream(
                new GZIPOutputStream(job.files().create(job.base() + ".trace"), 1 << 16), new CRC32())) {
            job.run().writeTo(out);
            // Gzip's own checksum is lost when a browser or a user unpacks the file.
            out.write(ByteBuffer.allocate(Integer.BYTES)
                    .putInt(Integer.reverseBytes((int) out.getChecksum().getValue()))
                    .array());
        }
    }
}
