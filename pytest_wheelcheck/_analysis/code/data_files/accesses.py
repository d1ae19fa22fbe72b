"""The record of one use that the code makes of a path. The search gives a list of these."""

from __future__ import annotations

from typing import NamedTuple

from .actions import Action
from .outline import Protection
from .shipped import pattern_of
from .values import OMITTED


class PathAccess(NamedTuple):
    """One thing that a line of code does with a path, such as reading it or testing that it exists.

    path: the path relative to site-packages. A control character such as `values.UNKNOWN` marks each unknown part.
    protection: whether a condition or an `except` lets the code do without the file.
    on_import: importing the module performs the action.
    is_passed_on: the line only passes the path, or its name, to another function that performs the action.
    """

    path: str
    action: Action
    module: str
    line: int
    protection: Protection = ""
    on_import: bool = False
    is_passed_on: bool = False

    @property
    def pattern(self) -> str:
        """The path with '*' for each unknown part."""
        return pattern_of(self.path)

    @property
    def is_read(self) -> bool:
        """Whether the code reads, lists or runs the path."""
        return self.action in (Action.READS, Action.LISTS, Action.RUNS)

    @property
    def stands_for_omitted_reads(self) -> bool:
        """Whether this is a placeholder for files that were not checked, since the code reads too many to follow."""
        return OMITTED in self.path and self.is_read
