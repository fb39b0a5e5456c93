package dev.orrery.kit.storage;

import dev.orrery.kit.call.Outage;
import dev.orrery.kit.call.Statuses;
import dev.orrery.model.problem.Problem;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import org.sqlite.SQLiteException;

/** Tells apart what a database's failure may mean: an outage, a missing permission, a full disk or damage. */
final class SqlFailures {
    /** PostgreSQL's SQLSTATEs for a lost connection, a restart, a failover, a full server and a deadlock. */
    private static final String PASSING = "08...|57P0[1235]|25006|53300|40001|40P01";

    private SqlFailures() {}

    static boolean mayPass(Problem problem) {
        return problem.reason().equals(Outage.CATALOGUE);
    }

    /** The place is such as "The database at HOST:PORT". */
    static Problem explain(SQLException failure, String place) {
        SQLException cause = failure.getCause() instanceof SQLException inner ? inner : failure;
        String state = String.valueOf(cause.getSQLState());
        String code =
                cause instanceof SQLiteException file ? file.getResultCode().name() : "";
        String said = String.valueOf(cause.getMessage())
                .strip()
                .replaceAll("\\s+", " ")
                .replaceFirst("\\.?$", ".");
        Problem problem;
        if (state.equals("53100") || code.equals("SQLITE_FULL")) {
            problem = Statuses.diskFull(place + " failed: " + said);
        } else if (state.matches("28...|42501") || code.matches("SQLITE_(PERM|READONLY|CANTOPEN).*")) {
            String remedy = !code.isEmpty()
                    ? "Let this user read and write the folder and its files."
                    : state.equals("42501")
                            ? "Grant ORRERY_DATABASE_USER CREATE on the database, and all rights on its orrery_ schemas"
                                    + " and their tables."
                            : "Correct ORRERY_DATABASE_USER and ORRERY_DATABASE_PASSWORD.";
            problem = Problem.forbidden("STORAGE_PERMISSION", place + " refused permission: " + said + " " + remedy);
        } else if (state.matches("XX00[12]") || code.matches("SQLITE_(CORRUPT|NOTADB).*")) {
            problem = Problem.damaged("UNUSABLE_STORE", place + " is damaged: " + said + " Restore a backup.");
        } else if (state.matches(PASSING)
                || code.startsWith("SQLITE_BUSY")
                || cause instanceof SQLTransientConnectionException) {
            problem = Problem.unavailable(
                    Outage.CATALOGUE, place + " does not answer: " + said + " Nothing stored is lost; try again.");
        } else {
            problem = Problem.unavailable(
                    "CATALOGUE_ERROR", place + " failed: " + said + " Check the database and its address.");
        }
        return problem.causedBy(failure);
    }
}
