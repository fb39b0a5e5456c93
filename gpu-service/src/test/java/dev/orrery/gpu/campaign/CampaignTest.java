package dev.orrery.gpu.campaign;

import static org.assertj.core.api.Assertions.assertThat;

import dev.orrery.gpu.setup.Experiment;
import dev.orrery.kit.storage.Store;
import dev.orrery.kit.storage.TemporaryStore;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.gpu.v1.CampaignOptions;
import dev.orrery.proto.gpu.v1.CampaignResult;
import dev.orrery.proto.gpu.v1.FaultTask;
import dev.orrery.proto.gpu.v1.FaultTaskResult;
import dev.orrery.proto.gpu.v1.Setup;
import dev.orrery.workers.Journal;
import dev.orrery.workers.LocalWorkers;
import dev.orrery.workers.WorkerDevice;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;

class CampaignTest {
    private static CampaignResult run(String dpu, Journal journal) throws IOException {
        Setup setup = Setup.newBuilder()
                .setM(16)
                .setN(16)
                .setK(16)
                .addGpus("h100")
                .setDpu(dpu)
                .build();
        CampaignOptions options =
                CampaignOptions.newBuilder().setSampleCount(50).build();
        try (LocalWorkers workers = LocalWorkers.of(1, Map.of())) {
            return new Campaign("campaigns/c", new Experiment(setup, List.of(), Progress.NONE), options)
                    .run(workers, journal, file -> OutputStream.nullOutputStream())
                    .build();
        }
    }

    /** As a worker in another process computes a task, given only the request. */
    private static FaultTaskResult onWorker(String dpu, String part) {
        Setup setup = Setup.newBuilder()
                .setM(16)
                .setN(16)
                .setK(16)
                .addGpus("h100")
                .setDpu(dpu)
                .build();
        FaultTasks tasks = FaultTasks.fetching(new FaultTasks.Source() {
            @Override
            public <P> P read(String name, BiFunction<Experiment, CampaignOptions, P> reader) {
                assertThat(name).isEqualTo("campaigns/c");
                return reader.apply(
                        new Experiment(setup, List.of(), Progress.NONE),
                        CampaignOptions.newBuilder().setSampleCount(50).build());
            }
        });
        FaultTask task = FaultTask.newBuilder()
                .setCampaign("campaigns/c" + part)
                .setCount(50)
                .build();
        return tasks.run(task, WorkerDevice.core("host", 0, false), Progress.NONE);
    }

    @Test
    void aWorkerUsesTheArithmeticThatItsTaskNames() {
        assertThat(onWorker("", "#h100")).isEqualTo(onWorker("h100", "")).isNotEqualTo(onWorker("", ""));
        assertThat(onWorker("", "")).isEqualTo(onWorker("tree_adders", ""));
    }

    /** With tree_adders named, the journal is the one that release 1 kept when no DPU was. */
    @Test
    void aJournalKeepsItsArithmetic() throws IOException {
        try (Store store = new TemporaryStore()) {
            CampaignResult begun = run("tree_adders", new Journal(store, "old"));
            CampaignResult resumed = run("", new Journal(store, "old"));
            assertThat(resumed.toBuilder().clearWarnings().build())
                    .isEqualTo(begun.toBuilder().clearWarnings().build());
            assertThat(resumed.getWarnings(0)).contains("began in PyOpenTCU's arithmetic");

            CampaignResult own = run("h100", Journal.NONE);
            assertThat(run("", new Journal(store, "new"))).isEqualTo(own);
            assertThat(run("", new Journal(store, "new"))).isEqualTo(own);
        }
    }
}
