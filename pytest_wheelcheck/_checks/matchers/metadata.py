"""The matchers on what a wheel declares: requirements, scripts and licences."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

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
from .arguments import at_least_one, require_file
from .stages import Stages

__tracebackhide__ = hide_expected


def requires(evidence: Evidence, requirements: Iterable[str], extra: str | None = None) -> Iterator[Problem]:
    wanted = [_parse(text) for text in at_least_one(requirements, "assert_requires", "requirement")]
    wheel = require_file(evidence.wheel, "METADATA")
    declared, extras = wheel.metadata.requirements, wheel.metadata.extras
    extra = canonicalize_name(extra) if extra else None
    details = []
    for requirement in wanted:
        if reason := _why_not_declared(requirement, declared, extra):
            details.append(f"{requirement}: {reason}")
    if not details:
        return
    message = f"does not declare {len(details)} of {count(len(wanted), 'requirement')}"
    table = "`dependencies` in [project]"
    scope: set[str] = set()
    if extra:
        message += f" for the extra {extra}"
        table = f"{extra} in [project.optional-dependencies]"
        scope = {extra}
        if extra not in extras:
            details.append(f"there is no extra {extra!r}{did_you_mean(extra, extras)}")
    in_scope = [str(requirement) for requirement in declared if _is_for(requirement, scope)]
    details.append(f"declared: {listing(in_scope, 15) or 'nothing'}")
    hint = f"add to {table}; if the build reads them from a file, check that the sdist has that file"
    yield Problem(message, (wheel.in_dist_info("METADATA"),), hint, details=tuple(details))


def _why_not_declared(wanted: Requirement, declared: Sequence[Requirement], extra: str | None) -> str | None:
    """Return how the declared requirements differ from the wanted one, or None if one of them matches it."""
    name = canonicalize_name(wanted.name)
    same_name = [requirement for requirement in declared if canonicalize_name(requirement.name) == name]
    if not same_name:
        declared_names = [requirement.name for requirement in declared]
        return f"absent{did_you_mean(wanted.name, declared_names)}"
    if any(_satisfies(requirement, wanted, extra) for requirement in same_name):
        return None
    return f"declared as {listing(map(str, same_name))}"


def not_requires(evidence: Evidence, names: Iterable[str], extra: str | None = None) -> Iterator[Problem]:
    unwanted = set()
    for text in at_least_one(names, "assert_not_requires", "name"):
        requirement = _parse(text)
        # Refuse 'name<2', because the check would then pass if the wheel requires another version of that project.
        if str(requirement) != requirement.name:
            raise WheelcheckError(f"assert_not_requires() takes bare names; write {requirement.name!r}, not {text!r}")
        unwanted.add(canonicalize_name(requirement.name))
    wheel = require_file(evidence.wheel, "METADATA")
    metadata = wheel.metadata
    if len(metadata.requirements) < len(metadata.get_all("Requires-Dist")):
        raise WheelcheckError(f"{wheel.filename} has a Requires-Dist that does not parse; see `wheelcheck check`")
    if extra is not None and canonicalize_name(extra) not in metadata.extras:
        raise WheelcheckError(f"{wheel.filename} has no extra {extra!r}{did_you_mean(extra, metadata.extras)}")
    for declared in metadata.requirements:
        # Installing an extra also installs what every install needs.
        is_always_installed = not extras_of(declared)
        is_in_the_extra = extra is not None and canonicalize_name(extra) in extras_of(declared)
        if (is_always_installed or is_in_the_extra) and canonicalize_name(declared.name) in unwanted:
            hint = "remove it from `dependencies` in [project], or move it to another extra"
            yield Problem(f"requires {declared}", (wheel.in_dist_info("METADATA"),), hint)


def _parse(text: str) -> Requirement:
    try:
        return Requirement(text)
    except InvalidRequirement as error:
        raise WheelcheckError(redact(f"{text!r} is not a requirement: {str(error).splitlines()[0]}")) from None


def _satisfies(declared: Requirement, wanted: Requirement, extra: str | None) -> bool:
    """Return whether a declared requirement matches the wanted one. Parts that `wanted` omits may have any value."""
    scope = {extra} if extra else set(extras_of(wanted))
    if not _is_for(declared, scope):
        return False
    if wanted.specifier and wanted.specifier != declared.specifier:
        return False
    if wanted.url and wanted.url != declared.url:
        return False
    if not _requested_extras(wanted) <= _requested_extras(declared):
        return False
    wanted_marker = _marker_without_extra(wanted)
    return not wanted_marker or wanted_marker == _marker_without_extra(declared)


def _requested_extras(requirement: Requirement) -> set[str]:
    """Return the extras in a requirement's brackets: {'socks'} for 'requests[socks]'."""
    return {canonicalize_name(extra) for extra in requirement.extras}


def _is_for(requirement: Requirement, extras: set[str]) -> bool:
    """Return whether the requirement's marker names all of `extras`. If `extras` is empty, it must name no extra."""
    if not extras:
        return not extras_of(requirement)
    return extras <= extras_of(requirement)


def _marker_without_extra(requirement: Requirement) -> str:
    """Return the marker without its `extra == ...` clause and the brackets that backends add around the rest."""
    # The pattern also removes one 'and': the one before the clause, or else the one after it.
    text = re.sub(r'( and )?extra == "[^"]*"(?(1)|( and )?)', "", str(requirement.marker or ""))
    return text[1:-1] if re.fullmatch(r"\([^()]*\)", text) else text


def scripts(evidence: Evidence, names: Iterable[str]) -> Iterator[Problem]:
    wheel = evidence.wheel
    files = script_files(wheel)
    paths = (wheel.in_dist_info("entry_points.txt"),)
    for given in dict.fromkeys(at_least_one(names, "assert_scripts", "name")):
        name, _, target = given.partition("=")
        name, target = name.strip(), target.strip()
        entries = [entry for entry in wheel.entry_points.scripts if entry.name == name]
        if target and name in files:
            yield Problem(f"the script {name} is a file, and does not point at {target}", (files[name],))
        for entry in entries:
            if target and target.split() != entry.value.split():
                yield Problem(f"the script {name} points at {entry.value}, not at {target}", paths)
            fault = entry_fault(entry) or target_fault(wheel, entry) or _foreign_target(wheel, entry)
            if fault:
                yield Problem(f"the script {name} would not run: {entry.value}: {fault}", paths)
        file = files.get(name) or files.get(f"{name}.exe")
        if file and not wheel.archive.files[file].file_size:
            yield Problem(f"the script {name} would not run: {file} is empty", (file,))
        if not (file or entries):
            known = [entry.name for entry in wheel.entry_points.scripts]
            known += files
            yield Problem(
                f"the script {name} is not declared{did_you_mean(name, known)}; "
                f"the wheel has {listing(known) or 'no scripts'}",
                paths,
                f'add {name} = "{target or "package.module:function"}" to [project.scripts]',
            )


def script_files(wheel: WheelFile) -> dict[str, str]:
    """Map the name of each script that ships as a file to its archive path."""
    files = {}
    for name in wheel.archive.files:
        scheme, path = wheel.layout.destination(name)
        if scheme == "scripts":
            files[path] = name
    return files


def _foreign_target(wheel: WheelFile, entry: EntryPoint) -> str | None:
    """Return an error message if the script's module is not in this wheel.

    The rule `entry-point-target-missing` allows a script to point into a dependency. `assert_scripts` is stricter,
    since a user who names a script expects this wheel to provide it.
    """
    if entry.target and entry.target[0].partition(".")[0] not in wheel.layout.top_level:
        return f"the module {entry.target[0]} is not in this wheel"
    return None


def licenses(evidence: Evidence, names: Iterable[str]) -> Iterator[Problem]:
    wheel = evidence.wheel
    hint = "list it in `license-files` in [project], and check that the sdist has it"
    for name in at_least_one(names, "assert_licenses", "file name"):
        if paths := _licence_paths(wheel, name):
            empty = [path for path in paths if not wheel.archive.files[path].file_size]
            yield from about(empty, f"{name} is empty")
            continue
        message = f"lacks the licence file {name}{did_you_mean(name, wheel.licences)}"
        problem = Stages(evidence).lost(message, name) or Problem(message, (name,))
        yield problem._replace(hint=hint, details=(*problem.details, f"shipped: {listing(wheel.licences) or 'none'}"))


def _licence_paths(wheel: WheelFile, name: str) -> list[str]:
    """Return the archive paths of the licence files that the user means by a file name or a glob."""
    matches = _globs.matcher(name)
    paths = []
    for licence, path in wheel.licences.items():
        if matches(licence) or licence.endswith(f"/{name}"):
            paths.append(path)
    if paths:
        return paths
    exact_path = licence_path(wheel, name)
    return [exact_path] if exact_path else []
