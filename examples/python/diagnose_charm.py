"""Says where the time of a Charm++ run was lost, from its Projections logs, and writes its report."""

import argparse
from pathlib import Path

import flags
import orrery


def diagnose(client: orrery.Client, options: argparse.Namespace) -> None:
    profile = client.profile(options.run, report=options.out / "charm.html")
    print(f"{profile.pe_count} PEs ran for {profile.seconds * 1e3:.3f} ms.")
    print(f"PE {profile.balance.busiest_pe} is the busiest; the balance is {profile.balance.balance_ratio:.3f}.")
    for cause in profile.causes[:3]:
        print(f"{cause.share_ratio:6.1%}  {cause.title}. {cause.advice}")


if __name__ == "__main__":
    parser = flags.parser(__doc__)
    parser.add_argument("run", nargs="?", type=Path, default=flags.EXAMPLES / "jacobi", help="a folder of logs")
    flags.run(diagnose, parser)
