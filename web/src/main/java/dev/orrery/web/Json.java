package dev.orrery.web;

import com.google.common.io.BaseEncoding;
import com.google.protobuf.Any;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import com.google.protobuf.util.JsonFormat;
import com.google.protobuf.util.Structs;
import com.google.protobuf.util.Values;
import com.google.rpc.Code;
import com.google.rpc.ErrorInfo;
import com.google.rpc.Status;
import dev.orrery.model.problem.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Messages in protobuf's JSON mapping, and errors as the Connect protocol writes them. */
final class Json {
    /** What gRPC takes in one message. */
    private static final int LARGEST_MESSAGE = 4 << 20;
    /** Bytes swell by a third in base64, and text by its escapes. */
    private static final int LARGEST_TEXT = 2 * LARGEST_MESSAGE;

    private final JsonFormat.Parser parser;
    private final JsonFormat.Printer printer;

    /** An {@code Any} may hold these types, or any other in their files and those files' imports. */
    Json(List<Descriptor> types) {
        JsonFormat.TypeRegistry registry = JsonFormat.TypeRegistry.newBuilder()
                .add(types)
                .add(ErrorInfo.getDescriptor())
                .build();
        parser = JsonFormat.parser().usingTypeRegistry(registry);
        printer = JsonFormat.printer()
                .usingTypeRegistry(registry)
                .omittingInsignificantWhitespace()
                .alwaysPrintFieldsWithNoPresence();
    }

    Message read(InputStream in, Message prototype) throws IOException {
        byte[] text = in.readNBytes(LARGEST_TEXT + 1);
        Message.Builder message = prototype.newBuilderForType();
        try {
            if (text.length > 0 && text.length <= LARGEST_TEXT) {
                parser.merge(new String(text, StandardCharsets.UTF_8), message);
            }
        } catch (InvalidProtocolBufferException e) {
            throw Problem.badInput(
                            "BAD_JSON",
                            "The body is not a "
                                    + prototype.getDescriptorForType().getName() + " in JSON: " + e.getMessage())
                    .causedBy(e);
        }
        Message request = message.build();
        if (text.length > LARGEST_TEXT || request.getSerializedSize() > LARGEST_MESSAGE) {
            throw Problem.overLimit(
                    "OVER_LIMIT", "A message may hold 4 MiB. Compress its files with gzip, or use an upload.");
        }
        return request;
    }

    String write(Message message) throws IOException {
        return printer.print(message);
    }

    Struct errorOf(Status status) throws IOException {
        List<Value> details = new ArrayList<>();
        for (Any detail : status.getDetailsList()) {
            Struct.Builder readable = Struct.newBuilder();
            parser.merge(write(detail), readable);
            details.add(Values.of(Structs.of(
                    "type",
                    Values.of(detail.getTypeUrl().replaceFirst(".*/", "")),
                    "value",
                    Values.of(BaseEncoding.base64()
                            .omitPadding()
                            .encode(detail.getValue().toByteArray())),
                    "debug",
                    Values.of(readable.removeFields("@type").build()))));
        }
        Code code = Code.forNumber(status.getCode());
        return Structs.of(
                "code",
                Values.of(code == Code.CANCELLED ? "canceled" : code.name().toLowerCase(Locale.ROOT)),
                "message",
                Values.of(status.getMessage()),
                "details",
                Values.of(details));
    }

    static int httpStatusOf(Status status) {
        return switch (Code.forNumber(status.getCode())) {
            case INVALID_ARGUMENT, FAILED_PRECONDITION, OUT_OF_RANGE -> 400;
            case UNAUTHENTICATED -> 401;
            case PERMISSION_DENIED -> 403;
            case NOT_FOUND -> 404;
            case ALREADY_EXISTS, ABORTED -> 409;
            case RESOURCE_EXHAUSTED -> 429;
            case CANCELLED -> 499;
            case UNIMPLEMENTED -> 501;
            case UNAVAILABLE -> 503;
            case DEADLINE_EXCEEDED -> 504;
            default -> 500;
        };
    }
}
