"""The run behind pytest and the command: its wheels, and the checks on each. sdist_run.py adds the sdists."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from packaging.tags import Tag

from .._checks import expectations
from .._checks.rules import RULES
from .._errors import BuildFailed, CannotRunHere, WheelcheckError, hide_expected
from .._settings import Settings, override_fits
from .._sources.editable import refuse_editable
from .._sources.origin import Found
from .._sources.planned import Planned
from .._text import listing
from .._wheel.archive import DamagedArchive
from .._wheel.wheelfile import WheelFile
from . import judge, releases, running
from .inputs import Inputs, Target
from .once import Once
from .overruling import overruled
from .previous import new_earlier_releases
from .request import Host, Request
from .selection import RUNNING, Selection, choose, needs_previous
from .verdict import Outcome, Verdict
from .wheel_under_test import TargetContext, WheelUnderTest

__tracebackhide__ = hide_expected


class Run:
    """The wheels of one run, each built or fetched once, and the results of their checks.

    A "target" is a wheel that the run was asked to check. The command calls `verdict` to get all the results for a
    target. pytest has a test for each check, so it calls `outcome` for one result at a time.
    """

    def __init__(self, request: Request, host: Host) -> None:
        self.request = request
        self.host = host
        self.inputs = Inputs(request, host)
        self.opened: list[WheelUnderTest] = []
        self._once = Once()
        self._left_out: set[str] = set()
        self.earlier_releases = cache(new_earlier_releases)

    def targets(self) -> list[Target]:
        targets = self._once("targets", lambda: self.inputs.targets)
        return [target for target in targets if target.id not in self._left_out]

    def leave_out(self, targets: Iterable[Target]) -> None:
        """Drop targets from the run because they cannot be built. The caller has to report them."""
        self._left_out.update(target.id for target in targets)

    def under_test(self, target: Target) -> WheelUnderTest:
        """Return the target's wheel, which is built or fetched on the first call."""

        def open_wheel() -> WheelUnderTest:
            self.inputs.log  # noqa: B018 - this raises for a bad log, before a long build
            path, origin = self._build_or_fetch(target.planned.key, target.planned, self.inputs.named_by)
            context = TargetContext(self.available_wheels, self._local_wheels, target.own_project)
            origin = self.inputs.completed_origin(path, origin)
            return self._open((path, origin), target.settings, context)

        return self._once(("target", target.id), open_wheel)

    def own_targets(self) -> list[Target]:
        """Return the wheels to check, without those that were added only because they share the project's workspace.

        Fixtures and most commands use only these.
        """
        return [target for target in self.targets() if not target.is_other_member]

    def own_wheels(self) -> list[WheelUnderTest]:
        """Build or fetch the wheels that `own_targets` returns."""
        return [self.under_test(target) for target in self.own_targets()]

    def obtain(self, key: str, planned: Planned, named_by: str) -> WheelUnderTest:
        """Build or fetch an extra wheel that is not among those the run was asked to check.

        The result is cached by `key`. So is an error, so that a failed build is not repeated.
        """

        def open_wheel() -> WheelUnderTest:
            found = self._build_or_fetch(key, planned, named_by)
            return self._open(found, self.inputs.settings_for(planned))

        return self._once(("other", key), open_wheel)

    def built_sdist(self, under_test: WheelUnderTest) -> Path:
        """Return the path of the sdist that wheelcheck built this wheel from. Raises if the build used no sdist."""
        origin = under_test.origin
        if origin.sdist is None:
            raise WheelcheckError(f"{under_test.wheel.filename} was built without an sdist; see `mode` in the settings")
        return origin.sdist

    def fetch_previous(self) -> None:
        self._once("previous", lambda: releases.fetch_previous(self.available_wheels(), self.host))

    @property
    def has_environments(self) -> bool:
        return any(under_test.environments.any_exist for under_test in self.opened)

    def remove_environments(self) -> None:
        for under_test in self.opened:
            under_test.environments.remove_all()

    def checks(self, target: Target) -> list[str]:
        """Return the names of the checks that the settings or any override select.

        Every override counts, because the wheel's tags are not known until it is built.
        """
        selection = self.choose(target.settings.with_every_selection())
        rules = [rule.name for rule in (*selection.rules, *selection.running)]
        return rules + self._expectations(target, selection)

    def rules(self, target: Target) -> Verdict:
        """Run all the rules that only read the wheel. They run together, since they share one pass over the file."""

        def run_rules() -> Verdict:
            under_test = self.under_test(target)
            selection, others = self.choose(under_test.settings), self.available_wheels()
            if needs_previous(selection.rules):
                self.fetch_previous()
            return overruled(judge.run_rules(under_test, selection, others), under_test, selection)

        return self._once(("rules", target.id), run_rules)

    def outcome(self, target: Target, name: str) -> Outcome:
        """Return the outcome of one of `checks(target)`."""
        if name not in expectations.NAMES:
            outcomes = self._running_outcomes(target) if name in RUNNING else self.rules(target).outcomes
            for outcome in outcomes:
                if outcome.name == name:
                    return outcome
            return Outcome(name, not_checked="the overrides do not select this rule for this wheel")
        under_test = self.under_test(target)
        selection = self.choose(under_test.settings)
        if reason := self._why_expectation_is_skipped(name, selection, under_test):
            if name in selection.named:
                raise WheelcheckError(f"cannot run {name}: {reason}")
            return Outcome(name, not_checked=reason)
        if name == expectations.COVERS:
            wheels = [self.under_test(other) for other in self._targets_with_same_settings(target)]
            return judge.run_covers(wheels)
        if name == expectations.IMPORTS:
            reason = running.why_no_imports(under_test, selection)
            if reason:
                return Outcome(name, not_checked=reason)
        return judge.run_expectation(under_test, name)

    def _running_outcomes(self, target: Target) -> tuple[Outcome, ...]:
        """Run the rules that run the wheel's code. They are separate, so that pytest installs only when needed."""
        under_test = self.under_test(target)
        selection = self.choose(under_test.settings)
        if not selection.running:
            return ()
        return self._once(("running", target.id), lambda: running.run_rules(under_test, selection))

    def _build_or_fetch(self, key: str, planned: Planned, named_by: str) -> Found:
        def get() -> Found:
            with self.host.real_streams():
                return planned.get(rebuild=self.request.rebuild, progress=self.host.progress)

        path, origin = self.host.share(key, get)
        self.host.announce(path.name, origin.description, named_by, was_built=planned.builds)
        return path, origin

    def _open(self, found: Found, settings: Settings, context: TargetContext | None = None) -> WheelUnderTest:
        path, origin = found
        under_test = WheelUnderTest(
            path,
            origin,
            settings,
            self.request.names,
            host=self.host,
            earlier_releases=self.earlier_releases,
            target=context,
        )
        refuse_editable(under_test.wheel, self.request.names.not_editable)
        self.opened.append(under_test)
        return under_test

    def _expectations(self, target: Target, selection: Selection) -> list[str]:
        """Return the names of the expectations (the `expect-*` checks) to report for a wheel.

        `expect-covers` checks all the wheels together, so it is reported with the first wheel only.
        """
        is_first = target is self._targets_with_same_settings(target)[0]
        names = (*selection.expectations, *selection.left_out, *selection.empty)
        if is_first:
            return list(names)
        return [name for name in names if name != expectations.COVERS]

    def verdict(self, target: Target) -> Verdict:
        """Run every check on one wheel, and add a skip for each input or override that was given and not used."""
        verdict = self.rules(target)
        selection = self.choose(self.under_test(target).settings)
        outcomes = []
        for name in self._expectations(target, selection):
            try:
                outcomes.append(self.outcome(target, name))
            except DamagedArchive as error:
                if not verdict.has_errors:
                    raise
                outcomes.append(Outcome(name, not_checked=error.reason))
            except BuildFailed as failure:
                # `expect-imports` installs the other projects of the workspace, and one of them failed to build.
                outcomes.append(Outcome(name, not_checked=_first_line(failure)))
        outcomes += self._running_outcomes_or_skips(verdict, target, selection)
        unused = (*self._unused_inputs(selection), *self._unused_overrides(target))
        overview = releases.overview_of(self.under_test(target), selection)
        return verdict._replace(outcomes=(*outcomes, *verdict.outcomes, *unused), overview=overview)

    def _running_outcomes_or_skips(self, verdict: Verdict, target: Target, selection: Selection) -> Iterator[Outcome]:
        """Yield the outcomes of the rules that install the wheel and run its code.

        If the installation fails and the report already has an error, these rules are listed as skipped.
        """
        try:
            yield from self._running_outcomes(target)
        except WheelcheckError as error:
            # An error in the verdict, or a failed build of another project, probably explains why the wheel cannot be
            # installed. Raising here would hide the report that shows that error.
            is_reported_build = isinstance(error, BuildFailed) and bool(self._left_out)
            is_reported = verdict.has_errors or is_reported_build
            if isinstance(error, CannotRunHere) or not is_reported:
                raise
            yield from judge.skipped_outcomes(selection.running, _first_line(error))
        for name in selection.not_running:
            yield Outcome(name, not_checked="`run` is set, but the selection of rules leaves these out")

    def _unused_inputs(self, selection: Selection) -> Iterator[Outcome]:
        """Yield skips that tell the user when no selected rule uses the --log, --source or --previous they gave."""
        unused = {"source", "previous"} & self.request.options.keys()
        if self.request.log:
            unused.add("log")
        for rule in (*selection.rules, *selection.for_sdists, *selection.for_releases):
            unused.difference_update(rule.needs)
        for need in sorted(unused):
            for rule in RULES.values():
                if need in rule.needs:
                    yield Outcome(rule.name, not_checked=f"no selected rule uses --{need}")

    def _unused_overrides(self, target: Target) -> Iterator[Outcome]:
        """Yield a skipped outcome for each expectation that is set in an override whose `match` fits no wheel.

        To avoid repeats, these are reported with the first wheel only.
        """
        targets = self._targets_with_same_settings(target)
        if target is not targets[0]:
            return
        tags: set[Tag] = set()
        for other in targets:
            tags |= self.under_test(other).tags
        for override in target.settings.overrides:
            if not override_fits(override, tags):
                reason = f"the override for {listing(override['match'])} fits no wheel here"
                for name in expectations.set_in(override):
                    yield Outcome(name, not_checked=reason)

    def _why_expectation_is_skipped(self, name: str, selection: Selection, under_test: WheelUnderTest) -> str | None:
        """Return the reason why an expectation is skipped, or None if it runs."""
        if name in selection.left_out:
            return "the selection of rules leaves out the expectations; add 'expect-*' to it"
        if name in selection.empty:
            return f"`{expectations.setting_of(name)}` is an empty list"
        if name not in selection.expectations:
            return f"`{expectations.setting_of(name)}` is not set for this wheel"
        if name == expectations.IMPORTS and not (self.request.may_run_code or under_test.settings.run):
            return "`imports` runs the wheel's code, which needs --run"
        if name == expectations.COVERS and not self.inputs.has_every_wheel:
            return f"`covers` is about a whole release, and this is one wheel; give {self.request.names.wheelhouse}"
        return None

    def choose(self, settings: Settings) -> Selection:
        """Select the checks from the settings and the request's `select` and `ignore`."""
        return choose(settings, self.request.select, self.request.ignore)

    def _targets_with_same_settings(self, target: Target) -> list[Target]:
        return [other for other in self.targets() if other.settings is target.settings]

    def _local_wheels(self) -> list[WheelFile]:
        """Return the run's wheels, which may be installed as each other's dependencies.

        This raises if one of the run's projects failed to build. Leaving that project out would make the installer take
        its published release, and the checks would run against the wrong code.
        """
        projects = [target for target in self.inputs.targets if target.planned.form.kind == "project"]
        needed = {target.id: target for target in (*self.targets(), *projects)}
        return [self.under_test(target).wheel for target in needed.values()]

    def available_wheels(self) -> Sequence[WheelUnderTest]:
        """Return the wheels under test, without those that cannot be built or fetched."""

        def open_wheels() -> Sequence[WheelUnderTest]:
            available = []
            for target in self.targets():
                with suppress(WheelcheckError):  # That wheel's own checks report the error.
                    available.append(self.under_test(target))
            return available

        return self._once(("available without", frozenset(self._left_out)), open_wheels)


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
