"""Finds the models that Hugging Face's tools have downloaded. Nothing is fetched."""

import os
import re
from pathlib import Path


def config_of(model: str) -> Path | None:
    """The config.json of an id such as Qwen/Qwen3-8B: that of the main branch, or else the newest."""
    if not re.fullmatch(r"(?!workloads/)\w[\w.-]*/\w[\w.-]*", model):
        return None
    wanted = "models--" + model.replace("/", "--").lower()
    for folder in _cache().glob("models--*"):
        if folder.name.lower() == wanted:
            main = folder / "refs/main"
            commit = main.read_text().strip() if main.is_file() else ""
            configs = filter(Path.is_file, folder.glob("snapshots/*/config.json"))
            return max(
                configs, key=lambda each: (each.parent.name == commit, each.parent.stat().st_mtime), default=None
            )
    return None


def _cache() -> Path:
    variable = os.environ.get
    home = variable("HF_HOME") or Path(variable("XDG_CACHE_HOME") or Path.home() / ".cache", "huggingface")
    return Path(variable("HF_HUB_CACHE") or variable("HUGGINGFACE_HUB_CACHE") or Path(home, "hub"))
