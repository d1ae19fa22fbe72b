"""How a reader says which lines are its tool's, and how a line finds its reader."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .scan import Scan

Handler = Callable[["Scan", re.Match[str]], "bool | None"]
"""Reports what a line says. It returns False to leave the line to other readers."""

GLYPH = r"(?:[^ -~]\S{0,8} |[?`\\]\S{0,24} )?"
"""An optional drawn mark before a line's text, or what a legacy code page made of it."""

_HEAD = 4  # the characters of a line that choose the shapes to try

# A piece of a regular expression, and its quantifier.
_TOKEN = (
    r"([A-Za-z]+(?![?*+{])|\\u\w{4}|\\.|\[(?:\\.|[^\]])+\]|\(\?(?:P<\w+>|<?[=!]|:)|.)"
    r"((?:[?*+]|\{[\d,]+\})\??)?"
)


@dataclass(eq=False)
class Shape:
    pattern: str
    handler: Handler
    cues: tuple[str, ...]

    @cached_property
    def match(self) -> Callable[[str], re.Match[str] | None]:
        return re.compile(self.pattern).match


@dataclass
class Reader:
    """The line shapes of one tool. A `fallback` reader is asked last.

    The other arguments are patterns that restore a log that was pasted as one line, and that end another tool's
    message where indentation is lost. `openers` begin a line with fixed text, `places` begin one with a word that has a
    colon, such as a file and line, and `closers` end one.
    """

    openers: Iterable[str] = ()
    places: Iterable[str] = ()
    closers: Iterable[str] = ()
    fallback: bool = False
    shapes: list[Shape] = field(default_factory=list)

    def on(self, pattern: str, *cues: str) -> Callable[[Handler], Handler]:
        """Call the function for stripped lines that begin with the pattern.

        A pattern that can begin with anything, such as a path, would have to be tried on every line. It gives `cues`,
        and is tried after the others, on lines that have one of them and a colon before a space or at the end.
        """

        def register(handler: Handler) -> Handler:
            # Stacked decorators run from the bottom up, and their shapes are to be tried from the top down.
            stacked = sum(shape.handler is handler for shape in self.shapes)
            self.shapes.insert(len(self.shapes) - stacked, Shape(pattern, handler, cues))
            return handler

        return register

    def ignore(self, pattern: str) -> None:
        """Keep lines that only look like diagnostics from the other readers."""
        self.on(pattern)(lambda scan, match: None)


class Grammar:
    """All readers together. A line is tried against only the few shapes that it could have."""

    def __init__(self, readers: Iterable[Reader]) -> None:
        self._readers = sorted(readers, key=lambda reader: reader.fallback)
        shapes = [shape for reader in self._readers for shape in reader.shapes]
        self._fixed = [shape for shape in shapes if not shape.cues]
        self._cued = [shape for shape in shapes if shape.cues]
        self._cues = sorted({cue for shape in self._cued for cue in shape.cues})
        self._starts: dict[str, set[Shape]] = {}
        for shape in self._fixed:
            for start in _starts(shape.pattern):
                self._starts.setdefault(start, set()).add(shape)
        self._by_head = lru_cache(maxsize=8192)(self._shapes_with_head)
        self._by_initial = lru_cache(maxsize=1024)(self._shapes_with_initial)
        self._by_cues = lru_cache(maxsize=1024)(self._shapes_with_cues)

    def read(self, scan: Scan, lines: Iterable[str]) -> None:
        """Give each line to the first reader that wants it."""
        by_head, by_cues, cues = self._by_head, self._by_cues, self._cues
        for line in lines:
            for shape in by_head(line[:_HEAD]):
                if (match := shape.match(line)) and shape.handler(scan, match) is not False:
                    break
            else:
                if ": " in line or line[-1] == ":":
                    for shape in by_cues(*[cue for cue in cues if cue in line]):
                        if (match := shape.match(line)) and shape.handler(scan, match) is not False:
                            break

    def opens_line(self, line: str) -> bool:
        """Whether some tool begins a line so."""
        return any(shape.match(line) for shape in self._by_head(line[:_HEAD])) or bool(self._opener.match(f" {line} "))

    def break_lines(self, text: str) -> str:
        # An opener is consumed, so that the `error:` of `a.c:1:2: error:` does not open a line too.
        text = self._opener.sub(lambda opener: "\n" + (opener[0][1:] or " "), f" {text}")[1:]
        return self._closer.sub(lambda closer: closer[0][:-1] + "\n", text)

    def _shapes_with_head(self, head: str) -> list[Shape]:
        words = (self._starts.get(head[:length], ()) for length in range(1, len(head) + 1) if head[:length].isalpha())
        shapes = self._by_initial(head[:1]).union(*words)
        return [shape for shape in self._fixed if shape in shapes] if shapes else []

    def _shapes_with_initial(self, initial: str) -> set[Shape]:
        signs = (start for start in self._starts if not (start.isascii() and start.isalpha()))
        return {shape for start in signs if re.match(start, initial) for shape in self._starts[start]}

    def _shapes_with_cues(self, *cues: str) -> list[Shape]:
        return [shape for shape in self._cued if not set(cues).isdisjoint(shape.cues)]

    @cached_property
    def _opener(self) -> re.Pattern[str]:
        """The lookaheads pass over most words quickly. Three spaces in a row are a line break and indentation."""
        openers = "|".join(opener for reader in self._readers for opener in reader.openers)
        places = "|".join(place for reader in self._readers for place in reader.places)
        starts = "|".join(sorted(set(_starts(openers))))
        pattern = rf" (?=\S)(?:(?={starts})(?:{openers})|(?=[^ :]{{0,500}} ?:)(?:{places})|(?<=   ))"
        return re.compile(re.sub(r"\(\?P<\w+>", "(?:", pattern))

    @cached_property
    def _closer(self) -> re.Pattern[str]:
        closers = "|".join(closer for reader in self._readers for closer in reader.closers)
        return re.compile(rf"(?:{closers}) (?=\S| \S)")


def _starts(pattern: str) -> list[str]:
    """What a match can begin with: a few letters, or a pattern for one character."""
    return _group_starts(iter(re.findall(_TOKEN, pattern)))[0]


def _group_starts(tokens: Iterator[tuple[str, str]]) -> tuple[list[str], bool]:
    """The starts of the group that the tokens go on with, and whether it can match nothing."""
    starts: list[str] = []
    can_be_empty, at_start = False, True
    for token, quantifier in tokens:
        optional = quantifier.startswith(("?", "*", "{0"))
        if token == ")":
            return starts, can_be_empty or at_start or optional
        if token == "|":
            can_be_empty, at_start = can_be_empty or at_start, True
            continue
        is_group = token.startswith("(")
        inner, empty = _group_starts(tokens) if is_group else ([token[:_HEAD] if token.isalpha() else token], optional)
        if at_start and not (is_group and token.endswith(("=", "!"))):
            starts += inner
            at_start = empty
    return starts, can_be_empty or at_start
