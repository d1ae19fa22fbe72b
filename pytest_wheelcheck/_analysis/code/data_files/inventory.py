"""What the wheel's list of files says about an absent path, such as whether other files of its kind are shipped."""

from __future__ import annotations

import posixpath
from functools import cached_property

from ...._wheel.layout import library_stem, parents
from ...._wheel.names import words_of
from .shipped import Shipped, fixed_folder, suffix_of, top_folder

# Files with these suffixes are created at run time, or exist only in a checkout.
NOT_SHIPPED = frozenset(
    ".py .pyc .pyo .pyi .typed .log .lock .pid .tmp .db .sqlite .sqlite3 .env .git .pth .cache .bak .sock".split()
)
# A folder whose name ends in one of these words exists to hold package data.
DATA_FOLDERS = frozenset(
    "template templates static assets data schema schemas resources fonts icons images locale locales translations "
    "themes prompts share www dist frontend".split()
)
# A folder whose name ends in one of these words may be filled by users, or by the program itself.
USERS_FOLDERS = frozenset(
    "cache caches conf config configs custom local log logs output plugin plugins settings temp tmp user".split()
)
_SYSTEM_OF = {".dll": "windows", ".exe": "windows", ".pyd": "windows", ".lib": "windows", ".dylib": "macos"}
_NATIVE = frozenset([*_SYSTEM_OF, ".so", ".a"])
# Code that passes such files to a compiler often tries several folders, so one absent candidate means little.
_FOR_LINKERS = (".a", ".lib")


class Inventory:
    """Compares absent paths with the files that the wheel ships, and with the platforms that it is for."""

    def __init__(self, shipped: Shipped, platforms: frozenset[str]) -> None:
        self._shipped = shipped
        self._platforms = platforms

    def is_for_another_system(self, pattern: str) -> bool:
        """Return whether a path is a native file for a system that the wheel is not for, such as a .dll on Linux."""
        suffix = suffix_of(pattern)
        if "pure" in self._platforms or suffix not in _NATIVE:
            return False
        return _SYSTEM_OF.get(suffix, "linux") not in self._platforms

    def is_empty_data_package(self, pattern: str) -> bool:
        """Return whether a pattern is 'folder/*' for a subpackage whose only file is its __init__.py.

        Such a subpackage has no code, so it was probably meant to hold data files.
        """
        folder = fixed_folder(pattern)
        return pattern == f"{folder}/*" and self._has_only_init(folder)

    def has_similar_file(self, pattern: str) -> bool:
        """Return whether the path's folder has another data file with the same suffix."""
        suffix = suffix_of(pattern)
        return any(path.endswith(suffix) for path in self._shipped.data_below(fixed_folder(pattern)))

    def lacks_all_of_its_kind(self, pattern: str) -> bool:
        """Return whether an absent path seems to be one of a whole class of files that the build left out.

        A file qualifies if its top package has no file with that suffix, or if its subpackage has only an __init__.py.
        A folder qualifies if it is evidently for data or libraries, as 'templates' is. A forgotten `package-data`
        setting has this effect.
        """
        suffix = suffix_of(pattern)
        if suffix in NOT_SHIPPED or suffix in _FOR_LINKERS:
            return False
        if suffix:
            has_same_suffix = self._shipped.has(f"{top_folder(pattern)}/*{suffix}")
            return not has_same_suffix or self._has_only_init(posixpath.dirname(pattern))
        is_for_data = not self._folder_words(pattern).isdisjoint(DATA_FOLDERS)
        return is_for_data or self.is_empty_data_package(pattern) or self.lacks_libraries_for(pattern)

    def lacks_all_data(self, pattern: str, is_optional: bool) -> bool:
        """Return whether an absent path is a folder in a package that has no data files at all."""
        if suffix_of(pattern) or self._shipped.data_below(top_folder(pattern)):
            return False
        # An optional path without a suffix may be a marker file, such as `DEBUG`, and not a folder.
        may_be_marker_file = is_optional and not pattern.endswith("/*")
        return not may_be_marker_file and self._folder_words(pattern).isdisjoint(USERS_FOLDERS)

    def lacks_libraries_for(self, pattern: str) -> bool:
        """Return whether a path is a folder for libraries, in a platform wheel that has no native file at all."""
        return "pure" not in self._platforms and self._is_library_folder(pattern) and not self._native_names

    def has_library_elsewhere(self, pattern: str) -> bool:
        """Return whether a path is one candidate for a library that the wheel has in another place or variant."""
        if not _is_native(pattern):
            return bool(self._native_names) and self._is_library_folder(pattern)
        wanted = library_stem(posixpath.basename(pattern))
        for name in self._native_names:
            stem = library_stem(name)
            if not stem:
                continue
            # The code may look for 'libcog.so' or 'libcog_cuda.so' where the wheel has 'libcog-1a2b3c4d.so.1'.
            if stem.startswith(wanted) or wanted.startswith(f"{stem}_"):
                return True
        return False

    @cached_property
    def _native_names(self) -> list[str]:
        """The names of the wheel's native files, wherever a repair tool put them."""
        names = [posixpath.basename(path) for path in self._shipped.files]
        return [name for name in names if _is_native(name)]

    def _has_only_init(self, folder: str) -> bool:
        """Return whether a folder is a subpackage whose only file is its __init__.py."""
        return "/" in folder and self._shipped.below(folder) == [f"{folder}/__init__.py"]

    def _is_library_folder(self, pattern: str) -> bool:
        return not self._folder_words(pattern).isdisjoint(["lib", "libs"])

    def _folder_words(self, pattern: str) -> set[str]:
        """Return the last word in the name of a folder, and in the name of each absent folder above it.

        If only 'demo' is shipped, 'demo/web_assets/css/*' gives {'assets', 'css'}.
        """
        folder = pattern.rstrip("/*")
        absent_parents = [parent for parent in parents(folder) if parent not in self._shipped.folders]
        last_words = set()
        for path in [folder, *absent_parents]:
            if words := words_of(posixpath.basename(path)):
                last_words.add(words[-1])
        return last_words


def _is_native(path: str) -> bool:
    """Return whether a path is named like a compiled library or program."""
    return suffix_of(path) in _NATIVE or ".so." in path
