"""Finding edits that fix a project's findings, and keeping those that work when a copy of the project is built."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ..._backends import CONFIGURATION
from ..._edits.checkout import edited_copy
from ..._edits.edits import Edit, Fix
from ..._edits.plan import Moves, fix_for, moves_for
from ..._edits.project import Project, source_paths
from ..._edits.wanted_change import WantedChange
from ..._edits.writing import CannotEdit, edited, read_contents
from ..._errors import BuildFailed, hide_expected
from ..._finding import Correction, Finding
from ..._text import count, listing
from ..request import Given, Host
from ..run import Run
from .private import PrivateFiles
from .proof import CheckedBuild, examine, new_findings, objections, target_in

__tracebackhide__ = hide_expected

# A file that an edit adds to the wheel may need more files that are not shipped. The edit is then extended to ship
# those too, and tried again. This is the limit on such retries.
_MAX_WIDENINGS = 4


WantedChanges = Mapping[Finding, WantedChange | Correction]


class RefusedFix(NamedTuple):
    """An edit that was tried for some findings, and why it was not kept."""

    fix: Fix
    reason: str


@dataclass
class FixState:
    """The state of one `wheelcheck fix`.

    `old` and `new` map the names of configuration files to their contents before and after the edits that are kept.
    `result` is the build with those edits.
    """

    old: dict[str, bytes]
    result: CheckedBuild
    new: dict[str, bytes] = field(default_factory=dict)
    fixed: list[Finding] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    left_to_declare: list[Edit] = field(default_factory=list)  # The user is asked to make these edits by hand.
    untracked: set[str] = field(default_factory=set)  # The edits need these files, which git does not track.
    # Shipping these files would fix a finding, but git ignores them, so they may hold secrets.
    withheld: set[str] = field(default_factory=set)
    refused: list[RefusedFix] = field(default_factory=list)
    # A finding was not fixed because that needs an edit of setup.py, which `fix` never makes.
    needs_setup_py: bool = False


def find_fixes(run: Run, folder: Path) -> FixState:
    """Find the edits for a project, and prove them on copies. Nothing in the folder is written."""
    with ExitStack() as copies:
        return _Attempts(run, folder, copies).search()


def _untried(changes: WantedChanges, tried: set[tuple[str, str]]) -> WantedChanges:
    """Return the changes whose finding is not in `tried`, which holds (rule, message) pairs."""
    return {finding: change for finding, change in changes.items() if (finding.rule, finding.message) not in tried}


class _Attempts:
    """The search for edits that work. Each attempt builds and checks an edited copy of the project."""

    def __init__(self, run: Run, folder: Path, copies: ExitStack) -> None:
        self._run = run
        self._settings = target_in(run, folder).settings
        self._copies = copies
        self._original = folder
        self._state = FixState(read_contents(folder, CONFIGURATION), examine(run, folder))
        self._project: Project = self._state.result.project(folder)  # This includes the edits that are kept so far.
        self._private = PrivateFiles(self._project, self._state.result, self._settings)
        # This maps the contents of the edited files to the reason why that edit was rejected, so that the same edit is
        # not built twice.
        self._refusal_reasons: dict[frozenset[tuple[str, bytes]], str] = {}

    def search(self) -> FixState:
        """Try all the edits at once, which takes one build. If that is rejected, try one finding at a time.

        Edits that add or remove files are tried before edits of the metadata, because the shipped code determines which
        dependencies and Python versions the metadata has to declare.
        """
        tried: set[tuple[str, str]] = set()
        while True:
            changes = _untried(self._fixable_changes(), tried) or _untried(self._fixable_corrections(), tried)
            if not changes:
                break
            tried.update((finding.rule, finding.message) for finding in changes)
            refusal = self._try(changes)
            if refusal:
                self._try_each(changes)
        result = self._state.result
        remaining_moves = moves_for(self._project, [*result.wanted_changes.values(), *result.corrections.values()])
        self._state.withheld = self._private.in_moves(remaining_moves)
        self._state.needs_setup_py = fix_for(self._project, remaining_moves).changes_setup_py
        return self._state

    def _try_each(self, findings: Iterable[Finding]) -> None:
        """Try a separate edit for each finding, and record the edits that are rejected."""
        for finding in findings:
            change = self._fixable_changes().get(finding) or self._fixable_corrections().get(finding)
            if not change:  # The edit for an earlier finding has fixed this one too.
                continue
            refusal = self._try({finding: change})
            if refusal and refusal not in self._state.refused:
                self._state.refused.append(refusal)

    def _fixable_corrections(self) -> dict[Finding, Correction]:
        corrections = self._state.result.corrections
        return {finding: correction for finding, correction in corrections.items() if self._can_be_made([correction])}

    def _fixable_changes(self) -> dict[Finding, WantedChange]:
        """Return the files to ship or drop for each finding that `fix` can correct by editing the configuration."""
        changes = self._state.result.wanted_changes
        # An edit that adds a file to the wheel also adds it to the sdist, so the sdist needs no separate edit for that
        # file.
        for_the_wheel = set(source_paths(moves_for(self._project, changes.values()).into_wheel))
        for finding, change in changes.items():
            if (change.action, change.archive) == ("ship", "sdist"):
                changes[finding] = change.without(for_the_wheel)
        return {finding: change for finding, change in changes.items() if self._can_be_made([change])}

    def _can_be_made(self, changes: Iterable[WantedChange | Correction]) -> bool:
        _, fix = self._plan(changes)
        return fix.can_be_made

    def _plan(self, changes: Iterable[WantedChange | Correction]) -> tuple[Moves, Fix]:
        moves = self._private.left_out_of(moves_for(self._project, changes))
        return moves, fix_for(self._project, moves)

    def _try(self, changes: WantedChanges, widenings_left: int = _MAX_WIDENINGS) -> RefusedFix | None:
        """Build a copy with the edit for these changes. Keep the edit and return None, or return why it is refused."""
        state = self._state
        moves, fix = self._plan(changes.values())
        try:
            contents = state.new | edited(state.old | state.new, fix.edits)
        except CannotEdit as error:
            return RefusedFix(fix, str(error))
        if contents == state.new:
            return RefusedFix(fix, "nothing changes, since the configuration says so already")
        if reason := self._refusal_reasons.get(frozenset(contents.items())):
            return RefusedFix(fix, reason)
        self._run.host.progress(f"trying {count(len(fix.required_edits), 'edit')} on a copy")
        created = contents.keys() - state.old.keys()
        untracked = state.untracked.union(fix.untracked, created)
        include = self._settings.build.include
        copy = self._copies.enter_context(edited_copy(self._original, include, contents, untracked))
        after = self._examine(copy)
        reason = next(objections(state.result, after, moves, list(changes)), None)
        project = after.project(copy)
        if reason is None:
            private = self._private.added_between(self._project, project, moves)
            if private:
                reason = f"the release would also get {listing(sorted(private), 3)}, which git ignores"
        if reason is None:
            self._keep(fix, contents, after, project)
            state.untracked = untracked if self._project.source.is_in_git else set()
            return None
        self._refusal_reasons[frozenset(contents.items())] = reason
        # The edit may have revealed more lost files. An edit that restores those too may succeed.
        wider = dict(changes)
        changes_after = after.wanted_changes
        for finding in new_findings(state.result, after):
            if finding in changes_after:
                wider[finding] = changes_after[finding]
        can_widen = widenings_left > 0 and wider != changes and self._can_be_made(wider.values())
        if can_widen and self._try(wider, widenings_left - 1) is None:
            return None
        return RefusedFix(fix, reason)

    def _keep(self, fix: Fix, contents: dict[str, bytes], after: CheckedBuild, project: Project) -> None:
        """Adopt an edit that worked. Its build becomes the baseline for the next edit."""
        state = self._state
        for finding in (*state.result.wanted_changes, *state.result.corrections):
            if not after.has(finding):
                state.fixed.append(finding)
        state.edits += fix.required_edits
        state.left_to_declare += fix.left_to_declare
        state.new, state.result, self._project = contents, after, project

    def _examine(self, copy: Path) -> CheckedBuild:
        """Build and check a copy. The original's settings are used, since they may name folders that the copy lacks."""
        request, file = self._run.request, self._settings.file
        config = Given(str(file), "") if file else None
        request_for_copy = replace(request, sources=[Given(str(copy), "")], config=config)
        try:
            return examine(Run(request_for_copy, Host()), copy)
        except BuildFailed as failure:
            return CheckedBuild([], None, None, failure)
