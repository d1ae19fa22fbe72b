"""Finding edits for a project's failing findings, and keeping those that a build of a copy proves."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from .._errors import BuildFailed, hide_expected
from .._finding import Finding
from .._mending.checkout import edited_copy, read_contents
from .._mending.edits import Edit, Fix
from .._mending.goal import Goal
from .._mending.plan import Moves, fix_for, moves_for
from .._mending.project import Project
from .._mending.writing import CannotEdit, edited
from .._text import count
from .proof import Examined, examine, new_findings, objections, target_in
from .request import Given, Host
from .run import Run

__tracebackhide__ = hide_expected

# A file that comes back may load others that were lost too. This many times, they are added to the edit.
_MOST_ADDITIONS = 2


class Refused(NamedTuple):
    """An edit that was tried for some findings, and why it was not kept."""

    fix: Fix
    reason: str


@dataclass
class Mending:
    """`old` and `new` are the contents of files, before and after. `result` is the project as `new` makes it."""

    old: dict[str, bytes]
    result: Examined
    new: dict[str, bytes] = field(default_factory=dict)
    mended: list[Finding] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    untracked: set[str] = field(default_factory=set)
    refused: list[Refused] = field(default_factory=list)


def mend(run: Run, folder: Path) -> Mending:
    """Nothing in the folder is written."""
    with ExitStack() as copies:
        return _Attempts(run, folder, copies).mend()


class _Attempts:
    def __init__(self, run: Run, folder: Path, copies: ExitStack) -> None:
        self._run = run
        self._settings = target_in(run, folder).settings
        self._copies = copies
        self._original = folder
        self._state = Mending(read_contents(folder), examine(run, folder))
        self._project: Project = self._state.result.project(folder)  # with the edits that are kept so far
        self._tried: set[frozenset[tuple[str, bytes]]] = set()

    def mend(self) -> Mending:
        """All at once, which takes one build. Failing that, one finding at a time."""
        while goals := self._open_goals():
            refusal = self._try(goals)
            if refusal:
                self._state.refused += self._try_each(goals, refusal)
                break
        return self._state

    def _try_each(self, findings: Iterable[Finding], of_all: Refused) -> list[Refused]:
        """The edits that are refused. `of_all` stands for them if no finding's edit differs from that for all."""
        kept, refused = len(self._state.edits), []
        for finding in findings:
            goal = self._open_goals().get(finding)  # an earlier edit may have mended it too
            if goal and (refusal := self._try({finding: goal})) and refusal.reason:
                refused.append(refusal)
        return refused if refused or len(self._state.edits) > kept else [of_all]

    def _open_goals(self) -> dict[Finding, Goal]:
        """Those for which there is an edit that takes no person."""
        goals = self._state.result.goals
        return {finding: goal for finding, goal in goals.items() if self._plan([goal])[1].can_be_made}

    def _plan(self, goals: list[Goal]) -> tuple[Moves, Fix]:
        moves = moves_for(self._project, goals)
        return moves, fix_for(self._project, moves)

    def _try(self, goals: dict[Finding, Goal], additions: int = _MOST_ADDITIONS) -> Refused | None:
        """None if the edit is kept. One that was refused before is refused again, without a reason."""
        state = self._state
        moves, fix = self._plan(list(goals.values()))
        try:
            changed = edited(state.old | state.new, fix.edits)
        except CannotEdit as error:
            return Refused(fix, str(error))
        contents = state.new | changed
        if not changed or frozenset(contents.items()) in self._tried:
            return Refused(fix, "" if changed else "the configuration says so already")
        self._tried.add(frozenset(contents.items()))
        self._run.host.progress(f"trying {count(len(fix.edits), 'edit')} on a copy")
        untracked = state.untracked.union(fix.untracked, changed.keys() - state.old.keys())
        copy = self._copies.enter_context(
            edited_copy(self._original, self._settings.build.include, contents, untracked)
        )
        after = self._examine(copy)
        if reason := next(objections(state.result, after, moves, list(goals)), None):
            more = {each: after.goals[each] for each in new_findings(state.result, after) if each in after.goals}
            if additions and more and self._plan([*goals.values(), *more.values()])[1].can_be_made:
                again = self._try(goals | more, additions - 1)
                return again and Refused(fix, reason)
            return Refused(fix, reason)
        state.mended += [finding for finding in goals if finding in state.result.failing]
        state.edits += fix.edits
        state.new, state.result, self._project = contents, after, after.project(copy)
        state.untracked = untracked if self._project.is_in_git else set()
        return None

    def _examine(self, copy: Path) -> Examined:
        """By the original's settings, whose paths may lead to what a copy lacks, such as an environment."""
        request, file = self._run.request, self._settings.file
        config = Given(str(file), "") if file else None
        try:
            return examine(Run(replace(request, sources=[Given(str(copy), "")], config=config), Host()), copy)
        except BuildFailed as failure:
            return Examined([], None, None, failure)
