"""Finds where PEP 561 requires a py.typed file."""

from __future__ import annotations

import re

from .._wheel.layout import parents, split_extension
from .._wheel.wheelfile import WheelFile


def packages(wheel: WheelFile, root: str) -> list[str]:
    """Return the packages at or below `root` that each need a py.typed. In a namespace, each portion needs its own."""
    if f"{root}/py.typed" in wheel.layout.site:
        return [root]
    folders = set()
    for path in wheel.layout.site:
        if not path.startswith(f"{root}/"):
            continue
        is_module = path.endswith((".py", ".pyi")) or split_extension(path)
        if is_module and not is_namespace_declaration(wheel, path):
            folders.add(path.rpartition("/")[0])
    outermost = [folder for folder in folders if folders.isdisjoint(parents(folder))]
    return sorted(outermost)


def is_marked(wheel: WheelFile, folder: str) -> bool:
    """Return whether type checkers will use a package's types, because it or a parent has a py.typed file.

    A stub-only package such as demo-stubs needs no py.typed, and only has to contain .pyi files.
    """
    root = folder.partition("/")[0]
    if root.endswith("-stubs"):
        return has_stubs(wheel, folder)
    return any(f"{package}/py.typed" in wheel.layout.site for package in (folder, *parents(folder)))


def has_stubs(wheel: WheelFile, folder: str) -> bool:
    stubs = (path for path in wheel.layout.site if path.endswith(".pyi"))
    return any(path.startswith(f"{folder}/") for path in stubs)


def is_namespace_declaration(wheel: WheelFile, path: str) -> bool:
    """Return whether a path is the __init__.py of a namespace package in the pkgutil or pkg_resources style."""
    if path.count("/") > 2 or not path.endswith("/__init__.py"):
        return False
    name = wheel.layout.site[path]
    if not 0 < wheel.archive.files[name].file_size < 2000:
        return False
    return bool(re.search(rb"extend_path\(|declare_namespace\(", wheel.archive.read(name)))


def is_made_by_delvewheel(wheel: WheelFile, name: str) -> bool:
    """Return whether an __init__.py has only delvewheel's code for finding the bundled DLLs.

    delvewheel adds such a file if the source has none.
    """
    if wheel.platforms != {"windows"} or not name.endswith("/__init__.py"):
        return False
    lines = wheel.archive.read(name).strip().splitlines()
    return bool(lines) and lines[0].endswith(b"# start delvewheel patch") and lines[-1] == b"# end delvewheel patch"
