package dev.orrery.simulator.compute;

import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Picos;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.NumberType;
import dev.orrery.model.workload.Opcode;
import dev.orrery.simulator.machine.Device;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prices the computations of one kind of device: by the recorded time where there is one, else by a roofline. */
public final class ComputeModel {
    /** Where times come from. */
    public enum Source {
        AUTO,
        RECORDED,
        ROOFLINE;

        public static Source named(String name) {
            return name.isEmpty()
                    ? AUTO
                    : Names.choose("compute model", name, List.of(values()), each -> Names.normalise(each.name()));
        }
    }

    /** A computation's time, and what decides it. */
    public record Price(long picos, Bound bound) {}

    private final Source source;
    private final @Nullable Roofline roofline;
    private final double speed;
    private final Oddity unrecorded = new Oddity();
    private final Oddity undescribed = new Oddity();
    private final Oddity tooFast = new Oddity();
    private boolean modelled;
    private Repricing repricing = Repricing.NONE;

    /** Without a device, only recorded times can be used. */
    public ComputeModel(Source source, @Nullable Device device, Warnings warnings) {
        this.source = device == null ? Source.RECORDED : source;
        roofline = device == null ? null : new Roofline(device, warnings);
        speed = device == null ? 1 : device.speed();
    }

    /** The peak of a device's products in some type. */
    public static double peak(Device device, NumberType type) {
        return new Roofline(device, new Warnings())
                .peak(Instruction.of(Opcode.DELAY, "").type(type).matrix(true).build());
    }

    /** Asks the GEMM model, in one batch, for the shapes among some instructions that are about to be priced. */
    public void timeGemms(Instruction[] instructions, GemmTimer timer, Warnings warnings) {
        if (roofline != null && source != Source.RECORDED) {
            roofline.shaped.ask(
                    Stream.of(instructions).filter(each -> source == Source.ROOFLINE || each.seconds() == 0),
                    timer,
                    warnings);
        }
    }

    /** Recorded kernels follow this from now on, unless recorded times were asked for. */
    public void reprice(Supplier<Repricing> forDevice) {
        repricing = source == Source.AUTO ? forDevice.get() : Repricing.NONE;
    }

    public Price price(Instruction instruction) {
        boolean described =
                instruction.flops() + instruction.transcendentals() + instruction.bytesIn() + instruction.bytesOut()
                        > 0;
        boolean recorded = instruction.seconds() > 0;
        if (roofline != null && described && (source == Source.ROOFLINE || (source == Source.AUTO && !recorded))) {
            modelled = true;
            return roofline.price(instruction);
        }
        if (!recorded) {
            unrecorded.note(described, instruction);
        } else if (source == Source.ROOFLINE) {
            undescribed.note(true, instruction);
            return new Price(0, Bound.COMPUTE);
        } else if (roofline != null) {
            tooFast.note(instruction.seconds() < roofline.leastSeconds(instruction), instruction);
        }
        return new Price(Picos.of(repricing.seconds(instruction) / speed), Bound.RECORDED);
    }

    /** Whether any price so far came from the device's description. */
    public boolean usedDevice() {
        return modelled;
    }

    /** Says what was left unpriced, or cannot be right. */
    public void report(Warnings warnings) {
        unrecorded.report(warnings, "no recorded time, and cost nothing");
        undescribed.report(warnings, "a recorded time but no flops or bytes, and cost nothing under the roofline");
        tooFast.report(
                warnings,
                "a recorded time that beats this device's peak arithmetic. --compute roofline prices them for it");
    }

    private static final class Oddity {
        private int count;
        private String example = "";

        void note(boolean odd, Instruction instruction) {
            if (odd && count++ == 0) {
                example = instruction.name();
            }
        }

        void report(Warnings warnings, String what) {
            if (count > 0) {
                warnings.add("Computations such as \"" + example + "\" (" + count + " in all) have " + what + ".");
            }
        }
    }
}
