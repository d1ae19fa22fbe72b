"""What a build takes from outside its source: the files that settings, variables and build requirements name."""

from __future__ import annotations

import configparser
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..._backends import backend_of, read_configuration
from ..._backends.configuration import as_table, strings_in
from ..._errors import WheelcheckError
from ..._settings import parse_toml
from ..._settings.build import BuildSettings
from ..cache import file_hash, key_of
from ..checkout.files import walk
from ..checkout.git import Repository
from ..checkout.leftovers import is_leftover_folder, takes_our_output
from . import environment

_MOST_HASHED = 16 * 2**20  # a larger file is known by its size and time
_MOST_IN_A_FOLDER = 20_000
# Variables and options whose files are lists of requirements, or whose folders hold packages.
_PACKAGE_SOURCES = re.compile(r"(?i)constraint|find.links")
_ABOUT_THE_MACHINE = re.compile(r"PATH|HOME|USERPROFILE|(LOCAL)?APPDATA|SYSTEMROOT|WINDIR|PROGRAMFILES|XDG_.*")


def of_settings(
    variables: Mapping[str, str], options: BuildSettings, project: Path, script_words: Collection[str] = ()
) -> object:
    """Differs once a file that they name has changed.

    Folders count if a setting or find-links names them, or a variable that a build script speaks of. Other variables
    name such ones as HOME, which always change.
    """
    survey = _Survey(project)
    for name, value in variables.items():
        if _PACKAGE_SOURCES.search(name):
            survey.add_package_sources(value, Path.cwd())
        elif name in ("PIP_CONFIG_FILE", "UV_CONFIG_FILE"):
            survey.add_configuration(Path(value))
        else:
            is_read = name in script_words and not _ABOUT_THE_MACHINE.fullmatch(name)
            survey.add_named(value, folders=is_read or name in options.env)
    for path in (*environment.configuration_files(), project / "uv.toml"):
        survey.add_configuration(path)
    for values in options.config_settings.values():
        for value in values:
            survey.add_named(value, folders=True)
    for line in options.constraints:
        survey.add_package_sources(line, Path.cwd())
    return survey.states


def local_requirements(folder: Path, project: Path) -> list[str]:
    """The paths that the build requirements in `folder` lead to. It is a copy of `project`, or that itself."""
    configuration = backend_of(read_configuration(folder)).configuration
    texts = configuration.strings("tool.uv.find-links")
    for requirement in configuration.strings("build-system.requires"):
        if "/" in requirement or os.sep in requirement:
            texts.append(re.sub(r"\{root:uri\}|file:/*\$\{PROJECT_ROOT\}", project.as_uri(), requirement))
        name = re.split(r"[^\w.-]", requirement)[0]
        source = as_table(configuration.value("tool.uv.sources")).get(name)
        texts += strings_in([as_table(source).get("path")])
    return sorted({str(path) for text in texts for path in _paths_in(text, project, Path.cwd())})


def of_requirements(paths: Iterable[str]) -> str:
    """Differs once one of the `local_requirements` has changed."""
    survey = _Survey(None)
    for path in paths:
        survey.add_package(Path(path))
    return key_of(survey.states)


class _Survey:
    """The state of each path that has been added."""

    def __init__(self, project: Path | None) -> None:
        self.states: dict[str, object] = {}
        self._project = project

    def add_named(self, text: str, *, folders: bool) -> None:
        for path in _paths_in(text, Path.cwd(), self._project):
            if path == self._project:  # where a bare drive such as 'C:' leads; its contents count anyway
                continue
            if path.is_file():
                self.states.setdefault(str(path), _state(path))
            elif folders and not (self._project and self._project.resolve().is_relative_to(path.resolve())):
                self.states.setdefault(str(path), _folder_state(path))

    def add_package_sources(self, text: str, base: Path) -> None:
        """Constraints files and find-links pages can name more of their kind, and packages."""
        for path in _paths_in(text, base, Path.cwd()):
            if str(path.resolve()) in self.states:
                continue
            if path.is_dir() or path.name.endswith((".whl", ".tar.gz", ".zip")):
                self.add_package(path)
                continue
            self.states[str(path.resolve())] = _state(path)
            for line in _text(path).splitlines():
                if "/" in line or line.lstrip().startswith("-"):
                    self.add_package_sources(re.sub(r"(^|\s)#.*", "", line), path.parent)

    def add_package(self, path: Path) -> None:
        """An archive, a folder of archives, or a project with what its own build requires."""
        path = path.resolve()
        if str(path) in self.states:
            return
        if not path.is_dir():
            self.states[str(path)] = _state(path)
        elif not read_configuration(path):
            self.states[str(path)] = [environment.stamp(file) for file in sorted(path.iterdir()) if file.is_file()]
        else:
            repository = Repository.around(path)
            self.states[str(path)] = _folder_state(path), repository and repository.state()
            for inner in local_requirements(path, path):
                self.add_package(Path(inner))

    def add_configuration(self, path: Path) -> None:
        if os.path.isfile(path):  # noqa: PTH113 - never raises
            self.states[str(path)] = _state(path)
            for name, value in _options_of(path):
                if _PACKAGE_SOURCES.search(name):
                    self.add_package_sources(" ".join(strings_in(value) or [str(value)]), path.parent)


def _options_of(path: Path) -> list[tuple[str, Any]]:
    """A file that is not valid has none: its tool will say so."""
    with suppress(WheelcheckError, configparser.Error):
        if path.suffix == ".toml":
            return list(parse_toml(_text(path), path.name).items())
        parser = configparser.RawConfigParser(strict=False)
        parser.read_string(_text(path))
        return [option for section in parser.sections() for option in parser.items(section)]
    return []


def _paths_in(text: str, *bases: Path | None) -> Iterator[Path]:
    """The files and folders that a value names: as a whole, in a list, in an option, or as a `file:` URL."""
    words = [text, text.partition("=")[2], *re.split(r"""[\s"',;=]+""", text)]
    words += [part for word in words if "://" not in word for part in word.split(os.pathsep)]
    for word in dict.fromkeys(words):
        if url := re.search(r"\bfile:\S+", word):
            word = _path_of(url[0])
        elif word.startswith("@"):  # a compiler's file of options
            word = word[1:]
        for base in bases:
            if base and word and os.path.exists(path := base / os.path.expanduser(word)):  # noqa: PTH110, PTH111
                yield path


def _path_of(url: str) -> str:
    from urllib.request import url2pathname

    with suppress(ValueError, OSError):
        path = url2pathname(urlsplit(url).path)
        return path if os.path.exists(path) else path.rpartition("@")[0]  # noqa: PTH110 - git's URLs end in a revision
    return ""


def _state(path: Path) -> object:
    if takes_our_output(path):
        return None
    with suppress(OSError):
        # The kernel's files claim to be empty, and reading one may never end.
        if 0 < path.stat().st_size <= _MOST_HASHED:
            return file_hash(path)
    return environment.stamp(path)


def _folder_state(folder: Path) -> object:
    """Empty for a cache or a build folder, as it is before the first build has made one."""
    with suppress(OSError):
        if not is_leftover_folder(folder):
            return [environment.stamp(folder / name) for name in islice(walk(folder), _MOST_IN_A_FOLDER)]
    return []


def _text(path: Path) -> str:
    with suppress(OSError):
        if path.is_file() and 0 < path.stat().st_size <= _MOST_HASHED:
            return path.read_text(encoding="utf-8-sig", errors="replace")
    return ""
