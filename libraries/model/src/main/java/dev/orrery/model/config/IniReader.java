package dev.orrery.model.config;

import dev.orrery.model.problem.Problem;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads an INI file whose one section is {@code [DEFAULT]}. No library's reader keeps each value's line for errors. */
final class IniReader {
    static final Pattern SECTION = Pattern.compile("(?im)^\\h*\\[default]\\h*$");
    /** A value may have quotes around it, and a comment after it. */
    private static final Pattern ENTRY = Pattern.compile("([\\w-]+)\\h*[=:]\\h*+(['\"]?)(.*?)\\2(?:\\h++[#;].*)?");

    private IniReader() {}

    static Node read(String text, IntFunction<String> placeOf) {
        Map<String, Node> entries = new LinkedHashMap<>();
        List<String> lines = text.lines().map(String::strip).toList();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            if (line.matches("([#;].*)?") || SECTION.matcher(line).matches()) {
                continue;
            }
            String place = placeOf.apply(i + 1);
            Matcher entry = ENTRY.matcher(line);
            if (!entry.matches()
                    || entries.put(Config.canonical(entry.group(1)), new Node.Scalar(place, entry.group(3))) != null) {
                throw Problem.badInput(
                                "BAD_VALUE", "expected key = value, each key once, in the one section [DEFAULT].")
                        .at(place);
            }
        }
        return new Node.Mapping(placeOf.apply(1), entries);
    }
}
