"""setuptools, distutils and bdist_wheel."""

from __future__ import annotations

from dataclasses import dataclass
from re import Match

from ..grammar import Reader
from ..scan import Scan

_COMMAND = r"(?:(?:build|install|bdist|egg|dist|config|editable)_[a-z_]+|build|install|sdist|check|clean|develop)\b"
# Example: "no previously-included files found matching '*.pyc'"
_MANIFEST = r"no (?:previously-included )?(?:files|directories) (?:found )?matching '"

reader = Reader(
    openers=[
        rf"running {_COMMAND}|building '[\w.]+' (?:extension|library)|(?:warning: )?{_MANIFEST}",
        r"creating '[^']{1,500}' and adding '|adding (?:license file )?'|(?:creating|removing) (?=\S*[/\\.-]|build )",
        r"[Cc]opying (?=\S+ (?:\S+ ){0,4}(?:->|to) )|[Ww]riting (?=\S*[/\\]|\w+ (?:\w+ )?(?:to|file) )",
        r"reading manifest|installing (?:library code )?to |Creating tar archive|byte-compiling \S+ to",
        r"hard linking |error in \S+ setup|package init file '|unable to execute ",
    ]
)


@dataclass
class _WheelBeingWritten:
    is_wheel: bool = True  # eggs and zipped sdists list their members in the same way


# These lines end with a file name, which might contain a word such as "error".
reader.ignore(r"copying |writing |reading manifest", is_common=True)
# This warning is caused by PYTHONDONTWRITEBYTECODE, and not by the project.
reader.ignore(r"warning: \w+: byte-compiling is disabled")


@reader.on(rf"running (?!build_sphinx)(?P<step>{_COMMAND})")
def _command(scan: Scan, match: Match[str]) -> None:
    """Record a line such as "running build_ext". "running bdist_wheel" after a finished build starts a new build."""
    if match["step"] == "bdist_wheel":
        if scan.build.outcome == "succeeded" and not scan.build.awaits_backend:
            scan.begin()
        scan.build.has_backend_output, scan.build.awaits_backend = True, False
    elif match["step"] == "build_ext":
        scan.build.skipped_build_ext = scan.lines.next_text()[1].startswith("installing to ")
    scan.substep(match["step"])


@reader.on(r"building '[\w.]+' (?:extension|library)")
def _extension(scan: Scan, match: Match[str]) -> None:
    scan.substep(match[0])
    scan.build.has_backend_output = True


@reader.on(r"creating '?(?P<path>.+?)'? and adding '.*' to it")
def _archive(scan: Scan, match: Match[str]) -> None:
    is_wheel = match["path"].endswith(".whl")
    scan.state(_WheelBeingWritten).is_wheel = is_wheel
    if is_wheel:
        scan.wheel(match["path"])
        scan.build.has_backend_output = True


@reader.on(r"adding '(?P<member>.+)'")
def _member(scan: Scan, match: Match[str]) -> None:
    if scan.state(_WheelBeingWritten).is_wheel:
        scan.member(match["member"])
        # Older versions of wheel print nothing after RECORD.
        if match["member"].endswith((".dist-info/RECORD", ".dist-info\\RECORD")):
            _done(scan, match)


@reader.on(r"removing \S*bdist\.\S+[/\\]wheel")
def _done(scan: Scan, match: Match[str]) -> None:
    """Record the end of `setup.py bdist_wheel`. Under a front end, only the front end's closing line ends the build."""
    if not scan.build.has_front_end and not scan.running_tools:
        scan.succeed(ended=False)


@reader.on(rf"(?:warning: )?(?P<message>(?:manifest_maker: )?{_MANIFEST}.*)")
@reader.on(r"warning: (?P<message>(?:sdist|check|manifest_maker|install_lib|install_data|build_py): .*)")
@reader.on(r"\[WARNING\] (?P<message>This wheel needs a higher macOS.*)")
@reader.on(r"(?P<message>package init file '.*' not found.*|file \S+ \(for module \S+\) not found)")
def _warning(scan: Scan, match: Match[str]) -> None:
    scan.report("warning", "setuptools", match["message"])


@reader.on(r'warning: \w+: (?P<message>building extension "[^"]+" failed.*)')
def _optional_extension(scan: Scan, match: Match[str]) -> None:
    scan.report("warning", "setuptools", match["message"])
    if not scan.build.ended:
        scan.build.outcome = "unknown"
        scan.clear_causes()


@reader.on(r"error: (?P<message>[Cc]ommand ['\"\[].* (?:failed with exit|returned non-zero exit|died with).*)")
@reader.on(r"error: (?P<message>[Cc]ommand '\[.{3000}.*|Setup script exited with .*)")
def _command_failed(scan: Scan, match: Match[str]) -> None:
    scan.secondary_error("setuptools", match["message"])


@reader.on(r"unable to execute '?[^\s']+'?: .+")  # older distutils, for a compiler that is not installed
def _no_compiler(scan: Scan, match: Match[str]) -> None:
    scan.report("error", "setuptools", match[0])


@reader.on(r"error in (?P<message>\S+ setup command: .*|setup command: .*|\S+\.cfg: .*)")
def _bad_setup(scan: Scan, match: Match[str]) -> None:
    at = scan.lines.number
    scan.report("error", "setuptools", f"error in {match['message']} {scan.continuation(most=3)}", at=at)
    scan.fail(ended=False)
