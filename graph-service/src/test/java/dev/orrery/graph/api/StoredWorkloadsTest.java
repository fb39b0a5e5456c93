package dev.orrery.graph.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.kit.storage.ResourceName;
import dev.orrery.kit.storage.Store;
import dev.orrery.kit.storage.TemporaryStore;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import io.grpc.Context;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class StoredWorkloadsTest {
    @Test
    void aCancelledCallNeitherLoadsNorStores() throws IOException {
        Workload workload = Workload.of(
                "w",
                1,
                Subroutine.named("main")
                        .then(Instruction.of(Opcode.DELAY, "work"))
                        .build());
        try (Store store = new TemporaryStore();
                Context.CancellableContext call = Context.ROOT.withCancellation()) {
            StoredWorkloads stored = new StoredWorkloads(store);
            stored.put(ResourceName.parse(StoredWorkloads.COLLECTION, "kept"), false, "test", workload);
            Store.Entry kept = stored.find("kept");
            call.cancel(null);
            ResourceName late = ResourceName.parse(StoredWorkloads.COLLECTION, "late");
            assertThatThrownBy(() -> call.call(() -> stored.put(late, false, "test", workload)))
                    .hasMessageContaining("cancelled");
            assertThatThrownBy(() -> call.call(() -> stored.load(kept))).hasMessageContaining("cancelled");
            assertThat(stored.list(10, "").items()).containsExactly(kept);
        }
    }
}
