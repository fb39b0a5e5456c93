package dev.orrery.graph.hlo;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Turns a module's computations into subroutines. One that has several callers is lowered once. */
final class Lowering {
    /** What a fused reduce-scatter may hold beside its all-reduce and the arithmetic of its offsets. */
    private static final Set<String> SCATTERING =
            XlaCosts.words("parameter constant tuple get-tuple-element bitcast reshape pad slice dynamic-slice");

    /** The library's time for a collective includes its arithmetic, but ParaGraph's translator wants a reduction. */
    private final Subroutine freeReduction = Subroutine.named("reduction")
            .then(Instruction.of(Opcode.NULL, "reduce"))
            .build();

    private record Use(Computation computation, double probability, long count) {}

    private final HloModule module;
    private final Devices devices;
    private final Kernels kernels;
    private final HloSettings settings;
    private final Warnings warnings;
    private final Progress progress;
    private final Map<Computation, List<Instruction>> lowered = new HashMap<>();
    private final Map<Use, Subroutine> subroutines = new HashMap<>();
    private final Set<Computation> communicating = new HashSet<>();
    private final Map<Long, Long> tagOfChannel = new HashMap<>();
    private long lastTag;

    Lowering(
            HloModule module,
            Devices devices,
            Kernels kernels,
            HloSettings settings,
            Warnings warnings,
            Progress progress) {
        this.progress = progress;
        this.module = module;
        this.devices = devices;
        this.kernels = kernels;
        this.settings = settings;
        this.warnings = warnings;
        for (Computation computation : module.computations()) {
            if (computation.ops.stream().anyMatch(Devices::communicates)
                    || computation.callees().anyMatch(communicating::contains)) {
                communicating.add(computation);
            }
        }
    }

    Subroutine entry() {
        return subroutine(module.entry(), 1, 1);
    }

    private Subroutine subroutine(Computation computation, double probability, long count) {
        if (!lowered.containsKey(computation)) {
            IssueOrder order = new IssueOrder(module.isScheduled());
            Continuations continuations = new Continuations();
            for (Op op : computation.ops) {
                progress.report("pricing", op.line, 0);
                op.examine(() -> op.is("fusion") && communicating.contains(op.body())
                        ? placeFusedCollective(op, order, continuations)
                        : place(op, order));
            }
            lowered.put(computation, order.instructions(computation.name));
        }
        List<Instruction> list = Objects.requireNonNull(lowered.get(computation));
        return subroutines.computeIfAbsent(
                new Use(computation, probability, count),
                use -> new Subroutine(computation.name, list, list.size() - 1, probability, count));
    }

    private IssueOrder place(Op op, IssueOrder order) {
        if (op.opcode.endsWith("-update")) {
            order.update(op);
        } else if (op.opcode.endsWith("-done")) {
            if (!order.finish(op, op.operand(0))) {
                warnings.add("\"" + op.name + "\" waits for a transfer that another computation starts. The wait is"
                        + " moved to the end of that computation.");
            }
        } else if (op.isStart() || op.is("send") || op.is("recv")) {
            order.start(op, lower(op.started()), op.isStart() && isSynchronous(op));
        } else {
            order.run(op, lower(op));
        }
        return order;
    }

    private IssueOrder placeFusedCollective(Op fusion, IssueOrder order, Continuations continuations) {
        Optional<Op> begun = continuations.begin(fusion);
        Optional<Op> start = continuations.end(fusion);
        if (begun.isPresent()) {
            warnings.add(
                    "Collectives that the TPU compiler spread over several fusions are taken to overlap all between their start and their end. No measured run checks that.");
            order.start(fusion, lower(begun.get()), false);
        } else if (start.isPresent()) {
            var unused = order.finish(fusion, start.get());
        } else {
            order.run(fusion, continuations.continues(fusion) ? kernel(fusion) : lower(fusion));
        }
        return order;
    }

    private static boolean isSynchronous(Op start) {
        return start.config("is_sync").asBoolean()
                || (start.is("async-start")
                        && start.body().root.config("is_sync").asBoolean());
    }

    /** The instructions of an op, which begin together. */
    private List<Instruction.Builder> lower(Op op) {
        Opcode collective = Devices.collective(op);
        if (collective != null) {
            return List.of(collective(op, collective));
        }
        return switch (op.opcode) {
            case "collective-permute" -> permute(op);
            case "send", "recv" -> message(op);
            case "while" -> loop(op);
            case "conditional" -> List.of(conditional(op));
            case "call", "async" -> List.of(call(op, op.body()));
            case "fusion" -> communicating.contains(op.body()) ? List.of(fusedCollective(op)) : kernel(op);
            default -> kernel(op);
        };
    }

    private List<Instruction.Builder> kernel(Op op) {
        return kernels.price(op).stream().toList();
    }

    /** The TPU compiler writes a reduce-scatter as a fusion of an all-reduce and each device's slice of it. */
    private Instruction.Builder fusedCollective(Op fusion) {
        List<Op> work = fusion.body().ops.stream()
                .filter(op -> Devices.communicates(op)
                        || (op.shape.elements() > devices.count() && !SCATTERING.contains(op.opcode)))
                .toList();
        if (work.size() == 1 && work.get(0).is("all-reduce")) {
            Op sum = work.get(0);
            // Padding to whole tiles can leave a device somewhat more than its share.
            boolean scatters = fusion.body().ops.stream().anyMatch(op -> op.is("dynamic-slice"))
                    && fusion.shape.elements() < sum.shape.elements()
                    && devices.groups(sum).lists().stream()
                            .allMatch(group -> fusion.shape.elements() <= 2 * sum.shape.elements() / group.size());
            if (scatters) {
                return collective(sum, Opcode.REDUCE_SCATTER).name(fusion.name);
            }
        }
        return call(fusion, fusion.body());
    }

    private Instruction.Builder call(Op op, Computation callee) {
        return Instruction.of(Opcode.CALL, op.name).running(subroutine(callee, 1, 1));
    }

    private List<Instruction.Builder> loop(Op op) {
        long trips = settings.trips(op).or(() -> TripCounts.of(op)).orElseGet(() -> {
            warnings.add("Loop \"" + op.name + "\" has an unknown trip count, and is run once. Give the count with"
                    + " --set trips." + op.name + "=N.");
            return 1L;
        });
        if (trips == 0) {
            return List.of();
        }
        return List.of(Instruction.of(Opcode.WHILE, op.name)
                .running(subroutine(op.callee("body"), 1, trips), subroutine(op.callee("condition"), 1, trips)));
    }

    private Instruction.Builder conditional(Op op) {
        List<Computation> branches = op.branches();
        if (branches.size() == 1) {
            return call(op, branches.get(0));
        }
        List<Double> chances = settings.chances(op).orElseGet(() -> {
            warnings.add("The branches of conditional \"" + op.name + "\" are taken as equally likely. Say how often"
                    + " each is taken with --set 'trips." + op.name + "=" + Collections.nCopies(branches.size(), 1)
                    + "'.");
            return Collections.nCopies(branches.size(), 1.0 / branches.size());
        });
        List<Subroutine> choices = new ArrayList<>();
        for (int i = 0; i < branches.size(); i++) {
            choices.add(subroutine(branches.get(i), chances.get(i), 1));
        }
        return Instruction.of(Opcode.CONDITIONAL, op.name).subroutines(choices);
    }

    private Instruction.Builder collective(Op op, Opcode opcode) {
        double in = op.operandBytes();
        if (op.is("ragged-all-to-all")) {
            in = op.operand(0).shape.bytes();
            warnings.add("\"" + op.name + "\" sends amounts that only a run can tell. It is taken to send its whole"
                    + " input, spread evenly.");
        }
        Instruction.Builder instruction = Instruction.of(opcode, op.name)
                .groups(devices.groups(op))
                .tag(++lastTag)
                .flops(opcode == Opcode.ALL_REDUCE ? op.shape.elements() : 0)
                .bytesIn(in)
                .bytesOut(opcode == Opcode.ALL_GATHER ? op.shape.bytes() : in);
        boolean reduces = opcode == Opcode.ALL_REDUCE || opcode == Opcode.REDUCE_SCATTER;
        return reduces ? instruction.running(freeReduction) : instruction;
    }

    /** A send and a recv over the same pairs, so that a rank may do either, both or neither. */
    private List<Instruction.Builder> permute(Op op) {
        double bytes = op.attributes.containsKey("slice_sizes") ? sliceBytes(op) : op.operandBytes();
        long tag = ++lastTag;
        return Stream.of(
                        Instruction.of(Opcode.SEND, op.name).bytesIn(bytes).rendezvous(true),
                        Instruction.of(Opcode.RECV, op.name).bytesOut(bytes))
                .map(end -> end.groups(devices.groups(op)).tag(tag).category(Workload.PERMUTE))
                .toList();
    }

    /** A permute in place moves only some slices of its first operand. */
    private static double sliceBytes(Op op) {
        Shape input = op.operand(0).shape;
        double elements = Stream.of(op.attribute("slice_sizes").split("}", -1))
                .filter(slice -> slice.contains("{"))
                .mapToDouble(slice -> Cursor.numbersIn(slice).stream()
                        .mapToDouble(size -> (double) size)
                        .reduce(1, (a, b) -> a * b))
                .sum();
        return Math.ceil(elements * input.bytes() / Math.max(1, input.elements()));
    }

    private List<Instruction.Builder> message(Op op) {
        boolean sends = op.is("send");
        double bytes = (sends ? op.operand(0).shape : op.shape.first()).bytes();
        Instruction.Builder message = Instruction.of(sends ? Opcode.SEND : Opcode.RECV, op.name)
                .bytesIn(sends ? bytes : 0)
                .bytesOut(sends ? 0 : bytes);
        if (!devices.namesPeers(op)) {
            warnings.add("\"" + op.name + "\" exchanges data with the host or names no peer, so only its memory traffic"
                    + " is counted.");
            return List.of(message.opcode(sends ? Opcode.OUTFEED : Opcode.INFEED));
        }
        long tag = tagOfChannel.computeIfAbsent(op.number("channel_id", 0), channel -> ++lastTag);
        return List.of(message.groups(devices.groups(op)).tag(tag));
    }
}
