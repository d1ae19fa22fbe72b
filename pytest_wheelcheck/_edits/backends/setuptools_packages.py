"""How setuptools assigns files to packages, and the patterns by which its package finder selects them."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from ..._backends import PackageFile
from ..._wheel.layout import parents


def is_module(file: PackageFile) -> bool:
    """Return whether setuptools ships the file as a module. A .py file in a folder such as `{{name}}/` is data."""
    if not file.path.endswith(".py"):
        return False
    folders = file.path.split("/")[:-1]
    return all(folder.isidentifier() for folder in folders)


def modules_among(files: Iterable[PackageFile]) -> list[PackageFile]:
    return [file for file in files if is_module(file)]


def data_among(files: Iterable[PackageFile]) -> list[PackageFile]:
    return [file for file in files if not is_module(file)]


def dotted(folder: str) -> str:
    """Return the package name for a folder: "a.b" for "a/b"."""
    return folder.replace("/", ".")


def package_of(file: PackageFile) -> str:
    """Return the dotted name of the file's folder, which is empty for a top-level module."""
    return dotted(posixpath.dirname(file.path))


def packages_of(files: Iterable[PackageFile]) -> set[str]:
    """Return the names of the packages that directly hold a module among the files."""
    return {package_of(file) for file in modules_among(files)} - {""}


def top_level_modules(files: Iterable[PackageFile]) -> list[str]:
    """Return the names of the modules that are in no package, as `py-modules` lists them."""
    names = []
    for file in modules_among(files):
        if "/" not in file.path:
            names.append(file.path.removesuffix(".py"))
    return names


def files_in(packages: set[str], files: list[PackageFile]) -> list[PackageFile]:
    """Return the files that lie at any depth in one of the packages."""
    inside = []
    for file in files:
        if any(dotted(folder) in packages for folder in parents(file.path)):
            inside.append(file)
    return inside


def group_by_package(files: list[PackageFile], shipped: list[PackageFile]) -> dict[str, list[str]]:
    """Group the files by the folder of their package, each as its path relative to that folder.

    For example, demo/data/a.json gives {"demo": ["data/a.json"]}. `shipped` shows which folders are packages.
    """
    with_init: set[str] = set()
    with_modules: set[str] = set()
    for file in shipped:
        if file.path.endswith("/__init__.py"):
            with_init.add(posixpath.dirname(file.path))
        if is_module(file):
            with_modules.add(posixpath.dirname(file.path))
    groups: dict[str, list[str]] = {}
    for file in files:
        folders = list(parents(file.path))
        if not folders:
            continue
        # A file's package is the nearest folder with an __init__.py, or else with a module, or else the top folder.
        package = _first_in(folders, with_init) or _first_in(folders, with_modules) or folders[-1]
        groups.setdefault(package, []).append(file.path.removeprefix(f"{package}/"))
    return groups


def _first_in(folders: list[str], wanted: set[str]) -> str | None:
    for folder in folders:
        if folder in wanted:
            return folder
    return None


def matches_name(pattern: str, name: str) -> bool:
    return fnmatchcase(name, pattern)


def with_subpackages(names: Iterable[str]) -> list[str]:
    """Return the finder's patterns for packages and all that they hold: ["a", "a.*"] for "a"."""
    patterns = []
    for name in names:
        patterns += [name, f"{name}.*"]
    return patterns


def patterns_to_include(names: list[str], unwanted: set[str]) -> list[str]:
    """Return the finder's patterns for these packages, as wide as they can be without matching an unwanted one.

    "demo.*" is better than "demo.sub", because it also finds the next subpackage that is added.
    """
    patterns = [_widest_pattern(name, unwanted) for name in names]
    return list(dict.fromkeys(patterns))


def patterns_to_exclude(names: Iterable[str], kept: Collection[str]) -> list[str]:
    """Return patterns for the package finder's `exclude` that match `names`, and no package in `kept`.

    The patterns are as wide as possible. If only "a" is kept, "a.tests.unit" gives ["a.tests", "a.tests.*"]. If "a.b.c"
    is kept, "a.b" gives only ["a.b"], so that its subpackages are still found.
    """
    needed = set(kept)
    for name in kept:
        needed.update(_parent_packages(name))
    patterns = []
    for name in names:
        droppable = [package for package in (name, *_parent_packages(name)) if package not in needed]
        if droppable:
            patterns += with_subpackages([droppable[-1]])
        else:
            patterns.append(name)
    return list(dict.fromkeys(patterns))


def _widest_pattern(name: str, unwanted: set[str]) -> str:
    for parent in reversed(_parent_packages(name)):
        pattern = f"{parent}.*"
        if not any(fnmatchcase(package, pattern) for package in unwanted):
            return pattern
    return name


def _parent_packages(name: str) -> list[str]:
    """Return the packages above a package, nearest first: ["a.b", "a"] for "a.b.c"."""
    return [dotted(folder) for folder in parents(name.replace(".", "/"))]
