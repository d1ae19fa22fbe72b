"""A log's bytes as text."""

from __future__ import annotations

import charset_normalizer

# With ASCII among them, the library stops at valid UTF-8 that looks like text. Latin-1 takes any bytes, also the five
# that cp1252 leaves undefined.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]


def decoded(data: bytes) -> str:
    """The library's defaults suit prose. With them, colour codes and compiler flags make it misread or refuse a log."""
    matches = charset_normalizer.from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        threshold=100,  # no text is too untidy, so there is always a match
        language_threshold=2,  # and none is in a human language
        preemptive_behaviour=False,  # a `coding:` line in a log is quoted from some other file
        chunk_size=10,  # many short samples, so that no one odd line decides
        steps=min(len(data) // 16 + 1, 200),
    )
    return str(matches.best())
