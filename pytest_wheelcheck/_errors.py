"""The errors that mean "could not check". "Checked and wrong" is a plain AssertionError."""

from __future__ import annotations

from pathlib import Path

from ._secrets import without_secrets


class WheelcheckError(Exception):
    """A check could not be made. The message says why, and what to do.

    It is deliberately no AssertionError, so that it never reads as a verdict.
    """

    __module__ = "pytest_wheelcheck"

    def __init__(self, *args: object) -> None:
        super().__init__(*(without_secrets(each) if isinstance(each, str) else each for each in args))


class NoCounterpart(WheelcheckError):
    """There are earlier wheels of the project, and none is for this wheel's platform."""


class BuildFailed(WheelcheckError):
    """A build failed. The public API turns this into a BuildError, which holds the parsed log."""

    def __init__(self, message: str, log_path: Path) -> None:
        super().__init__(message, log_path)
        self.log_path = log_path

    def __str__(self) -> str:
        return str(self.args[0])


def hide_expected(excinfo: object) -> bool:
    """A `__tracebackhide__` that hides our frames for AssertionError and WheelcheckError, and shows them for bugs."""
    return isinstance(getattr(excinfo, "value", None), (AssertionError, WheelcheckError))
