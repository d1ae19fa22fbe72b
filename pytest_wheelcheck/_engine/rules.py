"""The rules, as a Wheel runs them: with its settings, its log and its source."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._api.wheel import Wheel
from .._checks.matchers.arguments import strings
from .._checks.rule import Evidence
from .._errors import hide_expected
from .._finding import SEVERITIES, Finding, Severity, fails
from .._report.text import describe, tally
from .._settings import values
from .._text import failure
from .judge import Verdict, judge
from .selection import Selection, choose

__tracebackhide__ = hide_expected


def selection(wheel: Wheel, select: Iterable[str] = (), ignore: Iterable[str] = ()) -> Selection:
    """A call's `select` replaces the configured choice of rules, and its `ignore` adds to the configured one."""
    settings = wheel._settings
    select, ignore = strings(select, "select"), strings(ignore, "ignore")
    if select:
        return choose(select, ignore, unless_named=settings.ignore)
    return choose(settings.select, (*settings.ignore, *ignore), settings.profile)


def verdict(
    wheel: Wheel, select: Iterable[str] = (), ignore: Iterable[str] = (), others: Sequence[Wheel] = ()
) -> Verdict:
    """Run the rules. Those of `others` that belong to the same release are the wheel's siblings."""
    from . import evidence

    chosen = selection(wheel, select, ignore)
    needs = {need for rule in chosen.rules for need in rule.needs}
    return judge(evidence.gather(wheel, needs, others), chosen, wheel._settings.per_file_ignores)


def assert_passes(wheel: Wheel, findings: Iterable[Finding], fail_on: Severity | None = None) -> None:
    """Raise with every finding that is grave enough to fail."""
    level = values.one_of(*SEVERITIES)(fail_on or wheel._settings.fail_on)
    if failing := [finding for finding in findings if fails(finding, level)]:
        raise failure(f"{wheel.filename}: {tally(failing)}", (line for each in failing for line in describe(each)))


def assert_valid(wheel: Wheel, select: Iterable[str], ignore: Iterable[str], fail_on: Severity | None) -> None:
    assert_passes(wheel, verdict(wheel, select, ignore).findings, fail_on)


def assert_rules(wheel: Wheel, *names: str) -> None:
    """These rules find no error, whatever the settings ignore."""
    chosen = choose(names)._replace(named=frozenset())  # one that finds a file absent may stop another
    assert_passes(wheel, judge(Evidence(wheel._facts), chosen, {}).findings, "error")


def assert_record_valid(wheel: Wheel) -> None:
    if not wheel._facts.has("RECORD"):
        raise failure(f"{wheel.filename}: has no {wheel._facts.in_dist_info('RECORD')}")
    assert_rules(wheel, "record-*", "zip-duplicate-member")
