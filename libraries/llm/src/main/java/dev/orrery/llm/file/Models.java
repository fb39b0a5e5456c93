package dev.orrery.llm.file;

import dev.orrery.model.config.Config;
import dev.orrery.model.config.DataFiles;
import dev.orrery.model.problem.Names;
import dev.orrery.proto.graph.v1.FindModelResponse;
import java.util.List;
import java.util.Optional;

/** The models that have names. Each is a training file that ships as data. */
public final class Models {
    private static final DataFiles FILES = new DataFiles("model", "models");

    private Models() {}

    public static List<String> names() {
        return FILES.names();
    }

    /** The model of a name, with any hyphens, or of an alias. */
    public static Optional<String> find(String name) {
        String wanted = Names.normalise(name).replace("-", "");
        return names().stream()
                .filter(known -> known.replace("-", "").equals(wanted))
                .findFirst()
                .or(() -> names().stream()
                        .filter(known -> known.startsWith(wanted))
                        .filter(known -> FILES.config(known)
                                .find("alias")
                                .filter(alias -> alias.text().equals(wanted))
                                .isPresent())
                        .findFirst());
    }

    public static Config config(String name) {
        return FILES.inherit(FILES.config(name)).without("alias").with(List.of("model.name=" + name));
    }

    /** The answer to a client, which knows no models of its own. */
    public static FindModelResponse lookUp(String name) {
        return FindModelResponse.newBuilder()
                .setModel(find(name).orElse(""))
                .addAllKnownModels(names())
                .build();
    }
}
