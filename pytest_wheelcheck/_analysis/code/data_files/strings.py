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
_SPLITTING_METHODS = ("split", "partition", "rpartition")


def concatenate(parts: Sequence[Value]) -> Value:
    return _fold(parts, _add)


def join(parts: Sequence[Value]) -> Value:
    """Join the parts as `os.path.join` does."""
    return _fold(parts, _join)


def _fold(parts: Sequence[Value], combine: Callable[[Alternative, Alternative], Alternative]) -> Value:
    result = parts[0] if parts else ANYTHING
    for part in parts[1:]:
        # With several folders and several names, each name often belongs to one folder. Pairing all of them would
        # invent paths, so the second part is treated as unknown.
        if _choices(result) > 1 and _choices(part) > 1:
            part = ANYTHING
        result = any_of(combine(left, right) for left, right in product(result, part))
    return result


def _choices(value: Value) -> int:
    """Return the number of alternatives that are at least partly known."""
    return len(value) - (UNKNOWN in value) - (ARGUMENT in value)


def _add(left: Alternative, right: Alternative) -> Alternative:
    if isinstance(left, Items):
        more = right.values if isinstance(right, Items) else (ANYTHING,)
        values = (*left.values, *more)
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
    if len(text) > _LONGEST_TEXT or (text and not text.strip(f"{UNKNOWN}{ARGUMENT}/") and not is_known(text)):
        return ARGUMENT if ARGUMENT in text else UNKNOWN
    return text


def change(value: Value, edit: Callable[[str], str]) -> Value:
    """Apply an edit to each path and text."""
    return any_of(
        wheel_path(edit(each.path)) if isinstance(each, WheelPath) else _text(edit(text_of(each))) for each in value
    )


def parent(value: Value, levels: int = 1) -> Value:
    for _ in range(levels):
        value = any_of(map(_parent, value))
    return value


def _parent(path: Alternative) -> Alternative:
    if isinstance(path, WheelPath):
        return wheel_path(f"{path.path}/..")
    text = text_of(path)
    return posixpath.dirname(text) if is_known(text) else unknown_result((text,))[0]


def basename(value: Value) -> Value:
    texts = (each.path if isinstance(each, WheelPath) else text_of(each) for each in value)
    return any_of(posixpath.basename(text) for text in texts)


def stem(value: Value) -> Value:
    return change(value, lambda text: posixpath.splitext(text)[0])


def unknown_result(*values: Value) -> Value:
    """Return the result of an operation that is not modelled. It is `ARGUMENT` if an input is, or else unknown."""
    for value in values:
        if any(isinstance(each, str) and ARGUMENT in each for each in value):
            return (ARGUMENT,)
    return ANYTHING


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
    choices = [known_texts(argument) for argument in call.arguments]
    if all(len(texts) == 1 for texts in choices):
        arguments = [texts[0] for texts in choices]
        return any_of(_edited(subject, call.name, arguments) for subject in call.receiver)
    return unknown_result(call.receiver)


def _edited(subject: Alternative, method: str, arguments: list[str]) -> Alternative:
    with suppress(TypeError, ValueError):  # The arguments show that this is another class's method.
        if isinstance(subject, WheelPath) and method in ("replace", "rstrip", "removesuffix") and arguments:
            return wheel_path(getattr(subject.path, method)(*arguments))
        if isinstance(subject, str) and method in _TEXT_METHODS:
            return _text(getattr(subject, method)(*arguments))
        if isinstance(subject, str) and method in _SPLITTING_METHODS and is_known(subject):
            return Items(tuple((part,) for part in getattr(subject, method)(*arguments)))
    return unknown_result((subject,))[0]


def _joined(separator: Value, items: Alternative) -> Value:
    if not isinstance(items, Items) or not items.is_indexable:
        return unknown_result((items,))
    parts: list[Value] = []
    for item in items.values:
        parts += [separator, item] if parts else [item]
    return concatenate(parts)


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
