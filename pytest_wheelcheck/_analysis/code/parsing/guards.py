"""The guard of each statement and expression of a module: the functions, `if` tests and `try` blocks around it."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar, cast

from ...._wheel.names import words_of
from ...._wheel.pythons import NEWEST, Python
from ..python_versions.pythons import EVALUATED, KNOWN, Pythons
from .conditions import Conditions, Topic, last_name
from .nodes import FunctionNode, import_bindings, module_as_written, parts_of

ANY_ERROR = "Exception"
IMPORT_ERRORS = frozenset(["ImportError", "ModuleNotFoundError"])
FILE_ERRORS = frozenset("OSError IOError EnvironmentError FileNotFoundError NotADirectoryError WindowsError".split())

Scope = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
Node = TypeVar("Node", bound=ast.stmt)
# The imports of a `try` block. `from .a import b` gives ('.a', 'b'), and `import a` gives ('a', '').
FirstChoices = tuple[tuple[str, str], ...]

# A context manager with one of these words in its name may delay an import or swallow an error.
_LENIENT_WORDS = frozenset(
    "import imports importer optional lazy try except ignore ignoring ignored error errors raises".split()
)
_PYTHON_3 = frozenset(python for python in KNOWN if python >= (3, 0))
_BLOCK_FIELDS = frozenset(["body", "cases"])
_COMPOUND_STATEMENTS = frozenset(kind for kind in ast.stmt.__subclasses__() if _BLOCK_FIELDS.intersection(kind._fields))
_PLAIN_STATEMENTS = frozenset([ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Raise])
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LEAVES = frozenset([ast.Name, ast.Constant])
_USUAL_ERROR_ENDINGS = ("Error", "Warning", "Interrupt", "Exit", "Iteration")
_EXITS = ("sys.exit", "exit", "quit", "os._exit")


class Guard(NamedTuple):
    """The conditions under which a piece of code runs. `Guard()` means that importing its module always runs it.

    deferred: the code is in a function, so importing the module does not run it.
    conditions: the topics of the enclosing tests, except for tests that Python's version decides.
    skipped_on: the versions on which a test skips the code. Under `if TYPE_CHECKING`, that is every version.
    survived: the errors that an enclosing `try` or `suppress` catches and then carries on, as in 'ImportError'.
    explained: the errors that an enclosing `try` catches only to raise another error or to exit.
    handling: if the code is in an `except` clause, the errors that the clause catches.
    failed_try: for code in an `except` clause whose `try` block has imports, the position of those imports in
        `Guards.first_choices`. The guard does not hold them, since it is hashed and stored with each statement.
    """

    deferred: bool = False
    conditions: frozenset[Topic] = frozenset()
    skipped_on: Pythons = frozenset()
    survived: frozenset[str] = frozenset()
    explained: frozenset[str] = frozenset()
    handling: frozenset[str] = frozenset()
    failed_try: int | None = None

    @property
    def never_runs(self) -> bool:
        """Whether every Python 3 skips the code in an imported module, as under `if TYPE_CHECKING`."""
        return self.skipped_on >= _PYTHON_3

    def survives(self, errors: Collection[str] = IMPORT_ERRORS) -> bool:
        return _includes(self.survived, errors)

    def explains(self, errors: Collection[str] = IMPORT_ERRORS) -> bool:
        return _includes(self.explained, errors)

    def handles(self, errors: Collection[str] = IMPORT_ERRORS) -> bool:
        return _includes(self.handling, errors)

    def protects(self, errors: Collection[str] = IMPORT_ERRORS) -> bool:
        """Return whether the code around this place may prevent these errors, or catch them.

        That is assumed in three places: in a `try` block whose handler catches the errors and continues; in an `except`
        clause, which may never run; and under an `if` whose test may check for the feature. An ordinary test inside a
        function, such as `if verbose:`, is no protection.
        """
        return bool(self.handling or self.conditions - {"caller"} or self.survives(errors))

    def unguarded_on(self, pythons: Pythons, errors: Collection[str] = IMPORT_ERRORS) -> Pythons:
        """Return the Python versions on which the code runs, or none if `protects` holds for these errors.

        Code in a function counts as running: the function is assumed to be called.
        """
        return frozenset() if self.protects(errors) else pythons - self.skipped_on


class Guarded(NamedTuple):
    """A statement with its guard, and the module, class or function that it is directly in."""

    node: ast.stmt
    guard: Guard
    scope: Scope


# This has the fields of `Guarded`. A module has very many statements, and a plain tuple is much faster to make.
Statement = tuple[ast.stmt, Guard, Scope]


class Guards:
    """The guards of one module.

    module: the syntax tree, which is also the scope of the top-level statements.
    statements: every statement in source order, including those in functions and classes.
    conditions: the module's imports and flags. `conditions.dotted(node)` gives an expression's full dotted name.
    bindings: for each import statement, the names that it binds, as `import_bindings` gives them.
    first_choices: the imports of each `try` block that has imports and an `except` clause.
    """

    def __init__(self, tree: ast.Module) -> None:
        self.module = tree
        self.conditions = Conditions()
        self.statements: list[Statement] = []
        self.bindings: dict[ast.stmt, list[tuple[str, str]]] = {}
        self.first_choices: list[FirstChoices] = []
        # A test stands in one place, so it is always asked about with the same guard.
        self._branches: dict[ast.expr, tuple[Guard, Guard]] = {}
        # The globals that the module sets to True unconditionally.
        self._set_to_true: set[str] = set()
        self._read(tree.body, Guard(), tree)
        self._by_kind: dict[type, list[Statement]] = defaultdict(list)
        for statement in self.statements:
            self._by_kind[type(statement[0])].append(statement)

    def of_kind(self, *kinds: type[Node]) -> list[tuple[Node, Guard, Scope]]:
        """Return the statements of these kinds, in source order."""
        statements: list[Statement] = []
        for kind in kinds:
            statements += self._by_kind[kind]
        if len(kinds) > 1:
            statements.sort(key=lambda statement: statement[0].lineno)
        return cast("list[tuple[Node, Guard, Scope]]", statements)

    @cached_property
    def outside_functions(self) -> list[Statement]:
        """The statements that importing the module may run."""
        return [(node, guard, scope) for node, guard, scope in self.statements if not guard.deferred]

    @cached_property
    def imports(self) -> Sequence[tuple[ast.Import | ast.ImportFrom, Guard, Scope]]:
        return self.of_kind(ast.Import, ast.ImportFrom)

    @cached_property
    def functions(self) -> Sequence[tuple[FunctionNode, Guard, Scope]]:
        return self.of_kind(ast.FunctionDef, ast.AsyncFunctionDef)

    @cached_property
    def definitions(self) -> Sequence[tuple[FunctionNode | ast.ClassDef, Guard, Scope]]:
        """The functions, and then the classes."""
        return [*self.functions, *self.of_kind(ast.ClassDef)]

    @cached_property
    def postpones_annotations(self) -> bool:
        return "__future__.annotations" in self.conditions.origins.values()

    def expressions(self, statement: Guarded) -> Iterator[tuple[ast.AST, Guard]]:
        """Yield a statement and its expressions, parents first, but not the statements nested in it.

        Each node comes with its own guard, to which `and`, `or`, `x if test else y` and `lambda` add.
        """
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
                    if_true, if_false = self.branches(operand, guard)
                    guard = if_false if isinstance(node.op, ast.Or) else if_true
                stack.append((node.values[-1], guard))
            elif type(node) is ast.Lambda:
                stack += [(node.body, _in_function(guard)), (node.args, guard)]
            elif type(node) not in _LEAVES:
                for part in parts_of(node):
                    stack.append((part, guard))

    def branches(self, test: ast.expr, guard: Guard) -> tuple[Guard, Guard]:
        """Return the guard of the code that runs if a test is true, and the guard of the code that runs if not."""
        if known := self._branches.get(test):
            return known
        if not guard.deferred and self._is_always_set(test):
            return guard, guard._replace(skipped_on=EVALUATED)
        topics = self.conditions.topics(test)
        if guard.deferred and not topics and type(test) is not ast.Constant:
            # A test such as `if verbose:` in a function depends on the caller, so it is not evaluated. Either branch
            # may run on any Python version.
            taken = not_taken = _decided_by_caller(guard)
        else:
            answers = self._answers(test, topics)
            taken = _branch(guard, True, answers, topics)
            not_taken = _branch(guard, False, answers, topics)
        self._branches[test] = taken, not_taken
        return taken, not_taken

    def _is_always_set(self, test: ast.expr) -> bool:
        """Return whether a test is a global that is only ever set to True. No caller can change it during import."""
        return type(test) is ast.Name and test.id in self._set_to_true and self.conditions.value_of(test.id) is not None

    def _answers(self, test: ast.expr, topics: set[Topic]) -> dict[bool | None, Pythons]:
        """Group the versions by whether a test holds on them. The key None has those on which that is unknown."""
        if "python" not in topics:
            return {self.conditions.truth(test, NEWEST): EVALUATED}
        pythons_by_answer: dict[bool | None, list[Python]] = {}
        for python in EVALUATED:
            pythons_by_answer.setdefault(self.conditions.truth(test, python), []).append(python)
        return {answer: frozenset(pythons) for answer, pythons in pythons_by_answer.items()}

    def _read(self, body: Sequence[ast.stmt], guard: Guard, scope: Scope) -> None:
        """Record each statement of a block with its guard, including the statements in nested blocks."""
        is_in_function = guard.deferred
        for node in body:
            self.statements.append((node, guard, scope))
            if is_in_function and type(node) in _PLAIN_STATEMENTS:
                continue  # In a function, these affect the guard of no other statement.
            if type(node) is ast.If:
                self._read_branches(node, guard, scope)
                guard = self._guard_after(node, guard)
            elif type(node) in _COMPOUND_STATEMENTS:
                for block, inner in self._blocks_in(node, guard):
                    self._read(block, inner, node if isinstance(node, _SCOPES) else scope)
            elif type(node) is ast.Import or type(node) is ast.ImportFrom:
                self.bindings[node] = import_bindings(node)
                self.conditions.note_import(self.bindings[node])
            elif type(node) is ast.Assert:
                passed, _ = self.branches(node.test, guard)
                guard = guard._replace(skipped_on=passed.skipped_on)
            elif type(node) is ast.Global:
                self.conditions.note_globals(node)
            elif not is_in_function:
                match node:
                    case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                        self.conditions.note_assignment(name, value)
                        if guard == Guard() and type(value) is ast.Constant and value.value is True:
                            self._set_to_true.add(name)
                    case ast.AugAssign(ast.Name(name)):
                        self._set_to_true.discard(name)

    def _read_branches(self, node: ast.If, guard: Guard, scope: Scope) -> None:
        """Read an `if` and its `elif` clauses. Recursion would overflow on a long chain, since each `elif` nests."""
        while True:
            taken, guard = self.branches(node.test, guard)
            self._read(node.body, taken, scope)
            if len(node.orelse) != 1 or type(node.orelse[0]) is not ast.If:
                return self._read(node.orelse, guard, scope)
            node = node.orelse[0]
            self.statements.append((node, guard, scope))

    def _guard_after(self, node: ast.If, guard: Guard) -> Guard:
        """Return the guard of the statements after an `if`. `if test: return` guards them as an `else` would."""
        last = node.body[-1]
        if not isinstance(last, (ast.Return, ast.Continue)) and not self._is_failure(last):
            return guard
        _, otherwise = self.branches(node.test, guard)
        is_about_system = not otherwise.conditions.isdisjoint(["platform", "python", "version"])
        if guard.deferred and (is_about_system or not self._is_failure(last)):
            return otherwise
        # A `raise` such as `if not HAS_YAML: raise` does not make the code after it optional: that code must work
        # whenever the module is usable. So the only thing kept from the test is the Python versions that it rules out.
        if guard.skipped_on == otherwise.skipped_on:
            return guard
        return guard._replace(skipped_on=otherwise.skipped_on)

    def _blocks_in(self, node: ast.stmt, guard: Guard) -> list[tuple[list[ast.stmt], Guard]]:
        """Return each block of a compound statement other than `if`, with the guard of the code in that block."""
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
        return self._blocks_of_try(node, guard)  # type: ignore[arg-type]  # Python 3.10 has no class for `except*`

    def _blocks_of_try(self, node: ast.Try, guard: Guard) -> list[tuple[list[ast.stmt], Guard]]:
        """Return the body, the handlers and the `else` and `finally` blocks of a `try`, each with its guard."""
        tried, handlers = guard, []
        failed_try = None
        if node.handlers and (imports := tuple(_imports_in(node.body))):
            failed_try = len(self.first_choices)
            self.first_choices.append(imports)
        for handler in node.handlers:
            errors = _errors([handler.type] if handler.type else [])
            if self._always_fails(handler):
                tried = tried._replace(explained=tried.explained | errors)
            else:
                tried = tried._replace(survived=tried.survived | errors)
            # A handler inside another handler runs only if both `try` blocks fail. A guard refers to only
            # the inner block (`failed_try`), so mark such a handler as running only in some environments.
            inner = _under(guard, {"environment"}) if guard.handling else guard
            handlers.append((handler.body, inner._replace(handling=errors, failed_try=failed_try)))
        succeeded = _under(guard, {"environment"}) if tried.survived != guard.survived else guard
        return [(node.body, tried), *handlers, (node.orelse, succeeded), (node.finalbody, guard)]

    def _always_fails(self, handler: ast.ExceptHandler) -> bool:
        """Return whether an `except` clause always raises or exits."""
        if not any(map(self._is_failure, handler.body)):
            return False
        return not any(map(_may_jump, handler.body))

    def _is_failure(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            return self.conditions.dotted(node.value.func) in _EXITS
        return isinstance(node, ast.Raise)


def _may_jump(node: ast.stmt) -> bool:
    """Return whether a statement is a `return`, a `continue` or a `break`, or has one in a block."""
    parts = ast.walk(node) if type(node) in _COMPOUND_STATEMENTS else [node]
    return any(isinstance(part, (ast.Return, ast.Continue, ast.Break)) for part in parts)


def _branch(guard: Guard, taken_if: bool, answers: dict[bool | None, Pythons], topics: set[Topic]) -> Guard:
    """Return the guard of the branch that runs when a test's result is `taken_if`."""
    if skipped_on := answers.get(not taken_if):
        guard = guard._replace(skipped_on=guard.skipped_on | skipped_on)
    if None in answers:
        return _under(guard, topics - {"type-checking", "main"})
    if skipped_on == EVALUATED:
        return guard._replace(conditions=guard.conditions | (topics & {"type-checking", "main"}))
    return guard


def _under(guard: Guard, topics: set[Topic]) -> Guard:
    """Return a guard with one more test, which is about these topics."""
    unnamed: Topic = "caller" if guard.deferred else "unknown"
    return guard._replace(conditions=guard.conditions | (topics or {unnamed}))


@lru_cache(maxsize=256)
def _decided_by_caller(guard: Guard) -> Guard:
    return _under(guard, set())


@lru_cache(maxsize=256)
def _in_function(guard: Guard) -> Guard:
    """Return the guard of a function's body, given the guard of its definition.

    A `try` around a `def` does not catch errors from later calls of the function. However, the function is defined only
    if the earlier statements of that `try`, typically an optional import, succeeded. That is recorded as a condition on
    the environment.
    """
    if guard.survived:
        guard = _under(guard, {"environment"})
    return guard._replace(deferred=True, survived=frozenset(), explained=frozenset())


def _inside_with(items: list[ast.withitem], guard: Guard) -> Guard:
    """Return the guard of the body of a `with`, whose context manager may catch errors as `suppress` does."""
    for item in items:
        manager = item.context_expr
        name = last_name(manager.func if isinstance(manager, ast.Call) else manager)
        if isinstance(manager, ast.Call) and name.lstrip("_") in ("suppress", "raises"):
            guard = guard._replace(survived=guard.survived | _errors(manager.args))
        elif _LENIENT_WORDS.intersection(words_of(name)):
            guard = _under(guard, {"environment"})
    return guard


def _errors(caught: Sequence[ast.expr]) -> frozenset[str]:
    """Return the names of the exception classes that an `except` or a `suppress` catches.

    A name that does not look like an exception class, as in `except errors:`, may hold any class and gives `ANY_ERROR`.
    """
    errors = set()
    for node in caught:
        classes = node.elts if isinstance(node, ast.Tuple) else [node]
        for error_class in classes:
            name = last_name(error_class)
            errors.add(name if name.endswith(_USUAL_ERROR_ENDINGS) else ANY_ERROR)
    return frozenset(errors or [ANY_ERROR])


def _includes(caught: frozenset[str], errors: Collection[str]) -> bool:
    return ANY_ERROR in caught or not caught.isdisjoint(errors)


def _imports_in(block: Sequence[ast.stmt]) -> Iterator[tuple[str, str]]:
    """Yield the imports of a block, in the form of `FirstChoices`."""
    for node in block:
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield module_as_written(node), alias.name
        elif isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.name, ""
