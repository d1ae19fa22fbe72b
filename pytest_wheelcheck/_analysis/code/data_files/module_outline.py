"""Makes the outline of a module from its syntax tree."""

from __future__ import annotations

import ast
from collections import ChainMap

from ..parsing.conditions import last_name
from ..parsing.statement_filter import TextSearch
from .expressions import Expressions, Position
from .outline import OPAQUE, TOP_LEVEL, Outline, Routine
from .relevance import Relevance
from .statements import BlockReader, ModuleState, PendingFunction


def outline_of(tree: ast.Module, search: TextSearch) -> Outline:
    """Read a module's top-level code and then its functions, into one table of steps.

    The module's text is only searched to skip irrelevant statements.
    """
    module = ModuleState(Relevance(search.text), search.guards)
    position = Position(ChainMap())
    BlockReader(module, position, TOP_LEVEL).read(tree.body)
    routines = {TOP_LEVEL: Routine([], position.uses)}
    for function in module.pending_functions:  # Reading a function appends the functions that are nested in it.
        routines[function.name] = _read_function(module, function)
    names = {name: step for name, step in position.variables.maps[0].items() if step != OPAQUE}
    return Outline(module.table.steps(), routines, module.classes, names, module.star_imports)


def _read_function(module: ModuleState, function: PendingFunction) -> Routine:
    """Read a function's parameters and body into the module's table of expressions, and return its `Routine`."""
    position = Position(function.variables.new_child())
    expressions = Expressions(module.table, position)
    signature = function.node.args
    decorators = {last_name(decorator) for decorator in function.node.decorator_list}
    positional = [argument.arg for argument in [*signature.posonlyargs, *signature.args]]
    keyword_only = [argument.arg for argument in signature.kwonlyargs]
    # The positional defaults belong to the last of the positional parameters.
    defaults: dict[str, ast.expr | None] = dict(zip(reversed(positional), reversed(signature.defaults), strict=False))
    defaults.update(zip(keyword_only, signature.kw_defaults, strict=True))

    if function.owner and positional and "staticmethod" not in decorators:
        receiver = positional.pop(0)
        position.variables[receiver] = module.table.add("self", function.owner)
    if signature.kwarg:
        position.variables[signature.kwarg.arg] = OPAQUE
    starred = [f"*{signature.vararg.arg}"] if signature.vararg else []
    parameters = [*positional, *starred, *keyword_only]
    for name in parameters:
        default = expressions.step(defaults.get(name))
        position.variables[name.lstrip("*")] = module.table.add("parameter", f"{function.name}:{name}", default)

    BlockReader(module, position, function.name, function.owner).read(function.node.body)
    is_property = any(decorator.endswith("property") for decorator in decorators)
    return Routine(parameters, position.uses, is_property)
