"""Results: the API's messages, with frames and displays."""

import html
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd
from google.protobuf.message import Message

from orrery._errors import warn
from orrery._plugins import Point, point_of
from orrery.gpu.v1 import campaign_pb2
from orrery.simulator.v1 import serving_pb2, simulator_pb2, study_pb2
from orrery.tracing.v1 import profile_pb2, view_pb2

# A result forwards to its message's fields, so a type checker takes it for a subclass.
if TYPE_CHECKING:
    _Prediction = simulator_pb2.Prediction
    _Collective = simulator_pb2.TimeCollectiveResponse
    _Serving = serving_pb2.ServingPrediction
    _Deployments = serving_pb2.DeploymentRanking
    _Study = study_pb2.Study
    _Profile = profile_pb2.Profile
    _Comparison = view_pb2.Comparison
    _Campaign = campaign_pb2.CampaignResult
else:
    _Prediction = _Collective = _Serving = _Deployments = _Study = _Profile = _Comparison = _Campaign = object

_SHOWN_ROWS = 10


def plain(message: Message) -> dict[str, Any]:
    """A message as `--json` has it: with zeros, without what is absent, and with whole numbers as numbers."""

    def value_of(value: Any, field: Any) -> Any:
        if isinstance(value, Message):
            return plain(value)
        if isinstance(value, Mapping):
            return {str(key): value_of(value[key], field.message_type.fields[1]) for key in sorted(value)}
        if isinstance(value, Sequence) and not isinstance(value, str | bytes):
            return [value_of(item, field) for item in value]
        return field.enum_type.values_by_number[value].name if field.enum_type else value

    return {
        field.name: value_of(getattr(message, field.name), field)
        for field in message.DESCRIPTOR.fields
        if not field.has_presence or message.HasField(field.name)
    }


def frame_of(rows: Sequence[Any]) -> pd.DataFrame:
    """A nested field is a column with a dotted name."""
    return pd.json_normalize([plain(row) if isinstance(row, Message) else {"value": row} for row in rows])


class Result:
    """It has the fields of `--json` as attributes."""

    _table: str
    _columns: tuple[str, ...] = ()
    _ranked = False

    def __init__(self, message: Message):
        self._message = message
        warn(getattr(message, "warnings", ()))

    def frame(self, field: str | None = None) -> pd.DataFrame:
        """The main table, or any list among the fields, such as `links` or `training.plan.stages`."""
        if field is None:
            return self._frame()
        rows: Any = self._message
        for name in field.split("."):
            rows = getattr(rows, name)
        if isinstance(rows, str) or not isinstance(rows, Sequence):
            raise TypeError(f"{field} is not a list. Read it as an attribute.")
        return frame_of(rows)

    def to_dict(self) -> dict[str, Any]:
        """Every field, in dictionaries and lists."""
        return plain(self._message)

    def _frame(self) -> pd.DataFrame:
        return self.frame(self._table)

    def _summary(self) -> list[str]:
        raise NotImplementedError

    def _shown(self) -> pd.DataFrame:
        table = self._frame()
        table = table.filter(list(self._columns)) if self._columns else table
        return table.head(_SHOWN_ROWS // 2) if self._ranked else table

    def __repr__(self) -> str:
        table = self._shown()
        rows = table.to_string(max_rows=3 * _SHOWN_ROWS, max_colwidth=50, index=False, float_format=_number)
        lines = [*self._summary(), *([] if table.empty else ["", *rows.splitlines()])]
        return "\n".join("".join(filter(str.isprintable, line)) for line in lines)

    def _repr_html_(self) -> str:
        answer, *facts = map(html.escape, self._summary())
        table = self._shown()
        rows = "" if table.empty else table.to_html(max_rows=3 * _SHOWN_ROWS, index=False, float_format=_number)
        doubts = "".join(f"<li>{html.escape(each)}</li>" for each in getattr(self._message, "warnings", ()))
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{"<br>".join([f"<b>{answer}</b>", *facts])}</p>{rows}'
            + (f"<details><summary>Warnings</summary><ul>{doubts}</ul></details>" if doubts else "")
            + "</div>"
        )

    def __dir__(self) -> list[str]:
        return [*dir(type(self)), *self._message.DESCRIPTOR.fields_by_name]

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name.startswith("_") or not hasattr(self._message, name):
                raise AttributeError(f"{type(self).__name__} has no field {name!r}", name=name, obj=self)
            return getattr(self._message, name)


class Prediction(Result, _Prediction):
    """How a workload runs on a machine. Its frame has a row for each kind of operation."""

    _table = "operations"
    _columns = ("name", "opcode", "run_count", "seconds", "bound")
    _ranked = True

    def _summary(self) -> list[str]:
        where = f" of {self.machine.name}" if self.machine.name else ""
        lines = [f"{_time(self.seconds)} on {_count(self.rank_count, 'rank')}{where}"]
        if self.HasField("range"):
            lines[0] += f" ({_time(self.range.low_seconds)} to {_time(self.range.high_seconds)})"
        if self.HasField("training"):
            step, plan, layout = self.training, self.training.plan, self.training.plan.layout
            lines[0] = f"A step of {plan.model} takes {lines[0]}"
            lines.append(
                f"TP={layout.tensor}, PP={layout.pipeline}, VPP={layout.virtual_stages}, CP={layout.context}, "
                f"EP={layout.expert}, DP={layout.data}, global batch {layout.global_batch:,}"
            )
            lines.append(
                f"MFU {step.model_flops_utilisation:.1%}, {step.tokens_per_second:,.0f} tokens/s, "
                f"{plan.peak_memory_bytes / 2**30:.1f} GiB at peak{'' if step.fits else ', which DOES NOT FIT'}"
            )
        if self.HasField("run"):
            run = self.run
            lines.append(
                f"The run takes {run.days:,.1f} days at a goodput of {run.goodput:.1%}"
                + (f", and costs {run.cost:,.0f}" if run.HasField("cost") else "")
                + (f"; its chance of the deadline is {run.deadline_chance:.0%}" * run.HasField("deadline_chance"))
            )
        parts = self.breakdown
        lines.append(
            f"Compute {_time(parts.compute_seconds)}, exposed communication {_time(parts.communication_seconds)}, "
            f"waiting {_time(parts.waiting_seconds)}"
        )
        return lines


class Collective(Result, _Collective):
    """A collective's times. Its frame has a row for each size."""

    _table = "results"
    _columns = ("size_bytes", "seconds", "bus_bytes_per_second", "algorithm")

    def _summary(self) -> list[str]:
        best = max(result.bus_bytes_per_second for result in self.results)
        return [
            f"{_count(self.rank_count, 'rank')} of {self.machine.name} reach a bus bandwidth of {best / 1e9:.4g} GB/s"
        ]


class Serving(Result, _Serving):
    """How a deployment serves its loads. Its frame has a row for each."""

    _table = "results"
    _columns = ("load", "sustainable", "ttft_mean_seconds", "tpot_mean_seconds", "output_tokens_per_second", "limit")

    def _summary(self) -> list[str]:
        return _deployment(self.plan)


class Deployments(Result, _Deployments):
    """The deployments that keep a load's limits at least cost. Its frame is the Pareto front of TPOT and cost."""

    _table = "pareto_front"
    _columns = ("plan.device_count", "result.tpot_mean_seconds", "result.cost_per_million_tokens", "keeps_limits")

    def _summary(self) -> list[str]:
        if not self.cheapest:
            return ["No deployment keeps the limits"]
        first, *pools = _deployment(self.cheapest[0].plan)
        return [f"The cheapest costs {self.cheapest[0].price_per_hour:,.2f} an hour: {first}", *pools]


class Study(Result, _Study):
    """What a study found. Its frame has a row for each evaluation, with its parameters and metrics."""

    def __init__(self, message: study_pb2.Study, evaluations: Sequence[study_pb2.Evaluation]):
        super().__init__(message)
        self._evaluations = evaluations

    @property
    def best_point(self) -> Point | None:
        """The parameters of `best`, as an evaluator gets them. None if no point is feasible."""
        return point_of(self.best.parameters) if self.HasField("best") else None

    def _frame(self) -> pd.DataFrame:
        return self._points(self._evaluations)

    def _shown(self) -> pd.DataFrame:
        sizes = [size.best for size in self.sizing.sizes if size.HasField("best")]
        best = self._points(sizes if len(sizes) > 1 else self.pareto_front or self.ranking[:_SHOWN_ROWS])
        goals = [objective.metric for objective in self.objectives]
        return best.filter(list(dict.fromkeys([*self._varied(), *goals, "seconds", "days"])))

    def _points(self, evaluations: Sequence[study_pb2.Evaluation]) -> pd.DataFrame:
        rows = [
            {
                **point_of(each.parameters),
                **dict(sorted(each.metrics.items())),
                "verdict": each.Verdict.Name(each.verdict).removeprefix("VERDICT_").lower(),
                "reason": each.reason,
            }
            for each in evaluations
        ]
        return pd.DataFrame(rows, index=[each.index for each in evaluations])

    def _varied(self) -> list[str]:
        tried = {name: {each.parameters.get(name) for each in self._evaluations} for name in self.parameters}
        return [name for name, values in tried.items() if len(values) > 1] or list(tried)

    def _summary(self) -> list[str]:
        counts = f"{self.name}: {_count(self.evaluation_count, 'evaluation')} by {self.strategy}"
        counts += f", {self.infeasible_count:,} infeasible, {self.failed_count:,} failed"
        if self.sizing.deadline_days and not self.sizing.smallest_node_count:
            return ["No size meets the deadline", counts]
        if not self.HasField("best"):
            return ["No point is feasible", counts, *(each.example.reason for each in self.rejections[:3])]
        point = ", ".join(f"{name}={self.best.parameters.get(name)}" for name in self._varied())
        return [f"The best point has {point}", counts]


class Profile(Result, _Profile):
    """Where a run's time went. Its frame has a row for each timer."""

    _table = "timers"

    def _shown(self) -> pd.DataFrame:
        return self.frame("causes").filter(["title", "seconds", "share_ratio"])

    def _summary(self) -> list[str]:
        return [
            f"{_count(self.pe_count, 'PE' if self.charm else 'rank')} ran for {_time(self.seconds)}",
            *(f"{cause.title} costs {cause.share_ratio:.1%}. {cause.advice}" for cause in self.causes[:1]),
        ]


class Comparison(Result, _Comparison):
    """Runs side by side. Its frame has a row for each timer, with its mean in each run and what it loses to scaling."""

    _ranked = True

    def _frame(self) -> pd.DataFrame:
        rows = [[timer.name, *timer.exclusive] for timer in self.timers]
        table = pd.DataFrame(rows, columns=["name", *(run.title for run in self.runs)])
        if not self.HasField("scaling"):
            return table
        lost = {timer.name: timer.lost for timer in self.scaling.timers}
        return table.assign(lost=table["name"].map(lost)).sort_values("lost", ascending=False, ignore_index=True)

    def _summary(self) -> list[str]:
        return [
            *(f"{timer.name} loses most against ideal scaling" for timer in self.scaling.timers[:1]),
            *(f"{run.title}: {_time(run.seconds)}, a speed-up of {run.speedup_ratio:.3g}" for run in self.runs),
            f"Timers are in {self.unit}",
        ]


class Campaign(Result, _Campaign):
    """What faults did. Its frame has a row for each GPU, faulty SM and policy."""

    _table = "policies"
    _columns = ("gpu", "faulty_sm", "policy", "outcomes.masked.value", "outcomes.critical.value")

    def _summary(self) -> list[str]:
        return [f"{self.title}: {self.fault_count:,} faults, {self.row_count:,} runs"]


def _deployment(plan: serving_pb2.ServingPlan) -> list[str]:
    return [
        f"{plan.model} in {plan.weights} on {_count(plan.device_count, 'device')}, with {plan.engine}",
        *(
            f"{_count(pool.worker_count, pool.role + ' worker')} on {pool.machine}: "
            f"TP={pool.tensor}, PP={pool.pipeline}, DP={pool.data}, EP={pool.expert}"
            for pool in plan.pools
        ),
    ]


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e7 else f"{value:.4g}"


def _time(seconds: float) -> str:
    unit, scale = next((each for each in (("s", 1.0), ("ms", 1e-3)) if seconds >= each[1]), ("us", 1e-6))
    return f"{_number(seconds / scale)} {unit}"
