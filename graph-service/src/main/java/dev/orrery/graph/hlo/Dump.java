package dev.orrery.graph.hlo;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the module to read among the files that XLA or a user wrote. */
final class Dump {
    private static final int HEAD = 1 << 14;
    private static final int LISTED = 3;
    private static final Pattern MLIR = Pattern.compile(
            "\\AML.R|^\\h*(module\\s*(@|\\{|attributes)|func\\.func\\s|\"builtin\\.module\"|#loc\\d* = )",
            Pattern.MULTILINE);
    static final String BRING = "Bring the compiled program: the text of jit(f).lower(...).compile().as_text(),"
            + " or the file *after_optimizations.txt that XLA_FLAGS=\"--xla_dump_to=DIR --xla_dump_hlo_as_text\" writes.";

    private Dump() {}

    static InputFile choose(List<InputFile> files, Warnings warnings) {
        List<InputFile> modules = files.stream().filter(Dump::isHlo).toList();
        if (modules.isEmpty()) {
            InputFile mlir = files.stream().filter(Dump::isMlir).findFirst().orElse(files.get(0));
            throw Problem.badInput(
                    "STABLEHLO", mlir.name() + ": this is StableHLO or other MLIR, the compiler's input. " + BRING);
        }
        List<InputFile> compiled = modules.stream()
                .filter(file -> file.baseName().endsWith("after_optimizations.txt"))
                .toList();
        List<InputFile> choices = compiled.isEmpty() ? modules : compiled;
        if (choices.size() > 1) {
            String largest = choices.stream()
                    .map(file -> Map.entry(file.name(), text(file).length()))
                    .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
                    .limit(LISTED)
                    .map(entry -> entry.getKey() + " (" + Units.bytes(entry.getValue()) + ")")
                    .collect(Collectors.joining(", "));
            throw Problem.badInput(
                    "SEVERAL_WORKLOADS",
                    "There are " + choices.size() + (compiled.isEmpty() ? " HLO" : " compiled")
                            + " modules here, and each is a whole workload. Name one; the largest are " + largest
                            + ".");
        }
        if (files.size() > 1) {
            warnings.add("Of " + files.size() + " files, only " + choices.get(0).baseName() + " was read.");
        }
        return choices.get(0);
    }

    static boolean isMlir(InputFile file) {
        return MLIR.matcher(file.headText(HEAD)).find();
    }

    static boolean isHlo(InputFile file) {
        return new Cursor(file.headText(HEAD)).acceptWord("HloModule");
    }

    static String text(InputFile file) {
        int most = Integer.MAX_VALUE / 2;
        String text = file.headText(most);
        if (text.length() == most) {
            throw Problem.badInput(
                    "TOO_LARGE", file.name() + ": HLO text may hold 1 GiB. Dump it without its large constants.");
        }
        return text;
    }
}
