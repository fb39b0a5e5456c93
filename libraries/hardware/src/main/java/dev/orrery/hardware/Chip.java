package dev.orrery.hardware;

import dev.orrery.model.config.Config;
import dev.orrery.model.config.DataFiles;
import dev.orrery.model.kernel.Attention;
import dev.orrery.model.kernel.Gemm;
import dev.orrery.model.kernel.GroupedGemm;
import dev.orrery.model.kernel.HostWork;
import dev.orrery.model.kernel.Kernel;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.kernel.Recorded;
import dev.orrery.model.kernel.Scan;
import dev.orrery.model.kernel.Shape;
import dev.orrery.model.kernel.Unshaped;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Quantities;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An accelerator or processor, and what work costs on it. docs/hardware/chips.md gives the file.
 *
 * @param timedOn the name of the chip whose kernels its constants were fitted to, or "none"
 * @param gemms the model of its GEMM kernels, or null to price them by the roofline
 * @param attention likewise for training's fused attention; it needs the SMs of {@code gemms}
 * @param pagedAttention likewise for serving engines'
 * @param scans likewise for scans over many tokens
 * @param launchSeconds what a kernel costs however little it does
 * @param overlapPasses how often a collective moves its buffer through memory, which kernels beside it lose
 * @param speed 1, or less for a straggler
 */
public record Chip(
        String name,
        String timedOn,
        Peaks peaks,
        Efficiencies efficiencies,
        @Nullable GemmModel gemms,
        @Nullable AttentionModel attention,
        @Nullable AttentionModel pagedAttention,
        @Nullable ScanModel scans,
        double launchSeconds,
        SustainedClock sustained,
        Host host,
        RuntimeMemory runtime,
        double overlapPasses,
        double speed) {

    private static final DataFiles DEFAULTS = new DataFiles("defaults", "chip-defaults");
    /** Flash attention works in blocks of 128 keys, and computes the masked half of those on the diagonal too. */
    private static final double MASKED_KEYS = 64;

    public static Chip read(Config config) {
        config.allowing(
                "name",
                "profiler_name",
                "timed_on",
                "matrix",
                "vector",
                "transcendental",
                "memory",
                "memory_rate",
                "matrix_efficiency",
                "attention_efficiency",
                "portable_attention_efficiency",
                "memory_efficiency",
                "portable_memory_share",
                "kernels",
                "attention",
                "paged_attention",
                "scan",
                "launch",
                "sustained_clock",
                "clock_spread",
                "narrow_clock",
                "power",
                "power_limit",
                "host",
                "runtime",
                "overlap_passes",
                "training_software",
                "speed");
        String name = config.find("name").map(Config::text).orElse("device");
        Config filled = config.over(DEFAULTS.config("common"));
        Efficiencies efficiencies = Efficiencies.read(config);
        Function<Config, AttentionModel> model = fit -> AttentionModel.read(fit, efficiencies.attention());
        return new Chip(
                name,
                config.find("timed_on").map(Config::text).orElse(name),
                Peaks.read(config),
                efficiencies,
                config.find("kernels").map(GemmModel::read).orElse(null),
                config.find("attention").map(model).orElse(null),
                config.find("paged_attention").map(model).orElse(null),
                config.find("scan").map(ScanModel::read).orElse(null),
                config.find("launch").map(Config::seconds).orElse(0.0),
                SustainedClock.read(config),
                Host.read(filled.get("host")),
                RuntimeMemory.read(filled.get("runtime")),
                config.find("overlap_passes")
                        .map(passes -> passes.as(Quantities::ratio))
                        .orElse(0.0),
                config.find("speed")
                        .map(speed -> speed.positive(Quantities::ratio))
                        .orElse(1.0));
    }

    /** The price of a kernel that is all that the chip runs. */
    public Price price(Kernel kernel) {
        return price(kernel, sustained.over(matrixSeconds(kernel), 1));
    }

    /**
     * A kernel takes its launch, and then the longer of its arithmetic and its memory traffic (Williams et al., 2009).
     *
     * @param meanClock the share of their clock at which the matrix units run
     */
    public Price price(Kernel kernel, double meanClock) {
        Shape shape = kernel.shape();
        if (shape instanceof Recorded recorded) {
            double scaled = recorded.seconds() * (recorded.recordedRate() / peaks.rateOf(recorded.peak()));
            return new Price(
                    Math.max(scaled, Math.min(recorded.seconds(), launchSeconds)) / speed, Price.Bound.RECORDED, null);
        } else if (shape instanceof HostWork work) {
            return new Price(host.seconds(work), Price.Bound.HOST, null);
        }
        double clock = sustained.of(peaks.runsAs(kernel.type()), meanClock);
        Price tiled = tiled(kernel, clock);
        // A kernel's own model has its own efficiencies; the peaks still bound it, and whatever is fused with it.
        double share = shape.isPointwise() || (tiled != null && shape instanceof Attention)
                ? 1
                : efficiency(shape) * (isPortable(shape) ? keptBy(efficiencies.portableAttention(), clock) : clock);
        double rate = peaks.rateOf(kernel) * share;
        double arithmetic = Math.max(kernel.flops() / rate, kernel.transcendentals() / peaks.transcendentals());
        double memory = kernel.bytes() / peaks.memoryRate() / (tiled == null ? efficiencies.memoryOf(shape) : 1);
        Price work = new Price(
                Math.max(arithmetic, memory), arithmetic >= memory ? Price.Bound.COMPUTE : Price.Bound.MEMORY, null);
        work = tiled != null && tiled.seconds() >= work.seconds() ? tiled : work;
        return new Price(
                (launchSeconds + work.seconds()) / speed,
                launchSeconds > work.seconds() ? Price.Bound.LAUNCH : work.bound(),
                tiled == null ? null : tiled.tiling());
    }

    /** What a linear layer takes to cast its 16-bit input for a GEMM, where no other kernel has done so. */
    public double castSeconds(Gemm gemm, NumberType type) {
        return peaks.runsAs(type).isQuantised() ? price(gemm.cast(type)).seconds() : 0;
    }

    /** A kernel's time in a run that is long enough to meet the power limit. */
    public double sustainedSeconds(Kernel kernel) {
        return price(kernel, sustained.share()).seconds();
    }

    /** How long a kernel would keep the matrix units busy at their peak, which is what draws the power. */
    public double matrixSeconds(Kernel kernel) {
        return kernel.shape().isPointwise() ? 0 : kernel.flops() / peaks.rateOf(kernel);
    }

    /** What kernels lose to a collective that runs beside them. An all-reduce's buffer counts twice. */
    public double overlapSeconds(double bufferBytes) {
        return overlapPasses * bufferBytes / (peaks.memoryRate() * efficiencies.memory() * speed);
    }

    /** Says where a kernel's price goes beyond the data sheet or the measurements. */
    public void warnOf(Kernel kernel, Warnings warnings) {
        NumberType type = kernel.type();
        Optional<NumberType> stand = kernel.shape().isPointwise() ? Optional.empty() : peaks.matrixType(type);
        if (kernel.flops() == 0) {
            return;
        } else if (peaks.runsAs(type) != type) {
            warnings.add(name + " has no fp4 rate, so " + type.label() + " is priced for weights only, as int4 is.");
        } else if (stand.isPresent() && stand.get().bytes() != type.arithmetic().bytes()) {
            warnings.add(name + " has no " + type.label() + " rate, so "
                    + stand.get().label() + "'s is used.");
        } else if (stand.isEmpty() && type == NumberType.FP64 && !peaks.vector().containsKey(type)) {
            warnings.add(name + " has no fp64 rate, so fp32's is used, which is too fast. Set device.vector.fp64.");
        }
        Shape shape = kernel.shape() instanceof GroupedGemm grouped ? grouped.experts() : kernel.shape();
        if (gemms != null && shape instanceof Gemm gemm) {
            gemms.warnOf(gemm, peaks.runsAs(type), warnings);
        } else if (shape instanceof Scan && scans == null) {
            warnings.add("No timings of scans on " + name + " were fitted. They are priced by the roofline.");
        } else if (shape instanceof Scan scan && !scan.deltaRule()) {
            warnings.add("No timings of Mamba's scan were fitted. It takes the constants of Gated DeltaNet's.");
        }
        if (timedOn.equals("none")) {
            warnings.add(
                    "Kernel times on " + name + " are a roofline on its data sheet; no kernel timings check them.");
        } else if (!timedOn.equals(name)) {
            warnings.add(
                    "Kernel times on " + name + " are scaled from measurements of " + timedOn + " by its data sheet.");
        } else if (gemms != null && !gemms.like().isEmpty() && shape instanceof Gemm) {
            warnings.add("GEMM times on " + name + " are scaled from measurements of " + gemms.like() + ".");
        }
    }

    /** The price by the model of that kind of kernel, without the launch, or null if the chip has none. */
    private @Nullable Price tiled(Kernel kernel, double clock) {
        if (kernel.shape() instanceof Scan scan) {
            // Decoding's single step is one tuned kernel, which the roofline prices.
            return scans == null || scan.tokens() == 1 ? null : scans.price(scan, kernel.bytes() / peaks.memoryRate());
        } else if (gemms == null) {
            return null;
        }
        NumberType type = peaks.runsAs(kernel.type());
        double peak = peaks.rateOf(kernel);
        if (kernel.shape() instanceof Gemm gemm) {
            return gemms.price(gemm, type, peak * efficiencies.matrix(), clock, peaks.memoryRate());
        } else if (kernel.shape() instanceof GroupedGemm grouped) {
            return gemms.price(grouped, type, peak * efficiencies.matrix(), clock, peaks.memoryRate());
        } else if (kernel.shape() instanceof Attention fused && !fused.portable()) {
            double usual = peaks.gemmRate(NumberType.BF16);
            AttentionModel model = fused.paged() ? pagedAttention : attention;
            if (model == null) {
                return null;
            }
            double kept = keptBy(model.efficiency(), clock);
            return model.price(fused, gemms.sms(), usual * kept, peak / usual, kernel.bytes() / peaks.memoryRate());
        }
        return null;
    }

    /** The power limit caps the rate, so a kernel that starts further below that cap than a GEMM loses less. */
    private double keptBy(double efficiency, double clock) {
        return Math.min(1, clock * Math.max(1, efficiencies.matrix() / efficiency));
    }

    private static boolean isPortable(Shape shape) {
        return shape instanceof Attention fused
                ? fused.portable()
                : shape == Unshaped.PORTABLE_ATTENTION || shape instanceof Scan;
    }

    private double efficiency(Shape shape) {
        if (shape instanceof Attention fused) {
            double seen = fused.seenKeys();
            double useful = seen / Math.min(2 * seen, seen + MASKED_KEYS);
            return useful * efficiency(fused.portable() ? Unshaped.PORTABLE_ATTENTION : Unshaped.ATTENTION);
        } else if (isPortable(shape)) {
            return efficiencies.portableAttention();
        }
        return shape == Unshaped.ATTENTION ? efficiencies.attention() : efficiencies.matrix();
    }
}
