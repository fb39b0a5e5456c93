"""Serves Python functions to Orrery, as evaluators and network back ends."""

import re
import secrets
import traceback
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Self

import grpc

from orrery._errors import Infeasible, OrreryError
from orrery._network import Network, simulate
from orrery.backend.v1.backend_pb2 import NetworkMachine, SimulateNetworkRequest, SimulateNetworkResponse
from orrery.evaluator.v1.evaluator_pb2 import EvaluateRequest, EvaluateResponse

NAME = "python"
"""What a local server calls this process's functions."""
SETTING = "function"
"""The back end's setting that says which of them a run is for."""
VALUE = "value"
"""The metric of an evaluator that gives one number."""
_THREADS = 64  # Each run of a network holds one.


class Point(dict[str, Any]):
    """A study's parameters and fixed settings. Names match in any letter case, and `seed` numbers a repeat."""

    seed = 0

    def __missing__(self, name: str) -> Any:
        usual = name.lower().replace("-", "_")
        if usual in self:
            return self[usual]
        raise KeyError(name)

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default


def point_of(texts: Mapping[str, str]) -> Point:
    """Numbers, `true` and `false` become Python's own."""

    def value(text: str) -> object:
        if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text):
            return int(text) if text.lstrip("+-").isdigit() else float(text)
        return {"true": True, "false": False}.get(text, text)

    return Point({name: value(texts[name]) for name in sorted(texts)})


Evaluator = Callable[[Point], float | Mapping[str, float]]
"""Measures a point: one number, which is the metric `value`, or several by name."""


class PlugIn:
    """A running server of functions. Leaving its `with` block stops it."""

    def __init__(
        self,
        listen: str,
        evaluator_of: Callable[[str], Evaluator],
        network_of: Callable[[NetworkMachine], Network],
        settings: list[str],
    ):
        def evaluate(request: EvaluateRequest, context: grpc.ServicerContext) -> EvaluateResponse:
            with _reported(context):
                return _measure(evaluator_of(request.study), request)

        def run(requests: Iterator[SimulateNetworkRequest], context: grpc.ServicerContext) -> Iterator[Any]:
            with _reported(context):
                yield from simulate(requests, network_of, settings)

        services = {
            "orrery.evaluator.v1.EvaluatorService": {
                "Evaluate": grpc.unary_unary_rpc_method_handler(
                    evaluate, EvaluateRequest.FromString, EvaluateResponse.SerializeToString
                )
            },
            "orrery.backend.v1.NetworkBackendService": {
                "SimulateNetwork": grpc.stream_stream_rpc_method_handler(
                    run, SimulateNetworkRequest.FromString, SimulateNetworkResponse.SerializeToString
                )
            },
        }
        handlers = [grpc.method_handlers_generic_handler(name, methods) for name, methods in services.items()]
        self._server = grpc.server(ThreadPoolExecutor(_THREADS), handlers, options=[("grpc.so_reuseport", 0)])
        try:
            self.address = f"{listen.rpartition(':')[0]}:{self._server.add_insecure_port(listen)}"
        except RuntimeError:
            raise OrreryError(f"Cannot listen on {listen}. Give a HOST:PORT that is free.") from None
        self._server.start()

    def wait(self) -> None:
        """Serves until the process is stopped."""
        self._server.wait_for_termination()

    def close(self) -> None:
        self._server.stop(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()


def serve(listen: str, *, evaluator: Evaluator | None = None, network: Network | None = None) -> PlugIn:
    """Serves functions for a server that was started with `--evaluator NAME=ADDRESS` or `--backend NAME=ADDRESS`."""

    def absent(_: object) -> Any:
        raise LookupError("orrery.serve was given no function of this kind")

    return PlugIn(
        listen, (lambda _: evaluator) if evaluator else absent, (lambda _: network) if network else absent, []
    )


class Functions(PlugIn):
    """The functions of the calls that are under way, for a local server."""

    def __init__(self) -> None:
        self._lent: dict[str, Any] = {}
        super().__init__(
            "127.0.0.1:0",
            lambda study: self._lent[study.removeprefix("studies/")],
            lambda machine: self._lent[machine.settings[SETTING]],
            [SETTING],
        )

    @contextmanager
    def lend(self, function: Evaluator | Network, key: str = "") -> Iterator[str]:
        """Offers a function under a study's name, or else under a fresh key."""
        key = key.removeprefix("studies/") or f"f{secrets.token_hex(8)}"
        self._lent[key] = function
        try:
            yield key
        finally:
            del self._lent[key]


class Watched:
    """A function that remembers its first exception, for the caller's traceback."""

    def __init__(self, function: Callable[[Any], Any]):
        self.__name__ = getattr(function, "__name__", "")
        self.failure: Exception | None = None
        self._function = function

    def __call__(self, argument: Any) -> Any:
        try:
            return self._function(argument)
        except Infeasible:
            raise
        except Exception as failure:
            self.failure = self.failure or failure
            raise


def _measure(evaluator: Evaluator, request: EvaluateRequest) -> EvaluateResponse:
    point = point_of(request.parameters)
    point.seed = request.seed
    try:
        measured = evaluator(point)
    except Infeasible as refusal:
        return EvaluateResponse(infeasible_reason=str(refusal) or "The evaluator does not allow it.")
    metrics = measured if isinstance(measured, Mapping) else {VALUE: measured}
    return EvaluateResponse(metrics={name: float(figure) for name, figure in metrics.items()})


@contextmanager
def _reported(context: grpc.ServicerContext) -> Iterator[None]:
    """Ends the call with the exception's last line, which Orrery repeats."""
    try:
        yield
    except Exception as failure:
        context.abort(grpc.StatusCode.UNKNOWN, traceback.format_exception_only(failure)[-1].strip()[:1000])
        raise
