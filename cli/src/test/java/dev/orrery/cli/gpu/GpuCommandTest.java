package dev.orrery.cli.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.orrery.cli.Orrery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GpuCommandTest {
    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private static Path cases(String name) {
        return Orrery.shared("gpu/cases/" + name);
    }

    private static JsonNode gpu(String words, Object... more) {
        return Orrery.json(Stream.concat(Stream.of(("gpu " + words).split(" ", -1)), Stream.of(more))
                .toArray());
    }

    @Test
    void aTransientFaultNegatesOneSum() throws IOException {
        Path d = folder.resolve("d.csv");
        gpu(
                "gemm --fault 1,0,0-0,0x8000,bf@0:0 --ctas 0",
                "--a",
                file("a.csv", "1,2\n3,4"),
                "--b",
                file("b.csv", "5,6\n7,8"),
                "--out",
                d);
        assertThat(d).hasContent("-19.0,22.0\n43.0,50.0\n");
    }

    @Test
    void mismatchedShapesAreRefusedAndNothingIsWritten() throws IOException {
        Path a = file("a.csv", "1,2,3\n4,5,6");
        assertThat(Orrery.refusal("gpu", "gemm", "--a", a, "--b", a, "--out", folder.resolve("d.npy")))
                .contains("(2 x 3) cannot multiply");
        assertThat(folder.toFile().list()).containsExactly("a.csv");
    }

    @Test
    void upstreamsOwnProductIsReproducedByteForByte() {
        Path golden = cases("upstream/golden");
        gpu(
                "gemm --gpu jetson_agx_32",
                "--a",
                golden.resolve("a.npy"),
                "--b",
                golden.resolve("b.npy"),
                "--c",
                golden.resolve("c.npy"),
                "--golden",
                golden.resolve("d.npy"),
                "--schedule",
                cases("upstream/schedules-jetson_agx_32/greddy.csv"),
                "--out",
                folder.resolve("d.npy"));
        assertThat(folder.resolve("d.npy")).hasSameBinaryContentAs(golden.resolve("d.npy"));
    }

    @Test
    void upstreamsCampaignIsReproducedWithItsBugsCorrected() throws IOException {
        Function<String, Path> matrix = name -> cases("matrices/gemm-unit-40x24x56." + name + ".npy");
        gpu(
                "campaign gpu.sm=2 --seed 7",
                "--config",
                cases("upstream/configs/default.yaml"),
                "--config",
                cases("upstream/configs/tensor-core.config"),
                "--a",
                matrix.apply("a"),
                "--b",
                matrix.apply("b"),
                "--c",
                matrix.apply("c"),
                "--faults",
                cases("campaign/faults.csv"),
                "--out",
                folder);
        for (String name : List.of(
                "two_level_round_robin", "global_round_robin", "greddy", "distributed_CTA", "distributed_block")) {
            assertThat(folder.resolve(name + ".csv")).hasSameBinaryContentAs(cases("campaign/" + name + ".csv"));
            assertThat(folder.resolve(name + ".json")).hasSameBinaryContentAs(cases("campaign/" + name + ".json"));
        }
        assertThat(folder.resolve("fault_list.csv")).hasSameBinaryContentAs(cases("campaign/fault_list.csv"));
        List<String> lines = new ArrayList<>(Files.readAllLines(folder.resolve("results.csv")));
        assertThat(lines.removeIf(line -> line.contains(",nan,")))
                .as("upstream misses NaNs")
                .isTrue();
        assertThat(lines).isEqualTo(Files.readAllLines(cases("campaign/results.csv")));

        JsonNode ours = new ObjectMapper()
                .readTree(folder.resolve("FaultsErrorModel.json").toFile());
        JsonNode theirs = new ObjectMapper()
                .readTree(Files.readString(cases("campaign/FaultsErrorModel.json"))
                        .replaceAll("-?Infinity|NaN", "null"));
        assertThat(ours).hasSize(40);
        for (int i = 0; i < 40; i++) {
            boolean finite = ours.get(i).get("NonFiniteCount").asInt() == 0;
            for (String key : List.of(
                    "/MeanRelativeError(%)",
                    "/Discrepancy_Avg_against_golden_avg",
                    "/Discrepancy_Std_against_golden_std",
                    "/ProbabilityExpCorruption",
                    "/BitFlipProbabilities/P(bit3)")) {
                assertThat(!finite
                                || Math.abs(ours.get(i).at(key).asDouble()
                                                - theirs.get(i).at(key).asDouble())
                                        < 1e-9)
                        .as(i + key)
                        .isTrue();
            }
        }
        assertThat(ours.at("/0/FaultyEntrancesCTA/(1, 5)")).hasToString("[100.0,\"0x0\",3.6666666666666665,0.0,0.0]");
        assertThat(ours.at("/10/AverageAbsoluteError").asDouble()).isPositive();
    }

    @Test
    void policiesThatAreOneRuleAreCalledIdentical() {
        JsonNode result = gpu("campaign --gpu jetson_agx_32 --sample 60 --seeds 20");
        assertThat(result.get("row_count").asInt()).isEqualTo(60 * 20 * 5);
        List<String> identical = new ArrayList<>();
        for (JsonNode pair : result.get("comparisons")) {
            if (pair.get("verdict").asText().contains("IDENTICAL")) {
                identical.add(
                        pair.get("first").asText() + "=" + pair.get("second").asText());
            }
        }
        assertThat(identical).containsExactly("GlobalRoundRobin=Greedy", "DistributedCTA=DistributedBlock");
    }

    @Test
    void ownSchedulesAreComparedAndTheirNamesStayText() throws IOException {
        String header = "CTA_id,Cluster,SM,x,y\n0,0,0,0,0\n";
        // Holding exponent bits at 1 makes an infinity or a NaN; the sign of a positive sum is 0 already.
        Path faults = file("f.csv", "1,0,0-0,0x7c00,sa1\n1,0,0-0,0x8000,sa0\n" + "1,0,0-0,0x8000,bf@0:3\n".repeat(18));
        JsonNode result = gpu(
                "campaign --shape 16x32x16",
                "--faults",
                faults,
                "--out",
                folder.resolve("out"),
                "--schedule",
                file("=<b>.csv", header + "1,0,0,0,16"),
                "--schedule",
                file("idle.csv", "CTA_id,Cluster,SM,x,y\n0,1,0,0,0\n1,1,1,0,16"));
        assertThat(Stream.of("masked", "corrupted", "non_finite")
                        .map(key -> result.at("/policies/0/outcomes/" + key + "/value")
                                .asDouble()))
                .containsExactly(0.05, 0.9, 0.05);
        assertThat(result.at("/policies/0/errors/changed_count").asInt()).isEqualTo(4 + 18 * 2);
        assertThat(result.at("/comparisons/0/verdict").asText()).contains("DIFFERENT");
        assertThat(folder.resolve("out/report.html"))
                .content()
                .contains("u003cb\\u003e.csv")
                .doesNotContain("=<b>");
        assertThat(folder.resolve("out/results.csv")).content().contains("\n'=<b>.csv,0,0,0,");
    }

    @Test
    void aCampaignAgreesWithSingleProducts() throws IOException {
        String setup =
                " --shape 70x50x40 --dpu a100 --format bf16 --gpu 2x1x2 --policy greedy --clocked --faulty-sm 1:0 --seed 4";
        gpu("campaign --transient --together 3 --sample 12 --kinds bf" + setup, "--out", folder);
        List<String> lines = Files.readAllLines(folder.resolve("results.csv"));
        assertThat(lines).hasSizeGreaterThan(10);
        for (String row : Files.readAllLines(folder.resolve("injected.csv")).subList(1, 13)) {
            String[] idAndRecord = row.replace("\"", "").split(",", 2);
            List<String> single = new ArrayList<>();
            gpu("gemm" + setup, "--fault", idAndRecord[1])
                    .get("changes")
                    .forEach(change -> single.add(change.get("row") + "," + change.get("column") + ","
                            + change.get("faulty").asText()));
            assertThat(lines.stream()
                            .map(line -> line.split(",", -1))
                            .filter(cells -> cells[3].equals(idAndRecord[0]))
                            .map(cells -> cells[4] + "," + cells[5] + "," + cells[8]))
                    .containsExactlyElementsOf(single);
        }
    }

    @Test
    void configurationsMergeAndWrittenSchedulesReadBack() throws IOException {
        Path yaml = file("gpu.yaml", "gpu:\n  sm: 7\n  cluster: 1\n  CTAs_buffer: 1\nmxm: {MS: 32}\n");
        JsonNode drawn = gpu("schedule gpu.sm=4 scheduler=Greedy", "config=" + yaml, "--out", folder);
        assertThat(drawn.at("/schedules/0/waves").asDouble()).isEqualTo(8);
        JsonNode read = gpu("schedule --gpu 1x4x1 --tile 32x16x16", "--schedule", folder.resolve("greddy.json"));
        assertThat(read.at("/schedules/0/ctas")).isEqualTo(drawn.at("/schedules/0/ctas"));
        assertThat(gpu("gemm", "--config", file("core.ini", "[DEFAULT]\ntype = Posit16\ndpu = fma_late"))
                        .get("title")
                        .asText())
                .endsWith("posit16, fma_late");
        assertThat(Orrery.refusal("gpu", "gemm", "--config", file("core.ini", "[DEFAULT]\n\narch = Turing")))
                .contains("core.ini:3");
    }

    @Test
    void shapesAreTimedInOrder() throws IOException {
        JsonNode results = gpu(
                        "time --gpu H100", "--shapes", file("s.csv", "Layers\nK;M;N\n4096;1024;4096\n8192;1;7168\n"))
                .get("results");
        assertThat(results.at("/0/seconds").asDouble()).isCloseTo(49e-6, withinPercentage(15));
        assertThat(results.at("/1/seconds").asDouble()).isCloseTo(44e-6, withinPercentage(15));
        assertThat(Orrery.refusal("gpu", "time", "--gpu", "a100", "--shapes", file("s.csv", "m,n,k\n1,0,1")))
                .contains("s.csv:2");
    }

    /** One token reads all the weights, so fewer bits take less time, but never less than their bytes at 7,700 GB/s. */
    @Test
    void everyNarrowTypeIsTimed() {
        double wide = gpu("time --gpu b200 --type bf16 --shape 1x65536x8192")
                .at("/results/0/seconds")
                .asDouble();
        for (String type : "fp8 fp8_row fp8_block mxfp8 fp4 nvfp4 mxfp4 int4".split(" ", -1)) {
            JsonNode time =
                    gpu("time --gpu b200 --shape 1x65536x8192 --type " + type).at("/results/0");
            assertThat(time.at("/shape/number_type").asText()).isEqualTo(type);
            assertThat(time.get("seconds").asDouble())
                    .isBetween(65536 * 8192 * (type.contains("8") ? 1 : 0.5) / 7.7e12, wide);
            assertThat(time.path("cast_seconds").asDouble() > 0).isEqualTo(!type.equals("int4"));
        }
        assertThat(Orrery.refusal("gpu", "time", "--gpu", "a100", "--type", "fp8_block", "--shape", "8x8x8"))
                .contains("no rate for fp8_block");
    }

    @Test
    void aFaultListMayHaveATitleAndAHeader() throws IOException {
        JsonNode result = gpu(
                "campaign --shape 16x16x16 --policy mock",
                "--faults",
                file("f.csv", "My faults\nSite;Group;Position;Mask;Kind\n1;0;0-0;0x8000;bf\n1;0;0-0;512;bf\n"));
        assertThat(result.get("fault_count").asInt()).isEqualTo(2);
        assertThat(result.get("warnings"))
                .extracting(JsonNode::asText)
                .containsExactly(
                        folder.resolve("f.csv")
                                + ":1: this line is skipped as a heading, and the columns are read as site,group,position,mask,kind.",
                        folder.resolve("f.csv") + ":4: a mask without 0x is read as hex.");
        assertThat(Orrery.refusal("gpu", "campaign", "--faults", file("f.csv", "l,0,0-0,0x8000,bf\n1,0,0-0,0x1,bf")))
                .contains("f.csv:1");
    }

    @Test
    void aSampleOfAListMeetsItsMargin() throws IOException {
        Path faults = file("f.csv", "1,0,0-0,0x8000,bf\n1,0,0-0,0x8000,sa0\n".repeat(100));
        JsonNode result = gpu("campaign --shape 16x16x16 --policy mock --margin 10%", "--faults", faults);
        // 1.96^2 / (4 x 0.1^2), rounded up.
        assertThat(result.get("fault_count").asInt()).isEqualTo(97);
        JsonNode masked = result.at("/policies/0/outcomes/masked");
        assertThat(masked.get("high").asDouble() - masked.get("low").asDouble()).isLessThanOrEqualTo(0.2);
    }

    @Test
    void aSitesIntervalsHoldTheSpreadBetweenSeeds() {
        // Every fault is run, so only the seeds spread the rate; and one site under one policy is all the runs.
        JsonNode result = gpu(
                "campaign --shape 40x20x4 --gpu 1x4x1 --policy greedy --faulty-sm 0:3 --sites 1 --kinds bf --seeds 8");
        JsonNode site = result.at("/vulnerabilities/0/outcomes");
        assertThat(site).isEqualTo(result.at("/policies/0/outcomes"));
        assertThat(site.at("/masked/low").asDouble())
                .isLessThan(site.at("/masked/high").asDouble());
    }

    @Test
    void whatAUserWouldNotExpectIsTold() throws IOException {
        Path large = file("a.csv", "300\n");
        assertThat(gpu("gemm gpu.name=h100", "--a", large, "--b", large)
                        .get("warnings")
                        .toString())
                .contains("--dpu h100", "NaN or infinite in 1 element");
        assertThat(gpu("gemm --shape 4x4x4 --fault 1,0,0-0,0x1,bf --ctas 0 --policy greedy")
                        .get("warnings")
                        .toString())
                .contains("play no part");
        assertThat(gpu("campaign --shape 4x4x4 --policy mock", "--faults", file("f.csv", "1,0,0-0,0x1,bf@1:0"))
                        .get("warnings")
                        .toString())
                .contains("after the faulty SM's last CTA");
        assertThat(gpu("time --gpu a100 --shape 8x8x8", "--shapes", file("s.csv", "m,n,k,dtype\n8,8,8,fp32"))
                        .get("warnings")
                        .toString())
                .contains("not dtype");
    }

    /** 300 x 300 overflows a float16 sum, and is exact in a real GPU's fp32. */
    @Test
    void aRealGpuBringsItsArithmetic() throws IOException {
        Path a = file("a.csv", "300\n");
        Path d = folder.resolve("d.csv");
        for (String real : List.of("v100", "a100", "a2", "l40s", "H100", "h200", "b200")) {
            gpu("gemm --gpu " + real, "--a", a, "--b", a, "--out", d);
            assertThat(d).as(real).hasContent("90000.0\n");
        }
        for (String other : List.of("jetson_agx_32", "2x2x1", "h100 --dpu tree_adders", "h100 --format posit16")) {
            assertThat(gpu("gemm --shape 1x1x1 --gpu " + other).get("title").asText())
                    .endsWith("tree_adders");
        }
    }

    @Test
    void eachGpuOfACampaignIsAsItIsAlone() {
        String campaign = "campaign --shape 20x20x20 --policy mock --sample 40 --gpu ";
        JsonNode all = gpu(campaign + "v100,jetson_nano,h100", "--out", folder.resolve("out"));
        assertThat(all.get("policies"))
                .containsExactly(
                        gpu(campaign + "v100 --dpu v100").at("/policies/0"),
                        gpu(campaign + "jetson_nano --dpu tree_adders").at("/policies/0"),
                        gpu(campaign + "h100 --dpu h100").at("/policies/0"));
        assertThat(folder.resolve("out/h100/results.csv")).exists();
    }

    /** Flipping the sign of x is an error of 2x. Here x is 1 to 99, and once 2 to the 100th. */
    @Test
    void anOutlierDoesNotDecideTheErrors() throws IOException {
        StringBuilder column = new StringBuilder();
        for (int x = 1; x <= 100; x++) {
            column.append(x < 100 ? x : Math.scalb(1.0, 100)).append("\n" + "0\n".repeat(15));
        }
        List<Object> campaign = new ArrayList<>(List.of("gpu", "campaign", "--gpu", "1x1x1", "--dpu", "h100"));
        campaign.addAll(List.of("--format", "bf16", "--policy", "greedy", "--seeds", 3));
        campaign.addAll(List.of("--a", file("a.csv", column.toString()), "--b", file("b.csv", "1\n")));
        campaign.addAll(List.of("--faults", file("f.csv", "1,0,0-0,0x80000000,bf")));
        JsonNode result = Orrery.json(campaign.toArray());
        JsonNode errors = result.at("/policies/0/errors");
        assertThat(errors.get("changed_count").asInt()).isEqualTo(300);
        assertThat(Stream.of("median_absolute", "p90_absolute", "p99_absolute", "median_relative"))
                .extracting(name -> errors.get(name + "_error").asDouble())
                .containsExactly(100.0, 180.0, 198.0, 2.0);
        assertThat(result.at("/vulnerabilities/0/errors")).isEqualTo(errors);
        assertThat(Orrery.run(campaign.toArray()).out()).contains(" 198 ").doesNotContainPattern("\\d{9}");
    }

    @Test
    void aBitThatOnlyMakesInfinitiesIsNotShownAsHarmless() throws IOException {
        // Bit 14 turns the float16 1.0, 0x3c00, into an infinity.
        Path one = file("a.csv", "1\n");
        gpu(
                "campaign --policy mock",
                "--a",
                one,
                "--b",
                one,
                "--faults",
                file("f.csv", "0,0,A-0-0,0x4000,bf"),
                "--report",
                folder.resolve("r.html"));
        assertThat(folder.resolve("r.html")).content().contains("\"bit\":14", "\"bitRole\":\"exponent\"");
    }

    @Test
    void anIniFileMayHaveQuotesAndCommentsAndItsErrorsNameTheLine() throws IOException {
        file("f.csv", "1,0,0-0,0x8000,bf");
        Path ini =
                file("core.ini", "[DEFAULT]\ntype = Posit16 ; checked\ndpu = \"fma_late\"\nfault_file = f.csv # one");
        JsonNode result = gpu("campaign --shape 4x4x4", "--config", ini);
        assertThat(result.get("title").asText()).endsWith("posit16, fma_late");
        assertThat(result.get("fault_count").asInt()).isEqualTo(1);
        for (String wrong : List.of("type = posit8", "dpu = fma")) {
            assertThat(Orrery.refusal("gpu", "gemm", "--config", file("core.ini", "[DEFAULT]\n" + wrong)))
                    .contains("core.ini:2");
        }
    }
}
