package dev.orrery.kit.call;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.orrery.model.problem.Problem;
import io.grpc.Context;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Semaphore;

/**
 * Lets so much work of one kind run at once, and so much more wait its turn. The rest is refused. A {@link Client} may
 * fill it, but what one holds beyond three quarters does not count against the others, so none can shut them out.
 */
public final class Gate {
    private final String kind;
    private final int most;
    private final int mostWaiting;
    private final Multiset<String> admitted = HashMultiset.create();
    private final Multiset<String> running = HashMultiset.create();
    private final Set<Place> waiting = new LinkedHashSet<>();

    public Gate(String kind, int most, int mostWaiting) {
        this.kind = kind;
        this.most = most;
        this.mostWaiting = mostWaiting;
    }

    public static Gate open() {
        return new Gate("any", Integer.MAX_VALUE, 0);
    }

    public String kind() {
        return kind;
    }

    public synchronized int running() {
        return running.size();
    }

    public synchronized int waiting() {
        return waiting.size();
    }

    /** Takes a place for the current client at once, or refuses. */
    public synchronized Place queue() {
        Place place = new Place(Client.current());
        if (!hasRoom(admitted, most + mostWaiting, place.client)) {
            throw Problem.overLimit(
                            "BUSY",
                            "The service is busy with " + most + " of this kind of work (" + kind + "), and "
                                    + mostWaiting + " more wait. Try again soon, or add replicas.")
                    .with("kind", kind);
        }
        admitted.add(place.client);
        waiting.add(place);
        giveTurns();
        return place;
    }

    private void giveTurns() {
        for (Iterator<Place> places = waiting.iterator(); places.hasNext(); ) {
            Place place = places.next();
            if (hasRoom(running, most, place.client)) {
                places.remove();
                running.add(place.client);
                place.turn.release();
            }
        }
    }

    private static boolean hasRoom(Multiset<String> held, int room, String client) {
        int counted = held.size();
        if (counted >= room) {
            for (String other : held.elementSet()) {
                counted -= other.equals(client) ? 0 : Math.max(0, held.count(other) - (room - room / 4));
            }
        }
        return counted < room;
    }

    /** A place in the queue, and then a turn. Closing it gives up either. */
    public final class Place implements AutoCloseable {
        private final String client;
        private final Semaphore turn = new Semaphore(0);
        private boolean closed;

        private Place(String client) {
            this.client = client;
        }

        /** Waits, for as long as the current call is wanted. */
        public void awaitTurn() {
            while (isWaiting()) {
                if (Context.current().isCancelled()) {
                    close();
                    throw Calls.cancelled();
                }
                Calls.pause(turn);
            }
        }

        @Override
        public void close() {
            synchronized (Gate.this) {
                if (!closed) {
                    closed = true;
                    admitted.remove(client);
                    if (!waiting.remove(this)) {
                        running.remove(client);
                    }
                    giveTurns();
                }
            }
        }

        private boolean isWaiting() {
            synchronized (Gate.this) {
                return waiting.contains(this);
            }
        }
    }
}
