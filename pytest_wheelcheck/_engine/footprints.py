"""Caching the summary of a large wheel's binaries, so that a second check can report it without reading them."""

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
    """Return the summary of the libraries that the wheel ships and needs, from the cache if possible.

    If the cache is damaged or cannot be written, the summary is computed from the wheel, and no error is raised.
    """
    key = ""
    with suppress(OSError, ValueError, TypeError, WheelcheckError):
        if "pure" not in wheel.platforms:
            key = key_of_contents(wheel.archive, "footprint")
        entry = cache.find(key) if key else None
        if entry:
            return Footprint(**json.loads((entry.folder / _FILE).read_bytes()))
    footprint = footprint_of(wheel)
    if key and not wheel.has_shown_damage:
        with suppress(OSError, WheelcheckError), cache.staging() as folder:
            if is_the_file_that_was_read(wheel.archive):
                (folder / _FILE).write_text(json.dumps(footprint._asdict()), encoding="ascii")
                cache.publish(folder, key)
    return footprint
