"""Checking a whole release: the run's wheels, their sdists, and the rules on all these files together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .._checks.rules.log import log_build_failed
from .._checks.rules.sdist import sdist_build_input_missing, sdist_corrupt
from .._checks.rules.sdist_versions import unsafe_path
from .._errors import BuildFailed, WheelcheckError, hide_expected
from .._finding import Finding
from .._settings import Settings
from .._text import listing, printable
from .._wheel.sdistname import SDIST_SUFFIXES
from .._wheel.wheelfile import WheelFile
from . import releases
from .identity import is_readable
from .inputs import Target
from .once import Once, attempt
from .run import Run
from .selection import Selection, expand, needs_previous
from .unused import FileOutcomes, rules_with_exceptions, unused_exceptions
from .verdict import Outcome, Overview, Verdict
from .wheel_under_test import WheelUnderTest

if TYPE_CHECKING:
    from .sdists import SdistUnderTest

__tracebackhide__ = hide_expected


class SdistTarget(NamedTuple):
    """An sdist to check. Either `file` is an sdist that the user gave, or `target` is a wheel whose build makes one."""

    id: str
    settings: Settings
    file: Path | None = None
    target: Target | None = None


class ReleaseRun:
    """A `Run` together with its sdists, the release rules (which look at all files together), and `unused-exception`.

    The command asks for all the `verdicts` at once. pytest asks for one part at a time, for a test or a fixture.
    """

    def __init__(self, run: Run) -> None:
        self.opened: dict[Path, SdistUnderTest] = {}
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
        unbuildable = [target for target in self._run.targets() if self._is_unbuildable_sdist(target)]
        self._run.leave_out(unbuildable)
        failures = self._leave_out_failed_builds() if despite_failed_builds else []
        verdicts = self._wheel_verdicts()
        verdicts += [self.sdist_verdict(sdist) for sdist in self.sdist_targets()]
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
        all_settings += [sdist.settings for sdist in self.sdist_targets()]
        files = []
        for settings, verdict in zip(all_settings, verdicts, strict=True):
            files.append(FileOutcomes(settings, verdict.outcomes))
        return unused_exceptions(files)

    def settings_files(self) -> list[Path]:
        """Return, for each of the `verdicts`, the settings file to which its `accept` entries belong."""
        files = [self._inputs.file_to_edit(_project_of(target)) for target in self._run.targets()]
        for sdist in self.sdist_targets():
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
        for sdist in self.sdist_targets():
            files.append(FileOutcomes(sdist.settings, self.sdist_verdict(sdist).outcomes))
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

    def sdist_targets(self) -> list[SdistTarget]:
        """Return the sdists under test. Nothing is built, so pytest can call this during collection."""
        sdist_targets = [self._given_sdist(path) for path in self._inputs.sdists]
        for target in self._run.targets():
            if target.planned.has_sdist and Path(target.planned.form.location) not in self._inputs.sdists:
                built = SdistTarget(target.planned.name, target.settings.for_tags(()), target=target)
                if self.sdist_checks(built):
                    sdist_targets.append(built)
        return sdist_targets

    def sdist_checks(self, sdist: SdistTarget) -> list[str]:
        return [rule.name for rule in self._run.choose(sdist.settings).for_sdists]

    def sdist_verdict(self, sdist: SdistTarget) -> Verdict:
        from . import sdists

        def run_rules() -> Verdict:
            selection = self._run.choose(sdist.settings)
            if sdist.target is None:
                assert sdist.file
                return sdists.run_rules(self._open(sdist.file), selection)
            is_by_product = sdist.target.planned.form.kind == "project" or self._inputs.tox_checkout is not None
            return sdists.run_rules(self.sdist_for(sdist.target), selection, is_by_product=is_by_product)

        key = ("sdist of", sdist.target.id) if sdist.target else sdist.file
        return self._once(key, run_rules)

    def sdist_for(self, target: Target) -> SdistUnderTest:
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

    def _given_sdist(self, path: Path) -> SdistTarget:
        return SdistTarget(printable(path.name), self._inputs.settings_for_file(path).for_tags(()), file=path)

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
        if self.sdist_targets():
            return
        selection = self.selection
        for_wheels = {rule.name for rule in (*selection.rules, *selection.running)}
        for rule in selection.for_sdists:
            if rule.name in selection.named and rule.name not in for_wheels:
                raise WheelcheckError(f"cannot run {rule.name}: there is no sdist among the files")

    def _is_unbuildable_sdist(self, target: Target) -> bool:
        """Return whether the target is a given sdist that cannot be built, and whose findings explain why.

        The user then gets a report with those findings, instead of the build's error.
        """
        path = Path(target.planned.form.location)
        if target.planned.form.kind != "sdist" or path not in self._inputs.sdists:
            return False
        findings = self.sdist_verdict(self._given_sdist(path)).findings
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
        sdists_by_project = defaultdict(list)
        for path in self._inputs.sdists:
            sdist = self._open(path).sdist
            sdists_by_project[sdist.name].append(sdist)
        listings = releases.folder_listings(wheels_under_test)
        outcomes = {}
        for project, wheels in _uploads_by_project(wheels_under_test).items():
            sdists = sdists_by_project[project]
            outcomes[wheels[0]] = releases.run_rules(wheels, sdists, listings, selection, self._run.request.names)
        return outcomes

    def _skipped_for_one_wheel(self, checks: list[str]) -> list[Outcome]:
        reason = self._run.request.names.no_release
        if named := self.selection.named.intersection(checks):
            raise WheelcheckError(f"cannot run {min(named)}: {reason}")
        return [Outcome(name, not_checked=reason, is_of_release=True) for name in checks]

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
