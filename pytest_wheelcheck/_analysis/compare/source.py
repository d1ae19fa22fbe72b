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
from ..._sources.checkout.files import Checkout
from ..._wheel.archive import DamagedArchive
from ..._wheel.layout import is_extension, paths_below, paths_by_file_name
from ..._wheel.litter import litter_of
from ..._wheel.paths import Kind, kinds_of_folders
from ..._wheel.sdistfile import SdistFile
from ..._wheel.wheelfile import WheelFile

__tracebackhide__ = hide_expected

# To find a wheel's package in the source, at most this many of its files are looked up.
_MOST_FILES_TO_MATCH = 200
_HOLDS_COPIES = Kind.TEST | Kind.TEST_SUPPORT | Kind.EXAMPLE | Kind.DOCUMENTATION | Kind.BUILD


class SourceTree:
    """The files of a checkout or an sdist.

    Attributes:
        label: What messages call this source: "the checkout" or "the sdist".
        files: Paths relative to the project's folder.
        configuration: The text of each file of build settings.
        checkout: The project's folder with its repository, or None for an sdist.
        untracked: The files that git neither tracks nor ignores, if wheelcheck built the wheel from a clean copy of
            this source, and otherwise None. After such a build, any file of the wheel that is not in `files`, `ignored`
            or `untracked` is known to be generated.
    """

    def __init__(
        self,
        label: str,
        files: Iterable[str],
        configuration: dict[str, str],
        checkout: Checkout | None = None,
        sdist: SdistFile | None = None,
        untracked: frozenset[str] | None = None,
    ) -> None:
        self.label = label
        self.files = frozenset(files)
        self.configuration = configuration
        self.checkout = checkout
        self._sdist = sdist
        self.untracked = untracked
        self._ignored: WeakKeyDictionary[WheelFile, dict[str, str]] = WeakKeyDictionary()
        self._places: WeakKeyDictionary[WheelFile, dict[str, str]] = WeakKeyDictionary()

    @property
    def folder(self) -> Path | None:
        return self.checkout.folder if self.checkout else None

    @property
    def is_in_git(self) -> bool:
        """Whether git tracks the source. If it does not, `files` are all the files in the folder."""
        return self.checkout is not None and self.checkout.repository is not None

    @cached_property
    def backend(self) -> Backend:
        return backend_of(self.configuration, self.files)

    def ignored(self, wheel: WheelFile) -> dict[str, str]:
        """Map installed paths to source paths, for the files on disk in the wheel's packages that .gitignore matches.

        Git may still track some of these files.
        """
        if self.checkout is None:
            return {}
        if wheel not in self._ignored:
            ignored_paths = self.checkout.ignored_in(self.places(wheel).values())
            self._ignored[wheel] = self.installed(wheel, ignored_paths)
        return self._ignored[wheel]

    def ignored_among(self, paths: Iterable[str]) -> set[str]:
        return self.checkout.ignored_among(paths) if self.checkout else set()

    def untracked_among(self, paths: Iterable[str]) -> set[str]:
        """Return the paths that git does not track, and that are either ignored or present in the checkout."""
        candidates = set(paths) - self.files
        if not candidates or not self.folder or not self.is_in_git:
            return set()
        present = {path for path in candidates if os.path.lexists(self.folder / path)}
        return self.ignored_among(candidates) | present

    def digest(self, path: str) -> bytes | None:
        """Return the SHA-256 digest of a file of the source."""
        if self.folder:
            return bytes.fromhex(file_hash(self.folder / path))
        member = self._sdist.resolve(path) if self._sdist else None
        return member.digest if member else None

    def read(self, path: str) -> bytes:
        """Return the contents of a file of the source."""
        if self._sdist:
            return self._sdist.read(path)
        return Path(self.folder or "", path).read_bytes()

    def read_each(self, paths: Iterable[str]) -> Iterator[bytes]:
        """Yield the contents of these files of the source, in any order. Skip those that cannot be opened."""
        if self._sdist:
            readable = [path for path in paths if self._sdist.resolve(path)]
            for _, contents in self._sdist.read_each(readable):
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
        """Map installed paths to the given source paths, as 'demo/a.py' to 'src/demo/a.py'.

        Source paths outside the wheel's packages are left out.
        """
        roots = {place: root for root, place in self.places(wheel).items()}
        # Top-level modules such as six.py are mapped first. The loop below finds only the files inside folders.
        source_paths = {root: place for place, root in roots.items() if place in paths}
        sorted_paths = sorted(paths)
        for place, root in roots.items():
            for path in paths_below(place, sorted_paths):
                source_paths[root + path[len(place) :]] = path
        return source_paths

    def source_path(self, wheel: WheelFile, path: str) -> str | None:
        """Return where an installed path would be in the source, or None if its package was not found there."""
        root = path.partition("/")[0]
        place = self.places(wheel).get(root)
        return None if place is None else place + path[len(root) :]

    def _find_module(self, name: str) -> str | None:
        """Return the source path of a top-level module of the wheel, such as 'src/six.py' for 'six.py'."""
        if not name.endswith((".py", ".pyi")):
            return None
        return min(self.named(name), key=_originals_first, default=None)

    def _find_folder(self, root: str, contents: list[str]) -> str | None:
        """Return the source's folder for a top-level folder of the wheel. `contents` are the paths below `root`."""
        matches = self._matches_by_folder(contents)
        if same_name := [folder for folder in matches if posixpath.basename(folder) == root]:
            return min(same_name, key=lambda folder: (_is_in_a_copy(folder), -matches[folder], folder))

        # setuptools' package_dir can install a folder under another name. So a folder of any name is accepted if it has
        # most of the package's files.
        module_count = sum(path.endswith(".py") for path in contents)
        matches_needed = max(2, 0.8 * min(module_count, _MOST_FILES_TO_MATCH))
        for folder, match_count in matches.most_common(1):
            if match_count >= matches_needed:
                return folder

        # The wheel's folder may have an extension module and no .py file. Then no file matches the source, and the
        # package can be found only by its name.
        if module_count == 0 and any(is_extension(f"{root}/{path}") for path in contents):
            return self._find_package(root)
        return None

    def _matches_by_folder(self, contents: list[str]) -> Counter[str]:
        """Count how many of a package's files each folder of the source has.

        `contents` are paths within the package. For example, 'sub/a.py' counts for the folder src/demo if the source
        has src/demo/sub/a.py.
        """
        # An __init__.py says little, since every package has one. Those files are sorted last, so the limit drops them
        # first.
        sample = sorted(contents, key=lambda path: path.endswith("__init__.py"))[:_MOST_FILES_TO_MATCH]
        matches: Counter[str] = Counter()
        for relative in sample:
            for path in self.named(posixpath.basename(relative)):
                if path.endswith(f"/{relative}"):
                    matches[path.removesuffix(f"/{relative}")] += 1
        return matches

    def _find_package(self, name: str) -> str | None:
        """Return the shallowest package of this name in the source, outside build output, tests and examples."""
        folders = []
        for path in self.named("__init__.py"):
            folder = posixpath.dirname(path)
            if posixpath.basename(folder) == name and not _is_in_a_copy(path):
                folders.append(folder)
        return min(folders, key=lambda folder: folder.count("/"), default=None)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return paths_by_file_name(sorted(self.files))


def _is_in_a_copy(path: str) -> bool:
    """Return whether a path is in build output, tests or examples, which may hold a copy of a package."""
    top, slash, _ = path.partition("/")
    if not slash:
        return False
    return bool(kinds_of_folders(f"{top}/", project="") & _HOLDS_COPIES or litter_of(f"{top}/"))


def _originals_first(path: str) -> tuple[bool, int]:
    """Return a sort key that puts paths in build output, tests or examples last, and otherwise shallow paths first."""
    return _is_in_a_copy(path), path.count("/")


def open_source(path: Path, *, untracked: bool = False, was_built_from: bool = False) -> SourceTree:
    """Open a folder or an sdist. Of a folder, only the tracked files count, unless `untracked` is true.

    `was_built_from` says that wheelcheck built the wheel from a clean copy of this source.
    """
    if path.is_dir():
        checkout = Checkout(path)
        files = frozenset(checkout.files(untracked=untracked))
        untracked_files = frozenset(checkout.files(untracked=True)) - files if was_built_from else None
        return SourceTree("the checkout", files, read_configuration(path), checkout, untracked=untracked_files)
    if not path.exists():
        raise WheelcheckError(f"the source {path} does not exist")
    if path.suffix == ".whl":
        raise WheelcheckError(f"a source is a project folder or an sdist, and {path.name} is a wheel")
    return tree_of_sdist(SdistFile(path), was_built_from=was_built_from)


def tree_of_sdist(sdist: SdistFile, *, was_built_from: bool = False) -> SourceTree:
    """Return an sdist as a source tree. `was_built_from` says that wheelcheck built the wheel from it."""
    texts = {}
    try:
        for name in CONFIGURATION:
            if sdist.resolve(name):
                texts[name] = sdist.read(name, _limits.METADATA_SIZE).decode("utf-8-sig", "replace")
    except DamagedArchive as error:
        # Raise another type of error, so that callers do not take it for damage to the wheel.
        raise WheelcheckError(f"{sdist.path} cannot be read as an sdist: {error.reason}") from None
    return SourceTree("the sdist", sdist.files, texts, sdist=sdist, untracked=frozenset() if was_built_from else None)
