"""The skipped checks in one line, where all that they lack is an input that the user may add."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from .._text import count


def lack_of_inputs(skips: Iterable[tuple[str, str]], missing_inputs: Mapping[str, str]) -> str:
    """Return a line such as "5 checks need --previous, 1 needs --log", or "" if no check lacks an input.

    `skips` has each check with its reason, and `missing_inputs` is that of `OptionNames`.
    """
    checks_needing: dict[str, set[str]] = {name: set() for name in missing_inputs.values()}
    for check, reason in skips:
        if reason in missing_inputs:
            checks_needing[missing_inputs[reason]].add(check)
    parts: list[str] = []
    for name, checks in checks_needing.items():
        if checks:
            number = str(len(checks)) if parts else count(len(checks), "check")
            parts.append(f"{number} {'needs' if len(checks) == 1 else 'need'} {name}")
    return f"{', '.join(parts)} (-v lists them)" if parts else ""
