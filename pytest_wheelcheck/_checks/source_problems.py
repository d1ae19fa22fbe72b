"""Turns the differences between a wheel and its source into problems."""

from __future__ import annotations

from collections.abc import Iterator

from .._analysis.compare import changes, extensions, file_roles, listed_files, parity
from .._analysis.compare.source import SourceTree
from .._analysis.compare.unneeded import unneeded
from .._analysis.strays import leaked_folders
from .._backends import ListEntry, PackageFile
from .._edits.wanted_change import SHIP
from .._finding import Clues
from .._sources.checkout import submodules
from .._wheel.wheelfile import WheelFile
from .rule import Evidence, Inconclusive, Problem, about
from .untracked_problems import untracked_problems

_MOST_ACCEPTED_BY_NAME = 20


def missing_files(evidence: Evidence) -> Iterator[Problem]:
    """Yield problems for the files and extensions that the source has and the wheel lacks."""
    wheel, source = evidence.wheel, _source(evidence)
    missing = _missing_package_files(wheel, source)
    why_unneeded = unneeded(missing, wheel, source)
    yield from _about_unneeded_files(why_unneeded, source)
    yield from _about_needed_files(missing.keys() - why_unneeded.keys(), wheel, source)
    declared, uncertain = extensions.unbuilt(wheel, source)
    yield from about(declared, f"declared in {source.label} but not in the wheel", wanted_change=SHIP)
    message = f"its source is in {source.label}, but the wheel lacks"
    yield from about(uncertain, message, severity="note", wanted_change=SHIP)
    yield from _about_files_outside_packages(wheel, source)
    if absent := _absent_submodules(wheel, source):
        raise Inconclusive(submodules.not_checked_out(list(absent.values())))


def _missing_package_files(wheel: WheelFile, source: SourceTree) -> dict[str, str]:
    """Return the package files that are in the source but not in the wheel, as {installed path: source path}.

    Files that the build configuration excludes are left out.
    """
    missing = {}
    for path, source_path in parity.not_shipped(wheel, source).items():
        if not source.backend.excludes(PackageFile(path, source_path)):
            missing[path] = source_path
    if not missing:
        return {}
    # stray-top-level advises removing a folder that was shipped by mistake, such as tests/. Do not also advise adding
    # files to that folder.
    leaked = leaked_folders(wheel)
    return {path: source_path for path, source_path in missing.items() if path.partition("/")[0] not in leaked}


def _about_unneeded_files(why_unneeded: dict[str, str], source: SourceTree) -> Iterator[Problem]:
    paths_by_reason: dict[str, list[str]] = {}
    for path, reason in why_unneeded.items():
        paths_by_reason.setdefault(reason, []).append(path)
    hint = "if users do need them, include them in the backend's configuration; to end this note, exclude them there"
    for reason, paths in paths_by_reason.items():
        yield from about(paths, f"in {source.label} but not in the wheel; {reason}", hint, "note")


def _about_needed_files(missing: set[str], wheel: WheelFile, source: SourceTree) -> Iterator[Problem]:
    # All the files that git ignores are reported together, whatever their folders, since a single .gitignore pattern is
    # probably the cause.
    ignored = missing.intersection(source.ignored(wheel))
    yield from about(ignored, f"in {source.label} and ignored by git, but not in the wheel", wanted_change=SHIP)
    for folder, paths in changes.by_folder(missing - ignored, wheel.layout.folders).items():
        # If a large folder is missing entirely, suggest a single `accept` entry with a glob for it.
        is_left_out = folder not in wheel.layout.folders and len(paths) > _MOST_ACCEPTED_BY_NAME
        clues = Clues(removed_folder=folder if is_left_out else "")
        yield from about(paths, f"in {source.label} but not in the wheel", wanted_change=SHIP, clues=clues)


def _about_files_outside_packages(wheel: WheelFile, source: SourceTree) -> Iterator[Problem]:
    """Yield problems for the files that a setting such as `data-files` lists, or probably should list."""
    for paths, setting in listed_files.lost_copies(wheel, source):
        place, clues = _place_of(source, setting)
        hint = f"build again; if the wheel is made from an sdist, {source.backend.how_to_ship_in_sdist(paths[0])}"
        yield from about(paths, f"listed by {place}, but not in the wheel", hint, clues=clues)
    for paths, setting in listed_files.unlisted_siblings(wheel, source):
        place, clues = _place_of(source, setting)
        hint = f"if users need it, add it to `{setting.key}`"
        yield from about(paths, f"left out by {place}, which lists others of its folder", hint, "note", clues=clues)


def _place_of(source: SourceTree, setting: ListEntry) -> tuple[str, Clues]:
    """Return a label for a setting, such as '`artifacts` at pyproject.toml:12', and `Clues` with that location."""
    location = source.backend.configuration.location_of(*setting)
    if location is None:
        return f"`{setting.key}`", Clues()
    return f"`{setting.key}` at {location}", Clues(locations=(location,))


def unmatched_patterns(evidence: Evidence) -> Iterator[Problem]:
    """Yield a problem for each include pattern that matches no file."""
    source = _source(evidence)
    settings = [pattern.setting for pattern in listed_files.unmatched_patterns(evidence.wheel, source)]
    for setting in dict.fromkeys(settings):
        place, clues = _place_of(source, setting)
        yield Problem(f'"{setting.entry}" of {place} matches no file', subjects=(setting.entry,), clues=clues)


def files_not_in_source(evidence: Evidence) -> Iterator[Problem]:
    """Yield problems for the shipped files that are neither in the source nor made by the build."""
    wheel, source = evidence.wheel, _source(evidence)
    absent_submodules = tuple(f"{folder}/" for folder in _absent_submodules(wheel, source))
    not_in_source = parity.not_in_source(wheel, source, evidence.origin.include)
    names = [name for name in not_in_source if not name.startswith(absent_submodules)]
    yield from untracked_problems(evidence, source, names)


def _absent_submodules(wheel: WheelFile, source: SourceTree) -> dict[str, str]:
    """Return the git submodules inside the packages that are not checked out, as {installed path: source path}."""
    absent = submodules.absent_submodules(source.checkout) if source.checkout else []
    in_packages = source.installed(wheel, absent)
    return {path: source_path for path, source_path in in_packages.items() if not file_roles.is_test(f"{path}/")}


def _source(evidence: Evidence) -> SourceTree:
    """Return the source, or skip the rule if the wheel's packages cannot be found in it."""
    assert evidence.source
    if not parity.is_comparable(evidence.wheel, evidence.source):
        raise Inconclusive(f"none of the wheel's packages is in {evidence.source.label}")
    return evidence.source
