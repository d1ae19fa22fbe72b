"""Building and checking a project, and deciding whether a second build proves an edit to be right."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..._analysis.compare.manifest import manifest_of
from ..._analysis.compare.source import open_source
from ..._analysis.sdist.contents import is_metadata, lacking, named_in
from ..._backends import CONFIGURATION
from ..._checks.rules import RULES
from ..._edits.plan import Moves
from ..._edits.project import Project, kind_of, source_paths
from ..._edits.wanted_change import SHIP_IN_SDIST, WantedChange
from ..._errors import BuildFailed, WheelcheckError, hide_expected
from ..._finding import Correction, Finding, clues_of
from ..._log.reading import open_log
from ..._sources.building import build
from ..._text import listing
from ..._wheel.layout import folders_above, is_extension
from ..._wheel.sdistfile import SdistFile
from ..._wheel.wheelfile import WheelFile
from .. import sdists
from ..inputs import Target
from ..run import Run
from ..sdist_run import SdistRun
from ..verdict import Verdict, all_findings
from .metadata import misspelt_classifiers, objections_to_metadata

__tracebackhide__ = hide_expected

# `fix` does not run this rule, because it is normal for a project under development to have untracked files.
_UNTRACKED_FILE_RULE = "sdist-file-untracked"
# A new finding of this rule is no reason to reject an edit. If the version is taken from git, any uncommitted edit adds
# a local part such as '+d20250101' to it.
_LOCAL_VERSION_RULE = "upload-local-version"
_INPUT_MISSING_RULE = "sdist-build-input-missing"
_NEEDLESS_TAG_RULE = "python-tag-mismatch"
# These rules say that a file should not have shipped at all.
_LEAK_RULES = ("secret-file", "junk-file", "bytecode-file", "stray-top-level")
# The rules of these families say what the shipped code and assets need.
_CONTENT_FAMILIES = ("code", "pythons", "data", "assets", "typing")


@dataclass(frozen=True)
class CheckedBuild:
    """One build of a project, and the results of checking it.

    If the build failed, `failure` is set, there is no wheel, and at most the sdist was checked. `suspects` then has a
    finding for the files that the build's error message names and the sdist lacks. That finding is only a guess until a
    build with those files succeeds, so it is kept out of `verdicts`.

    `misspelt` has the findings for misspelt classifiers. They are found without a build, so they are not in `verdicts`
    either.
    """

    verdicts: list[Verdict]
    wheel: WheelFile | None
    sdist: SdistFile | None
    failure: BuildFailed | None = None
    suspects: dict[Finding, WantedChange] = field(default_factory=dict)
    misspelt: tuple[Finding, ...] = ()

    @property
    def failing(self) -> list[Finding]:
        return _failing_in(self.verdicts)

    @property
    def wanted_changes(self) -> dict[Finding, WantedChange]:
        """The files to ship or drop for each failing finding.

        If the build failed, this includes `suspects`: the files that its error names and that the sdist lacks.
        """
        failing = self.failing
        changes = {}
        for verdict in self.verdicts:
            for outcome in verdict.outcomes:
                for finding, change in outcome.wanted_changes:
                    if finding in failing:
                        changes[finding] = change
        return changes | self.suspects

    @property
    def corrections(self) -> dict[Finding, Correction]:
        """The metadata correction for each failing finding that has one.

        A needless py2 tag is corrected too, although it is only a note.
        """
        needless_tags = [finding for finding in all_findings(self.verdicts) if finding.rule == _NEEDLESS_TAG_RULE]
        corrections = {}
        for finding in (*self.failing, *self.misspelt, *needless_tags):
            if correction := clues_of(finding).correction:
                corrections[finding] = correction
        return corrections

    def has(self, finding: Finding) -> bool:
        """Return whether this build has the same finding. Its hint may differ."""
        for own in (*self.failing, *self.corrections):
            if own.rule == finding.rule and own.message == finding.message:
                return True
        return False

    def project(self, folder: Path) -> Project:
        return Project(open_source(folder), self.wheel, self.sdist.files if self.sdist else None)


def _failing_in(verdicts: Iterable[Verdict]) -> list[Finding]:
    failing: list[Finding] = []
    for verdict in verdicts:
        failing += verdict.failing
    return failing


def target_in(run: Run, folder: Path) -> Target:
    for target in run.targets():
        if target.planned.form.kind == "project" and Path(target.planned.form.location) == folder:
            return target
    raise WheelcheckError(f"{folder} is not one project that can be built; give the folder that has its pyproject.toml")


def examine(run: Run, folder: Path) -> CheckedBuild:
    """Build the project in the folder, and run every check on the wheel and on its sdist."""
    target = target_in(run, folder)
    misspelt = tuple(misspelt_classifiers(Project(open_source(folder), None, None), target.settings))
    try:
        return replace(_examine_build(run, target), misspelt=misspelt)
    except BuildFailed as failure:
        if not misspelt:
            raise
        return CheckedBuild([], None, None, failure, misspelt=misspelt)


def _examine_build(run: Run, target: Target) -> CheckedBuild:
    try:
        wheel, verdict = run.under_test(target).wheel, run.verdict(target)
    except BuildFailed as failure:
        return _examine_sdist_alone(run, target, failure)
    finally:
        run.remove_environments()
    if not target.planned.has_sdist:
        return CheckedBuild([verdict], wheel, None)
    under_test = SdistRun(run).for_wheel(target)
    return CheckedBuild([verdict, *_judge_sdist(run, under_test)], wheel, under_test.sdist)


def _examine_sdist_alone(run: Run, target: Target, failure: BuildFailed) -> CheckedBuild:
    """Check only the sdist after a failed build, since the cause may be a file that the sdist lacks."""
    planned = target.planned
    if not (planned.options and planned.has_sdist):
        raise failure
    try:
        path = build.sdist_alone(planned.form, planned.options, planned.root, run.host.progress)
    except BuildFailed:
        raise failure from None
    settings = target.settings.for_tags(())
    under_test = sdists.SdistUnderTest(path, settings, run.request.names, Path(planned.form.location))
    suspects = _suspects(failure, under_test.sdist, Path(planned.form.location))
    return CheckedBuild(_judge_sdist(run, under_test), None, under_test.sdist, failure, suspects)


def _suspects(failure: BuildFailed, sdist: SdistFile, folder: Path) -> dict[Finding, WantedChange]:
    """Return a finding for the files that the failure names and the sdist lacks.

    The error message is the only evidence, since no rule knows every file that CMake or a build script reads.
    """
    cause = open_log(failure.log_path).cause
    absent = lacking(sdist, open_source(folder).files)
    named = named_in(cause.message, absent) if cause else []
    if not named:
        return {}
    # A build stops at the first missing file, so its error may name only one of several. Add the other absent files of
    # the same kind too, unless they are directly in the project's root folder.
    kinds = {kind_of(path) for path in named}
    needed = []
    for path in absent:
        is_similar = kind_of(path) in kinds and "/" in path
        if path in named or is_similar:
            needed.append(path)
    paths = tuple(needed)
    finding = Finding(
        _INPUT_MISSING_RULE, "error", f"the build needs {listing(named, 3)}, which the sdist lacks", paths
    )
    return {finding: SHIP_IN_SDIST._replace(paths=paths)}


def _judge_sdist(run: Run, under_test: sdists.SdistUnderTest) -> list[Verdict]:
    """Return the sdist's verdict in a list, which is empty if no selected rule applies."""
    selection = run.choose(under_test.settings)
    rules = []
    for rule in selection.for_sdists:
        if rule.name != _UNTRACKED_FILE_RULE and "siblings" not in rule.needs:
            rules.append(rule)
    if not rules:
        return []
    return [sdists.run_rules(under_test, selection._replace(for_sdists=tuple(rules)))]


def objections(before: CheckedBuild, after: CheckedBuild, moves: Moves, to_fix: list[Finding]) -> Iterator[str]:
    """Compare the builds before and after an edit, and yield each reason to reject the edit.

    The edit must add and remove the files in `moves`, fix the findings in `to_fix`, and change nothing else.
    """
    if after.failure:
        _, _, details = str(after.failure).partition("\n")
        cause = details.partition("\n")[0].strip()
        yield f"the build fails: {cause}"
        return
    if before.wheel and after.wheel:
        yield from _objections_to_wheel(before.wheel, after.wheel, moves)
    if after.wheel:
        yield from objections_to_metadata(before.wheel, after.wheel, moves.corrections)
    if before.sdist and after.sdist:
        yield from _objections_to_sdist(before.sdist, after.sdist, moves)
    for finding in to_fix:
        if after.has(finding):
            yield f"the problem is still reported: {_headline(finding)}"
    for finding in new_findings(before, after):
        if not _is_of_restored_files(finding, before, after):
            yield f"a new problem is reported: {_headline(finding)}"


def _is_of_restored_files(finding: Finding, before: CheckedBuild, after: CheckedBuild) -> bool:
    """Return whether a new finding is caused by files that the edit added to the wheel.

    Such a finding is no reason to reject the edit. The defect was in those files all along, but no rule could see it
    while they were not shipped.
    """
    if not (before.wheel and after.wheel) or finding.rule in _LEAK_RULES:
        return False
    old, new = before.wheel.layout.site, after.wheel.layout.site
    restored = {new[path] for path in new.keys() - old.keys()}
    dropped = old.keys() - new.keys()
    if not restored or dropped:  # If the edit also removed files, the removal may be what caused the finding.
        return False
    if not restored.isdisjoint(finding.paths):
        return True
    # A finding on another file can be due to the added code too: that code may need a file that is absent, or import a
    # broken module that nothing imported before.
    rule = RULES.get(finding.rule)
    return rule is not None and rule.family in _CONTENT_FAMILIES


def new_findings(before: CheckedBuild, after: CheckedBuild) -> list[Finding]:
    """Return the failing findings that `after` has and `before` does not.

    If the wheel failed to build before the edit, there is nothing to compare its findings with, so they are left out.
    """
    known: set[tuple[str, str]] = set()
    for finding in before.failing:
        known |= _rule_and_paths(finding)
    kinds = {verdict.overview.kind for verdict in before.verdicts}
    comparable = [verdict for verdict in after.verdicts if verdict.overview.kind in kinds]
    new = []
    for finding in _failing_in(comparable):
        if finding.rule != _LOCAL_VERSION_RULE and not known.issuperset(_rule_and_paths(finding)):
            new.append(finding)
    return [*new, *after.suspects]


def _rule_and_paths(finding: Finding) -> set[tuple[str, str]]:
    """Return (rule, path) for each of a finding's paths, without the dist-info folder, whose name has the version."""
    return {(finding.rule, path.rpartition(".dist-info/")[2]) for path in finding.paths or [""]}


def _headline(finding: Finding) -> str:
    return f"[{finding.rule}] {': '.join(finding.message.splitlines()[:2])}"


def _objections_to_wheel(before: WheelFile, after: WheelFile, moves: Moves) -> Iterator[str]:
    """Yield a message for each way in which the wheel's files changed less, or more, than `moves` asks."""
    wanted = {file.path for file in moves.into_wheel}
    unwanted = {file.path for file in moves.out_of_wheel}
    yield from _objection("the wheel still lacks", wanted - after.layout.site.keys())
    yield from _objection("the wheel still has", unwanted & after.layout.site.keys())
    old, new = manifest_of(before), manifest_of(after)
    added = {new.files[key] for key in new.files.keys() - old.files.keys()}
    removed = {old.files[key] for key in old.files.keys() - new.files.keys()}
    # If the edit adds a whole new folder, all the files in it are expected, not only those that a finding asked for.
    restored = folders_above(wanted) - before.layout.folders
    unexpected = {path for path in added - wanted if posixpath.dirname(path) not in restored}
    if moves.into_sdist:  # An optional extension is compiled once its sources are in the sdist.
        unexpected = {path for path in unexpected if not is_extension(path)}
    # The wheel is built from the sdist, so adding a file to the sdist may add it to the wheel too, and likewise for
    # removing one. Such changes are expected.
    yield from _objection("the wheel would also get", _not_installed_from(moves.into_sdist, unexpected))
    yield from _objection("the wheel would lose", _not_installed_from(moves.out_of_sdist, removed - unwanted))


def _not_installed_from(in_source: set[str], installed: set[str]) -> set[str]:
    """Return the paths in `installed` that correspond to no path in `in_source`.

    For example, the installed path 'pkg/a.py' corresponds to the source path 'src/pkg/a.py'.
    """
    unrelated = set()
    for path in installed:
        if not any(f"/{source}".endswith(f"/{path}") for source in in_source):
            unrelated.add(path)
    return unrelated


def _objections_to_sdist(before: SdistFile, after: SdistFile, moves: Moves) -> Iterator[str]:
    """Yield a message if the sdist's files did not change as `moves` asks, or if the sdist lost other files."""
    yield from _objection("the sdist still lacks", moves.into_sdist - after.files.keys())
    yield from _objection("the sdist still has", moves.out_of_sdist & after.files.keys())
    lost = before.files.keys() - after.files.keys() - moves.out_of_sdist - set(source_paths(moves.out_of_wheel))
    # A file that the edit moved to its right place in the sdist is not lost.
    lost -= {file.path for file in moves.into_wheel if file.source_path in after.files}
    lost -= set(CONFIGURATION)
    yield from _objection("the sdist would lose", {path for path in lost if not is_metadata(path)})


def _objection(words: str, paths: set[str]) -> Iterator[str]:
    """Yield `words` followed by the paths, if there are any paths."""
    if paths:
        yield f"{words} {listing(sorted(paths), 3)}"
