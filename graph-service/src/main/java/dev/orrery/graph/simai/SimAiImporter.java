package dev.orrery.graph.simai;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.orrery.graph.format.Draft;
import dev.orrery.graph.format.Importer;
import dev.orrery.graph.format.RankPrograms;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.io.BufferedReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A workload of SimAI, as AICB writes it: a row for each layer, with a time and a collective for the forward pass, the
 * input gradient and the weight gradient. Only the last of these overlaps what follows it.
 */
public final class SimAiImporter implements Importer {
    private static final Pattern SIGNATURE =
            Pattern.compile("\\s*+HYBRID_TRANSFORMER(_FWD_IN_BCKWD)?\\s++model_parallel_NPU_group:");
    private static final Pattern COLLECTIVE =
            Pattern.compile("(ALLREDUCE|ALLGATHER|REDUCESCATTER|ALLTOALL)(_EP|_DP_EP)?");
    private static final Pattern WHOLE = Pattern.compile("\\d{1,18}(\\.0+)?");
    private static final Splitter WORDS = Splitter.on(CharMatcher.whitespace()).omitEmptyStrings();
    private static final int FIELDS = 12;

    private record Pass(Instruction.Builder work, Instruction.@Nullable Builder collective) {}

    private record Layer(Pass forward, Pass input, Pass weight, long updateNanos) {}

    @Override
    public String name() {
        return "SimAI";
    }

    @Override
    public boolean recognises(InputFile file) {
        return SIGNATURE.matcher(file.headText(1 << 10)).lookingAt();
    }

    @Override
    public Workload read(List<InputFile> files, Config settings, Progress progress) {
        Optional<Integer> ranks = settings.allowing("ranks").find("ranks").map(count -> count.countWithin(Limit.RANKS));
        InputFile file = only(files);
        Warnings warnings = new Warnings();
        Map<String, List<Long>> header = new HashMap<>();
        List<Layer> layers = new ArrayList<>();
        RankGrid grid = null;
        long declared = 0;
        long line = 0;
        try (BufferedReader in = file.reader()) {
            for (String text; (text = in.readLine()) != null; ) {
                progress.report("reading layers", ++line, 0);
                List<String> words = WORDS.splitToList(text);
                if (grid == null && words.size() == 1) {
                    declared = number(words.get(0));
                    Limit.INSTRUCTIONS.check(declared, "The count of rows");
                    grid = gridOf(header, ranks, warnings);
                } else if (grid == null) {
                    readHeader(words, header);
                } else if (!words.isEmpty()) {
                    layers.add(layer(words, grid));
                }
            }
            if (grid == null || layers.size() != declared) {
                throw fault(
                        grid == null
                                ? "the count of rows is missing after the header"
                                : "the file has " + Units.count(layers.size(), "row") + ", but its count says "
                                        + declared + ". If none is lost, correct the count");
            }
        } catch (IOException e) {
            throw file.unreadable(e);
        } catch (Problem problem) {
            throw problem.at(file.name() + ":" + line);
        }
        double updates = layers.stream().mapToDouble(Layer::updateNanos).sum() / 1e9;
        if (updates > 0) {
            warnings.add(
                    "The times of updates, in the last column, are left out: " + Units.seconds(updates) + " in all.");
        }
        RankPrograms programs = new RankPrograms();
        programs.add(
                step(layers, listed(header, "checkpoints"), listed(header, "checkpoint_initiates"), progress),
                IntStream.range(0, grid.ranks).toArray());
        return programs.toWorkload("simai", grid.ranks, warnings, Map.of());
    }

    /** Keys end in a colon, and numbers follow each. */
    private static void readHeader(List<String> words, Map<String, List<Long>> header) {
        List<Long> values = null;
        for (String word : words) {
            if (word.endsWith(":")) {
                values = new ArrayList<>();
                header.put(word.substring(0, word.length() - 1), values);
            } else if (values != null) {
                values.add(number(word));
            } else if (!word.startsWith("HYBRID_")) {
                throw fault("expected the count of rows here, alone on its line");
            }
        }
    }

    private static RankGrid gridOf(Map<String, List<Long>> header, Optional<Integer> given, Warnings warnings) {
        int tensor = size(header, "model_parallel_NPU_group");
        int pipeline = size(header, "pp");
        int expert = size(header, "ep");
        long ranks = given.map(Integer::longValue)
                .orElse(header.containsKey("all_gpus") ? size(header, "all_gpus") : (long) tensor * pipeline * expert);
        if (given.isEmpty() && !header.containsKey("all_gpus")) {
            warnings.add(
                    "The header has no all_gpus, so there is no data parallelism, and its collectives cost nothing. Give the size with --set ranks=N.");
        }
        if (pipeline > 1) {
            warnings.add("The rows are one stage's, and all " + pipeline
                    + " stages run them side by side. The pipeline's messages and its bubble, which adds about "
                    + Units.percent((pipeline - 1.0) / size(header, "ga"))
                    + " without interleaving, are left out. A training file has both.");
        }
        return new RankGrid(ranks, tensor, pipeline, expert);
    }

    private static Layer layer(List<String> words, RankGrid grid) {
        if (words.size() != FIELDS) {
            throw fault(
                    "the row has " + words.size() + " fields, and a layer needs " + FIELDS + ". Write the file again");
        }
        return new Layer(
                pass(words, 2, " forward", grid.tensor, grid),
                pass(words, 5, " input gradient", grid.tensor, grid),
                pass(words, 8, " weight gradient", grid.data, grid),
                number(words.get(FIELDS - 1)));
    }

    private static Pass pass(List<String> words, int first, String title, Groups usual, RankGrid grid) {
        String name = words.get(0) + title;
        Instruction.Builder work = Instruction.of(Opcode.DELAY, name).seconds((double) number(words.get(first)) / 1e9);
        String kind = words.get(first + 1).toUpperCase(Locale.ROOT);
        Matcher known = COLLECTIVE.matcher(kind);
        if (kind.equals("NONE")) {
            return new Pass(work, null);
        } else if (!known.matches()) {
            throw fault("\"" + words.get(first + 1)
                    + "\" is not NONE, ALLREDUCE, ALLGATHER, REDUCESCATTER or ALLTOALL, with or without _EP or _DP_EP");
        }
        Opcode opcode = Opcode.named(
                known.group(1).replaceFirst("^(ALLTO|ALL|REDUCE)", "$1-").replace("ALLTO", "ALL-TO"));
        Groups groups = known.group(2) == null ? usual : known.group(2).equals("_EP") ? grid.expert : grid.expertData;
        return new Pass(
                work, Instruction.of(opcode, name).groups(groups).bytesOut((double) number(words.get(first + 2))));
    }

    /** The backward pass of a layer that initiates it first repeats the forward pass from the checkpoint before. */
    private static Subroutine step(List<Layer> layers, Set<Long> checkpoints, Set<Long> initiators, Progress progress) {
        Draft draft = new Draft("step");
        int last = Draft.NONE;
        for (Layer layer : layers) {
            last = add(draft, layer.forward, last);
        }
        int reduced = Draft.NONE;
        for (int i = layers.size() - 1; i >= 0; i--) {
            progress.report("linking", draft.size(), 0);
            int from = i;
            while (initiators.contains((long) i) && from > 0 && !checkpoints.contains((long) from)) {
                from--;
            }
            for (Layer again : layers.subList(from, i)) {
                last = add(draft, again.forward, last);
            }
            Layer layer = layers.get(i);
            last = draft.add(layer.weight.work, add(draft, layer.input, last));
            reduced = layer.weight.collective == null ? reduced : draft.add(layer.weight.collective, last, reduced);
        }
        return draft.build(1);
    }

    private static int add(Draft draft, Pass pass, int after) {
        int computed = draft.add(pass.work, after);
        return pass.collective == null ? computed : draft.add(pass.collective, computed);
    }

    /** A count, and then so many layers. */
    private static Set<Long> listed(Map<String, List<Long>> header, String key) {
        return header.getOrDefault(key, List.of()).stream().skip(1).collect(Collectors.toSet());
    }

    private static int size(Map<String, List<Long>> header, String key) {
        List<Long> values = header.getOrDefault(key, List.of(1L));
        if (values.size() != 1 || values.get(0) < 1) {
            throw fault("the header's " + key + " is not one number from 1");
        }
        Limit.RANKS.check(values.get(0), key);
        return values.get(0).intValue();
    }

    private static long number(String word) {
        if (!WHOLE.matcher(word).matches()) {
            throw fault("\"" + word + "\" is not a whole number from 0");
        }
        return new BigDecimal(word).longValue();
    }

    private static Problem fault(String what) {
        return Problem.badInput("BAD_WORKLOAD", what + ".");
    }
}
