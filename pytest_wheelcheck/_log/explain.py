"""Why a build failed, in a few lines."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace

from .._text import printable, redact
from .facts import Diagnostic, LoggedBuild
from .hints import SDIST_MAY_LACK_IT, hint_for_failed_test, hint_for_message
from .lines import indent
from .reading import Reading

_LONGEST_TEXT = 500
_LONGEST_LEADING_PATH = 40
_LONG_MESSAGE = 160
_FEWEST_TO_GROUP = 3


def explain_failure(log: Reading) -> list[str]:
    """Return the cause with its context and a hint, or else the end of the log. The lines are safe to print."""
    cause = log.cause
    if not cause:
        tail = _end_of_failed_step(log)
        return ["no cause was recognised; the log ends:", *_quoted(tail)] if tail else ["the log is empty"]
    repeats = repeats_of(cause, log.errors)
    lines = [f"cause: {described(cause, repeats)}"]
    lines += _quoted(_context(log, cause), cause.log_line)
    if hint := _hint_for_cause(log, cause):
        lines.append(f"hint: {hint}")
    return lines


def _end_of_failed_step(log: Reading) -> list[tuple[int, str]]:
    """Return the last lines with text, before any later steps of the job."""
    failed = _failed_build(log)
    part = replace(log, part=failed) if failed and failed.spans else log
    with_text = ((number, line) for number, line in part.numbered_lines() if line.strip())
    return list(deque(with_text, maxlen=15))


def _failed_build(log: Reading) -> LoggedBuild | None:
    return next((build for build in log.facts.builds if build.outcome == "failed"), None)


def hint_for(error: Diagnostic) -> str | None:
    """Return what to do about an error, or None if the error is not a well-known one."""
    hint = hint_for_message(error.message[:_LONGEST_TEXT])
    return safe(hint) if hint else None


def _hint_for_cause(log: Reading, cause: Diagnostic) -> str | None:
    """Return advice for the cause of a failure, or None.

    The advice depends on the step that failed: "No module named x" needs a different fix in a build than in a test.
    """
    # wheelcheck itself failed a rule, and the lines that are quoted from the log already give the fix.
    if cause.tool == "wheelcheck" and cause.code:
        return None
    failed = _failed_build(log) or LoggedBuild()
    steps = list(failed.steps)
    if steps and steps[-1].startswith("Testing wheel"):
        hint = hint_for_failed_test(cause.message[:_LONGEST_TEXT])
        return safe(hint) if hint else None
    # clang only warns that Apple's SDK is missing, and then fails on the first header or library that is in it.
    sdk_warnings = [warning for warning in log.warnings if warning.code == "-Wmissing-sysroot"]
    root_cause = sdk_warnings[0] if sdk_warnings and "not found" in cause.message else cause
    hint = hint_for(root_cause)
    is_after_the_build = failed.wheels or ".whl" in cause.message
    return None if hint == SDIST_MAY_LACK_IT and is_after_the_build else hint


def repeats_of(diagnostic: Diagnostic, among: Sequence[Diagnostic]) -> list[Diagnostic]:
    """Return the other diagnostics that have the same message, or [] if there are too few to show as one group."""
    wording = _wording(diagnostic)
    same_wording = [other for other in among if _wording(other) == wording]
    others = [other for other in same_wording if other != diagnostic]
    return others if len(others) + 1 >= _FEWEST_TO_GROUP else []


def described(diagnostic: Diagnostic, repeats: Sequence[Diagnostic] = ()) -> str:
    """Return one line that is safe to print. A long path goes after the message, to keep the message in sight."""
    shown = replace(diagnostic, message=_brief(diagnostic))
    notes = [diagnostic.tool, f"log line {diagnostic.log_line}"]
    if len(diagnostic.file or "") > _LONGEST_LEADING_PATH:
        shown = replace(shown, file=None, line=None)
        notes.insert(0, safe(_place(diagnostic)))
    if diagnostic.count > 1:
        notes.append(f"{diagnostic.count:,} times")
    if repeats:
        notes.append(f"and in {len(repeats):,} more places")
    return f"{safe(str(shown))} ({', '.join(notes)})"


def described_all(diagnostics: Sequence[Diagnostic], most: int = 20) -> tuple[str, ...]:
    """Describe the first few diagnostics. Each gets a bullet, so that no line can begin with a CI command."""
    by_wording: dict[tuple[str, str | None], list[Diagnostic]] = defaultdict(list)
    for diagnostic in diagnostics:
        by_wording[_wording(diagnostic)].append(diagnostic)
    entries: list[list[Diagnostic]] = []
    for diagnostic in diagnostics:
        group = by_wording[_wording(diagnostic)]
        if len(group) < _FEWEST_TO_GROUP:
            entries.append([diagnostic])
        elif diagnostic is group[0]:
            entries.append(group)
    lines = [f"- {described(first, repeats)}" for first, *repeats in entries[:most]]
    left_out = sum(len(entry) for entry in entries[most:])
    return (*lines, f"... and {left_out:,} more") if left_out else tuple(lines)


def _wording(diagnostic: Diagnostic) -> tuple[str, str | None]:
    return diagnostic.message, diagnostic.code


def _place(diagnostic: Diagnostic) -> str:
    return ":".join(str(part) for part in (diagnostic.file, diagnostic.line) if part is not None)


def _brief(diagnostic: Diagnostic) -> str:
    """Return the message, or only the first sentence of a long one from CMake. The rest is general advice."""
    message = diagnostic.message
    if diagnostic.tool == "cmake" and len(message) > _LONG_MESSAGE:
        end = message.find(". ", 20)
        if end > 0:
            return message[: end + 1]
    return message


def safe(text: str, widest: int = _LONGEST_TEXT) -> str:
    """Mask credentials in text from a log, escape its control characters, and shorten it."""
    text = redact(text[: 20 * _LONGEST_TEXT])
    return printable(text if len(text) <= widest else f"{text[:widest]}...")


def _context(log: Reading, cause: Diagnostic) -> list[tuple[int, str]]:
    """Return the numbered log lines around the cause of a failure.

    For Python errors most of the lines are from before it, where the traceback is. For a compiler's errors most are
    from after it, where the source is quoted.
    """
    is_failed_rule = cause.tool == "wheelcheck" and cause.code
    comes_last = cause.tool in ("python", "cython", "backend", "wheelcheck") and not is_failed_rule
    before, after = (5, 1) if comes_last else (2, 4)
    lines = []
    for number, line in log.numbered_lines():
        if number > cause.log_line + after:
            break
        if number >= cause.log_line - before and line.strip():
            lines.append((number, line))
    return lines


def _quoted(lines: list[tuple[int, str]], marked: int = 0) -> list[str]:
    """Format numbered lines as a quotation, with `>` before the line whose number is `marked`."""
    margin = min((indent(line) for _, line in lines), default=0)
    width = len(str(lines[-1][0])) if lines else 0
    quoted = []
    for number, line in lines:
        mark = ">" if number == marked else " "
        text = safe(line[margin:].rstrip().replace("\t", "    "), 160)
        quoted.append(f"{mark} {number:>{width}} | {text}")
    return quoted
