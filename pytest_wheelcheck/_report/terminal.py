"""Fits lines to the terminal. Output that goes to a pipe or a file keeps its long lines, for `grep`."""

from __future__ import annotations

import os
import re
import shutil
import textwrap
from typing import TextIO

from .._text import printable

_NARROWEST = 40
# A command or a setting that the user will copy stays on one line, and a count stays with its noun.
_UNBROKEN = re.compile(r'`[^`]*`|"[^"]*"|(?<![^\s(])\d+ (?=[a-z])')
# When there is no terminal, readline sets COLUMNS and LINES to these values. pytest imports readline, so its workers
# and child processes inherit them, although the user did not ask for that width.
_SIZE_OF_NO_TERMINAL = ("80", "24")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# This stands for a space at which a line must not break. A line has no NUL of its own, since `printable` escapes it.
_NO_BREAK_SPACE = "\0"


def width_of(stream: TextIO) -> int | None:
    """Return the width to wrap at: that of the terminal, or COLUMNS if it is set. None means no wrapping."""
    columns, lines = os.environ.get("COLUMNS", ""), os.environ.get("LINES", "")
    is_set_by_user = columns.isdecimal() and (columns, lines) != _SIZE_OF_NO_TERMINAL
    if stream.isatty() or is_set_by_user:
        return max(shutil.get_terminal_size().columns, _NARROWEST)
    return None


def wrapped(line: str, width: int | None) -> str:
    """Break a printable line between words, and indent its later parts. A long path stays whole."""
    plain = _COLOUR.sub("", line)
    if width is None or len(plain) <= width:
        return line
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    protected = _UNBROKEN.sub(lambda match: match[0].replace(" ", _NO_BREAK_SPACE), plain)
    parts = textwrap.wrap(protected, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    parts = [part.replace(_NO_BREAK_SPACE, " ") for part in parts]
    first, *rest = parts or [""]
    # Take the first part from the original line, to keep its colour codes. Only the first word of a line is ever
    # coloured.
    first = line.removesuffix(plain[len(first) :])
    # After wrapping, a new line may start with text such as '::', which a CI runner would take for a command. So each
    # new line is escaped again.
    return "\n".join([first, *map(printable, rest)])
