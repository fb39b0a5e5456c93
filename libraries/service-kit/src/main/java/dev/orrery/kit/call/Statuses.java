package dev.orrery.kit.call;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.Code;
import com.google.rpc.ErrorInfo;
import com.google.rpc.Status;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Problem.Kind;
import io.grpc.StatusException;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.util.Arrays;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** The one error model: a {@link Problem} travels as a status code, a sentence and an {@code ErrorInfo}. */
public final class Statuses {
    public static final String DISK_FULL = "DISK_FULL";

    private static final String DOMAIN = "orrery.dev";
    /** A status travels in trailers, twice, and gRPC refuses trailers over 8 KiB. */
    private static final int LONGEST_MESSAGE = 1800;

    private Statuses() {}

    public static Status of(Throwable failure) {
        Problem problem = problemOf(failure);
        ErrorInfo.Builder info = ErrorInfo.newBuilder().setDomain(DOMAIN).setReason(problem.reason());
        problem.metadata().forEach((key, value) -> info.putMetadata(key, shorten(value, 200)));
        return Status.newBuilder()
                .setCode(codeOf(problem.kind()).getNumber())
                .setMessage(shorten(problem.message(), LONGEST_MESSAGE))
                .addDetails(Any.pack(info.build()))
                .build();
    }

    public static StatusRuntimeException exceptionOf(Throwable failure) {
        return StatusProto.toStatusRuntimeException(of(failure));
    }

    /** Any failure as a problem. One that nobody foresaw is logged with its stack, at debug level. */
    public static Problem problemOf(Throwable failure) {
        if (failure instanceof Problem problem) {
            return problem;
        }
        if (failure instanceof StatusRuntimeException || failure instanceof StatusException) {
            Status status = StatusProto.fromThrowable(failure);
            if (status != null) {
                return problemOf(status);
            }
        }
        if (failure instanceof OutOfMemoryError) {
            return Problem.overLimit(
                    "OUT_OF_MEMORY",
                    "The job does not fit in " + (Runtime.getRuntime().maxMemory() >> 20)
                            + " MiB of memory. Raise it where the service runs, as in ORRERY_JAVA_OPTS=-Xmx16g.");
        }
        if (failure instanceof IOException || failure instanceof UncheckedIOException) {
            Throwable cause = failure.getCause() == null ? failure : failure.getCause();
            return cause instanceof Problem problem ? problem : problemOfFile(cause);
        }
        LoggerFactory.getLogger(Statuses.class).debug("Unforeseen failure", failure);
        String where = Arrays.stream(failure.getStackTrace())
                .filter(frame -> frame.getClassName().startsWith("dev.orrery"))
                .findFirst()
                .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
                .orElse("");
        return new Problem(Kind.INTERNAL, "INTERNAL", "A fault in Orrery: " + failure + where + ". Please report it.");
    }

    public static Problem problemOf(Status status) {
        Code code = Code.forNumber(status.getCode());
        Kind kind = code == Code.DEADLINE_EXCEEDED
                ? Kind.CANCELLED
                : Arrays.stream(Kind.values())
                        .filter(each -> codeOf(each) == code)
                        .findFirst()
                        .orElse(Kind.INTERNAL);
        ErrorInfo info = infoOf(status);
        Problem problem = new Problem(
                kind, info.getReason().isEmpty() ? String.valueOf(code) : info.getReason(), status.getMessage());
        info.getMetadataMap().forEach(problem::with);
        return problem;
    }

    /** Runs work where no {@link IOException} may be thrown, such as parsing a message in a lambda. */
    public static <T> T unchecked(Calls.Answer<T> work) {
        try {
            return work.get();
        } catch (IOException failure) {
            throw problemOf(failure);
        }
    }

    /** Empty if the work finds nothing under the name that it asks for, here or in another service. */
    public static <T> Optional<T> ifFound(Calls.Answer<T> work) {
        try {
            return Optional.of(unchecked(work));
        } catch (StatusRuntimeException | Problem failure) {
            if (problemOf(failure).kind() == Kind.NOT_FOUND) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    public static Problem diskFull(String what) {
        return Problem.unavailable(
                DISK_FULL,
                what + " The disk is full. Nothing stored is lost; delete what is not needed, or give it more room.");
    }

    /** Java gives the system's error only as text. */
    private static Problem problemOfFile(Throwable cause) {
        String said = String.valueOf(cause.getMessage());
        if (said.contains("No space left") || said.contains("quota exceeded")) {
            return diskFull("Writing failed: " + said + ".");
        }
        if (cause instanceof AccessDeniedException || said.matches(".*(Permission denied|Read-only file system).*")) {
            return Problem.forbidden(
                    "STORAGE_PERMISSION",
                    "No permission for " + said + ". Let this user read and write it, or choose another place.");
        }
        return Problem.unavailable("IO_FAILURE", "Reading or writing failed: " + cause + ".");
    }

    private static ErrorInfo infoOf(Status status) {
        for (Any detail : status.getDetailsList()) {
            if (detail.is(ErrorInfo.class)) {
                try {
                    return detail.unpack(ErrorInfo.class);
                } catch (InvalidProtocolBufferException e) {
                    break; // The code and the sentence still stand.
                }
            }
        }
        return ErrorInfo.getDefaultInstance();
    }

    private static Code codeOf(Kind kind) {
        return switch (kind) {
            case BAD_INPUT -> Code.INVALID_ARGUMENT;
            case NOT_FOUND -> Code.NOT_FOUND;
            case ALREADY_EXISTS -> Code.ALREADY_EXISTS;
            case OVER_LIMIT -> Code.RESOURCE_EXHAUSTED;
            case DEADLOCK -> Code.FAILED_PRECONDITION;
            case CANCELLED -> Code.CANCELLED;
            case UNAVAILABLE -> Code.UNAVAILABLE;
            case UNAUTHENTICATED -> Code.UNAUTHENTICATED;
            case FORBIDDEN -> Code.PERMISSION_DENIED;
            case DAMAGED -> Code.DATA_LOSS;
            case INTERNAL -> Code.INTERNAL;
        };
    }

    /** Cuts the middle, as the place comes first and the remedy last. Text beyond ASCII swells on the wire. */
    private static String shorten(String text, int most) {
        int half = (text.chars().filter(c -> c < 10 || c > 126).count() > 100 ? most / 8 : most) / 2;
        return text.length() <= 2 * half
                ? text
                : text.substring(0, half) + " ... " + text.substring(text.length() - half);
    }
}
