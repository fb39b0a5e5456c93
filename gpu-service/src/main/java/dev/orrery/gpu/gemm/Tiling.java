package dev.orrery.gpu.gemm;

import dev.orrery.model.problem.Problem;

/** An m x k by k x n product, cut into CTAs that each own one tile of D and are numbered row by row. */
public record Tiling(int m, int n, int k, int tileRows, int tileColumns, int tileDepth) {
    /** The side of the block that one call of a tensor core computes. */
    public static final int CORE = 16;

    public Tiling {
        for (int side : new int[] {tileRows, tileColumns, tileDepth}) {
            if (side < 1 || side > 4096) {
                throw Problem.badInput("BAD_TILE", "A tile's side is " + side + ". Use 1 to 4096.");
            }
        }
        if (k > 1 << 30) {
            throw Problem.badInput("BAD_SHAPE", "K is " + k + ". Use 2^30 at most.");
        }
        if ((long) ceilDiv(m, tileRows) * ceilDiv(n, tileColumns) > 1 << 22) {
            throw Problem.overLimit(
                    "OVER_LIMIT", "D of " + m + " x " + n + " has over 4,194,304 CTAs. Use larger tiles.");
        }
    }

    /** The 16 x 16 blocks of a tile. */
    public int blocksPerCta() {
        return ceilDiv(tileRows, CORE) * ceilDiv(tileColumns, CORE);
    }

    public int ctasAcross() {
        return ceilDiv(n, tileColumns);
    }

    public int ctaCount() {
        return ceilDiv(m, tileRows) * ctasAcross();
    }

    public int ctaOf(int row, int column) {
        return row / tileRows * ctasAcross() + column / tileColumns;
    }

    public int firstRow(int cta) {
        return cta / ctasAcross() * tileRows;
    }

    public int firstColumn(int cta) {
        return cta % ctasAcross() * tileColumns;
    }

    /** The rows of a CTA that lie inside D. */
    public int rowsOf(int cta) {
        return Math.min(tileRows, m - firstRow(cta));
    }

    public int columnsOf(int cta) {
        return Math.min(tileColumns, n - firstColumn(cta));
    }

    /** K, padded to whole tiles, and then to whole calls of a tensor core whose DPUs have so many lanes. */
    public int paddedDepth(int lanes) {
        int call = Math.max(CORE, lanes);
        return ceilDiv(ceilDiv(k, tileDepth) * tileDepth, call) * call;
    }

    public static int ceilDiv(int size, int piece) {
        return -Math.floorDiv(-size, piece);
    }
}
