package dev.orrery.cli.operator;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.orrery.cli.Main;
import dev.orrery.cli.Orrery;
import dev.orrery.kit.hosting.Address;
import dev.orrery.testkit.Programs;
import dev.orrery.testkit.ServiceProcess;
import dev.orrery.testkit.TemporalServer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLServerSocket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("outside")
class WorkerTest {
    private static final String PASSWORD = "only-for-tests";

    @TempDir
    Path folder;

    /** Temporal's development server has no TLS, so a forwarder in front of it ends that. */
    @Test
    void aWorkerReachesTemporalOverTlsAndIsHealthyWhileThatAnswers() throws Exception {
        Manifests secrets = new Manifests(folder);
        String health = "127.0.0.1:" + Programs.freePort();
        List<String> check =
                Programs.words(Programs.find("grpcurl"), "-plaintext", health, "grpc.health.v1.Health/Check");
        try (TemporalServer temporal = new TemporalServer(folder);
                Forwarder tls = new Forwarder(
                        listenerOf(secrets),
                        "127.0.0.1",
                        Address.parse(temporal.address).port())) {
            List<String> untrusting =
                    Programs.words("--temporal", "tls://" + tls.address, "--data", folder.resolve("data"));
            List<String> trusting = Programs.words(untrusting, "--temporal-ca", secrets.secret("ca.crt"));
            List<String> campaign = List.of("gpu", "campaign", "--shape", "16x16x16", "--sample", "10");
            Orrery refused = run(Programs.words(campaign, untrusting).toArray());
            assertThat(refused.status()).isEqualTo(1);
            assertThat(refused.err()).contains("certification path", "--temporal-ca");
            try (ServiceProcess worker = new ServiceProcess(
                    Main.class, folder.resolve("log"), "worker", trusting, "--devices=1", "--health-listen", health)) {
                assertThat(json(Programs.words(campaign, trusting).toArray())
                                .get("fault_count")
                                .asInt())
                        .isEqualTo(10);
                assertThat(Pages.metricsOf(worker))
                        .contains("orrery_worker_tasks_total{status_code=\"OK\"}", "orrery_worker_devices 1");
                worker.await(() -> Programs.run(check).contains("\"SERVING\""));
                temporal.signal("KILL");
                worker.await(() -> Programs.run(check).contains("NOT_SERVING"));
            }
        }
    }

    private ServerSocket listenerOf(Manifests secrets) throws Exception {
        Path store = folder.resolve("keys.p12");
        Programs.run(
                "openssl",
                "pkcs12",
                "-export",
                "-in",
                secrets.secret("tls.crt"),
                "-inkey",
                secrets.secret("tls.key"),
                "-out",
                store,
                "-passout",
                "pass:" + PASSWORD);
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        SSLServerSocket listener = (SSLServerSocket)
                tls.getServerSocketFactory().createServerSocket(0, 50, InetAddress.getLoopbackAddress());
        SSLParameters parameters = listener.getSSLParameters();
        parameters.setApplicationProtocols(new String[] {"h2"});
        listener.setSSLParameters(parameters);
        return listener;
    }
}
