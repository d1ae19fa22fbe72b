"""The check that every finding of a test has stable subjects, and is accepted by the entries that it offers."""

import re

from pytest_wheelcheck._engine import judge
from pytest_wheelcheck._settings.accept import entries_for, parse_entry

UNSTABLE = {
    "the version": r"(?i)\bdemo-1\.0",
    "a line number": r"\.\w+:\d+",
    "an ABI tag": r"\.(?:cpython-3\d+|cp3\d+)[\w-]*\.(?:so|pyd)$",
    "a hash": r"-[0-9a-f]{8,}\.(?:so|dll|dylib)",
    "a temporary folder": r"pytest-of-",
}


def watch_subjects(monkeypatch):
    finding_of = judge.finding_of

    def checked(*arguments):
        finding = finding_of(*arguments)
        assert_stable(finding)
        return finding

    monkeypatch.setattr(judge, "finding_of", checked)


def assert_stable(finding):
    assert finding.subjects, f"{finding.rule} gives no subject"
    # The entries and the subjects are in the same order, unless one entry stands for a folder.
    entries = [parse_entry(text) for text in entries_for(finding)[:20]]
    for index, subject in enumerate(finding.subjects[:20]):
        assert entries[min(index, len(entries) - 1)].matches(subject), f"{finding.rule} cannot accept {subject!r}"
        for what, pattern in UNSTABLE.items():
            assert not re.search(pattern, subject), f"the subject {subject!r} of {finding.rule} has {what}"
