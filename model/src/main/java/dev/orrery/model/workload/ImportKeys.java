package dev.orrery.model.workload;

import dev.orrery.model.training.TrainingInput;
import java.util.regex.Pattern;

/** Tells a workload's settings from a machine's, as one {@code --set} takes both. A format's own keys are listed here. */
public final class ImportKeys {
    private static final Pattern SETTING =
            Pattern.compile("(?is)\\s*(trips|cost|ranks|trace|chakra|mpi|charm|script)\\s*[.=].*");

    private ImportKeys() {}

    /** Whether a {@code KEY=VALUE} belongs to the workload. */
    public static boolean isSetting(String setting) {
        return SETTING.matcher(setting).matches() || TrainingInput.isSetting(setting);
    }
}
