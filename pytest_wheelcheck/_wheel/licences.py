"""Finding a wheel's licence files, whether directly in the dist-info folder or in its licenses/ folder (PEP 639)."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from typing import Protocol

# Some backends used other names while PEP 639 was a draft.
_FOLDERS = ("licenses/", "license_files/", "license/")
# These match only as whole words: LICENSE.txt, MIT-LICENCE, COPYING3.
_LICENCE_ANYWHERE = re.compile(r"(^|[._ -])(un)?licen[cs]es?($|[._ \d-])")
_OTHER_NAME_AT_START = re.compile(r"(copying|copyright|notice|authors)($|[._ \d-])")


class Licensed(Protocol):
    """The parts of a `WheelFile` that say where its licences are."""

    @property
    def licences(self) -> dict[str, str]: ...

    def in_dist_info(self, name: str) -> str: ...


def is_licence_name(path: str) -> bool:
    """Return whether a file has a usual name of a licence file, such as LICENSE.txt, COPYING or NOTICE."""
    if path.endswith((".py", ".pyi", ".pyc")):
        return False
    name = posixpath.basename(path).lower()
    return bool(_LICENCE_ANYWHERE.search(name) or _OTHER_NAME_AT_START.match(name))


def names_the_authors(path: str) -> bool:
    """Return whether a file is named AUTHORS or CONTRIBUTORS. Some backends ship these as licence files by default."""
    return posixpath.basename(path).lower().startswith(("authors", "contributors"))


def find_licences(paths: Iterable[str], prefix: str, license_files: list[str]) -> dict[str, str]:
    """Map each licence file's path in the project to its path in the archive.

    `prefix` is the dist-info folder with a final slash, and `license_files` are the License-File fields of METADATA.
    """
    declared_names = {posixpath.basename(path) for path in license_files}
    licences = {}
    for path in paths:
        if not path.startswith(prefix):
            continue
        name = path.removeprefix(prefix)
        if name.startswith(_FOLDERS):
            licences[name.partition("/")[2]] = path
        elif posixpath.basename(name) in declared_names or is_licence_name(name):
            licences.setdefault(name, path)
    return licences


def licence_path(wheel: Licensed, name: str) -> str | None:
    """Return the archive path of a licence file, or None if the wheel lacks it.

    Before PEP 639, backends dropped the folders: docs/LICENSE became LICENSE in the dist-info folder.
    """
    name = posixpath.normpath(name.replace("\\", "/"))
    if name in wheel.licences:
        return wheel.licences[name]
    base = posixpath.basename(name)
    flattened_path = wheel.licences.get(base)
    # A match by base name counts only for a file directly in the dist-info folder, or for a path outside the project.
    # PEP 639 preserves folders, so licenses/LICENSE does not satisfy a declared docs/LICENSE.
    if name.startswith(("../", "/")) or flattened_path == wheel.in_dist_info(base):
        return flattened_path
    return None
