"""What installers and the public index refuse in the entries of an sdist.

The index's side is `_is_valid_dist_file` in Warehouse's forklift/legacy.py.
"""

from __future__ import annotations

import posixpath
from contextlib import suppress

from packaging.version import Version

from ..._wheel.sdistfile import SdistFile


def broken_hard_links(sdist: SdistFile) -> list[str]:
    """Return the hard links whose target is not stored before them. pip and uv stop unpacking at such a link."""
    stored: set[str] = set()
    broken = []
    for member in sdist.members:
        target = posixpath.normpath(member.link or "")
        # A link that leads out of the sdist is reported as unsafe, and not here.
        if member.is_hard_link and target not in stored and target.partition("/")[0] in sdist.roots:
            broken.append(member.stored)
        stored.add(posixpath.normpath(member.stored))
    return broken


def filename_for_the_index(sdist: SdistFile) -> str:
    """Return the only file name that the index accepts (PEP 625).

    The version must be spelt as in PKG-INFO: 1.0 does not match 1.0.0.
    """
    version = sdist.version
    with suppress(ValueError):
        declared = Version(sdist.metadata.get("Version") or "")
        if declared == version:
            version = declared
    return f"{sdist.name.replace('-', '_')}-{version}.tar.gz"


def refused_entries(sdist: SdistFile) -> dict[str, list[str]]:
    """Return the stored names that the index refuses, by reason, in an sdist that installers can unpack."""
    if len(sdist.roots) != 1 or "PKG-INFO" not in sdist.files:
        return {}
    [root] = sdist.roots
    tops = {posixpath.normpath(entry.stored).partition("/")[0] for entry in sdist.entries}
    pkg_info = sdist.files["PKG-INFO"].stored
    misplaced_pkg_info = [] if pkg_info == f"{root}/PKG-INFO" else [pkg_info]
    sparse = [member.stored for member in sdist.members if member.is_sparse]
    return {
        f"an entry beside the folder {root}": sorted(tops - {root, "", ".."}),
        f"a PKG-INFO that is not stored as {root}/PKG-INFO": misplaced_pkg_info,
        "a sparse member": sparse,
    }
