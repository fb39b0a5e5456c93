package dev.orrery.llm.training;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.graph.v1.TrainingPlan;
import java.util.Base64;
import java.util.Optional;

/** A generated workload carries its plan as an attribute, so that the plan survives storing and converting. */
public final class TrainingAttribute {
    public static final String KEY = "training_plan";

    private TrainingAttribute() {}

    public static String of(TrainingPlan plan) {
        return Base64.getEncoder().encodeToString(plan.toByteArray());
    }

    public static Optional<TrainingPlan> read(Workload workload) {
        String text = workload.attributes().get(KEY);
        try {
            return text == null
                    ? Optional.empty()
                    : Optional.of(TrainingPlan.parseFrom(Base64.getDecoder().decode(text)));
        } catch (InvalidProtocolBufferException | IllegalArgumentException e) {
            throw Problem.badInput("BAD_GRAPH", "The workload's " + KEY + " is damaged. Generate it again.")
                    .causedBy(e);
        }
    }
}
