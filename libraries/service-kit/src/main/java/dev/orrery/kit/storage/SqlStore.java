package dev.orrery.kit.storage;

import dev.orrery.kit.call.ServerLog;
import dev.orrery.kit.call.Statuses;
import dev.orrery.model.problem.Problem;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * A SQL catalogue beside blobs named by their content. A blob is announced as an upload, then stored, then named by a
 * resource, and goes only when neither refers to it. It is announced and removed under a lock on its digest, so any
 * number of processes may share the store, and none holds a connection while it uploads.
 */
public final class SqlStore implements Store {
    private static final long LEAST_FREE_BYTES = 1 << 20;

    private final Database database;
    private final Blobs blobs;
    /** Removing a blob holds a connection, so a frozen blob store must not get more than one. */
    private final Semaphore collecting = new Semaphore(1);

    SqlStore(Database database, Blobs blobs) {
        this.database = database;
        this.blobs = blobs;
    }

    /** SQLite and files. */
    public static SqlStore inFolder(Path folder) throws IOException {
        Blobs blobs = new FolderBlobs(Files.createDirectories(folder.resolve("blobs")));
        return new SqlStore(Database.sqlite(folder), blobs);
    }

    /** The operations of the service that owns this store. */
    public Ledger ledger() {
        return new Ledger(database);
    }

    @Override
    public Entry put(ResourceName name, boolean replace, Content content) throws IOException {
        Path staged = blobs.stage();
        try {
            Entry entry;
            try (FileOutputStream out = new FileOutputStream(staged.toFile())) {
                entry = Digests.write(name, content, out);
                out.getFD().sync();
            }
            upload(entry, staged, replace).ifPresent(old -> collectOrLeave(old.digest()));
            database.reserveRoom();
            return entry;
        } catch (IOException | Problem failure) {
            database.note(Statuses.problemOf(failure));
            throw failure;
        } finally {
            Files.deleteIfExists(staged);
        }
    }

    @Override
    public void link(ResourceName name, Entry entry) {
        database.transact(session -> {
            Catalogue catalogue = new Catalogue(session);
            session.lock(entry.digest());
            if (!catalogue.refersTo(entry.digest())) {
                throw entry.name().notFound();
            }
            catalogue.put(new Entry(name, entry.summary(), entry.digest(), entry.size()));
            return name;
        });
    }

    /** The room that is left for blobs, if the blob store says. */
    public OptionalLong freeBytes() {
        return blobs.freeBytes();
    }

    /** Whether there is next to no room, or a write has just failed for want of it. */
    public boolean isFull() {
        return database.wasFull() || freeBytes().orElse(Long.MAX_VALUE) < LEAST_FREE_BYTES;
    }

    @Override
    public Entry get(ResourceName name) {
        return database.read(session -> new Catalogue(session).find(name)).orElseThrow(name::notFound);
    }

    @Override
    public InputStream open(Entry entry) throws IOException {
        return Digests.checked(
                entry,
                blobs.open(entry.digest())
                        .orElseThrow(() -> get(entry.name()).digest().equals(entry.digest())
                                ? Digests.damaged(entry)
                                : entry.name().notFound()));
    }

    @Override
    public Page<Entry> list(String collection, int pageSize, String pageToken) {
        int size = Page.size(pageSize);
        List<Entry> found = database.read(session -> new Catalogue(session).after(collection, pageToken, size + 1));
        return Page.of(found, size, entry -> entry.name().id());
    }

    @Override
    public void delete(ResourceName name) {
        Entry seen = get(name);
        collectOrLeave(database.transactToFree(session -> {
            session.lock(name.toString());
            Entry entry = new Catalogue(session).find(name).orElse(seen);
            new Catalogue(session).remove(name);
            return entry.digest();
        }));
    }

    /** Removes the blobs that nothing names, as a crash between storing one and its row leaves them. */
    public void sweep() throws IOException {
        database.read(
                session -> new Catalogue(session).endUploadsBefore(Instant.now().minus(Blobs.ABANDONED)));
        blobs.survey().stream().filter(name -> name.matches("[0-9a-f]{64}")).forEach(this::collect);
    }

    /** Copies every resource and finished operation, checking each, and returns how many resources there were. */
    public long copyTo(SqlStore other, boolean replace) throws IOException {
        long count = 0;
        for (String collection : database.read(session -> new Catalogue(session).collections())) {
            String token = "";
            do {
                Page<Entry> page = list(collection, 0, token);
                for (Entry listed : page.items()) {
                    count += copy(listed.name(), other, replace) ? 1 : 0;
                }
                token = page.nextToken();
            } while (!token.isEmpty());
        }
        ledger().copyFinishedTo(other.ledger());
        return count;
    }

    @Override
    public void close() {
        blobs.close();
        database.close();
    }

    /** A resource that is replaced meanwhile is read again, and one that is deleted is passed over. */
    private boolean copy(ResourceName name, SqlStore other, boolean replace) throws IOException {
        while (true) {
            Entry current =
                    database.read(session -> new Catalogue(session).find(name)).orElse(null);
            if (current == null) {
                return false;
            }
            try (InputStream in = open(current)) {
                other.put(name, replace, out -> {
                    in.transferTo(out);
                    return current.summary();
                });
                return true;
            } catch (Problem problem) {
                if (problem.kind() != Problem.Kind.NOT_FOUND) {
                    throw problem;
                }
            }
        }
    }

    /** Returns the entry that this one replaced. */
    private Optional<Entry> upload(Entry entry, Path staged, boolean replace) throws IOException {
        String id = UUID.randomUUID().toString();
        Predicate<Entry> inTheWay = old -> !replace && !old.digest().equals(entry.digest());
        database.transact(session -> {
            if (new Catalogue(session).find(entry.name()).filter(inTheWay).isPresent()) {
                throw entry.name().taken();
            }
            session.lock(entry.digest());
            new Catalogue(session).beginUpload(id, entry.digest());
            return id;
        });
        blobs.put(entry.digest(), staged);
        Optional<Entry> old = database.transact(session -> {
            Catalogue catalogue = new Catalogue(session);
            session.lock(entry.name().toString());
            Optional<Entry> found = catalogue.find(entry.name());
            if (found.filter(inTheWay).isEmpty()) {
                catalogue.put(entry);
            }
            catalogue.endUpload(id);
            return found;
        });
        if (old.filter(inTheWay).isPresent()) {
            collectOrLeave(entry.digest());
            throw entry.name().taken();
        }
        return old;
    }

    /** The caller's change is made already, so a blob that cannot go now is left to the next sweep. */
    private void collectOrLeave(String digest) {
        try {
            if (collecting.tryAcquire(2, TimeUnit.SECONDS)) {
                try {
                    collect(digest);
                } finally {
                    collecting.release();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (Problem problem) {
            ServerLog.warn("An unused blob stays for now", problem);
        }
    }

    private void collect(String digest) {
        database.transact(session -> {
            session.lock(digest);
            if (!new Catalogue(session).refersTo(digest)) {
                blobs.delete(digest);
            }
            return digest;
        });
    }
}
