"""Test the wheel that your users get: its contents, its binaries and its build log.

PYTEST_DONT_REWRITE tells pytest not to rewrite this module's assertions. It has none, and without the marker pytest
would warn whenever the package was imported before pytest started.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._api.buildlog import BuildLog, WheelLike
    from ._api.errors import BuildError
    from ._api.factories import BuildWheel, FetchWheel
    from ._api.installation import Installation
    from ._api.sdist import Sdist
    from ._api.wheel import Wheel
    from ._api.wheelset import WheelSet
    from ._errors import WheelcheckError
    from ._finding import Finding, Severity
    from ._log.facts import Diagnostic
    from ._wheel.binaries import Binary
    from ._wheel.record import RecordEntry

__all__ = [
    "Binary",
    "BuildError",
    "BuildLog",
    "BuildWheel",
    "Diagnostic",
    "FetchWheel",
    "Finding",
    "Installation",
    "RecordEntry",
    "Sdist",
    "Severity",
    "Wheel",
    "WheelLike",
    "WheelSet",
    "WheelcheckError",
]

# Every pytest run imports this package, so the names load on first use.
_MODULE_OF = {
    "Binary": "._wheel.binaries",
    "BuildError": "._api.errors",
    "BuildLog": "._api.buildlog",
    "BuildWheel": "._api.factories",
    "Diagnostic": "._log.facts",
    "FetchWheel": "._api.factories",
    "Finding": "._finding",
    "Installation": "._api.installation",
    "RecordEntry": "._wheel.record",
    "Sdist": "._api.sdist",
    "Severity": "._finding",
    "Wheel": "._api.wheel",
    "WheelLike": "._api.buildlog",
    "WheelSet": "._api.wheelset",
    "WheelcheckError": "._errors",
}

if not TYPE_CHECKING:  # a visible __getattr__ would hide users' typos from their type checker

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULE_OF[name], __name__), name)


def __dir__() -> list[str]:
    return list(__all__)
