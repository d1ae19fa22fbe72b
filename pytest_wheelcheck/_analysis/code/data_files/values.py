"""What an expression can come to. A `Value` is a tuple of alternatives, and a plain string is text."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

# Two characters that no literal keeps stand for text that is not known. The second is what a caller could tell.
UNKNOWN = "\0"
ARGUMENT = "\1"
# Unknown text that stands for the entries past a limit. A path that is made of it shows that the search gave up.
OMITTED = f"{UNKNOWN}\2"

MOST_ALTERNATIVES = 64
_LONGEST_PATH = 400
_DEEPEST_NESTING = 3


@dataclass(frozen=True)
class Place:
    """A path from site-packages, which is '.' itself."""

    path: str


@dataclass(frozen=True)
class Items:
    """A tuple, a list or a set; with `keys`, a dictionary. `is_counted` says that positions can be relied on."""

    values: tuple[Value, ...]
    keys: tuple[Value, ...] = ()
    is_counted: bool = True


@dataclass(frozen=True)
class Named:
    """A module, or anything from outside the wheel, by its dotted name."""

    dotted: str


@dataclass(frozen=True)
class Instance:
    """One of the wheel's classes, or an object of it. `arguments` are the `Bindings` of its __init__."""

    module: str
    name: str
    arguments: Bindings = ()
    is_class: bool = False


@dataclass(frozen=True)
class OwnFunction:
    """One of the wheel's functions. A method has a receiver."""

    module: str
    name: str
    receiver: Instance | None = None


@dataclass(frozen=True)
class TemplateFinder:
    """Another library's object that finds templates in a folder of the wheel."""

    folder: Place


@dataclass(frozen=True)
class FlaskApp:
    """A Flask application or blueprint whose static folder is in the wheel's packages."""

    static_folder: Place


@dataclass(frozen=True)
class Truth:
    """A condition; `holds` is None if it depends on more than the wheel.

    `wishes` are the absent paths that make it false, and `misses` the absent paths that may make it true.
    """

    holds: bool | None = None
    wishes: frozenset[str] = frozenset()
    misses: frozenset[str] = frozenset()

    def opposite(self) -> Truth:
        return Truth(None if self.holds is None else not self.holds, self.misses, self.wishes)


Alternative = str | Place | Items | Named | Instance | OwnFunction | TemplateFinder | FlaskApp | Truth
Value = tuple[Alternative, ...]
Bindings = tuple[tuple[str, Value], ...]

ANYTHING: Value = (UNKNOWN,)


class CallParts(NamedTuple):
    """A call with its parts evaluated. `name` is the callee's last name, and `dotted` its whole name if it has one."""

    name: str
    dotted: str
    callee: Value
    receiver: Value
    arguments: list[Value]
    keywords: dict[str, Value]

    def argument(self, position: int, *names: str) -> Value:
        """An argument by its position or its keyword; empty if it is not given."""
        if position < len(self.arguments):
            return self.arguments[position]
        return next((self.keywords[name] for name in names if name in self.keywords), ())


def any_of(alternatives: Iterable[Alternative]) -> Value:
    distinct = tuple(dict.fromkeys(alternatives))
    if len(distinct) <= MOST_ALTERNATIVES + 1:
        return distinct or ANYTHING
    omits_paths = any(isinstance(each, Place) for each in distinct[MOST_ALTERNATIVES:])
    return (*distinct[:MOST_ALTERNATIVES], Place(OMITTED) if omits_paths else OMITTED)


def either(values: Iterable[Value]) -> Value:
    return any_of(alternative for value in values for alternative in value)


def sequence(values: Iterable[Value]) -> Items:
    """Items that are nested too deeply are not known, since each level could multiply the size."""
    return Items(tuple(ANYTHING if _is_nested(value, _DEEPEST_NESTING) else value for value in values))


def _is_nested(value: Value, levels: int) -> bool:
    inner = (item for each in value if isinstance(each, Items) for item in each.values)
    return not levels or any(_is_nested(item, levels - 1) for item in inner)


def places_in(value: Value) -> Iterator[Place]:
    """The paths that a value may be or hold."""
    for alternative in value:
        if isinstance(alternative, Place):
            yield alternative
        elif isinstance(alternative, Items):
            for item in alternative.values:
                yield from places_in(item)


def is_known(text: str) -> bool:
    return UNKNOWN not in text and ARGUMENT not in text


def text_of(alternative: Alternative) -> str:
    return alternative if isinstance(alternative, str) else UNKNOWN


def known_texts(value: Value) -> list[str]:
    return [each for each in value if isinstance(each, str) and is_known(each)]


def place(path: str) -> Place | str:
    """A normalised `Place`. A slash at its end stays, since text may yet be added to it."""
    path = path.replace("\\", "/")
    # What is unknown may be several folders deep, so nothing can be said of a way up from it.
    after_unknown = path.replace(ARGUMENT, UNKNOWN).partition(UNKNOWN)[2]
    if len(path) > _LONGEST_PATH or "/.." in after_unknown:
        return Place(ARGUMENT) if ARGUMENT in path else UNKNOWN
    return Place(posixpath.normpath(path) + "/" * path.endswith("/"))


def truth_of(value: Value) -> Truth:
    if len(value) == 1 and isinstance(value[0], Truth):
        return value[0]
    truths = [each for each in value if isinstance(each, Truth)]
    return Truth(None, *_paths_of(truths))


def all_hold(truths: list[Truth]) -> Truth:
    answers = {truth.holds for truth in truths}
    if False in answers:
        # What fails for another reason than an absent file would fail with the file too.
        if any(truth.holds is False and not truth.wishes for truth in truths):
            return Truth(False)
        return Truth(False, *_paths_of(truths))
    return Truth(None if None in answers else True, *_paths_of(truths))


def _paths_of(truths: list[Truth]) -> tuple[frozenset[str], frozenset[str]]:
    wishes = frozenset(path for truth in truths for path in truth.wishes)
    return wishes, frozenset(path for truth in truths for path in truth.misses)
