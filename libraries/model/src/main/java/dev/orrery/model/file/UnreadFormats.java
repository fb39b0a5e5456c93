package dev.orrery.model.file;

import dev.orrery.model.problem.Problem;
import java.util.List;
import java.util.regex.Pattern;

/** Well-known files that Orrery does not read, so that an error can name one and say what to do instead. */
public final class UnreadFormats {
    private static final int HEAD = 1 << 16;
    private static final String AS_TRAINING_FILE =
            " Write the model's sizes, the batch and the parallel sizes in a training file: see docs/training.md.";
    private static final String AS_MACHINE_FILE = " in a machine file: see docs/machines.md.";

    private static final String PARAPROF = " with paraprof --dump FILE, and give the folder of profile.N.C.T files.";
    private static final String UNREAD = ", which Orrery does not read. ";
    private static final String NO_CONVERTER = UNREAD
            + "Nothing converts it: profile a PyTorch program with torch.profiler and export_chrome_trace, or run any other ";
    private static final String FROM_NSIGHT = NO_CONVERTER + "CUDA program under tau_exec -cupti.";
    private static final String NEVER = "(?!)";

    /** Either the file's name or its first text tells it. */
    private record Format(String name, String signature, String advice) {
        Format(String signature, String advice) {
            this(NEVER, signature, advice);
        }
    }

    private static final List<Format> MACHINES = List.of(
            new Format(
                    "\\A\\s*<.*?<platform\\b",
                    "a SimGrid platform, which Orrery does not read. Write its hosts' speed and its links' topology,"
                            + " rate and latency" + AS_MACHINE_FILE),
            new Format(
                    jsonKey("(?:topologies-per-dim|dimensions-count)"),
                    "a network file of ASTRA-sim 1, which Orrery does not read. Write it as ASTRA-sim 2's YAML, with a"
                            + " list each for topology, npus_count, bandwidth and latency."),
            new Format(
                    "\\A\\s*\\d++(?:\\h++\\w++){2,5}\\h*+\\R[\\d\\s]*+\\.?\\d*+[KMGT]?bps\\b",
                    "a topology file of ASTRA-sim's ns-3 back end, which Orrery does not read. Write its levels'"
                            + " topology, rate and latency" + AS_MACHINE_FILE),
            new Format(
                    jsonKey("(?:mem1|gflops_efficiency)"),
                    "a Calculon system, which Orrery does not read. Write its device's rates and memory, and each of its"
                            + " networks as a level," + AS_MACHINE_FILE));

    private static final List<Format> WORKLOADS = List.of(
            new Format(
                    "\\A\\s*\\d+ templated_functions|\\APPK",
                    "a TAU profile, which has totals but no order of events to predict from. Analyse it with \"orrery"
                            + " trace profile\"."),
            new Format(
                    "\\A..OTF2",
                    "an OTF2 archive, which Orrery does not read. Trace the MPI program with smpirun -trace-ti instead:"
                            + " see docs/mpi.md."),
            new Format(
                    jsonKey("schema") + ".*\"nodes\"\\s*:",
                    "a PyTorch execution trace of the host, which has no times. Give the profiler's trace of the same"
                            + " run, or Chakra's conversion of the two."),
            new Format(
                    "\\A\\s*[{\\[].*?\"(?:workload_graph|(?:COMP|COMM_COLL|COMM_SEND|COMM_RECV|METADATA)_NODE)\"",
                    "a Chakra trace as JSON, which Orrery does not read. Give the binary PREFIX.RANK.et files."),
            new Format(
                    jsonKey("(?:zero_optimization|train_batch_size|train_micro_batch_size_per_gpu)"),
                    "a DeepSpeed configuration, which Orrery does not read." + AS_TRAINING_FILE),
            new Format(
                    jsonKey("(?:num_blocks|attn_size)"),
                    "a Calculon model, which Orrery does not read." + AS_TRAINING_FILE),
            new Format(
                    "\\bHloModule ",
                    "HLO text with something before its first line. Save the text alone, starting at HloModule."),
            new Format("%EventDef", "a Paje trace. Run smpirun with -trace-ti in place of -trace."),
            new Format(
                    "--(?:num-layers|tensor-model-parallel-size)\\b|\\bpretrain_gpt\\.py",
                    "a Megatron-LM launch script, which Orrery does not read." + AS_TRAINING_FILE),
            new Format(
                    "^\\h*\\[(?:job|parallelism|training)]\\h*$",
                    "a torchtitan configuration, which Orrery does not read." + AS_TRAINING_FILE),
            new Format(
                    "^\\h*num_ranks\\h+\\d",
                    "a GOAL schedule, which Orrery does not read. Write its calc, send and recv lines as an MPI trace:"
                            + " see docs/mpi.md."),
            new Format(
                    "\\A\\s*HYBRID_TRANSFORMER_FWD_IN_BCKWD\\V*(?:all_gpus|checkpoint_initiates):",
                    "a SimAI workload, which Orrery does not read." + AS_TRAINING_FILE),
            new Format(
                    "\\A\\s*(?:DATA|MODEL|MICRO|HYBRID_\\w+)\\b\\V*\\R\\s*\\d+\\s",
                    "a text workload of ASTRA-sim 1. Convert it with Chakra's text converter."),
            new Format(
                    "\\A\\s*+\\S+\\.txt\\h*$",
                    "a list of an MPI trace's files, but the first is missing, empty or not a trace. Name each from the"
                            + " list's folder or from the working one."));

    private static final List<Format> TRACES = List.of(
            new Format(".*\\.ppk", "\\APPK", "a packed TAU profile (.ppk)" + UNREAD + "Unpack it" + PARAPROF),
            new Format(
                    "tauprofile\\.xml",
                    "\\A\\s*<profile_xml>",
                    "a merged TAU profile (XML)" + UNREAD + "Unpack it" + PARAPROF),
            new Format(
                    ".*\\.otf2",
                    "\\A..OTF2\\x00",
                    "an OTF2 archive" + UNREAD
                            + "Run again with SCOREP_ENABLE_PROFILING=true and convert the profile with paraprof --dump profile.cubex, or run under tau_exec."),
            new Format(".*\\.cubex", NEVER, "a Cube profile" + UNREAD + "Convert it" + PARAPROF),
            new Format(".*\\.(nsys-rep|qdrep)", NEVER, "an Nsight Systems report" + FROM_NSIGHT),
            new Format(
                    ".*(kernel_trace|kernel_stats)\\.csv",
                    "\\A(?:\\s*\\{\\s*\"rocprofiler-sdk-tool\"|SQLite format 3.*rocpd_|\\s*\\{.*\"name\"\\s*:\\s*\"CPU H(IP|SA) API\")",
                    "a rocprof result" + NO_CONVERTER + "ROCm program under tau_exec -rocm."),
            new Format("\\ASQLite format 3", "an SQLite database, as Nsight Systems exports" + FROM_NSIGHT),
            new Format(
                    "\\A.{0,2000}(Time ?\\(%\\)\"?[,;\\t]\"?Total Time|Start ?\\(\\w+\\)\"?[,;\\t]\"?Duration ?\\()",
                    "a CSV report of Nsight Systems" + FROM_NSIGHT),
            new Format(
                    ".*xplane\\.pb",
                    "\\A\\s*\\{.*\"/(host:CPU|device:[GT]PU:\\d)",
                    "a profile of JAX or TensorFlow (xplane.pb, or its trace.json)" + UNREAD
                            + "Nothing converts it: dump the program's HLO with XLA_FLAGS=--xla_dump_to=FOLDER, and run orrery predict on that with --trace."),
            new Format(
                    "(meta|cct)\\.db|experiment\\.xml|.*\\.hpc(run|trace)",
                    "\\A(?:HPCTOOLKIT|HPCPROF-|.{0,500}HPCToolkitExperiment)",
                    "an HPCToolkit database" + UNREAD
                            + "Convert an experiment.xml with paraprof -f hpc --dump experiment.xml; for a newer database, run again under tau_exec."));

    private UnreadFormats() {}

    /** Refuses a file that is another tool's description of a machine. */
    public static void checkMachine(InputFile file) {
        check(file, MACHINES);
    }

    /** Refuses a file that no importer took, if it is known. */
    public static void checkWorkload(InputFile file) {
        check(file, WORKLOADS);
        check(file, MACHINES);
    }

    /** Refuses a file that is another profiler's. */
    public static void checkTrace(InputFile file) {
        check(file, TRACES);
    }

    private static String jsonKey(String key) {
        return "\\A\\s*\\{.*?\"" + key + "\"\\s*:";
    }

    private static void check(InputFile file, List<Format> formats) {
        String head = file.headText(HEAD);
        for (Format format : formats) {
            if (file.baseName().matches("(?i)" + format.name)
                    || Pattern.compile(format.signature, Pattern.DOTALL | Pattern.MULTILINE)
                            .matcher(head)
                            .find()) {
                throw Problem.badInput("UNKNOWN_FORMAT", file.name() + ": this is " + format.advice);
            }
        }
    }
}
