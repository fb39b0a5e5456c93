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
        int peer) {
    static final Labels NONE = new Labels("", "", -1, -1, "", "", 0, -1);

    private static final Pattern PEER = Pattern.compile("nccl:(?:send \\d+->|recv \\d+<-)(\\d{1,9})");

    static Labels of(RawEvent e) {
        Matcher named = PEER.matcher(e.name);
        String operation = e.operation.isEmpty() && e.name.startsWith("nccl:")
                ? e.name.substring(5).replaceAll(" .*", "")
                : e.operation;
        return new Labels(
                operation,
                e.type,
                e.elements,
                e.outputElements,
                e.group,
                e.members,
                e.groupSize,
                named.matches() ? Integer.parseInt(named.group(1)) : e.peer);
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
                peer < 0 ? other.peer : peer);
    }
}
