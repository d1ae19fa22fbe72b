"""The indexes that a project or its user names for uv, Poetry or PDM, and that pip does not know of."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from packaging.utils import canonicalize_name

from ..._errors import WheelcheckError, hide_expected
from ..forms import shown
from . import pip_config, uv_config
from .uv_config import UvTable

__tracebackhide__ = hide_expected


@dataclass(frozen=True)
class Index:
    """`url` includes the login, if there is one. A flat index is a find-links location.

    An explicit index serves only the requirements that are pinned to it. A default one replaces the public index.
    """

    url: str = field(repr=False)
    name: str = ""
    is_flat: bool = False
    is_explicit: bool = False
    is_default: bool = False
    takes_uploads: bool = False
    is_the_projects: bool = True  # False if it is set for every project, by a variable or in the user's uv.toml

    @property
    def plain_http_hosts(self) -> tuple[str, ...]:
        """The trusted-host values that pip needs for this index. uv, Poetry and PDM allow plain http without them."""
        parts = urlsplit(self.url)
        return (f"{parts.hostname}:{parts.port or 80}",) if parts.scheme == "http" else ()


# Stands for all that pip is configured with, which takes the place of the public index.
PIP = Index("", "pip")


@dataclass(frozen=True)
class Pin:
    """A requirement that must come from one index, where the marker holds and the extra is installed."""

    project: str
    index: Index
    marker: str = ""
    extra: str = ""


@dataclass(frozen=True)
class NamedIndexes:
    """`in_order` is searched until an index has the project. `others` are the explicit indexes."""

    in_order: tuple[Index, ...] = (PIP,)
    others: tuple[Index, ...] = ()
    pins: tuple[Pin, ...] = ()
    find_links: tuple[str, ...] = field(default=(), repr=False)
    upload_url: str = field(default="", repr=False)

    def for_own_releases(self) -> list[Index]:
        """Return the indexes to ask for the project itself. The public one is last, since the name may be private."""
        named = _private([*self.in_order, *self.others])
        if targets := [index for index in named if index.takes_uploads]:
            return targets
        is_uploaded_elsewhere = self.upload_url and not _is_public(self.upload_url, "", "upload.", "test.")
        if is_uploaded_elsewhere and not (named or pip_config.is_set("index-url", "extra-index-url", "no-index")):
            raise WheelcheckError(
                f"the project is published to {shown(self.upload_url)}, and names no index for it; set `check-url` "
                "in [tool.uv], or pip's index-url"
            )
        return [*named, PIP] if PIP in self.in_order else list(named)


def read_named_indexes(root: Path) -> NamedIndexes:
    """Return the indexes for the project in `root`, in the order in which its own tool would search them."""
    try:
        named = _uv_indexes(root)
        named = _with_poetry_sources(named, uv_config.tool_table(root, "poetry"))
        return _with_pdm_sources(named, uv_config.tool_table(root, "pdm"))
    except (AttributeError, LookupError, TypeError, ValueError):
        # The exception is not quoted, because it may hold a URL with its password.
        raise WheelcheckError(
            f"cannot read the indexes that are set for {root}; each needs a table with a valid `url`"
        ) from None


def address_of(url: str) -> str:
    """Return the URL without its login and its last slash, so that two spellings of one index are equal."""
    return re.sub(r"(?<=://)[^/]*@", "", url).rstrip("/")


def _uv_indexes(root: Path) -> NamedIndexes:
    """https://docs.astral.sh/uv/concepts/indexes/"""
    project_tables, machine_tables = uv_config.project_tables(root), uv_config.machine_tables()
    pip_has_no_index = pip_config.is_set("no-index")
    indexes = [] if pip_has_no_index else list(_uv_variables())
    for table in project_tables:
        indexes += _uv_table_indexes(table)
    if not pip_has_no_index:
        for table in machine_tables:
            indexes += [replace(index, is_the_projects=False) for index in _uv_table_indexes(table)]

    by_name: dict[str, Index] = {}
    for index in indexes:
        by_name.setdefault(index.name or index.url, index)
    indexes = list(by_name.values())
    in_order = [index for index in indexes if not (index.is_default or index.is_explicit)]
    default = next((index for index in indexes if index.is_default), PIP)
    if not default.is_explicit:
        in_order.append(default)
    # The user has set a default index for uv and another for pip. Either may have this project.
    if not default.is_the_projects and pip_config.is_set("index-url", "extra-index-url"):
        in_order.append(PIP)

    find_links = [each for each in os.environ.get("UV_FIND_LINKS", "").split(",") if each]
    pins: list[Pin] = []
    for table in (*project_tables, *machine_tables):
        find_links += [_located(each, table.file) for each in table.settings.get("find-links", ())]
        pins += _pins(table.settings.get("sources", {}), "index", by_name)
    explicit = [index for index in indexes if index.is_explicit]
    upload_urls = (table.settings.get("publish-url") for table in project_tables)
    upload_url = str(next(filter(None, upload_urls), ""))
    return NamedIndexes(_searched(in_order), tuple(explicit), tuple(pins), tuple(find_links), upload_url)


def _uv_variables() -> Iterator[Index]:
    for variable in ("UV_INDEX", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL", "UV_INDEX_URL"):
        for value in os.environ.get(variable, "").split():
            name, url = "", value
            if match := re.fullmatch(r"([\w.-]+)=(.+)", value):
                name, url = match.groups()
            is_default = variable in ("UV_DEFAULT_INDEX", "UV_INDEX_URL")
            yield Index(_with_login(url, "UV_INDEX", name), name, is_default=is_default, is_the_projects=False)


def _uv_table_indexes(table: UvTable) -> Iterator[Index]:
    for entry in table.settings.get("index", ()):
        name = entry.get("name", "")
        yield Index(
            _with_login(_located(entry["url"], table.file), "UV_INDEX", name),
            name,
            is_flat=entry.get("format") == "flat",
            is_explicit=bool(entry.get("explicit")),
            is_default=bool(entry.get("default")),
            takes_uploads="publish-url" in entry,
        )
    if url := table.settings.get("check-url"):  # The index of the place that `uv publish` uploads to.
        yield Index(url, is_explicit=True, takes_uploads=True)
    for settings in (table.settings, table.settings.get("pip", {})):
        for url in settings.get("extra-index-url", ()):
            yield Index(_located(url, table.file))
        if url := settings.get("index-url"):
            yield Index(_located(url, table.file), is_default=True)


def _with_poetry_sources(named: NamedIndexes, poetry: Mapping[str, Any]) -> NamedIndexes:
    """https://python-poetry.org/docs/repositories/"""
    primary: list[Index] = []
    supplemental: list[Index] = []
    explicit: list[Index] = []
    by_name: dict[str, Index] = {}
    names_the_public_index = False
    for source in poetry.get("source", ()):
        name = source["name"]
        priority = source.get("priority", "secondary" if source.get("secondary") else "primary")
        group = {"explicit": explicit, "supplemental": supplemental, "secondary": supplemental}.get(priority, primary)
        if name.lower() == "pypi" and "url" not in source:
            names_the_public_index = True
            by_name[name] = PIP
            if group is not explicit:
                group += named.in_order
        else:
            by_name[name] = Index(_with_login(source["url"], "POETRY_HTTP_BASIC", name), name)
            group.append(by_name[name])
    if not by_name:
        return named
    if not (primary or names_the_public_index):
        primary += named.in_order
    pins = _pins(poetry.get("dependencies", {}), "source", by_name)
    return replace(
        named,
        in_order=_searched([*primary, *supplemental]),
        others=(*explicit, *named.others),
        pins=(*pins, *named.pins),
    )


def _with_pdm_sources(named: NamedIndexes, pdm: Mapping[str, Any]) -> NamedIndexes:
    """PDM searches the public index first, unless a source called pypi takes its place."""
    sources = []
    for source in pdm.get("source", ()):
        url = os.path.expandvars(source["url"])
        sources.append(Index(url, source.get("name", ""), is_flat=source.get("type") == "find_links"))
    if not sources:
        return named
    public = () if any(index.name == "pypi" for index in sources) else named.in_order
    return replace(named, in_order=_searched([*public, *sources]))


def _pins(requirements: Mapping[str, Any], key: str, by_name: Mapping[str, Index]) -> Iterator[Pin]:
    """`key` is what names the index in a requirement's table. A requirement may have a list of such tables."""
    for project, value in requirements.items():
        for entry in value if isinstance(value, list) else [value]:
            if isinstance(entry, dict) and entry.get(key) in by_name and "group" not in entry:
                marker = entry.get("marker") or entry.get("markers", "")
                index = _as_pip_has_it(by_name[entry[key]])
                yield Pin(canonicalize_name(project), index, marker, entry.get("extra", ""))


def _searched(indexes: Iterable[Index]) -> tuple[Index, ...]:
    by_address: dict[str, Index] = {}
    for index in map(_as_pip_has_it, indexes):
        by_address.setdefault(address_of(index.url), index)
    return tuple(by_address.values())


def _private(indexes: Iterable[Index]) -> tuple[Index, ...]:
    """Leave out the public index and its test instance, which uv's guide to publishing has every project name."""
    return tuple(index for index in _searched(indexes) if index is not PIP and not _is_public(index.url, "test."))


def _as_pip_has_it(index: Index) -> Index:
    """Replace the public index with pip's configuration, which may name a mirror. Take a missing login from pip too."""
    if index is PIP or _is_public(index.url, ""):
        return PIP
    for url in pip_config.read_config().indexes:
        if address_of(url) == address_of(index.url):
            if not index.is_the_projects:
                return PIP
            return index if urlsplit(index.url).username else replace(index, url=url)
    return index


def _is_public(url: str, *prefixes: str) -> bool:
    """Return whether the URL's host is that of the public index, with one of the prefixes before it."""
    if not url.startswith("https://"):
        return False
    public_host = urlsplit(pip_config.public_index()).hostname
    return urlsplit(url).hostname in [f"{prefix}{public_host}" for prefix in prefixes]


def _located(location: str, file: Path) -> str:
    """Return a URL as it is, and a path as a file: URL."""
    return location if "://" in location else (file.parent / location).resolve().as_uri()


def _with_login(url: str, prefix: str, name: str) -> str:
    """Add the login from the variables PREFIX_NAME_USERNAME and PREFIX_NAME_PASSWORD."""
    stem = f"{prefix}_{re.sub(r'[^A-Z0-9]', '_', name.upper())}"
    user, password = (os.environ.get(f"{stem}_{part}", "") for part in ("USERNAME", "PASSWORD"))
    parts = urlsplit(url)
    if not (user or password) or parts.password or parts.scheme not in ("http", "https"):
        return url
    login = f"{quote(user, safe='') or parts.username or ''}:{quote(password, safe='')}"
    return parts._replace(netloc=f"{login}@{parts.netloc.rpartition('@')[2]}").geturl()
