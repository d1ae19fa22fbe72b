"""Peel off what terminals, CI systems, containers and web pages add to a log.

Lines keep their numbers, except that a log pasted as one line is broken into lines again. The work is done on blocks
of lines by patterns that begin with a literal, which is many times faster than line by line.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from .readers import grammar
from .source import PIECE

_ESCAPE = r"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\a\x1b\n]{0,2048}(?:\a|\x1b\\)|[()][0-9A-B]|[=>78M])"
_DATE_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?"
_STAMP = "|".join(
    [
        rf"{_DATE_TIME}(?: \d\d[OE]\+?)?",  # GitHub Actions, Azure, GitLab, pip --log
        rf"\[{_DATE_TIME}\]",  # Jenkins
        r"\[\d\d:\d\d:\d\d(?:\.\d{1,9})?\]",
        r"\d\d:\d\d:\d\d(?:\.\d{1,9})?",
        r"#\d{1,4} \d{1,6}\.\d{1,3}",  # docker buildx
    ]
)
# `##[group]Run` stays, since it tells the reader of CI lines that a script is about to be echoed.
_MARKER = r"##\[(?:group\](?!Run )|error\]|warning\])|::group::|::error::(?=cibuildwheel|Command )"
_PREFIXES = rf"\n(?=[\d\[#:])(?:(?:{_STAMP})(?: |(?=\n))|{_MARKER}){{1,6}}"


def unwrapped(pieces: Iterable[str]) -> Iterator[str]:
    """The clean text, in blocks of whole lines. Only the last can lack its line break."""
    rest = ""
    whole = True  # whether `rest` is all of the log so far
    for piece in pieces:
        if len(rest) >= PIECE:
            block, rest = _cut(rest)
            whole = False
            yield _clean(block)
        rest += piece
    if whole:
        rest = _one_line_broken(rest)
    elif len(rest) - rest.rfind("\n") > PIECE // 4:
        block, newline, last = rest.rpartition("\n")
        rest = block + newline + _broken(last)
    if rest:
        yield _clean(rest)


def _cut(text: str) -> tuple[str, str]:
    """Whole lines, and the start of the next."""
    block, newline, rest = text.rpartition("\n")
    if len(rest) > PIECE // 4:
        more, last_break, rest = _broken(rest).rpartition("\n")
        block += newline + more
        newline = last_break
        if len(rest) > PIECE // 2:  # nothing in it begins a line, and memory has to stay bounded
            head, space, tail = rest.rpartition(" ")
            cut, rest = (head, tail) if space and len(tail) < PIECE // 4 else (rest, "")
            return f"{block}{newline}{cut}\n", rest
    return block + newline, rest


def _one_line_broken(text: str) -> str:
    """The text, with its lines restored if nearly all of it is one line."""
    if text.count("\n") > 8:
        return text
    return "\n".join(_broken(line) if len(line) > 0.9 * len(text) - 2 else line for line in text.split("\n"))


def _broken(line: str) -> str:
    """Put back the line breaks of lines that were joined by spaces."""
    if "\r" in line.rstrip("\r"):
        return line.rstrip("\r").replace("\r", "\n")
    line = re.sub(_ESCAPE, "", line).lstrip("\ufeff")
    if re.match(_STAMP, line):
        # A line can have several stamps, so break only before those shaped like the first.
        shape = re.sub(r"\d+", r"\\d+", re.escape(line[:40].split(maxsplit=1)[0]))
        broken, breaks = re.subn(rf" (?={shape}\s)", "\n", line)
        if breaks:
            return broken
    return grammar().break_lines(line)


def _clean(block: str) -> str:
    if "\x1b" in block:
        block = re.sub(_ESCAPE, "", block)
    block = "\n" + block.replace("\ufeff", "").replace("\0", "")
    if "\r" in block:
        block = block.replace("\r\n", "\n")
    if "\r" in block:
        block = "\n".join(_last_drawn(line) if "\r" in line else line for line in block.split("\n"))
    if "\b" in block:
        block = re.sub(r"(?:[-\\|/]\x08 ?\x08?)|\x08", "", block)  # pip's spinner
    if " | |" in block:
        block = _out_of_table(block)
    block = _without_line_numbers(block)
    if "\t" in block:  # `gh run view --log` puts the job and the step first
        block = re.sub(rf"\n[^\t\n]{{1,200}}\t[^\t\n]{{1,200}}\t(?={_DATE_TIME})", "\n", block)
    block = re.sub(_PREFIXES, "\n", block)
    if "\n > [" in block:  # docker repeats the end of a failed step, with the seconds alone
        block = re.sub(r"\n(?:\d\.\d{3}|\d\d\.\d\d|\d{3,6}\.\d)(?: |(?=\n))", "\n", block)
    return block[1:]


def _last_drawn(line: str) -> str:
    """What a terminal shows of a line that was redrawn, and any diagnostic that it would have drawn over."""
    *earlier, last = [part for part in line.split("\r") if part.strip()] or [""]
    return "\n".join([*(part for part in earlier if re.search(r"(?i)\b(?:warning|error)\b ?\w*:", part)), last])


def _out_of_table(block: str) -> str:
    """Rows of a table, as a page that shows a file with line numbers is copied."""
    lines = [line.rstrip() for line in block.split("\n")]
    rows = sum(line.startswith("| ") and line.endswith(" | |") for line in lines)
    if rows < 20 and rows * 3 < len(lines):
        return block
    return "\n".join(
        line[2:].removesuffix(" |").removesuffix("|") if line.startswith("| ") and line.endswith(" |") else line
        for line in lines
    )


def _without_line_numbers(block: str) -> str:
    """Numbers that count up at the start of nearly every line."""
    lines = block[:4000].split("\n")[1:-1]
    numbers = [int(match[1]) for line in lines if (match := re.match(r" {0,8}(\d{1,9})[ \t]+\S", line))]
    if sum(after == before + 1 for before, after in pairwise(numbers)) <= max(len(lines) // 2, 2):
        return block
    return re.sub(r"\n {0,8}\d{1,9}(?:[ \t]|(?=\n))", "\n", block)
