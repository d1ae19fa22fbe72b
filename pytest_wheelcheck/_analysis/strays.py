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
# Installers treat any top-level name with these endings as the wheel's .data or .dist-info folder. Other rules report
# such names, so they are skipped here.
_RESERVED = (".data", ".dist-info")


class Stray(NamedTuple):
    """Archive paths that are out of place for the same reason.

    Attributes:
        what: The fault, in the words of the message.
        paths: The paths in the archive.
        folder: Their top-level folder, or "" for loose files.
        may_be_meant: Whether the project may have put the files there on purpose.
    """

    what: str
    paths: list[str]
    folder: str = ""
    may_be_meant: bool = False


def strays(wheel: WheelFile) -> Iterator[Stray]:
    """Yield the top-level folders and the loose files that do not belong in site-packages."""
    folders: dict[str, list[str]] = {}
    loose = {}
    for path, name in wheel.layout.site.items():
        root, slash, _ = path.partition("/")
        if slash:
            folders.setdefault(root, []).append(name)
        else:
            loose[path] = name
    certainly_stray = top_level.stray_folders(wheel)
    for root, names in sorted(folders.items()):
        if root in certainly_stray:
            yield Stray(f"installs a top-level {root}/ folder", names, root)
        elif not top_level.is_own(wheel, root):
            yield from _suspicious_folder(wheel, root, names)
    yield from _loose_files(wheel, loose)


def is_document(path: str) -> bool:
    """Return whether a file is a licence, a README or other prose."""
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
        has_libraries = any(map(_is_loadable_library, names))
        may_be_loaded = has_libraries and not any(map(top_level.is_for_building, names))
        may_be_meant = is_the_only_package or may_be_loaded or _is_declared(wheel, root)
        yield Stray(what, names, root, may_be_meant=may_be_meant)
    elif packages and root not in packages and _is_unrelated(wheel, root):
        yield Stray(f"installs a top-level {root}/ folder that has no modules", names, root, may_be_meant=True)
    elif _holds_only_scripts(wheel, root, names) and _is_unrelated(wheel, root) and not _is_used(wheel, root):
        yield Stray(f"installs a top-level {root}/ folder of scripts, which nothing imports", names, root)


def leaked_folders(wheel: WheelFile) -> set[str]:
    """Return the top-level folders, such as tests, that were shipped by mistake and that the wheel does not use.

    Users are not harmed if such a folder lacks some of its files.
    """
    folders = set()
    for stray in strays(wheel):
        if stray.folder and not stray.may_be_meant:
            folders.add(stray.folder)
    has_other_code = bool(top_level.with_code(wheel.layout) - folders)
    if not has_other_code:
        return set()
    return {folder for folder in folders if not _is_used(wheel, folder)}


def _is_used(wheel: WheelFile, root: str) -> bool:
    """Return whether the metadata names a top-level folder, or code outside the folder imports from it."""
    if _is_declared(wheel, root):
        return True
    importers = program_of(wheel).importers.get(root, ())
    return any(module.name.partition(".")[0] != root for module, _ in importers)


def _holds_only_scripts(wheel: WheelFile, root: str, names: list[str]) -> bool:
    """Return whether a top-level folder has a script and no __init__.py, in a wheel that also has a real package."""
    others = top_level.with_code(wheel.layout) - {root}
    if not any(map(wheel.layout.is_package, others)):
        return False
    if any(name.endswith("/__init__.py") for name in names):
        return False
    sources = [name for name in names if name.endswith(".py")]
    return any(_is_script(wheel, name) for name in sources)


def _is_script(wheel: WheelFile, name: str) -> bool:
    """Return whether a Python file has a name that cannot be imported, a `#!` line, or a test for `__main__`."""
    stem = name.rpartition("/")[2].removesuffix(".py")
    if not stem.isidentifier() or wheel.scanned[name].head.startswith(b"#!"):
        return True
    is_readable = wheel.archive.files[name].file_size <= _limits.SOURCE_SIZE
    return is_readable and bool(_TEST_FOR_MAIN.search(wheel.archive.read(name)))


def _is_declared(wheel: WheelFile, root: str) -> bool:
    """Return whether an Import-Name or an entry point names a module in a top-level folder."""
    modules = list(wheel.metadata.import_names)
    for entry in wheel.entry_points:
        if entry.target:
            modules.append(entry.target[0])
    return any(module.partition(".")[0] == root for module in modules)


def _is_loadable_library(path: str) -> bool:
    return is_shared_library(path) or path.endswith(".so")


def _is_unrelated(wheel: WheelFile, root: str) -> bool:
    """Return whether a top-level folder's name suggests no reason for it to be in this wheel.

    In the project demo, the folders demo.libs, demo_data and other-stubs do have such a reason.
    """
    if not root.removeprefix(".").replace("-", "_").isidentifier():
        # Python cannot import a folder of this name, so it hides no package. A backend such as cmeel may need it.
        return False
    if root.endswith((".libs", ".dylibs", "-stubs", *_RESERVED)) or litter_of(f"{root}/") & ~Litter.HIDDEN:
        return False
    other_packages = top_level.with_code(wheel.layout) - {root}
    own_names = other_packages | {wheel.name.partition("-")[0]}
    return not any(name.lower() in root.lower() for name in own_names)


def _loose_files(wheel: WheelFile, loose: dict[str, str]) -> Iterator[Stray]:
    """Yield the stray files that are in no folder. `loose` maps each installed path to its path in the archive."""
    misplaced, possibly_meant = [], []
    # A top-level module such as six.py has no package folder, so its data files have to lie loose beside it.
    modules = [path for path in loose if module_name(path)]
    has_single_module = not all(map(_is_checkout_file, modules))
    for path, name in loose.items():
        if top_level.is_own(wheel, path):
            continue
        if _is_checkout_file(path):
            misplaced.append(name)
        elif module_name(path) in _COMMON_NAMES:
            possibly_meant.append(name)
        elif _is_loose_data(path):
            is_placeholder = wheel.archive.files[name].file_size == 0
            if has_single_module or is_placeholder:
                possibly_meant.append(name)
            else:
                misplaced.append(name)
    if misplaced:
        yield Stray("installed loose in site-packages", misplaced)
    if possibly_meant:
        yield Stray("installed loose in site-packages", possibly_meant, may_be_meant=True)


def _is_checkout_file(name: str) -> bool:
    """Return whether a file belongs in a checkout and not in site-packages, as setup.py, a test or a README does."""
    if name.endswith(".py"):
        kinds = kinds_of(name) | generic_kinds(name.removesuffix(".py"))
        if kinds & Kind.TEST:
            return True
    return bool(re.fullmatch(_CHECKOUT_FILES, name)) or is_document(name)


def _is_loose_data(name: str) -> bool:
    if name.endswith((".py", ".pyd", *_EXPECTED_AT_THE_TOP, *_RESERVED)) or _is_loadable_library(name):
        return False
    # Other rules report junk and .env files. A .load-order file is delvewheel's list of DLLs, which the package needs.
    return not (litter_of(name) & ~Litter.HIDDEN or name.startswith((".env", ".load-order")))
