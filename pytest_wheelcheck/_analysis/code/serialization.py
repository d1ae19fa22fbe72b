"""Converts typed records to JSON values, and back.

The supported types are str, int, bool, None, Literal, `X | None`, tuples, frozensets, dicts with str keys, and
NamedTuples of all these. A NamedTuple may refer to itself. Lists are supported too, but must not hold a frozenset at
any depth: they are left as they are for `json` to write, which is much faster for a long table.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

Loader = Callable[[Any], Any]

_SCALARS = frozenset([str, int, bool, NoneType])
_WRITTEN_AS_THEY_ARE = _SCALARS | {list}


def dump(value: Any) -> Any:
    """Return data for `json`. A NamedTuple becomes a list, without the trailing fields that have their default."""
    if type(value) in _WRITTEN_AS_THEY_ARE:
        return value
    if isinstance(value, dict):
        if _WRITTEN_AS_THEY_ARE.issuperset(map(type, value.values())):
            return value
        return {key: dump(item) for key, item in value.items()}
    items = list(value)
    if defaults := getattr(value, "_field_defaults", None):
        for field in reversed(value._fields):
            if field not in defaults or items[-1] != defaults[field]:
                break
            items.pop()
    for index, item in enumerate(items):
        if type(item) not in _WRITTEN_AS_THEY_ARE:
            items[index] = dump(item)
    return items


@cache
def loader(kind: Any) -> Loader:
    """Return a function that turns the decoded JSON into a value of this type."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in _SCALARS or origin is Literal:
        return _unchanged
    if origin in (Union, UnionType):
        (load_present,) = {loader(member) for member in arguments if member is not NoneType}
        return lambda data: None if data is None else load_present(data)
    if origin is dict:
        return _dict_loader(loader(arguments[1]))
    if origin in (frozenset, list) or (origin is tuple and arguments[-1] is ...):
        return _collection_loader(origin, loader(arguments[0]))
    if origin is tuple:
        return _fixed_tuple_loader(list(map(loader, arguments)))
    return _record_loader(kind)


def _dict_loader(load_value: Loader) -> Loader:
    if load_value is _unchanged:
        return dict
    return lambda data: {key: load_value(data[key]) for key in data}


def _collection_loader(collection: Loader, load_item: Loader) -> Loader:
    if load_item is _unchanged:
        return collection
    return lambda data: collection(map(load_item, data))


def _fixed_tuple_loader(loaders: list[Loader]) -> Loader:
    if all(load is _unchanged for load in loaders):
        return tuple
    return lambda data: tuple(load(item) for load, item in zip(loaders, data, strict=True))


def _record_loader(record: type) -> Loader:
    def load_record(data: Any) -> Any:
        # The loaders of the fields are looked up only here, since a record may refer to itself.
        fields = [load(item) for load, item in zip(_field_loaders(record), data, strict=False)]
        return record(*fields)

    return load_record


@cache
def _field_loaders(record: type) -> list[Loader]:
    return [loader(field_type) for field_type in get_type_hints(record).values()]


def _unchanged(data: Any) -> Any:
    return data
