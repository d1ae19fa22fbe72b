"""Types that older Pythons cannot evaluate, such as `X | Y`, `list[int]` and forward references."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache

from ...._text import count
from ...._wheel.pythons import Python
from ..parsing.conditions import last_name
from ..parsing.guards import Guard, Guarded, Scope
from ..parsing.names import Namespace
from ..parsing.nodes import FunctionNode, arguments_of
from ..parsing.statement_filter import TextSearch
from .forward_references import ForwardReferences
from .library_use import standard_name
from .own_classes import OwnClasses
from .pythons import KNOWN
from .standard import library
from .version_requirement import VersionNeed

_UNION_SINCE = (3, 10)
_BUILTIN_TYPES = frozenset(
    "bool bytes bytearray complex dict float frozenset int list object set str tuple type".split()
)
_GENERIC_RECORDS_SINCE = (3, 11)
# `class Pair(NamedTuple, Generic[T])` works from Python 3.11 on, and so does a generic TypedDict. This is the first
# version on which each raises TypeError. Still older versions ignore the `Generic` base.
_REFUSES_GENERIC_FROM = {"typing.TypedDict": (3, 8), "typing.NamedTuple": (3, 9)}
# This project lets pydantic evaluate `X | Y` and `list[int]` on any version.
_MODEL_BACKPORT = "eval-type-backport"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_STATEMENTS_WITH_TYPES = frozenset([ast.Assign, ast.AnnAssign, ast.ClassDef, *_FUNCTIONS])
# The types in these calls are evaluated even inside a function: `isinstance(x, int | str)`, `cast(list[int], x)`.
_CALLS_WITH_TYPES = (r"is(?:instance|subclass)\([^|\n]*\|", r"cast\([^,\"']*[\[|]")


class TypeUse:
    """Finds the types that one module evaluates at run time, and the Python version that each needs.

    `origins` has the dotted name of each name that is imported from the standard library: {"join": "os.path.join"}.
    """

    def __init__(self, search: TextSearch, origins: dict[str, str], namespace: Namespace) -> None:
        self._search = search
        self._guards = search.guards
        self._forward_references = ForwardReferences(search.guards, namespace)
        used_builtins = (_builtin_types() & search.words).difference(namespace.names, self._guards.conditions.origins)
        builtins = {name: f"builtins.{name}" for name in used_builtins}
        self._origins = builtins | origins
        self._is_postponed = self._guards.postpones_annotations
        self._classes = OwnClasses(self._guards, self._origins)

    def needs(self) -> Iterator[VersionNeed]:
        """Yield the needs of the module's annotations, aliases and base classes, and of its calls that take a type."""
        # The statements are read in source order, since a name stands for a class only after the class is defined.
        for node, guard, scope in self._guards.statements:
            if type(node) not in _STATEMENTS_WITH_TYPES:
                continue
            if type(node) is ast.Assign:
                if not guard.deferred:
                    yield from self._of_assigned_value(node.value, guard, scope, is_alias=False)
            elif isinstance(node, _FUNCTIONS):
                for annotation in self._evaluated_annotations(node):
                    yield from self._of_annotation(annotation, Guarded(node, guard, scope))
            elif type(node) is ast.ClassDef:
                yield from self._of_class(node, guard)
                self._classes.add(node, scope)
            elif type(node) is ast.AnnAssign:
                yield from self._of_annotated_assignment(node, Guarded(node, guard, scope))
        for call, guard, _ in self._search.nodes_near(*_CALLS_WITH_TYPES):
            match call:
                case ast.Call(ast.Name("isinstance" | "issubclass"), [_, ast.BinOp() as classes]):
                    yield from self._of_type(classes, guard)
                case ast.Call(function, [target, _]) if standard_name(function, self._origins) == "typing.cast":
                    yield from self._of_type(target, guard)

    def _evaluated_annotations(self, node: FunctionNode) -> list[ast.expr]:
        """Return the annotations of a function's parameters and result, unless they are never evaluated."""
        if self._is_postponed and not self._is_typer_command(node):
            return []
        signature = node.args
        parameters = [*signature.posonlyargs, *signature.args, signature.vararg, *signature.kwonlyargs, signature.kwarg]
        annotations = []
        for parameter in parameters:
            if parameter and parameter.annotation:
                annotations.append(parameter.annotation)
        if node.returns:
            annotations.append(node.returns)
        return annotations

    def _of_class(self, node: ast.ClassDef, guard: Guard) -> Iterator[VersionNeed]:
        """Yield a `VersionNeed` for each newer feature in a class's bases, as in `class Rows(list[int])`."""
        yield from self._of_generic_record(node, guard)
        for base in node.bases:
            yield from self._of_type(base, guard)

    def _of_annotated_assignment(self, node: ast.AnnAssign, statement: Guarded) -> Iterator[VersionNeed]:
        """Yield a `VersionNeed` for each newer typing feature that `name: annotation = value` evaluates."""
        _, guard, scope = statement
        if isinstance(scope, _FUNCTIONS):
            return  # Python never evaluates the annotation of a local variable.
        if not self._is_postponed:
            yield from self._of_annotation(node.annotation, statement)
        elif self._classes.is_model(scope) and _is_field(node):
            # pydantic evaluates the annotations of a model's fields, even postponed ones.
            for need in self._of_type(node.annotation, guard):
                yield need._replace(what=f"{need.what} in a pydantic model", backport=_MODEL_BACKPORT)
        if node.value and not guard.deferred:
            is_alias = last_name(node.annotation) == "TypeAlias"
            yield from self._of_assigned_value(node.value, guard, scope, is_alias=is_alias)

    def _of_assigned_value(
        self, value: ast.expr, guard: Guard, scope: Scope, *, is_alias: bool
    ) -> Iterator[VersionNeed]:
        """Yield a `VersionNeed` for each newer typing feature in an assigned value, as in `Row = list[int]`.

        `is_alias` means that the variable is annotated as `TypeAlias`, so the value is certain to be a type.
        """
        for candidate in _possible_types_in(value):
            if self._is_surely_type(candidate, scope) or (is_alias and candidate is value):
                yield from self._of_type(candidate, guard)

    def _of_annotation(self, annotation: ast.expr, statement: Guarded) -> Iterator[VersionNeed]:
        if type(annotation) is ast.Constant:
            return  # `None` and quoted annotations work on every version.
        if type(annotation) is not ast.Name:
            yield from self._of_type(annotation, statement.guard)
        if not self._is_postponed:
            yield from self._forward_references.needs(annotation, statement)

    def _of_generic_record(self, node: ast.ClassDef, guard: Guard) -> Iterator[VersionNeed]:
        """Yield a `VersionNeed` for a generic NamedTuple or TypedDict: `class Pair(NamedTuple, Generic[T])`."""
        if not self._has_generic_base(node):
            return
        for base in node.bases:
            name = standard_name(base, self._origins)
            if name in _REFUSES_GENERIC_FROM:
                ignoring_generic = frozenset(python for python in KNOWN if python < _REFUSES_GENERIC_FROM[name])
                need = VersionNeed(f"a generic {name}", node.lineno, _GENERIC_RECORDS_SINCE, "added")
                narrowed = guard._replace(skipped_on=guard.skipped_on | ignoring_generic)
                yield from need.under(narrowed, ["TypeError"])

    def _has_generic_base(self, node: ast.ClassDef) -> bool:
        for base in node.bases:
            if isinstance(base, ast.Subscript) and standard_name(base.value, self._origins) == "typing.Generic":
                return True
        return False

    def _is_typer_command(self, node: FunctionNode) -> bool:
        """Return whether a function is a Typer command. Typer evaluates its annotations, even postponed ones."""
        decorators = {last_name(call.func) for call in node.decorator_list if isinstance(call, ast.Call)}
        if decorators.isdisjoint(["command", "callback"]):
            return False
        return any(origin.partition(".")[0] == "typer" for origin in self._guards.conditions.origins.values())

    def _of_type(self, expression: ast.expr, guard: Guard) -> Iterator[VersionNeed]:
        """Yield a `VersionNeed` for each `X | Y` or newer subscript, such as `list[int]`, in an evaluated type."""
        queue = [expression]
        for node in queue:
            if type(node) is ast.BinOp and type(node.op) is ast.BitOr:
                yield from _type_error_before(_UNION_SINCE, "`X | Y` of types", node, guard)
                queue += [node.left, node.right]
            elif type(node) is ast.Tuple or type(node) is ast.List:
                queue += node.elts
            elif type(node) is ast.Subscript:
                yield from self._of_subscript(node, guard)
                # Only the first argument of Annotated is a type, and no argument of Literal is.
                generic = last_name(node.value)
                if generic == "Annotated":
                    queue += getattr(node.slice, "elts", [])[:1]
                elif generic != "Literal":
                    queue.append(node.slice)

    def _of_subscript(self, node: ast.Subscript, guard: Guard) -> Iterator[VersionNeed]:
        """Yield a `VersionNeed` if older Pythons reject a subscript such as `list[int]`. Inner types are ignored."""
        name = standard_name(node.value, self._origins)
        if since := library().subscripts.get(name):
            yield from _type_error_before(since, f"`{name.removeprefix('builtins.')}[...]`", node, guard)
        type_count = len(node.slice.elts) if isinstance(node.slice, ast.Tuple) else 1
        if since := library().type_counts.get((name, type_count)):
            yield from _type_error_before(since, f"`{name}[...]` with {count(type_count, 'type')}", node, guard)

    def _is_surely_type(self, node: ast.expr, scope: Scope) -> bool:
        """Return whether an expression outside an annotation is a type. `a | b` may join sets, and `a[b]` may index."""
        match node:
            case ast.BinOp(left, ast.BitOr(), right):
                # If either operand is a type, the `|` makes a union. The right operand is tried first to avoid deep
                # recursion, since `a | b | c` is parsed as `(a | b) | c`.
                for operand in (right, left):
                    if self._is_surely_type(operand, scope) or self._is_plain_type(operand, scope):
                        return True
            case ast.Subscript(value, index) if not isinstance(index, (ast.Constant, ast.Slice)):
                name = standard_name(value, self._origins)
                return name in library().subscripts or name.startswith("typing.")
        return False

    def _is_plain_type(self, node: ast.expr, scope: Scope) -> bool:
        """Return whether an expression is `None`, a builtin type, or one of the module's plain classes."""
        if isinstance(node, ast.Constant):
            return node.value is None
        if not isinstance(node, ast.Name):
            return False
        return self._classes.names_plain_class(node.id, scope) or self._origins.get(node.id, "").startswith("builtins.")


@cache
def _builtin_types() -> frozenset[str]:
    names = set(_BUILTIN_TYPES)
    for name in library().subscripts:
        if name.startswith("builtins."):
            names.add(name.removeprefix("builtins."))
    return frozenset(names)


def _type_error_before(since: Python, what: str, node: ast.expr, guard: Guard) -> list[VersionNeed]:
    """Return a `VersionNeed` for an expression that raises TypeError before the version `since`.

    The list is empty if an enclosing `try` or `if` may handle or avoid the error.
    """
    return VersionNeed(what, node.lineno, since, "added").under(guard, ["TypeError"])


def _possible_types_in(value: ast.expr) -> list[ast.expr]:
    """Return the parts of an assigned value that may be types.

    The examples are `Row = list[int]`, `T = TypeVar('T', bound=int | str)` and `rows = list[int]()`.
    """
    if isinstance(value, ast.Call):
        return [value.func, *arguments_of(value)]
    return [value]


def _is_field(node: ast.AnnAssign) -> bool:
    """Return whether pydantic makes a field of an attribute. It skips private names and `ClassVar`."""
    # For `ClassVar[int]` this is `ClassVar`.
    outermost = getattr(node.annotation, "value", node.annotation)
    return not last_name(node.target).startswith("_") and last_name(outermost) != "ClassVar"
