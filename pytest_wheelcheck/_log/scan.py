"""The parser state that all readers share: the log's lines, and the build that the current line belongs to."""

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
MOST_NAMES = 500_000  # the limit on the total of archive members, steps, packages and wheels in a log
_MOST_SIDE_TASKS = 20

# These messages say that some other program failed, and not why: "ninja exited with status 1".
_SECONDARY_ERROR = (
    r"(?i)\b(?:returned|failed with|exited with|finished with)(?: an?)?(?: non-zero)?(?: exit| error)? (?:status|code)"
    r"[: ]*-?\d*\W*$|Bad exit status from|didn't exit successfully|did not run successfully|\bbuild failed\W*$"
)
_SOUNDS_LIKE_FAILURE = r"(?i)\b(?:not?|cannot|fail\w*|error|missing|requires?)\b"

_State = TypeVar("_State")


def _is_progress(line: str) -> bool:
    """Return whether a line only reports progress, as "Compiling a.c" does.

    Such a line is often the last output of a program that was killed, but it does not explain the failure.
    """
    if re.fullmatch(r"[\W\d_]*", line):  # a bar or a count
        return True
    begins_with_ing_verb = re.match(r"(?i)\W*(?!\w*thing)\w+ing\b", line)
    return bool(begins_with_ing_verb) and not re.search(_SOUNDS_LIKE_FAILURE, line)


def _copy_failure(side_task: LoggedBuild, build: LoggedBuild) -> None:
    """Make the errors of a failed side task those of the build that it interrupted."""
    build.errors.update(side_task.errors)
    if side_task.likely_cause:
        build.likely_cause, build.likely_cause_is_sure = side_task.likely_cause, side_task.likely_cause_is_sure
    build.fallback_cause = build.fallback_cause or side_task.fallback_cause
    if side_task.outcome == "failed":
        build.outcome = "failed"


class Dispatcher(Protocol):
    """What a scan needs of the readers as a whole. `Grammar` provides it."""

    def read(self, scan: Scan, lines: Iterable[str]) -> None: ...

    def opens_line(self, line: str) -> bool: ...


class Scan:
    """The state of one pass over a log. Readers call its methods to record what they see."""

    def __init__(self, lines: Lines, grammar: Dispatcher) -> None:
        self.lines = lines
        self.grammar = grammar
        self.build = LoggedBuild()
        self.builds = [self.build]
        self.job_step = JobStep(builds=[self.build])
        self.running_tools: set[str] = set()  # pip, tox or cibuildwheel, from its start until its final line
        self.front_end_seen = False
        self.reported: tuple[Level, int] | None = None  # the level and the log line of the last diagnostic
        # This is true after a shell prompt with an unrelated command, such as `$ pytest`, until a build step appears.
        self.in_other_command = False
        self._job_steps = [self.job_step]
        self._is_cut_short = False  # A CI step ended while pip, tox or cibuildwheel was still running in it.
        self._discarded: set[LoggedBuild] = set()
        # The stack of side tasks, such as test runs: the kind of each, and the build that it interrupts.
        self._side_tasks: list[tuple[str, LoggedBuild]] = []
        self._has_side_tasks = False
        self._span_start = 1  # the first line of the range that is being assigned to `self.build`
        self._diagnostic_count = self._name_count = 0
        self._states: dict[type, Any] = {}

    def state(self, kind: type[_State]) -> _State:
        """Return a reader's private state: an instance of `kind`, created on first use and reset at each CI step."""
        if kind not in self._states:
            self._states[kind] = kind()
        state: _State = self._states[kind]
        return state

    # Which build a line belongs to

    @property
    def may_begin_build(self) -> bool:
        """Whether a line from pip, build or uv may start a new build.

        It may not during a side task, such as a test run, nor under cibuildwheel, whose headings start the builds.
        """
        return not self._side_tasks and "cibuildwheel" not in self.running_tools

    @property
    def is_in_build(self) -> bool:
        """Whether the current line is a build's output. Outside a build, an unknown program's warnings are ignored."""
        return self.build.report_is_open or (self.build.begun and not self.build.is_over)

    def switch(self, build: LoggedBuild, *, after: bool = False) -> None:
        """Assign lines to another build, beginning with the current line, or with the next if `after` is set."""
        line = self.lines.number + 1 if after else self.lines.number
        if build is not self.build:
            if line > self._span_start and not self._side_tasks:
                self.build.spans.append(range(self._span_start, line))
            self.build, self._span_start = build, line

    def new_build(self, name: str | None = None) -> LoggedBuild:
        if len(self.builds) >= MOST_BUILDS:
            self.builds[-1].overflowed = True
        else:
            self.builds.append(LoggedBuild(name))
            self.job_step.builds.append(self.builds[-1])
        return self.builds[-1]

    @property
    def tool_is_running(self) -> bool:
        """Whether a packaging tool is running. A line that looks like a runner's heading is then the tool's output."""
        return bool(self.running_tools or self._side_tasks) or (self.build.is_packaging and self.is_in_build)

    def begin_job_step(self, command: str) -> None:
        """Record that a CI system or a shell starts a command. This ends every tool that was running."""
        self.leave_side_task()
        self._is_cut_short |= bool(self.running_tools)
        self.running_tools.clear()
        self._states.clear()
        last = self.job_step
        if last.builds and not last.may_belong_to_a_build:  # Such a step must not count towards MOST_BUILDS.
            self._job_steps.pop()
            del self.builds[len(self.builds) - len(last.builds) :]
        self.job_step = JobStep(command)
        if len(self.builds) < MOST_BUILDS:
            self._job_steps.append(self.job_step)
        self.switch(self.new_build())

    def discard(self, build: LoggedBuild) -> None:
        """Leave a build out of the result, since it turned out to be that of a tool and not of the project."""
        self._discarded.add(build)

    def begin(self) -> None:
        """Record that a tool starts. If the current build is over, that begins a new build."""
        if self.build.is_over and self.may_begin_build:
            self.switch(self.new_build())
        self.build.begun = True

    @property
    def side_task(self) -> str | None:
        """The kind of the innermost open side task, such as "tests" or "installer". None if there is none."""
        return self._side_tasks[-1][0] if self._side_tasks else None

    def enter_side_task(self, kind: str, resumed: LoggedBuild | None = None) -> None:
        """Keep the following lines out of the build's facts, because they are other work, such as a test run.

        To continue an interrupted side task, pass the facts that were collected for it as `resumed`.
        """
        if len(self._side_tasks) < _MOST_SIDE_TASKS:
            outer = self.build
            self.switch(resumed or LoggedBuild(), after=True)
            self._side_tasks.append((kind, outer))

    def leave_side_task(self, kind: str | None = None, *, failed: bool = False) -> None:
        """End the innermost side task of this `kind` and any inside it, or all side tasks if `kind` is None.

        With `failed`, their errors are added to the build that they interrupted.
        """
        if kind is not None and kind not in dict(self._side_tasks):
            return
        while self._side_tasks:
            inner = self.build
            innermost_kind, outer = self._side_tasks[-1]
            self._has_side_tasks |= inner.begun
            if failed:
                _copy_failure(inner, outer)
            # A failed task's lines count as the build's. `switch` resets the first line, so it is set afterwards.
            start = self._span_start if failed else self.lines.number
            self.switch(outer)
            self._side_tasks.pop()
            self._span_start = start
            if innermost_kind == kind:
                return

    # Recording the build's steps, outcome and products

    def step(self, name: str) -> None:
        """Record that a front end begins a step, which shows that the previous step succeeded."""
        self.begin()
        self.substep(name)
        if not (self.build.ended and self.build.outcome == "failed"):
            self.build.outcome = "unknown"
            self.clear_causes()

    def substep(self, name: str) -> None:
        """Record a backend's step. An earlier error may still be the cause: stdout and stderr can be out of order."""
        build = self.build
        build.begun = build.is_packaging = build.likely_cause_is_stale = True
        self.in_other_command = False
        self.note_step(name)

    def note_step(self, name: str) -> None:
        """Add a step to the build's list of steps, without changing the outcome or the cause of failure."""
        if name not in self.build.steps and self.has_room():
            self.build.steps[name] = None

    def clear_causes(self) -> None:
        """Record that the errors so far did not stop the build, so that none of them can be its cause."""
        self.build.likely_cause = self.build.fallback_cause = None

    def succeed(self, *, ended: bool = True) -> None:
        build = self.build
        if not (build.ended and build.outcome == "failed"):
            build.outcome = "succeeded"
            build.begun = build.is_packaging = True
            build.ended |= ended
            self.clear_causes()

    def fail(self, *, ended: bool = True) -> None:
        """Mark the build as failed. Pass `ended=False` if a later step or success may still overrule that."""
        build = self.build
        if ended or not build.ended:
            build.outcome, build.begun = "failed", True
            build.ended |= ended
            build.is_packaging |= ended

    def command_failed(self) -> None:
        """Record a runner's report that a command failed. The report does not show whether the command was a build."""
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
        """Count one more member, step, package or wheel, and return whether the total is within MOST_NAMES."""
        self._name_count += 1
        self.build.overflowed |= self._name_count > MOST_NAMES
        return self._name_count <= MOST_NAMES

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
        """Record a diagnostic.

        `at` is the log line on which it begins, by default the current one. Pass `is_sure=False` for a line that only
        looks like an error, so that a known tool's error is preferred as the cause.
        """
        build = self.build
        at = at or self.lines.number
        if tool != "custom" and is_configure_test(file or message):
            return
        is_backend_error = level == "error" and (tool in BACKENDS or tool == "uv")
        if is_backend_error and not code and re.search(_SECONDARY_ERROR, message):
            self.note_fallback_cause(tool, message, at=at)
            return
        self.reported = level, at
        known = build.errors if level == "error" else build.warnings
        message = " ".join(message.split()) or f"{level} without a message"
        number = int(line) if line else None
        diagnostic = known.repeat(message, file, number)
        if not diagnostic:
            self._diagnostic_count += 1
            may_be_the_cause = level == "error" and len(known) < 10
            if self._diagnostic_count > MOST_DIAGNOSTICS and not may_be_the_cause:
                build.overflowed = True
                return
            diagnostic = Diagnostic(message, tool, file, number, code, at)
            known.add(diagnostic)
        if level == "error" and self._is_likelier_cause(tool, is_sure=is_sure):
            build.likely_cause, build.likely_cause_is_stale, build.likely_cause_is_sure = diagnostic, False, is_sure

    def _is_likelier_cause(self, tool: str, *, is_sure: bool) -> bool:
        """Return whether a new error should replace the current likely cause."""
        build = self.build
        if not build.likely_cause:
            return True
        if is_sure != build.likely_cause_is_sure:
            return is_sure
        return build.likely_cause_is_stale or (tool in BACKENDS and is_probe(build.likely_cause))

    def note_fallback_cause(self, tool: str, message: str, code: str | None = None, *, at: int | None = None) -> None:
        """Remember a line as the cause of failure, to be used only if the build fails without a better error."""
        if not self.build.fallback_cause:
            self.build.fallback_cause = Diagnostic(
                " ".join(message.split()), tool, None, None, code, at or self.lines.number
            )
            self.build.fallback_cause_is_secondary = tool != "shell"

    def secondary_error(self, tool: str, message: str, code: str | None = None, *, at: int | None = None) -> None:
        """Record an error that only says that something else failed. It is the cause if nothing better is found."""
        self.note_fallback_cause(tool, message, code, at=at)
        self.fail(ended=False)

    def use_last_line_as_cause(self) -> None:
        """Take the backend's last line as the fallback cause, since `sys.exit("why")` prints only a plain line.

        Call it on the first line after the output of a backend that failed.
        """
        back, line = next(self.lines.preceding(5), (0, ""))
        build = self.build
        is_of_a_known_tool = self.grammar.opens_line(line) and not re.match(GAVE_UP_LINE, line)
        if not build.begun or is_of_a_known_tool or _is_progress(line):
            return
        if build.fallback_cause and build.fallback_cause.tool != "shell":
            return
        if re.search(_SECONDARY_ERROR, line):
            self.secondary_error("backend", line, at=self.lines.number_at(-back))
            return
        cause = build.likely_cause
        if cause and cause.tool in COMPILERS and (build.likely_cause_is_stale or is_probe(cause)):
            # That compiler error was not fatal: the build continued, or it was in a feature test, and the last line
            # does not report a failed command.
            build.likely_cause = None
        build.fallback_cause = None
        self.secondary_error("backend", line, at=self.lines.number_at(-back))
        build.fallback_cause_is_secondary = False

    def continuation(self, *, deeper: bool = False, paragraphs: bool = False, most: int = 30) -> str:
        """Consume and return the rest of a message that begins on the current line.

        With `deeper`, the rest is the lines that are indented further. Otherwise it ends at a line that is indented
        less, or that begins like a line of a known tool. A blank line ends it too, unless `paragraphs` is set.
        """
        margin = indent(self.lines.peek(0))
        taken: list[str] = []
        last = 0
        for ahead, line in self.lines.following(most):
            if ahead > last + 1 and not paragraphs:
                break
            if re.match(r"\s*(?:(?:\d+\s*)?\|(?: |$)|\^[\^~_]*$)", line):  # quoted source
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

    def paragraph_after_colon(self) -> str:
        """If the current line ends with a colon, consume and return the paragraph that follows it."""
        if not (self.lines.peek(0) or "").endswith(":"):
            return ""
        if self.lines.peek() == "":
            self.lines.take(1)
        return self.continuation(most=10)

    def finish(self) -> LogFacts:
        """Return the facts. Call it once, after the last line."""
        self.leave_side_task("tests")
        self.leave_side_task(failed=True)
        self.switch(LoggedBuild(), after=True)
        for build in self.builds:
            if build.outcome == "failed" and build.fallback_cause and not build.likely_cause:
                build.errors.add(build.fallback_cause)
        steps = steps_of_builds(self._job_steps)
        kept = [build for build in joined_builds(steps) if build not in self._discarded]
        builds = [build for build in kept if build.begun]
        whole = merged(kept)
        whole.overflowed |= self.builds[-1].overflowed
        is_complete = not (self.running_tools or self._is_cut_short)
        if builds and is_complete and all(build.outcome == "succeeded" for build in builds):
            whole.outcome = "succeeded"
        builds_with_output = sum(build.begun or build.has_backend_output for build in self.builds)
        has_other_work = builds_with_output > len(builds)
        return LogFacts(whole, builds, self._has_side_tasks or has_other_work, self.front_end_seen)
