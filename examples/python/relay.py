"""Serves a simulator that is a C++ program as a network back end, with one process of it for each run.

After the lines that describe the machine, the program reads these:

    at PICOS
    send ID ROUTE BYTES
    until PICOS          (negative for no bound)

It answers "until" with the line "PICOS ID... METRIC=VALUE...".
"""

import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc
from orrery.backend.v1 import backend_pb2, backend_pb2_grpc

NO_BOUND = 2**63 - 1


class Refusal(Exception):
    """The run cannot be made as it was asked for."""


def build(source: Path, libraries: list[str]) -> Path:
    program = source.parent / "target" / source.stem
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        program.parent.mkdir(exist_ok=True)
        links = [f"-l{name}" for name in libraries]
        subprocess.run(["g++", "-std=c++17", "-O1", "-Wall", source, "-o", program, *links], check=True)
    return program


@dataclass
class Relay:
    command: list[str]
    # From the machine, its links and its routes: the program's first lines, and the fields of the first response.
    platform: Callable[[Any, list[Any], list[Any]], tuple[list[str], dict[str, Any]]]

    def SimulateNetwork(self, requests: Iterator[Any], context: Any) -> Iterator[Any]:
        with subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:
            context.add_callback(worker.kill)  # It may be deep in a turn when the run is cancelled.
            try:
                yield from self.relay(requests, worker)
            except Refusal as refusal:
                context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(refusal))
            except (BrokenPipeError, EOFError):
                context.abort(grpc.StatusCode.ABORTED, f"the simulator ended with status {worker.wait()}; see its log")

    def relay(self, requests: Iterator[Any], worker: Any) -> Iterator[Any]:
        def tell(lines: list[str]) -> None:
            print(*lines, sep="\n", file=worker.stdin, flush=True)

        def ask(bound: int, **fields: Any) -> Any:
            tell([f"until {-1 if bound == NO_BOUND else bound}"])
            words = worker.stdout.readline().split()
            if not words:
                raise EOFError
            time, *ids = [int(word) for word in words if "=" not in word]
            metrics = {name: float(value) for name, value in (word.split("=") for word in words if "=" in word)}
            return backend_pb2.SimulateNetworkResponse(time_picos=time, completed_ids=ids, metrics=metrics, **fields)

        whole = backend_pb2.SimulateNetworkRequest()
        for request in requests:
            whole.MergeFrom(request)
            if request.HasField("until_picos"):
                lines, greeting = self.platform(whole.machine, list(whole.links), list(whole.routes))
                tell(lines)
                yield ask(0, **greeting)
                break
        for request in requests:
            sends = [f"send {each.id} {each.route} {each.size_bytes!r}" for each in request.messages]
            tell([f"at {request.start_picos}", *sends])
            if request.HasField("until_picos"):
                yield ask(request.until_picos)

    def serve(self, address: str) -> None:
        server = grpc.server(ThreadPoolExecutor(64), options=[("grpc.so_reuseport", 0)])
        backend_pb2_grpc.add_NetworkBackendServiceServicer_to_server(self, server)
        port = server.add_insecure_port(address)
        server.start()
        print(f"Serving on {address.rpartition(':')[0]}:{port}", flush=True)
        server.wait_for_termination()
