"""Finds the fewest nodes that train a model on so many tokens by a deadline, with the best layout at each size."""

import argparse
import sys

import flags
import orrery


def size(client: orrery.Client, options: argparse.Namespace) -> None:
    keys = {
        "best_layout": True,
        "workload": options.model,
        "machine": options.machine,
        "nodes": options.nodes,
        "set": {"training.sequence": options.sequence, "training.global_batch": options.global_batch},
        "tokens": options.tokens,
        "deadline": options.deadline,
        "stop": {"evaluations": options.evaluations},
    }
    study = client.study(keys, report=options.out / "sizing.html")
    client.delete(study.name)
    for each in study.sizing.sizes:
        found = f"{each.best.seconds:.3f} s a step, {each.best.metrics['days']:.1f} days"
        print(f"{each.node_count:5} nodes: {found if each.best.seconds else 'no layout fits'}")
    if not study.sizing.smallest_node_count:
        sys.exit(f"None of these sizes meets the deadline of {options.deadline}.")
    layout = " ".join(f"{key}={value}" for key, value in sorted(study.best.parameters.items()))
    print(f"{study.sizing.smallest_node_count} nodes meet the deadline of {options.deadline}, with {layout}")


if __name__ == "__main__":
    parser = flags.parser(__doc__)
    parser.add_argument("--model", default="llama3-8b", help="a preset or a file")
    parser.add_argument("--machine", default="dgx-h100", help="a preset or a file")
    parser.add_argument("--nodes", default="2-16", help="the sizes to try, such as 16,24,32 or 2-16 (doubling)")
    parser.add_argument("--sequence", type=int, default=4096)
    parser.add_argument("--global-batch", type=int, default=256)
    parser.add_argument("--tokens", default="1T")
    parser.add_argument("--deadline", default="30d")
    parser.add_argument("--evaluations", type=int, default=4, help="the layouts to simulate at each size")
    flags.run(size, parser)
