"""Which wheel is meant when none is named. The plugin and the command line agree on it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from .._settings import Settings


class Sources(NamedTuple):
    """The sources to test, the folder that they are relative to, and what named them: nothing, for the default."""

    texts: tuple[str, ...]
    base: Path
    named_by: str = ""


def default_sources(
    environment: Mapping[str, str], settings: Callable[[], Settings], here: Path, project: Path
) -> Sources:
    if text := environment.get("WHEELCHECK_WHEEL", "").strip():
        return Sources((text,), here, "WHEELCHECK_WHEEL")
    if packages := tuple(filter(None, environment.get("TOX_PACKAGE", "").split(os.pathsep))):
        return Sources(packages, here, "TOX_PACKAGE")
    if settings().wheel:
        return Sources(settings().wheel, settings().root, "the `wheel` setting")
    return Sources((str(project),), project)


def in_cibuildwheel(environment: Mapping[str, str]) -> bool:
    """There a build of our own would test another wheel than the one that is released."""
    return environment.get("CIBUILDWHEEL", "0") not in ("", "0")
