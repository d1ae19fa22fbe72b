"""`BuildError`, the public exception for a failed build, and the conversion of the internal exception into it."""

from __future__ import annotations

from .._errors import BuildFailed, WheelcheckError, hide_expected
from .buildlog import BuildLog

__tracebackhide__ = hide_expected


class BuildError(WheelcheckError):
    """A build failed.

    Args:
        message: What could not be built, the cause, and where the log is.
        log: All that the build printed.

    Attributes:
        log: The same log.
    """

    __module__ = "pytest_wheelcheck"

    def __init__(self, message: str, log: BuildLog) -> None:
        super().__init__(message, log)
        self.log = log

    def __str__(self) -> str:
        return str(self.args[0])


class PublicErrors:
    """A context manager that turns the internal BuildFailed into the public BuildError.

    The layers below cannot raise BuildError themselves, because they may not import BuildLog.
    """

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, BuildFailed):
            raise BuildError(str(error), BuildLog.from_path(error.log_path)) from None
