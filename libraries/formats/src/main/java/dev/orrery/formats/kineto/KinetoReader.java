package dev.orrery.formats.kineto;

import dev.orrery.formats.kineto.RankTrace.Activity;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.file.UnreadFormats;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.IntList;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** Reads PyTorch profiler traces as streams. Memory follows the GPU's work and the API calls, not the file. */
public final class KinetoReader {
    private static final Set<String> OWN_KEYS = Set.of("traceEvents", "deviceProperties", "distributedInfo");

    private static final Pattern SIGNATURE = Pattern.compile("\"(traceEvents|deviceProperties|distributedInfo)\"\\s*:");
    private static final Pattern NUMBER = Pattern.compile("(\\d{1,7})(?!.*\\d)");

    private final LenientJson json;
    private final Linker linker;
    /** What a second reading looks for, in a trace that has no GPU work. */
    private final @Nullable CpuOperators operators;

    private int rank = -1;
    private int worldSize;
    private String gpu = "";
    private long base;
    private long eventCount;

    private KinetoReader(LenientJson json, Linker linker, @Nullable CpuOperators operators) {
        this.operators = operators;
        this.json = json;
        this.linker = linker;
    }

    public static boolean recognises(InputFile file) {
        String head = file.headText(1 << 14).stripLeading();
        return head.startsWith("{") && (SIGNATURE.matcher(head).find() || hasOwnKey(file));
    }

    /** Any amount of the user's own metadata may come first. */
    private static boolean hasOwnKey(InputFile file) {
        try (BufferedReader in = file.reader()) {
            LenientJson json = new LenientJson(in, file.name(), Progress.NONE);
            for (json.expect('{'); json.more('}'); json.skip()) {
                if (OWN_KEYS.contains(json.key())) {
                    return true;
                }
            }
            return false;
        } catch (IOException | Problem notJson) {
            return false;
        }
    }

    /** The traces among some files, by rank. */
    public static SortedMap<Integer, RankTrace> readAll(
            List<InputFile> files, List<String> communication, Warnings warnings, Progress progress) {
        List<InputFile> own = files.stream().filter(KinetoReader::recognises).toList();
        if (own.size() < files.size()) {
            warnings.add(
                    "Of " + files.size() + " files, only the " + own.size() + " PyTorch profiler traces were read.");
        }
        SortedMap<Integer, RankTrace> traces = new TreeMap<>();
        for (InputFile file : own) {
            RankTrace trace = read(file, communication, warnings, progress);
            int rank = trace.rank() >= 0 || own.size() == 1 ? Math.max(0, trace.rank()) : rankInName(file, warnings);
            RankTrace twin = traces.put(rank, trace);
            if (twin != null) {
                throw Problem.badInput(
                        "SEVERAL_RUNS",
                        twin.file() + " and " + file.name() + " are both rank " + rank
                                + ". Keep one trace of each rank in the folder, all of the same steps.");
            }
            if (trace.activities().isEmpty()) {
                UnreadFormats.checkTrace(file);
                throw Problem.badInput(
                        "NO_GPU_WORK",
                        file.name()
                                + ": the trace has no GPU kernel or copy, and is not of a run on CPUs alone. Record it with torch.profiler and activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA].");
            }
            if (!trace.usesGpu()) {
                warnings.add(
                        "The trace has no GPU work, so its operators are taken to run on the CPU. If they ran on a GPU, record with ProfilerActivity.CUDA too.");
            }
        }
        return traces;
    }

    /** Kernels whose names hold one of the given texts count as communication too. */
    public static RankTrace read(InputFile file, List<String> communication, Warnings warnings, Progress progress) {
        try (BufferedReader in = file.reader()) {
            KinetoReader reader = new KinetoReader(
                    new LenientJson(in, file.name(), progress), new Linker(new KernelNames(communication)), null);
            reader.readDocument();
            if (!reader.json.ended()) {
                warnings.add(file.name()
                        + ": more text follows the trace, and is ignored. Keep each trace in a file of its own.");
            }
            if (reader.json.repairs() > 0) {
                warnings.add(file.name() + ": this is not valid JSON. Stray quotes and backslashes ("
                        + reader.json.repairs() + " in all) were taken as text.");
            }
            Limit.RANKS.check(Math.max(reader.rank + 1L, reader.worldSize), file.name());
            Linker linker = reader.linker;
            boolean onGpu = linker.drivesGpu();
            List<Activity> activities =
                    new ArrayList<>(onGpu ? linker.activities(reader.base) : cpuWork(file, linker, progress));
            if (!onGpu || !activities.isEmpty()) {
                activities.addAll(linker.hostCollectives(reader.base));
            }
            activities.sort(Comparator.comparingLong(Activity::launched));
            return new RankTrace(
                    file.name(),
                    reader.rank,
                    reader.worldSize,
                    onGpu ? reader.gpu : "",
                    reader.eventCount,
                    activities,
                    linker.waits(reader.base),
                    linker.steps(reader.base));
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    /** Operators are most of a trace, so they are kept only once it is known that nothing else is work. */
    private static List<Activity> cpuWork(InputFile file, Linker linker, Progress progress) throws IOException {
        try (BufferedReader in = file.reader()) {
            CpuOperators operators = new CpuOperators();
            KinetoReader reader = new KinetoReader(new LenientJson(in, file.name(), progress), linker, operators);
            reader.readDocument();
            return operators.activities(reader.base);
        }
    }

    private static int rankInName(InputFile file, Warnings warnings) {
        Matcher number = NUMBER.matcher(file.baseName());
        if (!number.find() || file.baseName().matches(".*\\d{8}.*")) {
            throw Problem.badInput(
                    "NO_RANK",
                    file.name()
                            + ": the trace gives no rank. Name the files rank0.json, rank1.json and so on, or give one alone.");
        }
        warnings.add("Some traces have no distributedInfo, so their ranks were taken from the files' names.");
        Limit.RANKS.check(Integer.parseInt(number.group(1)) + 1L, file.name());
        return Integer.parseInt(number.group(1));
    }

    private void readDocument() throws IOException {
        json.expect('{');
        while (json.more('}')) {
            switch (json.key()) {
                case "traceEvents" -> readEvents();
                case "baseTimeNanoseconds" -> base = baseTime();
                case "distributedInfo" -> readDistribution();
                case "deviceProperties" ->
                    eachField(key -> {
                        String value = json.string();
                        gpu = key.equals("name") && gpu.isEmpty() ? value : gpu;
                    });
                default -> json.skip();
            }
        }
    }

    private long baseTime() throws IOException {
        String digits = json.string();
        if (!digits.matches("[0-3]?\\d{1,18}")) {
            throw json.fault("baseTimeNanoseconds is not a time");
        }
        return Long.parseLong(digits);
    }

    private void readEvents() throws IOException {
        RawEvent event = new RawEvent();
        Predicate<RawEvent> matters = operators == null ? linker::matters : operators::matters;
        Predicate<RawEvent> taken = operators == null ? linker::add : operators::add;
        for (json.expect('['); json.more(']'); eventCount++) {
            if (event.read(json, matters) && !taken.test(event)) {
                throw json.fault("\"" + event.name + "\" lacks ts or dur, or its dur is negative");
            }
        }
    }

    private void readDistribution() throws IOException {
        for (json.expect('{'); json.more('}'); ) {
            switch (json.key()) {
                case "rank" -> rank = (int) Math.min(json.whole(-1), Integer.MAX_VALUE);
                case "world_size" -> worldSize = (int) Math.min(json.whole(0), Integer.MAX_VALUE);
                case "pg_config" -> readGroups();
                default -> json.skip();
            }
        }
    }

    private void readGroups() throws IOException {
        if (json.peek() != '[') {
            json.skip();
            return;
        }
        for (json.expect('['); json.more(']'); ) {
            String name = "";
            List<Integer> members = new ArrayList<>();
            for (json.expect('{'); json.more('}'); ) {
                String key = json.key();
                if (key.equals("ranks") && json.peek() == '[') {
                    for (json.expect('['); json.more(']'); ) {
                        members.add((int) json.whole(-1));
                    }
                } else {
                    String value = json.string();
                    name = key.equals("pg_name") ? value : name;
                }
            }
            linker.declareGroup(name, IntList.copyOf(members));
        }
    }

    /** Visits the fields of a list of objects. */
    private void eachField(IOConsumer<String> field) throws IOException {
        for (json.expect('['); json.more(']'); ) {
            for (json.expect('{'); json.more('}'); ) {
                field.accept(json.key());
            }
        }
    }
}
