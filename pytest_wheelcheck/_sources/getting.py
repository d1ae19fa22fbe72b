"""Getting the wheel: from a file, a build, an index or the environment.

`wheelcheck check x.whl` comes through here, so whatever builds or fetches is imported only when it is needed.
"""

from __future__ import annotations

import os
from pathlib import Path

from .._api.wheel import StrPath, Wheel
from .._errors import WheelcheckError, hide_expected
from .._settings import Settings
from .._text import printable
from .._wheel.tags import WheelName
from . import forms
from .origin import Progress
from .planned import Planned, plan_build, plan_fetch, plan_form, plan_previous

__all__ = ["Planned", "build_wheel", "fetch_for", "fetch_previous", "fetch_wheel", "plan", "plan_one_build"]
__tracebackhide__ = hide_expected


def plan(source: str, settings: Settings, base: Path) -> list[Planned]:
    """One Planned for each wheel that a SOURCE gives. Nothing is built or downloaded. Paths are relative to `base`."""
    return [plan_form(form, settings) for form in forms.parse(source, base)]


def build_wheel(
    source: StrPath, settings: Settings, *, rebuild: bool = False, progress: Progress | None = None, **arguments: object
) -> Wheel:
    """Build a project folder, an sdist, or a requirement's published sdist."""
    return plan_one_build(source, settings, **arguments).get(rebuild=rebuild, progress=progress)


def plan_one_build(source: StrPath, settings: Settings, **arguments: object) -> Planned:
    """Arguments other than None replace the build settings."""
    found = forms.parse(source, Path.cwd())
    if len(found) > 1 or not found[0].can_build:
        raise WheelcheckError(
            f"cannot build {forms.shown(source)}: give one project folder, sdist, or requirement with a version"
        )
    python = arguments.get("python")
    if isinstance(python, (str, os.PathLike)) and Path(python).parent.parts:
        arguments["python"] = Path(python).absolute()  # only a setting is relative to the settings file
    return plan_build(found[0], settings, arguments)


def fetch_wheel(
    requirement_or_url: str,
    settings: Settings,
    *,
    platform: str | None = None,
    python: str | None = None,
    index_url: str | None = None,
    sha256: str | None = None,
) -> Wheel:
    """Download a published wheel for a platform and a Python, by default those of this process."""
    from . import fit

    form = forms.parse_remote(requirement_or_url, sha256)
    return plan_fetch(form, settings, fit.Installable(platform, python), index_url).get()


def fetch_previous(wheel: Wheel) -> Wheel | None:
    """The newest published release below the wheel's version, for its platform. None if it is the first release."""
    from . import fetch

    file = fetch.previous_file(WheelName(wheel.name, wheel.version, wheel.tags))
    return plan_previous(file, wheel._project_settings).get() if file else None


def fetch_for(source: str, wheel: Wheel, base: Path) -> Wheel:
    """The one wheel of a SOURCE that is best compared with `wheel`."""
    from . import fit

    settings = wheel._project_settings
    found = forms.parse(source, base)
    named = Path(found[0].location).name == Path(source).name
    if len(found) > 1 or (found[0].kind == "wheel" and not named):
        by_name = {Path(form.location).name: form for form in found}
        best = fit.best_on_disk(by_name, WheelName(wheel.name, wheel.version, wheel.tags))
        if best is None:
            raise WheelcheckError(printable(f"{source} has no wheel that can be compared with {wheel.filename}"))
        found = [by_name[best]]
    if found[0].kind == "requirement":
        return plan_fetch(found[0], settings, fit.Comparable(wheel.tags), None).get()
    return plan_form(found[0], settings).get()
