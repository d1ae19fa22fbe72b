"""Licence files, in the older place (the dist-info folder itself) and in that of PEP 639."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .wheelfile import WheelFile

# Some backends used other names while PEP 639 was a draft.
_FOLDERS = ("licenses/", "license_files/", "license/")
_NAME = r"(?i)(^|[._ -])(un)?licen[cs]es?($|[._ \d-])|^(copying|copyright|notice|authors)($|[._ \d-])"


def is_licence_name(path: str) -> bool:
    """Whether a file is named as licences are."""
    return not path.endswith((".py", ".pyi", ".pyc")) and bool(re.search(_NAME, posixpath.basename(path)))


def find_licences(wheel: WheelFile) -> dict[str, str]:
    """Each licence file in the dist-info folder: its name as the project has it, to its archive path."""
    prefix = wheel.in_dist_info("")
    declared = set(map(posixpath.basename, wheel.metadata.get_all("License-File")))
    found = {}
    for path in wheel.archive.files:
        if path.startswith(prefix):
            name = path.removeprefix(prefix)
            if name.startswith(_FOLDERS):
                found[name.partition("/")[2]] = path
            elif posixpath.basename(name) in declared or is_licence_name(name):
                found.setdefault(name, path)
    return found


def licence_path(wheel: WheelFile, name: str) -> str | None:
    """Where the licence file of this name ships. The older place keeps only the last part of a path."""
    name = posixpath.normpath(name.replace("\\", "/"))
    base = posixpath.basename(name)
    flat = wheel.licences.get(base)
    # In the newer place, a file of the same name in another folder is another licence.
    may_be_flat = name.startswith(("../", "/")) or flat == wheel.in_dist_info(base)
    return wheel.licences.get(name) or (flat if may_be_flat else None)
