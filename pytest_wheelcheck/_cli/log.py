"""wheelcheck log"""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from .._errors import WheelcheckError
from .._log.explain import described_all, explain_failure, safe
from .._log.facts import Diagnostic
from .._log.reading import Reading, log_of_stdin, open_log
from .._report.json import SCHEMA, inert
from .._report.text import paint
from .._text import count, listing, redact, shortened
from .common import CLEAN, FOUND, add_config_argument, settings_for, use_colour

_STYLES = {"succeeded": "ok", "failed": "error", "unknown": "warning"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="the log, or - for standard input")
    parser.add_argument("--format", choices=["text", "json"], default="text")
    add_config_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    own = settings_for(arguments).log
    if arguments.path == "-":
        name, log = "standard input", log_of_stdin(sys.stdin.buffer, own.warning_patterns, own.error_patterns)
    else:
        name, log = arguments.path, open_log(Path(arguments.path), own.warning_patterns, own.error_patterns)
    if log.is_empty:
        raise WheelcheckError(f"{name}: the log is empty")
    if arguments.format == "json":
        data = _data(log)
        builds = [data if build is log else _data(build) for build in log.builds()]
        report = {"schema": SCHEMA, **data, "builds": builds}
        print(inert(json.dumps(report)))
    else:
        print(*_text(log, name), sep="\n")
    return FOUND if log.outcome == "failed" else CLEAN


def _data(log: Reading) -> dict[str, object]:
    whole = log.whole
    return {
        "outcome": log.outcome,
        "cause": _fields(log.cause) if log.cause else None,
        "wheels": list(whole.wheels),
        "added": None if whole.added is None else list(whole.added),
        "found": whole.found,
        "not_found": list(whole.not_found),
        "compilers": whole.compilers,
        "steps": list(whole.steps),
        "warnings": [_fields(warning) for warning in log.warnings],
        "errors": [_fields(error) for error in log.errors],
    }


def _fields(diagnostic: Diagnostic) -> dict[str, object]:
    return {
        "message": redact(diagnostic.message),
        "tool": diagnostic.tool,
        "file": diagnostic.file and redact(diagnostic.file),
        "line": diagnostic.line,
        "code": diagnostic.code,
        "log_line": diagnostic.log_line,
        "count": diagnostic.count,
    }


def _text(log: Reading, name: str) -> Iterator[str]:
    """Foreign text comes after a label or a bullet, since CI systems obey lines that begin with their commands."""
    outcome = paint("outcome unknown" if log.outcome == "unknown" else log.outcome, _STYLES[log.outcome], use_colour())
    yield f"{safe(name)}: {outcome}, {_counts(log)}"
    if log.outcome == "failed":
        yield from explain_failure(log)
    elif reason := log.blind_spot():
        yield f"note: {reason}"
    cause = log.cause
    others = [error for error in log.errors if error != cause]
    for heading, diagnostics in (("other errors" if cause else "errors", others), ("warnings", log.warnings)):
        if diagnostics:
            yield f"{heading}:"
            yield from (f"  {line}" for line in described_all(diagnostics, 50))
    whole = log.whole
    rows = {
        "wheels": list(whole.wheels),
        "added": [count(len(whole.added), "file")] if whole.added else [],
        "compilers": [f"{language}: {compiler}" for language, compiler in whole.compilers.items()],
        "found": [f"{package} {version or ''}".strip() for package, version in whole.found.items()],
        "not found": list(whole.not_found),
    }
    yield from (f"{label}: {listing(map(safe, items), 40)}" for label, items in rows.items() if items)
    builds = log.builds()
    if len(builds) > 1:
        yield "builds:"
        yield from shortened([f"  - {_title(build)}: {build.outcome}, {_counts(build)}" for build in builds], 100)


def _title(build: Reading) -> str:
    """The last name of its wheel, or else the build's own."""
    wheels = list(build.whole.wheels)
    return safe(wheels[-1] if wheels else build.whole.name or "unnamed")


def _counts(log: Reading) -> str:
    return f"{count(len(log.errors), 'error')}, {count(len(log.warnings), 'warning')}"
