"""Every path into the wheel that its code touches.

The search starts in the modules that have an origin of paths, such as `__file__`. It goes on to those that import a
path from them, or a function that makes one of its arguments.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple, get_args

from .actions import Action, actions_of
from .evaluation import Activation, Evaluator
from .leads import leads_in
from .outline import Protection, Use
from .package import Package
from .relevance import ORIGINS
from .shipped import pattern_of
from .values import (
    ARGUMENT,
    OMITTED,
    UNKNOWN,
    Bindings,
    CallParts,
    FlaskApp,
    Instance,
    Named,
    OwnFunction,
    TemplateFinder,
    Value,
    places_in,
)

_DEEPEST_CALL = 5
_MOST_TOUCHES = 2000
_ORDER = get_args(Protection)
_LITERALS = ("text", "sequence", "mapping")
_NEEDS = (Action.READS, Action.LISTS, Action.RUNS)


class Touch(NamedTuple):
    """One thing that is done to one path. `is_passed_on` says that another function than that of the line does it."""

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


def trace(package: Package, is_left_out: Callable[[str], bool]) -> list[Touch]:
    """`is_left_out` tells the modules that are not run where the wheel is installed, such as tests."""
    return _Tracer(package, is_left_out).touches()


class _Tracer:
    """Runs the outlines, each function once for each set of arguments."""

    def __init__(self, package: Package, is_left_out: Callable[[str], bool]) -> None:
        self._package = package
        self._is_left_out = is_left_out
        self._evaluator = Evaluator(package)
        # For each module that the search has come to, the touches of each of its functions.
        self._reached: dict[str, dict[OwnFunction, list[Touch]]] = {}
        self._runs: dict[str, dict[tuple[OwnFunction, Bindings], list[Touch]]] = {}
        self._called: set[tuple[str, str]] = set()
        self._followed = {*ORIGINS, *(f"{top}/" for top in package.layout.top_level)}
        self._followed_members: set[str] = set()
        self._leads: dict[str, set[int]] = {}
        self._with_leads: dict[str, set[str]] = {}
        self._running: list[OwnFunction] = []

    def touches(self) -> list[Touch]:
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
            for function, touches in functions.items():
                if not function.name:
                    found += [touch._replace(on_import=True) for touch in touches]
                elif (function.module, function.name) not in self._called:
                    # The touches of any other come by way of its callers, with their arguments and their guards.
                    found += touches
        return list(dict.fromkeys(found))

    def _mentioning(self, words: set[str]) -> list[str]:
        if not words:
            return []
        modules = self._package.modules.items()
        found = (name for name, source in modules if any(map(source.code.mentions, words)))
        return [name for name in found if not self._is_left_out(name)]

    def _visit(self, module: str) -> Iterator[str]:
        """Run all of a module. Yields the names through which its paths may reach other modules."""
        frame = self._evaluator.frame(module)
        outline = frame.outline
        leads = self._leads[module] = leads_in(outline, self._followed, self._followed_members)
        self._with_leads[module] = {
            name for name, routine in outline.routines.items() if any(use.step in leads for use in routine.uses)
        }
        self._runs[module] = {}
        functions = self._functions_of(frame)
        self._reached[module] = {function: self._run(function, ()) for function in functions}
        leading = set(self._leading(frame, functions))
        for name, step in outline.names.items():
            if step in leads and _leads_on(self._evaluator.value(frame, step), leading):
                yield name

    def _functions_of(self, frame: Activation) -> list[OwnFunction]:
        """The functions of a module that may touch a path, each method with an object of its class."""
        module, outline = frame.module, frame.outline
        found = {name: OwnFunction(module, name) for name in outline.routines}
        inherited = []
        for name, body in outline.classes.items():
            instance = Instance(module, name)
            members = [outline.steps[step] for step in body.members.values()]
            own = [member.text for member in members if member.operation == "function"]
            found.update({method: OwnFunction(module, method, instance) for method in own})
            # An inherited method may make a path of a name that this class sets.
            names_a_file = any(member.operation in _LITERALS for member in members)
            if names_a_file and not self._leads[module].isdisjoint(body.bases):
                inherited += [each for each in self._evaluator.methods(instance) if self._is_open(each, instance)]
        return [function for function in [*found.values(), *inherited] if self._has_leads(function)]

    def _is_open(self, method: OwnFunction, instance: Instance) -> bool:
        """Whether a method is inherited, and needs a path in the class that defines it."""
        owners = self._evaluator.lineage(instance)[1:] if self._has_leads(method) else []
        for owner in owners:
            outline = self._package.outline(owner.module)
            members = (outline.steps[step].text for step in outline.classes[owner.name].members.values())
            if owner.module == method.module and method.name in members:
                touches = self._whatever_given(OwnFunction(owner.module, method.name, owner))
                return any(touch.protection != "optional" and touch.action in _NEEDS for touch in touches)
        return False

    def _leading(self, frame: Activation, functions: list[OwnFunction]) -> Iterator[str]:
        """The functions and classes that give paths, or make them of what they are given."""
        evaluator = self._evaluator
        for function in functions:
            if function.name and (self._takes_a_name(function) or _has_paths(evaluator.result(function, ()))):
                if function.receiver and not function.name.startswith("__"):
                    self._followed_members.add(function.name.partition("@")[0])
                yield function.receiver.name if function.receiver else function.name
            elif function.receiver and any(UNKNOWN in touch.path for touch in self._run(function, ())):
                yield function.receiver.name
        for name, body in frame.outline.classes.items():
            for member, step in body.members.items():
                if step in self._leads[frame.module] and _has_paths(evaluator.value(frame, step)):
                    self._followed_members.add(member)
                    yield name

    def _has_leads(self, function: OwnFunction) -> bool:
        return function.name in self._with_leads.get(function.module, ())

    def _takes_a_name(self, function: OwnFunction) -> bool:
        """Whether a function's arguments go into a path."""
        return any(ARGUMENT in touch.path for touch in self._whatever_given(function))

    def _whatever_given(self, function: OwnFunction) -> list[Touch]:
        """The touches of a function of whose arguments, and of whose object's, nothing is known."""
        if not self._has_leads(function):
            return []
        receiver = function.receiver and Instance(function.receiver.module, function.receiver.name)
        return self._run(OwnFunction(function.module, function.name, receiver), ())

    def _run(self, function: OwnFunction, bindings: Bindings) -> list[Touch]:
        runs = self._runs.setdefault(function.module, {})
        if (function, bindings) not in runs:
            if len(self._running) >= _DEEPEST_CALL or function in self._running:
                return []
            self._running.append(function)
            frame = self._evaluator.frame_of(function, bindings)
            uses = frame.outline.routines[function.name].uses
            if not any(map(_has_paths, frame.arguments.values())):
                leads = self._leads.get(function.module, ())
                uses = [use for use in uses if use.step in leads]
            touches = self._follow(frame, uses)
            runs[function, bindings] = _limited(list(dict.fromkeys(touches)))
            self._running.pop()
        return runs[function, bindings]

    def _follow(self, frame: Activation, uses: list[Use]) -> Iterator[Touch]:
        # For each `try`, whether all that it needs is shipped. Its handlers are then not reached for lack of a file.
        succeeds: dict[int, bool] = {}
        for use in uses:
            touches = list(self._touches_of(frame, use))
            if not touches:
                continue
            truth = self._evaluator.truth(frame, use.condition)
            # What waits for a file above the package, such as setup.py, runs only in a checkout.
            is_for_the_wheel = any(map(self._package.shipped.is_inside, truth.wishes))
            if use.kind == "call":
                self._note_called(self._evaluator.call(frame, use.step))
            if succeeds.get(use.handles):
                yield from (touch._replace(action=Action.SPARES) for touch in touches)
                continue
            if truth.holds is False and not is_for_the_wheel:
                yield from (_in_checkout_only(touch, truth.wishes) for touch in touches)
                continue
            protection = use.protection
            if truth.wishes:
                protection = "optional"
            elif truth.holds is None and use.condition:
                protection = max(protection, "chosen", key=_ORDER.index)
            for touch in touches:
                if touch.action in _NEEDS and use.attempt:
                    is_shipped = self._package.shipped.has(touch.pattern)
                    succeeds[use.attempt] = succeeds.get(use.attempt, True) and is_shipped
                yield touch._replace(protection=max(protection, touch.protection, key=_ORDER.index))

    def _note_called(self, call: CallParts) -> None:
        for callee in call.callee:
            if isinstance(callee, OwnFunction) and callee not in self._running:
                self._called.add((callee.module, callee.name))

    def _touches_of(self, frame: Activation, use: Use) -> Iterator[Touch]:
        evaluator = self._evaluator
        if use.kind == "raise":
            cause = evaluator.truth(frame, use.step)
            # Unless it is certain to fail, the code may find the file somewhere outside the wheel.
            protection: Protection = "" if cause.holds else "optional"
            for path in sorted(cause.misses) if cause.holds is not False else ():
                yield Touch(path, Action.REQUIRES, frame.module, use.line, protection)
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
            for found in places_in(value):
                yield Touch(found.path, action, frame.module, use.line)

    def _own_callees(self, frame: Activation, step: int) -> list[OwnFunction | Instance]:
        """The wheel's function that a call runs, or the object that it makes."""
        callees = self._evaluator.call(frame, step).callee
        found: list[OwnFunction | Instance] = [each for each in callees if isinstance(each, OwnFunction)]
        if any(isinstance(each, Instance) and each.is_class for each in callees):
            found += [each for each in self._evaluator.value(frame, step) if isinstance(each, Instance)]
        return found

    def _enter(self, callees: list[OwnFunction | Instance], call: CallParts, module: str, line: int) -> Iterator[Touch]:
        """The touches of a call. If a path comes from an argument, its touch gets the caller's line."""
        is_given_a_path = any(map(_has_paths, [*call.arguments, *call.keywords.values()]))
        for callee in callees:
            is_object = isinstance(callee, Instance)
            if not is_given_a_path and callee.module not in self._reached:
                continue
            if isinstance(callee, Instance) and not callee.arguments:
                continue
            # Whoever makes an object may call any of its methods.
            for function in self._evaluator.methods(callee) if isinstance(callee, Instance) else [callee]:
                anyway = self._whatever_given(function)
                if not (is_given_a_path or self._takes_a_name(function) or _holds_a_path(function.receiver)):
                    yield from [] if is_object else anyway
                    continue
                for touch in self._run(function, () if is_object else self._evaluator.bind(function, call)):
                    if touch not in anyway:
                        yield touch._replace(module=module, line=line, is_passed_on=True)
                    elif not is_object:
                        yield touch


def _in_checkout_only(touch: Touch, tested: frozenset[str]) -> Touch:
    """Of the code behind a test for a path above the package, only the use of that very path is kept."""
    is_tested = any(f"{touch.pattern}/".startswith(f"{path}/") for path in tested)
    if is_tested and touch.action in _NEEDS:
        return touch._replace(protection="optional")
    return touch._replace(action=Action.SPARES)


def _limited(touches: list[Touch]) -> list[Touch]:
    """The first touches, and one that stands for the reads that are left out."""
    omitted_reads = [touch for touch in touches[_MOST_TOUCHES:] if touch.action in _NEEDS]
    return touches[:_MOST_TOUCHES] + [touch._replace(path=OMITTED) for touch in omitted_reads[:1]]


def _has_paths(value: Value) -> bool:
    return any(places_in(value)) or any(isinstance(each, TemplateFinder) for each in value)


def _leads_on(value: Value, leading: set[str]) -> bool:
    """Whether a global is a path, a Flask application, one of the `leading` names, or part of a resource library."""
    for each in value:
        if isinstance(each, OwnFunction | Instance) and each.name in leading:
            return True
        if isinstance(each, FlaskApp):
            return True
        if isinstance(each, Named) and "resources." in f"{each.dotted}.":
            return True
    return _has_paths(value)


def _holds_a_path(instance: Instance | None) -> bool:
    return instance is not None and any(_has_paths(value) for _, value in instance.arguments)
