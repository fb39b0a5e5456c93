package dev.orrery.formats.paragraph;

import com.google.protobuf.CodedOutputStream;
import dev.orrery.model.problem.Problem;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntIterator;

/** Works out the lengths of nested protobuf messages from the count of all the other bytes so far. */
final class MessageLengths {
    /** By message, in the order in which they open. That of an open message is where it started. */
    private final IntArrayList lengths = new IntArrayList();

    private final IntArrayList open = new IntArrayList();
    private long ownBytes;

    void begin(long otherBytes) {
        open.push(lengths.size());
        lengths.add(position(otherBytes));
    }

    void end(long otherBytes) {
        int message = open.popInt();
        int length = position(otherBytes) - lengths.getInt(message);
        lengths.set(message, length);
        ownBytes += CodedOutputStream.computeUInt32SizeNoTag(length);
    }

    /** In the order in which the messages opened. */
    IntIterator iterator() {
        return lengths.iterator();
    }

    void clear() {
        lengths.clear();
        open.clear();
        ownBytes = 0;
    }

    private int position(long otherBytes) {
        if (otherBytes + ownBytes > Integer.MAX_VALUE) {
            throw Problem.badInput(
                    "TOO_LARGE", "the graph is over the 2 GiB that protobuf allows a file. Write it as .orrery.");
        }
        return (int) (otherBytes + ownBytes);
    }
}
