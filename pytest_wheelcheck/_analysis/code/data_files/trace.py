"""Finds every use that a wheel's code makes of a path into the wheel.

The search starts in the modules that have an origin of paths, such as `__file__`. It goes on to the modules that
import from them a path, or a function that builds a path from its arguments.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator

from .accesses import PathAccess
from .calls import Runner, has_paths
from .evaluation import Evaluator, Frame
from .outline import TOP_LEVEL, StepId, without_line
from .package import Package
from .path_flow import sources_of_paths, steps_with_paths
from .relevance import ORIGINS
from .values import UNKNOWN, DottedName, FlaskApp, Instance, OwnFunction, Value

_LITERALS = ("text", "sequence", "mapping")


def trace(package: Package, is_left_out: Callable[[str], bool]) -> list[PathAccess]:
    """Return everything that a wheel's code does with paths, such as reading or listing them.

    `is_left_out` tells which modules to skip because users do not run them, such as tests.
    """
    return _Tracer(package, is_left_out).accesses()


class _Tracer:
    """Follows paths from module to module.

    It starts with the modules that mention a source of paths, such as `__file__`. If one of them defines a global such
    as `DATA_DIR` that holds a path, each module that mentions `DATA_DIR` is analysed, even if it was analysed before.
    """

    def __init__(self, package: Package, is_left_out: Callable[[str], bool]) -> None:
        self._package = package
        self._is_left_out = is_left_out
        self._evaluator = Evaluator(package)
        # For each module that the search has reached, this has the accesses of each of its functions.
        self._reached: dict[str, dict[OwnFunction, list[PathAccess]]] = {}
        self._runner = Runner(package, self._evaluator, self._reached.keys())
        # These are the sources of paths found so far: names such as `__file__`, and later globals such as `DATA_DIR`.
        # The set also has each top-level folder, as 'demo/', since a literal such as 'demo/a.txt' is a path in the
        # wheel.
        self._followed = {f"{top}/" for top in package.layout.top_level}.union(ORIGINS)
        # These are the names of the attributes that hold a path, and of the methods that return or build a path.
        self._followed_members: set[str] = set()

    def accesses(self) -> list[PathAccess]:
        queue: deque[str] = deque()
        self._enqueue_modules_mentioning(self._followed, queue)
        while queue:
            new_names = set(self._visit(queue.popleft())) - self._followed
            if new_names:
                self._followed |= new_names
                self._enqueue_modules_mentioning(new_names, queue)
        return list(dict.fromkeys(self._accesses_of_reached_modules()))

    def _enqueue_modules_mentioning(self, words: set[str], queue: deque[str]) -> None:
        queued = set(queue)
        for module, source in self._package.modules.items():
            # The summary's words are tested first, since the exact test may have to make the module's outline.
            may_mention = source.summary.path_words.has_any(words) and not self._is_left_out(module)
            if may_mention and any(sources_of_paths(self._package.outline(module), words)):
                self._reached.setdefault(module, {})
                if module not in queued:
                    queue.append(module)

    def _accesses_of_reached_modules(self) -> Iterator[PathAccess]:
        for functions in self._reached.values():
            for function, accesses in functions.items():
                if function.name == TOP_LEVEL:
                    for access in accesses:
                        yield access._replace(on_import=True)
                elif not self._runner.has_caller(function):
                    # Only a function that nothing in the wheel calls is reported by itself. Any other is already
                    # included in its callers' results, with the real arguments and the conditions around each call.
                    yield from accesses

    def _visit(self, module: str) -> Iterator[str]:
        """Analyse a module's top-level code and functions, and store what they do with paths in `_reached`.

        Yield the module's globals from which other modules may get a path, such as `DATA_DIR` or a function `load`.
        """
        frame = self._evaluator.frame(module)
        path_steps = steps_with_paths(frame.outline, self._followed, self._followed_members)
        self._runner.set_path_steps(module, path_steps)
        functions = self._functions_of(frame, path_steps)
        self._reached[module] = {function: self._runner.run(function) for function in functions}
        path_makers = set(self._functions_that_make_paths(functions))
        path_makers.update(self._classes_with_path_attributes(frame, path_steps))
        for name, step in frame.outline.names.items():
            if step in path_steps and _gives_paths(self._evaluator.value(frame, step), path_makers):
                yield name

    def _functions_of(self, frame: Frame, path_steps: set[StepId]) -> list[OwnFunction]:
        """Return the functions of a module that may use a path. Each method gets an object of its class as receiver."""
        module, outline = frame.module, frame.outline
        defined = {name: OwnFunction(module, name) for name in outline.routines}
        inherited = []
        for name, body in outline.classes.items():
            instance = Instance(module, name)
            has_literal_attribute = False
            for step in body.members.values():
                member = outline.steps[step]
                if member.operation == "function":
                    defined[member.text] = OwnFunction(module, member.text, instance)
                elif member.operation in _LITERALS:
                    has_literal_attribute = True
            # An inherited method may build a path from an attribute that this class sets, such as `file_name`.
            if has_literal_attribute and not path_steps.isdisjoint(body.bases):
                for method in self._evaluator.methods(instance):
                    if self._is_inherited_reader(method, instance):
                        inherited.append(method)
        functions = [*defined.values(), *inherited]
        return [function for function in functions if self._runner.may_use_paths(function)]

    def _is_inherited_reader(self, method: OwnFunction, instance: Instance) -> bool:
        """Return whether a method is inherited, and needs a file when it runs on the class that defines it."""
        if not self._runner.may_use_paths(method):
            return False
        ancestors = self._evaluator.class_chain(instance)[1:]
        for ancestor in ancestors:
            if self._defines(ancestor, method):
                accesses = self._runner.run_without_arguments(OwnFunction(method.module, method.name, ancestor))
                return any(_needs_the_file(access) for access in accesses)
        return False

    def _defines(self, own_class: Instance, method: OwnFunction) -> bool:
        if own_class.module != method.module:
            return False
        outline = self._package.outline(own_class.module)
        member_steps = outline.classes[own_class.name].members.values()
        return method.name in [outline.steps[step].text for step in member_steps]

    def _functions_that_make_paths(self, functions: list[OwnFunction]) -> Iterator[str]:
        """Yield the names of the functions that return a path, or that build a path from their arguments.

        For such a method, yield the name of its class, and add the method's name to `_followed_members`.
        """
        for function in functions:
            makes_paths = function.name != TOP_LEVEL and self._makes_paths(function)
            if function.receiver is None:
                if makes_paths:
                    yield function.name
            elif makes_paths:
                if not function.name.startswith("__"):
                    self._followed_members.add(without_line(function.name))
                yield function.receiver.name
            elif any(UNKNOWN in access.path for access in self._runner.run(function)):
                # The unknown part of the path may be an attribute that a subclass in another module sets.
                yield function.receiver.name

    def _makes_paths(self, function: OwnFunction) -> bool:
        return self._runner.builds_path_from_argument(function) or has_paths(self._evaluator.result(function, ()))

    def _classes_with_path_attributes(self, frame: Frame, path_steps: set[StepId]) -> Iterator[str]:
        """Yield each class that stores a path in an attribute, and add the attribute to `_followed_members`."""
        for name, body in frame.outline.classes.items():
            for member, step in body.members.items():
                if step in path_steps and has_paths(self._evaluator.value(frame, step)):
                    self._followed_members.add(member)
                    yield name


def _needs_the_file(access: PathAccess) -> bool:
    return access.is_read and access.protection != "optional"


def _gives_paths(value: Value, path_makers: set[str]) -> bool:
    """Return whether a module that imports a global with this value may get a path from it.

    That is so for a path, a Flask application, anything from `importlib.resources` or `pkg_resources`, and the
    functions and classes that `path_makers` names.
    """
    for alternative in value:
        if isinstance(alternative, OwnFunction | Instance) and alternative.name in path_makers:
            return True
        if isinstance(alternative, FlaskApp):
            return True
        if isinstance(alternative, DottedName) and "resources." in f"{alternative.dotted}.":
            return True
    return has_paths(value)
