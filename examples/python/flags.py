"""The command-line flags that these examples share."""

import argparse
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import grpc
import orrery

EXAMPLES = Path(__file__).resolve().parent.parent


def parser(description: str | None) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(description=description)
    flags.add_argument("--server", default="127.0.0.1:7600", metavar="HOST:PORT", help="the services or the gateway")
    flags.add_argument("--ca", type=Path, metavar="FILE", help="call over TLS, and trust this certificate")
    flags.add_argument("--token-file", type=Path, metavar="FILE", help="send this bearer token")
    flags.add_argument("--out", type=Path, default=Path("."), metavar="DIR", help="where reports go")
    return flags


def run(job: Callable[[orrery.Client, argparse.Namespace], None], flags: argparse.ArgumentParser) -> None:
    """A refusal ends the program with the server's own sentence."""
    options = flags.parse_args()
    with warnings.catch_warnings(record=True) as doubts:
        try:
            token = options.token_file.read_text() if options.token_file else None
            with orrery.connect(options.server, token=token, ca=options.ca) as client:
                job(client, options)
        except (orrery.OrreryError, OSError) as error:
            sys.exit(f"error: {error}")
        except grpc.RpcError as error:
            sys.exit(f"error: {error.details()}")
    for doubt in doubts:
        print(f"warning: {doubt.message}", file=sys.stderr)
