"""wheelcheck check --accept"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from .._edits.edits import Add, Prune
from .._edits.writing import apply_edits
from .._engine.accepting import edits_to_remove_unused, plan_acceptance
from .._engine.verdict import Verdict
from .._text import shortened, spelt
from .common import say


def accept(verdicts: Sequence[Verdict], settings_files: Sequence[Path]) -> bool:
    """Update the setting `accept` to match the verdicts, and return whether a file was changed."""
    plan = plan_acceptance(verdicts, settings_files)
    edits: list[Add | Prune] = [*plan.edits, *edits_to_remove_unused(verdicts, settings_files)]
    apply_edits(Path(), edits)
    lines = []
    for edit in edits:
        file = shown(edit.setting.file)
        for entry in edit.entries:
            if isinstance(edit, Add):
                lines.append(f"accepted {spelt(entry)} in {file}")
            else:
                lines.append(f"removed the unused {spelt(entry)} from {file}")
    for line in shortened(lines):
        say(line)
    if plan.refused:
        say("--accept takes no error, secret or untracked file; fix those, or write their entries by hand")
    return bool(edits)


def shown(file: str) -> Path:
    """Return the path relative to the working folder if it lies there, and otherwise as it is."""
    path = Path(file)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
