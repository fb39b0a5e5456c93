package dev.orrery.kit.call;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.Context;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class GateTest {
    private final Gate gate = new Gate("transfer", 8, 4);

    private List<Gate.Place> take(String client, int count) {
        List<Gate.Place> places = new ArrayList<>();
        Context.current().withValue(Client.KEY, client).run(() -> {
            while (places.size() < count) {
                places.add(gate.queue());
            }
        });
        return places;
    }

    @Test
    void aClientThatFillsTheGateShutsOutOnlyItself() {
        take("greedy", 12);
        assertThat(List.of(gate.running(), gate.waiting())).containsExactly(8, 4);
        assertThatThrownBy(() -> take("greedy", 1)).hasMessageContaining("busy");

        List<Gate.Place> others = take("other", 3);
        assertThat(List.of(gate.running(), gate.waiting())).containsExactly(10, 5);
        assertThatThrownBy(() -> take("third", 1)).hasMessageContaining("busy");

        others.forEach(Gate.Place::close);
        assertThat(List.of(gate.running(), gate.waiting())).containsExactly(8, 4);
    }
}
