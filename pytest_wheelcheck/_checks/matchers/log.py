"""The matchers on a build log. Each returns its problems, or raises if the log shows too little to decide."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from ... import _globs
from ..._errors import WheelcheckError, hide_expected
from ..._log.describe import paths_of
from ..._log.explain import described_all, explain_failure, safe
from ..._log.facts import Diagnostic
from ..._log.patterns import Pattern, compiled, not_allowed, shown, tools_named
from ..._log.reading import HOW_TO_CAPTURE, Reading
from ..._text import count, did_you_mean
from ..rule import Problem

__tracebackhide__ = hide_expected


def succeeded(log: Reading) -> Iterator[Problem]:
    if log.outcome == "failed":
        yield Problem("the build failed", details=tuple(explain_failure(log)))
    elif log.outcome == "unknown" or log.why_unrelated:
        log.require_evidence("whether the build succeeded")


def no_warnings(log: Reading, allow: Iterable[Pattern] = (), tool: str | None = None) -> Iterator[Problem]:
    warnings = log.warnings
    if tool is not None:
        tools = tools_named(tool)
        warnings = [warning for warning in warnings if warning.tool in tools]
    problems = list(_only_allowed(log, "warning", warnings, allow))
    if not problems:
        log.require_whole_report("which warnings the build gave")
    return iter(problems)


def no_errors(log: Reading, allow: Iterable[Pattern] = ()) -> Iterator[Problem]:
    if log.outcome == "failed" and not log.cause:
        # The build failed, but no error line was recognised in the log. Report the failure itself.
        return succeeded(log)
    return _only_allowed(log, "error", log.errors, allow)


def contains(log: Reading, patterns: Sequence[Pattern]) -> Iterator[Problem]:
    results = _search(log, "assert_contains", patterns)
    missing = [safe(shown(pattern)) for pattern, match in results if not match]
    if missing:
        notes = log.notes_on_absence(f"whether the build printed {missing[0]}")
        yield Problem(f"{count(len(missing), 'pattern')} not in the log", details=(*missing, *notes))


def excludes(log: Reading, patterns: Sequence[Pattern]) -> Iterator[Problem]:
    present = []
    for pattern, match in _search(log, "assert_excludes", patterns):
        if match:
            present.append(f"{shown(pattern)} in: {safe(_line_of(match))}")
    if present:
        yield Problem(f"{count(len(present), 'excluded pattern')} in the log", details=tuple(present))
    elif not log.is_plain_text():
        log.require_evidence(f"that the build never printed {shown(patterns[0])}")


def added(log: Reading, globs: Sequence[str]) -> Iterator[Problem]:
    if not globs:
        raise WheelcheckError("assert_added needs at least one glob")
    members = list(log.whole.added or ())
    missing = [glob for glob in globs if not _globs.select(_with_folders(glob, members), members)]
    if not missing:
        return
    notes = log.notes_on_absence("which files were added")
    if log.whole.added is None:
        raise WheelcheckError(
            f"{log.label}: the log lists no members, as only setuptools and pdm-backend do; use wheel.assert_contains"
        )
    details = [f"{glob}{did_you_mean(glob, members[:5000])}" for glob in missing]
    yield Problem(f"no added file matches {count(len(missing), 'glob')}", details=(*details, *notes))


def describes(log: Reading, wheel: Path, files: Collection[str]) -> Iterator[Problem]:
    mismatches = log.mismatches(wheel, files)
    if mismatches is None:
        raise WheelcheckError(f"{log.label}: the log names no wheel to compare this one with. {HOW_TO_CAPTURE}")
    if mismatches:
        messages = tuple(mismatch.message for mismatch in mismatches)
        yield Problem(f"not the log of {wheel.name}", paths_of(mismatches), details=messages)


def _only_allowed(
    log: Reading, noun: str, diagnostics: list[Diagnostic], allow: Iterable[Pattern]
) -> Iterator[Problem]:
    """Yield one problem for the diagnostics that no pattern allows. `noun` is 'warning' or 'error'."""
    remaining = not_allowed(diagnostics, compiled(allow))
    if not remaining:
        log.require_evidence(f"which {noun}s the build gave")
        return
    # If the log lacks part of the build's output, raise and ask for a complete log, since the list of warnings or
    # errors would be incomplete.
    if not (log.outcome == "failed" or log.whole.overflowed or log.is_plain_text()):
        log.require_evidence(f"which {noun}s the build gave (it has at least {len(remaining):,})")
    pronoun = "them" if len(remaining) > 1 else "it"
    advice = f"fix {pronoun}, or pass a part of the message in allow=[...]"
    yield Problem(count(len(remaining), noun), details=(*described_all(remaining), advice))


def _search(log: Reading, matcher: str, patterns: Sequence[Pattern]) -> list[tuple[Pattern, re.Match[str] | None]]:
    """Return each pattern with its first match in the log, or with None."""
    if not patterns:
        raise WheelcheckError(f"{matcher} needs at least one pattern")
    regexes = compiled(patterns)
    text = "\n".join(line.rstrip() for line in log.text().split("\n"))
    return [(pattern, regex.search(text)) for pattern, regex in zip(patterns, regexes, strict=True)]


def _line_of(match: re.Match[str]) -> str:
    start = match.string.rfind("\n", 0, match.start()) + 1
    return match.string[start : start + 10_000].partition("\n")[0].strip()


def _with_folders(glob: str, members: list[str]) -> str:
    """Return the glob with {dist_info} and {data} filled in, from the dist-info folder that the log lists."""
    if not isinstance(glob, str):
        return glob  # `_globs.select` refuses the value with a clear message.
    stem = "*"
    for member in members:
        folder = member.partition("/")[0]
        if folder.endswith(".dist-info"):
            stem = folder.removesuffix(".dist-info")
            break
    return glob.replace("{dist_info}", f"{stem}.dist-info").replace("{data}", f"{stem}.data")
