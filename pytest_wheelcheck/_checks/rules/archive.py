"""Rules on the zip archive: whether it can be read, and whether every installer reads it the same way."""

from __future__ import annotations

import posixpath
import re
import stat
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from zipfile import ZipInfo

from ..._text import count, listing
from ..._wheel import tags
from ..._wheel.archive import ENCRYPTED, STANDARD_METHODS, DamagedArchive
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Problem, about, rule

_METHOD_NAMES = {9: "deflate64", 12: "bzip2", 14: "LZMA", 93: "Zstandard", 95: "xz"}
_ABSOLUTE_PATH = re.compile(r"/|[A-Za-z]:")
_CONTROL_CHARACTER = re.compile(r"[\x01-\x1f\x7f-\x9f]")


@rule(
    "zip-corrupt",
    "error",
    summary="The file is not a zip archive, or a member's data are damaged.",
    cause="A download or copy was truncated or made in text mode, or the file is really an error page or a Git LFS "
    "pointer.",
    fix="build or download the wheel again",
    needs=(),
)
def zip_corrupt(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    try:
        files = wheel.archive.files
    except DamagedArchive as error:
        yield Problem(error.reason, hint="run `git lfs pull`" if "LFS" in error.reason else "")
        return
    damaged = {}
    for name, scanned in wheel.scanned.items():
        # zip-unsupported reports a member that cannot be read because of its compression or encryption.
        if scanned.damage and _is_standard(files[name]):
            damaged[name] = scanned.damage
    if damaged:
        yield Problem(listing(damaged.values(), 3), tuple(damaged))


@rule(
    "zip-duplicate-member",
    "error",
    summary="One name occurs twice, or two members install to the same place.",
    cause="Two include rules match one file, or a script appended to the finished archive. "
    "Installers disagree on which copy wins, and some refuse the wheel.",
    fix="include each file once: look for overlapping include, force-include or data rules",
)
def zip_duplicate_member(evidence: Evidence) -> Iterator[Problem]:
    archive, layout = evidence.wheel.archive, evidence.wheel.layout
    copies = Counter(info.orig_filename for info in archive.members)
    repeated = [name for name in archive.files if copies[name] > 1]
    yield from about(repeated, "stored more than once")
    name_by_destination: dict[tuple[str, str], str] = {}
    for name in archive.files:
        scheme, path = layout.destination(name)
        other = name_by_destination.setdefault((scheme, posixpath.normpath(path)), name)
        if other != name:
            yield Problem(f"{other} and {name} install to the same place", (other, name))
    clashing = [layout.site[path] for path in layout.folders & layout.site.keys()]
    yield from about(clashing, "both a file and a folder")


@rule(
    "zip-unsupported",
    "error",
    summary="The archive uses a zip feature that installers refuse, or has ambiguous headers.",
    cause="It was repacked with a generic zip tool, appended to, or patched in place.",
    fix="pack it with the build backend or `wheel pack`, which use deflate and write matching headers",
)
def zip_unsupported(evidence: Evidence) -> Iterator[Problem]:
    archive = evidence.wheel.archive
    names_by_method: dict[int, list[str]] = {}
    encrypted = []
    for name, info in archive.files.items():
        if info.compress_type not in STANDARD_METHODS:
            names_by_method.setdefault(info.compress_type, []).append(name)
        if info.flag_bits & ENCRYPTED:
            encrypted.append(name)
    for method, names in sorted(names_by_method.items()):
        method_name = _METHOD_NAMES.get(method, f"method {method}")
        yield from about(names, f"compressed with {method_name}, not deflate")
    yield from about(encrypted, "encrypted")
    if archive.trailing_bytes:
        yield Problem(f"the archive is followed by {count(archive.trailing_bytes, 'trailing byte')}")
    leading_bytes = min((info.header_offset for info in archive.members), default=0)
    if leading_bytes:
        amount = count(leading_bytes, "byte")
        yield Problem(f"the first member is preceded by {amount} that the directory does not list")
    yield from _local_header_problems(evidence.wheel)


def _local_header_problems(wheel: WheelFile) -> Iterator[Problem]:
    """Yield problems for members whose local headers contradict the central directory, and for members that overlap."""
    files = wheel.archive.files
    headers = {name: scanned.header for name, scanned in wheel.scanned.items() if scanned.header}
    names_by_field: dict[str, list[str]] = {}
    for name, header in headers.items():
        if header.disagreement:
            names_by_field.setdefault(header.disagreement, []).append(name)
    for field, names in sorted(names_by_field.items()):
        yield from about(names, f"the local header and the directory disagree on the {field}")
    by_offset = sorted(headers, key=lambda name: files[name].header_offset)
    overlapping = []
    for previous, name in pairwise(by_offset):
        if headers[previous].end > files[name].header_offset:
            overlapping.append(name)
    yield from about(overlapping, "overlaps the member before it")


@rule(
    "unsafe-path",
    "error",
    summary="A member's path is absolute, or contains `..`, a backslash or a control character.",
    cause="A data-file setting points outside the project, or a script wrote Windows separators.",
    fix="give every member a relative name of printable characters, with forward slashes",
)
def unsafe_path(evidence: Evidence) -> Iterator[Problem]:
    faults: dict[str, list[str]] = {}
    for info in evidence.wheel.archive.members:
        if fault := why_unsafe(info.orig_filename):
            faults.setdefault(fault, []).append(info.orig_filename)
    for fault, names in faults.items():
        yield from about(names, fault)


def why_unsafe(name: str) -> str | None:
    """Return what makes a member's name unsafe to unpack, or None if it is safe."""
    if _ABSOLUTE_PATH.match(name):
        return "an absolute path"
    if ".." in name.replace("\\", "/").split("/"):
        return "a path that leaves its folder with '..'"
    if "\\" in name:
        return "a backslash, which only Windows reads as a separator"
    if "\0" in name or not name:
        return "an empty name or a NUL character"
    if _CONTROL_CHARACTER.search(name):
        return "a control character, which uv refuses"
    return None


@rule(
    "symlink-member",
    "warning",
    summary="A member is a symbolic link.",
    cause="Wheels do not support links: installers write a text file with the target's name.",
    fix="ship a copy of the target, or ship only the name that is loaded",
)
def symlink_member(evidence: Evidence) -> Iterator[Problem]:
    files = evidence.wheel.archive.files
    # The upper half of a member's external attributes is its Unix mode.
    links = [name for name, info in files.items() if stat.S_ISLNK(info.external_attr >> 16)]
    yield from about(links, "a symbolic link, which installs as a text file")


@rule(
    "filename-invalid",
    "error",
    summary="The file's name is not NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl.",
    cause="The file was renamed, by hand or by a browser that saved a second copy.",
    fix="restore the name that the build gave it; to change tags, use `wheel tags`",
    needs=(),
)
def filename_invalid(evidence: Evidence) -> Iterator[Problem]:
    try:
        tags.parse_filename(evidence.wheel.filename)
    except ValueError as error:
        yield Problem(f"{evidence.wheel.filename} is not a wheel's name: {error}")


def _is_standard(info: ZipInfo) -> bool:
    return info.compress_type in STANDARD_METHODS and not info.flag_bits & ENCRYPTED
