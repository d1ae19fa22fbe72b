"""The release before the one under test: the wheel to compare each of ours with, and all that it was built for."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from packaging.tags import Tag

from ..._errors import hide_expected
from ..._settings import Settings
from ..._wheel.tags import WheelName, parse_filename
from .. import forms
from ..origin import Found
from ..planned import explained, plan_comparable
from . import fetch

__tracebackhide__ = hide_expected


class EarlierReleases:
    """One serves all the wheels of a run, from several threads. A `source` of None stands for the index."""

    def __init__(self) -> None:
        self._searches = fetch.Searches()

    def counterpart(self, wheel: WheelName, source: str | None, settings: Settings, base: Path) -> Found | None:
        """None for a first release."""
        with explained():
            if source is None:
                file = fetch.previous_among(self._searches(wheel.name), wheel)
                return fetch.download(file) if file else None
            planned = plan_comparable(source, wheel, settings, base)
            if planned.preference:
                return fetch.wheel(planned.form, planned.preference, None, self._searches)
        return planned.get()

    def searched_for(self, project: str) -> list[str]:
        """The indexes and find-links locations whose word was taken."""
        return self._searches.answered(project)

    def tags_of(self, release: WheelName, source: str | None, base: Path) -> frozenset[Tag]:
        """Those of all the wheels that the source has of a release, of which `release` is one."""
        tags = set(release.tags)
        found = forms.parse(source, base) if source else []
        if source is None or found[0].kind == "requirement":
            files = self._searches(release.name).files
            tags.update(
                tag for file in files if file.version == release.version and not file.yanked for tag in file.tags
            )
        for form in found:
            with suppress(ValueError):
                name, version, more = parse_filename(Path(form.location).name)
                if (name, version) == (release.name, release.version):
                    tags |= more
        return frozenset(tags)
