"""What goes wrong, or had to be guessed."""

import sys
import warnings
from collections.abc import Iterable, Mapping


class OrreryError(Exception):
    """A refusal or a failure, in the server's own sentence.

    `code` names the gRPC status. `reason` and `metadata` are for programs to test.
    """

    def __init__(self, message: str, code: str = "", reason: str = "", metadata: Mapping[str, str] | None = None):
        super().__init__(message)
        self.code = code
        self.reason = reason
        self.metadata = dict(metadata or {})


class OrreryWarning(UserWarning):
    """What a result guessed or left unpriced."""


class Infeasible(Exception):
    """Raise it in an evaluator, with the reason that the point is not allowed."""


def warn(sentences: Iterable[str]) -> None:
    """Warns at the line that called into this package."""
    level = 2
    while sys._getframe(level - 1).f_globals["__name__"].startswith("orrery."):
        level += 1
    for sentence in dict.fromkeys(sentences):
        warnings.warn(sentence, OrreryWarning, stacklevel=level)
