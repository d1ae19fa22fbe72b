"""What the public index refuses in a wheel's tags and in its zip structure, beyond what installers refuse.

The index's side is in Warehouse's forklift/legacy.py and utils/zipfiles.py.
"""

from __future__ import annotations

import re
import struct
from collections import Counter
from collections.abc import Iterator
from zipfile import ZIP_STORED, ZipInfo

from .._wheel.archive import DATA_DESCRIPTOR, STANDARD_METHODS, UTF8_NAME, Archive

_LINUX = "x86_64|i686|aarch64|armv7l|ppc64le|s390x"
_MAC = "ppc|ppc64|i386|x86_64|arm64|intel|fat|fat3|fat64|universal|universal2"
_ACCEPTED_PLATFORMS = (
    "any",
    "win32|win_(amd64|arm64|ia64)",
    "linux_armv[67]l",
    "manylinux(1|2010)_(x86_64|i686)",
    f"manylinux2014_({_LINUX}|ppc64)",
    rf"manylinux_\d+_\d+_({_LINUX}|ppc64|riscv64)",
    rf"musllinux_\d+_\d+_({_LINUX}|riscv64)",
    rf"macosx_(10_\d+|(11|12|13|14|15|26)_0)_({_MAC})",
    r"ios_\d+_\d+_(arm64|x86_64)_(iphoneos|iphonesimulator)",
    r"android_\d+_(armeabi_v7a|arm64_v8a|x86|x86_64)",
    r"pyemscripten_\d+_\d+_wasm32",
)

# Extra fields: APPNOTE.TXT, sections 4.5.1, 4.5.3 and 4.6.9.
_FIELD_HEADER = struct.Struct("<HH")
_ZIP64 = 0x0001
_UNICODE_PATH = 0x7075
_DIRECTORY_SIGNATURE = b"PK\x01\x02"


def accepts_platform(platform_tag: str) -> bool:
    return any(re.fullmatch(pattern, platform_tag) for pattern in _ACCEPTED_PLATFORMS)


def member_faults(archive: Archive) -> dict[str, set[str]]:
    """Map each fault to the names of the members that have it."""
    names_by_fault: dict[str, set[str]] = {}
    for info, fault in (*_faults_in_directory(archive), *_faults_in_local_headers(archive)):
        names_by_fault.setdefault(fault, set()).add(info.orig_filename)
    return names_by_fault


def _faults_in_directory(archive: Archive) -> Iterator[tuple[ZipInfo, str]]:
    """Yield each member that has a fault in the zip's central directory, with that fault."""
    copies = Counter(info.orig_filename for info in archive.members)
    for info in archive.members:
        name = info.orig_filename
        if info.comment:
            yield info, "a comment on a member"
        if not (name.isascii() or info.flag_bits & UTF8_NAME):
            yield info, "a name that is not marked as UTF-8"
        # The next two faults are checked only for folders. In a file they also stop installers, so other rules report
        # them.
        if name.endswith("/") and copies[name] > 1:
            yield info, "a folder that is stored more than once"
        if name.endswith("/") and info.compress_type not in STANDARD_METHODS:
            yield info, "a folder that is compressed with another method than deflate"


def _faults_in_local_headers(archive: Archive) -> Iterator[tuple[ZipInfo, str]]:
    """Yield each member that has a fault in its local header or is followed by unlisted bytes, with that fault.

    The index finds these faults because it reads the zip from its start, and not only through the central directory.
    """
    members = sorted(archive.members, key=lambda info: info.header_offset)
    with archive.open() as handle:
        for info, following in zip(members, [*members[1:], None], strict=False):
            header = archive.local_header(handle, info)
            if not _is_valid_extra(header.extra, info):
                yield info, "a malformed extra field"
            if header.disagreement and info.orig_filename.endswith("/"):
                yield info, "a folder whose local header disagrees with the directory"
            if following:
                has_gap = header.end < following.header_offset
            else:
                handle.seek(header.end)
                has_gap = handle.read(len(_DIRECTORY_SIGNATURE)) != _DIRECTORY_SIGNATURE
            if has_gap and not info.flag_bits & DATA_DESCRIPTOR:
                yield info, "bytes that the directory does not list, after a member"


def _is_valid_extra(extra: bytes, info: ZipInfo) -> bool:
    """Return whether the index accepts the extra fields in a member's local header."""
    seen = set()
    while extra:
        if len(extra) < _FIELD_HEADER.size:
            return False
        kind, size = _FIELD_HEADER.unpack_from(extra)
        end = _FIELD_HEADER.size + size
        data, extra = extra[_FIELD_HEADER.size : end], extra[end:]
        is_truncated = len(data) < size
        is_forbidden_repeat = kind in seen and kind in (_ZIP64, _UNICODE_PATH)
        if is_truncated or is_forbidden_repeat:
            return False
        if kind == _ZIP64 and not _is_valid_zip64(data, info):
            return False
        if kind == _UNICODE_PATH and not _is_valid_unicode_path(data):
            return False
        seen.add(kind)
    return True


def _is_valid_zip64(data: bytes, info: ZipInfo) -> bool:
    """Return whether a ZIP64 field gives the member's compressed size correctly.

    The field has the uncompressed size and then the compressed size. An uncompressed member may give just one size.
    """
    if len(data) == 8:
        return info.compress_type == ZIP_STORED and int.from_bytes(data, "little") == info.compress_size
    if len(data) in (16, 24, 28):
        return int.from_bytes(data[8:16], "little") == info.compress_size
    return not data


def _is_valid_unicode_path(data: bytes) -> bool:
    try:
        name = data[5:].decode()  # The name follows a version byte and a CRC.
    except UnicodeDecodeError:
        return False
    return not re.search(r"[\x00-\x1f\x7f]", name)
