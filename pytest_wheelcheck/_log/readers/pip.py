"""pip, from version 18 on. It prepares every project first and builds them afterwards, so their lines interleave."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from re import Match

from packaging.utils import canonicalize_name

from ..facts import Digest, LoggedBuild
from ..grammar import GLYPH, Reader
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


@dataclass
class _PipRun:
    """One run of pip."""

    prepared: list[LoggedBuild] = field(default_factory=list)  # projects whose wheel step is still to come
    queue: dict[str, LoggedBuild] = field(default_factory=dict)  # those named for the wheel step
    requested: str | None = None  # the requirement in hand, until it turns out to need building
    is_new: bool = False  # no step of that requirement has been seen yet
    installer_announced: bool = False  # by the first of the two lines that -v has for it
    boxes: list[bool] = field(default_factory=list)  # for each open box of output, whether it is the installer's
    installer_failed: bool = False
    ahead: set[str] = field(default_factory=set)  # projects whose output on stderr came before their turn on stdout


@reader.on(r"Collecting (?P<name>[\w.-]+)(?P<url>[+:])?")
@reader.on(r"Processing (?P<url>[./~]|\w:|file:|\S+\.(?:gz|zip|whl))(?P<name>)")
@reader.on(r"Obtaining (?P<url>\S)(?P<name>)")
def _requirement(scan: Scan, match: Match[str]) -> None:
    if scan.may_split and re.search(r"\(from -r \S*build-req", match.string):
        # PIP_LOG under pypa/build: pip is only filling the build environment.
        scan.front_end_seen = True
        scan.enter_aside("environment")
    elif scan.may_split:
        run = scan.state(_PipRun)
        run.requested = None if match["url"] else canonicalize_name(match["name"])
        run.is_new = True
        scan.front_end_seen = True


@reader.on(r"Successfully installed ")
def _installed(scan: Scan, match: Match[str]) -> None:
    if scan.aside == "environment":
        scan.leave_aside("environment")
    elif not scan.aside and "setup.py develop" in scan.build.steps:  # which makes no wheel, and has no closing line
        scan.succeed()


@reader.on(r"Running (?P<step>setup\.py develop) for ")
def _develop(scan: Scan, match: Match[str]) -> None:
    scan.substep(match["step"])


def _prepare(scan: Scan, step: str) -> None:
    """The requirement in hand has to be built."""
    run = scan.state(_PipRun)
    if run.is_new and scan.may_split:
        run.is_new = False
        if scan.build.is_over or scan.build in run.prepared[-1:] or scan.build is run.queue.get(scan.build.name or ""):
            scan.switch(scan.new_build())
        scan.build.name = run.requested
        run.prepared = [*run.prepared[-500:], scan.build]
    scan.step(step)
    scan.build.has_front_end = True


@reader.on(r"Source in .{1,500}? which satisfies requirement (?P<name>[\w.-]+)")
def _named(scan: Scan, match: Match[str]) -> None:
    if scan.may_split:
        scan.build.name = canonicalize_name(match["name"])


@reader.on(rf"(?P<step>{_INSTALL_STEP}): started")
@reader.on(rf"Running command (?P<step>){_INSTALLER}")
def _installer_started(scan: Scan, match: Match[str]) -> None:
    run = scan.state(_PipRun)
    if match["step"] or not run.installer_announced:
        _prepare(scan, match["step"] or "Installing build dependencies")
        scan.enter_aside("installer")
    run.installer_announced = bool(match["step"])


@reader.on(rf"(?P<step>{_INSTALL_STEP}){_STATUS}")
def _installer_finished(scan: Scan, match: Match[str]) -> None:
    scan.state(_PipRun).installer_announced = False
    if scan.aside != "installer":
        _prepare(scan, match["step"])
    scan.leave_aside("installer", failed=match["status"] != "done")
    if match["status"] != "done":
        scan.state(_PipRun).installer_failed = True
        scan.fail()


@reader.on(rf"(?P<step>{_EARLY_STEP})(?:: started|{_STATUS})")
@reader.on(rf"Running command (?P<step>{_EARLY_STEP}|python setup\.py egg_info)(?P<status>)")
@reader.on(r"Running setup\.py \(path:.*\) (?P<step>egg_info)(?P<status>)")
def _early_step(scan: Scan, match: Match[str]) -> None:
    if match["status"] in ("error", "canceled"):
        if scan.state(_PipRun).is_new:
            _prepare(scan, match["step"])
        scan.fail()
    else:
        _prepare(scan, match["step"])


@reader.on(r"Building wheels for collected packages: (?P<names>[\w.-]+(?:, [\w.-]+)*)")
def _queue(scan: Scan, match: Match[str]) -> None:
    scan.front_end_seen = True
    if not scan.aside:
        scan.awaited.add("pip")
    if scan.may_split:
        run = scan.state(_PipRun)
        names = [canonicalize_name(name) for name in match["names"].split(", ")]
        known = {build.name: build for build in run.prepared if build.name in names}
        # A folder's project has no name until now. They are built in the order in which they were prepared.
        nameless = [build for build in run.prepared if not build.name]
        if not run.prepared and not scan.build.is_over:
            nameless = [scan.build]
        earlier, run.queue = run.queue, {}
        for name in names:
            if name in run.ahead and name in earlier:
                run.queue[name] = earlier[name]
                nameless = [build for build in nameless if build is not earlier[name]]
                continue
            build = run.queue[name] = known.get(name) or (nameless.pop(0) if nameless else scan.new_build())
            build.name, build.shown, build.begun = name, False, True
        for build in run.prepared:
            build.begun = build in run.queue.values() or build.outcome == "failed"
        run.prepared = []
        scan.switch(run.queue[names[0]])
        is_ahead, run.ahead = names[0] in run.ahead, set()
        if is_ahead:
            return
    scan.build.shown = False


def _select(scan: Scan, name: str) -> None:
    if not scan.may_split:
        return
    name, run = canonicalize_name(name), scan.state(_PipRun)
    if name not in run.queue:
        build = scan.build  # `pip -q` names a project only after its failure
        is_this = not build.ended or build.name == name or (not build.name and build.outcome == "failed")
        run.queue = {name: build if is_this else scan.new_build()}
        run.queue[name].name = name
    scan.switch(run.queue[name])


@reader.on(rf"(?P<verbose>Running command )?(?P<step>{_WHEEL_STEP})(?: \([\w. ]+\))?(?:{_STATUS})?")
def _wheel_step(scan: Scan, match: Match[str]) -> None:
    _select(scan, match["name"])
    scan.build.shown |= bool(match["verbose"])
    if match["verbose"] and "pip" not in scan.awaited and not scan.aside:
        scan.state(_PipRun).ahead.add(canonicalize_name(match["name"]))
    if match["status"] in ("error", "canceled"):
        scan.fail()
        return
    scan.substep(match["step"])
    if match["status"]:
        scan.succeed()


@reader.on(r"Running command .*(?:bdist_wheel|build_wheel)")
def _verbose(scan: Scan, match: Match[str]) -> None:
    scan.build.shown = True


@reader.on(r"Created wheel for (?P<name>[\w.-]+): filename=(?P<wheel>\S+\.whl)(?: size=\d+ sha256=(?P<hash>\w{64}))?")
def _created(scan: Scan, match: Match[str]) -> None:
    _select(scan, match["name"])
    scan.state(_PipRun).ahead.discard(canonicalize_name(match["name"]))
    scan.wheel(match["wheel"], Digest(match["hash"], final=False) if match["hash"] else None)
    scan.succeed()


@reader.on(r"Successfully built (?!.*\.(?:whl|tar\.gz)|[0-9a-f]{12}$)\w")  # not a file, nor docker's image
def _all_built(scan: Scan, match: Match[str]) -> None:
    if not scan.aside:
        scan.awaited.discard("pip")
    if scan.build.outcome != "failed":
        scan.succeed()


@reader.on(rf"{GLYPH}\[\d+ lines of output\]")
def _box_opened(scan: Scan, match: Match[str]) -> None:
    run = scan.state(_PipRun)
    run.boxes = [*run.boxes[-20:], run.installer_failed]
    scan.build.shown = scan.build.report_is_open = scan.build.report_is_cut = True
    scan.fail()
    if run.installer_failed:
        run.installer_failed = False
        scan.enter_aside("box")


@reader.on(r"\[end of output\]")
def _box_closed(scan: Scan, match: Match[str]) -> None:
    scan.last_words()
    boxes = scan.state(_PipRun).boxes
    if boxes and boxes.pop():
        scan.leave_aside("box", failed=True)
    scan.build.report_is_open = scan.build.report_is_cut = False


@reader.on(r"(?:ERROR: )?Complete output (?:from command|\(\d+ lines\))")
def _old_box_opened(scan: Scan, match: Match[str]) -> None:
    scan.build.shown = scan.build.report_is_open = True
    scan.fail()


@reader.on(r"-{40}$")
def _old_box_closed(scan: Scan, match: Match[str]) -> None:
    if scan.build.outcome == "failed":
        scan.last_words()
    scan.build.report_is_open = False


@reader.on(r"(?:ERROR: )?Failed building (?:wheel|editable) for (?P<name>[\w.-]+)")
def _project_failed(scan: Scan, match: Match[str]) -> None:
    _select(scan, match["name"])
    scan.fail()


@reader.on(r"error: subprocess-exited-with-error")
@reader.on(r"ERROR: (?:\[present-rich\] |Command errored out with exit status)")
@reader.on(r"ERROR: .{1,300} exited with -?\d+")
@reader.on(r'Command ".*" failed with error code')
def _subprocess_failed(scan: Scan, match: Match[str]) -> None:
    scan.last_words()
    scan.fail()


@reader.on(r"Failed to build [\w.-]+(?: [\w.-]+)*$")
@reader.on(r"ERROR: (?:ERROR: )?(?:Failed to build (?:one or more|installable|')|Could not build wheels for)")
@reader.on(r"(?:error|ERROR): (?:metadata.generation.failed|legacy.install.failure|failed-(?:wheel-build|build-dep))")
def _run_failed(scan: Scan, match: Match[str]) -> None:
    if not scan.aside:
        scan.awaited.discard("pip")
    if not any(build.outcome == "failed" for build in scan.state(_PipRun).queue.values()) or not scan.may_split:
        scan.fail()


@reader.on(r"(?:ERROR: )?(?P<message>(?:No matching distribution found|ResolutionImpossible|Failed cleaning).*)")
def _relay(scan: Scan, match: Match[str]) -> None:
    scan.relay("pip", match["message"])


@reader.on(r"error: (?P<code>[a-z]+(?:-[a-z]+)+)(?: +\S (?P<message>.+))?$")
def _diagnostic(scan: Scan, match: Match[str]) -> None:
    """A code, and then the message and its context behind drawn marks."""
    at = scan.lines.number
    message = f"{match['message'] or ''} {scan.continuation(paragraphs=True, most=6)}"
    message = re.sub(r"(?<!\S)(?:[^\w\s]{2}>|[\u00d7│?])(?!\S)", "", message)
    scan.report("error", "pip", message.strip() or match["code"], code=match["code"], at=at)
    scan.fail(ended=False)


@reader.on(r"(?:ERROR: )?(?P<message>Could not find a version that satisfies the requirement .*)")
@reader.on(r"ERROR: (?P<message>(?:Cannot install|Could not install|Invalid requirement|Package '|Directory ').*)")
def _error(scan: Scan, match: Match[str]) -> None:
    scan.report("error", "pip", match["message"])
    scan.fail(ended=False)


@reader.on(r"DEPRECATION: (?!Python \d)(?P<message>.+)")
def _deprecation(scan: Scan, match: Match[str]) -> None:
    scan.report("warning", "pip", match["message"])


# These speak of pip and the machine, not of the project.
reader.ignore(
    r"WARNING: (?:Running pip as|You are using pip|There was an error checking|Retrying \(|The directory '|Url '"
    r"|Ignoring invalid distribution|Cache entry deserialization|Skipping \S+ as it is not|pip is (?:being|configured)"
    r"|Target directory|The repository located|Location '|The scripts? |Building wheel for \S+ failed|Generating meta)"
)
reader.ignore(r"ERROR: (?:Exception:|Ignored the following|pip's dependency resolver does not)")
reader.ignore(r"Skipping link|Found link |Link requires|full command: |command: ")
