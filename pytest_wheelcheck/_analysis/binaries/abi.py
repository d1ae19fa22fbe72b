"""Checks whether the interpreters that a tag admits would import the wheel's extension modules."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from packaging.tags import Tag

from ..._wheel.binaries import NativeFile
from ..._wheel.layout import split_extension
from ..._wheel.pythons import VERSIONS, Python, allows, python_tag
from ..._wheel.wheelfile import WheelFile
from .roles import variant_key
from .targets import NativeTarget, processor, targets_of

# For each processor, these are the words with which CPython, PyPy and GraalPy start a suffix's platform triplet.
_TRIPLET_PROCESSORS = {
    "x86_64": ("x86_64", "amd64"),
    "x86": ("i386", "i686", "x86"),
    "arm64": ("aarch64", "arm64"),
    "arm": ("arm",),
    "ppc64le": ("powerpc64le", "ppc_64", "ppc64le"),
    "ppc64": ("powerpc64", "ppc_64"),
    "ppc": ("powerpc",),
}
# These are the processors that CPython spells differently from `processor()`.
_CPYTHON_PROCESSORS = {
    "x86": "i386",
    "arm64": "aarch64",
    "ppc64le": "powerpc64le",
    "ppc64": "powerpc64",
    "ppc": "powerpc",
}
_TRIPLET_SYSTEMS = {"macosx": "darwin", "android": "android", "win": "win"}
_SUFFIX = (
    r"(?P<python>(?:cpython-|cp)(?P<version>\d{2,3})(?P<flags>[tdmu]*)|abi3t?|pypy\d*-(?:pp)?\d+|graalpy[\d.]*-\d+-native)"
    r"(?:-(?P<triplet>.+))?"
)


class _Abi(NamedTuple):
    """The interpreters that a build or a tag is for.

    Attributes:
        kind: 'cpython' for one version of CPython, 'abi3', 'any', or the name of another interpreter's ABI.
        version: The version of Python, if `kind` is 'cpython'.
        flags: The ABI flags, such as the 't' of 'cp313t', or '*' if any flags are accepted.
    """

    kind: str
    version: tuple[int, ...] = ()
    flags: str = ""

    def __str__(self) -> str:
        if self.kind == "abi3":
            return "CPython's stable ABI"
        if self.kind != "cpython":
            return self.kind
        name = f"CPython {self.version[0]}.{self.version[1]}"
        if "t" in self.flags:
            return f"free-threaded {name}"
        return f"a debug build of {name}" if "d" in self.flags else name

    @property
    def spans_versions(self) -> bool:
        return self.kind in ("abi3", "any")


class AbiMismatch(NamedTuple):
    """A module that cannot be imported under a tag. `reasons` maps the path of each of its builds to the reason."""

    tag: Tag
    reasons: dict[str, str]


def abi_mismatches(wheel: WheelFile) -> Iterator[AbiMismatch]:
    """Yield the extension modules that are built for the right machine, but for the wrong Python."""
    extensions = [binary for binary in wheel.binaries if binary.is_extension]
    promises = tags_with_targets(wheel)
    modules: dict[str, list[NativeFile]] = {}
    for binary in extensions:
        modules.setdefault(variant_key(binary.path), []).append(binary)
    for variants in modules.values():
        for tag, target in promises:
            running = [binary for binary in variants if target.image_of(binary)]
            if reasons := reasons_not_importable(wheel, running, tag, target):
                yield AbiMismatch(tag, reasons)
                break


def tags_with_targets(wheel: WheelFile) -> list[tuple[Tag, NativeTarget]]:
    """Pair each tag with each system and processor that it covers. A universal2 tag gives two pairs."""
    pairs = []
    for tag in sorted(wheel.tags, key=str):
        for target in targets_of([tag]):
            pairs.append((tag, target))
    return pairs


def reasons_not_importable(
    wheel: WheelFile, variants: Sequence[NativeFile], tag: Tag, target: NativeTarget
) -> dict[str, str]:
    """Return why the Python of a tag cannot import a module, with a reason for the path of each of its `variants`.

    The variants are builds of the same module, such as one for each Python. Return {} if any of them can be imported.
    """
    wanted = _python_of_tag(tag)
    versions = set()
    for binary in variants:
        built = _python_of(binary)
        if built and built.version:
            versions.add(built.version)
    # A wheel tagged py3 or abi3 should work on many Pythons. Modules built for a single version are still accepted if
    # the wheel has builds for several versions, or can be installed only on the version that it has a build for.
    any_python_will_do = wanted.spans_versions and (len(versions) > 1 or _is_pinned(wheel, versions))
    reasons = {}
    for binary in variants:
        reason = _wrong_name(binary.path, wanted, target) or _suffix_too_new(binary.path, tag)
        if not any_python_will_do:
            reason = _built_for_another(binary, wanted) or reason or _linked_to_another(binary, wanted)
        if not reason:
            return {}
        reasons[binary.path] = reason
    return reasons


def _built_for_another(binary: NativeFile, wanted: _Abi) -> str | None:
    """Return a reason if a binary was built for a Python that the tag does not admit."""
    built = _python_of(binary)
    if not built or _accepts(wanted, built):
        return None
    if wanted.spans_versions and built.version:
        return f"built for {built} alone"
    return f"built for {built}"


def _linked_to_another(binary: NativeFile, wanted: _Abi) -> str | None:
    """Return a reason if a binary links the library of a Python that the tag does not admit."""
    linked = _linked_python(binary)
    if not linked or _accepts(wanted, linked):
        return None
    return f"linked to {linked}"


def _python_of_tag(tag: Tag) -> _Abi:
    """Return the interpreters that a tag is for: 'cp313-cp313t' gives ('cpython', (3, 13), 't')."""
    python = python_tag(tag)
    if match := re.fullmatch(r"cp(\d{2,3})([tdmu]*)", tag.abi):
        return _Abi("cpython", _version(match[1]), match[2])
    if python.is_stable_abi:
        return _Abi("abi3", flags=tag.abi.removeprefix("abi3"))
    if tag.abi != "none":
        return _Abi(tag.abi.replace("_", "-"))
    if python.implementation == "cp" and len(python.version) == 2:
        return _Abi("cpython", python.version, "*")
    return _Abi("any")


def _version(digits: str) -> Python:
    """Return (3, 12) for '312'."""
    return int(digits[0]), int(digits[1:])


def _python_of(binary: NativeFile) -> _Abi | None:
    """Return the Python that a binary was built for, from its suffix or else from the libpython that it links."""
    name = split_extension(binary.path)
    if not (name and name.abi):
        return _linked_python(binary)
    match = re.fullmatch(_SUFFIX, name.abi)
    if not match:
        return None
    if match["version"]:
        return _Abi("cpython", _version(match["version"]), match["flags"])
    if name.abi.startswith("abi3"):
        return _Abi("abi3", flags=match["python"].removeprefix("abi3"))
    return _Abi(match["python"])


def _linked_python(binary: NativeFile) -> _Abi | None:
    """Return the Python whose library a binary links, such as libpython3.12.so or python3.dll, if it links one."""
    for library in binary.needed:
        if match := re.match(r"(?:lib)?python([23])\.?(\d{1,2})(t?)\w?\.(?:dll|so)", library.lower()):
            return _Abi("cpython", _version(match[1] + match[2]), match[3])
        if match := re.fullmatch(r"python3(t?)\.dll", library.lower()):
            return _Abi("abi3", flags=match[1])
    return None


def _accepts(wanted: _Abi, built: _Abi) -> bool:
    """Return whether the interpreters that a tag is for (`wanted`) can import a module built for `built`."""
    if built.kind == "abi3":
        # These releases of PyPy and GraalPy are known to lack the stable ABI, as Python 2 does.
        if re.match(r"pypy\d*-(?:pp)?[4-7]|graalpy2[0-5]", wanted.kind) or wanted.version[:1] == (2,):
            return False
        # Free-threaded builds cannot use the stable ABI of PEP 384. PEP 803 gives them their own, abi3t, in 3.15.
        if "t" in built.flags:
            return not wanted.version or wanted.version >= (3, 15)
        return "t" not in wanted.flags
    if wanted.kind == built.kind == "cpython":
        lacks_debug_support = "d" in built.flags and "d" not in wanted.flags
        if wanted.version != built.version or lacks_debug_support:
            return False
        return wanted.flags == "*" or ("t" in wanted.flags) == ("t" in built.flags)
    return wanted.kind == built.kind or (wanted.kind == "any" and built.kind != "cpython")


def _wrong_name(path: str, wanted: _Abi, target: NativeTarget) -> str | None:
    """Return why the import system would ignore a file because of its suffix, or None if the suffix is right.

    For example, a cross build for aarch64 may wrongly name its module `a.cpython-312-x86_64-linux-gnu.so`.
    """
    name = split_extension(path)
    if name is None:
        return None
    windows = target.system == "win"
    has_other_systems_suffix = (name.suffix == "pyd") != windows
    has_unix_abi_on_windows = windows and name.abi.startswith(("abi3", "cpython-"))
    if has_other_systems_suffix or has_unix_abi_on_windows:
        return f"named with a suffix that Python does not try on {target.platform}"
    if not name.abi and wanted.kind.startswith("pypy"):
        return "named with a bare suffix, which PyPy does not try"
    match = re.fullmatch(_SUFFIX, name.abi)
    if not match:
        return None
    triplet, version = match["triplet"], match["version"]
    if triplet:
        is_misspelt = version and not _is_spelt_as_in_cpython(triplet, target)
        if is_misspelt or not _fits_triplet(triplet, wanted, target):
            return f"named for {triplet}"
    # CPython has had the platform in its suffix since 3.5, except in some builds for Android.
    if version and not triplet and _version(version) >= (3, 5) and target.system != "android":
        return "named without the platform that Python has in its suffix"
    return None


def _suffix_too_new(path: str, tag: Tag) -> str | None:
    """Return a reason if a file's suffix needs CPython 3.15, and the tag admits an older one.

    That version added the suffix `.abi3t` (PEP 803), and a platform in the stable ABI's suffix.
    """
    name = split_extension(path)
    oldest = python_tag(tag)
    is_new = name and name.abi.startswith(("abi3-", "abi3t"))
    if is_new and oldest.implementation == "cp" and (3, 0) <= oldest.version < (3, 15):
        return "named with a suffix that only CPython 3.15 and later try"
    return None


def _is_spelt_as_in_cpython(triplet: str, target: NativeTarget) -> bool:
    """Return whether a triplet has CPython's spelling: x86_64-linux-gnu, and not a compiler's x86_64-pc-linux-gnu."""
    if target.system == "macosx":
        return triplet == "darwin"
    if "linux" not in target.system or not target.architecture:
        return True
    cpu = processor(target.architecture)
    return triplet.startswith(f"{_CPYTHON_PROCESSORS.get(cpu, cpu)}-linux-")


def _fits_triplet(triplet: str, wanted: _Abi, target: NativeTarget) -> bool:
    """Return whether the triplet in a suffix names the target's system, C library and processor."""
    if target.system == "win" and triplet.startswith("win"):
        return triplet == target.platform
    if target.format == "wasm":
        return triplet.startswith("wasm32")
    system = "linux" if "linux" in target.system else _TRIPLET_SYSTEMS.get(target.system, target.system)
    if system not in triplet:
        return False
    if target.format == "mach-o" or not target.architecture:
        return True
    if target.system == "manylinux" and "musl" in triplet:
        return False
    # CPython on musl called itself 'linux-gnu' until 3.11.
    if target.system == "musllinux" and "gnu" in triplet and wanted.version >= (3, 11):
        return False
    cpu = processor(target.architecture)
    return triplet.partition("-")[0] in _TRIPLET_PROCESSORS.get(cpu, (cpu,))


def _is_pinned(wheel: WheelFile, versions: set[tuple[int, ...]]) -> bool:
    """Return whether the wheel's Python tags or its Requires-Python limit it to these versions of Python."""
    if not versions:
        return False
    tagged = {python_tag(tag).version for tag in wheel.tags if tag.abi == "none"}
    if tagged == versions:
        return True
    allowed = []
    for version in VERSIONS:
        if version >= (3, 0) and allows(wheel.metadata.requires_python, version):
            allowed.append(version)
    return bool(allowed) and versions.issuperset(allowed)
