"""wheelcheck check"""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from .._engine.release_run import ReleaseRun
from .._engine.selection import RUNNING
from .._engine.verdict import Verdict
from .._errors import BuildFailed
from .._finding import SEVERITIES
from .._report import text
from .._report.digest import has_failed
from .._report.formats import FOR_PROGRAMS
from .._report.terminal import width_of
from .common import NAMES, add_config_argument, given, start, use_colour
from .status import CLEAN, FOUND


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help="a wheel, a folder or glob of wheels, an sdist, a project folder, a URL, a requirement with a version, "
        "or installed:NAME (default: the wheel that pytest would test)",
    )
    add(
        "--previous",
        nargs="?",
        const=True,
        metavar="SOURCE",
        help="the release to compare with (without a SOURCE: the last published one)",
    )
    add("--source", type=Path, metavar="PATH", help="the project folder or sdist to compare with")
    add(
        "--log",
        metavar="PATH",
        help="the build log, or a folder of logs (default: WHEELCHECK_LOG, the log of `wheelcheck build`, or "
        "X.whl.log beside X.whl)",
    )
    for option, summary in (("--select", "run only these rules"), ("--ignore", "leave out these rules")):
        add(option, type=_names, action="extend", default=[], metavar="RULES", help=f"{summary}; repeatable")
    add("--profile", choices=["pypi"], help="also check for what the public index refuses")
    add(
        "--run", action="store_true", dest="runs_code", help="also install the wheel and import it, which runs its code"
    )
    add("--fail-on", choices=SEVERITIES, help="the lowest severity that fails (default: warning)")
    add(
        "--accept",
        action="store_true",
        help="add each failing warning to `accept` in the settings, remove the unused entries, and check again",
    )
    add("--rebuild", action="store_true", help="build in a new environment, and reuse no wheel")
    add("--format", choices=["text", *FOR_PROGRAMS], default="text")
    add("-v", "--verbose", action="store_true", help="show every step, every file and every skipped check")
    add_config_argument(parser)


def _names(value: str) -> list[str]:
    return [name.strip() for name in value.split(",")]


def run(arguments: argparse.Namespace) -> int:
    release_run = _release_run(arguments, rebuild=arguments.rebuild)
    verdicts = _verdicts(release_run, arguments)
    if arguments.accept:
        from .accept import accept  # This loads the TOML editor, which a plain check does not need.

        if accept(verdicts, release_run.settings_files()):
            verdicts = _verdicts(_release_run(arguments, rebuild=False), arguments)
    if arguments.format == "text":
        report = text.render(
            verdicts,
            use_colour(),
            width=width_of(sys.stdout),
            missing_inputs=NAMES.missing_inputs,
            is_verbose=arguments.verbose,
        )
        print(report)
    else:
        print(FOR_PROGRAMS[arguments.format](verdicts))
    return FOUND if has_failed(verdicts) else CLEAN


def _release_run(arguments: argparse.Namespace, *, rebuild: bool) -> ReleaseRun:
    # --select replaces the default choice of rules, which would turn off --profile and --run. So the rules of those
    # options are added to it.
    select = list(arguments.select)
    if select and arguments.profile:
        select.append("upload-*")
    if select and arguments.runs_code and set(select).isdisjoint(RUNNING):
        select += RUNNING
    started = start(
        arguments,
        arguments.sources,
        log=given(arguments.log, "--log"),
        options=_options(arguments),
        select=select,
        ignore=arguments.ignore,
        rebuild=rebuild,
    )
    return ReleaseRun(started)


def _verdicts(release_run: ReleaseRun, arguments: argparse.Namespace) -> list[Verdict]:
    """Run the checks. If a build fails, print the failure in any machine-readable format before raising it."""
    output_format = arguments.format
    try:
        # `--accept` removes the entries that no wheel needs. If a build failed, the entries for its wheel would look
        # unused, so a failure must stop the run.
        return release_run.verdicts(despite_failed_builds=not arguments.accept)
    except BuildFailed as failure:
        if output_format != "text":  # In text format, the error on stderr is all that is needed.
            verdict = release_run.verdict_of_failure(failure)
            print(FOR_PROGRAMS[output_format]([verdict]))
        raise


def _options(arguments: argparse.Namespace) -> dict[str, object]:
    """Return the settings that command-line options override.

    Paths are made absolute, because they are relative to the working folder and not to the settings file.
    """
    options = {name: getattr(arguments, name) for name in ("previous", "source", "profile", "fail_on")}
    if isinstance(arguments.previous, str) and os.path.lexists(arguments.previous):
        options["previous"] = str(Path(arguments.previous).absolute())
    if arguments.runs_code:
        options["run"] = True
    if arguments.source:
        options["source"] = str(arguments.source.absolute())
    return {name: value for name, value in options.items() if value is not None}
