"""The formats that programs and CI systems read, by their names in `--format`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from .._engine.verdict import Verdict
from . import github, json, markdown

FOR_PROGRAMS: dict[str, Callable[[Sequence[Verdict]], str]] = {
    "json": json.render,
    "github": github.render,
    "markdown": markdown.render,
}
