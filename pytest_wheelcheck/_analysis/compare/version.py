"""The version that a source declares, as far as that can be read without a build."""

from __future__ import annotations

import ast
import configparser
import warnings
from collections.abc import Iterator
from contextlib import suppress
from email.parser import BytesHeaderParser
from pathlib import Path

from packaging.version import InvalidVersion, Version

from ..._errors import WheelcheckError
from ..._settings import parse_toml
from ..._wheel.sdistfile import split_sdist_name
from .source import SourceTree


def other_version(path: Path, source: SourceTree, built: Version) -> Version | None:
    """The source's version, if it is known and a wheel of the version `built` cannot have come from it."""
    for text in _declared(path, source):
        with suppress(InvalidVersion):
            declared = Version(text)
            if not any(declared.release):
                return None  # a placeholder, which a plugin of the backend replaces
            # A build may add a local part, and setuptools' `tag_build` a suffix such as .dev.
            may_add_suffix = "tag_" in source.configuration.get("setup.cfg", "") or built.is_devrelease
            versions = [built.public, built.base_version] if may_add_suffix else [built.public]
            return None if Version(declared.public) in map(Version, versions) else declared
    return None


def _declared(path: Path, source: SourceTree) -> Iterator[str]:
    """The surest first. A file that does not parse declares nothing."""
    texts = source.configuration
    with suppress(ValueError):
        yield str(split_sdist_name(path.name)[1])
    with suppress(OSError):
        yield BytesHeaderParser().parsebytes((path / "PKG-INFO").read_bytes()).get("Version", "")
    with suppress(WheelcheckError, LookupError, TypeError, AttributeError):
        document = parse_toml(texts["pyproject.toml"], "pyproject.toml")
        project = document.get("project", {})
        yield str(project["version"] if "version" in project else document["tool"]["poetry"]["version"])
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # on escapes in its strings
        yield from _in_setup_call(ast.parse(texts.get("setup.py", "")))
    with suppress(configparser.Error):
        parser = configparser.RawConfigParser()
        parser.read_string(texts.get("setup.cfg", ""))
        yield parser.get("metadata", "version")


def _in_setup_call(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("setup", "setuptools.setup"):
            values = (keyword.value for keyword in node.keywords if keyword.arg == "version")
            yield from (str(value.value) for value in values if isinstance(value, ast.Constant))
