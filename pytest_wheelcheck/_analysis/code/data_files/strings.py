"""Joining, formatting and taking apart, for text and for paths."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from string import Formatter

from .values import (
    ANYTHING,
    ARGUMENT,
    MOST_ALTERNATIVES,
    OMITTED,
    UNKNOWN,
    Alternative,
    CallParts,
    Items,
    Place,
    Value,
    any_of,
    either,
    is_known,
    known_texts,
    place,
    text_of,
)

_LONGEST_TEXT = 400
_PERCENT_FIELD = re.compile(r"%(?:\(\w+\))?[-+ #0-9.]*[a-zA-Z]")
_TEXT_METHODS = frozenset("lower upper strip lstrip rstrip replace removeprefix removesuffix".split())
_SPLITTING_METHODS = ("split", "partition", "rpartition")


def concatenate(parts: Sequence[Value]) -> Value:
    return _fold(parts, _add)


def join(parts: Sequence[Value]) -> Value:
    """As `os.path.join` does."""
    return _fold(parts, _join)


def _fold(parts: Sequence[Value], combine: Callable[[Alternative, Alternative], Alternative]) -> Value:
    result = parts[0] if parts else ANYTHING
    for part in parts[1:]:
        # Two choices often go together, as a folder with the files in it, so not every pair of them is meant.
        if _choices(result) > 1 and _choices(part) > 1:
            part = ANYTHING
        result = any_of(combine(left, right) for left in result for right in part)
    return result


def _choices(value: Value) -> int:
    return len(value) - (UNKNOWN in value) - (ARGUMENT in value)


def _add(left: Alternative, right: Alternative) -> Alternative:
    if isinstance(left, Items):
        more = right.values if isinstance(right, Items) else (ANYTHING,)
        values = (*left.values, *more)
        if len(values) > MOST_ALTERNATIVES:
            values = (*values[:MOST_ALTERNATIVES], (OMITTED,))
        return Items(values, is_counted=isinstance(right, Items))
    if isinstance(right, Items):
        return Items((ANYTHING, *right.values), is_counted=False)
    if isinstance(left, Place):
        return place(left.path + text_of(right))
    if left == "":
        return right
    return _text(text_of(left) + text_of(right))


def _join(left: Alternative, right: Alternative) -> Alternative:
    if isinstance(right, Place) or text_of(right).startswith("/"):
        return right
    if isinstance(left, Place):
        return place(f"{left.path}/{text_of(right)}")
    return _text(posixpath.join(text_of(left), text_of(right)))


def _text(text: str) -> str:
    """Text of which nothing is known has one spelling, so that alternatives stay few."""
    if len(text) > _LONGEST_TEXT or (text and not text.strip(f"{UNKNOWN}{ARGUMENT}/") and not is_known(text)):
        return ARGUMENT if ARGUMENT in text else UNKNOWN
    return text


def change(value: Value, edit: Callable[[str], str]) -> Value:
    """Apply an edit to each path and text."""
    return any_of(place(edit(each.path)) if isinstance(each, Place) else _text(edit(text_of(each))) for each in value)


def parent(value: Value, levels: int = 1) -> Value:
    for _ in range(levels):
        value = any_of(map(_parent, value))
    return value


def _parent(path: Alternative) -> Alternative:
    if isinstance(path, Place):
        return place(f"{path.path}/..")
    text = text_of(path)
    return posixpath.dirname(text) if is_known(text) else forget((text,))[0]


def basename(value: Value) -> Value:
    texts = (each.path if isinstance(each, Place) else text_of(each) for each in value)
    return any_of(posixpath.basename(text) for text in texts)


def stem(value: Value) -> Value:
    return change(value, lambda text: posixpath.splitext(text)[0])


def forget(*values: Value) -> Value:
    """The result of something that is not followed. A caller's argument may still settle it."""
    texts = (each for value in values for each in value if isinstance(each, str))
    return (ARGUMENT,) if any(ARGUMENT in text for text in texts) else ANYTHING


def items_of(value: Value) -> Value:
    """What a loop over a value gives."""
    return either(either(each.keys or each.values) if isinstance(each, Items) else forget((each,)) for each in value)


def percent(template: Value, given: Value) -> Value:
    fields = [given]
    if len(given) == 1 and isinstance(given[0], Items):
        fields = [] if given[0].keys else list(given[0].values)
    results = []
    for text in known_texts(template):
        first, *rest = _PERCENT_FIELD.split(text)
        parts: list[Value] = [(first,)]
        for index, literal in enumerate(rest):
            parts += [fields[index] if len(fields) == len(rest) else ANYTHING, (literal,)]
        results.append(concatenate([part for part in parts if part != ("",)]))
    return either(results)


def text_method(call: CallParts) -> Value:
    """The result of a method of `str`."""
    if call.name == "format":
        return either(_format(text, call) for text in known_texts(call.receiver))
    if call.name == "join" and len(call.receiver) == 1:
        return either(_joined(call.receiver, each) for each in call.argument(0))
    arguments = [known_texts(each) for each in call.arguments]
    if all(len(each) == 1 for each in arguments):
        return any_of(_edited(each, call.name, [first for (first,) in arguments]) for each in call.receiver)
    return forget(call.receiver)


def _edited(subject: Alternative, method: str, arguments: list[str]) -> Alternative:
    with suppress(TypeError, ValueError):  # not the method of `str`, to judge by its arguments
        if isinstance(subject, Place) and method in ("replace", "rstrip", "removesuffix") and arguments:
            return place(getattr(subject.path, method)(*arguments))
        if isinstance(subject, str) and method in _TEXT_METHODS:
            return _text(getattr(subject, method)(*arguments))
        if isinstance(subject, str) and method in _SPLITTING_METHODS and is_known(subject):
            return Items(tuple((part,) for part in getattr(subject, method)(*arguments)))
    return forget((subject,))[0]


def _joined(separator: Value, items: Alternative) -> Value:
    if not isinstance(items, Items) or not items.is_counted:
        return forget((items,))
    return concatenate([part for item in items.values for part in (separator, item)][1:])


def _format(template: str, call: CallParts) -> Value:
    parts: list[Value] = []
    try:
        pieces = list(Formatter().parse(template))
    except ValueError:
        return ANYTHING
    for position, (literal, name, specification, _) in enumerate(pieces):
        if literal:
            parts.append((literal,))
        if name is None:
            continue
        field = call.keywords.get(name) or ()
        if not name or name.isdecimal():
            field = call.argument(int(name or position))
        parts.append(ANYTHING if specification or not field else field)
    return concatenate(parts)
