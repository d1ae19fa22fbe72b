"""Compares an sdist's PKG-INFO with the METADATA of a wheel of the same release."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..._text import listing, redact
from ..._wheel.metadata import Metadata, extras_of


class Difference(NamedTuple):
    """A difference in one metadata field between an sdist and a wheel.

    `names` are the requirements or extras that differ, or ("python",) for Requires-Python.
    """

    message: str
    names: tuple[str, ...]


def differences(sdist: Metadata, wheel: Metadata) -> Iterator[Difference]:
    """Yield the differences in the fields that a wheel must take unchanged from its sdist.

    Those are the fields that are not marked Dynamic (PEP 643). Before metadata 2.2, an absent field promises nothing.
    From metadata 2.6 on, a wheel may add values to a dynamic list, and must keep those of the sdist (PEP 808).
    """
    dynamic = {name.lower() for name in sdist.get_all("Dynamic")}
    version = sdist.get("Metadata-Version") or "1.0"
    absent_means_empty = not re.fullmatch(r"1\.\d|2\.[01]", version)
    keeps_dynamic_lists = not re.fullmatch(r"1\.\d|2\.[0-5]", version)
    for field, read in (("Requires-Python", _pythons), ("Requires-Dist", _requirements), ("Provides-Extra", _extras)):
        in_sdist, in_wheel = read(sdist), read(wheel)
        if field.lower() in dynamic:
            if not keeps_dynamic_lists or field == "Requires-Python":
                continue
            in_wheel &= in_sdist
        if (in_sdist or absent_means_empty) and in_sdist != in_wheel:
            yield _difference(field, in_sdist, in_wheel)


def _difference(field: str, in_sdist: set[str], in_wheel: set[str]) -> Difference:
    clauses = []
    if only_in_sdist := in_sdist - in_wheel:
        clauses.append(f"only the sdist has {listing(sorted(only_in_sdist))}")
    if only_in_wheel := in_wheel - in_sdist:
        clauses.append(f"only the wheel has {listing(sorted(only_in_wheel))}")
    names = set()
    for value in in_sdist ^ in_wheel:
        name = re.split(r"[^\w.-]", value)[0]
        names.add(name or "python")  # A value of Requires-Python, such as ">=3.10", starts with no name.
    return Difference(redact(f"in {field}, {' and '.join(clauses)}"), tuple(sorted(names)))


def _pythons(metadata: Metadata) -> set[str]:
    return set(map(str, metadata.requires_python or ()))


def _extras(metadata: Metadata) -> set[str]:
    return set(metadata.extras)


def _requirements(metadata: Metadata) -> set[str]:
    return set(map(_comparable_text, metadata.requirements))


def _comparable_text(requirement: Requirement) -> str:
    """Return text such as 'click>=8 for cli'. It omits the marker, which backends bracket and order differently."""
    extras = "".join(f" for {extra}" for extra in sorted(extras_of(requirement)))
    return f"{canonicalize_name(requirement.name)}{requirement.specifier}{extras}"
