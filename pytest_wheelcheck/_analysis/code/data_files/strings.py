"""Evaluates the joining, formatting and splitting of strings and paths."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import product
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
    Value,
    WheelPath,
    any_of,
    either,
    is_known,
    known_texts,
    text_of,
    wheel_path,
)

_LONGEST_TEXT = 400
_PERCENT_FIELD = re.compile(r"%(?:\(\w+\))?[-+ #0-9.]*[a-zA-Z]")
_TEXT_METHODS = frozenset("lower upper strip lstrip rstrip replace removeprefix removesuffix".split())
_PATH_EDITING_METHODS = ("replace", "rstrip", "removesuffix")
_SPLITTING_METHODS = ("split", "partition", "rpartition")


def concatenate(parts: Sequence[Value]) -> Value:
    """Join the parts as `+` does."""
    return _fold(parts, _add)


def join(parts: Sequence[Value]) -> Value:
    """Join the parts as `os.path.join` does."""
    return _fold(parts, _join)


def _fold(parts: Sequence[Value], combine: Callable[[Alternative, Alternative], Alternative]) -> Value:
    """Combine the parts from left to right, each alternative of the left with each alternative of the right."""
    result = parts[0] if parts else ANYTHING
    for part in parts[1:]:
        # With several folders and several names, each name often belongs to one folder. Pairing all of them would
        # invent paths, so the second part is treated as unknown.
        if _known_count(result) > 1 and _known_count(part) > 1:
            part = ANYTHING
        result = any_of(combine(left, right) for left, right in product(result, part))
    return result


def _known_count(value: Value) -> int:
    """Return the number of alternatives that are at least partly known."""
    return len(value) - (UNKNOWN in value) - (ARGUMENT in value)


def _add(left: Alternative, right: Alternative) -> Alternative:
    if isinstance(left, Items):
        added = right.values if isinstance(right, Items) else (ANYTHING,)
        values = (*left.values, *added)
        if len(values) > MOST_ALTERNATIVES:
            values = (*values[:MOST_ALTERNATIVES], (OMITTED,))
        return Items(values, is_indexable=isinstance(right, Items))
    if isinstance(right, Items):
        return Items((ANYTHING, *right.values), is_indexable=False)
    if isinstance(left, WheelPath):
        return wheel_path(left.path + text_of(right))
    if left == "":
        return right
    return _text(text_of(left) + text_of(right))


def _join(left: Alternative, right: Alternative) -> Alternative:
    if isinstance(right, WheelPath) or text_of(right).startswith("/"):
        return right
    if isinstance(left, WheelPath):
        return wheel_path(f"{left.path}/{text_of(right)}")
    return _text(posixpath.join(text_of(left), text_of(right)))


def _text(text: str) -> str:
    """Reduce a string that is too long or wholly unknown to one marker, so that a value has few alternatives."""
    is_wholly_unknown = not is_known(text) and not text.strip(f"{UNKNOWN}{ARGUMENT}/")
    if is_wholly_unknown or len(text) > _LONGEST_TEXT:
        return _unknown_from(text)
    return text


def edit_each(value: Value, edit: Callable[[str], str]) -> Value:
    """Apply an edit to each path and string that a value may be."""
    results = []
    for alternative in value:
        if isinstance(alternative, WheelPath):
            results.append(wheel_path(edit(alternative.path)))
        else:
            results.append(_text(edit(text_of(alternative))))
    return any_of(results)


def parent(value: Value, levels: int = 1) -> Value:
    """Return the result of applying `os.path.dirname` this many times."""
    for _ in range(levels):
        value = any_of(_parent(path) for path in value)
    return value


def _parent(path: Alternative) -> Alternative:
    if isinstance(path, WheelPath):
        return wheel_path(f"{path.path}/..")
    text = text_of(path)
    return posixpath.dirname(text) if is_known(text) else _unknown_from(text)


def basename(value: Value) -> Value:
    names = []
    for alternative in value:
        path = alternative.path if isinstance(alternative, WheelPath) else text_of(alternative)
        names.append(posixpath.basename(path))
    return any_of(names)


def stem(value: Value) -> Value:
    """Return each path without its suffix. The folders stay, as with `os.path.splitext`."""
    return edit_each(value, lambda text: posixpath.splitext(text)[0])


def unknown_result(*inputs: Value) -> Value:
    """Return the result of an operation that is not modelled: `ARGUMENT` if an input has that marker, else unknown."""
    for value in inputs:
        for alternative in value:
            if isinstance(alternative, str) and ARGUMENT in alternative:
                return (ARGUMENT,)
    return ANYTHING


def _unknown_from(alternative: Alternative) -> str:
    """Return the marker for an unknown string that is made from this alternative."""
    return ARGUMENT if ARGUMENT in text_of(alternative) else UNKNOWN


def items_of(value: Value) -> Value:
    """Return what a loop over a value gives: the items of a sequence, or the keys of a dictionary."""
    items = []
    for alternative in value:
        if isinstance(alternative, Items):
            items.append(either(alternative.keys or alternative.values))
        else:
            items.append(unknown_result((alternative,)))
    return either(items)


def percent(template: Value, given: Value) -> Value:
    """Return the result of `template % given`."""
    fields = [given]
    if len(given) == 1 and isinstance(given[0], Items):
        fields = [] if given[0].keys else list(given[0].values)
    results = []
    for text in known_texts(template):
        first_literal, *later_literals = _PERCENT_FIELD.split(text)
        has_value_for_each_field = len(fields) == len(later_literals)
        parts: list[Value] = [(first_literal,)]
        for index, literal in enumerate(later_literals):
            parts.append(fields[index] if has_value_for_each_field else ANYTHING)
            parts.append((literal,))
        nonempty_parts = [part for part in parts if part != ("",)]
        results.append(concatenate(nonempty_parts))
    return either(results)


def text_method(call: CallParts) -> Value:
    """Return the result of a method of `str`, which is unknown if the method is not modelled."""
    if call.name == "format":
        return either(_format(text, call) for text in known_texts(call.receiver))
    if call.name == "join" and len(call.receiver) == 1:
        return either(_joined(call.receiver, items) for items in call.argument(0))
    arguments = []
    for argument in call.arguments:
        texts = known_texts(argument)
        if len(texts) != 1:
            return unknown_result(call.receiver)
        arguments.append(texts[0])
    return any_of(_apply_method(receiver, call.name, arguments) for receiver in call.receiver)


def _apply_method(receiver: Alternative, method: str, arguments: list[str]) -> Alternative:
    """Return the result of a method such as `replace` or `split`, by calling the real method of `str`."""
    # If `str` rejects the arguments, the method is another class's method of the same name.
    with suppress(TypeError, ValueError):
        if isinstance(receiver, WheelPath) and method in _PATH_EDITING_METHODS and arguments:
            return wheel_path(getattr(receiver.path, method)(*arguments))
        if isinstance(receiver, str) and method in _TEXT_METHODS:
            return _text(getattr(receiver, method)(*arguments))
        if isinstance(receiver, str) and method in _SPLITTING_METHODS and is_known(receiver):
            parts = getattr(receiver, method)(*arguments)
            return Items(tuple((part,) for part in parts))
    return _unknown_from(receiver)


def _joined(separator: Value, items: Alternative) -> Value:
    """Return the result of `separator.join(items)`."""
    if not isinstance(items, Items) or not items.is_indexable:
        return unknown_result((items,))
    parts: list[Value] = []
    for item in items.values:
        if parts:
            parts.append(separator)
        parts.append(item)
    return concatenate(parts)


def _format(template: str, call: CallParts) -> Value:
    """Return the result of `template.format(...)`. A field with a format specification, as in '{:03}', is unknown."""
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
        if not name:
            field = call.argument(position)
        elif name.isdecimal():
            field = call.argument(int(name))
        else:
            field = call.keywords.get(name, ())
        parts.append(field if field and not specification else ANYTHING)
    return concatenate(parts)
