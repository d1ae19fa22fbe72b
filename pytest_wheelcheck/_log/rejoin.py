"""Rejoining the lines that uv and PowerShell have wrapped at the width of a terminal.

A *row* is a line of the log as it is stored, and may be only a part of the line that the program printed. The rejoined
line replaces its first row. Its other rows are left empty, so that every line keeps its number.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from .lines import LONGEST, Rows, indent
from .readers import grammar
from .readers.unclaimed import has_severity

_NARROWEST_FOR_UV = 60  # if a report's longest row is shorter than this, nothing in it was wrapped
_WIDEST_TERMINAL = 320
_DEFAULT_UV_WIDTH = 78  # when there is no terminal
_DEFAULT_POWERSHELL_WIDTH = 119

# People often shorten paths before they publish a log, so a row that was wrapped can be shorter than the terminal. It
# still counts as full at this fraction of the width for uv, or within this many characters of it for PowerShell.
_NEARLY_FULL = 0.85
_SLACK = 8

_UV_HEADINGS = ("[stdout]", "[stderr]")
_LINE_NUMBER = r"(?::\d+|\(\d+(?:,\d+)?\)):"  # ":3:" or "(3,5):"
# A diagnostic that ends before its message: "ld:", "a.c:3:5:", "a.c:3: warning".
_START_OF_DIAGNOSTIC = rf"\S+:|(?:[A-Za-z]:)?[^:]+(?::\d+)?{_LINE_NUMBER}(?: fatal)?(?: warning| error)?"
# This starts FullyQualifiedErrorId, the last field of a PowerShell error record. A narrow terminal wraps even the
# field's name, so only its start is searched for.
_LAST_FIELD = "+ FullyQualif"
_LONGEST_RECORD = 7000  # characters
_RECORD_HEAD = r"(?:\S|[A-Za-z]:\\.*\.exe)\S* :(?: |$)"  # "python : "
# Examples: "+ python -m build", "At line:1 char:1". The last alternative matches translations of the second example.
_RECORD_POSITION = r"\+ |At (?:line|[A-Za-z]):|.*:\d+ \S+ ?: ?\d+ *$"


def rejoined(text: str) -> Rows:
    """Split the text into rows, and make each wrapped line whole."""
    rejoiner = _Rejoiner(text.split("\n"))
    if "[std" in text:  # One search finds both "[stdout]" and "[stderr]".
        rejoiner.rejoin_uv()
    if _LAST_FIELD in text:
        rejoiner.rejoin_powershell()
    return Rows(rejoiner.rows, rejoiner.emptied)


class _Rejoiner:
    def __init__(self, rows: list[str]) -> None:
        self.rows = rows
        self.emptied: set[int] = set()

    def _join(self, span: range, continued: Callable[[str, str, str], str | None]) -> None:
        """Join rows within a span.

        `continued` takes the line so far, its last row and the next row. It returns the joined line, or None if the
        next row begins a new line.
        """
        first, last_row = span.start, ""
        for index in span:
            if index in self.emptied:
                continue
            row = self.rows[index]
            has_room = len(self.rows[first]) < 4 * LONGEST
            whole = None
            if last_row and row.strip() and has_room:
                whole = continued(self.rows[first], last_row, row)
            if whole:
                self.rows[first] = whole
                self._empty(range(index, index + 1))
            else:
                first = index
            last_row = row

    def _empty(self, span: range) -> None:
        self.rows[span.start : span.stop] = [""] * len(span)
        self.emptied.update(span)

    def rejoin_uv(self) -> None:
        """Rejoin the backend's output in uv's reports. uv wraps it at spaces, and indents each row to one margin."""
        end = 0
        for start, heading in enumerate(self.rows):
            if start < end or not heading.startswith(" ") or heading.strip() not in _UV_HEADINGS:
                continue
            margin, end = indent(heading), start
            while end < len(self.rows) and not self._is_past_report(end, margin):
                end += 1
            # A row of one word can be longer than the terminal's width, so only rows of several words count.
            lengths = [len(row.rstrip()) for row in self.rows[start:end] if " " in row.strip()]
            width = max(lengths, default=0)
            if _NARROWEST_FOR_UV <= width <= _WIDEST_TERMINAL:
                self._join(range(start, end), _UvReport(margin, width).continued)

    def _is_past_report(self, index: int, margin: int) -> bool:
        """Return whether uv's indented report ends at this row: this row and the next are both indented less.

        A single such row, such as `[...]`, only marks where someone has shortened the report.
        """
        return all(row[:margin].strip() for row in self.rows[index : index + 2])

    def rejoin_powershell(self) -> None:
        """Undo what PowerShell 5 does to a program's stderr.

        It turns the first line into a multi-line error record, and wraps every line at the console's width.
        """
        ends = [index for index, row in enumerate(self.rows) if row.lstrip().startswith(_LAST_FIELD)]
        for end, next_end in zip(ends, [*ends[1:], len(self.rows)], strict=False):
            if width := self._unwrap_record(end):
                self._join(range(end, next_end), _Console(width).continued)

    def _unwrap_record(self, last_field: int) -> int | None:
        """Reduce an error record to the program's own line, and return the console's width.

        Return None if the record is not about a program's output. A record looks like this:

            python : warning: the program's line
            At line:1 char:1
            + python -m build
            + ~~~~~~~~~~~~~~~
                + CategoryInfo          : NotSpecified: (...)
                + FullyQualifiedErrorId : NativeCommandError
        """
        end = self._end_of_record(last_field)
        if end is None:
            return None
        above = range(last_field - 1, max(last_field - 60, -1), -1)
        first_field = last_field
        for index in above:
            if "+ CategoryInfo" in self.rows[index]:
                first_field = index
                break
        # If the CategoryInfo field takes several rows, its first row is padded to the console's width.
        width = len(self.rows[first_field]) if first_field < last_field - 1 else _DEFAULT_POWERSHELL_WIDTH
        before_fields = range(first_field - 1, max(first_field - _LONGEST_RECORD // width, -1), -1)
        head = self._first_match(_RECORD_HEAD, before_fields)
        if head is None:
            return width
        position = self._first_match(_RECORD_POSITION, range(head + 1, end)) or first_field
        # If the fields were wrapped twice, their rows are narrower than the console. The rows of "~" that underline the
        # command then give the real width.
        underlines = [row for row in self.rows[position:first_field] if row.endswith("~")]
        width = max([width, *map(len, underlines)])
        line = "".join(self.rows[head:position])
        self.rows[head] = re.sub(_RECORD_HEAD, "", line, count=1)
        self._empty(range(head + 1, end))
        return width

    def _end_of_record(self, last_field: int) -> int | None:
        """Return the index of the row after a PowerShell error record, or None if it is not a NativeCommandError.

        `last_field` is the index of the row FullyQualifiedErrorId, whose value may be wrapped over several rows.
        """
        for end in range(last_field + 1, last_field + 5):
            field = "".join(self.rows[last_field:end]).replace(" ", "")
            if "NativeCommandError" in field:
                return end
        return None

    def _first_match(self, pattern: str, indexes: range) -> int | None:
        """Return the first of these indexes whose row begins with the pattern, or None."""
        for index in indexes:
            if re.match(pattern, self.rows[index]):
                return index
        return None


class _UvReport:
    """Decides which rows of uv's report continue the row before them."""

    def __init__(self, margin: int, width: int) -> None:
        self._margin = margin
        self._full_length = max(width * _NEARLY_FULL, min(width, _DEFAULT_UV_WIDTH))

    def continued(self, line: str, last_row: str, row: str) -> str | None:
        """Return the line with `row` joined to it, or None if `row` begins a new line."""
        last_row, text = last_row.rstrip(), row.strip()
        word = text.partition(" ")[0]
        word_would_have_fitted = len(last_row) + 1 + len(word) <= self._full_length
        if indent(row) != self._margin or not last_row or word_would_have_fitted:
            return None
        whole = f"{line.rstrip()} {text}"
        # A word such as `a.c:3:` or `/usr/bin/ld:` starts a new line, unless the previous row stops in mid-sentence.
        if re.search(rf"{_LINE_NUMBER}$|[/\\].*:$", word):
            return whole if last_row.endswith((" at", " in", " from", " warning:", " error:")) else None
        # uv can wrap between `a.py:3:` and `warning:`, and the second row then looks like another diagnostic.
        if re.fullmatch(_START_OF_DIAGNOSTIC, line.strip()):
            return whole
        if grammar().opens_line(text) or has_severity(text) or last_row.strip() in _UV_HEADINGS:
            return None
        return whole


class _Console:
    """Decides which rows of PowerShell's output continue the row before them."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._slack = min(_SLACK, width // 8)  # in a narrow console, most rows are a few characters short of full

    def continued(self, line: str, last_row: str, row: str) -> str | None:
        """Return the line with `row` joined to it, or None if `row` begins a new line.

        PowerShell leaves the space at a row's end when it wraps between words. It cuts only a word that is longer
        than a row.
        """
        # A leading space is normally a new line's indentation. But a single space after a full row is the space between
        # two words, which did not fit on that row.
        if row.startswith(" "):
            return line + row if len(last_row) == self._width and indent(row) == 1 else None
        word = row.partition(" ")[0]
        if last_row.endswith(" "):
            is_full = len(last_row) + len(word) > self._width - self._slack and not last_row.isspace()
            is_padded = last_row.endswith("  ") and grammar().opens_line(row)
            return line + row if is_full and not is_padded else None
        if len(line.rpartition(" ")[2]) + len(word) <= self._width - self._slack:
            return None
        is_nearly_full = abs(len(last_row) - self._width) <= self._slack and not grammar().opens_line(row)
        return line + row if len(last_row) == self._width or is_nearly_full else None
