"""Lists of names that others publish, each read on first use. scripts/loader_tables.py writes them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path


@cache
def table(name: str) -> Mapping[str, frozenset[str]]:
    contents = json.loads((Path(__file__).parent / f"{name}.json").read_bytes())
    return {key: frozenset(names) for key, names in contents["names"].items()}


@cache
def versions_of(name: str) -> Mapping[str, tuple[int, ...]]:
    """A table whose keys are versions, the other way round."""
    versions = {key: parse_version(key) for key in table(name)}
    return {each: versions[key] for key, names in table(name).items() for each in names}


def parse_version(key: str) -> tuple[int, ...]:
    return tuple(map(int, key.split(".")))
