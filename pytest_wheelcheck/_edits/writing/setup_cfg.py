"""Editing an option of setup.cfg."""

from __future__ import annotations

import configparser
import re
from dataclasses import replace

from configupdater import ConfigUpdater

from ..edits import Add, Change, Remove, Replace, Set, Setting
from .text import CannotEdit, lines_of, with_final_newline, with_item_replaced, with_one_replaced, with_section

# A value with one of these prefixes is not a list. It tells setuptools where to find the list.
_DIRECTIVES = ("file:", "attr:", "find:", "find_namespace:")


def edit_setup_cfg(text: str, edit: Change) -> str:
    """Return the text with the edit, having checked that it is the only change that setuptools would see."""
    setting, edit = edit.setting, _escaped(edit)
    try:
        options = _options_in(text)
        old_value = options.pop((setting.table, setting.key), "")
        if not isinstance(edit, Set) and old_value.strip().startswith(_DIRECTIVES):
            raise CannotEdit(f"{setting} is not a list")
        expected = _items_after(_items_in(old_value, setting), edit)
        if expected == _items_in(old_value, setting):
            return text
        result = _with_change(text, edit)
        new_options = _options_in(result)
    except configparser.Error as error:
        raise CannotEdit(f"setup.cfg cannot be edited: {error.message.splitlines()[0]}") from None
    new_value = new_options.pop((setting.table, setting.key), "")
    if new_options != options or _items_in(new_value, setting) != expected:
        raise CannotEdit(f"{setting} cannot be edited without changing its meaning")
    return result


def replace_in_setup_cfg(text: str, edit: Replace) -> str:
    """Return the text with one item of a list replaced, and no other change."""
    key = (edit.setting.table, edit.setting.key)
    options = _options_in(text)
    expected = with_item_replaced(_items_in(options.pop(key, ""), edit.setting), edit.old, edit.new)
    for candidate in with_one_replaced(text, edit.old, edit.new):
        new_options = _options_in(candidate)
        new_items = _items_in(new_options.pop(key, ""), edit.setting)
        if new_items == expected and new_options == options:
            return candidate
    raise CannotEdit(f"{edit.setting} cannot be edited without changing its meaning")


def unset_in_setup_cfg(text: str, setting: Setting) -> str:
    """Return the text without a one-line option, and without its section if that has no other option."""
    expected = _options_in(text)
    expected.pop((setting.table, setting.key), None)
    option = rf"^[ \t]*{re.escape(setting.key)}[ \t]*[=:].*\n?"
    whole_section = rf"^\[{re.escape(setting.table)}\][ \t]*\n{option}\s*(?=^\[|\Z)"
    for pattern in (whole_section, option):
        for match in re.finditer(pattern, text, re.MULTILINE):
            candidate = text[: match.start()] + text[match.end() :]
            if match.end() == len(text):
                candidate = with_final_newline(candidate.rstrip("\n"))
            if _options_in(candidate) == expected:
                return candidate
    raise CannotEdit(f"{setting} cannot be removed without changing the meaning of the rest")


def _escaped(edit: Change) -> Change:
    """Double each percent sign, which would otherwise start a reference to another option."""
    if isinstance(edit, Add):
        return replace(edit, entries=[str(entry).replace("%", "%%") for entry in edit.entries])
    if isinstance(edit, Remove):
        return replace(edit, entry=str(edit.entry).replace("%", "%%"))
    return replace(edit, value=str(edit.value).replace("%", "%%"))


def _options_in(text: str) -> dict[tuple[str, str], str]:
    """Return the raw value of each option, by (section, key)."""
    parser = configparser.RawConfigParser(default_section="")
    parser.optionxform = str  # type: ignore[method-assign,assignment]  # A package's name keeps its case.
    parser.read_string(text, "setup.cfg")
    options = {}
    for section in parser.sections():
        for key, value in parser.items(section):
            options[section, key] = value
    return options


def _separator(setting: Setting) -> str:
    """Return the character at which setuptools splits this option's list, if the list is on one line."""
    has_requirements = setting.table == "options.extras_require" or setting.key.endswith(("_requires", "_require"))
    return ";" if has_requirements and setting.key != "python_requires" else ","


def _items_in(value: str, setting: Setting) -> list[str]:
    parts = value.splitlines() if "\n" in value else value.split(_separator(setting))
    return [part.strip() for part in parts if part.strip()]


def _items_after(items: list[str], edit: Change) -> list[str]:
    if isinstance(edit, Set):
        return _items_in(str(edit.value), edit.setting)
    if isinstance(edit, Remove):
        return [item for item in items if item != edit.entry]
    return items + [str(entry) for entry in edit.entries if entry not in items]


def _with_change(text: str, edit: Change) -> str:
    """Return the text with the edit. A missing section or option is created first."""
    section, key = edit.setting.table, edit.setting.key
    document = ConfigUpdater()
    document.optionxform = str  # type: ignore[method-assign,assignment]
    document.read_string(with_final_newline(text))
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
    """Return the lines of an option after the edit. Comments between the lines are kept."""
    # For "packages = a", the head is "packages =".
    head, first_value = re.split(r"(?<=[=:])", lines[0], maxsplit=1)
    first_value = first_value.strip()
    later_lines = lines[1:]
    if isinstance(edit, Set):
        comments = [line for line in later_lines if not _has_a_value(line)]
        return [f"{head} {edit.value}\n", *comments]
    value_indexes = [index for index in range(1, len(lines)) if _has_a_value(lines[index])]
    if not value_indexes:
        return _new_list(head, first_value, edit) + later_lines
    if isinstance(edit, Remove):
        first_line = f"{head}\n" if first_value == edit.entry else lines[0]
        kept = [line for line in later_lines if line.strip() != edit.entry]
        return [first_line, *kept]
    last = value_indexes[-1]
    present = {line.strip() for line in lines} | {first_value}
    added = []
    for entry in edit.entries:
        if entry not in present:
            added.append(f"{_indentation(lines[last])}{entry}\n")
    return lines[: last + 1] + added + lines[last + 1 :]


def _has_a_value(line: str) -> bool:
    """Return whether a line is neither empty nor a comment."""
    text = line.strip()
    return bool(text) and not text.startswith(("#", ";"))


def _new_list(head: str, value: str, edit: Add | Remove) -> list[str]:
    """Return the lines of an option after the edit, for an option whose `value` was empty or on one line.

    `head` is the start of the option, such as "packages =". A value such as "a, b" remains on one line, unless an item
    contains a comma. In every other case, each item gets a line of its own.
    """
    items = _items_after(_items_in(value, edit.setting), edit)
    uses_commas = bool(value) and _separator(edit.setting) == ","
    if uses_commas and not any("," in item for item in items):
        return [f"{head} {', '.join(items)}".rstrip() + "\n"]
    lines = [f"{head}\n"]
    for item in items:
        lines.append(f"{_indentation(head)}    {item}\n")
    return lines


def _indentation(line: str) -> str:
    return line.removesuffix(line.lstrip())
