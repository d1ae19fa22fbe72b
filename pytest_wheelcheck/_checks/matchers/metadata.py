"""What a wheel declares: requirements, scripts and licences."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from ... import _globs
from ..._api.wheel import Wheel
from ..._errors import WheelcheckError, hide_expected
from ..._text import count, did_you_mean, failure, listing, redact
from ..._wheel.licences import licence_path
from ..._wheel.metadata import extras_of
from ..rules.metadata import entry_fault
from .arguments import at_least_one
from .stages import Stages

__tracebackhide__ = hide_expected


def assert_requires(wheel: Wheel, requirements: Iterable[str], extra: str | None) -> None:
    wanted = [_parse(text) for text in at_least_one(requirements, "assert_requires", "requirement")]
    declared, extras = wheel.requires, wheel._facts.metadata.extras
    extra = canonicalize_name(extra) if extra else None
    details = []
    for requirement in wanted:
        same_name = [each for each in declared if canonicalize_name(each.name) == canonicalize_name(requirement.name)]
        if not any(_satisfies(each, requirement, extra) for each in same_name):
            near = did_you_mean(requirement.name, [each.name for each in declared])
            details.append(
                f"{requirement}: " + (f"declared as {listing(map(str, same_name))}" if same_name else f"absent{near}")
            )
    if not details:
        return
    headline = f"{wheel.filename}: does not declare {len(details)} of {count(len(wanted), 'requirement')}"
    if extra and extra not in extras:
        details.append(f"there is no extra {extra!r}{did_you_mean(extra, extras)}")
    in_scope = [str(each) for each in declared if _is_for(each, {extra} if extra else set())]
    table = f"{extra} in [project.optional-dependencies]" if extra else "`dependencies` in [project]"
    details.append(f"declared: {listing(in_scope, 15) or 'nothing'}")
    details.append(f"fix: add to {table}; if the build reads them from a file, check that the sdist has that file")
    raise failure(headline + (f" for the extra {extra}" if extra else ""), map(redact, details))


def _parse(text: str) -> Requirement:
    try:
        return Requirement(text)
    except InvalidRequirement as error:
        raise WheelcheckError(redact(f"{text!r} is not a requirement: {str(error).splitlines()[0]}")) from None


def _satisfies(declared: Requirement, wanted: Requirement, extra: str | None) -> bool:
    """Each part that the expectation spells out must be equal; a part that it leaves out may be anything."""
    return (
        _is_for(declared, {extra} if extra else set(extras_of(wanted)))
        and (not wanted.specifier or wanted.specifier == declared.specifier)
        and (not wanted.url or wanted.url == declared.url)
        and set(map(canonicalize_name, wanted.extras)) <= set(map(canonicalize_name, declared.extras))
        and _condition(wanted) in ("", _condition(declared))
    )


def _is_for(requirement: Requirement, extras: set[str]) -> bool:
    return extras <= extras_of(requirement) if extras else not extras_of(requirement)


def _condition(requirement: Requirement) -> str:
    """The marker without its clause on the extra, and without the brackets that backends add along with that."""
    text = re.sub(r'( and )?extra == "[^"]*"(?(1)|( and )?)', "", str(requirement.marker or ""))
    return text[1:-1] if re.fullmatch(r"\([^()]*\)", text) else text


def assert_scripts(wheel: Wheel, names: Iterable[str]) -> None:
    wanted = at_least_one(names, "assert_scripts", "name")
    faults = {name: list(_script_faults(wheel, name)) for name in wanted}
    if failing := sum(map(bool, faults.values())):
        details = [f"{name}: {fault}" for name, found in faults.items() for fault in found]
        raise failure(f"{wheel.filename}: {failing} of {count(len(faults), 'script')} would not run", details)


def script_files(wheel: Wheel) -> dict[str, str]:
    """The scripts that ship as files: name to archive path."""
    placed = ((wheel._facts.layout.destination(name), name) for name in wheel.files)
    return {path: name for (scheme, path), name in placed if scheme == "scripts"}


def _script_faults(wheel: Wheel, name: str) -> Iterator[str]:
    from ..._analysis.code.entry_points import target_fault

    facts = wheel._facts
    files = script_files(wheel)
    entries = [entry for entry in facts.entry_points.scripts if entry.name == name]
    for entry in entries:
        if fault := entry_fault(entry) or target_fault(facts, entry):
            yield f"{entry.value}: {fault}"
        elif entry.target and entry.target[0].partition(".")[0] not in facts.layout.top_level:
            yield f"{entry.value}: the module {entry.target[0]} is not in this wheel"
    if file := files.get(name) or files.get(f"{name}.exe"):
        if not facts.archive.files[file].file_size:
            yield f"{file} is empty"
    elif not entries:
        known = [*(entry.name for entry in facts.entry_points.scripts), *files]
        yield f"not declared{did_you_mean(name, known)}; the wheel has {listing(known) or 'no scripts'}"
        yield f'fix: add {name} = "package.module:function" to [project.scripts]'


def assert_licenses(wheel: Wheel, names: Iterable[str]) -> None:
    wanted = at_least_one(names, "assert_licenses", "file name")
    facts = wheel._facts
    details = []
    for name in wanted:
        matches = _globs.matcher(name)
        paths = [path for known, path in facts.licences.items() if matches(known) or known.endswith(f"/{name}")]
        if not (paths := paths or list(filter(None, [licence_path(facts, name)]))):
            details.append(f"{name}: not in {facts.layout.dist_info}{did_you_mean(name, facts.licences)}")
        elif not all(facts.archive.files[path].file_size for path in paths):
            details.append(f"{name}: is empty")
    if details:
        headline = f"{wheel.filename}: lacks {len(details)} of {count(len(wanted), 'licence file')}"
        stages = Stages(wheel)
        details += [row for name in wanted if not licence_path(facts, name) for row in stages.rows(name)]
        details.append(f"shipped: {listing(facts.licences) or 'none'}")
        details.append("fix: list it in `license-files` in [project], and check that the sdist has it")
        raise failure(headline, details)
