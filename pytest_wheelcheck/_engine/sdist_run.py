"""The sdists of a run: which there are, which belongs to a wheel, and the verdict on each."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .._checks.rules.sdist import sdist_build_input_missing, sdist_corrupt
from .._checks.rules.sdist_versions import unsafe_path
from .._errors import BuildFailed, WheelcheckError, hide_expected
from .._settings import Settings
from .._text import listing, printable
from .._wheel.sdistname import SDIST_SUFFIXES
from .._wheel.wheelfile import WheelFile
from .identity import is_readable
from .inputs import Target
from .once import Once
from .run import Run
from .verdict import Verdict

if TYPE_CHECKING:
    from .._wheel.sdistfile import SdistFile
    from .sdists import SdistUnderTest

__tracebackhide__ = hide_expected


class SdistTarget(NamedTuple):
    """An sdist to check. Either `file` is an sdist that the user gave, or `target` is a wheel whose build makes one."""

    id: str
    settings: Settings
    file: Path | None = None
    target: Target | None = None


class SdistRun:
    """The sdists of a `Run`: those that the user gave, and those that its builds make. Each is judged once."""

    def __init__(self, run: Run) -> None:
        self.opened: dict[Path, SdistUnderTest] = {}
        self._run = run
        self._inputs = run.inputs
        self._once = Once()

    def targets(self) -> list[SdistTarget]:
        """Return the sdists under test. Nothing is built, so pytest can call this during collection."""
        sdist_targets = [self._given_sdist(path) for path in self._inputs.sdists]
        for target in self._run.targets():
            if target.planned.has_sdist and Path(target.planned.form.location) not in self._inputs.sdists:
                built = SdistTarget(target.planned.name, target.settings.for_tags(()), target=target)
                if self.checks(built):
                    sdist_targets.append(built)
        return sdist_targets

    def checks(self, sdist: SdistTarget) -> list[str]:
        return [rule.name for rule in self._run.choose(sdist.settings).for_sdists]

    def verdict(self, sdist: SdistTarget) -> Verdict:
        from . import sdists

        def run_rules() -> Verdict:
            selection = self._run.choose(sdist.settings)
            if sdist.target is None:
                assert sdist.file
                return sdists.run_rules(self._open(sdist.file), selection)
            is_by_product = sdist.target.planned.form.kind == "project" or self._inputs.tox_checkout is not None
            return sdists.run_rules(self.for_wheel(sdist.target), selection, is_by_product=is_by_product)

        key = ("sdist of", sdist.target.id) if sdist.target else sdist.file
        return self._once(key, run_rules)

    def for_wheel(self, target: Target) -> SdistUnderTest:
        """Return the sdist that belongs to a wheel under test.

        If the wheel is built from an sdist that the user or tox supplied, that is the sdist. If wheelcheck builds the
        project, it is the sdist of that build. Otherwise it is looked for, by name and version, among the sdists on the
        command line and in the wheel's folder.
        """
        form = target.planned.form
        if form.kind == "sdist":
            tox_checkout = self._inputs.tox_checkout
            return self._open(Path(form.location), tox_checkout, built_for=target if tox_checkout else None)
        under_test = self._run.under_test(target)
        if target.planned.builds:
            path = self._run.built_sdist(under_test)
            return self._open(path, under_test.origin.checkout, built_for=target)
        beside = sorted(under_test.wheel.path.parent.iterdir()) if form.kind == "wheel" else []
        return self._open(_sdist_of(under_test.wheel, [*self._inputs.sdists, *beside]), under_test.origin.checkout)

    def given_by_project(self) -> dict[str, list[SdistFile]]:
        """Return the sdists that the user gave, grouped by the name of their project."""
        projects: dict[str, list[SdistFile]] = {}
        for path in self._inputs.sdists:
            sdist = self._open(path).sdist
            projects.setdefault(sdist.name, []).append(sdist)
        return projects

    def is_unbuildable(self, target: Target) -> bool:
        """Return whether the target is a given sdist that cannot be built, and whose findings explain why.

        The user then gets a report with those findings, instead of the build's error.
        """
        path = Path(target.planned.form.location)
        if target.planned.form.kind != "sdist" or path not in self._inputs.sdists:
            return False
        findings = self.verdict(self._given_sdist(path)).findings
        errors = {finding.rule for finding in findings if finding.severity == "error"}
        if errors & {sdist_corrupt.name, unsafe_path.name}:
            return True
        try:
            self._run.under_test(target)
        except BuildFailed as error:
            if sdist_build_input_missing.name not in errors:
                raise
            self._run.host.remark(printable(f"the build of {path.name} failed; its log is {error.log_path}"))
            return True
        return False

    def _given_sdist(self, path: Path) -> SdistTarget:
        return SdistTarget(printable(path.name), self._inputs.settings_for_file(path).for_tags(()), file=path)

    def _open(self, path: Path, checkout: Path | None = None, built_for: Target | None = None) -> SdistUnderTest:
        """Open an sdist once. `built_for` is the wheel target that it was built for, or None if the user gave it."""
        from .sdists import SdistUnderTest

        if path in self.opened:
            return self.opened[path]
        wheels: Callable[[], list[WheelFile]]
        if built_for:
            settings = built_for.settings.for_tags(())
            wheels = partial(self._wheel_of, built_for)
            own_project = None
        else:
            settings = self._given_sdist(path).settings
            wheels = partial(self._wheels_given_with, path)
            own_project = self._inputs.own_project(path)
        under_test = SdistUnderTest(
            path,
            settings,
            self._run.request.names,
            checkout,
            wheels,
            own_project=own_project,
            built_from_it=built_for is not None,
            earlier_releases=self._run.earlier_releases,
        )
        self.opened[path] = under_test
        return under_test

    def _wheel_of(self, target: Target) -> list[WheelFile]:
        return [self._run.under_test(target).wheel]

    def _wheels_given_with(self, sdist_path: Path) -> list[WheelFile]:
        """Return the wheels to compare a given sdist with. Wheels that we built from it would always agree with it."""
        return self._given_wheels_by_project.get(self.opened[sdist_path].sdist.name, [])

    @cached_property
    def _given_wheels_by_project(self) -> dict[str, list[WheelFile]]:
        projects: dict[str, list[WheelFile]] = {}
        for target in self._run.targets():
            if target.planned.builds:
                continue
            wheel = self._run.under_test(target).wheel
            if is_readable(wheel):
                projects.setdefault(wheel.name, []).append(wheel)
        return projects


def _sdist_of(wheel: WheelFile, paths: list[Path]) -> Path:
    """Return the sdist among `paths` that has the wheel's name and version, or raise."""
    from .._wheel.sdistfile import SdistFile

    files = [SdistFile(path) for path in paths if path.name.endswith(SDIST_SUFFIXES)]
    for file in files:
        if (file.name, file.version) == (wheel.name, wheel.version):
            return file.path
    filenames = dict.fromkeys(file.filename for file in files)
    others = f", only {listing(filenames)}" if filenames else ""
    raise WheelcheckError(
        printable(
            f"there is no sdist of {wheel.name} {wheel.version} beside {wheel.filename}{others}; build one with "
            "`wheelcheck build --sdist`, or let wheelcheck build the project"
        )
    )
