"""The summary that the text, Markdown and GitHub reports share: the result, and changes since the last release."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from .._analysis.compare.manifest import Item
from .._engine.verdict import Verdict
from .._finding import SEVERITIES
from .._text import count, listing, printable, redact, shortened
from .causes import Cause
from .excused import count_of_excused
from .grid import by_release, without_by_products
from .sharing import shared_findings

if TYPE_CHECKING:
    from .._analysis.compare.changes import Changes

NO_CHANGES = "no files or metadata were added or removed"
_MOST_CHANGES = 8


def has_failed(verdicts: Iterable[Verdict]) -> bool:
    return any(verdict.failing for verdict in verdicts)


def tally(causes: Iterable[Cause]) -> str:
    """Count the causes by severity, as in '1 error, 2 warnings'."""
    counts = Counter(cause.severity for cause in causes)
    phrases = []
    for severity in SEVERITIES:
        if counts[severity]:
            phrases.append(count(counts[severity], severity))
    return ", ".join(phrases) or "no findings"


def headline(verdicts: Sequence[Verdict]) -> str:
    """Return the text that follows PASSED or FAILED: what was checked, and what was found."""
    findings = tally(shared.cause for shared in shared_findings(verdicts))
    return printable(f"{_what_was_checked(verdicts)}: {findings} ({_count_of_checks(verdicts)})")


def changes_since(verdicts: Sequence[Verdict]) -> dict[str, list[str]]:
    """Return, for each earlier version, lines for what was removed from any wheel ('-') and what was added ('+')."""
    return {version: _change_lines(changes) for version, changes in _changes_by_version(verdicts).items()}


def counts_of_changes(verdicts: Sequence[Verdict]) -> list[str]:
    """Return, for each earlier version, a phrase that counts the added and removed files and items of metadata."""
    phrases = []
    for version, changes_of_wheels in _changes_by_version(verdicts).items():
        added: set[str] = set()
        removed: set[str] = set()
        for changes in changes_of_wheels:
            added.update(changes.added, map(str, changes.added_items))
            removed.update(changes.removed, map(str, changes.removed_items))
        phrases.append(printable(f"since {version}: {len(added):,} added, {len(removed):,} removed"))
    return phrases


def _changes_by_version(verdicts: Sequence[Verdict]) -> dict[str, list[Changes]]:
    by_version: dict[str, list[Changes]] = {}
    for verdict in verdicts:
        if previous := verdict.overview.previous:
            by_version.setdefault(f"{previous.name} {previous.version}", []).append(previous.changes)
    return by_version


def remarks(verdicts: Sequence[Verdict]) -> list[str]:
    """Return the lines in which checks say how much they looked at, such as the number of imported modules."""
    if len(without_by_products(verdicts)) == 1:
        return verdicts[0].remarks
    lines = []
    for verdict in verdicts:
        for remark in verdict.remarks:
            lines.append(printable(f"{verdict.filename}: {remark}"))
    return lines


def _what_was_checked(verdicts: Sequence[Verdict]) -> str:
    if len(verdicts) == 1:
        return verdicts[0].filename
    if len(without_by_products(verdicts)) == 1:
        return f"{verdicts[0].filename} and its sdist"
    kinds = Counter(verdict.overview.kind for verdict in verdicts)
    file_counts = []
    for kind in ("wheel", "sdist"):
        if kinds[kind]:
            file_counts.append(count(kinds[kind], kind))
    releases = listing(by_release(verdicts), 3)
    return f"{releases}, {' and '.join(file_counts)}"


def _count_of_checks(verdicts: Sequence[Verdict]) -> str:
    """Return text such as '40 checks run, 3 skipped, 2 accepted'.

    A check counts as skipped only if it ran on none of the files.
    """
    ran: set[str] = set()
    skipped: set[str] = set()
    excused = []
    for verdict in verdicts:
        for outcome in verdict.outcomes:
            if not outcome.not_checked:
                ran.add(outcome.name)
        skipped.update(verdict.skipped)
        excused += verdict.excused
    counts = [f"{count(len(ran), 'check')} run", f"{len(skipped - ran)} skipped", *count_of_excused(excused)]
    return ", ".join(counts)


def _change_lines(changes_of_wheels: Sequence[Changes]) -> list[str]:
    """Return the removals and then the additions of several wheels, merged into one short diff."""
    removed_items: list[Item] = []
    added_items: list[Item] = []
    removed_paths: set[str] = set()
    added_paths: set[str] = set()
    for changes in changes_of_wheels:
        removed_items += changes.removed_items
        added_items += changes.added_items
        removed_paths.update(changes.removed)
        added_paths.update(changes.added)
    # Removals and additions are truncated separately, so that many removals do not hide the additions.
    lines = [*_diff_lines("-", removed_items, removed_paths), *_diff_lines("+", added_items, added_paths)]
    return lines or [NO_CHANGES]


def _diff_lines(sign: str, items: Iterable[Item], paths: set[str]) -> list[str]:
    """Return a few lines that start with the sign: first the items of metadata, and then the files by folder."""
    from .._analysis.compare.changes import by_folder, folder_lines

    lines = list(dict.fromkeys(str(item) for item in items))
    top_folders = {path.partition("/")[0] for path in paths}
    lines += folder_lines(by_folder(paths, top_folders))
    return [printable(redact(f"{sign} {line}")) for line in shortened(lines, _MOST_CHANGES)]
