package dev.orrery.gpu.schedule;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The SM of each CTA, by the CTA's id. An SM starts its CTAs in the order of their ids. */
public record Schedule(List<Sm> sms) {
    public Schedule {
        sms = List.copyOf(sms);
    }

    /** The CTAs of each of some distinct SMs, in the order that it runs them. */
    public List<int[]> ctasOn(List<Sm> wanted) {
        Map<Sm, IntStream.Builder> queues = new LinkedHashMap<>();
        wanted.forEach(sm -> queues.put(sm, IntStream.builder()));
        for (int cta = 0; cta < sms.size(); cta++) {
            IntStream.Builder queue = queues.get(sms.get(cta));
            if (queue != null) {
                queue.add(cta);
            }
        }
        return queues.values().stream().map(queue -> queue.build().toArray()).toList();
    }
}
