"""Finding edits for a project's failing findings, and keeping those that a build of a copy proves."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ..._backends import CONFIGURATION
from ..._errors import BuildFailed, hide_expected
from ..._finding import Correction, Finding
from ..._mending.checkout import edited_copy
from ..._mending.edits import Edit, Fix
from ..._mending.plan import Moves, fix_for, moves_for
from ..._mending.project import Project, source_paths
from ..._mending.wanted_change import WantedChange
from ..._mending.writing import CannotEdit, edited, read_contents
from ..._text import count, listing
from ..request import Given, Host
from ..run import Run
from .private import PrivateFiles
from .proof import CheckedBuild, examine, new_findings, objections, target_in

__tracebackhide__ = hide_expected

# A restored file may need other files that were lost too. An edit is widened to include them at most this often.
_MOST_ADDITIONS = 4


WantedChanges = Mapping[Finding, WantedChange | Correction]


class RefusedFix(NamedTuple):
    """An edit that was tried for some findings, and why it was not kept."""

    fix: Fix
    reason: str


@dataclass
class Mending:
    """The progress of a fix. `old` and `new` are the files' contents, and `result` is the build that `new` gives."""

    old: dict[str, bytes]
    result: CheckedBuild
    new: dict[str, bytes] = field(default_factory=dict)
    mended: list[Finding] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    left_to_declare: list[Edit] = field(default_factory=list)
    untracked: set[str] = field(default_factory=set)
    withheld: set[str] = field(default_factory=set)  # A finding asks for these files, but they are private.
    refused: list[RefusedFix] = field(default_factory=list)


def mend(run: Run, folder: Path) -> Mending:
    """Find the edits for a project, and prove them on copies. Nothing in the folder is written."""
    with ExitStack() as copies:
        return _Attempts(run, folder, copies).mend()


def _untried(wanted_changes: WantedChanges, tried: set[tuple[str, str]]) -> WantedChanges:
    return {
        finding: wanted_change
        for finding, wanted_change in wanted_changes.items()
        if (finding.rule, finding.message) not in tried
    }


class _Attempts:
    def __init__(self, run: Run, folder: Path, copies: ExitStack) -> None:
        self._run = run
        self._settings = target_in(run, folder).settings
        self._copies = copies
        self._original = folder
        self._state = Mending(read_contents(folder, CONFIGURATION), examine(run, folder))
        self._project: Project = self._state.result.project(folder)  # This includes the edits that are kept so far.
        self._private = PrivateFiles(self._project, self._state.result, self._settings)
        self._reasons: dict[frozenset[tuple[str, bytes]], str] = {}  # Why each set of contents was refused.

    def mend(self) -> Mending:
        """Try all the edits at once, which takes one build. If that is refused, try one finding at a time.

        Files come before metadata, since the code that ships decides what the metadata has to say.
        """
        tried: set[tuple[str, str]] = set()
        while wanted_changes := _untried(self._open_changes(), tried) or _untried(self._open_corrections(), tried):
            tried.update((finding.rule, finding.message) for finding in wanted_changes)
            if self._try(wanted_changes):
                self._try_each(wanted_changes)
        self._state.withheld = self._private.in_moves(
            moves_for(self._project, self._state.result.wanted_changes.values())
        )
        return self._state

    def _try_each(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            # An earlier edit may have mended it too.
            wanted_change = self._open_changes().get(finding) or self._open_corrections().get(finding)
            refusal = self._try({finding: wanted_change}) if wanted_change else None
            if refusal and refusal not in self._state.refused:
                self._state.refused.append(refusal)

    def _open_corrections(self) -> dict[Finding, Correction]:
        corrections = self._state.result.corrections
        return {finding: each for finding, each in corrections.items() if self._can_be_made([each])}

    def _open_changes(self) -> dict[Finding, WantedChange]:
        """Return the wanted changes that an edit can reach without a person's help."""
        wanted_changes = self._state.result.wanted_changes
        # The edit that puts a file into the wheel puts it into the sdist too.
        for_the_wheel = set(source_paths(moves_for(self._project, wanted_changes.values()).into_wheel))
        for finding, wanted_change in wanted_changes.items():
            if (wanted_change.action, wanted_change.archive) == ("ship", "sdist"):
                wanted_changes[finding] = wanted_change.without(for_the_wheel)
        return {
            finding: wanted_change
            for finding, wanted_change in wanted_changes.items()
            if self._can_be_made([wanted_change])
        }

    def _can_be_made(self, wanted_changes: Iterable[WantedChange | Correction]) -> bool:
        _, fix = self._plan(wanted_changes)
        return fix.can_be_made

    def _plan(self, wanted_changes: Iterable[WantedChange | Correction]) -> tuple[Moves, Fix]:
        moves = self._private.left_out_of(moves_for(self._project, wanted_changes))
        return moves, fix_for(self._project, moves)

    def _try(self, wanted_changes: WantedChanges, additions: int = _MOST_ADDITIONS) -> RefusedFix | None:
        """Build a copy with the edit for these changes. Keep it and return None, or return why it is refused."""
        state = self._state
        moves, fix = self._plan(wanted_changes.values())
        try:
            contents = state.new | edited(state.old | state.new, fix.edits)
        except CannotEdit as error:
            return RefusedFix(fix, str(error))
        if contents == state.new:
            return RefusedFix(fix, "nothing changes, since the configuration says so already")
        if reason := self._reasons.get(frozenset(contents.items())):
            return RefusedFix(fix, reason)
        self._run.host.progress(f"trying {count(len(fix.required_edits), 'edit')} on a copy")
        untracked = state.untracked.union(fix.untracked, contents.keys() - state.old.keys())
        include = self._settings.build.include
        copy = self._copies.enter_context(edited_copy(self._original, include, contents, untracked))
        after = self._examine(copy)
        reason = next(objections(state.result, after, moves, list(wanted_changes)), None)
        project = after.project(copy)
        if reason is None and (private := self._private.added_between(self._project, project, moves)):
            reason = f"the release would also get {listing(sorted(private), 3)}, which git ignores"
        if reason is None:
            self._keep(fix, contents, after, project)
            state.untracked = untracked if self._project.is_in_git else set()
            return None
        self._reasons[frozenset(contents.items())] = reason
        # The edit may have revealed more lost files. An edit that restores those too may succeed.
        further = {
            each: after.wanted_changes[each]
            for each in new_findings(state.result, after)
            if each in after.wanted_changes
        }
        wider = {**wanted_changes, **further}
        can_widen = additions > 0 and wider != wanted_changes and self._can_be_made(wider.values())
        if can_widen and self._try(wider, additions - 1) is None:
            return None
        return RefusedFix(fix, reason)

    def _keep(self, fix: Fix, contents: dict[str, bytes], after: CheckedBuild, project: Project) -> None:
        state = self._state
        for finding in (*state.result.wanted_changes, *state.result.corrections):
            if not after.has(finding):
                state.mended.append(finding)
        state.edits += fix.required_edits
        state.left_to_declare += fix.left_to_declare
        state.new, state.result, self._project = contents, after, project

    def _examine(self, copy: Path) -> CheckedBuild:
        """Build and check a copy with the original's settings, whose paths may lead to folders that a copy lacks."""
        request, file = self._run.request, self._settings.file
        config = Given(str(file), "") if file else None
        try:
            return examine(Run(replace(request, sources=[Given(str(copy), "")], config=config), Host()), copy)
        except BuildFailed as failure:
            return CheckedBuild([], None, None, failure)
