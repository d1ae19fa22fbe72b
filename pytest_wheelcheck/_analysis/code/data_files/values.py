"""The possible values of an expression. A `Value` is a tuple of alternatives, in which a `str` stands for itself."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

# These control characters mark the unknown parts of a string. An outline keeps no literal that contains them.
UNKNOWN = "\0"
# This part comes from a parameter, so it becomes known when the function is run with a caller's arguments.
ARGUMENT = "\1"
# This stands for the entries that a limit cut off. A path that contains it shows that the search is incomplete.
OMITTED = f"{UNKNOWN}\2"

MOST_ALTERNATIVES = 64
_LONGEST_PATH = 400
_DEEPEST_NESTING = 3


@dataclass(frozen=True)
class WheelPath:
    """A path relative to site-packages, such as 'demo/data/a.json'. site-packages itself is '.'."""

    path: str


@dataclass(frozen=True)
class Items:
    """A tuple, a list or a set, or with `keys` a dictionary. If it `is_indexable`, each item's position is known."""

    values: tuple[Value, ...]
    keys: tuple[Value, ...] = ()
    is_indexable: bool = True


@dataclass(frozen=True)
class DottedName:
    """A module, or anything from outside the wheel, by its dotted name."""

    dotted: str


@dataclass(frozen=True)
class Instance:
    """One of the wheel's classes, or an object of it. `arguments` are what the object's __init__ was given."""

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

    folder: WheelPath


@dataclass(frozen=True)
class FlaskApp:
    """A Flask application or blueprint whose static folder is in the wheel's packages."""

    static_folder: WheelPath


@dataclass(frozen=True)
class Truth:
    """The value of a condition.

    holds: None if the answer depends on more than the wheel.
    needs_present: the absent paths that make the condition false, as in `exists(path)`.
    needs_absent: the absent paths that may make the condition true, as in `not exists(path)`.
    """

    holds: bool | None = None
    needs_present: frozenset[str] = frozenset()
    needs_absent: frozenset[str] = frozenset()

    def opposite(self) -> Truth:
        return Truth(None if self.holds is None else not self.holds, self.needs_absent, self.needs_present)


Alternative = str | WheelPath | Items | DottedName | Instance | OwnFunction | TemplateFinder | FlaskApp | Truth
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
    """Return a value with these alternatives. Those past the limit are replaced by one that is `OMITTED`."""
    distinct = tuple(dict.fromkeys(alternatives))
    if len(distinct) <= MOST_ALTERNATIVES + 1:
        return distinct or ANYTHING
    omits_paths = any(isinstance(each, WheelPath) for each in distinct[MOST_ALTERNATIVES:])
    return (*distinct[:MOST_ALTERNATIVES], WheelPath(OMITTED) if omits_paths else OMITTED)


def either(values: Iterable[Value]) -> Value:
    """Return a value with all the alternatives of these values."""
    return any_of(chain.from_iterable(values))


def sequence(values: Iterable[Value]) -> Items:
    """Return a sequence of values. A deeply nested value becomes unknown, since each level multiplies the size."""
    return Items(tuple(ANYTHING if _is_nested(value, _DEEPEST_NESTING) else value for value in values))


def _is_nested(value: Value, levels: int) -> bool:
    """Return whether a value has containers within containers, to this many levels."""
    if levels == 0:
        return True
    for alternative in value:
        if isinstance(alternative, Items) and any(_is_nested(item, levels - 1) for item in alternative.values):
            return True
    return False


def paths_in(value: Value) -> Iterator[WheelPath]:
    """The paths that a value may be or hold."""
    for alternative in value:
        if isinstance(alternative, WheelPath):
            yield alternative
        elif isinstance(alternative, Items):
            for item in alternative.values:
                yield from paths_in(item)


def is_known(text: str) -> bool:
    return UNKNOWN not in text and ARGUMENT not in text


def text_of(alternative: Alternative) -> str:
    return alternative if isinstance(alternative, str) else UNKNOWN


def known_texts(value: Value) -> list[str]:
    return [each for each in value if isinstance(each, str) and is_known(each)]


def wheel_path(path: str) -> WheelPath | str:
    """Return a normalised `WheelPath`, or unknown text. A final slash is kept, since a name may be appended to it."""
    path = path.replace("\\", "/")
    # An unknown part may stand for several folders, so a '..' after it cannot be resolved.
    after_unknown = path.replace(ARGUMENT, UNKNOWN).partition(UNKNOWN)[2]
    if len(path) > _LONGEST_PATH or "/.." in after_unknown:
        return WheelPath(ARGUMENT) if ARGUMENT in path else UNKNOWN
    final_slash = "/" if path.endswith("/") else ""
    return WheelPath(posixpath.normpath(path) + final_slash)


def truth_of(value: Value) -> Truth:
    if len(value) == 1 and isinstance(value[0], Truth):
        return value[0]
    truths = [each for each in value if isinstance(each, Truth)]
    return Truth(None, *_paths_of(truths))


def all_hold(truths: list[Truth]) -> Truth:
    """Return the truth of `a and b and ...`."""
    answers = {truth.holds for truth in truths}
    if False in answers:
        # If one part is false for another reason than an absent file, shipping the file would change nothing.
        if any(truth.holds is False and not truth.needs_present for truth in truths):
            return Truth(False)
        return Truth(False, *_paths_of(truths))
    return Truth(None if None in answers else True, *_paths_of(truths))


def _paths_of(truths: list[Truth]) -> tuple[frozenset[str], frozenset[str]]:
    needs_present: set[str] = set()
    needs_absent: set[str] = set()
    for truth in truths:
        needs_present |= truth.needs_present
        needs_absent |= truth.needs_absent
    return frozenset(needs_present), frozenset(needs_absent)
