"""A server that lives no longer than this process."""

import atexit
import os
import re
import secrets
import shutil
import signal
import subprocess
import tempfile
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path

from orrery._connection import Connection
from orrery._errors import OrreryError
from orrery._inputs import AnyPath
from orrery._plugins import NAME, Functions

# Its input is a pipe from Python, which closes however Python ends. "kill 0" reaches this process group alone.
_KEEPER = """
folder=$1
shift
trap : TERM
exec 3<&0
(read -r _ <&3; kill 0) 2>/dev/null &
"$@" 3<&- </dev/null
rm -rf "$folder"
kill 0
"""
_STOP_SECONDS = 30


class LocalServer(Connection):
    def __init__(self, launcher: AnyPath | None, data: AnyPath | None):
        program = _find(launcher)
        self._folder = Path(tempfile.mkdtemp(prefix="orrery-"))
        token = secrets.token_hex(24)
        (self._folder / "tokens").write_text(f"write {token}\n")
        self.functions = Functions()
        flags = {
            "listen": "127.0.0.1:0",
            "data": Path(data).expanduser() if data else self._folder / "data",
            "tokens": self._folder / "tokens",
            "evaluator": f"{NAME}={self.functions.address}",
            "backend": f"{NAME}={self.functions.address}",
        }
        command = [program, "serve", "--quiet", *(f"--{flag}={value}" for flag, value in flags.items())]
        # In a session of its own, Ctrl-C interrupts the work and not the server.
        self._process = subprocess.Popen(
            ["sh", "-c", _KEEPER, "orrery-keeper", self._folder, *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        )
        try:
            super().__init__(self._await_address(program), None, token)
        except BaseException:
            self._stop()
            raise
        self._owner = os.getpid()
        atexit.register(self.close)

    def is_open(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        atexit.unregister(self.close)
        if self._owner == os.getpid():
            super().close()
            self._stop()

    def _await_address(self, program: str) -> str:
        log = self._process.stderr
        assert log
        said: deque[str] = deque(maxlen=10)
        for line in log:
            if found := re.match(r"Serving .*? on (127\.0\.0\.1:\d+)", line):
                threading.Thread(target=deque, args=(log, 0), daemon=True).start()  # A full pipe would block it.
                return found[1]
            said.append(line)
        raise OrreryError(f"{program} did not start a server. {''.join(said)}".strip(), "UNAVAILABLE", "NOT_STARTED")

    def _stop(self) -> None:
        for how in (signal.SIGTERM, signal.SIGKILL):
            if self.is_open():
                os.killpg(self._process.pid, how)
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_STOP_SECONDS)
        assert self._process.stdin
        self._process.stdin.close()
        self.functions.close()
        shutil.rmtree(self._folder, ignore_errors=True)


def _find(launcher: AnyPath | None) -> str:
    name = os.path.expanduser(launcher or os.environ.get("ORRERY_LAUNCHER") or "orrery")
    if found := shutil.which(name):
        return os.path.abspath(found)
    raise OrreryError(
        f'There is no program "{name}" to start a server with. Put Orrery\'s bin folder on the PATH, set ORRERY_LAUNCHER'
        ' to its launcher, or use a running server with orrery.connect("HOST:PORT").',
        "FAILED_PRECONDITION",
        "NO_LAUNCHER",
    )
