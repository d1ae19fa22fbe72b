"""Runs the outline of one function, and of the functions that it calls, to find what they do with paths."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from typing import get_args

from .accesses import PathAccess
from .actions import Action, actions_of
from .evaluation import Evaluator, Frame
from .outline import OPAQUE, Protection, Use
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
    """Runs each function once for each set of arguments.

    `reached_modules` is a live view of the modules that `trace` has reached. A call into any other module is followed
    only if it passes a path.
    """

    def __init__(self, package: Package, evaluator: Evaluator, reached_modules: Container[str]) -> None:
        self._package = package
        self._evaluator = evaluator
        self._reached_modules = reached_modules
        # For each module, this has the accesses of each call of its functions that has been run.
        self._runs: dict[str, dict[tuple[OwnFunction, Bindings], list[PathAccess]]] = {}
        # This has the module and name of each function that the wheel's own code calls.
        self._called: set[tuple[str, str]] = set()
        # For each visited module, these have the steps and the routines that a path may flow into.
        self._path_steps: dict[str, set[int]] = {}
        self._path_routines: dict[str, set[str]] = {}
        self._call_stack: list[OwnFunction] = []

    def set_path_steps(self, module: str, steps: set[int]) -> None:
        """Set the steps of a module that a path may flow into, and forget the runs that were made without them."""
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
            # A path among the arguments may flow into any use. Without one, only the known path steps matter.
            if not _any_has_paths(frame.arguments.values()):
                path_steps = self._path_steps.get(function.module, ())
                uses = [use for use in uses if use.step in path_steps]
            distinct_accesses = list(dict.fromkeys(self._run_uses(frame, uses)))
            runs[function, bindings] = _limited(distinct_accesses)
            self._call_stack.pop()
        return runs[function, bindings]

    def _run_uses(self, frame: Frame, uses: list[Use]) -> Iterator[PathAccess]:
        """Yield the accesses of these uses, each with the protection that its condition gives it."""
        shipped = self._package.shipped
        # For the line of each `try`, this tells whether every file that its block reads is shipped. If so, no absent
        # file triggers its handlers.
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
        """Yield the accesses of one use, without regard to the condition around it."""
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

    def _own_callees(self, frame: Frame, step: int) -> list[OwnFunction | Instance]:
        """Return the wheel's functions that a call may run, and the objects of the wheel's classes that it may make."""
        callee = self._evaluator.call(frame, step).callee
        functions = of_kind(callee, OwnFunction)
        calls_a_class = any(instance.is_class for instance in of_kind(callee, Instance))
        objects = of_kind(self._evaluator.value(frame, step), Instance) if calls_a_class else []
        return [*functions, *objects]

    def _accesses_of_own_call(
        self, callees: list[OwnFunction | Instance], call: CallParts, module: str, line: int
    ) -> Iterator[PathAccess]:
        """Yield the accesses of a call of the wheel's own code, which is at this line of this module.

        An access that depends on the arguments is reported at the caller's line. Any other keeps the callee's line.
        Making an object gives only accesses of the first kind, since the caller may never call the object's methods.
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
                # An object carries its arguments itself, as the receiver of its methods.
                bindings = () if makes_object else self._evaluator.bind(function, call)
                for access in self.run(function, bindings):
                    if access not in without_arguments:
                        yield access._replace(module=module, line=line, is_passed_on=True)
                    elif not makes_object:
                        yield access

    def _functions_run_by(self, callee: OwnFunction | Instance) -> Iterable[OwnFunction]:
        if isinstance(callee, OwnFunction):
            return [callee]
        # Code that makes an object may call any of its methods. That adds nothing unless the object got arguments.
        return self._evaluator.methods(callee) if callee.arguments else []


def has_paths(value: Value) -> bool:
    """Return whether a value may be a path, a container of paths, or an object that finds templates in a folder."""
    return any(paths_in(value)) or may_be(value, TemplateFinder)


def _any_has_paths(values: Iterable[Value]) -> bool:
    return any(has_paths(value) for value in values)


def _holds_a_path(instance: Instance | None) -> bool:
    """Return whether an object was given a path when it was made."""
    return instance is not None and any(has_paths(value) for _, value in instance.arguments)


def _required_paths(cause: Truth, module: str, line: int) -> Iterator[PathAccess]:
    """Yield an access for each path whose absence leads to a `raise`. `cause` is the condition of that `raise`."""
    if cause.holds is False:
        return
    # Unless it is certain to fail, the code may find the file somewhere outside the wheel.
    protection: Protection = "" if cause.holds else "optional"
    for path in sorted(cause.needs_absent):
        yield PathAccess(path, Action.REQUIRES, module, line, protection)


def _protection_of(use: Use, condition: Truth) -> Protection:
    """Return the protection of a use, given the value of the condition around it."""
    if condition.needs_present:
        return "optional"
    if condition.holds is None and use.condition != OPAQUE:
        return _stronger(use.protection, "chosen")
    return use.protection


def _stronger(first: Protection, second: Protection) -> Protection:
    return max(first, second, key=_PROTECTIONS.index)


def _in_skipped_code(access: PathAccess, tested_paths: frozenset[str]) -> PathAccess:
    """Mark an access in code that does not run once the wheel is installed.

    A read at or below one of the paths that the condition tests for becomes optional. Any other becomes UNREACHED.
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
