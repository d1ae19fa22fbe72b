"""The test file that `wheelcheck init` writes: assertions that hold today, and fail when something is lost."""

from __future__ import annotations

import posixpath
import re
import textwrap
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from .._analysis import top_level
from .._analysis.compare import changes, file_roles
from .._api.wheel import Wheel, wheel_of
from .._checks.matchers.metadata import script_files
from .._engine.wheel_under_test import WheelUnderTest
from .._errors import WheelcheckError
from .._wheel.layout import is_extension, is_mypyc_helper, module_name
from .._wheel.licences import is_licence_name
from .._wheel.metadata import extras_of
from .._wheel.wheelfile import WheelFile

_WIDTH = 88
# A larger group of data files is counted instead, which misses a loss if another file is added at the same time.
_MOST_NAMED = 200


class _Call(NamedTuple):
    """A call of a matcher. With a `platform`, it is only for the wheels of that family."""

    matcher: str
    arguments: Sequence[str] = ()
    platform: str = ""

    def holds_for(self, wheels: Sequence[Wheel]) -> bool:
        try:
            for wheel in wheels:
                if not self.platform or self.platform in wheel.platforms:
                    getattr(wheel, self.matcher)(*self.arguments)
        except (AssertionError, WheelcheckError):
            return False
        return True

    def code(self) -> str:
        parts = list(map(_literal, self.arguments))
        code = f"wheel.{self.matcher}({', '.join(parts)})"
        if len(_indented(code)) > _WIDTH:
            code = "\n".join([f"wheel.{self.matcher}(", *(f"    {part}," for part in parts), ")"])
        return f"if {_literal(self.platform)} in wheel.platforms:\n{_indented(code)}" if self.platform else code


class _AtLeast(NamedTuple):
    """An assertion on the number of files that match. Unlike a matcher's `count`, it allows more to be added."""

    glob: str
    number: int

    def holds_for(self, wheels: Sequence[Wheel]) -> bool:
        return all(len(wheel.glob(self.glob)) >= self.number for wheel in wheels)

    def code(self) -> str:
        return f"assert len(wheel.glob({_literal(self.glob)})) >= {self.number}"


_Suggest = Callable[[Sequence[WheelUnderTest]], Iterator[_Call | _AtLeast]]


def first_tests(
    subjects: Sequence[WheelUnderTest], accepted: Sequence[str], secrets: Collection[str], fixture: str
) -> str:
    """Return the file's text. `accepted` names rules with accepted findings, and `fixture` is "wheel" or "wheels"."""
    projects: dict[str, list[WheelUnderTest]] = {}
    for subject in subjects:
        projects.setdefault(subject.wheel.name, []).append(subject)
    suggestions: dict[str, _Suggest] = {
        "layout": _layout,
        "data": partial(_data, secrets=secrets),
        "libraries": _libraries,
        "metadata": _metadata,
    }
    blocks = ['"""Checks on the wheel that users get, run by pytest-wheelcheck."""']
    for name, suggest in suggestions.items():
        bodies = [_body(suggest, members, is_one_of_several=len(projects) > 1) for members in projects.values()]
        if any(bodies):
            blocks.append(_function(name, "\n".join(filter(None, bodies)), fixture))
    comments = [f"# The settings accept what {rule} finds today." for rule in accepted]
    blocks.append(_function("rules", "\n".join([*comments, _Call("assert_valid").code()]), fixture))
    return "\n\n\n".join(blocks) + "\n"


def _function(name: str, body: str, fixture: str) -> str:
    if fixture == "wheels":
        body = f"for wheel in wheels:\n{_indented(body)}"
    return f"def test_{name}({fixture}):\n{_indented(body)}"


def _body(suggest: _Suggest, subjects: Sequence[WheelUnderTest], *, is_one_of_several: bool) -> str:
    """Return the code of the suggested calls that hold for all the wheels of one project."""
    wheels = [wheel_of(subject) for subject in subjects]
    code = "\n".join(call.code() for call in suggest(subjects) if call.holds_for(wheels))
    if code and is_one_of_several:
        return f"if wheel.name == {_literal(wheels[0].name)}:\n{_indented(code)}"
    return code


def _indented(code: str) -> str:
    return textwrap.indent(code, "    ")


def _literal(text: str) -> str:
    """Return a Python string literal, so that no name in a wheel can become code."""
    code = repr(text)
    return f'"{code[1:-1]}"' if '"' not in text and "'" not in text else code


def _layout(subjects: Sequence[WheelUnderTest]) -> Iterator[_Call]:
    layout = subjects[0].wheel.layout
    yield _Call("assert_top_level", sorted(name for name in layout.top_level if not is_mypyc_helper(name)))
    subpackages = [name for path, name in layout.site.items() if path.count("/") == 2 and path.endswith("/__init__.py")]
    yield _Call("assert_contains", sorted(name for name in subpackages if not file_roles.is_test(name))[:40])
    yield _Call("assert_typed")
    yield _Call("assert_extension", sorted(set(_extensions(subjects[0]).values())))


def _extensions(subject: WheelUnderTest) -> dict[str, str]:
    """Return the module of each binary that Python can import. A library for cffi or ctypes may be named like one."""
    found = {}
    for path, name in subject.wheel.layout.site.items():
        module = module_name(path) if is_extension(path) and not file_roles.is_library(path) else None
        if module and _Call("assert_extension", [module]).holds_for([wheel_of(subject)]):
            found[name] = module
    return {name: module for name, module in found.items() if not is_mypyc_helper(module)}


def _libraries(subjects: Sequence[WheelUnderTest]) -> Iterator[_Call]:
    """Suggest the libraries that the code loads itself. Names differ between platforms, so each gets its own call."""
    by_platform: dict[str, list[set[str]]] = {}
    for subject in subjects:
        for platform in sorted(subject.wheel.platforms):
            by_platform.setdefault(platform, []).append(set(_library_globs(subject)))
    for platform, globs in by_platform.items():
        yield _Call("assert_contains", sorted(set.intersection(*globs)), platform=platform)


def _library_globs(subject: WheelUnderTest) -> Iterator[str]:
    extensions = _extensions(subject)
    for path, name in subject.wheel.layout.site.items():
        is_library = _is_native(path) and name not in extensions
        stem = posixpath.basename(path).partition(".")[0]
        if not is_library or file_roles.is_grafted(path) or is_mypyc_helper(stem):
            continue
        # A version or an ABI tag in the name changes from one build to the next.
        folder, base = posixpath.split(_with_placeholder(subject.wheel, name))
        yield posixpath.join(folder, re.sub(r"\..+(?=\.(so|pyd|dll|dylib)$)|(?<=\.so)(\.\d+)+$", ".*", base))


def _is_native(path: str) -> bool:
    return is_extension(path) or file_roles.is_library(path)


def _data(subjects: Sequence[WheelUnderTest], secrets: Collection[str]) -> Iterator[_Call | _AtLeast]:
    """Suggest a call for each group of data files that all the wheels have. `_group_of` defines the groups."""
    of_each_wheel = [set(_data_files(subject.wheel, secrets)) for subject in subjects]
    in_every_wheel = set.intersection(*of_each_wheel)
    groups: dict[str, list[str]] = {}
    for path in sorted(in_every_wheel):
        groups.setdefault(_group_of(path), []).append(path)
    wheels = [wheel_of(subject) for subject in subjects]
    for glob, paths in sorted(groups.items()):
        patterns = [glob] if len(paths) > _MOST_NAMED else list(dict.fromkeys(map(_without_hash, paths)))
        usable = _Call("assert_data", patterns)
        yield usable if usable.holds_for(wheels) else _Call("assert_contains", patterns)
        # A glob that several files match would still hold after the loss of one.
        for pattern in sorted(set(patterns).difference(paths)):
            number = min(len(wheel.glob(pattern)) for wheel in wheels)
            if number > 1:
                yield _AtLeast(pattern, number)


def _without_hash(path: str) -> str:
    """Return a glob for a file that a bundler renames with each change, and otherwise the path."""
    is_plain = re.fullmatch(r"[\w./@~ -]+", path.removeprefix("{data}"))
    return changes.with_star_for_bundler_hash(path) if is_plain else path


def _group_of(path: str) -> str:
    """Return the glob of a file's group: pkg/static/**/*.css for pkg/static/css/a.css.

    A path with characters that a glob would misread is a group of its own.
    """
    depth = 3 if path.startswith("{data}/") else 2  # the .data folder has one level more, for its schemes
    parts, suffix = path.split("/"), posixpath.splitext(path)[1]
    folder = "/".join([*parts[:depth], "**"] if len(parts) > depth else parts[:-1])
    is_plain = suffix and re.fullmatch(r"[\w./-]+", folder.removeprefix("{data}").removesuffix("/**") + suffix)
    return posixpath.join(folder, f"*{suffix}") if is_plain else path


def _data_files(wheel: WheelFile, secrets: Collection[str]) -> Iterator[str]:
    """Yield the wheel's data files. Scripts are left to assert_scripts, and licences of bundled code are left out."""
    strays = top_level.stray_folders(wheel)
    for name in sorted(wheel.archive.files.keys() - secrets):
        scheme, path = wheel.layout.destination(name)
        root, slash, _ = name.partition("/")
        is_code = name.endswith((".py", ".pyi", ".typed")) or _is_native(name)
        is_unused = file_roles.is_incidental(name) or is_licence_name(name)
        if scheme in ("data", "headers") or (scheme == "site" and path != name and not is_code):
            yield _with_placeholder(wheel, name)
        elif name in wheel.layout.site and slash and root not in strays and not (is_code or is_unused):
            yield name


def _with_placeholder(wheel: WheelFile, name: str) -> str:
    """Return an archive path with {data} for the .data folder, whose name has the version."""
    _, path = wheel.layout.destination(name)
    return name if path == name else f"{{data}}/{name.partition('/')[2]}"


def _metadata(subjects: Sequence[WheelUnderTest]) -> Iterator[_Call]:
    wheel = subjects[0].wheel
    required = {requirement.name for requirement in wheel.metadata.requirements if not extras_of(requirement)}
    yield _Call("assert_requires", sorted(required))
    commands = {entry.name for entry in wheel.entry_points.scripts}
    yield _Call("assert_scripts", sorted(commands.union(script_files(wheel))))
    licences = sorted(wheel.licences, key=lambda name: (name.count("/"), name))
    yield _Call("assert_licenses", licences[:10])
