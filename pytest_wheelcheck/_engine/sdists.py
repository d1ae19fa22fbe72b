"""An sdist under test, and the rules that judge it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .._analysis.compare.source import SourceTree, open_source
from .._analysis.compare.version import other_version, why_outdated
from .._checks.rule import RuleInput, SdistEvidence
from .._checks.rules.sdist import sdist_corrupt
from .._checks.rules.sdist_versions import unsafe_path
from .._errors import WheelcheckError, hide_expected
from .._finding import Finding
from .._settings import Settings
from .._sources.checkout.workspace import member_named
from .._sources.forms import PROJECT_FILES
from .._text import printable
from .._wheel.paths import kinds_of
from .._wheel.sdistfile import SdistFile
from .._wheel.wheelfile import WheelFile
from . import judge
from .identity import is_readable
from .previous import new_earlier_releases
from .request import OptionNames
from .selection import Selection, choose
from .unused import with_unused_of_sdist
from .verdict import Excused, Outcome, Overview, Verdict

if TYPE_CHECKING:
    from .._sources.index.earlier import EarlierReleases

__tracebackhide__ = hide_expected


class SdistUnderTest:
    """An sdist, with the source and the wheels that it can be compared with.

    `checkout` is the folder that the sdist was built from, if that is known. `own_project` is the fallback: the folder
    of a project of the same name that wheelcheck is running in. `wheels` returns the wheels to compare with, and
    `built_from_it` is true if they were built from this sdist.
    """

    def __init__(
        self,
        path: Path,
        settings: Settings,
        options: OptionNames,
        checkout: Path | None = None,
        wheels: Callable[[], Sequence[WheelFile]] = tuple,
        *,
        own_project: Path | None = None,
        built_from_it: bool = False,
        earlier_releases: Callable[[], EarlierReleases] = new_earlier_releases,
    ) -> None:
        self.sdist = SdistFile(path)
        self.settings = settings
        self.skipped: dict[str, str] = {}
        self.excused: set[Excused] = set()
        self.unused_exceptions: list[Finding] = []
        self._earlier_releases = earlier_releases
        self._source_path = settings.root / settings.source if settings.source else checkout
        self._checkout = checkout
        self._options = options
        self._wheels = wheels
        self._own_project = own_project
        self._built_from_it = built_from_it

    def source(self, named: Path | None = None) -> SourceTree:
        """Return the source to compare with, or raise if it does not match the sdist.

        The first of these is used: `named`, the `source` setting, the folder that the sdist was built from, the project
        under test.
        """
        path = named or self._source_path or self._own_project or self.settings.root
        source_or_reason = self._open(path)
        if isinstance(source_or_reason, str):
            raise WheelcheckError(printable(f"{self.sdist.filename}: {source_or_reason}"))
        return source_or_reason

    def evidence(self, *, is_by_product: bool = False) -> SdistEvidence:
        """Gather the inputs of the sdist's rules. For each input that is absent, record the reason."""
        sdist = self.sdist
        why_absent: dict[RuleInput, str] = {
            "source": self._options.no_source,
            "listing": self._options.no_listing,
            "siblings": "there is no wheel of the sdist's release",
        }
        wheels = []
        for wheel in self._wheels():
            if is_readable(wheel) and wheel.has("METADATA") and wheel.name == sdist.name:
                wheels.append(wheel)
        source_or_reason: SourceTree | str = why_absent["source"]
        if self._source_path and not self.is_damaged:
            source_or_reason = self._open(self._source_path)
        elif self._own_project and not self.is_damaged:
            source_or_reason = self._open_own_project(self._own_project, wheels)
        source = None
        if isinstance(source_or_reason, str):
            why_absent["source"] = printable(source_or_reason)
        else:
            source = source_or_reason
        siblings = [wheel for wheel in wheels if wheel.version == sdist.version]
        listing = None
        if self.settings.previous is not False:
            listing = self._earlier_releases().listing_of(sdist.path, sdist.name, self.settings)
        return SdistEvidence(sdist, source, siblings or None, why_absent, self._built_from_it, is_by_product, listing)

    @property
    def is_damaged(self) -> bool:
        """Whether the file is unreadable, or is no sdist."""
        return any(sdist_corrupt.check(SdistEvidence(self.sdist)))

    def _open_own_project(self, folder: Path, wheels: Sequence[WheelFile]) -> SourceTree | str:
        """Return the checkout, or the reason why the sdist cannot be compared with it."""
        try:
            source = self._open(folder)
        except WheelcheckError as error:
            return f"the checkout cannot be listed: {error}"
        if isinstance(source, str):
            return source
        if not _has_the_code_of(source, self.sdist):
            return f"none of the sdist's modules is in {folder}"
        wheel_versions = [wheel.version for wheel in wheels]
        return why_outdated(folder, source, self.sdist.version, wheel_versions) or source

    def _open(self, path: Path) -> SourceTree | str:
        """Return the checkout at `path`, or the reason why it is not this sdist's source."""
        path = member_named(path, self.sdist.name) or path
        source = open_source(path)
        if not path.is_dir():
            return "an sdist is compared with a project folder, and the source is an sdist"
        if source.files.isdisjoint(self.sdist.files.keys() & PROJECT_FILES):
            return f"{path} is not the project that the sdist was made from"
        if self._built_from_it and path == self._checkout:
            return source
        other = other_version(path, source, self.sdist.version) if self.sdist.version else None
        if other:
            return f"{path} is the source of version {other}, not of the sdist"
        return source


def _has_the_code_of(source: SourceTree, sdist: SdistFile) -> bool:
    """Return whether the source tree has one of the sdist's modules, or the sdist has no module to look for.

    Unrelated projects share paths such as setup.py and tests/__init__.py, so those do not count.
    """
    modules = []
    for path in sdist.files:
        if path.endswith(".py") and not kinds_of(path.removeprefix("src/"), sdist.name):
            modules.append(path)
    return not modules or not source.files.isdisjoint(modules)


def run_rules(under_test: SdistUnderTest, selection: Selection, *, is_by_product: bool = False) -> Verdict:
    """Run the selected rules on an sdist.

    `is_by_product` means that the sdist was built only as a step towards a wheel, so it is judged less strictly.
    With the pypi profile, every sdist is judged as an upload.
    """
    sdist, settings = under_test.sdist, under_test.settings
    overview = Overview("sdist", sdist.name, sdist.version, sdist.path.stat().st_size, is_by_product=is_by_product)
    if not selection.for_sdists:
        unselected = Outcome(sdist_corrupt.name, not_checked="no selected rule applies to an sdist")
        return Verdict(sdist.filename, (unselected,), settings.fail_on, overview)
    if under_test.is_damaged:
        # A damaged sdist is an error even if `sdist-corrupt` is not selected. The other rules are skipped, since they
        # would only report the same damage.

        outcomes = [judge.outcome_of(sdist_corrupt, SdistEvidence(sdist), Settings())]
        for rule in selection.for_sdists:
            if rule is not sdist_corrupt:
                outcomes.append(Outcome(rule.name, not_checked="the sdist is damaged"))
    else:
        evidence = under_test.evidence(is_by_product=is_by_product and settings.profile != "pypi")
        outcomes = [judge.outcome_of(rule, evidence, settings) for rule in selection.for_sdists]
        judge.require_named(sdist.filename, outcomes, selection)
    return Verdict(sdist.filename, tuple(outcomes), settings.fail_on, overview, selection.ignored)


def check_unpackable(path: Path, settings: Settings) -> Verdict:
    """Judge only whether an installer could unpack the sdist and build from it."""
    sdist = SdistFile(path)
    outcomes = [judge.outcome_of(sdist_corrupt, SdistEvidence(sdist), Settings())]
    if not outcomes[0].findings:
        outcomes.append(judge.outcome_of(unsafe_path, SdistEvidence(sdist), settings))
    overview = Overview("sdist", sdist.name, sdist.version, path.stat().st_size)
    return Verdict(sdist.filename, tuple(outcomes), "error", overview)


def check_alone(under_test: SdistUnderTest, select: Collection[str], ignore: Collection[str]) -> Verdict:
    """Check one sdist for `Sdist.check`. Raises if a rule that is selected by name cannot run, or if no rule can."""
    selection = choose(under_test.settings, select, ignore)
    applicable = {rule.name for rule in (*selection.for_sdists, *selection.for_settings)}
    if inapplicable := selection.named.intersection(select) - applicable:
        raise WheelcheckError(f"cannot run {min(inapplicable)}: it does not apply to an sdist")
    verdict = run_rules(under_test, selection)
    if not verdict.ran:
        name, reason = next(iter(verdict.skipped.items()))
        raise WheelcheckError(printable(f"{under_test.sdist.filename}: cannot run {name}: {reason}"))
    return with_unused_of_sdist(verdict, under_test.settings, selection)
