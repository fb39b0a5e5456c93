"""Predicts how a parallel program runs on a machine.

    step = orrery.predict("llama3-70b", "dgx-h100", nodes=8)

These functions start a server of their own on first use. `connect` and `start` give a `Client`, which has them as
methods.
"""

from orrery._client import Client, connect, start
from orrery._errors import Infeasible, OrreryError, OrreryWarning
from orrery._network import Flow, Link
from orrery._plugins import PlugIn, Point, serve
from orrery._results import Campaign, Collective, Comparison, Deployments, Prediction, Profile, Serving, Study

_shared = start()
predict = _shared.predict
infer = _shared.infer
cheapest = _shared.cheapest
collective = _shared.collective
study = _shared.study
resume = _shared.resume
profile = _shared.profile
compare = _shared.compare
events = _shared.events
campaign = _shared.campaign
models = _shared.models
machines = _shared.machines
store = _shared.store
delete = _shared.delete

__all__ = [
    "Campaign",
    "Client",
    "Collective",
    "Comparison",
    "Deployments",
    "Flow",
    "Infeasible",
    "Link",
    "OrreryError",
    "OrreryWarning",
    "PlugIn",
    "Point",
    "Prediction",
    "Profile",
    "Serving",
    "Study",
    "campaign",
    "cheapest",
    "collective",
    "compare",
    "connect",
    "delete",
    "events",
    "infer",
    "machines",
    "models",
    "predict",
    "profile",
    "resume",
    "serve",
    "start",
    "store",
    "study",
]
