package dev.orrery.simulator.api;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.schedule.Collective;
import dev.orrery.model.schedule.Library;
import dev.orrery.model.schedule.Schedule;
import dev.orrery.model.schedule.ScheduleMessages;
import dev.orrery.proto.translator.v1.ScheduleCollectivesRequest;
import dev.orrery.proto.translator.v1.ScheduleCollectivesResponse;
import dev.orrery.proto.translator.v1.TranslatorServiceGrpc;
import dev.orrery.simulator.prediction.Translator;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Asks translator-service, in as few calls as the limit on a message allows. */
record RemoteTranslator(ServiceContext context) implements Translator {
    private static final int BATCH_BYTES = 1 << 20;

    @Override
    public List<Schedule> schedule(Library library, List<Collective> collectives, Warnings warnings) {
        List<Schedule> schedules = new ArrayList<>();
        int next = 0;
        do {
            var request = ScheduleCollectivesRequest.newBuilder().setLibrary(library.toMessage());
            for (int bytes = 0; next < collectives.size() && bytes < BATCH_BYTES; next++) {
                var message = ScheduleMessages.toMessage(collectives.get(next));
                request.addCollectives(message);
                bytes += message.getSerializedSize();
            }
            read(stub().scheduleCollectives(request.build()), schedules, warnings);
        } while (next < collectives.size());
        return schedules;
    }

    TranslatorServiceGrpc.TranslatorServiceBlockingStub stub() {
        return TranslatorServiceGrpc.newBlockingStub(context.channel("translator"));
    }

    private static void read(Iterator<ScheduleCollectivesResponse> responses, List<Schedule> into, Warnings warnings) {
        ByteString pieces = ByteString.EMPTY;
        while (responses.hasNext()) {
            ScheduleCollectivesResponse response = responses.next();
            warnings.addAll(response.getWarningsList());
            pieces = pieces.concat(response.getSchedulePiece());
            if (response.getLast()) {
                try {
                    into.add(ScheduleMessages.read(dev.orrery.proto.translator.v1.Schedule.parseFrom(pieces)));
                } catch (InvalidProtocolBufferException e) {
                    throw Statuses.problemOf(e);
                }
                pieces = ByteString.EMPTY;
            }
        }
    }
}
