"""Imports an HLO file once, and predicts it on two networks."""

import argparse
from pathlib import Path

import flags
import orrery


def compare(client: orrery.Client, options: argparse.Namespace) -> None:
    workload = client.store(options.hlo)
    seconds = {}
    try:
        for rate in ("400 Gb/s", "100 Gb/s"):
            # With one rank on each node, all traffic crosses the network that is compared.
            changes = {"placement.ranks_per_node": 1, "network.scale_out.rate": rate}
            step = client.predict(workload, options.machine, set=changes)
            seconds[rate], exposed = step.seconds, step.breakdown.communication_seconds
            print(f"{rate}: {step.seconds * 1e3:.3f} ms, of which {exposed * 1e3:.3f} ms is exposed communication")
    finally:
        client.delete(workload)
    print(f"100 Gb/s takes {seconds['100 Gb/s'] / seconds['400 Gb/s']:.2f} times as long as 400 Gb/s.")


if __name__ == "__main__":
    parser = flags.parser(__doc__)
    parser.add_argument("hlo", nargs="?", type=Path, default=flags.EXAMPLES / "transformer.hlo")
    parser.add_argument("--machine", default="dgx-h100", help="a preset or a file")
    flags.run(compare, parser)
