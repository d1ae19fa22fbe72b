"""Finds harmful additions since the previous release: large growth, or an __init__.py in a shared namespace."""

from __future__ import annotations

from collections.abc import Iterator

from ..._wheel.layout import parents
from ..._wheel.paths import generic_kinds
from ..._wheel.wheelfile import WheelFile
from ..code.imports.projects import provides, words
from ..py_typed import is_namespace_declaration
from .changes import changes
from .manifest import Ignores, manifest_of

_MOST_OF_THE_GROWTH = 0.8


def unpacked_size(wheel: WheelFile) -> int:
    return sum(info.file_size for info in wheel.archive.files.values())


def main_growth(previous: WheelFile, wheel: WheelFile) -> dict[str, int]:
    """Return the files that grew most since the previous release, each with the number of bytes that it added.

    The largest comes first, and the list ends once it explains 80% of the total growth.
    """
    old_names = manifest_of(previous).files
    renamed = changes(previous, wheel, Ignores()).renamed
    old_keys = {new_key: old_key for old_key, new_key in renamed.items()}
    growth = {}
    for key, name in manifest_of(wheel).files.items():
        old_key = old_keys.get(key, key)
        old_member = previous.archive.files.get(old_names.get(old_key, name))
        old_size = old_member.file_size if old_member else 0
        growth[name] = wheel.archive.files[name].file_size - old_size

    total_growth = sum(size for size in growth.values() if size > 0)
    unexplained = _MOST_OF_THE_GROWTH * total_growth
    largest = {}
    for name in sorted(growth, key=lambda name: growth[name], reverse=True):
        if unexplained <= 0:
            break
        largest[name] = growth[name]
        unexplained -= growth[name]
    return largest


def closed_namespaces(previous: WheelFile, wheel: WheelFile) -> Iterator[str]:
    """Yield the installed path of each new __init__.py that turns a shared namespace into a regular package."""
    for path in wheel.layout.site:
        folder, _, name = path.rpartition("/")
        if name != "__init__.py" or folder not in previous.layout.folders:
            continue
        if not _is_regular_package(wheel, folder):
            continue
        if all(_is_shared_namespace(previous, namespace) for namespace in (folder, *parents(folder))):
            yield path


def _is_shared_namespace(wheel: WheelFile, folder: str) -> bool:
    """Return whether a folder is a namespace for other projects too, and not a package that lacks its __init__.py."""
    if _is_regular_package(wheel, folder) or generic_kinds(folder):
        return False
    dotted = folder.replace("/", ".")
    folder_words, project_words = _significant_words(dotted), _significant_words(wheel.name)
    modules = [name for name in wheel.layout.modules if name.startswith(f"{dotted}.")]
    if not modules or "".join(folder_words) == "".join(project_words):
        return False
    # If the project acme-tools has the package acme.tools, then acme is a namespace that it shares with other projects,
    # such as acme-cli.
    for name in modules:
        leading_words = _significant_words(name)[: len(project_words)]
        if leading_words == project_words:
            return len(folder_words) < len(project_words)
    children = [name for name in modules if name.rpartition(".")[0] == dotted]
    has_loose_modules = any(not wheel.layout.is_package(name) for name in children)
    return not has_loose_modules and not provides(wheel.name, dotted.replace(".", "_"))


def _is_regular_package(wheel: WheelFile, folder: str) -> bool:
    """Return whether a folder is a regular package. It is still a namespace if its __init__.py extends its path."""
    init = f"{folder}/__init__.py"
    return init in wheel.layout.site and not is_namespace_declaration(wheel, init)


def _significant_words(name: str) -> list[str]:
    """Split a name into words, and drop "py" and "python".

    The project python-dateutil and its package dateutil then give the same words.
    """
    return [word for word in words(name) if word not in ("py", "python")]
