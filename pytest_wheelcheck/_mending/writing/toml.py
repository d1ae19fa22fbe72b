"""Editing a key of a TOML file.

TOML has several ways to write a table, and no one way of editing suits them all. So several candidates are made, and
the first is taken that parses to what the edit means.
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
from .text import CannotEdit, ended, with_one_replaced, with_section

_WIDEST_LINE = 88
# A line of a TOML list that has one entry and a comment. The groups are the indentation and the comment.
_COMMENTED_ENTRY = r"""(?m)^([ \t]*)(?:"[^"\n]*"|'[^'\n]*'|\{.*\})[ \t]*,?[ \t]*(#.*)"""
# A line of a TOML list that has one string, which is the group, and perhaps a comment.
_LINE_OF_A_STRING = r'(?m)^[ \t]*("(?:[^"\\\n]|\\.)*")[ \t]*,?[ \t]*(?:#.*)?\n'
# The lines below a heading, up to the last that is no comment and not empty.
_BODY_OF_A_TABLE = r"(?:(?:[ \t]*(?:#.*)?\n)*[ \t]*[^\s#\[].*(?:\n|\Z))*"
_HEADING = r"(?m)^[ \t]*\[.*\n"


def edit_toml(text: str, edit: Change) -> str:
    """Return the text with the edit, having checked that it is the only change in meaning."""
    try:
        before = parse_toml(text, edit.place.file)
    except WheelcheckError as error:
        raise CannotEdit(str(error)) from None
    expected = deepcopy(before)
    if isinstance(edit, Set):
        _table_in(expected, edit.place)[edit.place.key] = edit.value
    else:
        _change(_list_in(expected, edit.place), edit)
    if _means(text, expected, edit):
        return text
    for candidate in _candidates(text, edit):
        if _means(candidate, expected, edit):
            return candidate
    raise CannotEdit(f"{edit.place} cannot be edited without rewriting its table")


def prune_toml(text: str, edit: Prune) -> str:
    """Return the text without the entries. If each has its own line, a list of thousands takes one pass."""
    expected = parse_toml(text, edit.place.file)
    entries, unwanted = _list_in(expected, edit.place), set(edit.entries)
    entries[:] = [entry for entry in entries if entry not in unwanted]
    spellings = set(map(spelt, unwanted))
    candidate = re.sub(_LINE_OF_A_STRING, lambda line: "" if line[1] in spellings else line[0], text)
    if _means(candidate, expected, edit):
        return candidate
    for entry in edit.entries:
        text = edit_toml(text, Remove(edit.place, entry))
    return text


def replace_in_toml(text: str, edit: Replace) -> str:
    """Return the text with one entry of a list replaced, and no other change."""
    expected = parse_toml(text, edit.place.file)
    entries = _list_in(expected, edit.place)
    entries[:] = [edit.new if entry == edit.old else entry for entry in entries]
    for candidate in with_one_replaced(text, edit.old, edit.new):
        if _means(candidate, expected, edit):
            return candidate
    raise CannotEdit(f"{edit.place} cannot be edited without rewriting its table")


def unset_in_toml(text: str, place: Setting) -> str:
    """Return the text without a key, and with no other change in meaning."""
    expected = parse_toml(text, place.file)
    _table_in(expected, place).pop(place.key, None)
    for line in re.finditer(rf"(?m)^[ \t]*{re.escape(place.key)}[ \t]*=.*\n?", text):
        candidate = text[: line.start()] + text[line.end() :]
        if _means(candidate, expected, Unset(place)):
            return candidate
    raise CannotEdit(f"{place} cannot be removed without rewriting its table")


def _means(text: str, expected: dict[str, Any], edit: Change | Prune | Replace | Unset) -> bool:
    """Whether the edited text parses to the expected document."""
    try:
        found = parse_toml(text, edit.place.file)
        if isinstance(edit, Remove):
            _list_in(found, edit.place)  # a list of [[tables]] is gone with its last entry
    except WheelcheckError:
        return False
    return found == expected


def _table_in(document: dict[str, Any], place: Setting) -> dict[str, Any]:
    """Return the table of a setting, and create it if it is missing."""
    table: Any = document
    for name, following in zip(place.tables, [*place.tables[1:], ""], strict=False):
        table = table[int(name)] if isinstance(table, list) else table.setdefault(name, {})
        expected_type = list if following.isdigit() else dict  # a number picks one of a list of tables
        if not isinstance(table, expected_type):
            raise CannotEdit(f"`{name}` in {place.file} is not a table")
    return cast("dict[str, Any]", table)


def _list_in(document: dict[str, Any], place: Setting) -> list[Any]:
    """Return the list that a setting has, and create it if it is missing."""
    entries = _table_in(document, place).setdefault(place.key, [])
    if not isinstance(entries, list):
        raise CannotEdit(f"{place} is not a list")
    return entries


def _candidates(text: str, edit: Change) -> Iterator[str]:
    if isinstance(edit, Remove):  # tomlkit would take the comment out with its entry
        for line in re.finditer(_COMMENTED_ENTRY, text):
            yield text[: line.end(1)] + text[line.start(2) :]
    else:
        yield with_section(text, f"[{edit.place.table}]\n{tomlkit.dumps({edit.place.key: _new_value(edit)})}")
    with suppress(TOMLKitError, ValueError):  # tomlkit refuses some valid files, and some changes to inline tables
        yield from _candidates_by_tomlkit(text, edit)
    if not isinstance(edit, Remove):
        yield from _candidates_with_a_dotted_key(text, edit)


def _new_value(edit: Change) -> Any:
    """Return the value for a key that the file lacks, or that is to be replaced."""
    if isinstance(edit, Set):
        return tomlkit.value(spelt(edit.value)) if isinstance(edit.value, dict) else tomlkit.item(edit.value)
    entries = tomlkit.array()
    _change(entries, edit)
    is_too_wide = len(f"{edit.place.key} = {entries.as_string()}") > _WIDEST_LINE
    return entries.multiline(is_too_wide or _wants_lines(edit))


def _wants_lines(edit: Change) -> bool:
    return isinstance(edit, Add) and edit.one_per_line


def _candidates_by_tomlkit(text: str, edit: Change) -> Iterator[str]:
    key = edit.place.key
    document = tomlkit.parse(text)
    table: Any = document
    for name in edit.place.tables:
        if isinstance(table, list):
            table = table[int(name)]
            continue
        if name not in table:
            table[name] = tomlkit.inline_table()  # a heading would have worked, except inside an inline table
        table = table[name]
    if isinstance(edit, Set) or key not in table:
        table[key] = _new_value(edit)
    elif isinstance(table[key], AoT):
        yield from _candidates_among_tables(text, edit, table[key].unwrap())
        return
    else:
        if _wants_lines(edit) and "#" not in table[key].as_string():  # tomlkit may move comments when it rewraps
            table[key].multiline(True)
        _change(table[key], edit)
    yield tomlkit.dumps(document)


def _candidates_with_a_dotted_key(text: str, edit: Add | Set) -> Iterator[str]:
    """Put the key at the top or below a heading, with each length of dotted name, as in `wheelcheck.ignore = []`."""
    text = ended(text)
    assignment = tomlkit.dumps({edit.place.key: _new_value(edit)})
    for position in [0, *(heading.end() for heading in re.finditer(_HEADING, text))]:
        for depth in range(len(edit.place.tables) + 1):
            line = ".".join([*edit.place.tables[depth:], assignment])
            yield text[:position] + line + text[position:]


def _candidates_among_tables(text: str, edit: Add | Remove, present: list[Any]) -> Iterator[str]:
    """Edit a list of [[tables]] as text, since tomlkit takes the comments above the next heading for part of it."""
    heading = f"[[{edit.place.table}.{edit.place.key}]]"
    for block in re.finditer(rf"(?m)^{re.escape(heading)}.*\n{_BODY_OF_A_TABLE}", text):
        if isinstance(edit, Remove):
            comments = re.findall(r"(?m)(?:^|(?<=\s))#.*", block[0])
            yield text[: block.start()] + ended("\n".join(comments)) + text[block.end() :]
        else:
            new = (entry for entry in edit.entries if isinstance(entry, dict) and entry not in present)
            tables = "".join(f"\n{heading}\n{tomlkit.dumps(entry)}" for entry in new)
            yield ended(text[: block.end()]) + tables + text[block.end() :]


def _change(entries: list[Any], edit: Add | Remove) -> None:
    if isinstance(edit, Remove):
        while edit.entry in entries:
            entries.remove(edit.entry)
    else:
        for entry in edit.entries:
            if entry not in entries:
                entries.append(tomlkit.value(spelt(entry)))
