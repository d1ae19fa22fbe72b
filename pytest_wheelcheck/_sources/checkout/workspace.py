"""The members of a uv workspace."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from ... import _globs
from ..._errors import WheelcheckError, hide_expected
from ..._settings import read_toml, values
from ..._text import listing, printable

__tracebackhide__ = hide_expected


def workspace_packages(root: Path) -> list[Path] | None:
    """Return the folders of the members that are packages, which may include the root. None means no workspace."""
    members = _members(root)
    if members is None:
        return None
    packages = [folder for folder in dict.fromkeys([root, *members]) if _is_package(folder)]
    if not packages:
        raise WheelcheckError(printable(f"no member of the uv workspace at {root} is a package that can be built"))
    return packages


def refuse_workspace(root: Path, as_given: str, command: str) -> None:
    """Raise if a command that takes one project is given the root of a workspace that is no package itself."""
    members = workspace_packages(root)
    if not members or root in members:
        return
    names = other_members(root, as_given)
    raise WheelcheckError(
        f"{root} is a workspace, and `{command}` takes one project at a time; give one of {listing(names)}"
    )


def other_members(root: Path, as_given: str) -> list[str]:
    """Return the paths of a workspace's packages other than the root. They start as the user wrote the root's path."""
    members = [member for member in workspace_packages(root) or () if member != root]
    return [Path(as_given, os.path.relpath(member, root)).as_posix() for member in members]


def members_without_a_build_system(root: Path) -> list[Path]:
    """Return the members that have no [build-system] and no `package` setting. They may be apps or libraries."""
    members = []
    for folder in _members(root) or ():
        if folder == root or _is_package(folder):
            continue
        if "package" not in _uv_table(read_toml(folder / "pyproject.toml")):
            members.append(folder)
    return members


def _members(root: Path) -> list[Path] | None:
    """Return the folders that [tool.uv.workspace] lists and does not exclude, or None if there is no such table."""
    file = root / "pyproject.toml"
    if not os.path.isfile(file):  # noqa: PTH113 - never raises
        return None
    workspace = _uv_table(read_toml(file)).get("workspace")
    if not isinstance(workspace, dict):
        return None
    try:
        listed = _folders(root, workspace.get("members", ()))
        excluded = _folders(root, workspace.get("exclude", ()))
    except (WheelcheckError, ValueError) as error:
        raise WheelcheckError(printable(f"bad [tool.uv.workspace] in {file}: {error}")) from None
    return sorted(listed - excluded)


def _folders(root: Path, patterns: object) -> set[Path]:
    """Return the folders that match one of the globs and have a pyproject.toml."""
    folders: set[Path] = set()
    for pattern in values.texts(patterns):
        matches = [root / name for name in _globs.on_disk(pattern.replace(os.sep, "/"), root)]
        folders.update(path for path in matches if (path / "pyproject.toml").is_file())
    return folders


def _is_package(folder: Path) -> bool:
    """Return whether a member has a [build-system] or a setup.py. uv's `package` setting overrides that."""
    document = read_toml(folder / "pyproject.toml")
    can_be_built = "build-system" in document or (folder / "setup.py").is_file()
    return bool(_uv_table(document).get("package", can_be_built))


def member_named(root: Path, name: str) -> Path | None:
    """Return the folder of the project with this normalised name, if `root` is a workspace that has the project."""
    for folder in workspace_packages(root) or ():
        project = read_toml(folder / "pyproject.toml").get("project")
        if isinstance(project, dict) and canonicalize_name(str(project.get("name"))) == name:
            return folder
    return None


def _uv_table(document: dict[str, Any]) -> dict[str, Any]:
    tools = document.get("tool")
    table = tools.get("uv") if isinstance(tools, dict) else None
    return table if isinstance(table, dict) else {}
