"""Peel off what terminals, CI systems, containers and web pages add to a log.

Lines keep their numbers, except that a log pasted as one line is broken into lines again. The work is done on blocks
of lines by patterns that begin with a literal, which is many times faster than line by line.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from .readers import grammar
from .source import PIECE

_PASTED = PIECE // 4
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
# Two stay, since they alone say that a script is about to be echoed, and how grave cibuildwheel's message is.
_MARKER = r"##\[(?:group\](?!Run )|(?:error|warning)\](?!cibuildwheel: ))|::group::"
_PREFIXES = rf"\n(?=[\d\[#:])(?:(?:{_STAMP})(?: |(?=\n))|{_MARKER}){{1,6}}"


def unwrapped(pieces: Iterable[str]) -> Iterator[str]:
    """The clean text, in blocks of whole lines. Only the last can lack its line break."""
    return map(_clean, filter(None, _blocks(pieces)))


def _blocks(pieces: Iterable[str]) -> Iterator[str]:
    rest = ""
    is_whole = True  # `rest` is all of the log
    is_pasted = False  # `rest` begins in the middle of a line too long to be a real one
    for piece in pieces:
        if len(rest) >= PIECE:
            is_whole = False
            block, newline, rest = rest.rpartition("\n")
            if newline:
                yield _broken_first(block + newline) if is_pasted else block + newline
            is_pasted = len(rest) > _PASTED
            if is_pasted:
                block, rest = _cut(_broken(rest))
                yield block
        rest += piece
    if is_whole and rest.count("\n") <= 8:
        longest = min(0.9 * len(rest) - 2, 2000)
        yield "\n".join(_broken(line) if len(line) > longest else line for line in rest.split("\n"))
    else:
        yield "\n".join(
            _broken(line) if len(line) > _PASTED else line
            for line in (_broken_first(rest) if is_pasted else rest).split("\n")
        )


def _cut(text: str) -> tuple[str, str]:
    """Whole lines, and the start of the next. Memory stays bounded even if nothing in the text begins a line."""
    cut = next((at for mark in "\n " if (at := text.rfind(mark, -_PASTED)) >= 0), None)
    return (f"{text}\n", "") if cut is None else (f"{text[:cut]}\n", text[cut + 1 :])


def _broken_first(text: str) -> str:
    first, newline, others = text.partition("\n")
    return _broken(first) + newline + others


def _broken(line: str) -> str:
    """Put back the line breaks of lines that were joined by spaces."""
    if "\r" in line.rstrip("\r"):
        return line.replace("\r", "\n")
    line = re.sub(_ESCAPE, "", line).lstrip("\ufeff")
    if stamp := re.search(rf"(?<!\S)(?:{_STAMP}) ", line[:2000]):
        # A line can have several stamps, so break only before those shaped like the first.
        shape = re.sub(r"\d+", r"\\d+", re.escape(stamp[0].partition(" ")[0]))
        broken, breaks = re.subn(rf" (?={shape}\s)", "\n", line)
        if breaks > len(line) // 1000 and (breaks > 4 or not stamp.start()):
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
    if " |\n" in block or " | \n" in block:
        block = _out_of_table(block)
    block = _without_line_numbers(block)
    if "\t" in block:  # `gh run view --log` puts the job and the step first
        block = re.sub(rf"\n[^\t\n]{{1,200}}\t[^\t\n]{{1,200}}\t(?={_DATE_TIME})", "\n", block)
    block = re.sub(_PREFIXES, "\n", block)
    if "NativeCommandError" in block:  # PowerShell puts the program's name before its first line on stderr
        block = re.sub(r"\n(?:py|python|pip|uv|tox|cibuildwheel)(?:\.exe)? : ", "\n", block)
    if "\n > [" in block:  # docker repeats the end of a failed step, with the seconds alone
        block = re.sub(r"\n(?:\d\.\d{3}|\d\d\.\d\d|\d{3,6}\.\d)(?: |(?=\n))", "\n", block)
    return block[1:]


def _last_drawn(line: str) -> str:
    """What a terminal shows of a line that was redrawn, and any diagnostic that it would have drawn over."""
    *earlier, last = [part for part in line.split("\r") if part.strip()] or [""]
    return "\n".join([*(part for part in earlier if re.search(r"(?i)\b(?:warning|error)\b ?\w*:", part)), last])


def _out_of_table(block: str) -> str:
    """Rows of a table, as a page that shows a file is copied. A cell on either side is empty or has the line number."""
    rows = block.count("\n| ")
    if rows < 3:
        return block
    padded = len(re.findall(r"\n\| .*[^|\s] +\| \| *(?=\n)", block))
    lines = block.count("\n") - block.count("\n\n")
    if padded >= 20 or padded * 12 >= lines:  # no build prints these, so what is outside the table is the page's
        block = re.sub(r"\n(?!\| ).+", "\n", block)
    elif rows * 3 < lines:
        return block
    return "\n".join(map(_cell, block.split("\n")))


def _cell(line: str) -> str:
    row = line.rstrip()
    if not (row.startswith("| ") and row.endswith(" |")):
        return line
    text = row[2:-1].rstrip()
    return text[:-1].rstrip() if row.endswith(" | |") else re.sub(r"^ *(?:\d+ +)?\|(?: |$)", "", text)


def _without_line_numbers(block: str) -> str:
    """Numbers that count up, at the start of each line or on lines of their own between the others."""
    lines = block[:4000].split("\n")[1:-1]
    numbers = [re.match(r" {0,8}(\d{1,9})(?:[ \t]|$)", line) for line in lines]

    def count_up(apart: int) -> int:
        pairs = zip(numbers, numbers[apart:], strict=False)
        return sum(bool(one and other and int(other[1]) == int(one[1]) + 1) for one, other in pairs)

    bare = sum(line.strip().isdigit() for line in lines)
    if count_up(2) > max(len(lines) // 4, 1) and bare * 3 > len(lines):
        return re.sub(r"\n\d{1,9} ?(?=\n)", "", block)
    with_text = sum(map(bool, numbers)) - bare
    if count_up(1) > max(len(lines) // 2, 1) and with_text * 4 > len(lines):
        return re.sub(r"\n {0,8}\d{1,9}(?:[ \t]|(?=\n))", "\n", block)
    return block
