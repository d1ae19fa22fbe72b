"""The sections of a setup.cfg."""

from __future__ import annotations

import configparser
from contextlib import suppress


class _Parser(configparser.RawConfigParser):
    def optionxform(self, optionstr: str) -> str:
        return optionstr  # The default lowercases keys, but a key may be a package's name.


def parse_setup_cfg(text: str) -> dict[str, dict[str, str]]:
    """Return each section by name. A file that does not parse has none: the build will say what is wrong."""
    parser = _Parser()
    with suppress(configparser.Error):
        parser.read_string(text)
        return {name: dict(parser.items(name)) for name in parser.sections()}
    return {}


def files_named_by(value: str) -> list[str]:
    """Return the paths in a value such as `file: README.rst, CHANGES.rst`. Any other value names none."""
    value = value.strip()
    if not value.startswith("file:"):
        return []
    paths = value.removeprefix("file:").split(",")
    return [path.strip() for path in paths if path.strip()]
