"""Peel off what terminals, CI systems, containers and web pages add to a log.

Lines keep their numbers, except that a log pasted as one line is broken into lines again.
"""

from __future__ import annotations

import math
import re

from .prefixes import without_learned_prefixes
from .readers import grammar

_LONGEST_REAL_LINE = 2**16
_NO_BREAK_SPACES = "\xa0\u2007\u202f"  # as a web page has them
_TERMINAL_ESCAPE = r"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\a\x1b\n]{0,2048}(?:\a|\x1b\\)|[()][0-9A-B]|[=>78M])"
_DATE_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?"
_TIMESTAMP = "|".join(
    [
        rf"{_DATE_TIME}(?: \d\d[OE]\+?)?",  # GitHub Actions, Azure, GitLab, pip --log
        rf"\[{_DATE_TIME}\]",  # Jenkins
        r"\[\d\d:\d\d:\d\d(?:\.\d{1,9})?\]",
        r"\d\d:\d\d:\d\d(?:\.\d{1,9})?",
        r"#\d{1,4} \d{1,6}\.\d{1,3}",  # docker buildx
    ]
)
# These markers of GitHub Actions are removed. The lookaheads keep a marker where a reader needs it, and the comments
# say what the marker shows in that case.
_MARKER = "|".join(
    [
        r"##\[group\](?!Run )|::group::",  # that a script is about to be echoed
        r"##\[error\](?!cibuildwheel: )",  # the severity of cibuildwheel's message
        r"##\[warning\](?!cibuildwheel: )(?=.{0,500}(?i:warning))",  # that the line is a warning
    ]
)
_PREFIXES = rf"\n(?=[\d\[#:])(?:(?:{_TIMESTAMP})(?: |(?=\n))|{_MARKER}){{1,6}}"


def unwrapped(text: str) -> str:
    """Return the text as the build printed it."""
    text = text.replace("\0", "")
    for space in _NO_BREAK_SPACES:
        text = text.replace(space, " ")
    return _clean(_with_line_breaks(text))


def _with_line_breaks(text: str) -> str:
    """Break up each line that is many lines pasted as one."""
    longest = _LONGEST_REAL_LINE
    if text.count("\n") <= 8:  # With so few lines, a long one is probably many lines that were joined.
        longest = min(math.floor(0.9 * len(text) - 2), 2000)
    if not _has_line_over(longest, text):
        return text
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if len(line) > longest:
            lines[index] = _break_into_lines(line)
    return "\n".join(lines)


def _has_line_over(length: int, text: str) -> bool:
    """Return whether any line is longer than `length`. For speed, each step skips up to `length` characters."""
    start = 0
    while len(text) - start > length:
        line_break = text.rfind("\n", start, start + length + 1)
        if line_break < 0:
            return True
        start = line_break + 1
    return False


def _break_into_lines(line: str) -> str:
    """Put back the line breaks of lines that were joined by spaces."""
    if "\r" in line.rstrip("\r"):
        return line.replace("\r", "\n")
    line = re.sub(_TERMINAL_ESCAPE, "", line).lstrip("\ufeff")
    if stamp := re.search(rf"(?<!\S)(?:{_TIMESTAMP}) ", line[:2000]):
        # Each original line may have had several timestamps, so break only before those in the first one's format.
        stamp_pattern = re.sub(r"\d+", r"\\d+", re.escape(stamp[0].partition(" ")[0]))
        broken, break_count = re.subn(rf" (?={stamp_pattern}\s)", "\n", line)
        if break_count > len(line) // 1000 and (break_count > 4 or not stamp.start()):
            return broken
    return grammar().break_lines(line)


def _clean(text: str) -> str:
    """Remove colour codes, redrawn progress lines, and prefixes such as timestamps.

    A line break is prepended during the work, because the patterns use one to find the start of a line.
    """
    if "\x1b" in text:
        text = re.sub(_TERMINAL_ESCAPE, "", text)
    text = "\n" + text.replace("\ufeff", "")
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if "\r" in text:
        lines = text.split("\n")
        for index, line in enumerate(lines):
            if "\r" in line:
                lines[index] = _last_drawn(line)
        text = "\n".join(lines)
    if "\b" in text:
        text = re.sub(r"(?:[-\\|/]\x08 ?\x08?)|\x08", "", text)  # pip's spinner
    text = _without_table_bars(text)
    text = _without_line_numbers(text)
    if "\t" in text:  # `gh run view --log` puts the job and the step first
        text = re.sub(rf"\n[^\t\n]{{1,200}}\t[^\t\n]{{1,200}}\t(?={_DATE_TIME})", "\n", text)
    text = re.sub(_PREFIXES, "\n", text)
    # docker repeats the last lines of a failed step, with a prefix such as "12.34 " in place of "#8 12.34 ".
    if "\n > [" in text:
        text = re.sub(r"\n(?:\d\.\d{3}|\d\d\.\d\d|\d{3,6}\.\d)(?: |(?=\n))", "\n", text)
    return without_learned_prefixes(text)[1:]


def _last_drawn(line: str) -> str:
    """Return the final text of a line that was overwritten by means of carriage returns, as a progress bar is.

    Any warning or error that was overwritten is kept, on a line of its own before that text.
    """
    versions = [part for part in line.split("\r") if part.strip()]
    if not versions:
        return ""
    diagnostics = [part for part in versions[:-1] if re.search(r"(?i)\b(?:warning|error)\b ?\w*:", part)]
    return "\n".join([*diagnostics, versions[-1]])


def _without_table_bars(text: str) -> str:
    """Remove the bars of a log that was copied from a web page as a table: `| 12 | text |` or `| text | |`."""
    row_count = text.count("\n| ")
    if row_count < 3 or not (" |\n" in text or " | \n" in text):
        return text
    padded_row_count = len(re.findall(r"\n\| .*[^|\s] +\| \| *(?=\n)", text))
    line_count = text.count("\n") - text.count("\n\n")
    if padded_row_count >= 20 or padded_row_count * 12 >= line_count:
        # So many rows of the form `| text | |` prove that the log is in a table. Any line outside the table is then
        # text of the web page, and is blanked.
        text = re.sub(r"\n(?!\| ).+", "\n", text)
    elif row_count * 3 < line_count:
        return text
    return "\n".join(map(_text_of_table_row, text.split("\n")))


def _text_of_table_row(line: str) -> str:
    """Return the log line in a table row: 'text' for `| 12 | text |`. Any other line is returned unchanged."""
    row = line.rstrip()
    if not (row.startswith("| ") and row.endswith(" |")):
        return line
    cells = row[2:-1].rstrip()
    if row.endswith(" | |"):  # the last cell is empty
        return cells[:-1].rstrip()
    return re.sub(r"^ *(?:\d+ +)?\|(?: |$)", "", cells)


def _without_line_numbers(text: str) -> str:
    """Remove line numbers, which stand at the start of each line or on lines of their own between the others."""
    lines = text[:4000].split("\n")[1:-1]
    numbers = [re.match(r" {0,8}(\d{1,9})(?:[ \t]|$)", line) for line in lines]

    def count_consecutive(apart: int) -> int:
        """Count the numbered lines whose number is one more than that of the line `apart` lines before."""
        consecutive = 0
        for earlier, later in zip(numbers, numbers[apart:], strict=False):
            if earlier and later and int(later[1]) == int(earlier[1]) + 1:
                consecutive += 1
        return consecutive

    bare_numbers = sum(line.strip().isdigit() for line in lines)
    if count_consecutive(2) > max(len(lines) // 4, 1) and bare_numbers * 3 > len(lines):
        return re.sub(r"\n\d{1,9} ?(?=\n)", "", text)
    numbers_with_text = sum(map(bool, numbers)) - bare_numbers
    if count_consecutive(1) > max(len(lines) // 2, 1) and numbers_with_text * 4 > len(lines):
        return re.sub(r"\n {0,8}\d{1,9}(?:[ \t]|(?=\n))", "\n", text)
    return text
