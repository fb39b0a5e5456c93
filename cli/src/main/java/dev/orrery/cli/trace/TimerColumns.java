package dev.orrery.cli.trace;

import dev.orrery.cli.shell.Table;
import dev.orrery.proto.tracing.v1.Metric;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table with a row for each timer, and a numbered column for each run or cluster. */
record TimerColumns(Metric metric, Table table) {
    TimerColumns(Metric metric, String column, int count) {
        this(
                metric,
                new Table(Stream.concat(
                                IntStream.rangeClosed(1, count).mapToObj(i -> ">" + column + " " + i),
                                Stream.of("timer"))
                        .toArray(String[]::new)));
    }

    void add(String timer, Stream<Double> values) {
        table.row(
                Stream.concat(values.map(value -> ProfileText.value(metric, value)), Stream.of(ProfileText.name(timer)))
                        .toArray());
    }
}
