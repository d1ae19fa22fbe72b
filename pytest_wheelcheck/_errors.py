"""The errors for a check that could not be made. A check that finds a fault raises a plain AssertionError."""

from __future__ import annotations

from pathlib import Path

from ._secrets import without_secrets


class WheelcheckError(Exception):
    """A check could not be made. The message says why, and what to do.

    This class does not derive from AssertionError, so that it is never mistaken for a fault in the wheel.
    """

    __module__ = "pytest_wheelcheck"

    def __init__(self, *args: object) -> None:
        masked_args = []
        for argument in args:
            masked_args.append(without_secrets(argument) if isinstance(argument, str) else argument)
        super().__init__(*masked_args)


class NoCounterpart(WheelcheckError):
    """The previous release has wheels, but none for this wheel's platform, so there is nothing to compare with."""


class CannotRunHere(WheelcheckError):
    """The wheel is for another platform or Python."""


class Unresolvable(WheelcheckError):
    """Every index has answered, and no release on them meets the wheel's requirements."""


class BuildFailed(WheelcheckError):
    """A build failed. The public API turns this into a BuildError, which holds the parsed log."""

    def __init__(self, message: str, log_path: Path) -> None:
        super().__init__(message, log_path)
        self.log_path = log_path

    def __str__(self) -> str:
        return str(self.args[0])


def hide_expected(excinfo: object) -> bool:
    """Return whether pytest should hide this package's frames: yes for a failed check, and no for a bug.

    Modules assign this function to `__tracebackhide__`.
    """
    return isinstance(getattr(excinfo, "value", None), (AssertionError, WheelcheckError))
