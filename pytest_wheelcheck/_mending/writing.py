"""Making edits in the text of settings files, and leaving all else in them as it is."""

from __future__ import annotations

import codecs
import configparser
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

import tomlkit
from configupdater import ConfigUpdater
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT

from .._errors import WheelcheckError
from .._settings import parse_toml
from .edits import Add, AddCommands, Change, Create, Edit, Remove, Set, Setting, spelt

_WIDEST_LINE = 88
# A line of a TOML list that has one entry and a comment. The groups are the indentation and the comment.
_COMMENTED_ENTRY = r"""(?m)^([ \t]*)(?:"[^"\n]*"|'[^'\n]*'|\{.*\})[ \t]*,?[ \t]*(#.*)"""
# The lines below a heading, up to the last that is no comment and not empty.
_BODY_OF_A_TABLE = r"(?:(?:[ \t]*(?:#.*)?\n)*[ \t]*[^\s#\[].*(?:\n|\Z))*"


class CannotEdit(Exception):
    """The file is written in a way that an edit would spoil."""


def edited(contents: Mapping[str, bytes], edits: Iterable[Edit]) -> dict[str, bytes]:
    """The new contents of each file that the edits change or make. `contents` are those of the present ones."""
    texts = {name: _decoded(content).replace("\r\n", "\n") for name, content in contents.items()}
    changed = dict(texts)
    for edit in edits:
        if isinstance(edit, Create):
            changed[edit.path] = ""
        elif isinstance(edit, AddCommands):
            changed["MANIFEST.in"] = _ended(changed.get("MANIFEST.in", "")) + _ended("\n".join(edit.lines))
        elif isinstance(edit, Change):
            write = _in_setup_cfg if edit.place.file == "setup.cfg" else _in_toml
            changed[edit.place.file] = write(changed.get(edit.place.file, ""), edit)
    return {
        name: _saved_like(contents.get(name, b""), text) for name, text in changed.items() if text != texts.get(name)
    }


def _decoded(content: bytes) -> str:
    return content.decode("utf-8-sig", "surrogateescape")


def _saved_like(old: bytes, text: str) -> bytes:
    """Each line that stays keeps its own line end, and new lines get the commoner one."""
    before, after = _lines(_decoded(old)), _lines(text)
    ending = "\r\n" if old.count(b"\r\n") * 2 > old.count(b"\n") else "\n"
    lines = [line.replace("\n", ending) for line in after]
    matcher = SequenceMatcher(None, [line.replace("\r\n", "\n") for line in before], after, autojunk=False)
    for old_start, new_start, size in matcher.get_matching_blocks():
        lines[new_start : new_start + size] = before[old_start : old_start + size]
    return "".join(lines).encode("utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8", "surrogateescape")


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else f"{text}\n"


def _with_section(text: str, section: str) -> str:
    gap = "\n" if text and not text.endswith("\n\n") else ""
    return f"{_ended(text)}{gap}{section}"


def _in_toml(text: str, edit: Change) -> str:
    """TOML has several ways to write a table, so each way of editing is held against what the result should mean."""
    with suppress(WheelcheckError, TOMLKitError):
        expected = parse_toml(text, edit.place.file)
        if isinstance(edit, Set):
            _table_in(expected, edit.place)[edit.place.key] = edit.value
        else:
            _change(_list_in(expected, edit.place), edit)
        for attempt in _toml_attempts(text, edit):
            with suppress(WheelcheckError):
                found = parse_toml(attempt, edit.place.file)
                if isinstance(edit, Remove):
                    _list_in(found, edit.place)  # a list of [[tables]] is gone with its last entry
                if found == expected:
                    return attempt
    raise CannotEdit(f"{edit.place} cannot be edited without rewriting its table")


def _table_in(document: dict[str, Any], place: Setting) -> dict[str, Any]:
    """It is made if it is not there."""
    table = document
    for part in place.table.split("."):
        table = table.setdefault(part, {})
        if not isinstance(table, dict):
            raise CannotEdit(f"`{part}` in {place.file} is not a table")
    return table


def _list_in(document: dict[str, Any], place: Setting) -> list[Any]:
    """It is made if it is not there."""
    entries = _table_in(document, place).setdefault(place.key, [])
    if not isinstance(entries, list):
        raise CannotEdit(f"{place} is not a list")
    return entries


def _toml_attempts(text: str, edit: Change) -> Iterator[str]:
    place = edit.place
    new: Any = tomlkit.item(edit.value) if isinstance(edit, Set) else tomlkit.array()
    if isinstance(edit, Add):
        _change(new, edit)
        new.multiline(len(f"{place.key} = {new.as_string()}") > _WIDEST_LINE)
    if isinstance(edit, Remove):  # tomlkit would take the comment out with its entry
        for line in re.finditer(_COMMENTED_ENTRY, text):
            yield text[: line.end(1)] + text[line.start(2) :]
    else:
        yield _with_section(text, f"[{place.table}]\n{tomlkit.dumps({place.key: new})}")
    document = tomlkit.parse(text)
    table: Any = document
    for part in place.table.split("."):
        if part not in table:
            table[part] = tomlkit.inline_table()  # a heading would have done, were this not inside such a table
        table = table[part]
    if isinstance(edit, Set) or place.key not in table:
        table[place.key] = new
    elif isinstance(table[place.key], AoT):
        yield from _attempts_among_tables(text, edit, table[place.key].unwrap())
        return
    else:
        _change(table[place.key], edit)
    yield tomlkit.dumps(document)


def _attempts_among_tables(text: str, edit: Add | Remove, present: list[Any]) -> Iterator[str]:
    """For a list of [[tables]]. To tomlkit, the comments above the next heading are part of such a table."""
    heading = f"[[{edit.place.table}.{edit.place.key}]]"
    for block in re.finditer(rf"(?m)^{re.escape(heading)}.*\n{_BODY_OF_A_TABLE}", text):
        if isinstance(edit, Remove):
            comments = re.findall(r"(?m)(?:^|(?<=\s))#.*", block[0])
            yield text[: block.start()] + _ended("\n".join(comments)) + text[block.end() :]
        else:
            new = (entry for entry in edit.entries if isinstance(entry, dict) and entry not in present)
            tables = "".join(f"\n{heading}\n{tomlkit.dumps(entry)}" for entry in new)
            yield _ended(text[: block.end()]) + tables + text[block.end() :]


def _change(entries: list[Any], edit: Add | Remove) -> None:
    if isinstance(edit, Remove):
        while edit.entry in entries:
            entries.remove(edit.entry)
    else:
        for entry in edit.entries:
            if entry not in entries:
                entries.append(tomlkit.value(spelt(entry)))


def _in_setup_cfg(text: str, edit: Change) -> str:
    section, key = edit.place.table, edit.place.key
    document = ConfigUpdater()
    document.optionxform = str  # type: ignore[method-assign,assignment]  # the case of a package's name counts
    try:
        document.read_string(_ended(text))
    except configparser.Error as error:
        raise CannotEdit(f"setup.cfg cannot be read: {error.message.splitlines()[0]}") from None
    if not document.has_section(section):
        return _in_setup_cfg(_with_section(text, f"[{section}]\n"), edit)
    if not document.has_option(section, key):
        blocks = document[section].option_blocks()
        (blocks[-1].add_after if blocks else document[section].insert_at(0)).option(key, "")
        return _in_setup_cfg(str(document), edit)
    lines = document[section][key].lines
    lines[:] = _changed_option(_lines("".join(lines)), edit)
    return str(document)


def _changed_option(lines: list[str], edit: Change) -> list[str]:
    """A list has an item on each line, or else is one line with commas. Comments between its lines stay."""
    head, first = re.split(r"(?<=[=:])", lines[0], maxsplit=1)
    filled = [at for at, line in enumerate(lines) if at and line.strip() and line.lstrip()[0] not in "#;"]
    if isinstance(edit, Set):
        return [f"{head} {edit.value}\n", *(line for at, line in enumerate(lines) if at and at not in filled)]
    if first.strip() and not filled:
        items = [item.strip() for item in first.split(",") if item.strip()]
        _change(items, edit)
        return [f"{head} {', '.join(items)}".rstrip() + "\n", *lines[1:]]
    if isinstance(edit, Remove):
        start = f"{head}\n" if first.strip() == edit.entry else lines[0]
        return [start, *(line for line in lines[1:] if line.strip() != edit.entry)]
    last = max(filled, default=0)
    indent = lines[last].removesuffix(lines[last].lstrip()) if filled else "    "
    present = {first.strip(), *map(str.strip, lines)}
    added = [f"{indent}{entry}\n" for entry in edit.entries if str(entry) not in present]
    return [lines[0] if filled else f"{head}\n", *lines[1 : last + 1], *added, *lines[last + 1 :]]
