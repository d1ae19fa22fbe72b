"""Knows which symbols the Python interpreter and the system's libraries export to a wheel's binaries."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property

from ..._wheel.pythons import python_tag
from ..._wheel.wheelfile import WheelFile
from .loader import LoadResult
from .tables import parse_version, table, versions_of
from .targets import NativeTarget

_PYTHON_PREFIXES = ("Py", "_Py", "PY_", "HPy", "_HPy", "pypy_", "_pypy_", "Graal", "_Graal", "Truffle")
# This matches the C++ runtime's mangled names: what is in std, __gnu_cxx or __cxxabiv1, new and delete, and the type
# information of built-in types. There are too many names to list, and they differ from one processor to the next.
_CXX_RUNTIME = (
    r"_Z(?:T[VISTC]|G[VT]t?|T[hv][n\d_]+)?Z?N?[KVRO]*(?:S[tabsiod]|\d+__gnu_|10__cxxabiv1)|_Z(?:n[wa]|d[la])"
    r"|_ZT[IS]P?K?D?[a-z]|__cxa_|__gxx_|__dynamic_cast|__once_proxy|_Unwind_"
)
# These are the prefixes of symbols in Apple's frameworks and system libraries. Every macOS process has many of those
# loaded, so a symbol with such a prefix may resolve even if the binary does not link its library.
_APPLE = r"k?(?:CF|CG|CV|CM|NS|SC|IO|Sec)[A-Z]|_?objc_|OBJC_|sel_|class_|dispatch_|dyld_|_dyld_|(?:lib)?iconv"
# These libraries make up glibc. Their symbols are listed under libc.so.6 in the table, or are covered by the check of
# symbol versions.
_PARTS_OF_LIBC = (
    "libc.",
    "libm.so",
    "libdl.so",
    "libpthread.so",
    "librt.so",
    "libutil.so",
    "libanl.so",
    "ld-",
    "ld64.",
)
# Every symbol of these libraries begins with one of the prefixes.
_PREFIXES = {
    "libatomic.so.1": ("__atomic_", "atomic_"),
    "libmvec.so.1": ("_ZGV",),
    "libexpat.so.1": ("XML_",),
    "libglib-2.0.so.0": ("g_", "glib_", "_g_"),
    "libgobject-2.0.so.0": ("g_", "glib_", "_g_"),
    "libgthread-2.0.so.0": ("g_", "glib_", "_g_"),
}


class PlatformSymbols:
    """The symbols that Python and the system's libraries provide to one wheel on one target."""

    def __init__(self, wheel: WheelFile, target: NativeTarget) -> None:
        self._wheel = wheel
        self._target = target

    def not_from_python(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """Return the symbols that Python does not provide.

        Any name such as `PyList_New` is assumed to come from the interpreter, unless the CPython versions in the
        wheel's tags are known to lack it.
        """
        absent = self._absent_from_python
        remaining = []
        for name in names:
            if not name.startswith(_PYTHON_PREFIXES) or name in absent:
                remaining.append(name)
        return tuple(remaining)

    def python_lacks(self, name: str) -> bool:
        """Return whether CPython removed a symbol before the wheel's oldest Python, or added it after the newest."""
        return name in self._absent_from_python

    @cached_property
    def _absent_from_python(self) -> frozenset[str]:
        """The symbols of CPython's C API that none of the tagged versions exports."""
        versions = []
        for tag in self._wheel.tags:
            python = python_tag(tag)
            # The tables describe only CPython. The symbols of an abi3 wheel are checked in `stable_abi` instead.
            if python.implementation != "cp" or not python.abi.startswith("cp"):
                return frozenset()
            versions.append(python.version)
        return frozenset(_removed_by(min(versions)) | _added_after(max(versions)))

    def lacking(self, names: tuple[str, ...], load: LoadResult) -> tuple[str, ...]:
        """Return the symbols that no library outside the wheel provides.

        If a binary links a library whose exports we do not know, that library may provide any symbol. Then only the C
        API symbols that the wheel's Python is known to lack are returned.
        """
        if not names:
            return ()
        export_tests: list[Callable[[str], object]] = [self._is_in_every_process]
        outside_libraries = {unmet.library for unmet in load.unmet}
        for library in outside_libraries:
            exports = self._export_test_for(library)
            if exports is None:
                return tuple(name for name in names if self.python_lacks(name))
            export_tests.append(exports)
        not_exported = []
        for name in names:
            if not any(exports(name) for exports in export_tests):
                not_exported.append(name)
        return tuple(not_exported)

    def _export_test_for(self, library: str) -> Callable[[str], object] | None:
        """Return a function that tells whether a system library exports a name. Return None for an unknown library."""
        if self._target.format == "mach-o":
            # Apple's linker records which linked library exports each symbol. The symbols asked about here have no such
            # record, so a linked system library does not export them and adds nothing to what every process has.
            return self._is_in_every_process if library.startswith(("/usr/lib/", "/System/")) else None
        if library.startswith(_PARTS_OF_LIBC):
            return self._is_in_every_process
        if library == "libstdc++.so.6":
            return lambda name: re.match(_CXX_RUNTIME, name) or name in table("glibc_symbols")["libgcc_s.so.1"]
        if library in _PREFIXES:
            return lambda name: name.startswith(_PREFIXES[library])
        if library in table("glibc_symbols"):
            symbols = table("glibc_symbols")[library]
            return lambda name: name in symbols
        return None

    def _is_in_every_process(self, name: str) -> bool:
        """Return whether a library that is loaded into every Python process, such as libc, exports a name."""
        system = self._target.system
        if system == "macosx":
            return bool(re.match(f"{_APPLE}|{_CXX_RUNTIME}", name)) or name in table("glibc_symbols")["libz.so.1"]
        if system != "musllinux" and name in table("glibc_symbols")["libc.so.6"]:
            return True
        return system != "manylinux" and name in table("musl_symbols")["libc.so"]


def _removed_by(python: tuple[int, ...]) -> set[str]:
    """Return the symbols that CPython removed in this version or an earlier one."""
    removals = versions_of("cpython_removals")
    if python > max(removals.values()):
        return set()  # A Python that is newer than the table may have restored any name.
    return {name for name, version in removals.items() if version <= python}


def _added_after(python: tuple[int, ...]) -> set[str]:
    """Return the symbols that CPython first exported in a later version than this one."""
    additions = table("cpython_additions")
    earlier = [names for version, names in additions.items() if parse_version(version) <= python]
    if not earlier:
        return set()  # The table says nothing about a Python that is older than its first entry.
    return set(versions_of("cpython_additions")).difference(*earlier)
