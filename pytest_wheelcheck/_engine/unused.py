"""Finding the entries of `accept` and `per-file-ignores` that excused nothing in a run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .._checks.rule import SettingsEvidence
from .._checks.rules import ALL_RULES
from .._checks.rules.settings import unused_exception
from .._finding import Finding
from .._settings import Settings
from . import judge
from .excusing import per_file_entry
from .selection import Selection, expand
from .verdict import Outcome, Verdict
from .wheel_under_test import WheelUnderTest

_FOR_WHEELS = {rule.name for rule in ALL_RULES if rule.subject == "wheel"}
_FOR_SDISTS = {rule.name for rule in ALL_RULES if rule.subject == "sdist"}


class FileOutcomes(NamedTuple):
    """The outcomes for one file, and the settings that applied to it."""

    settings: Settings
    outcomes: Sequence[Outcome]


def rules_with_exceptions(settings: Settings) -> set[str]:
    """Return the checks that an entry of `accept` or `per-file-ignores` names, including entries in overrides."""
    names = {name for setting, name in settings.rule_names() if setting in ("accept", "per-file-ignores")}
    return expand(names)


def unused_exceptions(files: Sequence[FileOutcomes]) -> Outcome:
    """Return the outcome of the rule `unused-exception` for all the files of a run."""
    used: set[str] = set()
    # These rules were skipped for at least one file. Their entries are never reported as unused, since an entry might
    # have matched a finding in that file.
    skipped: set[str] = set()
    for file in files:
        for outcome in file.outcomes:
            used.update(excused.entry for excused in outcome.excused)
            if outcome.not_checked:
                skipped.add(outcome.name)
    unused_accept: dict[str, None] = {}
    unused_per_file: dict[str, None] = {}
    for file in files:
        ran = {outcome.name for outcome in file.outcomes} - skipped
        for entry in file.settings.accept:
            if entry.rule in ran and entry.text not in used:
                unused_accept[entry.text] = None
        for pattern, names in file.settings.per_file_ignores.items():
            for name in names:
                entry_text = per_file_entry(pattern, name)
                if ran.issuperset(expand([name])) and entry_text not in used:
                    unused_per_file[entry_text] = None
    evidence = SettingsEvidence(list(unused_accept), list(unused_per_file))
    return judge.outcome_of(unused_exception, evidence, files[0].settings)._replace(is_of_release=True)


def with_unused_of_wheel(verdict: Verdict, under_test: WheelUnderTest, selection: Selection) -> Verdict:
    """Add `unused-exception` to the verdict on one wheel. An entry that another wheel of the run needs is in use."""
    names = rules_with_exceptions(under_test.settings)
    if not (names and selection.for_settings and under_test.is_target):
        return verdict
    # The wheel has an sdist, which is not checked here. An entry for a rule that also checks sdists may be meant for
    # that sdist, so it is not reported.
    if under_test.origin.sdist:
        names -= _FOR_SDISTS
    files = [FileOutcomes(under_test.settings, _outcomes_named(verdict.outcomes, names))]
    outcome = unused_exceptions(files)
    if outcome.findings:  # The other wheels may have to be built, so they are checked only if an entry looks unused.
        files += _outcomes_of_other_wheels(under_test, selection, names)
        outcome = unused_exceptions(files)
    return verdict._replace(outcomes=(*verdict.outcomes, outcome))


def _outcomes_of_other_wheels(under_test: WheelUnderTest, selection: Selection, names: set[str]) -> list[FileOutcomes]:
    """Run the named rules on the run's other wheels. The rules that would run their code count as skipped."""
    rules = [rule for rule in selection.rules if rule.name in names]
    skips = judge.skipped_outcomes(selection.running, "this call runs one wheel")
    files = []
    for peer in under_test.peers():
        if peer is not under_test:
            files.append(FileOutcomes(peer.settings, judge.outcomes_for(peer, rules) + skips))
    return files


def with_unused_of_sdist(verdict: Verdict, settings: Settings, selection: Selection) -> Verdict:
    """Add the outcome of `unused-exception` to an sdist's verdict.

    Entries for rules that also check wheels are left out, since they may be meant for a wheel.
    """
    names = rules_with_exceptions(settings) - _FOR_WHEELS
    if not (names and selection.for_settings):
        return verdict
    outcome = unused_exceptions([FileOutcomes(settings, _outcomes_named(verdict.outcomes, names))])
    return verdict._replace(outcomes=(*verdict.outcomes, outcome))


def notes_of_unused(verdict: Verdict) -> list[Finding]:
    """Return the findings of `unused-exception` that are not severe enough to fail.

    An assertion that passes shows nothing, so the caller saves these for pytest's summary.
    """
    notes = []
    for finding in verdict.findings:
        if finding.rule == unused_exception.name and finding not in verdict.failing:
            notes.append(finding)
    return notes


def _outcomes_named(outcomes: Iterable[Outcome], names: set[str]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.name in names]
