"""Lists of names that others publish, each read on first use. scripts/loader_tables.py writes them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path


@cache
def table(name: str) -> Mapping[str, frozenset[str]]:
    """Return the sets of names in NAME.json, by their keys, such as versions or libraries."""
    contents = json.loads((Path(__file__).parent / f"{name}.json").read_bytes())
    return {key: frozenset(names) for key, names in contents["names"].items()}


@cache
def versions_of(name: str) -> Mapping[str, tuple[int, ...]]:
    """Invert a table whose keys are versions, so that it maps each name to its version."""
    versions: dict[str, tuple[int, ...]] = {}
    for key, names in table(name).items():
        versions.update(dict.fromkeys(names, parse_version(key)))
    return versions


def parse_version(key: str) -> tuple[int, ...]:
    return tuple(map(int, key.split(".")))
