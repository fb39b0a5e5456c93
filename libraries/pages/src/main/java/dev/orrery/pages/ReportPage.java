package dev.orrery.pages;

import com.google.common.hash.Hashing;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import dev.orrery.proto.simulator.v1.StudyReport;
import dev.orrery.proto.tracing.v1.Report;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Objects;

/** Makes a report into one HTML page, which holds its own scripts and may load nothing else. */
public final class ReportPage {
    private static final String CHARTS = "/META-INF/resources/webjars/echarts/5.3.1/dist/echarts.min.js";

    private ReportPage() {}

    public static String render(Report report) throws IOException {
        return render(report, report.getServed(), "page.js", "charts.js", "timeline.js", "report.js");
    }

    public static String render(StudyReport report) throws IOException {
        return render(report, false, "page.js", "charts.js", "study.js");
    }

    private static String render(Message report, boolean served, String... scripts) throws IOException {
        StringBuilder own = new StringBuilder();
        for (String script : scripts) {
            own.append(resource(script));
        }
        String charts = resource(CHARTS);
        String policy = "; script-src " + digest(charts) + " " + digest(own.toString())
                + (served ? "; connect-src 'self'" : "");
        return document(
                "Orrery report",
                policy,
                "<noscript>This report needs JavaScript.</noscript>\n"
                        // Without a "<", no name in the data can end its element.
                        + "<script type=\"application/json\" id=\"data\">"
                        + json(report).replace("<", "\\u003c") + "</script>\n"
                        + "<script>" + charts + "</script>\n<script>" + own + "</script>\n");
    }

    /** The head and the style that every page has. It may run and fetch only what {@code allowed} adds to its policy. */
    static String document(String title, String allowed, String body) throws IOException {
        return "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                + "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:"
                + allowed + "\">\n"
                + "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                + "<title>" + title + "</title>\n<link rel=\"icon\" href=\"data:,\">\n"
                + "<style>" + resource("report.css") + "</style>\n<body>\n" + body + "</body>\n</html>\n";
    }

    static String json(Message message) throws IOException {
        return JsonFormat.printer()
                .omittingInsignificantWhitespace()
                .alwaysPrintFieldsWithNoPresence()
                .print(message);
    }

    /** With line breaks as a browser reads them, so that the digests hold. */
    private static String resource(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(ReportPage.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8).replace("\r\n", "\n");
        }
    }

    private static String digest(String script) {
        byte[] digest =
                Hashing.sha256().hashString(script, StandardCharsets.UTF_8).asBytes();
        return "'sha256-" + Base64.getEncoder().encodeToString(digest) + "'";
    }
}
