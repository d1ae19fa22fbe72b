"""What every format for people says of a run in a few words: the verdict, and what has changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from .._analysis.compare.changes import Changes, by_folder, folder_lines
from .._engine.verdict import Verdict
from .._finding import SEVERITIES
from .._text import count, listing, printable, redact, shortened
from .excused import count_of_excused
from .grid import by_release, without_by_products
from .repeats import Cause
from .sharing import shared_findings

NO_CHANGES = "no files or metadata were added or removed"
_MOST_CHANGES = 8


def has_failed(verdicts: Iterable[Verdict]) -> bool:
    return any(verdict.failing for verdict in verdicts)


def tally(causes: Iterable[Cause]) -> str:
    """'1 error, 2 warnings'."""
    counts = Counter(cause.severity for cause in causes)
    return ", ".join(count(counts[level], level) for level in SEVERITIES if counts[level]) or "no findings"


def headline(verdicts: Sequence[Verdict]) -> str:
    """What was checked and what was found, to follow the word for the verdict."""
    found = tally(shared.cause for shared in shared_findings(verdicts))
    return printable(f"{_what_was_checked(verdicts)}: {found} ({_count_of_checks(verdicts)})")


def changes_since(verdicts: Sequence[Verdict]) -> dict[str, list[str]]:
    """For each earlier version: what was removed from any of the wheels ('-'), and what was added ('+')."""
    return {version: _change_lines(changes) for version, changes in _changes_by_version(verdicts).items()}


def counts_of_changes(verdicts: Sequence[Verdict]) -> list[str]:
    """For each earlier version, a phrase that counts the files and the items of metadata."""
    phrases = []
    for version, changes in _changes_by_version(verdicts).items():
        added = {str(each) for one in changes for each in (*one.added, *one.added_items)}
        removed = {str(each) for one in changes for each in (*one.removed, *one.removed_items)}
        phrases.append(printable(f"since {version}: {len(added):,} added, {len(removed):,} removed"))
    return phrases


def _changes_by_version(verdicts: Sequence[Verdict]) -> dict[str, list[Changes]]:
    by_version: dict[str, list[Changes]] = {}
    for verdict in verdicts:
        if previous := verdict.overview.previous:
            by_version.setdefault(f"{previous.name} {previous.version}", []).append(previous.changes)
    return by_version


def remarks(verdicts: Sequence[Verdict]) -> list[str]:
    """How much the checks looked at."""
    if len(without_by_products(verdicts)) == 1:
        return verdicts[0].remarks
    return [printable(f"{verdict.filename}: {remark}") for verdict in verdicts for remark in verdict.remarks]


def _what_was_checked(verdicts: Sequence[Verdict]) -> str:
    if len(verdicts) == 1:
        return verdicts[0].filename
    if len(without_by_products(verdicts)) == 1:
        return f"{verdicts[0].filename} and its sdist"
    kinds = Counter(verdict.overview.kind for verdict in verdicts)
    files = " and ".join(count(kinds[kind], kind) for kind in ("wheel", "sdist") if kinds[kind])
    return f"{listing(by_release(verdicts), 3)}, {files}"


def _count_of_checks(verdicts: Sequence[Verdict]) -> str:
    """A check counts as skipped only if it ran on no file."""
    ran = {outcome.name for verdict in verdicts for outcome in verdict.outcomes if not outcome.not_checked}
    skipped = {name for verdict in verdicts for name in verdict.skipped} - ran
    excused = count_of_excused(each for verdict in verdicts for each in verdict.excused)
    return ", ".join([f"{count(len(ran), 'check')} run", f"{len(skipped)} skipped", *excused])


def _change_lines(changes: Sequence[Changes]) -> list[str]:
    went = _united([each.removed_items for each in changes], [each.removed for each in changes])
    came = _united([each.added_items for each in changes], [each.added for each in changes])
    # Each side is shortened by itself, so that many losses do not hide what came.
    lines = [f"- {line}" for line in shortened(went, _MOST_CHANGES)]
    lines += [f"+ {line}" for line in shortened(came, _MOST_CHANGES)]
    return [printable(redact(line)) for line in lines] or [NO_CHANGES]


def _united(items: Iterable[Iterable[object]], files: Iterable[Iterable[str]]) -> list[str]:
    """Those of all the wheels, each once: the items of metadata, and then the files by folder."""
    lines = list(dict.fromkeys(str(item) for some in items for item in some))
    paths = {path for some in files for path in some}
    top_folders = {path.partition("/")[0] for path in paths}
    return [*lines, *folder_lines(by_folder(paths, top_folders))]
