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
    """A package index. `url` includes the login, if there is one. A flat index is a find-links location.

    An explicit index serves only the requirements that are pinned to it. A default one replaces the public index.
    """

    url: str = field(repr=False)
    name: str = ""
    is_flat: bool = False
    is_explicit: bool = False
    is_default: bool = False
    takes_uploads: bool = False
    is_the_projects: bool = True  # This is False if a variable or the user's uv.toml sets the index for every project.

    @property
    def plain_http_hosts(self) -> tuple[str, ...]:
        """The values for pip's trusted-host option that this index needs: its host if the URL is http, or else none.

        pip ignores an http index unless its host is trusted, whereas uv, Poetry and PDM accept it.
        """
        parts = urlsplit(self.url)
        return (f"{parts.hostname}:{parts.port or 80}",) if parts.scheme == "http" else ()


# PIP is a placeholder for all the indexes and find-links in pip's configuration. It is used wherever uv, Poetry or PDM
# would search the public index, since pip may be configured with a mirror of that index.
PIP = Index("", "pip")


@dataclass(frozen=True)
class Pin:
    """A rule that a dependency must be installed from one particular index.

    If `marker` is set, the rule applies only where that environment marker is true. If `extra` is set, it applies only
    when that extra is installed.
    """

    project: str
    index: Index
    marker: str = ""
    extra: str = ""


@dataclass(frozen=True)
class NamedIndexes:
    """The indexes that a project uses.

    The indexes in `in_order` are searched one by one, until one has the project that is wanted. `others` are the
    explicit indexes, which are used only for the dependencies that `pins` assigns to them.
    """

    in_order: tuple[Index, ...] = (PIP,)
    others: tuple[Index, ...] = ()
    pins: tuple[Pin, ...] = ()
    find_links: tuple[str, ...] = field(default=(), repr=False)
    upload_url: str = field(default="", repr=False)

    def for_own_releases(self) -> list[Index]:
        """Return the indexes to search for earlier releases of the project itself, in order.

        If the project names the indexes that it uploads to, only those are returned. Otherwise the public index comes
        last, because a private project's name may belong to an unrelated project there.
        """
        named = _private_only([*self.in_order, *self.others])
        upload_targets = [index for index in named if index.takes_uploads]
        if upload_targets:
            return upload_targets
        is_uploaded_elsewhere = self.upload_url and not _is_public(self.upload_url, "", "upload.", "test.")
        if is_uploaded_elsewhere and not named and not pip_config.is_set("index-url", "extra-index-url", "no-index"):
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
    """Return the indexes that uv would use: https://docs.astral.sh/uv/concepts/indexes/"""
    project_tables = uv_config.project_tables(root)
    machine_tables = uv_config.machine_tables()
    by_name = _uv_indexes_by_name(project_tables, machine_tables)
    indexes = list(by_name.values())

    find_links = [location for location in os.environ.get("UV_FIND_LINKS", "").split(",") if location]
    pins: list[Pin] = []
    for table in (*project_tables, *machine_tables):
        find_links += [_as_url(location, table.file) for location in table.settings.get("find-links", ())]
        pins += _pins(table.settings.get("sources", {}), "index", by_name)
    explicit = [index for index in indexes if index.is_explicit]
    return NamedIndexes(
        in_order=_uv_search_order(indexes),
        others=tuple(explicit),
        pins=tuple(pins),
        find_links=tuple(find_links),
        upload_url=_uv_publish_url(project_tables),
    )


def _uv_indexes_by_name(project_tables: list[UvTable], machine_tables: list[UvTable]) -> dict[str, Index]:
    """Return each index under its name, or else its URL. The first definition of a name takes precedence.

    If pip is set to use no index, only the project's own indexes count.
    """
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
    return by_name


def _uv_search_order(indexes: list[Index]) -> tuple[Index, ...]:
    """Return the indexes in the order in which uv searches them: the default index last, and no explicit index."""
    in_order = [index for index in indexes if not (index.is_default or index.is_explicit)]
    default = next((index for index in indexes if index.is_default), PIP)
    if not default.is_explicit:
        in_order.append(default)
    # uv's default index was set by the user and not by the project, and the user has also configured pip with an index.
    # The project may be on either index, so both are searched.
    if not default.is_the_projects and pip_config.is_set("index-url", "extra-index-url"):
        in_order.append(PIP)
    return _without_duplicates(in_order)


def _uv_publish_url(tables: list[UvTable]) -> str:
    for table in tables:
        if url := table.settings.get("publish-url"):
            return str(url)
    return ""


def _uv_variables() -> Iterator[Index]:
    """Yield the indexes that uv's environment variables name. A value is a URL, or NAME=URL."""
    for variable in ("UV_INDEX", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL", "UV_INDEX_URL"):
        for value in os.environ.get(variable, "").split():
            name, url = "", value
            if match := re.fullmatch(r"([\w.-]+)=(.+)", value):
                name, url = match.groups()
            is_default = variable in ("UV_DEFAULT_INDEX", "UV_INDEX_URL")
            yield Index(_with_login(url, "UV_INDEX", name), name, is_default=is_default, is_the_projects=False)


def _uv_table_indexes(table: UvTable) -> Iterator[Index]:
    """Yield the indexes of one uv.toml or [tool.uv]: `index`, `check-url`, `index-url` and `extra-index-url`."""
    for entry in table.settings.get("index", ()):
        name = entry.get("name", "")
        yield Index(
            _with_login(_as_url(entry["url"], table.file), "UV_INDEX", name),
            name,
            is_flat=entry.get("format") == "flat",
            is_explicit=bool(entry.get("explicit")),
            is_default=bool(entry.get("default")),
            takes_uploads="publish-url" in entry,
        )
    if url := table.settings.get("check-url"):  # This is the index on which the uploads of `uv publish` appear.
        yield Index(url, is_explicit=True, takes_uploads=True)
    for settings in (table.settings, table.settings.get("pip", {})):
        for url in settings.get("extra-index-url", ()):
            yield Index(_as_url(url, table.file))
        if url := settings.get("index-url"):
            yield Index(_as_url(url, table.file), is_default=True)


def _with_poetry_sources(named: NamedIndexes, poetry: Mapping[str, Any]) -> NamedIndexes:
    """Add the sources of [tool.poetry], by their priority: https://python-poetry.org/docs/repositories/"""
    primary: list[Index] = []
    supplemental: list[Index] = []
    explicit: list[Index] = []
    groups = {"explicit": explicit, "supplemental": supplemental, "secondary": supplemental}
    by_name: dict[str, Index] = {}
    names_the_public_index = False
    for source in poetry.get("source", ()):
        name = source["name"]
        default_priority = "secondary" if source.get("secondary") else "primary"
        group = groups.get(source.get("priority", default_priority), primary)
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
        in_order=_without_duplicates([*primary, *supplemental]),
        others=(*explicit, *named.others),
        pins=(*pins, *named.pins),
    )


def _with_pdm_sources(named: NamedIndexes, pdm: Mapping[str, Any]) -> NamedIndexes:
    """Add the sources of [tool.pdm]. PDM searches the public index first, unless a source called pypi replaces it."""
    sources = []
    for source in pdm.get("source", ()):
        url = os.path.expandvars(source["url"])
        sources.append(Index(url, source.get("name", ""), is_flat=source.get("type") == "find_links"))
    if not sources:
        return named
    replaces_the_public_index = any(index.name == "pypi" for index in sources)
    public = () if replaces_the_public_index else named.in_order
    return replace(named, in_order=_without_duplicates([*public, *sources]))


def _pins(requirements: Mapping[str, Any], key: str, by_name: Mapping[str, Index]) -> Iterator[Pin]:
    """Yield a pin for each requirement that names an index, as torch = { index = "pytorch" } does.

    `key` is "index" for uv and "source" for Poetry. A requirement may have one table or a list of tables.
    """
    for project, value in requirements.items():
        entries = value if isinstance(value, list) else [value]
        for entry in entries:
            names_an_index = isinstance(entry, dict) and entry.get(key) in by_name
            if not names_an_index or "group" in entry:  # A dependency group is no part of a wheel.
                continue
            marker = entry.get("marker") or entry.get("markers", "")
            index = _merged_with_pip(by_name[entry[key]])
            yield Pin(canonicalize_name(project), index, marker, entry.get("extra", ""))


def _without_duplicates(indexes: Iterable[Index]) -> tuple[Index, ...]:
    """Apply `_merged_with_pip` to each index, and remove every index whose address has already occurred."""
    by_address: dict[str, Index] = {}
    for index in indexes:
        merged = _merged_with_pip(index)
        by_address.setdefault(address_of(merged.url), merged)
    return tuple(by_address.values())


def _private_only(indexes: Iterable[Index]) -> tuple[Index, ...]:
    """Return the indexes other than the public index and its test instance.

    uv's guide to publishing tells projects to configure the test instance, so it is no sign of a private project.
    """
    private = []
    for index in _without_duplicates(indexes):
        if index is not PIP and not _is_public(index.url, "test."):
            private.append(index)
    return tuple(private)


def _merged_with_pip(index: Index) -> Index:
    """Return the index to use in place of `index`, taking pip's configuration into account.

    The public index is replaced with `PIP`, because pip may be configured with a mirror. An index that pip is also
    configured with becomes `PIP` too, unless the project itself names it. It is then kept, with the credentials from
    pip's URL if it has none of its own.
    """
    if index is PIP or _is_public(index.url, ""):
        return PIP
    for url in pip_config.read_config().indexes:
        if address_of(url) == address_of(index.url):
            if not index.is_the_projects:
                return PIP
            return index if urlsplit(index.url).username else replace(index, url=url)
    return index


def _is_public(url: str, *prefixes: str) -> bool:
    """Return whether the URL's host is the public index's host with one of the prefixes.

    The prefix "" matches the public index itself, and "test." matches its test instance.
    """
    if not url.startswith("https://"):
        return False
    public_host = urlsplit(pip_config.public_index()).hostname
    return urlsplit(url).hostname in [f"{prefix}{public_host}" for prefix in prefixes]


def _as_url(location: str, file: Path) -> str:
    """Return a URL as it is, and a path as a file: URL. A path is relative to the settings file `file`."""
    return location if "://" in location else (file.parent / location).resolve().as_uri()


def _with_login(url: str, prefix: str, name: str) -> str:
    """Add the login from the variables PREFIX_NAME_USERNAME and PREFIX_NAME_PASSWORD."""
    variable_name = re.sub(r"[^A-Z0-9]", "_", name.upper())
    user = os.environ.get(f"{prefix}_{variable_name}_USERNAME", "")
    password = os.environ.get(f"{prefix}_{variable_name}_PASSWORD", "")
    parts = urlsplit(url)
    if not (user or password) or parts.password or parts.scheme not in ("http", "https"):
        return url
    quoted_user = quote(user, safe="") or parts.username or ""
    quoted_password = quote(password, safe="")
    server = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=f"{quoted_user}:{quoted_password}@{server}").geturl()
