"""Score the rules on the published releases in broken.toml and sound.toml. README.md describes the lists.

Exit status: 0 if every case but the known misses is right, 1 if one is lost, 2 if one could not be scored.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from packaging.utils import parse_sdist_filename, parse_wheel_filename

from pytest_wheelcheck import WheelcheckError
from pytest_wheelcheck._sources.index import fetch, pages

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

KINDS = {"broken": "broken releases caught", "sound": "sound releases passed"}


class NotScoredError(Exception):
    """A file could not be fetched, or the command gave no report."""


@dataclass(frozen=True)
class Inputs:
    """The names of the files for one run of `wheelcheck check`."""

    wheel: str
    siblings: list[str] = field(default_factory=list)
    previous: str | None = None
    source: str | None = None
    run: bool = False

    @property
    def files(self):
        return [name for name in (self.wheel, *self.siblings, self.previous, self.source) if name]


@dataclass(frozen=True)
class Case:
    """One release, with the finding that it must have if it is broken, or must not have if it is sound."""

    release: str
    kind: str
    about: str
    check: Inputs
    fixed: Inputs | None = None
    rule: str | None = None
    evidence: str = ""
    note_counts: bool = False
    known_miss: bool = False

    def is_about_this(self, finding):
        if self.rule not in (None, finding["rule"]):
            return False
        if finding["severity"] == "note" and not self.note_counts:
            return False
        # The wheel's own name would supply a version or a tag that the rule did not point out.
        message = finding["message"].replace(self.check.wheel, "")
        return _comparable(self.evidence) in _comparable(" ".join([message, *finding["paths"]]))


def _comparable(text):
    """A module may be named with dots or by its path."""
    return text.lower().replace("/", ".")


def read_cases(folder):
    cases = []
    for kind in KINDS:
        for release, table in tomllib.loads((folder / f"{kind}.toml").read_text("utf-8")).items():
            inputs = {key: Inputs(**table.pop(key)) for key in ("check", "fixed") if key in table}
            cases.append(Case(release, kind, **inputs, **table))
    return cases


def read_hashes(folder):
    """File name to sha256."""
    rows = map(str.split, (folder / "SHA256SUMS").read_text("utf-8").splitlines())
    return {name: sha256 for sha256, name in rows}


@cache
def published_files(project):
    return {each.file.name: each.file for each in pages.search(project).files}


def download(name, hashes):
    """The path of a published file. Our own fetching verifies its hash, and keeps it in the cache."""
    parse_filename = parse_wheel_filename if name.endswith(".whl") else parse_sdist_filename
    project = parse_filename(name)[0]
    if name not in hashes:
        raise NotScoredError(f"{name} has no line in SHA256SUMS")
    if name not in published_files(project):
        raise NotScoredError(f"no index that could be reached has {name}")
    path, _ = fetch.download(replace(published_files(project)[name], digest=("sha256", hashes[name])))
    return path


def check(inputs, hashes):
    """The JSON report on the wheel."""
    paths = {name: download(name, hashes) for name in inputs.files}
    command = [sys.executable, "-m", "pytest_wheelcheck", "check", "--format", "json"]
    command += [paths[name] for name in (inputs.wheel, *inputs.siblings)]
    if inputs.previous:
        command += ["--previous", paths[inputs.previous]]
    if inputs.source:
        command += ["--source", paths[inputs.source]]
    if inputs.run:
        command.append("--run")
    with tempfile.TemporaryDirectory() as folder_without_settings:
        result = subprocess.run(command, cwd=folder_without_settings, capture_output=True, encoding="utf-8")
    if result.returncode not in (0, 1) or not result.stdout:
        raise NotScoredError(f"the check of {inputs.wheel} ended with {result.returncode}: {result.stderr.strip()}")
    [report] = [each for each in json.loads(result.stdout)["wheels"] if each["filename"] == inputs.wheel]
    return report


def what_is_wrong(case, hashes):
    """How the rules misjudge a case; None if they judge it rightly."""

    def reported(inputs):
        report = check(inputs, hashes)
        if case.rule in report["skipped"]:
            raise NotScoredError(f"{case.rule} did not run on {inputs.wheel}")
        return next(filter(case.is_about_this, report["findings"]), None)

    finding = reported(case.check)
    if case.kind == "sound":
        return finding and f"{finding['rule']} fires. {case.about}"
    if not finding:
        return f"not reported. {case.about}"
    if case.fixed and (finding := reported(case.fixed)):
        return f"{finding['rule']} also fires on the fixed {case.fixed.wheel}"
    return None


def score(cases, hashes):
    """Print each miss and the totals, and return the exit status."""
    right = Counter()
    status = 0
    for case in cases:
        try:
            wrong = what_is_wrong(case, hashes)
        except (NotScoredError, WheelcheckError) as error:
            print(f"NOT SCORED  {case.release}: {error}")
            status = 2
            continue
        if not wrong:
            right[case.kind] += 1
            if case.known_miss:
                print(f"come right  {case.release}: remove its known_miss from {case.kind}.toml")
        elif case.known_miss:
            print(f"known miss  {case.release}: {wrong}")
        else:
            print(f"LOST        {case.release}: {wrong}")
            status = max(status, 1)
    for kind, total in Counter(case.kind for case in cases).items():
        print(f"{right[kind]} of {total} {KINDS[kind]}")
    return status


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="score only cases whose release or rule has one of these words")
    parser.add_argument("--lists", type=Path, default=Path(__file__).parent, help="the folder that has the lists")
    args = parser.parse_args()
    cases = read_cases(args.lists)
    if args.words:
        cases = [case for case in cases if any(word in f"{case.release} {case.rule or ''}" for word in args.words)]
    if not cases:
        parser.error("there is no such case")
    return score(cases, read_hashes(args.lists))


if __name__ == "__main__":
    sys.exit(main())
