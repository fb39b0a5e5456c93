package dev.orrery.web;

import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.function.Uncheck;

/** The app's own files. They hold no data, so they need no token. */
final class AppFiles {
    private record File(ByteString content, String tag) {}

    private static final Map<String, String> TYPES = Map.of(
            "index.html", "text/html; charset=utf-8",
            "app.js", "text/javascript; charset=utf-8",
            "app.css", "text/css; charset=utf-8",
            "icon.svg", "image/svg+xml");

    private final Map<String, File> loaded = new ConcurrentHashMap<>();

    void send(Reply reply) throws IOException {
        String name = reply.path().equals("/") ? "index.html" : reply.path().replaceFirst("^/", "");
        String type = TYPES.get(name);
        if (type == null) {
            reply.text(404, "There is no page here. The app is at /, and an RPC is a POST.");
            return;
        }
        File file = loaded.computeIfAbsent(name, AppFiles::load);
        reply.set("Cache-Control", "no-cache");
        reply.set("ETag", file.tag());
        boolean known = reply.header("If-None-Match").equals(file.tag());
        reply.send(known ? 304 : 200, type, known ? new byte[0] : file.content().toByteArray());
    }

    private static File load(String name) {
        byte[] content = Uncheck.get(() -> Resources.toByteArray(Resources.getResource(AppFiles.class, name)));
        return new File(ByteString.copyFrom(content), "\"" + Hashing.sha256().hashBytes(content) + "\"");
    }
}
