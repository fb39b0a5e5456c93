package dev.orrery.graph.script;

import dev.orrery.graph.script.Zones.Viewpoint;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Progress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Reads a script as one node runs it. */
final class Resolver {
    private static final List<String> VERBS =
            List.of("compute", "loop", "if", "on", "barrier", "barrierall", "step", "call", "waiton");

    private final Zones zones;
    private final Config procedures;
    private final int caller;
    private final Progress progress;
    private final Set<String> handles = new TreeSet<>(Set.of("all"));
    private final long deepest = Limit.NESTING.value() / 2;
    private final long most = Limit.INSTRUCTIONS.value();
    private long count;
    private int sites;

    /** Where statements run, and whether for another node. */
    private record Place(int rank, boolean called, int depth) {
        Place deeper() {
            return new Place(rank, called, depth + 1);
        }
    }

    Resolver(Zones zones, Config procedures, int caller, Progress progress) {
        this.progress = progress;
        this.zones = zones;
        this.procedures = procedures;
        this.caller = caller;
    }

    List<Statement> resolve(Config script) {
        return block(script, new Place(caller, false, 0));
    }

    private List<Statement> block(Config block, Place place) {
        if (place.depth > deepest) {
            throw block.problem(
                    "statements nest over " + deepest + " deep here. A procedure may not call itself without end.");
        }
        List<Statement> statements = new ArrayList<>();
        for (Config item : block.items()) {
            progress.report("expanding the script", caller, zones.total());
            if (++count > most) {
                throw Limit.INSTRUCTIONS.exceededBy(item.place());
            }
            statements.addAll(item.isMapping() ? compound(item, place) : word(item, place));
        }
        return statements;
    }

    private List<Statement> word(Config item, Place place) {
        List<String> known = Stream.concat(Stream.of("step", "barrier", "barrierall"), procedures.keys().stream())
                .toList();
        String word = item.choice("statement", known, name -> name);
        return switch (word) {
            case "step" -> List.of(new Statement.Step());
            case "barrier", "barrierall" -> List.of(new Statement.Barrier(-1, word.endsWith("all")));
            default -> block(procedures.get(word), place.deeper());
        };
    }

    private List<Statement> compound(Config item, Place place) {
        Viewpoint view = zones.from(place.rank);
        String verb = item.keys().stream()
                .filter(VERBS::contains)
                .findFirst()
                .orElseThrow(() -> Names.unknown(
                                "statement", item.keys().stream().findFirst().orElse(""), VERBS)
                        .at(item.place()));
        Config value = item.get(verb);
        switch (verb) {
            case "compute" -> {
                String name = item.allowing("compute", "name")
                        .find("name")
                        .map(Config::text)
                        .orElse("compute");
                return List.of(
                        value.isMapping()
                                ? new Statement.Compute(
                                        name,
                                        0,
                                        view.amount(value.allowing("flops", "bytes"), "flops"),
                                        view.amount(value, "bytes"))
                                : new Statement.Compute(name, view.seconds(value), 0, 0));
            }
            case "loop" -> {
                long trips = view.whole(value, 0, 1L << 53);
                List<Statement> body = block(item.allowing("loop", "do").get("do"), place.deeper());
                return trips == 0 || body.isEmpty() ? List.of() : List.of(new Statement.Loop(trips, body));
            }
            case "if", "on" -> {
                Config body = item.allowing(verb, "do", "else").get("do");
                boolean holds = verb.equals("if") ? view.amount(value) != 0 : zones.includes(value, place.rank);
                return (holds ? Optional.of(body) : item.find("else"))
                        .map(chosen -> block(chosen, place.deeper()))
                        .orElse(List.of());
            }
            case "barrier", "barrierall" -> {
                item.allowing(verb);
                return List.of(new Statement.Barrier(view.whole(value, 0, Integer.MAX_VALUE), verb.endsWith("all")));
            }
            case "step" -> {
                item.allowing(verb);
                long steps = view.whole(value, 0, 1L << 53);
                return steps == 0 ? List.of() : List.of(new Statement.Loop(steps, List.of(new Statement.Step())));
            }
            default -> {
                if (place.called) {
                    throw item.problem(
                            "a called node cannot itself use " + verb + ". Move this into the node's own script.");
                }
                if (verb.equals("call")) {
                    return List.of(call(item, place));
                }
                String handle = item.allowing(verb).get(verb).choice("handle", handles, name -> name);
                return List.of(new Statement.WaitOn(handle.equals("all") ? "" : handle));
            }
        }
    }

    private Statement call(Config item, Place place) {
        Config body = item.allowing("call", "at", "async", "bytes", "reply").get("call");
        Map<Integer, List<Statement>> bodies = new LinkedHashMap<>();
        for (int target : zones.resolve(item.get("at"), caller)) {
            bodies.put(target, block(body, new Place(target, true, place.depth + 1)));
        }
        String async =
                item.find("async").map(Config::text).map(Names::normalise).orElse("false");
        String handle = async.matches("true|false|yes|no|on|off") ? "" : async;
        if (!handle.isEmpty()) {
            handles.add(handle);
        }
        Viewpoint view = zones.from(caller);
        String name = body.isList() || body.isMapping() ? "call" : "call " + body.text();
        return new Statement.Call(
                name,
                sites++,
                !async.matches("false|no|off"),
                handle,
                view.amount(item, "bytes"),
                view.amount(item, "reply"),
                bodies);
    }
}
