"""The top-level names that the files provide, against those that top_level.txt declares."""

from __future__ import annotations

import re

from .._wheel.layout import Layout
from .._wheel.wheelfile import WheelFile


def is_generated(name: str) -> bool:
    """Whether a compiler made up the name: mypyc's shared helper has a hash in it."""
    return name.endswith("__mypyc")


def with_code(layout: Layout) -> frozenset[str]:
    """The top-level names that hold a module, as opposed to data alone."""
    roots = {module.partition(".")[0] for module in layout.modules}
    return frozenset(name for name in layout.top_level & roots if not is_generated(name))


def against_txt(wheel: WheelFile) -> tuple[frozenset[str], frozenset[str]]:
    """The names with code that top_level.txt leaves out, and the names in it that the wheel does not have."""
    if wheel.top_level_txt is None:
        return frozenset(), frozenset()
    layout = wheel.layout
    # Packages declared as 'a/b' are written so, and still import.
    declared = frozenset(re.split(r"[/\\.]", name)[0] for name in wheel.top_level_txt) - {""}
    present = {path.partition("/")[0].partition(".")[0] for path in layout.site}
    return with_code(layout) - declared, declared - present
