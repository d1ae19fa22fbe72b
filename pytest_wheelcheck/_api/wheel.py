"""The public Wheel: data as attributes, checks as assert_* methods. The work is done in the layers below."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from .._checks import expectations
from .._checks.matchers import comparisons, contents, data, imports, install, metadata
from .._checks.matchers.arguments import ignores, strings
from .._checks.matchers.packages import top_level_names, typed
from .._checks.rule import Problem
from .._checks.rules import RULES
from .._engine import judge, running
from .._engine.overruling import overruled
from .._engine.selection import choose
from .._engine.unused import notes_of_unused, with_unused_of_wheel
from .._engine.verdict import Verdict
from .._engine.wheel_under_test import WheelUnderTest
from .._errors import WheelcheckError, hide_expected
from .._finding import SEVERITIES, Finding, Severity
from .._report.assertions import raise_findings
from .._settings import values
from .contents import StrPath
from .errors import PublicErrors
from .installation import Installation
from .native import NativeMatchers

__tracebackhide__ = hide_expected


class Wheel(NativeMatchers):
    """A wheel file. Nothing is validated on load, so a broken wheel opens, and reading it runs none of its code.

    An `assert_*` method returns None if the assertion holds. It raises AssertionError, listing every problem, if it
    found a fault. It raises WheelcheckError if it could not check, as when the archive cannot be read.
    """

    def check(self, *, select: Iterable[str] = (), ignore: Iterable[str] = ()) -> tuple[Finding, ...]:
        """Run the rules.

        Args:
            select: Names or globs of rules to run instead of the configured ones.
            ignore: Rules to leave out, besides those that the settings ignore.

        Returns:
            The findings, including notes, with the highest severity first.

        Raises:
            WheelcheckError: A rule is unknown, a rule that was selected by name lacks its input, or none can run.
        """
        return self._verdict(select, ignore).findings

    def assert_valid(
        self, *, select: Iterable[str] = (), ignore: Iterable[str] = (), fail_on: Severity | None = None
    ) -> None:
        """Assert that the rules find no error or warning.

        Args:
            select: As for `check`.
            ignore: As for `check`.
            fail_on: The lowest severity that fails, instead of the `fail-on` setting.

        Raises:
            AssertionError: A rule reports a finding of that severity or a higher one.
            WheelcheckError: As for `check`.
        """
        level = values.one_of(*SEVERITIES)(fail_on or self._under_test.settings.fail_on)
        verdict = self._verdict(select, ignore)._replace(fail_on=level)
        self._under_test.unused_exceptions += notes_of_unused(verdict)
        raise_findings(self.filename, verdict.failing)

    def assert_contains(self, *globs: str, count: int | None = None) -> None:
        """Assert that every glob matches a file.

        Args:
            globs: One or more globs, from the archive's root.
            count: The number of files that they must match together.

        Raises:
            AssertionError: A glob matches nothing, or the count is wrong.
            WheelcheckError: There is no glob, or a glob could never match.
        """
        self._assert(contents.contains(self._evidence, globs, count))

    def assert_excludes(self, *globs: str) -> None:
        """Assert that no glob matches a file, or a folder above one.

        Args:
            globs: One or more globs, from the archive's root.

        Raises:
            AssertionError: A glob matches.
            WheelcheckError: There is no glob, or a glob could never match.
        """
        self._assert(contents.excludes(self._evidence, globs))

    def assert_only(self, *globs: str) -> None:
        """Assert that every file outside the dist-info folder matches a glob, and every glob matches a file.

        Args:
            globs: One or more globs, from the archive's root.

        Raises:
            AssertionError: A file matches no glob, or a glob matches no file.
            WheelcheckError: There is no glob, or a glob could never match.
        """
        self._assert(contents.only(self._evidence, globs))

    def assert_data(
        self, *globs: str, count: int | None = None, parse: str | Callable[[bytes], object] | None = None
    ) -> None:
        """Assert that the files are present, are neither empty nor Git LFS pointers, and parse.

        Args:
            globs: As for `assert_contains`.
            count: As for `assert_contains`.
            parse: "json", "toml", "xml", "yaml", "jinja", or a function that raises for bad bytes. By default each
                file is parsed as its suffix says, if it names one of the first four.

        Raises:
            AssertionError: A file is absent or cannot be used.
            WheelcheckError: A glob or the format is bad, or the format's parser is not installed.
        """
        self._assert(data.data(self._evidence, globs, count, parse))

    def assert_record_valid(self) -> None:
        """Assert that RECORD lists exactly the archive's files, hashes and sizes, even if the settings ignore this.

        Raises:
            AssertionError: RECORD and the archive differ, or there is no RECORD.
        """
        if not self._file.has("RECORD"):
            self._assert([Problem(f"has no {self._file.in_dist_info('RECORD')}")])
        raise_findings(self.filename, judge.errors_of(self._file, ["record-*", "zip-duplicate-member"]))

    def assert_top_level(self, *names: str) -> None:
        """Assert that exactly these names are importable, and top_level.txt, if present, agrees.

        Args:
            names: One or more top-level packages and modules.

        Raises:
            AssertionError: A name is missing or unexpected, or top_level.txt differs.
            WheelcheckError: There is no name.
        """
        self._assert(top_level_names(self._evidence, names))

    def assert_typed(self, *packages: str) -> None:
        """Assert that each package is marked as typed, in the way of PEP 561.

        Args:
            packages: Dotted names. By default, every package of the wheel.

        Raises:
            AssertionError: A name has no py.typed or is not a package, or the wheel has no package.
            WheelcheckError: A name is empty or no string.
        """
        self._assert(typed(self._evidence, packages))

    def assert_requires(self, *requirements: str, extra: str | None = None) -> None:
        """Assert that these requirements are declared.

        Args:
            requirements: One or more requirements. A version, marker or URL in them must equal the declared one.
            extra: The extra that must have them. By default they must hold for every install.

        Raises:
            AssertionError: A requirement is absent, or is declared differently.
            WheelcheckError: There is no requirement, one does not parse, or the wheel has no METADATA.
        """
        self._assert(metadata.requires(self._evidence, requirements, extra))

    def assert_not_requires(self, *names: str, extra: str | None = None) -> None:
        """Assert that none of these projects is required, on any platform or Python.

        Args:
            names: One or more project names, without versions.
            extra: Also check the requirements of this extra. By default, the requirements of extras are not checked.

        Raises:
            AssertionError: One of the projects is required.
            WheelcheckError: There is no name or no such extra, or the wheel's requirements cannot be read.
        """
        self._assert(metadata.not_requires(self._evidence, names, extra))

    def assert_scripts(self, *names: str) -> None:
        """Assert that these scripts exist, and point at code that this wheel ships.

        Args:
            names: One or more commands. "demo = demo.cli:main" also checks the function that it calls.

        Raises:
            AssertionError: A script is not declared, or would not run.
            WheelcheckError: There is no name.
        """
        self._assert(metadata.scripts(self._evidence, names))

    def assert_licenses(self, *names: str) -> None:
        """Assert that these licence files ship, in the dist-info folder or in its licenses/ (PEP 639).

        Args:
            names: One or more file names or globs.

        Raises:
            AssertionError: A licence file is absent or empty.
            WheelcheckError: There is no name.
        """
        self._assert(metadata.licenses(self._evidence, names))

    def assert_size(self, limit: int | str) -> None:
        """Assert that the wheel file is no larger than a limit.

        Args:
            limit: Bytes, or text such as "5 MiB".

        Raises:
            AssertionError: The file is larger.
            WheelcheckError: The limit is not a size, or the wheel was repacked from an installed distribution.
        """
        self._assert(contents.size(self._evidence, limit))

    def assert_installs(self) -> None:
        """Assert that the wheel installs on each of its own platforms. This is simulated, and writes nothing to disk.

        Raises:
            AssertionError: An installer would refuse it, or two of its files would clash.
        """
        raise_findings(self.filename, judge.errors_of(self._file, install.INSTALL_RULES))
        self._assert(install.installs(self._file))

    def assert_imports(self, *modules: str) -> None:
        """Assert that the modules import in a fresh environment with only the declared dependencies.

        This runs the wheel's code.

        Args:
            modules: One or more dotted names.

        Raises:
            AssertionError: A module is not shipped, or fails to import.
            WheelcheckError: There is no name, or the wheel or a dependency cannot be installed here.
        """
        with PublicErrors():
            self._assert(imports.imports(self._under_test.evidence_for_running(with_extras=False), modules))

    def install(
        self,
        *,
        python: StrPath | None = None,
        extras: Iterable[str] = (),
        dependencies: Literal["newest", "lowest", "none"] = "newest",
        packages: Iterable[StrPath] = (),
    ) -> Installation:
        """Install the wheel into a fresh environment. The other wheels under test serve as its dependencies.

        Args:
            python: A version such as "3.10", or an interpreter's path. By default, the running one.
            extras: Extras to install with it.
            dependencies: The "newest" that the wheel allows, the "lowest" that it declares (through uv), or "none".
            packages: More requirements or wheels to install beside it, such as pytest or mypy.

        Returns:
            The installation, in which commands can be run.

        Raises:
            WheelcheckError: An argument is bad, that Python cannot run the wheel, or the installer fails.
        """
        environments = self._under_test.environments
        with PublicErrors():
            venv = environments.fresh(python, strings(extras, "extras"), dependencies, packages)
            return Installation(venv, environments)

    def assert_matches_source(
        self, source: StrPath | None = None, *, ignore_files: Iterable[str] = (), exact: bool = False
    ) -> None:
        """Assert that the wheel's packages have every file that they have in the source, and no other.

        Args:
            source: A project folder, whose tracked files count, or an sdist. By default the `source` setting, or what
                the wheel was built from, or the project that is being tested.
            ignore_files: Globs of files to leave out of the comparison.
            exact: Compare every file, including tests, C sources and generated files, and compare contents too.

        Raises:
            AssertionError: A file is on one side only, or differs.
            WheelcheckError: The source is unknown or unreadable, or is not this wheel's.
        """
        ignored = ignores(ignore_files)
        tree = self._under_test.source(None if source is None else Path(source))
        if exact:
            self._assert(comparisons.equals_source(self._file, tree, ignored))
        else:
            self._assert(comparisons.matches_source(self._evidence, tree, ignored))

    def assert_same_as(
        self, other: Wheel, *, ignore_files: Iterable[str] = (), ignore_metadata: Iterable[str] = ()
    ) -> None:
        """Assert that another wheel has the same files, requirements, extras, scripts and licences.

        Args:
            other: The wheel to compare with.
            ignore_files: Globs of files to leave out of the comparison.
            ignore_metadata: Names of requirements, extras, scripts, entry points and licence files to leave out.

        Raises:
            AssertionError: The wheels differ.
            WheelcheckError: `other` is not a Wheel or is the same file, or one of the two has no METADATA.
        """
        ignored = ignores(ignore_files, ignore_metadata)
        if under_test_of(other).wheel.path == self.path:
            raise WheelcheckError(f"{self.filename} was given to be compared with itself; name another wheel")
        self._assert(comparisons.same_as(self._file, under_test_of(other).evidence(), ignored))

    def assert_no_regressions(
        self, previous: Wheel | None = None, *, ignore_files: Iterable[str] = (), ignore_metadata: Iterable[str] = ()
    ) -> None:
        """Assert that nothing was lost since an earlier release.

        Args:
            previous: The wheel of the earlier release. By default the `previous` setting, or the last published one.
            ignore_files: Globs of files to leave out of the comparison.
            ignore_metadata: Names of requirements, extras, scripts, entry points and licence files to leave out.

        Raises:
            AssertionError: A file or a declaration is gone.
            WheelcheckError: This is a first release, or the earlier wheel cannot be fetched or is the same wheel.
        """
        ignored = ignores(ignore_files, ignore_metadata)
        with PublicErrors():
            finder = self._under_test.previous
            old = finder.get() if previous is None else finder.refuse_itself(under_test_of(previous).wheel)
        if old is None:
            raise WheelcheckError(f"{self.filename}: nothing to compare with; {self._under_test.previous.why_none}")
        self._assert(comparisons.no_regressions(self._file, old, ignored))

    def assert_matches_snapshot(
        self, path: StrPath | None = None, *, ignore_files: Iterable[str] = (), ignore_metadata: Iterable[str] = ()
    ) -> None:
        """Assert that the wheel equals its committed manifest, which `pytest --wheelcheck-update` writes.

        Args:
            path: The snapshot, relative to the project. By default NAME.txt in the folder of `snapshot-dir`.
            ignore_files: Globs of files to leave out of the comparison.
            ignore_metadata: Names of requirements, extras, scripts, entry points and licence files to leave out.

        Raises:
            AssertionError: The wheel and the snapshot differ, or there is no snapshot for this platform.
            WheelcheckError: The snapshot cannot be read or written, or the wheel has no METADATA.
        """
        ignored = ignores(ignore_files, ignore_metadata)
        file = Path(path) if path else None
        self._assert(comparisons.matches_snapshot(self._file, self._under_test.settings, file, ignored))

    def _verdict(self, select: Iterable[str], ignore: Iterable[str]) -> Verdict:
        """Run the selected rules. Raise WheelcheckError if none is selected, or if one cannot check a single wheel."""
        select, ignore = strings(select, "select"), strings(ignore, "ignore")
        selection = choose(self._under_test.settings, select, ignore)
        runs_the_wheel = selection.running and self._under_test.is_target
        if any(name.startswith(expectations.PREFIX) for name in select):
            raise WheelcheckError("an expectation cannot be selected here; call its matcher, such as assert_contains")
        if not (selection.rules or runs_the_wheel):
            raise WheelcheckError("no rule is selected, so nothing would be checked")
        for rule in (*selection.for_sdists, *selection.for_releases):
            # A rule for both wheels and sdists has two variants, and RULES holds the one for wheels. So this is true
            # only for a rule that has no variant for wheels.
            if rule.name in select and rule is RULES[rule.name]:
                raise WheelcheckError(f"cannot run {rule.name}: it does not apply to a single wheel")
        with PublicErrors():
            verdict = judge.run_rules(self._under_test, selection)
            if runs_the_wheel:
                verdict = overruled(verdict, self._under_test, selection)
                running_outcomes = running.run_rules(self._under_test, selection)
                verdict = verdict._replace(outcomes=(*verdict.outcomes, *running_outcomes))
            verdict = with_unused_of_wheel(verdict, self._under_test, selection)
        self._under_test.skipped.update(verdict.skipped)
        self._under_test.excused.update(verdict.excused)
        return verdict


def wheel_of(under_test: WheelUnderTest) -> Wheel:
    """Wrap the engine's object in a public Wheel, which then has its build log, source and project settings."""
    wheel = Wheel(under_test.wheel.path)
    wheel._under_test = under_test  # noqa: SLF001 - the public constructor takes only a path
    return wheel


def under_test_of(wheel: object) -> WheelUnderTest:
    """Return the engine's object behind a Wheel. Raise if a user passed something other than a Wheel."""
    if not isinstance(wheel, Wheel):
        raise WheelcheckError(f"expected a Wheel, not {wheel!r}; use Wheel(path) or fetch_wheel()")
    return wheel._under_test  # noqa: SLF001 - users do not need it, so it has no public accessor
