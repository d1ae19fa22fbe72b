"""Calling a function once, and remembering its result or its WheelcheckError."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from .._errors import WheelcheckError, hide_expected

__tracebackhide__ = hide_expected

T = TypeVar("T")


class Once:
    """A cache of results by key, which also remembers a WheelcheckError, so that a failed build is not repeated."""

    def __init__(self) -> None:
        self._outcomes: dict[Hashable, Any] = {}

    def __call__(self, key: Hashable, make: Callable[[], T]) -> T:
        """Call `make` the first time that `key` is asked for. Later calls return the same result, or raise again."""
        if key not in self._outcomes:
            self._outcomes[key] = attempt(make)
        outcome: T | WheelcheckError = self._outcomes[key]
        return result(outcome)


def attempt(make: Callable[[], T]) -> T | WheelcheckError:
    """Call `make`, and return its result or the WheelcheckError that it raised."""
    try:
        return make()
    except WheelcheckError as error:
        return error


def result(outcome: T | WheelcheckError) -> T:
    """Return the value that `attempt` stored, or raise the error that it stored."""
    if isinstance(outcome, WheelcheckError):
        raise outcome.with_traceback(None)
    return outcome
