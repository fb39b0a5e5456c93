package dev.orrery.model.kernel;

/** Kernels of which only the flops and bytes are known. */
public enum Unshaped implements Shape {
    /** It runs on the vector units. */
    POINTWISE,
    /** It runs on the matrix units, as a convolution or a fusion of several GEMMs does. */
    MATRIX,
    ATTENTION,
    PORTABLE_ATTENTION;

    @Override
    public double flops() {
        return 0;
    }
}
