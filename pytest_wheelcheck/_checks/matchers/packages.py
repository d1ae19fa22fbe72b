"""The matchers on the packages that a wheel installs, and on whether they are marked as typed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..._analysis import py_typed, top_level
from ..._edits.wanted_change import DROP, ship_module
from ..._errors import hide_expected
from ..._text import did_you_mean, listing
from ..._wheel.layout import is_mypyc_helper
from ..hints import with_change_advice
from ..rule import Evidence, Problem, about
from .arguments import at_least_one, strings
from .stages import Stages

__tracebackhide__ = hide_expected


def top_level_names(evidence: Evidence, names: Iterable[str]) -> Iterator[Problem]:
    wanted = set(at_least_one(names, "assert_top_level", "name"))
    wheel, stages = evidence.wheel, Stages(evidence)
    present = wheel.layout.top_level
    unexpected = sorted(name for name in present - wanted if not is_mypyc_helper(name))
    for name in sorted(wanted - present):
        message = (
            f"the top level lacks {name}{did_you_mean(name, unexpected)}; "
            f"it has {listing(sorted(present), 10) or 'nothing'}"
        )
        if name.isidentifier():
            yield stages.absent(message, f"{name}/__init__.py", ship_module(name))
        else:
            yield Problem(message)
    for name in unexpected:
        files = [member for path, member in wheel.layout.site.items() if _top_level_name(path) == name]
        for problem in about(files, f"the top level has the unexpected {name}", wanted_change=DROP):
            yield with_change_advice(problem, evidence)
    undeclared, unshipped = top_level.against_txt(wheel)
    paths = (wheel.in_dist_info("top_level.txt"),)
    hint = "declare exactly the shipped packages, delete *.egg-info and build/, and build again"
    if undeclared:
        yield Problem(f"top_level.txt leaves out {listing(sorted(undeclared))}", paths, hint)
    if unshipped:
        yield Problem(f"top_level.txt names {listing(sorted(unshipped))}, which the wheel does not have", paths, hint)


def _top_level_name(path: str) -> str:
    """Return 'demo' for 'demo/core.py', 'demo.py' or 'demo.abi3.so'."""
    return path.partition("/")[0].partition(".")[0]


def typed(evidence: Evidence, names: Iterable[str] = ()) -> Iterator[Problem]:
    wheel, layout = evidence.wheel, evidence.wheel.layout
    named = strings(names, "assert_typed()")
    has_packages = bool(layout.top_level & layout.folders)
    folders: list[str] = []
    problems = []
    for name in named or sorted(layout.top_level):
        root, *below = name.split(".")
        code_folder = "/".join([root, *below])
        stubs_folder = "/".join([f"{root}-stubs", *below])
        packages = py_typed.packages(wheel, stubs_folder) or py_typed.packages(wheel, code_folder)
        if packages:
            folders += packages
        elif name in layout.modules and (named or not has_packages):
            message = f"{name} is a single module, which PEP 561 cannot mark"
            problems.append(Problem(message, tuple(layout.modules[name]), "make it a package"))
        elif named:
            problems.append(Problem(f"{name} is not a package of this wheel{did_you_mean(name, layout.top_level)}"))
    if not (folders or problems):
        yield Problem("has no package that could be typed")
    yield from problems
    stages = Stages(evidence)
    for folder in dict.fromkeys(folders):
        if py_typed.is_marked(wheel, folder):
            continue
        if "-stubs" in folder:
            yield stages.absent(f"{folder} has no stubs", f"{folder}/**/*.pyi")
        else:
            yield stages.absent(f"{folder} has no py.typed", f"{folder}/py.typed")
