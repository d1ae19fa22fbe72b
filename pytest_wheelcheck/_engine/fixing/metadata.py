"""Finding misspelt classifiers without a build, and checking that a build has the corrected metadata."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..._analysis.classifiers import meant_classifier
from ..._analysis.compare.manifest import Item, manifest_of
from ..._analysis.upload_metadata import classifier_refusal
from ..._checks.rules.upload import upload_unknown_classifier
from ..._edits.backends import recipe_for
from ..._edits.project import Project
from ..._finding import Clues, Correction, Finding
from ..._settings import Settings
from ..._text import listing
from ..._wheel.wheelfile import WheelFile
from ..selection import expand


def misspelt_classifiers(project: Project, settings: Settings) -> Iterator[Finding]:
    """Yield a finding for each misspelt classifier in the configuration.

    The rule that checks the wheel's classifiers is not enough here. It runs only with the pypi profile, and some
    backends refuse to build a wheel with a misspelt classifier.
    """
    rule = upload_unknown_classifier.name
    if rule in expand(settings.ignore):
        return
    _, listed = recipe_for(project).declarations(project).classifiers()
    accept_entries = [entry for entry in settings.accept if entry.rule == rule]
    for classifier in listed:
        if any(entry.matches(classifier) for entry in accept_entries):
            continue
        if meant := meant_classifier(classifier):
            clues = Clues(correction=Correction("classifier", meant, classifier))
            yield Finding(rule, "error", classifier_refusal(classifier).message, subjects=(classifier,), _clues=clues)


def objections_to_metadata(
    before: WheelFile | None, after: WheelFile, corrections: Collection[Correction]
) -> Iterator[str]:
    """Yield each way in which the metadata changed less, or more, than the corrections ask."""
    classifiers = after.metadata.get_all("Classifier")
    for correction in corrections:
        if correction.field == "classifier" and (correction.old in classifiers or correction.new not in classifiers):
            yield f"the wheel does not have {correction.new!r} in the place of {correction.old!r}"
        if correction.field == "py2" and any(tag.interpreter == "py2" for tag in after.tags):
            yield "the wheel is still tagged py2"
    if before is not None:
        yield from _objections_to_difference(_items_of(before), _items_of(after), corrections)


def _objections_to_difference(old: set[Item], new: set[Item], corrections: Collection[Correction]) -> Iterator[str]:
    """Yield an objection if a new dependency is absent, or if metadata changed that no correction is about."""
    required = set()
    for correction in corrections:
        if correction.field == "dependency":
            required.add(canonicalize_name(Requirement(correction.new).name))
    added = set()
    for item in new - old:
        if item.kind == "requires" and item.name in required and not item.extra:
            added.add(item)
    if absent := required - {item.name for item in added}:
        yield f"the wheel still does not require {listing(sorted(absent), 3)}"
    changed: Collection[Item] = (old ^ new) - added
    if any(correction.field == "python" for correction in corrections):
        changed = [item for item in changed if item.kind != "requires-python"]
    if changed:
        descriptions = {str(item) for item in changed}
        yield f"the wheel's metadata would change: {listing(sorted(descriptions), 3)}"


def _items_of(wheel: WheelFile) -> set[Item]:
    """Return the items of the wheel's metadata, with the paths of licence files blanked.

    Those paths contain the version, as in 'demo-1.0.dist-info/LICENSE'. If the version is taken from git, any edit can
    change it.
    """
    return {item._replace(path="") for item in manifest_of(wheel).items}
