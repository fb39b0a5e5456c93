package dev.orrery.web;

import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import java.io.IOException;
import java.util.Map;

/** The app's own files. They hold no data, so they need no token. */
final class AppFiles {
    private static final Map<String, String> TYPES = Map.of(
            "index.html", "text/html; charset=utf-8",
            "main.js", "text/javascript; charset=utf-8",
            "main.css", "text/css; charset=utf-8",
            "icon.svg", "image/svg+xml");

    private AppFiles() {}

    static void send(Reply reply) throws IOException {
        String name = reply.path().equals("/") ? "index.html" : reply.path().replaceFirst("^/", "");
        String type = TYPES.get(name);
        if (type == null) {
            reply.text(404, "There is no page here. The app is at /, and an RPC is a POST.");
            return;
        }
        byte[] content = Resources.toByteArray(Resources.getResource(AppFiles.class, name));
        String tag = "\"" + Hashing.sha256().hashBytes(content) + "\"";
        reply.set("Cache-Control", "no-cache");
        reply.set("ETag", tag);
        boolean known = reply.header("If-None-Match").equals(tag);
        reply.send(known ? 304 : 200, type, known ? new byte[0] : content);
    }
}
