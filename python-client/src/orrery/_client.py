"""What Orrery can be asked."""

import io
import os
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Self

import grpc
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from orrery import _inputs as inputs
from orrery import _workloads as workloads
from orrery._connection import Connection
from orrery._errors import OrreryError, warn
from orrery._inputs import AnyPath, Files, Keys, Source
from orrery._local import LocalServer
from orrery._network import Network
from orrery._plugins import NAME, SETTING, VALUE, Evaluator, Watched
from orrery._results import (
    Campaign,
    Collective,
    Comparison,
    Deployments,
    Prediction,
    Profile,
    Serving,
    Study,
    frame_of,
)
from orrery.gpu.v1 import campaign_pb2, gpu_pb2
from orrery.graph.v1 import training_pb2
from orrery.simulator.v1 import serving_pb2, simulator_pb2, study_pb2
from orrery.simulator.v1.serving_spec_pb2 import ServingSpec
from orrery.tracing.v1 import tracing_pb2
from orrery.tracing.v1.profile_pb2 import Selection
from orrery.tracing.v1.view_pb2 import Answer
from orrery.type.v1.type_pb2 import FileChunk


class Client:
    """One server, which `connect` or `start` chooses. It is reached on first use, and threads may share it."""

    def __init__(self, opener: Callable[[], Connection]):
        self._opener = opener
        self._opened: Connection | None = None
        self._lock = threading.Lock()

    def predict(
        self,
        workload: Source | Files,
        machine: Source | None,
        *,
        nodes: int | None = None,
        set: Keys | None = None,
        tokens: str | float | None = None,
        price: str | float | None = None,
        deadline: str | None = None,
        faults: AnyPath | None = None,
        network: str | Network = "",
        algorithm: str = "",
        seed: int = 0,
        trace: str | None = None,
        report: AnyPath | None = None,
    ) -> Prediction:
        """Predicts how long a workload takes, and where the time goes.

        `set` changes keys of the workload or the machine. `tokens` asks for a whole training run, with its `price` for
        a device and hour, `deadline` and trace of `faults`. `trace` stores the timeline under a name, over any other, and `report`
        writes its page. With `None` for the machine, recorded times are replayed.
        """
        server = self._server
        names = simulator_pb2.ResolveNamesRequest(settings=inputs.settings(set))
        changes = server.call(names, simulator_pb2.ResolveNamesResponse)
        work = simulator_pb2.SimulateRequest(options={"algorithm": algorithm, "seed": seed, "replay": machine is None})
        if machine is not None:
            work.machine.CopyFrom(inputs.machine(machine, nodes, changes.machine_settings))
        elif nodes or changes.machine_settings:
            raise ValueError("nodes and a machine's keys need a machine. Give one, such as dgx-h100.")
        if tokens is not None:
            work.run.tokens, work.run.price, work.run.deadline = str(tokens), str(price or ""), deadline or ""
            if faults:
                work.run.fault_trace.CopyFrom(inputs.whole(faults))
        elif price or deadline or faults:
            raise ValueError('price, deadline and faults are for a whole run. Give its length, as in tokens="15T".')
        if trace or report:
            work.trace.CopyFrom(_recording(trace, workload))

        with ExitStack() as cleanup:
            cleanup.enter_context(self._network(network, work.options, work.machine))
            if spec := workloads.training_of(server, workload, set):
                spec.settings.extend(changes.workload_settings)
                work.training.CopyFrom(spec)
            elif not isinstance(workload, Mapping):
                work.workload = workloads.stored_workload(server, workload, list(changes.workload_settings), cleanup)
            request = simulator_pb2.StartSimulationRequest(simulation=work, request_id=_fresh())
            prediction = server.run(request, simulator_pb2.SimulateResponse).prediction
        self._answer(report, Answer(subject=_title(workload), prediction=prediction), prediction.trace, trace)
        prediction.trace = prediction.trace if trace else ""
        return Prediction(prediction)

    def infer(
        self,
        model: Source,
        machine: Source,
        *,
        set: Keys | None = None,
        price: float | None = None,
        prefill_machine: Source | None = None,
        prefill_price: float | None = None,
        trace: str | None = None,
        report: AnyPath | None = None,
    ) -> Serving:
        """Predicts the latency, throughput and cost of serving a model. A price is that of a device for an hour."""
        spec, changes, requests = self._served(model, set)
        work = serving_pb2.PredictServingRequest(spec=spec, machine=_priced(machine, price, changes))
        if prefill_machine is not None:
            if (price is None) != (prefill_price is None):
                raise ValueError("Give both price and prefill_price, or neither.")
            work.prefill_machine.CopyFrom(_priced(prefill_machine, prefill_price, changes))
        if trace or report:
            work.trace.CopyFrom(_recording(trace, model))
            work.curve = report is not None
        request = serving_pb2.StartServingPredictionRequest(prediction=work, request_id=_fresh())
        served = self._server.run(request, serving_pb2.ServingPrediction, requests)
        self._answer(report, Answer(subject=_title(model), serving=served, priced=bool(price)), served.trace, trace)
        served.trace = served.trace if trace else ""
        return Serving(served)

    def cheapest(
        self, model: Source, machines: Mapping[Any, float], *, set: Keys | None = None, report: AnyPath | None = None
    ) -> Deployments:
        """Finds the cheapest deployment that keeps a load within its `limits`, given each machine's price."""
        spec, changes, requests = self._served(model, set)
        priced = [_priced(machine, price, changes) for machine, price in machines.items()]
        request = serving_pb2.SearchDeploymentsRequest(spec=spec, machines=priced, request_id=_fresh())
        ranking = self._server.run(request, serving_pb2.DeploymentRanking, requests)
        self._answer(report, Answer(subject=_title(model), deployments=ranking, priced=True))
        return Deployments(ranking)

    def collective(
        self,
        kind: str,
        sizes: str | int | Iterable[str | int],
        machine: Source,
        *,
        nodes: int | None = None,
        ranks_per_node: int | None = None,
        set: Keys | None = None,
        network: str | Network = "",
        algorithm: str = "",
        report: AnyPath | None = None,
    ) -> Collective:
        """Times a collective such as `all-reduce`. A size is bytes, `64MiB`, or a range that doubles: `1KiB..1GiB`."""
        work = simulator_pb2.TimeCollectiveRequest(
            kind=kind,
            size_ranges=map(str, sizes if isinstance(sizes, Iterable) and not isinstance(sizes, str) else [sizes]),
            machine=inputs.machine(machine, nodes, inputs.settings(set)),
            ranks_per_node=inputs.count("ranks_per_node", ranks_per_node),
            options={"algorithm": algorithm},
        )
        with self._network(network, work.options, work.machine):
            request = simulator_pb2.StartCollectiveTimingRequest(timing=work, request_id=_fresh())
            timed = self._server.run(request, simulator_pb2.TimeCollectiveResponse)
        self._answer(report, Answer(subject=kind, collective=timed))
        return Collective(timed)

    def study(
        self,
        study: Source,
        *,
        evaluator: Evaluator | None = None,
        set: Keys | None = None,
        name: str | None = None,
        workers: int | None = None,
        report: AnyPath | None = None,
    ) -> Study:
        """Runs a study, from its file or keys. It stays stored under its name.

        An `evaluator` measures the points in place of the simulator, on as many threads as there are `workers`.
        """
        study = study if isinstance(study, Mapping) else Path(study).expanduser()
        overrides = dict(set or {})
        if evaluator:
            overrides["evaluator"] = NAME
            if "objectives" not in inputs.keys_of(study):
                overrides.setdefault("objectives", [VALUE])
        request = study_pb2.StartStudyRequest(
            name=name or f"study-{_fresh()[:16]}",
            definition=workloads.study(self._server, study, overrides),
            worker_count=inputs.count("workers", workers),
            request_id=_fresh(),
        )
        try:
            return self._search(request, evaluator, report)
        except OrreryError as error:
            if request.definition.own_workload and error.code in ("INVALID_ARGUMENT", "ALREADY_EXISTS"):
                self.delete(request.definition.own_workload)
            raise

    def resume(
        self,
        name: str,
        *,
        evaluator: Evaluator | None = None,
        evaluations: int | None = None,
        workers: int | None = None,
        report: AnyPath | None = None,
    ) -> Study:
        """Goes on with a stored study, to its end or to so many `evaluations` in all."""
        request = study_pb2.ResumeStudyRequest(
            name=name,
            evaluation_count=inputs.count("evaluations", evaluations),
            worker_count=inputs.count("workers", workers),
            request_id=_fresh(),
        )
        return self._search(request, evaluator, report)

    def profile(
        self,
        trace: Files,
        *,
        ranks: str = "",
        phase: str = "",
        metric: str = "",
        report: AnyPath | None = None,
    ) -> Profile:
        """Finds where a run's time went. `ranks` is like `0-3,8`, and `metric` is a formula over the trace's own."""
        with ExitStack() as cleanup:
            name = workloads.stored_trace(self._server, trace, cleanup)
            part = Selection(pes=ranks, phase=phase)
            request = tracing_pb2.ProfileTraceRequest(name=name, selection=part, metric=metric)
            profile = self._server.merged(request, tracing_pb2.ProfileTraceResponse).profile
            self._report(report, tracing_pb2.RenderReportRequest(names=[name], selection=part))
        return Profile(profile)

    def compare(
        self, traces: Iterable[Files], *, weak: bool = False, metric: str = "", report: AnyPath | None = None
    ) -> Comparison:
        """Compares runs with the first, and ranks their timers by the time lost against strong or `weak` scaling."""
        with ExitStack() as cleanup:
            names = [workloads.stored_trace(self._server, trace, cleanup) for trace in traces]
            request = tracing_pb2.CompareTracesRequest(names=names, metric=metric, weak_scaling=weak)
            comparison = self._server.merged(request, tracing_pb2.CompareTracesResponse).comparison
            self._report(report, tracing_pb2.RenderReportRequest(names=names, weak_scaling=weak))
        return Comparison(comparison)

    def events(self, trace: Files) -> pd.DataFrame:
        """A trace's timeline, as `orrery trace convert` writes it in CSV."""
        with ExitStack() as cleanup:
            name = workloads.stored_trace(self._server, trace, cleanup)
            request = tracing_pb2.DownloadTraceRequest(name=name, format="csv")
            parts = list(self._server.stream(request, tracing_pb2.DownloadTraceResponse))
        warn(warning for part in parts for warning in part.warnings)
        return pd.read_csv(io.BytesIO(_content(parts)), keep_default_na=False, na_values=[""])

    def campaign(
        self,
        gemm: tuple[int, int, int] | Sequence[AnyPath | ArrayLike],
        *,
        faults: int | AnyPath | None = None,
        gpus: str | Sequence[str] = (),
        policies: str | Sequence[str] = (),
        seeds: int | None = None,
        seed: int = 0,
        set: Keys | None = None,
        report: AnyPath | None = None,
    ) -> Campaign:
        """Injects tensor-core faults into a GEMM: `(m, n, k)`, or the matrices A, B and perhaps C, as arrays or files.

        `faults` is how many to draw, or a file of them; by default, every one. `set` gives other fields of the API's
        `Setup` and `CampaignOptions`, such as `format` or `tolerance`.
        """
        in_setup = gpu_pb2.Setup.DESCRIPTOR.fields_by_name
        setup = gpu_pb2.Setup(**{key: value for key, value in (set or {}).items() if key in in_setup})
        setup.MergeFrom(gpu_pb2.Setup(gpus=_listed(gpus), policies=_listed(policies), seed=seed))
        options = campaign_pb2.CampaignOptions(
            **{key: value for key, value in (set or {}).items() if key not in in_setup}
        )
        options.seed_count, options.write_report = inputs.count("seeds", seeds), report is not None
        files = _operands(gemm, setup)
        if isinstance(faults, str | os.PathLike):
            options.faults_file = os.fspath(faults)
            files += inputs.pieces(options.faults_file, [Path(faults).expanduser().read_bytes()])
        else:
            options.sample_count = inputs.count("faults", faults)
        request = gpu_pb2.RunCampaignRequest(setup=setup, options=options, request_id=_fresh())
        result = self._server.run(request, campaign_pb2.CampaignResult, files)
        if report:
            with workloads.temporary(self._server, result.output) as output:
                self._report(report, gpu_pb2.DownloadOutputRequest(name=output))
            result.ClearField("output")
        return Campaign(result)

    def models(self) -> pd.DataFrame:
        """The models that have names."""
        return frame_of(self._server.call(training_pb2.ListModelsRequest(), training_pb2.ListModelsResponse).models)

    def machines(self) -> pd.DataFrame:
        """The preset machines, each at one node."""
        request = simulator_pb2.ListMachinesRequest()
        return frame_of(self._server.call(request, simulator_pb2.ListMachinesResponse).machines)

    def store(self, workload: Files, *, set: Keys | None = None) -> str:
        """Imports a workload's files once, and returns the name by which other calls can take it."""
        paths = [workload] if isinstance(workload, str | os.PathLike) else workload
        return workloads.upload(self._server, paths, inputs.settings(set))

    def delete(self, name: str) -> None:
        """Deletes what is stored under a whole name, such as `studies/fit` or `traces/step`."""
        workloads.delete(self._server, name)

    @property
    def channel(self) -> grpc.Channel:
        """The channel, with its credentials, for the stubs of any other RPC."""
        return self._server.channel

    def close(self) -> None:
        """Closes the connection, and stops a server that `start` started."""
        with self._lock:
            if self._opened:
                self._opened.close()
            self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    @property
    def _server(self) -> Connection:
        with self._lock:
            if self._opened and not self._opened.is_open():
                self._opened.close()
                self._opened = None
            self._opened = self._opened or self._opener()
            return self._opened

    @contextmanager
    def _lent(self, function: Callable[[Any], Any], flag: str, key: str = "") -> Iterator[tuple[str, Watched]]:
        server = self._server
        if not isinstance(server, LocalServer):
            raise ValueError(  # noqa: TRY004 (the argument's type is right)
                f"A server calls only what it was started with. Offer the function with orrery.serve, start the server"
                f" with {flag} NAME=ADDRESS, and give that name."
            )
        watched = Watched(function)
        with server.functions.lend(watched, key) as lent:
            try:
                yield lent, watched
            except OrreryError as error:
                raise error from watched.failure

    @contextmanager
    def _network(
        self, network: str | Network, options: simulator_pb2.SimulationOptions, machine: simulator_pb2.MachineChoice
    ) -> Iterator[None]:
        if isinstance(network, str):
            options.network = network
            yield
            return
        with self._lent(network, "--backend") as (key, _):
            options.network = NAME
            machine.settings.append(f"backend.{SETTING}={key}")
            yield

    def _served(self, model: Source, keys: Keys | None) -> tuple[ServingSpec, list[str], Iterator[FileChunk]]:
        names = simulator_pb2.ResolveNamesRequest(settings=inputs.settings(keys))
        changes = self._server.call(names, simulator_pb2.ResolveNamesResponse)
        found = model if isinstance(model, Mapping) else inputs.path_or_name(model)
        found = inputs.run_file(found) or found if isinstance(found, Path) else found
        run = inputs.training(found, keys)
        spec = ServingSpec(
            **{field.name: value for field, value in run.ListFields()}, settings=changes.workload_settings
        )
        requests = inputs.requests_file({} if isinstance(found, str) else found, keys)
        return spec, list(changes.machine_settings), inputs.chunks(inputs.files_of([requests]) if requests else [])

    def _search(
        self,
        request: study_pb2.StartStudyRequest | study_pb2.ResumeStudyRequest,
        evaluator: Evaluator | None,
        report: AnyPath | None,
    ) -> Study:
        with ExitStack() as cleanup:
            watched = (
                cleanup.enter_context(self._lent(evaluator, "--evaluator", request.name))[1] if evaluator else None
            )
            try:
                study = self._server.run(request, study_pb2.Study)
            except KeyboardInterrupt as interrupt:
                interrupt.add_note(f'resume("{request.name}") goes on with the study.')
                raise
            if watched and study.failed_count and not study.HasField("best"):
                raise OrreryError(f"The evaluator measured no point. {study.rejections[0].example.reason}")
            if watched and watched.failure:
                warn([f"The evaluator failed at {study.failed_count:,} points, first with {watched.failure!r}."])
        evaluations: list[study_pb2.Evaluation] = []
        pages = study_pb2.ListEvaluationsRequest(name=study.name, page_size=1000)
        while True:
            page = self._server.call(pages, study_pb2.ListEvaluationsResponse)
            evaluations += page.evaluations
            pages.page_token = page.next_page_token
            if not page.next_page_token:
                break
        self._report(report, study_pb2.RenderStudyRequest(name=study.name, format="html"))
        return Study(study, evaluations)

    def _answer(self, path: AnyPath | None, answer: Answer, trace: str = "", kept_as: str | None = None) -> None:
        """Writes a prediction's page, and deletes a trace that was recorded for that alone."""
        with workloads.temporary(self._server, trace) if trace and not kept_as else nullcontext():
            self._report(path, tracing_pb2.RenderReportRequest(names=filter(None, [trace]), answer=answer))

    def _report(self, path: AnyPath | None, request: Any) -> None:
        if path is not None:
            # Every response that carries a file has it in its first field.
            page = _content(self._server.stream(request, tracing_pb2.RenderReportResponse))
            path = Path(path).expanduser()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(page)


def connect(
    address: str = "127.0.0.1:7600",
    *,
    token: str | None = None,
    ca: AnyPath | None = None,
    cert: AnyPath | None = None,
    key: AnyPath | None = None,
) -> Client:
    """A client of a running server.

    `ca` turns TLS on: it is the PEM authority to trust, or `system`. `cert` and `key` are the client's own.
    """
    if (cert is None) != (key is None) or (cert and not ca):
        raise ValueError("Give cert, key and ca together.")
    pems = [Path(each).expanduser().read_bytes() if each and each != "system" else None for each in (ca, key, cert)]
    tls = grpc.ssl_channel_credentials(*pems) if ca else None
    return Client(lambda: Connection(address, tls, token and token.strip()))


def start(launcher: AnyPath | None = None, *, data: AnyPath | None = None) -> Client:
    """A client with a server of its own, which ends with it or with this process.

    The launcher is by default `$ORRERY_LAUNCHER`, or `orrery` on the PATH. What the server stores ends with it too,
    unless `data` names a folder.
    """
    return Client(lambda: LocalServer(launcher, data))


def _fresh() -> str:
    return uuid.uuid4().hex


def _title(workload: object) -> str:
    return Path(workload).name if isinstance(workload, str | os.PathLike) else "workload"


def _recording(name: str | None, subject: object) -> simulator_pb2.TraceOptions:
    return simulator_pb2.TraceOptions(name=name, replace=True, title=name or _title(subject), best_effort=not name)


def _listed(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _priced(machine: Source, price: float | None, changes: list[str]) -> serving_pb2.PricedMachine:
    return serving_pb2.PricedMachine(machine=inputs.machine(machine, None, changes), price=price)


def _content(responses: Iterable[Any]) -> bytes:
    return b"".join(response.chunk.data or response.chunk.text.encode() for response in responses)


def _operands(gemm: Sequence[Any], setup: gpu_pb2.Setup) -> list[FileChunk]:
    """Puts a GEMM's shape or its matrices' names in a setup, and returns the files to send."""
    if len(gemm) == 3 and all(isinstance(size, int | np.integer) for size in gemm):
        setup.m, setup.n, setup.k = (inputs.count(name, size) for name, size in zip("mnk", gemm, strict=True))
        return []
    if len(gemm) not in (2, 3):
        raise ValueError("Give the GEMM as (m, n, k), or as its matrices (a, b) or (a, b, c).")
    files: list[FileChunk] = []
    for operand, matrix in zip("abc", gemm, strict=False):
        if isinstance(matrix, str | os.PathLike):
            name, content = f"{operand}/{Path(matrix).name}", Path(matrix).expanduser().read_bytes()
        else:
            saved = io.BytesIO()
            np.save(saved, np.asarray(matrix), allow_pickle=False)
            name, content = f"{operand}.npy", saved.getvalue()
        setattr(setup, f"{operand}_file", name)
        files += inputs.pieces(name, [content])
    return files
