"""wheelcheck show"""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from .._analysis.binaries.footprint import footprint_of
from .._engine.releases import describe_previous
from .._engine.verdict import Overview
from .._engine.wheel_under_test import WheelUnderTest
from .._errors import WheelcheckError
from .._report.binaries import cells_of
from .._text import count, human_size, printable, redact
from .._wheel.binaries import Binary
from .._wheel.layout import parents
from .._wheel.wheelfile import WheelFile
from .common import add_config_argument, start
from .status import CLEAN


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", metavar="SOURCE", help="default: the wheel that pytest would test")
    parser.add_argument("--depth", type=int, metavar="N", help="show the tree only this many levels deep")
    parser.add_argument(
        "--previous",
        nargs="?",
        const=True,
        metavar="SOURCE",
        help="show how the floor and the libraries have changed since this release (default: the last published one)",
    )
    add_config_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    pages = []
    for under_test in start(arguments, [arguments.source]).own_wheels():
        lines = _page(under_test.wheel, _previous(under_test, arguments.previous), arguments.depth)
        pages.append("\n".join(printable(redact(line)) for line in lines))
    print(*pages, sep="\n\n")
    return CLEAN


def _previous(under_test: WheelUnderTest, option: str | bool | None) -> WheelFile | None:
    """Return the wheel that --previous asks for. The option is True if it was given without a SOURCE."""
    if option is None:
        return None
    if isinstance(option, str):
        return under_test.previous.from_source(option, Path.cwd())
    if previous := under_test.previous.last_published():
        return previous
    raise WheelcheckError(f"nothing to compare {under_test.wheel.filename} with; {under_test.previous.why_none}")


def _page(wheel: WheelFile, previous: WheelFile | None, depth: int | None) -> Iterator[str]:
    """Yield the lines that `wheelcheck show` prints for one wheel. `depth` limits the depth of the file tree."""
    sizes = {name: info.file_size for name, info in wheel.archive.files.items()}
    unpacked = human_size(sum(sizes.values()))
    packed = human_size(wheel.path.stat().st_size)
    yield f"{wheel.filename}: {count(len(sizes), 'file')}, {packed} ({unpacked} unpacked)"
    platform_heading = f"platform, since {previous.version}" if previous else "platform"
    sections = {
        "tags": sorted(str(tag) for tag in wheel.tags),
        "requires python": wheel.metadata.get_all("Requires-Python"),
        "requires": wheel.metadata.get_all("Requires-Dist"),
        "entry points": [f"[{entry.group}] {entry.name} = {entry.value}" for entry in wheel.entry_points],
        platform_heading: _platform_lines(wheel, previous),
        "binaries": [_describe_binary(binary) for binary in wheel.binaries],
    }
    for heading, lines in sections.items():
        if lines:
            yield f"{heading}:"
            for line in lines:
                yield f"  {line}"
    yield "files:"
    yield from _tree(sizes, depth)


def _platform_lines(wheel: WheelFile, previous: WheelFile | None) -> list[str]:
    """Return the wheel's platform requirements as "heading: values" lines, without shortening any list."""
    overview = Overview(tags=wheel.tags, footprint=footprint_of(wheel))
    if previous:
        overview = overview._replace(previous=describe_previous(previous, wheel, with_binaries=True))
    lines = []
    for heading, entries in cells_of([overview]).items():
        if entries:
            text = ", ".join(str(entry) for entry in entries)
            lines.append(f"{heading}: {text}")
    return lines


def _describe_binary(binary: Binary) -> str:
    parts = [" ".join([binary.format, *binary.architectures])]
    for system, floor in (("glibc", binary.min_glibc), ("macOS", binary.min_macos)):
        if floor:
            parts.append(f"{system} {'.'.join(map(str, floor))}+")
    if binary.has_debug_symbols:
        parts.append("debug symbols")
    if binary.needed:
        parts.append(f"needs {', '.join(binary.needed)}")
    if binary.damage:
        parts.append(f"damaged: {binary.damage}")
    return f"{binary.path}: {'; '.join(parts)}"


def _tree(sizes: dict[str, int], depth: int | None) -> Iterator[str]:
    """Yield an indented line for each folder and file, with its size. A folder's size is that of all that it holds."""
    totals = Counter(sizes)
    for name, size in sizes.items():
        for folder in parents(name):
            totals[f"{folder}/"] += size
    for name in sorted(totals, key=lambda name: name.split("/")):
        *above, base = name.removesuffix("/").split("/")
        if depth is None or len(above) < depth:
            indent = "  " * len(above)
            slash = "/" if name.endswith("/") else ""
            yield f"{human_size(totals[name]):>11}  {indent}{base}{slash}"
