"""Which Pythons a wheel is for: by its tags, and by Requires-Python."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.tags import Tag, compatible_tags, cpython_tags, generic_tags, sys_tags

Python = tuple[int, int]

# The newest Python whose syntax and standard library the rules know.
NEWEST: Python = (3, 15)
# These are 2.0 to 2.7 and 3.0 to 3.39. The list reaches far into the future, so that a range with no upper limit, such
# as ">=3.9" or an abi3 tag, covers every version that anyone will ask about.
VERSIONS: tuple[Python, ...] = (*product([2], range(8)), *product([3], range(40)))

_SOME_PLATFORM = "some_platform"
# PyPy and GraalPy have their own release in the ABI tag: the 73 of pypy311_pp73, the 242 of graalpy242_311_native.
_OWN_RELEASE = r"(?<=_pp)\d+$|(?<=^graalpy)\d+"


class PythonTag(NamedTuple):
    """The Python half of a tag: cp313-cp313t is ('cp', (3, 13), 'cp313t').

    `version` is (3,) for 'py3', and empty if the tag names no version of Python.
    """

    implementation: str
    version: tuple[int, ...]
    abi: str

    @property
    def is_stable_abi(self) -> bool:
        return self.abi in ("abi3", "abi3t")

    @property
    def is_free_threaded(self) -> bool:
        return bool(re.fullmatch(r"abi3t|cp\d+td?", self.abi))

    @property
    def versions(self) -> frozenset[Python]:
        """The versions of Python that the tag admits. The set is empty if the tag names no version."""
        if not self.version:
            return frozenset()
        admits_later_versions = len(self.version) == 1 or self.implementation == "py" or self.is_stable_abi
        if admits_later_versions:
            next_major = (self.version[0] + 1,)
            return frozenset(version for version in VERSIONS if self.version <= version < next_major)
        return frozenset([(self.version[0], self.version[1])])


def python_tag(tag: Tag) -> PythonTag:
    """Parse the interpreter and the ABI of a tag."""
    match = re.fullmatch(r"([a-z]+)([23])(\d{1,2})?", tag.interpreter)
    # Old PyPy tags have PyPy's own version in place of Python's.
    if not match or tag.abi.startswith(("pypy_", "pypy3_")):
        return PythonTag(tag.interpreter.rstrip("0123456789_"), (), tag.abi)
    implementation, major, minor = match.groups()
    version = (int(major), int(minor)) if minor else (int(major),)
    return PythonTag(implementation, version, tag.abi)


def is_taken_by_some_python(tag: Tag) -> bool:
    """Return whether any interpreter accepts this pair of Python tag and ABI tag. Unknown interpreters are trusted."""
    if tag.platform == "any" and tag.abi != "none":
        return False
    python = python_tag(tag)
    if re.match(r"py\d", tag.interpreter):
        return bool(python.version) and tag.abi == "none"
    if python.implementation == "pp" and len(python.version) == 2:
        digits = tag.interpreter.removeprefix("pp")
        abi_names_a_python = re.match(r"cp\d|pypy\d\d", tag.abi)
        return not abi_names_a_python or tag.abi.startswith(f"pypy{digits}_")
    if not re.match(r"cp\d", tag.interpreter):
        return True
    if len(python.version) < 2:
        return False
    if python.is_stable_abi:
        return python.version >= (3, 2)
    return tag.abi == "none" or bool(re.fullmatch(tag.interpreter + _abi_flags(python.version), tag.abi))


def _abi_flags(version: tuple[int, ...]) -> str:
    """Return a pattern for the flags that builds of this CPython can have: free threading, debug, pymalloc, UCS-4."""
    if version >= (3, 13):
        return "t?d?"
    if version >= (3, 8):
        return "d?"
    return "d?m?" if version >= (3, 3) else "d?m?u?"


class PythonBuild(NamedTuple):
    """An interpreter that is not a debug build. `implementation` is 'cp', 'pp' or 'graalpy'.

    `release` is the version of PyPy or GraalPy itself, such as '73'. An empty one stands for any release.
    """

    implementation: str
    version: Python
    free_threaded: bool = False
    release: str = ""

    def __str__(self) -> str:
        major, minor = self.version
        flag = "t" if self.free_threaded else ""
        return f"{self.implementation}{major}{minor}{flag}"


def preference(interpreter: PythonBuild | None, tag: Tag) -> int | None:
    """Return a tag's rank in an interpreter's order of preference, or None if the interpreter does not support it.

    The tag's platform is ignored. If `interpreter` is None, the running interpreter is used.
    """
    if interpreter and not interpreter.release:
        tag = Tag(tag.interpreter, re.sub(_OWN_RELEASE, "", tag.abi), tag.platform)
    return _ranks(interpreter).get(_without_platform(tag))


def allows(requires_python: SpecifierSet | None, version: tuple[int, ...]) -> bool:
    """Return whether Requires-Python allows a version. (3, 9) means any 3.9, so '>3.9.1,<3.9.5' allows it.

    A field that does not parse is given as None. It allows every version, because installers ignore such a field.
    """
    if not requires_python:
        return True
    text = ".".join(map(str, version))
    if len(version) > 2:
        return text in requires_python
    # There is no need to try every micro version. The result can change only at a micro version that the specifier
    # names, or at the next one: for ">3.9.4", at 3.9.4 or 3.9.5.
    micros = {0, 1}
    for named_micro in re.findall(r"\d\.\d+\.(\d{1,4})", str(requires_python)):
        micros.update((int(named_micro), int(named_micro) + 1))
    return any(f"{text}.{micro}" in requires_python for micro in micros)


@cache
def _ranks(interpreter: PythonBuild | None) -> dict[Tag, int]:
    """Map each tag that an interpreter supports to its rank, where 0 is the most preferred."""
    tags = _supported_tags(interpreter) if interpreter else sys_tags()
    distinct = dict.fromkeys(map(_without_platform, tags))
    return {tag: rank for rank, tag in enumerate(distinct)}


def _without_platform(tag: Tag) -> Tag:
    """Replace the platform with a placeholder. 'any' is kept, because no installer accepts 'any' with an ABI."""
    return tag if tag.platform == "any" else Tag(tag.interpreter, tag.abi, _SOME_PLATFORM)


def _supported_tags(interpreter: PythonBuild) -> Iterable[Tag]:
    """Yield the tags that an interpreter supports on the placeholder platform, most preferred first."""
    implementation, version, _, release = interpreter
    digits = f"{version[0]}{version[1]}"
    name = implementation + digits
    platforms = [_SOME_PLATFORM]
    if implementation == "cp":
        abis = [str(interpreter)] if version >= (3, 8) else [f"{name}m", f"{name}mu"]
        yield from cpython_tags(version, abis, platforms)
    elif implementation == "pp":
        yield from generic_tags(name, [f"pypy{digits}_pp{release}"], platforms)
        yield Tag("pp3", "none", "any")
    else:
        yield from generic_tags(name, [f"graalpy{release}_{digits}_native"], platforms)
    yield from compatible_tags(version, name, platforms)
