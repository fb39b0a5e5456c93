package dev.orrery.model.file;

import dev.orrery.model.problem.Problem;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;

/** Other profilers' formats that Orrery knows by sight but does not read, and the way from each to one that it does. */
public final class UnreadTraces {
    private static final int HEAD_BYTES = 1 << 16;
    private static final String PYTORCH = "profile a PyTorch program with torch.profiler and export_chrome_trace";
    private static final String FROM_NSIGHT =
            "Nothing converts it: " + PYTORCH + ", or run any other CUDA program under tau_exec -cupti.";

    /** Either the file's name or the start of its bytes tells it. */
    private record Format(String title, String name, String start, String remedy) {}

    private static final String NEVER = "(?!)";
    private static final List<Format> FORMATS = List.of(
            new Format(
                    "a packed TAU profile (.ppk)",
                    ".*\\.ppk",
                    "\\x00P\\x00P\\x00K",
                    "Unpack it with paraprof --dump FILE, and give the folder of profile.N.C.T files."),
            new Format(
                    "a merged TAU profile (XML)",
                    "tauprofile\\.xml",
                    "\\s*<profile_xml>",
                    "Unpack it with paraprof --dump FILE, and give the folder of profile.N.C.T files."),
            new Format(
                    "an OTF2 archive",
                    ".*\\.otf2",
                    "..OTF2\\x00",
                    "Run again with SCOREP_ENABLE_PROFILING=true and convert the profile with paraprof --dump profile.cubex, or run under tau_exec."),
            new Format(
                    "a Cube profile",
                    ".*\\.cubex",
                    NEVER,
                    "Convert it with paraprof --dump FILE, and give the folder of profile.N.C.T files."),
            new Format("an Nsight Systems report", ".*\\.(nsys-rep|qdrep)", NEVER, FROM_NSIGHT),
            new Format(
                    "a rocprof result",
                    ".*(kernel_trace|kernel_stats)\\.csv",
                    "\\s*\\{\\s*\"rocprofiler-sdk-tool\"|SQLite format 3.*rocpd_|\\s*\\{.*\"name\"\\s*:\\s*\"CPU H(IP|SA) API\"",
                    "Nothing converts it: " + PYTORCH + ", or run any other ROCm program under tau_exec -rocm."),
            new Format("an SQLite database, as Nsight Systems exports", NEVER, "SQLite format 3", FROM_NSIGHT),
            new Format(
                    "a CSV report of Nsight Systems",
                    NEVER,
                    ".{0,2000}(Time ?\\(%\\)\"?[,;\\t]\"?Total Time|Start ?\\(\\w+\\)\"?[,;\\t]\"?Duration ?\\()",
                    FROM_NSIGHT),
            new Format(
                    "a profile of JAX or TensorFlow (xplane.pb, or its trace.json)",
                    ".*xplane\\.pb",
                    "\\s*\\{.*\"/(host:CPU|device:[GT]PU:\\d)",
                    "Nothing converts it: dump the program's HLO with XLA_FLAGS=--xla_dump_to=FOLDER, and run orrery predict on that with --trace."),
            new Format(
                    "an HPCToolkit database",
                    "(meta|cct)\\.db|experiment\\.xml|.*\\.hpc(run|trace)",
                    "HPCTOOLKIT|HPCPROF-|.{0,500}HPCToolkitExperiment",
                    "Convert an experiment.xml with paraprof -f hpc --dump experiment.xml; for a newer database, run again under tau_exec."));

    private UnreadTraces() {}

    /** Throws a problem that names the format, if one of the files has a known one. */
    public static void refuse(List<InputFile> files) {
        for (InputFile file : files) {
            String head = new String(file.head(HEAD_BYTES), StandardCharsets.ISO_8859_1);
            for (Format format : FORMATS) {
                if (file.baseName().matches("(?i)" + format.name)
                        || Pattern.compile(format.start, Pattern.DOTALL)
                                .matcher(head)
                                .lookingAt()) {
                    throw Problem.badInput(
                            "UNKNOWN_FORMAT",
                            file.name() + ": this is " + format.title + ", which Orrery does not read. "
                                    + format.remedy);
                }
            }
        }
    }
}
