package dev.orrery.kit.storage;

import com.google.common.base.Throwables;
import dev.orrery.kit.call.Outage;
import dev.orrery.kit.call.Statuses;
import dev.orrery.model.problem.Problem;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.BucketAlreadyExistsException;
import software.amazon.awssdk.services.s3.model.BucketAlreadyOwnedByYouException;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Blobs as the objects under one prefix of an S3 bucket. It uses the keys that it is given, and looks for no others. */
final class S3Blobs implements Blobs {
    private static final Duration SILENCE = Duration.ofSeconds(20);
    private static final Duration DELETION = Duration.ofSeconds(5);
    /** Writing to a socket has no timeout, so an upload that is slower than this counts as stuck. */
    private static final long LEAST_BYTES_A_SECOND = 256 << 10;

    private final S3Client s3;
    private final String address;
    private final String bucket;
    private final String prefix;

    /** The address is {@code https://HOST/BUCKET}, and may go on with a prefix. A missing bucket is made. */
    S3Blobs(String address, String region, AwsCredentialsProvider keys, String service) {
        Matcher parts = java.util.regex.Pattern.compile("(https?://[\\w.:-]+)/([\\w.-]+)((?:/[\\w.-]+)*)/?")
                .matcher(address);
        if (!parts.matches()) {
            throw Problem.badInput(
                    "BAD_STORAGE", "ORRERY_S3 is not like https://HOST/BUCKET or https://HOST/BUCKET/PREFIX.");
        }
        this.address = address;
        bucket = parts.group(2);
        prefix = (parts.group(3) + "/" + service + "/").substring(1);
        s3 = S3Client.builder()
                .endpointOverride(URI.create(parts.group(1)))
                .region(Region.of(region))
                .forcePathStyle(true)
                .credentialsProvider(keys)
                // Content has our own checksum, and not every S3 server takes the newer trailing ones.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .httpClientBuilder(UrlConnectionHttpClient.builder().socketTimeout(SILENCE))
                // The SDK counts attempts, not time, and sleeps through a cancellation.
                .overrideConfiguration(settings -> settings.retryStrategy(AwsRetryStrategy.doNotRetry()))
                .build();
        try {
            call(Retries.AT_START, "s3:ListBucket", () -> look(prefix));
        } catch (Problem problem) {
            if (!(problem.getCause() instanceof NoSuchBucketException)) {
                throw problem;
            }
            call(Retries.AT_START, "s3:CreateBucket", this::makeBucket);
        }
    }

    @Override
    public Path stage() throws IOException {
        return Files.createTempFile("orrery", ".staged");
    }

    @Override
    public void put(String digest, Path staged) throws IOException {
        Duration longest = SILENCE.plusSeconds(Files.size(staged) / LEAST_BYTES_A_SECOND);
        call(
                Retries.PATIENCE,
                "s3:PutObject",
                () -> s3.putObject(
                        put -> put.bucket(bucket)
                                .key(prefix + digest)
                                .overrideConfiguration(settings -> settings.apiCallTimeout(longest)),
                        staged));
    }

    @Override
    public Optional<InputStream> open(String digest) {
        return call(Retries.PATIENCE, "s3:GetObject", () -> {
            try {
                return Optional.of(new Download(digest));
            } catch (NoSuchKeyException e) {
                return Optional.empty();
            } catch (S3Exception e) {
                // To a key that may list only its prefix, S3 denies an object that is not there.
                if (e.statusCode() == 403 && look(prefix + digest).contents().isEmpty()) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }

    @Override
    public void delete(String digest) {
        call(
                Duration.ZERO,
                "s3:DeleteObject",
                () -> s3.deleteObject(delete -> delete.bucket(bucket)
                        .key(prefix + digest)
                        .overrideConfiguration(settings -> settings.apiCallTimeout(DELETION))));
    }

    @Override
    public List<String> survey() {
        return call(
                Retries.PATIENCE,
                "s3:ListBucket",
                () -> s3.listObjectsV2Paginator(list -> list.bucket(bucket).prefix(prefix)).contents().stream()
                        .map(object -> object.key().substring(prefix.length()))
                        .filter(Blobs::isDigest)
                        .toList());
    }

    @Override
    public void close() {
        s3.close();
    }

    /** Unlike HeadBucket, this is allowed to a key that is limited to the prefix. */
    private ListObjectsV2Response look(String start) {
        return s3.listObjectsV2(list -> list.bucket(bucket).prefix(start).maxKeys(1));
    }

    private Object makeBucket() {
        try {
            return s3.createBucket(create -> create.bucket(bucket));
        } catch (BucketAlreadyExistsException | BucketAlreadyOwnedByYouException madeMeanwhile) {
            return madeMeanwhile;
        }
    }

    /** The action is the permission that the request needs. */
    private <T> T call(Duration patience, String action, Supplier<T> request) {
        return Retries.of(patience, problem -> problem.reason().equals(Outage.BLOB_STORE), () -> {
            try {
                return request.get();
            } catch (SdkException | UncheckedIOException e) {
                throw explain(e, action).causedBy(e);
            }
        });
    }

    private Problem explain(RuntimeException failure, String action) {
        String place = "The S3 store at " + address;
        if (!(failure instanceof S3Exception answer)) {
            return outage(place + " does not answer: "
                    + Throwables.getRootCause(failure).getMessage() + ".");
        }
        String code = String.valueOf(answer.awsErrorDetails().errorCode());
        String said = " (HTTP " + answer.statusCode() + (code.equals("null") ? "" : ", " + code) + ").";
        if (answer.statusCode() == 507 || code.contains("QuotaExceeded")) {
            return Statuses.diskFull(place + " refused to write" + said);
        }
        if (code.matches("ExpiredToken|InvalidToken|TokenRefreshRequired|InvalidAccessKeyId|SignatureDoesNotMatch")) {
            return Problem.forbidden(
                    "STORAGE_PERMISSION",
                    place + " refused the credentials" + said
                            + " Correct or renew AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN.");
        }
        if (answer.statusCode() == 401 || answer.statusCode() == 403) {
            return Problem.forbidden(
                    "STORAGE_PERMISSION",
                    place + " denied permission" + said + " Grant the key " + action + " for " + bucket + "/" + prefix
                            + "*.");
        }
        return answer.statusCode() >= 500 || answer.isThrottlingException() || code.equals("RequestTimeout")
                ? outage(place + " failed" + said)
                : Problem.unavailable(
                        "BLOB_STORE_ERROR", place + " refused " + action + said + " Check ORRERY_S3 and AWS_REGION.");
    }

    private static Problem outage(String what) {
        return Problem.unavailable(Outage.BLOB_STORE, what + " Nothing stored is lost; try again.");
    }

    /** An object's bytes. After a broken connection it asks for the rest, so that a cut is not taken for damage. */
    private final class Download extends InputStream {
        private final GetObjectRequest whole;
        private final long size;
        private ResponseInputStream<GetObjectResponse> body;
        private long position;
        private boolean broken;

        Download(String digest) {
            whole = GetObjectRequest.builder()
                    .bucket(bucket)
                    .key(prefix + digest)
                    .build();
            body = s3.getObject(whole);
            size = Objects.requireNonNullElse(body.response().contentLength(), Long.MAX_VALUE);
        }

        @Override
        public int read() {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) {
            return call(Retries.PATIENCE, "s3:GetObject", () -> {
                if (broken) {
                    body = s3.getObject(
                            whole.toBuilder().range("bytes=" + position + "-").build());
                    broken = false;
                }
                try {
                    int count = body.read(bytes, offset, length);
                    if (count < 0 && position < size) {
                        throw new EOFException("the connection closed in the middle of a blob");
                    }
                    position += Math.max(0, count);
                    return count;
                } catch (IOException e) {
                    body.abort();
                    broken = true;
                    throw new UncheckedIOException(e);
                }
            });
        }

        @Override
        public void close() throws IOException {
            body.close();
        }
    }
}
