"""Finds the top-level names that do not belong in a wheel, and those that top_level.txt gets wrong."""

from __future__ import annotations

import re

from packaging.utils import canonicalize_name

from .._wheel.layout import Layout, is_mypyc_helper, is_shared_library, module_name
from .._wheel.litter import Litter, litter_of
from .._wheel.paths import Kind, generic_kinds
from .._wheel.wheelfile import WheelFile

_ALWAYS_STRAY = Kind.TEST | Kind.BENCHMARK_SUITE | Kind.DOCUMENTATION | Kind.WORKSPACE
# A folder of these kinds, such as `tools`, is out of place beside another package. If it is alone in the wheel, it may
# be the project's real package.
_STRAY_BESIDE_A_PACKAGE = Kind.TEST_SUPPORT | Kind.EXAMPLE | Kind.BENCHMARK | Kind.TOOL
# These folders are found in an installation prefix such as /usr/local. Build backends point CMake's install prefix at
# the root of the wheel, so these folders can end up in site-packages.
PREFIX_FOLDERS = frozenset("bin cmake etc include lib lib32 lib64 libexec man sbin share".split())
_FOR_BUILDING = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".a", ".la", ".lib", ".cmake", ".pc")


def with_code(layout: Layout) -> frozenset[str]:
    """Return the top-level names that hold a module, and not only data."""
    roots = {module.partition(".")[0] for module in layout.modules}
    return frozenset(name for name in layout.top_level & roots if not is_mypyc_helper(name))


def against_txt(wheel: WheelFile) -> tuple[frozenset[str], frozenset[str]]:
    """Return the packages and modules that top_level.txt omits, and the names in it that the wheel lacks."""
    if wheel.top_level_txt is None:
        return frozenset(), frozenset()
    layout = wheel.layout
    # setuptools writes 'a/b' if the package was declared that way. It still imports as a.b.
    declared = frozenset(re.split(r"[/\\.]", name)[0] for name in wheel.top_level_txt)
    declared -= {""}
    present = {path.partition("/")[0].partition(".")[0] for path in layout.site}
    return with_code(layout) - declared, declared - present


def stray_folders(wheel: WheelFile) -> list[str]:
    """Return the top-level folders that belong to a checkout or a build rather than to a package."""
    strays = []
    for folder in wheel.layout.folders:
        is_top_level = "/" not in folder
        if is_top_level and _is_stray(wheel, folder) and not is_own(wheel, folder):
            strays.append(folder)
    return sorted(strays)


def _is_stray(wheel: WheelFile, root: str) -> bool:
    """Return whether a top-level folder's name, or CMake's output in it, shows that it should not be installed."""
    kinds = generic_kinds(root)
    if kinds & _ALWAYS_STRAY or root == ".github" or litter_of(f"{root}/") & Litter.EGG_INFO:
        return True
    # A project's own package may be called `demo`, but not `demos` or `examples`.
    if kinds & Kind.EXAMPLE and root.endswith("s"):
        return True
    if root in PREFIX_FOLDERS:
        return _is_left_by_cmake(wheel.layout, root)
    return is_checkout_name(root) and len(wheel.layout.top_level) > 1


def is_checkout_name(root: str) -> bool:
    """Return whether a name, such as `tools`, is common for a folder of a checkout but may also be a package's."""
    return bool(generic_kinds(root) & _STRAY_BESIDE_A_PACKAGE)


def _is_left_by_cmake(layout: Layout, root: str) -> bool:
    """Return whether a folder beside a package has headers or the like, and nothing that the package could load."""
    inside = [path for path in layout.site if path.startswith(f"{root}/")]
    if any(module_name(path) or is_shared_library(path) for path in inside):
        return False
    return bool(with_code(layout)) and any(map(is_for_building, inside))


def is_for_building(path: str) -> bool:
    """Return whether a file, such as a header or a static library, serves only to build other native code."""
    return path.endswith(_FOR_BUILDING)


def is_own(wheel: WheelFile, root: str) -> bool:
    """Return whether the project is named after a top-level folder or module, so that the name is intended.

    For example, the projects build, python-docs and testing.postgresql own the folders build, docs and testing.
    """
    name = canonicalize_name(root.removesuffix(".py"))
    if re.fullmatch(rf"(py|python-)?{re.escape(name)}(-py|-python)?", wheel.name):
        return True
    namespace_portion = wheel.name.replace("-", "/", 1)  # For example, testing/postgresql.
    return wheel.name.startswith(f"{name}-") and namespace_portion in wheel.layout.folders
