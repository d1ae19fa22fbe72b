"""A log's bytes as text."""

from __future__ import annotations

import codecs

import webencodings

_STRAY_BYTES_AS_CP1252 = "wheelcheck-cp1252"


def _read_as_cp1252(error: UnicodeError) -> tuple[str, int]:
    """Decode bytes that are not UTF-8. Many programs write to one log, and those on Windows often use cp1252."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES_AS_CP1252, _read_as_cp1252)


def decoded(data: bytes) -> str:
    """Decode by the byte order mark, or else as UTF-8.

    UTF-16 without a mark comes out with a NUL beside each ASCII character, and unwrapping drops those.
    """
    text, _ = webencodings.decode(data, "utf-8", errors=_STRAY_BYTES_AS_CP1252)
    return text
