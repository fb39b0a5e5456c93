package dev.orrery.pages;

import com.google.common.hash.Hashing;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import dev.orrery.proto.gpu.v1.CampaignReport;
import dev.orrery.proto.simulator.v1.StudyReport;
import dev.orrery.proto.tracing.v1.ReportData;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Objects;

/** Makes a report into one HTML page, which holds its own scripts and may load nothing else. */
public final class ReportPage {
    private ReportPage() {}

    public static String render(ReportData data) throws IOException {
        return render(data, data.getReport().getServed());
    }

    public static String render(StudyReport report) throws IOException {
        return render(report, false);
    }

    public static String render(CampaignReport report) throws IOException {
        return render(report, false);
    }

    /** report.tsx chooses what to draw by the message's name. */
    private static String render(Message data, boolean served) throws IOException {
        String script = resource("report.js");
        return "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                + "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:"
                + "; script-src " + digest(script) + (served ? "; connect-src 'self'" : "") + "\">\n"
                + "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                + "<title>Orrery report</title>\n<link rel=\"icon\" href=\"data:,\">\n"
                + "<style>" + resource("report.css") + "</style>\n<body>\n"
                + "<noscript>This report needs JavaScript.</noscript>\n"
                + "<script type=\"application/json\" id=\"data\" data-message=\""
                + data.getDescriptorForType().getName() + "\">"
                // Without a "<", no name in the data can end its element.
                + json(data).replace("<", "\\u003c") + "</script>\n"
                + "<script>" + script + "</script>\n</body>\n</html>\n";
    }

    static String json(Message message) throws IOException {
        return JsonFormat.printer()
                .omittingInsignificantWhitespace()
                .alwaysPrintFieldsWithNoPresence()
                .print(message);
    }

    /** What esbuild made of src/main/ts. */
    private static String resource(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(ReportPage.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private static String digest(String script) {
        byte[] digest =
                Hashing.sha256().hashString(script, StandardCharsets.UTF_8).asBytes();
        return "'sha256-" + Base64.getEncoder().encodeToString(digest) + "'";
    }
}
