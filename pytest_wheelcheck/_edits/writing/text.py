"""Decoding a file into text with LF line ends, and encoding edited text in the way that the file was saved."""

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
    """Encode the new text of a file. Unchanged lines keep their line ends, and new lines get the most common one."""
    old_lines = lines_of(old.decode("utf-8-sig", "surrogateescape"))
    new_lines = lines_of(text)
    ending = "\r\n" if old.count(b"\r\n") * 2 > old.count(b"\n") else "\n"
    saved = [line.replace("\n", ending) for line in new_lines]
    normalised_old_lines = [line.replace("\r\n", "\n") for line in old_lines]
    matcher = SequenceMatcher(None, normalised_old_lines, new_lines, autojunk=False)
    for old_start, new_start, size in matcher.get_matching_blocks():
        saved[new_start : new_start + size] = old_lines[old_start : old_start + size]
    encoding = "utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8"
    return "".join(saved).encode(encoding, "surrogateescape")


def lines_of(text: str) -> list[str]:
    """Split the text into lines that keep their ends. Unlike in `str.splitlines`, only a line feed ends a line."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def with_final_newline(text: str) -> str:
    """Return the text with a final line end, unless it is empty."""
    return text if not text or text.endswith("\n") else f"{text}\n"


def with_section(text: str, section: str) -> str:
    """Append a section after an empty line."""
    gap = "\n" if text and not text.endswith("\n\n") else ""
    return f"{with_final_newline(text)}{gap}{section}"


def with_item_replaced(items: list[str], old: str, new: str) -> list[str]:
    """Return a copy of the list that has `new` wherever it had `old`."""
    replaced = list(items)
    for index, item in enumerate(items):
        if item == old:
            replaced[index] = new
    return replaced


def with_one_replaced(text: str, old: str, new: str) -> Iterator[str]:
    """Yield a version of the text for each occurrence of `old`, with only that occurrence replaced by `new`."""
    for match in re.finditer(re.escape(old), text):
        yield text[: match.start()] + new + text[match.end() :]
