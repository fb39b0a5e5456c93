package dev.orrery.llm.file;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.orrery.model.file.InputFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The commands that a shell script would give if it had no arguments. Nothing is run and no other file is opened.
 * Whatever is assigned in a loop, or under a condition that reading cannot decide, is marked as unknown.
 */
final class ShellScript {
    /**
     * One that the script gives.
     *
     * @param words split at every space, since scripts pass whole command lines to {@code eval} and {@code srun}
     * @param allocator the settings of PyTorch's allocator in its environment
     */
    record Command(int line, List<String> words, String allocator) {}

    /** It is a script if a shell or Slurm reads it. */
    private record HereDocument(String end, boolean expands, boolean script) {}

    private static final Splitter SPACES = Splitter.on(CharMatcher.whitespace()).omitEmptyStrings();
    private static final Pattern OPENING = Pattern.compile("(if|case|for|while|until|\\{|!)(?=\\s)|\\(\\(?");
    private static final Pattern CLOSING = Pattern.compile("(then|elif|else|fi|do|done|esac|})(?![^\\s;&|)<>])|;;|\\)");
    private static final Pattern FUNCTION =
            Pattern.compile("function[ \\t]++([\\w-]++)(?:[ \\t]*+\\(\\))?|([\\w-]++)[ \\t]*+\\(\\)");
    private static final Pattern ASSIGNMENT = Pattern.compile("([A-Za-z_]\\w*+)(\\[\\w*+])?(\\+?)=");
    private static final Pattern DECLARATION =
            Pattern.compile("(export|local|readonly|declare)([ \\t]++-\\w++)?[ \\t]");
    private static final Pattern REDIRECTION = Pattern.compile("[0-9&]?(<<<|<<-?|[<>][>&]?)");
    private static final Pattern QUOTE = Pattern.compile("['\"\\\\]");
    private static final Pattern IN_TEST = Pattern.compile("&&|\\|\\||[<>()|]");
    private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_]\\w*+");

    final ShellWords words;
    final List<Command> commands = new ArrayList<>();

    private final Map<String, Integer> functions = new HashMap<>();
    private final List<HereDocument> hereDocuments = new ArrayList<>();
    /** What the current function's local variables hide. */
    private Map<String, Optional<List<String>>> shadowed = new HashMap<>();

    ShellScript(InputFile file) {
        this(new ShellWords(file));
    }

    private ShellScript(ShellWords words) {
        this.words = words;
        words.variables.putAll(Map.of("@", List.of(), "*", List.of(), "#", List.of("0")));
        list(Truth.YES);
        if (!words.ended()) {
            throw words.problem("\"" + closing() + "\" closes nothing. Remove it, or add what it closes.");
        }
    }

    private Truth list(Truth runs) {
        Truth status = Truth.MAYBE;
        for (skipLines(); !words.ended() && words.peek(CLOSING).isEmpty(); skipLines()) {
            status = command(runs);
            for (words.skipBlanks(); !words.text.startsWith(";;", words.at); words.skipBlanks()) {
                if (words.take("&&")) {
                    status = status.and(command(runs.and(status)));
                } else if (words.take("||")) {
                    status = status.or(command(runs.and(status.not())));
                } else if (words.take("|&") || words.take("|")) {
                    command(runs);
                    status = Truth.MAYBE;
                } else if (!redirection(false)) {
                    var unused = words.take(";") || words.take("&");
                    break;
                }
            }
        }
        return status;
    }

    private void skipLines() {
        for (words.skipBlanks(); words.take("\n"); words.skipBlanks()) {
            hereDocuments.forEach(this::pass);
            hereDocuments.clear();
        }
    }

    private void pass(HereDocument document) {
        int end = words.at;
        int after = words.text.indexOf('\n', end) + 1;
        while (after > 0 && !words.text.substring(end, after).strip().equals(document.end)) {
            end = after;
            after = words.text.indexOf('\n', end) + 1;
        }
        words.spend(Math.max(end, after) - words.at + 1L);
        if (document.script) {
            words.within(end, document.expands, inner -> commands.addAll(new ShellScript(inner).commands));
        }
        words.at = Math.max(words.at, Math.max(end, after));
    }

    private String closing() {
        return words.take(CLOSING).map(Matcher::group).orElse("");
    }

    private void expect(String found, String wanted) {
        if (!found.equals(wanted)) {
            throw words.problem("\"" + wanted + "\" is missing. Add it.");
        }
    }

    private Truth command(Truth runs) {
        skipLines();
        words.enter();
        words.live = runs != Truth.NO;
        Truth status = Truth.MAYBE;
        Optional<Matcher> function = words.take(FUNCTION);
        if (function.isPresent()) {
            if (words.live) {
                functions.put(function.get().group(function.get().group(1) == null ? 2 : 1), words.at);
            }
            command(Truth.NO);
        } else {
            String opening = words.take(OPENING).map(Matcher::group).orElse("");
            switch (opening) {
                case "if" -> branches(runs);
                case "case" -> cases(runs);
                case "for", "while", "until" -> loop(runs, opening.equals("for"));
                case "!" -> status = command(runs).not();
                case "((" -> {
                    String sum = words.parenthesised();
                    expect(closing(), ")");
                    if (sum.matches("(?s).*(\\+\\+|--|[^=!<>]=[^=]).*")) {
                        forget(sum, runs);
                    }
                }
                case "{" -> {
                    status = list(runs);
                    expect(closing(), "}");
                }
                case "(" -> {
                    Map<String, List<String>> outer = new HashMap<>(words.variables);
                    words.spend(outer.size());
                    status = list(runs);
                    expect(closing(), ")");
                    words.variables.clear();
                    words.variables.putAll(outer);
                }
                default -> status = simple(runs);
            }
        }
        words.leave();
        return status;
    }

    private void branches(Truth runs) {
        Truth open = runs;
        String next = "elif";
        while (next.equals("elif")) {
            Truth holds = list(open);
            expect(closing(), "then");
            list(open.and(holds));
            open = open.and(holds.not());
            next = closing();
        }
        if (next.equals("else")) {
            list(open);
            next = closing();
        }
        expect(next, "fi");
    }

    private void cases(Truth runs) {
        words.skipBlanks();
        String subject = words.word();
        skipLines();
        expect(words.word(), "in");
        Truth open = runs;
        for (skipLines(); !words.take("esac"); skipLines()) {
            var unused = words.take("(");
            Truth fits = Truth.NO;
            do {
                words.skipBlanks();
                fits = fits.or(Truth.ofMatch(subject, words.word()));
                words.skipBlanks();
            } while (words.take("|"));
            expect(closing(), ")");
            list(open.and(fits));
            open = open.and(fits.not());
            if (!words.take(";;")) {
                expect(closing(), "esac");
                return;
            }
        }
    }

    private void loop(Truth runs, boolean counts) {
        Truth holds = Truth.MAYBE;
        if (counts) {
            words.skipBlanks();
            words.peek(VARIABLE).ifPresent(name -> forget(name.group(), runs));
            list(runs);
        } else {
            holds = words.text.startsWith("while", words.at - "while".length())
                    ? list(runs)
                    : list(runs).not();
        }
        expect(closing(), "do");
        list(runs.and(holds).and(Truth.MAYBE));
        expect(closing(), "done");
    }

    private boolean redirection(boolean feedsShell) {
        Optional<Matcher> found = words.take(REDIRECTION);
        if (found.isPresent()) {
            words.skipBlanks();
            boolean quoted = words.peek(QUOTE).isPresent();
            String target = words.take("(") ? words.parenthesised() : words.word();
            if (found.get().group(1).matches("<<-?")) {
                hereDocuments.add(new HereDocument(target, !quoted, feedsShell));
            }
        }
        return found.isPresent();
    }

    private Truth simple(Truth runs) {
        int line = words.line();
        int start = words.at;
        Optional<String> declaration = words.take(DECLARATION).map(found -> found.group(1));
        boolean declares = declaration.isPresent();
        Map<String, Optional<List<String>>> before = new HashMap<>();
        List<String> all = new ArrayList<>();
        while (true) {
            words.skipBlanks();
            boolean testing = !all.isEmpty()
                    && all.get(0).equals("[[")
                    && !all.get(all.size() - 1).equals("]]");
            Optional<Matcher> special = testing
                    ? words.take(IN_TEST)
                    : all.isEmpty() || declares ? words.take(ASSIGNMENT) : Optional.empty();
            if (special.isPresent() && testing) {
                all.add(special.get().group());
            } else if (special.isPresent()) {
                String name = special.get().group(1);
                before.putIfAbsent(name, Optional.ofNullable(words.variables.get(name)));
                assign(special.get(), runs);
            } else if (!redirection(
                    runs != Truth.NO && !all.isEmpty() && all.get(0).matches("(.*/)?(sbatch|bash|sh)"))) {
                if (!words.atWord()) {
                    break;
                }
                all.add(words.word());
            }
        }
        if (words.at == start && !words.ended()) {
            throw words.problem("a command is missing before \"" + words.text.charAt(start) + "\". Correct the line.");
        }
        if (runs == Truth.NO) {
            return Truth.MAYBE;
        } else if (all.isEmpty() || declares) {
            declaration.filter("local"::equals).ifPresent(unused -> before.forEach(shadowed::putIfAbsent));
            return Truth.YES;
        }
        // An assignment before a command holds for that command alone.
        Truth status = perform(line, all, runs);
        restore(before);
        return status;
    }

    private void restore(Map<String, Optional<List<String>>> before) {
        before.forEach((name, value) -> words.variables.compute(name, (key, now) -> value.orElse(null)));
    }

    private Truth perform(int line, List<String> all, Truth runs) {
        String name = all.get(0);
        List<String> arguments = all.subList(1, all.size());
        Integer body = functions.get(name);
        if (body != null) {
            call(body, arguments, runs);
            return Truth.MAYBE;
        }
        switch (name) {
            case "[", "[[", "test" -> {
                return Truth.ofTest(
                        arguments.subList(0, Math.max(0, arguments.size() - (name.equals("test") ? 0 : 1))));
            }
            case "false" -> {
                return Truth.NO;
            }
            case "true", ":", "echo", "printf", "cd", "mkdir", "set" -> {
                return Truth.YES;
            }
            case "read", "let", "unset" -> forget(String.join(" ", arguments), runs);
            default ->
                commands.add(new Command(
                        line,
                        SPACES.splitToList(CharMatcher.anyOf("\"'\\").removeFrom(String.join(" ", all))),
                        words.valueOf("PYTORCH_CUDA_ALLOC_CONF").orElse("")));
        }
        return Truth.MAYBE;
    }

    private void call(int body, List<String> arguments, Truth runs) {
        int back = words.at;
        Map<String, List<String>> outer = new HashMap<>(words.variables);
        words.spend(outer.size());
        outer.keySet().removeIf(name -> !name.matches("[\\d@*#]+"));
        words.variables.keySet().removeAll(outer.keySet());
        words.variables.putAll(Map.of("@", arguments, "*", arguments, "#", List.of("" + arguments.size())));
        for (int i = 0; i < arguments.size(); i++) {
            words.variables.put("" + (i + 1), List.of(arguments.get(i)));
        }
        Map<String, Optional<List<String>>> callers = shadowed;
        shadowed = new HashMap<>();
        words.at = body;
        command(runs);
        restore(shadowed);
        shadowed = callers;
        words.spend(words.at - body);
        words.at = back;
        words.variables.keySet().removeIf(name -> name.matches("\\d+"));
        words.variables.putAll(outer);
    }

    private void forget(String names, Truth runs) {
        if (runs != Truth.NO) {
            VARIABLE.matcher(names)
                    .results()
                    .forEach(name -> words.variables.put(name.group(), List.of(words.unknown())));
        }
    }

    private void assign(Matcher assignment, Truth runs) {
        String unknown = words.unknown();
        boolean array = words.take("(");
        List<String> value = array ? words.array() : List.of(words.word());
        if (runs == Truth.NO) {
            return;
        }
        String name = assignment.group(1);
        String before = words.valueOf(name).orElse("");
        words.spend(before.length());
        List<String> items = new ArrayList<>();
        if (!assignment.group(3).isEmpty()) {
            items.addAll(words.variables.getOrDefault(name, List.of()));
        }
        items.addAll(value);
        String after = String.join(array ? " " : "", items);
        if (!array && !assignment.group(3).isEmpty()) {
            after = before + value.get(0);
        }
        if (runs == Truth.YES && assignment.group(2) == null) {
            words.variables.put(name, array ? items : List.of(after));
        } else if (after.equals(before) || after.startsWith(before + " ")) {
            words.variables.put(name, List.of(before, marked(after.substring(before.length()), unknown)));
        } else {
            words.variables.put(name, List.of(marked(before + " " + after, unknown)));
        }
    }

    private String marked(String text, String unknown) {
        String marked = SPACES.splitToStream(text).map(word -> word + unknown).collect(Collectors.joining(" "));
        words.spend(marked.length());
        return marked;
    }
}
