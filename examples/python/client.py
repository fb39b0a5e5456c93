"""What every example needs: a channel, operations, and files in chunks. Import it before any of Orrery's stubs."""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from os import environ
from pathlib import Path
from typing import Any

import grpc
from google.longrunning import operations_pb2, operations_pb2_grpc

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent
CHUNK_BYTES = 1 << 20

# Pings find a frozen server, and a wait is sent again when its replica stops.
RETRY = {
    "maxAttempts": 5,
    "initialBackoff": "1s",
    "maxBackoff": "8s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE"],
}
SERVICE_CONFIG = {"methodConfig": [{"name": [{"service": "google.longrunning.Operations"}], "retryPolicy": RETRY}]}
CHANNEL_OPTIONS = [
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.service_config", json.dumps(SERVICE_CONFIG)),
]

PROTOS = EXAMPLES.parent / "protos" / "src" / "main" / "proto"
STUBS = HERE / "generated"


def is_stale(proto: Path) -> bool:
    stub = STUBS / proto.relative_to(PROTOS).with_name(f"{proto.stem}_pb2.py")
    return not stub.exists() or stub.stat().st_mtime < proto.stat().st_mtime


if any(map(is_stale, PROTOS.rglob("*.proto"))):
    subprocess.run(["sh", HERE / "generate.sh"], check=True, env={**environ, "PYTHON": sys.executable})
sys.path.insert(0, str(STUBS))

from orrery.type.v1.type_pb2 import FileChunk


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--server", default="127.0.0.1:7600", metavar="HOST:PORT", help="the services or the gateway")
    parser.add_argument("--ca", type=Path, metavar="FILE", help="call over TLS, and trust this certificate")
    parser.add_argument("--token-file", type=Path, metavar="FILE", help="send this bearer token")
    parser.add_argument("--out", type=Path, default=Path("."), metavar="DIR", help="where reports go")
    return parser


def connect(options: argparse.Namespace) -> grpc.Channel:
    if options.ca:
        credentials = grpc.ssl_channel_credentials(options.ca.read_bytes())
    elif options.token_file:
        # gRPC refuses these credentials on anything but loopback, so a token never travels in the clear.
        credentials = grpc.local_channel_credentials()
    else:
        return grpc.insecure_channel(options.server, CHANNEL_OPTIONS)
    if options.token_file:
        token = grpc.access_token_call_credentials(options.token_file.read_text().strip())
        credentials = grpc.composite_channel_credentials(credentials, token)
    return grpc.secure_channel(options.server, credentials, CHANNEL_OPTIONS)


def run(job: Callable[[grpc.Channel, argparse.Namespace], None], parser: argparse.ArgumentParser) -> None:
    """Runs a job on a channel. A refusal ends the program with the service's own sentence."""
    options = parser.parse_args()
    try:
        with connect(options) as channel:
            job(channel, options)
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")
    except OSError as error:
        sys.exit(str(error))


def wait(channel: grpc.Channel, operation: Any, result: Any) -> Any:
    """Waits for a long-running operation, and unpacks its response into `result`."""
    operations = operations_pb2_grpc.OperationsStub(channel)
    while not operation.done:
        request = operations_pb2.WaitOperationRequest(name=operation.name, timeout={"seconds": 10})
        operation = operations.WaitOperation(request)
    if operation.HasField("error"):
        sys.exit(operation.error.message)
    if not operation.response.Unpack(result):
        sys.exit(f"{operation.name} gave a {operation.response.TypeName()}.")
    return result


def chunks(paths: Iterable[Path]) -> Iterator[FileChunk]:
    """A chunk with a name starts a file, and one without continues it."""
    for path in paths:
        with path.open("rb") as file:
            yield FileChunk(name=path.name, data=file.read(CHUNK_BYTES))
            while data := file.read(CHUNK_BYTES):
                yield FileChunk(data=data)


def files_of(path: Path) -> list[Path]:
    """Fails here if the path is missing: inside a stream, gRPC would hide the cause."""
    return [path] if path.is_file() else sorted(each for each in path.iterdir() if each.is_file())


def assemble(pieces: Iterable[FileChunk]) -> dict[str, bytearray]:
    """The files that some chunks hold, by name."""
    files: dict[str, bytearray] = {}
    name = ""
    for chunk in pieces:
        name = chunk.name or name
        files.setdefault(name, bytearray()).extend(chunk.data or chunk.text.encode())
    return files


def save(responses: Iterable[Any], path: Path) -> None:
    """Writes the one file in a stream of responses."""
    (content,) = assemble(each.chunk for each in responses if each.HasField("chunk")).values()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    print(f"Wrote {path}")


def warn(warnings: Iterable[str]) -> None:
    for warning in dict.fromkeys(warnings):
        print(f"warning: {warning}", file=sys.stderr)
