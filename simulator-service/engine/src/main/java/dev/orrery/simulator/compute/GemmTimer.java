package dev.orrery.simulator.compute;

import dev.orrery.proto.gpu.v1.GemmShape;
import dev.orrery.proto.gpu.v1.GemmTime;
import dev.orrery.proto.gpu.v1.GpuDescription;
import java.util.List;

/** gpu-service's GEMM model. */
public interface GemmTimer {
    /** One time for each shape, in order. */
    List<GemmTime> time(GpuDescription gpu, List<GemmShape> shapes);
}
