package dev.orrery.kit.storage;

import dev.orrery.model.problem.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.IOSupplier;

/** Copies a store's sound resources and finished operations into another, and tells what was not sound. */
final class StoreCopy {

    private final List<String> faults = new ArrayList<>();
    private final List<String> lacking = new ArrayList<>();
    private long count;

    static StoreCopy of(IOSupplier<SqlStore> source, SqlStore to, boolean replace) throws IOException {
        StoreCopy copy = new StoreCopy();
        try (SqlStore from = source.get()) {
            copy.everything(from, to, replace);
        } catch (Problem problem) {
            if (problem.kind() != Problem.Kind.DAMAGED) {
                throw problem;
            }
            copy.note(problem.message(), true);
        }
        return copy;
    }

    long count() {
        return count;
    }

    List<String> faults() {
        return faults;
    }

    /** The faults that no earlier copy makes good. */
    List<String> lacking() {
        return lacking;
    }

    private void everything(SqlStore from, SqlStore to, boolean replace) throws IOException {
        if (from.storeStamp().isAnothers()) {
            note(from.storeStamp().doubt(), true);
        }
        // A record may say that its journal is complete, so journals are listed only once the records are copied.
        for (boolean journals : List.of(false, true)) {
            for (String collection : from.collections()) {
                if (collection.startsWith(ResourceName.JOURNAL) == journals) {
                    collection(collection, from, to, replace);
                }
            }
        }
        from.ledger().copyFinishedTo(to.ledger());
    }

    private void collection(String collection, SqlStore from, SqlStore to, boolean replace) throws IOException {
        String token = "";
        do {
            Page<Store.Entry> page = from.list(collection, 0, token);
            for (Store.Entry listed : page.items()) {
                resource(listed.name(), from, to, replace);
            }
            token = page.nextToken();
        } while (!token.isEmpty());
    }

    /** A resource that is replaced meanwhile is read again, and one that is deleted is passed over. */
    private void resource(ResourceName name, SqlStore from, SqlStore to, boolean replace) throws IOException {
        for (Optional<Store.Entry> found = from.find(name); found.isPresent(); found = from.find(name)) {
            Store.Entry entry = found.get();
            try (InputStream in = from.stream(entry)) {
                to.put(name, replace, out -> {
                    in.transferTo(out);
                    return entry.summary();
                });
                count++;
                return;
            } catch (Problem problem) {
                if (problem.reason().equals(Digests.DAMAGED)) {
                    note(
                            "The content of " + name + " is damaged or missing.",
                            !to.find(name).equals(found));
                    return;
                }
                if (problem.kind() != Problem.Kind.NOT_FOUND) {
                    throw problem;
                }
            }
        }
    }

    private void note(String fault, boolean lacks) {
        faults.add(fault);
        if (lacks) {
            lacking.add(fault);
        }
    }
}
