"""From a request to the settings, the log and the wheels that it means."""

from __future__ import annotations

import os
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .._errors import WheelcheckError, hide_expected
from .._settings import Settings, load_settings
from .._sources.planned import Planned, plan
from .._text import printable
from .request import Given, Request
from .selection import expand

__tracebackhide__ = hide_expected

_BY_TOX = "TOX_PACKAGE"
_BY_SETTING = "the `wheel` setting"


class Target(NamedTuple):
    """A wheel under test, which may not have been built yet. `id` tells it from the others in a test's name."""

    id: str
    planned: Planned
    settings: Settings


class _Sources(NamedTuple):
    """`base` is the folder that they are relative to. `named_by` is empty for arguments, and for the default."""

    texts: tuple[str, ...]
    base: Path
    named_by: str = ""
    is_default: bool = False


class Inputs:
    """Each input is checked when first used, so that a bad one fails only the tests that need it."""

    def __init__(self, request: Request) -> None:
        self._request = request

    @cached_property
    def settings(self) -> Settings:
        request = self._request
        settings = load_settings(request.project, request.config and self._path(request.config))
        return _with_known_rules(settings).with_options(request.options)

    @cached_property
    def log(self) -> Path | None:
        given = self._request.log or self._variable("WHEELCHECK_LOG")
        if given is None:
            return None
        path = self._path(given)
        if not os.path.isfile(path):  # noqa: PTH113 - never raises
            raise WheelcheckError(printable(f"{given.named_by}: there is no file {path}"))
        return path

    @property
    def named_by(self) -> str:
        return self._sources.named_by

    @property
    def names_a_wheel(self) -> bool:
        """Whether a wheel that was built elsewhere is under test."""
        return not self._sources.is_default and not all(target.planned.builds for target in self.targets)

    @cached_property
    def targets(self) -> list[Target]:
        """Cheap enough for pytest's collection: nothing is built or fetched."""
        settings, sources = self.settings, self._sources
        if sources.is_default:
            self._refuse_inside_cibuildwheel("no wheel was named")
        try:
            plans = {each.key: each for text in sources.texts for each in plan(text, settings, sources.base)}
        except WheelcheckError as error:
            # The user may not know that a variable is set.
            culprit = "no wheel was named, so the project is built" if sources.is_default else sources.named_by
            raise WheelcheckError(f"{culprit}: {error}" if culprit else str(error)) from None
        # These two outlive the command that they were meant for, and would put a fresh build in the wheel's place.
        if sources.named_by in (_BY_TOX, _BY_SETTING) and any(each.builds for each in plans.values()):
            self._refuse_inside_cibuildwheel(f"{sources.named_by} names a source to build")
        found = list(plans.values())
        return [Target(name, each, settings) for name, each in zip(_ids(found), found, strict=True)]

    @property
    def is_release(self) -> bool:
        """Whether the wheels stand for a whole release: a wheelhouse, or several that were built elsewhere."""
        plans = [target.planned for target in self.targets]
        if self.named_by == _BY_TOX:
            return False
        return any(each.form.is_in_wheelhouse for each in plans) or sum(not each.builds for each in plans) > 1

    @cached_property
    def _sources(self) -> _Sources:
        request = self._request
        if request.sources:
            return _Sources(tuple(map(_filled, request.sources)), request.here, request.sources[0].named_by)
        if given := self._variable("WHEELCHECK_WHEEL"):
            return _Sources((given.text,), request.here, given.named_by)
        if given := self._variable(_BY_TOX):
            return _Sources(tuple(filter(None, given.text.split(os.pathsep))), request.here, _BY_TOX)
        if self.settings.wheel:
            return _Sources(self.settings.wheel, self.settings.root, _BY_SETTING)
        return _Sources((str(request.project),), request.project, is_default=True)

    def _refuse_inside_cibuildwheel(self, reason: str) -> None:
        if self._request.environment.get("CIBUILDWHEEL", "0") not in ("", "0"):
            raise WheelcheckError(
                f"inside cibuildwheel (CIBUILDWHEEL is set) {reason}, and a new build would not be the wheel that you "
                f"ship; name the wheel with {self._request.names.wheel}"
            )

    def _variable(self, name: str) -> Given | None:
        text = self._request.environment.get(name, "").strip()
        return Given(text, name) if text else None

    def _path(self, given: Given) -> Path:
        return absolute(_filled(given), self._request.here)


def absolute(text: str, base: Path) -> Path:
    # A shell leaves the ~ of --option=~/path alone.
    return Path(os.path.normpath(base / os.path.expanduser(text)))  # noqa: PTH111 - never raises


def _filled(given: Given) -> str:
    if not given.text.strip():
        raise WheelcheckError(f"{given.named_by or 'a SOURCE'} is empty; was it given a variable that is not set?")
    return given.text


def _with_known_rules(settings: Settings) -> Settings:
    for setting, name in settings.rule_names():
        try:
            expand([name])
        except WheelcheckError as error:
            raise WheelcheckError(f"bad settings in {settings.file}: {setting}: {error}") from None
    return settings


def _ids(plans: list[Planned]) -> list[str]:
    """For each, the shortest id that tells it from the others: its label, its name, or its name and a number."""
    labels = Counter(each.label for each in plans)
    names = [each.label if labels[each.label] == 1 else each.name for each in plans]
    totals = Counter(names)
    seen: Counter[str] = Counter()
    ids = []
    for name in names:
        seen[name] += 1
        ids.append(name if totals[name] == 1 else f"{name}-{seen[name]}")
    return ids
