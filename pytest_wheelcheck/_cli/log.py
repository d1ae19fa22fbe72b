"""wheelcheck log"""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from .._errors import WheelcheckError
from .._globs import is_glob
from .._log.explain import described_all, explain_failure, repeats_of, safe
from .._log.facts import Diagnostic, LoggedBuild, Outcome, merged
from .._log.names import identity
from .._log.reading import Reading, log_of_stdin, open_log
from .._report.json import SCHEMA, inert
from .._report.text import paint
from .._secrets import Scrubber
from .._sources.forms import glob_files
from .._text import count, listing, shortened
from .common import add_config_argument, settings_for, use_colour
from .status import CLEAN, COULD_NOT_CHECK, FOUND

_STYLES = {"succeeded": "ok", "failed": "error", "unknown": "warning"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a log, a glob of logs, or - for standard input")
    parser.add_argument("--format", choices=["text", "json"], default="text")
    add_config_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    own = settings_for(arguments).log
    names: list[str] = []
    for word in arguments.paths:
        names += _expanded(word)
    names = list(dict.fromkeys(names))
    is_one_file = len(arguments.paths) == 1 and names == arguments.paths
    logs = ((name, _opened(name, own.warning_patterns, own.error_patterns)) for name in names)
    if arguments.format == "text":
        outcomes = _print_summaries(logs)
    elif is_one_file:
        [(_, log)] = logs
        print(inert(_as_json(log)))
        outcomes = [log.outcome]
    else:
        outcomes = _print_joint_report(logs)
    if "failed" in outcomes:
        return FOUND
    return COULD_NOT_CHECK if "unknown" in outcomes else CLEAN


def _expanded(word: str) -> list[str]:
    """Return the files that a glob matches, since Windows shells do not expand it. Any other word stays as it is."""
    if not is_glob(word) or Path(word).exists():
        return [word]
    if names := sorted(glob_files(word, Path())):
        return names
    raise WheelcheckError(f"no file matches {word}")


def _opened(name: str, warning_patterns: Iterable[str], error_patterns: Iterable[str]) -> Reading:
    if name == "-":
        log = log_of_stdin(sys.stdin.buffer, warning_patterns, error_patterns)
    else:
        log = open_log(Path(name), warning_patterns, error_patterns)
    if log.is_empty:
        raise WheelcheckError(f"{_shown_name(name)}: the log is empty")
    return log


def _shown_name(name: str) -> str:
    return "standard input" if name == "-" else name


def _print_summaries(logs: Iterable[tuple[str, Reading]]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for name, log in logs:
        if outcomes:
            print()
        print(*_text(log, _shown_name(name)), sep="\n")
        outcomes.append(log.outcome)
    return outcomes


def _print_joint_report(logs: Iterable[tuple[str, Reading]]) -> list[Outcome]:
    """Print one JSON report for several logs.

    It has the same keys as the report on one log, so that a script need not count the files. It adds the key `logs`.
    """
    wholes, builds, reports = [], [], []
    for name, log in logs:
        wholes.append(log.whole)
        builds += [_data(build.whole) for build in log.builds()]
        reports.append({"path": name, **_report(log)})
    outcomes = [whole.outcome for whole in wholes]
    joint = merged(wholes)
    if set(outcomes) == {"succeeded"}:
        joint.outcome = "succeeded"
    print(inert(json.dumps({"schema": SCHEMA, **_data(joint), "builds": builds, "logs": reports})))
    return outcomes


def _as_json(log: Reading) -> str:
    if not log.is_one_build:
        return json.dumps({"schema": SCHEMA, **_report(log)})
    # The log's facts are also those of its only build. They can run to many megabytes, so they are encoded once.
    build = json.dumps(_data(log.whole))
    return f'{{"schema": {SCHEMA}, {build[1:-1]}, "builds": [{build}]}}'


def _report(log: Reading) -> dict[str, object]:
    data = _data(log.whole)
    return {**data, "builds": [data if build is log else _data(build.whole) for build in log.builds()]}


def _data(whole: LoggedBuild) -> dict[str, object]:
    scrub = Scrubber()  # Each line is masked already, but a message can join the halves of a wrapped secret.
    return {
        "outcome": whole.outcome,
        "cause": _fields(whole.cause, scrub) if whole.cause else None,
        "wheels": list(whole.wheels),
        "added": None if whole.added is None else list(whole.added),
        "found": whole.found,
        "not_found": list(whole.not_found),
        "compilers": whole.compilers,
        "steps": list(whole.steps),
        "warnings": [_fields(warning, scrub) for warning in whole.warnings.listed()],
        "errors": [_fields(error, scrub) for error in whole.errors.listed()],
    }


def _fields(diagnostic: Diagnostic, scrub: Scrubber) -> dict[str, object]:
    return {
        "message": scrub(diagnostic.message),
        "tool": diagnostic.tool,
        "file": diagnostic.file and scrub(diagnostic.file),
        "line": diagnostic.line,
        "code": diagnostic.code,
        "log_line": diagnostic.log_line,
        "count": diagnostic.count,
    }


def _text(log: Reading, name: str) -> Iterator[str]:
    """Yield a log's summary. Text from the log never starts a line, since a CI runner may take that for a command."""
    outcome = paint("outcome unknown" if log.outcome == "unknown" else log.outcome, _STYLES[log.outcome], use_colour())
    yield f"{safe(name)}: {outcome}, {_counts(log)}"
    if log.outcome == "failed":
        yield from explain_failure(log)
    elif reason := log.why_incomplete():
        yield f"note: {reason}"
    cause = log.cause
    with_cause = {cause, *repeats_of(cause, log.errors)} if cause else set()
    others = [error for error in log.errors if error not in with_cause]
    for heading, diagnostics in (("other errors" if cause else "errors", others), ("warnings", log.warnings)):
        if diagnostics:
            yield f"{heading}:"
            yield from (f"  {line}" for line in described_all(diagnostics, 50))
    whole = log.whole
    builds = log.builds()
    rows = {
        "wheels": [] if _titles_name_every_wheel(builds) else list(whole.wheels),
        "added": [count(len(whole.added), "file")] if whole.added else [],
        "compilers": [f"{language}: {compiler}" for language, compiler in whole.compilers.items()],
        "found": [f"{package} {version or ''}".strip() for package, version in whole.found.items()],
        "not found": list(whole.not_found),
    }
    yield from (f"{label}: {listing(map(safe, items), 40)}" for label, items in rows.items() if items)
    if len(builds) > 1:
        yield "builds:"
        yield from shortened([f"  - {_title(build)}: {build.outcome}, {_counts(build)}" for build in builds], 100)


def _titles_name_every_wheel(builds: Sequence[Reading]) -> bool:
    """Whether the builds are listed, and none made more than one wheel, apart from renaming it in a repair."""
    return len(builds) > 1 and all(len(set(map(identity, build.whole.wheels))) <= 1 for build in builds)


def _title(build: Reading) -> str:
    """Return the build's last wheel, which is the repaired one if there was a repair, or else the build's name."""
    wheels = list(build.whole.wheels)
    return safe(wheels[-1] if wheels else build.whole.name or "unnamed")


def _counts(log: Reading) -> str:
    return f"{count(len(log.errors), 'error')}, {count(len(log.warnings), 'warning')}"
