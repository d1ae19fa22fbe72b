"""Build logs that are saved with their wheels, and how `wheelcheck build` ties a log to one wheel.

Two builds of a version give wheels of the same name. So the last line of a log that we save has the wheel's hash.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from .._disk import file_hash

# The folder is hidden, so that `twine upload dist/*` does not try to upload it.
LOG_FOLDER = ".wheelcheck-logs"
_LONGEST_HASH_LINE = 512


def log_name(wheel: Path) -> str:
    return f"{wheel.name}.log"


def hash_line(wheel: Path) -> bytes:
    """Return the line to add to the end of the wheel's log."""
    return os.fsencode(f"\nwheelcheck: {wheel.name} has sha256 {file_hash(wheel)}\n")


def find_log(wheel: Path) -> Path | None:
    """Return the wheel's build log, or None if it has none.

    The log is NAME.whl.log in LOG_FOLDER, where `wheelcheck build` saves it, or else beside the wheel. A log that
    records the hash of a different build of the wheel is skipped.
    """
    for folder in (wheel.parent / LOG_FOLDER, wheel.parent):
        log = folder / log_name(wheel)
        if os.access(log, os.R_OK) and log.is_file() and not is_of_another_build(log, wheel):
            return log
    return None


def is_of_another_build(log: Path, wheel: Path) -> bool:
    """Return whether the log ends with the hash of another wheel of the same name."""
    recorded = _recorded_hash(log, wheel)
    return recorded is not None and recorded != file_hash(wheel)


def _recorded_hash(log: Path, wheel: Path) -> str | None:
    """Return the wheel's sha256 from the last line of the log, or None if the log does not end with such a line."""
    if not log.is_file():
        return None  # The log may be a pipe, which can be read only once.
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _LONGEST_HASH_LINE))
        end = file.read()
    match = re.search(rb"wheelcheck: (\S+) has sha256 ([0-9a-f]{64})\s*\Z", end)
    if match and match[1] == os.fsencode(wheel.name):
        return match[2].decode()
    return None
