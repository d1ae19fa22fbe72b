"""The implementation of the public `BuildLog`: a log that is parsed on first use, and checks that it is complete."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO

from .._errors import WheelcheckError, hide_expected
from .._secrets import Scrubber
from .._text import listing, printable
from . import describe
from .facts import Diagnostic, LogFacts, LoggedBuild, Outcome
from .lines import Rows
from .patterns import OwnPatterns, own_patterns
from .source import file_or_bytes, log_bytes, read_limited

__tracebackhide__ = hide_expected

HOW_TO_CAPTURE = (
    "Capture all that the build prints: `python -m build > build.log 2>&1`, `pip wheel -v . > build.log 2>&1`, or"
    " `wheelcheck build`. With cibuildwheel, set build-verbosity = 1 and save its whole output"
)


@dataclass
class LogSource:
    """A file, bytes or text. It is read once, for the whole log and for the builds in it."""

    content: Path | bytes | str
    name: str

    @cached_property
    def rows(self) -> Rows:
        from .parse import clean_rows  # a run that reads no log loads neither the decoder nor the readers

        content = self.content if isinstance(self.content, str) else log_bytes(self.content, self.name)
        rows = clean_rows(content)
        Scrubber().mask_lines(rows.lines)  # before any message can quote a line, or cut one inside a secret
        return rows

    @property
    def lines(self) -> list[str]:
        """The clean text, split at each line break."""
        return self.rows.lines


@dataclass(frozen=True)
class Reading:
    """A log, or one build in it, with its facts. The log is read when a fact is first asked for."""

    source: LogSource
    path: Path | None
    own_patterns: OwnPatterns
    part: LoggedBuild | None = None  # If this is set, the object covers only this build of the log.
    why_unrelated: str | None = None  # If the log was given for a wheel that it did not build, this says so.
    # This is true if the log lacks output that the wheel's backend always prints, as after `build -q`.
    is_silenced: bool = False

    @cached_property
    def facts(self) -> LogFacts:
        if self.part:
            return LogFacts(self.part, [self.part] if self.part.begun else [])
        from .parse import parse  # loads the readers

        return parse(self.source.rows, self.own_patterns)

    @property
    def whole(self) -> LoggedBuild:
        """The facts of all the builds together."""
        return self.facts.whole

    @property
    def outcome(self) -> Outcome:
        return self.whole.outcome

    @property
    def cause(self) -> Diagnostic | None:
        return self.whole.cause

    @cached_property
    def warnings(self) -> list[Diagnostic]:
        return self.whole.warnings.listed()

    @cached_property
    def errors(self) -> list[Diagnostic]:
        return self.whole.errors.listed()

    @property
    def label(self) -> str:
        name = self.path.name if self.path else "build log"
        return printable(f"{name} ({self.part.name})" if self.part and self.part.name else name)

    @property
    def is_empty(self) -> bool:
        return not any(line.strip() for line in self.source.lines)

    @property
    def is_one_build(self) -> bool:
        """Whether the log holds one build and no other work."""
        return len(self.facts.builds) == 1 and not self.facts.has_side_tasks

    def builds(self) -> list[Reading]:
        """Return a reading of each build in the log."""
        if self.is_one_build:
            return [self]
        return [replace(self, part=build) for build in self.facts.builds]

    def text(self) -> str:
        if self.part:
            return "".join(f"{line}\n" for _, line in self.numbered_lines())
        return "\n".join(self.source.lines)

    def numbered_lines(self) -> Iterator[tuple[int, str]]:
        lines = self.source.lines
        if not self.part:
            yield from enumerate(lines, 1)
            return
        for span in self.part.spans:
            yield from enumerate(lines[span.start - 1 : span.stop - 1], span.start)

    def part_for(self, wheel_filename: str, backend_step: str = "") -> Reading:
        """Return the part of the log that built this wheel.

        If the log built only other wheels, the result has `why_unrelated` set, so that assertions on it raise an error.
        `backend_step` is a step that the wheel's backend prints in every build. Its absence suggests hidden output.
        """
        if build := describe.build_of(self.facts, wheel_filename):
            lacks_backend_step = backend_step and backend_step not in build.steps
            if lacks_backend_step and build.has_backend_output and not build.added:
                return replace(self, part=build, is_silenced=True)
            return self if self.is_one_build else replace(self, part=build)
        return self.marked_as_unrelated(wheel_filename) or self

    def marked_as_unrelated(self, wheel_filename: str) -> Reading | None:
        """Return a copy of this log with `why_unrelated` set, for a wheel that none of its builds is known to have
        made.

        Return None if the log names no wheel or project and has at most one build, since it may then be the right log.
        """
        other_wheels, builds = describe.built_names(self.facts), self.facts.builds
        if not other_wheels and len(builds) <= 1:
            return None
        reason = f"the log is of {listing(other_wheels) or 'several builds'}, not of {wheel_filename}"
        return replace(self, part=self.part if len(builds) <= 1 else LoggedBuild(), why_unrelated=reason)

    def mismatches(self, wheel: Path, files: Collection[str]) -> list[describe.Mismatch] | None:
        """Return the ways in which the log contradicts the wheel, or None if the log names no wheel."""
        if self.why_unrelated:
            return [describe.Mismatch(self.why_unrelated)]
        if build := describe.build_of(self.facts, wheel.name):
            return describe.mismatches(build, wheel, files)
        other = self.marked_as_unrelated(wheel.name)
        return other.mismatches(wheel, files) if other else None

    def lack_of_a_build(self) -> str | None:
        """Return why the log does not cover a wheel's build from start to end, or None if it does."""
        whole = self.whole
        if not whole.begun:
            if self.is_empty:
                return "the log is empty"
            if not self.facts.front_end_seen:
                return "the log shows no build: it is not a build's log, or is in a form that wheelcheck does not know"
            return "the log shows no build (PIP_LOG records only what pip installs, and a cached wheel is not built)"
        if whole.outcome == "unknown":
            return "the log is cut short, before the build's last line"
        if whole.outcome == "succeeded" and not whole.wheels and "Building sdist" in whole.steps:
            return "the log is of an sdist alone"
        return None

    def why_incomplete(self) -> str | None:
        """Return why the log may lack some of the build's output, or None if it is complete."""
        if reason := self.why_unrelated or self.lack_of_a_build():
            return reason
        if any(build.abridged for build in self.facts.builds):
            return "the log hides the backend's output, as pdm does without -v"
        if any(build.lacks_stderr for build in self.facts.builds):
            return "the log hides the backend's output on stderr: it lacks the front end's headings, as without 2>&1"
        if self.is_silenced:
            return "the log hides the backend's output, as `build -q` and `uv build --no-build-logs` do"
        if not all(build.has_backend_output or build.cause for build in self.facts.builds):
            return "the log hides the backend's output, as pip does without -v"
        if any(build.reuses_extensions for build in self.facts.builds):
            return "the build compiled none of the wheel's extensions; delete the build folder, or build from the sdist"
        if self.whole.overflowed:
            return "the log has more builds, diagnostics or names than the limit, so not all were kept"
        return None

    def require_evidence(self, question: str) -> None:
        """Raise WheelcheckError unless the log has all of the build's output. `question` follows "cannot tell"."""
        if reason := self.why_incomplete():
            raise WheelcheckError(printable(f"{self.label}: cannot tell {question}: {reason}. {HOW_TO_CAPTURE}"))

    def require_whole_report(self, question: str) -> None:
        """Raise WheelcheckError if a failed build's output is cut short, or has no error that was recognised.

        Warnings could have been missed in such output too. `question` completes the message "cannot tell ...".
        """
        for build in self.facts.builds:
            if build.outcome == "failed" and (build.report_is_cut or not build.has_specific_cause):
                reason = "its report is cut short" if build.report_is_cut else "no error in its report was recognised"
                raise WheelcheckError(
                    printable(f"{self.label}: cannot tell {question}: the build failed, and {reason}")
                )

    def is_plain_text(self) -> bool:
        """Return whether the log is arbitrary text, with no sign of a build.

        Assertions search such text as it is, and do not suspect that a build tool has hidden some output.
        """
        return not (self.whole.begun or self.facts.front_end_seen or self.why_unrelated or self.is_empty)

    def notes_on_absence(self, question: str) -> list[str]:
        """Return notes for a matcher that did not find a line. Raise WheelcheckError if the log may hide the line."""
        whole = self.whole
        if whole.begun and whole.outcome == "unknown" and not self.why_unrelated:
            return [f"note: {self.why_incomplete()}"]
        if not self.is_plain_text():
            self.require_evidence(question)
        return []


def open_log(path: Path, warning_patterns: Iterable[str] = (), error_patterns: Iterable[str] = ()) -> Reading:
    """Open the log in a file. The patterns are a project's own, for further lines that are diagnostics."""
    return Reading(LogSource(file_or_bytes(path), str(path)), path, own_patterns(warning_patterns, error_patterns))


def log_of_text(text: str | bytes, warning_patterns: Iterable[str] = (), error_patterns: Iterable[str] = ()) -> Reading:
    return Reading(LogSource(text, "that was given"), None, own_patterns(warning_patterns, error_patterns))


def log_of_stdin(stdin: IO[bytes], warning_patterns: Iterable[str] = (), error_patterns: Iterable[str] = ()) -> Reading:
    name = "on standard input"
    return Reading(LogSource(read_limited(stdin, name), name), None, own_patterns(warning_patterns, error_patterns))
