"""Which checks run, from `select`, `ignore` and the profile."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from .._checks import expectations
from .._checks.rule import Rule, RuleSubject
from .._checks.rules import ALL_RULES, RULES
from .._errors import WheelcheckError, hide_expected
from .._settings import Settings
from .._text import did_you_mean

__tracebackhide__ = hide_expected

RUNNING = tuple(rule.name for rule in RULES.values() if rule.group == "run")


class Selection(NamedTuple):
    """`named` were asked for by their own names, and may not be skipped.

    Of the expectations, `left_out` are set but not selected, and `empty` are set to nothing.
    The rules that run the wheel's code are not among `rules`: they are `running`, or else `not_running` if the
    settings ask for them and the selection does not. The `ignore` setting has turned off those in `ignored`.
    """

    rules: tuple[Rule, ...]
    named: frozenset[str] = frozenset()
    expectations: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    empty: tuple[str, ...] = ()
    running: tuple[Rule, ...] = ()
    not_running: tuple[str, ...] = ()
    for_sdists: tuple[Rule, ...] = ()
    for_releases: tuple[Rule, ...] = ()
    for_settings: tuple[Rule, ...] = ()
    ignored: tuple[str, ...] = ()


def expand(names: Iterable[str]) -> set[str]:
    """The checks meant by names, globs over them, and the word 'default'."""
    found: set[str] = set()
    for name in names:
        if name == "default":
            meant = {rule.name for rule in RULES.values() if rule.group == "default"}
        elif name in RULES:
            meant = {name}
        else:
            # A glob such as '*-size' is about rules, and must not switch off an expectation by chance.
            known = expectations.NAMES if name.startswith(expectations.PREFIX) else RULES
            meant = {each for each in known if fnmatchcase(each, name)}
        if not meant:
            raise WheelcheckError(why_not_a_check(name))
        found |= meant
    return found


def why_not_a_check(name: str) -> str | None:
    """Return the message for a name that is not exactly that of a rule or an expectation."""
    if name in RULES or name in expectations.NAMES:
        return None
    return f"unknown rule {name!r}{did_you_mean(name, [*RULES, *expectations.NAMES])}; see `wheelcheck rules`"


def rules_named(names: Iterable[str], subject: RuleSubject = "wheel") -> tuple[Rule, ...]:
    wanted = expand(names)
    return tuple(rule for rule in ALL_RULES if rule.name in wanted and rule.subject == subject)


def choose(settings: Settings, select: Collection[str] = (), ignore: Collection[str] = ()) -> Selection:
    """The configured checks. A call's `select` replaces them, and its `ignore` adds to the configured one."""
    configured = expectations.configured(settings)
    if select:
        wanted = expand(select)
        ignored = expand(ignore) | (expand(settings.ignore) - set(select))
    else:
        profile = (rule.name for rule in RULES.values() if rule.group == settings.profile)
        wanted = expand([*settings.select, *profile, *configured, *RUNNING])
        ignored = expand([*ignore, *settings.ignore])
    turned_off = wanted & ignored & expand(settings.ignore)
    if not settings.run:
        turned_off -= set(RUNNING)
    wanted -= ignored
    named = wanted.intersection(select or settings.select)
    if unset := named.difference(RULES, configured):
        name = min(unset)
        raise WheelcheckError(f"cannot run {name}: `{expectations.setting_of(name)}` is not set in [tool.wheelcheck]")
    if not settings.run and (unasked := named.intersection(RUNNING)):
        raise WheelcheckError(
            f"cannot run {min(unasked)}: it runs the wheel's code, which needs --run or the setting `run = true`"
        )
    running = RUNNING if settings.run else ()
    selection = Selection(
        rules_named(wanted.difference(RUNNING)),
        frozenset(named),
        tuple(name for name in configured if name in wanted),
        tuple(name for name in configured if name not in wanted | ignored),
        tuple(name for name in expectations.left_empty(settings) if name not in (*configured, *ignored)),
        rules_named(wanted.intersection(running)),
        tuple(name for name in running if name not in wanted | ignored),
        rules_named(wanted, "sdist"),
        rules_named(wanted, "release"),
        rules_named(wanted, "settings"),
        tuple(sorted(turned_off)),
    )
    if not (
        selection.rules or selection.expectations or selection.running or selection.for_sdists or selection.for_releases
    ):
        raise WheelcheckError("every selected rule is also ignored or not set, so nothing would be checked")
    return selection
