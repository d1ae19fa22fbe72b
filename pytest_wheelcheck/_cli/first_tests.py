"""Generating the test file for `wheelcheck init`. Its assertions pass at first, and fail if a wheel loses something."""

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
# Up to this many similar data files are asserted by name. For more, the test only asserts their number, so it does not
# notice if one file is lost while another is added.
_MOST_NAMED = 200
_MOST_SUBPACKAGES = 40
_MOST_LICENCES = 10

# This matches the ABI tag in helper.cpython-312-darwin.so, and the version in libz.1.dylib or libz.so.1.3.
_VERSION_OR_ABI_TAG = r"\..+(?=\.(so|pyd|dll|dylib)$)|(?<=\.so)(\.\d+)+$"


class _Call(NamedTuple):
    """A call of a matcher. With a `platform`, it is only for the wheels of that family."""

    matcher: str
    arguments: Sequence[str] = ()
    platform: str = ""

    def holds_for(self, wheels: Sequence[Wheel]) -> bool:
        """Return whether the call passes on each of the wheels that it applies to."""
        try:
            for wheel in wheels:
                if not self.platform or self.platform in wheel.platforms:
                    getattr(wheel, self.matcher)(*self.arguments)
        except (AssertionError, WheelcheckError):
            return False
        return True

    def code(self) -> str:
        literals = [_literal(argument) for argument in self.arguments]
        code = f"wheel.{self.matcher}({', '.join(literals)})"
        if len(_indented(code)) > _WIDTH:
            one_per_line = "".join(f"    {literal},\n" for literal in literals)
            code = f"wheel.{self.matcher}(\n{one_per_line})"
        if self.platform:
            return f"if {_literal(self.platform)} in wheel.platforms:\n{_indented(code)}"
        return code


class _AtLeast(NamedTuple):
    """An assertion on the number of files that match. Unlike a matcher's `count`, it allows more to be added."""

    glob: str
    number: int

    def holds_for(self, wheels: Sequence[Wheel]) -> bool:
        return all(len(wheel.glob(self.glob)) >= self.number for wheel in wheels)

    def code(self) -> str:
        return f"assert len(wheel.glob({_literal(self.glob)})) >= {self.number}"


# A function of this type suggests assertions for the wheels of one project.
_Suggest = Callable[[Sequence[WheelUnderTest]], Iterator[_Call | _AtLeast]]


def first_tests(
    wheels_under_test: Sequence[WheelUnderTest], accepted: Sequence[str], secrets: Collection[str], fixture: str
) -> str:
    """Return the source code of the test file.

    `accepted` names the rules whose current findings the settings accept. `secrets` are the paths of files that no
    assertion may require. `fixture` is the fixture that the tests use: "wheel" or "wheels".
    """
    projects: dict[str, list[WheelUnderTest]] = {}
    for under_test in wheels_under_test:
        projects.setdefault(under_test.wheel.name, []).append(under_test)
    suggestions: dict[str, _Suggest] = {
        "layout": _suggest_layout,
        "data": partial(_suggest_data, secrets=secrets),
        "libraries": _suggest_libraries,
        "metadata": _suggest_metadata,
    }
    blocks = ['"""Checks on the wheel that users get, run by pytest-wheelcheck."""']
    for name, suggest in suggestions.items():
        bodies = []
        for members in projects.values():
            if body := _body(suggest, members, is_one_of_several=len(projects) > 1):
                bodies.append(body)
        if bodies:
            blocks.append(_test_function(name, "\n".join(bodies), fixture))
    lines = [f"# The settings accept what {rule} finds today." for rule in accepted]
    lines.append(_Call("assert_valid").code())
    blocks.append(_test_function("rules", "\n".join(lines), fixture))
    return "\n\n\n".join(blocks) + "\n"


def _test_function(name: str, body: str, fixture: str) -> str:
    if fixture == "wheels":
        body = f"for wheel in wheels:\n{_indented(body)}"
    return f"def test_{name}({fixture}):\n{_indented(body)}"


def _body(suggest: _Suggest, wheels_under_test: Sequence[WheelUnderTest], *, is_one_of_several: bool) -> str:
    """Return the code of the suggested assertions that pass on all the wheels of one project.

    If the project `is_one_of_several`, the code is wrapped in `if wheel.name == ...`.
    """
    wheels = [wheel_of(under_test) for under_test in wheels_under_test]
    calls = [call for call in suggest(wheels_under_test) if call.holds_for(wheels)]
    code = "\n".join(call.code() for call in calls)
    if code and is_one_of_several:
        return f"if wheel.name == {_literal(wheels[0].name)}:\n{_indented(code)}"
    return code


def _indented(code: str) -> str:
    return textwrap.indent(code, "    ")


def _literal(text: str) -> str:
    """Return a Python string literal, so that no name in a wheel can become code."""
    code = repr(text)
    if '"' in text or "'" in text:
        return code
    return f'"{code[1:-1]}"'  # Most formatters prefer double quotes.


def _suggest_layout(wheels_under_test: Sequence[WheelUnderTest]) -> Iterator[_Call]:
    """Suggest checks of the top-level names, the direct subpackages, the type information and the extensions."""
    first = wheels_under_test[0]
    layout = first.wheel.layout
    top_level_names = [name for name in layout.top_level if not is_mypyc_helper(name)]
    yield _Call("assert_top_level", sorted(top_level_names))
    subpackages = []
    for path, name in layout.site.items():
        is_direct_subpackage = path.count("/") == 2 and path.endswith("/__init__.py")
        if is_direct_subpackage and not file_roles.is_test(name):
            subpackages.append(name)
    yield _Call("assert_contains", sorted(subpackages)[:_MOST_SUBPACKAGES])
    yield _Call("assert_typed")
    modules = set(_extensions(first).values())
    yield _Call("assert_extension", sorted(modules))


def _extensions(under_test: WheelUnderTest) -> dict[str, str]:
    """Map the archive path of each extension module to its import name.

    A library for cffi or ctypes may be named like an extension, so only what passes assert_extension counts.
    """
    modules = {}
    for path, name in under_test.wheel.layout.site.items():
        if not is_extension(path) or file_roles.is_library(path):
            continue
        module = module_name(path)
        if not module or is_mypyc_helper(module):
            continue
        if _Call("assert_extension", [module]).holds_for([wheel_of(under_test)]):
            modules[name] = module
    return modules


def _suggest_libraries(wheels_under_test: Sequence[WheelUnderTest]) -> Iterator[_Call]:
    """Suggest assertions for shared libraries that are not extension modules, such as those loaded with ctypes.

    Their file names differ between platforms, so each platform gets its own assertion.
    """
    by_platform: dict[str, list[set[str]]] = {}
    for under_test in wheels_under_test:
        for platform in sorted(under_test.wheel.platforms):
            by_platform.setdefault(platform, []).append(set(_library_globs(under_test)))
    for platform, globs_by_wheel in by_platform.items():
        in_every_wheel = set.intersection(*globs_by_wheel)
        yield _Call("assert_contains", sorted(in_every_wheel), platform=platform)


def _library_globs(under_test: WheelUnderTest) -> Iterator[str]:
    """Yield a glob for each library, apart from extensions and the libraries that a repair tool has bundled."""
    extensions = _extensions(under_test)
    for path, name in under_test.wheel.layout.site.items():
        is_library = _is_native(path) and name not in extensions
        stem = posixpath.basename(path).partition(".")[0]
        if not is_library or file_roles.is_grafted(path) or is_mypyc_helper(stem):
            continue
        # A version or an ABI tag in the name changes from one build to the next.
        folder, filename = posixpath.split(_with_placeholder(under_test.wheel, name))
        yield posixpath.join(folder, re.sub(_VERSION_OR_ABI_TAG, ".*", filename))


def _is_native(path: str) -> bool:
    return is_extension(path) or file_roles.is_library(path)


def _suggest_data(wheels_under_test: Sequence[WheelUnderTest], secrets: Collection[str]) -> Iterator[_Call | _AtLeast]:
    """Suggest a call for each group of data files that all the wheels have. `_group_of` defines the groups."""
    files_by_wheel = [set(_data_files(under_test.wheel, secrets)) for under_test in wheels_under_test]
    in_every_wheel = set.intersection(*files_by_wheel)
    groups: dict[str, list[str]] = {}
    for path in sorted(in_every_wheel):
        groups.setdefault(_group_of(path), []).append(path)
    wheels = [wheel_of(under_test) for under_test in wheels_under_test]
    for glob, paths in sorted(groups.items()):
        if len(paths) > _MOST_NAMED:
            patterns = [glob]
        else:
            patterns = list(dict.fromkeys(_without_hash(path) for path in paths))
        # assert_data also checks that the files are not empty and can be parsed, so it is preferred if it passes.
        stricter_call = _Call("assert_data", patterns)
        if stricter_call.holds_for(wheels):
            yield stricter_call
        else:
            yield _Call("assert_contains", patterns)
        # A glob that matches several files would still match if one were lost, so assert the number of matches too.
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
    # Paths in the .data folder have an extra level for the install scheme, as in {data}/scripts/.
    depth = 3 if path.startswith("{data}/") else 2
    parts = path.split("/")
    folder_parts = [*parts[:depth], "**"] if len(parts) > depth else parts[:-1]
    folder = "/".join(folder_parts)
    _, suffix = posixpath.splitext(path)
    literal_text = folder.removeprefix("{data}").removesuffix("/**") + suffix
    is_plain = suffix and re.fullmatch(r"[\w./-]+", literal_text)
    return posixpath.join(folder, f"*{suffix}") if is_plain else path


def _data_files(wheel: WheelFile, secrets: Collection[str]) -> Iterator[str]:
    """Yield the wheel's data files. Scripts are left to assert_scripts, and licences of bundled code are left out."""
    strays = top_level.stray_folders(wheel)
    for name in sorted(wheel.archive.files.keys() - secrets):
        scheme, path = wheel.layout.destination(name)
        root, slash, _ = name.partition("/")
        is_code = name.endswith((".py", ".pyi", ".typed")) or _is_native(name)
        is_unused = file_roles.is_incidental(name) or is_licence_name(name)
        is_installed_from_data_folder = scheme == "site" and path != name
        is_in_a_package = name in wheel.layout.site and slash and root not in strays
        if scheme in ("data", "headers") or (is_installed_from_data_folder and not is_code):
            yield _with_placeholder(wheel, name)
        elif is_in_a_package and not is_code and not is_unused:
            yield name


def _with_placeholder(wheel: WheelFile, name: str) -> str:
    """Replace the versioned .data folder in a path: 'demo-1.0.data/scripts/a' gives '{data}/scripts/a'."""
    _, path = wheel.layout.destination(name)
    if path == name:
        return name
    _, _, below_data_folder = name.partition("/")
    return f"{{data}}/{below_data_folder}"


def _suggest_metadata(wheels_under_test: Sequence[WheelUnderTest]) -> Iterator[_Call]:
    """Suggest checks of the requirements outside extras, the commands and the licence files."""
    wheel = wheels_under_test[0].wheel
    required = {requirement.name for requirement in wheel.metadata.requirements if not extras_of(requirement)}
    yield _Call("assert_requires", sorted(required))
    commands = {entry.name for entry in wheel.entry_points.scripts}
    yield _Call("assert_scripts", sorted(commands.union(script_files(wheel))))
    licences = sorted(wheel.licences, key=lambda name: (name.count("/"), name))
    yield _Call("assert_licenses", licences[:_MOST_LICENCES])
