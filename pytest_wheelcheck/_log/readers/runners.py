"""The output of programs that run a build command: a shell, docker, a CI system, bazel, nix, and wheelcheck itself."""

from __future__ import annotations

import re
from re import Match

from ..facts import LoggedBuild
from ..grammar import Reader
from ..jobs import JobStep
from ..lines import Lines
from ..scan import Scan

# Examples: "$ ", "user@host:~/demo$ ", "PS C:\demo> "
_PROMPT = r"[$%\u276f] |\[?[\w-]{1,32}@[\w.-]+[: ][^$#%]{0,200}[$#%] |(?:PS )?[A-Z]:\\[^>:]{0,200}> ?"
_BAZEL_ACTION = r"\S+/BUILD(?:\.bazel)?:\d+:\d+: "
# A command with none of these words is not a build.
_MAY_BUILD = (
    r"setup|build|install|wheel|make|docker|\.(?:sh|bat|ps1)\b|\b(?:pip\w*|uvx?|poetry|pdm|hatch|flit|[nt]ox|maturin)\b"
)

reader = Reader(
    openers=[
        r"##\[\w+\]|wheelcheck: error:|Process completed with exit code|ERROR: (?:failed to (?:solve|build)|process)",
        r"#\d+ (?:DONE|ERROR:|CACHED|\[)",
    ]
)


def _take_until(scan: Scan, end: str) -> None:
    """Consume the lines up to and including the next one that starts with `end`, if there is one nearby."""
    for ahead, line in scan.lines.following(500):
        if line.lstrip().startswith(end):
            scan.lines.take(ahead)
            return


def _step_passed(scan: Scan) -> None:
    """Settle the outcome of a CI step that has just ended.

    Call this only for CI systems that report every failed step. If there was no such report, the step passed, and the
    errors in its output were not fatal.
    """
    build = scan.build
    if scan.job_step.is_marked_failed or scan.side_task or build.ended:
        return
    if not build.is_packaging:
        # The step passed, so its failure is forgotten, unless its script builds a wheel. A pipe such as `python -m
        # build | tee log` hides the build's exit status from the CI system.
        if build.outcome == "failed" and not scan.job_step.is_meant_to_build:
            build.outcome, build.begun = "unknown", False
            scan.clear_causes()
        return
    # A front end, bdist_wheel and a repair tool each print a final line on success, so without that line the outcome
    # stays unknown. `setup.py build_ext` prints none, so the step's passing is taken as its success.
    is_writing_a_wheel = "bdist_wheel" in build.steps and not _old_bdist_wheel_is_done(build)
    expects_final_line = build.has_front_end or is_writing_a_wheel or build.repaired
    has_an_error = build.fallback_cause or build.likely_cause
    if build.outcome == "unknown" and not expects_final_line and not has_an_error:
        scan.succeed(ended=False)


def _old_bdist_wheel_is_done(build: LoggedBuild) -> bool:
    """Return whether bdist_wheel has run its last command, install_scripts. Old versions print no closing line."""
    return not build.has_front_end and "bdist_wheel" in build.steps and "install_scripts" in build.steps


def _take_echoed_script(scan: Scan) -> str | None:
    """Consume the group in which GitHub Actions echoes a step's script and settings, and return the script.

    Return None if the group was opened by a script's own `::group::`, and so holds real output.
    """
    script: list[str] = []
    has_settings = False
    for ahead, row in scan.lines.following(500):
        line = row.lstrip()
        if line.startswith("##[endgroup]"):
            if script and not has_settings and any(map(scan.grammar.opens_line, script)):
                return None
            scan.lines.take(ahead)
            return "\n".join(script)
        has_settings |= line.startswith("shell: ") or line in ("with:", "env:")
        if not has_settings:
            script.append(line)
    return None


@reader.on(r"##\[group\]Run (?P<command>.*)")
def _actions_step(scan: Scan, match: Match[str]) -> None:
    tool_was_running = scan.tool_is_running
    script = _take_echoed_script(scan)
    if script is not None or not tool_was_running:
        _step_passed(scan)
        scan.begin_job_step(f"{match['command']}\n{script or ''}")


@reader.on(r"shell: \S|with:$")
def _copied_actions_step(scan: Scan, match: Match[str]) -> None:
    """Begin a step in a log that was copied from GitHub's page, which has no group markers.

    The current line is a setting of the step. It follows the line `Run ...` and the step's script.
    """
    script: list[str] = []
    for _, line in scan.lines.preceding(30):
        script.insert(0, line)
        if line.startswith("Run "):
            _step_passed(scan)
            scan.begin_job_step("\n".join(script))
            return


@reader.on(r"(?:Uploading artifacts|Saving cache) for (?:successful|failed) job$")
def _gitlab_clean_up(scan: Scan, match: Match[str]) -> None:
    """Skip the warnings of GitLab's own uploads, which come between the script and the job's verdict."""
    for ahead, line in scan.lines.following(100):
        if line.lstrip().startswith(("Job succeeded", "ERROR: Job failed")):
            scan.lines.take(ahead - 1)
            return


@reader.on(r"(?:Job succeeded|Build success|Finished: SUCCESS)$")  # GitLab, AppVeyor, Jenkins
@reader.on(r"(?:Post job cleanup\.|Cleaning up orphan processes|Stop and remove container: )")
@reader.on(r"Current runner version: ")  # another job of GitHub Actions
@reader.on(r"##\[section\]Starting: ")  # Azure
@reader.on(r'The command ".*" exited with 0\.$')  # Travis
def _nameless_step(scan: Scan, match: Match[str]) -> None:
    _step_passed(scan)
    scan.begin_job_step("")


@reader.on(r"Script contents:$")
def _azure_script(scan: Scan, match: Match[str]) -> None:
    """Record the one-line script that Azure echoes below the step's heading and the description of its task."""
    scan.job_step.command = scan.lines.next_text()[1]


@reader.on(r"#!/bin/bash (?:--login )?-eo pipefail$")
def _circleci_step(scan: Scan, match: Match[str]) -> None:
    """Begin a step of CircleCI. Nothing marks the end of its echoed script, so only the first line is taken."""
    _step_passed(scan)
    scan.begin_job_step(scan.lines.next_text()[1])


@reader.on(r"(?:Removing intermediate container|Successfully built) [0-9a-f]{12}$(?P<command>)")
@reader.on(r"Step \d+(?:/\d+)? : (?P<command>[A-Z]{3,} .*)")
@reader.on(r"(?:\[\d+/\d+\] )?STEP \d+(?:/\d+)?: (?P<command>[A-Z]{3,} .*)")  # podman
@reader.on(r"Executing\(%(?P<command>\w+)\): ")  # rpmbuild
@reader.on(r"\[Container\] [\d/]+ [\d:.]+ Running command (?P<command>.*)")  # CodeBuild
def _named_step(scan: Scan, match: Match[str]) -> None:
    if not (scan.running_tools or scan.side_task):
        _step_passed(scan)
        scan.begin_job_step(match["command"])


@reader.on(r"#\d+ (?:\[|exporting to )(?P<command>.*)")
def _buildx_step(scan: Scan, match: Match[str]) -> None:
    _begin_parallel_step(scan, match["command"])


@reader.on(r"Starting Step #\d+(?P<command>.*)")  # Cloud Build
def _cloud_build_step(scan: Scan, match: Match[str]) -> None:
    _begin_parallel_step(scan, match["command"])


@reader.on(r"\[Pipeline\] (?:sh|bat|powershell)$")
def _jenkins_step(scan: Scan, match: Match[str]) -> None:
    """Begin a step of Jenkins, which runs a shell script with `-x`, so that each command follows a plus sign."""
    first_line = scan.lines.next_text()[1]
    _begin_parallel_step(scan, first_line[2:] if first_line.startswith("+ ") else "")


def _begin_parallel_step(scan: Scan, command: str) -> None:
    """Begin a step unless a build is running. docker buildx and Jenkins interleave the lines of parallel stages."""
    scan.leave_side_task("tests")
    if not scan.tool_is_running:
        _step_passed(scan)
        scan.begin_job_step(command)


@reader.on(r"(?:Error: )?The (?:operation was canceled|action .* has timed out|job .* has exceeded the maximum)")
@reader.on(r"The runner has received a shutdown signal")
def _cancelled(scan: Scan, match: Match[str]) -> None:
    scan.job_step.is_marked_failed = True


@reader.on(r"(?:##\[warning\]|::warning(?: .{0,500}?)?::)(?P<message>.+)")
def _annotation(scan: Scan, match: Match[str]) -> None:
    """Report a warning annotation of GitHub Actions. Outside a build it is about the workflow, and is ignored."""
    if scan.is_in_build:
        scan.report("warning", "backend", match["message"])


@reader.on(r"> \[[^\]]*\d/\d+\] RUN ")
def _repeated_tail(scan: Scan, match: Match[str]) -> None:
    """Skip docker's repetition of a failed step's last lines, if the cause of the failure is already known."""
    if scan.build.outcome == "failed" and scan.build.has_specific_cause:
        _take_until(scan, "------")


@reader.on(r"(?:#\d+ )?ERROR: (?:failed to (?:solve|build): |process \"|executor failed)")
@reader.on(r"(?:target [\w.-]+: )?failed to solve: ")  # docker compose
@reader.on(r"(?:Error: )?Process completed with exit code [1-9]")
@reader.on(r"(?:Error: )?The process '.*' failed with exit code [1-9]")  # an action that is written in JavaScript
@reader.on(r"ERROR: (?:script returned exit code|Job failed)")
@reader.on(r"(?:Error: )?The command '.*' returned a non-zero code")
@reader.on(r'The command ".*" failed and exited with [1-9]')  # Travis
@reader.on(r"Command exited with code -?[1-9]")  # AppVeyor
@reader.on(r"(?:\S{1,8} )?Error: The command exited with status -?[1-9]")  # Buildkite
@reader.on(r"\[Container\] [\d/]+ [\d:.]+ Command did not exit successfully ")  # CodeBuild
@reader.on(r"ERROR: build step \d+ .* failed: ")  # Cloud Build
@reader.on(r"Build step '.*' marked build as failure")  # Jenkins
@reader.on(r'Error: (?:error )?building at STEP "')  # podman
@reader.on(r"==> ERROR: A failure occurred in ")  # makepkg
@reader.on(r"(?:Bash|PowerShell|Cmd\.exe) exited with code '[1-9]")  # Azure
@reader.on(r"Exited with code (?:exit status )?[1-9]")  # CircleCI
def _step_failed(scan: Scan, match: Match[str]) -> None:
    """Handle a CI system's report that the current step failed. A build that had already finished is unaffected."""
    scan.leave_side_task("tests")
    scan.leave_side_task(failed=True)
    scan.job_step.is_marked_failed = True
    is_building = scan.build.begun and not scan.build.is_over
    has_built = scan.build.is_over or any(build.is_over for build in scan.job_step.builds)
    if is_building or not has_built:  # If the build has finished, the failure is that of a later command.
        scan.command_failed()


@reader.on(r'The command "(?P<command>.*)" exited with [1-9]')
def _travis_command_failed(scan: Scan, match: Match[str]) -> None:
    """Fail the step only if the command was a build. Travis continues after a failure, which is usually in tests."""
    if JobStep(match["command"]).is_meant_to_build:
        _step_failed(scan, match)


@reader.on(rf"(?:{_PROMPT})(?P<command>\S.*)")
@reader.on(rf"\([\w.-]+\) (?:{_PROMPT})(?P<command>\S.*)")  # in a virtual environment
def _command(scan: Scan, match: Match[str]) -> None:
    """Begin a step at a shell's prompt. Inside a build, what looks like a prompt is part of a message."""
    if _old_bdist_wheel_is_done(scan.build):
        _step_passed(scan)
        if scan.build.outcome == "succeeded":
            scan.begin_job_step(match["command"])
    if scan.build.is_packaging and scan.is_in_build and scan.build.outcome != "failed":
        return
    scan.leave_side_task("tests")
    if not scan.tool_is_running:
        scan.begin_job_step(match["command"])
    scan.in_other_command = not re.search(_MAY_BUILD, match["command"])


@reader.on(r"\+ (?!meson setup|\S+(?:==|  ))(?P<command>[a-z/.].*)")  # uv and conda list packages after a plus too.
def _traced_command(scan: Scan, match: Match[str]) -> None:
    """Begin a step at a command that a script with `set -x` echoes after a plus sign."""
    if not scan.tool_is_running:
        scan.begin_job_step(match["command"])


@reader.on(rf"ERROR: (?P<message>{_BAZEL_ACTION}.* failed:? \((?:Exit|Killed|Segm).*)")
@reader.on(r"ERROR: (?P<message>Build did NOT complete successfully)")
def _bazel_action_failed(scan: Scan, match: Match[str]) -> None:
    """Record the failure as a secondary error, because the action's own output follows."""
    scan.secondary_error("backend", match["message"])


@reader.on(r"error: (?P<message>builder for '\S+\.drv' failed.*|Cannot build '\S+\.drv'.*)")
def _nix_builder_failed(scan: Scan, match: Match[str]) -> None:
    """Record a failure of nix, and read the end of the output, which nix quotes below this line."""
    at = scan.lines.number
    for ahead, line in scan.lines.following(8):
        if heading := re.match(r"\s*[Ll]ast (\d{1,4}) log lines:", line):
            scan.lines.take(ahead)
            _read_quoted_output(scan, length=int(heading[1]))
            break
    scan.note_fallback_cause("backend", match["message"], at=at)
    scan.command_failed()


def _read_quoted_output(scan: Scan, length: int) -> None:
    """Read the next `length` lines, which nix quotes behind "> ", as the build's own output."""
    outer, first_number = scan.lines, scan.lines.number_at(1)
    rows = []
    for ahead in range(1, length + 1):
        row = outer.peek(ahead)
        if row is None or "log lines:" in row:  # The log ends early, or nix starts to quote another log.
            break
        rows.append(re.sub(r"^\s*> ?", "", row))
    outer.take(len(rows))
    # The build's full output, with the cause, appeared earlier in the log, so this excerpt adds nothing.
    if scan.build.outcome == "failed" and scan.build.has_specific_cause:
        return
    scan.lines = Lines([*rows, ""], first_number)
    scan.grammar.read(scan, scan.lines)
    scan.build.ended = False  # Even if the excerpt shows a finished wheel, nix failed, perhaps in a later phase.
    scan.use_last_line_as_cause()
    scan.lines = outer


@reader.on(r"wheelcheck: error: (?P<message>.+)")
def _stopped(scan: Scan, match: Match[str]) -> None:
    scan.leave_side_task()
    scan.clear_causes()
    scan.report("error", "wheelcheck", match["message"])
    scan.command_failed()


@reader.on(r"(?P<message>(?:/\S*/)?(?:ba|da|z)?sh: (?:line \d+: |\d+: )?\S+: (?:command )?not found)")
@reader.on(r"(?P<message>\S+: (?:line )?\d+: \S+: (?:command )?not found)", "not found")  # in a script
@reader.on(r"(?P<message>(?:/\S*/)?(?:ba|da|z)?sh: (?:line \d+: |\d+: )?\S+: (?:Permission denied|No such file.*))")
@reader.on(r"(?P<message>exec \S+: exec format error)")  # docker, with an image for another machine
@reader.on(r"E: (?P<message>Unable to locate package .+)")
@reader.on(r"(?P<message>'[^']+' is not recognized as an internal or external command)")
@reader.on(r"(?P<message>Package '?\S+ was not found in the pkg-config search path)")
def _not_installed(scan: Scan, match: Match[str]) -> None:
    """Remember a "not found" message as the cause, to be used only if the build fails without a better error.

    It is not reported as an error, because scripts also probe for programs and libraries and then continue.
    """
    fallback_cause = scan.build.fallback_cause
    # bazel says that an action failed before it prints the action's output. This line is the better cause.
    if fallback_cause and re.match(_BAZEL_ACTION, fallback_cause.message):
        scan.build.fallback_cause = None
    scan.note_fallback_cause("shell", match["message"])


@reader.on(r"Error: (?:Nothing to do|Not tolerating missing names)")
def _yum_failed(scan: Scan, match: Match[str]) -> bool:
    """Report the missing package, which yum has named a few lines earlier."""
    for back, line in scan.lines.preceding(20):
        if re.fullmatch(r"No package \S+ available\.", line):
            scan.report("error", "shell", line, at=scan.lines.number_at(-back))
            scan.fail(ended=False)
            return True
    return False


@reader.on(r"(?:Segmentation fault|Illegal instruction|Bus error|Killed)(?:: \d+| \(core dumped\))?$")
def _signalled(scan: Scan, match: Match[str]) -> None:
    """Remember a crash as the cause, to be used only if the build fails without a better error.

    It is not reported as an error, because a program that only tests for a feature may crash harmlessly.
    """
    if scan.is_in_build:
        scan.note_fallback_cause("shell", match[0])


reader.ignore(r"\+{1,3} (?!meson setup)")  # a shell's trace of a command
reader.ignore(r"-{6}$")  # docker prints this around the end of a failed step, and it ends any message
reader.ignore(r"Target @*//\S+ failed to build")  # bazel's line after the output of the action that failed
reader.ignore(r"#\d+ (?:DONE|CACHED)|\[Pipeline\] ")
reader.ignore(r"WARNING: (?:current commit information|No output specified with|The requested image's|apt does not)")
