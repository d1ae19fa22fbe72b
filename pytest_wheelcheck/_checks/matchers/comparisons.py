"""The matchers that compare a wheel with its source, another wheel, its previous release or a snapshot."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from ..._analysis.compare import changes, extensions, parity, snapshot
from ..._analysis.compare.manifest import Ignores, Item, manifest_of
from ..._analysis.compare.source import SourceTree
from ..._analysis.top_level import stray_folders
from ..._edits.wanted_change import SHIP
from ..._errors import hide_expected
from ..._settings import Settings
from ..._text import count, shortened
from ..._wheel.wheelfile import WheelFile
from ..hints import with_change_advice
from ..rule import Evidence, Problem, about
from ..untracked_problems import MOVE_OR_ADD, untracked_problems
from .arguments import require_file
from .stages import Stages

__tracebackhide__ = hide_expected

_MOST_LINES = 60
IF_MEANT = "if that is meant, name them in ignore_files or ignore_metadata"


def matches_source(evidence: Evidence, source: SourceTree, ignored: Ignores) -> Iterator[Problem]:
    """Compare file names with the source. Unlike the rule, it also reports files that the backend excludes."""
    wheel, stages = evidence.wheel, Stages(evidence)
    missing = _not_ignored(parity.not_shipped(wheel, source), ignored)
    for folder, paths in changes.by_folder(missing, wheel.layout.folders).items():
        [names] = changes.folder_lines({folder: paths})
        message = f"in {source.label} but not shipped: {names}"
        problem = Problem(message, tuple(paths), details=stages.rows(paths[0]), wanted_change=SHIP)
        yield with_change_advice(problem, evidence._replace(source=source))
    unbuilt = [path for path in extensions.unbuilt(wheel, source).declared if not ignored.file(path)]
    for problem in about(unbuilt, f"declared in {source.label} but not shipped", wanted_change=SHIP):
        yield with_change_advice(problem, evidence._replace(source=source))
    extra = [name for name in parity.not_in_source(wheel, source, evidence.origin.include) if not ignored.file(name)]
    for problem in untracked_problems(evidence, source, extra):
        yield problem._replace(hint=f"{problem.hint}; name generated files in ignore_files")


def equals_source(wheel: WheelFile, source: SourceTree, ignored: Ignores) -> Iterator[Problem]:
    """Compare names and contents with the source. Only the files that the user ignores are exempt."""
    wheel.require_intact()
    site = {path: name for path, name in wheel.layout.site.items() if not ignored.file(name)}
    expected = source.files_of(wheel) | parity.lost_packages(wheel, source)
    not_shipped = {path: source_path for path, source_path in expected.items() if path not in wheel.layout.site}
    missing = _not_ignored(not_shipped, ignored)
    for paths in changes.by_folder(missing, wheel.layout.folders).values():
        for problem in about(paths, f"in {source.label} but not shipped", wanted_change=SHIP):
            yield with_change_advice(problem, Evidence(wheel, source=source))
    extra = [name for path, name in site.items() if path not in expected]
    yield from about(extra, f"shipped but not in {source.label}", f"{MOVE_OR_ADD}; or name it in ignore_files")
    changed = []
    for path, name in site.items():
        if path in expected and not _has_digest(wheel, name, source.digest(expected[path])):
            changed.append(name)
    yield from about(changed, f"contents differ from {source.label}", "build again from this source")


def _not_ignored(source_paths: dict[str, str], ignored: Ignores) -> list[str]:
    """Return the installed paths of the files that the user does not ignore.

    `source_paths` maps each installed path to a path in the source. An ignore pattern may match either one.
    """
    paths = []
    for path, source_path in source_paths.items():
        if not (ignored.file(path) or ignored.file(source_path)):
            paths.append(path)
    return paths


def _has_digest(wheel: WheelFile, name: str, sha256: bytes | None) -> bool:
    # The scan hashes with the algorithm that RECORD names. That may not be sha256, so hash again on a mismatch.
    return sha256 == wheel.scanned[name].digest or sha256 == hashlib.sha256(wheel.archive.read(name)).digest()


def same_as(wheel: WheelFile, other: Evidence, ignored: Ignores) -> Iterator[Problem]:
    differences = changes.changes(require_file(other.wheel, "METADATA"), require_file(wheel, "METADATA"), ignored)
    if lines := differences.lines():
        where = other.origin.description or f"in {other.wheel.path.parent}"
        yield Problem(
            f"{count(len(lines), 'difference')} from {other.wheel.filename} ({where})",
            (*differences.removed.values(), *differences.added.values()),
            IF_MEANT,
            details=("'-' is only there, '+' only here", *shortened(lines, _MOST_LINES)),
        )


def no_regressions(wheel: WheelFile, previous: WheelFile, ignored: Ignores) -> Iterator[Problem]:
    differences = changes.changes(require_file(previous, "METADATA"), require_file(wheel, "METADATA"), ignored)
    files = changes.lost_files(differences, wheel, stray_folders(previous))
    items = changes.lost_items(differences.removed_items, manifest_of(wheel).items)
    if files or items:
        lines = [str(item) for item in items]
        lines += changes.folder_lines(changes.by_folder(files, wheel.layout.folders))
        amounts = []
        if files:
            amounts.append(count(len(files), "file"))
        if items:
            amounts.append(count(len(items), "declaration"))
        lost = " and ".join(amounts)
        details = tuple(shortened(lines, _MOST_LINES))
        yield Problem(f"lost {lost} since {previous.filename}", tuple(files), IF_MEANT, details=details)


def matches_snapshot(wheel: WheelFile, settings: Settings, path: Path | None, ignored: Ignores) -> Iterator[Problem]:
    """Compare the wheel with its section of the snapshot, or rewrite that section if the settings ask for an update."""
    folder = settings.snapshot_root or settings.root
    default_path = Path(settings.snapshot_dir, f"{_safe_file_name(wheel.name)}.txt")
    file = folder / (path or default_path)
    section = snapshot.section_of(wheel)
    manifest = manifest_of(require_file(wheel, "METADATA"))
    lines = snapshot.lines_of(ignored.apply(manifest))
    if settings.update_snapshots:
        snapshot.update(file, section, lines)
        return
    sections = snapshot.read(file)
    fix = "run pytest --wheelcheck-update, review the file and commit it"
    if sections is None:
        yield Problem(f"there is no snapshot {file}", hint=fix)
        return
    if section not in sections:
        yield Problem(f"the snapshot {file} has no [{section}]", hint=fix)
        return
    # The snapshot may have been written before the user added an ignore pattern, so it can still have lines that the
    # pattern matches. Those do not count as removed.
    removed = {line for line in sections[section] - lines if not _is_ignored(line, ignored)}
    added = lines - sections[section]
    changed = [f"- {line}" for line in snapshot.in_order(removed)]
    changed += [f"+ {line}" for line in snapshot.in_order(added)]
    if changed:
        yield Problem(
            f"differs from [{section}] in {file} ('-' only there, '+' only in the wheel)",
            hint=f"if that is meant, {fix}",
            details=tuple(shortened(changed, _MOST_LINES)),
        )


def _safe_file_name(name: str) -> str:
    """Make a project's name safe as a file name. It may come from METADATA, and could contain '../'."""
    return re.sub(r"[\W_]", "-", name)


def _is_ignored(line: str, ignored: Ignores) -> bool:
    """Return whether the ignores cover a snapshot line, by its path, its name or the extra in its marker."""
    kind, _, text = line.partition(" ")
    if kind == "file":
        return ignored.file(text)
    # Collect the names that an ignore pattern may match: the name at the start of the text (after '[group] ' for an
    # entry point), and each extra in its marker.
    names = re.findall(r'^(?:\[\S*\] )?([\w.-]+)|extra == "([^"]*)"', text)
    return any(ignored.item(Item(kind, text, name or extra)) for name, extra in names)
