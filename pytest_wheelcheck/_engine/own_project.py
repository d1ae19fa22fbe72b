"""Finding the project folder that a wheel or sdist file belongs to, when the user has not named the folder."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from packaging.utils import canonicalize_name

from .._errors import WheelcheckError
from .._settings import load_settings
from .._sources.checkout.workspace import workspace_packages
from .._sources.forms import is_project
from .._wheel.sdistname import SDIST_SUFFIXES, split_sdist_name
from .._wheel.tags import parse_filename


class OwnProjects:
    """Finds the project folder that a wheel or sdist file belongs to.

    It looks at the nearest project at or above each of `folders_of_the_run`, and at the members of its workspace. It
    also looks above the file itself, but only if the file is in the same git repository as the run. A project's
    settings can ask for code to be run, so settings next to an untrusted download must never be read.
    """

    def __init__(self, folders_of_the_run: Sequence[Path]) -> None:
        self._folders_of_the_run = folders_of_the_run
        self._names_around: dict[Path, dict[Path, str | None]] = {}

    def project_of(self, file: Path) -> Path | None:
        """Return the folder of the project whose name is in the filename of a wheel or sdist.

        Some projects compute their name during the build, as a setup.py can. If no project declares the name, return
        such a project at or above the run's folders, since it may be the right one.
        """
        name = _project_name_in(file.name)
        if name is None:
            return None
        around_the_run: dict[Path, str | None] = {}
        for folder in self._folders_of_the_run:
            around_the_run |= self._projects_around(folder)
        candidates = dict(around_the_run)
        if self._is_in_the_repository_of_the_run(file.parent):
            candidates = self._projects_around(file.parent) | candidates
        for folder, declared in candidates.items():
            if declared == name:
                return folder
        for folder, declared in around_the_run.items():
            if declared is None:
                return folder
        return None

    def _projects_around(self, start: Path) -> dict[Path, str | None]:
        """Return the nearest project, or the packages of the nearest workspace, each with its declared name."""
        if start not in self._names_around:
            self._names_around[start] = {}
            # The user did not name this project, so a fault in it is no error.
            with suppress(WheelcheckError, OSError):
                self._names_around[start] = {folder: declared_name(folder) for folder in _packages_around(start)}
        return self._names_around[start]

    def _is_in_the_repository_of_the_run(self, folder: Path) -> bool:
        top = _top_of_repository(folder)
        if top is None:
            return False
        return any(_top_of_repository(run_folder) == top for run_folder in self._folders_of_the_run)


def project_around(start: Path) -> Path | None:
    """Return the nearest folder with a project or our settings, looking no further than the top of a repository."""
    for folder in _up_to_the_repository(start):
        if is_project(folder) or load_settings(folder).file:
            return folder
    return None


def is_package(folder: Path) -> bool:
    """Return whether the folder is a project with a wheel of its own. The root of a workspace may have none."""
    return folder in _packages_in(folder)


def declared_name(folder: Path) -> str | None:
    """Return the project's normalised name, if that can be read without a build."""
    from .._backends import backend_of, possible_backends, read_configuration

    backend = backend_of(read_configuration(folder))
    names = [backend.configuration.value("project.name")]
    for candidate in possible_backends(backend):
        names += candidate.declared_names()
    for name in names:
        if name and isinstance(name, str):
            return canonicalize_name(name)
    return None


def _packages_around(start: Path) -> list[Path]:
    for folder in _up_to_the_repository(start):
        if packages := _packages_in(folder):
            return packages
    return []


def _packages_in(folder: Path) -> list[Path]:
    if members := workspace_packages(folder):
        return members
    return [folder] if is_project(folder) else []


def _up_to_the_repository(start: Path) -> list[Path]:
    """Return the folder and those above it, as far as the top of its repository if it is in one."""
    folders = [start, *start.parents]
    top = _top_of_repository(start)
    return folders[: folders.index(top) + 1] if top else folders


def _top_of_repository(start: Path) -> Path | None:
    for folder in (start, *start.parents):
        if (folder / ".git").exists():
            return folder
    return None


def _project_name_in(filename: str) -> str | None:
    with suppress(ValueError):
        if filename.endswith(SDIST_SUFFIXES):
            return split_sdist_name(filename)[0]
        return parse_filename(filename).name
    return None
