package dev.orrery.llm.file;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The flags with which a script launches Megatron-LM. Each is asked for with the key that could stand in for it. */
final class MegatronFlags {
    private static final Pattern TELLING =
            Pattern.compile("--(num-layers|hidden-size|tensor-model-parallel-size)\\b.*");
    private static final Pattern BATCH_NODES =
            Pattern.compile("(?m)^#SBATCH.{0,200}?[ \\t](?:--nodes[= ]|-N ?)(\\d{1,7})\\b");
    /** Those of data, logs, checkpoints, the learning rate and numerics, which leave a step as it is. */
    private static final Pattern HARMLESS = Pattern.compile(
            "(no-)?(lr|min-lr|decoupled|adam|sgd|clip|init|seed|train|eval|exit"
                    + "|log|logging|save|load|ckpt|dist-ckpt|async-save|auto-detect|tensorboard|wandb|one-logger|timing|profile|data-(path|cache|args|impl)|dataloader"
                    + "|valid|test|split|mock|mmap|create-attention-mask|num-workers|num-dataset|tokenizer|tiktoken|vocab-file|merge-file"
                    + "|weight-decay|loss-scale|initial-loss|min-loss|hysteresis|distributed|rotary|rope-(type|scaling)|use-rope|mscale|norm-epsilon"
                    + "|apply-layernorm|apply-query|use-mcore|position-embedding|max-position|manual-gc|calculate|finetune|override"
                    + "|fp8-(amax|margin)|eod|te-rng|use-precision-aware|moe-(aux|z|grouped|per-layer|permute)|mtp-loss|use-flash-attn"
                    + "|moe-router-(load|score|pre|topk-scaling|enable|bias|dtype)|check-for|overlap-param-gather$)(-.*)?");

    private static final Pattern REPEAT = Pattern.compile("(?:\\(([^()*]*+)\\)|\\[([01,]*+)]|([a-zA-Z]))\\*(\\d{1,4})");
    private static final int LONGEST_PATTERN = 4 * ModelFile.MOST_LAYERS;

    private record Flag(String written, List<String> values) {}

    /** The Python program that it starts, or nothing for a bare list. */
    final String program;

    /** Whether PyTorch's allocator is told to use expandable segments. */
    final boolean packsMemory;

    private final ShellWords words;
    private final LaunchKeys keys;
    private final Map<String, Flag> launcher;
    private final Map<String, Flag> flags;
    private final Set<String> used = new HashSet<>();

    MegatronFlags(InputFile file, LaunchKeys keys) {
        this.keys = keys;
        ShellScript script = new ShellScript(file);
        words = script.words;
        List<String> launch = launchOf(script.commands);
        packsMemory = script.commands.stream()
                .filter(command -> command.words().equals(launch))
                .anyMatch(command -> (command.allocator() + launch).contains("expandable_segments:True"));
        int start = programAt(launch);
        program = start < 0 ? "" : launch.get(start);
        launcher = parse(launch.subList(0, start + 1));
        flags = parse(launch.subList(start + 1, launch.size()));
        if (start < 0) {
            for (String name : List.of("nnodes", "nproc-per-node")) {
                Optional.ofNullable(flags.remove(name)).ifPresent(flag -> launcher.put(name, flag));
            }
        }
        if (!words.defaulted.isEmpty()) {
            keys.warnings.add(keys.file + " is read with no arguments or environment, so these take their defaults: "
                    + String.join(", ", words.defaulted) + ".");
        }
    }

    private List<String> launchOf(List<ShellScript.Command> commands) {
        if (!commands.isEmpty() && commands.get(0).words().stream().limit(1).anyMatch(word -> word.startsWith("--"))) {
            return commands.stream()
                    .flatMap(command -> command.words().stream())
                    .toList();
        }
        List<String> launch = List.of();
        for (ShellScript.Command command : commands) {
            List<String> own = command.words();
            String place = keys.file + ":" + command.line();
            if (!own.isEmpty() && List.of("source", ".").contains(own.get(0))) {
                keys.warnings.add(place + ": the file that is sourced here is not read.");
            } else if (!own.isEmpty() && own.get(0).startsWith("--")) {
                throw Problem.badInput(
                        "BAD_SCRIPT", place + ": these flags belong to no command. End the line before with \\.");
            } else if (own.stream().anyMatch(word -> TELLING.matcher(word).matches())) {
                if (launch.isEmpty()) {
                    launch = own;
                } else if (!own.subList(programAt(own) + 1, own.size())
                        .equals(launch.subList(programAt(launch) + 1, launch.size()))) {
                    throw Problem.badInput(
                            "BAD_SCRIPT", place + ": this launches a second, different run. Keep one in the file.");
                }
            }
        }
        if (launch.isEmpty()) {
            throw Problem.badInput(
                    "BAD_SCRIPT",
                    keys.file + ": no command is given Megatron-LM's flags. Add the line that launches it.");
        }
        return launch;
    }

    private static int programAt(List<String> launch) {
        int found = -1;
        for (int i = 0; i < launch.size() && !TELLING.matcher(launch.get(i)).matches(); i++) {
            found = ShellWords.unmarked(launch.get(i)).endsWith(".py") ? i : found;
        }
        return found;
    }

    private static Map<String, Flag> parse(List<String> launch) {
        Map<String, Flag> all = new LinkedHashMap<>();
        List<String> values = new ArrayList<>();
        all.put("", new Flag("", values));
        for (String word : launch) {
            if (word.startsWith("--")) {
                String[] pair = word.split("=", 2);
                values = new ArrayList<>(List.of(pair).subList(1, pair.length));
                all.put(ShellWords.unmarked(pair[0]).substring(2).replace('_', '-'), new Flag(pair[0], values));
            } else {
                values.add(word);
            }
        }
        return all;
    }

    /** The ranks that the launcher starts, or 0 if it does not say. */
    long ranks() {
        Flag each = launcher.getOrDefault("nproc-per-node", launcher.get("num-gpus"));
        if (each == null || each.values().isEmpty()) {
            return 0;
        }
        Flag nodes = launcher.getOrDefault("nnodes", launcher.get("num-nodes"));
        String nodeCount =
                nodes == null || nodes.values().isEmpty() ? "1" : nodes.values().get(0);
        Matcher batch = BATCH_NODES.matcher(words.text);
        if ((ShellWords.unknownAt(nodeCount).isPresent()
                        || words.defaulted.stream().anyMatch(name -> name.matches("\\$SLURM_.*NODES")))
                && batch.find()) {
            nodeCount = batch.group(1);
        }
        Optional<String> unknown =
                ShellWords.unknownAt(nodeCount + each.values().get(0));
        if (unknown.isPresent() && !keys.isSized()) {
            throw keys.missing(
                    keys.file + ":" + unknown.get(), "only running the script could give the number of ranks", "ranks");
        }
        return nodeCount.matches("\\d{1,7}") && each.values().get(0).matches("\\d{1,7}")
                ? Long.parseLong(nodeCount) * Long.parseLong(each.values().get(0))
                : 0;
    }

    boolean names(String name) {
        return flags.containsKey(name);
    }

    String place(String name) {
        Integer line = words.flagLines.get("--" + name);
        return keys.file + (line == null ? "" : ":" + line);
    }

    boolean has(String name, String key) {
        return find(name, key, 0).isPresent();
    }

    Optional<String> text(String name, String key) {
        return find(name, key, 1).map(values -> values.get(0));
    }

    Optional<List<String>> list(String name, String key) {
        return find(
                name,
                key,
                Math.max(
                        1,
                        flags.getOrDefault(name, new Flag("", List.of()))
                                .values()
                                .size()));
    }

    Optional<Integer> count(String name, String key) {
        return text(name, key).map(text -> {
            if (!text.matches("\\d{1,9}")) {
                throw problem(name, "\"" + text + "\" is not a whole number of at most nine digits.");
            }
            return Integer.parseInt(text);
        });
    }

    /** Gives a key the flag's value, if there is one. */
    void copy(String name, String key) {
        count(name, key).ifPresent(value -> keys.put(key, value, place(name)));
    }

    void copy(String name, String key, int standard) {
        keys.put(key, standard);
        copy(name, key);
    }

    /** The same for a flag without a default, which must be there unless the key is known. */
    void need(String name, String key) {
        if (!names(name) && !keys.isGiven(key) && keys.count(key, 0) == 0) {
            throw keys.missing(keys.file, "--" + name + " is not among the flags", key);
        }
        copy(name, key);
    }

    /** A flag's pattern with its repeats, such as {@code [1]*58} or {@code t*3}, spelt out. */
    String expanded(String name, String pattern) {
        String text = pattern;
        for (int i = 0; text.length() <= LONGEST_PATTERN && i < 256; i++) {
            Matcher repeat = REPEAT.matcher(text);
            if (!repeat.find()) {
                return text;
            }
            String unit = repeat.group(repeat.group(1) != null ? 1 : repeat.group(2) != null ? 2 : 3);
            int times = Integer.parseInt(repeat.group(4));
            if (unit.length() * times <= LONGEST_PATTERN) {
                text = text.substring(0, repeat.start()) + unit.repeat(times) + text.substring(repeat.end());
            } else {
                break;
            }
        }
        throw problem(name, "this pattern is too long or too intricate. Spell it out.");
    }

    /** Each pair is their value and ours. The first is Megatron's default. */
    String choice(String name, String key, String... pairs) {
        return text(name, key).map(value -> translate(name, value, pairs)).orElse(pairs[0].split(" ", 2)[1]);
    }

    String translate(String name, String value, String... pairs) {
        List<String> known = new ArrayList<>();
        for (String pair : pairs) {
            String[] both = pair.split(" ", 2);
            if (both[0].equals(value)) {
                return both[1];
            }
            known.add(both[0]);
        }
        throw problem(name, "\"" + value + "\" is not modelled. Give one of " + String.join(", ", known) + ".");
    }

    Problem problem(String name, String message) {
        return Problem.badInput("BAD_VALUE", place(name) + ": --" + name + ": " + message);
    }

    /** Lists what nothing has asked for. */
    void listTheRest() {
        flags.forEach((name, flag) -> {
            if (!name.isEmpty()
                    && !used.contains(name)
                    && !HARMLESS.matcher(name).matches()) {
                keys.unmodelled.add("--" + name);
            }
            if (!used.contains(name) && !name.endsWith("path")) {
                warnOfMore(flag.values().stream().skip(name.isEmpty() ? 0 : 1).toList());
            }
        });
    }

    private Optional<List<String>> find(String name, String key, int count) {
        used.add(name);
        Flag flag = flags.get(name);
        if (flag == null) {
            return Optional.empty();
        } else if (flag.values().size() < count) {
            throw problem(name, "its value is missing. Add it.");
        }
        List<String> values = flag.values().subList(0, count);
        Optional<String> unknown = ShellWords.unknownAt(flag.written() + values);
        if (unknown.isPresent() && !keys.isGiven(key)) {
            throw keys.missing(keys.file + ":" + unknown.get(), "only running the script could give --" + name, key);
        }
        warnOfMore(flag.values().subList(count, flag.values().size()));
        return unknown.isPresent() ? Optional.empty() : Optional.of(values);
    }

    private void warnOfMore(List<String> extra) {
        extra.stream()
                .filter(word -> ShellWords.unmarked(word).isEmpty())
                .flatMap(word -> ShellWords.unknownAt(word).stream())
                .forEach(line -> keys.warnings.add(keys.file + ":" + line
                        + ": only running the script could tell what flags this adds. It is taken to add none."));
    }
}
