"""Which data files of the previous release were removed on purpose, judged by what names them.

A build that loses a file leaves the file's uses behind. A maintainer who removes or renames it changes those too.
"""

from __future__ import annotations

import posixpath
from collections.abc import Set

from ..._wheel.wheelfile import WheelFile
from . import file_roles
from .changes import has_bundler_hash
from .mentions import MEDIA, Mentions

# Python and type checkers find these files by convention, so they may be in use though no file names them.
_FOUND_BY_CONVENTION = (".py", ".pyi", ".pyd", ".typed", ".pth", ".mo")
# A page can only use such a file by its name.
_WEB_ASSETS = (*MEDIA, ".svg", ".css", ".js", ".mjs")


def retired_assets(lost: Set[str], previous: WheelFile, wheel: WheelFile) -> set[str]:
    """Return the lost data files that nothing in the new wheel can be asking for.

    `lost` has every path whose loss is still unexplained, modules too.
    """
    assets = [path for path in lost if _is_asset(path)]
    if not assets:
        return set()
    suffixes = {_suffix(path) for path in assets}
    now, before = Mentions(wheel, suffixes), Mentions(previous, suffixes)
    new_bundles = {_folder_and_suffix(path) for path in wheel.archive.files if _is_new_bundle(path, previous)}
    folders = {posixpath.dirname(path) for path in wheel.archive.files}
    retired = set()
    used_by_lost_file: dict[str, list[str]] = {}
    for path in assets:
        if now.files_naming(path):
            continue
        if has_bundler_hash(path) and _folder_and_suffix(path) in new_bundles:
            retired.add(path)
            continue
        if now.files_computing(path):
            continue
        users = before.files_naming(path)
        # A framework may serve or copy a whole folder without naming its files, so the folder must still be there.
        was_never_used = not users and path.endswith(_WEB_ASSETS) and posixpath.dirname(path) in folders
        has_lost_a_use = any(user not in lost for user in users)
        if was_never_used or has_lost_a_use:
            retired.add(path)
        for user in users:
            used_by_lost_file.setdefault(user, []).append(path)
    return _with_all_that_they_used(retired, used_by_lost_file)


def _with_all_that_they_used(retired: set[str], used_by: dict[str, list[str]]) -> set[str]:
    """Add the files that retired files named: the images of a retired stylesheet, but not those of a lost one."""
    found = set(retired)
    pending = list(retired)
    while pending:
        for path in used_by.get(pending.pop(), ()):
            if path not in found:
                found.add(path)
                pending.append(path)
    return found


def _is_asset(path: str) -> bool:
    if path.endswith(_FOUND_BY_CONVENTION) or file_roles.is_library(path) or file_roles.is_interface(path):
        return False
    return bool(_suffix(path))


def _is_new_bundle(path: str, previous: WheelFile) -> bool:
    return has_bundler_hash(path) and path not in previous.archive.files


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1]


def _folder_and_suffix(path: str) -> tuple[str, str]:
    return posixpath.dirname(path), _suffix(path)
