"""`BuildLog`: the facts of a log, and the matchers over them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from .. import _globs
from .._errors import WheelcheckError, hide_expected
from .._text import count, did_you_mean, failure, listing, printable
from . import describe
from .explain import described_all, explain_failure, safe
from .facts import Build, Diagnostic, Facts, Level, Outcome
from .patterns import Pattern, compiled, not_allowed, own_patterns, shown, tools_named
from .source import Source, pieces, source_at

if TYPE_CHECKING:
    from .._wheel.wheel import Wheel

__tracebackhide__ = hide_expected

_CAPTURE = (
    "Capture all that the build prints: `python -m build > build.log 2>&1`, `pip wheel -v . > build.log 2>&1`, or"
    " `wheelcheck build`. With cibuildwheel, set build-verbosity = 1 and save its whole output"
)


@dataclass(frozen=True)
class _Origin:
    source: Source
    path: Path | None
    own_patterns: tuple[tuple[Level, re.Pattern[str]], ...]
    part: Build | None = None  # the one build to show, of the several in the source
    disowned: str | None = None  # why this is no log of the wheel that it was given for


class BuildLog:
    """What a build printed. Make one with `from_path` or `from_text`; it is read when first asked."""

    __module__ = "pytest_wheelcheck"

    def __init__(self, origin: _Origin) -> None:
        if not isinstance(origin, _Origin):
            raise WheelcheckError("make a BuildLog with BuildLog.from_path(path) or BuildLog.from_text(text)")
        self._origin = origin

    @classmethod
    def from_path(
        cls, path: str | os.PathLike[str], *, warning_patterns: Iterable[str] = (), error_patterns: Iterable[str] = ()
    ) -> BuildLog:
        """The log in a file. The patterns are regular expressions for further lines that are diagnostics."""
        return cls(_Origin(source_at(Path(path)), Path(path), _own(warning_patterns, error_patterns)))

    @classmethod
    def from_text(
        cls, text: str, *, warning_patterns: Iterable[str] = (), error_patterns: Iterable[str] = ()
    ) -> BuildLog:
        """The log in a string."""
        if not isinstance(text, (str, bytes)):
            raise WheelcheckError(f"from_text takes the log's text, not {text!r}; for a file use from_path")
        return cls(_Origin(text, None, _own(warning_patterns, error_patterns)))

    def __repr__(self) -> str:
        return f"<BuildLog of {self._label}>"

    @property
    def path(self) -> Path | None:
        """The file, or None for a log made from text."""
        return self._origin.path

    @cached_property
    def text(self) -> str:
        """The log without colour, timestamps and other wrapping."""
        if self._origin.part:
            return "".join(f"{line}\n" for _, line in self._numbered_lines())
        return "".join(self._blocks())

    @property
    def outcome(self) -> Outcome:
        """'succeeded', 'failed', or 'unknown' if the log does not say."""
        return self._facts.whole.outcome

    @property
    def wheels(self) -> list[str]:
        """File names of the wheels that were built, before and after any repair."""
        return list(self._facts.whole.wheels)

    @property
    def added(self) -> list[str] | None:
        """The members that the log lists, or None if the backend lists none."""
        added = self._facts.whole.added
        return None if added is None else list(added)

    @cached_property
    def warnings(self) -> list[Diagnostic]:
        """Each distinct warning, in the order of the log."""
        return self._facts.whole.warnings.listed()

    @cached_property
    def errors(self) -> list[Diagnostic]:
        """Each distinct error, also those that the build survived."""
        return self._facts.whole.errors.listed()

    @property
    def cause(self) -> Diagnostic | None:
        """The error that ended a failed build."""
        return self._facts.whole.cause

    @property
    def found(self) -> dict[str, str | None]:
        """CMake packages and meson dependencies that were found, with their versions where printed."""
        return dict(self._facts.whole.found)

    @property
    def not_found(self) -> list[str]:
        """Those that were looked for and not found."""
        return list(self._facts.whole.not_found)

    @property
    def compilers(self) -> dict[str, str]:
        """The compiler of each language, such as {'C': 'GNU 12.2.0'}."""
        return dict(self._facts.whole.compilers)

    @property
    def steps(self) -> list[str]:
        """The distinct steps of the front end and the backend."""
        return list(self._facts.whole.steps)

    @cached_property
    def builds(self) -> list[BuildLog]:
        """One log for each build in this one."""
        if len(self._facts.builds) == 1 and (self._origin.part or not self._facts.has_asides):
            return [self]
        return [BuildLog(replace(self._origin, part=build)) for build in self._facts.builds]

    def assert_succeeded(self) -> None:
        """The build ran to its end and succeeded."""
        if self.outcome == "failed":
            raise failure(f"{self._label}: the build failed", explain_failure(self))
        if self.outcome == "unknown":
            self._require_evidence("whether the build succeeded")

    def assert_no_warnings(self, *, allow: Iterable[Pattern] = (), tool: str | None = None) -> None:
        """There is no warning, or none from `tool`, but those that a pattern of `allow` matches."""
        tools = None if tool is None else tools_named(tool)
        self._assert_none("warning", [one for one in self.warnings if not tools or one.tool in tools], allow)

    def assert_no_errors(self, *, allow: Iterable[Pattern] = ()) -> None:
        """There is no error, not even one that the build survived, but those that a pattern of `allow` matches."""
        if self.outcome == "failed" and not self.cause:
            self.assert_succeeded()
        self._assert_none("error", self.errors, allow)

    def assert_contains(self, *patterns: Pattern) -> None:
        """Every pattern occurs in the text."""
        if missing := [pattern for pattern, match in self._search("assert_contains", patterns) if not match]:
            if not self._is_plain_text:
                self._require_evidence(f"whether the build printed {shown(missing[0])}")
            raise failure(f"{self._label}: {count(len(missing), 'pattern')} not in the log", map(shown, missing))

    def assert_excludes(self, *patterns: Pattern) -> None:
        """No pattern occurs in the text."""
        details = []
        for pattern, match in self._search("assert_excludes", patterns):
            if match:
                start = match.string.rfind("\n", 0, match.start()) + 1
                line = match.string[max(start, match.start() - 200) : match.start() + 1000].partition("\n")[0]
                details.append(f"{shown(pattern)} in: {safe(line.strip())}")
        if details:
            raise failure(f"{self._label}: {count(len(details), 'excluded pattern')} in the log", details)
        if not self._is_plain_text:
            self._require_evidence(f"that the build never printed {shown(patterns[0])}")

    def assert_found(self, name: str, specifier: str | None = None) -> None:
        """CMake or meson found the package, in a version that the specifier (such as '>=1.2') allows."""
        from .packages import faults_of_found

        self._assert_package(name, "was not found as required", faults_of_found(self._searchers(name), name, specifier))

    def assert_not_found(self, name: str) -> None:
        """CMake or meson looked for the package and did not find it."""
        from .packages import faults_of_not_found

        self._assert_package(name, "was found", faults_of_not_found(self._searchers(name), name))

    def assert_added(self, *globs: str) -> None:
        """Every glob matches a member that the log lists."""
        if not globs:
            raise WheelcheckError("assert_added needs at least one glob")
        added = self.added or []
        folder = next((path.partition("/")[0] for path in added if re.match(r"[^/]+\.dist-info/", path)), "*.dist-info")
        places = {"{dist_info}": folder, "{data}": folder.removesuffix("dist-info") + "data"}
        missing = [glob for glob in globs if not _globs.select(_filled(glob, places), added)]
        if missing:
            self._require_evidence("which files were added")
        if self.added is None:
            raise WheelcheckError(
                f"{self._label}: the log lists no members, as only setuptools and pdm-backend do; use wheel.assert_contains"
            )
        if missing:
            details = [f"{glob}{did_you_mean(glob, added[:5000])}" for glob in missing]
            raise failure(
                f"{self._label}: {count(len(missing), 'glob')} without a match among the added files", details
            )

    def assert_describes(self, wheel: Wheel) -> None:
        """The wheel's name, hash and members are those in the log, as far as the log has them."""
        problems = self._mismatches(wheel.path, wheel.files)
        if problems is None:
            raise WheelcheckError(
                f"{self._label}: the log names no wheel, so it cannot be held against one. {_CAPTURE}"
            )
        if problems:
            raise failure(f"{self._label} is not the log of {wheel.filename}", [one.message for one in problems])

    @cached_property
    def _facts(self) -> Facts:
        if part := self._origin.part:
            return Facts(part, [part] if part.begun else [])
        from .parse import parse

        return parse(self._blocks(), self._origin.own_patterns)

    @property
    def _label(self) -> str:
        name = self.path.name if self.path else "build log"
        part = self._origin.part
        return printable(f"{name} ({part.name})" if part and part.name else name)

    @property
    def _disowned(self) -> str | None:
        return self._origin.disowned

    @property
    def _is_empty(self) -> bool:
        return not any(block.strip() for block in self._blocks())

    @property
    def _is_plain_text(self) -> bool:
        """Whether it is some text that no build tool wrote, of which nothing can be missing or hidden."""
        tools_spoke = self._facts.whole.begun or self._facts.front_end_seen
        return not tools_spoke and not self._disowned and not self._is_empty

    def _blocks(self) -> Iterator[str]:
        from .unwrap import unwrapped

        return unwrapped(pieces(self._origin.source))

    def _numbered_lines(self) -> Iterator[tuple[int, str]]:
        lines = enumerate(chain.from_iterable(block.removesuffix("\n").split("\n") for block in self._blocks()), 1)
        if not self._origin.part:
            yield from lines
            return
        for span in self._origin.part.spans:
            for number, line in lines:
                if number >= span.start:
                    yield number, line
                if number >= span.stop - 1:
                    break

    def _mismatches(self, wheel: Path, files: Collection[str]) -> list[describe.Mismatch] | None:
        if self._disowned:
            return [describe.Mismatch(self._disowned)]
        return describe.mismatches(self._facts, wheel, files)

    def _blind_spot(self) -> str | None:
        """Why the absence of something from this log proves nothing."""
        whole = self._facts.whole
        if self._disowned:
            return self._disowned
        if not whole.begun:
            if self._is_empty:
                return "the log is empty"
            return "the log shows no build (PIP_LOG records only what pip installs, and a cached wheel is not built)"
        if whole.outcome == "unknown":
            return "the log is cut short, before the build's last line"
        if not all(build.shown or build.outcome == "failed" for build in self._facts.builds):
            return "the log hides the backend's output, as pip does without -v"
        if whole.overflowed:
            return "the log has more builds, diagnostics or names than the limit, so not all were kept"
        return None

    def _require_evidence(self, question: str) -> None:
        if reason := self._blind_spot():
            raise WheelcheckError(printable(f"{self._label}: cannot tell {question}: {reason}. {_CAPTURE}"))

    def _assert_none(self, noun: str, diagnostics: list[Diagnostic], allow: Iterable[Pattern]) -> None:
        left = not_allowed(diagnostics, compiled(allow))
        if not left or (self.outcome != "failed" and not self._facts.whole.overflowed):
            self._require_evidence(f"that there are no {noun}s")
        if left:
            advice = f"fix {'them' if len(left) > 1 else 'it'}, or pass a part of the message in allow=[...]"
            raise failure(f"{self._label}: {count(len(left), noun)}", [*described_all(left), advice])

    def _search(self, matcher: str, patterns: tuple[Pattern, ...]) -> list[tuple[Pattern, re.Match[str] | None]]:
        if not patterns:
            raise WheelcheckError(f"{matcher} needs at least one pattern")
        regexes = compiled(patterns)
        text = "\n".join(line.rstrip() for line in self.text.split("\n"))
        return [(pattern, regex.search(text)) for pattern, regex in zip(patterns, regexes, strict=True)]

    def _searchers(self, name: str) -> list[Build]:
        """The builds that looked for the package."""
        if not isinstance(name, str) or not name.strip():
            raise WheelcheckError(f"give the package's name as CMake or meson prints it, not {name!r}")
        for builds in (self._facts.builds, [self._facts.whole]):
            if searchers := [b for b in builds if name.lower() in map(str.lower, [*b.found, *b.not_found])]:
                return searchers
        self._require_evidence(f"whether {name} was found")
        known = [*self.found, *self.not_found]
        others = f"it looked for {listing(known, 20)}" if known else "it has no results of CMake or meson"
        raise failure(f"{self._label}: the build never looked for {name}{did_you_mean(name, known)}", [others])

    def _assert_package(self, name: str, saying: str, faults: list[str]) -> None:
        if faults:
            raise failure(f"{self._label}: {name} {saying}", faults)


def part_for(log: BuildLog, wheel_filename: str) -> BuildLog:
    """The wheel's own part of the log. If it has none, a log that the matchers refuse as evidence."""
    facts = log._facts
    if build := describe.build_of(facts, wheel_filename):
        return log.builds[facts.builds.index(build)]
    others = describe.made_instead(facts)
    if not others and len(facts.builds) <= 1:
        return log
    disowned = f"the log is of {listing(others) or 'several builds'}, not of {wheel_filename}"
    return BuildLog(
        replace(log._origin, part=log._origin.part if len(facts.builds) <= 1 else Build(), disowned=disowned)
    )


def _own(warnings: Iterable[str], errors: Iterable[str]) -> tuple[tuple[Level, re.Pattern[str]], ...]:
    levels: dict[Level, Iterable[str]] = {"error": errors, "warning": warnings}
    return tuple(
        (level, regex) for level, given in levels.items() for regex in own_patterns(f"{level}-patterns", given)
    )


def _filled(glob: str, places: dict[str, str]) -> str:
    return re.sub(r"\{dist_info\}|\{data\}", lambda place: places[place[0]], glob) if isinstance(glob, str) else glob
