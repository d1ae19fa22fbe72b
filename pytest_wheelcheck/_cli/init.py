"""wheelcheck init"""

from __future__ import annotations

import argparse
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .._analysis import top_level
from .._analysis.compare import kinds
from .._api.wheel import Wheel, wheel_of
from .._checks.matchers.metadata import script_files
from .._engine.judge import run_rules
from .._engine.selection import choose
from .._errors import WheelcheckError
from .._report.text import describe
from .._secrets import without_secrets
from .._text import printable
from .._wheel.layout import is_extension, module_name
from .._wheel.metadata import extras_of
from .._wheel.wheelfile import WheelFile
from .common import CLEAN, add_config_argument, say, start

_WIDTH = 88
_MOST_DATA_CALLS = 12


class _Call(NamedTuple):
    matcher: str
    arguments: Sequence[str] = ()
    ignore: Sequence[str] = ()

    def holds_for(self, wheels: Sequence[Wheel]) -> bool:
        try:
            for wheel in wheels:
                getattr(wheel, self.matcher)(*self.arguments, **({"ignore": self.ignore} if self.ignore else {}))
        except (AssertionError, WheelcheckError):
            return False
        return True

    def code(self) -> str:
        parts = [*map(_literal, self.arguments)]
        parts += [f"ignore=[{', '.join(map(_literal, self.ignore))}]"] if self.ignore else []
        line = f"    wheel.{self.matcher}({', '.join(parts)})"
        if len(line) > _WIDTH:
            line = "\n".join([f"    wheel.{self.matcher}(", *(f"        {part}," for part in parts), "    )"])
        return (
            f"    # Each ignored rule finds something today: see `wheelcheck check`.\n{line}" if self.ignore else line
        )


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
    subjects = start(arguments, [arguments.source]).subjects()
    wheels, first = [wheel_of(subject) for subject in subjects], subjects[0].wheel
    failing = [found for subject in subjects for found in run_rules(subject, choose(subject.settings)).failing]
    valid = _Call("assert_valid", ignore=sorted({finding.rule for finding in failing}))
    tests = {
        "layout": _layout(first),
        "data": _data(first, wheels[0]),
        "metadata": _metadata(first),
        "rules": [valid],
    }
    blocks = ['"""Checks on the wheel that users get, run by pytest-wheelcheck."""']
    for name, calls in tests.items():
        if lines := [call.code() for call in calls if call.holds_for(wheels)]:
            blocks.append("\n".join([f"def test_{name}(wheel):", *lines]))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as stream:
        try:
            stream.write(("\n\n\n".join(blocks) + "\n").encode())
            stream.flush()
        except OSError:
            path.unlink()  # or the next attempt would refuse to replace half a file
            raise
    if failing:
        say("so that the file passes, it ignores the rules behind these findings; mend them and remove the ignores:")
        for line in (line for finding in dict.fromkeys(failing) for line in describe(finding)):
            say(f"  {line}")
    print(printable(without_secrets(f"wrote {path}; run it with: pytest {path}")))
    return CLEAN


def _layout(wheel: WheelFile) -> Iterator[_Call]:
    layout = wheel.layout
    yield _Call("assert_top_level", sorted(name for name in layout.top_level if not top_level.is_generated(name)))
    subpackages = [name for path, name in layout.site.items() if path.count("/") == 2 and path.endswith("/__init__.py")]
    yield _Call("assert_contains", sorted(name for name in subpackages if not kinds.is_test(name))[:40])
    yield _Call("assert_typed")
    extensions = {module_name(path) for path in layout.site if is_extension(path) and not kinds.is_library(path)}
    yield _Call(
        "assert_extension", sorted(name for name in extensions if name and not top_level.is_generated(name))[:40]
    )


def _data(wheel: WheelFile, public: Wheel) -> Iterator[_Call]:
    """A glob for each kind of data file in each folder directly below a package."""
    strays = top_level.stray_folders(wheel)
    groups: dict[str, list[str]] = {}
    for path, name in sorted(wheel.layout.site.items()):
        parts, suffix = path.split("/"), posixpath.splitext(path)[1]
        is_code = suffix in (".py", ".pyi", ".typed") or is_extension(path) or kinds.is_library(path)
        if path == name and len(parts) > 1 and parts[0] not in strays and not (is_code or kinds.is_incidental(path)):
            folder = "/".join(parts[:2]) + "/**" if len(parts) > 2 else parts[0]
            plain = suffix and re.fullmatch(r"[\w./-]+", folder.removesuffix("/**") + suffix)
            groups.setdefault(f"{folder}/*{suffix}" if plain else name, []).append(name)
    largest = sorted(groups, key=lambda pattern: -len(groups[pattern]))[:_MOST_DATA_CALLS]
    for pattern in sorted(largest):
        arguments = groups[pattern] if len(groups[pattern]) == 1 else [pattern]
        call = _Call("assert_data", arguments)
        yield call if call.holds_for([public]) else _Call("assert_contains", arguments)


def _metadata(wheel: WheelFile) -> Iterator[_Call]:
    yield _Call("assert_requires", sorted({each.name for each in wheel.metadata.requirements if not extras_of(each)}))
    yield _Call("assert_scripts", sorted({*(entry.name for entry in wheel.entry_points.scripts), *script_files(wheel)}))
    yield _Call("assert_licenses", sorted(wheel.licences, key=lambda name: (name.count("/"), name))[:10])
