"""Writes the hint for a problem that is fixed by shipping or dropping files.

If the project's source is known, the hint is the exact edit of its build configuration. Otherwise it says which setting
to look at.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache

from .. import _globs
from .._analysis.compare import file_roles
from .._analysis.compare.source import SourceTree, open_source, tree_of_sdist
from .._backends import Backend, backend_of_wheel
from .._edits.project import Project
from .._edits.wanted_change import WantedChange
from .._errors import WheelcheckError
from .._sources.origin import Origin
from .._text import listing
from .._wheel.layout import is_extension, parents
from .._wheel.litter import litter_of
from .._wheel.sdistfile import SdistFile
from .._wheel.wheelfile import WheelFile
from .rule import Evidence, Problem, SdistEvidence

# No include or exclude setting can fix a fault with an extension module.
_ADVICE_ON_COMPILED_FILES = {
    "ship": "it is compiled, so look in the build log for why it was not built or not installed",
    "drop": "it is compiled, so correct where the build installs it, or delete it if an earlier build left it",
}


def with_change_advice(problem: Problem, evidence: Evidence | SdistEvidence) -> Problem:
    """Return the problem with advice on how to ship or drop its files, placed before any hint that it already has.

    If its `wanted_change` names no paths, the problem's own paths are filled in.
    """
    if problem.wanted_change is None:
        return problem
    paths = problem.wanted_change.paths or problem.paths
    wheel = evidence.wheel if isinstance(evidence, Evidence) else None
    if wheel and problem.wanted_change.action == "drop":
        # The problem names members of the archive, and the change needs the paths where they install.
        installed_paths = {name: path for path, name in wheel.layout.site.items()}
        paths = tuple(installed_paths.get(name, name) for name in paths)
    wanted_change = problem.wanted_change._replace(paths=paths)
    try:
        advice = _advice(wanted_change, source_project(evidence), wheel) if paths else ""
    except (WheelcheckError, OSError):  # A source that cannot be read must not hide the problem.
        advice = _advice(wanted_change, None, wheel)
    hints = [hint for hint in (advice, problem.hint) if hint]
    return problem._replace(hint="; ".join(hints), wanted_change=wanted_change)


def source_project(evidence: Evidence | SdistEvidence) -> Project | None:
    """Return the project that a wheel or an sdist came from, or None if that is unknown or cannot be read."""
    with suppress(WheelcheckError):  # The project is needed only for a better hint, so an error here is ignored.
        if isinstance(evidence, SdistEvidence):
            return Project(evidence.source or tree_of_sdist(evidence.sdist), None, evidence.sdist.files)
        return _project_of_wheel(evidence.wheel, evidence.origin, evidence.source_for_hints())
    return None


@lru_cache(maxsize=1)
def _project_of_wheel(wheel: WheelFile, origin: Origin, source: SourceTree | None) -> Project | None:
    """Open the wheel's project. It is cached, so that the source is listed once for all the wheel's problems."""
    built_from = origin.checkout or origin.sdist
    if source is None and built_from:
        source = open_source(built_from)
    if source is None:
        return None
    return Project(source, wheel, SdistFile(origin.sdist).files if origin.sdist else None)


def _advice(wanted_change: WantedChange, project: Project | None, wheel: WheelFile | None) -> str:
    """Return the exact edit that makes the change, or general advice if no edit is known."""
    compiled: set[str] = set()
    if wheel:
        compiled = {path for path in wanted_change.paths if is_extension(path)}
    if compiled and not wanted_change.without(compiled).paths:
        return _ADVICE_ON_COMPILED_FILES[wanted_change.action]
    wanted_change = wanted_change.without(compiled)
    if project is None:
        return _advice_without_source(wanted_change, wheel)
    from .._edits.plan import fix_for, moves_for, with_similar_files  # Imported late, since it loads all recipes.

    moves = moves_for(project, [with_similar_files(project, wanted_change)])
    if not moves:
        return _advice_if_not_in_source(wanted_change, project)
    fix = fix_for(project, moves)
    if fix.edits:
        return str(fix)
    backend = project.backend
    if wanted_change.action == "drop":
        return backend.exclude_advice if wheel else "exclude it from the sdist in the backend's configuration"
    if moves.into_sdist:
        return backend.how_to_ship_in_sdist(min(moves.into_sdist))
    return backend.where_to_look(min(moves.into_wheel).source_path)


def _advice_if_not_in_source(wanted_change: WantedChange, project: Project) -> str:
    """Return advice for files that the source does not have, so that no include or exclude setting can help."""
    label = project.source.label
    if wanted_change.action == "drop":
        return f"it is not in {label}, so the build made it or it is left in build/; build from a clean checkout"
    if project.source.folder is None:
        return f"{label} lacks it, so {project.backend.how_to_ship_in_sdist(wanted_change.paths[0])}"
    if hint := tracked_elsewhere(wanted_change.paths[0], project.source, project.wheel):
        return hint
    if all(path.endswith(".mo") for path in wanted_change.paths):
        return f"{label} has no compiled catalogue either; run msgfmt on the .po files before the build"
    return f"it is not in {label} either, so no setting will ship it; restore or create it, or have the build make it"


def tracked_elsewhere(pattern: str, source: SourceTree, wheel: WheelFile | None) -> str:
    """Return advice if the source has the missing file at another path, or "" if it does not.

    For example, the wheel lacks 'demo/data/a.json', and the source has 'assets/data/a.json'. `pattern` may be a glob. A
    file that the wheel already ships is not suggested, since it merely has the same name, as the templates of two
    themes do.
    """
    parts = pattern.split("/")
    for start in range(1, len(parts)):
        tail = "/".join(parts[start:])
        # Do not search for a tail such as '__init__.py' or '*.json', which would match unrelated files.
        if _globs.is_glob(parts[start]) or tail in ("__init__.py", "py.typed") or not _globs.is_valid(tail):
            continue
        candidates = _globs.select(f"**/{tail}", source.files)
        if candidates and wheel:
            shipped = shipped_among(candidates, source, wheel)
            candidates = [path for path in candidates if path not in shipped]
        if candidates:
            return (
                f"{source.label} has {listing(sorted(candidates), 3)}; if that is the file, have the backend ship it "
                "at this path, or move it into the package"
            )
    return ""


def shipped_among(source_paths: Collection[str], source: SourceTree, wheel: WheelFile) -> set[str]:
    """Return those paths of the source whose files the wheel ships."""
    installed = source.installed(wheel, source_paths)
    return {source_path for path, source_path in installed.items() if path in wheel.layout.site}


def _advice_without_source(wanted_change: WantedChange, wheel: WheelFile | None) -> str:
    """Return general advice for the wheel's build backend, for when the project's configuration is not known."""
    backend = backend_of_wheel(wheel) if wheel else Backend
    path = wanted_change.paths[0]
    if wanted_change.action == "ship" and file_roles.is_library(path):
        return _ADVICE_ON_COMPILED_FILES["ship"]
    if wanted_change.action == "drop":
        first_step = "build from a clean checkout, or " if litter_of(path) else ""
        return first_step + backend.exclude_advice
    site = wheel.layout.site if wheel else {}
    if len(wanted_change.paths) > 1 and not path.endswith(".py"):
        path = _common_glob(wanted_change.paths)
    packages = [folder for folder in parents(path) if f"{folder}/__init__.py" in site]
    package = packages[0] if packages else None
    first_step = "make sure that the source has it, and " if posixpath.basename(path) == "py.typed" else ""
    return first_step + backend.how_to_ship(path, package)


def _common_glob(paths: tuple[str, ...]) -> str:
    """Return one glob that matches all the paths, such as 'demo/data/**/*.json'."""
    folders = {posixpath.dirname(path) for path in paths}
    suffixes = {posixpath.splitext(path)[1] for path in paths}
    suffix = suffixes.pop() if len(suffixes) == 1 else ""
    subfolders = "**" if len(folders) > 1 else ""
    return posixpath.join(posixpath.commonpath(folders), subfolders, f"*{suffix}")
