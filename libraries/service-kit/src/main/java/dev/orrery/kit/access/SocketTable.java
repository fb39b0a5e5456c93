package dev.orrery.kit.access;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Who holds each TCP socket of this machine, as Linux lists them in a folder's {@code tcp} and {@code tcp6}. */
public record SocketTable(Path folder) {
    public static final SocketTable SYSTEM = new SocketTable(Path.of("/proc/net"));

    /** The kernel writes the table a page at a time, and can skip a row while other sockets come and go. */
    private static final int READINGS = 3;

    private static final int LOCAL = 1;
    private static final int REMOTE = 2;
    private static final int UID = 7;
    private static final int INODE = 9;

    public boolean exists() {
        return Files.isReadable(folder.resolve("tcp"));
    }

    /** Whether one user holds both ends of a connection. What cannot be told is a no. */
    boolean oneUserHolds(InetSocketAddress server, InetSocketAddress client) {
        Map<InetSocketAddress, String> users = new HashMap<>();
        try {
            for (int reading = 0; reading < READINGS && users.size() < 2; reading++) {
                // An IPv4 connection is in either table, as each end chooses.
                read(folder.resolve("tcp"), List.of(server, client), users);
                read(folder.resolve("tcp6"), List.of(server, client), users);
            }
        } catch (IOException unreadable) {
            return false;
        }
        return users.size() == 2 && users.values().stream().distinct().count() == 1;
    }

    private static void read(Path table, List<InetSocketAddress> ends, Map<InetSocketAddress, String> users)
            throws IOException {
        if (!Files.exists(table)) {
            return;
        }
        String port = String.format(":%04X ", ends.get(1).getPort());
        for (String row : Files.readAllLines(table)) {
            if (row.contains(port)) {
                String[] cells = row.strip().split(" +", -1);
                InetSocketAddress local = addressOf(cells[LOCAL]);
                InetSocketAddress remote = addressOf(cells[REMOTE]);
                // A socket that its process has closed has no inode, and is listed as root's.
                if (ends.contains(local) && ends.contains(remote) && !cells[INODE].equals("0")) {
                    users.put(local, cells[UID]);
                }
            }
        }
    }

    /** The address is 32-bit words in the machine's byte order. Java reads a mapped IPv6 address as IPv4. */
    private static InetSocketAddress addressOf(String cell) throws IOException {
        int colon = cell.indexOf(':');
        ByteBuffer address = ByteBuffer.allocate(colon / 2).order(ByteOrder.nativeOrder());
        for (int word = 0; word < colon; word += 8) {
            address.putInt(HexFormat.fromHexDigits(cell, word, word + 8));
        }
        return new InetSocketAddress(
                InetAddress.getByAddress(address.array()), Integer.parseInt(cell.substring(colon + 1), 16));
    }
}
