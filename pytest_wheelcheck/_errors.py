"""The errors that mean "could not check". "Checked and wrong" is a plain AssertionError."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._api.buildlog import BuildLog


class WheelcheckError(Exception):
    """A check could not be made. Deliberately no AssertionError, so that it never reads as a verdict."""

    __module__ = "pytest_wheelcheck"


class BuildError(WheelcheckError):
    """A build failed. `log` holds all that it printed."""

    __module__ = "pytest_wheelcheck"

    def __init__(self, message: str, log: BuildLog) -> None:
        super().__init__(message, log)
        self.log = log

    def __str__(self) -> str:
        return str(self.args[0])


def hide_expected(excinfo: object) -> bool:
    """A `__tracebackhide__` that hides our frames for verdicts and refusals, and keeps them for our bugs."""
    return isinstance(getattr(excinfo, "value", None), (AssertionError, WheelcheckError))
