"""A project's source, as a checkout or an sdist, and where in it a wheel's packages lie."""

from __future__ import annotations

import os
import posixpath
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

from ... import _limits
from ..._backends import CONFIGURATION, Backend, backend_of, read_configuration
from ..._disk import file_hash
from ..._errors import WheelcheckError, hide_expected
from ..._sources.checkout.files import ignored_among, list_files, list_ignored, own_repository
from ..._wheel.archive import DamagedArchive
from ..._wheel.layout import is_extension, paths_below
from ..._wheel.litter import litter_of
from ..._wheel.paths import Kind, kinds_of_folders
from ..._wheel.sdistfile import SdistFile
from ..._wheel.wheelfile import WheelFile

__tracebackhide__ = hide_expected

_MOST_VOTERS = 200
_HOLDS_COPIES = Kind.TEST | Kind.TEST_SUPPORT | Kind.EXAMPLE | Kind.DOCUMENTATION | Kind.BUILD


class SourceTree:
    """The files of a checkout or an sdist.

    Attributes:
        files: Paths relative to the project's folder.
        configuration: The text of each file of build settings.
        folder: The checkout, or None for an sdist.
        untracked: The files that git neither tracks nor ignores. It is None unless wheelcheck built the wheel from a
            clean copy of this source. The build then generated whatever is not in `files`, `ignored` or `untracked`.
    """

    def __init__(
        self,
        label: str,
        files: Iterable[str],
        configuration: dict[str, str],
        folder: Path | None = None,
        sdist: SdistFile | None = None,
        untracked: frozenset[str] | None = None,
    ) -> None:
        self.label = label
        self.files = frozenset(files)
        self.configuration = configuration
        self.folder = folder
        self._sdist = sdist
        self.untracked = untracked
        self._ignored: WeakKeyDictionary[WheelFile, dict[str, str]] = WeakKeyDictionary()
        self._places: WeakKeyDictionary[WheelFile, dict[str, str]] = WeakKeyDictionary()

    @cached_property
    def backend(self) -> Backend:
        return backend_of(self.configuration, self.files)

    def ignored(self, wheel: WheelFile) -> dict[str, str]:
        """Like `files_of`, for the files on disk that .gitignore matches. Git may still track some of them."""
        if self.folder is None:
            return {}
        if wheel not in self._ignored:
            self._ignored[wheel] = self.installed(wheel, list_ignored(self.folder, self.places(wheel).values()))
        return self._ignored[wheel]

    def ignored_among(self, paths: Iterable[str]) -> set[str]:
        return ignored_among(self.folder, paths) if self.folder else set()

    def untracked_among(self, paths: Iterable[str]) -> set[str]:
        """Return the paths that git does not track, and that are either ignored or present in the checkout."""
        others = set(paths) - self.files
        if not (others and self.folder and own_repository(self.folder.resolve())):
            return set()
        return self.ignored_among(others).union(path for path in others if os.path.lexists(self.folder / path))

    def digest(self, path: str) -> bytes | None:
        """Return the sha256 of one of `files`."""
        if self.folder:
            return bytes.fromhex(file_hash(self.folder / path))
        member = self._sdist.resolve(path) if self._sdist else None
        return member.digest if member else None

    def read(self, path: str) -> bytes:
        """Return the contents of one of `files`."""
        return self._sdist.read(path) if self._sdist else Path(self.folder or "", path).read_bytes()

    def read_each(self, paths: Iterable[str]) -> Iterator[bytes]:
        """Yield the contents of these `files` in any order, and skip any that cannot be opened."""
        if self._sdist:
            for _, contents in self._sdist.read_each(filter(self._sdist.resolve, paths)):
                yield contents
            return
        for path in paths:
            with suppress(OSError):
                yield self.read(path)

    def named(self, name: str) -> list[str]:
        """Return the files of this name, in any folder."""
        return self._by_name.get(name, [])

    def places(self, wheel: WheelFile) -> dict[str, str]:
        """Map each top-level folder or module of the wheel to its path in the source, as 'demo' to 'src/demo'."""
        if wheel not in self._places:
            contents: dict[str, list[str]] = {}
            for path in wheel.layout.site:
                root, _, rest = path.partition("/")
                contents.setdefault(root, []).append(rest)
            places = {}
            for root, paths in contents.items():
                is_a_file = paths == [""]
                place = self._find_module(root) if is_a_file else self._find_folder(root, paths)
                if place is not None:
                    places[root] = place
            self._places[wheel] = places
        return self._places[wheel]

    def files_of(self, wheel: WheelFile) -> dict[str, str]:
        """Map the installed path of each source file in the wheel's packages to its path in the source."""
        return self.installed(wheel, self.files)

    def installed(self, wheel: WheelFile, paths: Collection[str]) -> dict[str, str]:
        """Like `files_of`, for the given paths of the source."""
        roots = {place: root for root, place in self.places(wheel).items()}
        found = {root: place for place, root in roots.items() if place in paths}
        sorted_paths = sorted(paths)
        for place, root in roots.items():
            found |= {root + path[len(place) :]: path for path in paths_below(place, sorted_paths)}
        return found

    def source_path(self, wheel: WheelFile, path: str) -> str | None:
        """Return where an installed path would be in the source, or None if its package was not found there."""
        root = path.partition("/")[0]
        place = self.places(wheel).get(root)
        return None if place is None else place + path[len(root) :]

    def _find_module(self, name: str) -> str | None:
        if not name.endswith((".py", ".pyi")):
            return None
        return min(self.named(name), key=_originals_first, default=None)

    def _find_folder(self, root: str, contents: list[str]) -> str | None:
        """Return the source's folder for a top-level folder of the wheel. `contents` are the paths below `root`."""
        # Each file votes for the folders of the source that have it. Any package has an __init__.py, so it goes last.
        votes: Counter[str] = Counter()
        for relative in sorted(contents, key=lambda path: path.endswith("__init__.py"))[:_MOST_VOTERS]:
            for path in self.named(posixpath.basename(relative)):
                if path.endswith(f"/{relative}"):
                    votes[path.removesuffix(f"/{relative}")] += 1
        if same_name := [folder for folder in votes if posixpath.basename(folder) == root]:
            return min(same_name, key=lambda folder: (_is_in_a_copy(folder), -votes[folder], folder))

        # package_dir can give a package a name that differs from its folder's, so accept a clear majority.
        modules = min(_MOST_VOTERS, sum(path.endswith(".py") for path in contents))
        for folder, count in votes.most_common(1):
            if count >= max(2, 0.8 * modules):
                return folder

        # The build may have installed an extension module and nothing else of its package.
        if modules or not any(is_extension(f"{root}/{path}") for path in contents):
            return None
        inits = [path for path in self.named("__init__.py") if posixpath.basename(posixpath.dirname(path)) == root]
        originals = [path for path in inits if not _is_in_a_copy(path)]
        return posixpath.dirname(min(originals, key=_originals_first)) if originals else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(self.files):
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found


def _is_in_a_copy(path: str) -> bool:
    """Return whether a path is in build output, tests or examples, which may hold a copy of a package."""
    top, slash, _ = path.partition("/")
    return bool(slash and (kinds_of_folders(f"{top}/", project="") & _HOLDS_COPIES or litter_of(f"{top}/")))


def _originals_first(path: str) -> tuple[bool, int]:
    return _is_in_a_copy(path), path.count("/")


def open_source(path: Path, *, untracked: bool = False, was_built_from: bool = False) -> SourceTree:
    """Open a folder or an sdist. Of a folder, only the tracked files count, unless `untracked` is true.

    `was_built_from` says that wheelcheck built the wheel from a clean copy of this source.
    """
    if path.is_dir():
        files = frozenset(list_files(path, untracked=untracked))
        others = frozenset(list_files(path, untracked=True)) - files if was_built_from else None
        return SourceTree("the checkout", files, read_configuration(path), path, untracked=others)
    if not path.exists():
        raise WheelcheckError(f"the source {path} does not exist")
    if path.suffix == ".whl":
        raise WheelcheckError(f"a source is a project folder or an sdist, and {path.name} is a wheel")
    return tree_of_sdist(SdistFile(path), was_built_from=was_built_from)


def tree_of_sdist(sdist: SdistFile, *, was_built_from: bool = False) -> SourceTree:
    try:
        present = [name for name in CONFIGURATION if sdist.resolve(name)]
        texts = {name: sdist.read(name, _limits.METADATA_SIZE).decode("utf-8-sig", "replace") for name in present}
    except DamagedArchive as error:
        # Raise another type of error, so that callers do not take it for damage to the wheel.
        raise WheelcheckError(f"{sdist.path} cannot be read as an sdist: {error.reason}") from None
    return SourceTree("the sdist", sdist.files, texts, sdist=sdist, untracked=frozenset() if was_built_from else None)
