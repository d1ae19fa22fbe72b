"""What there is to hold a Wheel against: its log, its source, its last release and its siblings."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from .._checks.rule import Evidence, Need
from .._errors import hide_expected
from .._wheel.wheel import Wheel

__tracebackhide__ = hide_expected


def gather(wheel: Wheel, needs: Collection[Need], others: Sequence[Wheel]) -> Evidence:
    """Get only what a rule needs, since a source is listed and a previous release may be downloaded."""
    return Evidence(
        wheel._facts,
        log=wheel.log if "log" in needs and wheel.has_log else None,
        installed=wheel._origin.installed,
    )
