"""setuptools, which pyproject.toml, setup.cfg, setup.py and MANIFEST.in configure together."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property, partial
from typing import Any

from ..._wheel.layout import parents
from ..backend import Backend, BuildInput, DeclaredExtensions, FieldLocation, ReadText
from ..configuration import as_table, strings_in
from ..glob_index import GlobIndex
from ..listing import CopiedFile, IncludePattern, ListEntry, PackageFile, patterns_of
from ..patterns import PatternList, glob_matches
from . import data_files, package_data
from .manifest import ManifestRule, parse_manifest
from .setup_cfg import files_named_by, parse_setup_cfg
from .setup_script import SetupScript

FINDERS = ("find_packages", "find_namespace_packages")
# For each field of [project], this has the matching argument of setup() and the section of setup.cfg.
_LEGACY_FIELDS = {
    "dependencies": ("install_requires", "options"),
    "optional-dependencies": ("extras_require", "options.extras_require"),
    "requires-python": ("python_requires", "options"),
    "scripts": ("entry_points", "options.entry_points"),
    "gui-scripts": ("entry_points", "options.entry_points"),
    "entry-points": ("entry_points", "options.entry_points"),
    "urls": ("project_urls", "metadata"),
    "readme": ("long_description", "metadata"),
    "classifiers": ("classifiers", "metadata"),
    "license-files": ("license_files", "metadata"),
}


class Setuptools(Backend):
    """setuptools ships modules by package, and data only where a setting asks for it."""

    name = "setuptools"
    module = "setuptools"
    generators = ("setuptools", "bdist-wheel")

    table = "tool.setuptools"
    settings_files = ("setup.cfg", "setup.py", "MANIFEST.in")
    scripts = ("setup.py",)
    input_keys = (
        "tool.setuptools.dynamic.*.file",
        "tool.setuptools.dynamic.optional-dependencies.*.file",
        "tool.setuptools.ext-modules.*.sources",
        "tool.setuptools.script-files",
    )

    ships_whole_packages = False
    ships_only_listed_data = True
    copies_excluded_files = True

    copies_modules = True
    logged_step = "bdist_wheel"
    output_folders = ("build",)
    output_prefixes = ("build/lib/", "build/lib.", "build/bdist.", "build/temp.")
    generated_in_sdist = ("setup.cfg", "MANIFEST")
    editable_files = ("__editable__[._]*",)

    ship_advice = (
        "list the package of {path} in `packages` (or the module in `py-modules`), or let the finder's `include` and "
        "`exclude` take it; find_packages() needs an __init__.py in each folder"
    )
    sdist_advice = "have MANIFEST.in include {path}"
    exclude_advice = (
        "narrow `packages`, or `include` and `exclude` of the package finder ([tool.setuptools.packages.find]), or use "
        "exclude-package-data; delete a stale build/ folder and *.egg-info first"
    )
    absolute_target_advice = (
        "if `data_files` has an absolute target in /{folder}, make it relative to the environment's prefix, or ship "
        "the files as package data, since a wheel cannot install outside its environment"
    )
    py2_tag_advice = "remove `universal = 1` from [bdist_wheel] in setup.cfg"

    @classmethod
    def is_named_by(cls, build_backend: str) -> bool:
        # This also matches a wrapper, such as scikit_build_core.setuptools.build_meta.
        return "setuptools" in build_backend

    @classmethod
    def how_to_ship(cls, path: str, package: str | None = None) -> str:
        if "/" not in path or path.endswith(".py"):
            return super().how_to_ship(path)
        package = package or path.partition("/")[0]
        within_package = path.removeprefix(f"{package}/")
        return f'add "{within_package}" to package-data for {package.replace("/", ".")}'

    @classmethod
    def where_to_look(cls, path: str) -> str:
        return f"look in setup.py, and in the build log, for what leaves {path} out"

    @property
    def other_settings(self) -> list[Any]:
        directives = re.findall(r"(?:file|attr):(.*)", self.configuration.texts.get("setup.cfg", ""))
        return [self.configuration.value("tool.setuptools_scm"), *directives]

    def excluding(self, file: PackageFile) -> list[str]:
        return self.pruning(file) + self._excluding_package(file) + self._excluding_data(file)

    def including(self, file: PackageFile) -> list[str]:
        globs = self.in_manifest(file)
        # A module ships with its package whatever MANIFEST.in says. So a broad glob such as *.py is no sign that the
        # author wants this module in the wheel, and only a line with its exact path counts.
        if file.path.endswith(".py"):
            globs = [glob for glob in globs if glob == file.source_path]
        return globs + self.in_package_data(file)

    def pruning(self, file: PackageFile) -> list[str]:
        """Return the globs of MANIFEST.in that keep the file out of the sdist. A later rule can add it again."""
        globs: list[str] = []
        for rule in self._manifest_rules(file):
            if rule.adds:
                globs.clear()
            else:
                globs.append(rule.glob)
        return globs

    def in_manifest(self, file: PackageFile) -> list[str]:
        """Return the globs of MANIFEST.in that add the file."""
        return [rule.glob for rule in self._manifest_rules(file) if rule.adds]

    def in_package_data(self, file: PackageFile) -> list[str]:
        """Return the entries of package-data that match the file."""
        matching = []
        for pattern, within_package in self._patterns_for(file, self._package_data_index):
            if glob_matches(posixpath.normpath(pattern), within_package, dotfiles=False):
                matching.append(pattern)
        return matching

    def include_patterns(self) -> Iterator[IncludePattern]:
        """Yield the entries of package-data and data-files.

        MANIFEST.in is left out, since setuptools itself warns of a line there that matches nothing.
        """
        for package, entries in self._package_data.items():
            for entry in strings_in(entries):
                setting = ListEntry(self._option_as_written("package_data"), entry)
                glob = package_data.glob_of(package, entry)
                yield IncludePattern(setting, partial(package_data.matches, glob), glob)
        for entries in self._data_files.values():
            yield from patterns_of(self._option_as_written("data_files"), entries, data_files.matches)

    def copied_files(self) -> Iterator[CopiedFile]:
        return data_files.copies(self._option_as_written("data_files"), self._data_files, self.configuration.files)

    def included_paths(self) -> list[str]:
        return [rule.glob for rule in self.manifest if rule.adds]

    def declared_outputs(self) -> Iterator[str]:
        yield from super().declared_outputs()
        yield from self.section("versioneer").get("versionfile_build", ())
        yield from self.script.paths_it_may_write()

    def place_of(self, field: str) -> FieldLocation | None:
        """Return where a field is set if not in [project]: in a file that `dynamic` names, setup.cfg or setup.py."""
        if self.configuration.declares(field) or field not in _LEGACY_FIELDS:
            return None
        if files := self.configuration.all_strings(f"tool.setuptools.dynamic.{field}.file"):
            return FieldLocation(files[0])
        key, section = _LEGACY_FIELDS[field]
        is_in_cfg = "name" in self.section("metadata") or key in self.section(section)
        if is_in_cfg and not self.script.has_setup_argument(key):
            # A section such as [options.entry_points] is the field's whole value, so there is no key to name.
            is_whole_section = "." in section
            return FieldLocation(f"[{section}] of setup.cfg", "" if is_whole_section else key, has_quotes=False)
        return FieldLocation("setup.py", key) if "setup.py" in self.configuration.texts else None

    def build_inputs(self) -> Iterator[BuildInput]:
        """Yield the files that pyproject.toml names, that setup.cfg names with `file:`, or that setup.py reads."""
        for build_input in super().build_inputs():
            yield build_input._replace(substitutes=_substitutes_for_pyx(build_input.path))
        for section in ("metadata", "options", "options.extras_require"):
            for key, value in self._setup_cfg.get(section, {}).items():
                for path in files_named_by(value):
                    yield BuildInput(path, f"{key} in setup.cfg")
        for read in self.script.trace.reads:
            substitutes = _substitutes_for_pyx(read.path) + _cython_sources_of(read.path)
            yield BuildInput(read.path, f"setup.py:{read.line}", read.is_guarded, substitutes)

    def why_inputs_are_incomplete(self) -> str | None:
        if self.script.trace.error:
            return f"setup.py cannot be read by this Python: {self.script.trace.error}"
        return None

    def declared_names(self) -> Iterator[str]:
        yield from self.script.literals("name")
        yield self._setup_cfg.get("metadata", {}).get("name", "")

    def declared_versions(self, read: ReadText) -> Iterator[str]:
        for path in self.configuration.all_strings("tool.setuptools.dynamic.version.file"):
            yield read(path)
        yield from self.script.literals("version")
        in_setup_cfg = self._setup_cfg.get("metadata", {}).get("version", "")
        for path in files_named_by(in_setup_cfg):
            yield read(path)
        yield in_setup_cfg

    @property
    def may_add_version_suffix(self) -> bool:
        return "tag_" in self.configuration.texts.get("setup.cfg", "")  # This finds `tag_build` and `tag_date`.

    def declared_extensions(self) -> DeclaredExtensions:
        """Return the extension modules that have sources and are declared under no condition."""
        tables = self.configuration.value("tool.setuptools.ext-modules")
        if isinstance(tables, list):
            names = []
            for table in tables:
                extension = as_table(table)
                if extension.get("sources"):
                    names.append(extension.get("name"))
            modules = strings_in(names)
        else:
            modules = self.script.extensions()
        return DeclaredExtensions(modules, are_certain=not self.names_a_hook)

    @property
    def names_a_hook(self) -> bool:
        """Whether the project replaces a command. Its `build_ext` may then skip extensions or rename them."""
        in_files = self.configuration.value("tool.setuptools.cmdclass") or self.section("options").get("cmdclass")
        return bool(in_files) or self.script.has_setup_argument("cmdclass")

    @cached_property
    def manifest(self) -> list[ManifestRule]:
        return parse_manifest(self.configuration.texts.get("MANIFEST.in", ""))

    @cached_property
    def _manifest_index(self) -> GlobIndex[ManifestRule]:
        return GlobIndex((rule.glob, rule) for rule in self.manifest)

    def _manifest_rules(self, file: PackageFile) -> list[ManifestRule]:
        candidates = self._manifest_index.candidates(file.source_path)
        return [rule for rule in candidates if glob_matches(rule.glob, file.source_path)]

    def _excluding_package(self, file: PackageFile) -> list[str]:
        """Return the patterns by which the package finder excludes the file's package.

        Excluding a package also excludes its folders of data, but not its subpackages. So it takes both "demo.dev" and
        "demo.dev.*" to exclude one tree. Such a pair is one exclusion, and is given as its first half.
        """
        patterns = []
        for folder, source_folder in zip(parents(file.path), parents(file.source_path), strict=False):
            patterns += self._excluded_package_patterns.matching(folder.replace("/", "."))
            if f"{source_folder}/__init__.py" in self.configuration.files:
                break
        return [pattern.removesuffix(".*") for pattern in patterns]

    @cached_property
    def _excluded_package_patterns(self) -> PatternList:
        return PatternList(self._excluded_packages, lambda pattern, package: fnmatchcase(package, pattern))

    def _excluding_data(self, file: PackageFile) -> list[str]:
        """Return the entries of exclude-package-data that match. Unlike in package-data, `*` spans folders there."""
        patterns = []
        for pattern, within_package in self._patterns_for(file, self._excluded_data_index):
            is_module_of_the_package = "/" not in within_package and within_package.endswith(".py")
            if fnmatchcase(within_package, pattern) and not is_module_of_the_package:
                patterns.append(pattern)
        return patterns

    def _patterns_for(self, file: PackageFile, indexes: dict[str, GlobIndex[str]]) -> Iterator[tuple[str, str]]:
        """Yield the patterns that may match a file in each package above it, with its path within that package."""
        for folder in parents(file.path):
            within_package = file.path.removeprefix(f"{folder}/")
            keys = [folder.replace("/", ".")]
            init = f"{file.source_path.removesuffix(within_package)}__init__.py"
            if self.finds_namespaces or init in self.configuration.files:
                keys += ["*", ""]  # Both keys mean every package.
            for key in keys:
                if key in indexes:
                    for pattern in indexes[key].candidates(within_package):
                        yield pattern, within_package

    @cached_property
    def finds_namespaces(self) -> bool:
        """Whether a folder without an __init__.py may be a package."""
        in_cfg = self.section("options").get("packages") == ["find:"]
        in_pyproject = self.configuration.value("tool.setuptools.packages.find.namespaces") is False
        return not (in_cfg or in_pyproject or self.script.calls("find_packages"))

    @cached_property
    def _excluded_packages(self) -> list[str]:
        if self.configuration.value("tool.setuptools.packages") is not None:
            return self.configuration.strings("tool.setuptools.packages.find.exclude")
        in_code = []
        for call in self.script.calls(*FINDERS):
            in_code += strings_in(self.script.argument(call, "exclude", 1))
        return in_code or self.section("options.packages.find").get("exclude", [])

    @cached_property
    def _package_data(self) -> dict[str, Any]:
        return self._per_package("package_data")

    @cached_property
    def excluded_data(self) -> dict[str, Any]:
        return self._per_package("exclude_package_data")

    @cached_property
    def _package_data_index(self) -> dict[str, GlobIndex[str]]:
        return package_data.index_by_package(self._package_data)

    @cached_property
    def _excluded_data_index(self) -> dict[str, GlobIndex[str]]:
        return package_data.index_by_package(self.excluded_data)

    @cached_property
    def _data_files(self) -> dict[str, list[str]]:
        for value in self._values_outside_setup_cfg("data_files"):
            if value:
                return data_files.by_folder(value)
        return data_files.by_folder(self.section("options.data_files"))

    def _option_as_written(self, option: str) -> str:
        """Return an option's name as this project writes it: pyproject.toml has hyphens."""
        hyphenated = option.replace("_", "-")
        return hyphenated if self.configuration.value(f"tool.setuptools.{hyphenated}") else option

    def _per_package(self, option: str) -> dict[str, Any]:
        """Return an option that maps packages to patterns, such as package_data."""
        for value in self._values_outside_setup_cfg(option):
            if table := as_table(value):
                # In setup.py, a key may be any literal.
                return {package: patterns for package, patterns in table.items() if isinstance(package, str)}
        return self.section(f"options.{option}")

    def _values_outside_setup_cfg(self, option: str) -> list[Any]:
        """Return an option's value in pyproject.toml, followed by its value in each call of setup().

        The values are in order of precedence, and all of them take precedence over setup.cfg. An unset value is None.
        """
        hyphenated = option.replace("_", "-")
        values = [self.configuration.value(f"tool.setuptools.{hyphenated}")]
        values += [self.script.argument(call, option) for call in self.script.calls("setup")]
        return values

    def section(self, name: str) -> dict[str, list[str]]:
        """Return a section of setup.cfg with each value as a list. Items are separated by lines, or else by commas."""
        lists = {}
        for key, value in self._setup_cfg.get(name, {}).items():
            separator = "\n" if "\n" in value else ","
            items = [item.strip() for item in value.split(separator)]
            lists[key] = strings_in(items)
        return lists

    @cached_property
    def _setup_cfg(self) -> dict[str, dict[str, str]]:
        return parse_setup_cfg(self.configuration.texts.get("setup.cfg", ""))

    @cached_property
    def script(self) -> SetupScript:
        return SetupScript(self.configuration.texts.get("setup.py", ""))


def _substitutes_for_pyx(path: str) -> tuple[str, ...]:
    """Return what can stand in for a Cython file: its output, which setuptools falls back on, or its template."""
    stem, suffix = posixpath.splitext(path)
    if suffix != ".pyx":
        return ()
    return (f"{stem}.c", f"{stem}.cpp", f"{path}.in", f"{path}.tp")


def _cython_sources_of(path: str) -> tuple[str, ...]:
    """Return the files from which setup.py may generate a C or C++ file."""
    stem, suffix = posixpath.splitext(path)
    if suffix not in (".c", ".cpp"):
        return ()
    return (f"{stem}.pyx", f"{stem}.pyx.in", f"{stem}.pyx.tp")
