"""Dispatching log lines to handlers.

Each tool has a `Reader`, which registers regular expressions with their handlers. The `Grammar` combines all readers.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from .scan import Scan

Handler = Callable[[Scan, re.Match[str]], bool | None]
"""Reports what a line says. It returns False to leave the line to other readers."""

GLYPH = r"(?:[^ -~]\S{0,8} |[?`\\]\S{0,24} )?"
"""An optional symbol before a line's text, such as an emoji, or what a legacy code page made of that symbol."""

# Examples: `(?i)`, `(?P=word)` and `\1`.
_FLAGS_OR_BACKREFERENCE = re.compile(r"\(\?[a-zL]+\)|\(\?P=|\\[1-9]")
_NAMED_GROUP = re.compile(r"\(\?P<\w+>")


@dataclass
class Shape:
    """A regular expression for one kind of log line, and the handler that is called for lines that match."""

    pattern: str
    handler: Handler
    cues: tuple[str, ...] = ()
    is_common: bool = False

    @cached_property
    def regex(self) -> re.Pattern[str]:
        """The pattern, compiled on first use. Compiling every pattern would take longer than parsing a typical log."""
        return re.compile(self.pattern)

    @property
    def can_be_joined(self) -> bool:
        """Whether the pattern means the same inside a larger one. It does not if it has flags or backreferences."""
        return not _FLAGS_OR_BACKREFERENCE.search(self.pattern)


@dataclass
class Reader:
    """The patterns and handlers for one tool's output. A `fallback` reader is tried after all others.

    `openers`, `places` and `closers` are patterns for how the tool's lines start and end. They are used to restore the
    line breaks of a log that was pasted as one line, and to find the end of a message in a log without indentation.

    Attributes:
        openers: Fixed text that begins a line, such as "running build".
        places: A first word that has a colon in it, such as "a.c:3:1:".
        closers: Text that ends a line, such as "[-Wunused]".
    """

    openers: Iterable[str] = ()
    places: Iterable[str] = ()
    closers: Iterable[str] = ()
    fallback: bool = False
    shapes: list[Shape] = field(default_factory=list)

    def on(self, pattern: str, *cues: str, is_common: bool = False) -> Callable[[Handler], Handler]:
        """Return a decorator that registers a handler for lines that, once stripped, begin with the pattern.

        A pattern that can begin with anything, such as a path, is slow to try on every line. Give it `cues`: pieces of
        text such as "warning". It is then tried after the other patterns, and only on lines that contain a cue and
        either contain ": " or end with a colon.

        Pass `is_common` for a kind of line that makes up most of a large log, such as "copying a.py". Its pattern is
        tried first, so it must not match any line that another handler needs.
        """

        def register(handler: Handler) -> Handler:
            # Stacked decorators run from the bottom up, and their shapes are to be tried from the top down.
            stacked = sum(shape.handler is handler for shape in self.shapes)
            self.shapes.insert(len(self.shapes) - stacked, Shape(pattern, handler, cues, is_common))
            return handler

        return register

    def ignore(self, pattern: str, *, is_common: bool = False) -> None:
        """Discard lines that begin with the pattern, so that no later handler mistakes them for diagnostics."""
        self.shapes.append(Shape(pattern, _ignored, is_common=is_common))


def _ignored(scan: Scan, match: re.Match[str]) -> None:
    """Do nothing. This is the handler of the lines that `Reader.ignore` matches."""


class Grammar:
    """The combination of all readers.

    For speed, most of their patterns are joined into one regular expression, so that a single match finds a line's
    handler. Patterns with cues, flags or backreferences are tried separately.
    """

    def __init__(self, readers: Iterable[Reader]) -> None:
        self._readers = sorted(readers, key=lambda reader: reader.fallback)
        self._joined: list[Shape] = []
        self._separate: list[Shape] = []
        for reader in self._readers:
            for shape in reader.shapes:
                if shape.can_be_joined and not shape.cues:
                    self._joined.append(shape)
                else:
                    self._separate.append(shape)
        self._joined.sort(key=lambda shape: not shape.is_common)
        # An empty group follows each pattern, and the name of that group tells which pattern matched.
        alternatives = []
        self._joined_from_group: dict[str | None, list[Shape]] = {}
        for index, shape in enumerate(self._joined):
            group = f"shape{index}"
            alternatives.append(f"(?:{_without_named_groups(shape.pattern)})(?P<{group}>)")
            self._joined_from_group[group] = self._joined[index:]
        self._any_joined = re.compile("|".join(alternatives))
        self._separate_without_cues = [shape for shape in self._separate if not shape.cues]
        # A cue is a substring that a line must contain before a pattern is tried. A pattern without cues gets "", which
        # every line contains.
        self._cues_and_shapes: list[tuple[str, Shape]] = []
        for shape in self._separate:
            self._cues_and_shapes += [(cue, shape) for cue in shape.cues or [""]]

    def read(self, scan: Scan, lines: Iterable[str]) -> None:
        """Give each line to the first reader that wants it."""
        for line in lines:
            if first := self._any_joined.match(line):
                # The list starts with the pattern that matched. The later ones are tried if its handler returns False.
                shapes = self._joined_from_group[first.lastgroup]
                if shapes[0].handler is _ignored or _offer(scan, line, shapes):
                    continue
            if ": " in line or line[-1] == ":":
                self._offer_by_cues(scan, line)
            elif self._separate_without_cues:
                _offer(scan, line, self._separate_without_cues)

    def opens_line(self, line: str) -> bool:
        """Return whether the text begins like a line of a known tool, and so does not continue an earlier message."""
        return bool(
            self._any_joined.match(line)
            or self._opener.match(f" {line} ")
            or any(shape.regex.match(line) for shape in self._separate_without_cues)
        )

    def break_lines(self, text: str) -> str:
        """Put the line breaks back into text whose lines were joined by spaces."""
        # Matches do not overlap. `a.c:1:2: error:` is matched whole, so no second break is put before `error:`.
        text = self._opener.sub(lambda opener: "\n" + (opener[0][1:] or " "), f" {text}")[1:]
        return self._closer.sub(lambda closer: closer[0][:-1] + "\n", text)

    def _offer_by_cues(self, scan: Scan, line: str) -> None:
        """Try each pattern that has a cue (a required substring) in the line, until a handler accepts the line."""
        tried = None
        for cue, shape in self._cues_and_shapes:
            if cue in line and shape is not tried:
                if (match := shape.regex.match(line)) and shape.handler(scan, match) is not False:
                    return
                tried = shape

    @cached_property
    def _opener(self) -> re.Pattern[str]:
        """The pattern for a space that replaced a line break, judging by the text that follows the space.

        It also matches the last of three or more spaces, which are taken for a line break and indentation.
        """
        openers, places = [], []
        for reader in self._readers:
            openers += [_without_named_groups(opener) for opener in reader.openers]
            places += [_without_named_groups(place) for place in reader.places]
        word_with_colon = "(?=[^ ]{0,500}:|[^ ]{0,500} :)"  # This is faster than one pattern with " ?:".
        # The alternatives are not wrapped in groups. In a flat alternation, `re` rejects most by their first letter.
        choices = [*openers, f"{word_with_colon}(?:{'|'.join(places)})", "(?<=   )"]
        return re.compile(rf" (?=\S)(?:{'|'.join(choices)})")

    @cached_property
    def _closer(self) -> re.Pattern[str]:
        """The pattern for text that ends a line, with the space that replaced the line break.

        The search is several times faster if each of the readers' `closers` begins with literal text.
        """
        closers: list[str] = []
        for reader in self._readers:
            closers += reader.closers
        return re.compile(rf"(?:{'|'.join(closers)}) (?=\S| \S)")


def _offer(scan: Scan, line: str, shapes: list[Shape]) -> bool:
    """Give the line to the handler of each shape that matches, until one takes it. Return whether one did."""
    for shape in shapes:
        if (match := shape.regex.match(line)) and shape.handler(scan, match) is not False:
            return True
    return False


def _without_named_groups(pattern: str) -> str:
    """Make a pattern's named groups non-capturing, since their names would clash inside a larger pattern."""
    return _NAMED_GROUP.sub("(?:", pattern)
