"""A whole release: the run's wheels, the sdists that came with them, and the rules on the set."""

from __future__ import annotations

from pathlib import Path

from .._errors import WheelcheckError, hide_expected
from .._text import listing, printable
from .._wheel.sdistfile import SDIST_SUFFIXES, SdistFile
from .._wheel.wheelfile import WheelFile
from . import releases, sdists
from .inputs import Target
from .once import Once
from .run import Run
from .sdists import SdistSubject
from .selection import Selection, expand
from .subject import Subject
from .verdict import Outcome, Verdict

__tracebackhide__ = hide_expected


class Gate:
    def __init__(self, run: Run) -> None:
        self.opened: dict[Path, SdistSubject] = {}
        self._run = run
        self._inputs = run.inputs
        self._once = Once()

    def verdicts(self) -> list[Verdict]:
        """Every check on every file. What is about a project's files together stands with the first of them."""
        run, request = self._run, self._run.request
        expand([*request.select, *request.ignore])  # a misspelt rule is refused before a long build
        if request.log and not self._inputs.names_a_wheel:
            raise WheelcheckError(
                f"{request.log.named_by} is for a wheel that was built elsewhere, and this one would be built anew, "
                "with a log of its own; name the wheel"
            )
        run.targets()
        # An sdist that cannot be read is a finding, and gives no wheel.
        damaged = {
            str(path) for path in self._inputs.sdists if self.selection.for_sdists and self._open(path).is_damaged
        }
        targets = [target for target in run.targets() if target.planned.form.location not in damaged]
        subjects = [run.subject(target) for target in targets]
        try:
            verdicts = [run.verdict(target) for target in targets]
        finally:
            run.remove_environments()
        for subject, outcomes in self.release_outcomes().items():
            at = subjects.index(subject)
            verdicts[at] = verdicts[at]._replace(outcomes=(*outcomes, *verdicts[at].outcomes))
        verdicts += [self.sdist_verdict(path) for path in self._inputs.sdists]
        if not any(verdict.ran for verdict in verdicts):
            reasons = (f": {reason}" for verdict in verdicts for reason in verdict.skipped.values())
            raise WheelcheckError(f"none of the selected checks can run{next(reasons, ' on these files')}")
        return verdicts

    @property
    def selection(self) -> Selection:
        """Overrides are for wheels, and play no part in it."""
        return self._run.choose(self._inputs.settings.for_tags(()))

    def release_checks(self) -> list[str]:
        """The rules on the set that are to be accounted for. For one wheel, only those that were asked for."""
        selection = self.selection
        names = {rule.name for rule in (*selection.rules, *selection.running)}
        if not self._inputs.sdists and (
            unusable := [r for r in selection.for_sdists if r.name in selection.named - names]
        ):
            raise WheelcheckError(f"cannot run {unusable[0].name}: there is no sdist among the files")
        if self._is_set:
            return [rule.name for rule in selection.for_releases]
        is_compared = self._inputs.settings.previous is not False
        asked = (
            rule for rule in selection.for_releases if rule.name in selection.named or (is_compared and rule.needs)
        )
        return [rule.name for rule in asked]

    def release_outcomes(self) -> dict[Subject, list[Outcome]]:
        """For each project, by its first wheel."""
        return self._once("release", self._judge_releases)

    def sdist_verdict(self, path: Path) -> Verdict:
        return self._once(path, lambda: sdists.run_rules(self._open(path), self.selection))

    def sdist_for(self, target: Target) -> SdistSubject:
        """The one that was named, or that lies beside the wheel, or that tox or we built."""
        form = target.planned.form
        if form.kind == "sdist":
            return self._open(Path(form.location), self._inputs.tox_checkout, target)
        subject = self._run.subject(target)
        if target.planned.builds:
            return self._open(self._run.current_sdist(target.planned, subject), subject.origin.checkout, target)
        wheel = subject.wheel
        beside = sorted(wheel.path.parent.iterdir()) if form.kind == "wheel" else []
        files = [SdistFile(path) for path in (*self._inputs.sdists, *beside) if path.name.endswith(SDIST_SUFFIXES)]
        for file in files:
            if (file.name, file.version) == (wheel.name, wheel.version):
                return self._open(file.path, subject.origin.checkout, target)
        others = f", only {listing(dict.fromkeys(file.filename for file in files))}" if files else ""
        raise WheelcheckError(
            printable(
                f"there is no sdist of {wheel.name} {wheel.version} beside {wheel.filename}{others}; build one with "
                "`wheelcheck build --sdist`, or let wheelcheck build the project"
            )
        )

    @property
    def _is_set(self) -> bool:
        return self._inputs.is_release or (bool(self._inputs.sdists) and self._inputs.names_a_wheel)

    def _judge_releases(self) -> dict[Subject, list[Outcome]]:
        names, selection = self.release_checks(), self.selection
        subjects = self._run.subjects_to_be_had() if names else []
        if subjects and not self._is_set:
            reason = f"it is about a whole release, and this is one wheel; give {self._run.request.names.wheelhouse}"
            if named := selection.named.intersection(names):
                raise WheelcheckError(f"cannot run {min(named)}: {reason}")
            return {subjects[0]: [Outcome(name, not_checked=reason, is_of_release=True) for name in names]}
        projects: dict[str, list[Subject]] = {}
        for subject in subjects:
            if subject.wheel.parsed_name and not subject.origin.was_built:
                projects.setdefault(subject.wheel.name, []).append(subject)
        if any(rule.needs for rule in selection.for_releases):
            self._run.fetch_previous()
        files = [self._open(path).sdist for path in self._inputs.sdists]
        options = self._run.request.names
        return {
            members[0]: releases.run_rules(members, [each for each in files if each.name == name], selection, options)
            for name, members in projects.items()
        }

    def _open(self, path: Path, checkout: Path | None = None, target: Target | None = None) -> SdistSubject:
        if path not in self.opened:
            settings = (target.settings if target else self._inputs.settings).for_tags(())
            self.opened[path] = SdistSubject(path, settings, self._run.request.names, checkout, self._wheels_given)
        return self.opened[path]

    def _wheels_given(self) -> list[WheelFile]:
        """One that is built from the sdist has nothing to tell of it."""
        return [self._run.subject(target).wheel for target in self._run.targets() if not target.planned.builds]
