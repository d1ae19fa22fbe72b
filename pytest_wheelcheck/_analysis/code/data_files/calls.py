"""Runs the outline of one function, and of the functions that it calls, to find what they do with paths."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from typing import get_args

from .accesses import PathAccess
from .actions import Action, actions_of
from .evaluation import Evaluator, Frame
from .outline import OPAQUE, Protection, StepId, Use
from .package import Package
from .path_flow import routines_using
from .values import (
    ARGUMENT,
    OMITTED,
    Bindings,
    CallParts,
    Instance,
    OwnFunction,
    TemplateFinder,
    Truth,
    Value,
    may_be,
    of_kind,
    paths_in,
)

_DEEPEST_CALL = 5
_MOST_ACCESSES = 2000
_PROTECTIONS = get_args(Protection)


class Runner:
    """Simulates calls of the wheel's functions to find what they do with paths, and caches the result of each.

    `reached_modules` is a live view of the modules in which `trace` has so far found a source of paths. A call into any
    other module is followed only if one of its arguments is a path.
    """

    def __init__(self, package: Package, evaluator: Evaluator, reached_modules: Container[str]) -> None:
        self._package = package
        self._evaluator = evaluator
        self._reached_modules = reached_modules
        # This caches the results of `run`, by module and then by function and arguments.
        self._runs: dict[str, dict[tuple[OwnFunction, Bindings], list[PathAccess]]] = {}
        # This holds (module name, function name) for each function that the wheel's own code calls.
        self._called: set[tuple[str, str]] = set()
        # For each module, these are the expressions whose value may involve a path, and the functions that use them.
        self._path_steps: dict[str, set[StepId]] = {}
        self._path_routines: dict[str, set[str]] = {}
        self._call_stack: list[OwnFunction] = []

    def set_path_steps(self, module: str, steps: set[StepId]) -> None:
        """Record which expressions of a module may involve a path, and discard the module's outdated results."""
        self._path_steps[module] = steps
        self._path_routines[module] = routines_using(self._package.outline(module), steps)
        self._runs[module] = {}

    def may_use_paths(self, function: OwnFunction) -> bool:
        """Return whether a function may use a path even if it is not given one."""
        return function.name in self._path_routines.get(function.module, ())

    def has_caller(self, function: OwnFunction) -> bool:
        """Return whether any code that has been run calls a function. A recursive call does not count."""
        return (function.module, function.name) in self._called

    def builds_path_from_argument(self, function: OwnFunction) -> bool:
        return any(ARGUMENT in access.path for access in self.run_without_arguments(function))

    def run_without_arguments(self, function: OwnFunction) -> list[PathAccess]:
        """Return the accesses of a function when nothing is known about its arguments or about its object."""
        if not self.may_use_paths(function):
            return []
        if function.receiver:
            plain_object = Instance(function.receiver.module, function.receiver.name)
            function = OwnFunction(function.module, function.name, plain_object)
        return self.run(function)

    def run(self, function: OwnFunction, bindings: Bindings = ()) -> list[PathAccess]:
        """Return the accesses of one call of a function. Recursive and very deep calls have none."""
        runs = self._runs.setdefault(function.module, {})
        if (function, bindings) not in runs:
            if len(self._call_stack) >= _DEEPEST_CALL or function in self._call_stack:
                return []
            self._call_stack.append(function)
            frame = self._evaluator.frame_of(function, bindings)
            uses = frame.outline.routines[function.name].uses
            # If an argument is a path, any statement of the function may use it. Otherwise it is enough to look at the
            # expressions that get a path in another way, such as from `__file__`.
            if not _any_has_paths(frame.arguments.values()):
                path_steps = self._path_steps.get(function.module, ())
                uses = [use for use in uses if use.step in path_steps]
            distinct_accesses = list(dict.fromkeys(self._run_uses(frame, uses)))
            runs[function, bindings] = _limited(distinct_accesses)
            self._call_stack.pop()
        return runs[function, bindings]

    def _run_uses(self, frame: Frame, uses: list[Use]) -> Iterator[PathAccess]:
        """Yield what these statements do with paths. Each result records whether a condition may skip its code."""
        shipped = self._package.shipped
        # This maps the line of each `try` to whether the wheel ships all the files that its block reads. If it does,
        # the handlers are taken to be fallbacks that never run.
        try_succeeds: dict[int, bool] = {}
        for use in uses:
            accesses = list(self._accesses_of(frame, use))
            if not accesses:
                continue
            condition = self._evaluator.truth(frame, use.condition)
            if use.kind == "call":
                self._record_callees(self._evaluator.call(frame, use.step))
            if try_succeeds.get(use.handled_try_line):
                for access in accesses:
                    yield access._replace(action=Action.UNREACHED)
                continue
            # Code behind a test for a file outside the package, such as setup.py, runs only in a checkout. Code behind
            # a test for an absent file inside the package is meant to run, and the file may have been forgotten.
            tests_for_own_file = any(shipped.is_inside(path) for path in condition.needs_present)
            if condition.holds is False and not tests_for_own_file:
                for access in accesses:
                    yield _in_skipped_code(access, condition.needs_present)
                continue
            protection = _protection_of(use, condition)
            for access in accesses:
                if access.is_read and use.try_line:
                    is_shipped = shipped.has(access.pattern)
                    try_succeeds[use.try_line] = try_succeeds.get(use.try_line, True) and is_shipped
                yield access._replace(protection=_stronger(protection, access.protection))

    def _record_callees(self, call: CallParts) -> None:
        for callee in of_kind(call.callee, OwnFunction):
            if callee not in self._call_stack:
                self._called.add((callee.module, callee.name))

    def _accesses_of(self, frame: Frame, use: Use) -> Iterator[PathAccess]:
        """Yield what one call, assignment, `return` or `raise` does with paths, ignoring any `if` around it."""
        evaluator = self._evaluator
        if use.kind == "raise":
            yield from _required_paths(evaluator.truth(frame, use.step), frame.module, use.line)
            return
        actions: list[tuple[Action, Value]]
        if use.kind == "keep":
            actions = [(Action.KEEPS, evaluator.value(frame, use.step))]
        elif use.kind == "return":
            actions = [(Action.NAMES, evaluator.value(frame, use.step))]
        elif callees := self._own_callees(frame, use.step):
            call = evaluator.call(frame, use.step)
            yield from self._accesses_of_own_call(callees, call, frame.module, use.line)
            actions = [(Action.NAMES, argument) for argument in call.all_arguments]
        else:
            actions = list(actions_of(evaluator.call(frame, use.step), evaluator.library, frame.module))
        for action, value in actions:
            for path in paths_in(value):
                yield PathAccess(path.path, action, frame.module, use.line)

    def _own_callees(self, frame: Frame, step: StepId) -> list[OwnFunction | Instance]:
        """Return the wheel's functions that a call may run, and the objects of the wheel's classes that it may make."""
        callee = self._evaluator.call(frame, step).callee
        functions = of_kind(callee, OwnFunction)
        calls_a_class = any(instance.is_class for instance in of_kind(callee, Instance))
        objects = of_kind(self._evaluator.value(frame, step), Instance) if calls_a_class else []
        return [*functions, *objects]

    def _accesses_of_own_call(
        self, callees: list[OwnFunction | Instance], call: CallParts, module: str, line: int
    ) -> Iterator[PathAccess]:
        """Yield what a call of the wheel's own function or class does with paths. The call is at `module`, `line`.

        A file that depends on the arguments, as in `load("a.json")`, is attributed to the caller's line. A file that
        the callee always uses is attributed to the callee's line. For a call of a class, only files that depend on the
        arguments are yielded, since the caller may never call the object's methods.
        """
        is_given_a_path = _any_has_paths(call.all_arguments)
        for callee in callees:
            if not is_given_a_path and callee.module not in self._reached_modules:
                continue
            makes_object = isinstance(callee, Instance)
            for function in self._functions_run_by(callee):
                without_arguments = self.run_without_arguments(function)
                arguments_matter = (
                    is_given_a_path or self.builds_path_from_argument(function) or _holds_a_path(function.receiver)
                )
                if not arguments_matter:
                    if not makes_object:
                        yield from without_arguments
                    continue
                # The arguments of a constructor are stored in `function.receiver`, so they are not bound again.
                bindings = () if makes_object else self._evaluator.bind(function, call)
                for access in self.run(function, bindings):
                    if access not in without_arguments:
                        yield access._replace(module=module, line=line, is_passed_on=True)
                    elif not makes_object:
                        yield access

    def _functions_run_by(self, callee: OwnFunction | Instance) -> Iterable[OwnFunction]:
        if isinstance(callee, OwnFunction):
            return [callee]
        # Code that creates an object may call any of its methods. Without constructor arguments, those methods are not
        # run here, since they would use only the paths that are found when the class itself is analysed.
        return self._evaluator.methods(callee) if callee.arguments else []


def has_paths(value: Value) -> bool:
    """Return whether a value may be a path, a container of paths, or an object that finds templates in a folder."""
    return any(paths_in(value)) or may_be(value, TemplateFinder)


def _any_has_paths(values: Iterable[Value]) -> bool:
    return any(has_paths(value) for value in values)


def _holds_a_path(instance: Instance | None) -> bool:
    """Return whether an object was given a path when it was made."""
    return instance is not None and any(has_paths(value) for _, value in instance.arguments)


def _required_paths(raise_condition: Truth, module: str, line: int) -> Iterator[PathAccess]:
    """Yield a REQUIRES access for each absent path that triggers a `raise`, as in `if not exists(path): raise`."""
    if raise_condition.holds is False:
        return
    # If the `raise` is not certain, the code may find the file outside the wheel, so the file is optional.
    protection: Protection = "" if raise_condition.holds else "optional"
    for path in sorted(raise_condition.needs_absent):
        yield PathAccess(path, Action.REQUIRES, module, line, protection)


def _protection_of(use: Use, condition: Truth) -> Protection:
    """Return how well a statement is protected from an absent file, given the value of the `if` tests around it.

    Under `if exists(path)` for an absent path it is "optional". Under a test whose result is unknown it is at least
    "chosen", which means conditional.
    """
    if condition.needs_present:
        return "optional"
    if condition.holds is None and use.condition != OPAQUE:
        return _stronger(use.protection, "chosen")
    return use.protection


def _stronger(first: Protection, second: Protection) -> Protection:
    return max(first, second, key=_PROTECTIONS.index)


def _in_skipped_code(access: PathAccess, tested_paths: frozenset[str]) -> PathAccess:
    """Return an access, adjusted for being under an `if` that is false once the wheel is installed.

    `tested_paths` are the absent paths whose existence the `if` tests. A read of such a path, or of a file inside it,
    becomes optional. Any other access gets the action UNREACHED.
    """
    is_tested = any(f"{access.pattern}/".startswith(f"{path}/") for path in tested_paths)
    if is_tested and access.is_read:
        return access._replace(protection="optional")
    return access._replace(action=Action.UNREACHED)


def _limited(accesses: list[PathAccess]) -> list[PathAccess]:
    """Cut the accesses off at the limit. If that drops a read, add one `OMITTED` access so that it is reported."""
    kept, dropped = accesses[:_MOST_ACCESSES], accesses[_MOST_ACCESSES:]
    for access in dropped:
        if access.is_read:
            return [*kept, access._replace(path=OMITTED)]
    return kept
