package dev.orrery.benchmarks;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;

/** What benchmarks print, which {@code benchmarks/publish} puts in the manual as it is. */
public final class Markdown {
    private Markdown() {}

    /** Starts a table. Its headings are parted by bars, and so are the cells of its rows. */
    public static void table(String headings) {
        System.out.println("\n| " + headings + " |\n|---|" + "--:|".repeat(headings.split("\\|", -1).length - 1));
    }

    @FormatMethod
    public static void row(String format, Object... values) {
        System.out.println("| " + String.format(Locale.ROOT, format, values) + " |");
    }

    @FormatMethod
    public static void paragraph(String format, Object... values) {
        System.out.println("\n" + String.format(Locale.ROOT, format, values));
    }
}
