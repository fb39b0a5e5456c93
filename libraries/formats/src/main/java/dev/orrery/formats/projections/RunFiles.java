package dev.orrery.formats.projections;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files of one Projections run, told by their names. The maps are by PE.
 *
 * @param logSymbols {@code BASE.sts}
 * @param summarySymbols {@code BASE.sum.sts}
 * @param meanSummary {@code BASE.sum}, the mean of all PEs
 */
public record RunFiles(
        Optional<InputFile> logSymbols,
        Optional<InputFile> summarySymbols,
        SortedMap<Integer, InputFile> logs,
        SortedMap<Integer, InputFile> summaries,
        SortedMap<Integer, InputFile> details,
        Optional<InputFile> meanSummary) {

    private static final Pattern SYMBOLS = Pattern.compile("(?i)(.*?)(\\.sum)?\\.sts");
    private static final Pattern OF_PE = Pattern.compile("(?i)(.*)\\.(\\d{1,9})\\.(log|sum|sumd)");
    private static final Pattern ANY =
            Pattern.compile("(?i)(.*?)(\\.sum\\.sts|\\.sts|\\.projrc|\\.\\d+\\.(log|sumd?)|\\.sum)(\\.gz)?");

    /** The name that a file shares with the others of its run, if it is named as a Projections file is. */
    public static Optional<String> baseOf(String fileName) {
        Matcher name = ANY.matcher(fileName);
        return name.matches() ? Optional.of(name.group(1)) : Optional.empty();
    }

    public static boolean recognises(List<InputFile> files) {
        return files.stream()
                .anyMatch(file -> SYMBOLS.matcher(file.baseName()).matches()
                        || (OF_PE.matcher(file.baseName()).matches()
                                && file.headText(64).strip().matches("(?s)(PROJECTIONS-RECORD|ver:).*")));
    }

    public static RunFiles of(List<InputFile> files, Warnings warnings) {
        String base = onlyBase(files);
        Map<String, InputFile> whole = new TreeMap<>();
        SortedMap<Integer, InputFile> logs = new TreeMap<>();
        SortedMap<Integer, InputFile> summaries = new TreeMap<>();
        SortedMap<Integer, InputFile> details = new TreeMap<>();
        for (InputFile file : files) {
            String name = file.baseName();
            Matcher ofPe = OF_PE.matcher(name);
            InputFile twin = null;
            if (ofPe.matches() && ofPe.group(1).equals(base)) {
                String kind = ofPe.group(3).toLowerCase(Locale.ROOT);
                int pe = Integer.parseInt(ofPe.group(2));
                Limit.RANKS.check(pe + 1L, file.name());
                twin = (kind.equals("log") ? logs : kind.equals("sum") ? summaries : details).putIfAbsent(pe, file);
            } else if (name.startsWith(base)) {
                twin = whole.putIfAbsent(name.substring(base.length()).toLowerCase(Locale.ROOT), file);
            }
            if (twin != null && baseOf(name).isPresent()) {
                warnings.add(file.name() + ": " + twin.name() + " has the same place in the run, and is read instead.");
            }
        }
        return new RunFiles(
                Optional.ofNullable(whole.get(".sts")),
                Optional.ofNullable(whole.get(".sum.sts")),
                logs,
                summaries,
                details,
                Optional.ofNullable(whole.get(".sum")));
    }

    private static String onlyBase(List<InputFile> files) {
        Set<String> bases = new TreeSet<>();
        Set<String> runs = new TreeSet<>();
        for (InputFile file : files) {
            Matcher symbols = SYMBOLS.matcher(file.baseName());
            if (symbols.matches()) {
                bases.add(symbols.group(1));
                runs.add(
                        file.name().substring(0, file.name().lastIndexOf(file.baseName())) + symbols.group(1) + ".sts");
            }
        }
        if (bases.isEmpty()) {
            throw Problem.badInput(
                    "NO_SYMBOLS",
                    files.get(0).name()
                            + ": the run's .sts file is missing. Put it beside the logs: it tells their layout.");
        }
        if (runs.size() > 1) {
            throw Problem.badInput(
                    "SEVERAL_RUNS", "These are several runs: " + String.join(", ", runs) + ". Name one .sts file.");
        }
        return bases.iterator().next();
    }
}
