"""A project's files at each stage: in the source, in git, in the sdist and in the wheel."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable
from functools import cached_property

from .. import _globs
from .._analysis.compare import file_roles
from .._analysis.compare.source import SourceTree
from .._backends import PackageFile
from .._wheel.layout import is_extension, parents, paths_below
from .._wheel.wheelfile import WheelFile
from .cover import Pattern, cover


class Project:
    """A project's source, with the wheel and the sdist that were built from it.

    `sdist` lists the paths in the sdist, or is None if they are unknown.

    Paths are relative to the project's folder, as "src/demo/a.py" is. The exceptions are `site`, the keys of `roots`
    and `PackageFile.path`, which are relative to site-packages, as "demo/a.py" is.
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
        if self.source.checkout is None:
            return frozenset()
        return frozenset(self.source.checkout.files(untracked=True)) - self.source.files

    @cached_property
    def ignored(self) -> frozenset[str]:
        """The files in the source of the wheel's packages that git ignores."""
        return frozenset(self.source.ignored(self.wheel).values() if self.wheel else ())

    @cached_property
    def roots(self) -> dict[str, str]:
        """A map from each top-level folder or module of the wheel to its path in the source: {"demo": "src/demo"}."""
        return self.source.places(self.wheel) if self.wheel else {}

    @cached_property
    def in_packages(self) -> list[PackageFile]:
        """The source files below the wheel's top-level packages, whether or not the wheel contains them."""
        if not self.wheel:
            return []
        source_path_of = self.source.installed(self.wheel, self.files)
        return [PackageFile(path, source_path) for path, source_path in sorted(source_path_of.items())]

    @cached_property
    def shipped(self) -> list[PackageFile]:
        """The wheel's files that come from the source, and not from the build."""
        source_path_of = dict(self.in_packages)
        files = []
        for path in self.site:
            source_path = source_path_of.get(path, path)
            if source_path in self.files:
                files.append(PackageFile(path, source_path))
        return files

    @cached_property
    def misplaced(self) -> frozenset[str]:
        """The files that the wheel installs as src/demo/... by mistake, because the backend took src/ for a package."""
        if "src/__init__.py" in self.files:
            return frozenset()
        paths = frozenset(file.path for file in self.shipped if file.path.startswith("src/"))
        has_a_module = any(path.endswith(".py") for path in paths)
        return paths if has_a_module else frozenset()

    def find(self, pattern: str) -> list[PackageFile]:
        """Return the source files that would install at this path, glob or folder.

        For a folder, incidental files that users would not miss are left out.
        """
        pattern = pattern.removesuffix("/**")
        for layout in self._layouts:
            names = [pattern]
            if pattern not in layout and _globs.is_glob(pattern) and _globs.is_valid(pattern):
                matches = _globs.matcher(pattern)
                names = [name for name in layout if matches(name)]
            files = []
            for name in names:
                for file in layout.get(name, ()):
                    if file.path == name or not file_roles.is_incidental(file.path):
                        files.append(file)
            if files:
                return files
        return []

    def lost(self, patterns: Iterable[str]) -> list[PackageFile]:
        """Return the source files that match the patterns and that the wheel lacks.

        Extension modules are left out, because in a checkout they are left over from an earlier build.
        """
        lost = set()
        for pattern in patterns:
            for file in self.find(pattern):
                if file.path not in self.site and not is_extension(file.path):
                    lost.add(file)
        return sorted(lost)

    def lost_folders_above(self, file: PackageFile) -> list[str]:
        """Return the parent folders of a file that are missing from the wheel, the outermost first.

        If the wheel has only demo/__init__.py, then demo/data/de/a.mo gives ["demo/data", "demo/data/de"].
        """
        shipped_folders = self.wheel.layout.folders if self.wheel else ()
        return [folder for folder in parents(file.path) if folder not in shipped_folders][::-1]

    def of_kind(self, kind: tuple[str, str]) -> list[PackageFile]:
        """Return the files in the wheel's packages, shipped or not, that have this (folder, suffix)."""
        return self._by_kind.get(kind, [])

    def shipped_beside(self, files: Iterable[PackageFile]) -> list[PackageFile]:
        """Return the shipped files in the same top-level packages as these."""
        shipped: list[PackageFile] = []
        for name in top_level_names(files):
            shipped += self._shipped_by_folder.get(name, ())
        return shipped

    def is_in_a_lost_package(self, file: PackageFile) -> bool:
        """Return whether the file's whole top-level package is missing from the wheel."""
        return self.wheel is not None and file.path.partition("/")[0] not in self.roots

    def in_lost_packages(self, files: Iterable[PackageFile]) -> list[PackageFile]:
        """Return those of the files whose top-level package is absent from the wheel."""
        return [file for file in files if self.is_in_a_lost_package(file)]

    def sdist_lacks(self, path: str) -> bool:
        return self.sdist is not None and path not in self.sdist

    def patterns_to_include(self, paths: Collection[str]) -> list[Pattern]:
        """Return patterns that match these files, and would add no other file to the wheel."""
        # Without a checkout, we cannot see which other files a wildcard would match. So each file is named by its path.
        if self.source.folder is None:
            return [Pattern.of_file(path) for path in sorted(paths)]
        return cover(paths, self.not_to_match(paths))

    def not_to_match(self, paths: Iterable[str], folder: str = "") -> list[str]:
        """Return the source files below `folder` that a pattern for including `paths` must not match.

        The result has every file, except the data files that are in the wheel already and have the same suffix as one
        of `paths`. So if a.json is in the wheel and b.json is to be added, the pattern may be *.json.
        """
        suffixes = {posixpath.splitext(path)[1] for path in paths} - {".py"}
        forbidden = []
        for path in self.files_below(folder):
            may_match = path in self._shipped_paths and posixpath.splitext(path)[1] in suffixes
            if not may_match:
                forbidden.append(path)
        return forbidden

    def files_below(self, folder: str) -> list[str]:
        return paths_below(folder, self._sorted_files)

    def patterns_to_exclude(self, paths: Collection[str]) -> list[Pattern]:
        """Return patterns that match these files, and no other file that is in the wheel or the sdist."""
        kept = self._shipped_paths.union(self.files if self.sdist is None else self.sdist)
        return cover(paths, kept, whole_folders=True)

    @property
    def site(self) -> Collection[str]:
        """The paths of the wheel's files once they are installed, relative to site-packages."""
        return self.wheel.layout.site if self.wheel else ()

    @cached_property
    def _by_kind(self) -> dict[tuple[str, str], list[PackageFile]]:
        files_by_kind: dict[tuple[str, str], list[PackageFile]] = {}
        for file in self.in_packages:
            files_by_kind.setdefault(kind_of(file.path), []).append(file)
        return files_by_kind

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
        """Indexes of the source files by installed path, one for each folder that may hold the top-level packages.

        The first index has the wheel's known packages. The others are guesses for a package that the wheel lacks.
        """
        known_folders = [posixpath.dirname(path) for path in self.roots.values()]
        folders = dict.fromkeys([*known_folders, "src", ""])
        layouts = [_by_path_and_folder(self.in_packages)]
        for folder in folders:
            prefix = posixpath.join(folder, "")
            files = [PackageFile(path.removeprefix(prefix), path) for path in self.files_below(folder)]
            layouts.append(_by_path_and_folder(files))
        return layouts


def _by_path_and_folder(files: Iterable[PackageFile]) -> dict[str, list[PackageFile]]:
    """Index each file under its installed path, and under each folder above that path."""
    index: dict[str, list[PackageFile]] = {}
    for file in files:
        for name in (file.path, *parents(file.path)):
            index.setdefault(name, []).append(file)
    return index


def kind_of(path: str) -> tuple[str, str]:
    """Return a file's folder and suffix. Files that share both are usually shipped or lost together."""
    return posixpath.dirname(path), posixpath.splitext(path)[1]


def source_paths(files: Iterable[PackageFile]) -> list[str]:
    return [file.source_path for file in files]


def top_level_names(files: Iterable[PackageFile]) -> list[str]:
    """Return the first part of each file's installed path, sorted and without repeats: "demo" for demo/a.json."""
    return sorted({file.path.partition("/")[0] for file in files})


def source_root(file: PackageFile) -> str:
    """Return the source path of the file's top-level package or module: "src/demo" for src/demo/data/a.json."""
    within_package = file.path.partition("/")[2]
    if not within_package:
        return file.source_path
    return file.source_path.removesuffix(f"/{within_package}")


def source_roots(files: Iterable[PackageFile]) -> list[str]:
    return sorted({source_root(file) for file in files})
