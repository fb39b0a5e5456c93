package dev.orrery.graph.script;

import dev.orrery.graph.format.Draft;
import dev.orrery.graph.format.Importer;
import dev.orrery.graph.format.RankPrograms;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Expression;
import dev.orrery.model.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Node scripts in the manner of PGENESIS. docs/workloads/scripts.md gives the language. */
public final class ScriptImporter implements Importer {
    private static final Pattern SIGNATURE = Pattern.compile("(?im)^script\\h*:|\\A\\s*\\{(?s:.*)\"script\"\\s*:");

    @Override
    public String name() {
        return "node script";
    }

    @Override
    public boolean recognises(InputFile file) {
        return SIGNATURE.matcher(file.headText(1 << 18)).find();
    }

    @Override
    public Workload read(List<InputFile> files, Config settings, Progress progress) {
        InputFile file = only(files);
        Config script = Config.read(file)
                .allowing("nodes", "zones", "let", "messages", "populations", "connections", "procedures", "script");
        Config definitions = settings.allowing("ranks", "script")
                .section("script")
                .allowing(Stream.concat(script.section("let").keys().stream(), Stream.of("seed"))
                        .toArray(String[]::new))
                .over(script.section("let"));
        int total = settings.find("ranks")
                .or(() -> script.find("nodes"))
                .map(count -> count.countWithin(Limit.RANKS))
                .orElse(0);
        Zones zones = new Zones(script, total, definitions);
        long seed = (long) zones.from(0)
                .variables()
                .getOrDefault("seed", new Expression.Value(0, 0))
                .number();
        List<StatementWriter.Message> spikes = connect(script, zones, seed, progress);
        List<List<StatementWriter.Message>> messages = messages(script, zones, progress);
        for (StatementWriter.Message message : spikes) {
            messages.get(message.from()).add(message);
            messages.get(message.to()).add(message);
        }
        Warnings warnings = new Warnings();
        boolean steps = false;
        Draft whole = new Draft(file.name());
        List<Draft> drafts = IntStream.range(0, zones.total())
                .mapToObj(rank -> whole.inner("node " + zones.nameOf(rank)))
                .toList();
        for (int rank = 0; rank < zones.total(); rank++) {

            List<Statement> statements = new Resolver(zones, script.section("procedures"), rank, progress)
                    .resolve(script.get("script"), seed);
            if (Dispatcher.isNeededBy(statements)) {
                statements = Dispatcher.settle(statements, progress);
                warnings.add(
                        "Which call finishes first, and which node is free, was settled from the script's computations alone. Slow messages, barriers or unlike nodes may make another order faster.");
            }
            steps |= StatementWriter.steps(statements);
            new StatementWriter(zones, rank, messages.get(rank), drafts.get(rank), progress).runScript(statements);
            for (int target : StatementWriter.calledBy(statements).distinct().toArray()) {
                new StatementWriter(zones, target, messages.get(target), drafts.get(target), progress)
                        .serve(rank, statements);
            }
        }
        RankPrograms programs = new RankPrograms();
        for (int rank = 0; rank < zones.total(); rank++) {
            programs.add(drafts.get(rank).build(1), rank);
        }
        if (!steps && messages.stream().anyMatch(own -> !own.isEmpty())) {
            warnings.add(
                    "The script declares messages, but no node runs a step, so none is sent. Add the statement step.");
        }
        return programs.toWorkload(file.baseName(), zones.total(), warnings, Map.of());
    }

    /** The messages that connections make. Every node learns its NAME.cells and NAME.synapses of each population. */
    private static List<StatementWriter.Message> connect(Config script, Zones zones, long seed, Progress progress) {
        Config declared = script.section("populations");
        List<Population> populations = declared.keys().stream()
                .map(name -> new Population(name, declared.get(name), zones))
                .toList();
        List<Connection> connections = script.find("connections").map(Config::items).orElse(List.of()).stream()
                .map(each -> new Connection(each, populations))
                .toList();
        SplittableRandom seeds = new SplittableRandom(seed);
        List<StatementWriter.Message> messages = new ArrayList<>();
        for (Population population : populations) {
            long[] cells = new long[zones.total()];
            long[] synapses = new long[zones.total()];
            for (int cell = 0; cell < population.count; cell++) {
                progress.report("placing cells", cell, population.count);
                cells[population.rankOf(population.placeOf(cell))]++;
            }
            connections.stream()
                    .filter(connection -> connection.to.equals(population))
                    .forEach(connection -> messages.addAll(connection.make(seeds.nextLong(), synapses, progress)));
            for (int rank = 0; rank < cells.length; rank++) {
                zones.from(rank)
                        .variables()
                        .put(population.name + ".cells", new Expression.Value((double) cells[rank], 0));
                zones.from(rank)
                        .variables()
                        .put(population.name + ".synapses", new Expression.Value((double) synapses[rank], 0));
            }
        }
        return messages;
    }

    /** For each rank, the messages that it sends or receives. One to itself stays in memory and costs nothing. */
    private static List<List<StatementWriter.Message>> messages(Config script, Zones zones, Progress progress) {
        List<List<StatementWriter.Message>> byRank = Stream.<List<StatementWriter.Message>>generate(ArrayList::new)
                .limit(zones.total())
                .toList();
        long count = 0;
        for (Config declared : script.find("messages").map(Config::items).orElse(List.of())) {
            String name = declared.allowing("name", "from", "to", "bytes", "if")
                    .find("name")
                    .map(Config::text)
                    .orElse("message");
            for (int rank = 0; rank < zones.total(); rank++) {
                progress.report("declaring messages", rank, zones.total());
                int from = rank;
                Zones.Viewpoint view = zones.from(from);
                boolean sends = declared.find("from")
                        .map(address -> zones.includes(address, from))
                        .orElse(true);
                if (sends && declared.find("if").map(view::amount).orElse(1.0) != 0) {
                    double bytes = view.amount(declared.get("bytes"));
                    int[] targets = IntStream.of(zones.resolve(declared.get("to"), from))
                            .filter(to -> to != from)
                            .toArray();
                    count += 2L * targets.length;
                    Limit.INSTRUCTIONS.check(count, declared.place());
                    for (int to : targets) {
                        StatementWriter.Message message = new StatementWriter.Message(name, from, to, bytes);
                        byRank.get(from).add(message);
                        byRank.get(to).add(message);
                    }
                }
            }
        }
        return byRank;
    }
}
