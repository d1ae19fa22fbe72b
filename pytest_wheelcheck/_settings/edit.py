"""Adding to a settings file, and leaving the rest of it as it is."""

from __future__ import annotations

import codecs
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tomlkit

from .._disk import write_atomically


def add_ignores(path: Path, rules: Iterable[str]) -> None:
    """Append to `ignore` in a file that `load_settings` accepts, or that is yet to be made."""
    content = path.read_bytes() if path.exists() else b""
    document = tomlkit.parse(content.decode("utf-8-sig").replace("\r\n", "\n"))
    table: Any = document
    if path.name == "pyproject.toml" or "tool" in document:
        tools = table.setdefault("tool", tomlkit.table(is_super_table=True))
        table = tools.setdefault("wheelcheck", tomlkit.table())
    table.setdefault("ignore", tomlkit.array()).extend(rules)
    text = tomlkit.dumps(document).replace("\n", "\r\n" if b"\r\n" in content else "\n")
    write_atomically(path, text.encode("utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"))
