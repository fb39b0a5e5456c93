package dev.orrery.cli.input;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Damages a file in one place. Most edits change a number, a word or a line, and so get past the syntax.
 *
 * @param vocabulary words to put in, with those of one kind near each other; it may be empty
 */
record Mutations(List<String> vocabulary) {
    private static final List<String> NUMBERS = List.of(
            "0 -1 1 2 3 7 0.5 4096 999999999 2147483647 2147483648 9223372036854775807 99999999999999999999 1e99 1e308 1e-99 1e-320 NaN [] {} null "
                    .split(" ", -1));
    private static final Pattern NUMBER = Pattern.compile("\\d+(\\.\\d+)?");
    private static final Pattern WORD = Pattern.compile("[A-Za-z_][\\w-]*");
    private static final Pattern PHRASE = Pattern.compile("[^,\\n{}\\[\\]]+[,\\n]?");
    private static final Pattern LINE = Pattern.compile(".*\\n");
    private static final int NEAR = 20;

    byte[] edit(byte[] content, Random random) {
        String text = new String(content, StandardCharsets.ISO_8859_1);
        if (text.isEmpty()) {
            return content;
        }
        int from = random.nextInt(text.length());
        int to = Math.min(text.length(), from + 1 + random.nextInt(40));
        Pattern piece = random.nextBoolean() ? LINE : PHRASE;
        String changed = switch (random.nextInt(16)) {
            case 0 -> text.substring(0, from);
            case 1 -> text.substring(0, from) + text.substring(to);
            case 2 -> text.substring(0, to) + text.substring(from);
            case 3, 4 -> text.substring(0, from) + (char) random.nextInt(256) + text.substring(from + 1);
            case 5 -> replace(text, piece, random, old -> "");
            case 6 -> replace(text, piece, random, old -> old + any(text, piece, random));
            case 7 -> replace(text, WORD, random, old -> any(text, WORD, random));
            case 8, 9, 10 -> replace(text, WORD, random, old -> near(old, random));
            default -> replace(text, NUMBER, random, old -> NUMBERS.get(random.nextInt(NUMBERS.size())));
        };
        return changed.getBytes(StandardCharsets.ISO_8859_1);
    }

    private String near(String word, Random random) {
        int at = random.nextBoolean() ? vocabulary.indexOf(word) : vocabulary.lastIndexOf(word);
        return at < 0
                ? NUMBERS.get(random.nextInt(NUMBERS.size()))
                : vocabulary.get(Math.floorMod(at - NEAR + random.nextInt(2 * NEAR), vocabulary.size()));
    }

    private static String any(String text, Pattern pattern, Random random) {
        List<MatchResult> found = pattern.matcher(text).results().toList();
        return found.get(random.nextInt(found.size())).group();
    }

    private static String replace(String text, Pattern pattern, Random random, UnaryOperator<String> change) {
        List<MatchResult> found = pattern.matcher(text).results().toList();
        if (found.isEmpty()) {
            return text.substring(random.nextInt(text.length()));
        }
        MatchResult chosen = found.get(random.nextInt(found.size()));
        return text.substring(0, chosen.start()) + change.apply(chosen.group()) + text.substring(chosen.end());
    }
}
