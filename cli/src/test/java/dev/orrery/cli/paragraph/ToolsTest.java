package dev.orrery.cli.paragraph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.cli.Orrery;
import dev.orrery.formats.paragraph.ParaGraphReader;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** ParaGraph's tools on inputs of our own, against closed forms. */
class ToolsTest {
    private static final String MODULE = """
            HloModule step, is_scheduled=true
            sum {
              a = f32[] parameter(0)
              b = f32[] parameter(1)
              ROOT c = f32[] add(a, b)
            }
            body {
              x = f32[1024,1024] parameter(0)
              product.1 = f32[1024,1024] dot(x, x), lhs_contracting_dims={1}, rhs_contracting_dims={0}
              minus.2 = f32[1024,1024] negate(product.1)
              ROOT total = f32[1024,1024] all-reduce(minus.2), replica_groups={}, to_apply=sum
            }
            test {
              y = f32[1024,1024] parameter(0)
              ROOT always = pred[] constant(true)
            }
            ENTRY main {
              z = f32[1024,1024] parameter(0)
              ROOT while.3 = f32[1024,1024] while(z), condition=test, body=body
            }
            """;

    @TempDir
    Path dir;

    private static Orrery tool(Object... words) {
        Orrery run = Orrery.run(
                Stream.concat(Stream.of("paragraph"), Stream.of(words)).toArray());
        assertThat(run.status()).as(run.err()).isZero();
        return run;
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(dir.resolve(name), text);
    }

    private Path ring() throws IOException {
        return write("ring.json", """
                {"collective": {"all-reduce": {"algorithm": "unidir-ring"}},
                \t"protocol": {"sendrecv": {"algorithm": "push"}}}""");
    }

    private static Map<String, Instruction> byName(Path graph) {
        return ParaGraphReader.read(InputFile.of(graph)).subroutines().stream()
                .flatMap(subroutine -> subroutine.instructions().stream())
                .collect(Collectors.toMap(Instruction::name, each -> each, (first, second) -> first));
    }

    @Test
    void aScriptRunsFromGeneratorToLog() throws IOException {
        Path small = dir.resolve("small.pb");
        Path wide = dir.resolve("wide.textproto");
        Path log = dir.resolve("log.csv");
        tool("allreduce", "-num_proc", 2, "--reduction_size=1073741824", "--time_delay", 0.5, "--output_graph", small);
        tool("graph_data_parallel_extender", "--input_graph", small, "--output_graph", wide, "--num_replicas=4");
        tool("graph_translator", "--input_graph", wide, "--translation_config", ring(), "--output_dir", dir);
        Path third = dir.resolve("wide.3.textproto");
        // 4 (N - 1) / N seconds at a buffer a second, with the last receive after the last computation.
        assertThat(tool("simulator", "--input_graph", third, "--log_file", log, "--estimate_net_gbit=8")
                        .out())
                .endsWith("Simulation is finished at simulation time 3.5\n");
        assertThat(Files.readAllLines(log))
                .startsWith("processor_id,instruction_name,opcode,ready,started,finished,clock,wall")
                .contains("3,allreduce,all-reduce,0.500000000000,0.500000000000,3.500000000000,3.000000000000,"
                        + "3.000000000000")
                .noneMatch(row -> row.contains("body_root"));
        Path flags = write("flags", "# all rows\n--skip_zeros\n--skip_zeros=no\n--log_file=" + log + "\n");
        tool("simulator", "--input_graph", third, "--flagfile", flags, "--old=1", "--undefok=old");
        assertThat(Files.readString(log)).contains("body_root");
        // Three reductions of a quarter buffer, whose two reads take a quarter of a second each.
        JsonNode priced = Orrery.json(
                "paragraph",
                "simulator",
                "--input_graph",
                third,
                "--estimate_net_gbit=8",
                "--roofline",
                "--estimate_mem_gibps=1");
        assertThat(priced.get("seconds").asDouble()).isCloseTo(5, within(1e-5));
    }

    @Test
    void refusalsLeaveNothingBehind() throws IOException {
        Path graph = dir.resolve("g.pb");
        Path out = Files.createDirectory(dir.resolve("out"));
        tool("stencil", 3, 2, 1, 2, 0, 1e-3, 800, 80, 8, 16, 1e-7, graph);
        Path torus = write("torus.json", "{collective: {all-reduce: {algorithm: torus-2d, dimension_widths: [2, 2]}}}");
        assertThat(Orrery.refusal("translate", graph, out.resolve("new"), "--translation", torus))
                .contains("processor 5, outside this grid of 4");
        String log = "--log_file=" + out.resolve("log.csv");
        assertThat(Orrery.refusal("paragraph", "simulator", "--input_graph", graph, log))
                .contains("not the graph of one processor");
        Orrery.json("translate", graph, dir.resolve("plain"), "--rank", 4);
        assertThat(dir.resolve("plain").toFile().list()).containsExactly("g.4.pb");
        String own = "--input_graph=" + dir.resolve("plain/g.4.pb");
        assertThat(Orrery.refusal("paragraph", "simulator", own, log)).contains("has not been lowered");
        assertThat(Orrery.refusal("paragraph", "simulator", own, "--estimate_net_gbit=0"))
                .contains("above 0");
        assertThat(Orrery.refusal("paragraph", "simulator", own, "--skip_zeros=maybe"))
                .contains("true or false");
        assertThat(Orrery.refusal("paragraph", "simulator", own, "--skip_zero")).contains("--skip_zeros");
        assertThat(Orrery.refusal("paragraph", "simulator", "--input_graph=absent.pb"))
                .contains("no such file");
        assertThat(Orrery.refusal("paragraph", "allreduce", "--num_proc=0", "--output_graph", out.resolve("a.pb")))
                .contains("number of processors is 0");
        assertThat(out).isEmptyDirectory();
    }

    @Test
    void graphCreateIsTheSameGenerator() {
        tool("stencil", "--", 3, 2, 2, 5, 0, 1e-6, 8000, 80, 8, 8, 0, dir.resolve("a.pb"));
        Orrery.json(
                "graph",
                "create",
                "stencil",
                dir.resolve("b.pb"),
                "--grid=3x2x2",
                "--iterations=5",
                "--face=8kB",
                "--edge=80B");
        assertThat(dir.resolve("b.pb")).hasSameBinaryContentAs(dir.resolve("a.pb"));
        assertThat(byName(dir.resolve("a.pb")).get("corner_xpypzp").groups())
                .isEqualTo(Groups.of(new int[] {10, 0, 10}, new int[] {11, 1, 11}));
        Orrery.json("graph", "create", "all-reduce", dir.resolve("c.pb"));
        assertThat(Orrery.json("graph", "extend", dir.resolve("c.pb"), dir.resolve("d.pb"), "--replicas=32")
                        .get("rank_count")
                        .asInt())
                .isEqualTo(32);
    }

    @Test
    void theBridgePricesByRatesOrByAProfile() throws IOException {
        Path graph = dir.resolve("step.pb");
        List<Object> bridge = List.of(
                "hlo_bridge", "--hlo_module", write("step.hlo", MODULE), "--output_graph", graph, "--num_replicas=4");
        Function<List<Object>, Map<String, Instruction>> with = flags -> {
            tool(Stream.concat(bridge.stream(), flags.stream()).toArray());
            return byName(graph);
        };
        Map<String, Instruction> estimated = with.apply(List.of("--estimate_tflops=1", "--estimate_gibps=1000"));
        assertThat(estimated.get("product.1").seconds()).isEqualTo(0x1p31 / 1e12);
        assertThat(estimated.get("minus.2").seconds()).isEqualTo(0x1p23 / (1000 * 0x1p30));
        assertThat(estimated.get("total").groups()).isEqualTo(Groups.everyone(4));
        assertThat(estimated.get("total_sum").seconds()).isEqualTo(3 * 0x1p22 / (1000 * 0x1p30));

        Path profile = write("stats.csv", """
                Rank,Category,HLO op,TF op,#Occurrences,a,b,c,Avg. self time (us),d,e,f,GFLOP/s,GiB/s
                1,convolution,"%product.1 = f32[1024,1024] dot(x, x)",,28,0,0,0,250,0,0,0,8,2
                2,unknown,,,9,0,0,0,5,0,0,0,0,0
                """);
        List<Object> profiled = List.of("--profiled_data", "--profiled_data_file", profile);
        Map<String, Instruction> measured = with.apply(profiled);
        assertThat(measured.get("product.1").seconds()).isCloseTo(250e-6, withinPercentage(1e-9));
        assertThat(measured.get("product.1").flops()).isCloseTo(2e6, withinPercentage(1e-9));
        assertThat(measured.get("minus.2").seconds()).isZero();
        assertThat(measured.get("while.3").subroutines().get(0).count()).isEqualTo(7);

        // XProf has the same figures in other columns.
        write("stats.csv", """
                Rank,Program id,HLO op category,HLO op name,HLO op text,Framework op name,#Occurrences,Avg. self time (us),Model GFLOP/s,Measured memory BW (GiB/s)
                1,77,convolution,product.1,"%product.1 = f32[1024,1024] dot(x, x)",,28,250,8,2
                """);
        assertThat(with.apply(profiled).get("product.1")).isEqualTo(measured.get("product.1"));
        Path millis = write(
                "ms.csv", "Rank,Category,HLO op,TF op,#Occurrences,a,b,c,Avg. self time (ms),d,e,f,GFLOP/s,GiB/s\n");
        assertThat(Orrery.refusal(Stream.of(
                                List.of("paragraph"),
                                bridge,
                                List.of("--profiled_data", "--profiled_data_file", millis))
                        .flatMap(List::stream)
                        .toArray()))
                .contains("ms.csv:1", "Avg. self time (us)");

        List<Object> ignoring =
                List.of("--notime_from_trace", "--noinstructions_from_trace", "--noloop_counters_from_trace");
        assertThat(with.apply(Stream.concat(profiled.stream(), ignoring.stream())
                                .toList())
                        .toString())
                .doesNotContain("seconds=2.5E-4");
        assertThat(byName(graph).get("minus.2").seconds()).isPositive();
        assertThat(byName(graph).get("while.3").subroutines().get(0).count()).isEqualTo(1);
    }

    @Test
    void theFlagsOfThePapersScriptWork() throws IOException {
        tool("allreduce", "--output_graph", dir.resolve("a.pb"), "--is_overlapped");
        assertThat(byName(dir.resolve("a.pb")).get("allreduce").operands().size())
                .isZero();
        Path module = write("idle.hlo", """
                HloModule idle
                nothing { ROOT x = f32[] parameter(0) }
                ENTRY main { y = f32[] parameter(0) ROOT outer = f32[] call(y), to_apply=nothing }
                """);
        for (boolean trims : List.of(false, true)) {
            tool("hlo_bridge", "--hlo_module", module, "--output_graph", dir.resolve("b.pb"), "--trim_graph=" + trims);
            assertThat(byName(dir.resolve("b.pb")).get("outer").subroutines()).hasSize(trims ? 0 : 1);
        }
    }

    @Test
    void filesOfRanksThatAreGoneAreWarnedOf() {
        Path graph = dir.resolve("g.pb");
        for (int ranks : new int[] {4, 2}) {
            tool("allreduce", "--num_proc", ranks, "--output_graph", graph);
            for (Orrery run : List.of(
                    Orrery.run("translate", graph, dir), Orrery.run("graph", "convert", graph, dir.resolve("g.et")))) {
                assertThat(run.status()).isZero();
                assertThat(run.err().contains("(2 in all), were there before"))
                        .as(run.err())
                        .isEqualTo(ranks == 2);
            }
        }
    }
}
