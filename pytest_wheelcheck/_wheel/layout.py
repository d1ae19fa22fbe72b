"""What a wheel's file names alone say: its special folders, where files install, and what can be imported."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from packaging.utils import canonicalize_name

SCHEMES = ("purelib", "platlib", "headers", "scripts", "data")

_EXTENSION = re.compile(
    r"(?P<stem>[^.]+)(?:\.(?P<abi>abi3[^.]*|(?:cpython-|cp\d|pypy|graalpy|pyston)[^.]*))?\.(?P<suffix>so|pyd)"
)


class ExtensionName(NamedTuple):
    """'_core.cp312-win_amd64.pyd' is ('_core', 'cp312-win_amd64', 'pyd'). `abi` is empty in '_core.so'."""

    stem: str
    abi: str
    suffix: str


def split_extension(path: str) -> ExtensionName | None:
    """The parts of a name that Python would try as an extension module. A plain library can have such a name too."""
    match = _EXTENSION.fullmatch(path.rpartition("/")[2]) if path.endswith((".so", ".pyd")) else None
    return ExtensionName(match["stem"], match["abi"] or "", match["suffix"]) if match else None


def is_extension(path: str, *, has_init: bool | None = None) -> bool:
    """Whether a file is an extension module.

    An ABI suffix or .pyd settles it, but a bare NAME.so may as well be a library. For that, `has_init` decides:
    whether it is known to have Python's init function. With only the name to go by, libNAME.so is a library.
    Snapshots are written by this answer, so it is part of their format.
    """
    name = split_extension(path)
    if name is None:
        return False
    if name.abi or name.suffix == "pyd":
        return True
    return not name.stem.startswith("lib") if has_init is None else has_init


def is_named_as_extension(path: str) -> bool:
    """Whether the name alone leaves no doubt."""
    return is_extension(path, has_init=False)


def is_shared_library(path: str) -> bool:
    """Whether the name is that of a shared library, and of no extension module."""
    return bool(re.fullmatch(r"(?i).+\.(dll|dylib|so(\.[\w.]+)?)", path)) and not is_extension(path)


def module_name(site_path: str) -> str | None:
    """The dotted name under which a path in site-packages is found, whether or not its parts are identifiers."""
    folder, _, base = site_path.rpartition("/")
    if base.endswith((".py", ".pyc")):
        stem = base.rpartition(".")[0]
    elif extension := split_extension(base):
        stem = extension.stem
    else:
        return None
    if not stem or "." in stem or "." in folder:
        return None
    return (folder if stem == "__init__" else f"{folder}/{stem}").strip("/").replace("/", ".") or None


def parents(path: str) -> Iterator[str]:
    """The folders above a path, nearest first."""
    while path := path.rpartition("/")[0]:
        yield path


def paths_below(folder: str, sorted_paths: list[str]) -> list[str]:
    """Return the paths at any depth in a folder, without looking at the others. The folder "" holds them all."""
    if not folder:
        return sorted_paths
    # "0" is the character after "/".
    return sorted_paths[bisect_left(sorted_paths, f"{folder}/") : bisect_left(sorted_paths, f"{folder}0")]


class Layout:
    """Built from the archive's file names and the project's name."""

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
        """The project's own metadata folder: the one named after it, or else the only one."""
        own = [root for root in self.dist_infos if canonicalize_name(split_dist_info(root)[0]) == self._project]
        own.sort(key=lambda root: f"{root}/WHEEL" not in self.files)
        if own:
            return own[0]
        return self.dist_infos[0] if len(self.dist_infos) == 1 else None

    @cached_property
    def data(self) -> str | None:
        """The .data folder, or the name that it would have."""
        expected = self.dist_info and self.dist_info.removesuffix(".dist-info") + ".data"
        present = [root for root in self.roots if _is_data(root)]
        return present[0] if present and expected not in present else expected

    def destination(self, name: str) -> tuple[str, str]:
        """The scheme that a member installs into, and its path there. Both library schemes are 'site'."""
        root, _, rest = name.partition("/")
        if not (rest and _is_data(root)):
            return "site", name.removeprefix("./")
        scheme, _, path = rest.partition("/")
        if path and scheme in ("purelib", "platlib"):
            return "site", path
        return scheme, path

    @cached_property
    def site(self) -> dict[str, str]:
        """Path in site-packages to archive path, for all but the metadata folders."""
        metadata = tuple(f"{root}/" for root in self.dist_infos)
        placed = ((self.destination(name), name) for name in self.files if not name.startswith(metadata))
        return {path: name for (scheme, path), name in placed if scheme == "site"}

    @cached_property
    def folders(self) -> frozenset[str]:
        """Every folder in site-packages. Each one can be imported, as a namespace package at least."""
        found: set[str] = set()
        for path in self.site:
            for parent in parents(path):
                if parent in found:
                    break
                found.add(parent)
        return frozenset(found)

    @cached_property
    def modules(self) -> dict[str, list[str]]:
        """Dotted name to the archive paths that provide it. A regular package is here through its __init__."""
        found: dict[str, list[str]] = {}
        for path, name in self.site.items():
            if module := module_name(path):
                found.setdefault(module, []).append(name)
        return found

    def has_folder(self, dotted: str) -> bool:
        return dotted.replace(".", "/") in self.folders

    def is_package(self, dotted: str) -> bool:
        """Whether this is a regular package: a folder with an __init__."""
        return any(name.rpartition("/")[2].startswith("__init__.") for name in self.modules.get(dotted, ()))

    @cached_property
    def top_level(self) -> frozenset[str]:
        """The names that the wheel adds to site-packages for Python or a type checker to import."""
        folders = {folder for folder in self.folders if "/" not in folder} - {"__pycache__"}
        loose = (path for path in self.site if "/" not in path and not is_shared_library(path))
        names = folders | set(filter(None, map(module_name, loose)))
        return frozenset(name for name in names if name.removesuffix("-stubs").isidentifier())


def split_dist_info(folder: str) -> tuple[str, str]:
    """The name and the version in a metadata folder's name."""
    stem = folder.removesuffix(".dist-info")
    match = re.fullmatch(r"(.+?)-(v?\d.*)", stem)
    name, _, version = stem.partition("-")
    return (match[1], match[2]) if match else (name, version)


def _is_data(root: str) -> bool:
    # pip takes any root that ends so; the hyphen spares a package's own 'x.data' folder.
    return root.endswith(".data") and "-" in root
