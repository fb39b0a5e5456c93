"""The smallest network back end, to copy from. A message moves at an equal share of its most crowded link."""

import argparse
from collections import defaultdict
from collections.abc import Sequence

import orrery


def equal_shares(flows: Sequence[orrery.Flow]) -> list[float]:
    load: dict[orrery.Link, float] = defaultdict(float)
    for flow in flows:
        for link, share in flow.links.items():
            load[link] += share
    return [min(link.bytes_per_second / load[link] for link in flow.links) for flow in flows]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listen", default="127.0.0.1:7700", metavar="HOST:PORT")
    with orrery.serve(parser.parse_args().listen, network=equal_shares) as server:
        print(f"Serving on {server.address}", flush=True)
        server.wait()
