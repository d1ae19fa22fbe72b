"""Models what functions of the standard library, and of a few popular libraries, return for paths."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain

from ...._wheel.environments import systems_of
from . import strings
from .shipped import Shipped, pattern_of
from .values import (
    ANYTHING,
    UNKNOWN,
    CallParts,
    DottedName,
    FlaskApp,
    Instance,
    Items,
    TemplateFinder,
    Truth,
    Value,
    WheelPath,
    any_of,
    either,
    is_known,
    known_texts,
    paths_in,
)

# Functions of pkgutil, pkg_resources and importlib.resources that take a package and a name.
RESOURCE_READERS = frozenset(
    "get_data resource_string resource_stream resource_listdir read_text read_binary open_text open_binary "
    "contents".split()
)
RESOURCE_TESTS = frozenset("resource_exists resource_isdir is_resource".split())
_RESOURCE_FINDERS = frozenset("files path resource_filename".split())
_RESOURCE_LIBRARIES = ("pkgutil", "resources")
TESTS = frozenset("exists lexists isfile isdir is_file is_dir access".split())

_UNCHANGED = frozenset(
    "abspath realpath normpath normcase expanduser expandvars fspath fsdecode fsencode str resolve absolute as_posix "
    "as_file enter_context __enter__ cast encode decode list tuple set frozenset sorted reversed iter copy".split()
)
_JOINS = frozenset("join joinpath Path PurePath PosixPath PurePosixPath WindowsPath".split())
_SEARCHES = frozenset("glob iglob rglob iterdir".split())
_TAKEN_APART = frozenset("dirname basename split splitext with_name with_suffix".split())
_TEMPLATE_FINDERS = ("FileSystemLoader", "Jinja2Templates", "TemplateLookup", "SphinxRenderer")
_FLASK_APPLICATIONS = ("Flask", "Quart")
_CONSTANTS = {"sep": "/", "pardir": "..", "curdir": ".", "extsep": "."}


def is_resource_function(call: CallParts) -> bool:
    is_known_name = call.name in RESOURCE_READERS or call.name in RESOURCE_TESTS or call.name in _RESOURCE_FINDERS
    return is_known_name and call.dotted.rpartition(".")[0].endswith(_RESOURCE_LIBRARIES)


def only_builds_a_path(call: CallParts) -> bool:
    """Whether a call makes one path of another, and does nothing with the file."""
    if call.name == "copy":
        return not (call.arguments or call.keywords)
    return call.name in _UNCHANGED or call.name in _JOINS or call.name in _TAKEN_APART


class Library:
    """Evaluates calls of functions from outside the wheel. `folder_of` is `Package.folder_of`."""

    def __init__(self, shipped: Shipped, platforms: frozenset[str], folder_of: Callable[[Value, str], Value]) -> None:
        self._shipped = shipped
        self._systems = systems_of(platforms)
        self._folder_of = folder_of

    def constant(self, dotted: str) -> Value:
        """The value of something from outside the wheel, such as `os.sep`."""
        owner, _, name = dotted.rpartition(".")
        if name in _CONSTANTS and owner in ("os", "os.path", "posixpath"):
            return (_CONSTANTS[name],)
        if dotted == "sys.platform":
            return any_of(system.sys_platform for system in self._systems)
        if dotted == "os.name":
            return any_of(system.os_name for system in self._systems)
        if name == "TYPE_CHECKING" or dotted == "sys.frozen":
            return (Truth(False),)
        return (DottedName(dotted),)

    def result(self, call: CallParts, module: str) -> Value:
        """What a call of something outside the wheel returns. `module` is the caller."""
        if is_resource_function(call):
            if call.name in RESOURCE_TESTS:
                return (self._exists(self.resource(call, module), call.name),)
            return self.resource(call, module) if call.name in _RESOURCE_FINDERS else ANYTHING
        is_method = bool(call.receiver) and not call.dotted
        if is_method and (result := self._method(call)):
            return result
        operands = [call.receiver, *call.arguments] if is_method else call.arguments
        return self._path_function(call.name, operands or [ANYTHING]) or self._other(call, module)

    def resource(self, call: CallParts, module: str) -> Value:
        """The file or folder that a function of the resource libraries names."""
        # Since Python 3.12, `files()` means the caller's own package.
        anchor = call.argument(0, "package", "anchor", "package_or_requirement") or (module,)
        names = call.arguments[1:] or [call.argument(1, "resource", "resource_name")]
        if call.name.endswith("_text"):
            names = names[:1]  # The next argument may be the encoding.
        relative = [strings.change(name, lambda text: text.lstrip("/")) for name in names if name]
        return strings.join([self._folder_of(anchor, module), *relative])

    def template_folders(self, call: CallParts, module: str) -> Value:
        """The folders in which a loader of templates is told to look; empty for any other call."""
        if call.name == "PackageLoader":
            package = self._folder_of(call.argument(0, "package_name"), module)
            return strings.join([package, call.argument(1, "package_path") or ("templates",)])
        if call.name in _TEMPLATE_FINDERS or call.dotted == "tornado.template.Loader":
            return tuple(paths_in(call.argument(0, "searchpath", "directory", "directories", "template_path")))
        return ()

    def flask_folders(self, call: CallParts, module: str) -> Value:
        """The folders that a Flask application or blueprint names itself."""
        root = self._flask_root(call, module)
        if not root:
            return ()
        folders = [call.keywords[name] for name in ("template_folder", "static_folder") if name in call.keywords]
        return either(_below_root(root, folder) for folder in folders)

    def starlette_folders(self, call: CallParts, module: str) -> Value:
        """The folders of `StaticFiles(packages=["demo", ("demo", "web")])`; empty for any other call."""
        if call.name != "StaticFiles" or "packages" not in call.keywords:
            return ()
        folders = []
        for entry in strings.items_of(call.keywords["packages"]):
            if isinstance(entry, Items) and len(entry.values) == 2:
                package, folder = entry.values
            else:
                package, folder = (entry,), ("statics",)
            folders.append(strings.join([self._folder_of(package, module), folder]))
        return either([*folders, call.argument(0, "directory")])

    def _flask_root(self, call: CallParts, module: str) -> Value:
        """Return the root folder of a Flask application or blueprint, or () for any other call."""
        if call.name not in (*_FLASK_APPLICATIONS, "Blueprint") or "root_path" in call.keywords:
            return ()
        position = 1 if call.name == "Blueprint" else 0
        return self._folder_of(call.argument(position, "import_name"), module)

    def _flask_app(self, call: CallParts, root: Value) -> Value:
        default = ("static",) if call.name in _FLASK_APPLICATIONS else ANYTHING
        folder = call.argument(2, "static_folder") or default
        return any_of(FlaskApp(each) for each in paths_in(_below_root(root, folder)) if is_known(each.path))

    def _exists(self, paths: Value, test: str) -> Truth:
        """Return the result of a test such as `isfile` on these paths, once the wheel is installed."""
        patterns = {pattern_of(each.path) for each in paths if isinstance(each, WheelPath)}
        absent = frozenset(pattern for pattern in patterns if not self._shipped.has(pattern))
        is_settled = all(isinstance(each, WheelPath) for each in paths)
        if is_settled and absent == patterns:
            return Truth(False, absent)
        if is_settled and not absent and not any("*" in pattern for pattern in patterns):
            kind = self._shipped.folders if test.endswith("dir") else self._shipped.files
            answers = {pattern in kind or not test.endswith(("dir", "file")) for pattern in patterns}
            return Truth(answers.pop() if len(answers) == 1 else None)
        return Truth(None, absent)

    def _method(self, call: CallParts) -> Value:
        """The methods of containers and of text; empty for any other."""
        tables = [each for each in call.receiver if isinstance(each, Items) and each.keys]
        if tables and call.name in ("items", "keys", "values", "get"):
            return either(_table_method(table, call) for table in tables)
        if call.name in ("startswith", "endswith"):
            starts = known_texts(call.argument(0)) or known_texts(strings.items_of(call.argument(0)))
            texts = known_texts(call.receiver)
            answers = {getattr(text, call.name)(tuple(starts)) for text in texts}
            is_settled = starts and len(texts) == len(call.receiver) and len(answers) == 1
            return (Truth(answers.pop() if is_settled else None),)
        is_join_of_text = call.name == "join" and not any(paths_in(call.receiver))
        if is_join_of_text or call.name == "split" or not (only_builds_a_path(call) or call.name in TESTS | _SEARCHES):
            return strings.text_method(call)
        return ()

    def _path_function(self, name: str, operands: list[Value]) -> Value:
        """The functions of os.path and the methods of pathlib; empty for any other."""
        first, last = operands[0], operands[-1]
        if name in _UNCHANGED:
            return last if name in ("cast", "enter_context") else first
        if name in _JOINS:
            return strings.join(operands)
        if name in TESTS:
            return (self._exists(first, name),)
        if name in _SEARCHES:
            found = strings.join([first, ANYTHING] if name == "iterdir" else operands[:2])
            any_match = strings.change(found, lambda path: path.replace("*", UNKNOWN))
            return (Items((any_match,), is_indexable=False),)
        match name:
            case "dirname":
                return strings.parent(first)
            case "basename":
                return strings.basename(first)
            case "split":
                return (Items((strings.parent(first), strings.basename(first))),)
            case "splitext":
                return (Items((strings.stem(first), ANYTHING)),)
            case "with_name":
                return strings.join([strings.parent(first), last])
            case "with_suffix":
                return strings.concatenate([strings.stem(first), last])
        return ()

    def _other(self, call: CallParts, module: str) -> Value:
        first = call.argument(0)
        if call.dotted == "platform.system":
            return any_of(system.platform_system for system in self._systems)
        if call.name == "getattr" and first == (DottedName("sys"),):
            name = "".join(known_texts(call.argument(1)))
            if name == "_MEIPASS" and any(paths_in(call.argument(2))):  # Only PyInstaller sets it.
                return call.argument(2)
            return self.constant(f"sys.{name}")
        if call.name == "import_module":
            return any_of(DottedName(name) for name in known_texts(first) if not name.startswith("."))
        if call.name == "find_spec":
            return any_of(DottedName(f"{name}.__spec__") for name in known_texts(first))
        if call.name in ("getfile", "getsourcefile"):
            owners = tuple(each.module for each in first if isinstance(each, Instance)) or first
            is_own_frame = first == (DottedName("inspect.currentframe"),)
            return strings.join([self._folder_of((module,) if is_own_frame else owners, module), ("__init__.py",)])
        if call.name == "currentframe":
            return (DottedName(call.dotted),)
        if call.name in ("getenv", "get", "next", "pop"):
            found = strings.items_of(first) if call.name == "next" else ANYTHING
            return either([found, call.argument(1, "default")])
        if call.name == "enumerate":
            pair: Value = (Items((ANYTHING, strings.items_of(first))),)
            return (Items((pair,), is_indexable=False),)
        if folders := self.template_folders(call, module):
            return any_of(map(TemplateFinder, paths_in(folders)))
        if root := self._flask_root(call, module):
            return self._flask_app(call, root)
        if call.name.endswith("Environment"):
            return any_of(each for each in call.keywords.get("loader", ()) if isinstance(each, TemplateFinder))
        return strings.unknown_result(*call.arguments)


def _below_root(root: Value, folder: Value) -> Value:
    """Return a folder that is given either as a whole path, or as a string relative to the root."""
    return either((each,) if isinstance(each, WheelPath) else strings.join([root, (each,)]) for each in folder)


def look_up(table: Items, key: Value) -> Value:
    """Return a dictionary's value for a key. If the key is unknown or absent, return any of its values."""
    if len(known_texts(key)) == len(key):
        found = [value for own_key, value in zip(table.keys, table.values, strict=False) if own_key[0] in key]
        if found:
            return either(found)
    return either(table.values)


def _table_method(table: Items, call: CallParts) -> Value:
    if call.name == "get":
        key, default = call.argument(0), call.argument(1)
        if _lacks_key(table, key):
            return either([default])
        return either([look_up(table, key), default])
    if call.name == "items":
        pairs = [Items(pair) for pair in zip(table.keys, table.values, strict=False)]
        return (Items(tuple((pair,) for pair in pairs)),)
    return (Items(table.keys if call.name == "keys" else table.values),)


def _lacks_key(table: Items, key: Value) -> bool:
    """Return whether a dictionary certainly lacks a key. That takes knowing the key and all of the dictionary's."""
    own_keys = tuple(chain.from_iterable(table.keys))
    is_all_known = all(isinstance(each, str) and is_known(each) for each in key + own_keys)
    return is_all_known and set(key).isdisjoint(own_keys)
