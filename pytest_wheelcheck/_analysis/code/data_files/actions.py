"""Tells from a function's name what a call of code outside the wheel does with the paths that it is given."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from ...._wheel.names import words_of
from . import library, strings
from .library import Library
from .values import (
    ANYTHING,
    Alternative,
    CallParts,
    FlaskApp,
    Items,
    TemplateFinder,
    Value,
    WheelPath,
    either,
    known_texts,
    may_be,
    of_kind,
    paths_in,
    text_of,
)


class Action(Enum):
    """What is done with a path."""

    READS = auto()
    LISTS = auto()  # The code lists a folder, or the matches of a pattern.
    RUNS = auto()
    REQUIRES = auto()  # The code tests for the path, and raises an error if it is absent.
    KEEPS = auto()  # The code stores the path in a global or an attribute.
    NAMES = auto()  # The code returns the path, or passes it to a function whose purpose is unknown.
    TESTS = auto()  # The code asks whether the path exists.
    WRITES = auto()
    CHANGES_MODE = auto()
    MENTIONS = auto()  # The path goes into a message or a search path, so it need not exist.
    UNREACHED = auto()  # The code does not run with this wheel: it is a fallback, or another system's branch.
    READS_FROM_WORKING_FOLDER = auto()  # The code opens a relative path, as in `open("demo/data.json")`.


_RUNNERS = re.compile(r"(subprocess\.\w+|os\.(exec|spawn|posix_spawn|system|popen)\w*|asyncio\.create_subprocess_\w+)")
_LISTERS = frozenset("listdir scandir iterdir walk glob iglob rglob".split())
# These functions log, compare or register the path that they are given, so the path need not exist.
_MENTIONERS = frozenset(
    "debug info warn warning error exception critical log echo format startswith endswith relpath relative_to "
    "is_relative_to commonpath commonprefix samefile addsitedir add_dll_directory replace rstrip compile "
    "filterwarnings stat lstat".split()
)
# These functions and classes, of Python and of common libraries, write the path that they are given.
_WRITERS = frozenset(
    "mkdir makedirs mkpath write write_text write_bytes touch unlink remove rmtree rmdir rename symlink symlink_to "
    "mkdtemp mkstemp TemporaryDirectory NamedTemporaryFile urlretrieve extract extractall unpack_archive FileHandler "
    "RotatingFileHandler TimedRotatingFileHandler FileLock load_dotenv dump save savez savez_compressed savetxt "
    "savefig imwrite imsave tofile to_csv to_json to_parquet to_pickle to_excel".split()
)
_OUTPUT_KEYWORDS = frozenset("dst dest destination out output outdir output_dir extract_dir cache cache_dir".split())
# A function with one of these words in its name reads the path that it is given.
_READING_WORDS = frozenset(
    "open read load loads loadtxt loadmat genfromtxt imread parse from fromfile cdll dll windll pydll dlopen copy "
    "copyfile copytree icon pixmap truetype font catalog bindtextdomain translation theme static response "
    "component".split()
)
# These functions read or write, depending on their argument `mode`.
_OPENERS = ("open", "ZipFile", "GzipFile", "TarFile", "BZ2File", "File", "Dataset")
_OUTPUT_FLAGS: tuple[Value, ...] = (("-o",), ("--out",), ("--output",))
_SCRIPT_SUFFIXES = (".py", ".sh")
_ASKS_FOR_TEMPLATE = ("get_template", "TemplateResponse")


def actions_of(call: CallParts, models: Library, module: str) -> Iterator[tuple[Action, Value]]:
    """Yield each action of a call, with the value that the action applies to. `module` is the caller."""
    if library.is_resource_function(call):
        if call.name in ("contents", "resource_listdir"):
            yield Action.LISTS, models.resource(call, module)
        elif call.name in library.RESOURCE_READERS:
            yield Action.READS, models.resource(call, module)
        elif call.name in library.RESOURCE_TESTS:
            yield Action.TESTS, models.resource(call, module)
    elif folders := models.template_folders(call, module):
        yield Action.LISTS, folders
    elif folders := models.flask_folders(call, module):
        yield Action.NAMES, folders
    elif folders := models.starlette_folders(call, module):
        yield Action.LISTS, folders
    elif call.name == "StaticFiles" and "check_dir" in call.keywords:
        yield Action.NAMES, call.argument(0, "directory")
    elif call.name == "send_from_directory":
        file_name = call.argument(1, "path", "filename") or ANYTHING
        yield Action.READS, strings.join([call.argument(0, "directory"), file_name])
    elif call.name == "send_static_file":
        folders = tuple(app.static_folder for app in of_kind(call.receiver, FlaskApp))
        yield Action.READS, strings.join([folders or ANYTHING, call.argument(0, "filename") or ANYTHING])
    elif _asks_for_template(call):
        yield from _template_actions(call)
    elif call.dotted == "lark.Lark.open" and "rel_to" in call.keywords:
        yield Action.READS, strings.join([strings.parent(call.keywords["rel_to"]), call.argument(0)])
    elif call.dotted == "sqlite3.connect":
        # SQLite creates an absent database, but not its folder.
        database = tuple(paths_in(call.argument(0, "database")))
        yield Action.LISTS, strings.parent(database)
    elif not library.only_builds_a_path(call):
        yield from _general_actions(call)


def _asks_for_template(call: CallParts) -> bool:
    if call.name in _ASKS_FOR_TEMPLATE:
        return True
    return call.name in ("render", "load") and may_be(call.receiver, TemplateFinder)


def _template_actions(call: CallParts) -> Iterator[tuple[Action, Value]]:
    finders = of_kind(call.receiver, TemplateFinder)
    # With several folders, the template may be in any of them, so no one path is needed.
    if len(finders) == 1:
        folder: Value = (finders[0].folder,)
        names: Value = tuple(of_kind(call.argument(0, "name"), str))
        yield Action.READS, strings.join([folder, names])


def _general_actions(call: CallParts) -> Iterator[tuple[Action, Value]]:
    """Yield the actions of a call that has no model of its own. The callee's name tells what it does with a path."""
    is_path_method = may_be(call.receiver, WheelPath)
    action = _action_of(call, is_path_method)
    if action is Action.RUNS:
        yield from _command_actions(call)
        return
    for position, operand in enumerate(_operands(call, is_path_method)):
        is_destination = position > 0 and call.name.startswith(("copy", "move"))
        yield (Action.WRITES if is_destination else action), operand
    for keyword, operand in call.keywords.items():
        if any(paths_in(operand)):
            yield _action_of_keyword(keyword, action), operand
    if action is Action.READS and call.name in ("open", "read_text", "read_bytes"):
        yield Action.READS_FROM_WORKING_FOLDER, _relative_paths(call)


def _operands(call: CallParts, is_path_method: bool) -> list[Value]:
    """Return the values that a call acts on, apart from its keyword arguments.

    Where the callee makes one path from several arguments, as `folder.glob("*.txt")` does, return that path.
    """
    operands = [call.receiver, *call.arguments] if is_path_method else list(call.arguments)
    if is_path_method and call.name in ("glob", "iglob", "rglob"):
        has_wildcard = any("*" in text for text in known_texts(call.argument(0)))
        # A plain name given to rglob may be found at any depth.
        any_depth: list[Value] = [("*",)] if call.name == "rglob" and not has_wildcard else []
        return [strings.join([call.receiver, *any_depth, *call.arguments[:1]])]
    if call.name == "load_library" and len(operands) == 2:
        # NumPy's `load_library` takes the name of a library without its suffix.
        name, folder = operands
        return [strings.concatenate([strings.join([folder, name]), ("*",)])]
    if call.name == "add_html_theme" and len(operands) == 2:
        # A Sphinx theme has theme.conf or theme.toml in its folder.
        _, folder = operands
        return [strings.join([folder, ("theme.*",)])]
    return operands


def _relative_paths(call: CallParts) -> Value:
    """Return the literal paths with a folder that a call opens, as in `open("demo/data.json")`."""
    opened = call.argument(0, "file") if call.dotted else call.receiver
    return tuple(WheelPath(text.removeprefix("./")) for text in known_texts(opened) if "/" in text)


def _action_of_keyword(keyword: str, action_of_call: Action) -> Action:
    if keyword in _OUTPUT_KEYWORDS:
        return Action.WRITES
    return Action.NAMES if keyword == "cwd" else action_of_call


def _command_actions(call: CallParts) -> Iterator[tuple[Action, Value]]:
    """Yield what running a command does. Its first word is the program, and its arguments may be read or written."""
    position = 1 if call.name.startswith("spawn") else 0  # `os.spawnv` and the like take a mode first.
    command = call.argument(position, "args")
    yield Action.RUNS, either(_first_word(alternative) for alternative in command)
    for argument in call.all_arguments:
        yield Action.NAMES, argument
    for alternative in command:
        if not isinstance(alternative, Items):
            continue
        for previous, word in pairwise(alternative.values):
            if previous in _OUTPUT_FLAGS:
                yield Action.WRITES, word
            elif all(_is_script(path) for path in word):
                yield Action.READS, word


def _first_word(command: Alternative) -> Value:
    """Return the program of a command, which is either a list of words or just the program."""
    if isinstance(command, Items) and command.values:
        return command.values[0]
    return (command,)


def _is_script(path: Alternative) -> bool:
    return isinstance(path, WheelPath) and path.path.endswith(_SCRIPT_SUFFIXES)


def _action_of(call: CallParts, is_path_method: bool) -> Action:
    """Return what a call does with its positional arguments, and with its receiver if that is a path."""
    if call.dotted == "shelve.open":
        return Action.WRITES
    if call.name in _OPENERS:
        return _action_of_opener(call, is_path_method)
    # ConfigParser.read skips an absent file, and so does gettext when it is given `fallback`.
    may_be_config_parser = call.name == "read" and not call.dotted and not is_path_method
    if may_be_config_parser or "fallback" in call.keywords:
        return Action.TESTS
    if call.dotted.startswith("sys.path."):
        return Action.MENTIONS
    if _RUNNERS.fullmatch(call.dotted):
        return Action.RUNS
    return _action_by_name(call.name)


def _action_of_opener(call: CallParts, is_path_method: bool) -> Action:
    # The mode is the first argument of `path.open(mode)`, and the second of `open(path, mode)`.
    is_method = is_path_method or any("/" in text_of(receiver) for receiver in call.receiver)
    modes = call.argument(0 if is_method else 1, "mode")
    only_reads = all(text_of(mode).startswith("r") for mode in modes)
    return Action.READS if only_reads else Action.WRITES


@lru_cache(maxsize=1024)
def _action_by_name(name: str) -> Action:
    """Guess from a function's name what it does with a path: `load_config` reads it, and `makedirs` writes it."""
    words = words_of(name)
    if name in library.TESTS or "exists" in words:
        return Action.TESTS
    if name.endswith("chmod"):
        return Action.CHANGES_MODE
    if name == "send_file":
        return Action.READS
    if name in _LISTERS:
        return Action.LISTS
    if name in _MENTIONERS or name.endswith(("Error", "Exception", "Warning")):
        return Action.MENTIONS
    if name in _WRITERS:
        return Action.WRITES
    return Action.NAMES if _READING_WORDS.isdisjoint(words) else Action.READS
