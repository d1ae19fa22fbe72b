"""What a wheel's file names alone say: its special folders, where files install, and what can be imported."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from packaging.utils import canonicalize_name

SCHEMES = ("purelib", "platlib", "headers", "scripts", "data")

# Examples: _core.cpython-312-x86_64-linux-gnu.so, _core.abi3.so, _core.pyd
_EXTENSION = re.compile(
    r"(?P<stem>[^.]+)(?:\.(?P<abi>abi3[^.]*|(?:cpython-|cp\d|pypy|graalpy|pyston)[^.]*))?\.(?P<suffix>so|pyd)"
)


class ExtensionName(NamedTuple):
    """The parts of an extension module's file name.

    '_core.cp312-win_amd64.pyd' gives ('_core', 'cp312-win_amd64', 'pyd'). `abi` is empty for '_core.so'.
    """

    stem: str
    abi: str
    suffix: str


def split_extension(path: str) -> ExtensionName | None:
    """Split a file name that Python would try as an extension module. A plain library can have such a name too."""
    if not path.endswith((".so", ".pyd")):
        return None
    match = _EXTENSION.fullmatch(path.rpartition("/")[2])
    if match is None:
        return None
    return ExtensionName(match["stem"], match["abi"] or "", match["suffix"])


def module_of(path: str) -> str | None:
    """Return the last part of an extension's module name: 'core' for both a/core.so and a/core/__init__.so."""
    name = split_extension(path)
    if name is None:
        return None
    return PurePosixPath(path).parent.name if name.stem == "__init__" else name.stem


def is_extension(path: str, *, has_init: bool | None = None) -> bool:
    """Return whether a file is an extension module.

    A name with an ABI suffix or .pyd always is one. A bare NAME.so may be a plain library, so `has_init` decides:
    whether the file exports Python's init function. If that is None, libNAME.so is a library and any other name is
    an extension. Snapshots depend on this result, so it is part of their format.
    """
    name = split_extension(path)
    if name is None:
        return False
    if name.abi or name.suffix == "pyd":
        return True
    if has_init is None:
        return not name.stem.startswith("lib")
    return has_init


def is_named_as_extension(path: str) -> bool:
    """Return whether the file name proves an extension module: it has an ABI suffix, or ends in .pyd."""
    return is_extension(path, has_init=False)


def is_shared_library(path: str) -> bool:
    """Return whether a file is named as a shared library, such as libz.so.1, and not as an extension module."""
    return bool(re.fullmatch(r"(?i).+\.(dll|dylib|so(\.[\w.]+)?)", path)) and not is_extension(path)


def is_mypyc_helper(name: str) -> bool:
    """Return whether a module's name or path is that of the shared code that mypyc generates, such as 'a1b2__mypyc'."""
    return name.endswith("__mypyc") or "__mypyc." in name


def library_stem(name: str) -> str:
    """Return a library's bare name: 'libcog-1a2b3c4d.so.1', 'cog.dll' and 'libcog*' all give 'cog'."""
    return re.split(r"[-.*]", name.lower().removeprefix("lib"))[0]


def module_name(site_path: str) -> str | None:
    """Return the dotted name of a file in site-packages: 'a/b/__init__.py' gives 'a.b'.

    The parts need not be identifiers. A file that is not a module gives None.
    """
    folder, _, base = site_path.rpartition("/")
    if base.endswith((".py", ".pyc")):
        stem = base.rpartition(".")[0]
    elif extension := split_extension(base):
        stem = extension.stem
    else:
        return None
    if not stem or "." in stem or "." in folder:
        return None
    module_path = folder if stem == "__init__" else f"{folder}/{stem}"
    return module_path.strip("/").replace("/", ".") or None


def parents(path: str) -> Iterator[str]:
    """Yield the folders above a path, nearest first: 'a/b/c.py' gives 'a/b' and 'a'."""
    while path := path.rpartition("/")[0]:
        yield path


def folders_above(paths: Iterable[str]) -> set[str]:
    """Return every folder that holds one of the paths, directly or further down."""
    folders: set[str] = set()
    for path in paths:
        folders.update(parents(path))
    return folders


def paths_by_file_name(paths: Iterable[str]) -> dict[str, list[str]]:
    """Group paths by their last part. Each group keeps the order of `paths`."""
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(path.rpartition("/")[2], []).append(path)
    return groups


def paths_below(folder: str, sorted_paths: list[str]) -> list[str]:
    """Return the paths at any depth in a folder, without looking at the others. The folder "" holds them all."""
    if not folder:
        return sorted_paths
    # "0" is the character after "/".
    start = bisect_left(sorted_paths, f"{folder}/")
    end = bisect_left(sorted_paths, f"{folder}0")
    return sorted_paths[start:end]


class Layout:
    """The folders, modules and install locations of a wheel, worked out from its file names and project name."""

    def __init__(self, files: Collection[str], project: str | None) -> None:
        self.files = files
        self._project = project

    @cached_property
    def roots(self) -> list[str]:
        """The folders at the archive's root."""
        return sorted({name.partition("/")[0] for name in self.files if "/" in name})

    @cached_property
    def dist_infos(self) -> list[str]:
        return [root for root in self.roots if root.endswith(".dist-info")]

    @cached_property
    def dist_info(self) -> str | None:
        """The project's own metadata folder: the one named after the project, or else the only one."""
        named_for_project = []
        for root in self.dist_infos:
            name, _ = split_dist_info(root)
            if canonicalize_name(name) == self._project:
                named_for_project.append(root)
        for root in named_for_project:
            if f"{root}/WHEEL" in self.files:
                return root
        if named_for_project:
            return named_for_project[0]
        return self.dist_infos[0] if len(self.dist_infos) == 1 else None

    @cached_property
    def data(self) -> str | None:
        """The name of the wheel's NAME-VERSION.data folder. If it is absent, the name that matches the dist-info."""
        expected = self.dist_info.removesuffix(".dist-info") + ".data" if self.dist_info else None
        present = [root for root in self.roots if _is_data_folder(root)]
        if present and expected not in present:
            return present[0]
        return expected

    def destination(self, name: str) -> tuple[str, str]:
        """Return the scheme that a member installs into, and its path there. purelib and platlib are both 'site'."""
        root, _, rest = name.partition("/")
        if not (rest and _is_data_folder(root)):
            return "site", name.removeprefix("./")
        scheme, _, path = rest.partition("/")
        if path and scheme in ("purelib", "platlib"):
            return "site", path
        return scheme, path

    @cached_property
    def site(self) -> dict[str, str]:
        """A map from each file's path in site-packages to its path in the archive, without the dist-info folders."""
        metadata_folders = tuple(f"{root}/" for root in self.dist_infos)
        archive_paths = {}
        for name in self.files:
            if name.startswith(metadata_folders):
                continue
            scheme, path = self.destination(name)
            if scheme == "site":
                archive_paths[path] = name
        return archive_paths

    @cached_property
    def folders(self) -> frozenset[str]:
        """Every folder in site-packages. Each one can be imported, as a namespace package at least."""
        folders: set[str] = set()
        for path in self.site:
            for parent in parents(path):
                if parent in folders:
                    break
                folders.add(parent)
        return frozenset(folders)

    @cached_property
    def modules(self) -> dict[str, list[str]]:
        """A map from each module's dotted name to its files in the archive. A package's file is its __init__."""
        files_by_module: dict[str, list[str]] = {}
        for path, name in self.site.items():
            if module := module_name(path):
                files_by_module.setdefault(module, []).append(name)
        return files_by_module

    def has_folder(self, dotted: str) -> bool:
        return dotted.replace(".", "/") in self.folders

    def is_package(self, dotted: str) -> bool:
        """Return whether a dotted name is a regular package: a folder with an __init__."""
        return dotted in self._packages

    @cached_property
    def _packages(self) -> set[str]:
        packages = set()
        for module, files in self.modules.items():
            for name in files:
                if name.rpartition("/")[2].startswith("__init__."):
                    packages.add(module)
        return packages

    @cached_property
    def top_level(self) -> frozenset[str]:
        """The names that the wheel adds to site-packages for Python or a type checker to import."""
        names = {folder for folder in self.folders if "/" not in folder} - {"__pycache__"}
        for path in self.site:
            if "/" in path or is_shared_library(path):
                continue
            if module := module_name(path):
                names.add(module)
        return frozenset(name for name in names if name.removesuffix("-stubs").isidentifier())


def split_dist_info(folder: str) -> tuple[str, str]:
    """Split the name of a metadata folder: 'my-app-1.0.dist-info' gives ('my-app', '1.0')."""
    stem = folder.removesuffix(".dist-info")
    if match := re.fullmatch(r"(.+?)-(v?\d.*)", stem):
        return match[1], match[2]
    name, _, version = stem.partition("-")
    return name, version


def _is_data_folder(root: str) -> bool:
    # pip accepts any top folder that ends in .data. We also ask for the hyphen of NAME-VERSION.data, so that a
    # project's own folder 'x.data' is not mistaken for it.
    return root.endswith(".data") and "-" in root
