"""A project's files at each stage: in the source, in git, in the sdist and in the wheel."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable
from functools import cached_property

from .. import _globs
from .._analysis.compare import file_roles
from .._analysis.compare.source import SourceTree
from .._analysis.sdist import contents
from .._backends import PackageFile
from .._sources.checkout.files import list_files
from .._wheel.layout import is_extension, parents
from .._wheel.wheelfile import WheelFile
from .cover import Pattern, cover


class Project:
    """`sdist` has the paths in the sdist, where that is known. Other paths are the source's, unless they install."""

    def __init__(self, source: SourceTree, wheel: WheelFile | None, sdist: Collection[str] | None) -> None:
        self.source = source
        self.backend = source.backend
        self.wheel = wheel
        self.sdist = sdist

    @cached_property
    def files(self) -> frozenset[str]:
        return self.source.files | self.untracked | self.ignored

    @cached_property
    def untracked(self) -> frozenset[str]:
        """What git neither tracks nor ignores."""
        folder = self.source.folder
        return frozenset(list_files(folder, untracked=True)) - self.source.files if folder else frozenset()

    @cached_property
    def ignored(self) -> frozenset[str]:
        """What git ignores in the wheel's packages."""
        return frozenset(self.source.ignored(self.wheel).values() if self.wheel else ())

    @cached_property
    def is_in_git(self) -> bool:
        return contents.is_in_git(self.source)

    @cached_property
    def roots(self) -> dict[str, str]:
        """Each top-level folder or module of the wheel, to its place in the source."""
        return self.source.places(self.wheel) if self.wheel else {}

    @cached_property
    def in_packages(self) -> list[PackageFile]:
        """The files that lie in the wheel's packages, shipped or not."""
        found = self.source.installed(self.wheel, self.files) if self.wheel else {}
        return [PackageFile(*pair) for pair in sorted(found.items())]

    @cached_property
    def shipped(self) -> list[PackageFile]:
        """Those of the wheel's files that come from the source."""
        places = dict(self.in_packages)
        found = (PackageFile(path, places.get(path, path)) for path in self.site)
        return [file for file in found if file.source_path in self.files]

    @cached_property
    def misplaced(self) -> frozenset[str]:
        """The shipped files that kept the src/ of their path, because the backend took that folder for a package."""
        if "src/__init__.py" in self.files or not any(_is_module_in_src(file.path) for file in self.shipped):
            return frozenset()
        return frozenset(file.path for file in self.shipped if file.path.startswith("src/"))

    def find(self, pattern: str) -> list[PackageFile]:
        """The files that would install at this path, glob or folder. Of a folder, only what users would miss."""
        pattern = pattern.removesuffix("/**")
        for layout in self._layouts:
            names = [pattern]
            if pattern not in layout and _globs.is_glob(pattern) and _globs.is_valid(pattern):
                names = list(filter(_globs.matcher(pattern), layout))
            below = ((name, file) for name in names for file in layout.get(name, ()))
            if found := [file for name, file in below if file.path == name or not file_roles.is_incidental(file.path)]:
                return found
        return []

    def lost(self, patterns: Iterable[str]) -> list[PackageFile]:
        """What `find` gives and the wheel lacks. An extension module in a checkout is left from an earlier build."""
        found = {file for pattern in patterns for file in self.find(pattern)}
        return sorted(file for file in found if file.path not in self.site and not is_extension(file.path))

    def is_in_a_lost_package(self, file: PackageFile) -> bool:
        """Whether the wheel has nothing at all of the file's top-level package."""
        return self.wheel is not None and file.path.partition("/")[0] not in self.roots

    def sdist_lacks(self, path: str) -> bool:
        return self.sdist is not None and path not in self.sdist

    def to_include(self, paths: Collection[str]) -> list[Pattern]:
        """Patterns for these files that bring nothing else which the wheel lacks."""
        if self.source.folder is None:  # an sdist does not show what else a wildcard would match
            return [Pattern(*posixpath.split(path)) for path in sorted(paths)]
        alike = {posixpath.splitext(path)[1] for path in paths} - {".py"}
        harmless = {file.source_path for file in self.shipped if posixpath.splitext(file.path)[1] in alike}
        return cover(paths, self.files - harmless)

    def to_exclude(self, paths: Collection[str]) -> list[Pattern]:
        """Patterns for these files that take nothing else out of the wheel or the sdist."""
        kept = {file.source_path for file in self.shipped}.union(self.files if self.sdist is None else self.sdist)
        return cover(paths, kept, whole_folders=True)

    @property
    def site(self) -> Collection[str]:
        """Where each of the wheel's files installs, in site-packages."""
        return self.wheel.layout.site if self.wheel else ()

    @cached_property
    def _layouts(self) -> list[dict[str, list[PackageFile]]]:
        """The files as they would install from each folder in which a package may lie."""
        folders = dict.fromkeys([*map(posixpath.dirname, self.roots.values()), "src", ""])
        prefixes = [posixpath.join(folder, "") for folder in folders]
        files = sorted(self.files)
        below = [[PackageFile(path[len(each) :], path) for path in files if path.startswith(each)] for each in prefixes]
        return list(map(_by_path_and_folder, [self.in_packages, *below]))


def _is_module_in_src(path: str) -> bool:
    return path.startswith("src/") and path.endswith(".py")


def _by_path_and_folder(files: Iterable[PackageFile]) -> dict[str, list[PackageFile]]:
    found: dict[str, list[PackageFile]] = {}
    for file in files:
        for name in (file.path, *parents(file.path)):
            found.setdefault(name, []).append(file)
    return found


def source_paths(files: Iterable[PackageFile]) -> list[str]:
    return [file.source_path for file in files]


def top_places(files: Iterable[PackageFile]) -> list[str]:
    """Where in the source the files' top-level packages are."""
    below = ((file, file.path.partition("/")[2]) for file in files)
    return sorted({file.source_path.removesuffix(f"/{rest}") if rest else file.source_path for file, rest in below})
