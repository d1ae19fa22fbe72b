"""What the readers share while a log is read: its lines, and the build that the line in hand belongs to."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, Protocol, TypeVar

from .facts import Diagnostic, Digest, Level, LogFacts, LoggedBuild, is_configure_test, is_probe, merged
from .jobs import JobStep, joined_builds, steps_of_builds
from .lines import Lines, indent
from .patterns import BACKENDS, COMPILERS, GAVE_UP_LINE

MOST_BUILDS = 2_000
MOST_DIAGNOSTICS = 100_000
MOST_NAMES = 500_000  # members, steps, packages and wheels together
_MOST_ASIDES = 20

# These say that some other program failed, and not why.
_RELAY = (
    r"(?i)\b(?:returned|failed with|exited with|finished with)(?: an?)?(?: non-zero)?(?: exit| error)? (?:status|code)"
    r"[: ]*-?\d*\W*$|Bad exit status from|didn't exit successfully|did not run successfully|\bbuild failed\W*$"
)
_COMPLAINT = r"(?i)\b(?:not?|cannot|fail\w*|error|missing|requires?)\b"

_State = TypeVar("_State")


def _is_progress(line: str) -> bool:
    """Whether a program prints such a line as it goes, and so leaves it as its last when it is killed."""
    if re.fullmatch(r"[\W\d_]*", line):  # a bar or a count
        return True
    begins_with_ing_verb = re.match(r"(?i)\W*(?!\w*thing)\w+ing\b", line)
    return bool(begins_with_ing_verb) and not re.search(_COMPLAINT, line)


class Dispatcher(Protocol):
    """What a scan needs of the readers as a whole. `Grammar` provides it."""

    def read(self, scan: Scan, lines: Iterable[str]) -> None: ...

    def opens_line(self, line: str) -> bool: ...


class Scan:
    """Readers report to it what they see."""

    def __init__(self, lines: Lines, grammar: Dispatcher) -> None:
        self.lines = lines
        self.grammar = grammar
        self.build = LoggedBuild()
        self.builds = [self.build]
        self.job_step = JobStep(builds=[self.build])
        self.awaited: set[str] = set()  # front ends that have begun and not yet said their last word
        self.front_end_seen = False
        self.reported: tuple[Level, int] | None = None
        self.in_other_command = False  # the shell's last command is no build, and has shown no step of one
        self._job_steps = [self.job_step]
        self._is_cut_short = False  # a step ended before the last word of a front end in it
        self._discarded: set[LoggedBuild] = set()
        self._outer: list[tuple[str, LoggedBuild]] = []
        self._has_asides = False
        self._since = 1  # the number of the line from which the lines are the present build's
        self._diagnostics = self._names = 0
        self._states: dict[type, Any] = {}

    def state(self, kind: type[_State]) -> _State:
        """A reader's own memory for this log."""
        if kind not in self._states:
            self._states[kind] = kind()
        state: _State = self._states[kind]
        return state

    # Which build a line belongs to

    @property
    def may_split(self) -> bool:
        """Whether a front end's lines can begin another build. Under cibuildwheel only its own headings do."""
        return not self._outer and "cibuildwheel" not in self.awaited

    @property
    def is_in_build(self) -> bool:
        """Whether the line in hand is a build's output. Outside one, what a program says is the machine's business."""
        return self.build.report_is_open or (self.build.begun and not self.build.is_over)

    def switch(self, build: LoggedBuild, *, after: bool = False) -> None:
        """Give the lines to another build, from this one on or from the next."""
        line = self.lines.number + 1 if after else self.lines.number
        if build is not self.build:
            if line > self._since and not self._outer:
                self.build.spans.append(range(self._since, line))
            self.build, self._since = build, line

    def new_build(self, name: str | None = None) -> LoggedBuild:
        if len(self.builds) >= MOST_BUILDS:
            self.builds[-1].overflowed = True
        else:
            self.builds.append(LoggedBuild(name))
            self.job_step.builds.append(self.builds[-1])
        return self.builds[-1]

    @property
    def tool_is_at_work(self) -> bool:
        """Whether a packaging tool is at work, so that a line that looks like a runner's does not end its step."""
        return bool(self.awaited or self._outer) or (self.build.is_packaging and self.is_in_build)

    def begin_job_step(self, command: str) -> None:
        """A runner begins a step, so whatever ran before has ended."""
        self.leave_aside()
        self._is_cut_short |= bool(self.awaited)
        self.awaited.clear()
        self._states.clear()
        last = self.job_step
        can_count = last.is_packaging or last.has_failed or last.has_build_output
        if last.builds and not can_count:  # so that it takes no room under the limit
            self._job_steps.pop()
            del self.builds[len(self.builds) - len(last.builds) :]
        self.job_step = JobStep(command)
        if len(self.builds) < MOST_BUILDS:
            self._job_steps.append(self.job_step)
        self.switch(self.new_build())

    def discard(self, build: LoggedBuild) -> None:
        """The build turns out to have been no build of the project's."""
        self._discarded.add(build)

    def begin(self) -> None:
        """A tool starts work. That is another build if the one in hand is over."""
        if self.build.is_over and self.may_split:
            self.switch(self.new_build())
        self.build.begun = True

    @property
    def aside(self) -> str | None:
        """The kind of the aside that the line in hand is in."""
        return self._outer[-1][0] if self._outer else None

    def enter_aside(self, kind: str, resumed: LoggedBuild | None = None) -> None:
        """Lines follow that are not the build's own, such as a build dependency's or a test run's."""
        if len(self._outer) < _MOST_ASIDES:
            outer = self.build
            self.switch(resumed or LoggedBuild(), after=True)
            self._outer.append((kind, outer))

    def leave_aside(self, kind: str | None = None, *, failed: bool = False) -> None:
        """Leave the innermost aside of a kind, or all. Its errors are the build's if it failed; nothing else is."""
        while self._outer and (kind is None or any(kind == entered for entered, _ in self._outer)):
            inner, (left, outer) = self.build, self._outer[-1]
            self._has_asides |= inner.begun
            if failed:
                outer.errors.update(inner.errors)
                if inner.suspect:
                    outer.suspect, outer.suspect_is_sure = inner.suspect, inner.suspect_is_sure
                outer.last_resort = outer.last_resort or inner.last_resort
                outer.outcome = "failed" if inner.outcome == "failed" else outer.outcome
            start = self._since if failed else self.lines.number
            self.switch(outer)
            self._outer.pop()
            self._since = start
            if left == kind:
                return

    # Progress

    def step(self, name: str) -> None:
        """A front end begins a step, so the one before it went well."""
        self.begin()
        self.substep(name)
        if not (self.build.ended and self.build.outcome == "failed"):
            self.build.outcome = "unknown"
            self.survived()

    def substep(self, name: str) -> None:
        """A backend begins a step. An earlier error may yet be the cause, as stdout and stderr can be out of order."""
        build = self.build
        build.begun = build.is_packaging = build.suspect_is_stale = True
        self.in_other_command = False
        self.note_step(name)

    def note_step(self, name: str) -> None:
        """List a step, and draw no conclusion from it."""
        if name not in self.build.steps and self.has_room():
            self.build.steps[name] = None

    def survived(self) -> None:
        """The errors so far did not stop the build."""
        self.build.suspect = self.build.last_resort = None

    def succeed(self, *, ended: bool = True) -> None:
        build = self.build
        if not (build.ended and build.outcome == "failed"):
            build.outcome = "succeeded"
            build.begun = build.is_packaging = True
            build.ended |= ended
            self.survived()

    def fail(self, *, ended: bool = True) -> None:
        """The build failed. Unless a front end says so (`ended`), a later step or success takes that back."""
        build = self.build
        if ended or not build.ended:
            build.outcome, build.begun = "failed", True
            build.ended |= ended
            build.is_packaging |= ended

    def command_failed(self) -> None:
        """A runner says that a command failed. That does not show whether the command was a build."""
        self.build.outcome = "failed"
        self.build.begun = self.build.ended = self.job_step.is_marked_failed = True

    def wheel(self, path: str, digest: Digest | None = None) -> None:
        name = re.split(r"[\\/]", path)[-1]
        if name in self.build.wheels or self.has_room():
            self.build.wheels[name] = digest or self.build.wheels.get(name)

    def member(self, path: str) -> None:
        if self.build.added is None:
            self.build.added = {}
        if path not in self.build.added and not path.endswith("/") and self.has_room():
            self.build.added[path] = None

    def package(self, name: str, *, found: bool, version: str | None = None) -> None:
        if name in self.build.found or name in self.build.not_found or self.has_room():
            if found:
                self.build.note_found(name, version)
            else:
                self.build.not_found[name] = None

    def has_room(self) -> bool:
        """Count one more name against the limit."""
        self._names += 1
        self.build.overflowed |= self._names > MOST_NAMES
        return self._names <= MOST_NAMES

    # Diagnostics

    def report(
        self,
        level: Level,
        tool: str,
        message: str,
        file: str | None = None,
        line: str | None = None,
        code: str | None = None,
        *,
        at: int | None = None,
        is_sure: bool = True,
    ) -> None:
        """Record a diagnostic that begins on the log's line `at`, by default the one in hand."""
        build = self.build
        at = at or self.lines.number
        if tool != "custom" and is_configure_test(file or message):
            return
        if level == "error" and (tool in BACKENDS or tool == "uv") and not code and re.search(_RELAY, message):
            self.note_last_resort(tool, message, at=at)
            return
        self.reported = level, at
        tally = build.errors if level == "error" else build.warnings
        message = " ".join(message.split()) or f"{level} without a message"
        number = int(line) if line else None
        diagnostic = tally.repeat(message, file, number)
        if not diagnostic:
            self._diagnostics += 1
            if self._diagnostics > MOST_DIAGNOSTICS and (level == "warning" or len(tally) >= 10):  # room for a cause
                build.overflowed = True
                return
            diagnostic = Diagnostic(message, tool, file, number, code, at)
            tally.add(diagnostic)
        if level == "error" and self._is_likelier_cause(tool, is_sure=is_sure):
            build.suspect, build.suspect_is_stale, build.suspect_is_sure = diagnostic, False, is_sure

    def _is_likelier_cause(self, tool: str, *, is_sure: bool) -> bool:
        """Whether a new error is likelier to end the build than the suspect so far."""
        build = self.build
        if not build.suspect:
            return True
        if is_sure != build.suspect_is_sure:
            return is_sure
        return build.suspect_is_stale or (tool in BACKENDS and is_probe(build.suspect))

    def note_last_resort(self, tool: str, message: str, code: str | None = None, *, at: int | None = None) -> None:
        """Keep a line as the cause, in case the build fails and nothing better is found."""
        if not self.build.last_resort:
            self.build.last_resort = Diagnostic(
                " ".join(message.split()), tool, None, None, code, at or self.lines.number
            )
            self.build.last_resort_is_relay = tool != "shell"

    def relay(self, tool: str, message: str, code: str | None = None, *, at: int | None = None) -> None:
        """An error that only says that something else failed. It counts if nothing better is found."""
        self.note_last_resort(tool, message, code, at=at)
        self.fail(ended=False)

    def last_words(self) -> None:
        """The backend's output ends here. `sys.exit("why")` leaves nothing but a plain last line."""
        back, line = next(self.lines.preceding(5), (0, ""))
        build = self.build
        is_of_a_known_tool = self.grammar.opens_line(line) and not re.match(GAVE_UP_LINE, line)
        if not build.begun or is_of_a_known_tool or _is_progress(line):
            return
        if build.last_resort and build.last_resort.tool != "shell":
            return
        if re.search(_RELAY, line):
            self.relay("backend", line, at=self.lines.number_at(-back))
            return
        if build.suspect and build.suspect.tool in COMPILERS and (build.suspect_is_stale or is_probe(build.suspect)):
            build.suspect = None  # the build went on after it, and no command is said to have failed
        build.last_resort = None
        self.relay("backend", line, at=self.lines.number_at(-back))
        build.last_resort_is_relay = False

    def continuation(self, *, deeper: bool = False, paragraphs: bool = False, most: int = 30) -> str:
        """Take the lines that go on with the one in hand: those indented `deeper`, or those that no tool begins so."""
        margin = indent(self.lines.peek(0))
        taken: list[str] = []
        last = 0
        for ahead, line in self.lines.following(most):
            if ahead > last + 1 and not paragraphs:
                break
            if re.match(r"\s*(?:\d*\s*\|(?: |$)|\^[\^~_]*$)", line):  # quoted source
                last = ahead
                continue
            if deeper and indent(line) <= margin:
                break
            if not deeper and (indent(line) < margin or self.grammar.opens_line(line.lstrip())):
                break
            taken.append(line)
            last = ahead
        self.lines.take(last)
        return " ".join(taken)

    def announced(self) -> str:
        """Take the paragraph that the line in hand announces with a colon at its end."""
        if not (self.lines.peek(0) or "").endswith(":"):
            return ""
        if self.lines.peek() == "":
            self.lines.take(1)
        return self.continuation(most=10)

    def finish(self) -> LogFacts:
        """The facts, once the last line is read."""
        self.leave_aside("tests")
        self.leave_aside(failed=True)
        self.switch(LoggedBuild(), after=True)
        for build in self.builds:
            if build.outcome == "failed" and build.last_resort and not build.suspect:
                build.errors.add(build.last_resort)
        kept = [build for build in joined_builds(steps_of_builds(self._job_steps)) if build not in self._discarded]
        builds = [build for build in kept if build.begun]
        whole = merged(kept)
        whole.overflowed |= self.builds[-1].overflowed
        is_complete = not (self.awaited or self._is_cut_short)
        if builds and is_complete and all(build.outcome == "succeeded" for build in builds):
            whole.outcome = "succeeded"
        has_other_work = sum(build.begun or build.shown for build in self.builds) > len(builds)
        return LogFacts(whole, builds, self._has_asides or has_other_work, self.front_end_seen)
