"""Finding the previous release: the wheel to compare with the one under test, and the tags that the release has."""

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
from ..._wheel.tags import WheelName, parse_filename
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
        """Download the published wheel to compare with `wheel`. Return None if this is the project's first release.

        `given_file` is the path of the wheel under test, or None if we built that wheel. It is used to find out whether
        the wheel under test is already published, so that it is not compared with itself.
        """
        with explained():
            result = self._search(wheel.name, root)
            _require_clear_answer(result, wheel)
            is_published = given_file is not None and _listing(result, given_file).is_published
            if previous := _previous_among(result, wheel, may_be_same_version=not is_published):
                return fetch.download(previous.file)
            in_order.confirm_first_release(wheel.name, result)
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
        result = self._searches.get(canonicalize_name(project))
        return result.answered if result else []

    def listing_of(self, file: Path, project: str, settings: Settings) -> Listing | None:
        """Return what the index says of a wheel or sdist, or None if no index was asked for the previous release."""
        with explained():
            if settings.previous is True:
                self._search(project, settings.root)
            result = self._searches.get(canonicalize_name(project), SearchResult([]))
            successful = [answer for answer in result.answers if not answer.problem]
            indexes = [answer for answer in successful if answer.is_index]
            return _listing(SearchResult(indexes), file) if indexes else None

    def tags_of(self, release: WheelName, source: str | None, root: Path) -> frozenset[Tag]:
        """Return the tags of all the wheels of a release, from a SOURCE or else from the index."""
        tags = set(release.tags)
        source_forms = forms.parse(source, root) if source else []
        if source is None or source_forms[0].kind == "requirement":
            for file in self._search(release.name, root).files:
                if file.version == release.version and not file.yanked:
                    tags |= file.tags
        for form in source_forms:
            with suppress(ValueError):
                name, version, file_tags = parse_filename(Path(form.location).name)
                if (name, version) == (release.name, release.version):
                    tags |= file_tags
        return frozenset(tags)

    def _search(self, project: str, root: Path) -> SearchResult:
        project = canonicalize_name(project)
        with self._lock:
            if project not in self._searches:
                named = read_named_indexes(root)
                self._searches[project] = in_order.search(project, named.for_own_releases(), named.find_links)
            return self._searches[project]


def _listing(result: SearchResult, file: Path) -> Listing:
    """Return the project's status on the index, and whether `file` or another file of that name is published."""
    answers_with_project = [answer for answer in result.answers if answer.has_project]
    answer = (answers_with_project or result.answers)[0]
    same_name = [published.file for published in result.files if published.file.name.lower() == file.name.lower()]
    is_published = any(_has_contents_of(remote, file) for remote in same_name)
    is_name_taken = bool(same_name) and not is_published
    return Listing(answer.location, answer.status, is_published, is_name_taken)


def _has_contents_of(published: RemoteFile, file: Path) -> bool:
    if published.digest:
        algorithm, value = published.digest
        return file_hash(file, algorithm) == value
    downloaded, _ = fetch.download(published)
    return filecmp.cmp(downloaded, file, shallow=False)


def _require_clear_answer(result: SearchResult, wheel: WheelName) -> None:
    """Raise if the search may have missed a release, because an index failed or has quarantined the project."""
    if not result.complete:
        raise fetch.unreachable(f"the release before {wheel.name} {wheel.version}", result)
    for answer in result.answers:
        if answer.status == "quarantined":
            raise WheelcheckError(
                printable(
                    f"{wheel.name} is quarantined at {answer.location}, which hides its releases and takes no uploads. "
                    "Ask the administrators of the index; until then, name the previous wheel."
                )
            )


def _previous_among(result: SearchResult, wheel: WheelName, *, may_be_same_version: bool) -> Published | None:
    """Return the published wheel to compare with `wheel`, or None if there is no earlier release.

    `may_be_same_version` is true if `wheel` is not itself one of the published files. A published release with the same
    version is then taken as the previous release, since the code has changed after it without a new version. If that
    release is yanked, an earlier one is preferred.
    """
    wanted = Comparable(wheel.tags)
    earlier = [published for published in result.files if published.version < wheel.version]
    same_version = [published for published in result.files if published.version == wheel.version]
    if may_be_same_version:
        chosen = fetch.best(same_version, wanted)
        if chosen and not (chosen.yanked and earlier):
            return chosen
    if not earlier:
        if result.files and not same_version:
            oldest = min(published.version for published in result.files)
            raise _below_every_release(wheel, oldest)
        return None
    _refuse_untagged(result, wheel)
    candidates = _what_users_install(earlier, wheel.version)
    if chosen := fetch.best(candidates, wanted):
        return chosen
    newest = max(published.version for published in candidates)
    offered = fetch.wheel_tags(candidates, newest)
    raise NoCounterpart(
        printable(
            f"no earlier release of {wheel.name} has a wheel to compare with {wanted}: "
            f"{newest} has only {listing(offered) or 'an sdist'}. Name the previous wheel, or an sdist to build."
        )
    )


def _what_users_install(files: list[Published], new_version: Version) -> list[Published]:
    """Leave out yanked files and pre-releases, unless that would leave nothing.

    Pre-releases stay if the new version is an alpha, a beta or a release candidate itself.
    """
    not_yanked = [published for published in files if not published.yanked]
    candidates = not_yanked or files
    if new_version.is_prerelease and not new_version.is_devrelease:
        return candidates
    final_releases = [published for published in candidates if not published.version.is_prerelease]
    return final_releases or candidates


def _below_every_release(wheel: WheelName, oldest: Version) -> WheelcheckError:
    return WheelcheckError(
        f"{wheel.name} {wheel.version} is below every published release (the oldest is {oldest}), so it is no first "
        "release. If the version comes from git, fetch the tags (fetch-depth: 0); or name the previous release."
    )


def _refuse_untagged(result: SearchResult, wheel: WheelName) -> None:
    """Raise for a version such as 0.1.dev5, which setuptools-scm and hatch-vcs give to a clone without tags.

    Otherwise an ancient 0.0.1 would be taken for the previous release.
    """
    newest = max(published.version for published in result.files)
    looks_untagged = wheel.version.is_devrelease and wheel.version.release in ((0, 0), (0, 1))
    if looks_untagged and newest.release[:2] > (0, 1):
        raise WheelcheckError(
            f"{wheel.name} {wheel.version} is the version of a clone without tags, and {newest} is published. "
            "Fetch the tags (fetch-depth: 0), or name the previous release."
        )
