"""Drives Orrery's scheduler with ParaGraph's simple timing model: each rank alone, with three clocks and no latency."""

import argparse
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import flags
import grpc
import orrery
from orrery.simulator.v1 import scheduler_pb2, scheduler_pb2_grpc


def cost(leaf: Any, options: argparse.Namespace) -> tuple[str, float]:
    """The clock that an instruction needs, and for how long."""
    rate = options.gibibits * 2**30 / 8
    match leaf.opcode:
        case "delay" | "infeed" | "outfeed":
            clock = f"{'host' if leaf.off_device else 'stream'} {leaf.stream}"
            return clock, leaf.seconds or (leaf.flops / options.teraflops / 1e12 if options.teraflops else 0)
        case "send-start":
            return "transmit", leaf.input_bytes / rate
        case "send-done":
            return "transmit", 0
        case "recv-start":
            return "receive", 0
        case "recv-done":
            return "receive", leaf.output_bytes / rate
    sys.exit(f'The translation does not lower {leaf.opcode} "{leaf.name}" to starts and dones.')


def whole_answer(responses: Iterator[Any]) -> Any:
    answer = part = next(responses)
    while part.more:
        part = next(responses)
        answer.MergeFrom(part)
    return answer


def simulate(channel: grpc.Channel, setup: Any, options: argparse.Namespace) -> None:
    requests: SimpleQueue[Any] = SimpleQueue()
    responses = scheduler_pb2_grpc.SchedulerServiceStub(channel).DriveScheduler(iter(requests.get, None))

    def ask(**fields: Any) -> Any:
        requests.put(scheduler_pb2.DriveSchedulerRequest(**fields))
        return whole_answer(responses)

    try:
        answer = ask(setup=setup, initialise=[scheduler_pb2.Initialisation(seed=options.seed)], take_ready=True)
        for warning in answer.warnings:
            warnings.warn(warning)
        clocks: dict[tuple[int, str], float] = defaultdict(float)
        unpriced = False
        computing: dict[int, float] = defaultdict(float)
        while not answer.complete:
            unpriced |= any(leaf.flops and not leaf.seconds for leaf in answer.ready)
            reports = []
            for leaf in answer.ready:
                clock, seconds = cost(leaf, options)
                computing[leaf.rank] += seconds if clock.startswith("stream") else 0
                start = max(leaf.ready_seconds, clocks[leaf.rank, clock])
                end = clocks[leaf.rank, clock] = start + seconds
                reports.append(
                    {"rank": leaf.rank, "number": leaf.number, "start_seconds": start, "finish_seconds": end}
                )
            answer = ask(reports=reports, take_ready=True)
        if unpriced and not options.teraflops:
            warnings.warn("Computations with no recorded time cost nothing, as in ParaGraph. Give --machine.")
        print(f"The run takes {answer.time_seconds!r} s.")
        if options.machine:
            print(f"A rank computes for {sum(computing.values()) / len(computing)!r} s, on average.")
        if answer.trace:
            print(f"Stored {answer.trace}")
        if options.log:
            options.out.mkdir(parents=True, exist_ok=True)
            name = ""
            for chunk in ask(fetch_log=True).log_chunks:
                name = chunk.name or name  # A chunk without one continues its file.
                with (options.out / name).open("wb" if chunk.name else "ab") as log:
                    log.write(chunk.data)
    finally:
        requests.put(None)


def drive(client: orrery.Client, options: argparse.Namespace) -> None:
    setup = scheduler_pb2.SchedulerSetup(log=options.log, log_zeros=True, ranks=options.ranks)
    setup.translation.name, setup.translation.data = options.translation.name, options.translation.read_bytes()
    if options.machine:
        setup.machine.preset, setup.without_overlap = options.machine, options.without_overlap
    if options.trace:
        setup.trace.name = options.trace
    setup.workload = client.store(options.workload)
    try:
        simulate(client.channel, setup, options)
    finally:
        client.delete(setup.workload)


if __name__ == "__main__":
    parser = flags.parser(__doc__)
    parser.add_argument("workload", nargs="?", type=Path, default=flags.EXAMPLES / "transformer.hlo")
    parser.add_argument("--translation", type=Path, default=flags.EXAMPLES / "translation.json", metavar="FILE")
    parser.add_argument("--ranks", type=int, nargs="+", help="by default, all")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--gibibits", type=float, default=656, help="the link's rate")
    parser.add_argument("--machine", metavar="PRESET", help="prices computations as orrery predict does")
    parser.add_argument("--without-overlap", action="store_true", help="as if no collective ran beside them")
    parser.add_argument("--teraflops", type=float, help="prices computations without a recorded time by their flops")
    parser.add_argument("--log", action="store_true", help="write RANK.csv files")
    parser.add_argument("--trace", metavar="NAME", help="store a trace under this name")
    flags.run(drive, parser)
