package dev.orrery.kit.storage;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** The SQL table of stored resources. */
record Catalogue(Database.Session session) {
    private static final String COLUMNS = "SELECT collection, id, summary, digest, size_bytes FROM resource WHERE ";

    Optional<Store.Entry> find(ResourceName name) throws SQLException, IOException {
        return query(COLUMNS + "collection = ? AND id = ?", name.collection(), name.id()).stream()
                .findFirst();
    }

    List<Store.Entry> after(String collection, String id, int most) throws SQLException, IOException {
        String order = session.bytewise("id");
        return query(
                COLUMNS + "collection = ? AND " + order + " > ? ORDER BY " + order + " LIMIT ?", collection, id, most);
    }

    List<String> collections() throws SQLException, IOException {
        return session.query(row -> row.getString(1), "SELECT DISTINCT collection FROM resource");
    }

    List<String> digests() throws SQLException, IOException {
        return session.query(row -> row.getString(1), "SELECT DISTINCT digest FROM resource");
    }

    boolean refersTo(String digest) throws SQLException, IOException {
        String sql = "SELECT 1 FROM resource WHERE digest = ? UNION ALL SELECT 1 FROM upload WHERE digest = ? LIMIT 1";
        return !session.query(row -> true, sql, digest, digest).isEmpty();
    }

    /** Keeps a blob from the collector while no resource names it yet. */
    void beginUpload(String id, String digest) throws SQLException {
        session.update(
                "INSERT INTO upload VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                id,
                digest,
                Instant.now().toEpochMilli());
    }

    void endUpload(String id) throws SQLException {
        session.update("DELETE FROM upload WHERE id = ?", id);
    }

    /** Lets go of the uploads whose writers have died. */
    int endUploadsBefore(Instant time) throws SQLException, IOException {
        for (String digest : session.query(
                row -> row.getString(1), "SELECT digest FROM upload WHERE started_millis < ?", time.toEpochMilli())) {
            release(digest);
        }
        return session.update("DELETE FROM upload WHERE started_millis < ?", time.toEpochMilli());
    }

    /** Offers a blob to the collector. */
    void release(String digest) throws SQLException, IOException {
        session.lock(digest);
        session.update("INSERT INTO released_blob VALUES (?) ON CONFLICT DO NOTHING", digest);
    }

    List<String> released() throws SQLException, IOException {
        return session.query(row -> row.getString(1), "SELECT digest FROM released_blob");
    }

    /** Takes up the offer of a blob, and returns whether it may go. */
    boolean settle(String digest) throws SQLException, IOException {
        session.lock(digest);
        return session.update("DELETE FROM released_blob WHERE digest = ?", digest) > 0
                && !refersTo(digest)
                && session.query(row -> true, "SELECT 1 FROM inherited_blob WHERE digest = ?", digest)
                        .isEmpty();
    }

    void put(Store.Entry entry) throws SQLException {
        remove(entry.name());
        String summary = Base64.getEncoder().encodeToString(entry.summary().toByteArray());
        ResourceName name = entry.name();
        String insert = "INSERT INTO resource (collection, id, summary, digest, size_bytes) VALUES (?, ?, ?, ?, ?)";
        session.update(insert, name.collection(), name.id(), summary, entry.digest(), entry.size());
    }

    void remove(ResourceName name) throws SQLException {
        session.update("DELETE FROM resource WHERE collection = ? AND id = ?", name.collection(), name.id());
    }

    private List<Store.Entry> query(String sql, Object... values) throws SQLException, IOException {
        return session.query(
                row -> new Store.Entry(
                        new ResourceName(row.getString(1), row.getString(2)),
                        ByteString.copyFrom(Base64.getDecoder().decode(row.getString(3))),
                        row.getString(4),
                        row.getLong(5)),
                sql,
                values);
    }
}
