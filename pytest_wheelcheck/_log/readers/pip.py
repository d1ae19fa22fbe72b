"""pip, from version 18 on. It prepares every project first and builds them afterwards, so their lines interleave."""

from __future__ import annotations

import re
from collections.abc import Sequence
from re import Match

from packaging.utils import canonicalize_name

from ..facts import Digest, LoggedBuild
from ..grammar import GLYPH, Reader
from ..lines import indent
from ..pip_run import PipRun, command_begins, is_installers_line, on_stdout
from ..scan import Scan

_WHEEL_STEP = r"(?:Building (?:wheel|editable)|Running setup\.py (?:bdist_wheel|install)) for (?P<name>[\w.-]+)"
_EARLY_STEP = r"Getting requirements to build \w+|Preparing (?:\w+ )?metadata(?: \([\w.]+\))?"
_INSTALL_STEP = r"Installing (?:build|backend) dependencies"
_INSTALLER = r"(?:pip subprocess to install|[Ii]nstalling) (?:build|backend) dependencies"
_STATUS = r"(?:: finished with status '| \.\.\. ?)(?P<status>done|error|canceled)"

reader = Reader(
    openers=[
        r"(?:Processing|Obtaining) (?=[./~]|\w:|file:|\S+\.(?:gz|zip|whl))|Collecting (?=\w)",
        rf"{GLYPH}(?:Running command )?(?:{_WHEEL_STEP}|{_EARLY_STEP}|{_INSTALLER})",
        r"Running command(?= )|Running setup\.py |Building wheels for collected|Created wheel for|Stored in directory",
        r"Created (?:temporary|build|requirements) |Destination directory:|Source in |Removed \S+ (?:from|tracker)",
        r"(?:ERROR: )?(?:Failed building wheel|Failed to build|Complete output|Command errored out|Failed cleaning)",
        rf"{GLYPH}(?:\[\d+ lines of output\]|No available output|See above for output|exit code: \d+)",
        r"\[end of output\]|note: T\w+ |hint: |full command: |cwd: |\[notice\]|-{40}|Cleaning up\.\.\.",
        rf"{GLYPH}(?:Encountered error while|python setup\.py \w+ did not run)|DEPRECATION:|Exception information:",
        r"Successfully installed|Installing collected packages|Requirement already satisfied|Using (?:cached|pip) ",
        r"Downloading \S+[./]|Saved \S+\.whl|Looking in (?:indexes|links)|Found link |Skipping link|Link requires",
        r"\[bold magenta\]|Added \S+ (?:from|to) |(?:Initialized|Entered|Removed) build track|Removing source in",
        r"The conflict is caused by|You are using pip version",
        r"Command \"|ERROR: (?:No matching|Could not find a version|\[present-rich\])",
    ],
    closers=[r": started", r"with status '\w+'", r"lines of output\]", r"end of output\]"],
)


@reader.on(r"Collecting (?P<name>[\w.-]+)(?P<url>[+:])?")
@reader.on(r"Processing (?P<url>[./~]|\w:|file:|\S+\.(?:gz|zip|whl))(?P<name>)")
@reader.on(r"Obtaining (?P<url>\S)(?P<name>)")
@on_stdout(is_heading=True)
def _requirement(scan: Scan, match: Match[str]) -> None:
    """Record that pip starts on a requirement. Its build begins only if a build step follows."""
    if scan.may_begin_build and re.search(r"\(from -r \S*build-req", match.string):
        # pypa/build runs this pip only to install the build requirements. Its lines show when PIP_LOG is set.
        scan.front_end_seen = True
        scan.enter_side_task("environment")
    elif scan.may_begin_build:
        run = scan.state(PipRun)
        run.requested = None if match["url"] else canonicalize_name(match["name"])
        run.is_new = True
        scan.front_end_seen = True


@reader.on(r"Successfully installed ")
def _installed(scan: Scan, match: Match[str]) -> None:
    """Record the end of `pip install`, and note which wheels pip built only in order to install them."""
    if scan.side_task == "environment":
        scan.leave_side_task("environment")
    if scan.side_task:
        return
    # `setup.py develop` makes no wheel and prints no success line, so this line is the only sign of success.
    if "setup.py develop" in scan.build.steps:
        scan.succeed()
    run = scan.state(PipRun)
    # A requirement that needed no build step suggests a separate `pip install` of what `pip wheel` has built. Those
    # wheels are the log's real products.
    if not run.is_new:
        run.installed.update(run.queue.values())


@reader.on(r"Running (?P<step>setup\.py develop) for ")
def _develop(scan: Scan, match: Match[str]) -> None:
    scan.substep(match["step"])


def _prepare(scan: Scan, step: str, *, on_stderr: bool = False) -> None:
    """Record a step that prepares a project for building. A new requirement's first such step begins its build."""
    run = scan.state(PipRun)
    is_new_project = run.is_new and scan.may_begin_build
    if is_new_project:
        run.is_new = False
        is_previous_project = scan.build in run.prepared[-1:]
        is_queued_project = scan.build is run.queue.get(scan.build.name or "")
        if scan.build.is_over or is_previous_project or is_queued_project:
            scan.switch(scan.new_build())
        scan.build.name = run.requested
        run.prepared = [*run.prepared[-500:], scan.build]
    if on_stderr:
        is_out_of_order = scan.build.ended and scan.build.has_front_end and scan.build not in run.begun_on_stderr
    else:
        is_out_of_order = run.is_verbose and not is_new_project and scan.build.begun
    if is_out_of_order:  # A line that arrives out of order does not prove that the previous step succeeded.
        scan.note_step(step)
    else:
        scan.step(step)
    scan.build.has_front_end = True


@reader.on(r"Source in .{1,500}? which satisfies requirement (?P<name>[\w.-]+)")
def _project_named(scan: Scan, match: Match[str]) -> None:
    if scan.may_begin_build:
        scan.build.name = canonicalize_name(match["name"])


def _enter_installer(scan: Scan) -> None:
    scan.state(PipRun).installer_margin = indent(scan.lines.peek(0))
    scan.enter_side_task("installer")


@reader.on(rf"Running command (?:{_INSTALLER}|.* install --ignore-installed --no-user --prefix )")
def _installer_runs(scan: Scan, match: Match[str]) -> None:
    command_begins(scan)
    if scan.side_task != "installer":
        _prepare(scan, "Installing build dependencies", on_stderr=True)
        # If the installer has failed, its output explains the failure, so it is read as part of the build.
        if not scan.state(PipRun).installer_failed:
            _enter_installer(scan)


@on_stdout()
def _step_on_stdout(scan: Scan, match: Match[str]) -> None:
    if match["status"] in ("error", "canceled"):
        if scan.state(PipRun).is_new:
            _prepare(scan, match["step"])
        scan.fail()
    else:
        _prepare(scan, match["step"])


@reader.on(rf"(?P<step>{_INSTALL_STEP})(?:: started|{_STATUS})")
def _installer_status(scan: Scan, match: Match[str]) -> None:
    """Record that the inner pip has started or finished.

    Without -v, `started` and `finished` enclose the inner pip's output. With -v, `Running command` lines do.
    """
    run, has_failed = scan.state(PipRun), match["status"] in ("error", "canceled")
    if match["status"]:
        run.open_installers = max(run.open_installers - 1, 0)
    if not is_installers_line(scan):
        if has_failed or (match["status"] and not run.is_verbose):
            scan.leave_side_task("installer", failed=has_failed)
        _step_on_stdout(scan, match)
        run.installer_failed = has_failed
        if not (match["status"] or run.is_verbose or scan.side_task == "installer"):
            _enter_installer(scan)
    if not match["status"]:
        run.open_installers += 1


@reader.on(rf"(?P<step>{_EARLY_STEP})(?:: started|{_STATUS})")
@reader.on(r"Running setup\.py \(path:.*\) (?P<step>egg_info)(?P<status>)")
def _early_step(scan: Scan, match: Match[str]) -> None:
    _step_on_stdout(scan, match)


@reader.on(rf"Running command (?P<step>{_EARLY_STEP}|python setup\.py egg_info)")
def _early_step_runs(scan: Scan, match: Match[str]) -> None:
    command_begins(scan)
    _prepare(scan, match["step"], on_stderr=True)


@reader.on(r"Building wheels for collected packages: (?P<names>[\w.-]+(?:, [\w.-]+)*)")
@on_stdout(is_heading=True)
def _queue(scan: Scan, match: Match[str]) -> None:
    """Assign a `LoggedBuild` to each project that pip lists as about to be built, and switch to the first."""
    run = scan.state(PipRun)
    scan.front_end_seen = True
    if not scan.side_task:
        scan.running_tools.add("pip")
    if scan.may_begin_build:
        names = [canonicalize_name(name) for name in match["names"].split(", ")]
        run.queue = _projects_named(scan, names)
        for build in run.prepared:
            build.begun = build in run.queue.values() or build.outcome == "failed"
        run.prepared = []
        run.not_yet_listed = set()
        run.is_new = False
        scan.switch(run.queue[names[0]])
    queued_builds = list(run.queue.values()) if scan.may_begin_build else [scan.build]
    for build in queued_builds:
        # Output that was seen while pip prepared the project does not prove that the wheel's build is shown too.
        if build not in run.begun_on_stderr:
            build.has_backend_output = False


def _projects_named(scan: Scan, names: Sequence[str]) -> dict[str, LoggedBuild]:
    """Find or make the build of each project that pip is about to build."""
    run = scan.state(PipRun)
    known = {build.name: build for build in run.prepared if build.name in names}
    known.update(_unlisted_projects(run))
    # A project that was given as a folder has no name so far. pip builds projects in the order in which it prepared
    # them, so the unknown names are assigned to these builds in order.
    nameless = [build for build in run.prepared if not build.name]
    if not run.prepared and not scan.build.is_over and scan.build not in known.values():
        nameless = [scan.build]
    projects = {}
    for name in names:
        if name in known:
            build = known[name]
        elif nameless:
            build = nameless.pop(0)
        else:
            build = scan.new_build()
        projects[name] = build
        build.name = name
        build.begun = build.has_front_end = build.is_packaging = True
    return projects


def _unlisted_projects(run: PipRun) -> dict[str, LoggedBuild]:
    """Return the projects that stderr shows as being built, but that pip's list on stdout has not named yet."""
    return {name: run.queue[name] for name in run.not_yet_listed if name in run.queue}


def _switch_to_project(scan: Scan, name: str) -> None:
    """Switch to the build of the project that the current line names."""
    if not scan.may_begin_build:
        return
    name, run = canonicalize_name(name), scan.state(PipRun)
    if name not in run.queue:
        build = scan.build
        if build in run.begun_on_stderr:
            is_current_build = False
        elif build.ended:  # `pip -q` names a project only after its failure
            is_current_build = build.name == name or (not build.name and build.outcome == "failed")
        else:
            is_current_build = True
        run.queue = _unlisted_projects(run)
        run.queue[name] = build if is_current_build else scan.new_build()
        run.queue[name].name = name
    scan.switch(run.queue[name])


@reader.on(rf"(?P<step>{_WHEEL_STEP})(?: \([\w. ]+\))?(?:{_STATUS})?")
@on_stdout()
def _wheel_step(scan: Scan, match: Match[str]) -> None:
    """Record pip's status line for a project, such as "Building wheel for demo (pyproject.toml) ... done"."""
    _switch_to_project(scan, match["name"])
    if match["status"] in ("error", "canceled"):
        scan.fail()
        return
    scan.note_step(match["step"])
    scan.build.begun = True
    if match["status"]:
        scan.succeed()


@reader.on(rf"Running command (?P<step>{_WHEEL_STEP})")
def _wheel_step_runs(scan: Scan, match: Match[str]) -> None:
    """Handle "Running command Building wheel for demo", which `pip -v` prints before the backend's output."""
    command_begins(scan)
    run, name = scan.state(PipRun), canonicalize_name(match["name"])
    if scan.may_begin_build and run.queue.get(name) in run.begun_on_stderr and "pip" not in scan.running_tools:
        del run.queue[name]  # That build of the project belongs to an earlier run of pip.
    _switch_to_project(scan, name)
    scan.substep(match["step"])
    _expect_backend_output(scan)
    if not scan.may_begin_build:
        return
    has_listed_projects = "pip" in scan.running_tools
    if not has_listed_projects and not scan.build.ended:
        run.not_yet_listed.add(name)
    # pip's status lines on stdout may interrupt the backend's output, so remember which project to return to.
    if has_listed_projects or not scan.build.ended:
        run.stderr_owner = scan.build


@reader.on(r"Running command (?P<builds>.*(?:bdist_wheel|build_wheel))?")
def _other_command_runs(scan: Scan, match: Match[str]) -> None:
    command_begins(scan)
    if match["builds"]:
        _expect_backend_output(scan)


def _expect_backend_output(scan: Scan) -> None:
    """Record that the backend's output for the wheel follows."""
    scan.build.has_backend_output = scan.build.awaits_backend = True
    if not scan.side_task:
        scan.build.has_front_end = True
        scan.state(PipRun).begun_on_stderr.add(scan.build)


@reader.on(r"Created wheel for (?P<name>[\w.-]+): filename=(?P<wheel>\S+\.whl)(?: size=\d+ sha256=(?P<hash>\w{64}))?")
@on_stdout()
def _created(scan: Scan, match: Match[str]) -> None:
    _switch_to_project(scan, match["name"])
    scan.state(PipRun).not_yet_listed.discard(canonicalize_name(match["name"]))
    scan.wheel(match["wheel"], Digest(match["hash"], final=False) if match["hash"] else None)
    scan.succeed()


def _run_ended(scan: Scan) -> None:
    if not scan.side_task:
        scan.running_tools.discard("pip")
        scan.state(PipRun).stderr_owner = None


# pip follows these words with project names. pypa/build follows them with file names, and docker with an image's ID.
@reader.on(r"Successfully built (?!.*\.(?:whl|tar\.gz)|[0-9a-f]{12}$)\w")
@on_stdout(is_heading=True)
def _all_built(scan: Scan, match: Match[str]) -> None:
    _run_ended(scan)
    if scan.build.outcome != "failed":
        scan.succeed()


@reader.on(rf"{GLYPH}\[\d+ lines of output\]")
def _box_opened(scan: Scan, match: Match[str]) -> None:
    """Record the start of the output that pip quotes from a failed command."""
    run = scan.state(PipRun)
    run.boxes = [*run.boxes[-20:], run.installer_failed]
    scan.build.has_backend_output = scan.build.report_is_open = scan.build.report_is_cut = True
    scan.fail()
    if run.installer_failed:
        run.installer_failed = False
        scan.enter_side_task("box")


@reader.on(r"\[end of output\]")
def _box_closed(scan: Scan, match: Match[str]) -> None:
    scan.use_last_line_as_cause()
    boxes = scan.state(PipRun).boxes
    if boxes and boxes.pop():
        scan.leave_side_task("box", failed=True)
    scan.build.report_is_open = scan.build.report_is_cut = False


@reader.on(r"(?:ERROR: )?Complete output (?:from command|\(\d+ lines\))")
def _old_box_opened(scan: Scan, match: Match[str]) -> None:
    """Record the start of a failed command's output, as old versions of pip introduce it."""
    scan.build.has_backend_output = scan.build.report_is_open = True
    scan.fail()
    ahead, line = scan.lines.next_text()
    # pip 19.1 marks the first line of the output as an error too.
    if match[0].startswith("ERROR: ") and line.startswith("ERROR: ") and "Complete output" not in line:
        scan.lines.take(ahead)
        scan.grammar.read(scan, [line.removeprefix("ERROR: ").lstrip()])


@reader.on(r"-{40}$")
def _old_box_closed(scan: Scan, match: Match[str]) -> None:
    if scan.build.outcome == "failed":
        scan.use_last_line_as_cause()
    scan.build.report_is_open = False


@reader.on(r"(?:ERROR: )?Failed building (?:wheel|editable) for (?P<name>[\w.-]+)")
def _project_failed(scan: Scan, match: Match[str]) -> None:
    _switch_to_project(scan, match["name"])
    scan.fail()


@reader.on(r"error: subprocess-exited-with-error")
@reader.on(r"ERROR: (?:\[present-rich\] |Command errored out with exit status)")
@reader.on(r"ERROR: .{1,300} exited with -?\d+")
@reader.on(r'Command ".*" failed with error code')
def _subprocess_failed(scan: Scan, match: Match[str]) -> None:
    scan.use_last_line_as_cause()
    scan.fail()


@reader.on(r"Failed to build [\w.-]+(?: [\w.-]+)*$")
@reader.on(r"ERROR: (?:ERROR: )?(?:Failed to build (?:one or more|installable|')|Could not build wheels for)")
@reader.on(r"(?:error|ERROR): (?:metadata.generation.failed|legacy.install.failure|failed-(?:wheel-build|build-dep))")
def _run_failed(scan: Scan, match: Match[str]) -> None:
    _run_ended(scan)
    failed_project_is_known = any(build.outcome == "failed" for build in scan.state(PipRun).queue.values())
    if not failed_project_is_known or not scan.may_begin_build:
        scan.fail()
