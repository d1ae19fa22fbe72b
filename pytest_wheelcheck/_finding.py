"""What a rule says about a wheel."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Location(NamedTuple):
    """A line of a file."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Prediction(NamedTuple):
    """A static finding's claim that importing a module will fail. Really importing the module can disprove it.

    Attributes:
        module: The module whose import is said to fail.
        needs: The module that it imports, and that no declared dependency is thought to provide.
        environments: The Python versions and values of `sys.platform` that the claim is for.
    """

    module: str
    needs: str
    environments: frozenset[tuple[str, str]]


class Correction(NamedTuple):
    """The change to a project's metadata that would fix a finding.

    Attributes:
        field: What to do: add a "dependency", raise the minimum "python", replace a "classifier", or remove the
            wheel's "py2" tag. The last uses neither `new` nor `old`.
        new: The requirement to add, the minimum version such as "3.11", or the correct classifier.
        old: For a dependency, the imported module that needs it. For a classifier, the misspelt text to replace.
    """

    field: Literal["dependency", "python", "classifier", "py2"]
    new: str = ""
    old: str = ""


class Clues(NamedTuple):
    """Internal, structured details of a finding, so that related findings can be matched without parsing messages.

    Attributes:
        absent: What the wheel lacks: files, folders, globs, and modules as paths with no suffix ('kite/_core').
        libraries: The file names of the shared libraries that the loader does not find.
        locations: Every line of code that the finding is about.
        kind: A fixed name for the kind of fault, where the message varies from file to file or must be recognised.
        exception: The text of the exception, if the finding comes from running the wheel's code.
        prediction: What the finding says will happen when the wheel is run.
        correction: What `wheelcheck fix` is to change in the metadata.
        removed_folder: The folder that has all the finding's paths, if the wheel has nothing left in it.
    """

    absent: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    locations: tuple[Location, ...] = ()
    kind: str = ""
    exception: str = ""
    prediction: Prediction | None = None
    correction: Correction | None = None
    removed_folder: str = ""


@dataclass(frozen=True)
class Finding:
    """One defect.

    Attributes:
        rule: The name of the rule or expectation that found it.
        severity: "error", "warning" or "note".
        message: What is wrong. It may have several lines, and shortens long lists.
        paths: Every archive path concerned.
        hint: The fix.
        subjects: What it is about, such as imports, scripts, requirements, paths or platforms. They contain no
            prose, line numbers, versions and hashes, so they stay the same from one release to the next.
        file: The file whose code shows the defect, or None.
        line: The line of that file, or None.
    """

    rule: str
    severity: Severity
    message: str
    paths: tuple[str, ...] = ()
    hint: str = ""
    subjects: tuple[str, ...] = ()
    file: str | None = None
    line: int | None = None
    _clues: Clues = field(default_factory=Clues, repr=False, compare=False)


def clues_of(finding: Finding) -> Clues:
    """Return the facts of a finding that are not part of its public interface."""
    return finding._clues  # noqa: SLF001


def fails(finding: Finding, fail_on: Severity) -> bool:
    """Return whether the finding's severity is `fail_on` or higher."""
    return SEVERITIES.index(finding.severity) <= SEVERITIES.index(fail_on)
