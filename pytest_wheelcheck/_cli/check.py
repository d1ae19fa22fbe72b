"""wheelcheck check"""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path

from .._api.wheel import Wheel
from .._api.wheelset import WheelSet
from .._engine import expectations, rules
from .._engine.judge import Verdict
from .._engine.selection import expand
from .._errors import WheelcheckError
from .._finding import SEVERITIES, Finding, fails
from .._report import text
from .._settings import Settings
from .._wheel.archive import DamagedArchive
from . import CLEAN, FOUND
from .common import add_config_argument, get_wheels, settings_for, use_colour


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
    add("--log", type=Path, metavar="PATH", help="the build log (default: WHEELCHECK_LOG, or X.whl.log beside X.whl)")
    for option, summary in (("--select", "run only these rules"), ("--ignore", "leave out these rules")):
        add(option, type=_names, action="extend", default=[], metavar="RULES", help=f"{summary}; repeatable")
    add("--profile", choices=["pypi"], help="also check for what the public index refuses")
    add("--fail-on", choices=SEVERITIES, help="the least grave level that fails (default: warning)")
    add("--format", choices=["text", "json", "github", "markdown"], default="text")
    add_config_argument(parser)


def _names(value: str) -> list[str]:
    return [name.strip() for name in value.split(",")]


def run(arguments: argparse.Namespace) -> int:
    expand([*arguments.select, *arguments.ignore])  # a misspelt rule is refused before a long build
    log = arguments.log or (Path(name) if (name := os.environ.get("WHEELCHECK_LOG", "").strip()) else None)
    if log and not log.is_file():
        raise WheelcheckError(f"there is no log file {log}")
    wheels = get_wheels(arguments.sources, settings_for(arguments), log and log.absolute())
    verdicts, failed = [], False
    for wheel in wheels:
        wheel._settings = _with_options(wheel._settings, arguments)
        verdicts.append(_judge(wheel, wheels, arguments))
        failed |= any(fails(finding, wheel._settings.fail_on) for finding in verdicts[-1].findings)
    if arguments.format == "text":
        print(text.render(verdicts, use_colour()))
    else:
        print(import_module(f".._report.{arguments.format}", __package__).render(verdicts))
    return FOUND if failed else CLEAN


def _with_options(settings: Settings, arguments: argparse.Namespace) -> Settings:
    """Options win over settings and their overrides. Their paths are relative to the working folder."""
    previous = arguments.previous
    if isinstance(previous, str) and os.path.lexists(previous):
        previous = str(Path(previous).absolute())
    return replace(
        settings,
        previous=settings.previous if previous is None else previous,
        source=str(arguments.source.absolute()) if arguments.source else settings.source,
        profile=arguments.profile or settings.profile,
        fail_on=arguments.fail_on or settings.fail_on,
    )


def _judge(wheel: Wheel, wheels: Sequence[Wheel], arguments: argparse.Namespace) -> Verdict:
    select = [*arguments.select, "upload-*"] if arguments.select and arguments.profile else arguments.select
    verdict = rules.verdict(wheel, select, arguments.ignore, wheels)
    findings, skipped = [], dict(verdict.skipped)
    for name, expectation in () if select else _expectations(wheel, wheels, arguments.sources):
        rule = f"expect-{name}"
        if isinstance(expectation, str):
            skipped[rule] = expectation
            continue
        try:
            expectation()
        except DamagedArchive as error:
            skipped[rule] = error.reason
            if not any(finding.severity == "error" for finding in verdict.findings):
                raise
        except AssertionError as error:
            message = str(error).removeprefix(f"{wheel.filename}: ").replace("\n  ", "\n")
            findings.append(Finding(rule, "error", message, (), f"mend the wheel, or `{name}` in [tool.wheelcheck]"))
    return verdict._replace(findings=(*findings, *verdict.findings), skipped=skipped)


def _expectations(
    wheel: Wheel, wheels: Sequence[Wheel], sources: Sequence[str]
) -> Iterator[tuple[str, Callable[[], None] | str]]:
    """Each configured expectation, with its check or the reason for skipping it."""
    for name in expectations.configured(wheel._settings):
        if name == "imports":
            yield name, "it runs the wheel's code, which only `pytest --wheelcheck` does"
        else:
            yield name, partial(expectations.assert_expectation, wheel, name)
    if (targets := wheel._settings.covers) and wheel is wheels[0]:
        is_wheelhouse = any(Path(source).absolute() == wheel.path.parent for source in sources)
        if is_wheelhouse or len(wheels) > 1:
            yield "covers", partial(WheelSet(wheels).assert_covers, *targets)
        else:
            yield "covers", "it is about a whole release; give the folder of its wheels"
