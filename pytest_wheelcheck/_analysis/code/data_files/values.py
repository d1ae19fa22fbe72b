"""The possible values of an expression. A `Value` is a tuple of alternatives, in which a `str` stands for itself."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, TypeVar

# These control characters mark the unknown parts of a string. An outline keeps no literal that contains them.
UNKNOWN = "\0"
# ARGUMENT marks a part that comes from a parameter. It becomes known when the function runs with a caller's arguments.
ARGUMENT = "\1"
# OMITTED stands for the entries that a limit cut off. A path that contains it shows that the search is incomplete.
OMITTED = f"{UNKNOWN}\2"

MOST_ALTERNATIVES = 64
_LONGEST_PATH = 400
_DEEPEST_NESTING = 3

# Values are hashed very often, and a NamedTuple is the fastest at that. The classes with one field are dataclasses,
# since a NamedTuple equals any other with the same fields: `WheelPath("a")` would equal `DottedName("a")`.


@dataclass(frozen=True)
class WheelPath:
    """A path relative to site-packages, such as 'demo/data/a.json'. site-packages itself is '.'."""

    path: str


class Items(NamedTuple):
    """A tuple, a list, a set or a dictionary.

    keys: for a dictionary, the key of each of `values`.
    is_indexable: the position of each item is known. It is not in `unknown_list + ["a"]`.
    """

    values: tuple[Value, ...]
    keys: tuple[Value, ...] = ()
    is_indexable: bool = True


@dataclass(frozen=True)
class DottedName:
    """A module, or anything from outside the wheel, by its dotted name."""

    dotted: str


class Instance(NamedTuple):
    """One of the wheel's classes, or an object of it. `arguments` are what the object's __init__ was given."""

    module: str
    name: str
    arguments: Bindings = ()
    is_class: bool = False


class OwnFunction(NamedTuple):
    """One of the wheel's functions. If it is a method, `receiver` is the object that it is called on."""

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


class Truth(NamedTuple):
    """The result of a condition once the wheel is installed, and the absent files that it depends on.

    holds: True or False, or None if the result depends on more than the wheel's contents.
    needs_present: the paths that the wheel lacks, and that the condition wants to exist, as `exists(path)` does.
    needs_absent: the paths that the wheel lacks, and whose absence may make the condition true, as in
        `not exists(path)`.
    """

    holds: bool | None = None
    needs_present: frozenset[str] = frozenset()
    needs_absent: frozenset[str] = frozenset()

    def opposite(self) -> Truth:
        return Truth(None if self.holds is None else not self.holds, self.needs_absent, self.needs_present)


Alternative = str | WheelPath | Items | DottedName | Instance | OwnFunction | TemplateFinder | FlaskApp | Truth
Value = tuple[Alternative, ...]
# The arguments of one call. Each pair is a parameter, written as 'function:parameter', and its value.
Bindings = tuple[tuple[str, Value], ...]

_Kind = TypeVar("_Kind", bound=Alternative)

ANYTHING: Value = (UNKNOWN,)


class CallParts(NamedTuple):
    """A call with its parts evaluated.

    name: the last part of the callee's name, such as 'join'.
    dotted: the whole name of an imported or builtin callee, such as 'os.path.join'. It is '' for a method of an object.
    receiver: the value before the last dot, such as that of `path` in `path.open()`. It is () if there is no dot.
    """

    name: str
    dotted: str
    callee: Value
    receiver: Value
    arguments: list[Value]
    keywords: dict[str, Value]

    def argument(self, position: int, *names: str) -> Value:
        """Return an argument by its position or by one of its keywords, or () if it is not given."""
        if position < len(self.arguments):
            return self.arguments[position]
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
        return ()

    @property
    def all_arguments(self) -> list[Value]:
        """The positional arguments, followed by the keyword arguments."""
        return [*self.arguments, *self.keywords.values()]


def any_of(alternatives: Iterable[Alternative]) -> Value:
    """Return a value with these alternatives, or `ANYTHING` if there are none.

    The alternatives past the limit are replaced by a single one that is `OMITTED`.
    """
    distinct = tuple(alternatives)
    if len(distinct) > 1:
        distinct = tuple(dict.fromkeys(distinct))
    if len(distinct) <= MOST_ALTERNATIVES + 1:
        return distinct or ANYTHING
    kept, omitted = distinct[:MOST_ALTERNATIVES], distinct[MOST_ALTERNATIVES:]
    marker = WheelPath(OMITTED) if may_be(omitted, WheelPath) else OMITTED
    return (*kept, marker)


def may_be(value: Value, kind: type[Alternative]) -> bool:
    """Return whether any of a value's alternatives is of this class."""
    return kind in map(type, value)


def of_kind(value: Value, kind: type[_Kind]) -> list[_Kind]:
    """Return those of a value's alternatives that are of this class."""
    return [alternative for alternative in value if isinstance(alternative, kind)]


def either(values: Iterable[Value]) -> Value:
    """Return a value with all the alternatives of these values."""
    return any_of(chain.from_iterable(values))


def sequence(values: Iterable[Value]) -> Items:
    """Return a sequence of values. A deeply nested value becomes unknown, since each level multiplies the size."""
    items = []
    for value in values:
        is_too_deep = _is_nested(value, _DEEPEST_NESTING)
        items.append(ANYTHING if is_too_deep else value)
    return Items(tuple(items))


def _is_nested(value: Value, levels: int) -> bool:
    """Return whether a value has containers within containers, to this many levels."""
    if levels == 0:
        return True
    for alternative in value:
        if isinstance(alternative, Items) and any(_is_nested(item, levels - 1) for item in alternative.values):
            return True
    return False


def paths_in(value: Value) -> Iterator[WheelPath]:
    """Yield the paths that a value may be, and those in the containers that it may be."""
    for alternative in value:
        if isinstance(alternative, WheelPath):
            yield alternative
        elif isinstance(alternative, Items):
            for item in alternative.values:
                yield from paths_in(item)


def is_known(text: str) -> bool:
    """Return whether a string has no marker for an unknown part."""
    return UNKNOWN not in text and ARGUMENT not in text


def text_of(alternative: Alternative) -> str:
    """Return an alternative if it is a string, or else `UNKNOWN`."""
    return alternative if isinstance(alternative, str) else UNKNOWN


def known_texts(value: Value) -> list[str]:
    """Return those of a value's alternatives that are wholly known strings."""
    return [text for text in of_kind(value, str) if is_known(text)]


def is_known_text(value: Value) -> bool:
    """Return whether every alternative of a value is a wholly known string."""
    return len(known_texts(value)) == len(value)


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
    """Return a value as a condition. The answer is known only if the value's one alternative is a `Truth`."""
    if len(value) == 1 and isinstance(value[0], Truth):
        return value[0]
    return _combined(None, of_kind(value, Truth))


def unanimous(answers: set[bool]) -> bool | None:
    """Return the answer that all the alternatives of a test give, or None if they differ or there are none."""
    return next(iter(answers)) if len(answers) == 1 else None


def all_hold(truths: list[Truth]) -> Truth:
    """Return the truth of `a and b and ...`."""
    holds: bool | None = True
    for truth in truths:
        if truth.holds is False:
            # If one part is false for another reason than an absent file, shipping the file would change nothing.
            if not truth.needs_present:
                return Truth(False)
            holds = False
        elif truth.holds is None and holds:
            holds = None
    return _combined(holds, truths)


def _combined(holds: bool | None, truths: list[Truth]) -> Truth:
    """Return a `Truth` with this answer, which depends on all the absent paths that `truths` depend on."""
    needs_present: set[str] = set()
    needs_absent: set[str] = set()
    for truth in truths:
        needs_present |= truth.needs_present
        needs_absent |= truth.needs_absent
    return Truth(holds, frozenset(needs_present), frozenset(needs_absent))
