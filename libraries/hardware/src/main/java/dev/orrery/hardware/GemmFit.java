package dev.orrery.hardware;

import dev.orrery.model.config.Config;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.quantity.Quantities;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The constants of {@link GemmModel} that are fitted to one chip's measurements.
 *
 * @param smallTileCost how much slower a 128 x 128 tile is, since it loads more for each product
 * @param smallTilePower how that cost grows with the loads of yet smaller tiles
 * @param lastWaveLoss the share of a last wave's idle SMs that is lost, and not won back by clocks or load balancing
 * @param rampBytes a tile's start and end, as extra bytes along k
 * @param memoryEfficiency the share of the memory's peak that a GEMM reaches
 * @param rereadCost the extra cost, in bytes, of a byte that a later wave reads again after losing it from L2
 * @param fillSeconds from the launch to the first product, and from the last to the end
 * @param splitSeconds the time of the pass that adds the parts of a split k
 * @param choosiness how strongly the library prefers the faster of two tiles
 * @param pairedCtas whether CTAs run in pairs, as from Hopper on
 * @param misalignment what is known of the cost of rows that are no multiple of 16 bytes long
 * @param grouped the cost of a grouped GEMM whose rows are sorted
 * @param indexed that of one that finds them by an index
 * @param types the costs of those narrow types that were timed
 */
record GemmFit(
        double smallTileCost,
        double smallTilePower,
        double lastWaveLoss,
        double rampBytes,
        double memoryEfficiency,
        double rereadCost,
        double fillSeconds,
        double splitSeconds,
        double choosiness,
        boolean pairedCtas,
        Misalignment misalignment,
        Surcharge grouped,
        Surcharge indexed,
        Map<NumberType, Surcharge> types) {

    enum Misalignment {
        MEASURED,
        ASSUMED,
        UNKNOWN
    }

    static GemmFit read(Config fit) {
        fit.allowing(
                "small_tile_cost",
                "small_tile_power",
                "last_wave_loss",
                "ramp",
                "memory_efficiency",
                "reread_cost",
                "fill",
                "split",
                "choosiness",
                "paired_ctas",
                "misalignment",
                "grouped",
                "indexed",
                "types");
        Map<NumberType, Surcharge> types = new EnumMap<>(NumberType.class);
        for (String type : fit.section("types").keys()) {
            types.put(NumberType.named(type), Surcharge.read(fit.get("types").get(type)));
        }
        return new GemmFit(
                fit.get("small_tile_cost").as(Quantities::ratio),
                fit.get("small_tile_power").positive(Quantities::ratio),
                fit.get("last_wave_loss").as(Quantities::ratio),
                fit.get("ramp").as(Quantities::bytes),
                fit.get("memory_efficiency").share(),
                fit.get("reread_cost").as(Quantities::ratio),
                fit.get("fill").seconds(),
                fit.get("split").seconds(),
                fit.get("choosiness").as(Quantities::ratio),
                fit.find("paired_ctas").map(Config::flag).orElse(false),
                fit.find("misalignment")
                        .map(name -> name.choice("misalignment", List.of(Misalignment.values()), Enum::name))
                        .orElse(Misalignment.ASSUMED),
                fit.find("grouped").map(Surcharge::read).orElse(Surcharge.NONE),
                fit.find("indexed").map(Surcharge::read).orElse(Surcharge.NONE),
                types);
    }

    /** The type whose costs stand for another's: itself if it was timed, or else the one that it is multiplied as. */
    NumberType timedAs(NumberType type) {
        NumberType plain = type.arithmetic() == NumberType.FP4 ? NumberType.NVFP4 : type.arithmetic();
        return types.containsKey(type) ? type : types.containsKey(plain) ? plain : NumberType.FP16;
    }
}
