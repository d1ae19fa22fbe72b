"""An sdist under test, and the rules that judge it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from .._analysis.compare.source import SourceTree, open_source
from .._analysis.compare.version import other_version
from .._checks.rule import Need, SdistEvidence
from .._checks.rules.sdist import sdist_corrupt
from .._errors import WheelcheckError, hide_expected
from .._settings import Settings
from .._sources.checkout.workspace import member_named
from .._sources.forms import PROJECT_FILES
from .._text import printable
from .._wheel.sdistfile import SdistFile
from .._wheel.wheelfile import WheelFile
from . import judge
from .identity import is_readable
from .request import OptionNames
from .selection import Selection, choose
from .verdict import Outcome, Overview, Verdict

__tracebackhide__ = hide_expected


class SdistSubject:
    """`checkout` is what it was built from, if that is known. `wheels` gives the wheels under test."""

    def __init__(
        self,
        path: Path,
        settings: Settings,
        options: OptionNames,
        checkout: Path | None = None,
        wheels: Callable[[], Sequence[WheelFile]] = tuple,
    ) -> None:
        self.sdist = SdistFile(path)
        self.settings = settings
        self.skipped: dict[str, str] = {}
        self._source_path = settings.root / settings.source if settings.source else checkout
        self._options = options
        self._wheels = wheels

    def source(self, named: Path | None = None) -> SourceTree:
        """The named folder; or what the sdist was built from; or else the project that is being tested."""
        path = named or self._source_path or self.settings.root
        found = self._open(path)
        if isinstance(found, str):
            raise WheelcheckError(printable(f"{self.sdist.filename}: {found}"))
        return found

    def evidence(self) -> SdistEvidence:
        sdist = self.sdist
        why_absent: dict[Need, str] = {
            "source": self._options.no_source,
            "siblings": "there is no wheel of the sdist's release",
        }
        source = None
        if self._source_path and not self.is_damaged:
            found = self._open(self._source_path)
            if isinstance(found, str):
                why_absent["source"] = found
            else:
                source = found
        wheels = (each for each in self._wheels() if is_readable(each) and each.has("METADATA"))
        siblings = [each for each in wheels if (each.name, each.version) == (sdist.name, sdist.version)]
        return SdistEvidence(sdist, source, siblings or None, why_absent)

    @property
    def is_damaged(self) -> bool:
        """Whether it is no sdist that could be built."""
        return any(sdist_corrupt.check(SdistEvidence(self.sdist)))

    def _open(self, path: Path) -> SourceTree | str:
        """The checkout, or why it is none of this sdist."""
        path = member_named(path, self.sdist.name) or path
        source = open_source(path)
        if not path.is_dir():
            return "an sdist is compared with a project folder, and the source is an sdist"
        if source.files.isdisjoint(self.sdist.files.keys() & PROJECT_FILES):
            return f"{path} is not the project that the sdist was made from"
        if self.sdist.version and (other := other_version(path, source, self.sdist.version)):
            return f"{path} is the source of version {other}, not of the sdist"
        return source


def run_rules(subject: SdistSubject, selection: Selection) -> Verdict:
    sdist, settings = subject.sdist, subject.settings
    overview = Overview("sdist", sdist.name, sdist.version, sdist.path.stat().st_size)
    if not selection.for_sdists:
        unselected = Outcome(sdist_corrupt.name, not_checked="no selected rule judges an sdist")
        return Verdict(sdist.filename, (unselected,), settings.fail_on, overview)
    if subject.is_damaged:
        # No selection may turn it into a pass, and whatever else is wrong would only follow from this.
        others = (rule for rule in selection.for_sdists if rule is not sdist_corrupt)
        outcomes = [judge.outcome_of(sdist_corrupt, SdistEvidence(sdist), Settings())]
        outcomes += [Outcome(rule.name, not_checked="the sdist is damaged") for rule in others]
    else:
        evidence = subject.evidence()
        outcomes = [judge.outcome_of(rule, evidence, settings) for rule in selection.for_sdists]
        judge.require_named(sdist.filename, outcomes, selection)
    return Verdict(sdist.filename, tuple(outcomes), settings.fail_on, overview)


def check_alone(subject: SdistSubject, select: Collection[str], ignore: Collection[str]) -> Verdict:
    """For a call on this one sdist, in which every rule that is named has to run, and at least one."""
    selection = choose(subject.settings, select, ignore)
    if foreign := selection.named.intersection(select) - {rule.name for rule in selection.for_sdists}:
        raise WheelcheckError(f"cannot run {min(foreign)}: it does not judge an sdist")
    verdict = run_rules(subject, selection)
    if not verdict.ran:
        name, reason = next(iter(verdict.skipped.items()))
        raise WheelcheckError(printable(f"{subject.sdist.filename}: cannot run {name}: {reason}"))
    return verdict
