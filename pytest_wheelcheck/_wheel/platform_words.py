"""The words by which names refer to a system, a processor or an implementation of Python.

Such a word is only a hint: `win_rate.py` has nothing to do with Windows. It may explain why the wheels of a release
differ, or lower a finding to a note, but it never hides a finding of broken code.
"""

from __future__ import annotations

from .names import split_name

# The keys are those of `tags.FAMILIES`, and "other" for the systems that have no wheel tag.
SYSTEM_WORDS: dict[str, frozenset[str]] = {
    "windows": frozenset("win win32 win64 windows winapi nt msvc mingw".split()),
    "macos": frozenset("mac macos macosx osx darwin cocoa posix unix".split()),
    "linux": frozenset("linux manylinux musllinux musl alpine gnu glibc posix unix".split()),
    "ios": frozenset(["ios"]),
    "android": frozenset(["android"]),
    "pyodide": frozenset("pyodide emscripten wasm wasi".split()),
    "other": frozenset("bsd freebsd openbsd netbsd sunos solaris aix cygwin".split()),
}
ALL_SYSTEM_WORDS: frozenset[str] = frozenset().union(*SYSTEM_WORDS.values())
IMPLEMENTATION_WORDS = frozenset("cpython pypy graalpy jython java ironpython".split())

# For each processor, a regular expression for the ways in which a path spells it.
PROCESSOR_PATTERNS = {
    "x86_64": r"x86[-_]?64|amd64|x64|win64|linux64|intel(?:64)?|64(?:[-_]?bits?)?",
    "arm64": r"aarch64|arm[-_]?64(?:[-_]v8a)?|armv8",
    "x86": r"x86(?![-_]?64)|i[3-6]86|ia32|win32|linux32|(?<!arm)32(?:[-_]?bits?)?",
    "arm": r"arm(?![-_]?64)(?:32|hf|el|v[5-7]\w?|eabi(?:[-_]v7a)?)?",
    "ppc64le": r"ppc64(?:le|el)|powerpc64le",
    "ppc64": r"ppc64|powerpc64",
    "s390x": r"s390x",
    "riscv64": r"riscv64",
    "loongarch64": r"loong(?:arch)?64",
}


def systems_named_in(name: str) -> frozenset[str]:
    """Return the systems that whole words of a name or a path refer to: 'demo._posix' gives linux and macos."""
    words = split_name(name)
    return frozenset(system for system, known in SYSTEM_WORDS.items() if not known.isdisjoint(words))
