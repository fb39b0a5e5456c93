package dev.orrery.graph.script;

import dev.orrery.graph.format.Draft;
import dev.orrery.graph.format.Importer;
import dev.orrery.graph.format.RankPrograms;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Node scripts in the manner of PGENESIS. docs/scripts.md gives the language. */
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
        Config script = Config.read(file).allowing("nodes", "zones", "let", "messages", "procedures", "script");
        Config definitions = settings.allowing("ranks", "script")
                .section("script")
                .allowing(script.section("let").keys().toArray(String[]::new))
                .over(script.section("let"));
        int total = settings.find("ranks")
                .or(() -> script.find("nodes"))
                .map(count -> count.countWithin(Limit.RANKS))
                .orElse(0);
        Zones zones = new Zones(script, total, definitions);
        List<List<Strand.Message>> messages = messages(script, zones, progress);
        boolean steps = false;
        Draft whole = new Draft(file.name());
        List<Draft> drafts = IntStream.range(0, zones.total())
                .mapToObj(rank -> whole.inner("node " + zones.nameOf(rank)))
                .toList();
        for (int rank = 0; rank < zones.total(); rank++) {

            List<Statement> statements =
                    new Resolver(zones, script.section("procedures"), rank, progress).resolve(script.get("script"));
            steps |= Strand.steps(statements);
            new Strand(zones, rank, messages.get(rank), drafts.get(rank), progress).runScript(statements);
            for (int target : Strand.calledBy(statements).distinct().toArray()) {
                new Strand(zones, target, messages.get(target), drafts.get(target), progress).serve(rank, statements);
            }
        }
        RankPrograms programs = new RankPrograms();
        for (int rank = 0; rank < zones.total(); rank++) {
            programs.add(drafts.get(rank).build(1), rank);
        }
        Warnings warnings = new Warnings();
        if (!steps && messages.stream().anyMatch(own -> !own.isEmpty())) {
            warnings.add(
                    "The script declares messages, but no node runs a step, so none is sent. Add the statement step.");
        }
        return programs.toWorkload(file.baseName(), zones.total(), warnings, Map.of());
    }

    /** For each rank, the messages that it sends or receives. One to itself stays in memory and costs nothing. */
    private static List<List<Strand.Message>> messages(Config script, Zones zones, Progress progress) {
        List<List<Strand.Message>> byRank = Stream.<List<Strand.Message>>generate(ArrayList::new)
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
                        Strand.Message message = new Strand.Message(name, from, to, bytes);
                        byRank.get(from).add(message);
                        byRank.get(to).add(message);
                    }
                }
            }
        }
        return byRank;
    }
}
