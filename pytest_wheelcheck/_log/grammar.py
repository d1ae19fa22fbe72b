"""How a reader says which lines are its tool's, and how a line finds its reader."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .scan import Scan

Handler = Callable[["Scan", re.Match[str]], "bool | None"]
"""Reports what a line says. It returns False to leave the line to other readers."""


@dataclass
class Shape:
    pattern: str
    handler: Handler
    cues: tuple[str, ...]

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern)


@dataclass
class Reader:
    """The line shapes of one tool.

    `openers` and `closers` are patterns for how its lines begin and end. They restore a log that was pasted as one
    line, and `openers` also end another tool's message where indentation is lost. A `fallback` reader is asked last.
    """

    openers: Iterable[str] = ()
    closers: Iterable[str] = ()
    fallback: bool = False
    shapes: list[Shape] = field(default_factory=list)

    def on(self, pattern: str, *cues: str) -> Callable[[Handler], Handler]:
        """Call the function for stripped lines that begin with the pattern. Its groups must be named.

        A pattern that begins with no fixed text, but with a path for instance, would be slow to try on every line.
        It gives `cues`, and is tried only on lines that have a colon and one of them.
        """

        def register(handler: Handler) -> Handler:
            self.shapes.append(Shape(pattern, handler, cues))
            return handler

        return register

    def ignore(self, pattern: str) -> None:
        """Keep lines that only look like diagnostics from the other readers."""
        self.on(pattern)(lambda scan, match: None)


class Grammar:
    """All readers together."""

    def __init__(self, readers: Iterable[Reader]) -> None:
        self._readers = sorted(readers, key=lambda reader: reader.fallback)
        shapes = [shape for reader in self._readers for shape in reader.shapes]
        self._fixed = [shape for shape in shapes if not shape.cues]
        self._cued = [shape for shape in shapes if shape.cues]
        self._cues = sorted({cue for shape in self._cued for cue in shape.cues})
        self._by_cues: dict[tuple[str, ...], list[Shape]] = {}
        # One match finds the shape: the only group of each alternative is an empty one at its end.
        plain = (re.sub(r"\(\?P<\w+>", "(?:", shape.pattern) for shape in self._fixed)
        self._any_fixed = re.compile("|".join(f"(?:{pattern})()" for pattern in plain)).match

    def read(self, scan: Scan, line: str) -> None:
        """Give the line to the first reader that wants it."""
        if hit := self._any_fixed(line):
            shape = self._fixed[(hit.lastindex or 0) - 1]
            if (match := shape.regex.match(line)) and shape.handler(scan, match) is not False:
                return
        if ":" in line and (cues := tuple(filter(line.__contains__, self._cues))):
            if cues not in self._by_cues:
                self._by_cues[cues] = [shape for shape in self._cued if not set(cues).isdisjoint(shape.cues)]
            for shape in self._by_cues[cues]:
                if (match := shape.regex.match(line)) and shape.handler(scan, match) is not False:
                    return

    def opens_line(self, line: str) -> bool:
        return bool(self._any_fixed(line) or self._opener.match(f" {line} "))

    def break_lines(self, text: str) -> str:
        # An opener is consumed, so that the `error:` of `a.c:1:2: error:` does not open a line too.
        text = self._opener.sub(lambda opener: "\n" + (opener[0][1:] or " "), f" {text}")[1:]
        return self._closer.sub(lambda closer: closer[0][:-1] + "\n", text)

    @cached_property
    def _opener(self) -> re.Pattern[str]:
        """Where spaces were not squeezed, three in a row are a line break and indentation."""
        openers = "|".join(opener for reader in self._readers for opener in reader.openers)
        return re.compile(rf" (?=\S)(?:{openers}|(?<=   ))")

    @cached_property
    def _closer(self) -> re.Pattern[str]:
        closers = "|".join(closer for reader in self._readers for closer in reader.closers)
        return re.compile(rf"(?:{closers}) (?=\S| \S)")
