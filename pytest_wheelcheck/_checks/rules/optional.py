"""Rules on matters of taste. They run only when they are selected."""

from __future__ import annotations

import keyword
import posixpath
from collections.abc import Iterator

from ..._wheel.licences import is_licence_name
from ..rule import Evidence, Problem, about, rule

_MOST_FILES = 2000
_SAME_TYPE = (
    (".cc", ".cpp", ".cxx"),
    (".htm", ".html"),
    (".jpg", ".jpeg"),
    (".jsonl", ".ndjson"),
    (".tif", ".tiff"),
    (".txt", ".text"),
    (".yml", ".yaml"),
)


@rule(
    "duplicate-content",
    "warning",
    summary="Several files have the same contents. Tiny files, licences and __init__.py do not count.",
    cause="A link was copied as a file, or one folder was included under two names.",
    fix="ship one copy",
    group="optional",
)
def duplicate_content(evidence: Evidence) -> Iterator[Problem]:
    wheel = evidence.wheel
    by_digest: dict[bytes, list[str]] = {}
    for name, scanned in wheel.scanned.items():
        is_tiny = len(scanned.head.strip()) <= 1
        if not is_tiny and not name.endswith(("/__init__.py", "/py.typed", "/top_level.txt")):
            by_digest.setdefault(scanned.digest, []).append(name)
    for names in by_digest.values():
        if len(names) > 1 and not all(map(is_licence_name, names)):
            yield from about(names, "the same contents")


@rule(
    "module-unimportable",
    "warning",
    summary="A .py file's path is not a valid module name.",
    cause="A hyphen, a dot, a leading digit or a keyword in its name or in a folder above it.",
    fix="rename it, or accept it if it is a script or a template",
    group="optional",
)
def module_unimportable(evidence: Evidence) -> Iterator[Problem]:
    names = []
    for path, name in evidence.wheel.layout.site.items():
        if path.endswith(".py") and not _is_importable(path):
            names.append(name)
    yield from about(names, "cannot be imported")


def _is_importable(path: str) -> bool:
    parts = path.removesuffix(".py").split("/")
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in parts)


@rule(
    "unportable-name",
    "warning",
    summary="A path has a space or a character outside ASCII.",
    cause="Such names trip up shell scripts, and systems whose locale is not UTF-8.",
    fix="rename it",
    group="optional",
)
def unportable_name(evidence: Evidence) -> Iterator[Problem]:
    names = evidence.wheel.archive.files
    with_space = [name for name in names if " " in name]
    yield from about(with_space, "a space in the path")
    not_ascii = [name for name in names if not name.isascii()]
    yield from about(not_ascii, "a character outside ASCII in the path")


@rule(
    "mixed-extensions",
    "warning",
    summary="One file type has several suffixes, such as .yml and .yaml.",
    cause="An include pattern or a loader that knows one spelling misses the other.",
    fix="use one suffix for each type",
    group="optional",
)
def mixed_extensions(evidence: Evidence) -> Iterator[Problem]:
    by_suffix: dict[str, list[str]] = {}
    for name in evidence.wheel.archive.files:
        by_suffix.setdefault(posixpath.splitext(name)[1], []).append(name)
    for spellings in _SAME_TYPE:
        used = sorted(suffix for suffix in by_suffix if suffix.lower() in spellings)
        if len(used) > 1:
            names = []
            for suffix in used:
                names += by_suffix[suffix]
            yield from about(names, f"mixes {' and '.join(used)}")


@rule(
    "startup-hook",
    "warning",
    summary="The wheel has a file that Python runs at every start: a .pth or .start file, or sitecustomize.",
    cause="Some tools need such a file. It can slow down or take over every program in the environment.",
    fix="remove it, unless that is the project's purpose",
    group="optional",
)
def startup_hook(evidence: Evidence) -> Iterator[Problem]:
    layout = evidence.wheel.layout
    hooks = []
    for path, name in layout.site.items():
        if "/" not in path and path.endswith((".pth", ".start")):
            hooks.append(name)
    for module in ("sitecustomize", "usercustomize"):
        hooks.extend(layout.modules.get(module, ()))
    yield from about(hooks, "runs at every start of Python")


@rule(
    "too-many-files",
    "warning",
    summary=f"The wheel has more than {_MOST_FILES:,} files.",
    cause="A folder of tests, data or node_modules was swept up.",
    fix="see where they are with `wheelcheck show`",
    group="optional",
)
def too_many_files(evidence: Evidence) -> Iterator[Problem]:
    files = len(evidence.wheel.archive.files)
    if files > _MOST_FILES:
        yield Problem(f"the wheel has {files:,} files, more than {_MOST_FILES:,}")
