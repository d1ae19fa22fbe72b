"""Where a log comes from, and its bytes."""

from __future__ import annotations

import gzip
import io
import zlib
from pathlib import Path
from typing import IO

from .. import _limits
from .._errors import WheelcheckError, hide_expected
from .._text import human_size, printable

__tracebackhide__ = hide_expected

_CHUNK = 2**20
_GZIP = b"\x1f\x8b"
_ZIP = b"PK\x03\x04"


def file_or_bytes(path: Path) -> Path | bytes:
    """Return the path of a file that can be read, or the contents of a pipe, which cannot be read twice."""
    try:
        with path.open("rb") as file:
            return path.absolute() if path.is_file() else read_limited(file, str(path))
    except (OSError, ValueError) as error:
        raise _unreadable(str(path), error) from None


def log_bytes(content: Path | bytes, name: str) -> bytes:
    """Return all of a log's bytes, decompressed if the log is gzipped."""
    try:
        with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file:
            data = read_limited(file, name)
        if data.startswith(_GZIP):
            data = read_limited(gzip.GzipFile(fileobj=io.BytesIO(data)), name)
    except (OSError, EOFError, zlib.error) as error:
        raise _unreadable(name, error) from None
    if data.startswith(_ZIP):
        raise _unreadable(name, "it is a zip archive; give the text file that the build's output was saved to")
    return data


def read_limited(stream: IO[bytes] | gzip.GzipFile, name: str) -> bytes:
    """Read the rest of a stream. Raise WheelcheckError as soon as it passes the limit on a log's size."""
    data = io.BytesIO()
    # The stream is read in chunks, because Windows would commit memory for the full size of one huge read.
    while chunk := stream.read(_CHUNK):
        data.write(chunk)
        if data.tell() > _limits.LOG_SIZE:
            limit = human_size(_limits.LOG_SIZE)
            raise _unreadable(name, f"it is over the limit of {limit}; save each build's output to a file of its own")
    return data.getvalue()


def _unreadable(name: str, reason: Exception | str) -> WheelcheckError:
    explanation = getattr(reason, "strerror", None) or reason
    return WheelcheckError(printable(f"cannot read the log {name}: {explanation}"))
