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
from .._wheel.layout import is_extension, parents, paths_below
from .._wheel.wheelfile import WheelFile
from .cover import Pattern, cover


class Project:
    """A project's source, with the wheel and the sdist that were built from it.

    `sdist` lists the paths in the sdist, or is None if they are unknown. A path is relative to the project's folder,
    except in `site`, in the keys of `roots`, and in `PackageFile.path`, where it is relative to site-packages.
    """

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
        """The files that git neither tracks nor ignores."""
        folder = self.source.folder
        return frozenset(list_files(folder, untracked=True)) - self.source.files if folder else frozenset()

    @cached_property
    def ignored(self) -> frozenset[str]:
        """The files in the source of the wheel's packages that git ignores."""
        return frozenset(self.source.ignored(self.wheel).values() if self.wheel else ())

    @cached_property
    def is_in_git(self) -> bool:
        return contents.is_in_git(self.source)

    @cached_property
    def roots(self) -> dict[str, str]:
        """A map from each top-level folder or module of the wheel to its path in the source: {"demo": "src/demo"}."""
        return self.source.places(self.wheel) if self.wheel else {}

    @cached_property
    def in_packages(self) -> list[PackageFile]:
        """The files that lie in the wheel's packages, shipped or not."""
        found = self.source.installed(self.wheel, self.files) if self.wheel else {}
        return [PackageFile(*pair) for pair in sorted(found.items())]

    @cached_property
    def shipped(self) -> list[PackageFile]:
        """The wheel's files that come from the source, and not from the build."""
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
        """Return the source files that would install at this path, glob or folder.

        Of a folder, the incidental files, which users would not miss, are left out.
        """
        pattern = pattern.removesuffix("/**")
        for layout in self._layouts:
            names = [pattern]
            if pattern not in layout and _globs.is_glob(pattern) and _globs.is_valid(pattern):
                names = list(filter(_globs.matcher(pattern), layout))
            found = []
            for name in names:
                for file in layout.get(name, ()):
                    if file.path == name or not file_roles.is_incidental(file.path):
                        found.append(file)
            if found:
                return found
        return []

    def lost(self, patterns: Iterable[str]) -> list[PackageFile]:
        """Return the source files that match the patterns and that the wheel lacks.

        Extension modules are left out, because in a checkout they are left over from an earlier build.
        """
        found = {file for pattern in patterns for file in self.find(pattern)}
        return sorted(file for file in found if file.path not in self.site and not is_extension(file.path))

    def of_kind(self, kind: tuple[str, str]) -> list[PackageFile]:
        """Return the files in the wheel's packages, shipped or not, for which `kind_of` gives this."""
        return self._by_kind.get(kind, [])

    def shipped_beside(self, files: Iterable[PackageFile]) -> list[PackageFile]:
        """Return the shipped files in the same top-level packages as these."""
        roots = sorted({file.path.partition("/")[0] for file in files})
        return [file for root in roots for file in self._shipped_by_folder.get(root, ())]

    def is_in_a_lost_package(self, file: PackageFile) -> bool:
        """Whether the wheel has nothing at all of the file's top-level package."""
        return self.wheel is not None and file.path.partition("/")[0] not in self.roots

    def sdist_lacks(self, path: str) -> bool:
        return self.sdist is not None and path not in self.sdist

    def to_include(self, paths: Collection[str]) -> list[Pattern]:
        """Return patterns that match these files, and would add no other file to the wheel."""
        if self.source.folder is None:  # an sdist does not show what else a wildcard would match
            return [Pattern(*posixpath.split(path)) for path in sorted(paths)]
        return cover(paths, self.not_to_match(paths))

    def not_to_match(self, paths: Iterable[str], folder: str = "") -> list[str]:
        """Return the files in a folder that a pattern for `paths` must not match.

        That is every file, except the data files that ship already and have the same suffix as one of the paths.
        """
        suffixes = {posixpath.splitext(path)[1] for path in paths} - {".py"}
        inside = self.files_below(folder)
        return [
            path for path in inside if path not in self._shipped_paths or posixpath.splitext(path)[1] not in suffixes
        ]

    def files_below(self, folder: str) -> list[str]:
        return paths_below(folder, self._sorted_files)

    def to_exclude(self, paths: Collection[str]) -> list[Pattern]:
        """Return patterns that match these files, and would remove no other file from the wheel or the sdist."""
        kept = self._shipped_paths.union(self.files if self.sdist is None else self.sdist)
        return cover(paths, kept, whole_folders=True)

    @property
    def site(self) -> Collection[str]:
        """Where each of the wheel's files installs, in site-packages."""
        return self.wheel.layout.site if self.wheel else ()

    @cached_property
    def _by_kind(self) -> dict[tuple[str, str], list[PackageFile]]:
        found: dict[tuple[str, str], list[PackageFile]] = {}
        for file in self.in_packages:
            found.setdefault(kind_of(file.path), []).append(file)
        return found

    @cached_property
    def _shipped_by_folder(self) -> dict[str, list[PackageFile]]:
        return _by_path_and_folder(self.shipped)

    @cached_property
    def _sorted_files(self) -> list[str]:
        return sorted(self.files)

    @cached_property
    def _shipped_paths(self) -> frozenset[str]:
        return frozenset(source_paths(self.shipped))

    @cached_property
    def _layouts(self) -> list[dict[str, list[PackageFile]]]:
        """The files as they would install from each folder in which a package may lie."""
        folders = dict.fromkeys([*map(posixpath.dirname, self.roots.values()), "src", ""])
        layouts = [_by_path_and_folder(self.in_packages)]
        for folder in folders:
            prefix = posixpath.join(folder, "")
            files = [PackageFile(path.removeprefix(prefix), path) for path in self.files_below(folder)]
            layouts.append(_by_path_and_folder(files))
        return layouts


def _is_module_in_src(path: str) -> bool:
    return path.startswith("src/") and path.endswith(".py")


def _by_path_and_folder(files: Iterable[PackageFile]) -> dict[str, list[PackageFile]]:
    found: dict[str, list[PackageFile]] = {}
    for file in files:
        for name in (file.path, *parents(file.path)):
            found.setdefault(name, []).append(file)
    return found


def kind_of(path: str) -> tuple[str, str]:
    """Return a file's folder and suffix. Files that share both are usually shipped or lost together."""
    return posixpath.dirname(path), posixpath.splitext(path)[1]


def source_paths(files: Iterable[PackageFile]) -> list[str]:
    return [file.source_path for file in files]


def top_places(files: Iterable[PackageFile]) -> list[str]:
    """Return the source paths of the files' top-level packages: "src/demo" for src/demo/data/a.json."""
    places = set()
    for file in files:
        within_package = file.path.partition("/")[2]
        places.add(file.source_path.removesuffix(f"/{within_package}") if within_package else file.source_path)
    return sorted(places)
