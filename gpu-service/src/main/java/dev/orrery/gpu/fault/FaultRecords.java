package dev.orrery.gpu.fault;

import dev.orrery.gpu.gemm.Operands;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.file.LineWarnings;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.table.TableReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads {@code site,group,position,mask,kind}. A kind followed by {@code @TURN:STEP} or {@code @TURN:FIRST-LAST} is
 * transient, and records joined by {@code +} are present together.
 */
public final class FaultRecords {
    private static final Pattern WHEN = Pattern.compile("(\\d{1,9}):(\\d{1,9})(?:-(\\d{1,9}))?");
    private static final Pattern MASK = Pattern.compile("(?i)(?:0x)?([0-9a-f]{1,12})");

    private static final Pattern BARE_MASK = Pattern.compile("(?i),\\h*0*[1-9]\\d+\\h*,\\h*(bf|sa[01])");
    private static final Pattern PART_OF_RECORD = Pattern.compile("(?i)^\\d+,|\\b(bf|sa[01]|0x\\p{XDigit}+)\\b");

    /** A whole number as pandas or a spreadsheet saves it. Three zeros may mark thousands. */
    private static final Pattern WHOLE_AS_FLOAT = Pattern.compile("(?i)^(\\d+)(?:[.,]00?|(?:[.,]0+)?e\\+0+)$");

    private static final List<String> FIELDS = List.of("site", "group", "position", "mask", "kind");

    private final Operands operands;
    private final Map<String, Position> positions = new HashMap<>();

    public FaultRecords(Operands operands) {
        this.operands = operands;
    }

    public Injection parse(long id, String record) {
        return new Injection(
                id, record, Stream.of(record.split("\\+", -1)).map(this::fault).toList());
    }

    /** A mask such as 512 is read as hex, as PyOpenGPU reads it, but may have been meant as decimal. */
    public static Optional<String> doubtAbout(String record) {
        return BARE_MASK.matcher(record).find() ? Optional.of("a mask without 0x is read as hex") : Optional.empty();
    }

    /** A record a line, below any title or header, whose id is its line's number from 0. Ids from {@code limit} on are left out. */
    public List<Injection> read(InputFile file, long limit, boolean skipBad, Warnings warnings) {
        List<Injection> injections = new ArrayList<>();
        LineWarnings doubts = new LineWarnings(file.name() + ":");
        TableReader.readBare(file, row -> {
            String record = row.cells().stream()
                    .map(cell -> WHOLE_AS_FLOAT.matcher(cell).replaceFirst("$1"))
                    .collect(Collectors.joining(","));
            if (injections.isEmpty() && !PART_OF_RECORD.matcher(record).find()) {
                if (!row.cells().stream().map(Names::normalise).toList().equals(FIELDS)) {
                    doubts.add(
                            row.line(),
                            "this line is skipped as a heading, and the columns are read as "
                                    + String.join(",", FIELDS));
                }
                return;
            }
            if (row.line() > limit) {
                warnings.add(
                        file.name() + ": ids from " + limit + " on are left out, as faults.faults_to_inject says.");
                return;
            }
            try {
                injections.add(parse(row.line() - 1, record));
                doubtAbout(record).ifPresent(doubt -> doubts.add(row.line(), doubt));
            } catch (Problem problem) {
                if (!skipBad) {
                    throw bad(problem.message() + " Correct the record, or pass --skip-bad-records.")
                            .at(row.place())
                            .with("line", row.line());
                }
                warnings.add(problem.at(row.place()).message() + " The record is skipped.");
            }
        });
        if (injections.isEmpty()) {
            throw bad("there are no fault records, such as 0,1,A-10-2,0x200,sa0.")
                    .at(file.name());
        }
        warnings.addAll(doubts.toList());
        return injections;
    }

    Position position(Site site, int group, String name) {
        return positions.computeIfAbsent(
                site + " " + group + " " + name,
                key -> Position.parse(site, group, name, operands.arithmetic().lanes()));
    }

    /** The steps of a whole CTA. */
    int stepsPerCta() {
        long blocks = operands.tiling().blocksPerCta();
        return (int) Math.min(blocks * operands.steps(), 999_999_999);
    }

    private Fault fault(String record) {
        List<String> fields =
                Stream.of(record.split(",", -1)).map(String::strip).toList();
        if (fields.size() != 5) {
            throw bad(
                    "the fault has " + Units.count(fields.size(), "field") + ". Write site,group,position,mask,kind.");
        }
        Site site = Site.numbered(fields.get(0));
        String group = fields.get(1);
        if (group.length() != 1 || group.charAt(0) < '0' || group.charAt(0) > '7') {
            throw bad("the thread group is \"" + group + "\". Use 0 to 7.");
        }
        Position position =
                position(site, Integer.parseInt(group), fields.get(2).toUpperCase(Locale.ROOT));
        int width = position.width(operands.arithmetic());
        Matcher hex = MASK.matcher(fields.get(3));
        long mask = hex.matches() ? Long.parseLong(hex.group(1), 16) : 0;
        if (mask == 0 || mask >>> width != 0) {
            throw bad("the mask is \"" + fields.get(3) + "\". Write it in hex, with some of the " + width
                    + " bits here set.");
        }
        String[] kindAndTime = fields.get(4).split("@", 2);
        Kind kind = Kind.named(kindAndTime[0]);
        if (kindAndTime.length == 1) {
            return new Fault(position, (int) mask, kind, Fault.ALWAYS, 0, Integer.MAX_VALUE);
        }
        Matcher when = WHEN.matcher(kindAndTime[1]);
        if (when.matches()) {
            int first = Integer.parseInt(when.group(2));
            int last = when.group(3) == null ? first : Integer.parseInt(when.group(3));
            if (first <= last && last < stepsPerCta()) {
                return new Fault(position, (int) mask, kind, Integer.parseInt(when.group(1)), first, last + 1);
            }
        }
        throw bad("the time is \"" + kindAndTime[1] + "\". Write TURN:STEP or TURN:FIRST-LAST, with steps from 0 to "
                + (stepsPerCta() - 1) + ".");
    }

    private static Problem bad(String message) {
        return Problem.badInput("BAD_FAULT", message);
    }
}
