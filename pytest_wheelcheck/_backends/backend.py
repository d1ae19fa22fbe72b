"""The base class of the backends. Its class attributes describe a backend, and its methods one project's use of it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from .configuration import Configuration
from .listing import CopiedFile, IncludePattern, PackageFile

# A function of this type returns the text of a file of the project, or "" if there is no such file.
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

    # Three names identify the backend.
    name: ClassVar[str] = ""  # The name of its distribution, as in `build-system.requires`.
    module: ClassVar[str] = ""  # The first part of `build-backend`, such as "flit_core".
    generators: ClassVar[tuple[str, ...]] = ()  # The first word of `Generator` in the WHEEL file of its wheels.

    # These facts say what the backend reads.
    table: ClassVar[str] = ""  # Its table in pyproject.toml.
    settings_files: ClassVar[tuple[str, ...]] = ()  # Its files of settings, other than pyproject.toml.
    scripts: ClassVar[tuple[str, ...]] = ()  # The hooks and build files that it finds by name, such as setup.py.
    input_keys: ClassVar[tuple[str, ...]] = ()  # The keys of pyproject.toml whose values are paths that it reads.
    optional_input_keys: ClassVar[tuple[str, ...]] = ()  # The keys for paths that a build from an sdist may not need.

    # These facts say what the backend ships.
    obeys_gitignore: ClassVar[bool] = False  # It leaves out what .gitignore matches, even if git tracks the file.
    ships_whole_packages: ClassVar[bool] = True  # It ships every file in a package, even one that git ignores.
    packs_last_commit: ClassVar[bool] = False  # Its sdist is `git archive HEAD`, whatever is on disk.
    ships_only_listed_data: ClassVar[bool] = False  # It ships a data file only if a setting or a script asks for it.
    # It ships the files that `copied_files` yields even if an exclusion matches them. They are lost only if the
    # exclusion keeps them out of the sdist that the wheel is built from.
    copies_excluded_files: ClassVar[bool] = False

    # These facts say what the backend writes.
    copies_modules: ClassVar[bool] = False  # It ships modules unchanged, unless a script or a plugin changes them.
    # A build step that the backend logs for every wheel, such as "bdist_wheel". It is spelt as in `BuildLog.steps`.
    logged_step: ClassVar[str] = ""
    output_keys: ClassVar[tuple[str, ...]] = ()  # The keys of pyproject.toml whose values are files that it writes.
    output_folders: ClassVar[tuple[str, ...]] = ()  # The folders that it creates in the project's folder.
    # Where other tools also write to an output folder, these are the backend's own paths in it, such as "build/lib/".
    output_prefixes: ClassVar[tuple[str, ...]] = ()
    generated_in_sdist: ClassVar[tuple[str, ...]] = ()  # The files that it adds to an sdist, other than PKG-INFO.
    editable_files: ClassVar[tuple[str, ...]] = ()  # Globs for the files that mark its editable wheels.

    # These hints are shown when the project's source is not available, so that the exact edit cannot be worked out.
    # They name the settings to look at, but suggest no pattern. Most backends match patterns against a file's path in
    # the source, and a wheel does not record that path.
    ship_advice: ClassVar[str] = "add {path} to the files that the build backend puts in the wheel"
    sdist_advice: ClassVar[str] = "add {path} to the files that the build backend puts in the sdist"
    exclude_advice: ClassVar[str] = "exclude it in the build backend's configuration"
    absolute_target_advice: ClassVar[str] = ""
    py2_tag_advice: ClassVar[str] = ""

    def __init__(self, configuration: Configuration) -> None:
        self.configuration = configuration

    @classmethod
    def is_named_by(cls, build_backend: str) -> bool:
        """Return whether a value of `build-backend`, such as "flit_core.buildapi", means this backend."""
        return re.split(r"[.:]", build_backend)[0] == cls.module

    @classmethod
    def how_to_ship(cls, path: str, package: str | None = None) -> str:
        """Return advice on a file that the wheel lacks. `package` is the folder of its nearest package, if known."""
        return cls.ship_advice.format(path=path)

    @classmethod
    def where_to_look(cls, path: str) -> str:
        """Return advice on a file that the wheel lacks, though no setting that we can read leaves the file out."""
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
        return bool(self.excluding(file))

    def excluding(self, file: PackageFile) -> list[str]:
        """Return every pattern that deliberately excludes the file from the wheel, or from the sdist it is built from.

        A pattern that another setting overrides is left out. The result is empty for a file that is merely not
        selected, or that only .gitignore matches, because the author may have forgotten such a file.
        """
        return []

    def including(self, file: PackageFile) -> list[str]:
        """Return the patterns that tell the backend to ship the file, whether or not git ignores it."""
        return []

    def included_paths(self) -> list[str]:
        """Return the paths and globs, relative to the project's folder, that the backend is told to ship."""
        return []

    def include_patterns(self) -> Iterator[IncludePattern]:
        """Yield the configured patterns that select files to ship, such as the entries of `package-data`.

        The result has only the patterns for which the backend reports no error when they match nothing.
        """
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
        """Yield the paths that the build is told to write. Each is relative to the project's folder or a subfolder."""
        for key in (*self.output_keys, *_PLUGIN_OUTPUT_KEYS):
            yield from self.configuration.all_strings(key)

    def is_told_to_write(self, file: PackageFile) -> bool:
        """Return whether a setting or a script generates the file. Merely including or excluding it does not count."""
        for path in (file.path, file.source_path):
            names = path.split("/")
            if any("/".join(names[start:]) in self._outputs for start in range(len(names))):
                return True
        return False

    @cached_property
    def _outputs(self) -> set[str]:
        """The declared outputs in normal form. Each matches the end of a path, so a bare __init__.py is left out."""
        outputs = {posixpath.normpath(output).lstrip("/") for output in self.declared_outputs()}
        return outputs - {"__init__.py"}

    @property
    def may_rewrite_modules(self) -> bool:
        """Whether a module in the wheel may differ from its source file.

        That is possible if the backend is not known to copy modules unchanged, or if the build runs other code too: an
        in-tree backend, a plugin, a build script or a hook.
        """
        configuration = self.configuration
        if not self.copies_modules or not self.is_named:
            return True
        if configuration.value("build-system.backend-path"):
            return True
        has_plugins = len(configuration.strings("build-system.requires")) > 1
        has_scripts = any(name in configuration.files for name in self.scripts)
        return has_plugins or has_scripts or self.names_a_hook

    @property
    def names_a_hook(self) -> bool:
        """Whether the settings make the build run custom code, such as a hatch build hook or setuptools' `cmdclass`."""
        return False

    def place_of(self, field: str) -> FieldLocation | None:
        """Return where the project declares a field such as "dependencies", if that is outside [project]."""
        return None

    def generates(self, path: str, head: bytes) -> bool:
        """Return whether the backend itself wrote this member of a wheel. `head` is the start of its contents."""
        return False
