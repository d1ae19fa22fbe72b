"""A text file of the dist-info folder, which the specifications require to be plain UTF-8."""

from __future__ import annotations

import codecs


class TextFile:
    """A file's text, decoded leniently, and the faults in its encoding for the rules to report."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.text = data.decode("utf-8-sig", "replace")

    @property
    def has_bom(self) -> bool:
        return self.data.startswith(codecs.BOM_UTF8)

    @property
    def is_utf16(self) -> bool:
        """Whether the file starts as UTF-16 does, which is what PowerShell's `>` writes."""
        return b"\0" in self.data[:4]

    def first_bad_byte(self) -> int | None:
        """Return the offset of the first byte that is not UTF-8, or None if the file is valid."""
        try:
            self.data.decode()
        except UnicodeDecodeError as error:
            return error.start
        return None

    def encoding_fault(self) -> str | None:
        """Return what is wrong with the encoding, as a phrase to put after the file's name, or None for plain UTF-8."""
        if self.is_utf16:
            return "is not UTF-8: it has the NUL bytes of UTF-16"
        if (offset := self.first_bad_byte()) is not None:
            line = self.data.count(b"\n", 0, offset) + 1
            return f"is not UTF-8: line {line} has the byte 0x{self.data[offset]:02x}"
        if self.has_bom:
            return "starts with a byte order mark, which hides its fields from installers"
        return None
