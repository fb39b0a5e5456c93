package dev.orrery.graph.pytorch;

import dev.orrery.formats.kineto.RankTrace.Activity;

/** An activity, and the position of its last instruction. */
record Placed(Activity activity, int position) {
    long end() {
        return activity.end();
    }
}
