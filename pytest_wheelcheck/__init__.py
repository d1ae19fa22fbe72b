"""Test the wheel that your users get: its contents, its binaries and its build log.

PYTEST_DONT_REWRITE: there are no asserts here, and pytest would warn if this was imported before it started.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._api.buildlog import BuildLog
    from ._api.factories import BuildWheel, FetchWheel
    from ._api.wheel import Wheel
    from ._api.wheelset import WheelSet
    from ._errors import BuildError, WheelcheckError
    from ._finding import Finding

__all__ = ["BuildError", "BuildLog", "BuildWheel", "FetchWheel", "Finding", "Wheel", "WheelSet", "WheelcheckError"]

# Every pytest run imports this package, so the names load on first use.
_HOMES = {
    "BuildError": "._errors",
    "BuildLog": "._api.buildlog",
    "BuildWheel": "._api.factories",
    "FetchWheel": "._api.factories",
    "Finding": "._finding",
    "Wheel": "._api.wheel",
    "WheelSet": "._api.wheelset",
    "WheelcheckError": "._errors",
}

if not TYPE_CHECKING:  # a visible __getattr__ would hide users' typos from their type checker

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return list(__all__)
