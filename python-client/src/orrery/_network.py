"""Makes a network back end of a function that gives each flow its rate."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from orrery.backend.v1.backend_pb2 import NetworkMachine, SimulateNetworkRequest, SimulateNetworkResponse

_PICOS = 1e12
_NO_BOUND = 2**63 - 1


@dataclass(frozen=True, eq=False)
class Link:
    """A link in one direction, such as `scale_out: device8 > leaf0`."""

    name: str
    bytes_per_second: float


@dataclass(eq=False)
class Flow:
    """A message on its way between two devices. `links` gives the share of its bytes that crosses each."""

    source: int
    destination: int
    links: Mapping[Link, float]
    size_bytes: float
    left_bytes: float


Network = Callable[[Sequence[Flow]], Iterable[float]]
"""Gives each flow in flight its bytes a second. It is asked again whenever one starts or ends."""


def simulate(
    requests: Iterable[SimulateNetworkRequest], choose: Callable[[NetworkMachine], Network], settings: list[str]
) -> Iterator[SimulateNetworkResponse]:
    """One run: each turn goes on to the first completion, or to its bound."""
    links: list[Link] = []
    routes: list[tuple[int, int, dict[Link, float]]] = []
    flows: dict[int, Flow] = {}
    rates: dict[int, float] = {}
    network = None
    for request in requests:
        network = network or choose(request.machine)
        links += [Link(link.name, link.bytes_per_second) for link in request.links]
        for route in request.routes:
            shares: dict[Link, float] = defaultdict(float)
            for hop in route.hops:
                shares[links[hop.link]] += hop.share
            routes.append((route.source_device, route.destination_device, dict(shares)))
        for message in request.messages:
            flows[message.id] = Flow(*routes[message.route], message.size_bytes, message.size_bytes)
        if not request.HasField("until_picos"):
            continue

        if rates.keys() != flows.keys():
            rates = dict(zip(flows, _rates(network, list(flows.values())), strict=True))
        start = request.start_picos
        ends = {
            number: start + max(1, math.ceil(flow.left_bytes / rates[number] * _PICOS))
            for number, flow in flows.items()
            if rates[number]
        }
        now = min([request.until_picos, *ends.values()])
        if now == _NO_BOUND:
            raise ValueError("no flow would ever end at these rates")
        for number, flow in flows.items():
            flow.left_bytes -= rates[number] * (now - start) / _PICOS
        done = [number for number, end in ends.items() if end == now]
        for number in done:
            del flows[number]
        yield SimulateNetworkResponse(
            time_picos=now,
            completed_ids=done,
            description=f"the Python function {getattr(network, '__name__', '')}".strip(),
            known_settings=settings,
        )


def _rates(network: Network, flows: list[Flow]) -> list[float]:
    rates = [float(rate) for rate in network(flows)] if flows else []
    if len(rates) != len(flows) or not all(0 <= rate < math.inf for rate in rates):
        raise ValueError(f"give each of the {len(flows)} flows a finite rate of 0 or more")
    loads: dict[Link, float] = defaultdict(float)
    for flow, rate in zip(flows, rates, strict=True):
        for link, share in flow.links.items():
            loads[link] += rate * share
    for link, load in loads.items():
        if load > link.bytes_per_second * (1 + 1e-6):
            raise ValueError(f"these rates put {load:.4g} B/s on {link.name}, which takes {link.bytes_per_second:.4g}")
    return rates
