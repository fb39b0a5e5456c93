package dev.orrery.gpu.matrix;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.orrery.gpu.number.FloatFormat;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;

/** A safetensors file: the length of a JSON header, the header, and then little-endian arrays. */
public final class Safetensors {
    private static final int MOST_HEADER_BYTES = 16 << 20;

    /** As NumPy spells them, but for bf16, which it lacks. */
    private static final Map<String, String> TYPES = Map.of(
            "F64", "f8", "F32", "f4", "F16", "f2", "BF16", "b2", "I64", "i8", "I32", "i4", "I16", "i2", "I8", "i1",
            "U8", "u1");

    private final InputFile file;
    private final JsonNode header;
    private final long start;

    public Safetensors(InputFile file) {
        this.file = file;
        try (InputStream in = file.open()) {
            long length = Npy.take(in, Long.BYTES).getLong();
            if (length < 2 || length > MOST_HEADER_BYTES) {
                throw bad(
                        "this is not a safetensors file. For a PyTorch model, save its state_dict with safetensors.torch.save_file.");
            }
            header = new ObjectMapper().readTree(Npy.take(in, (int) length).array());
            start = Long.BYTES + length;
        } catch (JsonProcessingException e) {
            throw bad("the header is damaged. Save the file again.").causedBy(e);
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    public Tensor read(String name) {
        List<String> names = header.properties().stream()
                .filter(each -> each.getValue().has("dtype"))
                .map(Map.Entry::getKey)
                .toList();
        List<String> alike = names.stream().filter(name::equalsIgnoreCase).toList();
        if (!alike.contains(name) && alike.size() != 1) {
            throw Names.unknown("tensor", name, names);
        }
        JsonNode entry = header.get(alike.contains(name) ? name : alike.get(0));
        String type = TYPES.get(entry.get("dtype").asText());
        if (type == null) {
            throw bad(name + " has the type " + entry.get("dtype").asText() + ", which is not read. Save it as F32.");
        }
        List<Long> shape =
                entry.path("shape").valueStream().map(JsonNode::asLong).toList();
        double[] values = Tensor.room(name, shape);
        int width = type.charAt(1) - '0';
        long from = entry.path("data_offsets").path(0).asLong(-1);
        if (from < 0 || entry.path("data_offsets").path(1).asLong() - from != (long) width * values.length) {
            throw bad("the offsets of " + name + " do not fit its shape. Save the file again.");
        }
        try (InputStream in = file.open()) {
            IOUtils.skipFully(in, start);
            IOUtils.skipFully(in, from);
            for (int i = 0; i < values.length; ) {
                for (ByteBuffer block = Npy.take(in, Math.min(values.length - i, 8192) * width);
                        block.hasRemaining();
                        i++) {
                    values[i] = type.equals("b2") ? FloatFormat.BF16.decode(block.getChar()) : Npy.next(block, type);
                }
            }
        } catch (IOException e) {
            throw file.unreadable(e);
        }
        return new Tensor(name, shape.stream().map(Long::intValue).toList(), values);
    }

    private Problem bad(String message) {
        return Problem.badInput("BAD_TENSOR", file.name() + ": " + message);
    }
}
