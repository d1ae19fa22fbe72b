"""The version that a source declares, as far as that can be read without a build."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email.parser import BytesHeaderParser
from itertools import chain
from pathlib import Path

from packaging.version import Version

from ..._backends import possible_backends
from ..._wheel.archive import DamagedArchive
from ..._wheel.paths import Kind, kinds_of
from ..._wheel.sdistname import split_sdist_name
from ..._wheel.wheelfile import WheelFile
from ..code.summary import summarise
from .source import SourceTree

# Backends and build scripts look for `__version__` in these modules.
_VERSION_MODULES = re.compile(r"(.*/)?(__init__|__about__|_*version_*)\.py|[^/]*\.py")


def other_version(path: Path, source: SourceTree, built: Version, wheel: WheelFile | None = None) -> Version | None:
    """Return the version that the source declares, if that conflicts with `built`, the version of a built file.

    Return None if the two agree, or if the source's version is unknown.
    """
    in_module = _in_version_module(source, wheel) if wheel else ()
    for text in chain(_declared_versions(path, source), in_module):
        with suppress(ValueError):
            declared = Version(text)
            if not any(declared.release):
                return None  # 0.0.0 is a placeholder, which a plugin of the backend replaces.
            return None if _may_build_as(declared, built, source) else declared
    return None


def _may_build_as(declared: Version, built: Version, source: SourceTree) -> bool:
    """Return whether a source that declares one version may yield a file with the version `built`."""
    # A build may add a local part such as +cpu, so only the public parts are compared.
    public = Version(declared.public)
    if public == Version(built.public):
        return True
    # A build may add a suffix such as .dev1 to the declared version, as setuptools does with `tag_build`.
    backends = possible_backends(source.backend)
    may_add_suffix = built.is_devrelease or any(backend.may_add_version_suffix for backend in backends)
    return may_add_suffix and public == Version(built.base_version)


def why_outdated(path: Path, source: SourceTree, built: Version | None, others: Iterable[Version | None]) -> str | None:
    """Return why a built file with the version `built` seems to be from an older state of the source, or None.

    This is for a source whose version is computed during the build. `others` are the versions of the project's other
    built files, and the newest of them is assumed to be the source's version.
    """
    known_versions = [version for version in others if version]
    if not built or not known_versions:
        return None
    newest = max(known_versions)
    if built < newest and not other_version(path, source, newest):
        return f"{path} is taken for the source of the newest version here, {newest}"
    return None


def _declared_versions(path: Path, source: SourceTree) -> Iterator[str]:
    """Yield the values that may be the version, the most reliable first."""
    with suppress(ValueError):
        _, version = split_sdist_name(path.name)
        yield str(version)
    with suppress(OSError):
        pkg_info = BytesHeaderParser().parsebytes((path / "PKG-INFO").read_bytes())
        yield pkg_info.get("Version", "")
    yield str(source.backend.configuration.value("project.version"))
    for backend in possible_backends(source.backend):
        yield from backend.declared_versions(lambda name: _text_of(source, name))


def _text_of(source: SourceTree, path: str) -> str:
    if path in source.files:
        with suppress(OSError):
            return source.read(path).decode("utf-8-sig", "replace")
    return ""


def _in_version_module(source: SourceTree, wheel: WheelFile) -> Iterator[str]:
    """Yield the `__version__` in the source's copy of each module that seems to define the project's version.

    A module qualifies if its copy in the wheel sets `__version__` to the wheel's version, and the source's copy
    differs.
    """
    for path, source_path in source.files_of(wheel).items():
        if path not in wheel.layout.site or not _VERSION_MODULES.fullmatch(path):
            continue
        if kinds_of(path) & Kind.VENDORED:
            continue
        with suppress(OSError, ValueError, DamagedArchive):
            in_wheel = wheel.archive.read(wheel.layout.site[path])
            in_source = source.read(source_path)
            if in_wheel != in_source and Version(_version_in(in_wheel)) == wheel.version:
                yield _version_in(in_source)


def _version_in(module: bytes) -> str:
    return summarise(module).namespace.version or ""
