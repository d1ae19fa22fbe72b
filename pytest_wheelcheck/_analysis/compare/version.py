"""The version that a source declares, as far as that can be read without a build."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email.parser import BytesHeaderParser
from functools import partial
from itertools import chain
from pathlib import Path

from packaging.version import InvalidVersion, Version

from ..._backends import possible_backends
from ..._wheel.archive import DamagedArchive
from ..._wheel.paths import Kind, kinds_of
from ..._wheel.sdistname import split_sdist_name
from ..._wheel.wheelfile import WheelFile
from ..code.summary import summarise
from .source import SourceTree

# The modules of a package in which backends, and scripts, look for `__version__`.
_VERSION_MODULES = re.compile(r"(.*/)?(__init__|__about__|_*version_*)\.py|[^/]*\.py")


def other_version(path: Path, source: SourceTree, built: Version, wheel: WheelFile | None = None) -> Version | None:
    """The source's version, if it is known and a wheel or sdist of the version `built` cannot have come from it."""
    for text in chain(_declared(path, source), _in_version_module(source, wheel) if wheel else ()):
        with suppress(InvalidVersion):
            declared = Version(text)
            if not any(declared.release):
                return None  # a placeholder, which a plugin of the backend replaces
            # A build may add a local part, and some settings add a suffix such as .dev.
            backends = possible_backends(source.backend)
            may_add_suffix = built.is_devrelease or any(each.may_add_version_suffix for each in backends)
            versions = [built.public, built.base_version] if may_add_suffix else [built.public]
            return None if Version(declared.public) in map(Version, versions) else declared
    return None


def why_outdated(path: Path, source: SourceTree, built: Version | None, others: Iterable[Version | None]) -> str | None:
    """Say why a file seems left over from an earlier state of a source whose version only a build can tell.

    `others` are the versions of the project's other files. The newest is taken for the source's own.
    """
    newest = max(filter(None, others), default=None)
    if built and newest and built < newest and not other_version(path, source, newest):
        return f"{path} is taken for the source of the newest version here, {newest}"
    return None


def _declared(path: Path, source: SourceTree) -> Iterator[str]:
    """Yield the values that may be the version, the most reliable first."""
    with suppress(ValueError):
        yield str(split_sdist_name(path.name)[1])
    with suppress(OSError):
        yield BytesHeaderParser().parsebytes((path / "PKG-INFO").read_bytes()).get("Version", "")
    yield str(source.backend.configuration.value("project.version"))
    for backend in possible_backends(source.backend):
        yield from backend.declared_versions(partial(_text_of, source))


def _text_of(source: SourceTree, path: str) -> str:
    if path in source.files:
        with suppress(OSError):
            return source.read(path).decode("utf-8-sig", "replace")
    return ""


def _in_version_module(source: SourceTree, wheel: WheelFile) -> Iterator[str]:
    """The source's `__version__`, in a module whose copy in the wheel has the wheel's own version."""
    for path, source_path in source.files_of(wheel).items():
        if path in wheel.layout.site and _VERSION_MODULES.fullmatch(path) and not kinds_of(path) & Kind.VENDORED:
            with suppress(OSError, InvalidVersion, DamagedArchive):
                ours, theirs = wheel.archive.read(wheel.layout.site[path]), source.read(source_path)
                if ours != theirs and Version(_version_in(ours)) == wheel.version:
                    yield _version_in(theirs)


def _version_in(module: bytes) -> str:
    return summarise(module).namespace.version or ""
