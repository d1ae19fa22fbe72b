"""Whether the public index can make a page of a project's description.

Its own renderer, readme_renderer, needs native libraries, so we give docutils the same settings.
"""

from __future__ import annotations

import io
import re

_RST_SETTINGS = {
    "halt_level": 2,  # the first warning ends the rendering
    "report_level": 5,
    "raw_enabled": False,
    "file_insertion_enabled": False,
    # The title stays a heading, so the fields below it are not read as bibliographic ones, which are stricter.
    "doctitle_xform": False,
    "sectsubtitle_xform": False,
    "smart_quotes": True,
    "syntax_highlight": "none",
    "_disable_config": True,
}
_LINK_DEFINITION = re.compile(r""" {0,3}\[[^\]^]+\]:\s*\S+(\s+["'(].*["')])?\s*""")


class MarkupError(Exception):
    """The text is not valid reStructuredText. The message gives the line and the reason."""


def renders_to_nothing(text: str, content_type: str | None) -> bool:
    """Whether the page would be empty. Raises MarkupError; Markdown and plain text have no errors."""
    markup = (content_type or "text/x-rst").partition(";")[0].strip().lower()
    if markup == "text/markdown":
        return all(_LINK_DEFINITION.fullmatch(line) for line in text.splitlines() if line.strip())
    return markup == "text/x-rst" and not _rst_shows_something(text)


def _rst_shows_something(text: str) -> bool:
    # docutils is slow to import, and few runs need it.
    from docutils import nodes
    from docutils.core import publish_doctree
    from docutils.parsers.rst import directives
    from docutils.parsers.rst.directives.images import Figure, Image
    from docutils.utils import SystemMessage

    # The index has docutils 0.21 or later, which knows this option. Ours may be older.
    for directive in (Image, Figure):
        assert directive.option_spec
        directive.option_spec.setdefault("loading", lambda value: directives.choice(value, ("embed", "link", "lazy")))
    try:
        document = publish_doctree(text, settings_overrides={**_RST_SETTINGS, "warning_stream": io.StringIO()})
    except SystemMessage as error:
        first_line = str(error).partition("\n")[0]
        raise MarkupError(re.sub(r"^<string>:(\d*): \(\w+/\d\)", r"line \1:", first_line)) from None
    except RecursionError:
        raise MarkupError("it is nested too deeply") from None
    if any(image.get("loading") == "embed" for image in document.findall(nodes.image)):
        raise MarkupError("an image is to be embedded, and the index reads no files")
    unseen = (nodes.Invisible, nodes.meta, nodes.decoration, nodes.system_message)
    return not all(isinstance(child, unseen) for child in document.children)
