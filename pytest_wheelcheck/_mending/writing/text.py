"""A file's bytes as text with plain line ends, and that text saved again as the file was."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from ..._errors import WheelcheckError


class CannotEdit(WheelcheckError):
    """The file is written in a way that an edit would spoil."""


def decoded(content: bytes, name: str) -> str:
    """Return the text of a file. Bytes that are not UTF-8 survive in it, and `saved_like` restores them."""
    if b"\0" in content:
        raise CannotEdit(f"{name} is not UTF-8; save it as UTF-8")
    return content.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")


def saved_like(old: bytes, text: str) -> bytes:
    """Encode the new text of a file. Unchanged lines keep their line ends, and new lines get the usual one."""
    old_lines = lines_of(old.decode("utf-8-sig", "surrogateescape"))
    new_lines = lines_of(text)
    ending = "\r\n" if old.count(b"\r\n") * 2 > old.count(b"\n") else "\n"
    saved = [line.replace("\n", ending) for line in new_lines]
    matcher = SequenceMatcher(None, [line.replace("\r\n", "\n") for line in old_lines], new_lines, autojunk=False)
    for old_start, new_start, size in matcher.get_matching_blocks():
        saved[new_start : new_start + size] = old_lines[old_start : old_start + size]
    encoding = "utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8"
    return "".join(saved).encode(encoding, "surrogateescape")


def lines_of(text: str) -> list[str]:
    """Split at line feeds alone, and keep them."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def ended(text: str) -> str:
    """Return the text with a final line end, unless it is empty."""
    return text if not text or text.endswith("\n") else f"{text}\n"


def with_section(text: str, section: str) -> str:
    """Append a section after an empty line."""
    gap = "\n" if text and not text.endswith("\n\n") else ""
    return f"{ended(text)}{gap}{section}"


def with_one_replaced(text: str, old: str, new: str) -> Iterator[str]:
    """Yield the text once for each place in which `old` stands, with `new` in that place alone."""
    for match in re.finditer(re.escape(old), text):
        yield text[: match.start()] + new + text[match.end() :]
