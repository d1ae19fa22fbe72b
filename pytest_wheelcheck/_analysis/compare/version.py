"""The version that a source declares, as far as that can be read without a build."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from email.parser import BytesHeaderParser
from itertools import chain
from pathlib import Path

from packaging.version import InvalidVersion, Version

from ..._backends.backend import look_up, strings_in
from ..._backends.setuptools import SetupScript, setup_cfg_section
from ..._errors import WheelcheckError
from ..._settings import parse_toml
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
            # A build may add a local part, and setuptools' `tag_build` a suffix such as .dev.
            may_add_suffix = "tag_" in source.configuration.get("setup.cfg", "") or built.is_devrelease
            versions = [built.public, built.base_version] if may_add_suffix else [built.public]
            return None if Version(declared.public) in map(Version, versions) else declared
    return None


def _declared(path: Path, source: SourceTree) -> Iterator[str]:
    """The surest first. A file that does not parse declares nothing."""
    texts, configuration = source.configuration, source.backend.configuration
    with suppress(ValueError):
        yield str(split_sdist_name(path.name)[1])
    with suppress(OSError):
        yield BytesHeaderParser().parsebytes((path / "PKG-INFO").read_bytes()).get("Version", "")
    yield str(configuration.value("project.version") or configuration.value("tool.poetry.version"))
    files = configuration.value("tool.setuptools.dynamic.version.file")
    yield from _in_files(source, strings_in(files) or [str(files)])
    if source.backend.name == "maturin":
        yield from _in_cargo_manifest(source)
    yield from _in_setup_call(SetupScript(texts.get("setup.py", "")))
    text = setup_cfg_section(texts.get("setup.cfg", ""), "metadata").get("version", "")
    yield from _in_files(source, [text.removeprefix("file:").strip()]) if text.startswith("file:") else [text]


def _in_files(source: SourceTree, paths: list[str]) -> Iterator[str]:
    for path in source.files.intersection(paths):
        with suppress(OSError):
            yield source.read(path).decode("utf-8-sig", "replace")


def _in_cargo_manifest(source: SourceTree) -> Iterator[str]:
    path = source.backend.configuration.value("tool.maturin.manifest-path") or "Cargo.toml"
    for text in _in_files(source, [str(path)]):
        with suppress(WheelcheckError):
            yield str(look_up(parse_toml(text, "Cargo.toml"), "package.version"))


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


def _in_setup_call(script: SetupScript) -> Iterator[str]:
    """Only a literal in the call itself counts, since scripts add to a variable that holds the version."""
    for call in script.calls("setup"):
        values = (keyword.value for keyword in call.keywords if keyword.arg == "version")
        with suppress(ValueError):  # a number too long to write out
            yield from (str(value.value) for value in values if isinstance(value, ast.Constant))
