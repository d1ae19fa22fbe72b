"""The values of an outline's steps, followed through the wheel's modules, functions and classes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from packaging.utils import canonicalize_name

from . import strings
from .library import Library, is_resource_function, look_up
from .outline import OPAQUE, Outline, PathStep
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
    Items,
    OwnFunction,
    Truth,
    Value,
    WheelPath,
    all_hold,
    any_of,
    either,
    known_texts,
    paths_in,
    sequence,
    truth_of,
)

# The deepest nesting of steps that is evaluated. Real paths need far less, and much more would overflow the stack.
_DEEPEST = 90
_DEEPEST_CALL = 6
_MOST_ANCESTORS = 20


class Frame:
    """One run of a function or of a module's top-level code, with the values of the steps evaluated so far."""

    def __init__(self, module: str, outline: Outline, bindings: Bindings, receiver: Instance | None) -> None:
        self.module = module
        self.outline = outline
        self.arguments = dict(bindings)
        self.receiver = receiver
        self.known: dict[int, Value] = {OPAQUE: ANYTHING}
        self.calls: dict[int, CallParts] = {}


class Evaluator:
    """Works out values. What the code does with them is left to `trace`."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self.library = Library(package.shipped, package.platforms, package.folder_of)
        self._frames: dict[tuple[str, Bindings, Instance | None], Frame] = {}
        self._class_chains: dict[Instance, list[Instance]] = {}
        self._returning: list[OwnFunction] = []
        self._depth = 0

    def frame(self, module: str, bindings: Bindings = (), receiver: Instance | None = None) -> Frame:
        key = (module, bindings, receiver)
        if key not in self._frames:
            self._frames[key] = Frame(module, self._package.outline(module), bindings, receiver)
        return self._frames[key]

    def frame_of(self, function: OwnFunction, bindings: Bindings) -> Frame:
        receiver = function.receiver
        return self.frame(function.module, (*receiver.arguments, *bindings) if receiver else bindings, receiver)

    def value(self, frame: Frame, step: int) -> Value:
        if step not in frame.known:
            if self._depth > _DEEPEST:
                return ANYTHING
            frame.known[step] = ANYTHING  # A step that depends on itself finds this value.
            self._depth += 1
            frame.known[step] = self._evaluate(frame, step)
            self._depth -= 1
        return frame.known[step]

    def truth(self, frame: Frame, step: int) -> Truth:
        return truth_of(self.value(frame, step))

    def call(self, frame: Frame, step: int) -> CallParts:
        """Return the evaluated callee and arguments of a "call" step."""
        if step in frame.calls:
            return frame.calls[step]
        steps = frame.outline.steps
        _, listed, (callee, *given) = steps[step]
        keywords = listed.split()
        positional_count = len(given) - len(keywords)
        arguments: list[Value] = []
        for argument in given[:positional_count]:
            value = self.value(frame, argument)
            arguments += _spread(value) if steps[argument].operation == "starred" else [value]
        named = {name: self.value(frame, each) for name, each in zip(keywords[::-1], given[::-1], strict=False)}
        operation, written, inputs = steps[callee]
        receiver = self.value(frame, inputs[0]) if operation == "attribute" else ()
        targets = self.value(frame, callee)
        dotted = next((each.dotted for each in targets if isinstance(each, DottedName)), "")
        name = (dotted or written).rpartition(".")[2].partition("@")[0]
        call = CallParts(name, dotted, targets, receiver, arguments, named)
        if is_resource_function(call) and arguments[:1] == [ANYTHING] and _derives_from_own_name(steps, given[0]):
            # An expression such as `__name__.rsplit(".", 2)[0]` is not evaluated, but it stays in the top package.
            arguments[0] = (f"{frame.module.partition('.')[0]}.{UNKNOWN}",)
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
            else:
                value = arguments.pop(0) if arguments else call.keywords.get(name, ())
            # Objects and functions are not passed on: they could nest without end, and file names are strings.
            bound.append((f"{function.name}:{name}", value if _is_plain(value) else ANYTHING))
        return tuple(bound)

    def result(self, function: OwnFunction, bindings: Bindings) -> Value:
        """Return what a function may return for these arguments."""
        # Recursion is not followed, since each level may call itself with several new arguments.
        if function in self._returning or len(self._returning) >= _DEEPEST_CALL:
            return ANYTHING
        self._returning.append(function)
        frame = self.frame_of(function, bindings)
        results = []
        for use in frame.outline.routines[function.name].uses:
            if use.kind == "return" and self.truth(frame, use.condition).holds is not False:
                results.append(self.value(frame, use.step))
        self._returning.pop()
        return either(results)

    def class_chain(self, instance: Instance) -> list[Instance]:
        """A class and those of its ancestors that are in the wheel, nearest first."""
        kind = Instance(instance.module, instance.name, is_class=True)
        if kind in self._class_chains:
            return self._class_chains[kind]
        found = self._class_chains[kind] = [kind]
        for each in found:
            frame = self.frame(each.module)
            for base in frame.outline.classes[each.name].bases:
                parents = [parent for parent in self.value(frame, base) if isinstance(parent, Instance)]
                found += [parent for parent in parents if parent not in found and len(found) < _MOST_ANCESTORS]
        return found

    def methods(self, instance: Instance) -> Iterator[OwnFunction]:
        """The methods that an object has, the inherited ones too."""
        seen = set()
        for owner in self.class_chain(instance):
            outline = self._package.outline(owner.module)
            for name, step in outline.classes[owner.name].members.items():
                if name not in seen and outline.steps[step].operation == "function":
                    yield OwnFunction(owner.module, outline.steps[step].text, instance)
                seen.add(name)

    def _evaluate(self, frame: Frame, step: int) -> Value:
        operation, text, inputs = frame.outline.steps[step]
        match operation:
            case "text":
                return (text,)
            case "call":
                return self._returned(frame, self.call(frame, step))
            case "attribute":
                return either([self._attribute(owner, text) for owner in self.value(frame, inputs[0])])
            case "parameter":
                return self._parameter(frame, text, inputs[0])
            case "import":
                return self._imported(self._package.absolute(text, frame.module))
            case "free":
                return self._free(frame.module, text)
            case "self":
                return (frame.receiver or Instance(frame.module, text),)
            case "function":
                return (OwnFunction(frame.module, text),)
            case "class":
                return (Instance(frame.module, text, is_class=True),)
            case "choose":
                holds = self.truth(frame, inputs[0]).holds
                _, if_true, if_false = inputs
                possible = {True: [if_true], False: [if_false], None: [if_true, if_false]}[holds]
                return either([self.value(frame, branch) for branch in possible])
            case "installed":
                names = self.value(frame, inputs[0])
                is_own = any(canonicalize_name(name) == self._package.project for name in known_texts(names))
                return (Truth(True if is_own else None),)
            case "item":
                index_operation, index, _ = frame.outline.steps[inputs[1]]
                position = int(index) if index_operation == "number" else None
                key = self.value(frame, inputs[1])
                return either(_item(whole, key, position) for whole in self.value(frame, inputs[0]))
        return _operate(operation, text, [self.value(frame, each) for each in inputs])

    def _parameter(self, frame: Frame, name: str, default: int) -> Value:
        if name in frame.arguments:
            return frame.arguments[name] or self.value(frame, default)
        return either([(ARGUMENT,), self.value(frame, default)]) if default else (ARGUMENT,)

    def _free(self, module: str, name: str) -> Value:
        if own := self._package.special(module, name):
            return own
        return self._from_stars(module, name) or (DottedName(name),)

    def _from_stars(self, module: str, name: str) -> Value:
        for written in self._package.outline(module).stars:
            source = self._package.absolute(written, module)
            if source in self._package.modules and name in self._package.outline(source).names:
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
            return _path_attribute((owner,), name)
        return ANYTHING

    def _global(self, module: str, name: str) -> Value:
        dotted = f"{module}.{name}"
        if own := self._package.special(module, name):
            return own
        if module not in self._package.modules or not self._package.outline(module).steps:
            return self.library.constant(dotted)
        frame = self.frame(module)
        found = self.value(frame, frame.outline.names.get(name, OPAQUE))
        if found != ANYTHING:
            return found
        if self._package.has(dotted):
            return (DottedName(dotted),)
        return self._from_stars(module, name) or ANYTHING

    def _member(self, instance: Instance, name: str) -> Value:
        if name in ("__class__", "__module__"):
            return (instance if name == "__class__" else instance.module,)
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

    def _returned(self, frame: Frame, call: CallParts) -> Value:
        results = []
        for callee in call.callee:
            if isinstance(callee, OwnFunction):
                results.append(self.result(callee, self.bind(callee, call)))
            elif isinstance(callee, Instance) and callee.is_class:
                results.append((self._constructed(callee, call),))
        return either(results) if results else self.library.result(call, frame.module)

    def _constructed(self, kind: Instance, call: CallParts) -> Instance:
        initialisers = [each for each in self._member(kind, "__init__") if isinstance(each, OwnFunction)]
        bindings = self.bind(initialisers[0], call) if initialisers else ()
        has_known_argument = any(value not in ((), ANYTHING, (ARGUMENT,)) for _, value in bindings)
        return Instance(kind.module, kind.name, bindings if has_known_argument else ())


def _derives_from_own_name(steps: list[PathStep], step: int) -> bool:
    """Whether `__name__` or `__package__` is the only name that goes into a step."""
    names, queue = set(), [step]
    for number in queue:
        operation, text, inputs = steps[number]
        if operation in ("free", "import", "parameter", "self", "function"):
            names.add(text)
        queue += set(inputs).difference(queue)
    return bool(names) and names <= {"__name__", "__package__"}


def _is_plain(value: Value) -> bool:
    return not any(isinstance(each, Instance | OwnFunction) for each in value)


def _spread(value: Value) -> list[Value]:
    """The arguments that `*value` gives."""
    if len(value) == 1 and isinstance(value[0], Items) and value[0].is_indexable:
        return list(value[0].values)
    return [strings.unknown_result(value)]


def _path_attribute(path: Value, name: str) -> Value:
    match name:
        case "parent":
            return strings.parent(path)
        case "parents" if any(paths_in(path)):
            return (Items(tuple(strings.parent(path, levels) for levels in range(1, 8))),)
        case "name":
            return strings.basename(path)
        case "stem":
            return strings.stem(strings.basename(path))
    return ANYTHING


def _item(whole: Alternative, key: Value, position: int | None) -> Value:
    if whole == DottedName("sys.modules"):
        return any_of(map(DottedName, known_texts(key)))
    if not isinstance(whole, Items):
        return strings.unknown_result((whole,))
    if whole.keys:
        return look_up(whole, key)
    if position is not None and whole.is_indexable:
        return whole.values[position] if -len(whole.values) <= position < len(whole.values) else ANYTHING
    return either(whole.values)


def _operate(operation: str, text: str, operands: list[Value]) -> Value:
    match operation, operands:
        case "add", _:
            return strings.concatenate(operands)
        case "divide", _:
            return strings.join(operands)
        case "percent", [template, given]:
            return strings.percent(template, given)
        case "sequence", _:
            return (sequence(operands),)
        case "mapping", [keys, [Items(values)]]:
            own = keys[0].values if isinstance(keys[0], Items) else (ANYTHING,) * len(values)
            return (Items(values, own),)
        case "each", [whole]:
            return strings.items_of(whole)
        case "starred", [whole]:
            return whole
        case "not", [condition]:
            return (truth_of(condition).opposite(),)
        case "and", [[DottedName(dotted)], last] if dotted.endswith(".__spec__"):
            return last
        case "and", _:
            return (all_hold([truth_of(each) for each in operands]),)
        case "or", _ if any(isinstance(each[0], Truth) for each in operands):
            return (all_hold([truth_of(each).opposite() for each in operands]).opposite(),)
        case "or", _:
            return either(operands)
        case "compare", [left, right]:
            return (Truth(_compare(text, left, right)),)
    return ANYTHING


def _compare(comparison: str, left: Value, right: Value) -> bool | None:
    """Return the result of `==` or `in` if it is the same for every alternative, as for those of `sys.platform`."""
    is_membership = comparison == "in" and isinstance(right[0], Items)
    others = strings.items_of(right) if is_membership else right
    if len(known_texts(left + others)) < len(left + others):
        return None
    if is_membership:
        answers = {text in others for text in left}
    else:
        pairs = product(known_texts(left), known_texts(right))
        answers = {text in other if comparison == "in" else text == other for text, other in pairs}
    return answers.pop() if len(answers) == 1 else None
