"""A wheel against its source, another wheel, its last release or a snapshot."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from ..._analysis.compare import changes, parity, snapshot
from ..._analysis.compare.manifest import Ignores, Item, manifest_of
from ..._analysis.compare.source import SourceTree
from ..._api.wheel import StrPath, Wheel
from ..._engine import evidence
from ..._errors import WheelcheckError, hide_expected
from ..._text import count, failure, shortened
from ..backends import how_to_ship
from ..rules.layout import stray_folders
from .arguments import strings
from .stages import Stages

__tracebackhide__ = hide_expected

_MOST_LINES = 60
_IF_MEANT = "if that is meant, name them in ignore_files or ignore_metadata"


def ignores(files: Iterable[str], metadata: Iterable[str] = ()) -> Ignores:
    return Ignores(strings(files, "ignore_files"), strings(metadata, "ignore_metadata"))


def assert_matches_source(wheel: Wheel, source: StrPath | None, ignore_files: Iterable[str]) -> None:
    facts, ignored = wheel._facts, ignores(ignore_files).file
    tree = _source(wheel, source)
    missing = {
        path: there for path, there in parity.not_shipped(facts, tree).items() if not (ignored(path) or ignored(there))
    }
    extra = [name for name in parity.not_in_source(facts, tree) if not ignored(name)]
    details: list[str] = []
    stages = Stages(wheel)
    for folder, paths in list(changes.by_folder(missing, facts.layout.folders).items())[:20]:
        details += (f"not shipped: {line}" for line in changes.folder_lines({folder: paths}))
        fix = stages.fix(how_to_ship(facts.backend, paths[0], missing[paths[0]]))
        details += (f"  {line}" for line in (stages.explain(paths[0]) if stages.rows(paths[0]) else [fix]))
    if extra:
        details += shortened([f"not in {tree.label}: {name}" for name in extra])
        details.append("  fix: commit or delete them, and remove build/; name generated files in ignore_files")
    if details:
        raise failure(
            f"{wheel.filename}: differs from {tree.label} in {count(len(missing) + len(extra), 'file')}", details
        )


def _source(wheel: Wheel, given: StrPath | None) -> SourceTree:
    """By default: what the wheel was built from, or else the project that is being tested."""
    root = wheel._settings.root
    named = Path(given) if given is not None else evidence.configured_source(wheel)
    is_project = (root / "pyproject.toml").is_file() or (root / "setup.py").is_file()
    candidates = [named] if named else [root if is_project else None, wheel._origin.sdist]
    for path in filter(None, candidates):
        tree = evidence.source_of(wheel, path)
        if parity.is_comparable(wheel._facts, tree):
            return tree
    if named:
        raise WheelcheckError(f"none of the packages of {wheel.filename} is in {named}, so there is nothing to compare")
    raise WheelcheckError(f"the source of {wheel.filename} is not known; pass a project folder or an sdist")


def assert_same_as(wheel: Wheel, other: Wheel, ignore_files: Iterable[str], ignore_metadata: Iterable[str]) -> None:
    found = changes.changes(_other(wheel, other)._facts, wheel._facts, ignores(ignore_files, ignore_metadata))
    if lines := found.lines():
        there = f"{other.filename} ({other._origin.description or f'in {other.path.parent}'})"
        raise failure(
            f"{wheel.filename}: {count(len(lines), 'difference')} from {there}",
            ["'-' is only there, '+' only here", *shortened(lines, _MOST_LINES), _IF_MEANT],
        )


def assert_no_regressions(
    wheel: Wheel, previous: Wheel | None, ignore_files: Iterable[str], ignore_metadata: Iterable[str]
) -> None:
    ignored = ignores(ignore_files, ignore_metadata)
    old = evidence.previous_of(wheel) if previous is None else _other(wheel, previous)
    if old is None:
        raise WheelcheckError(f"{wheel.filename}: nothing to compare with; {evidence.first_release(wheel)}")
    facts = wheel._facts
    found = changes.changes(old._facts, facts, ignored)
    files = changes.lost_files(found, facts, stray_folders(old._facts))
    items = changes.lost_items(found.removed_items, manifest_of(facts).items)
    if files or items:
        lines = [*map(str, items), *changes.folder_lines(changes.by_folder(files, facts.layout.folders))]
        lost = " and ".join(count(len(some), noun) for some, noun in ((files, "file"), (items, "declaration")) if some)
        raise failure(
            f"{wheel.filename}: lost {lost} since {old.filename}", [*shortened(lines, _MOST_LINES), _IF_MEANT]
        )


def _other(wheel: Wheel, other: object) -> Wheel:
    if not isinstance(other, Wheel):
        raise WheelcheckError(f"expected a Wheel to compare with, not {other!r}; use Wheel(path) or fetch_wheel()")
    wheel._having("METADATA")
    other._having("METADATA")
    return other


def assert_matches_snapshot(
    wheel: Wheel, path: StrPath | None, ignore_files: Iterable[str], ignore_metadata: Iterable[str]
) -> None:
    settings, facts = wheel._settings, wheel._having("METADATA")
    ignored = ignores(ignore_files, ignore_metadata)
    file = settings.root / (path or Path(settings.snapshot_dir, f"{_safe(wheel.name)}.txt"))
    section, lines = snapshot.section_of(facts), snapshot.lines_of(ignored.apply(manifest_of(facts)))
    if settings.update_snapshots:
        snapshot.update(file, section, lines)
        return
    sections = snapshot.read(file)
    fix = "run pytest --wheelcheck-update, review the file and commit it"
    if sections is None or section not in sections:
        absent = f"there is no snapshot {file}" if sections is None else f"the snapshot {file} has no [{section}]"
        raise failure(f"{wheel.filename}: {absent}", [f"fix: {fix}"])
    # The snapshot may be older than the ignores, and so hold lines that they now cover.
    gone = {line for line in sections[section] - lines if not _is_ignored(line, ignored)}
    changed = [
        *(f"- {line}" for line in snapshot.in_order(gone)),
        *(f"+ {line}" for line in snapshot.in_order(lines - sections[section])),
    ]
    if changed:
        raise failure(
            f"{wheel.filename}: differs from [{section}] in {file} ('-' only there, '+' only in the wheel)",
            [*shortened(changed, _MOST_LINES), f"if that is meant, {fix}"],
        )


def _safe(name: str) -> str:
    """The name may come from METADATA, and must not steer the path."""
    return "".join(char if char.isalnum() else "-" for char in name)


def _is_ignored(line: str, ignored: Ignores) -> bool:
    kind, _, text = line.partition(" ")
    if kind == "file":
        return ignored.file(text)
    names = re.findall(r'^(?:\[\S*\] )?([\w.-]+)|extra == "([^"]*)"', text)
    return any(ignored.item(Item(kind, text, name or extra)) for name, extra in names)
