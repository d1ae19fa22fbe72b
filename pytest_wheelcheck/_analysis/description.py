"""Checks whether the public index can render a project's description.

The index uses readme_renderer, which needs native libraries. This module gives docutils the same settings instead.
"""

from __future__ import annotations

import io
import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from docutils.nodes import document

_RST_SETTINGS = {
    "halt_level": 2,  # The first warning ends the rendering.
    "report_level": 5,
    "raw_enabled": False,
    "file_insertion_enabled": False,
    # Do not promote the first heading to the document's title. docutils would then read a field list below it as
    # bibliographic fields, whose syntax is stricter.
    "doctitle_xform": False,
    "sectsubtitle_xform": False,
    "smart_quotes": True,
    "syntax_highlight": "short",  # Highlighting makes a `code` role fail if Pygments does not know its language.
    "_disable_config": True,
}
_LINK_DEFINITION = re.compile(r""" {0,3}\[[^\]^]+\]:\s*\S+(\s+["'(].*["')])?\s*""")


class MarkupError(Exception):
    """The text is not valid reStructuredText. The message gives the line and the reason."""


class Address(NamedTuple):
    """The target of a link, or the source of an image."""

    target: str
    is_image: bool


def markup_of(content_type: str | None) -> str:
    """Return a Description-Content-Type without its parameters, such as 'text/markdown'. The default is RST."""
    return (content_type or "text/x-rst").partition(";")[0].strip().lower()


def renders_to_nothing(text: str, content_type: str | None) -> bool:
    """Return whether the page would be empty. Invalid reStructuredText raises MarkupError."""
    markup = markup_of(content_type)
    if markup == "text/markdown":
        return all(_LINK_DEFINITION.fullmatch(line) for line in text.splitlines() if line.strip())
    return markup == "text/x-rst" and not _rst_shows_something(text)


def rst_addresses(text: str) -> list[Address]:
    """Return the images and links of a text in reStructuredText. Raises MarkupError."""
    from docutils import nodes

    tree = _parse_rst(text)
    images = [Address(image["uri"], is_image=True) for image in tree.findall(nodes.image)]
    links = [Address(link.get("refuri", ""), is_image=False) for link in tree.findall(nodes.reference)]
    return images + links


def _rst_shows_something(text: str) -> bool:
    from docutils import nodes

    tree = _parse_rst(text)
    if any(image.get("loading") == "embed" for image in tree.findall(nodes.image)):
        raise MarkupError("an image is to be embedded, and the index reads no files")
    invisible = (nodes.Invisible, nodes.meta, nodes.decoration, nodes.system_message)
    return not all(isinstance(child, invisible) for child in tree.children)


@lru_cache(maxsize=1)
def _parse_rst(text: str) -> document:
    # docutils is slow to import, and few runs need it.
    from docutils.core import publish_doctree
    from docutils.parsers.rst import directives
    from docutils.parsers.rst.directives.images import Figure, Image
    from docutils.utils import SystemMessage

    # The index has docutils 0.21 or later, which knows the `:loading:` option. The installed one may be older.
    for directive in (Image, Figure):
        assert directive.option_spec
        directive.option_spec.setdefault("loading", lambda value: directives.choice(value, ("embed", "link", "lazy")))
    try:
        tree: document = publish_doctree(text, settings_overrides={**_RST_SETTINGS, "warning_stream": io.StringIO()})
    except SystemMessage as error:
        first_line = str(error).partition("\n")[0]
        raise MarkupError(re.sub(r"^<string>:(\d*): \(\w+/\d\)", r"line \1:", first_line)) from None
    except RecursionError:
        raise MarkupError("it is nested too deeply") from None
    return tree
