"""Adapts hints to a project that declares its metadata outside [project], as in [tool.poetry] or setup.cfg.

Most checks never see the source. They write each hint for [project], in one of the three forms below.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .._backends import Backend

# A hint names a field in one of these ways:
#   [project.scripts]
#   `dependencies` in [project]
#   `requires-python = ">=3.11"` in [project]
_FIELD = re.compile(r"\[project\.(?P<table>[\w-]+)\]|`(?P<key>[\w-]+)(?: = (?P<value>[^`]+))?` in \[project\]")


def adapt_hint(hint: str, backend: Backend | None) -> str:
    """Return the hint with each field of [project] replaced by the place where this project has it."""

    def replacement(match: re.Match[str]) -> str:
        place = backend.place_of(match["table"] or match["key"]) if backend else None
        if place is None:
            return match[0]
        if not place.key:
            return place.container
        if value := match["value"]:
            shown = value if place.has_quotes else value.strip('["]')
            return f"`{place.key} = {shown}` in {place.container}"
        return f"`{place.key}` in {place.container}"

    return _FIELD.sub(replacement, hint)
