package dev.orrery.model.workload;

import dev.orrery.model.kernel.Attention;
import dev.orrery.model.kernel.Gemm;
import dev.orrery.model.kernel.GroupedGemm;
import dev.orrery.model.kernel.HostWork;
import dev.orrery.model.kernel.Scan;
import dev.orrery.model.kernel.Shape;
import dev.orrery.model.problem.Names;
import dev.orrery.proto.workload.v1.Instruction;
import dev.orrery.proto.workload.v1.InstructionOrBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Kernels' shapes as the workload file holds them. */
public final class ShapeMessages {
    private ShapeMessages() {}

    public static Instruction.Builder write(@Nullable Shape shape, Instruction.Builder message) {
        if (shape instanceof Gemm gemm) {
            message.getGemmBuilder()
                    .setM(gemm.m())
                    .setN(gemm.n())
                    .setK(gemm.k())
                    .setBatch(gemm.batch());
        } else if (shape instanceof GroupedGemm grouped) {
            write(grouped.experts(), message)
                    .getGemmBuilder()
                    .setGrouped(true)
                    .setUneven(grouped.uneven())
                    .setIndexed(grouped.indexed());
        } else if (shape instanceof Attention a) {
            message.getAttentionBuilder()
                    .setSequenceCount(a.sequences())
                    .setQueryCount(a.queries())
                    .setKeyCount(a.keys())
                    .setHeadCount(a.heads())
                    .setKvHeadCount(a.kvHeads())
                    .setKeySize(a.keySize())
                    .setValueSize(a.valueSize())
                    .setWindow(a.window())
                    .setBackward(a.backward())
                    .setPortable(a.portable())
                    .setPaged(a.paged());
        } else if (shape instanceof Scan s) {
            message.getScanBuilder()
                    .setSequenceCount(s.sequences())
                    .setTokenCount(s.tokens())
                    .setHeadCount(s.heads())
                    .setHeadSize(s.headSize())
                    .setStateSize(s.stateSize())
                    .setDeltaRule(s.deltaRule())
                    .setBackward(s.backward());
        } else if (shape instanceof HostWork work) {
            message.getHostWorkBuilder()
                    .setKind(Names.normalise(work.kind().name()))
                    .setAmount(work.amount());
        }
        return message;
    }

    public static @Nullable Shape read(InstructionOrBuilder message) {
        if (message.hasGemm()) {
            var g = message.getGemm();
            Gemm gemm = new Gemm(g.getM(), g.getN(), g.getK(), g.getBatch());
            return g.getGrouped() ? new GroupedGemm(gemm, g.getUneven(), g.getIndexed()) : gemm;
        } else if (message.hasAttention()) {
            var a = message.getAttention();
            return new Attention(
                    a.getSequenceCount(),
                    a.getQueryCount(),
                    a.getKeyCount(),
                    a.getHeadCount(),
                    a.getKvHeadCount(),
                    a.getKeySize(),
                    a.getValueSize(),
                    a.getWindow(),
                    a.getBackward(),
                    a.getPortable(),
                    a.getPaged());
        } else if (message.hasScan()) {
            var s = message.getScan();
            return new Scan(
                    s.getSequenceCount(),
                    s.getTokenCount(),
                    s.getHeadCount(),
                    s.getHeadSize(),
                    s.getStateSize(),
                    s.getDeltaRule(),
                    s.getBackward());
        } else if (message.hasHostWork()) {
            var work = message.getHostWork();
            return new HostWork(
                    Names.choose(
                            "kind of host work",
                            work.getKind(),
                            List.of(HostWork.Kind.values()),
                            kind -> Names.normalise(kind.name())),
                    work.getAmount());
        }
        return null;
    }
}
