"""Applying edits to the user's configuration files. No other code changes those files.

Each edited file is parsed again and compared with what it should mean, so nothing else can change. Comments, order,
line ends and a byte order mark are kept. `apply_edits` edits files on disk; `edited` only computes the new contents.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..._disk import write_all
from ..._settings import read_toml
from ..edits import AddCommands, Change, Create, Edit, Prune, Replace, Setting, Unset
from .setup_cfg import edit_setup_cfg, replace_in_setup_cfg, unset_in_setup_cfg
from .text import CannotEdit, decoded, saved_like, with_final_newline
from .toml import edit_toml, prune_toml, replace_in_toml, unset_in_toml

__all__ = ["CannotEdit", "apply_edits", "edited", "own_setting", "read_contents"]


def apply_edits(folder: Path, edits: Sequence[Edit]) -> None:
    """Make all the edits, or raise WheelcheckError or OSError and make none. Their paths are relative to `folder`."""
    names = []
    for edit in edits:
        if name := _file_of(edit):
            names.append(name)
    old = read_contents(folder, names)
    new = edited(old, edits)
    write_all({folder / name: content for name, content in new.items()})


def edited(contents: Mapping[str, bytes], edits: Iterable[Edit]) -> dict[str, bytes]:
    """Return the new contents of each file that the edits change or create. `contents` has the existing files."""
    before: dict[str, str] = {}
    after: dict[str, str] = {}
    for edit in edits:
        name = _file_of(edit)
        if name is None:
            continue
        if name in contents and name not in before:
            before[name] = after[name] = decoded(contents[name], name)
        after[name] = _with_edit(after.get(name, ""), edit)
    changed = {}
    for name, text in after.items():
        if text != before.get(name):
            changed[name] = saved_like(contents.get(name, b""), text)
    return changed


def read_contents(folder: Path, names: Iterable[str]) -> dict[str, bytes]:
    """Return the contents of the named files, by name. A file that does not exist is left out."""
    return {name: (folder / name).read_bytes() for name in names if (folder / name).is_file()}


def own_setting(file: Path, *keys: str) -> Setting:
    """Return the `Setting` for one of wheelcheck's own options in a file.

    `keys` is the path to the option. In pyproject.toml, ("per-file-ignores", "a/b.py") gives the key "a/b.py" in the
    table [tool.wheelcheck.per-file-ignores].
    """
    # A settings file other than pyproject.toml may have its keys at the top, without [tool.wheelcheck].
    has_heading = file.name == "pyproject.toml" or (file.is_file() and "tool" in read_toml(file))
    if has_heading:
        keys = ("tool", "wheelcheck", *keys)
    return Setting(".".join(keys[:-1]), keys[-1], str(file))


def _file_of(edit: Edit) -> str | None:
    """Return the file that an edit changes, or None for an edit that only a person can make."""
    if isinstance(edit, Change | Prune | Replace | Unset):
        return edit.setting.file
    if isinstance(edit, Create):
        return edit.path
    return "MANIFEST.in" if isinstance(edit, AddCommands) else None


def _with_edit(text: str, edit: Edit) -> str:
    """Return a file's text after one edit, using the editor for that kind of edit and that file's format."""
    if isinstance(edit, Change):
        change = edit_setup_cfg if edit.setting.file == "setup.cfg" else edit_toml
        return change(text, edit)
    if isinstance(edit, Prune):
        return prune_toml(text, edit)
    if isinstance(edit, Replace):
        replace = replace_in_setup_cfg if edit.setting.file == "setup.cfg" else replace_in_toml
        return replace(text, edit)
    if isinstance(edit, Unset):
        unset = unset_in_setup_cfg if edit.setting.file == "setup.cfg" else unset_in_toml
        return unset(text, edit.setting)
    if isinstance(edit, AddCommands):
        return _with_commands(text, edit.lines)
    assert isinstance(edit, Create)
    if text and text != edit.text:
        raise CannotEdit(f"{edit.path} exists, and would be overwritten")
    return edit.text


def _with_commands(manifest: str, commands: Sequence[str]) -> str:
    """Return the text of a MANIFEST.in with the commands appended.

    If the last command ends in a backslash, the next line would continue it. An empty line is then put in between.
    """
    lines = [line for line in manifest.splitlines() if not line.lstrip().startswith("#")]
    gap = "\n" if lines and lines[-1].endswith("\\") else ""
    return with_final_newline(manifest) + gap + with_final_newline("\n".join(commands))
