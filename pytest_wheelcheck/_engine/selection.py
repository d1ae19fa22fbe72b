"""Selecting the checks to run, from `select`, `ignore` and the profile."""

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

# These are the names of the rules that install the wheel and run its code.
RUNNING = tuple(rule.name for rule in RULES.values() if rule.group == "run")


class Selection(NamedTuple):
    """The checks that are to run, and those that were configured and will not."""

    rules: tuple[Rule, ...]  # The rules that read a wheel.
    # The user selected these checks by exact name, not by a glob, so skipping one is an error.
    named: frozenset[str] = frozenset()
    expectations: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # These expectations are set, but not selected.
    empty: tuple[str, ...] = ()  # These expectations are set to an empty list.
    running: tuple[Rule, ...] = ()  # The rules that run the wheel's code.
    not_running: tuple[str, ...] = ()  # `run` asks for these rules, but they are not selected.
    for_sdists: tuple[Rule, ...] = ()
    for_releases: tuple[Rule, ...] = ()
    for_settings: tuple[Rule, ...] = ()
    ignored: tuple[str, ...] = ()  # The names of the checks that the `ignore` setting turned off.

    @property
    def checks_a_file(self) -> bool:
        return bool(self.rules or self.expectations or self.running or self.for_sdists or self.for_releases)


def needs_previous(rules: Iterable[Rule]) -> bool:
    """Return whether one of the rules compares with the previous release."""
    return any("previous" in rule.needs for rule in rules)


def expand(names: Iterable[str]) -> set[str]:
    """Return the checks that names, globs and the word 'default' stand for."""
    checks: set[str] = set()
    for name in names:
        if name == "default":
            matched = set(_names_in_group("default"))
        elif name in RULES:
            matched = {name}
        else:
            # A glob such as '*-size' is about rules, and must not switch off an expectation by chance.
            known = expectations.NAMES if name.startswith(expectations.PREFIX) else RULES
            matched = {check for check in known if fnmatchcase(check, name)}
        if not matched:
            raise WheelcheckError(why_not_a_check(name))
        checks |= matched
    return checks


def why_not_a_check(name: str) -> str | None:
    """Return an error message unless `name` is exactly the name of a rule or an expectation."""
    if name in RULES or name in expectations.NAMES:
        return None
    return f"unknown rule {name!r}{did_you_mean(name, [*RULES, *expectations.NAMES])}; see `wheelcheck rules`"


def with_valid_rule_names(settings: Settings) -> Settings:
    """Return the settings unchanged, or raise if they name a rule that does not exist."""
    for table in settings.tables:
        for entry in table.get("accept", ()):
            if fault := why_not_a_check(entry.rule):
                raise WheelcheckError(f"bad settings in {settings.file}: accept: {entry.text!r}: {fault}")
    for setting, name in settings.rule_names():
        try:
            expand([name])
        except WheelcheckError as error:
            raise WheelcheckError(f"bad settings in {settings.file}: {setting}: {error}") from None
    return settings


def _names_in_group(group: str | None) -> list[str]:
    return [rule.name for rule in RULES.values() if rule.group == group]


def rules_named(names: Iterable[str], subject: RuleSubject = "wheel") -> tuple[Rule, ...]:
    """Return the rules that the names or globs match, among those that check a `subject` such as 'wheel' or 'sdist'."""
    wanted = expand(names)
    rules = []
    for rule in ALL_RULES:
        if rule.name in wanted and rule.subject == subject:
            rules.append(rule)
    return tuple(rules)


def choose(settings: Settings, select: Collection[str] = (), ignore: Collection[str] = ()) -> Selection:
    """Select the checks. The `select` argument replaces its setting, and the `ignore` argument extends its setting."""
    configured = expectations.configured(settings)
    if select:
        wanted = expand(select)
        # Selecting a check by its exact name overrides the `ignore` setting.
        ignored = expand(ignore) | (expand(settings.ignore) - set(select))
    else:
        wanted = expand([*settings.select, *_names_in_group(settings.profile), *configured, *RUNNING])
        ignored = expand([*ignore, *settings.ignore])
    turned_off = wanted & ignored & expand(settings.ignore)
    if not settings.run:
        turned_off -= set(RUNNING)
    wanted -= ignored
    named = wanted.intersection(select or settings.select)
    if unset := named.difference(RULES, configured):
        name = min(unset)
        raise WheelcheckError(f"cannot run {name}: `{expectations.setting_of(name)}` is not set in [tool.wheelcheck]")
    named_running = named.intersection(RUNNING)
    if named_running and not settings.run:
        raise WheelcheckError(
            f"cannot run {min(named_running)}: it runs the wheel's code, which needs --run or the setting `run = true`"
        )
    running = RUNNING if settings.run else ()
    wanted_or_ignored = wanted | ignored
    configured_or_ignored = ignored.union(configured)
    selection = Selection(
        rules=rules_named(wanted.difference(RUNNING)),
        named=frozenset(named),
        expectations=tuple(name for name in configured if name in wanted),
        left_out=tuple(name for name in configured if name not in wanted_or_ignored),
        empty=tuple(name for name in expectations.left_empty(settings) if name not in configured_or_ignored),
        running=rules_named(wanted.intersection(running)),
        not_running=tuple(name for name in running if name not in wanted_or_ignored),
        for_sdists=rules_named(wanted, "sdist"),
        for_releases=rules_named(wanted, "release"),
        for_settings=rules_named(wanted, "settings"),
        ignored=tuple(sorted(turned_off)),
    )
    if not selection.checks_a_file:
        raise WheelcheckError("every selected rule is also ignored or not set, so nothing would be checked")
    return selection
