"""The environments of one wheel. Nothing is installed, nor the code for that loaded, until it is asked for."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from .._analysis.running.results import ImportSurvey
from .._errors import hide_expected
from .._sources.installing.venv import InstallRequest, Venv
from .._text import printable, redact
from .._wheel.wheelfile import WheelFile
from .once import Once
from .request import Host

__tracebackhide__ = hide_expected


class _Unhosted(Host):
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
        self._host = host or _Unhosted()
        self._others = others
        self._extras = extras
        self._plain: Environments | None = None
        self._once = Once()
        self._made: list[Venv] = []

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
        from .._sources.installing.install import install

        request = InstallRequest(self._root, python, extras, dependencies, packages)
        venv = install(self._wheel, request, self._others, self._progress)
        self._made.append(venv)
        return venv

    def shared(self) -> Venv:
        """Return the one environment for all checks that only import. Dependencies can take minutes to install."""
        return self._once("venv", lambda: self.fresh(extras=self._extras))

    def without_extras(self) -> Environments:
        """Return the environments of the same wheel in which the shared one is installed without extras."""
        if self._extras and self._plain is None:
            self._plain = Environments(self._wheel, self._root, self._host, self._others)
        return self._plain or self

    def survey(self) -> ImportSurvey:
        from .._analysis.running.survey import survey

        return self._once("survey", lambda: survey(self.shared()))

    def remark(self, text: str) -> None:
        self._host.remark(f"{self._wheel.filename}: {text}")

    @property
    def any_exist(self) -> bool:
        return bool(self._made or (self._plain and self._plain.any_exist))

    def remove_all(self) -> None:
        if self._plain:
            self._plain.remove_all()
        while self._made:
            self._made.pop().remove()

    def _progress(self, line: str) -> None:
        with self._host.real_streams():
            self._host.progress(line)
