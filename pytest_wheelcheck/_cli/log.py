"""wheelcheck log"""

from __future__ import annotations

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .._api.buildlog import BuildLog
from .._errors import WheelcheckError
from .._log.explain import described_all, explain_failure, safe
from .._log.facts import Diagnostic
from .._report.json import SCHEMA, inert
from .._report.text import paint
from .._text import count, listing, redact, shortened
from . import CLEAN, FOUND
from .common import add_config_argument, settings_for, use_colour

_STYLES = {"succeeded": "ok", "failed": "error", "unknown": "warning"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="the log, or - for standard input")
    parser.add_argument("--format", choices=["text", "json"], default="text")
    add_config_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.path != "-":
        return _summarise(Path(arguments.path), arguments.path, arguments)
    # The cause's context takes a second reading, and a log may be too large to hold.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "standard input")
        with path.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        return _summarise(path, path.name, arguments)


def _summarise(path: Path, name: str, arguments: argparse.Namespace) -> int:
    own = settings_for(arguments).log
    log = BuildLog.from_path(path, warning_patterns=own.warning_patterns, error_patterns=own.error_patterns)
    if log._reading.is_empty:
        raise WheelcheckError(f"{name}: the log is empty")
    if arguments.format == "json":
        sys.stdout.writelines(map(inert, _json(log)))
    else:
        print(*_text(log, name), sep="\n")
    return FOUND if log.outcome == "failed" else CLEAN


def _json(log: BuildLog) -> Iterator[str]:
    """In pieces, since a large log's report would not fit in the memory that reading it took."""
    yield f'{{"schema": {SCHEMA}, '
    yield from _json_members(log)
    yield ', "builds": ['
    for index, build in enumerate(log.builds):
        yield ",\n{" if index else "\n{"
        yield from _json_members(build)
        yield "}"
    yield "]}\n"


def _json_members(log: BuildLog) -> Iterator[str]:
    names = ("outcome", "cause", "wheels", "added", "found", "not_found", "compilers", "steps")
    yield json.dumps({name: getattr(log, name) for name in names}, default=_fields)[1:-1]
    for name, diagnostics in (("warnings", log.warnings), ("errors", log.errors)):
        yield f',\n"{name}": ['
        for start in range(0, len(diagnostics), 1000):
            yield ", " * bool(start) + json.dumps([*map(_fields, diagnostics[start : start + 1000])])[1:-1]
        yield "]"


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


def _text(log: BuildLog, name: str) -> Iterator[str]:
    """Foreign text comes after a label or a bullet, since CI systems obey lines that begin with their commands."""
    outcome = paint("outcome unknown" if log.outcome == "unknown" else log.outcome, _STYLES[log.outcome], use_colour())
    yield f"{safe(name)}: {outcome}, {count(len(log.errors), 'error')}, {count(len(log.warnings), 'warning')}"
    if log.outcome == "failed":
        yield from explain_failure(log._reading)
    elif reason := log._reading.blind_spot():
        yield f"note: {reason}"
    cause = log.cause
    others = [error for error in log.errors if error != cause]
    for heading, diagnostics in (("other errors" if cause else "errors", others), ("warnings", log.warnings)):
        if diagnostics:
            yield f"{heading}:"
            yield from (f"  {line}" for line in described_all(diagnostics, 50))
    rows = {
        "wheels": log.wheels,
        "added": [count(len(log.added), "file")] if log.added else [],
        "compilers": [f"{language}: {compiler}" for language, compiler in log.compilers.items()],
        "found": [f"{package} {version or ''}".strip() for package, version in log.found.items()],
        "not found": log.not_found,
    }
    yield from (f"{label}: {listing(map(safe, items), 40)}" for label, items in rows.items() if items)
    if len(log.builds) > 1:
        yield "builds:"
        yield from shortened([f"  - {_one_line(build)}" for build in log.builds], 100)


def _one_line(build: BuildLog) -> str:
    title = build.wheels[-1] if build.wheels else build._whole.name or "unnamed"
    return (
        f"{safe(title)}: {build.outcome}, {count(len(build.errors), 'error')}, {count(len(build.warnings), 'warning')}"
    )
