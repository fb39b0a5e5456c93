package dev.orrery.graph.hlo;

import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Names;
import dev.orrery.model.quantity.Quantities;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The user's values for what a dump lacks: {@code trips.NAME}, {@code cost.NAME} and {@code ranks}. */
final class HloSettings {
    private static final Pattern NAMED =
            Pattern.compile("(?is)((?:trips|cost)\\.)([^=]+?)((?:\\.(?:seconds|flops|bytes))?=.*)");

    private final Config root;
    private final Section trips;
    private final Section costs;

    HloSettings(Config settings) {
        root = settings.allowing("trips", "cost", "ranks");
        trips = new Section(settings.section("trips"), "loop or conditional");
        costs = new Section(settings.section("cost"), "computation or custom call target");
    }

    /** Parses settings so that the dots of a name such as {@code while.3} stay in it. */
    static Config parse(List<String> settings) {
        List<String> escaped = new ArrayList<>();
        for (String setting : settings) {
            Matcher named = NAMED.matcher(setting);
            escaped.add(
                    named.matches() ? named.group(1) + named.group(2).replace(".", "\\.") + named.group(3) : setting);
        }
        return Config.of(escaped);
    }

    Optional<Config> ranks() {
        return root.find("ranks");
    }

    Optional<Long> trips(Op loop) {
        return trips.find(loop.name).map(value -> value.whole(0, Long.MAX_VALUE));
    }

    /** The chance of each branch, from how often the user says that each is taken. */
    Optional<List<Double>> chances(Op conditional) {
        return trips.find(conditional.name).map(value -> {
            List<Double> shares =
                    value.items().stream().map(HloSettings::amount).toList();
            double sum = shares.stream().mapToDouble(Double::doubleValue).sum();
            if (shares.size() != conditional.branches().size() || sum == 0) {
                throw value.problem("give a list of how often each of the "
                        + conditional.branches().size() + " branches is taken, such as [9, 1].");
            }
            return shares.stream().map(share -> share / sum).toList();
        });
    }

    /** Applies the value given for the op's name, or else for its kind, and says whether there was one. */
    boolean applyCost(Op op, Set<String> unpricedKinds, Instruction.Builder kernel) {
        List<Config> given = Stream.concat(Stream.of(op.name, op.target()), unpricedKinds.stream())
                .filter(name -> !name.isEmpty())
                .flatMap(name -> costs.find(name).stream())
                .toList();
        if (given.isEmpty()) {
            return false;
        }
        Config value = given.get(0);
        if (value.isMapping()) {
            value.allowing("seconds", "flops", "bytes");
            value.find("flops").ifPresent(flops -> kernel.flops(amount(flops)).shape(null));
            value.find("bytes")
                    .ifPresent(
                            bytes -> kernel.bytesIn(bytes.as(Quantities::bytes)).bytesOut(0));
        }
        (value.isMapping() ? value.find("seconds") : Optional.of(value)).ifPresent(time -> {
            kernel.seconds(time.seconds());
            if (time.seconds() == 0) {
                // No recorded time would send it to the roofline.
                kernel.opcode(Opcode.NULL)
                        .flops(0)
                        .transcendentals(0)
                        .bytesIn(0)
                        .bytesOut(0);
            }
        });
        return true;
    }

    /** Refuses a value for a name that the program does not run. */
    void checkAllUsed() {
        trips.checkAllUsed();
        costs.checkAllUsed();
    }

    private static double amount(Config value) {
        if (value.number() < 0) {
            throw value.problem("\"" + value.text() + "\" is below zero.");
        }
        return value.number();
    }

    private static final class Section {
        private final Config values;
        private final String what;
        private final Set<String> asked = new LinkedHashSet<>();

        Section(Config values, String what) {
            this.values = values;
            this.what = what;
        }

        Optional<Config> find(String name) {
            asked.add(name);
            return values.find(name);
        }

        void checkAllUsed() {
            Set<String> used = asked.stream().map(Names::normalise).collect(Collectors.toSet());
            for (String key : values.keys()) {
                if (!used.contains(Names.normalise(key))) {
                    throw Names.unknown(what, key, List.copyOf(asked)).at(values.place());
                }
            }
        }
    }
}
