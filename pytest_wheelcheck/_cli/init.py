"""wheelcheck init"""

from __future__ import annotations

import argparse
import posixpath
import re
import textwrap
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .._analysis import top_level
from .._analysis.compare import file_roles
from .._api.wheel import Wheel, wheel_of
from .._checks.matchers.metadata import script_files
from .._engine.gate import Gate
from .._engine.ignores import plan_acceptance, secret_paths
from .._engine.subject import Subject
from .._errors import WheelcheckError
from .._finding import Finding
from .._mending.edits import Create, Edit
from .._mending.writing import apply_edits
from .._report.repeats import by_cause
from .._report.text import describe
from .._secrets import without_secrets
from .._text import listing, printable
from .._wheel.layout import is_extension, module_name
from .._wheel.licences import is_licence_name
from .._wheel.metadata import extras_of
from .._wheel.wheelfile import WheelFile
from .accept import shown
from .common import add_config_argument, say, start
from .status import CLEAN

_WIDTH = 88
_MOST_DATA_CALLS = 12


class _Call(NamedTuple):
    matcher: str
    arguments: Sequence[str] = ()

    def holds_for(self, wheels: Sequence[Wheel]) -> bool:
        try:
            for wheel in wheels:
                getattr(wheel, self.matcher)(*self.arguments)
        except (AssertionError, WheelcheckError):
            return False
        return True

    def code(self) -> str:
        parts = [*map(_literal, self.arguments)]
        line = f"    wheel.{self.matcher}({', '.join(parts)})"
        if len(line) <= _WIDTH:
            return line
        return "\n".join([f"    wheel.{self.matcher}(", *(f"        {part}," for part in parts), "    )"])


def _literal(text: str) -> str:
    """Whatever a wheel's names hold, they stay strings."""
    code = repr(text)
    return f'"{code[1:-1]}"' if '"' not in text and "'" not in text else code


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", metavar="SOURCE", help="default: the wheel that pytest would test")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("tests", "test_wheel_contents.py"),
        metavar="PATH",
        help="default: %(default)s",
    )
    add_config_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    path: Path = arguments.output
    if path.exists() or path.is_symlink():
        raise WheelcheckError(f"{path} exists, and init overwrites nothing; choose another name with --output")
    started = start(arguments, [arguments.source])
    subjects = started.subjects()
    gate = Gate(started)
    verdicts = gate.verdicts()
    plan = plan_acceptance(verdicts, gate.settings_files())
    secrets = secret_paths(finding for verdict in verdicts for finding in verdict.findings)
    tests = _tests(subjects, sorted({finding.rule for finding in plan.accepted}), secrets)
    edits: list[Edit] = [Create(str(path), tests), *plan.edits]
    apply_edits(Path(), edits)
    if plan.accepted:
        files = listing(str(shown(edit.place.file)) for edit in plan.edits)
        say(f"{files} now accepts these findings, so that they do not fail the tests; fix them:")
        _say_findings(plan.accepted)
    if plan.refused:
        say("errors, secrets and untracked files are not accepted, so `pytest --wheelcheck` will fail on these:")
        _say_findings(plan.refused)
    print(printable(without_secrets(f"wrote {path}; run it with: pytest {path}")))
    return CLEAN


def _say_findings(findings: Sequence[Finding]) -> None:
    for cause in by_cause(findings):
        for line in describe(cause, offers_entries=False):
            say(f"  {line}")


def _tests(subjects: Sequence[Subject], accepted: Sequence[str], secrets: Collection[str]) -> str:
    projects: dict[str, list[Subject]] = {}
    for subject in subjects:
        projects.setdefault(subject.wheel.name, []).append(subject)
    blocks = ['"""Checks on the wheel that users get, run by pytest-wheelcheck."""']
    for name, suggest in (("layout", _layout), ("data", partial(_data, secrets=secrets)), ("metadata", _metadata)):
        bodies = (_body(suggest, members, is_one_of_several=len(projects) > 1) for members in projects.values())
        if lines := [body for body in bodies if body]:
            blocks.append("\n".join([f"def test_{name}(wheel):", *lines]))
    comments = [f"    # The settings accept what {rule} finds today." for rule in accepted]
    blocks.append("\n".join(["def test_rules(wheel):", *comments, _Call("assert_valid").code()]))
    return "\n\n\n".join(blocks) + "\n"


def _body(
    suggest: Callable[[Subject], Iterator[_Call]], subjects: Sequence[Subject], *, is_one_of_several: bool
) -> str:
    """For one project: the calls that its first wheel suggests, and that hold for all its wheels."""
    wheels = [wheel_of(subject) for subject in subjects]
    code = "\n".join(call.code() for call in suggest(subjects[0]) if call.holds_for(wheels))
    if code and is_one_of_several:
        return f"    if wheel.name == {_literal(wheels[0].name)}:\n{textwrap.indent(code, '    ')}"
    return code


def _layout(subject: Subject) -> Iterator[_Call]:
    layout = subject.wheel.layout
    yield _Call("assert_top_level", sorted(name for name in layout.top_level if not top_level.is_generated(name)))
    subpackages = [name for path, name in layout.site.items() if path.count("/") == 2 and path.endswith("/__init__.py")]
    yield _Call("assert_contains", sorted(name for name in subpackages if not file_roles.is_test(name))[:40])
    yield _Call("assert_typed")
    extensions = {module_name(path) for path in layout.site if is_extension(path) and not file_roles.is_library(path)}
    yield _Call(
        "assert_extension", sorted(name for name in extensions if name and not top_level.is_generated(name))[:40]
    )


def _data(subject: Subject, secrets: Collection[str]) -> Iterator[_Call]:
    """A glob for each kind of data file in each folder directly below a package, and likewise below {data}."""
    groups: dict[str, list[str]] = {}
    for path in _data_files(subject.wheel, secrets):
        # The .data folder has one level more, for its schemes.
        depth = 3 if path.startswith("{data}/") else 2
        parts, suffix = path.split("/"), posixpath.splitext(path)[1]
        folder = "/".join([*parts[:depth], "**"] if len(parts) > depth else parts[:-1])
        is_plain = suffix and re.fullmatch(r"[\w./-]+", folder.removeprefix("{data}").removesuffix("/**") + suffix)
        groups.setdefault(f"{folder}/*{suffix}" if is_plain else path, []).append(path)
    largest = sorted(groups, key=lambda pattern: -len(groups[pattern]))[:_MOST_DATA_CALLS]
    for pattern in sorted(largest):
        arguments = groups[pattern] if len(groups[pattern]) == 1 else [pattern]
        call = _Call("assert_data", arguments)
        yield call if call.holds_for([wheel_of(subject)]) else _Call("assert_contains", arguments)


def _data_files(wheel: WheelFile, secrets: Collection[str]) -> Iterator[str]:
    """Scripts are left to assert_scripts. The licences of bundled code would crowd out the files that it loads."""
    strays = top_level.stray_folders(wheel)
    for name in sorted(wheel.archive.files.keys() - secrets):
        scheme, path = wheel.layout.destination(name)
        root, slash, rest = name.partition("/")
        is_code = name.endswith((".py", ".pyi", ".typed")) or is_extension(name) or file_roles.is_library(name)
        is_aside = file_roles.is_incidental(name) or is_licence_name(name)
        if scheme in ("data", "headers") or (scheme == "site" and path != name and not is_code):
            yield f"{{data}}/{rest}"
        elif name in wheel.layout.site and slash and root not in strays and not (is_code or is_aside):
            yield name


def _metadata(subject: Subject) -> Iterator[_Call]:
    wheel = subject.wheel
    yield _Call("assert_requires", sorted({each.name for each in wheel.metadata.requirements if not extras_of(each)}))
    yield _Call("assert_scripts", sorted({*(entry.name for entry in wheel.entry_points.scripts), *script_files(wheel)}))
    yield _Call("assert_licenses", sorted(wheel.licences, key=lambda name: (name.count("/"), name))[:10])
