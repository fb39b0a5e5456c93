package dev.orrery.kit.access;

import com.google.longrunning.OperationsGrpc;
import com.google.protobuf.DescriptorProtos.MethodOptions;
import dev.orrery.proto.type.v1.MethodProto;
import dev.orrery.proto.type.v1.Right;
import dev.orrery.proto.type.v1.Turn;
import io.grpc.MethodDescriptor;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.protobuf.ProtoMethodDescriptorSupplier;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import java.util.Map;

/** What each RPC declares of itself. */
public final class Methods {
    /** The RPCs whose protos are not ours to annotate. All are lookups. */
    private static final Map<String, Right> STANDARD = Map.of(
            HealthGrpc.getCheckMethod().getFullMethodName(), Right.RIGHT_READ,
            HealthGrpc.getWatchMethod().getFullMethodName(), Right.RIGHT_READ,
            ServerReflectionGrpc.getServerReflectionInfoMethod().getFullMethodName(), Right.RIGHT_READ,
            OperationsGrpc.getGetOperationMethod().getFullMethodName(), Right.RIGHT_READ,
            OperationsGrpc.getListOperationsMethod().getFullMethodName(), Right.RIGHT_READ,
            OperationsGrpc.getWaitOperationMethod().getFullMethodName(), Right.RIGHT_READ,
            OperationsGrpc.getCancelOperationMethod().getFullMethodName(), Right.RIGHT_WRITE,
            OperationsGrpc.getDeleteOperationMethod().getFullMethodName(), Right.RIGHT_WRITE);

    private Methods() {}

    public static boolean isHealthCheck(MethodDescriptor<?, ?> method) {
        return HealthGrpc.SERVICE_NAME.equals(method.getServiceName());
    }

    public static Right rightOf(MethodDescriptor<?, ?> method) {
        return STANDARD.getOrDefault(
                method.getFullMethodName(), optionsOf(method).getExtension(MethodProto.right));
    }

    /** Unspecified for a computation. */
    static Turn turnOf(MethodDescriptor<?, ?> method) {
        if (STANDARD.containsKey(method.getFullMethodName())) {
            return Turn.TURN_LOOKUP;
        }
        Turn declared = optionsOf(method).getExtension(MethodProto.turn);
        return declared == Turn.TURN_UNSPECIFIED && !method.getType().clientSendsOneMessage()
                ? Turn.TURN_TRANSFER
                : declared;
    }

    private static MethodOptions optionsOf(MethodDescriptor<?, ?> method) {
        return method.getSchemaDescriptor() instanceof ProtoMethodDescriptorSupplier proto
                ? proto.getMethodDescriptor().getOptions()
                : MethodOptions.getDefaultInstance();
    }
}
