package dev.orrery.simulator.backend;

import dev.orrery.model.problem.Names;
import dev.orrery.simulator.network.NetworkModel;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The outside network simulators that the operator has named. */
public interface Backends {
    Backends NONE = new Backends() {
        @Override
        public Set<String> names() {
            return Set.of();
        }

        @Override
        public Connection open(String name) {
            throw new IllegalArgumentException(name);
        }
    };

    Set<String> names();

    /** Starts a call to one of those named. */
    Connection open(String name);

    /** The back end that a choice of network means, or none for a built-in model. Refuses an unknown name. */
    default Optional<String> chosenBy(String network) {
        List<String> all = Stream.concat(builtIn().stream(), names().stream()).toList();
        return Optional.of(network)
                .filter(name -> !name.isEmpty())
                .map(name -> Names.choose("network model", name, all, each -> each))
                .filter(name -> !builtIn().contains(name));
    }

    static List<String> builtIn() {
        return Stream.of(NetworkModel.values())
                .map(model -> Names.normalise(model.name()))
                .toList();
    }
}
