"""Generates the stubs of Orrery's API into the package, as the wheel is built."""

import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from google.rpc import status_pb2
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Stubs(BuildHookInterface[Any]):
    def initialize(self, target_version: str, build_data: dict[str, Any]) -> None:
        protos = Path(self.root).parent / "protos/src/main/proto"
        source = Path(self.root) / "src"
        for old in source.rglob("*_pb2*"):
            old.unlink()
        installed = Path(status_pb2.__file__).parents[2]
        with TemporaryDirectory() as google:
            # Some releases of Google's package give this file another name.
            operations = Path(google, "google/longrunning/operations.proto")
            operations.parent.mkdir(parents=True)
            shutil.copy(min(installed.glob("google/longrunning/operations*.proto")), operations)
            includes = [f"-I{folder}" for folder in (protos, google, installed)]
            outputs = [f"--{kind}_out={source}" for kind in ("python", "pyi", "grpc_python")]
            files = sorted(protos.rglob("*.proto"))
            subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *includes, *outputs, *files], check=True)

        # Generated code refuses to run on libraries older than its generator.
        stub = (source / "orrery/type/v1/type_pb2.py").read_text()
        (protobuf,) = re.findall(r"Protobuf Python Version: (\S+)", stub)
        build_data["dependencies"] += [f"grpcio>={version('grpcio-tools')}", f"protobuf>={protobuf}"]
