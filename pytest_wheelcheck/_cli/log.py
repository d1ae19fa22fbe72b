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
    settings = settings_for(arguments).log
    names: list[str] = []
    for word in arguments.paths:
        names += _expanded(word)
    names = list(dict.fromkeys(names))
    is_one_file = len(arguments.paths) == 1 and names == arguments.paths
    # This is a generator, so that each log is read only when its turn comes.
    logs = ((name, _opened(name, settings.warning_patterns, settings.error_patterns)) for name in names)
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
        print(*_summary(log, _shown_name(name)), sep="\n")
        outcomes.append(log.outcome)
    return outcomes


def _print_joint_report(logs: Iterable[tuple[str, Reading]]) -> list[Outcome]:
    """Print one JSON report for several logs.

    It has the same keys as the report on one log, so that a script need not count the files. It adds the key `logs`.
    """
    facts_by_log = []
    builds = []
    reports = []
    for name, log in logs:
        facts_by_log.append(log.whole)
        builds += [_build_as_dict(build.whole) for build in log.builds()]
        reports.append({"path": name, **_log_as_dict(log)})
    outcomes = [facts.outcome for facts in facts_by_log]
    joint = merged(facts_by_log)
    if set(outcomes) == {"succeeded"}:
        joint.outcome = "succeeded"
    report = {"schema": SCHEMA, **_build_as_dict(joint), "builds": builds, "logs": reports}
    print(inert(json.dumps(report)))
    return outcomes


def _as_json(log: Reading) -> str:
    if not log.is_one_build:
        return json.dumps({"schema": SCHEMA, **_log_as_dict(log)})
    # With one build, the same data appear at the top level and in `builds`. They can be many megabytes, so they are
    # encoded once and the text is inserted twice.
    build = json.dumps(_build_as_dict(log.whole))
    without_braces = build[1:-1]
    return f'{{"schema": {SCHEMA}, {without_braces}, "builds": [{build}]}}'


def _log_as_dict(log: Reading) -> dict[str, object]:
    facts = _build_as_dict(log.whole)
    builds = []
    for build in log.builds():
        is_the_whole_log = build is log
        builds.append(facts if is_the_whole_log else _build_as_dict(build.whole))
    return {**facts, "builds": builds}


def _build_as_dict(whole: LoggedBuild) -> dict[str, object]:
    scrub = Scrubber()  # Each line is masked already, but a message can join the halves of a wrapped secret.
    return {
        "outcome": whole.outcome,
        "cause": _diagnostic_as_dict(whole.cause, scrub) if whole.cause else None,
        "wheels": list(whole.wheels),
        "added": None if whole.added is None else list(whole.added),
        "found": whole.found,
        "not_found": list(whole.not_found),
        "compilers": whole.compilers,
        "steps": list(whole.steps),
        "warnings": [_diagnostic_as_dict(warning, scrub) for warning in whole.warnings.listed()],
        "errors": [_diagnostic_as_dict(error, scrub) for error in whole.errors.listed()],
    }


def _diagnostic_as_dict(diagnostic: Diagnostic, scrub: Scrubber) -> dict[str, object]:
    return {
        "message": scrub(diagnostic.message),
        "tool": diagnostic.tool,
        "file": diagnostic.file and scrub(diagnostic.file),
        "line": diagnostic.line,
        "code": diagnostic.code,
        "log_line": diagnostic.log_line,
        "count": diagnostic.count,
    }


def _summary(log: Reading, name: str) -> Iterator[str]:
    """Yield a log's summary. Text from the log never starts a line, since a CI runner may take that for a command."""
    label = "outcome unknown" if log.outcome == "unknown" else log.outcome
    outcome = paint(label, _STYLES[log.outcome], use_colour())
    yield f"{safe(name)}: {outcome}, {_counts(log)}"
    if log.outcome == "failed":
        yield from explain_failure(log)
    elif reason := log.why_incomplete():
        yield f"note: {reason}"
    yield from _diagnostic_lines(log)
    yield from _fact_lines(log)


def _diagnostic_lines(log: Reading) -> Iterator[str]:
    """Yield the errors and the warnings, except for the cause of a failure, which the summary has already shown."""
    cause = log.cause
    already_shown = {cause, *repeats_of(cause, log.errors)} if cause else set()
    errors = [error for error in log.errors if error not in already_shown]
    errors_heading = "other errors" if cause else "errors"
    for heading, diagnostics in ((errors_heading, errors), ("warnings", log.warnings)):
        if diagnostics:
            yield f"{heading}:"
            for line in described_all(diagnostics, 50):
                yield f"  {line}"


def _fact_lines(log: Reading) -> Iterator[str]:
    """Yield the lines on wheels, files, compilers and packages. If there are several builds, add a line for each."""
    whole = log.whole
    builds = log.builds()
    rows = {
        "wheels": [] if _titles_name_every_wheel(builds) else list(whole.wheels),
        "added": [count(len(whole.added), "file")] if whole.added else [],
        "compilers": [f"{language}: {compiler}" for language, compiler in whole.compilers.items()],
        "found": [f"{package} {version or ''}".strip() for package, version in whole.found.items()],
        "not found": list(whole.not_found),
    }
    for label, items in rows.items():
        if items:
            safe_items = [safe(item) for item in items]
            yield f"{label}: {listing(safe_items, 40)}"
    if len(builds) > 1:
        yield "builds:"
        lines = [f"  - {_title(build)}: {build.outcome}, {_counts(build)}" for build in builds]
        yield from shortened(lines, 100)


def _titles_name_every_wheel(builds: Sequence[Reading]) -> bool:
    """Return whether the summary's line for each build already names every wheel, so that no list of wheels is needed.

    That is so if there are several builds and each made at most one wheel. A wheel and its repaired copy count as one.
    """
    if len(builds) <= 1:
        return False
    for build in builds:
        distinct_wheels = {identity(filename) for filename in build.whole.wheels}
        if len(distinct_wheels) > 1:
            return False
    return True


def _title(build: Reading) -> str:
    """Return the build's last wheel, which is the repaired one if there was a repair, or else the build's name."""
    wheels = list(build.whole.wheels)
    if wheels:
        return safe(wheels[-1])
    return safe(build.whole.name or "unnamed")


def _counts(log: Reading) -> str:
    return f"{count(len(log.errors), 'error')}, {count(len(log.warnings), 'warning')}"
