"""The objective of fit.py as a server, which saves starting a process for each point.

python examples/neuron/evaluator.py --listen 127.0.0.1:7700
orrery study run examples/neuron/study.yaml --evaluator neuron=127.0.0.1:7700
"""

import argparse
from pathlib import Path

import orrery
from fit import TARGET, measure, read_target
from neuron import CONDUCTANCES


def main() -> None:
    parser = argparse.ArgumentParser(description="Serves a spiking neuron as an evaluator.")
    parser.add_argument("--listen", default="127.0.0.1:7700", metavar="HOST:PORT", help="port 0 is any free one")
    parser.add_argument("--target", type=Path, default=TARGET, help="columns current and spike_ms")
    options = parser.parse_args()
    target = read_target(options.target)

    def evaluate(point: orrery.Point) -> dict[str, float]:
        if unknown := set(point) - set(CONDUCTANCES):
            raise orrery.Infeasible(f"The neuron has no {min(unknown)}.")
        return measure({name: point.get(name, 1.0) for name in CONDUCTANCES}, target)

    with orrery.serve(options.listen, evaluator=evaluate) as server:
        print(f"Serving a neuron on {server.address}", flush=True)
        server.wait()


if __name__ == "__main__":
    main()
