package dev.orrery.graph.hlo;

import dev.orrery.graph.format.Importer;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Program;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** XLA's HLO text: one device's program, which every rank runs. */
public final class HloImporter implements Importer {

    @Override
    public String name() {
        return "XLA HLO";
    }

    @Override
    public boolean recognises(InputFile file) {
        return Dump.isHlo(file) || Dump.isMlir(file);
    }

    @Override
    public Config settings(List<String> given) {
        return HloSettings.parse(given);
    }

    @Override
    public Workload read(List<InputFile> files, Config settings, Progress progress) {
        HloSettings values = new HloSettings(settings);
        Warnings warnings = new Warnings();
        InputFile file = Dump.choose(files, warnings);
        String text = Dump.text(file);
        try {
            HloModule module = HloParser.parse(text, progress);
            return workload(module, Platform.of(text, module), values, warnings, progress);
        } catch (Problem problem) {
            String line = problem.metadata().get("line");
            throw problem.at(line == null ? file.name() : file.name() + ":" + line);
        }
    }

    private static Workload workload(
            HloModule module, Platform platform, HloSettings settings, Warnings warnings, Progress progress) {
        Devices devices = new Devices(module, settings, warnings, progress);
        Map<String, String> attributes = new TreeMap<>();
        if (platform != Platform.UNKNOWN) {
            attributes.put(Workload.PLATFORM, Names.normalise(platform.name()));
        }
        boolean optimised =
                module.isScheduled() || platform == Platform.GPU || module.ops().anyMatch(op -> op.is("fusion"));
        if (!optimised && devices.shardsArrays() && awaitsPartitioning(module)) {
            String why = "This HLO is from before partitioning: its shapes are those of all " + devices.count()
                    + " devices together, and its collectives are not there yet. " + Dump.BRING;
            attributes.put(Workload.NOT_RUNNABLE, why);
            warnings.add(why);
        } else if (!optimised) {
            warnings.add("This HLO is from before optimisation: nothing is fused or scheduled, so it overstates memory"
                    + " traffic and overlap. " + Dump.BRING);
        } else if (!module.isScheduled() && module.ops().anyMatch(Devices::communicates)) {
            warnings.add("This HLO has no schedule, so each collective overlaps whatever does not depend on it, which"
                    + " may be more than XLA achieves.");
        }
        Kernels kernels = new Kernels(platform, settings);
        Subroutine entry = new Lowering(module, devices, kernels, settings, warnings, progress).entry();
        settings.checkAllUsed();
        kernels.warnOfUnpriced(warnings);
        Program program = new Program(module.name(), entry, IntList.range(0, devices.count()), false);
        return new Workload(module.name(), devices.count(), List.of(program), warnings.toList(), attributes);
    }

    /** Whether some work has global shapes. A shard_map's body is one device's share from the start. */
    private static boolean awaitsPartitioning(HloModule module) {
        boolean marked = module.ops().anyMatch(op -> op.target().matches("Sharding|SPMD\\w+|xla\\.sdy\\..*"));
        return (marked || module.ops().noneMatch(Devices::communicates))
                && !module.entry().ops.stream().allMatch(op -> Kernels.launchesNothing(op) || callsShardMap(op));
    }

    private static boolean callsShardMap(Op op) {
        return op.is("call") && op.examine(op::body).name.matches("(xla\\.sdy\\.manual_computation_body|shmap_body).*");
    }
}
