"""Finding settings files that the user may expect to apply to a run, although the run does not read them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from .._errors import WheelcheckError
from .._settings import Settings, load_settings
from .own_project import project_around


def unused_settings_files(
    here: Path, wheels: Iterable[Path], settings: Settings, in_use: Iterable[Path | None]
) -> Iterator[Path]:
    """Yield the unread settings files at or above the working directory, each wheel's folder and the source.

    `settings` are the run's own, and `in_use` has the settings files that were read for its wheels.
    """
    folders = [here, *(wheel.parent for wheel in wheels)]
    if settings.source:
        folders.append(settings.root / settings.source)
    seen = {settings.file, *in_use}
    for folder in dict.fromkeys(folders):
        file = _settings_file_around(folder)
        if file and file not in seen:
            seen.add(file)
            yield file


def _settings_file_around(start: Path) -> Path | None:
    with suppress(WheelcheckError, OSError):  # This run does not use those settings, so a fault in them is no error.
        if folder := project_around(Path(os.path.normpath(start))):
            return load_settings(folder).file
    return None
