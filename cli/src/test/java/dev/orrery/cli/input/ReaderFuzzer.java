package dev.orrery.cli.input;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Timer;
import java.util.TimerTask;

/**
 * Jazzer's target, which {@code benchmarks/fuzz} runs. An input's first byte chooses a sample. The rest is either the
 * file's bytes, which suits syntax, or the seeds of some {@link Mutations} of the sample, which reach what lies behind.
 */
public final class ReaderFuzzer {
    /** Of processor time, which a busy machine does not stretch. Four times as much ends the run. */
    private static final long SLOW_NANOS = 3_000_000_000L;

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final List<Target> TARGETS = new ArrayList<>();
    /** For each sample and place of failure, the length of the shortest input so far. */
    private static final Map<String, Integer> SHORTEST = new HashMap<>();

    private static final long[] INPUTS = new long[256];
    private static final long[] ACCEPTED = new long[256];
    private static Path findings;
    /** Null where an input is the file's bytes. */
    private static Mutations mutations;

    private static volatile Trial current;

    private record Trial(Sample sample, ByteString content, long startNanos) {}

    private ReaderFuzzer() {}

    /** Makes the samples in a folder. */
    public static void main(String[] args) throws IOException {
        Sample.make(Files.createDirectories(Path.of(args[0])));
    }

    /** Takes the work folder, the corpus, a pattern that chooses samples, and {@code bytes} or {@code edits}. */
    public static void fuzzerInitialize(String[] args) throws IOException {
        findings = Path.of(args[0], "findings");
        if (args[3].equals("edits")) {
            String words = Files.readString(Path.of(args[0], "words"));
            mutations = new Mutations(words.replace("\"", "").lines().toList());
        }
        for (Sample sample : Sample.madeIn(Path.of(args[0], "samples"))) {
            if (sample.toString().matches(args[2])) {
                Target target = new Target(sample);
                byte[] rest = mutations == null ? target.clean : new byte[Integer.BYTES];
                ByteBuffer seed = ByteBuffer.allocate(1 + rest.length);
                Files.write(
                        Path.of(args[1], sample.toString()),
                        seed.put((byte) TARGETS.size()).put(rest).array());
                // Classes are instrumented as they load, which must not pass for a slow input.
                target.accepts(target.clean);
                TARGETS.add(target);
            }
        }
        watch(Thread.currentThread());
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        if (input.length == 0) {
            return;
        }
        int chosen = Byte.toUnsignedInt(input[0]) % TARGETS.size();
        Target target = TARGETS.get(chosen);
        byte[] content = mutations == null ? Arrays.copyOfRange(input, 1, input.length) : target.clean;
        ByteBuffer seeds = ByteBuffer.wrap(input, 1, input.length - 1);
        while (mutations != null && seeds.remaining() >= Integer.BYTES) {
            content = mutations.edit(content, new Random(seeds.getInt() * 0x9E3779B97F4A7C15L));
        }
        INPUTS[chosen]++;
        Trial trial = new Trial(target.sample, ByteString.copyFrom(content), THREADS.getCurrentThreadCpuTime());
        current = trial;
        try {
            ACCEPTED[chosen] += target.accepts(content) ? 1 : 0;
        } catch (IOException | RuntimeException | AssertionError | VirtualMachineError fault) {
            keep(trial, fault);
        } finally {
            current = null;
        }
    }

    public static void fuzzerTearDown() {
        for (int i = 0; i < TARGETS.size(); i++) {
            System.out.println(TARGETS.get(i).sample + ": " + INPUTS[i] + " inputs, " + ACCEPTED[i] + " accepted");
        }
    }

    private static void watch(Thread fuzzing) {
        TimerTask look = new TimerTask() {
            private long reported;

            @Override
            public void run() {
                Trial trial = current;
                long spent = trial == null ? 0 : THREADS.getThreadCpuTime(fuzzing.getId()) - trial.startNanos();
                if (spent > 4 * SLOW_NANOS) {
                    fuzzerTearDown();
                    Runtime.getRuntime().halt(1);
                } else if (spent > SLOW_NANOS && trial.startNanos() != reported) {
                    reported = trial.startNanos();
                    Throwable slow = new AssertionError("The reader is slow, or hangs.");
                    slow.setStackTrace(fuzzing.getStackTrace());
                    try {
                        keep(trial, slow);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                }
            }
        };
        new Timer(true).schedule(look, 0, 1000);
    }

    /** Saves the file and the stack. The run goes on. */
    private static synchronized void keep(Trial trial, Throwable fault) throws IOException {
        String name = trial.sample() + "~"
                + Arrays.stream(fault.getStackTrace())
                        .filter(frame -> frame.getClassName().startsWith("dev.orrery"))
                        .findFirst()
                        .map(frame -> frame.getFileName().replace("java", "") + frame.getLineNumber())
                        .orElse("unknown");
        if (trial.content().size() < SHORTEST.getOrDefault(name, Integer.MAX_VALUE)) {
            SHORTEST.put(name, trial.content().size());
            Files.write(findings.resolve(name), trial.content().toByteArray());
            try (PrintWriter out =
                    new PrintWriter(findings.resolve(name + ".stack").toFile(), StandardCharsets.UTF_8)) {
                fault.printStackTrace(out);
            }
        }
    }
}
