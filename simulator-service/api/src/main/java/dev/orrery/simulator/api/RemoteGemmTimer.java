package dev.orrery.simulator.api;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.proto.gpu.v1.GemmShape;
import dev.orrery.proto.gpu.v1.GemmTime;
import dev.orrery.proto.gpu.v1.GpuDescription;
import dev.orrery.proto.gpu.v1.GpuServiceGrpc;
import dev.orrery.proto.gpu.v1.TimeGemmsRequest;
import dev.orrery.simulator.compute.GemmTimer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Asks gpu-service for the shapes that no recent prediction has asked for. */
final class RemoteGemmTimer implements GemmTimer {
    private static final int BATCH = 10_000;

    private final ServiceContext context;
    // Entries expire so that an upgraded gpu-service is noticed.
    private final Cache<List<Object>, GemmTime> known = CacheBuilder.newBuilder()
            .maximumSize(100_000)
            .expireAfterWrite(Duration.ofMinutes(10))
            .build();

    RemoteGemmTimer(ServiceContext context) {
        this.context = context;
    }

    @Override
    public List<GemmTime> time(GpuDescription gpu, List<GemmShape> shapes) {
        // Messages hash and compare by reflection, which is slow to start; their bytes do not.
        Object device = gpu.toByteString();
        Map<Object, GemmTime> times = new HashMap<>();
        List<GemmShape> missing = new ArrayList<>();
        for (GemmShape shape : shapes) {
            GemmTime time = known.getIfPresent(List.of(device, shape.toByteString()));
            if (time == null) {
                missing.add(shape);
            } else {
                times.put(shape.toByteString(), time);
            }
        }
        for (List<GemmShape> batch : Lists.partition(missing, BATCH)) {
            List<GemmTime> results = GpuServiceGrpc.newBlockingStub(context.channel("gpu"))
                    .timeGemms(TimeGemmsRequest.newBuilder()
                            .setDescription(gpu)
                            .addAllShapes(batch)
                            .build())
                    .getResultsList();
            for (int i = 0; i < batch.size(); i++) {
                times.put(batch.get(i).toByteString(), results.get(i));
                known.put(List.of(device, batch.get(i).toByteString()), results.get(i));
            }
        }
        return shapes.stream().map(shape -> times.get(shape.toByteString())).toList();
    }
}
