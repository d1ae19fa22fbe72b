"""From a log's bytes to pieces of text, without holding the whole."""

from __future__ import annotations

import codecs
import io
from collections.abc import Iterator
from pathlib import Path

from .._errors import WheelcheckError, hide_expected
from .._text import printable

__tracebackhide__ = hide_expected

Source = Path | bytes | str
"""A file, the bytes of a stream that can be read only once, or text."""

PIECE = 2**18

# Bytes that are not UTF-8 come from a legacy code page. A log can mix both, since each tool writes its own way.
_LEGACY = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


def source_at(path: Path) -> Source:
    """Check that the file can be read. A pipe is read at once, since it cannot be read again."""
    try:
        with path.open("rb") as file:
            return path.absolute() if path.is_file() else file.read()
    except (OSError, ValueError) as error:
        raise _unreadable(path, error) from None


def pieces(source: Source) -> Iterator[str]:
    """The text, cut anywhere."""
    if isinstance(source, str):
        for start in range(0, len(source), PIECE):
            yield source[start : start + PIECE]
        return
    import zlib

    try:
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
            yield from _decoded(_inflated(file))
    except (OSError, EOFError, zlib.error) as error:
        raise _unreadable(source if isinstance(source, Path) else "from the pipe", error) from None


def _inflated(file: io.BufferedIOBase) -> io.BufferedIOBase:
    magic = file.read(4)
    file.seek(0)
    if magic == b"PK\x03\x04":
        raise OSError("it is a zip archive; give the text file that the build's output was saved to")
    if magic.startswith(b"\x1f\x8b"):
        import gzip

        return gzip.GzipFile(fileobj=file)
    return file


def _decoded(file: io.BufferedIOBase) -> Iterator[str]:
    data = file.read(PIECE)
    encoding = _encoding(data)
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape" if encoding == "utf-8" else "replace")
    while True:
        text = decoder.decode(data, final=not data)
        try:
            text.encode()
        except UnicodeEncodeError:
            text = text.translate(_LEGACY)
        yield text
        if not data:
            return
        data = file.read(PIECE)


def _encoding(head: bytes) -> str:
    """UTF-16 shows by its byte order mark or, as logs are mostly ASCII, by a zero in every other byte."""
    even, odd = head[0:400:2].count(0), head[1:400:2].count(0)
    most = min(len(head), 400) // 4
    if head.startswith(codecs.BOM_UTF16_LE) or odd > most >= even:
        return "utf-16-le"
    if head.startswith(codecs.BOM_UTF16_BE) or even > most >= odd:
        return "utf-16-be"
    return "utf-8"


def _unreadable(name: object, error: Exception) -> WheelcheckError:
    return WheelcheckError(printable(f"cannot read the log {name}: {getattr(error, 'strerror', None) or error}"))
