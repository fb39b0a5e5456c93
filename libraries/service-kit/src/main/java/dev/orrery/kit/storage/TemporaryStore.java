package dev.orrery.kit.storage;

import dev.orrery.kit.transfer.Spool;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.TreeMap;

/** A store for one command: it starts at once and ends with the process. Space is freed only then. */
public final class TemporaryStore implements Store {
    private final TreeMap<String, Entry> entries = new TreeMap<>();
    private final TreeMap<String, Spool> blobs = new TreeMap<>();

    @Override
    public Entry put(ResourceName name, boolean replace, Content content) throws IOException {
        Spool spool = new Spool();
        boolean kept = false;
        try {
            Entry entry = Digests.write(name, content, spool.appender());
            synchronized (this) {
                Entry old = entries.get(name.toString());
                if (old != null && !replace && !old.digest().equals(entry.digest())) {
                    throw name.taken();
                }
                entries.put(name.toString(), entry);
                kept = blobs.putIfAbsent(entry.digest(), spool) == null;
            }
            return entry;
        } finally {
            if (!kept) {
                spool.close();
            }
        }
    }

    @Override
    public synchronized void link(ResourceName name, Entry entry) {
        entries.put(name.toString(), new Entry(name, entry.summary(), entry.digest(), entry.size()));
    }

    @Override
    public synchronized Entry get(ResourceName name) {
        Entry entry = entries.get(name.toString());
        if (entry == null) {
            throw name.notFound();
        }
        return entry;
    }

    @Override
    public synchronized InputStream open(Entry entry) {
        Spool spool = blobs.get(entry.digest());
        if (spool == null) {
            throw entry.name().notFound();
        }
        return spool.read(0, entry.size());
    }

    @Override
    public synchronized Page<Entry> list(String collection, int pageSize, String pageToken) {
        List<Entry> found = entries.tailMap(collection + "/" + pageToken, false).values().stream()
                .filter(entry -> entry.name().collection().equals(collection))
                .toList();
        return Page.of(found, Page.size(pageSize), entry -> entry.name().id());
    }

    @Override
    public synchronized void delete(ResourceName name) {
        entries.remove(get(name).name().toString());
    }

    @Override
    public synchronized void close() throws IOException {
        for (Spool spool : blobs.values()) {
            spool.close();
        }
    }
}
