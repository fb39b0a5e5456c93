package dev.orrery.model.schedule;

import dev.orrery.model.config.Config;
import dev.orrery.model.config.DataFiles;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Quantities;
import dev.orrery.model.quantity.Units;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The software that runs a machine's collectives: its usual algorithm, and the constants that differ from NCCL's. */
public record Library(String algorithm, Map<Constant, Double> constants, String astraYaml) {
    /** What a constant measures. */
    public enum Unit {
        SECONDS,
        BYTES_PER_SECOND,
        /** Above 0 and at most 1. */
        SHARE,
        /** 1 for true and 0 for false. It is stated, and never fitted. */
        FLAG
    }

    /** The constants of the NCCL algorithms. docs/hardware/collectives.md says what each means. */
    public enum Constant {
        LAUNCH(Unit.SECONDS),
        STEP(Unit.SECONDS),
        EFFICIENCY(Unit.SHARE),
        COPY_RATE(Unit.BYTES_PER_SECOND),
        LL_EFFICIENCY(Unit.SHARE),
        LL128_SETUP(Unit.SECONDS),
        LL128_EFFICIENCY(Unit.SHARE),
        SIMPLE_SETUP(Unit.SECONDS),
        NVLS_SETUP(Unit.SECONDS),
        NVLS_EFFICIENCY(Unit.SHARE),
        P2P_SETUP(Unit.SECONDS),
        P2P_EFFICIENCY(Unit.SHARE),
        NETWORK_SETUP(Unit.SECONDS),
        NETWORK_STEP(Unit.SECONDS),
        NETWORK_POST(Unit.SECONDS),
        NETWORK_PEER(Unit.SECONDS),
        NETWORK_EFFICIENCY(Unit.SHARE),
        NETWORK_LL_EFFICIENCY(Unit.SHARE),
        NETWORK_P2P_EFFICIENCY(Unit.SHARE),
        TREE_EFFICIENCY(Unit.SHARE),
        NVLS_STEP(Unit.SECONDS),
        HOST_RATE(Unit.BYTES_PER_SECOND),
        NETWORK_LATENCY(Unit.SECONDS),
        LL128(Unit.FLAG),
        NETWORK_LL(Unit.FLAG),
        NETWORK_LL128(Unit.FLAG);

        private final Unit unit;

        Constant(Unit unit) {
            this.unit = unit;
        }

        public static Constant named(String key) {
            return Names.choose("constant", key, List.of(values()), Constant::key);
        }

        /** The name in a machine file. */
        public String key() {
            return Names.normalise(name()).replace('-', '_');
        }

        public Unit unit() {
            return unit;
        }

        /** A value as a machine file spells it. */
        public String format(double value) {
            return switch (unit) {
                case SECONDS -> Units.seconds(value);
                case BYTES_PER_SECOND -> Units.bytesPerSecond(value);
                case SHARE -> Units.number(value);
                case FLAG -> String.valueOf(value != 0);
            };
        }

        private double read(Config value) {
            return unit == Unit.FLAG ? (value.flag() ? 1 : 0) : value.<Double>as(this::quantity);
        }

        private double quantity(String text) {
            return checked(
                    switch (unit) {
                        case SECONDS -> Quantities.seconds(text);
                        case BYTES_PER_SECOND -> Quantities.bytesPerSecond(text);
                        case SHARE, FLAG -> Quantities.ratio(text);
                    });
        }

        private double checked(double value) {
            boolean sound = switch (unit) {
                case SECONDS, FLAG -> value >= 0;
                case BYTES_PER_SECOND -> value > 0;
                case SHARE -> value > 0 && value <= 1;
            };
            if (!sound || !Double.isFinite(value)) {
                String range = unit == Unit.SHARE ? "above 0 and at most 1" : "above zero";
                throw Problem.badInput("BAD_VALUE", key() + " must be " + range + ", not " + value + ".");
            }
            return value;
        }
    }

    private static final Config DEFAULTS = new DataFiles("defaults", "collective-defaults").config("common");

    private static final Map<Constant, Double> USUAL = read(DEFAULTS, "").constants();

    public Library {
        Map<Constant, Double> ordered = new EnumMap<>(Constant.class);
        ordered.putAll(constants);
        ordered.forEach(Constant::checked);
        constants = Collections.unmodifiableMap(ordered);
    }

    public Library(String algorithm, Map<Constant, Double> constants) {
        this(algorithm, constants, "");
    }

    /** The settings of the algorithm that follows ASTRA-sim. */
    public AstraSystem astra() {
        return AstraSystem.read(
                astraYaml.isBlank() ? Config.of(List.of()) : Config.read(InputFile.of("collectives.astra", astraYaml)));
    }

    /** Reads the {@code collectives} section of a machine file. */
    public static Library read(Config section, String usualAlgorithm) {
        section.allowing(Stream.concat(
                        Stream.of("algorithm", "astra", "transport"),
                        Stream.of(Constant.values()).map(Constant::key))
                .toArray(String[]::new));
        Map<Constant, Double> constants = new EnumMap<>(Constant.class);
        for (Constant constant : Constant.values()) {
            section.find(constant.key()).ifPresent(value -> constants.put(constant, constant.read(value)));
        }
        section.find("astra").ifPresent(AstraSystem::read);
        return new Library(
                section.find("algorithm").map(Config::text).orElse(usualAlgorithm),
                constants,
                section.find("astra").map(Config::toYaml).orElse(""));
    }

    public static Library read(dev.orrery.proto.translator.v1.Library message) {
        Map<Constant, Double> constants = new EnumMap<>(Constant.class);
        message.getConstantsMap().forEach((key, value) -> constants.put(Constant.named(key), value));
        return new Library(message.getAlgorithm(), constants, message.getAstraYaml());
    }

    public dev.orrery.proto.translator.v1.Library toMessage() {
        var message = dev.orrery.proto.translator.v1.Library.newBuilder()
                .setAlgorithm(algorithm)
                .setAstraYaml(astraYaml);
        constants.forEach((constant, value) -> message.putConstants(constant.key(), value));
        return message.build();
    }

    public Library with(Map<Constant, Double> changes) {
        Map<Constant, Double> merged = new EnumMap<>(Constant.class);
        merged.putAll(constants);
        merged.putAll(changes);
        return new Library(algorithm, merged, astraYaml);
    }

    public boolean has(Constant flag) {
        return get(flag) != 0;
    }

    public double get(Constant constant) {
        Double own = constants.get(constant);
        return own == null ? Objects.requireNonNull(USUAL.get(constant)) : own;
    }
}
