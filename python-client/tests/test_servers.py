"""Starting, reaching, interrupting and stopping servers."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pytest
from conftest import LAUNCHER
from google.longrunning import operations_pb2, operations_pb2_grpc

import orrery


def eventually(holds: Callable[[], bool]) -> None:
    end = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < end
        time.sleep(0.1)


def test_a_launcher_that_is_missing_or_fails_is_named(tmp_path: Path) -> None:
    launcher = tmp_path / "orrery"
    with pytest.raises(orrery.OrreryError, match="ORRERY_LAUNCHER"):
        orrery.start(launcher).models()
    launcher.write_text("#!/bin/sh\necho 'error: no java' >&2")
    launcher.chmod(0o755)
    with pytest.raises(orrery.OrreryError, match="did not start a server. error: no java"):
        orrery.start(launcher).models()


def test_a_killed_python_leaves_no_server_and_no_files(tmp_path: Path) -> None:
    launcher, scratch = tmp_path / "orrery", tmp_path / "scratch"
    launcher.write_text(f'#!/bin/sh\necho $$ >"{tmp_path}/pid"\nexec "{LAUNCHER}" "$@"')
    launcher.chmod(0o755)
    scratch.mkdir()
    program = "import orrery, os; orrery.models(); os.kill(os.getpid(), 9)"
    environment = {**os.environ, "ORRERY_LAUNCHER": str(launcher), "TMPDIR": str(scratch)}
    assert subprocess.run([sys.executable, "-c", program], env=environment, check=False).returncode == -signal.SIGKILL
    eventually(lambda: not any(scratch.iterdir()))
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_an_interrupt_cancels_the_work_and_a_study_goes_on(tmp_path: Path) -> None:
    def interrupting(point: orrery.Point) -> float:
        if point["x"] == 3:
            os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.1)
        return float(point["x"])

    # A shell's background job starts with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with orrery.start(data=tmp_path) as client:
        with pytest.raises(KeyboardInterrupt):
            client.study({"parameters": {"x": range(100)}}, evaluator=interrupting, name="slow", workers=1)
        operations = operations_pb2_grpc.OperationsStub(client.channel)
        (started,) = operations.ListOperations(operations_pb2.ListOperationsRequest()).operations
        assert operations.WaitOperation(operations_pb2.WaitOperationRequest(name=started.name)).error.code == 1
        assert list(client.resume("slow", evaluator=lambda point: point["x"]).frame()["value"]) == list(range(100))


def test_a_secured_server_calls_a_served_function(tmp_path: Path) -> None:
    cert, key, tokens = tmp_path / "cert.pem", tmp_path / "key.pem", tmp_path / "tokens"
    subject = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *subject.split(), "-out", cert, "-keyout", key], check=True, capture_output=True)
    token = "a-token-for-this-test-alone"
    tokens.write_text(f"write {token}\n")
    with orrery.serve("127.0.0.1:0", evaluator=lambda point: {"square": point["x"] ** 2}) as functions:
        flags = {"listen": "127.0.0.1:0", "data": tmp_path / "data", "cert": cert, "key": key, "tokens": tokens}
        flags |= {"evaluator": f"ours={functions.address}"}
        words = [LAUNCHER, "serve", "--quiet", *(f"--{flag}={value}" for flag, value in flags.items())]
        with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
            try:
                lines = (line for line in server.stderr or () if line.startswith("Serving"))
                address = re.findall(r"127\.0\.0\.1:\d+", next(lines))[0]
                keys = {"evaluator": "ours", "parameters": {"x": [-3, 2]}, "objectives": ["square"]}
                with orrery.connect(address, token=token, ca=cert) as client:
                    assert client.study(keys).best.metrics["square"] == 4
                    with pytest.raises(ValueError, match="orrery.serve"):
                        client.study(keys, evaluator=lambda point: 0)
                with pytest.raises(orrery.OrreryError) as refusal:
                    orrery.connect(address, token="another", ca=cert).models()
                assert refusal.value.code == "UNAUTHENTICATED"
            finally:
                server.terminate()


def test_a_port_with_no_server_is_named() -> None:
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(orrery.OrreryError, match=f"does not answer at {address}"):
            orrery.connect(address).models()
