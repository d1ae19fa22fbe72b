"""The rule on exceptions in the project's settings that are never used."""

from __future__ import annotations

from collections.abc import Iterator

from ..._text import shortened
from ..rule import Problem, SettingsEvidence, about_items, rule


@rule(
    "unused-exception",
    "note",
    summary="An entry of `accept` or `per-file-ignores` matched no finding on any file, though its rule ran.",
    cause="The problem was fixed, the accepted change was released, or the entry is misspelt. It could hide a later "
    "mistake.",
    fix="remove it; if it is for another platform's wheel, move it to an override",
    needs=(),
    subject="settings",
)
def unused_exception(evidence: SettingsEvidence) -> Iterator[Problem]:
    hint = "remove it, as `wheelcheck check --accept` does; if it is for another platform, move it to an override"
    yield from about_items(evidence.unused_accept, str, lambda entries: _unused("accept", entries, hint))
    yield from about_items(evidence.unused_per_file_ignores, str, lambda entries: _unused("per-file-ignores", entries))


def _unused(setting: str, entries: list[str], hint: str = "") -> Problem:
    if len(entries) == 1:
        return Problem(f"an entry of `{setting}` matched no finding: {entries[0]}", hint=hint)
    details = tuple(shortened(entries))
    return Problem(f"{len(entries):,} entries of `{setting}` matched no finding:", hint=hint, details=details)
