"""Editing an option of setup.cfg."""

from __future__ import annotations

import configparser
import re
from dataclasses import replace

from configupdater import ConfigUpdater

from ..edits import Add, Change, Remove, Replace, Set, Setting
from .text import CannotEdit, ended, lines_of, with_one_replaced, with_section

# A value with one of these prefixes is not a list. It tells setuptools where to find the list.
_DIRECTIVES = ("file:", "attr:", "find:", "find_namespace:")


def edit_setup_cfg(text: str, edit: Change) -> str:
    """Return the text with the edit, having checked that it is the only change that setuptools would see."""
    place, edit = edit.place, _escaped(edit)
    try:
        options = _options_in(text)
        old_value = options.pop((place.table, place.key), "")
        if not isinstance(edit, Set) and old_value.strip().startswith(_DIRECTIVES):
            raise CannotEdit(f"{place} is not a list")
        expected = _items_after(_items_in(old_value, place), edit)
        if expected == _items_in(old_value, place):
            return text
        result = _with_change(text, edit)
        new_options = _options_in(result)
    except configparser.Error as error:
        raise CannotEdit(f"setup.cfg cannot be edited: {error.message.splitlines()[0]}") from None
    new_value = new_options.pop((place.table, place.key), "")
    if new_options != options or _items_in(new_value, place) != expected:
        raise CannotEdit(f"{place} cannot be edited without changing its meaning")
    return result


def replace_in_setup_cfg(text: str, edit: Replace) -> str:
    """Return the text with one item of a list replaced, and no other change."""
    key = (edit.place.table, edit.place.key)
    options = _options_in(text)
    expected = [edit.new if item == edit.old else item for item in _items_in(options.pop(key, ""), edit.place)]
    for candidate in with_one_replaced(text, edit.old, edit.new):
        new_options = _options_in(candidate)
        if _items_in(new_options.pop(key, ""), edit.place) == expected and new_options == options:
            return candidate
    raise CannotEdit(f"{edit.place} cannot be edited without changing its meaning")


def unset_in_setup_cfg(text: str, place: Setting) -> str:
    """Return the text without an option of one line, and without its section if nothing else is in that."""
    expected = _options_in(text)
    expected.pop((place.table, place.key), None)
    option = rf"^[ \t]*{re.escape(place.key)}[ \t]*[=:].*\n?"
    whole_section = rf"^\[{re.escape(place.table)}\][ \t]*\n{option}\s*(?=^\[|\Z)"
    for pattern in (whole_section, option):
        for match in re.finditer(pattern, text, re.MULTILINE):
            candidate = text[: match.start()] + text[match.end() :]
            if match.end() == len(text):
                candidate = ended(candidate.rstrip("\n"))
            if _options_in(candidate) == expected:
                return candidate
    raise CannotEdit(f"{place} cannot be removed without changing the meaning of the rest")


def _escaped(edit: Change) -> Change:
    """Double each percent sign, which would otherwise start a reference to another option."""
    if isinstance(edit, Add):
        return replace(edit, entries=[str(entry).replace("%", "%%") for entry in edit.entries])
    if isinstance(edit, Remove):
        return replace(edit, entry=str(edit.entry).replace("%", "%%"))
    return replace(edit, value=str(edit.value).replace("%", "%%"))


def _options_in(text: str) -> dict[tuple[str, str], str]:
    parser = configparser.RawConfigParser(default_section="")
    parser.optionxform = str  # type: ignore[method-assign,assignment]  # the case of a package's name counts
    parser.read_string(text, "setup.cfg")
    return {(section, key): value for section in parser.sections() for key, value in parser.items(section)}


def _separator(place: Setting) -> str:
    """Return what setuptools splits a list at, if the list is on one line."""
    has_requirements = place.table == "options.extras_require" or place.key.endswith(("_requires", "_require"))
    return ";" if has_requirements and place.key != "python_requires" else ","


def _items_in(value: str, place: Setting) -> list[str]:
    parts = value.splitlines() if "\n" in value else value.split(_separator(place))
    return [part.strip() for part in parts if part.strip()]


def _items_after(items: list[str], edit: Change) -> list[str]:
    if isinstance(edit, Set):
        return _items_in(str(edit.value), edit.place)
    if isinstance(edit, Remove):
        return [item for item in items if item != edit.entry]
    return items + [str(entry) for entry in edit.entries if entry not in items]


def _with_change(text: str, edit: Change) -> str:
    section, key = edit.place.table, edit.place.key
    document = ConfigUpdater()
    document.optionxform = str  # type: ignore[method-assign,assignment]
    document.read_string(ended(text))
    if not document.has_section(section):
        return _with_change(with_section(text, f"[{section}]\n"), edit)
    if not document.has_option(section, key):
        blocks = document[section].option_blocks()
        position = blocks[-1].add_after if blocks else document[section].insert_at(0)
        position.option(key, "")
        return _with_change(str(document), edit)
    lines = document[section][key].lines
    lines[:] = _changed_option(lines_of("".join(lines)), edit)
    return str(document)


def _changed_option(lines: list[str], edit: Change) -> list[str]:
    """Return the lines of an option after the edit. Comments between them stay."""
    head, first_value = re.split(r"(?<=[=:])", lines[0], maxsplit=1)
    continuations = [index for index, line in enumerate(lines) if index and line.strip()[:1] not in "#;"]
    if isinstance(edit, Set):
        others = [line for index, line in enumerate(lines) if index and index not in continuations]
        return [f"{head} {edit.value}\n", *others]
    if not continuations:
        return [*_new_list(head, first_value.strip(), edit), *lines[1:]]
    if isinstance(edit, Remove):
        start = f"{head}\n" if first_value.strip() == edit.entry else lines[0]
        return [start, *(line for line in lines[1:] if line.strip() != edit.entry)]
    last = continuations[-1]
    present = {first_value.strip(), *map(str.strip, lines)}
    added = [f"{_indentation(lines[last])}{entry}\n" for entry in edit.entries if entry not in present]
    return [*lines[: last + 1], *added, *lines[last + 1 :]]


def _new_list(head: str, value: str, edit: Add | Remove) -> list[str]:
    """Rewrite a list that is empty or on one line. One with commas keeps that form, if its items allow it."""
    items = _items_after(_items_in(value, edit.place), edit)
    if value and _separator(edit.place) == "," and not any("," in item for item in items):
        return [f"{head} {', '.join(items)}".rstrip() + "\n"]
    return [f"{head}\n", *(f"{_indentation(head)}    {item}\n" for item in items)]


def _indentation(line: str) -> str:
    return line.removesuffix(line.lstrip())
