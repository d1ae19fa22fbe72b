"""A text file of the dist-info folder, which the specifications require to be plain UTF-8."""

from __future__ import annotations

import codecs


class TextFile:
    """The text, read in spite of faults in its encoding, and those faults for the rules to report."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.text = data.decode("utf-8-sig", "replace")

    @property
    def has_bom(self) -> bool:
        return self.data.startswith(codecs.BOM_UTF8)

    @property
    def is_utf16(self) -> bool:
        """Whether it starts as UTF-16 does, which is what PowerShell's `>` writes."""
        return b"\0" in self.data[:4]

    def first_bad_byte(self) -> int | None:
        """The offset of the first byte that is not UTF-8; None if there is none."""
        try:
            self.data.decode()
        except UnicodeDecodeError as error:
            return error.start
        return None
