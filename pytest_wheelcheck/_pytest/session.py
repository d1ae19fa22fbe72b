"""The implementation of the fixtures, on top of the engine's `Run`, which builds, fetches and checks wheels."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

import pytest

from .._api.buildlog import BuildLog
from .._api.errors import BuildError, PublicErrors
from .._api.factories import BuildWheel, FetchWheel
from .._api.installation import Installation
from .._api.sdist import Sdist, sdist_of
from .._api.wheel import Wheel, under_test_of, wheel_of
from .._api.wheelset import WheelSet
from .._checks import expectations
from .._engine.inputs import Target
from .._engine.once import Once
from .._engine.release_run import ReleaseRun
from .._engine.run import Run
from .._engine.running import why_skipped
from .._engine.sdists import SdistUnderTest
from .._engine.wheel_under_test import WheelUnderTest, read_log
from .._errors import WheelcheckError, hide_expected
from .._text import count, printable
from .._wheel.sdistname import split_sdist_name
from .._wheel.tags import parse_filename
from .host import PytestHost
from .options import request_of
from .summary import Note
from .usage import PER_WHEEL

__tracebackhide__ = hide_expected

_TARGET = "_wheelcheck_target"


class PluginRun:
    """The plugin's state for one pytest session, from which the fixtures get their values.

    A `Target` is a wheel under test that may not have been built yet. Passing None for it means that the session has
    only one.
    """

    def __init__(self, config: pytest.Config) -> None:
        self.host = PytestHost(config)
        self.run = Run(request_of(config), self.host)
        self.release_run = ReleaseRun(self.run)
        self.build_wheel = BuildWheel(self.run)
        self.fetch_wheel = FetchWheel(self.run)
        self._wheels: dict[str, Wheel] = {}
        self._installed = Once()

    def wheel(self, target: Target | None) -> Wheel:
        target = target or self._only_target()
        if target.id not in self._wheels:
            with PublicErrors():
                self._wheels[target.id] = wheel_of(self.run.under_test(target))
        return self._wheels[target.id]

    def wheels(self) -> WheelSet:
        return WheelSet([self.wheel(target) for target in self.run.own_targets()])

    def installed(self, wheel: Wheel) -> Installation:
        """Install a wheel once, even if pytest comes back to it after another wheel, or if installing fails."""
        under_test = under_test_of(wheel)
        if reason := why_skipped(under_test):
            self.host.skipped[f"installed_wheel for {wheel.filename}"] = reason
            raise pytest.skip.Exception(printable(f"{wheel.filename}: {reason}"), _use_item_location=True)
        return self._installed(under_test, wheel.install)

    def sdist(self, target: Target | None) -> Sdist:
        with PublicErrors():
            return sdist_of(self.release_run.sdists.for_wheel(target or self._only_target(per_release=True)))

    def log(self, target: Target | None) -> BuildLog:
        """Return the value of the `build_log` fixture. If the build failed, return its log instead of raising."""
        if self.lone_log:
            return self.lone_log
        try:
            return self.wheel(target).log
        except BuildError as error:
            self.host.summary_lines.append(f"a build failed; its log is {error.log.path}")
            return error.log

    @cached_property
    def lone_log(self) -> BuildLog | None:
        """The log that was given without a wheel. None if no log was given, or if a wheel was given too."""
        inputs = self.run.inputs
        if inputs.log is None or inputs.names_a_wheel:
            return None
        self.host.summary_lines.append(f"{inputs.log}: a log with no wheel")
        return BuildLog(read_log(inputs.log, inputs.settings))

    def mention_expectations(self) -> None:
        """List as skipped the assertions that are configured in the settings, which run only with --wheelcheck.

        This is called when --wheelcheck-config is given without --wheelcheck.
        """
        with suppress(WheelcheckError):  # An error in the settings is raised later, by the fixtures.
            names = expectations.configured(self.run.inputs.settings)
            self.host.skipped.update(dict.fromkeys(names, "the expectations run only with --wheelcheck"))

    def take_remarks(self) -> tuple[list[str], dict[str, str]]:
        """Return the summary's lines and the skipped checks that were collected since the last call."""
        lines, skipped = self.host.summary_lines, self.host.skipped
        self.host.summary_lines, self.host.skipped = [], {}
        for file in self._opened_files():
            skipped.update(file.skipped)
            file.skipped.clear()
        return lines, skipped

    def take_notes(self) -> list[Note]:
        """Return the findings that did not fail a test, and were collected since the last call."""
        for file in self._opened_files():
            while file.unused_exceptions:
                self.host.note(file.unused_exceptions.pop(), "the settings")
        notes, self.host.notes = self.host.notes, []
        return notes

    def take_excused(self) -> list[tuple[str, str, str, str]]:
        """Return what the settings ignored or accepted since the last call, as tuples that pytest-xdist can send."""
        pending_sets = [self.host.excused]
        pending_sets += [file.excused for file in self._opened_files()]
        rows: list[tuple[str, str, str, str]] = []
        for pending in pending_sets:
            for excused in pending:
                rows.append((excused.setting, excused.entry, excused.rule, excused.subject))
            pending.clear()
        return rows

    def parametrize(self, metafunc: pytest.Metafunc, used: set[str]) -> None:
        """Parametrize a test by wheel if there are several. `used` names the plugin's fixtures that the test uses.

        A test that uses `sdist` and no fixture for a single wheel runs once for each project and version instead.
        """
        per_wheel = bool(used & PER_WHEEL)
        if not (per_wheel or "sdist" in used):
            return
        try:
            targets = self.run.own_targets()
        except WheelcheckError:
            return  # The fixture raises this error when the test runs. Raising it here would stop unrelated tests too.
        if not per_wheel:
            targets = _one_for_each_release(targets)
        if len(targets) > 1:
            # If the project overrides `wheel`, pytest 8 leaves the original fixture's dependencies out of this list.
            if _TARGET not in metafunc.fixturenames:
                metafunc.fixturenames.append(_TARGET)
            ids = [target.id for target in targets]
            metafunc.parametrize(_TARGET, targets, indirect=True, ids=ids, scope="session")

    def wheel_for(self, item: pytest.Item) -> Wheel:
        """Return the wheel that `parametrize` gave to this test."""
        return self.wheel(item.callspec.params.get(_TARGET) if hasattr(item, "callspec") else None)

    def _opened_files(self) -> list[WheelUnderTest | SdistUnderTest]:
        return [*self.run.opened, *self.release_run.sdists.opened.values()]

    def _only_target(self, *, per_release: bool = False) -> Target:
        """Return the only wheel under test, or raise if there are several.

        With `per_release`, the wheels of one project and version count as one.
        """
        targets = self.run.own_targets()
        if per_release:
            targets = _one_for_each_release(targets)
        if len(targets) > 1:
            raise WheelcheckError(
                f"there are {count(len(targets), 'wheel')} under test, and a fixture got with getfixturevalue() cannot "
                "run for each; make `wheel` or `build_log` an argument of the test, or use `wheels`"
            )
        return targets[0]


def _one_for_each_release(targets: list[Target]) -> list[Target]:
    """Return one wheel under test for each project and version.

    A project folder has no known version before it is built, so it is never grouped with other wheels.
    """
    first_by_release: dict[object, Target] = {}
    for target in targets:
        planned = target.planned
        release: object = planned.key
        with suppress(ValueError):
            if planned.form.kind == "sdist":
                release = split_sdist_name(planned.name)
            else:
                wheel_name = parse_filename(f"{planned.name}.whl")
                release = (wheel_name.name, wheel_name.version)
        first_by_release.setdefault(release, target)
    return list(first_by_release.values())
