"""Reading shipped Python code without running it."""

from __future__ import annotations

from typing import NamedTuple


class Sketch(NamedTuple):
    size: int


def sketch(source: bytes) -> Sketch:
    return Sketch(len(source))
