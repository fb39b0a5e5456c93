package dev.orrery.simulator.engine;

import java.util.ArrayDeque;
import java.util.Deque;

/** An instruction that has been released and waits for something. Jobs are used again, through a {@link Pool}. */
final class Job {
    Frame frame;
    int instruction;
    long released;
    /** What led to its release. */
    Trail trail;

    private Job(Frame frame, Trail trail) {
        this.frame = frame;
        this.trail = trail;
    }

    /** Orders one rank's jobs: the earliest released first, and then by position in the program. */
    static int compare(Job a, Job b) {
        return a.released != b.released
                ? Long.compare(a.released, b.released)
                : Frame.compare(a.frame, a.instruction, b.frame, b.instruction);
    }

    /** Walks all but the trail, which counts for nothing once a job has had to wait. */
    void walk(Walk walk) {
        walk.fixed(frame.key);
        walk.fixed(instruction);
        released = walk.since(released);
    }

    static final class Pool {
        private final Deque<Job> spare = new ArrayDeque<>();

        Job take(Frame frame, int instruction, long now, Trail trail) {
            Job job = spare.isEmpty() ? new Job(frame, trail) : spare.pop();
            job.frame = frame;
            job.instruction = instruction;
            job.released = now;
            job.trail = trail;
            return job;
        }

        void give(Job job) {
            job.trail = Trail.START;
            spare.push(job);
        }
    }
}
