"""Edits of a project's configuration, as data. A hint describes them in words, and `wheelcheck fix` makes them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._text import listing, spelt

# An item of a list in a settings file: a string, or a table such as { path = "a", format = "sdist" }.
Entry = str | dict[str, Any]


class Setting(NamedTuple):
    """A key in a configuration file.

    `table` is a dotted name. A number in it is an index into a list of tables, as in "tool.wheelcheck.overrides.0".
    In setup.py, `table` is the argument of `setup()` that holds `key`, or is empty if `key` is an argument itself.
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
        key = self.key if is_bare else spelt(self.key)
        if not self.table:
            return f"`{key}` in {self.file}"
        words = f"`{key}` in [{self.table}]"
        return words if self.file == "pyproject.toml" else f"{words} of {self.file}"


@dataclass(frozen=True)
class Add:
    """Add entries to a list, and create the list if it is missing.

    With `one_per_line`, each entry of a TOML list gets a line of its own, which leaves room for a comment.
    """

    setting: Setting
    entries: list[Entry]
    one_per_line: bool = field(default=False, repr=False)

    def __str__(self) -> str:
        return f"add {_listed(self.entries)} to {self.setting}"


@dataclass(frozen=True)
class Remove:
    """Remove one entry from a list."""

    setting: Setting
    entry: Entry

    def __str__(self) -> str:
        return f"remove {spelt(self.entry)} from {self.setting}"


@dataclass(frozen=True)
class Prune:
    """Remove many entries from a TOML list at once. The comment on an entry's own line is removed with it."""

    setting: Setting
    entries: list[str]

    def __str__(self) -> str:
        return f"remove {_listed(self.entries)} from {self.setting}"


@dataclass(frozen=True)
class Set:
    """Give a key a new value, replacing any value that it has."""

    setting: Setting
    value: str | bool | list[str] | dict[str, str]

    def __str__(self) -> str:
        return f"set {self.setting} to {spelt(self.value)}"


@dataclass(frozen=True)
class Replace:
    """Replace one entry of a list, keeping its position."""

    setting: Setting
    old: str
    new: str

    def __str__(self) -> str:
        return f"change {spelt(self.old)} to {spelt(self.new)} in {self.setting}"


@dataclass(frozen=True)
class Unset:
    """An edit that removes a key from a configuration file."""

    setting: Setting

    def __str__(self) -> str:
        return f"remove {self.setting}"


@dataclass(frozen=True)
class AddCommands:
    """Append commands to MANIFEST.in. At the end of the file, they override the earlier commands."""

    lines: list[str]

    def __str__(self) -> str:
        quoted = [f"`{line}`" for line in self.lines]
        return f"add {listing(quoted, 12)} to the end of MANIFEST.in"


@dataclass(frozen=True)
class Create:
    """Create a file."""

    path: str
    text: str = ""

    def __str__(self) -> str:
        return f"create {self.path}" if self.text else f"create an empty {self.path}"


@dataclass(frozen=True)
class ByHand:
    """A step that the user has to take, described in words. It stops the fix from being made automatically."""

    words: str

    def __str__(self) -> str:
        return self.words


@dataclass(frozen=True)
class DeclareByHand:
    """A change to setup.py that declares folders of data as packages, described in words.

    The fix works without this change, but setuptools warns about those folders until the user makes it.
    """

    words: str

    def __str__(self) -> str:
        return f"{self.words}, so that setuptools does not warn"


Change = Add | Remove | Set
Edit = Change | Prune | Replace | Unset | AddCommands | Create | ByHand | DeclareByHand


class Fix(NamedTuple):
    """The edits that fix a problem, and what the user should know about them.

    Attributes:
        cause: Why the files were left out, if the edits do not show that.
        untracked: The files to ship that still need `git add`.
        ignored: The files to ship that git ignores.
    """

    edits: tuple[Edit, ...]
    cause: str = ""
    untracked: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()

    @property
    def can_be_made(self) -> bool:
        """Whether `wheelcheck fix` can make the edits by itself. It never edits setup.py, which is code."""
        if self.changes_setup_py or any(isinstance(edit, ByHand) for edit in self.edits):
            return False
        return bool(self.required_edits)

    @property
    def changes_setup_py(self) -> bool:
        return any(isinstance(edit, Change) and edit.setting.file == "setup.py" for edit in self.edits)

    @property
    def left_to_declare(self) -> list[Edit]:
        """The edits of setup.py that only silence a warning of setuptools. The user is asked to make them by hand."""
        return [edit for edit in self.edits if isinstance(edit, DeclareByHand)]

    @property
    def required_edits(self) -> list[Edit]:
        """The edits without which the fix does not work."""
        return [edit for edit in self.edits if not isinstance(edit, DeclareByHand)]

    def __str__(self) -> str:
        parts = [self.cause, in_words(self.edits)]
        if self.untracked:
            parts.append(f"`git add` {listing(self.untracked, 3)}")
        if self.ignored:
            parts.append(f"git ignores {listing(self.ignored, 3)}, so look for secrets there first")
        return "; ".join(part for part in parts if part)


def add(setting: Setting, entries: Iterable[Entry]) -> list[Edit]:
    """Return a list with one `Add`, or an empty list if there are no entries."""
    new_entries = list(entries)
    return [Add(setting, new_entries)] if new_entries else []


def in_words(edits: Iterable[Edit]) -> str:
    """Describe the edits in one sentence."""
    return ", and ".join(str(edit) for edit in edits)


def _listed(entries: Iterable[Entry]) -> str:
    return listing([spelt(entry) for entry in entries], 12)
