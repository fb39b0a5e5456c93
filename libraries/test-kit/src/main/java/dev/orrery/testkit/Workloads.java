package dev.orrery.testkit;

import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;

/** Small workloads for tests. */
public final class Workloads {
    private Workloads() {}

    public static Instruction.Builder compute(String name, double seconds) {
        return Instruction.of(Opcode.DELAY, name).seconds(seconds);
    }

    public static Instruction.Builder talk(Opcode opcode, double bytes, Groups groups) {
        return Instruction.of(opcode, opcode.label())
                .groups(groups)
                .bytesIn(bytes)
                .bytesOut(bytes);
    }

    public static Workload collective(Opcode opcode, double bytes, int ranks) {
        return Workload.of(
                "one",
                ranks,
                Subroutine.named("main")
                        .then(talk(opcode, bytes, Groups.everyone(ranks)))
                        .build());
    }

    /** Messages of one size that all start at once, each given as its source and its destination. */
    public static Workload messages(int ranks, double bytes, int[]... pairs) {
        Subroutine.Builder main = Subroutine.named("main");
        for (int[] pair : pairs) {
            main.add(talk(Opcode.SEND, bytes, Groups.of(pair)));
            main.add(talk(Opcode.RECV, bytes, Groups.of(pair)));
        }
        return Workload.of("messages", ranks, joined(main).build());
    }

    /** Adds a root that waits for everything. */
    public static Subroutine.Builder joined(Subroutine.Builder parts) {
        parts.add(Instruction.of(Opcode.NULL, "end").after(IntList.range(0, parts.size())));
        return parts;
    }
}
