"""The virtual environments of one wheel. The code that installs a wheel is imported only when it is needed."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .._errors import hide_expected
from .._text import printable, redact
from .._wheel.wheelfile import WheelFile
from .once import Once
from .request import Host

if TYPE_CHECKING:
    from .._analysis.running.results import ImportSurvey
    from .._sources.installing.venv import Venv

__tracebackhide__ = hide_expected


class _StderrHost(Host):
    """The host for a Wheel that was opened by its path, outside any run."""

    def remark(self, line: str) -> None:
        print(printable(redact(f"wheelcheck: {line}")), file=sys.stderr)


class Environments:
    """The virtual environments that one wheel is installed into.

    `root` is the project's folder, and `others` returns the local wheels that may serve as dependencies. The shared
    environment is installed with `extras`.
    """

    def __init__(
        self,
        wheel: WheelFile,
        root: Path,
        host: Host | None = None,
        others: Callable[[], Sequence[WheelFile]] = tuple,
        extras: Collection[str] = (),
    ) -> None:
        self._wheel = wheel
        self._root = root
        self._host = host or _StderrHost()
        self._others = others
        self._extras = extras
        self._without_extras: Environments | None = None
        self._once = Once()
        self._venvs: list[Venv] = []

    def why_not_here(self) -> str | None:
        """Return the reason why the running Python cannot run the wheel, or None if it can."""
        from .._sources.installing.runtime import find_runtime

        return find_runtime(None, self._root).why_not(self._wheel)

    def fresh(
        self,
        python: object = None,
        extras: Collection[str] = (),
        dependencies: object = "newest",
        packages: object = (),
    ) -> Venv:
        """Install the wheel into a new environment."""
        from .._sources.installing.install import install
        from .._sources.installing.venv import InstallRequest

        request = InstallRequest(self._root, python, extras, dependencies, packages)
        venv = install(self._wheel, request, self._others, self._progress)
        self._venvs.append(venv)
        return venv

    def shared(self) -> Venv:
        """Return the environment that all import checks share, since dependencies can take minutes to install."""
        return self._once("venv", lambda: self.fresh(extras=self._extras))

    def without_extras(self) -> Environments:
        """Return a second set of environments for this wheel, whose shared environment has no extras installed."""
        if not self._extras:
            return self
        if self._without_extras is None:
            self._without_extras = Environments(self._wheel, self._root, self._host, self._others)
        return self._without_extras

    def survey(self) -> ImportSurvey:
        """Import the wheel's modules in the shared environment, once, and return the results."""
        from .._analysis.running.survey import survey

        return self._once("survey", lambda: survey(self.shared()))

    def remark(self, text: str) -> None:
        self._host.remark(f"{self._wheel.filename}: {text}")

    @property
    def any_exist(self) -> bool:
        if self._venvs:
            return True
        return self._without_extras is not None and self._without_extras.any_exist

    def remove_all(self) -> None:
        if self._without_extras:
            self._without_extras.remove_all()
        while self._venvs:
            self._venvs.pop().remove()

    def _progress(self, line: str) -> None:
        with self._host.real_streams():
            self._host.progress(line)
