"""Under which guards each statement and expression of a module stands."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import NamedTuple, TypeVar, cast

from ...._wheel.names import words_of
from ...._wheel.pythons import NEWEST
from ..python_versions.pythons import KNOWN, Pythons
from .conditions import Conditions, Topic, last_name
from .nodes import parts_of

ANY_ERROR = "Exception"
IMPORT_ERRORS = frozenset(["ImportError", "ModuleNotFoundError"])
FILE_ERRORS = frozenset("OSError IOError EnvironmentError FileNotFoundError NotADirectoryError WindowsError".split())

Scope = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
Node = TypeVar("Node", bound=ast.stmt)

# A context manager with one of these words in its name may put off an import, or swallow a failure.
_LENIENT_WORDS = frozenset(
    "import imports importer optional lazy try except ignore ignoring ignored error errors raises".split()
)
_WITH_BLOCKS = frozenset(kind for kind in ast.stmt.__subclasses__() if {"body", "cases"}.intersection(kind._fields))
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LEAVES = frozenset([ast.Name, ast.Constant])
_EXITS = ("sys.exit", "exit", "quit", "os._exit")


class Guard(NamedTuple):
    """All that stands between importing a module and running one piece of it. `Guard()` is nothing at all.

    deferred: it is in a function, so importing the module does not run it.
    conditions: what the tests around it ask about, apart from those that Python's version settles.
    skipped_on: the versions on which a test keeps it from running. All of them, under `if TYPE_CHECKING`.
    survived: the errors that a `try` or `suppress` around it lives through, by their last names.
    explained: the errors that a `try` around it catches only to raise another, or to exit.
    handling: if it is in an `except` clause, the errors that this catches.
    first_choices: in that case, what the `try` imports: each module as written, and a name from it or ''.
    """

    deferred: bool = False
    conditions: frozenset[Topic] = frozenset()
    skipped_on: Pythons = frozenset()
    survived: frozenset[str] = frozenset()
    explained: frozenset[str] = frozenset()
    handling: frozenset[str] = frozenset()
    first_choices: tuple[tuple[str, str], ...] = ()

    def survives(self, errors: Collection[str] = IMPORT_ERRORS) -> bool:
        return _includes(self.survived, errors)

    def explains(self, errors: Collection[str] = IMPORT_ERRORS) -> bool:
        return _includes(self.explained, errors)

    def handles(self, errors: Collection[str] = IMPORT_ERRORS) -> bool:
        return _includes(self.handling, errors)

    def unguarded_on(self, pythons: Pythons, errors: Collection[str] = IMPORT_ERRORS) -> Pythons:
        """The versions on which it runs, once its module is imported or its function called, and may not fail."""
        if self.handling or self.conditions - {"choice"} or self.survives(errors):
            return frozenset()
        return pythons - self.skipped_on


class Guarded(NamedTuple):
    """A statement with its guard, and the module, class or function that it is directly in."""

    node: ast.stmt
    guard: Guard
    scope: Scope


class Guards:
    """The guards of one module.

    statements: every statement, in the order of the text, those of functions and classes too.
    outside_functions: those of them that importing the module may run.
    conditions: `conditions.dotted(node)` gives the name that an expression has where it was imported from.
    tests_python: whether any test that has been looked at asks for Python's version.
    """

    def __init__(self, tree: ast.Module) -> None:
        self.conditions = Conditions()
        self.statements: list[Guarded] = []
        self.outside_functions: list[Guarded] = []
        self._by_kind: dict[type, list[Guarded]] = defaultdict(list)
        self.tests_python = False
        self._branches: dict[tuple[ast.expr, Guard], tuple[Guard, Guard]] = {}
        self._set_to_true: set[str] = set()
        self._read(tree.body, Guard(), tree)

    def of_kind(self, *kinds: type[Node]) -> list[tuple[Node, Guard, Scope]]:
        """The statements of these kinds, in the order of the text."""
        found = [each for kind in kinds for each in self._by_kind[kind]]
        if len(kinds) > 1:
            found.sort(key=attrgetter("node.lineno"))
        return cast("list[tuple[Node, Guard, Scope]]", found)

    @cached_property
    def imports(self) -> Sequence[tuple[ast.Import | ast.ImportFrom, Guard, Scope]]:
        return self.of_kind(ast.Import, ast.ImportFrom)

    @property
    def functions(self) -> Sequence[tuple[ast.FunctionDef | ast.AsyncFunctionDef, Guard, Scope]]:
        return self.of_kind(ast.FunctionDef, ast.AsyncFunctionDef)

    @cached_property
    def postpones_annotations(self) -> bool:
        return "__future__.annotations" in self.conditions.origins.values()

    def expressions(self, statement: Guarded) -> Iterator[tuple[ast.AST, Guard]]:
        """Every node of a statement but for the statements in it, with the guards that `and`, `or`, `if` and
        `lambda` add."""
        stack: list[tuple[ast.AST, Guard]] = [(statement.node, statement.guard)]
        while stack:
            node, guard = stack.pop()
            yield node, guard
            if type(node) is ast.IfExp:
                taken, not_taken = self.branches(node.test, guard)
                stack += [(node.orelse, not_taken), (node.body, taken), (node.test, guard)]
            elif type(node) is ast.BoolOp:
                for operand in node.values[:-1]:
                    stack.append((operand, guard))
                    guard = self.branches(operand, guard)[isinstance(node.op, ast.Or)]
                stack.append((node.values[-1], guard))
            elif type(node) is ast.Lambda:
                stack += [(node.body, _in_function(guard)), (node.args, guard)]
            elif type(node) not in _LEAVES:
                stack += [(part, guard) for part in parts_of(node)]

    def branches(self, test: ast.expr, guard: Guard) -> tuple[Guard, Guard]:
        """The guards of what runs when a test holds, and of what runs when it does not."""
        if known := self._branches.get((test, guard)):
            return known
        if not guard.deferred and self._is_always_set(test):
            return guard, guard._replace(skipped_on=KNOWN)
        topics = self.conditions.topics(test)
        if guard.deferred and not topics and type(test) is not ast.Constant:
            # Most tests in a function are the caller's choice, and there is nothing to work out.
            taken = not_taken = _by_choice(guard)
        else:
            answers = self._answers(test, topics)
            taken, not_taken = (_branch(guard, outcome, answers, topics) for outcome in (True, False))
        self._branches[test, guard] = taken, not_taken
        return taken, not_taken

    def _is_always_set(self, test: ast.expr) -> bool:
        """Whether a test is a flag that is only ever set to True. Nobody can change it while its module is imported."""
        return type(test) is ast.Name and test.id in self._set_to_true and self.conditions.value_of(test.id) is not None

    def _answers(self, test: ast.expr, topics: set[Topic]) -> dict[bool | None, Pythons]:
        if "python" not in topics:
            return {self.conditions.truth(test, NEWEST): KNOWN}
        self.tests_python = True
        truths = {python: self.conditions.truth(test, python) for python in KNOWN}
        return {answer: frozenset(each for each in KNOWN if truths[each] is answer) for answer in set(truths.values())}

    def _read(self, body: Sequence[ast.stmt], guard: Guard, scope: Scope) -> None:
        for node in body:
            self._add(node, guard, scope)
            if type(node) is ast.If:
                self._read_branches(node, guard, scope)
                guard = self._after(node, guard)
            elif type(node) in _WITH_BLOCKS:
                for block, inner in self._blocks_in(node, guard):
                    self._read(block, inner, node if isinstance(node, _SCOPES) else scope)
            elif type(node) is ast.Import or type(node) is ast.ImportFrom:
                self.conditions.note_import(node)
            elif type(node) is ast.Assert:
                guard = guard._replace(skipped_on=self.branches(node.test, guard)[0].skipped_on)
            elif type(node) is ast.Global:
                self.conditions.note_globals(node)
            elif not guard.deferred:
                match node:
                    case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                        self.conditions.note_assignment(name, value)
                        if guard == Guard() and type(value) is ast.Constant and value.value is True:
                            self._set_to_true.add(name)
                    case ast.AugAssign(ast.Name(name)):
                        self._set_to_true.discard(name)

    def _add(self, node: ast.stmt, guard: Guard, scope: Scope) -> None:
        statement = Guarded(node, guard, scope)
        self.statements.append(statement)
        self._by_kind[type(node)].append(statement)
        if not guard.deferred:
            self.outside_functions.append(statement)

    def _read_branches(self, node: ast.If, guard: Guard, scope: Scope) -> None:
        """In a loop, since each `elif` of a long chain nests one deeper."""
        while True:
            taken, guard = self.branches(node.test, guard)
            self._read(node.body, taken, scope)
            if len(node.orelse) != 1 or type(node.orelse[0]) is not ast.If:
                return self._read(node.orelse, guard, scope)
            node = node.orelse[0]
            self._add(node, guard, scope)

    def _after(self, node: ast.If, guard: Guard) -> Guard:
        """An `if` that leaves early guards the rest of its block."""
        last = node.body[-1]
        if not isinstance(last, (ast.Return, ast.Continue)) and not self._is_failure(last):
            return guard
        otherwise = self.branches(node.test, guard)[1]
        is_about_system = not otherwise.conditions.isdisjoint(["platform", "python", "version"])
        if guard.deferred and (is_about_system or not self._is_failure(last)):
            return otherwise
        # Code that refuses to run in some surroundings still has to run in the others.
        return guard if guard.skipped_on == otherwise.skipped_on else guard._replace(skipped_on=otherwise.skipped_on)

    def _blocks_in(self, node: ast.stmt, guard: Guard) -> list[tuple[list[ast.stmt], Guard]]:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.conditions.note_function(node)
                return [(node.body, _in_function(guard))]
            case ast.For() | ast.AsyncFor() | ast.While():
                return [(node.body, guard), (node.orelse, guard)]
            case ast.ClassDef():
                return [(node.body, guard)]
            case ast.With() | ast.AsyncWith():
                return [(node.body, _inside_with(node.items, guard))]
            case ast.Match():
                inner = _under(guard, self.conditions.topics(node.subject))
                return [(case.body, inner) for case in node.cases]
        return self._clauses(node, guard)  # type: ignore[arg-type]  # Python 3.10 has no class for `except*`

    def _clauses(self, node: ast.Try, guard: Guard) -> list[tuple[list[ast.stmt], Guard]]:
        tried, handlers = guard, []
        first_choices = tuple(choice for statement in node.body for choice in _imported_by(statement))
        for handler in node.handlers:
            errors = _errors([handler.type] if handler.type else [])
            if self._gives_up(handler):
                tried = tried._replace(explained=tried.explained | errors)
            else:
                tried = tried._replace(survived=tried.survived | errors)
            # In a handler within a handler, more than one first choice has to fail.
            inner = _under(guard, {"surroundings"}) if guard.handling else guard
            handlers.append((handler.body, inner._replace(handling=errors, first_choices=first_choices)))
        succeeded = _under(guard, {"surroundings"}) if tried.survived != guard.survived else guard
        return [(node.body, tried), *handlers, (node.orelse, succeeded), (node.finalbody, guard)]

    def _gives_up(self, handler: ast.ExceptHandler) -> bool:
        """Whether a handler always ends in an error."""
        if not any(map(self._is_failure, handler.body)):
            return False
        return not any(isinstance(node, (ast.Return, ast.Continue, ast.Break)) for node in ast.walk(handler))

    def _is_failure(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            return self.conditions.dotted(node.value.func) in _EXITS
        return isinstance(node, ast.Raise)


def _branch(guard: Guard, taken_if: bool, answers: dict[bool | None, Pythons], topics: set[Topic]) -> Guard:
    if skipped_on := answers.get(not taken_if):
        guard = guard._replace(skipped_on=guard.skipped_on | skipped_on)
    if None in answers:
        return _under(guard, topics - {"type-checking", "main"})
    if skipped_on == KNOWN:
        return guard._replace(conditions=guard.conditions | (topics & {"type-checking", "main"}))
    return guard


def _under(guard: Guard, topics: set[Topic]) -> Guard:
    unnamed: Topic = "choice" if guard.deferred else "unknown"
    return guard._replace(conditions=guard.conditions | (topics or {unnamed}))


@lru_cache(maxsize=256)
def _by_choice(guard: Guard) -> Guard:
    return _under(guard, set())


@lru_cache(maxsize=256)
def _in_function(guard: Guard) -> Guard:
    """A `try` around a definition does not protect the calls, but the function exists only where all went well."""
    if guard.survived:
        guard = _under(guard, {"surroundings"})
    return guard._replace(deferred=True, survived=frozenset(), explained=frozenset())


def _inside_with(items: list[ast.withitem], guard: Guard) -> Guard:
    for item in items:
        manager = item.context_expr
        name = last_name(manager.func if isinstance(manager, ast.Call) else manager)
        if isinstance(manager, ast.Call) and name.lstrip("_") in ("suppress", "raises"):
            guard = guard._replace(survived=guard.survived | _errors(manager.args))
        elif _LENIENT_WORDS.intersection(words_of(name)):
            guard = _under(guard, {"surroundings"})
    return guard


def _errors(caught: Sequence[ast.expr]) -> frozenset[str]:
    """Anything but the usual name of an error may stand for any of them."""
    names = [last_name(each) for node in caught for each in (node.elts if isinstance(node, ast.Tuple) else [node])]
    usual = ("Error", "Warning", "Interrupt", "Exit", "Iteration")
    return frozenset(name if name.endswith(usual) else ANY_ERROR for name in names or [""])


def _includes(caught: frozenset[str], errors: Collection[str]) -> bool:
    return ANY_ERROR in caught or not caught.isdisjoint(errors)


def _imported_by(node: ast.stmt) -> list[tuple[str, str]]:
    if isinstance(node, ast.ImportFrom):
        return [("." * node.level + (node.module or ""), alias.name) for alias in node.names]
    return [(alias.name, "") for alias in node.names] if isinstance(node, ast.Import) else []
