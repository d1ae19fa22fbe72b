"""Whether an interpreter that a tag admits would import an extension module."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from packaging.tags import Tag

from ..._wheel.binaries import Binary
from ..._wheel.layout import split_extension
from .roles import is_extension, variant_key
from .targets import Target, processor, targets_of

if TYPE_CHECKING:
    from ..._wheel.wheelfile import WheelFile

# How the platform triplet in a suffix starts, for CPython, PyPy and GraalPy.
_TRIPLET_PROCESSORS = {
    "x86_64": ("x86_64", "amd64"),
    "x86": ("i386", "i686", "x86"),
    "arm64": ("aarch64", "arm64"),
    "arm": ("arm",),
    "ppc64le": ("powerpc64le", "ppc_64", "ppc64le"),
    "ppc64": ("powerpc64", "ppc_64"),
    "ppc": ("powerpc",),
}
_TRIPLET_SYSTEMS = {"macosx": "darwin", "android": "android", "win": "win"}
_SUFFIX = (
    r"(?P<python>(?:cpython-|cp)(?P<version>\d{2,3})(?P<flags>[tdmu]*)|abi3t?|pypy\d*-(?:pp)?\d+|graalpy[\d.]*-\d+-native)"
    r"(?:-(?P<triplet>.+))?"
)


class _Python(NamedTuple):
    """The interpreters that a build is for. 'cpython' has a `version` such as '312', and flags such as 't'."""

    kind: str
    version: str = ""
    flags: str = ""

    def __str__(self) -> str:
        if self.kind != "cpython":
            return {"abi3": "CPython's stable ABI"}.get(self.kind, self.kind)
        build = "free-threaded " if "t" in self.flags else "a debug build of " if "d" in self.flags else ""
        return f"{build}CPython {self.version[0]}.{self.version[1:]}"


class Misfit(NamedTuple):
    """The builds of one module, none of which loads under a tag."""

    tag: Tag
    reasons: dict[str, str]


def misfits(wheel: WheelFile) -> Iterator[Misfit]:
    """The extension modules that are there for the right machine, and for the wrong Python."""
    extensions = list(filter(is_extension, wheel.binaries))
    promises = promises_of(wheel) if extensions else []
    if not any(objections(wheel, [binary], *promise) for binary in extensions for promise in promises):
        return  # the usual case, in which the variants need no sorting out
    modules: dict[str, list[Binary]] = {}
    for binary in extensions:
        modules.setdefault(variant_key(binary.path), []).append(binary)
    for variants in modules.values():
        for tag, target in promises:
            running = [binary for binary in variants if target.image_of(binary)]
            if reasons := objections(wheel, running, tag, target):
                yield Misfit(tag, reasons)
                break


def promises_of(wheel: WheelFile) -> list[tuple[Tag, Target]]:
    return [(tag, target) for tag in sorted(wheel.tags, key=str) for target in targets_of([tag])]


def objections(wheel: WheelFile, variants: Sequence[Binary], tag: Tag, target: Target) -> dict[str, str]:
    """For each build of a module, why it does not load. Nothing as soon as one of them does."""
    wanted = _python_of_tag(tag)
    built = {binary.path: _python_of(binary) for binary in variants}
    versions = {python.version for python in built.values() if python and python.version}
    # A tag for many Pythons is honest about version-specific builds if it has a choice of them, or admits only one.
    excused = wanted.kind in ("abi3", "any") and (len(versions) > 1 or _is_pinned(wheel, versions))
    reasons = {}
    for binary in variants:
        python = built[binary.path]
        reason = _wrong_name(binary.path, wanted, target) or _too_new(binary.path, tag)
        if python and not excused and not _accepts(wanted, python):
            reason = f"built for {python}{' alone' if wanted.kind in ('abi3', 'any') and python.version else ''}"
        elif not reason and (linked := _linked_python(binary)) and not excused and not _accepts(wanted, linked):
            reason = f"linked to {linked}"
        if not reason:
            return {}
        reasons[binary.path] = reason
    return reasons


def _python_of_tag(tag: Tag) -> _Python:
    if match := re.fullmatch(r"cp(\d{2,3})([tdmu]*)", tag.abi):
        return _Python("cpython", match[1], match[2])
    if tag.abi in ("abi3", "abi3t"):
        return _Python("abi3", flags=tag.abi[4:])
    if tag.abi != "none":
        return _Python(tag.abi.replace("_", "-"))
    match = re.fullmatch(r"(?:cp|py)(\d{2,3})", tag.interpreter)
    return _Python("cpython", match[1], "*") if match and tag.interpreter.startswith("cp") else _Python("any")


def _python_of(binary: Binary) -> _Python | None:
    """From the suffix, or failing that from the Python library that it needs. None if neither tells."""
    name = split_extension(binary.path)
    if not (name and name.abi):
        return _linked_python(binary)
    match = re.fullmatch(_SUFFIX, name.abi)
    if not match:
        return None
    if match["version"]:
        return _Python("cpython", match["version"], match["flags"])
    return _Python("abi3", flags=match["python"][4:]) if name.abi.startswith("abi3") else _Python(match["python"])


def _linked_python(binary: Binary) -> _Python | None:
    for library in binary.needed:
        if match := re.match(r"(?:lib)?python([23])\.?(\d{1,2})(t?)\w?\.(?:dll|so)", library.lower()):
            return _Python("cpython", match[1] + match[2], match[3])
        if match := re.fullmatch(r"python3(t?)\.dll", library.lower()):
            return _Python("abi3", flags=match[1])
    return None


def _accepts(wanted: _Python, built: _Python) -> bool:
    if built.kind == "abi3":
        # Only those releases of PyPy and GraalPy that are known to lack it.
        if re.match(r"pypy\d*-(?:pp)?[4-7]|graalpy2[0-5]", wanted.kind) or wanted.version.startswith("2"):
            return False
        # The stable ABI of PEP 384 is not that of free threading, which PEP 803 adds in 3.15.
        if "t" in built.flags:
            return not wanted.version or int(wanted.version[1:]) >= 15
        return "t" not in wanted.flags
    if wanted.kind == built.kind == "cpython":
        return wanted.version == built.version and (
            wanted.flags == "*" or ("t" in wanted.flags) == ("t" in built.flags)
        )
    return wanted.kind == built.kind or (wanted.kind == "any" and built.kind != "cpython")


def _wrong_name(path: str, wanted: _Python, target: Target) -> str | None:
    """Python tries only its own suffixes, so a cross build that took the build machine's is never found."""
    name = split_extension(path)
    if name is None:
        return None
    windows = target.system == "win"
    if (name.suffix == "pyd") != windows or (windows and name.abi.startswith(("abi3", "cpython-"))):
        return f"named with a suffix that Python does not try on {target.platform}"
    match = re.fullmatch(_SUFFIX, name.abi)
    if match and match["triplet"] and not _fits_triplet(match["triplet"], wanted, target):
        return f"named for {match['triplet']}"
    return None


def _too_new(path: str, tag: Tag) -> str | None:
    """CPython 3.15 began to put the platform into the stable ABI's suffix. Earlier ones do not look for that."""
    name = split_extension(path)
    oldest = re.fullmatch(r"cp3(\d{1,2})", tag.interpreter)
    if name and name.abi.startswith("abi3-") and oldest and int(oldest[1]) < 15:
        return "named with a suffix that only CPython 3.15 and later try"
    return None


def _fits_triplet(triplet: str, wanted: _Python, target: Target) -> bool:
    if target.system == "win" and triplet.startswith("win"):
        return triplet == target.platform
    if target.format == "wasm":
        return triplet.startswith("wasm32")
    system = _TRIPLET_SYSTEMS.get(target.system, "linux" if "linux" in target.system else target.system)
    if system not in triplet:
        return False
    if target.format == "mach-o" or not target.architecture:
        return True
    if target.system == "manylinux" and "musl" in triplet:
        return False
    # CPython on musl called itself 'linux-gnu' until 3.11.
    if target.system == "musllinux" and "gnu" in triplet and wanted.version and int(wanted.version[1:]) >= 11:
        return False
    own = processor(target.architecture)
    return triplet.partition("-")[0] in _TRIPLET_PROCESSORS.get(own, (own,))


def _is_pinned(wheel: WheelFile, versions: set[str]) -> bool:
    """Whether Requires-Python, or else the Python tags, admit no version but these."""
    if versions and {tag.interpreter[2:] for tag in wheel.tags if tag.abi == "none"} == versions:
        return True
    admitted = {f"3{minor}" for minor in range(40) if wheel.metadata.admits(3, minor)}
    return bool(admitted) and admitted <= versions
