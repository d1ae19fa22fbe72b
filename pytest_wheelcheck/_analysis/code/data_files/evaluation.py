"""The values of an outline's steps, followed through the wheel's modules, functions and classes."""

from __future__ import annotations

from collections.abc import Iterator

from packaging.utils import canonicalize_name

from . import operators
from .library import Library, is_resource_function
from .outline import OPAQUE, Outline, PathStep, StepId, without_line
from .package import Package
from .values import (
    ANYTHING,
    ARGUMENT,
    UNKNOWN,
    Alternative,
    Bindings,
    CallParts,
    DottedName,
    FlaskApp,
    Instance,
    OwnFunction,
    Truth,
    Value,
    WheelPath,
    either,
    known_texts,
    may_be,
    of_kind,
    sequence,
    truth_of,
)

# Steps are evaluated only to this depth. Real paths need far less, and much more would overflow the stack.
_DEEPEST = 90
_DEEPEST_CALL = 6
_MOST_ANCESTORS = 20


class Frame:
    """The state of one simulated call of a function, or of a module's top-level code.

    It holds the arguments, and caches the value of each expression that has been evaluated with them.
    """

    def __init__(self, module: str, outline: Outline, bindings: Bindings, receiver: Instance | None) -> None:
        self.module = module
        self.outline = outline
        self.arguments = dict(bindings)
        self.receiver = receiver
        self.known: dict[StepId, Value] = {OPAQUE: ANYTHING}
        self.calls: dict[StepId, CallParts] = {}


class Evaluator:
    """Computes the strings, paths and objects that each expression of a module may evaluate to.

    What the code then does with a path, such as opening it, is found by `calls.Runner`.
    """

    def __init__(self, package: Package) -> None:
        self._package = package
        self.library = Library(package.shipped, package.platforms, package.folder_of)
        self._frames: dict[tuple[str, Bindings, Instance | None], Frame] = {}
        self._class_chains: dict[Instance, list[Instance]] = {}
        self._call_stack: list[OwnFunction] = []
        self._depth = 0

    def frame(self, module: str, bindings: Bindings = (), receiver: Instance | None = None) -> Frame:
        """Return the frame for these arguments. With only a module, that is the frame of its top-level code."""
        key = (module, bindings, receiver)
        if key not in self._frames:
            self._frames[key] = Frame(module, self._package.outline(module), bindings, receiver)
        return self._frames[key]

    def frame_of(self, function: OwnFunction, bindings: Bindings) -> Frame:
        """Return the frame of one call. A method's frame also has the arguments that its object was made with."""
        if function.receiver:
            bindings = (*function.receiver.arguments, *bindings)
        return self.frame(function.module, bindings, function.receiver)

    def value(self, frame: Frame, step: StepId) -> Value:
        """Return the value of a step, which is evaluated once for each frame."""
        if step not in frame.known:
            if self._depth > _DEEPEST:
                return ANYTHING
            # This placeholder stops endless recursion if the expression depends on itself.
            frame.known[step] = ANYTHING
            self._depth += 1
            frame.known[step] = self._evaluate(frame, step)
            self._depth -= 1
        return frame.known[step]

    def truth(self, frame: Frame, step: StepId) -> Truth:
        return truth_of(self.value(frame, step))

    def call(self, frame: Frame, step: StepId) -> CallParts:
        """Return the evaluated callee and arguments of a "call" step."""
        if step in frame.calls:
            return frame.calls[step]
        steps = frame.outline.steps
        callee_step, *argument_steps = steps[step].inputs
        keyword_names = steps[step].text.split()
        positional_count = len(argument_steps) - len(keyword_names)

        arguments: list[Value] = []
        for argument_step in argument_steps[:positional_count]:
            value = self.value(frame, argument_step)
            if steps[argument_step].operation == "starred":
                arguments += operators.unpack(value)
            else:
                arguments.append(value)
        keywords = {}
        for keyword, argument_step in zip(reversed(keyword_names), reversed(argument_steps), strict=False):
            keywords[keyword] = self.value(frame, argument_step)

        operation, written_name, inputs = steps[callee_step]
        receiver = self.value(frame, inputs[0]) if operation == "attribute" else ()
        callee = self.value(frame, callee_step)
        dotted_names = of_kind(callee, DottedName)
        dotted = dotted_names[0].dotted if dotted_names else ""
        name = without_line((dotted or written_name).rpartition(".")[2])
        call = CallParts(name, dotted, callee, receiver, arguments, keywords)

        has_unknown_anchor = is_resource_function(call) and arguments[:1] == [ANYTHING]
        if has_unknown_anchor and _derives_from_own_name(steps, argument_steps[0]):
            # An expression such as `__name__.rsplit(".", 2)[0]` is not evaluated, but it stays in the top package.
            top_package = frame.module.partition(".")[0]
            call.arguments[0] = (f"{top_package}.{UNKNOWN}",)
        frame.calls[step] = call
        return call

    def bind(self, function: OwnFunction, call: CallParts) -> Bindings:
        """Return the value that a call gives to each parameter. An empty value means that the default applies."""
        bound = []
        arguments = list(call.arguments)
        for name in self._package.outline(function.module).routines[function.name].parameters:
            if name.startswith("*"):
                value: Value = (sequence(arguments),)
                arguments = []
            elif arguments:
                value = arguments.pop(0)
            else:
                value = call.keywords.get(name, ())
            # An argument that is an object or a function is treated as unknown. An object holds its own arguments, so
            # objects could nest without end, and it is the strings and paths that name files.
            if may_be(value, Instance) or may_be(value, OwnFunction):
                value = ANYTHING
            bound.append((f"{function.name}:{name}", value))
        return tuple(bound)

    def result(self, function: OwnFunction, bindings: Bindings) -> Value:
        """Return what a function may return for these arguments."""
        # Recursion is not followed, since each level may call itself with several new arguments.
        if function in self._call_stack or len(self._call_stack) >= _DEEPEST_CALL:
            return ANYTHING
        self._call_stack.append(function)
        frame = self.frame_of(function, bindings)
        results = []
        for use in frame.outline.routines[function.name].uses:
            if use.kind == "return" and self.truth(frame, use.condition).holds is not False:
                results.append(self.value(frame, use.step))
        self._call_stack.pop()
        return either(results)

    def class_chain(self, instance: Instance) -> list[Instance]:
        """Return an object's class and those of its ancestors that are in the wheel, nearest first."""
        own_class = Instance(instance.module, instance.name, is_class=True)
        if own_class in self._class_chains:
            return self._class_chains[own_class]
        # The chain is stored before it is complete, since evaluating a base may ask for the same chain.
        chain = self._class_chains[own_class] = [own_class]
        for child in chain:  # The loop also reaches the classes that it appends.
            frame = self.frame(child.module)
            for base in frame.outline.classes[child.name].bases:
                parents = of_kind(self.value(frame, base), Instance)
                if len(chain) < _MOST_ANCESTORS:
                    chain += [parent for parent in parents if parent not in chain]
        return chain

    def methods(self, instance: Instance) -> Iterator[OwnFunction]:
        """Yield the methods of an object, including the inherited ones that are not overridden."""
        seen = set()
        for owner in self.class_chain(instance):
            outline = self._package.outline(owner.module)
            for name, step in outline.classes[owner.name].members.items():
                if name not in seen and outline.steps[step].operation == "function":
                    yield OwnFunction(owner.module, outline.steps[step].text, instance)
                seen.add(name)

    def _evaluate(self, frame: Frame, step: StepId) -> Value:
        """Compute the value of one expression, evaluating its inputs as needed. `value` caches the result."""
        operation, text, inputs = frame.outline.steps[step]
        match operation:
            case "text":
                return (text,)
            case "call":
                return self._call_result(frame, self.call(frame, step))
            case "attribute":
                return either([self._attribute(owner, text) for owner in self.value(frame, inputs[0])])
            case "parameter":
                return self._parameter(frame, text, inputs[0])
            case "import":
                return self._imported(self._package.absolute(text, frame.module))
            case "free":
                return self._free_name(frame.module, text)
            case "self":
                return (frame.receiver or Instance(frame.module, text),)
            case "function":
                return (OwnFunction(frame.module, text),)
            case "class":
                return (Instance(frame.module, text, is_class=True),)
            case "choose":
                return self._choice(frame, *inputs)
            case "installed":
                return (self._is_installed(self.value(frame, inputs[0])),)
            case "item":
                return self._item(frame, *inputs)
        operands = [self.value(frame, operand) for operand in inputs]
        return operators.apply(operation, text, operands)

    def _choice(self, frame: Frame, condition: StepId, if_true: StepId, if_false: StepId) -> Value:
        """Return the value of the branch that a condition selects, or of both branches if its answer is unknown."""
        holds = self.truth(frame, condition).holds
        values = []
        if holds is not False:
            values.append(self.value(frame, if_true))
        if holds is not True:
            values.append(self.value(frame, if_false))
        return either(values)

    def _is_installed(self, project: Value) -> Truth:
        """Return whether a project is installed. Only the wheel's own project is certain to be."""
        is_own = any(canonicalize_name(name) == self._package.project for name in known_texts(project))
        return Truth(True if is_own else None)

    def _item(self, frame: Frame, container_step: StepId, key_step: StepId) -> Value:
        """Return the value of `container[key]`."""
        operation, text, _ = frame.outline.steps[key_step]
        position = int(text) if operation == "number" else None
        key = self.value(frame, key_step)
        containers = self.value(frame, container_step)
        return either(operators.item(container, key, position) for container in containers)

    def _parameter(self, frame: Frame, name: str, default: StepId) -> Value:
        """Return the value of a parameter: the caller's argument, or else the default.

        If the function is analysed without a caller, the value is either the default or `ARGUMENT`, the placeholder for
        a string that some caller will pass.
        """
        if name in frame.arguments:
            return frame.arguments[name] or self.value(frame, default)
        if default == OPAQUE:
            return (ARGUMENT,)
        return either([(ARGUMENT,), self.value(frame, default)])

    def _free_name(self, module: str, name: str) -> Value:
        """Return the value of a name that a module does not bind: `__file__`, a star import's name, or a builtin."""
        if special := self._package.special_attribute(module, name):
            return special
        return self._from_star_imports(module, name) or (DottedName(name),)

    def _from_star_imports(self, module: str, name: str) -> Value:
        """Return the value of a name that a module gets by `import *` from another of the wheel's modules, or ()."""
        for written in self._package.outline(module).star_imports:
            source = self._package.absolute(written, module)
            if self._package.defines(source, name):
                return self._attribute(DottedName(source), name)
        return ()

    def _imported(self, dotted: str) -> Value:
        owner, _, name = dotted.rpartition(".")
        return self._attribute(DottedName(owner), name) if owner else (DottedName(dotted),)

    def _attribute(self, owner: Alternative, name: str) -> Value:
        if isinstance(owner, DottedName):
            return self._global(owner.dotted, name)
        if isinstance(owner, Instance):
            return self._member(owner, name)
        if isinstance(owner, FlaskApp) and name == "static_folder":
            return (owner.static_folder,)
        if isinstance(owner, WheelPath | str):
            return operators.path_attribute((owner,), name)
        return ANYTHING

    def _global(self, module: str, name: str) -> Value:
        """Return the value of `module.name`, which may be a global variable or a submodule."""
        dotted = f"{module}.{name}"
        if special := self._package.special_attribute(module, name):
            return special
        if module not in self._package.modules or not self._package.outline(module).steps:
            return self.library.constant(dotted)
        frame = self.frame(module)
        value = self.value(frame, frame.outline.names.get(name, OPAQUE))
        if value != ANYTHING:
            return value
        if self._package.has(dotted):
            return (DottedName(dotted),)
        return self._from_star_imports(module, name) or ANYTHING

    def _member(self, instance: Instance, name: str) -> Value:
        """Return the value of an attribute, a property or a method of one of the wheel's classes or objects."""
        if name == "__class__":
            return (instance,)
        if name == "__module__":
            return (instance.module,)
        for owner in self.class_chain(instance):
            frame = self.frame(owner.module, instance.arguments, instance)
            step = frame.outline.classes[owner.name].members.get(name)
            if step is None:
                continue
            operation, text, _ = frame.outline.steps[step]
            if operation != "function":
                return self.value(frame, step)
            method = OwnFunction(owner.module, text, instance)
            return self.result(method, ()) if frame.outline.routines[text].is_property else (method,)
        return ANYTHING

    def _call_result(self, frame: Frame, call: CallParts) -> Value:
        results = []
        for callee in call.callee:
            if isinstance(callee, OwnFunction):
                results.append(self.result(callee, self.bind(callee, call)))
            elif isinstance(callee, Instance) and callee.is_class:
                results.append((self._constructed(callee, call),))
        return either(results) if results else self.library.result(call, frame.module)

    def _constructed(self, own_class: Instance, call: CallParts) -> Instance:
        """Return the object that calling one of the wheel's classes creates.

        The object stores the arguments of its __init__, unless nothing is known about any of them.
        """
        initialisers = of_kind(self._member(own_class, "__init__"), OwnFunction)
        bindings = self.bind(initialisers[0], call) if initialisers else ()
        has_known_argument = any(value not in ((), ANYTHING, (ARGUMENT,)) for _, value in bindings)
        return Instance(own_class.module, own_class.name, bindings if has_known_argument else ())


def _derives_from_own_name(steps: list[PathStep], step: StepId) -> bool:
    """Return whether `__name__` or `__package__` is the only name that goes into a step."""
    names = set()
    queue = [step]
    for step_id in queue:
        operation, text, inputs = steps[step_id]
        if operation in ("free", "import", "parameter", "self", "function"):
            names.add(text)
        queue += set(inputs).difference(queue)
    return bool(names) and names <= {"__name__", "__package__"}
