"""An sdist's PKG-INFO against the METADATA of a wheel of the same release."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..._text import listing, redact
from ..._wheel.metadata import Metadata, extras_of


class Difference(NamedTuple):
    """How one field differs. `names` are the requirements or extras concerned, or "python"."""

    words: str
    names: tuple[str, ...]


def differences(sdist: Metadata, wheel: Metadata) -> Iterator[Difference]:
    """In the fields that the sdist vouches for. Those are the ones that it has, and by PEP 643 all but the dynamic.

    From metadata 2.6 on, a wheel may add values to a dynamic list, and must keep those of the sdist (PEP 808).
    """
    dynamic = {name.lower() for name in sdist.get_all("Dynamic")}
    version = sdist.get("Metadata-Version") or "1.0"
    is_complete = not re.fullmatch(r"1\.\d|2\.[01]", version)
    keeps_dynamic_lists = not re.fullmatch(r"1\.\d|2\.[0-5]", version)
    for field, read in (("Requires-Python", _pythons), ("Requires-Dist", _requirements), ("Provides-Extra", _extras)):
        ours, theirs = read(sdist), read(wheel)
        if field.lower() in dynamic:
            if not keeps_dynamic_lists or field == "Requires-Python":
                continue
            theirs &= ours
        if not (ours or is_complete):
            continue
        sides = [(ours - theirs, "the sdist"), (theirs - ours, "the wheel")]
        if said := [f"only {side} has {listing(sorted(values))}" for values, side in sides if values]:
            names = {re.split(r"[^\w.-]", value)[0] or "python" for value in ours ^ theirs}
            yield Difference(redact(f"in {field}, {' and '.join(said)}"), tuple(sorted(names)))


def _pythons(metadata: Metadata) -> set[str]:
    return set(map(str, metadata.requires_python or ()))


def _extras(metadata: Metadata) -> set[str]:
    return set(metadata.extras)


def _requirements(metadata: Metadata) -> set[str]:
    return set(map(_spelling, metadata.requirements))


def _spelling(requirement: Requirement) -> str:
    """Without the marker, which backends bracket and order in different ways."""
    extras = "".join(f" for {extra}" for extra in sorted(extras_of(requirement)))
    return f"{canonicalize_name(requirement.name)}{requirement.specifier}{extras}"
