"""Where uv's settings are: https://docs.astral.sh/uv/concepts/configuration-files/"""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_config_path

from ..._errors import WheelcheckError, hide_expected
from ..._settings import read_toml

__tracebackhide__ = hide_expected


class UvTable(NamedTuple):
    """A uv.toml or a [tool.uv] table. Paths in it are relative to its `file`."""

    file: Path
    settings: dict[str, Any]


def project_tables(root: Path) -> list[UvTable]:
    """Return the settings of the nearest folder that has any, and then those of the workspace around it."""
    tables: list[UvTable] = []
    for folder in (root, *root.parents):
        pyproject = UvTable(folder / "pyproject.toml", tool_table(folder, "uv"))
        is_workspace_root = "workspace" in pyproject.settings
        if not tables or is_workspace_root:
            for table in (_uv_toml(folder / "uv.toml"), pyproject):
                if table.settings:
                    tables.append(table)
        if is_workspace_root:
            break
    return tables


def machine_tables() -> list[UvTable]:
    """Return the settings of the user, and then those of the system."""
    if named := os.environ.get("UV_CONFIG_FILE"):
        return [_uv_toml(Path(named))]
    if os.environ.get("UV_NO_CONFIG", "").lower() in ("1", "true", "yes", "on"):
        return []
    if sys.platform == "win32":
        folders = [user_config_path(roaming=True), Path(os.environ.get("PROGRAMDATA", "C:/ProgramData"))]
    else:
        user_folder = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
        system_folders = os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":")
        folders = [Path(folder) for folder in (user_folder, *system_folders, "/etc")]
    return [_uv_toml(folder / "uv" / "uv.toml") for folder in folders]


def tool_table(folder: Path, tool: str) -> dict[str, Any]:
    """Return [tool.NAME] from a folder's pyproject.toml. Like uv, skip a file that cannot be read."""
    try:
        tools = read_toml(folder / "pyproject.toml").get("tool")
    except WheelcheckError:
        return {}
    table = tools.get(tool) if isinstance(tools, dict) else None
    return table if isinstance(table, dict) else {}


def _uv_toml(file: Path) -> UvTable:
    return UvTable(file, read_toml(file) if os.path.isfile(file) else {})  # noqa: PTH113 - never raises
