package dev.orrery.formats.kineto;

import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import java.io.IOException;
import java.io.Reader;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.regex.Pattern;

/**
 * Pulls values from JSON as the profiler writes it: with raw quotes, backslashes and control characters inside names,
 * which no library's parser accepts. It allocates only for text that it has not seen lately.
 */
final class LenientJson {
    private static final int LOOKAHEAD = 256;
    private static final int LONGEST_TEXT = 1 << 20;
    private static final int MOST_DIGITS = 64;
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d*)?([eE][+-]?\\d\\d?)?");

    private final Reader in;
    private final String file;
    private final Progress progress;
    private final char[] buffer = new char[1 << 16];
    private final String[] recent = new String[1 << 14];
    private final char[][] recentChars = new char[recent.length][];
    private final long deepest = Limit.NESTING.value();
    private char[] text = new char[1024];
    private int length;
    private int at;
    private int end;
    private long passed;
    private long line = 1;
    private long repairs;

    LenientJson(Reader in, String file, Progress progress) {
        this.in = in;
        this.file = file;
        this.progress = progress;
    }

    /** How many stray quotes and backslashes were taken as text. */
    long repairs() {
        return repairs;
    }

    /** The next character that is not blank. */
    char peek() throws IOException {
        int i = at;
        if (i + 1 < end) {
            // Nearly always, there is no blank or one.
            i += buffer[i] == ' ' ? 1 : 0;
            if (buffer[i] > ' ') {
                at = i;
                return buffer[i];
            }
        }
        return peekFurther();
    }

    private char peekFurther() throws IOException {
        while (true) {
            if (at == end) {
                need();
            }
            char[] chars = buffer;
            int i = at;
            for (int limit = end; i < limit && chars[i] <= ' '; i++) {
                line += chars[i] == '\n' ? 1 : 0;
            }
            at = i;
            if (i < end) {
                return chars[i];
            }
        }
    }

    /** Whether only blanks are left. */
    boolean ended() throws IOException {
        for (fillIfLow(); at < end; fillIfLow()) {
            at = afterBlanks(at);
            if (at < end) {
                return false;
            }
        }
        return true;
    }

    void expect(char wanted) throws IOException {
        if (peek() != wanted) {
            throw fault("expected " + wanted + " here");
        }
        at++;
    }

    /** Whether an object or a list has another member; if not, passes its closing bracket. */
    boolean more(char close) throws IOException {
        char c = peek();
        if (c == ',') {
            at++;
            c = peek();
        }
        at += c == close ? 1 : 0;
        return c != close;
    }

    String key() throws IOException {
        quoted(true);
        expect(':');
        return shared();
    }

    /** A string, or the spelling of a number; empty for null, a list or an object. */
    String string() throws IOException {
        char c = peek();
        if (c == '{' || c == '[' || c == 'n') {
            skip();
            return "";
        }
        scalar(c, true);
        return shared();
    }

    /** A whole number, quoted or not and perhaps ending in {@code .0}, or the stand-in for anything else. */
    long whole(long otherwise) throws IOException {
        char c = peek();
        if (c == '{' || c == '[') {
            skip();
            return otherwise;
        }
        scalar(c, true);
        length -= length > 2 && text[length - 2] == '.' && text[length - 1] == '0' ? 2 : 0;
        long value = length == 0 || length > 18 ? -1 : 0;
        for (int i = 0; i < length && value >= 0; i++) {
            value = text[i] >= '0' && text[i] <= '9' ? 10 * value + (text[i] - '0') : -1;
        }
        return value < 0 ? otherwise : value;
    }

    /** Microseconds as exact nanoseconds: a double cannot hold those since 1970. */
    long nanos() throws IOException {
        scalar(peek(), true);
        long value = 0;
        int i = 0;
        for (; i < length && text[i] >= '0' && text[i] <= '9' && i < 16; i++) {
            value = 10 * value + (text[i] - '0');
        }
        boolean plain = i > 0 && value < Long.MAX_VALUE / 2000 && (i == length || text[i] == '.');
        i += i < length && text[i] == '.' ? 1 : 0;
        for (int place = 0; place < 3; place++) {
            boolean digit = i < length && text[i] >= '0' && text[i] <= '9';
            value = 10 * value + (digit ? text[i++] - '0' : 0);
        }
        return plain && i == length ? value : unusualNanos();
    }

    void skip() throws IOException {
        skip(0);
    }

    Problem fault(String what) {
        return Problem.badInput(
                "BAD_TRACE",
                file + ":" + line + ": " + what + " (offset " + (passed + at) + "). Copy or export the trace again.");
    }

    private long unusualNanos() {
        String number = new String(text, 0, Math.min(length, MOST_DIGITS));
        if (!NUMBER.matcher(number).matches() || Math.abs(Double.parseDouble(number)) > 4e15) {
            throw fault("\"" + number + "\" is not a time in microseconds");
        }
        return new BigDecimal(number)
                .movePointRight(3)
                .setScale(0, RoundingMode.HALF_UP)
                .longValue();
    }

    private void skip(int depth) throws IOException {
        char c = peek();
        if (c != '{' && c != '[') {
            scalar(c, false);
            return;
        }
        if (depth > deepest) {
            throw Limit.NESTING.exceededBy(file + ":" + line);
        }
        at++;
        while (more(c == '{' ? '}' : ']')) {
            if (c == '{') {
                quoted(false);
                expect(':');
            }
            skip(depth + 1);
        }
    }

    private void scalar(char first, boolean keep) throws IOException {
        if (first == '"') {
            quoted(keep);
            return;
        }
        fillIfLow();
        int from = at;
        int limit = Math.min(end, at + MOST_DIGITS);
        int i = from;
        for (char c; i < limit && (c = buffer[i]) > ' ' && c != ',' && c != '}' && c != ']' && c != '"'; ) {
            i++;
        }
        if (i == from) {
            throw fault("expected a value here");
        }
        at = i;
        length = 0;
        keep(keep, from, i);
    }

    private void quoted(boolean keep) throws IOException {
        expect('"');
        length = 0;
        while (true) {
            int i = quoteOrBackslash();
            keep(keep, at, i);
            at = i;
            if (i == end) {
                need();
                continue;
            }
            fillIfLow();
            if (buffer[at++] == '\\') {
                escape();
            } else if (closes()) {
                return;
            } else {
                repairs++;
                append('"');
            }
        }
    }

    private int quoteOrBackslash() {
        char[] chars = buffer;
        int limit = end;
        for (int i = at; i < limit; i++) {
            if (chars[i] == '"' || chars[i] == '\\') {
                return i;
            }
        }
        return limit;
    }

    /** A quote ends its string only if what follows can follow a string. */
    private boolean closes() {
        int next = afterBlanks(at);
        if (next == end) {
            return true;
        }
        char c = buffer[next];
        if (c == ':') {
            return true;
        }
        if (c != ',' && c != '}' && c != ']') {
            return false;
        }
        int second = afterBlanks(next + 1);
        return second == end
                || (c == ',' && buffer[second] == '"')
                || (c == ',' ? "\"[]{}-0123456789tfn" : ",]}").indexOf(buffer[second]) >= 0;
    }

    private int afterBlanks(int from) {
        int i = from;
        while (i < end && buffer[i] <= ' ') {
            i++;
        }
        return i;
    }

    private void escape() {
        int known = at == end ? -1 : "\"\\/bfnrt".indexOf(buffer[at]);
        if (known > 0 || (known == 0 && !keyFollows(at + 1))) {
            append("\"\\/\b\f\n\r\t".charAt(known));
            at++;
        } else if (end - at > 4 && new String(buffer, at, 5).matches("u\\p{XDigit}{4}")) {
            append((char) Integer.parseInt(new String(buffer, at + 1, 4), 16));
            at += 5;
        } else {
            repairs++;
            append('\\');
        }
    }

    /** In valid JSON an escaped quote is never followed by a comma, a bare quote and a letter. */
    private boolean keyFollows(int from) {
        int quote = afterBlanks(Math.min(end, from + 1));
        return quote + 1 < end && buffer[from] == ',' && buffer[quote] == '"' && Character.isLetter(buffer[quote + 1]);
    }

    private void keep(boolean wanted, int from, int to) {
        if (wanted && makeRoom(to - from)) {
            System.arraycopy(buffer, from, text, length, to - from);
            length += to - from;
        }
    }

    private void append(char c) {
        if (makeRoom(1)) {
            text[length++] = c;
        }
    }

    private boolean makeRoom(int count) {
        if (length + count > text.length && length < LONGEST_TEXT) {
            text = Arrays.copyOf(text, 2 * (length + count));
        }
        return length + count <= text.length;
    }

    private String shared() {
        int hash = length;
        for (int i = 0, stride = 1 + length / 24; i < length; i += stride) {
            hash = 31 * hash + text[i];
        }
        int slot = (hash ^ hash >>> 14) & (recent.length - 1);
        char[] known = recentChars[slot];
        if (known != null && Arrays.equals(known, 0, known.length, text, 0, length)) {
            return recent[slot];
        }
        String fresh = new String(text, 0, length).intern();
        if (length <= 4096) {
            recentChars[slot] = Arrays.copyOf(text, length);
            recent[slot] = fresh;
        }
        return fresh;
    }

    private void need() throws IOException {
        fillIfLow();
        if (at == end) {
            throw fault("the file is cut short");
        }
    }

    private void fillIfLow() throws IOException {
        if (end - at < LOOKAHEAD) {
            refill();
        }
    }

    private void refill() throws IOException {
        System.arraycopy(buffer, at, buffer, 0, end - at);
        passed += at;
        end -= at;
        at = 0;
        for (int read; end < LOOKAHEAD && (read = in.read(buffer, end, buffer.length - end)) > 0; ) {
            end += read;
        }
        progress.report("reading traces", passed, 0);
    }
}
