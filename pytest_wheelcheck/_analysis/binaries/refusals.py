"""The files that the loader finds under the right name, and then refuses to load."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..._text import human_size, listing
from ..._wheel.layout import is_extension
from .linking import Linking
from .loader import InstalledBinary, LoadResult
from .placement import base_name

# glibc sets 1,664 bytes aside for all the libraries that a process opens later. Alignment can add a little.
_SPARE_STATIC_TLS = 2048

_SHIP_THE_LIBRARY = (
    "ship the library itself under this name; a wheel cannot hold a symbolic link, and a linker script is only for "
    "the linker"
)


class Refusal(NamedTuple):
    """Loading `start` fails because of the file at `path`. The `reason` completes the sentence "the file is ..."."""

    start: InstalledBinary
    path: str
    reason: str
    fix: str


def refusals(linking: Linking) -> Iterator[Refusal]:
    """Yield the refusals for each binary that is meant to be loaded."""
    for start, load in linking.loads:
        is_module = _is_module(linking, start)
        if not is_module and linking.caveat_on_use(start):
            continue
        yield from _not_native(linking, start, load)
        if linking.target.format != "elf":
            continue
        is_dlopened = is_module or start.image.kind != "executable"
        libraries = list(load.loaded.values())
        if not is_dlopened:  # The start is a program, so only the files that it loads are libraries.
            libraries = [library for library in libraries if library.path != start.path]
        yield from _without_code(start, libraries)
        if linking.target.system == "musllinux":  # The remaining checks are glibc's own.
            continue
        yield from _lacking_versions(start, load)
        if is_dlopened:
            yield from _refused_by_dlopen(start, libraries)


def _is_module(linking: Linking, start: InstalledBinary) -> bool:
    """Return whether a binary is an extension module, or is named as one and imported by the code."""
    if start.binary.is_extension:
        return True
    return is_extension(start.path) and linking.preparation.would_be_imported(start)


def _not_native(linking: Linking, start: InstalledBinary, load: LoadResult) -> Iterator[Refusal]:
    for (dependent, _), path in load.not_native.items():
        what = "not native code" if linking.wheel.archive.files[path].file_size else "empty"
        yield Refusal(start, path, f"{what}, though {base_name(dependent)} needs it as a library", _SHIP_THE_LIBRARY)


def _without_code(start: InstalledBinary, libraries: list[InstalledBinary]) -> Iterator[Refusal]:
    for library in libraries:
        if not library.image.is_dynamic:
            reason = "without a dynamic section, as a file of debug data is"
            yield Refusal(start, library.path, reason, "ship the stripped library, not its `--only-keep-debug` copy")


def _lacking_versions(start: InstalledBinary, load: LoadResult) -> Iterator[Refusal]:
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
            yield Refusal(start, path, reason, "ship the build of the library that was linked to")


def _refused_by_dlopen(start: InstalledBinary, libraries: list[InstalledBinary]) -> Iterator[Refusal]:
    for library in libraries:
        if library.image.is_linked_as_program:
            yield Refusal(start, library.path, "linked as a program", "link it with -shared, and without -pie")
        elif library.image.forbids_dlopen:
            yield Refusal(start, library.path, "marked as nodlopen", "link it without -z nodlopen")
    total = sum(library.image.static_tls for library in libraries)
    if total > _SPARE_STATIC_TLS:
        largest = max(libraries, key=lambda library: library.image.static_tls)
        reason = f"in need of static thread-local storage: {human_size(total)} in all, more than glibc keeps spare"
        fix = "compile it without -ftls-model=initial-exec (jemalloc: configure with --disable-initial-exec-tls)"
        yield Refusal(start, largest.path, reason, fix)
