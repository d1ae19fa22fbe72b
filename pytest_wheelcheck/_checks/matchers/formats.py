"""The parsers that assert_data knows by name, such as "json". They only check syntax, and run no project code."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from ... import _limits
from ..._errors import WheelcheckError, hide_expected

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

__tracebackhide__ = hide_expected


class TooDeep(Exception):
    """The document is nested deeper than the limit."""

    def __str__(self) -> str:
        return f"nested more than {_limits.DATA_NESTING} levels deep, which is the limit"


def parse_json(data: bytes) -> Any:
    return _within_limit(json.loads(data))


def _parse_toml(data: bytes) -> object:
    return _within_limit(tomllib.loads(data.decode()))


def _parse_xml(data: bytes) -> None:
    from xml.parsers import expat

    depth = 0

    def step(change: int) -> None:
        nonlocal depth
        depth += change
        if depth > _limits.DATA_NESTING:
            raise TooDeep

    # expat loads no external entities, and bounds the expansion of internal ones.
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda name, attributes: step(1)
    parser.EndElementHandler = lambda name: step(-1)
    parser.Parse(data, True)


def _parse_yaml(data: bytes) -> None:
    yaml = _import_optional("yaml", "PyYAML", "yaml")
    depth = 0
    for event in yaml.parse(data, yaml.SafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > _limits.DATA_NESTING:
            raise TooDeep
    # compose_all() detects undefined aliases, which parse() does not. Unlike load(), it constructs no Python objects,
    # so custom YAML tags such as !Ref are not an error.
    for _ in yaml.compose_all(data, yaml.SafeLoader):
        pass


def _parse_jinja(data: bytes) -> object:
    jinja2 = _import_optional("jinja2", "Jinja2", "jinja")
    environment = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.i18n", "jinja2.ext.loopcontrols"])
    return environment.parse(data.decode())


def _import_optional(module: str, project: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise WheelcheckError(f"parsing {extra} needs {project}: install pytest-wheelcheck[{extra}]") from None


def _within_limit(document: Any) -> Any:
    """Return the parsed document, or raise `TooDeep`. It is walked level by level, without recursion."""
    level = [document]
    for _ in range(_limits.DATA_NESTING + 1):
        containers = [item for item in level if isinstance(item, (dict, list))]
        if not containers:
            return document
        level = []
        for container in containers:
            level.extend(container.values() if isinstance(container, dict) else container)
    raise TooDeep


BY_NAME: dict[str, Callable[[bytes], object]] = {
    "json": parse_json,
    "toml": _parse_toml,
    "xml": _parse_xml,
    "yaml": _parse_yaml,
    "jinja": _parse_jinja,
}
BY_SUFFIX = {".json": parse_json, ".toml": _parse_toml, ".xml": _parse_xml, ".yaml": _parse_yaml, ".yml": _parse_yaml}
