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
    is_known_text,
    known_texts,
    of_kind,
    paths_in,
    unanimous,
)

# These functions of pkgutil, pkg_resources and importlib.resources take a package and the name of a file in it.
RESOURCE_READERS = frozenset(
    "get_data resource_string resource_stream resource_listdir read_text read_binary open_text open_binary "
    "contents".split()
)
RESOURCE_TESTS = frozenset("resource_exists resource_isdir is_resource".split())
_RESOURCE_FINDERS = frozenset("files path resource_filename".split())
_RESOURCE_LIBRARIES = ("pkgutil", "resources")
TESTS = frozenset("exists lexists isfile isdir is_file is_dir access".split())

# These functions return their argument, or something that stands for the same path or the same items.
_UNCHANGED = frozenset(
    "abspath realpath normpath normcase expanduser expandvars fspath fsdecode fsencode str resolve absolute as_posix "
    "as_file enter_context __enter__ cast encode decode list tuple set frozenset sorted reversed iter copy".split()
)
_JOINS = frozenset("join joinpath Path PurePath PosixPath PurePosixPath WindowsPath".split())
_SEARCHES = frozenset("glob iglob rglob iterdir".split())
_SPLITS = frozenset("dirname basename split splitext with_name with_suffix".split())
_TEMPLATE_FINDERS = ("FileSystemLoader", "Jinja2Templates", "TemplateLookup", "SphinxRenderer")
_FLASK_APPLICATIONS = ("Flask", "Quart")
_CONSTANTS = {"sep": "/", "pardir": "..", "curdir": ".", "extsep": "."}


def is_resource_function(call: CallParts) -> bool:
    """Return whether a call is of a function of pkgutil, pkg_resources or importlib.resources that names a file."""
    is_known_name = call.name in RESOURCE_READERS or call.name in RESOURCE_TESTS or call.name in _RESOURCE_FINDERS
    return is_known_name and call.dotted.rpartition(".")[0].endswith(_RESOURCE_LIBRARIES)


def only_builds_a_path(call: CallParts) -> bool:
    """Return whether a call only makes a path from another path, and does nothing with the file."""
    if call.name == "copy":  # `paths.copy()` copies a list, but `shutil.copy(a, b)` copies a file.
        return not (call.arguments or call.keywords)
    return call.name in _UNCHANGED or call.name in _JOINS or call.name in _SPLITS


class Library:
    """Evaluates calls of functions from outside the wheel. `folder_of` is `Package.folder_of`."""

    def __init__(self, shipped: Shipped, platforms: frozenset[str], folder_of: Callable[[Value, str], Value]) -> None:
        self._shipped = shipped
        self._systems = systems_of(platforms)
        self._folder_of = folder_of

    def constant(self, dotted: str) -> Value:
        """Return the value of a name from outside the wheel, such as `os.sep`."""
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
        """Return the result of a call of something outside the wheel. `module` is the caller."""
        if is_resource_function(call):
            if call.name in RESOURCE_TESTS:
                return (self._exists(self.resource(call, module), call.name),)
            return self.resource(call, module) if call.name in _RESOURCE_FINDERS else ANYTHING
        is_method = bool(call.receiver) and not call.dotted
        if is_method:
            result = _method_result(call)
            if result:
                return result
        operands = [call.receiver, *call.arguments] if is_method else call.arguments
        return self._path_function_result(call.name, operands or [ANYTHING]) or self._other_result(call, module)

    def resource(self, call: CallParts, module: str) -> Value:
        """Return the file or folder that a resource function names, as `pkgutil.get_data("demo", "a.txt")` does."""
        # Since Python 3.12, `files()` means the caller's own package.
        anchor = call.argument(0, "package", "anchor", "package_or_requirement") or (module,)
        names = call.arguments[1:] or [call.argument(1, "resource", "resource_name")]
        if call.name.endswith("_text"):
            names = names[:1]  # The next argument may be the encoding.
        parts = [self._folder_of(anchor, module)]
        for name in names:
            if name:
                parts.append(strings.edit_each(name, lambda text: text.lstrip("/")))
        return strings.join(parts)

    def template_folders(self, call: CallParts, module: str) -> Value:
        """Return the folders in which a loader of templates is told to look, or () for any other call."""
        if call.name == "PackageLoader":
            package = self._folder_of(call.argument(0, "package_name"), module)
            return strings.join([package, call.argument(1, "package_path") or ("templates",)])
        if call.name in _TEMPLATE_FINDERS or call.dotted == "tornado.template.Loader":
            return tuple(paths_in(call.argument(0, "searchpath", "directory", "directories", "template_path")))
        return ()

    def flask_folders(self, call: CallParts, module: str) -> Value:
        """Return the template and static folders that are passed to Flask or Blueprint, or () for any other call."""
        root = self._flask_root(call, module)
        if not root:
            return ()
        folders = []
        for keyword in ("template_folder", "static_folder"):
            if keyword in call.keywords:
                folders.append(_below_root(root, call.keywords[keyword]))
        return either(folders)

    def starlette_folders(self, call: CallParts, module: str) -> Value:
        """Return the folders of `StaticFiles(packages=["demo", ("demo", "web")])`, or () for any other call."""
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
        """Return the application or blueprint that a call makes. Only an application has a static folder by default."""
        default = ("static",) if call.name in _FLASK_APPLICATIONS else ANYTHING
        static_folder = _below_root(root, call.argument(2, "static_folder") or default)
        return any_of(FlaskApp(folder) for folder in paths_in(static_folder) if is_known(folder.path))

    def _exists(self, paths: Value, test: str) -> Truth:
        """Return the result of a test such as `isfile` on these paths, once the wheel is installed."""
        wheel_paths = of_kind(paths, WheelPath)
        patterns = {pattern_of(path.path) for path in wheel_paths}
        absent = frozenset(pattern for pattern in patterns if not self._shipped.has(pattern))
        may_be_outside_the_wheel = len(wheel_paths) < len(paths)
        if may_be_outside_the_wheel:
            return Truth(None, absent)
        if absent == patterns:
            return Truth(False, absent)
        if absent or any("*" in pattern for pattern in patterns):
            return Truth(None, absent)
        # Every path is shipped, so `exists` is true. `isdir` and `isfile` also depend on whether the path is a folder.
        if not test.endswith(("dir", "file")):
            return Truth(True)
        passing = self._shipped.folders if test.endswith("dir") else self._shipped.files
        return Truth(unanimous({pattern in passing for pattern in patterns}))

    def _path_function_result(self, name: str, operands: list[Value]) -> Value:
        """Return the result of a function of os.path or a method of pathlib, or () for any other name."""
        first, last = operands[0], operands[-1]
        if name in _UNCHANGED:
            return last if name in ("cast", "enter_context") else first
        if name in _JOINS:
            return strings.join(operands)
        if name in TESTS:
            return (self._exists(first, name),)
        if name in _SEARCHES:
            pattern = strings.join([first, ANYTHING] if name == "iterdir" else operands[:2])
            any_match = strings.edit_each(pattern, lambda path: path.replace("*", UNKNOWN))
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

    def _other_result(self, call: CallParts, module: str) -> Value:
        """Return the result of a call that is about modules, the platform, iteration or a web framework."""
        first = call.argument(0)
        if call.dotted == "platform.system":
            return any_of(system.platform_system for system in self._systems)
        if call.name == "getattr" and first == (DottedName("sys"),):
            name = "".join(known_texts(call.argument(1)))
            default = call.argument(2)
            # Only PyInstaller sets `sys._MEIPASS`, so an installed wheel gets the default.
            if name == "_MEIPASS" and any(paths_in(default)):
                return default
            return self.constant(f"sys.{name}")
        if call.name == "import_module":
            return any_of(DottedName(name) for name in known_texts(first) if not name.startswith("."))
        if call.name == "find_spec":
            return any_of(DottedName(f"{name}.__spec__") for name in known_texts(first))
        if call.name in ("getfile", "getsourcefile"):
            return self._source_file(first, module)
        if call.name == "currentframe":
            return (DottedName(call.dotted),)
        if call.name in ("getenv", "get", "next", "pop"):
            item = strings.items_of(first) if call.name == "next" else ANYTHING
            return either([item, call.argument(1, "default")])
        if call.name == "enumerate":
            pair: Value = (Items((ANYTHING, strings.items_of(first))),)
            return (Items((pair,), is_indexable=False),)
        if folders := self.template_folders(call, module):
            return any_of(TemplateFinder(folder) for folder in paths_in(folders))
        if root := self._flask_root(call, module):
            return self._flask_app(call, root)
        if call.name.endswith("Environment"):
            # A Jinja environment finds the templates that its loader finds.
            return any_of(of_kind(call.keywords.get("loader", ()), TemplateFinder))
        return strings.unknown_result(*call.arguments)

    def _source_file(self, inspected: Value, module: str) -> Value:
        """Return an approximate result of `inspect.getfile(inspected)`.

        The folder is right, but the file name is always __init__.py. That is enough for code that takes the folder.
        """
        if inspected == (DottedName("inspect.currentframe"),):
            modules: Value = (module,)
        elif instances := of_kind(inspected, Instance):
            modules = tuple(instance.module for instance in instances)
        else:
            modules = inspected
        return strings.join([self._folder_of(modules, module), ("__init__.py",)])


def _below_root(root: Value, folder: Value) -> Value:
    """Return a folder that is given either as a whole path, or as a string relative to the root."""
    folders: list[Value] = []
    for alternative in folder:
        if isinstance(alternative, WheelPath):
            folders.append((alternative,))
        else:
            folders.append(strings.join([root, (alternative,)]))
    return either(folders)


def _method_result(call: CallParts) -> Value:
    """Return the result of a method of a dictionary or a string, or () if the method is one for paths."""
    if call.name in ("items", "keys", "values", "get"):
        tables = [items for items in of_kind(call.receiver, Items) if items.keys]
        if tables:
            return either(_table_method(table, call) for table in tables)
    if call.name in ("startswith", "endswith"):
        return (Truth(_starts_or_ends_with(call)),)
    # Strings and paths both have methods called `split` and `join`.
    is_join_of_text = call.name == "join" and not any(paths_in(call.receiver))
    if is_join_of_text or call.name == "split":
        return strings.text_method(call)
    is_for_paths = only_builds_a_path(call) or call.name in TESTS or call.name in _SEARCHES
    return () if is_for_paths else strings.text_method(call)


def _starts_or_ends_with(call: CallParts) -> bool | None:
    """Return the result of `startswith` or `endswith` if it is the same for every alternative, or else None."""
    argument = call.argument(0)
    affixes = tuple(known_texts(argument) or known_texts(strings.items_of(argument)))
    if not affixes or not is_known_text(call.receiver):
        return None
    return unanimous({getattr(text, call.name)(affixes) for text in known_texts(call.receiver)})


def look_up(table: Items, key: Value) -> Value:
    """Return a dictionary's value for a key. If the key is unknown or absent, return any of its values."""
    if is_known_text(key):
        matches = [value for own_key, value in zip(table.keys, table.values, strict=False) if own_key[0] in key]
        if matches:
            return either(matches)
    return either(table.values)


def _table_method(table: Items, call: CallParts) -> Value:
    """Return the result of a dictionary's `get`, `items`, `keys` or `values`."""
    if call.name == "get":
        key, default = call.argument(0), call.argument(1)
        if _lacks_key(table, key):
            return either([default])
        return either([look_up(table, key), default])
    if call.name == "items":
        pairs: list[Value] = [(Items(pair),) for pair in zip(table.keys, table.values, strict=False)]
        return (Items(tuple(pairs)),)
    return (Items(table.keys if call.name == "keys" else table.values),)


def _lacks_key(table: Items, key: Value) -> bool:
    """Return whether a dictionary certainly lacks a key. The key and all the dictionary's keys must be known."""
    own_keys = tuple(chain.from_iterable(table.keys))
    return is_known_text(key + own_keys) and set(key).isdisjoint(own_keys)
