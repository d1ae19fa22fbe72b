"""Typed records as JSON values, and back.

The types are str, int, bool, None, Literal, `X | None`, tuples, frozensets, dicts with str keys, and NamedTuples of
all these, which may refer to themselves.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

Loader = Callable[[Any], Any]


def dump(value: Any) -> Any:
    """A record becomes the list of its fields, without those at its end that have their defaults."""
    if isinstance(value, dict):
        return {key: dump(each) for key, each in value.items()}
    if not isinstance(value, (tuple, frozenset)):
        return value
    items = list(value)
    if defaults := getattr(value, "_field_defaults", None):
        for field in reversed(value._fields):  # type: ignore[union-attr]
            if field not in defaults or items[-1] != defaults[field]:
                break
            items.pop()
    return [dump(each) for each in items]


@cache
def loader(kind: Any) -> Loader:
    """The function that makes a value of this type from what `dump` gave."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (str, int, bool, NoneType) or origin is Literal:
        return _as_it_is
    if origin in (Union, UnionType):
        (present,) = {loader(each) for each in arguments if each is not NoneType}
        return lambda data: None if data is None else present(data)
    if origin is dict:
        load_value = loader(arguments[1])
        return dict if load_value is _as_it_is else lambda data: {key: load_value(data[key]) for key in data}
    if origin is frozenset or (origin is tuple and arguments[-1] is ...):
        load_item = loader(arguments[0])
        return origin if load_item is _as_it_is else lambda data: origin(map(load_item, data))
    if origin is tuple and all(loader(each) is _as_it_is for each in arguments):
        return tuple
    if origin is tuple:
        return lambda data: tuple(loader(each)(item) for each, item in zip(arguments, data, strict=True))
    return lambda data: kind(*[load(item) for load, item in zip(_field_loaders(kind), data, strict=False)])


@cache
def _field_loaders(record: type) -> list[Loader]:
    return [loader(each) for each in get_type_hints(record).values()]


def _as_it_is(data: Any) -> Any:
    return data
