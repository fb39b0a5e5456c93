package dev.orrery.kit.call;

import static org.assertj.core.api.Assertions.assertThat;

import dev.orrery.model.problem.Problem;
import io.grpc.Status;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StatusesTest {
    @ParameterizedTest
    @EnumSource
    void aProblemCrossesTheWireWhole(Problem.Kind kind) {
        Problem back = Statuses.problemOf(Statuses.exceptionOf(new Problem(kind, "WHY", "Do this.").with("n", 3)));
        assertThat(back)
                .extracting(Problem::kind, Problem::reason, Problem::message, Problem::metadata)
                .containsExactly(kind, "WHY", "Do this.", Map.of("n", "3"));
    }

    @Test
    void failuresGetTheStandardCodes() {
        assertThat(Stream.of(
                                Problem.badInput("X", "x"),
                                new IOException("x"),
                                new OutOfMemoryError(),
                                new IllegalStateException())
                        .map(failure ->
                                Statuses.exceptionOf(failure).getStatus().getCode()))
                .containsExactly(
                        Status.Code.INVALID_ARGUMENT,
                        Status.Code.UNAVAILABLE,
                        Status.Code.RESOURCE_EXHAUSTED,
                        Status.Code.INTERNAL);
    }

    @Test
    void aLongMessageKeepsItsPlaceAndItsRemedy() {
        assertThat(Statuses.of(Problem.badInput("X", "file:3: " + "x".repeat(100_000) + " Do this."))
                        .getMessage())
                .startsWith("file:3:")
                .endsWith("Do this.")
                .hasSizeLessThan(2000);
    }
}
