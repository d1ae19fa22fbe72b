"""What cibuildwheel does on Linux for one Python, less the container and the repair. Run it in a project's folder.

The options, the arguments, the commands, the audit and the log's headings are all cibuildwheel's own work.
"""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from cibuildwheel.audit import run_audit
from cibuildwheel.frontend import BuildFrontendConfig, get_build_frontend_extra_flags
from cibuildwheel.logger import log
from cibuildwheel.options import CommandLineArguments, compute_options
from cibuildwheel.util.helpers import prepare_command

IDENTIFIER = f"cp3{sys.version_info.minor}-manylinux_{platform.machine()}"


def call(*command, **options):
    if status := subprocess.run(list(map(str, command)), **options).returncode:
        sys.exit(f"cibuildwheel: error: Command {command} failed with code {status}.")


def build(options, env, folder):
    log.step("Building wheel...")
    flags = get_build_frontend_extra_flags(options.build_frontend, options.build_verbosity, {})
    if options.build_frontend.name == "pip":
        call(sys.executable, "-m", "pip", "wheel", Path.cwd(), f"--wheel-dir={folder}", "--no-deps", *flags, env=env)
    else:
        call(sys.executable, "-m", "build", Path.cwd(), "--wheel", f"--outdir={folder}", *flags, env=env)
    log.step_end()
    return next(folder.glob("*.whl"))


def try_out(options, env, wheel, folder):
    log.step("Testing wheel...")
    venv, empty = folder / "venv", folder / "empty"
    empty.mkdir()
    call("uv", "venv", "--python", sys.executable, venv, env=env)
    env = env | {"PATH": f"{venv / 'bin'}:{env['PATH']}", "VIRTUAL_ENV": str(venv)}
    env = options.test_environment.as_dictionary(env)
    call("uv", "pip", "install", wheel, *options.test_requires, env=env)
    command = prepare_command(options.test_command, project=Path.cwd(), package=Path.cwd(), wheel=wheel)
    call("sh", "-c", command, cwd=empty, env=env)


def main(folder):
    os.environ["CIBUILDWHEEL"] = "1"
    everything = compute_options("linux", CommandLineArguments.defaults(), os.environ)
    options = everything.build_options(IDENTIFIER)
    with log.print_summary(options=everything):
        log.build_start(IDENTIFIER)
        env = options.environment.as_dictionary(os.environ) | {"CIBUILDWHEEL_BUILD_IDENTIFIER": IDENTIFIER}
        wheel = build(options, env, folder / "built wheel")
        # With any other front end, the audit would download virtualenv from outside the package index.
        run_audit(
            tmp_dir=folder, build_options=replace(options, build_frontend=BuildFrontendConfig("build[uv]")), wheel=wheel
        )
        if options.test_command:
            try_out(options, env, wheel, folder)
        Path("wheelhouse").mkdir(exist_ok=True)
        log.build_end(Path(shutil.copy(wheel, "wheelhouse")))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
