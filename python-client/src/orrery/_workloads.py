"""Finds what a workload or a study names, and gets it to the server."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from google.protobuf.empty_pb2 import Empty

from orrery import _inputs as inputs
from orrery._connection import Connection
from orrery._errors import OrreryError
from orrery._inputs import Files, Keys, Source
from orrery.gpu.v1.gpu_pb2 import DeleteOutputRequest
from orrery.graph.v1 import graph_pb2
from orrery.graph.v1.training_pb2 import TrainingSpec
from orrery.simulator.v1 import study_pb2
from orrery.simulator.v1.simulator_pb2 import ResolveNamesRequest, ResolveNamesResponse
from orrery.tracing.v1 import tracing_pb2

_DELETIONS = {
    "workloads": graph_pb2.DeleteWorkloadRequest,
    "traces": tracing_pb2.DeleteTraceRequest,
    "studies": study_pb2.DeleteStudyRequest,
    "outputs": DeleteOutputRequest,
}


def delete(server: Connection, name: str) -> None:
    kind = name.partition("/")[0]
    if kind not in _DELETIONS:
        raise ValueError(f'"{name}" is not a whole name. It must start with {"/, ".join(_DELETIONS)}/.')
    server.call(_DELETIONS[kind](name=name), Empty)


@contextmanager
def temporary(server: Connection, name: str) -> Iterator[str]:
    try:
        yield name
    finally:
        with suppress(OrreryError):  # It must not hide the result, or the first error.
            delete(server, name)


def training_of(server: Connection, workload: Source | Files, overrides: Keys | None = None) -> TrainingSpec | None:
    """None for a workload that is stored, or must be imported."""
    if isinstance(workload, Mapping):
        return inputs.training(workload, overrides)
    found = _located(workload)
    if isinstance(found, list):
        file = inputs.run_file(found[0]) if len(found) == 1 else None
        is_run = file and server.call(ResolveNamesRequest(file=inputs.whole(file)), ResolveNamesResponse).training
        return inputs.training(file, overrides) if file and is_run else None
    if not server.call(ResolveNamesRequest(workload=found), ResolveNamesResponse).models.model:
        try:
            server.call(graph_pb2.GetWorkloadRequest(name=found), Empty)
            return None
        except OrreryError as error:
            if error.code != "NOT_FOUND" or "/" in found:
                raise
        if re.search(r"\.[A-Za-z]+$", found):
            raise inputs.missing(found)
    return inputs.training(found, overrides)  # For an unknown name, the server suggests the nearest model.


def upload(server: Connection, paths: Iterable[inputs.AnyPath], settings: Iterable[str] = ()) -> str:
    request = graph_pb2.UploadWorkloadRequest(options=graph_pb2.ImportOptions(settings=settings))
    return server.upload(request, inputs.chunks(inputs.files_of(paths)), graph_pb2.UploadWorkloadResponse).workload.name


def stored_workload(server: Connection, workload: Files, settings: list[str], cleanup: ExitStack) -> str:
    found = _located(workload)
    if not isinstance(found, str):
        return cleanup.enter_context(temporary(server, upload(server, found, settings)))
    if settings:
        raise ValueError(f'{settings[0]} is a setting for an import, but "{found}" is stored already. Name its file.')
    return found


def stored_trace(server: Connection, trace: Files, cleanup: ExitStack) -> str:
    found = _located(trace)
    if isinstance(found, str):
        return found
    files = inputs.files_of(found)
    request = tracing_pb2.UploadTraceRequest(options=tracing_pb2.StoreOptions(title=found[0].resolve().name))
    stored = server.upload(request, inputs.chunks(files), tracing_pb2.UploadTraceResponse).trace
    return cleanup.enter_context(temporary(server, stored.name))


def _located(files: Files) -> list[Path] | str:
    if not isinstance(files, str | os.PathLike):
        return [Path(each) for each in files]
    found = inputs.path_or_name(files)
    return found if isinstance(found, str) else [found]


def study(server: Connection, source: Source, overrides: Keys | None) -> study_pb2.StudyDefinition:
    """A study with the files that its keys name. Those in its file are looked for beside it first."""
    definition = study_pb2.StudyDefinition(file=inputs.whole(source, "study"), settings=inputs.settings(overrides))
    own, given = inputs.dotted(inputs.keys_of(source)), inputs.dotted(overrides)
    if "evaluator" in own | given:
        return definition

    def paths(*keys: str) -> Iterator[tuple[str, Path]]:
        for key in keys:
            value = given.get(key, own.get(key))
            for each in value if isinstance(value, list | tuple) else [value]:
                if path := inputs.find(each, *([] if key in given else [inputs.folder_of(source)])):
                    yield str(each), path

    for key in ("machine", "chip", "faults", "translation"):
        for _, path in paths(key):
            if path.is_file():
                getattr(definition, f"{key}_file").CopyFrom(inputs.whole(path))
    for choice, path in paths("parameters.machine", "parameters.machine.choices"):
        if path.is_file():
            definition.machine_files[choice].CopyFrom(inputs.whole(path))
    for choice, path in paths("parameters.workload", "parameters.workload.choices"):
        if not (small := _inline(server, path)):
            raise ValueError(f"{choice} is over 3 MiB, which a workload that varies cannot be. Compress it with gzip.")
        definition.workloads[choice].CopyFrom(small)
    requests = next((path for _, path in paths("load.trace", "set.load.trace")), None)
    for _, path in paths("workload"):
        if not (small := _inline(server, path)):
            definition.own_workload = upload(server, [path])
        elif small.HasField("training"):
            definition.training.CopyFrom(small.training)
            requests = requests or inputs.requests_file(small.training.file.name, None)
        else:
            definition.workload_files.extend(small.files)
    if requests:
        definition.trace_file.CopyFrom(inputs.whole(requests))
    return definition


def _inline(server: Connection, path: Path) -> study_pb2.StudyWorkload | None:
    """None if it is too large for a request."""
    if spec := training_of(server, path):
        return study_pb2.StudyWorkload(training=spec)
    files = inputs.files_of([path])
    if sum(file.stat().st_size + 256 for file in files) > inputs.INLINE_BYTES:
        return None
    return study_pb2.StudyWorkload(files=map(inputs.whole, files))
