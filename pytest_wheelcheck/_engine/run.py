"""The one run behind pytest and the command: its wheels, and the checks on each. gate.py adds the rest of a release."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from .._checks import expectations
from .._checks.rules import RULES
from .._errors import BuildFailed, WheelcheckError, hide_expected
from .._settings import Settings
from .._sources.installing.venv import CannotRunHere
from .._sources.origin import Found
from .._sources.planned import Planned
from .._text import listing
from .._wheel.archive import DamagedArchive
from .._wheel.selectors import matches
from .._wheel.wheelfile import WheelFile
from . import judge, releases, running
from .environments import Installer
from .inputs import Inputs, Target
from .once import Once
from .overruling import overruled
from .previous import new_earlier_releases
from .request import Host, Request
from .selection import RUNNING, Selection, choose
from .subject import Subject
from .verdict import Outcome, Verdict

__tracebackhide__ = hide_expected


class Run:
    """The command asks for a wheel's whole `verdict`, and pytest for the `outcome` of each check, as a test."""

    def __init__(self, request: Request, host: Host) -> None:
        self.request = request
        self.host = host
        self.inputs = Inputs(request, host)
        self.opened: list[Subject] = []
        self._once = Once()
        self._left_out: set[str] = set()
        self.earlier_releases = cache(new_earlier_releases)

    def targets(self) -> list[Target]:
        return [each for each in self._once("targets", lambda: self.inputs.targets) if each.id not in self._left_out]

    def leave_out(self, targets: Iterable[Target]) -> None:
        """Go on without these targets, which give no wheel. The caller has to report them."""
        self._left_out.update(target.id for target in targets)

    def subject(self, target: Target) -> Subject:
        def open_subject() -> Subject:
            self.inputs.log  # noqa: B018 - a bad one is refused before a long build
            path, origin = self._get(target.planned.key, target.planned, self.inputs.named_by)
            subject = self._open((path, self.inputs.completed(path, origin)), target.settings)
            subject.is_under_test, subject.peers = True, self.subjects_to_be_had
            subject.own_project = target.own_project
            subject.installer = Installer(
                subject.wheel, target.settings.root, self.host, self._wheels_under_test, subject.settings.run_extras
            )
            return subject

        return self._once(("target", target.id), open_subject)

    def own_targets(self) -> list[Target]:
        """Those that fixtures and most commands give: without the other members of a project's workspace."""
        return [target for target in self.targets() if not target.is_other_member]

    def subjects(self) -> list[Subject]:
        return [self.subject(target) for target in self.own_targets()]

    def obtain(self, key: str, planned: Planned, named_by: str) -> Subject:
        """A wheel besides those under test. It is got once for each key in the whole run, even if that fails."""
        return self._once(
            ("other", key), lambda: self._open(self._get(key, planned, named_by), self.inputs.settings_for(planned))
        )

    def built_sdist(self, subject: Subject) -> Path:
        """Return the sdist that one of our builds made, or started from."""
        origin = subject.origin
        if origin.sdist is None:
            raise WheelcheckError(f"{subject.wheel.filename} was built without an sdist; see `mode` in the settings")
        return origin.sdist

    def fetch_previous(self) -> None:
        self._once("previous", lambda: releases.fetch_previous(self.subjects_to_be_had(), self.host))

    @property
    def has_environments(self) -> bool:
        return any(subject.installer.has_environments for subject in self.opened)

    def remove_environments(self) -> None:
        for subject in self.opened:
            subject.installer.remove_all()

    def checks(self, target: Target) -> list[str]:
        """The checks that the settings or any override ask for, since a wheel that is yet to be built has no tags."""
        selection = self.choose(target.settings.with_every_selection())
        return [*(rule.name for rule in (*selection.rules, *selection.running)), *self._expectations(target, selection)]

    def rules(self, target: Target) -> Verdict:
        """All the rules run together, since they share one pass over the wheel."""

        def run_rules() -> Verdict:
            subject = self.subject(target)
            selection, others = self.choose(subject.settings), self.subjects_to_be_had()
            if any("previous" in rule.needs for rule in selection.rules):
                self.fetch_previous()
            return overruled(judge.run_rules(subject, selection, others), subject, selection)

        return self._once(("rules", target.id), run_rules)

    def outcome(self, target: Target, name: str) -> Outcome:
        """Of one of `checks(target)`."""
        if name not in expectations.NAMES:
            unselected = Outcome(name, not_checked="the overrides do not select this rule for this wheel")
            outcomes = self._running(target) if name in RUNNING else self.rules(target).outcomes
            return next((each for each in outcomes if each.name == name), unselected)
        subject = self.subject(target)
        selection = self.choose(subject.settings)
        if reason := self._why_not(name, selection, subject):
            if name in selection.named:
                raise WheelcheckError(f"cannot run {name}: {reason}")
            return Outcome(name, not_checked=reason)
        if name == expectations.COVERS:
            return judge.run_covers([self.subject(each) for each in self._sharing_settings(target)])
        if name == expectations.IMPORTS and (reason := running.why_no_imports(subject, selection)):
            return Outcome(name, not_checked=reason)
        return judge.run_expectation(subject, name)

    def _running(self, target: Target) -> tuple[Outcome, ...]:
        """Apart from the other rules, so that pytest runs the wheel's code only for a test that needs the run."""
        subject = self.subject(target)
        selection = self.choose(subject.settings)
        if not selection.running:
            return ()
        return self._once(("running", target.id), lambda: running.run_rules(subject, selection))

    def _get(self, key: str, planned: Planned, named_by: str) -> Found:
        def get() -> Found:
            with self.host.real_streams():
                return planned.get(rebuild=self.request.rebuild, progress=self.host.progress)

        path, origin = self.host.share(key, get)
        self.host.announce(path.name, origin.description, named_by, was_built=planned.builds)
        return path, origin

    def _open(self, found: Found, settings: Settings) -> Subject:
        subject = Subject.of(found, settings, self.request.names)
        subject.installer = Installer(subject.wheel, settings.root, self.host)
        subject.earlier_releases = self.earlier_releases
        self.opened.append(subject)
        return subject

    def _expectations(self, target: Target, selection: Selection) -> list[str]:
        """`covers` is about all the wheels, and stands with the first."""
        is_first = target is self._sharing_settings(target)[0]
        names = (*selection.expectations, *selection.left_out, *selection.empty)
        return [name for name in names if is_first or name != expectations.COVERS]

    def verdict(self, target: Target) -> Verdict:
        """Every check on one wheel, and an account of whatever was given and could not be used."""
        verdict = self.rules(target)
        selection = self.choose(self.subject(target).settings)
        outcomes = []
        for name in self._expectations(target, selection):
            try:
                outcomes.append(self.outcome(target, name))
            except DamagedArchive as error:
                if not verdict.has_errors:
                    raise
                outcomes.append(Outcome(name, not_checked=error.reason))
            except BuildFailed as failure:  # of another member of the workspace, which `imports` would install
                outcomes.append(Outcome(name, not_checked=str(failure).partition("\n")[0]))
        outcomes += self._running_after(verdict, target, selection)
        unused = (*self._unused_inputs(selection), *self._unused_overrides(target))
        overview = releases.overview_of(self.subject(target), selection)
        return verdict._replace(outcomes=(*outcomes, *verdict.outcomes, *unused), overview=overview)

    def _running_after(self, verdict: Verdict, target: Target, selection: Selection) -> Iterator[Outcome]:
        try:
            yield from self._running(target)
        except WheelcheckError as error:
            # What keeps it from being installed is most likely among the errors, which would be lost with the report.
            is_reported = verdict.has_errors or (isinstance(error, BuildFailed) and self._left_out)
            if isinstance(error, CannotRunHere) or not is_reported:
                raise
            yield from (Outcome(rule.name, not_checked=str(error).partition("\n")[0]) for rule in selection.running)
        reason = "`run` is set, but the selection of rules leaves these out"
        yield from (Outcome(name, not_checked=reason) for name in selection.not_running)

    def _unused_inputs(self, selection: Selection) -> Iterator[Outcome]:
        """The rules that an option gave an input to, if the selection leaves out every one of them."""
        given = {"source", "previous"} & self.request.options.keys() | ({"log"} if self.request.log else set())
        for need in sorted(
            given
            - {
                need
                for rule in (*selection.rules, *selection.for_sdists, *selection.for_releases)
                for need in rule.needs
            }
        ):
            names = (rule.name for rule in RULES.values() if need in rule.needs)
            yield from (Outcome(name, not_checked=f"no selected rule uses --{need}") for name in names)

    def _unused_overrides(self, target: Target) -> Iterator[Outcome]:
        """The expectations of the overrides that fit none of the wheels. They stand with the first."""
        targets = self._sharing_settings(target)
        if target is not targets[0]:
            return
        tags = {tag for each in targets for tag in self.subject(each).tags}
        for override in target.settings.overrides:
            if not any(matches(selector, tags) for selector in override["match"]):
                reason = f"the override for {listing(override['match'])} fits no wheel here"
                yield from (Outcome(name, not_checked=reason) for name in expectations.set_in(override))

    def _why_not(self, name: str, selection: Selection, subject: Subject) -> str | None:
        """Why an expectation is not run."""
        if name in selection.left_out:
            return "the selection of rules leaves out the expectations; add 'expect-*' to it"
        if name in selection.empty:
            return f"`{expectations.setting_of(name)}` is an empty list"
        if name not in selection.expectations:
            return f"`{expectations.setting_of(name)}` is not set for this wheel"
        if name == expectations.IMPORTS and not (self.request.may_run_code or subject.settings.run):
            return "`imports` runs the wheel's code, which needs --run"
        if name == expectations.COVERS and not self.inputs.has_every_wheel:
            return f"`covers` is about a whole release, and this is one wheel; give {self.request.names.wheelhouse}"
        return None

    def choose(self, settings: Settings) -> Selection:
        return choose(settings, self.request.select, self.request.ignore)

    def _sharing_settings(self, target: Target) -> list[Target]:
        return [each for each in self.targets() if each.settings is target.settings]

    def _wheels_under_test(self) -> list[WheelFile]:
        """A project whose build failed raises here, or its published release would be installed in its place."""
        projects = [target for target in self.inputs.targets if target.planned.form.kind == "project"]
        needed = {target.id: target for target in (*self.targets(), *projects)}
        return [self.subject(target).wheel for target in needed.values()]

    def subjects_to_be_had(self) -> list[Subject]:
        found = []
        for target in self.targets():
            with suppress(WheelcheckError):  # that wheel's own checks report it
                found.append(self.subject(target))
        return found
