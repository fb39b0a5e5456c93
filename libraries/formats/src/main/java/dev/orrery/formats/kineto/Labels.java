package dev.orrery.formats.kineto;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What one event says of a collective. Its kernel and the operators around its launch may each know a part. */
record Labels(
        String operation,
        String type,
        long elements,
        long outputElements,
        String group,
        String members,
        int groupSize,
        int peer,
        int peerPlace) {
    static final Labels NONE = new Labels("", "", -1, -1, "", "", 0, -1, -1);

    private static final Pattern PEER = Pattern.compile("nccl:(?:send \\d+->|recv \\d+<-)(\\d{1,9})");

    /** Whether a range on the host is a library's account of a collective, with its operation and size. */
    static boolean isLibraryRange(String name) {
        return name.startsWith("nccl:") || name.startsWith("xccl:") || isHostCollective(name);
    }

    /** Whether such a range is the communication itself, and not only its launch. */
    static boolean isHostCollective(String name) {
        return name.startsWith("gloo:") || name.startsWith("mpi:");
    }

    static Labels of(RawEvent e) {
        Matcher named = PEER.matcher(e.name);
        String operation = e.operation.isEmpty() && isLibraryRange(e.name)
                ? e.name.substring(e.name.indexOf(':') + 1).replaceAll(" .*", "")
                : e.operation;
        return new Labels(
                operation,
                e.type,
                e.elements,
                e.outputElements,
                e.group,
                e.members,
                e.groupSize,
                e.peer,
                named.matches() ? Integer.parseInt(named.group(1)) : -1);
    }

    /** These, with what they lack taken from others. */
    Labels or(Labels other) {
        Labels sized = elements >= 0 ? this : other;
        Labels grouped = group.isEmpty() && members.isEmpty() && groupSize == 0 ? other : this;
        return new Labels(
                operation.isEmpty() ? other.operation : operation,
                sized.type,
                sized.elements,
                sized.outputElements,
                grouped.group,
                grouped.members,
                grouped.groupSize,
                peer < 0 ? other.peer : peer,
                peerPlace < 0 ? other.peerPlace : peerPlace);
    }
}
