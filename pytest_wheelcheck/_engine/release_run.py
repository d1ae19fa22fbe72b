"""A whole release: the run's wheels, the sdists that came with them, and the rules on the set."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .._checks.rules.log import log_build_failed
from .._checks.rules.sdist import sdist_build_input_missing, sdist_corrupt, unsafe_path
from .._errors import BuildFailed, WheelcheckError, hide_expected
from .._finding import Finding
from .._settings import Settings
from .._text import listing, printable
from .._wheel.sdistfile import SdistFile
from .._wheel.sdistname import SDIST_SUFFIXES
from .._wheel.wheelfile import WheelFile
from . import releases, sdists
from .inputs import Target
from .once import Once, attempt
from .run import Run
from .sdists import SdistUnderTest
from .selection import Selection, expand, needs_previous
from .unused import FileOutcomes, rules_with_exceptions, unused_exceptions
from .verdict import Outcome, Overview, Verdict
from .wheel_under_test import WheelUnderTest

__tracebackhide__ = hide_expected


class SdistTarget(NamedTuple):
    """An sdist under test: a `file` that was given, or the one that is built on the way to the wheel of `target`."""

    id: str
    settings: Settings
    file: Path | None = None
    target: Target | None = None


class ReleaseRun:
    """A `Run` together with its sdists, the rules on the set of files, and the rule on unused exceptions.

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
        """Return every check on every file: the wheels first, then the sdists.

        A failed build raises. With `despite_failed_builds` and several wheels, it gets a verdict at the end instead.
        """
        self._refuse_bad_request()
        self._run.leave_out([target for target in self._run.targets() if self._is_unbuildable_sdist(target)])
        failures = self._leave_out_failed_builds() if despite_failed_builds else []
        verdicts = self._wheel_verdicts()
        verdicts += [self.sdist_verdict(each) for each in self.sdist_targets()]
        _require_some_check([*verdicts, *failures])
        if self.checks_exceptions and not failures:  # After a failed build, an entry may be for the missing wheel.
            settings = [self._run.subject(target).settings for target in self._run.targets()]
            settings += [each.settings for each in self.sdist_targets()]
            files = [FileOutcomes(own, verdict.outcomes) for own, verdict in zip(settings, verdicts, strict=True)]
            verdicts[0] = verdicts[0]._replace(outcomes=(*verdicts[0].outcomes, unused_exceptions(files)))
        return [*verdicts, *failures]

    def settings_files(self) -> list[Path]:
        """Return, for each of the `verdicts`, the file in which its findings are to be accepted."""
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
        """Whether `unused-exception` is selected, and there is an entry for it to check."""
        return bool(self.selection.for_settings and self._rules_with_exceptions())

    def unused_exceptions(self) -> Outcome:
        """Run `unused-exception` alone. The wheel's code runs only if an entry names a check that runs it."""
        run, names = self._run, self._rules_with_exceptions()
        files = []
        for target in run.targets():
            outcomes = [run.outcome(target, name) for name in run.checks(target) if name in names]
            files.append(FileOutcomes(run.subject(target).settings, outcomes))
        files += [FileOutcomes(subject.settings, outcomes) for subject, outcomes in self.release_outcomes().items()]
        files += [FileOutcomes(each.settings, self.sdist_verdict(each).outcomes) for each in self.sdist_targets()]
        return unused_exceptions(files)

    def _rules_with_exceptions(self) -> set[str]:
        names = rules_with_exceptions(self._inputs.settings)
        for target in self._run.targets():
            names |= rules_with_exceptions(target.settings)
        return names

    def release_checks(self) -> list[str]:
        """Return the rules on the set that get an outcome. For a single wheel, only the requested ones do."""
        self._require_sdist_for_named_rules()
        selection = self.selection
        if self._is_set:
            return [rule.name for rule in selection.for_releases]
        asked_for = set(selection.named)
        if self._inputs.settings.previous is not False:
            asked_for.update(rule.name for rule in selection.for_releases if "previous" in rule.needs)
        return [rule.name for rule in selection.for_releases if rule.name in asked_for]

    def release_outcomes(self) -> dict[WheelUnderTest, list[Outcome]]:
        """Return the outcomes of the rules on the set for each project, keyed by the project's first wheel."""
        return self._once("release", self._judge_releases)

    def sdist_targets(self) -> list[SdistTarget]:
        """Return the sdists under test. Nothing is built, so pytest can call this during collection."""
        found = [self._given_sdist(path) for path in self._inputs.sdists]
        for target in self._run.targets():
            if target.planned.has_sdist and Path(target.planned.form.location) not in self._inputs.sdists:
                built = SdistTarget(target.planned.name, target.settings.for_tags(()), target=target)
                if self.sdist_checks(built):
                    found.append(built)
        return found

    def sdist_checks(self, sdist: SdistTarget) -> list[str]:
        return [rule.name for rule in self._run.choose(sdist.settings).for_sdists]

    def sdist_verdict(self, sdist: SdistTarget) -> Verdict:
        def run_rules() -> Verdict:
            selection = self._run.choose(sdist.settings)
            if sdist.target is None:
                assert sdist.file
                return sdists.run_rules(self._open(sdist.file), selection)
            is_by_product = sdist.target.planned.form.kind == "project" or self._inputs.tox_checkout is not None
            return sdists.run_rules(self.sdist_for(sdist.target), selection, is_by_product=is_by_product)

        return self._once(sdist.file or ("sdist of", sdist.target and sdist.target.id), run_rules)

    def sdist_for(self, target: Target) -> SdistUnderTest:
        """Return a target's sdist: the one that was named, that tox or we built, or that lies beside the wheel."""
        form = target.planned.form
        if form.kind == "sdist":
            by_tox = self._inputs.tox_checkout
            return self._open(Path(form.location), by_tox, built_for=target if by_tox else None)
        subject = self._run.subject(target)
        if target.planned.builds:
            path = self._run.built_sdist(subject)
            return self._open(path, subject.origin.checkout, built_for=target)
        beside = sorted(subject.wheel.path.parent.iterdir()) if form.kind == "wheel" else []
        return self._open(_sdist_of(subject.wheel, [*self._inputs.sdists, *beside]), subject.origin.checkout)

    def verdict_of_failure(self, failure: BuildFailed) -> Verdict:
        """Return a failed build as a verdict, for the formats that programs read."""
        name = "the previous release"
        for target in self._run.targets():
            if attempt(partial(self._run.subject, target)) is failure:
                name = target.planned.name
                break
        return verdict_of_failed_build(name, failure)

    def _leave_out_failed_builds(self) -> list[Verdict]:
        """Return a verdict for each failed build, unless it is the run's only build and only wheel."""
        targets = self._run.targets()
        failed = []
        for target in targets:
            if target.planned.builds:
                result = attempt(partial(self._run.subject, target))
                if isinstance(result, BuildFailed):
                    failed.append((target, result))
        if len(failed) == len(targets) == 1:
            return []
        self._run.leave_out(target for target, _ in failed)
        return [verdict_of_failed_build(target.planned.name, failure) for target, failure in failed]

    def _given_sdist(self, path: Path) -> SdistTarget:
        return SdistTarget(printable(path.name), self._inputs.settings_for_file(path).for_tags(()), file=path)

    def _refuse_bad_request(self) -> None:
        """Raise for a mistake in the options now, so that the user does not wait for a long build first."""
        request = self._run.request
        expand([*request.select, *request.ignore])  # raises for a misspelt rule
        if request.log and not self._inputs.names_a_wheel:
            raise WheelcheckError(
                f"{request.log.named_by} is for a wheel that was built elsewhere, and this one would be built anew, "
                "with a log of its own; name the wheel"
            )

    def _require_sdist_for_named_rules(self) -> None:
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
        if path not in self._inputs.sdists:
            return False
        findings = self.sdist_verdict(self._given_sdist(path)).findings
        errors = {finding.rule for finding in findings if finding.severity == "error"}
        if errors & {sdist_corrupt.name, unsafe_path.name}:
            return True
        try:
            self._run.subject(target)
        except BuildFailed as error:
            if sdist_build_input_missing.name not in errors:
                raise
            self._run.host.remark(printable(f"the build of {path.name} failed; its log is {error.log_path}"))
            return True
        return False

    def _wheel_verdicts(self) -> list[Verdict]:
        """Return each wheel's verdict. The outcomes for a project's set of files are added to its first wheel."""
        run = self._run
        subjects = [run.subject(target) for target in run.targets()]
        try:
            verdicts = [run.verdict(target) for target in run.targets()]
        finally:
            run.remove_environments()
        of_release = self.release_outcomes()
        combined = []
        for subject, verdict in zip(subjects, verdicts, strict=True):
            outcomes = (*of_release.get(subject, ()), *verdict.outcomes)
            combined.append(verdict._replace(outcomes=outcomes))
        return combined

    @property
    def _is_set(self) -> bool:
        """Whether the files are a whole release. One named wheel together with its sdist counts as one."""
        return self._inputs.is_release or (bool(self._inputs.sdists) and self._inputs.names_a_wheel)

    @property
    def _is_whole_upload(self) -> bool:
        """Whether all the wheels of a folder are checked for upload, even if `dist/*.whl` matched only one."""
        return self._inputs.settings.profile == "pypi" and self._inputs.has_every_wheel

    def _judge_releases(self) -> dict[WheelUnderTest, list[Outcome]]:
        checks, selection = self.release_checks(), self.selection
        subjects = self._run.available_subjects() if checks else []
        if not subjects:
            return {}
        if not (self._is_set or self._is_whole_upload):
            return {subjects[0]: self._skipped_for_one_wheel(checks)}
        if needs_previous(selection.for_releases):
            self._run.fetch_previous()
        files = [self._open(path).sdist for path in self._inputs.sdists]
        outcomes = {}
        for project, wheels in _uploads_by_project(subjects).items():
            its_sdists = [file for file in files if file.name == project]
            outcomes[wheels[0]] = releases.run_rules(wheels, its_sdists, selection, self._run.request.names)
        return outcomes

    def _skipped_for_one_wheel(self, checks: list[str]) -> list[Outcome]:
        reason = self._run.request.names.no_release
        if named := self.selection.named.intersection(checks):
            raise WheelcheckError(f"cannot run {min(named)}: {reason}")
        return [Outcome(name, not_checked=reason, is_of_release=True) for name in checks]

    def _open(self, path: Path, checkout: Path | None = None, built_for: Target | None = None) -> SdistUnderTest:
        """Open an sdist once. `built_for` is the target that is built from it, or None if the user gave the sdist."""
        if path in self.opened:
            return self.opened[path]
        wheels: Callable[[], list[WheelFile]]
        if built_for:
            settings = built_for.settings.for_tags(())
            wheels = partial(self._wheel_of, built_for)
            own_project = None
        else:
            settings = self._given_sdist(path).settings
            wheels = self._wheels_given
            own_project = self._inputs.own_project(path)
        subject = SdistUnderTest(
            path,
            settings,
            self._run.request.names,
            checkout,
            wheels,
            own_project=own_project,
            built_from_it=built_for is not None,
            earlier_releases=self._run.earlier_releases,
        )
        self.opened[path] = subject
        return subject

    def _wheel_of(self, target: Target) -> list[WheelFile]:
        return [self._run.subject(target).wheel]

    def _wheels_given(self) -> list[WheelFile]:
        """Return the wheels to compare a given sdist with. Wheels that we built from it would always agree with it."""
        return [self._run.subject(target).wheel for target in self._run.targets() if not target.planned.builds]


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


def _uploads_by_project(subjects: list[WheelUnderTest]) -> dict[str, list[WheelUnderTest]]:
    """Group the wheels that were built elsewhere by their project. Wheels that we built are never uploaded."""
    projects: dict[str, list[WheelUnderTest]] = {}
    for subject in subjects:
        if subject.wheel.parsed_name and not subject.origin.was_built:
            projects.setdefault(subject.wheel.name, []).append(subject)
    return projects


def _sdist_of(wheel: WheelFile, paths: list[Path]) -> Path:
    files = [SdistFile(path) for path in paths if path.name.endswith(SDIST_SUFFIXES)]
    for file in files:
        if (file.name, file.version) == (wheel.name, wheel.version):
            return file.path
    others = f", only {listing(dict.fromkeys(file.filename for file in files))}" if files else ""
    raise WheelcheckError(
        printable(
            f"there is no sdist of {wheel.name} {wheel.version} beside {wheel.filename}{others}; build one with "
            "`wheelcheck build --sdist`, or let wheelcheck build the project"
        )
    )
