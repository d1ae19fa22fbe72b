"""wheelcheck show"""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator

from .._analysis.binaries.footprint import Footprint, footprint_of
from .._analysis.compare.floors import floors_of
from .._text import count, human_size, printable, redact
from .._wheel.binaries import Binary
from .._wheel.layout import parents
from .._wheel.wheelfile import WheelFile
from .common import add_config_argument, start
from .status import CLEAN


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", metavar="SOURCE", help="default: the wheel that pytest would test")
    parser.add_argument("--depth", type=int, metavar="N", help="show the tree only this many levels deep")
    add_config_argument(parser)


def run(arguments: argparse.Namespace) -> int:
    wheels = [subject.wheel for subject in start(arguments, [arguments.source]).subjects()]
    pages = ["\n".join(printable(redact(line)) for line in _page(wheel, arguments.depth)) for wheel in wheels]
    print(*pages, sep="\n\n")
    return CLEAN


def _page(wheel: WheelFile, depth: int | None) -> Iterator[str]:
    sizes = {name: info.file_size for name, info in wheel.archive.files.items()}
    unpacked = human_size(sum(sizes.values()))
    packed = human_size(wheel.path.stat().st_size)
    yield f"{wheel.filename}: {count(len(sizes), 'file')}, {packed} ({unpacked} unpacked)"
    sections = {
        "tags": sorted(map(str, wheel.tags)),
        "requires python": wheel.metadata.get_all("Requires-Python"),
        "requires": wheel.metadata.get_all("Requires-Dist"),
        "entry points": [f"[{entry.group}] {entry.name} = {entry.value}" for entry in wheel.entry_points],
        "oldest systems": [f"{floor} on {floor.platform}" for floor in sorted(floors_of(wheel.tags).values())],
        "libraries": _libraries(footprint_of(wheel)),
        "binaries": [_binary(binary) for binary in wheel.binaries],
    }
    for heading, lines in sections.items():
        if lines:
            yield f"{heading}:"
            yield from (f"  {line}" for line in lines)
    yield "files:"
    yield from _tree(sizes, depth)


def _libraries(footprint: Footprint) -> list[str]:
    return [f"{kind}: {', '.join(names)}" for kind, names in footprint._asdict().items() if names]


def _binary(binary: Binary) -> str:
    floors = (("glibc", binary.min_glibc), ("macOS", binary.min_macos))
    parts = [
        " ".join([binary.format, *binary.architectures]),
        *(f"{system} {'.'.join(map(str, floor))}+" for system, floor in floors if floor),
        "debug symbols" if binary.has_debug_symbols else "",
        f"needs {', '.join(binary.needed)}" if binary.needed else "",
        f"damaged: {binary.damage}" if binary.damage else "",
    ]
    return f"{binary.path}: {'; '.join(filter(None, parts))}"


def _tree(sizes: dict[str, int], depth: int | None) -> Iterator[str]:
    totals = Counter(sizes)
    for name, size in sizes.items():
        for folder in parents(name):
            totals[f"{folder}/"] += size
    for name in sorted(totals, key=lambda name: name.split("/")):
        *above, base = name.removesuffix("/").split("/")
        if depth is None or len(above) < depth:
            yield f"{human_size(totals[name]):>11}  {'  ' * len(above)}{base}{'/' * name.endswith('/')}"
