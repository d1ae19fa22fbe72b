"""Writing patterns as the commands of MANIFEST.in."""

from __future__ import annotations

import glob
import re
from collections.abc import Iterable
from typing import Literal

from ..cover import Pattern
from ..edits import AddCommands

_Verb = Literal["include", "exclude"]


def manifest_edit(verb: _Verb, patterns: Iterable[Pattern]) -> AddCommands:
    """Return the edit of MANIFEST.in that includes or excludes the files that the patterns match."""
    return AddCommands([_command(verb, pattern) for pattern in patterns])


def _command(verb: _Verb, pattern: Pattern) -> str:
    """Return the line of MANIFEST.in for a pattern: "recursive-include data *.json" for data/**/*.json."""
    folder = _escaped(pattern.folder)
    if pattern.is_whole_folder:
        return f"graft {folder}" if verb == "include" else f"prune {folder}"
    if not pattern.is_deep:
        return f"{verb} {pattern.as_glob(_escaped)}"
    if folder:
        return f"recursive-{verb} {folder} {pattern.base(_escaped)}"
    return f"global-{verb} {pattern.base(_escaped)}"


def _escaped(text: str) -> str:
    """Escape a path for MANIFEST.in. That file has no quoting, so white space and `#` become the wildcard `?`."""
    return re.sub(r"[\s#]", "?", glob.escape(text))
