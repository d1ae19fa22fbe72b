"""Sums up, in one line, the checks that were skipped only because the user gave no log or other input."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from .._text import count


def lack_of_inputs(skips: Iterable[tuple[str, str]], missing_inputs: Mapping[str, str]) -> str:
    """Return a line such as "5 checks need --previous, 1 needs --log", or "" if no check lacks an input.

    `skips` has each skipped check with its reason. `missing_inputs` maps such a reason to the option that is needed.
    """
    checks_needing: dict[str, set[str]] = {option: set() for option in missing_inputs.values()}
    for check, reason in skips:
        if reason in missing_inputs:
            checks_needing[missing_inputs[reason]].add(check)
    parts: list[str] = []
    for option, checks in checks_needing.items():
        if not checks:
            continue
        # Only the first part has the noun "check".
        number = str(len(checks)) if parts else count(len(checks), "check")
        verb = "needs" if len(checks) == 1 else "need"
        parts.append(f"{number} {verb} {option}")
    return f"{', '.join(parts)} (-v lists them)" if parts else ""
