package dev.orrery.kit.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.longrunning.Operation;
import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.StringValue;
import dev.orrery.model.problem.Problem;
import dev.orrery.testkit.Daemon;
import dev.orrery.testkit.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a store that outlives its process promises besides. */
abstract class SqlStoreContract extends StoreContract {
    private static final ResourceName C = new ResourceName("things", "c");

    private static final int STORES_IN_A_CRASH = 5;

    @TempDir
    Path folder;

    /** The same data each time within a test. */
    abstract Blobs blobs() throws IOException;

    abstract Database database() throws IOException;

    /** The arguments and environment with which another process opens the same store. */
    abstract Map<String, String> environment();

    abstract String service();

    @Override
    SqlStore newStore() throws IOException {
        return Storage.of(environment(), folder).open(service());
    }

    @Test
    void contentOutlivesTheStoreAndGoesWithItsLastName() throws IOException {
        put(A, false, "kept");
        store.close();
        store = newStore();
        assertThat(read(A)).isEqualTo("kept");
        store.delete(A);
        assertThat(blobs().survey()).isEmpty();
    }

    @Test
    void aDamagedBlobIsReportedAndStoringItAgainMendsIt() throws IOException {
        String digest = put(A, false, "right").digest();
        for (String damaged : List.of("wrong", "rig")) {
            blobs().put(digest, Files.writeString(folder.resolve("damage"), damaged));
            assertThatThrownBy(() -> read(A)).hasMessageContaining("things/a is damaged");
        }
        blobs().delete(digest);
        assertThatThrownBy(() -> read(A)).hasMessageContaining("things/a is damaged");
        put(A, false, "right");
        assertThat(read(A)).isEqualTo("right");
    }

    @Test
    void aNewerSchemaIsRefusedUntouched() throws IOException {
        put(A, false, "kept");
        try (Database database = database()) {
            database.execute(
                    session -> session.update(
                            "INSERT INTO flyway_schema_history (installed_rank, version, description, type, script,"
                                    + " checksum, installed_by, execution_time, success) VALUES (999, '999', 'x', 'SQL', 'V999__x.sql', 1, '', 0, TRUE)"));
            assertThatThrownBy(this::newStore).hasMessageContaining("newer Orrery");
            assertThat(
                            database.<List<String>>execute(
                                    session -> session.query(
                                            row -> row.getString(1),
                                            "SELECT version FROM flyway_schema_history WHERE version IS NOT NULL ORDER BY installed_rank")))
                    .containsExactly("1", "2", "3", "4", "999");
        }
        assertThat(read(A)).isEqualTo("kept");
    }

    @Test
    void damageShowsBeforeTheFirstByte() throws IOException {
        for (int size : new int[] {100, 3 << 20}) {
            Store.Entry entry = put(A, true, "a".repeat(size));
            assertThat(read(A)).hasSize(size);
            blobs().put(entry.digest(), Files.writeString(folder.resolve("damage"), "c" + "a".repeat(size - 1)));
            assertThatThrownBy(() -> store.open(entry))
                    .isInstanceOfSatisfying(
                            Problem.class, problem -> assertThat(problem.kind()).isEqualTo(Problem.Kind.DAMAGED));
        }
    }

    @Test
    void aSweepTakesWhatACrashLeftAndNoStranger() throws IOException {
        String kept = put(A, false, "kept").digest();
        List<String> left =
                Stream.of("0", "1", "2").map(digit -> digit.repeat(64)).toList();
        for (String digest : left) {
            blobs().put(digest, Files.writeString(folder.resolve("orphan"), "orphan"));
        }
        try (Database database = database()) {
            database.transact(session -> {
                new Catalogue(session).release(left.get(0));
                new Catalogue(session).release(kept);
                return session.update("INSERT INTO upload VALUES ('dead', ?, 1)", left.get(1));
            });
        }
        ((SqlStore) store).sweep();
        assertThat(blobs().survey()).containsExactlyInAnyOrder(kept, left.get(2));
    }

    @Test
    void anEmptyAnOlderAndAnotherStoresCatalogueDeleteNothing() throws IOException {
        Store ours = store;
        try (Database database = database();
                SqlStore theirs = SqlStore.inFolder(folder.resolve("theirs"));
                Database theirDatabase = Database.sqlite(folder.resolve("theirs"))) {
            store = theirs;
            put(A, false, "shared");
            store = ours;
            Rows empty = Rows.of(database);
            put(A, false, "shared");
            Rows older = Rows.of(database);
            put(B, false, "shared");
            put(C, false, "later");
            Rows right = Rows.of(database);
            for (Rows wrong : List.of(older, empty, Rows.of(theirDatabase))) {
                wrong.replace(database);
                useAndEmpty();
                right.replace(database);
                assertThat(List.of(read(A), read(B), read(C))).containsExactly("shared", "shared", "later");
                assertThat(blobs().survey())
                        .as("what was stored meanwhile is collected")
                        .hasSize(2);
            }
        }
    }

    @Test
    void aStoreWithNoStampIsCollectedOnlyByTheCatalogueThatNamesAllOfIt() throws IOException {
        try (Database database = database()) {
            Rows empty = Rows.of(database);
            put(A, false, "shared");
            Rows older = Rows.of(database);
            String later = put(C, false, "later").digest();
            Rows right = Rows.of(database);
            for (Rows wrong : List.of(empty, older)) {
                wrong.replace(database);
                unstamp(database);
                useAndEmpty();
                assertThat(blobs().survey()).hasSize(2);
            }
            right.replace(database);
            unstamp(database);
            store.delete(A);
            assertThat(blobs().survey()).containsExactly(later);
            useAndEmpty();
            assertThat(blobs().survey()).isEmpty();
        }
    }

    /** As release 1 left it. */
    private void unstamp(Database database) throws IOException {
        blobs().delete(Blobs.STAMP);
        database.execute(session -> session.update("DELETE FROM stamp"));
    }

    /** Deletes all that the catalogue names, before and after storing both old and new content. */
    private void useAndEmpty() throws IOException {
        for (List<String> contents : List.of(List.<String>of(), List.of("shared", "later", "fresh"))) {
            for (String content : contents) {
                put(A, true, content);
            }
            for (Store.Entry entry : store.list("things", 0, "").items()) {
                store.delete(entry.name());
            }
            ((SqlStore) store).sweep();
        }
    }

    /** A dump of a catalogue, which suits either database. */
    private record Rows(Map<String, List<List<Object>>> tables) {
        static Rows of(Database database) {
            Map<String, List<List<Object>>> tables = new HashMap<>();
            for (String table : List.of("resource", "upload", "stamp", "released_blob", "inherited_blob")) {
                tables.put(
                        table,
                        database.execute(session -> session.query(
                                row -> {
                                    List<Object> cells = new ArrayList<>();
                                    while (cells.size() < row.getMetaData().getColumnCount()) {
                                        cells.add(row.getObject(cells.size() + 1));
                                    }
                                    return cells;
                                },
                                "SELECT * FROM " + table)));
            }
            return new Rows(tables);
        }

        void replace(Database database) {
            tables.forEach((table, rows) -> database.transact(session -> {
                session.update("DELETE FROM " + table);
                for (List<Object> row : rows) {
                    session.update(
                            "INSERT INTO " + table + " VALUES (?" + ", ?".repeat(row.size() - 1) + ")", row.toArray());
                }
                return table;
            }));
        }
    }

    @Test
    void slowUploadsHoldNoConnectionAndTheirBlobsAreNotCollected() throws Exception {
        int uploads = 12;
        CountDownLatch arrived = new CountDownLatch(uploads);
        CountDownLatch released = new CountDownLatch(1);
        Blobs real = blobs();
        Blobs slow = (Blobs) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Blobs.class}, (proxy, method, args) -> {
                    Object result = method.invoke(real, args);
                    if (method.getName().equals("put")) {
                        arrived.countDown();
                        released.await();
                    }
                    return result;
                });
        store.close();
        store = new SqlStore(database(), slow);
        ExecutorService threads = Executors.newFixedThreadPool(uploads);
        try {
            List<Future<Store.Entry>> puts = IntStream.range(0, uploads)
                    .mapToObj(i -> threads.submit(() -> put(new ResourceName("slow", "n" + i), false, "text " + i)))
                    .toList();
            assertThat(arrived.await(2, TimeUnit.MINUTES)).isTrue();
            assertThat(store.list("slow", 0, "").items()).isEmpty();
            ((SqlStore) store).sweep();
            released.countDown();
            for (int i = 0; i < uploads; i++) {
                assertThat(read(puts.get(i).get().name())).isEqualTo("text " + i);
            }
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void aBackupRestoresResourcesAndFinishedOperations() throws IOException {
        SqlStore live = (SqlStore) store;
        Store.Entry entry = put(A, false, "kept");
        Operation finished =
                Operation.newBuilder().setName("s/operations/1").setDone(true).build();
        Ledger.Entry kept = new Ledger.Entry(finished, "digest", null, false);
        live.ledger().claim(kept, "me", Ledger.Entry::lost);
        IOSupplier<SqlStore> saved = () -> SqlStore.inFolder(folder.resolve("backup"));
        try (SqlStore backup = saved.get()) {
            assertThat(StoreCopy.of(this::newStore, backup, true).count()).isEqualTo(1);
            put(A, true, "changed");
            live.ledger().delete(finished.getName());
            assertThatThrownBy(() -> StoreCopy.of(saved, live, false)).hasMessageContaining("Something else is stored");
            StoreCopy.of(saved, live, true);
        }
        assertThat(store.get(A)).isEqualTo(entry);
        assertThat(read(A)).isEqualTo("kept");
        assertThat(live.ledger().find(finished.getName())).contains(kept);
    }

    @Test
    void aStudyThatEndsDuringABackupHasItsWholeJournalThere() throws IOException {
        ResourceName study = new ResourceName("studies", "s");
        ResourceName last = new ResourceName(ResourceName.JOURNAL + "s", "1");
        put(new ResourceName(last.collection(), "0"), false, "first results");
        put(new ResourceName("studies", "earlier"), false, "another study");
        put(study, false, "running");
        Blobs real = blobs();
        AtomicBoolean ended = new AtomicBoolean();
        Blobs watched = (Blobs) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Blobs.class}, (proxy, method, args) -> {
                    if (method.getName().equals("open") && !args[0].equals(Blobs.STAMP) && !ended.getAndSet(true)) {
                        put(last, false, "last results");
                        put(study, true, "finished");
                    }
                    return method.invoke(real, args);
                });
        try (SqlStore backup = SqlStore.inFolder(folder.resolve("backup"))) {
            StoreCopy.of(() -> new SqlStore(database(), watched), backup, true);
            assertThat(List.of(backup.get(study), backup.get(last))).containsExactly(store.get(study), store.get(last));
        }
    }

    @Test
    void anOperationHasOneOwnerUntilItIsLost() {
        Ledger ledger = ((SqlStore) store).ledger();
        Operation running = Operation.newBuilder().setName("s/operations/1").build();
        Ledger.Entry kept = new Ledger.Entry(running, "digest", null, false);
        assertThat(Stream.of("first", "first", "second").map(owner -> ledger.claim(kept, owner, Ledger.Entry::lost)))
                .containsExactly(true, true, false);
        ledger.abandon("first");
        assertThat(ledger.find(running.getName()).orElseThrow().lost()).isTrue();
        assertThat(ledger.orphans()).isEmpty();
        assertThat(ledger.claim(kept, "second", Ledger.Entry::lost)).isTrue();
        assertThat(ledger.renew(running.toBuilder().setDone(true).build(), "first"))
                .isEqualTo(Ledger.Standing.TAKEN_OVER);
        assertThat(ledger.find(running.getName())).contains(kept);
        ledger.cancel(running.getName());
        assertThat(ledger.renew(running, "second")).isEqualTo(Ledger.Standing.CANCELLED);
    }

    @Test
    void anAbandonedOperationIsForgottenAfterAMonthUnlessItCanBeResumed() throws IOException {
        Ledger ledger = ((SqlStore) store).ledger();
        Operation.Builder running = Operation.newBuilder();
        ledger.claim(
                new Ledger.Entry(running.setName("s/operations/1").build(), "", null, false), "me", Ledger.Entry::lost);
        ledger.claim(
                new Ledger.Entry(
                        running.setName("s/operations/2").build(), "", Any.pack(StringValue.of("state")), false),
                "me",
                Ledger.Entry::lost);
        ledger.abandon("me");
        ledger.forgetOld();
        assertThat(ledger.after("", 10)).hasSize(2);
        try (Database database = database()) {
            database.execute(session -> session.update(
                    "UPDATE operation SET beat_millis = beat_millis - ? WHERE beat_millis > 0",
                    Duration.ofDays(31).toMillis()));
        }
        ledger.forgetOld();
        assertThat(ledger.after("", 10))
                .extracting(each -> each.operation().getName())
                .containsExactly("s/operations/2");
    }

    @Test
    void oneReplicaAdoptsAnOrphanUntilItHasKilledTen() throws IOException {
        Ledger ledger = ((SqlStore) store).ledger();
        String name = "s/operations/1";
        Ledger.Entry kept = new Ledger.Entry(
                Operation.newBuilder().setName(name).build(), "", Any.pack(StringValue.of("state")), false);
        ledger.claim(kept, "owner0", Ledger.Entry::lost);
        try (Database database = database()) {
            for (int crashes = 1; crashes <= 10; crashes++) {
                assertThat(ledger.orphans()).isEmpty();
                database.execute(session -> session.update("UPDATE operation SET beat_millis = 1"));
                assertThat(ledger.orphans()).containsExactly(kept);
                assertThat(List.of(ledger.adopt(name, "owner" + crashes), ledger.adopt(name, "late")))
                        .containsExactly(true, false);
            }
            database.execute(session -> session.update("UPDATE operation SET beat_millis = 1"));
        }
        assertThat(ledger.orphans()).isEmpty();
        assertThat(ledger.find(name).orElseThrow().lost()).isTrue();
    }

    /** {@code .ci/run} asks for 50 crashes. A JVM is slow to start, so each kill crashes several stores. */
    @Test
    void whatWasAcknowledgedSurvivesKillNine() throws IOException, InterruptedException {
        List<String> services = IntStream.range(0, STORES_IN_A_CRASH)
                .mapToObj(i -> service() + "_" + i)
                .toList();
        Random random = new Random(1);
        for (int round = 0; round * STORES_IN_A_CRASH < Integer.getInteger("crash.rounds", 10); round++) {
            Daemon writer = new Daemon(
                    folder.resolve("writer.log"),
                    environment(),
                    Programs.java(CrashingWriter.class),
                    folder,
                    round,
                    services);
            try (writer) {
                for (String service : services) {
                    writer.await(() -> writer.log().contains(service + " stored"));
                }
                Thread.sleep(random.nextInt(100));
            }
            for (String service : services) {
                store.close();
                store = Storage.of(environment(), folder).open(service);
                checkAfterCrash(
                        round,
                        writer.log()
                                .lines()
                                .filter(line -> line.matches(service + " stored \\w+;"))
                                .map(line -> line.substring(line.lastIndexOf(' ') + 1, line.length() - 1))
                                .toList());
            }
        }
    }

    private void checkAfterCrash(int round, List<String> acknowledged) throws IOException {
        List<String> visible = store.list("round" + round, 1000, "").items().stream()
                .map(entry -> entry.name().id())
                .toList();
        assertThat(visible).containsAll(acknowledged);
        for (String id : visible) {
            assertThat(read(new ResourceName("round" + round, id))).isEqualTo(CrashingWriter.content(round, id));
        }
        assertThat(read(A)).matches("(?s)(.{20})\\1+");
        ((SqlStore) store).sweep();
    }

    /** For each store, two threads write until the process is killed: one new names, and one the same name over and over. */
    static final class CrashingWriter {
        private CrashingWriter() {}

        static String content(int round, String id) {
            return String.format("%10d%10s", round, id).repeat(200);
        }

        public static void main(String[] args) throws IOException {
            int round = Integer.parseInt(args[1]);
            Map<String, Store> stores = new HashMap<>();
            for (String service : List.of(args).subList(2, args.length)) {
                Store store = Storage.of(System.getenv(), Path.of(args[0])).open(service);
                write(store, A, content(round, "first"));
                stores.put(service, store);
            }
            stores.forEach((service, store) -> {
                new Thread(() -> IntStream.range(0, 900).forEach(i -> write(store, A, content(round, "n" + i))))
                        .start();
                new Thread(() -> IntStream.range(0, 900).forEach(i -> {
                            write(store, new ResourceName("round" + round, "n" + i), content(round, "n" + i));
                            System.out.println(service + " stored n" + i + ";");
                        }))
                        .start();
            });
        }

        private static void write(Store store, ResourceName name, String text) {
            try {
                store.put(name, true, out -> {
                    out.write(text.getBytes(StandardCharsets.UTF_8));
                    return ByteString.EMPTY;
                });
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
