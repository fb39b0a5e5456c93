package dev.orrery.cli.operator;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.Orrery.refusal;
import static dev.orrery.cli.Orrery.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.orrery.cli.Orrery;
import dev.orrery.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Slips and damage around a data folder, which starts with the workloads "first" and "second". */
class BackupTest {
    @TempDir
    Path folder;

    private Path data;
    private Path backup;
    private Path firstBlob;

    @BeforeEach
    void store() throws IOException {
        data = folder.resolve("data");
        backup = folder.resolve("backup");
        put("first", 1, data);
        try (Stream<Path> blobs = Files.list(data.resolve("graph/blobs"))) {
            firstBlob =
                    blobs.filter(blob -> !blob.endsWith(".stamp")).findFirst().orElseThrow();
        }
        put("second", 2, data);
    }

    @Test
    void whatIsSoundIsCopiedAndWhatIsNotIsNamedBothWays() throws IOException {
        json("predict", "first", "--machine", "dgx-h100", "--trace-name", "t", "--data", data);
        Files.writeString(firstBlob, "damaged");
        assertPartial(run("backup", backup, "--data", data), "workloads/first");
        Path restored = folder.resolve("restored");
        assertPartial(run("restore", backup, "--data", restored), "workloads/first");
        assertThat(seconds("second", restored)).isEqualTo(2);
        assertThat(json("trace", "list", "--data", restored).get("traces")).hasSize(1);
    }

    @Test
    void aBackupKeepsItsSoundCopyOfWhatIsDamagedSinceAndMendsIt() throws IOException {
        assertThat(run("backup", backup, "--data", data).status()).isZero();
        Files.delete(firstBlob);
        assertPartial(run("backup", backup, "--data", data), "workloads/first");
        assertThat(run("restore", backup, "--data", data))
                .extracting(Orrery::status, Orrery::err)
                .containsExactly(0, "");
        assertThat(seconds("first", data)).isEqualTo(1);
    }

    @Test
    void aBackupThatWasCutShortOrHasLostAPartIsNotWhole() throws Exception {
        // A file in the place of its store stops the backup at the last service.
        Files.createFile(data.resolve("tracing"));
        assertThat(run("backup", backup, "--data", data).status()).isEqualTo(1);
        Files.delete(data.resolve("tracing"));
        assertPartial(restore(), "did not finish");

        assertThat(run("backup", backup, "--data", data).status()).isZero();
        Programs.run("rm", "-r", backup.resolve("gpu"), backup.resolve("simulator/catalogue.db"));
        Files.write(backup.resolve("graph/catalogue.db"), new byte[0]);
        assertPartial(restore(), "nothing of the gpu", "simulator is missing", "graph is not the one");
    }

    @Test
    void aLostCatalogueIsNoEmptyStoreAndCostsNoBlob() throws IOException {
        Path saved = Files.move(data.resolve("graph/catalogue.db"), folder.resolve("saved"));
        assertPartial(run("backup", backup, "--data", data), "is not the one");
        put("again", 1, data);
        json("graph", "delete", "again", "--data", data);
        Files.delete(data.resolve("graph/catalogue.db"));
        Files.move(saved, data.resolve("graph/catalogue.db"));
        assertThat(seconds("first", data)).isEqualTo(1);
    }

    @Test
    void aBackupReplacesNoLiveData() throws IOException {
        Path other = folder.resolve("other");
        put("first", 3, other);
        assertThat(run("backup", backup, "--data", other).status()).isZero();
        put("first", 4, backup);
        for (Path target : List.of(data, backup, other, folder, data.resolve("graph/blobs/new"))) {
            assertThat(refusal("backup", target, "--data", other)).contains(target.toString());
        }
        assertThat(List.of(seconds("first", data), seconds("first", backup))).containsExactly(1.0, 4.0);
    }

    @Test
    void restoringLeavesABackupOfReleaseOneAsItWas() throws Exception {
        Path released = project("cli/src/test/resources/released/data-1");
        Programs.run("cp", "-r", released, backup);
        Orrery restore = restore();
        assertThat(restore.status()).as(restore.err()).isZero();
        assertThat(restore.out()).contains("graph: 1 resource", "tracing: 1 resource");
        assertThat(restore.err()).contains("no record");
        Programs.run("diff", "-r", released, backup);
    }

    @Test
    void aMistypedDataFolderIsAnErrorAndIsNotMade() {
        Path typo = folder.resolve("dtaa");
        for (String command : List.of(
                "graph list",
                "graph stats first",
                "graph check first",
                "graph delete first",
                "graph get first " + folder.resolve("w.pb"),
                "predict first --machine dgx-h100",
                "translate first " + folder,
                "trace list",
                "trace profile t",
                "trace delete t",
                "study list",
                "study show s",
                "study resume s",
                "study delete s",
                "backup " + backup)) {
            for (Path wrong : List.of(typo, folder.resolve("data/graph"))) {
                assertThat(refusal(Programs.words(List.of(command.split(" ", -1)), "--data", wrong)
                                .toArray()))
                        .as(command)
                        .contains(wrong + ": there is no data folder");
            }
        }
        assertThat(List.of(typo, backup)).noneMatch(Files::exists);
        assertThat(json("trace", "list", "--data", data).get("traces")).isEmpty();
        assertThat(data.resolve("tracing")).doesNotExist();
    }

    @Test
    void aFlippedBitIsDamageWhereverItIs() throws IOException {
        byte[] sound = Files.readAllBytes(firstBlob);
        for (int at = 0; at < sound.length; at += sound.length / 12) {
            byte[] flipped = sound.clone();
            flipped[at] ^= (byte) (1 << (at % 8));
            Files.write(firstBlob, flipped);
            assertThat(run("predict", "first", "--machine", "dgx-h100", "--data", data)
                            .err())
                    .contains("workloads/first is damaged");
        }
    }

    private void put(String name, int seconds, Path into) throws IOException {
        Path script = Files.writeString(folder.resolve("w.yaml"), "nodes: 2\nscript: [{compute: " + seconds + " s}]\n");
        json("graph", "put", script, "--name", name, "--replace", "--data", into);
    }

    private static double seconds(String name, Path data) {
        return json("predict", name, "--machine", "dgx-h100", "--data", data)
                .get("seconds")
                .asDouble();
    }

    private Orrery restore() {
        return run("restore", backup, "--data", folder.resolve("restored"));
    }

    private static void assertPartial(Orrery run, String... named) {
        assertThat(run.status()).as(run.err()).isEqualTo(1);
        assertThat(run.err()).contains(named);
    }
}
