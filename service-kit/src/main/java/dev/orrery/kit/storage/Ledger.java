package dev.orrery.kit.storage;

import com.google.longrunning.Operation;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** One service's operations, in its database, so that any replica can answer for them, before and after a restart. */
public final class Ledger {
    /** An operation whose replica has been silent for this long is lost, and may be started again. */
    private static final Duration SILENCE = Duration.ofSeconds(15);

    private static final Duration KEPT = Duration.ofDays(30);
    private static final String COLUMNS = "SELECT state, beat_millis FROM operation WHERE ";

    /** An operation as it was last written. */
    public record Kept(Operation operation, boolean lost) {}

    private final Database database;

    Ledger(Database database) {
        this.database = database;
    }

    /** Takes a name for an owner, unless an operation that is finished or alive has it. */
    public boolean claim(Operation operation, String owner) {
        return database.transact(session -> {
            session.update(
                    "DELETE FROM operation WHERE name = ? AND done = 0 AND beat_millis < ?",
                    operation.getName(),
                    ago(SILENCE));
            return 0
                    < session.update(
                            "INSERT INTO operation (name, owner, state, done, cancelled, beat_millis) VALUES (?, ?, ?, ?, 0, ?) ON CONFLICT DO NOTHING",
                            operation.getName(),
                            owner,
                            encode(operation),
                            operation.getDone() ? 1 : 0,
                            ago(Duration.ZERO));
        });
    }

    /** Writes an owner's latest state, and says whether the work is still wanted from it. */
    public boolean renew(Operation operation, String owner) {
        return database.transact(session -> {
            session.update(
                    "UPDATE operation SET state = ?, done = ?, beat_millis = ? WHERE name = ? AND owner = ? AND done = 0",
                    encode(operation),
                    operation.getDone() ? 1 : 0,
                    ago(Duration.ZERO),
                    operation.getName(),
                    owner);
            String wanted = "SELECT 1 FROM operation WHERE name = ? AND owner = ? AND cancelled = 0";
            return !session.query(row -> true, wanted, operation.getName(), owner)
                    .isEmpty();
        });
    }

    /** Marks an owner's unfinished operations as lost at once, because it is stopping. */
    public void abandon(String owner) {
        database.read(session ->
                session.update("UPDATE operation SET beat_millis = 0, owner = '' WHERE owner = ? AND done = 0", owner));
    }

    public Optional<Kept> find(String name) {
        return database.read(session -> session.query(Ledger::decode, COLUMNS + "name = ?", name)).stream()
                .findFirst();
    }

    /** Without their results, which could fill a page past the limit on a message. */
    public List<Kept> after(String name, int most) {
        return database.read(session -> session.query(
                row -> {
                    Kept whole = decode(row);
                    return new Kept(
                            whole.operation().toBuilder().clearResponse().build(), whole.lost());
                },
                COLUMNS + session.bytewise("name") + " > ? ORDER BY " + session.bytewise("name") + " LIMIT ?",
                name,
                most));
    }

    public void cancel(String name) {
        database.read(session -> session.update("UPDATE operation SET cancelled = 1 WHERE name = ?", name));
    }

    public void delete(String name) {
        database.read(session -> session.update("DELETE FROM operation WHERE name = ?", name));
    }

    public void forgetOld() {
        database.read(session -> session.update("DELETE FROM operation WHERE beat_millis BETWEEN 1 AND ?", ago(KEPT)));
    }

    void copyFinishedTo(Ledger other) {
        for (String name : database.read(
                session -> session.query(row -> row.getString(1), "SELECT name FROM operation WHERE done = 1"))) {
            find(name).ifPresent(record -> other.claim(record.operation(), ""));
        }
    }

    private static long ago(Duration duration) {
        return Instant.now().minus(duration).toEpochMilli();
    }

    private static String encode(Operation operation) {
        return Base64.getEncoder().encodeToString(operation.toByteArray());
    }

    private static Kept decode(ResultSet row) throws SQLException, IOException {
        Operation operation = Operation.parseFrom(Base64.getDecoder().decode(row.getString(1)));
        return new Kept(operation, !operation.getDone() && row.getLong(2) < ago(SILENCE));
    }
}
