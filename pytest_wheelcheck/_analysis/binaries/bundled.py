"""The shared libraries that a repair tool copied into a wheel, and whether their licences came along."""

from __future__ import annotations

import re

from ... import _limits
from ..._wheel.licences import is_licence_name
from ..._wheel.wheelfile import WheelFile
from ..compare.file_roles import is_grafted
from .placement import base_name

_HASH = r"-(?:[0-9a-f]{32}|[0-9a-f]{8})(?=[-.]|$)"
# auditwheel and delvewheel put a hash in the name of each library that they bundle.
_RENAMED = r"-[0-9a-f]{8}\.(?:.*\.)?so\b|-[0-9a-f]{32}\.dll$"
# The projects that these libraries come from, as their licences name them.
_PROJECTS = {
    "z": ("zlib",),
    "bz2": ("bzip2",),
    "lzma": ("xz",),
    "zstd": ("zstandard",),
    "zmq": ("zeromq",),
    "openjp": ("openjpeg",),
    "sharpyuv": ("webp", "libwebp"),
    "pq": ("postgresql",),
    "asound": ("alsa",),
    "cudart": ("cuda",),
    **dict.fromkeys(("avcodec", "avdevice", "avfilter", "avformat", "avutil", "swresample", "swscale"), ("ffmpeg",)),
    **dict.fromkeys(("amd", "btf", "camd", "ccolamd", "cholmod", "colamd", "klu", "umfpack"), ("suitesparse",)),
    **dict.fromkeys(("krb", "k5crypto", "krb5support", "gssapi", "com_err"), ("kerberos", "krb5")),
    **dict.fromkeys(("ldap", "lber"), ("openldap",)),
    **dict.fromkeys(("ssl", "crypto"), ("openssl", "libressl", "boringssl")),
    **dict.fromkeys(("gomp", "gfortran", "quadmath", "stdc++", "gcc_s", "atomic"), ("gcc runtime",)),
    **dict.fromkeys(("omp", "c++"), ("llvm",)),
}
# Microsoft lets its runtimes be redistributed without a notice, and SQLite is in the public domain.
_NEEDS_NO_NOTICE = r"(?:msvc[pr]|vcruntime|vcomp|concrt|vccorlib|sqlite)\d"
_COLLECTED_NOTICES = r"(?i)(?:third|3rd)[-_ ]?party|bundled"


def has_repair_hash(library: str) -> bool:
    """Return whether a repair tool renamed a library. No user can install a library of that name separately."""
    return bool(re.search(_RENAMED, library))


def bundled_paths(wheel: WheelFile) -> list[str]:
    """Return the libraries that lie in a repair tool's folder, or have its hash in their name."""
    paths = []
    for binary in wheel.binaries:
        if binary.is_extension:
            continue
        if is_grafted(binary.path) or has_repair_hash(base_name(binary.path)):
            paths.append(binary.path)
    return sorted(paths)


def library_name(path: str) -> str:
    """Return a library's name without 'lib', hash, version and suffix: 'z' for 'demo.libs/libz-1a2b3c4d.so.1.3'."""
    stem = re.sub(_HASH, "", base_name(path)).partition(".")[0]
    return re.sub(r"^lib(?=.)|(?<=.)-\d+$", "", stem)


def library_version(path: str) -> str:
    """Return the numbers in the suffixes of a file name: '1.3' for both 'libz.so.1.3' and 'libz.1.3.dylib'."""
    _, *suffixes = re.sub(_HASH, "", base_name(path)).split(".")
    return ".".join(suffix for suffix in suffixes if suffix.isdecimal())


def without_licence(wheel: WheelFile) -> list[str]:
    """Return the bundled libraries that no licence file names, in its path or in its text."""
    paths = [path for path in bundled_paths(wheel) if _needs_a_notice(path)]
    if not paths:
        return []
    licences = {path for path in wheel.archive.files if is_licence_name(path)}
    licences.update(wheel.licences.values())
    licences -= {binary.path for binary in wheel.binaries}
    if any(map(_covers_all_libraries, licences)):
        return []
    paths = _not_named_in(wheel.metadata.get("License") or "", paths)
    for licence in sorted(licences):
        # Skip the first folder of the path, such as zstd-1.0.dist-info. A project is often named after the library that
        # it wraps, so that folder would seem to name the library.
        paths = _not_named_in(licence.partition("/")[2], paths)
        if paths and wheel.archive.files[licence].file_size <= _limits.METADATA_SIZE:
            paths = _not_named_in(wheel.archive.read(licence).decode(errors="replace"), paths)
    return paths


def _needs_a_notice(library_path: str) -> bool:
    return not re.match(_NEEDS_NO_NOTICE, library_name(library_path).lower())


def _covers_all_libraries(licence_path: str) -> bool:
    """Return whether a licence file is in the bundled libraries' folder, or has a name like THIRD-PARTY-NOTICES."""
    return is_grafted(licence_path) or bool(re.search(_COLLECTED_NOTICES, licence_path))


def _not_named_in(text: str, paths: list[str]) -> list[str]:
    """Return the paths of the libraries that a text does not mention."""
    text = text.lower()
    unnamed = []
    for path in paths:
        pattern = _pattern_for_mentions(library_name(path).lower())
        if not re.search(pattern, text):
            unnamed.append(path)
    return unnamed


def _pattern_for_mentions(name: str) -> str:
    """Return a pattern for a library's name as a licence may have it: 'png16' is also 'png' and 'libpng'."""
    project = re.split(r"[-_]", name)[0].rstrip("0123456789") or name
    words = [f"lib{name}", f"lib{project}", *_PROJECTS.get(name, _PROJECTS.get(project, ()))]
    words += [word for word in (name, project) if len(word) > 2]
    # A licence names the project, whose name is often a prefix of the library's: 'brotli' for 'brotlidec', and
    # 'libwebp' for 'webpmux'. So prefixes count as mentions too.
    for length in range(4, min(len(project), 20)):
        prefix = project[:length]
        words.append(f"lib{prefix}")
        if length > 5:  # A shorter prefix without 'lib' would match ordinary words.
            words.append(prefix)
    alternatives = "|".join(map(re.escape, words))
    return rf"(?<![a-z])(?:{alternatives})(?![a-z])"
