package dev.orrery.kit.storage;

import dev.orrery.model.problem.Problem;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSupplier;

/** The S3 credentials that the environment names. No others are looked for. */
final class S3Keys {
    private S3Keys() {}

    static AwsCredentialsProvider of(Map<String, String> environment, UnaryOperator<String> needed) {
        String file = environment.get("AWS_SHARED_CREDENTIALS_FILE");
        if (file != null && !environment.containsKey("AWS_ACCESS_KEY_ID")) {
            return renewedIn(Path.of(file), environment.getOrDefault("AWS_PROFILE", "default"));
        }
        String id = needed.apply("AWS_ACCESS_KEY_ID");
        String secret = needed.apply("AWS_SECRET_ACCESS_KEY");
        String token = environment.getOrDefault("AWS_SESSION_TOKEN", "");
        return StaticCredentialsProvider.create(
                token.isEmpty()
                        ? AwsBasicCredentials.create(id, secret)
                        : AwsSessionCredentials.create(id, secret, token));
    }

    /** Temporary credentials expire sooner than a server ends, so the file is read again when it changes. */
    private static AwsCredentialsProvider renewedIn(Path file, String profile) {
        try {
            AwsCredentialsProvider keys = ProfileCredentialsProvider.builder()
                    .profileFile(ProfileFileSupplier.reloadWhenModified(file, ProfileFile.Type.CREDENTIALS))
                    .profileName(profile)
                    .build();
            var unused = keys.resolveCredentials();
            return keys;
        } catch (RuntimeException e) {
            throw Problem.badInput(
                            "BAD_STORAGE",
                            file + " gives no keys for the profile \"" + profile
                                    + "\". Correct AWS_SHARED_CREDENTIALS_FILE or AWS_PROFILE.")
                    .causedBy(e);
        }
    }
}
