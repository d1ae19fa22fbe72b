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
    CallParts,
    FlaskApp,
    Items,
    TemplateFinder,
    Value,
    WheelPath,
    either,
    known_texts,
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
    TESTS = auto()
    WRITES = auto()
    CHANGES_MODE = auto()
    MENTIONS = auto()  # The path goes into a message or a search path, so it need not exist.
    UNREACHED = auto()  # The code does not run with this wheel: it is a fallback, or another system's branch.
    READS_FROM_WORKING_FOLDER = auto()


_RUNNERS = re.compile(r"(subprocess\.\w+|os\.(exec|spawn|posix_spawn|system|popen)\w*|asyncio\.create_subprocess_\w+)")
_LISTERS = frozenset("listdir scandir iterdir walk glob iglob rglob".split())
_MENTIONERS = frozenset(
    "debug info warn warning error exception critical log echo format startswith endswith relpath relative_to "
    "is_relative_to commonpath commonprefix samefile addsitedir add_dll_directory replace rstrip compile "
    "filterwarnings stat lstat".split()
)
# Functions and classes of Python and of common libraries that write the path that they are given.
_WRITERS = frozenset(
    "mkdir makedirs mkpath write write_text write_bytes touch unlink remove rmtree rmdir rename symlink symlink_to "
    "mkdtemp mkstemp TemporaryDirectory NamedTemporaryFile urlretrieve extract extractall unpack_archive FileHandler "
    "RotatingFileHandler TimedRotatingFileHandler FileLock load_dotenv dump save savez savez_compressed savetxt "
    "savefig imwrite imsave tofile to_csv to_json to_parquet to_pickle to_excel".split()
)
_OUTPUT_KEYWORDS = frozenset("dst dest destination out output outdir output_dir extract_dir cache cache_dir".split())
# Words in the name of a function that reads the path that it is given.
_READING = frozenset(
    "open read load loads loadtxt loadmat genfromtxt imread parse from fromfile cdll dll windll pydll dlopen copy "
    "copyfile copytree icon pixmap truetype font catalog bindtextdomain translation theme static response "
    "component".split()
)
_OPENERS = ("open", "ZipFile", "GzipFile", "TarFile", "BZ2File", "File", "Dataset")
_OUTPUT_FLAGS = (("-o",), ("--out",), ("--output",))
_SCRIPTS = (".py", ".sh")
_ASKS_FOR_TEMPLATE = ("get_template", "TemplateResponse")


def actions_of(call: CallParts, known: Library, module: str) -> Iterator[tuple[Action, Value]]:
    """Each thing that a call does, with the value that it does it to."""
    if library.is_resource_function(call):
        if call.name in library.RESOURCE_READERS:
            is_listing = call.name in ("contents", "resource_listdir")
            yield Action.LISTS if is_listing else Action.READS, known.resource(call, module)
        elif call.name in library.RESOURCE_TESTS:
            yield Action.TESTS, known.resource(call, module)
    elif folders := known.template_folders(call, module):
        yield Action.LISTS, folders
    elif folders := known.flask_folders(call, module):
        yield Action.NAMES, folders
    elif folders := known.starlette_folders(call, module):
        yield Action.LISTS, folders
    elif call.name == "StaticFiles" and "check_dir" in call.keywords:
        yield Action.NAMES, call.argument(0, "directory")
    elif call.name == "send_from_directory":
        file_name = call.argument(1, "path", "filename") or ANYTHING
        yield Action.READS, strings.join([call.argument(0, "directory"), file_name])
    elif call.name == "send_static_file":
        folders = tuple(each.static_folder for each in call.receiver if isinstance(each, FlaskApp))
        yield Action.READS, strings.join([folders or ANYTHING, call.argument(0, "filename") or ANYTHING])
    elif call.name in _ASKS_FOR_TEMPLATE or (call.name in ("render", "load") and _template_folders(call)):
        yield from _template(call)
    elif call.dotted == "lark.Lark.open" and "rel_to" in call.keywords:
        yield Action.READS, strings.join([strings.parent(call.keywords["rel_to"]), call.argument(0)])
    elif call.dotted == "sqlite3.connect":
        # SQLite creates an absent database, but not its folder.
        database = tuple(paths_in(call.argument(0, "database")))
        yield Action.LISTS, strings.parent(database)
    elif not library.only_builds_a_path(call):
        yield from _by_name(call)


def _template_folders(call: CallParts) -> Value:
    return tuple(each.folder for each in call.receiver if isinstance(each, TemplateFinder))


def _template(call: CallParts) -> Iterator[tuple[Action, Value]]:
    folders = _template_folders(call)
    # With several folders, the template may be in any of them.
    if len(folders) == 1:
        names = tuple(each for each in call.argument(0, "name") if isinstance(each, str))
        yield Action.READS, strings.join([folders, names])


def _by_name(call: CallParts) -> Iterator[tuple[Action, Value]]:
    is_path_method = any(isinstance(each, WheelPath) for each in call.receiver)
    operands = [call.receiver, *call.arguments] if is_path_method else list(call.arguments)
    action = _action_of(call, is_path_method)
    if call.name in ("glob", "iglob", "rglob") and is_path_method:
        # A plain name given to rglob may be found at any depth.
        if call.name == "rglob" and not any("*" in text for text in known_texts(call.argument(0))):
            operands.insert(1, ("*",))
            operands = [strings.join(operands[:3])]
        else:
            operands = [strings.join(operands[:2])]
    elif action is Action.RUNS:
        yield from _command(call)
        return
    elif call.name == "load_library" and len(operands) == 2:  # NumPy's: a name without its suffix, and a folder
        operands = [strings.concatenate([strings.join(operands[::-1]), ("*",)])]
    elif call.name == "add_html_theme" and len(operands) == 2:
        operands = [strings.join([operands[1], ("theme.*",)])]
    for position, operand in enumerate(operands):
        is_destination = position > 0 and call.name.startswith(("copy", "move"))
        yield Action.WRITES if is_destination else action, operand
    for keyword, operand in call.keywords.items():
        if any(paths_in(operand)):
            yield _action_of_keyword(keyword, action), operand
    if action is Action.READS and call.name in ("open", "read_text", "read_bytes"):
        subject = call.argument(0, "file") if call.dotted else call.receiver
        relative = (text.removeprefix("./") for text in known_texts(subject) if "/" in text)
        yield Action.READS_FROM_WORKING_FOLDER, tuple(map(WheelPath, relative))


def _action_of_keyword(keyword: str, action_of_call: Action) -> Action:
    if keyword in _OUTPUT_KEYWORDS:
        return Action.WRITES
    return Action.NAMES if keyword == "cwd" else action_of_call


def _command(call: CallParts) -> Iterator[tuple[Action, Value]]:
    """Yield what running a command does. Its first word is the program, and its arguments may be read or written."""
    position = 1 if call.name.startswith("spawn") else 0  # `os.spawnv` and the like take a mode first.
    command = call.argument(position, "args")
    programs = [each.values[0] if isinstance(each, Items) and each.values else (each,) for each in command]
    yield Action.RUNS, either(programs)
    for argument in [*call.arguments, *call.keywords.values()]:
        yield Action.NAMES, argument
    for alternative in command:
        if not isinstance(alternative, Items):
            continue
        for previous, word in pairwise(alternative.values):
            if previous in _OUTPUT_FLAGS:
                yield Action.WRITES, word
            elif all(isinstance(each, WheelPath) and each.path.endswith(_SCRIPTS) for each in word):
                yield Action.READS, word


def _action_of(call: CallParts, is_path_method: bool) -> Action:
    if call.dotted == "shelve.open":
        return Action.WRITES
    if call.name in _OPENERS:
        # The mode is the first argument of `path.open(mode)`, and the second of `open(path, mode)`.
        is_method = is_path_method or any(isinstance(each, str) and "/" in each for each in call.receiver)
        modes = call.argument(0 if is_method else 1, "mode")
        return Action.READS if all(text_of(mode).startswith("r") for mode in modes) else Action.WRITES
    # ConfigParser.read skips an absent file, and so does gettext when it is told to.
    if (call.name == "read" and not call.dotted and not is_path_method) or "fallback" in call.keywords:
        return Action.TESTS
    if call.dotted.startswith("sys.path."):
        return Action.MENTIONS
    if _RUNNERS.fullmatch(call.dotted):
        return Action.RUNS
    return _action_by_name(call.name)


@lru_cache(maxsize=1024)
def _action_by_name(name: str) -> Action:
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
    return Action.NAMES if _READING.isdisjoint(words) else Action.READS
