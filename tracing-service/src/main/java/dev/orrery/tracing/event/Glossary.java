package dev.orrery.tracing.event;

import dev.orrery.proto.tracing.v1.Definitions;
import dev.orrery.proto.tracing.v1.EntryMethod;
import dev.orrery.proto.tracing.v1.ObjectClass;
import dev.orrery.proto.tracing.v1.WaitReason;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The names behind a trace's numbers. A number that has none gets a stand-in. Any thread may read it once it is full. */
public final class Glossary {
    /** The attribute of a trace whose regions are its call stacks, and whose entries are only the routine on top. */
    public static final String CALL_STACKS = "CALL_STACKS";

    /** The attribute that holds the version of a run's Projections logs. */
    public static final String CHARM_VERSION = "PROJECTIONS_VERSION";

    private final Definitions.Builder definitions = Definitions.newBuilder();
    private final Int2ObjectOpenHashMap<EntryMethod> entries = new Int2ObjectOpenHashMap<>();
    private final Int2ObjectOpenHashMap<ObjectClass> classes = new Int2ObjectOpenHashMap<>();
    private final Int2ObjectOpenHashMap<WaitReason> waits = new Int2ObjectOpenHashMap<>();
    private final Map<Integer, String> regions = new HashMap<>();
    private final Map<Integer, String> counters = new HashMap<>();
    private final Map<Integer, String> phases = new HashMap<>();

    private final IntSet communicating = new IntOpenHashSet();
    private final IntSet threads = new IntOpenHashSet();
    private boolean callStacks;

    public void add(Definitions more) {
        callStacks |= more.containsAttributes(CALL_STACKS);
        definitions.mergeFrom(more);
        more.getWaitsList().forEach(each -> waits.put(each.getId(), each));
        for (EntryMethod entry : more.getEntriesList()) {
            entries.put(entry.getId(), entry);
            mark(communicating, entry.getId(), entry.getCommunication());
            mark(threads, entry.getId(), entry.getName().equals("dummy_thread_ep"));
        }
        more.getClassesList().forEach(each -> classes.put(each.getId(), each));
        more.getRegionsList().forEach(each -> regions.put(each.getId(), each.getName()));
        more.getCountersList().forEach(each -> counters.put(each.getId(), each.getName()));
        more.getPhasesList().forEach(each -> phases.put(each.getId(), each.getName()));
    }

    public synchronized Definitions definitions() {
        return definitions.build();
    }

    /** Whether the run comes from Charm++'s logs, where people say PE and not rank. */
    public boolean isCharm() {
        return definitions().containsAttributes(CHARM_VERSION);
    }

    public boolean hasCallStacks() {
        return callStacks;
    }

    public EntryMethod entry(int id) {
        EntryMethod entry = entries.get(id);
        return entry != null
                ? entry
                : EntryMethod.newBuilder().setId(id).setName("entry " + id).build();
    }

    public Optional<ObjectClass> objectClass(int id) {
        return Optional.ofNullable(classes.get(id));
    }

    /** Such as {@code Grid[1, 0]}, or {@code Main on PE 0} for an object that is not in an array. */
    public String objectName(Event begin, int pe) {
        ObjectClass type = classOf(begin.id);
        String name = type.getName().isEmpty() ? entry(begin.id).getName() : type.getName();
        return name
                + (indexed(type, begin)
                        ? Arrays.toString(Arrays.copyOf(begin.indexes, begin.indexCount))
                        : (isCharm() ? " on PE " : " on rank ") + pe);
    }

    /** A 64-bit hash of what {@link #objectName} names, made without allocating. */
    public long objectKey(Event begin, int pe) {
        ObjectClass type = classOf(begin.id);
        boolean indexed = indexed(type, begin);
        long key = HashCommon.murmurHash3(
                ((long) (type.getName().isEmpty() ? ~begin.id : type.getId()) << 32) + (indexed ? 1 : 2L + pe));
        for (int i = 0; indexed && i < begin.indexCount; i++) {
            key = HashCommon.murmurHash3(key + begin.indexes[i]);
        }
        return key;
    }

    /** Old logs do not say which classes are arrays, and write zeros for those that are not. */
    private static boolean indexed(ObjectClass type, Event begin) {
        boolean indexed = type.getDimensionCount() >= 0 && begin.indexCount > 0;
        for (int i = 0; i < begin.indexCount; i++) {
            indexed |= begin.indexes[i] != 0;
        }
        return indexed;
    }

    private static void mark(IntSet ids, int id, boolean member) {
        if (member) {
            ids.add(id);
        } else {
            ids.remove(id);
        }
    }

    private ObjectClass classOf(int entryId) {
        EntryMethod entry = entries.get(entryId);
        ObjectClass type = entry != null && entry.hasClassId() ? classes.get(entry.getClassId()) : null;
        return type != null ? type : ObjectClass.getDefaultInstance();
    }

    /** Such as {@code Grid::step()}. */
    public String entryName(int id) {
        String type = classOf(id).getName();
        return (type.isEmpty() ? "" : type + "::") + entry(id).getName();
    }

    public Set<String> communicatingNames() {
        return entries.values().stream()
                .filter(EntryMethod::getCommunication)
                .map(entry -> entryName(entry.getId()))
                .collect(Collectors.toSet());
    }

    public boolean communicates(int entryId) {
        return !communicating.isEmpty() && communicating.contains(entryId);
    }

    /** Whether this is Charm++'s stand-in for a thread that resumes, whose message number means nothing. */
    public boolean resumesThread(int entryId) {
        return threads.contains(entryId);
    }

    /** Whether the trace says why its PEs idle. */
    public boolean explainsIdling() {
        return !waits.isEmpty();
    }

    public WaitReason waitReason(int id) {
        return waits.getOrDefault(id, WaitReason.getDefaultInstance());
    }

    public String idleName(int wait) {
        WaitReason reason = waitReason(wait);
        return switch (reason.getKind()) {
            case WAIT_KIND_HOST -> "Waiting for the host";
            case WAIT_KIND_PEER -> "Waiting in " + reason.getName();
            case WAIT_KIND_DEVICE -> "Gap between kernels";
            default -> "Idle";
        };
    }

    public String regionName(int id) {
        return regions.getOrDefault(id, "region " + id);
    }

    public String phaseName(int id) {
        return phases.getOrDefault(id, "Phase " + id);
    }

    /** The name of what {@link TraceModule#counter} or {@link TraceModule#userEvent} is given. */
    public String nameOf(Event event) {
        return switch (event.kind) {
            case COUNTER -> counters.getOrDefault(event.id, "counter " + event.id);
            case MEMORY -> "Memory in use (bytes)";
            case USER_VALUE -> "User value";
            case NOTE, SPAN_NOTE -> event.text;
            default -> regionName(event.id);
        };
    }

    /** The value of what {@link TraceModule#counter} is given. */
    public static double valueOf(Event event) {
        return event.kind == Kind.COUNTER
                ? event.value
                : (double) (event.kind == Kind.MEMORY ? event.bytes : event.count);
    }
}
