"""Where PEP 561 wants a py.typed."""

from __future__ import annotations

import re

from .._wheel.layout import parents, split_extension
from .._wheel.wheelfile import WheelFile


def packages(wheel: WheelFile, root: str) -> list[str]:
    """The folders at or below `root` that each need a marker: a namespace package leaves that to its portions."""
    if f"{root}/py.typed" in wheel.layout.site:
        return [root]
    inside = (path for path in wheel.layout.site if path.startswith(f"{root}/"))
    sources = (path for path in inside if path.endswith((".py", ".pyi")) or split_extension(path))
    folders = {path.rpartition("/")[0] for path in sources if not is_namespace_declaration(wheel, path)}
    return sorted(folder for folder in folders if not any(parent in folders for parent in parents(folder)))


def is_marked(wheel: WheelFile, folder: str) -> bool:
    """A marker covers everything below its folder, and a stub package needs none."""
    root = folder.partition("/")[0]
    if root.endswith("-stubs"):
        return has_stubs(wheel, folder)
    return any(f"{each}/py.typed" in wheel.layout.site for each in (folder, *parents(folder)))


def has_stubs(wheel: WheelFile, folder: str) -> bool:
    return any(path.startswith(f"{folder}/") and path.endswith(".pyi") for path in wheel.layout.site)


def is_namespace_declaration(wheel: WheelFile, path: str) -> bool:
    """The __init__.py of a namespace in the older, pkgutil or pkg_resources style."""
    if path.count("/") > 2 or not path.endswith("/__init__.py"):
        return False
    name = wheel.layout.site[path]
    if not 0 < wheel.archive.files[name].file_size < 2000:
        return False
    return bool(re.search(rb"extend_path\(|declare_namespace\(", wheel.archive.read(name)))


def is_made_by_delvewheel(wheel: WheelFile, name: str) -> bool:
    """Whether an __init__.py has nothing but the code that finds the bundled DLLs. The source need not have one."""
    if wheel.platforms != {"windows"} or not name.endswith("/__init__.py"):
        return False
    lines = wheel.archive.read(name).strip().splitlines()
    return bool(lines) and lines[0].endswith(b"# start delvewheel patch") and lines[-1] == b"# end delvewheel patch"
