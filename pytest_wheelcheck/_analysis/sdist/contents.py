"""An sdist's files against those that git tracks, and against what the wheels ship."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from ..._wheel.layout import parents
from ..._wheel.litter import Litter, litter_of
from ..._wheel.paths import Kind, kinds_of, kinds_of_folders
from ..._wheel.sdistfile import SdistFile
from ..compare.parity import has_generated_name
from ..compare.source import SourceTree

_NO_PACKAGE = Kind.TEST | Kind.BENCHMARK_SUITE | Kind.EXAMPLE | Kind.DOCUMENTATION | Kind.TOOL
# What backends write into an sdist.
_BY_THE_BACKEND = ("setup.cfg", "setup.py", "MANIFEST", "pyproject.toml.orig", "Cargo.lock")
_MADE_FROM = (".pyx", ".py", ".i", ".in", ".tp", ".proto", ".po", ".ui", ".scss", ".ts", ".y", ".l")


def is_metadata(path: str) -> bool:
    """Whether it is to an sdist what the dist-info folder is to a wheel."""
    return path == "PKG-INFO" or bool(litter_of(path) & Litter.EGG_INFO)


def lacking(sdist: SdistFile, tracked: Iterable[str]) -> list[str]:
    """The tracked files that it lacks, but for those that serve only a checkout, such as the settings of CI."""
    links = {path for path, member in sdist.files.items() if member.link}
    absent = (path for path in tracked if path not in sdist.files and links.isdisjoint(parents(path)))
    return sorted(path for path in absent if not litter_of(path))


def in_packages(paths: Iterable[str], tracked: Iterable[str], project: str) -> list[str]:
    """Those that the project's packages need: their modules and data, and the sources of their extensions."""
    packages = {posixpath.dirname(path) for path in tracked if path.endswith("/__init__.py")}
    own = {package for package in packages if _is_where_packages_lie(package, packages, project)}
    return [
        path
        for path in paths
        if not own.isdisjoint(parents(path)) and not kinds_of(path, project) & (Kind.TEST | Kind.NOTE)
    ]


def untracked(sdist: SdistFile, source: SourceTree) -> list[str]:
    """The files that git neither tracks nor ignores, and that do not look made by the build."""
    tracked = source.files
    stems = {posixpath.splitext(path)[0] for path in tracked if path.endswith(_MADE_FROM)}

    def is_generated(path: str) -> bool:
        is_derived = path in stems or (posixpath.splitext(path)[0] in stems and not path.endswith(".py"))
        says_so = re.search(rb"(?i)generated|do not edit", sdist.files[path].head)
        return bool(path in _BY_THE_BACKEND or is_metadata(path) or is_derived or says_so)

    others = (path for path in sdist.files if path not in tracked and sdist.resolve(path))
    suspects = {path for path in others if not (is_generated(path) or has_generated_name(path))}
    return sorted(suspects - source.ignored_among(suspects))


def _is_where_packages_lie(package: str, packages: set[str], project: str) -> bool:
    """At the top, or in one folder such as src/, and no part of the tests or the examples."""
    is_outermost = packages.isdisjoint(parents(package))
    return is_outermost and package.count("/") <= 1 and not kinds_of_folders(f"{package}/", project) & _NO_PACKAGE
