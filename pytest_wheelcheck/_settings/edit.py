"""Adding to a settings file, and leaving the rest of it as it is."""

from __future__ import annotations

import codecs
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from .._disk import write_atomically


def add_ignores(path: Path, paths_by_rule: Mapping[str, Sequence[str]]) -> None:
    """Ignore each rule for its paths, or everywhere if it has none. The file is valid, or is yet to be made."""
    content = path.read_bytes() if path.exists() else b""
    document = tomlkit.parse(content.decode("utf-8-sig").replace("\r\n", "\n"))
    table: Any = document
    if path.name == "pyproject.toml" or "tool" in document:
        tools = table.setdefault("tool", tomlkit.table(is_super_table=True))
        table = tools.setdefault("wheelcheck", tomlkit.table())
    for rule, paths in paths_by_rule.items():
        if not paths:
            table.setdefault("ignore", tomlkit.array()).append(rule)
        for each in paths:
            table.setdefault("per-file-ignores", tomlkit.inline_table()).setdefault(each, tomlkit.array()).append(rule)
    text = tomlkit.dumps(document).replace("\n", "\r\n" if b"\r\n" in content else "\n")
    write_atomically(path, text.encode("utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"))
