"""Cache keys for build environments, made from the installer's settings and the local files that those name."""

from __future__ import annotations

import configparser
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..._backends import backend_of, read_configuration
from ..._backends.configuration import as_table, strings_in
from ..._disk import file_hash
from ..._errors import WheelcheckError
from ..._settings import parse_toml
from ..._settings.build import BuildSettings
from ..cache import key_of
from ..checkout.files import walk
from ..checkout.git import Repository
from . import environment

_MAX_HASHED_SIZE = 16 * 2**20  # A larger file is identified by its size and its time of modification.
_ARCHIVE_SUFFIXES = (".whl", ".tar.gz", ".tgz", ".tar.bz2", ".zip")
# This matches the variables and options that name lists of requirements, or folders of packages.
_PACKAGE_SOURCES = re.compile(r"(?i)constraint|requirement|find.links")


def of_installation(requirements: Sequence[str], options: BuildSettings) -> str:
    """Return a hash of everything on this machine that affects which packages the requirements install.

    It covers local packages, constraints, and the configuration and variables of pip and uv. A new release on an index
    does not change the hash.
    """
    variables = environment.for_build(options.env)
    local_files = _LocalFiles()
    for path in local_paths(requirements):
        local_files.add_package(path)
    for line in options.constraints:
        local_files.add_package_sources(line, Path.cwd())
    for path in environment.configuration_files(variables):
        local_files.add_configuration(path)
    # pip expands ${NAME} in requirements and constraints.
    expanded = set(re.findall(r"\$\{(\w+)\}", " ".join([*requirements, *options.constraints])))
    relevant_variables = dict(options.env)
    for name, value in variables.items():
        is_installer_setting = name.startswith(("PIP_", "UV_"))
        if is_installer_setting and _PACKAGE_SOURCES.search(name):
            local_files.add_package_sources(value, Path.cwd())
        # If pip builds a local requirement, that build can read any variable.
        if is_installer_setting or name in expanded or local_files.has_source_code:
            relevant_variables[name] = value
    return key_of(options.constraints, sorted(relevant_variables.items()), sorted(local_files.states.items()))


def of_packages(paths: Iterable[Path]) -> str:
    """Return a hash that differs once one of these archives or project folders has changed."""
    local_files = _LocalFiles()
    for path in paths:
        local_files.add_package(path)
    return key_of(sorted(local_files.states.items()))


def local_paths(requirements: Iterable[str]) -> list[Path]:
    """Return the files and folders that requirements such as `helper @ file:///src/helper` or `./helper` lead to."""
    paths: set[Path] = set()
    for written in requirements:
        requirement = os.path.expandvars(written)
        # A plain name is not a path, even if there is a folder of that name.
        if re.search(r"[/\\]|file:|^\.", requirement) or requirement.endswith(_ARCHIVE_SUFFIXES):
            without_extras = re.sub(r"\[[\w,. -]*\]", "", requirement)
            paths.update(_paths_in(without_extras, Path.cwd()))
    return sorted(paths)


def has_local_requirements(project: Path) -> bool:
    """Return whether a build requirement is a local path, or uv is set to look for one in a local folder."""
    return bool(local_paths(build_requirements(project)) or of_uv_sources(project, project))


def build_requirements(project: Path) -> list[str]:
    """Return `requires` of the project's [build-system]."""
    return backend_of(read_configuration(project)).configuration.strings("build-system.requires")


def of_uv_sources(folder: Path, project: Path) -> list[Path]:
    """Return the local paths that `find-links` and `sources` in [tool.uv] give for the build requirements.

    pyproject.toml is read from `folder`, which may be an unpacked sdist. Relative paths in it are resolved against
    `project`, the original folder.
    """
    configuration = backend_of(read_configuration(folder)).configuration
    locations = configuration.strings("tool.uv.find-links")
    sources = as_table(configuration.value("tool.uv.sources"))
    for requirement in configuration.strings("build-system.requires"):
        name = re.split(r"[^\w.-]", requirement)[0]
        source = as_table(sources.get(name))
        locations += strings_in([source.get("path")])
    paths: set[Path] = set()
    for location in locations:
        paths.update(_paths_in(location, project))
    return sorted(paths)


class _LocalFiles:
    """Records the state of local files and folders. `has_source_code` is true if pip would build one of them."""

    def __init__(self) -> None:
        self.states: dict[str, object] = {}
        self.has_source_code = False

    def add_configuration(self, path: Path) -> None:
        """Add a configuration file of pip or uv, with the constraints and the find-links that it names."""
        if not os.path.isfile(path):  # noqa: PTH113 - never raises
            return
        self.states[str(path)] = _state(path)
        for name, value in _options_of(path):
            if _PACKAGE_SOURCES.search(name):
                words = strings_in(value) or [str(value)]
                self.add_package_sources(" ".join(words), path.parent)

    def add_package_sources(self, text: str, base: Path) -> None:
        """Add the constraints files, find-links and packages that a text names, and all that those name in turn."""
        for path in _paths_in(text, base, Path.cwd()):
            if str(path.resolve()) in self.states:
                continue
            if path.is_dir() or path.name.endswith(_ARCHIVE_SUFFIXES):
                self.add_package(path)
                continue
            self.states[str(path.resolve())] = _state(path)
            for line in _text(path).splitlines():
                if "/" in line or line.lstrip().startswith("-"):
                    without_comment = re.sub(r"(^|\s)#.*", "", line)
                    self.add_package_sources(without_comment, path.parent)

    def add_package(self, path: Path) -> None:
        """Add an archive, a folder of archives, or a project folder with its own local build requirements."""
        path = path.resolve()
        if str(path) in self.states:
            return
        if not path.is_dir():
            self.states[str(path)] = _state(path)
            return
        top_files = [environment.stamp(file) for file in sorted(path.iterdir()) if file.is_file()]
        self.states[str(path)] = top_files
        configuration_texts = read_configuration(path)
        if not configuration_texts:
            return  # The folder is not a project, so pip looks only at the archives in it.
        self.has_source_code = True
        repository = Repository.around(path)
        git_state = repository.state() if repository else None
        self.states[str(path)] = top_files, _folder_state(path), git_state
        requirements = backend_of(configuration_texts).configuration.strings("build-system.requires")
        for requirement_path in local_paths(requirements):
            self.add_package(requirement_path)


def _options_of(path: Path) -> list[tuple[str, Any]]:
    """Return the options in a configuration file. An invalid file has none, and its tool will report it."""
    with suppress(WheelcheckError, configparser.Error):
        if path.suffix == ".toml":
            return list(parse_toml(_text(path), path.name).items())
        parser = configparser.RawConfigParser(strict=False)
        parser.read_string(_text(path))
        options = []
        for section in parser.sections():
            options += parser.items(section)
        return options
    return []


def _paths_in(text: str, *bases: Path) -> Iterator[Path]:
    """Yield the files and folders that a value names: as a whole, in a list, in an option, or as a `file:` URL."""
    words = [text, *re.split(r"""[\s"',;=]+""", text)]
    for word in dict.fromkeys(words):
        if url := re.search(r"\bfile:\S+", word):
            word = _path_of_file_url(url[0])
        if not word:
            continue
        for base in bases:
            path = base / os.path.expanduser(word)  # noqa: PTH111 - never raises
            if os.path.exists(path):  # noqa: PTH110 - never raises
                yield path


def _path_of_file_url(url: str) -> str:
    """Return the local path of a file: URL, or an empty string if the URL is invalid."""
    from urllib.request import url2pathname

    with suppress(ValueError, OSError):
        path = url2pathname(urlsplit(url).path)
        if os.path.exists(path):  # noqa: PTH110 - never raises
            return path
        return path.rpartition("@")[0]  # The URL of a git repository may end in a revision, as in helper@v1.
    return ""


def _state(path: Path) -> object:
    """Return a value that changes when the file does. It is None for anything but a regular file."""
    with suppress(OSError):
        # A file of size 0 is not read. Files in /proc report that size, and reading one of them may block for ever.
        if path.is_file() and 0 < path.stat().st_size <= _MAX_HASHED_SIZE:
            return file_hash(path)
    return environment.stamp(path) if path.is_file() else None


def _folder_state(folder: Path) -> object:
    try:
        return [(name, _state(folder / name)) for name in walk(folder)]
    except OSError:
        return os.urandom(16)  # A part cannot be read, so the folder never counts as unchanged.


def _text(path: Path) -> str:
    """Return a file's text, or an empty string if the file is unreadable or too large."""
    with suppress(OSError):
        if path.is_file() and 0 < path.stat().st_size <= _MAX_HASHED_SIZE:
            return path.read_text(encoding="utf-8-sig", errors="replace")
    return ""
