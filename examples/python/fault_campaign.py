"""Injects a sample of tensor-core faults under each CTA policy, and writes the campaign's report."""

import argparse

import flags
import orrery


def campaign(client: orrery.Client, options: argparse.Namespace) -> None:
    page = options.out / "campaign.html"
    print(client.campaign((64, 64, 64), faults=options.faults, gpus=options.gpu, policies="all", seeds=3, report=page))


if __name__ == "__main__":
    parser = flags.parser(__doc__)
    parser.add_argument("--gpu", default="jetson_agx_32", help="a preset, or a layout such as 2x4x2")
    parser.add_argument("--faults", type=int, default=200, help="how many to draw")
    flags.run(campaign, parser)
