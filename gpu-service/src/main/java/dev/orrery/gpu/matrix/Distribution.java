package dev.orrery.gpu.matrix;

import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Progress;
import java.util.List;
import java.util.Random;

/** Seeded values for matrices. {@link Random}'s sequence is fixed by its specification, so they never change. */
public enum Distribution {
    /** Uniform in [0, 1). */
    UNIFORM,
    /** Normal, with mean 0 and standard deviation 1. */
    NORMAL;

    public static Distribution named(String name) {
        return name.isEmpty()
                ? UNIFORM
                : Names.choose("distribution", name, List.of(values()), d -> Names.normalise(d.name()));
    }

    public Matrix draw(String name, long rows, long columns, Random random, Progress progress) {
        double[] values = Matrix.room(name, rows, columns);
        for (int i = 0; i < values.length; i++) {
            if (i % Matrix.BETWEEN_REPORTS == 0) {
                progress.report("drawing " + name, i, values.length);
            }
            values[i] = this == UNIFORM ? random.nextDouble() : random.nextGaussian();
        }
        return new Matrix(name, (int) rows, (int) columns, values);
    }
}
