"""The classes that a module defines, as far as they decide how Python evaluates a type."""

from __future__ import annotations

import ast

from ..parsing.guards import Guards, Scope
from .library_use import standard_name

_MODELS = ("pydantic.BaseModel", "pydantic.RootModel", "pydantic_settings.BaseSettings", "sqlmodel.SQLModel")


class OwnClasses:
    """Tells which of a module's classes are pydantic models, and which are plain. Add them in source order.

    A plain class is known to have no metaclass with its own `__or__`. For those, `A | B` is a union of types.
    `origins` has the dotted name of each name that is imported from the standard library.
    """

    def __init__(self, guards: Guards, origins: dict[str, str]) -> None:
        self._guards = guards
        self._origins = origins
        self._by_scope_and_name: dict[tuple[Scope, str], ast.ClassDef] = {}
        self._models: set[ast.ClassDef] = set()
        self._plain: set[ast.ClassDef] = set()

    def add(self, node: ast.ClassDef, scope: Scope) -> None:
        if any(self._is_model_base(base, scope) for base in node.bases):
            self._models.add(node)
        if not node.keywords and all(self._is_plain_base(base, scope) for base in node.bases):
            self._plain.add(node)
        self._by_scope_and_name[scope, node.name] = node

    def is_model(self, scope: Scope) -> bool:
        return scope in self._models

    def names_plain_class(self, name: str, scope: Scope) -> bool:
        return self._class_named(name, scope) in self._plain

    def _class_named(self, name: str, scope: Scope) -> ast.ClassDef | None:
        """Return the class that a name stands for in a scope: one of that scope, or else a global one."""
        classes = self._by_scope_and_name
        return classes.get((scope, name)) or classes.get((self._guards.module, name))

    def _is_model_base(self, base: ast.expr, scope: Scope) -> bool:
        name = self._guards.conditions.dotted(base)
        return name in _MODELS or self._class_named(name, scope) in self._models

    def _is_plain_base(self, base: ast.expr, scope: Scope) -> bool:
        name = self._guards.conditions.dotted(base)
        return name in _MODELS or self.names_plain_class(name, scope) or bool(standard_name(base, self._origins))
