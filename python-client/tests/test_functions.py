"""Python functions as evaluators and network back ends."""

from collections.abc import Sequence

import pytest

import orrery

SPAN = {"from": -5, "to": 5}


def test_a_study_finds_the_least_of_a_parabola() -> None:
    def loss(point: orrery.Point) -> float:
        if point["n"] == 1:
            raise orrery.Infeasible("one is too few")
        return float((point["X"] - 1.5) ** 2 + len(range(point["n"])))

    study = orrery.study(
        {"parameters": {"X": SPAN, "n": [1, 2, 3]}, "strategy": "tpe", "stop": {"evaluations": 120}}, evaluator=loss
    )
    assert study.best_point == {"x": pytest.approx(1.5, abs=0.05), "n": 2}
    points = study.frame()
    assert set(points[points["n"] == 1]["reason"]) == {"one is too few"}
    feasible = points[points["verdict"] == "feasible"]
    assert list(feasible["value"]) == pytest.approx(list((feasible["x"] - 1.5) ** 2 + feasible["n"]))
    assert len(orrery.resume(study.name, evaluator=loss, evaluations=130).frame()) == 130


def test_an_evaluators_exception_reaches_the_caller() -> None:
    keys = {"parameters": {"x": [0, 1, 2]}, "objectives": ["ratio"]}
    with pytest.warns(orrery.OrreryWarning, match="ZeroDivisionError"):
        assert orrery.study(keys, evaluator=lambda point: {"ratio": 1 / point["x"]}).best_point == {"x": 2}
    with pytest.raises(orrery.OrreryError, match="KeyError") as failure:
        orrery.study(keys, evaluator=lambda point: point["y"])
    assert isinstance(failure.value.__cause__, KeyError)


def test_a_network_sets_the_time() -> None:
    def seconds(rate: float) -> float:
        def steady(flows: Sequence[orrery.Flow]) -> list[float]:
            sizes.update(flow.size_bytes for flow in flows)
            return [rate] * len(flows)

        return orrery.collective("sendrecv", "1MB", "dgx-h100", network=steady).results[0].seconds

    sizes: set[float] = set()
    slower = seconds(1e6) - seconds(2e6)
    (size,) = sizes
    assert slower == pytest.approx(size / 1e6 - size / 2e6)


@pytest.mark.parametrize(("rate", "complaint"), [(1e15, "which takes"), (0, "ever end"), (-1, "0 or more")])
def test_impossible_rates_are_refused(rate: float, complaint: str) -> None:
    with pytest.raises(orrery.OrreryError, match=complaint):
        orrery.collective("sendrecv", "1MB", "dgx-h100", network=lambda flows: [rate] * len(flows))
