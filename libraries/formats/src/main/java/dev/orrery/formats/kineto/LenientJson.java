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
    private static final Pattern UNICODE_ESCAPE = Pattern.compile("u\\p{XDigit}{4}");

    private final Reader in;
    private final String file;
    private final Progress progress;
    /** Larger than a BufferedReader's, which then copies nothing. */
    private final char[] buffer = new char[(1 << 16) + LOOKAHEAD];

    private final String[] recent = new String[1 << 14];
    private final char[][] recentChars = new char[recent.length][];
    private final long deepest = Limit.NESTING.value();
    private char[] text = new char[1024];

    /** The last scalar: in the buffer if it could be left there, and else in the text. */
    private char[] token = text;

    private int first;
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
        String key = shared();
        expect(':');
        return key;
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
        char[] chars = token;
        int last = first + length;
        last -= length > 2 && chars[last - 2] == '.' && chars[last - 1] == '0' ? 2 : 0;
        long value = last == first || last - first > 18 ? -1 : 0;
        for (int i = first; i < last && value >= 0; i++) {
            value = isDigit(chars[i]) ? 10 * value + (chars[i] - '0') : -1;
        }
        return value < 0 ? otherwise : value;
    }

    /** Microseconds as exact nanoseconds: a double cannot hold those since 1970. */
    long nanos() throws IOException {
        scalar(peek(), true);
        char[] chars = token;
        int last = first + length;
        long value = 0;
        int i = first;
        for (int limit = Math.min(last, first + 16); i < limit && isDigit(chars[i]); i++) {
            value = 10 * value + (chars[i] - '0');
        }
        boolean plain = i > first && value < Long.MAX_VALUE / 2000 && (i == last || chars[i] == '.');
        i += i < last && chars[i] == '.' ? 1 : 0;
        for (int place = 0; place < 3; place++) {
            value = 10 * value + (i < last && isDigit(chars[i]) ? chars[i++] - '0' : 0);
        }
        return plain && i == last ? value : unusualNanos();
    }

    void skip() throws IOException {
        skip(0);
    }

    /** Passes the remaining members of the object that is being read, and its closing brace. */
    void skipMembers() throws IOException {
        skipMembers('}', 0);
    }

    Problem fault(String what) {
        return Problem.badInput(
                "BAD_TRACE",
                file + ":" + line + ": " + what + " (offset " + (passed + at) + "). Copy or export the trace again.");
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    private long unusualNanos() {
        String number = new String(token, first, Math.min(length, MOST_DIGITS));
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
        skipMembers(c == '{' ? '}' : ']', depth);
    }

    private void skipMembers(char close, int depth) throws IOException {
        while (more(close)) {
            if (close == '}') {
                quoted(false);
                expect(':');
            }
            skip(depth + 1);
        }
    }

    private void scalar(char next, boolean keep) throws IOException {
        if (next == '"') {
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
        leaveInBuffer(from, i);
    }

    private void leaveInBuffer(int from, int to) {
        token = buffer;
        first = from;
        length = to - from;
    }

    private void quoted(boolean keep) throws IOException {
        expect('"');
        int from = at;
        int stop = quoteOrBackslash();
        if (end - stop >= LOOKAHEAD && buffer[stop] == '"') {
            at = stop + 1;
            if (buffer[at] == ':' || closes()) {
                leaveInBuffer(from, stop);
                return;
            }
            at = from;
        }
        copyQuoted(keep);
        token = text;
        first = 0;
    }

    /** Reads a string that has escapes or stray quotes, or that runs past the buffer. */
    private void copyQuoted(boolean keep) throws IOException {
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
        } else if (end - at > 4
                && UNICODE_ESCAPE.matcher(new String(buffer, at, 5)).matches()) {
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
        char[] chars = token;
        int hash = length;
        for (int i = first, last = first + length, stride = 1 + length / 24; i < last; i += stride) {
            hash = 31 * hash + chars[i];
        }
        int slot = (hash ^ hash >>> 14) & (recent.length - 1);
        char[] known = recentChars[slot];
        if (known != null && isToken(known)) {
            return recent[slot];
        }
        String fresh = new String(chars, first, length).intern();
        if (length <= 4096) {
            recentChars[slot] = Arrays.copyOfRange(chars, first, first + length);
            recent[slot] = fresh;
        }
        return fresh;
    }

    /** Most tokens are keys, too short for the library's comparison to pay for its checks. */
    private boolean isToken(char[] known) {
        if (known.length != length || length > 16) {
            return Arrays.equals(known, 0, known.length, token, first, first + length);
        }
        int differences = 0;
        for (int i = 0; i < known.length; i++) {
            differences |= known[i] ^ token[first + i];
        }
        return differences == 0;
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
