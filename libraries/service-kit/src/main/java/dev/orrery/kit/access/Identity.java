package dev.orrery.kit.access;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.ServerCredentials;
import io.grpc.TlsChannelCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.shaded.io.netty.handler.ssl.JdkSslContext;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContext;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslContextBuilder;
import io.grpc.netty.shaded.io.netty.handler.ssl.SslProvider;
import io.grpc.util.CertificateUtils;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say who this process is, and whom it trusts. */
public final class Identity {
    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            order = 910,
            description = "Send the bearer token in this file to servers.")
    private @Nullable Path tokenFile;

    @Option(
            names = "--ca",
            paramLabel = "FILE",
            order = 911,
            description = "Call servers over TLS, trusting this PEM authority, or the JDK's if it is \"system\".")
    private @Nullable Path authority;

    @Option(names = "--cert", paramLabel = "FILE", order = 912, description = "This process's own PEM certificate.")
    private @Nullable Path certificate;

    @Option(names = "--key", paramLabel = "FILE", order = 913, description = "Its private key, in PKCS #8.")
    private @Nullable Path key;

    /** The {@code authorization} header to send, if any. */
    public Optional<String> authorization() {
        return Optional.ofNullable(tokenFile).map(Tokens::headerFrom);
    }

    public Stream<Path> files() {
        return Stream.of(tokenFile, authority, certificate, key).filter(Objects::nonNull);
    }

    public boolean callsOverTls() {
        return authority != null;
    }

    public boolean servesOverTls() {
        return certificate != null || key != null;
    }

    public ChannelCredentials asClient() {
        if (authority == null) {
            return InsecureChannelCredentials.create();
        }
        try {
            TlsChannelCredentials.Builder tls = TlsChannelCredentials.newBuilder();
            if (!authority.toString().equals("system")) {
                tls.trustManager(pem(authority));
            }
            return (servesOverTls() ? tls.keyManager(pem(certificate), pem(key)) : tls).build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** For Temporal's client, which takes no credentials. Without an authority of its own it trusts ours. */
    public SslContext asNettyClient(@Nullable Path ownAuthority) {
        Path trusted = ownAuthority == null ? authority : ownAuthority;
        try {
            SslContextBuilder tls = GrpcSslContexts.forClient();
            if (trusted != null && !trusted.toString().equals("system")) {
                tls.trustManager(pem(trusted));
            }
            return (servesOverTls() ? tls.keyManager(pem(certificate), pem(key)) : tls).build();
        } catch (IOException | IllegalArgumentException e) {
            throw Problem.badInput("BAD_TLS", e.getMessage() + " Check --temporal-ca, --cert and --key.")
                    .causedBy(e);
        }
    }

    /** With an authority for clients, each must show a certificate from it. */
    public ServerCredentials asServer(@Nullable Path clientAuthority) throws IOException {
        if (!servesOverTls() && clientAuthority == null) {
            return InsecureServerCredentials.create();
        }
        TlsServerCredentials.Builder tls = TlsServerCredentials.newBuilder().keyManager(pem(certificate), pem(key));
        if (clientAuthority != null) {
            tls.trustManager(pem(clientAuthority)).clientAuth(TlsServerCredentials.ClientAuth.REQUIRE);
        }
        return tls.build();
    }

    /** The same as {@link #asServer}, for the JDK's HTTPS server. */
    public HttpsConfigurator asWebServer(@Nullable Path clientAuthority) throws IOException {
        SslContextBuilder tls =
                SslContextBuilder.forServer(pem(certificate), pem(key)).sslProvider(SslProvider.JDK);
        if (clientAuthority != null) {
            tls.trustManager(pem(clientAuthority));
        }
        return new HttpsConfigurator(((JdkSslContext) tls.build()).context()) {
            @Override
            public void configure(HttpsParameters connection) {
                SSLParameters parameters = getSSLContext().getDefaultSSLParameters();
                parameters.setNeedClientAuth(clientAuthority != null);
                connection.setSSLParameters(parameters);
            }
        };
    }

    /** The host names that this process's certificate is for. */
    public List<String> hostNames() {
        try {
            Collection<List<?>> names =
                    CertificateUtils.getX509Certificates(pem(certificate))[0].getSubjectAlternativeNames();
            return Stream.ofNullable(names)
                    .flatMap(Collection::stream)
                    .map(name -> String.valueOf(name.get(1)))
                    .toList();
        } catch (CertificateException e) {
            throw Problem.badInput("BAD_TLS", certificate + ": " + e.getMessage() + ".")
                    .causedBy(e);
        }
    }

    private static InputStream pem(@Nullable Path file) {
        if (file == null) {
            throw Problem.badInput("BAD_TLS", "TLS needs both --cert and --key.");
        }
        String text = InputFile.of(file).text();
        if (!text.contains("-----BEGIN ")) {
            throw Problem.badInput("BAD_TLS", file + ": this is not a PEM file.");
        }
        return new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
    }
}
