"""The libraries of a large wheel, kept in the cache so that the report of a second check need not read the wheel."""

from __future__ import annotations

import json
from contextlib import suppress

from .._analysis.binaries.footprint import Footprint, footprint_of
from .._errors import WheelcheckError
from .._sources import cache
from .._wheel.wheelfile import WheelFile
from .passes import is_the_file_that_was_read, key_of_contents

_FILE = "footprint.json"


def cached_footprint(wheel: WheelFile) -> Footprint:
    """Return the wheel's footprint. A cache that is damaged or cannot be written only costs time."""
    key = ""
    with suppress(OSError, ValueError, TypeError, WheelcheckError):
        key = "" if "pure" in wheel.platforms else key_of_contents(wheel.archive, "footprint")
        if key and (entry := cache.find(key)):
            return Footprint(**json.loads((entry.folder / _FILE).read_bytes()))
    footprint = footprint_of(wheel)
    if key and not wheel.has_shown_damage:
        with suppress(OSError, WheelcheckError), cache.staging() as folder:
            if is_the_file_that_was_read(wheel.archive):
                (folder / _FILE).write_text(json.dumps(footprint._asdict()), encoding="ascii")
                cache.publish(folder, key)
    return footprint
