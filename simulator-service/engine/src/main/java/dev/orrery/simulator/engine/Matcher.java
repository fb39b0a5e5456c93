package dev.orrery.simulator.engine;

import dev.orrery.model.workload.Instruction;
import dev.orrery.simulator.plan.Channel;
import dev.orrery.simulator.plan.Code;
import dev.orrery.simulator.plan.Footprint;
import dev.orrery.simulator.plan.Plan;
import dev.orrery.simulator.plan.Tables;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Brings each rank's communication to the queue where its peers' will meet it. */
final class Matcher {
    /** In the order of their first use. */
    final List<MatchQueue> queues = new ArrayList<>();

    private final Engine engine;
    private final Code code;
    private final Tables tables;
    /** For each channel, the queues by tag, and then those by place in order. */
    private final List<Long2ObjectMap<MatchQueue>> byKey = new ArrayList<>();

    private final List<Job> wave = new ArrayList<>();
    private final Map<Code.Block, IntArrayList> untagged = new HashMap<>();

    Matcher(Engine engine) {
        this.engine = engine;
        code = engine.code;
        tables = engine.plan.tables;
        for (int i = 0; i < 2 * engine.plan.channels.size(); i++) {
            byKey.add(new Long2ObjectOpenHashMap<>(1));
        }
    }

    /** Numbers a rank's instructions with tag 0, for each peer or group, as ParaGraph numbers its tags. */
    void prepare(Actor actor, Code.Block entry) {
        IntArrayList inOrder = untagged.computeIfAbsent(entry, block -> {
            IntArrayList found = new IntArrayList();
            listUntagged(block, new HashSet<>(), found);
            return found;
        });
        if (inOrder.isEmpty()) {
            return;
        }
        Long2IntOpenHashMap ordinals = new Long2IntOpenHashMap();
        Long2IntOpenHashMap counts = new Long2IntOpenHashMap();
        for (int i = 0; i < inOrder.size(); i++) {
            int instruction = inOrder.getInt(i);
            for (int end = 0; end < 2; end++) {
                Plan.Endpoint endpoint = actor.endpoints.get((end == 0 ? tables.outward : tables.inward)[instruction]);
                if (endpoint != null) {
                    ordinals.put(2L * instruction + end, counts.addTo(2L * endpoint.communicator() + end, 1));
                }
            }
        }
        actor.ordinals = ordinals;
        engine.hold(ordinals.size() * Footprint.ROW);
    }

    /** Whether a rank runs an instruction's subroutines: not if it has groups and the rank owns none. */
    boolean takesPart(Actor actor, int instruction) {
        int use = Math.max(tables.outward[instruction], tables.inward[instruction]);
        return use < 0 || actor.endpoints.containsKey(use);
    }

    void add(Job job) {
        wave.add(job);
    }

    /** Posts what was released since the last call, in program order, so that the order of release does not count. */
    void postWave() {
        if (wave.size() > 1) {
            wave.sort((a, b) -> a.frame.actor == b.frame.actor
                    ? Job.compare(a, b)
                    : Integer.compare(a.frame.actor.number, b.frame.actor.number));
        }
        for (int i = 0; i < wave.size(); i++) {
            post(wave.get(i));
        }
        wave.clear();
    }

    /** Ends one part of a posted instruction. */
    void settle(Job job, Trail trail) {
        Frame frame = job.frame;
        if (code.kinds[job.instruction] == Code.Kind.START) {
            engine.interpreter.satisfy(frame, frame.block.first + code.instructions[job.instruction].bond(), trail);
        } else if (--frame.pending[job.instruction - frame.block.first] == 0) {
            engine.interpreter.finish(frame, job.instruction, trail);
        }
        engine.jobs.give(job);
    }

    void walk(Walk walk) {
        for (MatchQueue queue : queues) {
            for (Communication communication = queue.first;
                    communication != null;
                    communication = communication.later) {
                communication.walk(walk);
            }
            walk.fixed(-1);
        }
    }

    private void post(Job job) {
        Frame frame = job.frame;
        int instruction = job.instruction;
        Trail trail = job.trail;
        Plan.Endpoint out = frame.actor.endpoints.get(tables.outward[instruction]);
        Plan.Endpoint in = frame.actor.endpoints.get(tables.inward[instruction]);
        if (code.kinds[instruction] == Code.Kind.START) {
            engine.interpreter.finish(frame, instruction, trail);
        } else {
            frame.pending[instruction - frame.block.first] = out != null && in != null ? 2 : 1;
        }
        if (in != null) {
            join(in, 1, out == null ? job : engine.jobs.take(frame, instruction, job.released, trail));
        }
        if (out != null) {
            join(out, 0, job);
        } else if (in == null) {
            settle(job, trail);
        }
    }

    private void join(Plan.Endpoint endpoint, int end, Job job) {
        Channel channel = endpoint.channel();
        long tag = code.instructions[job.instruction].tag();
        Long2ObjectMap<MatchQueue> known = byKey.get(2 * channel.number + (tag == 0 ? 1 : 0));
        long key = tag == 0 ? job.frame.actor.ordinals.get(2L * job.instruction + end) : tag;
        MatchQueue queue = known.get(key);
        if (queue == null) {
            engine.hold(Footprint.OBJECT + channel.endpoints() * Footprint.SLOT);
            queue = new MatchQueue(channel);
            known.put(key, queue);
            queues.add(queue);
        }
        queue.communicationFor(endpoint.index(), engine).join(endpoint.index(), job);
    }

    /** Recurses no deeper than the limit on nesting. */
    private void listUntagged(Code.Block block, Set<Code.Block> seen, IntArrayList found) {
        if (!block.subroutine.communicates() || !seen.add(block)) {
            return;
        }
        for (int position : block.subroutine.postOrder().toArray()) {
            int i = block.first + position;
            for (Code.Block callee : code.callees[i]) {
                listUntagged(callee, seen, found);
            }
            Instruction instruction = code.instructions[i];
            if (instruction.tag() == 0 && (code.kinds[i] == Code.Kind.BLOCKING || code.kinds[i] == Code.Kind.START)) {
                found.add(i);
            }
        }
    }
}
