"""`BuildLog`: the facts of a log, and the matchers over them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from .. import _globs
from .._errors import WheelcheckError, hide_expected
from .._log.explain import described_all, explain_failure, safe
from .._log.facts import Build, Diagnostic, Outcome
from .._log.patterns import Pattern, compiled, not_allowed, own_patterns, shown, tools_named
from .._log.reading import HOW_TO_CAPTURE, Reading, open_log
from .._text import count, did_you_mean, failure, listing

if TYPE_CHECKING:
    from .wheel import Wheel

__tracebackhide__ = hide_expected


class BuildLog:
    """What a build printed. Make one with `from_path` or `from_text`; it is read when first asked."""

    __module__ = "pytest_wheelcheck"

    def __init__(self, reading: Reading) -> None:
        if not isinstance(reading, Reading):
            raise WheelcheckError("make a BuildLog with BuildLog.from_path(path) or BuildLog.from_text(text)")
        self._reading = reading

    @classmethod
    def from_path(
        cls, path: str | os.PathLike[str], *, warning_patterns: Iterable[str] = (), error_patterns: Iterable[str] = ()
    ) -> BuildLog:
        """The log in a file. The patterns are regular expressions for further lines that are diagnostics."""
        return cls(open_log(Path(path), warning_patterns, error_patterns))

    @classmethod
    def from_text(
        cls, text: str, *, warning_patterns: Iterable[str] = (), error_patterns: Iterable[str] = ()
    ) -> BuildLog:
        """The log in a string."""
        if not isinstance(text, (str, bytes)):
            raise WheelcheckError(f"from_text takes the log's text, not {text!r}; for a file use from_path")
        return cls(Reading(text, None, own_patterns(warning_patterns, error_patterns)))

    def __repr__(self) -> str:
        return f"<BuildLog of {self._reading.label}>"

    @property
    def path(self) -> Path | None:
        """The file, or None for a log made from text."""
        return self._reading.path

    @cached_property
    def text(self) -> str:
        """The log without colour, timestamps and other wrapping."""
        return self._reading.text()

    @property
    def outcome(self) -> Outcome:
        """'succeeded', 'failed', or 'unknown' if the log does not say."""
        return self._whole.outcome

    @property
    def wheels(self) -> list[str]:
        """File names of the wheels that were built, before and after any repair."""
        return list(self._whole.wheels)

    @property
    def added(self) -> list[str] | None:
        """The members that the log lists, or None if the backend lists none."""
        added = self._whole.added
        return None if added is None else list(added)

    @cached_property
    def warnings(self) -> list[Diagnostic]:
        """Each distinct warning, in the order of the log."""
        return self._reading.warnings

    @cached_property
    def errors(self) -> list[Diagnostic]:
        """Each distinct error, also those that the build survived."""
        return self._reading.errors

    @property
    def cause(self) -> Diagnostic | None:
        """The error that ended a failed build."""
        return self._whole.cause

    @property
    def found(self) -> dict[str, str | None]:
        """CMake packages and meson dependencies that were found, with their versions where printed."""
        return dict(self._whole.found)

    @property
    def not_found(self) -> list[str]:
        """Those that were looked for and not found."""
        return list(self._whole.not_found)

    @property
    def compilers(self) -> dict[str, str]:
        """The compiler of each language, such as {'C': 'GNU 12.2.0'}."""
        return dict(self._whole.compilers)

    @property
    def steps(self) -> list[str]:
        """The distinct steps of the front end and the backend."""
        return list(self._whole.steps)

    @cached_property
    def builds(self) -> list[BuildLog]:
        """One log for each build in this one."""
        if self._reading.is_one_build:
            return [self]
        return [BuildLog(replace(self._reading, part=build)) for build in self._reading.facts.builds]

    def assert_succeeded(self) -> None:
        """The build ran to its end and succeeded."""
        if self.outcome == "failed":
            raise self._failure("the build failed", explain_failure(self._reading))
        if self.outcome == "unknown" or self._reading.disowned:
            self._reading.require_evidence("whether the build succeeded")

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
        if missing := [
            safe(shown(pattern)) for pattern, match in self._search("assert_contains", patterns) if not match
        ]:
            note = self._reading.absence(f"whether the build printed {missing[0]}")
            raise self._failure(f"{count(len(missing), 'pattern')} not in the log", [*missing, *note])

    def assert_excludes(self, *patterns: Pattern) -> None:
        """No pattern occurs in the text."""
        details = []
        for pattern, match in self._search("assert_excludes", patterns):
            if match:
                start = match.string.rfind("\n", 0, match.start()) + 1
                line = match.string[start : start + 10_000].partition("\n")[0]
                details.append(f"{shown(pattern)} in: {safe(line.strip())}")
        if details:
            raise self._failure(f"{count(len(details), 'excluded pattern')} in the log", details)
        if not self._reading.is_plain_text():
            self._reading.require_evidence(f"that the build never printed {shown(patterns[0])}")

    def assert_found(self, name: str, specifier: str | None = None) -> None:
        """CMake or meson found the package, in a version that the specifier (such as '>=1.2') allows."""
        from .._log.packages import faults_of_found

        if faults := faults_of_found(self._searchers(name), name, specifier):
            raise self._failure(f"{name}{specifier or ''} was not found", faults)

    def assert_not_found(self, name: str) -> None:
        """CMake or meson looked for the package and did not find it."""
        from .._log.packages import faults_of_not_found

        if faults := faults_of_not_found(self._searchers(name), name):
            raise self._failure(f"{name} was found", faults)

    def assert_added(self, *globs: str) -> None:
        """Every glob matches a member that the log lists."""
        if not globs:
            raise WheelcheckError("assert_added needs at least one glob")
        added = self.added or []
        if missing := [glob for glob in globs if not _globs.select(_with_folders(glob, added), added)]:
            note = self._reading.absence("which files were added")
            if self.added is None:
                raise WheelcheckError(
                    f"{self._reading.label}: the log lists no members, as only setuptools and pdm-backend do;"
                    " use wheel.assert_contains"
                )
            details = [f"{glob}{did_you_mean(glob, added[:5000])}" for glob in missing]
            raise self._failure(f"no added file matches {count(len(missing), 'glob')}", [*details, *note])

    def assert_describes(self, wheel: Wheel) -> None:
        """The wheel's name, hash and members are those in the log, as far as the log has them."""
        if not hasattr(wheel, "files"):
            raise WheelcheckError(f"assert_describes takes a Wheel, not {wheel!r}; for a path pass Wheel(path)")
        problems = self._reading.mismatches(wheel.path, wheel.files)
        if problems is None:
            raise WheelcheckError(
                f"{self._reading.label}: the log names no wheel to hold this one against. {HOW_TO_CAPTURE}"
            )
        if problems:
            raise self._failure(f"not the log of {wheel.filename}", [problem.message for problem in problems])

    @property
    def _whole(self) -> Build:
        return self._reading.facts.whole

    def _failure(self, headline: str, details: Iterable[str]) -> AssertionError:
        return failure(f"{self._reading.label}: {headline}", details)

    def _assert_none(self, noun: str, diagnostics: list[Diagnostic], allow: Iterable[Pattern]) -> None:
        left = not_allowed(diagnostics, compiled(allow))
        if not left or not (self.outcome == "failed" or self._whole.overflowed or self._reading.is_plain_text()):
            seen = f" (it has at least {len(left):,})" if left else ""
            self._reading.require_evidence(f"which {noun}s the build gave{seen}")
        if left:
            advice = f"fix {'them' if len(left) > 1 else 'it'}, or pass a part of the message in allow=[...]"
            raise self._failure(count(len(left), noun), [*described_all(left), advice])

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
        for builds in (self._reading.facts.builds, [self._whole]):
            if searchers := [one for one in builds if name.lower() in map(str.lower, [*one.found, *one.not_found])]:
                return searchers
        note = self._reading.absence(f"whether {name} was found")
        known = [*self.found, *self.not_found]
        others = f"it looked for {listing(known, 20)}" if known else "the log has no results of CMake or meson"
        raise self._failure(f"the build never looked for {name}{did_you_mean(name, known)}", [others, *note])


def _with_folders(glob: str, added: list[str]) -> str:
    """The glob with {dist_info} and {data} filled in."""
    stem = next((match[1] for path in added if (match := re.match(r"([^/]+)\.dist-info/", path))), "*")
    is_text = isinstance(glob, str)  # the globs' own check says what is wrong otherwise
    return glob.replace("{dist_info}", f"{stem}.dist-info").replace("{data}", f"{stem}.data") if is_text else glob
