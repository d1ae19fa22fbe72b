"""The facts that each backend's module states, and the questions that its configuration answers."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from .configuration import Configuration
from .listing import CopiedFile, IncludePattern, PackageFile

# Returns the text of a file of the project, or "" if there is no such file.
ReadText = Callable[[str], str]

# The keys of pyproject.toml by which plugins for several backends are told where to write a version.
_PLUGIN_OUTPUT_KEYS = (
    "tool.setuptools_scm.write_to",
    "tool.setuptools_scm.version_file",
    "tool.versioningit.write.file",
    "tool.versioneer.versionfile_build",
)


class BuildInput(NamedTuple):
    """A path or glob that a build reads, and the setting or line that names it.

    The build may succeed without an optional input. Any one of the `substitutes` can replace the input.
    """

    path: str
    named_by: str
    is_optional: bool = False
    substitutes: tuple[str, ...] = ()


class FieldLocation(NamedTuple):
    """Where a project declares a field of its metadata: a table or a file, and the key in it if there is one."""

    container: str
    key: str = ""
    has_quotes: bool = True  # whether a string is written in quotes there, as in TOML and not in setup.cfg


class DeclaredExtensions(NamedTuple):
    """The extension modules that a configuration names. `are_certain` is false if a script may skip or rename some."""

    modules: list[str]
    are_certain: bool


class Backend:
    """A build backend, with one project's configuration. This class itself stands for a backend that we do not know."""

    # The three names that identify the backend.
    name: ClassVar[str] = ""  # its distribution, as in `requires`
    module: ClassVar[str] = ""  # the first part of `build-backend`
    generators: ClassVar[tuple[str, ...]] = ()  # the first word of `Generator` in the WHEEL file of its wheels

    # What the backend reads.
    table: ClassVar[str] = ""  # its table in pyproject.toml
    settings_files: ClassVar[tuple[str, ...]] = ()  # besides pyproject.toml
    scripts: ClassVar[tuple[str, ...]] = ()  # the hooks and build descriptions that it runs without being told
    input_keys: ClassVar[tuple[str, ...]] = ()  # keys of pyproject.toml whose values are paths that it reads
    optional_input_keys: ClassVar[tuple[str, ...]] = ()  # the same, for paths that a build from an sdist may not need

    # What the backend ships.
    obeys_gitignore: ClassVar[bool] = False  # it leaves out what .gitignore matches, even if git tracks it
    ships_whole_packages: ClassVar[bool] = True  # it ships every file in a package, even one that git ignores
    packs_last_commit: ClassVar[bool] = False  # its sdist is `git archive HEAD`, whatever is on disk
    ships_only_listed_data: ClassVar[bool] = False  # it ships no data file unless a setting or a script asks for it
    copies_excluded_files: ClassVar[bool] = False  # no exclusion applies to `copied_files`, except through the sdist

    # What the backend writes.
    copies_modules: ClassVar[bool] = False  # it ships modules as they are, unless a script or a plugin steps in
    logged_step: ClassVar[str] = ""  # a step that it announces in the log of every wheel, as `BuildLog.steps` has it
    output_keys: ClassVar[tuple[str, ...]] = ()  # keys of pyproject.toml whose values are files that the build writes
    output_folders: ClassVar[tuple[str, ...]] = ()  # in the project's folder
    output_prefixes: ClassVar[tuple[str, ...]] = ()  # its own paths in those folders, if other tools share them
    generated_in_sdist: ClassVar[tuple[str, ...]] = ()  # besides PKG-INFO
    editable_files: ClassVar[tuple[str, ...]] = ()  # globs for the files that mark its editable wheels

    # What to advise when the source is not there to give the exact edit. Most backends match a file's path in the
    # source, which a wheel does not tell, so the advice names settings and offers no pattern.
    ship_advice: ClassVar[str] = "add {path} to the files that the build backend puts in the wheel"
    sdist_advice: ClassVar[str] = "add {path} to the files that the build backend puts in the sdist"
    exclude_advice: ClassVar[str] = "exclude it in the build backend's configuration"
    absolute_target_advice: ClassVar[str] = ""
    py2_tag_advice: ClassVar[str] = ""

    def __init__(self, configuration: Configuration) -> None:
        self.configuration = configuration

    @classmethod
    def is_named_by(cls, build_backend: str) -> bool:
        """Whether a value of `build-backend`, such as "flit_core.buildapi", means this backend."""
        return re.split(r"[.:]", build_backend)[0] == cls.module

    @classmethod
    def how_to_ship(cls, path: str, package: str | None = None) -> str:
        """Advise on a file that the wheel lacks. `package` is the folder of the nearest package above it, if known."""
        return cls.ship_advice.format(path=path)

    @classmethod
    def where_to_look(cls, path: str) -> str:
        """Advise on a file that the wheel lacks, though no setting that we can read leaves it out."""
        return cls.ship_advice.format(path=path)

    @classmethod
    def how_to_ship_in_sdist(cls, path: str) -> str:
        return cls.sdist_advice.format(path=path)

    @property
    def is_named(self) -> bool:
        """Whether the project's `build-backend` names this backend, rather than a wrapper or nothing."""
        build_backend = self.configuration.value("build-system.build-backend")
        return isinstance(build_backend, str) and self.is_named_by(build_backend)

    @property
    def settings(self) -> Any:
        """The contents of the backend's table."""
        return self.configuration.value(self.table)

    @property
    def other_settings(self) -> list[Any]:
        """The values outside the backend's table that may name files which the build reads."""
        return []

    def excludes(self, file: PackageFile) -> bool:
        """Whether the backend is told to leave the file out of the wheel, or of the sdist that the wheel is built from.

        A file that no setting selects, or that only .gitignore matches, may have been forgotten, and does not count.
        """
        return False

    def including(self, file: PackageFile) -> list[str]:
        """Return the patterns that tell the backend to ship the file, whether or not git ignores it."""
        return []

    def included_paths(self) -> list[str]:
        """Return the paths and globs, relative to the project's folder, that the backend is told to ship."""
        return []

    def include_patterns(self) -> Iterator[IncludePattern]:
        """Yield the entries that select files to ship, and that can match nothing without an error."""
        yield from ()

    def copied_files(self) -> Iterator[CopiedFile]:
        """Yield the project's files that a setting copies to a given path, inside a package or not."""
        yield from ()

    def build_inputs(self) -> Iterator[BuildInput]:
        """Yield the files that the backend's own settings and scripts make it read."""
        for key in (*self.input_keys, *self.optional_input_keys):
            named_by = f"{key.replace('.*', '')} in pyproject.toml"
            for path in self.configuration.all_strings(key):
                yield BuildInput(path, named_by, is_optional=key in self.optional_input_keys)

    def why_inputs_are_incomplete(self) -> str | None:
        """Return the reason why `build_inputs` could not read all that it should, if there is one."""
        return None

    def declared_names(self) -> Iterator[str]:
        """Yield the values that may be the project's name, other than `project.name`."""
        yield from ()

    def declared_versions(self, read: ReadText) -> Iterator[str]:
        """Yield the values that may be the version, other than `project.version`. The most reliable comes first."""
        yield from ()

    @property
    def may_add_version_suffix(self) -> bool:
        """Whether the backend is told to add a suffix, such as .post1, to the declared version."""
        return False

    def declared_extensions(self) -> DeclaredExtensions:
        return DeclaredExtensions([], are_certain=False)

    def declared_outputs(self) -> Iterator[str]:
        """Yield the paths that the build is told to write. Each may start at the project's folder or further down."""
        for key in (*self.output_keys, *_PLUGIN_OUTPUT_KEYS):
            yield from self.configuration.all_strings(key)

    def is_told_to_write(self, file: PackageFile) -> bool:
        """Whether a setting or a script generates the file. Merely including or excluding the file does not count."""
        return any(f"/{path}".endswith(self._output_endings) for path in file)

    @cached_property
    def _output_endings(self) -> tuple[str, ...]:
        paths = (posixpath.normpath(path).lstrip("/") for path in self.declared_outputs())
        return tuple(f"/{path}" for path in paths if path != "__init__.py")

    @property
    def may_rewrite_modules(self) -> bool:
        """Whether a module in the wheel may differ from its source: the build runs more than the backend itself."""
        configuration = self.configuration
        if not (self.copies_modules and self.is_named) or configuration.value("build-system.backend-path"):
            return True
        has_plugins = len(configuration.strings("build-system.requires")) > 1
        has_scripts = any(name in configuration.files for name in self.scripts)
        return has_plugins or has_scripts or self.names_a_hook

    @property
    def names_a_hook(self) -> bool:
        """Whether a setting makes the backend run code that is not its own."""
        return False

    def place_of(self, field: str) -> FieldLocation | None:
        """Return where this project declares a field of [project], such as "dependencies", if it does so elsewhere."""
        return None

    def generates(self, path: str, head: bytes) -> bool:
        """Whether the backend itself wrote this member of a wheel. `head` is the start of its contents."""
        return False
