"""Calls to a server. A request's type says which RPC it is for."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, TypeVar

import grpc
from google.longrunning import operations_pb2
from google.protobuf.descriptor import Descriptor
from google.protobuf.message import Message
from google.rpc import error_details_pb2, status_pb2

from orrery._errors import OrreryError
from orrery.type.v1.type_pb2 import Progress

M = TypeVar("M", bound=Message)

_RETRY = {
    "maxAttempts": 5,
    "initialBackoff": "1s",
    "maxBackoff": "8s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE"],
}
# Pings find a frozen server, and a wait is sent again when its replica stops.
_OPTIONS = [
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_receive_message_length", -1),
    (
        "grpc.service_config",
        json.dumps({"methodConfig": [{"name": [{"service": "google.longrunning.Operations"}], "retryPolicy": _RETRY}]}),
    ),
]
_QUIET_SECONDS = 2


class Connection:
    def __init__(self, address: str, tls: grpc.ChannelCredentials | None, token: str | None):
        self.address = address
        options = [*_OPTIONS, ("grpc.enable_http_proxy", int(tls is not None))]
        if token is not None:
            # gRPC takes local credentials on loopback alone, so a token never travels in the clear.
            bearer = grpc.access_token_call_credentials(token)
            tls = grpc.composite_channel_credentials(tls or grpc.local_channel_credentials(), bearer)
        self.channel = grpc.secure_channel(address, tls, options) if tls else grpc.insecure_channel(address, options)

    def is_open(self) -> bool:
        return True

    def close(self) -> None:
        self.channel.close()

    def call(self, request: Message, response: type[M]) -> M:
        with self._explained():
            answer: M = self._method("unary_unary", request, response)(request)
        return answer

    def stream(self, request: Message, response: type[M]) -> Iterator[M]:
        answers = self._method("unary_stream", request, response)(request)
        try:
            with self._explained():
                yield from answers
        finally:
            answers.cancel()

    def merged(self, request: Message, response: type[M]) -> M:
        whole = response()
        for part in self.stream(request, response):
            whole.MergeFrom(part)
        return whole

    def upload(self, first: Message, chunks: Iterable[Message], response: type[M]) -> M:
        """Sends a request, and then one for each piece of its files."""
        unreadable: list[OSError] = []

        def requests() -> Iterator[Message]:
            yield first
            try:
                for chunk in chunks:
                    yield type(first)(chunk=chunk)
            except OSError as error:
                unreadable.append(error)  # gRPC cancels the call, but hides why.
                raise

        pending = self._method("stream_unary", first, response).future(requests())
        try:
            with self._explained():
                answer: M = pending.result()
        except OrreryError:
            if unreadable:
                raise unreadable[0] from None
            raise
        finally:
            pending.cancel()
        return answer

    def run(self, request: Message, result: type[M], chunks: Iterable[Message] | None = None) -> M:
        """Starts an operation and waits for its result. An interrupt cancels it."""
        start = operations_pb2.Operation
        operation = self.call(request, start) if chunks is None else self.upload(request, chunks, start)
        began = time.monotonic()
        shown = 0
        try:
            while not operation.done:
                if time.monotonic() - began > _QUIET_SECONDS:
                    shown = _show(_progress(operation), shown)
                wait = operations_pb2.WaitOperationRequest(name=operation.name, timeout={"seconds": 1})
                operation = self.call(wait, start)
        except (KeyboardInterrupt, SystemExit):
            with suppress(OrreryError):
                self.call(operations_pb2.CancelOperationRequest(name=operation.name), start)
            raise
        finally:
            _show("", shown)
        if operation.HasField("error"):
            raise _error(operation.error)
        return result.FromString(operation.response.value)

    def _method(self, kind: str, request: Message, response: type[Message]) -> Any:
        path = _path(request.DESCRIPTOR)
        return getattr(self.channel, kind)(path, type(request).SerializeToString, response.FromString)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as failure:
            status = dict(failure.trailing_metadata() or ()).get("grpc-status-details-bin")
            if status:
                raise _error(status_pb2.Status.FromString(status)) from None
            message = failure.details()
            if failure.code() == grpc.StatusCode.UNAVAILABLE:
                message = (
                    f"Orrery does not answer at {self.address}. Check that it runs there, and give ca if it uses TLS;"
                    f" beyond loopback a token needs TLS. gRPC says: {message}"
                )
            raise OrreryError(message, failure.code().name) from None


@cache
def _path(request: Descriptor) -> str:
    """Each RPC has a request of its own, in its package."""
    package = request.file.package
    for module in [module for name, module in sys.modules.copy().items() if name.startswith(f"{package}.")]:
        for service in module.DESCRIPTOR.services_by_name.values() if hasattr(module, "DESCRIPTOR") else ():
            for method in service.methods:
                if method.input_type is request:
                    return f"/{service.full_name}/{method.name}"
    raise TypeError(f"{request.full_name} is the request of no RPC.")


def _error(status: Any) -> OrreryError:
    info = error_details_pb2.ErrorInfo()
    for detail in status.details:
        detail.Unpack(info)
    code = next(code.name for code in grpc.StatusCode if code.value[0] == status.code)
    return OrreryError(status.message, code, info.reason, info.metadata)


def _progress(operation: Any) -> str:
    progress = Progress.FromString(operation.metadata.value)
    count = f", {progress.done_count:,} of {progress.total_count:,}" if progress.total_count else ""
    return "".join(filter(str.isprintable, f"{progress.stage or progress.title}{count}"))


def _show(line: str, width: int) -> int:
    """Writes over the last line of progress, where a person is watching."""
    if (line or width) and (sys.stderr.isatty() or "ipykernel" in sys.modules):
        print(f"\r{line:{width}}", end="" if line else "\r", file=sys.stderr, flush=True)
    return len(line)
