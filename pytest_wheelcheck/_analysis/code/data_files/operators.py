"""Evaluates the operators of Python, such as `+`, `and` and `[]`, once the values of their operands are known."""

from __future__ import annotations

from itertools import product

from . import strings
from .library import look_up
from .outline import Operation
from .values import (
    ANYTHING,
    Alternative,
    DottedName,
    Items,
    Truth,
    Value,
    all_hold,
    any_of,
    either,
    is_known_text,
    known_texts,
    paths_in,
    sequence,
    truth_of,
    unanimous,
)

_MOST_PARENTS = 7


def apply(operation: Operation, text: str, operands: list[Value]) -> Value:
    """Return the value of a step that depends only on the values of its inputs."""
    match operation, operands:
        case "add", _:
            return strings.concatenate(operands)
        case "divide", _:
            return strings.join(operands)
        case "percent", [template, fields]:
            return strings.percent(template, fields)
        case "sequence", _:
            return (sequence(operands),)
        case "mapping", [keys, [Items(values)]]:
            if isinstance(keys[0], Items):
                return (Items(values, keys[0].values),)
            unknown_keys = (ANYTHING,) * len(values)
            return (Items(values, unknown_keys),)
        case "each", [container]:
            return strings.items_of(container)
        case "starred", [container]:
            return container
        case "not", [condition]:
            return (truth_of(condition).opposite(),)
        case "and", [[DottedName(dotted)], second] if dotted.endswith(".__spec__"):
            return second  # A module's spec is true, so `spec and spec.origin` is `spec.origin`.
        case "and", _:
            return (all_hold([truth_of(operand) for operand in operands]),)
        case "or", _:
            return _or(operands)
        case "compare", [left, right]:
            return (Truth(_compare(text, left, right)),)
    return ANYTHING


def _or(operands: list[Value]) -> Value:
    """Return the value of `a or b`, which is either a condition or a choice of values, as in `path or DEFAULT`."""
    is_condition = any(isinstance(operand[0], Truth) for operand in operands)
    if not is_condition:
        return either(operands)
    # `a or b` equals `not (not a and not b)`.
    opposites = [truth_of(operand).opposite() for operand in operands]
    return (all_hold(opposites).opposite(),)


def _compare(comparison: str, left: Value, right: Value) -> bool | None:
    """Return the result of `==` or `in` if it is the same for every alternative, as for those of `sys.platform`."""
    is_membership = comparison == "in" and isinstance(right[0], Items)
    if is_membership:
        right = strings.items_of(right)
    if not is_known_text(left + right):
        return None
    if is_membership:
        return unanimous({text in right for text in left})
    pairs = product(known_texts(left), known_texts(right))
    if comparison == "in":
        return unanimous({part in whole for part, whole in pairs})
    return unanimous({first == second for first, second in pairs})


def unpack(value: Value) -> list[Value]:
    """Return the arguments that `*value` gives to a call."""
    if len(value) == 1 and isinstance(value[0], Items) and value[0].is_indexable:
        return list(value[0].values)
    return [strings.unknown_result(value)]


def path_attribute(path: Value, name: str) -> Value:
    """Return the value of an attribute of a pathlib path, such as `parent`."""
    match name:
        case "parent":
            return strings.parent(path)
        case "parents" if any(paths_in(path)):
            parents = tuple(strings.parent(path, levels) for levels in range(1, _MOST_PARENTS + 1))
            return (Items(parents),)
        case "name":
            return strings.basename(path)
        case "stem":
            return strings.stem(strings.basename(path))
    return ANYTHING


def item(container: Alternative, key: Value, position: int | None) -> Value:
    """Return the value of `container[key]`. If the key is a literal number, `position` is that number."""
    if container == DottedName("sys.modules"):
        return any_of(DottedName(name) for name in known_texts(key))
    if not isinstance(container, Items):
        return strings.unknown_result((container,))
    if container.keys:
        return look_up(container, key)
    if position is None or not container.is_indexable:
        return either(container.values)
    length = len(container.values)
    return container.values[position] if -length <= position < length else ANYTHING
