"""The packages that a wheel installs, and whether they are marked as typed."""

from __future__ import annotations

from collections.abc import Iterable

from ..._analysis import markers, top_level
from ..._api.wheel import Wheel
from ..._errors import hide_expected
from ..._text import count, did_you_mean, failure, listing
from ..backends import how_to_exclude
from .arguments import at_least_one, strings
from .stages import Stages

__tracebackhide__ = hide_expected


def assert_top_level(wheel: Wheel, names: Iterable[str]) -> None:
    wanted = set(at_least_one(names, "assert_top_level", "name"))
    facts, present = wheel._facts, wheel.top_level
    unexpected = sorted(name for name in present - wanted if not top_level.is_generated(name))
    undeclared, unshipped = top_level.against_txt(facts)
    if not (wanted - present or unexpected or undeclared or unshipped):
        return
    stages = Stages(wheel)
    details = []
    for name in sorted(wanted - present):
        details.append(f"missing: {name}{did_you_mean(name, unexpected)}")
        details += (f"  {line}" for line in stages.explain(f"{name}/__init__.py") if name.isidentifier())
    for name in unexpected:
        files = [path for path in facts.layout.site if path.partition("/")[0].partition(".")[0] == name]
        details.append(f"unexpected: {name} ({listing(files, 3)})")
    if unexpected:
        details.append(stages.fix(how_to_exclude(facts.backend)))
    if undeclared:
        details.append(f"top_level.txt leaves out {listing(sorted(undeclared))}")
    if unshipped:
        details.append(f"top_level.txt names {listing(sorted(unshipped))}, which the wheel does not have")
    if undeclared or unshipped:
        details.append("fix: declare exactly the shipped packages, delete *.egg-info and build/, and build again")
    have = listing(sorted(present), 10) or "nothing"
    raise failure(f"{wheel.filename}: the top level is {have}; expected {listing(sorted(wanted), 10)}", details)


def assert_typed(wheel: Wheel, names: Iterable[str]) -> None:
    facts = wheel._facts
    layout = facts.layout
    named = strings(names, "assert_typed()")
    folders, details = [], []
    for name in named or sorted(layout.top_level):
        folder = name.replace(".", "/")
        stubs = "-stubs/".join([*folder.split("/", 1), ""][:2]).rstrip("/")
        if found := markers.packages(facts, stubs) or markers.packages(facts, folder):
            folders += found
        elif name in layout.modules and (named or not layout.top_level & layout.folders):
            details.append(f"{name} is a single module, which PEP 561 cannot mark; make it a package")
        elif named:
            details.append(f"{name} is not a package of this wheel{did_you_mean(name, layout.top_level)}")
    folders = list(dict.fromkeys(folders))
    unmarked = [folder for folder in folders if not markers.is_marked(facts, folder)]
    if folders and not (unmarked or details):
        return
    total, wrong = len(folders) + len(details), len(unmarked) + len(details)
    stages = Stages(wheel)
    for folder in unmarked:
        details += stages.explain(f"{folder}/**/*.pyi" if "-stubs" in folder else f"{folder}/py.typed")
    verdict = f"{wrong} of {count(total, 'package')} {'has' if wrong == 1 else 'have'} no py.typed"
    raise failure(f"{wheel.filename}: {verdict if total else 'has no package that could be typed'}", details)
