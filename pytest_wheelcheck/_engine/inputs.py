"""From a request to the settings, the log and the wheels that it means."""

from __future__ import annotations

import os
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .._errors import WheelcheckError, hide_expected
from .._settings import Settings, load_settings
from .._sources.forms import is_project
from .._sources.origin import Origin
from .._sources.planned import Planned, plan
from .._text import printable
from .request import Given, Host, Request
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

    def __init__(self, request: Request, host: Host) -> None:
        self._request = request
        self._host = host
        self._by_project: dict[str, Settings] = {}

    @cached_property
    def settings(self) -> Settings:
        return self._own_settings.with_options(self._request.options)

    def settings_for(self, planned: Planned) -> Settings:
        """A project folder is held to its own settings too, unless a settings file was named."""
        folder = planned.form.location
        if planned.form.kind != "project" or Path(folder) == self.settings.root:
            return self.settings
        if folder not in self._by_project:
            own = _with_known_rules(load_settings(Path(folder)))
            self._by_project[folder] = self.settings
            if own.file and not self._request.config:
                self._by_project[folder] = self._own_settings.extended_by(own).with_options(self._request.options)
            elif own.file and own.file != self.settings.file:
                self._host.remark(f"[tool.wheelcheck] in {own.file} is not used, since {self.settings.file} was named")
        return self._by_project[folder]

    @cached_property
    def project(self) -> Path:
        """The folder that has the settings, and is built by default."""
        request = self._request
        return (request.may_look_above and _project_around(request.project)) or request.project

    @cached_property
    def _own_settings(self) -> Settings:
        request = self._request
        if request.config:
            return _with_known_rules(load_settings(request.project, self._path(request.config)))
        settings = _with_known_rules(load_settings(self.project))
        if self.project != request.project:
            return Settings(root=request.project).extended_by(settings)
        with suppress(WheelcheckError):  # they are not this run's
            above = _project_around(request.project)
            if above and not settings.file and (unused := load_settings(above).file):
                self._host.remark(f"[tool.wheelcheck] in {unused} is not used here; name that file with --config")
        return settings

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
        return [Target(name, each, self.settings_for(each)) for name, each in zip(_ids(found), found, strict=True)]

    def completed(self, origin: Origin) -> Origin:
        """The origin of a wheel under test, with what only the run knows: its log, and under tox its checkout."""
        if self.log and not origin.was_built:
            origin = replace(origin, log=self.log, log_was_named=True)
        if self.named_by == _BY_TOX and not origin.checkout:
            # With `change_dir`, the tests may run outside the checkout. tox's own folder lies in it by default.
            for start in (self.project, Path(self._request.environment.get("TOX_WORK_DIR", self.project))):
                if (checkout := _project_around(start)) and is_project(checkout):
                    return replace(origin, checkout=checkout, by_tox=True)
        return origin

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
        return _Sources((str(self.project),), self.project, is_default=True)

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


def _project_around(start: Path) -> Path | None:
    """The nearest folder with a project or our settings in it, looking no further than the top of a repository."""
    for folder in (start, *start.parents):
        if is_project(folder) or load_settings(folder).file:
            return folder
        if (folder / ".git").exists():
            break
    return None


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
