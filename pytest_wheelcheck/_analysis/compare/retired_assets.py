"""Finds the data files of the previous release that were removed on purpose, judged by which files name them.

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
# A web page can use one of these files only by naming it.
_WEB_ASSETS = (*MEDIA, ".svg", ".css", ".js", ".mjs")


def retired_assets(lost: Set[str], previous: WheelFile, wheel: WheelFile) -> set[str]:
    """Return the removed data files that the new wheel has no use for.

    `lost` are all the removed paths that are not yet known to be deliberate, including modules.
    """
    assets = [path for path in lost if _is_asset(path)]
    if not assets:
        return set()
    suffixes = {_suffix(path) for path in assets}
    new_mentions, old_mentions = Mentions(wheel, suffixes), Mentions(previous, suffixes)
    folders = set()
    new_bundles = set()
    for path in wheel.archive.files:
        folders.add(posixpath.dirname(path))
        if _is_new_bundle(path, previous):
            new_bundles.add(_folder_and_suffix(path))

    retired = set()
    assets_by_user: dict[str, list[str]] = {}
    for path in assets:
        if new_mentions.files_naming(path):
            continue
        if has_bundler_hash(path) and _folder_and_suffix(path) in new_bundles:
            retired.add(path)
            continue
        if new_mentions.files_computing(path):
            continue
        users = old_mentions.files_naming(path)
        # No file named this web asset in the previous release either. That shows it to be unused only if its folder
        # still exists. If the whole folder is gone, a framework may have served it without naming any of its files.
        was_never_used = not users and path.endswith(_WEB_ASSETS) and posixpath.dirname(path) in folders
        # A file that named the asset is still shipped and does not name it any more, so someone edited that file.
        was_use_removed = any(user not in lost for user in users)
        if was_never_used or was_use_removed:
            retired.add(path)
        for user in users:
            assets_by_user.setdefault(user, []).append(path)
    return _with_files_they_named(retired, assets_by_user)


def _with_files_they_named(retired: set[str], assets_by_user: dict[str, list[str]]) -> set[str]:
    """Return the files that were removed on purpose (`retired`), plus the removed assets that those files referred to.

    For example, the images of a deliberately removed stylesheet are added. The images of a stylesheet that was lost by
    accident are not.
    """
    all_retired = set(retired)
    pending = list(retired)
    while pending:
        for path in assets_by_user.get(pending.pop(), ()):
            if path not in all_retired:
                all_retired.add(path)
                pending.append(path)
    return all_retired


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
