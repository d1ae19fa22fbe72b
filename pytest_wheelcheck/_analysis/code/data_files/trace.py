"""Finds every use that a wheel's code makes of a path into the wheel.

The search starts in the modules that have an origin of paths, such as `__file__`. It goes on to the modules that
import from them a path, or a function that builds a path from its arguments.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, get_args

from .actions import Action, actions_of
from .evaluation import Evaluator, Frame
from .outline import Protection, Use
from .package import Package
from .path_flow import routines_using, steps_with_paths
from .relevance import ORIGINS
from .shipped import pattern_of
from .values import (
    ARGUMENT,
    OMITTED,
    UNKNOWN,
    Bindings,
    CallParts,
    DottedName,
    FlaskApp,
    Instance,
    OwnFunction,
    TemplateFinder,
    Value,
    paths_in,
)

_DEEPEST_CALL = 5
_MOST_ACCESSES = 2000
_PROTECTIONS = get_args(Protection)
_LITERALS = ("text", "sequence", "mapping")
_NEEDS = (Action.READS, Action.LISTS, Action.RUNS)


class PathAccess(NamedTuple):
    """One action on one path, at a line of a module.

    on_import: importing the module performs the action.
    is_passed_on: the line only passes the path, or its name, to another function that performs the action.
    """

    path: str
    action: Action
    module: str
    line: int
    protection: Protection = ""
    on_import: bool = False
    is_passed_on: bool = False

    @property
    def pattern(self) -> str:
        return pattern_of(self.path)

    @property
    def stands_for_omitted_reads(self) -> bool:
        return OMITTED in self.path and self.action in _NEEDS


def trace(package: Package, is_left_out: Callable[[str], bool]) -> list[PathAccess]:
    """Return the accesses of a wheel's code. `is_left_out` tells which modules users do not run, such as tests."""
    return _Tracer(package, is_left_out).accesses()


class _Tracer:
    """Runs the outlines, each function once for each set of arguments."""

    def __init__(self, package: Package, is_left_out: Callable[[str], bool]) -> None:
        self._package = package
        self._is_left_out = is_left_out
        self._evaluator = Evaluator(package)
        # For each module that the search has reached, the accesses of each of its functions.
        self._reached: dict[str, dict[OwnFunction, list[PathAccess]]] = {}
        self._runs: dict[str, dict[tuple[OwnFunction, Bindings], list[PathAccess]]] = {}
        self._called: set[tuple[str, str]] = set()
        # The global names, and below them the attributes and methods, that are known to give paths.
        self._followed = {*ORIGINS, *(f"{top}/" for top in package.layout.top_level)}
        self._followed_members: set[str] = set()
        # For each visited module, the steps and the routines that a path may flow into.
        self._path_steps: dict[str, set[int]] = {}
        self._path_routines: dict[str, set[str]] = {}
        self._running: list[OwnFunction] = []

    def accesses(self) -> list[PathAccess]:
        queue = deque(self._mentioning(self._followed))
        self._reached = {module: {} for module in queue}
        while queue:
            names = set(self._visit(queue.popleft())) - self._followed
            self._followed |= names
            for module in self._mentioning(names):
                self._reached.setdefault(module, {})
                if module not in queue:
                    queue.append(module)
        found = []
        for functions in self._reached.values():
            for function, accesses in functions.items():
                if not function.name:
                    found += [access._replace(on_import=True) for access in accesses]
                elif (function.module, function.name) not in self._called:
                    # A function that the wheel calls is reported through its callers, with their arguments and guards.
                    found += accesses
        return list(dict.fromkeys(found))

    def _mentioning(self, words: set[str]) -> list[str]:
        if not words:
            return []
        modules = self._package.modules.items()
        found = (name for name, source in modules if any(map(source.code.mentions, words)))
        return [name for name in found if not self._is_left_out(name)]

    def _visit(self, module: str) -> Iterator[str]:
        """Run a module's code and functions. Yield the global names through which other modules may get its paths."""
        frame = self._evaluator.frame(module)
        outline = frame.outline
        path_steps = self._path_steps[module] = steps_with_paths(outline, self._followed, self._followed_members)
        self._path_routines[module] = routines_using(outline, path_steps)
        self._runs[module] = {}
        functions = self._functions_of(frame)
        self._reached[module] = {function: self._run(function, ()) for function in functions}
        path_makers = set(self._path_makers(frame, functions))
        for name, step in outline.names.items():
            if step in path_steps and _gives_paths(self._evaluator.value(frame, step), path_makers):
                yield name

    def _functions_of(self, frame: Frame) -> list[OwnFunction]:
        """Return the functions of a module that may use a path. Each method gets an object of its class as receiver."""
        module, outline = frame.module, frame.outline
        found = {name: OwnFunction(module, name) for name in outline.routines}
        inherited = []
        for name, body in outline.classes.items():
            instance = Instance(module, name)
            members = [outline.steps[step] for step in body.members.values()]
            own = [member.text for member in members if member.operation == "function"]
            found.update({method: OwnFunction(module, method, instance) for method in own})
            # An inherited method may build a path from an attribute that this class sets, such as `file_name`.
            names_a_file = any(member.operation in _LITERALS for member in members)
            if names_a_file and not self._path_steps[module].isdisjoint(body.bases):
                inherited += [
                    each for each in self._evaluator.methods(instance) if self._is_inherited_reader(each, instance)
                ]
        return [function for function in [*found.values(), *inherited] if self._may_use_paths(function)]

    def _is_inherited_reader(self, method: OwnFunction, instance: Instance) -> bool:
        """Return whether a method is inherited, and needs a file when it runs on the class that defines it."""
        owners = self._evaluator.class_chain(instance)[1:] if self._may_use_paths(method) else []
        for owner in owners:
            outline = self._package.outline(owner.module)
            members = (outline.steps[step].text for step in outline.classes[owner.name].members.values())
            if owner.module == method.module and method.name in members:
                accesses = self._run_without_arguments(OwnFunction(owner.module, method.name, owner))
                return any(access.protection != "optional" and access.action in _NEEDS for access in accesses)
        return False

    def _path_makers(self, frame: Frame, functions: list[OwnFunction]) -> Iterator[str]:
        """Yield the functions and classes that return paths or build them from arguments, and follow their members."""
        evaluator = self._evaluator
        for function in functions:
            if function.name and (
                self._builds_path_from_argument(function) or _has_paths(evaluator.result(function, ()))
            ):
                if function.receiver and not function.name.startswith("__"):
                    self._followed_members.add(function.name.partition("@")[0])
                yield function.receiver.name if function.receiver else function.name
            elif function.receiver and any(UNKNOWN in access.path for access in self._run(function, ())):
                yield function.receiver.name
        for name, body in frame.outline.classes.items():
            for member, step in body.members.items():
                if step in self._path_steps[frame.module] and _has_paths(evaluator.value(frame, step)):
                    self._followed_members.add(member)
                    yield name

    def _may_use_paths(self, function: OwnFunction) -> bool:
        return function.name in self._path_routines.get(function.module, ())

    def _builds_path_from_argument(self, function: OwnFunction) -> bool:
        """Whether a function's arguments go into a path."""
        return any(ARGUMENT in access.path for access in self._run_without_arguments(function))

    def _run_without_arguments(self, function: OwnFunction) -> list[PathAccess]:
        """Return the accesses of a function when nothing is known about its arguments or about its object."""
        if not self._may_use_paths(function):
            return []
        receiver = function.receiver and Instance(function.receiver.module, function.receiver.name)
        return self._run(OwnFunction(function.module, function.name, receiver), ())

    def _run(self, function: OwnFunction, bindings: Bindings) -> list[PathAccess]:
        """Return the accesses of one call of a function. Recursive and very deep calls have none."""
        runs = self._runs.setdefault(function.module, {})
        if (function, bindings) not in runs:
            if len(self._running) >= _DEEPEST_CALL or function in self._running:
                return []
            self._running.append(function)
            frame = self._evaluator.frame_of(function, bindings)
            uses = frame.outline.routines[function.name].uses
            if not any(map(_has_paths, frame.arguments.values())):
                path_steps = self._path_steps.get(function.module, ())
                uses = [use for use in uses if use.step in path_steps]
            accesses = self._follow(frame, uses)
            runs[function, bindings] = _limited(list(dict.fromkeys(accesses)))
            self._running.pop()
        return runs[function, bindings]

    def _follow(self, frame: Frame, uses: list[Use]) -> Iterator[PathAccess]:
        """Yield the accesses of these uses, each with the protection that its condition gives it."""
        # For each `try`, whether every file that it needs is shipped. If so, no absent file triggers its handlers.
        succeeds: dict[int, bool] = {}
        for use in uses:
            accesses = list(self._accesses_of(frame, use))
            if not accesses:
                continue
            truth = self._evaluator.truth(frame, use.condition)
            # Code behind a test for a file outside the package, such as setup.py, runs only in a checkout.
            is_for_the_wheel = any(map(self._package.shipped.is_inside, truth.needs_present))
            if use.kind == "call":
                self._note_called(self._evaluator.call(frame, use.step))
            if succeeds.get(use.handled_try_line):
                yield from (access._replace(action=Action.UNREACHED) for access in accesses)
                continue
            if truth.holds is False and not is_for_the_wheel:
                yield from (_in_checkout_only(access, truth.needs_present) for access in accesses)
                continue
            protection = use.protection
            if truth.needs_present:
                protection = "optional"
            elif truth.holds is None and use.condition:
                protection = _stronger(protection, "chosen")
            for access in accesses:
                if access.action in _NEEDS and use.try_line:
                    is_shipped = self._package.shipped.has(access.pattern)
                    succeeds[use.try_line] = succeeds.get(use.try_line, True) and is_shipped
                yield access._replace(protection=_stronger(protection, access.protection))

    def _note_called(self, call: CallParts) -> None:
        for callee in call.callee:
            if isinstance(callee, OwnFunction) and callee not in self._running:
                self._called.add((callee.module, callee.name))

    def _accesses_of(self, frame: Frame, use: Use) -> Iterator[PathAccess]:
        evaluator = self._evaluator
        if use.kind == "raise":
            cause = evaluator.truth(frame, use.step)
            # Unless it is certain to fail, the code may find the file somewhere outside the wheel.
            protection: Protection = "" if cause.holds else "optional"
            if cause.holds is not False:
                for path in sorted(cause.needs_absent):
                    yield PathAccess(path, Action.REQUIRES, frame.module, use.line, protection)
            return
        actions: list[tuple[Action, Value]] = []
        if use.kind != "call":
            actions.append((Action.KEEPS if use.kind == "keep" else Action.NAMES, evaluator.value(frame, use.step)))
        elif own := self._own_callees(frame, use.step):
            call = evaluator.call(frame, use.step)
            yield from self._enter(own, call, frame.module, use.line)
            actions += [(Action.NAMES, each) for each in [*call.arguments, *call.keywords.values()]]
        else:
            actions += actions_of(evaluator.call(frame, use.step), evaluator.library, frame.module)
        for action, value in actions:
            for found in paths_in(value):
                yield PathAccess(found.path, action, frame.module, use.line)

    def _own_callees(self, frame: Frame, step: int) -> list[OwnFunction | Instance]:
        """The wheel's function that a call runs, or the object that it makes."""
        callees = self._evaluator.call(frame, step).callee
        found: list[OwnFunction | Instance] = [each for each in callees if isinstance(each, OwnFunction)]
        if any(isinstance(each, Instance) and each.is_class for each in callees):
            found += [each for each in self._evaluator.value(frame, step) if isinstance(each, Instance)]
        return found

    def _enter(
        self, callees: list[OwnFunction | Instance], call: CallParts, module: str, line: int
    ) -> Iterator[PathAccess]:
        """Yield the accesses of a call of the wheel's own code. If a path comes from an argument, report the caller."""
        is_given_a_path = any(map(_has_paths, [*call.arguments, *call.keywords.values()]))
        for callee in callees:
            if not is_given_a_path and callee.module not in self._reached:
                continue
            is_object = isinstance(callee, Instance)
            for function in self._functions_run_by(callee):
                without_arguments = self._run_without_arguments(function)
                if not (
                    is_given_a_path or self._builds_path_from_argument(function) or _holds_a_path(function.receiver)
                ):
                    if not is_object:
                        yield from without_arguments
                    continue
                bindings = () if is_object else self._evaluator.bind(function, call)
                for access in self._run(function, bindings):
                    if access not in without_arguments:
                        yield access._replace(module=module, line=line, is_passed_on=True)
                    elif not is_object:
                        yield access

    def _functions_run_by(self, callee: OwnFunction | Instance) -> Iterable[OwnFunction]:
        if isinstance(callee, OwnFunction):
            return [callee]
        # Code that makes an object may call any of its methods. That adds nothing unless the object got arguments.
        return self._evaluator.methods(callee) if callee.arguments else []


def _stronger(first: Protection, second: Protection) -> Protection:
    return max(first, second, key=_PROTECTIONS.index)


def _in_checkout_only(access: PathAccess, tested: frozenset[str]) -> PathAccess:
    """Mark an access in code that runs only in a checkout. A read of a `tested` path is optional; others never run."""
    is_tested = any(f"{access.pattern}/".startswith(f"{path}/") for path in tested)
    if is_tested and access.action in _NEEDS:
        return access._replace(protection="optional")
    return access._replace(action=Action.UNREACHED)


def _limited(accesses: list[PathAccess]) -> list[PathAccess]:
    """Cut the accesses off at the limit. If that drops a read, add one `OMITTED` access so that it is reported."""
    omitted_reads = [access for access in accesses[_MOST_ACCESSES:] if access.action in _NEEDS]
    return accesses[:_MOST_ACCESSES] + [access._replace(path=OMITTED) for access in omitted_reads[:1]]


def _has_paths(value: Value) -> bool:
    return any(paths_in(value)) or any(isinstance(each, TemplateFinder) for each in value)


def _gives_paths(value: Value, path_makers: set[str]) -> bool:
    """Return whether a global is a path, a Flask application, one of `path_makers`, or part of a resource library."""
    for each in value:
        if isinstance(each, OwnFunction | Instance) and each.name in path_makers:
            return True
        if isinstance(each, FlaskApp):
            return True
        if isinstance(each, DottedName) and "resources." in f"{each.dotted}.":
            return True
    return _has_paths(value)


def _holds_a_path(instance: Instance | None) -> bool:
    return instance is not None and any(_has_paths(value) for _, value in instance.arguments)
