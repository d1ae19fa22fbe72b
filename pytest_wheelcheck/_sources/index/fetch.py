"""Choosing a published file, and downloading it into the cache."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import BuildTag, parse_wheel_filename
from packaging.version import Version

from ..._disk import file_hash
from ..._errors import NoCounterpart, WheelcheckError, hide_expected
from ..._text import listing, printable
from ..._wheel.metadata import parse_requires_python
from ..._wheel.pythons import allows
from ..._wheel.tags import tag_text
from .. import cache
from ..forms import Form, shown
from ..origin import Found, Origin
from . import pages, transfer
from .fit import Comparable, Installable, Preference, best_rank
from .pages import Published, RemoteFile, SearchResult
from .pip_config import read_config

__tracebackhide__ = hide_expected


def wheel(form: Form, wanted: Preference, search: Callable[[str], SearchResult], index_url: str | None = None) -> Found:
    """Download the wheel that `form` names by a URL or by a requirement.

    For a requirement, `search` lists the project's published files, and `wanted` ranks the wheels among them. For a
    URL, the credentials in `index_url` are used if both URLs are on the same server.
    """
    if form.kind == "wheel-url":
        return download(_file_at_url(form, index_url))
    requirement = Requirement(form.location)
    result = search(requirement.name)
    wheels = [published for published in _matching_files(requirement, result) if published.tags]
    if not wheels:
        advice = f"build it with build_wheel({str(requirement)!r}), or with `wheelcheck build`"
        raise _not_found(result, f"{requirement} has no published wheel, only an sdist; {advice}")
    python = wanted.python
    # A pinned release is fetched whatever its Requires-Python says, because it is only read and not installed.
    if python is None and isinstance(wanted, Installable) and not _is_pinned(requirement):
        python = sys.version_info[:3]
    allowed = wheels
    if python is not None:
        allowed = [published for published in wheels if _allows(published, python)]
    # If the user gave a sha256, prefer the wheel that has it to any other wheel that fits.
    with_given_hash = [published for published in allowed if published.file.digest == ("sha256", form.sha256)]
    chosen = best(with_given_hash, wanted) or best(allowed, wanted)
    if chosen:
        file = chosen.file
        if form.sha256:
            file = replace(file, digest=("sha256", form.sha256))
        return download(file)
    newest = max(wheels, key=lambda published: published.version)
    if best(wheels, wanted):  # A wheel's tags fit, so Requires-Python has ruled that wheel out.
        message = f"{requirement} has no wheel for {wanted}: it requires Python {newest.requires_python}"
        raise _not_found(result, message)
    offered = wheel_tags(wheels, newest.version)
    message = f"{requirement} has no wheel for {wanted}; {newest.version} has {listing(offered, 12)}"
    error = _not_found(result, message)
    if isinstance(wanted, Comparable):
        raise NoCounterpart(str(error))
    raise error


def wheel_through_pip(form: Form, wanted: Preference, index_url: object) -> Found:
    """Download a wheel from the indexes and find-links in pip's configuration, or from `index_url` if it is given."""
    if index_url is not None and not (isinstance(index_url, str) and index_url.strip()):
        raise WheelcheckError(f"index_url is a URL in a string, not {shown(repr(index_url))}")
    return wheel(form, wanted, lambda project: pages.search(project, index_url), index_url)


def sdist(form: Form) -> Path:
    """Download the sdist at a URL, or the sdist of the newest release that a requirement allows."""
    if form.kind == "sdist-url":
        path, _ = download(_file_at_url(form, None))
        return path
    requirement = Requirement(form.location)
    result = pages.search(requirement.name)
    sdists = [published for published in _matching_files(requirement, result) if not published.tags]
    if not sdists:
        raise _not_found(result, f"{requirement} has no published sdist to build; get its wheel with fetch_wheel")
    newest = max(sdists, key=lambda published: (published.version, published.file.name.endswith(".tar.gz")))
    path, _ = download(newest.file)
    return path


def download(file: RemoteFile) -> Found:
    """Download a file into the cache, and return its path and origin.

    A cached copy is used only if the file's expected hash is known, because the file at a URL may be replaced.
    """
    where = _host_or_folder(file.url)
    if file.digest:
        entry = cache.find(cache.key_of("download", file.name, file.digest))
        if entry:
            return entry.folder / file.name, Origin(f"reused from the cache, as published at {where}")
    with cache.staging() as staged:
        transfer.download(file, staged / file.name)
        algorithm = file.digest[0] if file.digest else "sha256"
        digest = algorithm, file_hash(staged / file.name, algorithm)
        if file.digest and digest != file.digest:
            raise WheelcheckError(
                printable(f"{file.name} from {where} has the {algorithm} hash {digest[1]}, not {file.digest[1]}")
            )
        key = cache.key_of("download", file.name, digest)
        entry = cache.find(key) or cache.publish(staged, key)
    return entry.folder / file.name, Origin(f"fetched from {where}")


def _host_or_folder(url: str) -> str:
    """Return the server of a URL, or the folder of a file: URL, for use in a message."""
    if url.startswith("file:"):
        return shown(url.rpartition("/")[0])
    scheme, _, rest = url.partition("://")
    return shown(f"{scheme}://{rest.partition('/')[0]}")


def _file_at_url(form: Form, index_url: str | None) -> RemoteFile:
    config = read_config(index_url) if index_url else None
    digest = ("sha256", form.sha256) if form.sha256 else None
    return RemoteFile(form.location, digest, config)


def _matching_files(requirement: Requirement, result: SearchResult) -> list[Published]:
    """Return the files of the releases that a requirement allows. A yanked file counts only if pinned (PEP 592)."""
    is_pinned = _is_pinned(requirement)
    files = result.files
    if not is_pinned:
        files = [published for published in files if not published.yanked]
    available_versions = {published.version for published in files}
    versions = set(requirement.specifier.filter(available_versions))
    # While an index is down, the newest release is unknown. Only a pinned version that was found can be used.
    if not result.complete and not (versions and is_pinned):
        raise unreachable(str(requirement), result)
    if versions:
        return [published for published in files if published.version in versions]
    if not result.files:
        raise _not_found(result, f"no project named {requirement.name!r} was found at {listing(result.answered)}")
    newest_first = sorted({published.version for published in result.files}, reverse=True)
    raise _not_found(result, f"no release matches {requirement}; there are {listing(map(str, newest_first), 8)}")


def best(files: Iterable[Published], wanted: Preference) -> Published | None:
    """Return the wheel that fits best, from the newest release that has a wheel that fits."""
    fitting = [published for published in files if best_rank(wanted, published.tags) is not None]
    if not fitting:
        return None
    newest = max(published.version for published in fitting)
    wheels = [published for published in fitting if published.version == newest]
    # `min` takes the first of equal wheels, so the highest build number wins a tie.
    wheels.sort(key=_build_number, reverse=True)
    return min(wheels, key=lambda published: (published.yanked, best_rank(wanted, published.tags)))


def wheel_tags(files: Iterable[Published], version: Version) -> list[str]:
    """Return the tags of one release's wheels as their file names have them, such as "py2.py3-none-any"."""
    tags = set()
    for published in files:
        if published.version == version and published.tags:
            tags.add(tag_text(published.file.name))
    return sorted(tags)


def _build_number(wheel: Published) -> BuildTag:
    _, _, build, _ = parse_wheel_filename(wheel.file.name)
    return build


def _is_pinned(requirement: Requirement) -> bool:
    """Return whether a requirement names one exact version, as demo==1.0 does and demo==1.* does not."""
    for specifier in requirement.specifier:
        if specifier.operator in ("==", "===") and "*" not in specifier.version:
            return True
    return False


def _allows(published: Published, python: tuple[int, ...]) -> bool:
    """Return whether a file's Requires-Python allows a version. An invalid Requires-Python allows every version."""
    return allows(parse_requires_python(published.requires_python), python)


def unreachable(what: str, result: SearchResult) -> WheelcheckError:
    """Return the error for a search that did not complete. `what` names what was looked for."""
    reasons = "; ".join(result.failed) or "pip is set to use no index and no find-links"
    return WheelcheckError(printable(f"cannot reach the index to look for {what}: {reasons}"))


def _not_found(result: SearchResult, message: str) -> WheelcheckError:
    """Return an error that has the message, and a line for each location that could not be searched."""
    lines = [message]
    lines += [f"not searched: {failure}" for failure in result.failed]
    return WheelcheckError("\n  ".join(printable(line) for line in lines))
