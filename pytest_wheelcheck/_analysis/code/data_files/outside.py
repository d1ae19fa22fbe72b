"""What a path outside the wheel's packages may lead to: a folder of the checkout, or something that is installed."""

from __future__ import annotations

from ...._wheel.paths import Kind, generic_kinds
from ...published.table import is_namespace
from ..imports import projects
from ..imports.requirements import Requirements
from ..program import Program
from .shipped import suffix_of

# A Python environment may have these folders above its site-packages.
_PREFIX_FOLDERS = frozenset(
    "bin sbin scripts lib lib64 libs libexec library include share etc var dlls conda-meta".split()
)


def data_folder(pattern: str, *, is_listed: bool) -> str | None:
    """For a path that leads outside the package, return its first folder, unless that is only for developers.

    So '../recipes/*.md' gives 'recipes', and '../tests/a.json', '.git/HEAD' and 'setup.cfg' give None. `is_listed`
    means that the code lists the path's contents, which shows that the path is a folder.
    """
    parts = [part for part in pattern.split("/") if part not in (".", "..")]
    if not parts:
        return None
    first = parts[0]
    is_folder = len(parts) > 1 or is_listed
    if not is_folder or suffix_of(first) or "*" in first:
        return None
    # Of the well-known folders, such as tests, docs and templates, users need only the templates.
    is_for_developers = first.startswith(".") or generic_kinds(first) & ~Kind.TEMPLATE
    if is_for_developers:
        return None
    return first or None


def may_be_installed(program: Program, folder: str) -> bool:
    """Return whether a folder outside the wheel's packages may exist where the wheel is installed.

    It may be a standard folder of a Python environment, such as 'share', or another project's package, or a folder that
    the wheel installs from its '.data/data' directory.
    """
    if folder.lower() in _PREFIX_FOLDERS or folder.startswith(("python", *program.layout.top_level)):
        return True
    if folder in program.importers or projects.usual_project(folder) or is_namespace(folder):
        return True
    if Requirements(program).naming(folder):
        return True
    for name in program.layout.files:
        scheme, _ = program.layout.destination(name)
        if scheme == "data" and f"/{folder}/" in name:
            return True
    return False
