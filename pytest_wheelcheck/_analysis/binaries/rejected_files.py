"""The files that the loader finds under the right name, and then refuses to load."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..._text import human_size, listing
from ..._wheel.layout import is_extension
from .linking import Linking
from .loader import InstalledBinary, LoadResult
from .placement import base_name

# glibc reserves 1,664 bytes of static thread-local storage for all the libraries that a process opens with dlopen. The
# limit here is higher, since alignment can leave a little more room.
_SPARE_STATIC_TLS = 2048

_SHIP_THE_LIBRARY = (
    "ship the library itself under this name; a wheel cannot hold a symbolic link, and a linker script is only for "
    "the linker"
)


class RejectedFile(NamedTuple):
    """Loading `root` fails because of the file at `path`. The `reason` completes the sentence "the file is ..."."""

    root: InstalledBinary
    path: str
    reason: str
    fix: str


def rejected_files(linking: Linking) -> Iterator[RejectedFile]:
    """Yield the files that the loader would find and then reject, such as an empty file or one with only debug data.

    Binaries that the package may never load are not checked.
    """
    for root, load in linking.loads:
        is_module = _is_module(linking, root)
        if not is_module and linking.caveat_on_use(root):
            continue
        yield from _not_native(linking, root, load)
        if linking.target.format != "elf":
            continue
        is_dlopened = is_module or root.image.kind != "executable"
        libraries = list(load.loaded.values())
        if not is_dlopened:  # A program is not itself loaded as a library, so only its dependencies are checked.
            libraries = [library for library in libraries if library.path != root.path]
        yield from _without_code(root, libraries)
        if linking.target.system == "musllinux":  # The remaining checks are glibc's own.
            continue
        yield from _lacking_versions(root, load)
        if is_dlopened:
            yield from _refused_by_dlopen(root, libraries)


def _is_module(linking: Linking, root: InstalledBinary) -> bool:
    """Return whether a binary is an extension module, or is named as one and imported by the code."""
    if root.binary.is_extension:
        return True
    return is_extension(root.path) and linking.preparation.would_be_imported(root)


def _not_native(linking: Linking, root: InstalledBinary, load: LoadResult) -> Iterator[RejectedFile]:
    for (dependent, _), path in load.not_native.items():
        what = "not native code" if linking.wheel.archive.files[path].file_size else "empty"
        yield RejectedFile(
            root, path, f"{what}, though {base_name(dependent)} needs it as a library", _SHIP_THE_LIBRARY
        )


def _without_code(root: InstalledBinary, libraries: list[InstalledBinary]) -> Iterator[RejectedFile]:
    for library in libraries:
        if not library.image.is_dynamic:
            reason = "without a dynamic section, as a file of debug data is"
            yield RejectedFile(
                root, library.path, reason, "ship the stripped library, not its `--only-keep-debug` copy"
            )


def _lacking_versions(root: InstalledBinary, load: LoadResult) -> Iterator[RejectedFile]:
    """Yield the shipped libraries that lack a symbol version, such as DEMO_1.2, that another binary asks of them."""
    for dependent in load.loaded.values():
        lacking: dict[str, list[str]] = {}
        for name, version in dependent.image.versions:
            library = load.bound.get((dependent.path, name))
            # The loader only warns about a library that has no versions at all.
            if library and library.image.defined_versions and version not in library.image.defined_versions:
                lacking.setdefault(library.path, []).append(version)
        for path, versions in lacking.items():
            reason = f"without the symbol version {listing(versions)}, which {base_name(dependent.path)} was linked to"
            yield RejectedFile(root, path, reason, "ship the build of the library that was linked to")


def _refused_by_dlopen(root: InstalledBinary, libraries: list[InstalledBinary]) -> Iterator[RejectedFile]:
    """Yield the libraries that glibc's dlopen rejects because of their link flags or their thread-local storage."""
    for library in libraries:
        if library.image.is_linked_as_program:
            yield RejectedFile(root, library.path, "linked as a program", "link it with -shared, and without -pie")
        elif library.image.forbids_dlopen:
            yield RejectedFile(root, library.path, "marked as nodlopen", "link it without -z nodlopen")
    total = sum(library.image.static_tls for library in libraries)
    if total > _SPARE_STATIC_TLS:
        largest = max(libraries, key=lambda library: library.image.static_tls)
        reason = f"in need of static thread-local storage: {human_size(total)} in all, more than glibc keeps spare"
        fix = "compile it without -ftls-model=initial-exec (jemalloc: configure with --disable-initial-exec-tls)"
        yield RejectedFile(root, largest.path, reason, fix)
