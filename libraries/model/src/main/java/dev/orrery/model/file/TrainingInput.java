package dev.orrery.model.file;

import java.util.regex.Pattern;

/** Tells a training run from other workloads, which a client must do to know what to send. */
public final class TrainingInput {

    private static final int HEAD = 1 << 17;
    private static final Pattern SECTION =
            Pattern.compile("(?im)(^ {0,4}|\\A\\s*\\{\\s*)[\"']?(model|training|parallel)[\"']?[ \\t]*:");
    private static final Pattern JSON = Pattern.compile("\\s*+[{\\[]");
    private static final Pattern HUGGING_FACE = Pattern.compile("\"(model_type|architectures)\"\\s*:");

    private TrainingInput() {}

    public static boolean recognises(InputFile file) {
        String head = file.headText(HEAD);
        // A profiler's trace may have a "model" among its metadata, but it is never as short as a training file.
        boolean trace = head.contains("traceEvents")
                || (head.length() >= HEAD / 4 && JSON.matcher(head).lookingAt());
        return head.indexOf('\0') < 0 && ((!trace && SECTION.matcher(head).find()) || isHuggingFace(file));
    }

    public static boolean isHuggingFace(InputFile file) {
        String head = file.headText(HEAD);
        return head.stripLeading().startsWith("{") && HUGGING_FACE.matcher(head).find();
    }
}
