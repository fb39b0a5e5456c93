package dev.orrery.simulator.serving;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import dev.orrery.model.file.BadStart;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.table.Row;
import dev.orrery.model.table.TableReader;
import java.io.BufferedReader;
import java.io.IOException;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a trace of requests: Azure's or BurstGPT's table, a table of our own columns, or Mooncake's JSON lines. */
final class RequestTrace {
    /** The tokens that one of Mooncake's ids stands for. */
    static final int BLOCK_TOKENS = 512;

    private static final int LONGEST = 1 << 24;

    private static final List<String> OWN_COLUMNS = List.of("arrival_s", "input_tokens", "output_tokens");
    /** The columns of the time, the prompt's tokens and the answer's. */
    private static final List<List<String>> TABLES = List.of(
            List.of("TIMESTAMP", "ContextTokens", "GeneratedTokens"),
            List.of("Timestamp", "Context tokens", "Generated tokens"),
            List.of("Timestamp", "Request tokens", "Response tokens"),
            OWN_COLUMNS);

    private static final String HOW_TO_WRITE = "Write it like 2023-11-16 18:17:03.98.";
    private static final Pattern SLASHED = Pattern.compile("(\\d\\d?)/(\\d\\d?)/(\\d{4})");
    private static final DateTimeFormatter DATE = DateTimeFormatter.ofPattern(
            "[uuuu-M-d][uuuu/M/d][d.M.uuuu][d MMM uuuu][d-MMM-uuuu][ ]['T']H:mm:ss", Locale.ENGLISH);
    private static final DateTimeFormatter INSTANT = new DateTimeFormatterBuilder()
            .append(DATE)
            .optionalStart()
            .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
            .optionalEnd()
            .appendPattern("[XXX]")
            .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
            .toFormatter(Locale.ENGLISH);

    private final List<Prompt> prompts = new ArrayList<>();
    private final int most;
    private long empty;

    private RequestTrace(int most) {
        this.most = most;
    }

    /** The first so many, in order of time, from 0. */
    static List<Prompt> read(InputFile file, int most, Warnings warnings) {
        RequestTrace trace = new RequestTrace(most);
        String head = file.headText(1 << 14);
        if (head.matches("(?s)[\\s\\[]*+\\{.*")) {
            trace.readObjects(file);
        } else {
            BadStart.check(List.of(file));
            String headings = canonical(head);
            List<String> columns = TABLES.stream()
                    .filter(table -> headings.contains(canonical(table.get(1))))
                    .findFirst()
                    .orElseThrow(() -> Problem.badInput(
                            "BAD_TRACE",
                            file.name()
                                    + ": this is no trace of Azure, BurstGPT or Mooncake. Give a table with the columns "
                                    + String.join(", ", OWN_COLUMNS) + "."));
            TableReader.read(
                    file,
                    columns,
                    row -> trace.add(
                            seconds(row, columns.get(0)),
                            row.whole(columns.get(1), 0, LONGEST),
                            row.whole(columns.get(2), 0, LONGEST),
                            List.of()));
        }
        if (trace.prompts.isEmpty()) {
            throw Problem.badInput("BAD_TRACE", file.name() + ": there is no request here.");
        } else if (trace.empty > 0) {
            warnings.add(file.name() + ": " + Units.count(trace.empty, "request")
                    + " had no prompt or no answer, as failed ones do, and did not count.");
        }
        trace.prompts.sort(Comparator.comparingDouble(Prompt::arrival));
        double first = trace.prompts.get(0).arrival();
        return trace.prompts.stream()
                .map(each -> new Prompt(each.arrival() - first, each.input(), each.output(), each.prefix()))
                .toList();
    }

    /** One for each line, or all in an array. */
    private void readObjects(InputFile file) {
        try (BufferedReader text = file.reader();
                JsonParser in = new ObjectMapper().createParser(text)) {
            while (in.nextToken() != null) {
                if (in.hasToken(JsonToken.START_ARRAY) || in.hasToken(JsonToken.END_ARRAY)) {
                    continue;
                }
                String place = file.name() + ":" + in.currentTokenLocation().getLineNr();
                JsonNode line = in.readValueAsTree();
                long input = (long) number(line, "input_length", LONGEST, place);
                List<Long> prefix = Streams.stream(line.path("hash_ids"))
                        .limit(input / BLOCK_TOKENS)
                        .takeWhile(JsonNode::canConvertToLong)
                        .map(JsonNode::asLong)
                        .toList();
                add(
                        number(line, "timestamp", 1e15, place) / 1e3,
                        input,
                        (long) number(line, "output_length", LONGEST, place),
                        prefix);
            }
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation();
            throw Problem.badInput(
                            "BAD_TRACE",
                            file.name() + (at == null ? "" : ":" + at.getLineNr())
                                    + ": this JSON is cut short, damaged or nested too deep. Mend or remove the line.")
                    .causedBy(e);
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private void add(double seconds, long input, long output, List<Long> prefix) {
        if (prompts.size() < most && (input == 0 || output == 0)) {
            empty++;
        } else if (prompts.size() < most) {
            Limit.REQUESTS.check(prompts.size() + 1L, "The trace, of which load.requests takes only the first,");
            prompts.add(new Prompt(seconds, (int) input, (int) output, prefix));
        }
    }

    private static double number(JsonNode line, String key, double most, String place) {
        JsonNode value = line.path(key);
        if (!value.isNumber() || value.asDouble() < 0 || value.asDouble() > most) {
            throw Problem.badInput(
                    "BAD_TRACE",
                    place + ": give \"" + key + "\" as a number from 0 to " + Units.count((long) most) + ".");
        }
        return value.asDouble();
    }

    private static double seconds(Row row, String column) {
        String cell = row.text(column);
        if (!cell.contains(":")) {
            return row.number(column);
        }
        try {
            Instant time = INSTANT.parse(yearFirst(cell, row).replace(',', '.'), Instant::from);
            return (double) time.getEpochSecond() + time.getNano() / 1e9;
        } catch (DateTimeParseException e) {
            throw row.problem("\"" + cell + "\" is not a time. " + HOW_TO_WRITE).causedBy(e);
        }
    }

    /** A date with slashes has its day first in some countries, and its month in others. */
    private static String yearFirst(String cell, Row row) {
        Matcher date = SLASHED.matcher(cell);
        if (!date.lookingAt()) {
            return cell;
        }
        int month = Math.min(Integer.parseInt(date.group(1)), Integer.parseInt(date.group(2)));
        int day = Math.max(Integer.parseInt(date.group(1)), Integer.parseInt(date.group(2)));
        if (day <= 12 && day != month) {
            throw row.problem("\"" + cell + "\" may have its day or its month first. " + HOW_TO_WRITE);
        }
        return date.group(3) + "-" + month + "-" + day + cell.substring(date.end());
    }

    private static String canonical(String text) {
        return text.toLowerCase(Locale.ROOT).replaceAll("[\\h-]", "_");
    }
}
