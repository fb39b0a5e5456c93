"""Turns plain arguments into what requests carry. A server opens no paths, so files travel with them."""

import errno
import glob
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from orrery._hugging_face import config_of
from orrery.graph.v1.training_pb2 import TrainingSpec
from orrery.simulator.v1.simulator_pb2 import MachineChoice
from orrery.type.v1.type_pb2 import FileChunk

AnyPath = str | os.PathLike[str]
Keys = Mapping[str, Any]
Source = AnyPath | Keys
"""A name, the path of a file, or the keys that such a file would hold."""
Files = AnyPath | Sequence[AnyPath]
"""A stored name, a file, a folder or a list of files."""

INLINE_BYTES = 3 << 20
_CHUNK_BYTES = 1 << 20
_MODEL_FILE = "config.json"


def as_json(value: object) -> str:
    """JSON is YAML too, in which every string stays text."""

    def plain(other: Any) -> object:
        if isinstance(other, os.PathLike):
            return os.fspath(other)
        if isinstance(other, Mapping):
            return dict(other)
        return other.tolist() if hasattr(other, "tolist") else list(other)

    return json.dumps(value, default=plain, ensure_ascii=False)


def dotted(keys: Keys | None, prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in (keys or {}).items():
        flat |= dotted(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
    return flat


def settings(keys: Keys | None) -> list[str]:
    return [f"{key}={as_json(value)}" for key, value in dotted(keys).items()]


def count(name: str, value: int | None) -> int:
    """A request takes 0 for a count that is left out."""
    if value is not None and value < 1:
        raise ValueError(f"{name} is {value}. Give 1 or more.")
    return value or 0


def find(value: object, *folders: Path) -> Path | None:
    """The path that a value names, in these folders or the current one."""
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        return None
    paths = (folder / os.path.expanduser(value) for folder in (*folders, Path()))
    return next((path for path in paths if os.path.exists(path) or _of_prefix(path)), None) or config_of(str(value))


def _of_prefix(prefix: Path) -> list[Path]:
    """The Chakra traces that ASTRA-sim names by their prefix, with their group file."""

    def beside(pattern: str) -> list[Path]:
        return [each for each in _listed(prefix.parent) if re.fullmatch(pattern, each.name)]

    name = re.escape(prefix.name)
    traces = beside(rf"{name}\.\d+\.e[tg](\.gz)?") or beside(rf"{name}\.\d+\.json(\.gz)?")
    return traces and traces + (beside(rf"{name}(\.comm_groups?)?\.json") or beside(r"comm_groups?\.json"))


def path_or_name(value: AnyPath) -> Path | str:
    """A missing file is refused here, unless its path could be a name."""
    if path := find(value):
        return path
    if isinstance(value, str) and re.fullmatch(r"((workloads|snapshots|traces)/)?[\w.@-]+", value):
        return value
    raise missing(value)


def missing(path: AnyPath) -> FileNotFoundError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path))


def whole(source: Source, name: str = "") -> FileChunk:
    """A small file, which travels inside its request."""
    if isinstance(source, Mapping):
        return FileChunk(name=name, text=as_json(source))
    path = Path(source).expanduser()
    if path.stat().st_size > INLINE_BYTES:
        raise ValueError(f"{path}: a file of this kind may hold 3 MiB. Compress it with gzip.")
    return FileChunk(name=str(path), data=path.read_bytes())


def keys_of(source: Source) -> dict[str, Any]:
    """Only to find the paths in a file. The server reads it in earnest, and says what is wrong."""
    try:
        text = as_json(source) if isinstance(source, Mapping) else Path(source).read_bytes()
        keys = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError:
        return {}
    return keys if isinstance(keys, dict) else {}


def folder_of(source: Source) -> Path:
    return Path() if isinstance(source, Mapping) else Path(source).parent


def machine(source: Source, nodes: int | None = None, changes: Iterable[str] = ()) -> MachineChoice:
    choice = MachineChoice(node_count=count("nodes", nodes), settings=changes)
    if isinstance(source, str) and re.fullmatch(r"[\w-]*", source) and not os.path.isfile(source):
        choice.preset = source
    else:
        choice.file.CopyFrom(whole(source, "machine"))
    return choice


def run_file(path: Path) -> Path | None:
    """The one small file that a path stands for, if it could be a training run."""
    if path.is_dir():
        recorded = r"(?i)(.*(trace|rank).*\.json|.*\.(et|hlo|sts))(\.gz)?"
        if any(re.fullmatch(recorded, each.name) for each in path.iterdir()):
            return None
        path /= _MODEL_FILE
    return path if path.is_file() and path.stat().st_size <= INLINE_BYTES else None


def training(source: str | Path | Keys, overrides: Keys | None = None) -> TrainingSpec:
    """A model's name, or a run's file or keys, with the model's file that those name."""
    spec = TrainingSpec(model=source) if isinstance(source, str) else TrainingSpec(file=whole(source, "workload"))
    keys = {} if isinstance(source, str) else keys_of(source)
    if overrides and isinstance(overrides.get("model"), str | os.PathLike):
        model = find(overrides["model"])
    elif keys.keys() & {"zero_optimization", "train_batch_size", "train_micro_batch_size_per_gpu"}:
        model = find(folder_of(source) / _MODEL_FILE)
    else:
        model = find(keys.get("model"), folder_of(source))
    if model and (file := run_file(model)):
        spec.model_file.CopyFrom(whole(file))
    return spec


def requests_file(source: Source, overrides: Keys | None) -> Path | None:
    """The trace of requests that a serving run's loads name."""
    for keys, folder in ((overrides or {}, Path()), (keys_of(source), folder_of(source))):
        loads = keys.get("load", {})
        named = [
            load.get("trace") for load in (loads if isinstance(loads, list) else [loads]) if isinstance(load, dict)
        ]
        traces = {find(name, folder) or Path(name) for name in [*named, keys.get("load.trace")] if name}
        if len(traces) > 1:
            raise ValueError(f"The loads name {len(traces)} traces. Make a call for each.")
        if traces:
            return traces.pop()
    return None


def files_of(paths: Iterable[AnyPath]) -> list[Path]:
    """Files, and those of folders, each with the files that its format keeps beside it."""
    found: dict[Path, None] = {}
    for path in (Path(each).expanduser() for each in paths):
        if not path.is_file() and (traces := _of_prefix(path)):
            found |= dict.fromkeys(traces)
            continue
        path.stat()
        for file in _in_run(path):
            found |= dict.fromkeys([file, *_companions(file)])
    if not found:
        raise ValueError("There are no files there. Give a file, or a folder that holds some.")
    return list(found)


def _in_run(path: Path) -> list[Path]:
    """TAU and Charm++ make folders in a run's own, which often holds the program and its output too."""
    inner = [*sorted(path.glob("MULTI__*")), *sorted(path.glob("*.projdir.*"))]
    files = [file for folder in (path, *inner) for file in _listed(folder)]
    if any(re.fullmatch(r"(?i)(.*\.sts|profile(\.-?\d+){3})(\.gz)?", file.name) for file in files):
        logs = r"(?i)(.*\.(sts|projrc|\d+\.log|sumd?)|profile(\.-?\d+){3})(\.gz)?"
        return [file for file in files if re.fullmatch(logs, file.name)]
    return [file for file in files if file.name.endswith((".otf2", ".otf2.gz"))] or files


def _listed(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.exists() else []
    return sorted(each for each in path.iterdir() if each.is_file() and not each.name.startswith("."))


def _companions(file: Path) -> list[Path]:
    base, ending = os.path.splitext(str(file).removesuffix(".gz"))
    if ending == ".otf2":
        return [each for other in (f"{base}.def", f"{base}.def.gz", base) for each in _listed(Path(other))]
    if ending == ".sts":
        stem = Path(base).name.removesuffix(".sum")
        wanted = "*.sum*" if base.endswith(".sum") else "*"
        return [each for each in _in_run(file.parent) if each.match(f"{glob.escape(stem)}.{wanted}")]
    return _listed(Path(f"{file}_files"))  # As SimGrid writes its traces.


def chunks(files: Iterable[Path]) -> Iterator[FileChunk]:
    for path in files:
        with path.open("rb") as file:
            yield from pieces(str(path), iter(lambda: file.read(_CHUNK_BYTES), b""))


def pieces(name: str, blocks: Iterable[bytes]) -> Iterator[FileChunk]:
    """A chunk with a name starts a file, and one without continues it."""
    yield FileChunk(name=name, data=b"")
    for block in blocks:
        for at in range(0, len(block), _CHUNK_BYTES):
            yield FileChunk(data=block[at : at + _CHUNK_BYTES])
