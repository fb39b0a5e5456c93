package dev.orrery.kit.access;

import io.grpc.MethodDescriptor;

/** What an RPC does, by the verb that starts its name. A verb that is not listed here is taken to write and compute. */
public final class Verbs {
    private static final String LOOKS_UP = "(Get|List|Describe|Wait|ServerReflection)[A-Z].*";
    private static final String READS = "(Download|Check|Profile|Compare|Cluster|Render)[A-Z].*";

    private Verbs() {}

    public static boolean isHealthCheck(MethodDescriptor<?, ?> method) {
        return "grpc.health.v1.Health".equals(method.getServiceName());
    }

    /** Whether it only looks at what is stored. */
    static boolean reads(MethodDescriptor<?, ?> method) {
        return nameOf(method).matches(LOOKS_UP + "|" + READS);
    }

    /** Whether it answers at once, or only waits. Finding the layouts of a model takes seconds. */
    static boolean isLight(MethodDescriptor<?, ?> method) {
        return nameOf(method).matches("(?!ListLayouts|StartStudy)(" + LOOKS_UP + "|(Cancel|Delete|Start)[A-Z].*)");
    }

    /** Whether its pace is mostly the client's. */
    static boolean isTransfer(MethodDescriptor<?, ?> method) {
        return !method.getType().clientSendsOneMessage() || nameOf(method).startsWith("Download");
    }

    static boolean isRecording(MethodDescriptor<?, ?> method) {
        return nameOf(method).startsWith("Record");
    }

    private static String nameOf(MethodDescriptor<?, ?> method) {
        return String.valueOf(method.getBareMethodName());
    }
}
