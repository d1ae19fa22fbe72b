"""What every format for people says of a run: the verdict, each finding once, the wheels, and what has changed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .._analysis.compare.changes import by_folder, folder_lines
from .._engine.verdict import Verdict
from .._finding import SEVERITIES, Finding
from .._text import count, human_size, listing, printable, redact, shortened
from .._wheel.pythons import python_tag
from .._wheel.tags import parse_platform

_MOST_CHANGES = 8
# What differs from wheel to wheel in the words of one fault: a tag, or an extension's suffix.
_OWN_WORDS = r"\b(?:cp|pp|py|cpython-|pypy)\d[\w.-]*|\babi3\.so|\.pyd\b"


class SharedFinding(NamedTuple):
    """`where` names the files that have it. It is empty if there is only one file, or the finding is about them all."""

    finding: Finding
    where: str


class Grid(NamedTuple):
    """The files of one release: platforms down, Pythons across. `files` are those that fit in no cell."""

    title: str
    head: list[str]
    rows: list[list[str]]
    files: list[str]


def has_failed(verdicts: Iterable[Verdict]) -> bool:
    return any(verdict.failing for verdict in verdicts)


def tally(findings: Iterable[Finding]) -> str:
    """'1 error, 2 warnings'."""
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(count(counts[level], level) for level in SEVERITIES if counts[level]) or "no findings"


def headline(verdicts: Sequence[Verdict]) -> str:
    """What was checked and what was found, to follow the word for the verdict."""
    found = tally(shared.finding for shared in shared_findings(verdicts))
    skipped = {name for verdict in verdicts for name in verdict.skipped}
    ran = {outcome.name for verdict in verdicts for outcome in verdict.outcomes if not outcome.not_checked}
    checks = f"({count(len(ran), 'check')} run, {len(skipped - ran)} skipped)"
    if len(verdicts) == 1:
        return printable(f"{verdicts[0].filename}: {found} {checks}")
    kinds = Counter(verdict.overview.kind for verdict in verdicts)
    files = " and ".join(count(kinds[kind], kind) for kind in ("wheel", "sdist") if kinds[kind])
    return printable(f"{listing(_by_release(verdicts), 3)}, {files}: {found} {checks}")


def shared_findings(verdicts: Sequence[Verdict]) -> list[SharedFinding]:
    """The gravest first. Within a level: those of the release, then the sdist's, then the wheels'."""
    groups: dict[object, tuple[Finding, list[Verdict]]] = {}
    for verdict in sorted(verdicts, key=lambda verdict: verdict.overview.kind):
        for outcome in verdict.outcomes:
            for finding in outcome.findings:
                words = re.sub(_OWN_WORDS, "", finding.message.partition("\n")[0])
                key: tuple[object, ...] = (finding.rule, finding.severity, words)
                while key in groups and verdict in groups[key][1]:  # one wheel's two findings stay two
                    key += ("again",)
                holders = groups.setdefault(key, (finding, []))[1]
                holders += [] if outcome.is_of_release else [verdict]
    ordered = sorted(groups.values(), key=lambda group: (SEVERITIES.index(group[0].severity), bool(group[1])))
    shared = (SharedFinding(finding, _where(holders, verdicts)) for finding, holders in ordered)
    return [each._replace(where="") if each.finding.message.startswith(f"{each.where} ") else each for each in shared]


def grids(verdicts: Sequence[Verdict]) -> Iterator[Grid]:
    """Nothing for a lone file with no earlier size to show."""
    if len(verdicts) == 1 and not verdicts[0].overview.previous:
        return
    for title, members in _by_release(verdicts).items():
        cells: dict[tuple[str, str], str] = {}
        files = []
        for verdict in members:
            place = _place(verdict)
            if place is None or place in cells or sum(map(bool, map(_place, members))) == 1:
                files.append(printable(f"{_label(verdict, short=False)}: {_cell(verdict)}"))
            else:
                cells[place] = _cell(verdict)
        pythons = sorted({python for _, python in cells}, key=_in_version_order)
        platforms = sorted({platform for platform, _ in cells})
        rows = [[platform, *(cells.get((platform, python), "-") for python in pythons)] for platform in platforms]
        yield Grid(printable(title), pythons, rows, files)


def changes_since(verdicts: Sequence[Verdict]) -> dict[str, list[str]]:
    """For each earlier version: what went from any of the wheels ('-'), and what came ('+')."""
    by_version: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        if previous := verdict.overview.previous:
            by_version.setdefault(f"{previous.name} {previous.version}", []).append(verdict)
    return {version: shortened(_change_lines(members), _MOST_CHANGES) for version, members in by_version.items()}


def remarks(verdicts: Sequence[Verdict]) -> list[str]:
    """How much the checks looked at."""
    if len(verdicts) == 1:
        return verdicts[0].remarks
    return [printable(f"{verdict.filename}: {remark}") for verdict in verdicts for remark in verdict.remarks]


def skip_lines(verdicts: Sequence[Verdict]) -> Iterator[str]:
    """What was not checked: one line for each reason, however many files share it."""
    names: dict[str, dict[str, None]] = {}
    holders: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        for outcome in verdict.outcomes:
            if reason := outcome.not_checked:
                names.setdefault(reason, {})[outcome.name] = None
                if not outcome.is_of_release and verdict not in holders.setdefault(reason, []):
                    holders[reason].append(verdict)
    for reason, checks in names.items():
        where = _where(holders.get(reason, []), verdicts)
        is_general = not where or where.startswith("all ")
        yield printable(redact(f"{listing(checks)}{'' if is_general else f' for {where}'} ({reason})"))


def _by_release(verdicts: Sequence[Verdict]) -> dict[str, list[Verdict]]:
    """The one with the most files first."""
    releases: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        releases.setdefault(f"{verdict.overview.name} {verdict.overview.version or ''}".strip(), []).append(verdict)
    return dict(sorted(releases.items(), key=lambda item: -len(item[1])))


def _where(holders: Sequence[Verdict], verdicts: Sequence[Verdict]) -> str:
    if len(verdicts) == 1 or not holders:
        return ""
    wheels = [verdict for verdict in verdicts if verdict.overview.kind == "wheel"]
    is_one_release = len(_by_release(verdicts)) == 1
    labels = [_label(verdict, short=is_one_release) for verdict in holders]
    if len(wheels) > 1 and all(wheel in holders for wheel in wheels):
        others = [label for label, verdict in zip(labels, holders, strict=True) if verdict not in wheels]
        return printable(" and ".join([f"all {len(wheels)} wheels", *others]))
    return printable(listing(labels, 4))


def _label(verdict: Verdict, *, short: bool) -> str:
    if verdict.overview.is_from_sdist:
        return f"{verdict.filename} (built from the sdist)"
    place = _place(verdict)
    return f"{place[1]}-{place[0]}" if short and place else verdict.filename


def _place(verdict: Verdict) -> tuple[str, str] | None:
    """Its platform and its Python, as cibuildwheel names them."""
    tags = verdict.overview.tags
    if not tags or verdict.overview.is_from_sdist:
        return None
    tag = max(tags, key=str)
    platform, python = parse_platform(tag.platform), python_tag(tag)
    name = f"{platform.canonical_system}_{platform.architecture}" if platform.floor else tag.platform
    suffix = f"-{tag.abi}" if python.is_stable_abi else "t" * python.is_free_threaded
    return printable(name), printable(tag.interpreter + suffix)


def _in_version_order(python: str) -> list[str]:
    return [part.zfill(6) if part.isdigit() else part for part in re.split(r"(\d+)", python)]


def _cell(verdict: Verdict) -> str:
    overview = verdict.overview
    text = human_size(overview.size)
    if overview.previous and overview.previous.size:
        text += f" ({round(100 * overview.size / overview.previous.size) - 100:+}%)"
    own = verdict._replace(outcomes=tuple(outcome for outcome in verdict.outcomes if not outcome.is_of_release))
    return f"FAILED {text}" if own.failing else text


def _change_lines(verdicts: Sequence[Verdict]) -> list[str]:
    changes = [verdict.overview.previous.changes for verdict in verdicts if verdict.overview.previous]
    lines: list[str] = []
    for sign, items, files in (
        ("-", [each.removed_items for each in changes], [each.removed for each in changes]),
        ("+", [each.added_items for each in changes], [each.added for each in changes]),
    ):
        lines += dict.fromkeys(f"{sign} {item}" for some in items for item in some)
        paths = {path for some in files for path in some}
        tops = {path.partition("/")[0] for path in paths}
        lines += [f"{sign} {line}" for line in folder_lines(by_folder(paths, tops))]
    return [printable(redact(line)) for line in lines] or ["the same files and metadata"]
