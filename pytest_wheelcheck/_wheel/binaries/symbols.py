"""The symbols that a binary imports and exports."""

from __future__ import annotations

import zlib
from array import array
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from ..layout import is_extension, module_of

# This stands in for a library's name if the loader looks for the symbol in everything that is loaded.
ANYWHERE = ""
# This stands in for a library's name if the linker did not record the library, as in Mach-O's flat namespace.
UNRECORDED = "?"

# The prefixes of a module's init function: two of CPython, then those of HPy, cffi on PyPy, and Python 2.
_INIT_PREFIXES = ("PyInit_", "PyModExport_", "HPyInit_", "_cffi_pypyinit_", "init")


class Exports:
    """A set of exported names that stores only a four-byte digest of each, since a large library has megabytes of them.

    Two names may share a digest. That can hide a missing symbol, about once in 100,000 times, but a symbol that is
    present is never reported as missing.
    """

    def __init__(self, digests: array[int], digests_of: Callable[[bytes], Iterable[int]]) -> None:
        self._digests = digests
        self._digests_of = digests_of

    @classmethod
    def of(cls, names: Iterable[bytes]) -> Exports:
        return cls(array("I", map(zlib.crc32, names)), lambda name: [zlib.crc32(name)])

    def __contains__(self, name: str) -> bool:
        return not self._lookup.isdisjoint(self._digests_of(name.encode("latin-1", "replace")))

    @cached_property
    def _lookup(self) -> frozenset[int]:
        return frozenset(self._digests)


class Symbols(NamedTuple):
    """The symbols of one image. Names are decoded as Latin-1, and Mach-O's leading underscore is removed."""

    # The symbols that must be found for the image to load, grouped by the library in which the linker found them.
    imports: Mapping[str, tuple[str, ...]]
    exports: Exports | None  # None if the symbol table does not list every export
    # If a.so has no PyInit_a but has PyInit_b, this is ("b",): the file was probably renamed.
    other_modules: tuple[str, ...] = ()


def has_init(module: str, exports: Exports) -> bool:
    """Return whether the exports have an init function for this module. PEP 489 and PEP 793 give the names."""
    if module.isascii():
        return any(prefix + module.replace("-", "_") in exports for prefix in _INIT_PREFIXES)
    encoded = module.encode("punycode").decode().replace("-", "_")
    return f"PyInitU_{encoded}" in exports or f"PyModExportU_{encoded}" in exports


def collect(
    path: str,
    imports: Iterable[tuple[str, bytes]],
    exports: Exports | None,
    exported_names: Callable[[], Iterable[bytes]],
) -> Symbols:
    """Build the `Symbols` of a file from its imports, which are pairs of library and name, and its exports.

    `exported_names` may be slow. It is called only for an extension module that lacks its init function.
    """
    by_library: dict[str, list[str]] = {}
    for library, name in imports:
        by_library.setdefault(library, []).append(name.decode("latin-1"))
    other_modules: list[bytes] = []
    module = module_of(path)
    if module and exports and is_extension(path) and not has_init(module, exports):
        other_modules = [name.removeprefix(b"PyInit_") for name in exported_names() if name.startswith(b"PyInit_")]
    return Symbols(
        {library: tuple(names) for library, names in by_library.items()},
        exports,
        tuple(name.decode("latin-1") for name in sorted(other_modules)[:5]),
    )
