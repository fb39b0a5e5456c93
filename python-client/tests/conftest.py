"""The tests need the launcher, in ORRERY_LAUNCHER or on the PATH."""

import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

PROJECT = Path(__file__).resolve().parents[2]
LAUNCHER = os.environ.get("ORRERY_LAUNCHER", "orrery")
Command = Callable[..., Any]


def steady(value: Any) -> Any:
    """A result without what differs from run to run."""
    if isinstance(value, dict):
        return {key: steady(each) for key, each in value.items() if key not in ("engine_seconds", "trace")}
    return [steady(each) for each in value] if isinstance(value, list) else value


@pytest.fixture
def command(tmp_path: Path) -> Command:
    """What the command line prints with --json."""

    def run(*words: object) -> Any:
        environment = {**os.environ, "ORRERY_DATA": str(tmp_path / "data")}
        return steady(json.loads(subprocess.check_output([LAUNCHER, *map(str, words), "--json"], env=environment)))

    return run
