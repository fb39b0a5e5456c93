package dev.orrery.llm.file;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Scans a shell script's words and expands their variables. What only a run could give becomes a mark in the word. */
final class ShellWords {
    private static final char MARK = '\uE000';
    private static final Pattern MARKED = Pattern.compile(MARK + "(\\d{1,9})" + MARK);
    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*+|[0-9@*#?$!]");
    private static final Pattern BRACED = Pattern.compile("(\\w++|[@*])(?:\\[(@|\\*|\\d{1,6})])?(:?[-=+?])?");
    private static final Pattern FLAG = Pattern.compile("--[\\w-]++");
    private static final Pattern PLUMBING =
            Pattern.compile("(MASTER|WANDB|NCCL|CUDA)_.*|(NODE_)?RANK|.*_(PATH|DIR|PORT)");
    private static final int DEEPEST = 64;
    /** Characters scanned and expanded. A variable that doubles itself would otherwise fill the memory. */
    private static final long MOST_WORK = 1 << 23;

    final Map<String, List<String>> variables = new HashMap<>();
    /** The line at which each flag was last written. */
    final Map<String, Integer> flagLines;
    /** Variables of the environment whose default was taken. */
    final Set<String> defaulted;

    final String text;
    int at;
    /** False in a branch that is not taken. */
    boolean live = true;

    private final String name;
    private final int[] lineEnds;
    private final int firstLine;
    private int depth;
    private long work;

    ShellWords(InputFile file) {
        this(
                file.name(),
                file.text()
                        .replace("\r\n", "\n")
                        .replace('\r', '\n')
                        .replace(MARK, '?')
                        .replace('\u00A0', ' '),
                1,
                new HashMap<>(),
                new TreeSet<>());
    }

    private ShellWords(
            String name, String script, int firstLine, Map<String, Integer> flagLines, Set<String> defaulted) {
        this.name = name;
        this.firstLine = firstLine;
        this.flagLines = flagLines;
        this.defaulted = defaulted;
        text = script + "\n";
        lineEnds = IntStream.range(0, text.length())
                .filter(i -> text.charAt(i) == '\n')
                .toArray();
    }

    /** Reads the text from here to an end as a script of its own, within the same limits. */
    void within(int end, boolean expands, Consumer<ShellWords> reader) {
        int line = line();
        StringBuilder body = new StringBuilder(expands ? "" : text.substring(at, end));
        while (expands && at < end) {
            piece(body, true);
        }
        spend((long) body.length() + variables.size());
        ShellWords inner = new ShellWords(name, body.toString(), line, flagLines, defaulted);
        inner.variables.putAll(variables);
        inner.depth = depth + 1;
        inner.work = work;
        reader.accept(inner);
        work = inner.work;
    }

    /** The line at which a word came to depend on running the script. */
    static Optional<String> unknownAt(String word) {
        Matcher mark = MARKED.matcher(word);
        return mark.find() ? Optional.of(mark.group(1)) : Optional.empty();
    }

    static String unmarked(String word) {
        return MARKED.matcher(word).replaceAll("");
    }

    String unknown() {
        return "" + MARK + line() + MARK;
    }

    int line() {
        int found = Arrays.binarySearch(lineEnds, Math.min(at, text.length() - 1));
        return firstLine + (found < 0 ? -found - 1 : found);
    }

    Problem problem(String message) {
        return Problem.badInput("BAD_SCRIPT", name + ":" + line() + ": " + message);
    }

    void enter() {
        if (++depth > DEEPEST) {
            throw problem("this nests more than " + DEEPEST + " deep. Give the arguments as a plain list.");
        }
    }

    void leave() {
        depth--;
    }

    void spend(long characters) {
        work += characters;
        if (work > MOST_WORK) {
            throw problem("the script expands to too much text. Give the arguments as a plain list.");
        }
    }

    boolean ended() {
        return at >= text.length();
    }

    boolean take(String start) {
        boolean found = text.startsWith(start, at);
        at += found ? start.length() : 0;
        return found;
    }

    Optional<Matcher> take(Pattern pattern) {
        Optional<Matcher> found = peek(pattern);
        found.ifPresent(match -> at = match.end());
        return found;
    }

    Optional<Matcher> peek(Pattern pattern) {
        spend(1);
        Matcher match = pattern.matcher(text).region(Math.min(at, text.length()), text.length());
        return match.lookingAt() ? Optional.of(match) : Optional.empty();
    }

    /** Passes spaces, continuations and a comment, but no end of a line. */
    void skipBlanks() {
        while (take(" ") || take("\t") || take("\\\n")) {
            spend(1);
        }
        if (text.startsWith("#", at)) {
            at = text.indexOf('\n', at);
        }
    }

    boolean atWord() {
        return !ended() && " \t\n;&|<>()".indexOf(text.charAt(at)) < 0;
    }

    String word() {
        StringBuilder word = new StringBuilder();
        while (atWord()) {
            piece(word, false);
        }
        return word.toString();
    }

    /** The text up to a closing character, which is passed. */
    private String until(char close, boolean quoted) {
        int start = at;
        enter();
        StringBuilder word = new StringBuilder();
        while (!take(String.valueOf(close))) {
            if (ended()) {
                at = start;
                throw problem("what opens here has no closing " + close + ". Add it.");
            }
            piece(word, quoted);
        }
        leave();
        return word.toString();
    }

    /** The text of {@code (...)}, from after its opening. */
    String parenthesised() {
        return until(')', false);
    }

    private void piece(StringBuilder word, boolean quoted) {
        noteFlag();
        spend(1);
        char next = text.charAt(at++);
        if (next == '\\') {
            if (!take("\n") && !ended()) {
                word.append(text.charAt(at++));
            }
        } else if (next == '$') {
            String value = expansion();
            spend(value.length());
            word.append(value);
        } else if (next == '"' && !quoted) {
            word.append(until('"', true));
        } else if (next == '(' && !quoted) {
            word.append('(').append(parenthesised()).append(')');
        } else if (next == '`' || (next == '\'' && !quoted)) {
            int end = text.indexOf(next, at);
            if (end < 0) {
                throw problem("what opens here has no closing " + next + ". Add it.");
            }
            spend(end - at);
            word.append(next == '`' ? unknown() : text.substring(at, end));
            for (; at <= end; at++) {
                noteFlag();
            }
        } else {
            word.append(next);
        }
    }

    private void noteFlag() {
        if (live && text.startsWith("--", at) && (at == 0 || text.charAt(at - 1) != '-')) {
            peek(FLAG).ifPresent(flag -> {
                spend(flag.end() - at);
                flagLines.put(flag.group(), line());
            });
        }
    }

    private String expansion() {
        String unknown = unknown();
        if (take("(")) {
            boolean sum = text.startsWith("(", at);
            String inside = parenthesised();
            return sum
                    ? arithmetic(inside)
                            .orElse(unknownAt(inside)
                                    .map(line -> MARK + line + MARK)
                                    .orElse(unknown))
                    : unknown;
        } else if (!take("{")) {
            return take(NAME)
                    .map(found -> valueOf(found.group()).orElse(unknown))
                    .orElse("$");
        }
        Optional<Matcher> head = take(BRACED);
        String rest = until('}', false);
        if (head.isEmpty()) {
            return unknown;
        }
        String variable = head.get().group(1);
        String index = head.get().group(2);
        String operator = head.get().group(3);
        Optional<String> value = index == null || !Character.isDigit(index.charAt(0))
                ? valueOf(variable)
                : variables.getOrDefault(variable, List.of()).stream()
                        .skip(Integer.parseInt(index))
                        .findFirst();
        if (operator == null || operator.endsWith("?")) {
            return operator != null || rest.isEmpty() ? value.orElse(unknown) : unknown;
        }
        boolean set =
                value.filter(own -> !own.isEmpty() || !operator.startsWith(":")).isPresent();
        if (operator.endsWith("+")) {
            return value.flatMap(ShellWords::unknownAt).isPresent() ? unknown : set ? rest : "";
        } else if (set) {
            return value.orElseThrow();
        } else if (live && value.isEmpty() && !PLUMBING.matcher(variable).matches()) {
            defaulted.add("$" + variable);
        }
        if (live && operator.endsWith("=")) {
            variables.put(variable, List.of(rest));
        }
        return rest;
    }

    Optional<String> arithmetic(String sum) {
        return Arithmetic.of(sum, this::valueOf).map(String::valueOf);
    }

    Optional<String> valueOf(String variable) {
        return Optional.ofNullable(variables.get(variable)).map(items -> String.join(" ", items));
    }

    /** The items of an array, from after its opening. */
    List<String> array() {
        int start = at;
        List<String> items = new ArrayList<>();
        for (skipBlanks(); !take(")"); skipBlanks()) {
            if (atWord()) {
                items.add(word());
            } else if (!take("\n")) {
                at = start;
                throw problem("the array that opens here has no closing ). Add it.");
            }
        }
        return items;
    }
}
