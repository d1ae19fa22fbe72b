"""Finds what a wheel should not put at the top of site-packages, which it shares with every other project."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from .. import _limits
from .._wheel.layout import is_shared_library, module_name
from .._wheel.licences import is_licence_name
from .._wheel.litter import Litter, litter_of
from .._wheel.paths import Kind, generic_kinds, kinds_of
from .._wheel.wheelfile import WheelFile
from . import top_level
from .code.program import program_of

_CHECKOUT_FILES = (
    r"(__init__|__main__|setup|noxfile)\.py|py\.typed|pyproject\.toml|setup\.cfg|tox\.ini"
    r"|MANIFEST(\.in)?|VERSION|Makefile|PKG-INFO|requirements[\w.-]*\.txt|(poetry|uv|pdm|Cargo)\.lock|Cargo\.toml"
)
_TEST_FOR_MAIN = re.compile(rb"(?m)^if __name__ == .__main__.:")
# Applications often give their packages these names. Two projects that ship the same one overwrite each other.
_COMMON_NAMES = frozenset("app cli common config core data lib main util utils".split())
# Python, type checkers and debuggers look for these files at the top of site-packages.
_EXPECTED_AT_THE_TOP = (".pth", ".start", ".pyi", ".pdb", ".egg-link")
# Installers treat any such name as one of the wheel's own folders. Other rules report that worse fault.
_RESERVED = (".data", ".dist-info")


class Stray(NamedTuple):
    """Archive paths that share a fault. `folder` is their top folder, and is empty for loose files."""

    what: str
    paths: list[str]
    folder: str = ""
    may_be_meant: bool = False


def strays(wheel: WheelFile) -> Iterator[Stray]:
    folders: dict[str, list[str]] = {}
    loose = {}
    for path, name in wheel.layout.site.items():
        root, slash, _ = path.partition("/")
        if slash:
            folders.setdefault(root, []).append(name)
        else:
            loose[path] = name
    certain = top_level.stray_folders(wheel)
    for root, names in sorted(folders.items()):
        if root in certain:
            yield Stray(f"installs a top-level {root}/ folder", names, root)
        elif not top_level.is_own(wheel, root):
            yield from _suspicious_folder(wheel, root, names)
    yield from _loose_files(wheel, loose)


def is_document(path: str) -> bool:
    base = path.rpartition("/")[2]
    if base.endswith((".py", ".pyi", ".so", ".pyd", ".pth")):
        return False
    return is_licence_name(base) or bool(kinds_of(base) & Kind.NOTE) or base.endswith((".md", ".rst"))


def _suspicious_folder(wheel: WheelFile, root: str, names: list[str]) -> Iterator[Stray]:
    """Yield a folder whose name or contents look out of place, although the package may depend on it."""
    packages = top_level.with_code(wheel.layout)
    if root in _COMMON_NAMES or root in top_level.PREFIX_FOLDERS or top_level.is_checkout_name(root):
        what = f"installs a top-level {root}/ folder, a name that other projects use too"
        is_the_only_package = not packages - {root}
        may_be_loaded = any(map(_is_loadable_library, names)) and not any(map(top_level.is_for_building, names))
        may_be_meant = is_the_only_package or may_be_loaded or _is_declared(wheel, root)
        yield Stray(what, names, root, may_be_meant=may_be_meant)
    elif packages and root not in packages and _is_unrelated(wheel, root):
        yield Stray(f"installs a top-level {root}/ folder that has no modules", names, root, may_be_meant=True)
    elif _holds_only_scripts(wheel, root, names) and _is_unrelated(wheel, root) and not _is_used(wheel, root):
        yield Stray(f"installs a top-level {root}/ folder of scripts, which nothing imports", names, root)


def leaked_folders(wheel: WheelFile) -> set[str]:
    """Return the stray folders that the wheel does not use. A file that is missing from one hurts nobody."""
    folders = {stray.folder for stray in strays(wheel) if stray.folder and not stray.may_be_meant}
    if not top_level.with_code(wheel.layout) - folders:
        return set()
    return {folder for folder in folders if not _is_used(wheel, folder)}


def _is_used(wheel: WheelFile, root: str) -> bool:
    """Whether the metadata names a top-level folder, or code outside the folder imports from it."""
    if _is_declared(wheel, root):
        return True
    importers = program_of(wheel).importers.get(root, ())
    return any(module.name.partition(".")[0] != root for module, _ in importers)


def _holds_only_scripts(wheel: WheelFile, root: str, names: list[str]) -> bool:
    """Return whether a folder stands beside a package, has no package in it, and has a script."""
    others = top_level.with_code(wheel.layout) - {root}
    if not any(map(wheel.layout.is_package, others)) or any(name.endswith("/__init__.py") for name in names):
        return False
    sources = [name for name in names if name.endswith(".py")]
    return any(_is_script(wheel, name) for name in sources)


def _is_script(wheel: WheelFile, name: str) -> bool:
    """Whether a Python file has a name that cannot be imported, a `#!` line, or a test for `__main__`."""
    if not name.rpartition("/")[2].removesuffix(".py").isidentifier() or wheel.scanned[name].head.startswith(b"#!"):
        return True
    is_readable = wheel.archive.files[name].file_size <= _limits.SOURCE_SIZE
    return is_readable and bool(_TEST_FOR_MAIN.search(wheel.archive.read(name)))


def _is_declared(wheel: WheelFile, root: str) -> bool:
    modules = [*wheel.metadata.import_names, *(entry.target[0] for entry in wheel.entry_points if entry.target)]
    return any(module.partition(".")[0] == root for module in modules)


def _is_loadable_library(path: str) -> bool:
    return is_shared_library(path) or path.endswith(".so")


def _is_unrelated(wheel: WheelFile, root: str) -> bool:
    """Return whether nothing in a folder's name explains it. The names demo.libs, demo_data and other-stubs do."""
    if not root.removeprefix(".").replace("-", "_").isidentifier():
        return False  # No import can collide with this name, and a backend such as cmeel may need it.
    if root.endswith((".libs", ".dylibs", "-stubs", *_RESERVED)) or litter_of(f"{root}/") & ~Litter.HIDDEN:
        return False
    own_names = {wheel.name.partition("-")[0], *(top_level.with_code(wheel.layout) - {root})}
    return not any(name.lower() in root.lower() for name in own_names)


def _loose_files(wheel: WheelFile, loose: dict[str, str]) -> Iterator[Stray]:
    certain, doubtful = [], []
    # A project of single modules has no other place for the files that they read.
    has_single_module = any(module_name(path) and not _is_checkout_file(path) for path in loose)
    for path, name in loose.items():
        if top_level.is_own(wheel, path):
            continue
        if _is_checkout_file(path):
            certain.append(name)
        elif module_name(path) in _COMMON_NAMES:
            doubtful.append(name)
        elif _is_loose_data(path):
            is_placeholder = wheel.archive.files[name].file_size == 0
            if has_single_module or is_placeholder:
                doubtful.append(name)
            else:
                certain.append(name)
    if certain:
        yield Stray("installed loose in site-packages", certain)
    if doubtful:
        yield Stray("installed loose in site-packages", doubtful, may_be_meant=True)


def _is_checkout_file(name: str) -> bool:
    is_test = name.endswith(".py") and (kinds_of(name) | generic_kinds(name.removesuffix(".py"))) & Kind.TEST
    return bool(is_test or re.fullmatch(_CHECKOUT_FILES, name) or is_document(name))


def _is_loose_data(name: str) -> bool:
    if name.endswith((".py", ".pyd", *_EXPECTED_AT_THE_TOP, *_RESERVED)) or _is_loadable_library(name):
        return False
    # Litter and .env files have rules of their own, and delvewheel needs its list of libraries.
    return not (litter_of(name) & ~Litter.HIDDEN or name.startswith((".env", ".load-order")))
