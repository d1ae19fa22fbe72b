"""The string literals of a module, in which to look for the name of a file."""

from __future__ import annotations

from .outline import Outline


class Literals:
    """Tells whether a name occurs in a module's literals, without searching all of them for each use of the name."""

    def __init__(self, outline: Outline) -> None:
        self._text = "\n".join(step.text for step in outline.steps if step.operation == "text")
        # Most names are a whole literal, or a whole part of a path, so they need no search at all.
        self._answers = dict.fromkeys(self._text.replace("/", "\n").split("\n"), True)

    def contain(self, name: str) -> bool:
        if name not in self._answers:
            self._answers[name] = name in self._text
        return self._answers[name]
