"""Types that older Pythons cannot evaluate: `X | Y`, `list[int]` with its like, and forward references."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache

from ...._text import count
from ..parsing.conditions import last_name
from ..parsing.guards import Guard, Guarded
from ..parsing.names import Namespace
from ..parsing.statement_filter import TextSearch
from .forward_references import ForwardReferences
from .library_use import standard_name
from .pythons import KNOWN
from .standard import library
from .version_requirement import VersionNeed

_UNION_SINCE = (3, 10)
_BUILTIN_TYPES = frozenset(
    "bool bytes bytearray complex dict float frozenset int list object set str tuple type".split()
)
_GENERIC_RECORDS_SINCE = (3, 11)
# For each kind of record, the first Python that refuses `Generic` as its second base. Older ones ignore that base.
_REFUSES_GENERIC_FROM = {"typing.TypedDict": (3, 8), "typing.NamedTuple": (3, 9)}
_MODELS = ("pydantic.BaseModel", "pydantic.RootModel", "pydantic_settings.BaseSettings", "sqlmodel.SQLModel")
# Lets pydantic evaluate these on any version.
_MODEL_BACKPORT = "eval-type-backport"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_WITH_TYPES = frozenset([*_FUNCTIONS, ast.ClassDef, ast.AnnAssign])


class TypeUse:
    """`origins` are the module's names for things of the standard library."""

    def __init__(self, search: TextSearch, origins: dict[str, str], namespace: Namespace) -> None:
        self._search = search
        self._guards = search.guards
        self._forward_references = ForwardReferences(search.guards, namespace)
        shadowed = {*namespace.names, *self._guards.conditions.origins}
        self._origins = {name: f"builtins.{name}" for name in _builtin_types() - shadowed} | origins
        self._is_postponed = self._guards.postpones_annotations
        self._models: set[str] = set()
        # The module's own classes that have no metaclass to give `|` another meaning.
        self._plain_classes: set[str] = set()

    def needs(self) -> Iterator[VersionNeed]:
        for statement in self._guards.statements:
            if not statement.guard.deferred or type(statement.node) in _WITH_TYPES:
                yield from self._of_statement(statement)
        for node, guard, _ in self._search.nodes_near(r"is(?:instance|subclass)\([^|\n]*\|", r"cast\([^,\"']*[\[|]"):
            match node:
                case ast.Call(ast.Name("isinstance" | "issubclass"), [_, ast.BinOp() as classes]):
                    yield from self._evaluated(classes, guard)
                case ast.Call(function, [kind, _]) if standard_name(function, self._origins) == "typing.cast":
                    yield from self._evaluated(kind, guard)

    def _of_statement(self, statement: Guarded) -> Iterator[VersionNeed]:
        node, guard, scope = statement
        if isinstance(node, _FUNCTIONS) and (not self._is_postponed or self._is_typer_command(node)):
            each = node.args
            arguments = filter(None, [*each.posonlyargs, *each.args, each.vararg, *each.kwonlyargs, each.kwarg])
            for annotation in filter(None, [*(argument.annotation for argument in arguments), node.returns]):
                yield from self._of_annotation(annotation, statement)
        elif isinstance(node, ast.ClassDef):
            yield from self._of_generic_record(node, guard)
            for base in node.bases:
                yield from self._evaluated(base, guard)
                if self._guards.conditions.dotted(base) in (*_MODELS, *self._models):
                    self._models.add(node.name)
            if not node.keywords and all(map(self._is_plain_base, node.bases)):
                self._plain_classes.add(node.name)
        elif isinstance(node, ast.AnnAssign) and not isinstance(scope, _FUNCTIONS):
            if not self._is_postponed:
                yield from self._of_annotation(node.annotation, statement)
            elif getattr(scope, "name", "") in self._models and _is_field(node):
                for need in self._evaluated(node.annotation, guard):
                    yield need._replace(what=f"{need.what} in a pydantic model", backport=_MODEL_BACKPORT)
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value and not guard.deferred:
            is_alias = isinstance(node, ast.AnnAssign) and last_name(node.annotation) == "TypeAlias"
            for value in _alias_parts(node.value):
                if self._is_surely_type(value) or (is_alias and value is node.value):
                    yield from self._evaluated(value, guard)

    def _of_annotation(self, annotation: ast.expr, statement: Guarded) -> Iterator[VersionNeed]:
        yield from self._evaluated(annotation, statement.guard)
        if not self._is_postponed:
            yield from self._forward_references.needs(annotation, statement)

    def _of_generic_record(self, node: ast.ClassDef, guard: Guard) -> Iterator[VersionNeed]:
        generics = (base.value for base in node.bases if isinstance(base, ast.Subscript))
        if not any(standard_name(each, self._origins) == "typing.Generic" for each in generics):
            return
        for base in node.bases:
            name = standard_name(base, self._origins)
            if name in _REFUSES_GENERIC_FROM:
                lenient = frozenset(python for python in KNOWN if python < _REFUSES_GENERIC_FROM[name])
                need = VersionNeed(f"a generic {name}", node.lineno, _GENERIC_RECORDS_SINCE, "added")
                yield from need.under(guard._replace(skipped_on=guard.skipped_on | lenient), ["TypeError"])

    def _is_typer_command(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
        """Typer evaluates the annotations of its commands, even postponed ones."""
        decorators = (each.func for each in node.decorator_list if isinstance(each, ast.Call))
        if not any(last_name(each) in ("command", "callback") for each in decorators):
            return False
        return any(origin.partition(".")[0] == "typer" for origin in self._guards.conditions.origins.values())

    def _is_plain_base(self, base: ast.expr) -> bool:
        name = self._guards.conditions.dotted(base)
        return name in (*_MODELS, *self._plain_classes) or bool(standard_name(base, self._origins))

    def _evaluated(self, annotation: ast.expr, guard: Guard) -> Iterator[VersionNeed]:
        """The needs of an expression that is known to be a type."""
        queue = [annotation]
        for node in queue:
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
                yield from VersionNeed("`X | Y` of types", node.lineno, _UNION_SINCE, "added").under(
                    guard, ["TypeError"]
                )
                queue += [node.left, node.right]
            elif isinstance(node, (ast.Tuple, ast.List)):
                queue += node.elts
            elif isinstance(node, ast.Subscript):
                name = standard_name(node.value, self._origins)
                if since := library().subscripts.get(name):
                    what = f"`{name.removeprefix('builtins.')}[...]`"
                    yield from VersionNeed(what, node.lineno, since, "added").under(guard, ["TypeError"])
                types = len(node.slice.elts) if isinstance(node.slice, ast.Tuple) else 1
                if since := library().type_counts.get((name, types)):
                    what = f"`{name}[...]` with {count(types, 'type')}"
                    yield from VersionNeed(what, node.lineno, since, "added").under(guard, ["TypeError"])
                # What follows the type in Annotated, and all in Literal, are values.
                if last_name(node.value) == "Annotated":
                    queue += getattr(node.slice, "elts", [])[:1]
                elif last_name(node.value) != "Literal":
                    queue.append(node.slice)

    def _is_surely_type(self, node: ast.expr) -> bool:
        """Outside an annotation, `a | b` may be of sets and `a[b]` a look-up."""
        match node:
            case ast.BinOp(left, ast.BitOr(), right):
                return any(self._is_surely_type(each) or self._is_plain_type(each) for each in (right, left))
            case ast.Subscript(value, index) if not isinstance(index, (ast.Constant, ast.Slice)):
                name = standard_name(value, self._origins)
                return name in library().subscripts or name.startswith("typing.")
        return False

    def _is_plain_type(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Constant):
            return node.value is None
        if not isinstance(node, ast.Name):
            return False
        return node.id in self._plain_classes or self._origins.get(node.id, "").startswith("builtins.")


@cache
def _builtin_types() -> frozenset[str]:
    generic = (name for name in library().subscripts if name.startswith("builtins."))
    return _BUILTIN_TYPES.union(name.removeprefix("builtins.") for name in generic)


def _alias_parts(value: ast.expr) -> list[ast.expr]:
    """Where a type stands in `Row = list[int]`, `T = TypeVar('T', bound=int | str)` or `rows = list[int]()`."""
    if isinstance(value, ast.Call):
        return [value.func, *value.args, *(each.value for each in value.keywords)]
    return [value]


def _is_field(node: ast.AnnAssign) -> bool:
    outermost = getattr(node.annotation, "value", node.annotation)
    return not last_name(node.target).startswith("_") and last_name(outermost) != "ClassVar"
