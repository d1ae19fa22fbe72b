"""The images and links of a description that do not work on the project's page at the index."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from .description import Address, markup_of, rst_addresses

# The HTML parser raises ValueError for a number with thousands of digits.
_OVERLONG_CHARACTER_REFERENCE = re.compile(r"(?<=&#)\d{100,}")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_INLINE_CODE = re.compile(r"``[^`\n]*``|`[^`\n]*`")
# This matches [text](url) and ![text](url). The text may contain brackets, as in the badge [![alt](image)](url).
_INLINE_LINK = re.compile(r"(?<!!)(?=(!?)\[(?:[^\[\]]|\[[^\[\]]{0,500}\]){0,1000}\]\(\s*<?([^\s()<>]{1,1000}))")
_DEFINITION = re.compile(r"^ {0,3}\[([^\]^\n][^\]\n]*)\]: *<?([^\s<>]+)>?(?: +[\"'(].*)? *$", re.MULTILINE)
_REFERENCE = re.compile(r"(!?)(?:\[[^\[\]\n]*\])?\[([^\[\]\n]+)\](?![:(\[])")
_ABSOLUTE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//|#")
_PAGE_ABOUT_A_FILE = re.compile(r"https?://(www\.)?github\.com/[^/]+/[^/]+/blob/(?!.*[?&]raw=)")


def broken_addresses(text: str, content_type: str | None) -> list[Address]:
    """Return the addresses that are relative to the repository, and the images whose address is a web page."""
    markup = markup_of(content_type)
    if markup == "text/markdown":
        addresses = list(_markdown_addresses(text))
    elif markup == "text/x-rst":
        addresses = rst_addresses(text)
    else:
        return []
    broken = [address for address in addresses if _is_broken(address)]
    return list(dict.fromkeys(broken))


def _is_broken(address: Address) -> bool:
    if address.is_image and _PAGE_ABOUT_A_FILE.match(address.target):
        return True
    return bool(address.target) and not _ABSOLUTE.match(address.target)


def _markdown_addresses(text: str) -> Iterator[Address]:
    """Yield the links and images of a Markdown text: HTML tags, inline links and reference links. Code is skipped."""
    parser = _HtmlInMarkdown()
    outside_code = _INLINE_CODE.sub("code", "\n".join(_lines_outside_code(text)))
    # `close()` is not called, since on older Pythons it takes quadratic time if tags are unfinished.
    parser.feed(_OVERLONG_CHARACTER_REFERENCE.sub("", outside_code))
    yield from parser.addresses
    prose = "".join(parser.texts) + parser.rawdata
    for exclamation_mark, target in _INLINE_LINK.findall(prose):
        yield Address(target, is_image=bool(exclamation_mark))
    definitions = {label.lower(): target for label, target in _DEFINITION.findall(prose)}
    for exclamation_mark, label in _REFERENCE.findall(prose):
        if label.lower() in definitions:
            yield Address(definitions[label.lower()], is_image=bool(exclamation_mark))


def _lines_outside_code(text: str) -> Iterator[str]:
    """Yield the lines of a Markdown text that are not in a fenced code block."""
    opening_fence = ""
    for line in text.splitlines():
        fence = _FENCE.match(line)
        if opening_fence:
            if fence and fence[1].startswith(opening_fence):
                opening_fence = ""
        elif fence:
            opening_fence = fence[1]
        else:
            yield line


class _HtmlInMarkdown(HTMLParser):
    """Gathers the addresses in the HTML that Markdown may hold, and the text outside its tags and comments."""

    def __init__(self) -> None:
        super().__init__()
        self.addresses: list[Address] = []
        self.texts: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attribute = {"img": "src", "a": "href"}.get(tag)
        for name, value in attrs:
            if name == attribute and value:
                self.addresses.append(Address(value.strip(), is_image=tag == "img"))

    def handle_data(self, data: str) -> None:
        self.texts.append(data)

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Read `<![` as text. The parser of some Pythons fails an assertion on a section that it does not know."""
        return i + len("<![")
