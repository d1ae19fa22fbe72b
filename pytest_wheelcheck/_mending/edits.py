"""A fix as data. A hint's words and the change that `wheelcheck fix` makes both come from it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._text import listing

# An item of a list in a settings file: a string, or a table such as { path = "a", format = "sdist" }.
Entry = str | dict[str, Any]


class Setting(NamedTuple):
    """A key of a settings file. `table` is dotted, and a number in it picks one of a list of tables.

    In setup.py, `table` is the argument that holds `key`, if any does.
    """

    table: str
    key: str
    file: str = "pyproject.toml"

    @property
    def tables(self) -> list[str]:
        """The names of the nested tables. There are none for a key at the top of the file."""
        return self.table.split(".") if self.table else []

    def __str__(self) -> str:
        if self.file == "setup.py":
            name = f'{self.table}["{self.key}"]' if self.table else self.key
            return f"`{name}` in setup.py"
        # In TOML, a key with dots or stars is one key only in quotes.
        is_bare = self.file == "setup.cfg" or self.key.replace("-", "_").isidentifier()
        key = f"`{self.key if is_bare else spelt(self.key)}`"
        if not self.table:
            return f"{key} in {self.file}"
        words = f"{key} in [{self.table}]"
        return words if self.file == "pyproject.toml" else f"{words} of {self.file}"


@dataclass(frozen=True)
class Add:
    """The list is made if it is not there. With `one_per_line`, a TOML list leaves room for a comment on each."""

    place: Setting
    entries: list[Entry]
    one_per_line: bool = field(default=False, repr=False)

    def __str__(self) -> str:
        return f"add {listing(map(spelt, self.entries), 12)} to {self.place}"


@dataclass(frozen=True)
class Remove:
    place: Setting
    entry: Entry

    def __str__(self) -> str:
        return f"remove {spelt(self.entry)} from {self.place}"


@dataclass(frozen=True)
class Prune:
    """Many entries leave a TOML list at once. One that has a line to itself takes its comment along."""

    place: Setting
    entries: list[str]

    def __str__(self) -> str:
        return f"remove {listing(map(spelt, self.entries), 12)} from {self.place}"


@dataclass(frozen=True)
class Set:
    """For a value that is no list, or is to become one."""

    place: Setting
    value: str | bool | list[str] | dict[str, str]

    def __str__(self) -> str:
        return f"set {self.place} to {spelt(self.value)}"


@dataclass(frozen=True)
class Replace:
    """The new entry takes the old one's place in the list."""

    place: Setting
    old: str
    new: str

    def __str__(self) -> str:
        return f"change {spelt(self.old)} to {spelt(self.new)} in {self.place}"


@dataclass(frozen=True)
class Unset:
    place: Setting

    def __str__(self) -> str:
        return f"remove {self.place}"


@dataclass(frozen=True)
class AddCommands:
    """Lines for the end of MANIFEST.in, where they overrule all others."""

    lines: list[str]

    def __str__(self) -> str:
        return f"add {listing((f'`{line}`' for line in self.lines), 12)} to the end of MANIFEST.in"


@dataclass(frozen=True)
class Create:
    path: str
    text: str = ""

    def __str__(self) -> str:
        return f"create {self.path}" if self.text else f"create an empty {self.path}"


@dataclass(frozen=True)
class ByHand:
    """What only a person can do."""

    words: str

    def __str__(self) -> str:
        return self.words


@dataclass(frozen=True)
class DeclareByHand:
    """Folders of data that ship without this change to setup.py, though setuptools warns of them until it is made."""

    words: str

    def __str__(self) -> str:
        return f"{self.words}, so that setuptools does not warn"


Change = Add | Remove | Set
Edit = Change | Prune | Replace | Unset | AddCommands | Create | ByHand | DeclareByHand


class Fix(NamedTuple):
    """`cause` says what kept the files out, where the edits do not.

    Of the files that it would ship, git has yet to track those in `untracked`, and is told not to track `ignored`.
    """

    edits: tuple[Edit, ...]
    cause: str = ""
    untracked: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()

    @property
    def can_be_made(self) -> bool:
        """Whether it takes no person. setup.py is code, which we do not edit."""
        in_code = any(isinstance(edit, Change) and edit.place.file == "setup.py" for edit in self.edits)
        return bool(self.ours) and not in_code and not any(isinstance(edit, ByHand) for edit in self.edits)

    @property
    def left_to_declare(self) -> list[Edit]:
        return [edit for edit in self.edits if isinstance(edit, DeclareByHand)]

    @property
    def ours(self) -> list[Edit]:
        return [edit for edit in self.edits if not isinstance(edit, DeclareByHand)]

    def __str__(self) -> str:
        tracking = f"`git add` {listing(self.untracked, 3)}" if self.untracked else ""
        caution = f"git ignores {listing(self.ignored, 3)}, so look for secrets there first" if self.ignored else ""
        return "; ".join(filter(None, [self.cause, ", and ".join(map(str, self.edits)), tracking, caution]))


def add(place: Setting, entries: Iterable[Entry]) -> list[Edit]:
    """No edit for no entries."""
    found = list(entries)
    return [Add(place, found)] if found else []


def spelt(entry: object) -> str:
    """As it is written in TOML."""
    if isinstance(entry, dict):
        return f"{{ {', '.join(f'{key} = {spelt(value)}' for key, value in entry.items())} }}"
    return json.dumps(entry, ensure_ascii=False)
