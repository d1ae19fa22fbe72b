"""What a wheel declares: requirements, scripts and licences."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from ... import _globs
from ..._analysis.code.imports.entry_points import target_fault
from ..._errors import WheelcheckError, hide_expected
from ..._text import count, did_you_mean, listing, redact
from ..._wheel.licences import licence_path
from ..._wheel.metadata import EntryPoint, extras_of
from ..._wheel.wheelfile import WheelFile
from ..rule import Evidence, Problem, about
from ..rules.metadata import entry_fault
from .arguments import at_least_one, having
from .stages import Stages

__tracebackhide__ = hide_expected


def requires(evidence: Evidence, requirements: Iterable[str], extra: str | None = None) -> Iterator[Problem]:
    wanted = [_parse(text) for text in at_least_one(requirements, "assert_requires", "requirement")]
    wheel = having(evidence.wheel, "METADATA")
    declared, extras = wheel.metadata.requirements, wheel.metadata.extras
    extra = canonicalize_name(extra) if extra else None
    details = []
    for requirement in wanted:
        same_name = [each for each in declared if canonicalize_name(each.name) == canonicalize_name(requirement.name)]
        if not same_name:
            details.append(f"{requirement}: absent{did_you_mean(requirement.name, [each.name for each in declared])}")
        elif not any(_satisfies(each, requirement, extra) for each in same_name):
            details.append(f"{requirement}: declared as {listing(map(str, same_name))}")
    if not details:
        return
    message = f"does not declare {len(details)} of {count(len(wanted), 'requirement')}"
    table, scope = "`dependencies` in [project]", set[str]()
    if extra:
        message += f" for the extra {extra}"
        table, scope = f"{extra} in [project.optional-dependencies]", {extra}
        if extra not in extras:
            details.append(f"there is no extra {extra!r}{did_you_mean(extra, extras)}")
    details.append(f"declared: {listing((str(each) for each in declared if _is_for(each, scope)), 15) or 'nothing'}")
    hint = f"add to {table}; if the build reads them from a file, check that the sdist has that file"
    yield Problem(message, (wheel.in_dist_info("METADATA"),), hint, details=tuple(details))


def not_requires(evidence: Evidence, names: Iterable[str], extra: str | None = None) -> Iterator[Problem]:
    unwanted = set()
    for text in at_least_one(names, "assert_not_requires", "name"):
        # With a version, another version of the same project would pass.
        if str(requirement := _parse(text)) != requirement.name:
            raise WheelcheckError(f"assert_not_requires() takes bare names; write {requirement.name!r}, not {text!r}")
        unwanted.add(canonicalize_name(requirement.name))
    wheel = having(evidence.wheel, "METADATA")
    metadata = wheel.metadata
    if len(metadata.requirements) < len(metadata.get_all("Requires-Dist")):
        raise WheelcheckError(f"{wheel.filename} has a Requires-Dist that does not parse; see `wheelcheck check`")
    if extra is not None and canonicalize_name(extra) not in metadata.extras:
        raise WheelcheckError(f"{wheel.filename} has no extra {extra!r}{did_you_mean(extra, metadata.extras)}")
    for each in metadata.requirements:
        # Installing an extra also installs what every install needs.
        applies = not extras_of(each) or (extra is not None and canonicalize_name(extra) in extras_of(each))
        if applies and canonicalize_name(each.name) in unwanted:
            hint = "remove it from `dependencies` in [project], or move it to another extra"
            yield Problem(f"requires {each}", (wheel.in_dist_info("METADATA"),), hint)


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


def scripts(evidence: Evidence, names: Iterable[str]) -> Iterator[Problem]:
    wheel = evidence.wheel
    files = script_files(wheel)
    paths = (wheel.in_dist_info("entry_points.txt"),)
    for given in dict.fromkeys(at_least_one(names, "assert_scripts", "name")):
        name, _, target = (part.strip() for part in given.partition("="))
        entries = [entry for entry in wheel.entry_points.scripts if entry.name == name]
        if target and name in files:
            yield Problem(f"the script {name} is a file, and does not point at {target}", (files[name],))
        for entry in entries:
            if target and target.split() != entry.value.split():
                yield Problem(f"the script {name} points at {entry.value}, not at {target}", paths)
            if fault := entry_fault(entry) or target_fault(wheel, entry) or _foreign_target(wheel, entry):
                yield Problem(f"the script {name} would not run: {entry.value}: {fault}", paths)
        file = files.get(name) or files.get(f"{name}.exe")
        if file and not wheel.archive.files[file].file_size:
            yield Problem(f"the script {name} would not run: {file} is empty", (file,))
        if not (file or entries):
            known = [*(entry.name for entry in wheel.entry_points.scripts), *files]
            yield Problem(
                f"the script {name} is not declared{did_you_mean(name, known)}; "
                f"the wheel has {listing(known) or 'no scripts'}",
                paths,
                f'add {name} = "{target or "package.module:function"}" to [project.scripts]',
            )


def script_files(wheel: WheelFile) -> dict[str, str]:
    """The scripts that ship as files: name to archive path."""
    placed = ((wheel.layout.destination(name), name) for name in wheel.archive.files)
    return {path: name for (scheme, path), name in placed if scheme == "scripts"}


def _foreign_target(wheel: WheelFile, entry: EntryPoint) -> str | None:
    """The rule lets a script point into a dependency. Whoever names the script here wants it from this wheel."""
    if entry.target and entry.target[0].partition(".")[0] not in wheel.layout.top_level:
        return f"the module {entry.target[0]} is not in this wheel"
    return None


def licenses(evidence: Evidence, names: Iterable[str]) -> Iterator[Problem]:
    wheel = evidence.wheel
    hint = "list it in `license-files` in [project], and check that the sdist has it"
    for name in at_least_one(names, "assert_licenses", "file name"):
        if paths := _licence_paths(wheel, name):
            yield from about((path for path in paths if not wheel.archive.files[path].file_size), f"{name} is empty")
            continue
        message = f"lacks the licence file {name}{did_you_mean(name, wheel.licences)}"
        problem = Stages(evidence).lost(message, name) or Problem(message, (name,))
        yield problem._replace(hint=hint, details=(*problem.details, f"shipped: {listing(wheel.licences) or 'none'}"))


def _licence_paths(wheel: WheelFile, name: str) -> list[str]:
    matches = _globs.matcher(name)
    paths = [path for known, path in wheel.licences.items() if matches(known) or known.endswith(f"/{name}")]
    return paths or list(filter(None, [licence_path(wheel, name)]))
