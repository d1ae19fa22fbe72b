"""Where the dependencies of a wheel come from, when its project names indexes that pip does not know of."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import tomlkit
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from ..._errors import WheelcheckError, hide_expected
from ..._text import printable
from ..._wheel.environments import applies
from ..index import pip_config
from ..index.named import PIP, Index, Pin, address_of, read_named_indexes

__tracebackhide__ = hide_expected


class Locations(NamedTuple):
    """Where an installer looks for dependencies.

    `in_order` is searched until an index has the project. `pinned` maps a project to the only index that may serve it.
    """

    in_order: tuple[Index, ...] = (PIP,)
    pinned: Mapping[str, Index] = {}
    find_links: tuple[str, ...] = ()

    @property
    def named(self) -> list[Index]:
        """The indexes that pip is not configured with."""
        known = {address_of(url) for url in pip_config.read_config().indexes}
        named = []
        for index in (*self.in_order, *self.pinned.values()):
            if index is not PIP and address_of(index.url) not in known:
                named.append(index)
        return named

    @property
    def only_index(self) -> Index | None:
        """The single index that is to be used for all requirements, or None.

        It is None if there are several indexes, or if the only one is `PIP` or a flat index.
        """
        indexes = {*self.in_order, *self.pinned.values()}
        if len(indexes) != 1:
            return None
        index = indexes.pop()
        return None if index is PIP or index.is_flat else index

    @property
    def needs_uv(self) -> bool:
        """Whether these indexes can be searched safely only by uv.

        pip looks for every name on all its indexes and takes the highest version. So an unrelated public project could
        be installed in place of a private project of the same name.
        """
        return bool(self.named) and self.only_index is None


def locations_for(
    root: Path, required: Sequence[Requirement], markers: Mapping[str, str], extras: Collection[str]
) -> Locations:
    """Return where to look for the requirements, by the indexes that the project in `root` names."""
    if not required:
        return Locations()
    named = read_named_indexes(root)
    names = {canonicalize_name(requirement.name) for requirement in required if not requirement.url}
    pinned: dict[str, Index] = {}
    for pin in named.pins:
        if pin.project in names and pin.index is not PIP and _pin_applies(pin, markers, extras):
            pinned.setdefault(pin.project, pin.index)
    return Locations(named.in_order, pinned, named.find_links)


def uv_variables(locations: Locations) -> dict[str, str]:
    """Return the environment variables that give uv the indexes, in order.

    The URLs are not passed as options, because they may have passwords, and other users can read a command line.
    """
    pip_indexes = pip_config.read_config().indexes
    urls: list[str] = []
    for index in locations.in_order:
        if index is PIP:
            urls += [*pip_indexes[1:], *pip_indexes[:1]]  # pip's main index comes last, as uv's default index does.
        elif not index.is_flat:
            urls.append(index.url)
    default_index = urls.pop() if urls else ""
    return {"UV_INDEX": " ".join(urls), "UV_DEFAULT_INDEX": default_index}


def write_pins(pinned: Mapping[str, Index], file: Path) -> dict[str, str]:
    """Write a pyproject.toml that tells uv which index each pinned project comes from.

    uv has no option or variable for this. Credentials are left out of the file, and are returned as the environment
    variables from which uv reads them.
    """
    tables = []
    sources = {}
    logins = {}
    for number, (project, index) in enumerate(pinned.items()):
        name = f"pinned{number}"
        url = urlsplit(index.url)
        kind = "flat" if index.is_flat else "simple"
        tables.append({"name": name, "url": address_of(index.url), "explicit": True, "format": kind})
        sources[project] = {"index": name}
        logins[f"UV_INDEX_PINNED{number}_USERNAME"] = unquote(url.username or "")
        logins[f"UV_INDEX_PINNED{number}_PASSWORD"] = unquote(url.password or "")
    project_table = {"name": "wheelcheck-pins", "version": "0", "dependencies": list(pinned)}
    document = {"project": project_table, "tool": {"uv": {"index": tables, "sources": sources}}}
    file.write_text(tomlkit.dumps(document), encoding="utf-8")
    return logins


def _pin_applies(pin: Pin, markers: Mapping[str, str], extras: Collection[str]) -> bool:
    if pin.extra and canonicalize_name(pin.extra) not in extras:
        return False
    try:
        return not pin.marker or applies(Requirement(f"{pin.project}; {pin.marker}"), markers, extras)
    except InvalidRequirement:
        raise WheelcheckError(printable(f"the source of {pin.project} has an invalid marker: {pin.marker}")) from None
