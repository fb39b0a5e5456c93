package dev.orrery.simulator.plan;

import static dev.orrery.simulator.Fixtures.TRANSLATOR;
import static dev.orrery.simulator.Fixtures.machine;
import static dev.orrery.simulator.Fixtures.options;
import static dev.orrery.simulator.Fixtures.predict;
import static dev.orrery.testkit.Workloads.messages;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.simulator.v1.JobResult;
import dev.orrery.proto.simulator.v1.JobsPrediction;
import dev.orrery.proto.simulator.v1.SimulationOptions;
import dev.orrery.simulator.backend.Backends;
import dev.orrery.simulator.machine.Machine;
import dev.orrery.simulator.prediction.SharedMachine;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NeighboursTest {
    private static final Workload GIGABYTE = messages(2, 1e9, new int[] {0, 1});
    /** Two nodes on each leaf, which has one uplink of 1 GB/s. */
    private static final Machine THIN = machine("fat-tree, leaf_size: 2, oversubscription: 2");

    @ParameterizedTest
    @CsvSource({"0, 2, true", "0.5, 1.5, true", "1, 1, false"})
    void twoJobsShareAnUplinkForAsLongAsTheyOverlap(double start, double seconds, boolean meet) {
        JobsPrediction prediction = run(
                THIN,
                options(),
                new SharedMachine.Job("a", GIGABYTE, IntList.of(0, 2), 0),
                new SharedMachine.Job("b", GIGABYTE, IntList.of(1, 3), start));
        assertThat(prediction.getJobsList()).extracting(JobResult::getSeconds).containsExactly(seconds, seconds);
        assertThat(prediction.getJobsList()).extracting(JobResult::getSlowdown).containsExactly(seconds, seconds);
        assertThat(prediction.getSeconds()).isEqualTo(2);
        assertThat(prediction.getLinksList()).hasSize(meet ? 1 : 0).allSatisfy(shared -> {
            assertThat(shared.getLink().getName()).isEqualTo("net: leaf0 > spine0");
            assertThat(shared.getLink().getLikeCount()).isEqualTo(2);
            assertThat(shared.getJobSizesBytesList()).containsExactly(1e9, 1e9);
        });
    }

    @Test
    void aJobWithNoNodesTakesTheFirstThatAreFree() {
        JobsPrediction prediction = run(
                THIN,
                options(),
                new SharedMachine.Job("a", GIGABYTE, IntList.EMPTY, 0),
                new SharedMachine.Job("b", GIGABYTE, IntList.of(0, 1), 0));
        assertThat(prediction.getJobsList()).extracting(JobResult::getNodes).containsExactly("2-3", "0-1");
        assertThat(prediction.getLinksList()).isEmpty();
    }

    @Test
    void jobsMustFitAndMayNotOverlap() {
        SharedMachine.Job first = new SharedMachine.Job("a", GIGABYTE, IntList.of(0, 1), 0);
        assertThatThrownBy(() -> run(THIN, options(), first, new SharedMachine.Job("b", GIGABYTE, IntList.of(1, 2), 0)))
                .hasMessageContaining("both have node 1");
        assertThatThrownBy(() -> run(THIN, options(), first, new SharedMachine.Job("b", GIGABYTE, IntList.of(2), 0)))
                .hasMessageContaining("needs 2 nodes");
        assertThatThrownBy(() -> run(THIN, options(), new SharedMachine.Job("b", GIGABYTE, IntList.EMPTY, -1)))
                .hasMessageContaining("0 s or later");
    }

    @Test
    void foldedEqualsUnfoldedAndAJobAloneIsItsOwnPrediction() {
        for (int seed = 0; seed < 30; seed++) {
            RandomCases first = new RandomCases(seed);
            RandomCases second = new RandomCases(seed + 1000);
            Workload workload = first.workload();
            Machine machine = machine(
                    "fat-tree, leaf_size: 6, pod_size: 16, oversubscription: 3, routing: "
                            + (seed % 2 == 0 ? "spread" : "spray"),
                    "network.net.latency=1 us");
            SharedMachine.Job[] jobs = {
                new SharedMachine.Job("a", workload, IntList.EMPTY, 0),
                new SharedMachine.Job("b", second.workload(), IntList.EMPTY, seed % 3 * 1e-4)
            };
            JobsPrediction fast = run(machine, options(), jobs);
            assertThat(fast.getJobsList())
                    .as("seed " + seed)
                    .isEqualTo(run(machine, options().setNoFold(true), jobs).getJobsList());
            assertThat(fast.getJobs(0).getAloneSeconds())
                    .as("seed " + seed)
                    .isEqualTo(predict(workload, machine).getSeconds());
        }
    }

    private static JobsPrediction run(Machine machine, SimulationOptions.Builder options, SharedMachine.Job... jobs) {
        return new SharedMachine(machine, options.build(), TRANSLATOR, Backends.NONE, new Warnings(), Progress.NONE)
                .predict(List.of(jobs), 0);
    }
}
