"""Editing a key of a TOML file.

TOML has several ways to write a table, and no one way of editing suits them all. So several candidate texts are made,
and the first one that parses to the expected document is used.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any, cast

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT

from ..._errors import WheelcheckError
from ..._settings import parse_toml
from ..._text import spelt
from ..edits import Add, Change, Prune, Remove, Replace, Set, Setting, Unset
from .text import CannotEdit, with_final_newline, with_item_replaced, with_one_replaced, with_section

_WIDEST_LINE = 88
# This matches a line of a list with one entry and a comment. The groups are the indentation and the comment.
_COMMENTED_ENTRY = r"""(?m)^([ \t]*)(?:"[^"\n]*"|'[^'\n]*'|\{.*\})[ \t]*(?:,[ \t]*)?(#.*)"""
# This matches a line of a list with one string, which is the group, and perhaps a comment.
_LINE_OF_A_STRING = r'(?m)^[ \t]*("(?:[^"\\\n]|\\.)*")[ \t]*(?:,[ \t]*)?(?:#.*)?\n'
# This matches the lines below a heading, up to the last one that is neither a comment nor empty.
_BODY_OF_A_TABLE = r"(?:(?:[ \t]*(?:#.*)?\n)*[ \t]*[^\s#\[].*(?:\n|\Z))*"
_HEADING = r"(?m)^[ \t]*\[.*\n"


def edit_toml(text: str, edit: Change) -> str:
    """Return the text with the edit, having checked that it is the only change in meaning."""
    try:
        before = parse_toml(text, edit.setting.file)
    except WheelcheckError as error:
        raise CannotEdit(str(error)) from None
    expected = deepcopy(before)
    if isinstance(edit, Set):
        _table_in(expected, edit.setting)[edit.setting.key] = edit.value
    else:
        _apply_to_list(_list_in(expected, edit.setting), edit)
    if _parses_to(text, expected, edit):
        return text
    for candidate in _candidates(text, edit):
        if _parses_to(candidate, expected, edit):
            return candidate
    raise CannotEdit(f"{edit.setting} cannot be edited without rewriting its table")


def prune_toml(text: str, edit: Prune) -> str:
    """Return the text without the entries.

    If each entry has its own line, all are removed in one pass, which matters for a list of thousands.
    """
    expected = parse_toml(text, edit.setting.file)
    entries, unwanted = _list_in(expected, edit.setting), set(edit.entries)
    entries[:] = [entry for entry in entries if entry not in unwanted]
    spellings = {spelt(entry) for entry in unwanted}
    candidate = re.sub(_LINE_OF_A_STRING, lambda line: "" if line[1] in spellings else line[0], text)
    if _parses_to(candidate, expected, edit):
        return candidate
    for entry in edit.entries:
        text = edit_toml(text, Remove(edit.setting, entry))
    return text


def replace_in_toml(text: str, edit: Replace) -> str:
    """Return the text with one entry of a list replaced, and no other change."""
    expected = parse_toml(text, edit.setting.file)
    entries = _list_in(expected, edit.setting)
    entries[:] = with_item_replaced(entries, edit.old, edit.new)
    for candidate in with_one_replaced(text, edit.old, edit.new):
        if _parses_to(candidate, expected, edit):
            return candidate
    raise CannotEdit(f"{edit.setting} cannot be edited without rewriting its table")


def unset_in_toml(text: str, setting: Setting) -> str:
    """Return the text without a key, and with no other change in meaning."""
    expected = parse_toml(text, setting.file)
    _table_in(expected, setting).pop(setting.key, None)
    for line in re.finditer(rf"(?m)^[ \t]*{re.escape(setting.key)}[ \t]*=.*\n?", text):
        candidate = text[: line.start()] + text[line.end() :]
        if _parses_to(candidate, expected, Unset(setting)):
            return candidate
    raise CannotEdit(f"{setting} cannot be removed without rewriting its table")


def _parses_to(text: str, expected: dict[str, Any], edit: Change | Prune | Replace | Unset) -> bool:
    """Return whether the edited text parses to the expected document."""
    try:
        document = parse_toml(text, edit.setting.file)
        if isinstance(edit, Remove):
            # Removing the last [[table]] of a list removes the key too, whereas `expected` has an empty list there.
            # `_list_in` creates that empty list, so that the two documents are equal.
            _list_in(document, edit.setting)
    except WheelcheckError:
        return False
    return document == expected


def _table_in(document: dict[str, Any], setting: Setting) -> dict[str, Any]:
    """Return the table of a setting, and create it if it is missing."""
    table: Any = document
    next_names = [*setting.tables[1:], ""]
    for name, next_name in zip(setting.tables, next_names, strict=False):
        table = table[int(name)] if isinstance(table, list) else table.setdefault(name, {})
        expected_type = list if next_name.isdigit() else dict  # A number is an index into a list of tables.
        if not isinstance(table, expected_type):
            raise CannotEdit(f"`{name}` in {setting.file} is not a table")
    return cast("dict[str, Any]", table)


def _list_in(document: dict[str, Any], setting: Setting) -> list[Any]:
    """Return the list that a setting has, and create it if it is missing."""
    entries = _table_in(document, setting).setdefault(setting.key, [])
    if not isinstance(entries, list):
        raise CannotEdit(f"{setting} is not a list")
    return entries


def _candidates(text: str, edit: Change) -> Iterator[str]:
    """Yield texts that may be the result of the edit, in order of preference. The caller checks each of them."""
    if isinstance(edit, Remove):
        # tomlkit would remove an entry's comment with the entry, so try cutting each commented entry out as text.
        for line in re.finditer(_COMMENTED_ENTRY, text):
            yield text[: line.end(1)] + text[line.start(2) :]
    else:
        yield with_section(text, f"[{edit.setting.table}]\n{_assignment(edit)}")
    with suppress(TOMLKitError, ValueError):  # tomlkit refuses some valid files, and some changes to inline tables.
        yield from _candidates_by_tomlkit(text, edit)
    if not isinstance(edit, Remove):
        yield from _candidates_with_a_dotted_key(text, edit)


def _assignment(edit: Change) -> str:
    """Return the TOML line `key = value` for a key that the file lacks."""
    return tomlkit.dumps({edit.setting.key: _new_value(edit)})


def _new_value(edit: Change) -> Any:
    """Return the value for a key that the file lacks, or that is to be replaced."""
    if isinstance(edit, Set):
        if isinstance(edit.value, dict):
            return tomlkit.value(spelt(edit.value))  # This gives an inline table, and not one with a heading.
        return tomlkit.item(edit.value)
    entries = tomlkit.array()
    _apply_to_list(entries, edit)
    is_too_wide = len(f"{edit.setting.key} = {entries.as_string()}") > _WIDEST_LINE
    return entries.multiline(is_too_wide or _wants_one_per_line(edit))


def _wants_one_per_line(edit: Change) -> bool:
    return isinstance(edit, Add) and edit.one_per_line


def _candidates_by_tomlkit(text: str, edit: Change) -> Iterator[str]:
    """Yield the text as tomlkit edits it. A list of [[tables]] is edited as text, which gives several candidates."""
    key = edit.setting.key
    document = tomlkit.parse(text)
    table: Any = document
    for name in edit.setting.tables:
        if isinstance(table, list):
            table = table[int(name)]
            continue
        if name not in table:
            # `_candidates` has already tried to add the table under a new [heading]. That is invalid if the parent is
            # an inline table, so here the missing table is created inline.
            table[name] = tomlkit.inline_table()
        table = table[name]
    if isinstance(edit, Set) or key not in table:
        table[key] = _new_value(edit)
    elif isinstance(table[key], AoT):
        yield from _candidates_among_tables(text, edit, table[key].unwrap())
        return
    else:
        # A list with comments is not rewrapped, because tomlkit may move them.
        if _wants_one_per_line(edit) and "#" not in table[key].as_string():
            table[key].multiline(True)
        _apply_to_list(table[key], edit)
    yield tomlkit.dumps(document)


def _candidates_with_a_dotted_key(text: str, edit: Add | Set) -> Iterator[str]:
    """Yield texts in which the setting is added as a dotted key, such as `wheelcheck.ignore = []` below [tool].

    The line is inserted at the top of the file and below each heading in turn. At each place, every form of the key is
    tried: `tool.wheelcheck.ignore`, `wheelcheck.ignore` and `ignore`.
    """
    text = with_final_newline(text)
    assignment = _assignment(edit)
    below_headings = [heading.end() for heading in re.finditer(_HEADING, text)]
    for position in (0, *below_headings):
        for depth in range(len(edit.setting.tables) + 1):
            line = ".".join([*edit.setting.tables[depth:], assignment])
            yield text[:position] + line + text[position:]


def _candidates_among_tables(text: str, edit: Add | Remove, present: list[Any]) -> Iterator[str]:
    """Yield texts in which a [[table]] is added to a list of tables, or removed from it.

    tomlkit is not used for this. It treats the comments above the next heading as part of the preceding table, so it
    would remove them with that table, or separate them from their heading.
    """
    heading = f"[[{edit.setting.table}.{edit.setting.key}]]"
    for block in re.finditer(rf"(?m)^{re.escape(heading)}.*\n{_BODY_OF_A_TABLE}", text):
        if isinstance(edit, Remove):
            comments = re.findall(r"(?m)(?:^|(?<=\s))#.*", block[0])
            yield text[: block.start()] + with_final_newline("\n".join(comments)) + text[block.end() :]
        else:
            tables = ""
            for entry in edit.entries:
                if isinstance(entry, dict) and entry not in present:
                    tables += f"\n{heading}\n{tomlkit.dumps(entry)}"
            yield with_final_newline(text[: block.end()]) + tables + text[block.end() :]


def _apply_to_list(entries: list[Any], edit: Add | Remove) -> None:
    """Change the list in place: remove every copy of an entry, or append the entries that it lacks."""
    if isinstance(edit, Remove):
        while edit.entry in entries:
            entries.remove(edit.entry)
    else:
        for entry in edit.entries:
            if entry not in entries:
                entries.append(tomlkit.value(spelt(entry)))
