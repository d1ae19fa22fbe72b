"""setuptools, which pyproject.toml, setup.cfg, setup.py and MANIFEST.in configure together."""

from __future__ import annotations

import ast
import configparser
import posixpath
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, NamedTuple

from ..._wheel.layout import parents
from ..backend import Backend, PackageFile, as_table, strings_in
from ..patterns import glob_matches

FINDERS = ("find_packages", "find_namespace_packages")


class ManifestRule(NamedTuple):
    """One pattern of a command of MANIFEST.in, as a glob from the project's folder."""

    adds: bool
    glob: str


class Setuptools(Backend):
    """Of setup.py, only values that are written out are known."""

    name, module, table = "setuptools", "setuptools", "tool.setuptools"
    ships_whole_packages = False

    def excludes(self, file: PackageFile) -> bool:
        return self.is_pruned(file) or self._is_in_excluded_package(file) or self._is_excluded_data(file)

    def including(self, file: PackageFile) -> list[str]:
        found = self.in_manifest(file)
        if file.path.endswith(".py"):  # a module ships with its package, so a wildcard says nothing more of it
            found = [glob for glob in found if glob == file.source_path]
        return found + self.in_package_data(file)

    def is_pruned(self, file: PackageFile) -> bool:
        """Whether MANIFEST.in keeps it out of the sdist."""
        rules = self._manifest_rules(file)
        return bool(rules) and not rules[-1].adds

    def in_manifest(self, file: PackageFile) -> list[str]:
        return [rule.glob for rule in self._manifest_rules(file) if rule.adds]

    def in_package_data(self, file: PackageFile) -> list[str]:
        patterns = self._patterns_for(file, self._package_data)
        return [each for each, rest in patterns if glob_matches(posixpath.normpath(each), rest, dotfiles=False)]

    def included_paths(self) -> list[str]:
        return [rule.glob for rule in self.manifest if rule.adds]

    @cached_property
    def manifest(self) -> list[ManifestRule]:
        """In order: the last that matches a file decides."""
        text = re.sub(r"(?<!\\)#.*", "", self.configuration.texts.get("MANIFEST.in", ""))
        lines = re.sub(r"\\\r?\n[ \t]*", "", text).replace("\\#", "#").splitlines()
        return [rule for line in lines if line.strip() for rule in _rules_of(*map(posixpath.normpath, line.split()))]

    @cached_property
    def extensions(self) -> list[str]:
        """The extension modules that are declared under no condition, and have sources."""
        tables = self.configuration.value("tool.setuptools.ext-modules")
        if isinstance(tables, list):
            return strings_in([as_table(each).get("name") for each in tables if as_table(each).get("sources")])
        return self.script.extensions()

    @property
    def has_own_commands(self) -> bool:
        """Such a `build_ext` may leave extensions out, or build them under other names."""
        in_script = any(
            key == "cmdclass" for call in self.script.calls("setup") for key, _ in self.script.keywords(call)
        )
        in_files = self.configuration.value("tool.setuptools.cmdclass") or self.section("options").get("cmdclass")
        return in_script or bool(in_files)

    def _manifest_rules(self, file: PackageFile) -> list[ManifestRule]:
        return [rule for rule in self.manifest if glob_matches(rule.glob, file.source_path)]

    def _is_in_excluded_package(self, file: PackageFile) -> bool:
        """Excluding a package leaves its subpackages in, and takes the folders of its data with it."""
        for folder, source_folder in zip(parents(file.path), parents(file.source_path), strict=False):
            if any(fnmatchcase(folder.replace("/", "."), pattern) for pattern in self._excluded_packages):
                return True
            if f"{source_folder}/__init__.py" in self.configuration.files:
                break
        return False

    def _is_excluded_data(self, file: PackageFile) -> bool:
        """Here `*` spans folders, as it does not in package-data. A package's own modules are no data."""
        return any(
            fnmatchcase(rest, pattern) and ("/" in rest or not rest.endswith(".py"))
            for pattern, rest in self._patterns_for(file, self.excluded_data)
        )

    def _patterns_for(self, file: PackageFile, table: dict[str, Any]) -> Iterator[tuple[str, str]]:
        """Each pattern that a table has for a package above the file, with the file's path within that package."""
        for folder in parents(file.path):
            rest = file.path.removeprefix(f"{folder}/")
            keys = [folder.replace("/", ".")]
            if self.finds_namespaces or f"{file.source_path.removesuffix(rest)}__init__.py" in self.configuration.files:
                keys += ["*", ""]
            yield from ((pattern, rest) for key in keys for pattern in strings_in(table.get(key)))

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
        calls = self.script.calls(*FINDERS)
        in_code = [name for call in calls for name in strings_in(self.script.argument(call, "exclude", 1))]
        return in_code or self.section("options.packages.find").get("exclude", [])

    @cached_property
    def _package_data(self) -> dict[str, Any]:
        return self._per_package("package_data")

    @cached_property
    def excluded_data(self) -> dict[str, Any]:
        return self._per_package("exclude_package_data")

    def _per_package(self, option: str) -> dict[str, Any]:
        """pyproject.toml overrules setup.py, which overrules setup.cfg."""
        tables = [self.configuration.value(f"tool.setuptools.{option.replace('_', '-')}")]
        tables += [self.script.argument(call, option) for call in self.script.calls("setup")]
        return next(filter(None, map(as_table, tables)), self.section(f"options.{option}"))

    def section(self, name: str) -> dict[str, list[str]]:
        """A section of setup.cfg whose values are lists, with an item on each line or else between commas."""
        return {
            key: strings_in([item.strip() for item in value.split("\n" if "\n" in value else ",")])
            for key, value in setup_cfg_section(self.configuration.texts.get("setup.cfg", ""), name).items()
        }

    @cached_property
    def script(self) -> SetupScript:
        return SetupScript(self.configuration.texts.get("setup.py", ""))


class SetupScript:
    """The calls in a setup.py, and their arguments."""

    def __init__(self, text: str) -> None:
        module = parse_script(text)
        self._statements = module.body
        self._nodes = list(ast.walk(module))

    def calls(self, *functions: str) -> list[ast.Call]:
        return [node for node in self._nodes if isinstance(node, ast.Call) and _function_of(node) in functions]

    def extensions(self) -> list[str]:
        """The names in `ext_modules`. A script with several calls of setup() chooses among them, and gives none."""
        calls = self.calls("setup")
        given = [value for key, value in self.keywords(calls[0]) if key == "ext_modules"] if len(calls) == 1 else []
        return [name for value in given for name in self._extensions_in(value, frozenset())]

    def _extensions_in(self, node: ast.expr, followed: frozenset[str]) -> Iterator[str]:
        parts: list[ast.expr] = []
        if isinstance(node, (ast.List, ast.Tuple)):
            parts = node.elts
        elif isinstance(node, ast.Name) and node.id not in followed and self._is_constant(node.id):
            parts, followed = self._assigned(node.id), followed | {node.id}
        elif isinstance(node, ast.Call) and _function_of(node) == "cythonize":
            parts = node.args[:1]
        elif isinstance(node, ast.Call) and _function_of(node) in ("Extension", "Pybind11Extension"):
            is_a_stand_in = self.argument(node, "sources", 1) in ([], ())  # to get the wheel a platform tag
            if not is_a_stand_in:
                yield from strings_in([self.argument(node, "name", 0)])
        for part in parts:
            yield from self._extensions_in(part, followed)

    def _is_constant(self, name: str) -> bool:
        """Whether it is assigned once, outside any condition, and nothing is taken out of it."""
        values = self._assigned(name)
        is_at_the_top = any(isinstance(node, ast.Assign) and [node.value] == values for node in self._statements)
        is_shortened = any(
            ast.unparse(call.func).startswith(f"{name}.") for call in self.calls("remove", "pop", "clear")
        )
        return is_at_the_top and not is_shortened

    def argument(self, call: ast.Call, name: str, position: int | None = None) -> Any:
        """Its value if that is written out, there or in the one assignment to a variable. Otherwise None."""
        given = [value for key, value in self.keywords(call) if key == name]
        if position is not None:
            given += call.args[position : position + 1]
        if given and isinstance(given[0], ast.Name):
            given = self._assigned(given[0].id)
        with suppress(ValueError, TypeError):
            if len(given) == 1:
                return ast.literal_eval(given[0])
        return None

    def keywords(self, call: ast.Call) -> Iterator[tuple[str, ast.expr]]:
        """With those of a `**options` whose dictionary is written out."""
        for keyword in call.keywords:
            if keyword.arg:
                yield keyword.arg, keyword.value
                continue
            for table in self._assigned(keyword.value.id) if isinstance(keyword.value, ast.Name) else [keyword.value]:
                if isinstance(table, ast.Dict):
                    pairs = zip(table.keys, table.values, strict=True)
                    yield from ((str(key.value), value) for key, value in pairs if isinstance(key, ast.Constant))
                elif isinstance(table, ast.Call) and table in self.calls("dict"):
                    yield from ((each.arg, each.value) for each in table.keywords if each.arg)

    def _assigned(self, name: str) -> list[ast.expr]:
        assignments = (node for node in self._nodes if isinstance(node, ast.Assign))
        return [node.value for node in assignments if any(getattr(each, "id", "") == name for each in node.targets)]


def _function_of(call: ast.Call) -> str:
    """Its name, without that of its module or object."""
    return str(getattr(call.func, "id", getattr(call.func, "attr", "")))


class _SetupCfg(configparser.RawConfigParser):
    def optionxform(self, optionstr: str) -> str:
        return optionstr  # a key may be a package's name, whose case counts


def setup_cfg_section(text: str, name: str) -> dict[str, str]:
    """Empty if it is absent, or if the file cannot be parsed: the build then says what is wrong."""
    parser = _SetupCfg()
    with suppress(configparser.Error):
        parser.read_string(text)
        return dict(parser.items(name))
    return {}


def parse_script(text: str) -> ast.Module:
    """An empty module for code that cannot be parsed."""
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of escape sequences, in code that is not ours
        return ast.parse(text)
    return ast.Module([], [])


def _rules_of(command: str, *words: str) -> list[ManifestRule]:
    globs: list[str] = []
    if command in ("include", "exclude"):
        globs = list(words)
    elif command in ("global-include", "global-exclude"):
        globs = [f"**/{word}" for word in words]
    elif command in ("recursive-include", "recursive-exclude"):
        globs = [posixpath.join(words[0], "**", word) for word in words[1:]]
    elif command in ("graft", "prune"):
        globs = [posixpath.join(word, "**") for word in words[:1]]
    if command == "include":
        globs = [glob.replace("**", "*") for glob in globs]  # it alone does not search recursively
    if command == "graft" or command.endswith("include"):
        return [ManifestRule(True, posixpath.normpath(glob)) for glob in globs]
    return [ManifestRule(False, glob) for glob in globs]
