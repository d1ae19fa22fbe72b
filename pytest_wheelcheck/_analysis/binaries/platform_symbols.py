"""The symbols that a binary has without the wheel's help: Python's, and those of the platform's libraries."""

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
# The C++ runtime, by mangled name: what is in std, __gnu_cxx or __cxxabiv1, new and delete, and the type
# information of built-in types. It has too many names to list, and they differ from one processor to the next.
_CXX_RUNTIME = (
    r"_Z(?:T[VISTC]|G[VT]t?|T[hv][n\d_]+)?Z?N?[KVRO]*(?:S[tabsiod]|\d+__gnu_|10__cxxabiv1)|_Z(?:n[wa]|d[la])"
    r"|_ZT[IS]P?K?D?[a-z]|__cxa_|__gxx_|__dynamic_cast|__once_proxy|_Unwind_"
)
# Any process on macOS has much of the system loaded, and a lookup by name alone searches all of it.
_APPLE = r"k?(?:CF|CG|CV|CM|NS|SC|IO|Sec)[A-Z]|_?objc_|OBJC_|sel_|class_|dispatch_|dyld_|_dyld_|(?:lib)?iconv"
# The libraries that make up glibc. Their symbols are in libc's table, or are checked by their symbol version.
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
        """Drop the names of an interpreter's C API, except those that the tagged Python is known to lack."""
        absent = self._absent_from_python
        return tuple(name for name in names if not name.startswith(_PYTHON_PREFIXES) or name in absent)

    def python_lacks(self, name: str) -> bool:
        """Whether the name is CPython's, but only in versions before or after those that the tags admit."""
        return name in self._absent_from_python

    @cached_property
    def _absent_from_python(self) -> frozenset[str]:
        pythons = [python_tag(tag) for tag in self._wheel.tags]
        # The stable ABI has a rule of its own.
        if not all(each.implementation == "cp" and each.abi.startswith("cp") for each in pythons):
            return frozenset()
        versions = [each.version for each in pythons]
        oldest, newest = min(versions), max(versions)
        removals, additions = versions_of("cpython_removals"), versions_of("cpython_additions")
        absent: set[str] = set()
        if oldest <= max(removals.values()):  # After the table's end, a name may have come back.
            absent.update(name for name, version in removals.items() if version <= oldest)
        added_by_newest = [names for key, names in table("cpython_additions").items() if parse_version(key) <= newest]
        if added_by_newest:  # The table says nothing of a Python that is older than its first entry.
            absent.update(set(additions).difference(*added_by_newest))
        return frozenset(absent)

    def lacking(self, names: tuple[str, ...], load: LoadResult) -> tuple[str, ...]:
        """Return the names that no library outside the wheel provides.

        If an unknown library is needed, it may have any name, so only names that the Python lacks are returned.
        """
        if not names:
            return ()
        tests: list[Callable[[str], object]] = [self._is_always_there]
        for library in {unmet.library for unmet in load.unmet}:
            test = self._test_for(library)
            if test is None:
                return tuple(filter(self.python_lacks, names))
            tests.append(test)
        return tuple(name for name in names if not any(test(name) for test in tests))

    def _test_for(self, library: str) -> Callable[[str], object] | None:
        """Return a function that tells whether a system library exports a name. Return None for an unknown library."""
        if self._target.format == "mach-o":
            # Apple's linker binds a symbol to the library that has it, so an unbound symbol is in no linked library.
            return self._is_always_there if library.startswith(("/usr/lib/", "/System/")) else None
        if library.startswith(_PARTS_OF_LIBC):
            return self._is_always_there
        if library == "libstdc++.so.6":
            return lambda name: re.match(_CXX_RUNTIME, name) or name in table("glibc_symbols")["libgcc_s.so.1"]
        if library in _PREFIXES:
            return lambda name: name.startswith(_PREFIXES[library])
        if library in table("glibc_symbols"):
            return table("glibc_symbols")[library].__contains__
        return None

    def _is_always_there(self, name: str) -> bool:
        """Whether the libraries that Python itself has loaded have a name."""
        system = self._target.system
        if system == "macosx":
            return bool(re.match(f"{_APPLE}|{_CXX_RUNTIME}", name)) or name in table("glibc_symbols")["libz.so.1"]
        if system != "musllinux" and name in table("glibc_symbols")["libc.so.6"]:
            return True
        return system != "manylinux" and name in table("musl_symbols")["libc.so"]
