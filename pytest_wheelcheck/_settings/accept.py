"""The entries of the `accept` setting, such as "metadata-dropped: kite-old"."""

from __future__ import annotations

import re
from typing import NamedTuple

from .. import _globs
from .._errors import WheelcheckError, hide_expected
from .._finding import Finding, clues_of
from . import values

__tracebackhide__ = hide_expected

# `--accept` writes no entries for these rules, because it could approve a leak. They report secrets and files that git
# does not track. Nobody has reviewed an untracked file, and it may hold a secret that no rule recognises.
ACCEPTED_ONLY_BY_HAND = ("secret-file", "file-not-in-source", "sdist-file-untracked")


class AcceptEntry(NamedTuple):
    """One entry. `subject` may be a glob, and `text` is the entry as the settings file spells it."""

    rule: str
    subject: str
    text: str

    def matches(self, subject: str) -> bool:
        return _globs.text_matcher(self.subject)(subject)


def read_entries(value: object) -> tuple[AcceptEntry, ...]:
    """Parse the `accept` setting. The caller checks that each rule exists."""
    return tuple(parse_entry(text) for text in values.texts(value))


def parse_entry(text: str) -> AcceptEntry:
    rule, _, subject = text.partition(":")
    rule, subject = rule.strip(), subject.strip()
    if not (rule and subject):
        raise WheelcheckError(f"{text!r} is not RULE: SUBJECT, as in 'undeclared-dependency: fernlib'")
    if not re.fullmatch(r"[\w-]+", rule):
        raise WheelcheckError(f"{text!r} must begin with the name of one rule; only its subject may be a glob")
    _globs.text_matcher(subject)  # This raises for an invalid glob.
    return AcceptEntry(rule, subject, text)


def entries_for(finding: Finding) -> list[str]:
    """Return the entries that accept this finding and nothing else."""
    folder = clues_of(finding).removed_folder
    is_all_in_folder = all(subject.startswith(f"{folder}/") for subject in finding.subjects)
    if folder and is_all_in_folder and len(finding.subjects) > 1:
        return [f"{finding.rule}: {_globs.escape(folder)}/**"]
    return [f"{finding.rule}: {_globs.escape(subject)}" for subject in finding.subjects]
