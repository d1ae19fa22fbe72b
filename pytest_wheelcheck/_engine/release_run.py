"""Checking a whole release: the run's wheels, their sdists, and the rules on all these files together."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from .._checks.rules.log import log_build_failed
from .._errors import BuildFailed, WheelcheckError, hide_expected
from .._finding import Finding
from .._wheel.wheelfile import WheelFile
from . import releases
from .inputs import Target
from .once import Once, attempt
from .run import Run
from .sdist_run import SdistRun
from .selection import Selection, expand, needs_previous
from .unused import FileOutcomes, rules_with_exceptions, unused_exceptions
from .verdict import Outcome, Overview, Verdict
from .wheel_under_test import WheelUnderTest

__tracebackhide__ = hide_expected


class ReleaseRun:
    """A `Run` together with its sdists, the release rules (which look at all files together), and `unused-exception`.

    The command asks for all the `verdicts` at once. pytest asks for one part at a time, for a test or a fixture.
    """

    def __init__(self, run: Run) -> None:
        self.sdists = SdistRun(run)
        self._run = run
        self._inputs = run.inputs
        self._once = Once()

    @property
    def selection(self) -> Selection:
        """The checks that the general settings select. Overrides apply to single wheels, so they are left out."""
        return self._run.choose(self._inputs.settings.for_tags(()))

    def verdicts(self, *, despite_failed_builds: bool = False) -> list[Verdict]:
        """Run every check, and return a verdict for each file: the wheels first, then the sdists.

        A failed build raises. With `despite_failed_builds` and several wheels, it gets a verdict at the end instead.
        """
        self._refuse_bad_request()
        unbuildable = [target for target in self._run.targets() if self.sdists.is_unbuildable(target)]
        self._run.leave_out(unbuildable)
        failures = self._leave_out_failed_builds() if despite_failed_builds else []
        verdicts = self._wheel_verdicts()
        verdicts += [self.sdists.verdict(sdist) for sdist in self.sdists.targets()]
        _require_some_check([*verdicts, *failures])
        # If a build failed, do not report unused entries of `accept` and `per-file-ignores`. They may be meant for the
        # wheel that could not be built.
        if self.checks_exceptions and not failures:
            unused = self._unused_exceptions_in(verdicts)
            verdicts[0] = verdicts[0]._replace(outcomes=(*verdicts[0].outcomes, unused))
        return [*verdicts, *failures]

    def _unused_exceptions_in(self, verdicts: list[Verdict]) -> Outcome:
        """Run `unused-exception` on the verdicts of all the wheels, followed by those of all the sdists."""
        all_settings = [self._run.under_test(target).settings for target in self._run.targets()]
        all_settings += [sdist.settings for sdist in self.sdists.targets()]
        files = []
        for settings, verdict in zip(all_settings, verdicts, strict=True):
            files.append(FileOutcomes(settings, verdict.outcomes))
        return unused_exceptions(files)

    def settings_files(self) -> list[Path]:
        """Return, for each of the `verdicts`, the settings file to which its `accept` entries belong."""
        files = [self._inputs.file_to_edit(_project_of(target)) for target in self._run.targets()]
        for sdist in self.sdists.targets():
            if sdist.file:
                project = self._inputs.own_project(sdist.file)
            else:
                assert sdist.target
                project = _project_of(sdist.target)
            files.append(self._inputs.file_to_edit(project))
        return files

    @property
    def checks_exceptions(self) -> bool:
        """Whether the rule `unused-exception` is selected, and `accept` or `per-file-ignores` has an entry to check."""
        return bool(self.selection.for_settings and self._rules_with_exceptions())

    def unused_exceptions(self) -> Outcome:
        """Run the rule `unused-exception`, for pytest, which has a separate test for it.

        The wheel's code is run only if an entry of `accept` or `per-file-ignores` names a check that runs it.
        """
        run, names = self._run, self._rules_with_exceptions()
        files = []
        for target in run.targets():
            outcomes = [run.outcome(target, name) for name in run.checks(target) if name in names]
            files.append(FileOutcomes(run.under_test(target).settings, outcomes))
        for under_test, outcomes in self.release_outcomes().items():
            files.append(FileOutcomes(under_test.settings, outcomes))
        for sdist in self.sdists.targets():
            files.append(FileOutcomes(sdist.settings, self.sdists.verdict(sdist).outcomes))
        return unused_exceptions(files)

    def _rules_with_exceptions(self) -> set[str]:
        names = rules_with_exceptions(self._inputs.settings)
        for target in self._run.targets():
            names |= rules_with_exceptions(target.settings)
        return names

    def release_checks(self) -> list[str]:
        """Return the names of the release rules to report on. Those are the rules that look at all the files together.

        With a single wheel, such a rule is listed only if the user selected it by name, or if it compares with the
        previous release and `previous` is set.
        """
        self._require_sdist_for_named_rules()
        selection = self.selection
        if self._is_release:
            return [rule.name for rule in selection.for_releases]
        wants_previous = self._inputs.settings.previous is not False
        names = []
        for rule in selection.for_releases:
            if rule.name in selection.named or (wants_previous and "previous" in rule.needs):
                names.append(rule.name)
        return names

    def release_outcomes(self) -> dict[WheelUnderTest, list[Outcome]]:
        """Return the outcomes of the release rules for each project, keyed by the project's first wheel."""
        return self._once("release", self._judge_releases)

    def verdict_of_failure(self, failure: BuildFailed) -> Verdict:
        """Return a failed build as a verdict, so that JSON and the other machine-readable formats can report it."""
        name = "the previous release"
        for target in self._run.targets():
            if attempt(partial(self._run.under_test, target)) is failure:
                name = target.planned.name
                break
        return verdict_of_failed_build(name, failure)

    def _leave_out_failed_builds(self) -> list[Verdict]:
        """Build every target, drop those whose build fails from the run, and return a verdict for each of them.

        If the run's only target fails, it is kept, so that its error is raised later.
        """
        targets = self._run.targets()
        failed_targets = []
        verdicts = []
        for target in targets:
            if target.planned.builds:
                result = attempt(partial(self._run.under_test, target))
                if isinstance(result, BuildFailed):
                    failed_targets.append(target)
                    verdicts.append(verdict_of_failed_build(target.planned.name, result))
        if len(failed_targets) == len(targets) == 1:
            return []
        self._run.leave_out(failed_targets)
        return verdicts

    def _refuse_bad_request(self) -> None:
        """Raise for a mistake in the options now, so that the user does not wait for a long build first."""
        request = self._run.request
        expand([*request.select, *request.ignore])  # This raises for a misspelt rule.
        if request.log and not self._inputs.names_a_wheel:
            raise WheelcheckError(
                f"{request.log.named_by} is for a wheel that was built elsewhere, and this one would be built anew, "
                "with a log of its own; name the wheel"
            )

    def _require_sdist_for_named_rules(self) -> None:
        """Raise if the user selected a rule by name that applies only to sdists, and there is no sdist."""
        if self.sdists.targets():
            return
        selection = self.selection
        for_wheels = {rule.name for rule in (*selection.rules, *selection.running)}
        for rule in selection.for_sdists:
            if rule.name in selection.named and rule.name not in for_wheels:
                raise WheelcheckError(f"cannot run {rule.name}: there is no sdist among the files")

    def _wheel_verdicts(self) -> list[Verdict]:
        """Return each wheel's verdict. The outcomes of a project's release rules are added to its first wheel."""
        run = self._run
        wheels_under_test = [run.under_test(target) for target in run.targets()]
        try:
            verdicts = [run.verdict(target) for target in run.targets()]
        finally:
            run.remove_environments()
        release_outcomes = self.release_outcomes()
        combined = []
        for under_test, verdict in zip(wheels_under_test, verdicts, strict=True):
            outcomes = (*release_outcomes.get(under_test, ()), *verdict.outcomes)
            combined.append(verdict._replace(outcomes=outcomes))
        return combined

    @property
    def _is_release(self) -> bool:
        """Whether the files are treated as a complete release. A single wheel is enough if an sdist was given too."""
        return self._inputs.is_release or (bool(self._inputs.sdists) and self._inputs.names_a_wheel)

    @property
    def _is_whole_upload(self) -> bool:
        """Whether the pypi profile is on and every wheel of the folder is under test, even if there is only one."""
        return self._inputs.settings.profile == "pypi" and self._inputs.has_every_wheel

    def _judge_releases(self) -> dict[WheelUnderTest, list[Outcome]]:
        """Run the release rules once for each project, or skip them if the files are not a complete release."""
        checks, selection = self.release_checks(), self.selection
        wheels_under_test = self._run.available_wheels() if checks else []
        if not wheels_under_test:
            return {}
        if not (self._is_release or self._is_whole_upload):
            return {wheels_under_test[0]: self._skipped_for_one_wheel(checks)}
        if needs_previous(selection.for_releases):
            self._run.fetch_previous()
        sdists_by_project = self.sdists.given_by_project()
        listings = releases.folder_listings(wheels_under_test)
        outcomes = {}
        for project, wheels in _uploads_by_project(wheels_under_test).items():
            sdists = sdists_by_project.get(project, [])
            outcomes[wheels[0]] = releases.run_rules(wheels, sdists, listings, selection, self._run.request.names)
        return outcomes

    def _skipped_for_one_wheel(self, checks: list[str]) -> list[Outcome]:
        reason = self._run.request.names.no_release
        if named := self.selection.named.intersection(checks):
            raise WheelcheckError(f"cannot run {min(named)}: {reason}")
        return [Outcome(name, not_checked=reason, is_of_release=True) for name in checks]


def verdict_of_failed_build(name: str, failure: BuildFailed) -> Verdict:
    """Return a failed build as a verdict. There is no wheel, so it has the `name` of the project or sdist."""
    rule = log_build_failed
    finding = Finding(rule.name, "error", str(failure), hint=rule.fix, subjects=(name,))
    return Verdict(name, (Outcome(rule.name, (finding,)),), "error", Overview(name=name))


def verdict_of_finished_build(wheel: WheelFile) -> Verdict:
    overview = Overview("wheel", wheel.name, wheel.version, wheel.path.stat().st_size)
    return Verdict(wheel.filename, (Outcome(log_build_failed.name),), "error", overview)


def _project_of(target: Target) -> Path | None:
    form = target.planned.form
    return Path(form.location) if form.kind == "project" else target.own_project


def _require_some_check(verdicts: list[Verdict]) -> None:
    if any(verdict.ran for verdict in verdicts):
        return
    reasons: list[str] = []
    for verdict in verdicts:
        reasons += verdict.skipped.values()
    why = f": {reasons[0]}" if reasons else " on these files"
    raise WheelcheckError(f"none of the selected checks can run{why}")


def _uploads_by_project(wheels_under_test: Sequence[WheelUnderTest]) -> dict[str, list[WheelUnderTest]]:
    """Group the wheels that were built elsewhere by their project. Wheels that we built are never uploaded."""
    projects: dict[str, list[WheelUnderTest]] = {}
    for under_test in wheels_under_test:
        if under_test.wheel.parsed_name and not under_test.origin.was_built:
            projects.setdefault(under_test.wheel.name, []).append(under_test)
    return projects
