"""A log's bytes as text."""

from __future__ import annotations

from bs4.dammit import UnicodeDammit

# After the encoding of a byte order mark, the first of these that fits is taken. Latin-1 fits any bytes, also the five
# that cp1252 leaves undefined, so the library never comes to guess.
_ENCODINGS = ["utf-8", "cp1252", "latin-1"]


def decoded(data: bytes) -> str:
    """UTF-16 without a mark comes out with a NUL beside each ASCII character, and unwrapping drops those."""
    if not data.strip(b"\xef\xbb\xbf\xff\xfe"):  # the library takes an empty result for a failure, and logs it
        return ""
    return UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
