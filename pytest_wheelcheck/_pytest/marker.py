"""The marker `wheel_platform`, which skips a test unless its wheel is for one of the given platforms."""

from __future__ import annotations

from collections.abc import Collection
from typing import NoReturn

import pytest
from packaging.tags import Tag

from .._api.wheel import Wheel
from .._errors import WheelcheckError, hide_expected
from .._text import listing, printable
from .._wheel import tags
from .._wheel.selectors import check_selector, matches
from . import usage
from .session import PluginRun

__tracebackhide__ = hide_expected


def before_fixtures(item: pytest.Item, plugin_run: PluginRun) -> None:
    """Skip the test unless its wheel fits the marker. This runs before fixtures, which may assume such a wheel."""
    markers = _selectors_by_marker(item)
    if not markers or _has_own_wheel(item):
        return
    used = usage.our_fixtures(item)
    uses_only_the_log = used & {"wheel", "wheels", "build_log"} == {"build_log"}
    log = plugin_run.lone_log if uses_only_the_log else None
    if log:
        if not log.wheels:
            raise WheelcheckError(printable(f"wheel_platform needs a wheel's tags, and {log.path} names no wheel"))
        _skip_unless(markers, log.wheels)
    elif used & usage.PER_WHEEL:
        _skip_unless(markers, [plugin_run.wheel_for(item).filename])
    else:
        _skip_unless(markers, [wheel.filename for wheel in plugin_run.wheels()])


def after_fixtures(item: pytest.Item) -> None:
    """Apply the `wheel_platform` marker to a test for which the project defines its own `wheel` fixture.

    The platform of that wheel is known only after the fixture has run.
    """
    if not isinstance(item, pytest.Function):
        return
    markers = _selectors_by_marker(item)
    if markers and _has_own_wheel(item):
        wheel = item.funcargs["wheel"]
        if not isinstance(wheel, Wheel):
            raise WheelcheckError(
                f"wheel_platform needs a Wheel, and this test's `wheel` fixture gives a {type(wheel).__name__}"
            )
        _skip_unless(markers, [wheel.filename])


def skip(reason: str) -> NoReturn:
    """Skip a test, so that the report gives the test's location and not this module's."""
    raise pytest.skip.Exception(printable(reason), _use_item_location=True)


def _has_own_wheel(item: pytest.Item) -> bool:
    """Return whether the test's `wheel` fixture is defined by the project, and does not use this plugin's."""
    return "wheel" in getattr(item, "fixturenames", ()) and not usage.our_fixtures(item) & usage.PER_WHEEL


def _selectors_by_marker(item: pytest.Item) -> list[list[str]]:
    """Return the validated arguments of each `wheel_platform` marker on a test."""
    markers = []
    for marker in item.iter_markers("wheel_platform"):
        if marker.kwargs or not marker.args:
            raise WheelcheckError('wheel_platform takes one or more platforms, as in wheel_platform("linux", "macos")')
        try:
            markers.append([check_selector(selector) for selector in marker.args])
        except WheelcheckError as error:
            raise WheelcheckError(f"wheel_platform: {error}") from None
    return markers


def _skip_unless(markers: list[list[str]], filenames: Collection[str]) -> None:
    """Skip the test unless, for each marker, one of its platforms fits one of the wheels."""
    wheel_tags: set[Tag] = set()
    for filename in filenames:
        try:
            wheel_tags |= tags.parse_filename(filename).tags
        except ValueError as error:
            raise WheelcheckError(printable(f"wheel_platform cannot read the tags of {filename}: {error}")) from None
    for selectors in markers:
        if not any(matches(selector, wheel_tags) for selector in selectors):
            skip(f"only for {' or '.join(selectors)} wheels, not {listing(map(tags.tag_text, filenames))}")
