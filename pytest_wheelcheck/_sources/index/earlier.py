"""The release before the one under test: the wheel to compare each of ours with, and all that it was built for."""

from __future__ import annotations

import filecmp
import threading
from contextlib import suppress
from pathlib import Path

from packaging.tags import Tag
from packaging.utils import canonicalize_name
from packaging.version import Version

from ..._disk import file_hash
from ..._errors import NoCounterpart, WheelcheckError, hide_expected
from ..._settings import Settings
from ..._text import listing, printable
from ..._wheel.tags import WheelName, parse_filename, tag_text
from .. import forms
from ..origin import Found
from ..planned import explained, plan_comparable
from . import fetch, in_order
from .fit import Comparable
from .listing import Listing
from .named import read_named_indexes
from .pages import Published, RemoteFile, SearchResult

__tracebackhide__ = hide_expected


class EarlierReleases:
    """Finds previous releases for all the wheels of a run. It is thread-safe, and searches once for each project.

    In each method, `root` is the project's folder, whose settings may name its index.
    """

    def __init__(self) -> None:
        self._searches: dict[str, SearchResult] = {}
        self._lock = threading.Lock()

    def last_published(self, wheel: WheelName, root: Path, given_file: Path | None) -> Found | None:
        """Return the published wheel to compare with, or None for a first release.

        `given_file` is the wheel under test, unless we built it. It may be a published file itself.
        """
        with explained():
            found = self._search(wheel.name, root)
            _require_clear_answer(found, wheel)
            is_published = given_file is not None and _listing(found, given_file).is_published
            if previous := _previous_among(found, wheel, may_be_same_version=not is_published):
                return fetch.download(previous.file)
            in_order.confirm_first_release(wheel.name, found)
        return None

    def from_source(self, wheel: WheelName, source: str, settings: Settings, base: Path) -> Found:
        """Return the wheel of a SOURCE that is best compared with `wheel`."""
        with explained():
            planned = plan_comparable(source, wheel, settings, base)
            if planned.preference:
                return fetch.wheel(planned.form, planned.preference, lambda name: self._search(name, settings.root))
        return planned.get()

    def searched_for(self, project: str) -> list[str]:
        """Return the indexes and find-links locations that have answered about the project."""
        found = self._searches.get(canonicalize_name(project))
        return found.answered if found else []

    def listing_of(self, file: Path, project: str, settings: Settings) -> Listing | None:
        """Return what the index says of a wheel or sdist, or None if the previous release is not sought there."""
        with explained():
            if settings.previous is True:
                self._search(project, settings.root)
            found = self._searches.get(canonicalize_name(project), SearchResult([]))
            indexes = [answer for answer in found.answers if answer.is_index and not answer.problem]
            return _listing(SearchResult(indexes), file) if indexes else None

    def tags_of(self, release: WheelName, source: str | None, root: Path) -> frozenset[Tag]:
        """Return the tags of all the wheels that a SOURCE, or else the index, has of the same release."""
        tags = set(release.tags)
        found = forms.parse(source, root) if source else []
        if source is None or found[0].kind == "requirement":
            for file in self._search(release.name, root).files:
                if file.version == release.version and not file.yanked:
                    tags |= file.tags
        for form in found:
            with suppress(ValueError):
                name, version, more = parse_filename(Path(form.location).name)
                if (name, version) == (release.name, release.version):
                    tags |= more
        return frozenset(tags)

    def _search(self, project: str, root: Path) -> SearchResult:
        project = canonicalize_name(project)
        with self._lock:
            if project not in self._searches:
                named = read_named_indexes(root)
                self._searches[project] = in_order.search(project, named.for_own_releases(), named.find_links)
            return self._searches[project]


def _listing(found: SearchResult, file: Path) -> Listing:
    telling_answers = [answer for answer in found.answers if answer.files or answer.status]
    answer = (telling_answers or found.answers)[0]
    namesakes = [published.file for published in found.files if published.file.name.lower() == file.name.lower()]
    is_published = any(_has_contents_of(namesake, file) for namesake in namesakes)
    return Listing(answer.location, answer.status, is_published, bool(namesakes) and not is_published)


def _has_contents_of(published: RemoteFile, file: Path) -> bool:
    if published.digest:
        algorithm, value = published.digest
        return file_hash(file, algorithm) == value
    downloaded, _ = fetch.download(published)
    return filecmp.cmp(downloaded, file, shallow=False)


def _require_clear_answer(found: SearchResult, of: WheelName) -> None:
    if not found.complete:
        raise fetch.unreachable(f"the release before {of.name} {of.version}", found)
    for answer in found.answers:
        if answer.status == "quarantined":
            raise WheelcheckError(
                printable(
                    f"{of.name} is quarantined at {answer.location}, which hides its releases and takes no uploads. "
                    "Ask the administrators of the index; until then, name the previous wheel."
                )
            )


def _previous_among(found: SearchResult, of: WheelName, *, may_be_same_version: bool) -> Published | None:
    """Return the published wheel to compare with `of`, or None if there is no earlier release.

    `may_be_same_version` says that the wheel is not itself a published file. If its version is published, the code
    has then changed since that release, which is therefore the previous one, unless it is yanked.
    """
    wanted = Comparable(of.tags)
    earlier = [each for each in found.files if each.version < of.version]
    same = [each for each in found.files if each.version == of.version]
    if may_be_same_version:
        chosen = fetch.best(same, wanted)
        if chosen and not (chosen.yanked and earlier):
            return chosen
    if not earlier:
        if found.files and not same:
            raise _below_every_release(of, min(each.version for each in found.files))
        return None
    _refuse_untagged(found, of)
    # Compare with what users install: a release that is not yanked, and is final unless `of` is a pre-release too.
    candidates = [each for each in earlier if not each.yanked] or earlier
    if not of.version.is_prerelease or of.version.is_devrelease:
        candidates = [each for each in candidates if not each.version.is_prerelease] or candidates
    if chosen := fetch.best(candidates, wanted):
        return chosen
    newest = max(each.version for each in candidates)
    offered = sorted({tag_text(each.file.name) for each in candidates if each.version == newest and each.tags})
    raise NoCounterpart(
        printable(
            f"no earlier release of {of.name} has a wheel to compare with {wanted}: "
            f"{newest} has only {listing(offered) or 'an sdist'}. Name the previous wheel, or an sdist to build."
        )
    )


def _below_every_release(of: WheelName, oldest: Version) -> WheelcheckError:
    return WheelcheckError(
        f"{of.name} {of.version} is below every published release (the oldest is {oldest}), so it is no first "
        "release. If the version comes from git, fetch the tags (fetch-depth: 0); or name the previous release."
    )


def _refuse_untagged(found: SearchResult, of: WheelName) -> None:
    """Raise for a version such as 0.1.dev5, which setuptools-scm and hatch-vcs give to a clone without tags.

    Otherwise an ancient 0.0.1 would be taken for the previous release.
    """
    newest = max(each.version for each in found.files)
    if of.version.is_devrelease and of.version.release in ((0, 0), (0, 1)) and newest.release[:2] > (0, 1):
        raise WheelcheckError(
            f"{of.name} {of.version} is the version of a clone without tags, and {newest} is published. "
            "Fetch the tags (fetch-depth: 0), or name the previous release."
        )
