"""Results equal the command line's, or a closed form."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import PROJECT, Command, steady

import orrery

EXAMPLES = PROJECT / "examples"
SMALL = {"layers": 2, "hidden": 256, "heads": 4, "vocab": 1000}


def test_a_whole_run(command: Command) -> None:
    changes = {"parallel": {"tensor": np.int64(2)}, "network.scale_out.rate": "200 Gb/s"}
    run = orrery.predict("llama3-8b", "dgx-h100", nodes=2, set=changes, tokens="1T", price=2.5, deadline="90d")
    flags = "--nodes=2 --set=parallel.tensor=2 --set=network.scale_out.rate=200Gb/s --tokens=1T --price=2.5"
    assert steady(run.to_dict()) == command(
        "predict", "llama3-8b", "--machine=dgx-h100", "--deadline=90d", *flags.split()
    )
    assert run.frame("training.plan.stages")["layer_count"].sum() == 32
    assert f"{run.run.days:.1f} days" in repr(run)


def test_files_are_uploaded_and_a_page_is_written(command: Command, tmp_path: Path) -> None:
    hlo, machine = EXAMPLES / "transformer.hlo", EXAMPLES / "cluster.yaml"
    assert steady(orrery.predict(hlo, machine).to_dict()) == command("predict", hlo, "--machine", machine)
    step = orrery.predict({"model": SMALL, "training": {"sequence": 128}}, "dgx-h100", report=tmp_path / "a/step.html")
    assert "<title>" in (tmp_path / "a/step.html").read_text()
    assert not step.trace


def test_a_file_finds_the_model_beside_it(tmp_path: Path) -> None:
    sizes = {"num_hidden_layers": 2, "hidden_size": 64, "num_attention_heads": 4, "intermediate_size": 96}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "llama", "vocab_size": 100, **sizes}))
    (tmp_path / "run.yaml").write_text("model: config.json\ntraining: {sequence: 128}")
    (tmp_path / "zero.json").write_text('{"train_micro_batch_size_per_gpu": 1, "bf16": {"enabled": true}}')
    parameters = 2 * 100 * 64 + 2 * (4 * 64 * 64 + 3 * 64 * 96 + 2 * 64) + 64
    for workload in (tmp_path, tmp_path / "run.yaml", tmp_path / "zero.json"):
        assert orrery.predict(workload, "dgx-h100", nodes=1).training.plan.parameter_count == parameters


def test_serving(command: Command) -> None:
    served = orrery.infer("llama3-8b", "dgx-h100", set={"load.concurrency": range(1, 10, 8)}, price=2.5)
    printed = command("infer", "llama3-8b", "--machine=dgx-h100", "--set=load.concurrency=[1,9]", "--price=2.5")
    assert steady(served.to_dict()) == printed
    assert list(served.frame()["ttft.p99_seconds"]) == [each["ttft"]["p99_seconds"] for each in printed["results"]]


def test_a_trace_of_requests_is_sent(tmp_path: Path) -> None:
    rows = "".join(f"{second},100,10\n" for second in range(7))
    (tmp_path / "requests.csv").write_text(f"arrival_s,input_tokens,output_tokens\n{rows}")
    (tmp_path / "served.yaml").write_text("model: llama3-8b\nload: {trace: requests.csv}")
    served = orrery.infer(tmp_path / "served.yaml", "dgx-h100", report=tmp_path / "page.html")
    assert served.results[0].request_count == 7
    assert "<title>" in (tmp_path / "page.html").read_text()


def test_the_cheapest_deployment_of_a_light_load_is_one_device() -> None:
    load = {"rate": 0.5, "input": 16, "output": 4}
    found = orrery.cheapest(
        {"model": {**SMALL, "heads": 1}}, {"dgx-h100": 2.5}, set={"load": load, "limits.tpot": "50 ms"}
    )
    assert found.cheapest[0].price_per_hour == 2.5
    assert "2.50 an hour" in repr(found)


def test_a_collective(command: Command, tmp_path: Path) -> None:
    timed = orrery.collective("all-reduce", ["1MiB..4MiB", 1000], "dgx-h100", nodes=2, report=tmp_path / "page.html")
    assert "<title>" in (tmp_path / "page.html").read_text()
    assert list(timed.frame()["size_bytes"]) == [2**20, 2**21, 2**22, 1000]
    printed = command("collective", "all-reduce", "--bytes=1MiB..4MiB,1000", "--machine=dgx-h100", "--nodes=2")
    assert steady(timed.to_dict()) == printed


def test_a_study_finds_the_files_beside_it(tmp_path: Path) -> None:
    shutil.copy(EXAMPLES / "cluster.yaml", tmp_path / "ours.yaml")
    (tmp_path / "run.yaml").write_text(json.dumps({"model": SMALL, "training": {"sequence": 128}}))
    (tmp_path / "study.yaml").write_text("workload: run.yaml\nnodes: 1\nparameters: {machine: [ours.yaml, dgx-a100]}")
    points = orrery.study(tmp_path / "study.yaml").frame().set_index("machine")["seconds"]
    assert points["ours.yaml"] == orrery.predict(tmp_path / "run.yaml", tmp_path / "ours.yaml", nodes=1).seconds
    assert len(points) == 2


def test_traces(command: Command) -> None:
    logs = EXAMPLES / "jacobi"
    printed = command("trace", "profile", logs)
    for named in (logs, logs / "jacobi.sts"):
        assert steady(orrery.profile(named).to_dict())["causes"] == printed["causes"]
    begun = orrery.events(logs).query("event == 'begin_execute'")
    assert len(begun) == sum(len(re.findall(r"(?m)^2 ", log.read_text())) for log in logs.glob("*.log"))


def test_predicted_runs_are_compared() -> None:
    run = {"model": SMALL, "training": {"sequence": 128, "global_batch": 64}}
    steps = [orrery.predict(run, "dgx-h100", nodes=nodes, trace=f"on-{nodes}") for nodes in (1, 2)]
    compared = orrery.compare([step.trace for step in steps])
    assert compared.runs[1].speedup_ratio == pytest.approx(steps[0].seconds / steps[1].seconds)
    assert compared.frame()["lost"].is_monotonic_decreasing
    orrery.delete(steps[0].trace)
    with pytest.raises(orrery.OrreryError, match="on-1"):
        orrery.profile("on-1")


def test_a_campaign_on_arrays(command: Command, tmp_path: Path) -> None:
    a, b = np.random.default_rng(1).random((2, 16, 16))
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", b)
    printed = command("gpu", "campaign", "--a", tmp_path / "a.npy", "--b", tmp_path / "b.npy", "--sample=30")
    for gemm in ((a, b), (tmp_path / "a.npy", tmp_path / "b.npy")):
        assert orrery.campaign(gemm, faults=30).to_dict()["policies"] == printed["policies"]


def test_displays_show_text_as_text() -> None:
    name = "<img src=x onerror=alert(1)>"
    shown = orrery.study(
        {"parameters": {"kind": [name, "b"]}}, evaluator=lambda point: -len(point["kind"])
    )._repr_html_()
    assert "<img" not in shown
    assert shown.count("&lt;img") == 2  # In the answer, and in the table.


def test_refusals_and_doubts_reach_the_caller() -> None:
    with pytest.raises(orrery.OrreryError, match='Did you mean "llama3-8b"') as refusal:
        orrery.predict("llama3-8", "dgx-h100")
    assert (refusal.value.code, refusal.value.reason) == ("INVALID_ARGUMENT", "UNKNOWN_MODEL")
    with pytest.raises(orrery.OrreryError, match="ambiguous"):
        orrery.collective("all-reduce", "8M", "dgx-h100")
    with pytest.raises(FileNotFoundError):
        orrery.predict("absent.yaml", "dgx-h100")
    with pytest.raises(ValueError, match="nodes is 0"):
        orrery.predict("llama3-8b", "dgx-h100", nodes=0)
    with pytest.warns(orrery.OrreryWarning, match="equally popular") as doubts:
        orrery.predict(
            {"model": {**SMALL, "experts": 8, "active_experts": 2}, "training": {"sequence": 128}}, "dgx-h100"
        )
    assert doubts[0].filename == __file__


def test_a_model_is_found_in_hugging_faces_cache(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    model = tmp_path / "models--Lab--Tiny"
    for commit, layers in (("first", 2), ("second", 4)):
        sizes = {"hidden_size": 256, "intermediate_size": 512, "num_attention_heads": 4, "vocab_size": 1000}
        (model / "snapshots" / commit).mkdir(parents=True)
        config = {"model_type": "llama", "num_hidden_layers": layers, **sizes}
        (model / "snapshots" / commit / "config.json").write_text(json.dumps(config))
    (model / "refs").mkdir()
    (model / "refs/main").write_text("first")
    for workload in ("lab/tiny", {"model": "Lab/Tiny"}):
        run = orrery.predict(workload, "dgx-h100", nodes=1)
        assert run.frame("training.plan.stages")["layer_count"].sum() == 2


def test_chakra_traces_are_named_by_their_prefix(command: Command, tmp_path: Path) -> None:
    for name, ranks in (("other", 4), ("ring", 2)):
        command("graph", "create", "all-reduce", f"--ranks={ranks}", tmp_path / f"{name}.et")
    expected = command("predict", tmp_path / "ring", "--machine=dgx-h100")
    assert orrery.predict(tmp_path / "ring", "dgx-h100").seconds == expected["seconds"]
