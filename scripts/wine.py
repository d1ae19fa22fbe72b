"""Run pytest with a Windows CPython under Wine: `python scripts/wine.py FOLDER [PYTEST ARGUMENTS]`, or `tox -e wine`.

It needs x86-64 Linux with wine and micromamba on PATH, and pip and uv beside this Python. FOLDER keeps the Windows
Python, Wine's drive and the wheels for the next run. The Windows side uses no index, only those wheels.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path, PureWindowsPath

ROOT = Path(__file__).resolve().parent.parent
VERSION = "3.11"  # later ones ask WMI for the system's name, which ends the process under Wine 8
VENV = PureWindowsPath("C:/venv")
PYTHON = VENV / "Scripts/python.exe"
BUILD_REQUIREMENTS = "hatchling\neditables\n"  # for our own editable install


class Wine:
    def __init__(self, folder):
        self.wheels = folder / "wheels"
        self.drive = folder / "prefix/drive_c"
        # Other variables would lead the tests to this system's Pythons, certificates and folders.
        self._env = {name: os.environ[name] for name in ("HOME", "PATH", "USER") if name in os.environ} | {
            "LC_ALL": "C.UTF-8",  # how Wine writes file names; the Windows code page stays cp1252
            "WINEPREFIX": str(self.drive.parent),
            "WINEPATH": str(PYTHON.parent),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",  # no downloads, menus or dialogs
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": seen_from_wine(self.wheels).as_uri(),
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        }

    def __enter__(self):
        # Started apart, since Wine's services would keep the first program's output open.
        self.drive.parent.mkdir(parents=True, exist_ok=True)
        self._quietly("wineserver", "--persistent")
        self._quietly("wine", "wineboot")
        return self

    def __exit__(self, *_):
        self._quietly("wineserver", "--kill")  # ends the programs of this prefix, and no others

    def run(self, *command):
        """Run a Windows program in the project's folder. Python starts there only if its streams are pipes."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(["wine", *map(str, command)], cwd=ROOT, env=self._env, **pipes) as process:
            process.stdin.close()
            while output := process.stdout.read1():
                sys.stdout.buffer.write(output)
                sys.stdout.flush()
        if process.returncode:
            sys.exit(process.returncode)

    def _quietly(self, *command):
        nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(command, env=self._env, check=False, **nowhere)


def seen_from_wine(path):
    return PureWindowsPath("Z:", path)


def fetch_python(folder):
    """conda-forge's build, which needs no installer."""
    home = folder / "python"
    if not (home / "python.exe").exists():
        command = ["micromamba", "create", "--yes", "--quiet", "--root-prefix", folder / "mamba", "--prefix", home]
        command += ["--platform=win-64", "--override-channels", "--channel=conda-forge", f"python={VERSION}"]
        subprocess.run(command, env=os.environ | {"CONDA_OVERRIDE_WIN": "10"}, check=True)
    # micromamba puts pure packages where Linux has them, and Wine would take that lib for Lib.
    shutil.rmtree(home / "lib", ignore_errors=True)
    return home / "python.exe"


def fetch_wheels(folder):
    """uv resolves, since pip judges markers by the system that it runs on."""
    pins = folder / "pins.txt"
    folder.mkdir(exist_ok=True)
    resolve = ["uv", "pip", "compile", "--quiet", "--python-platform=windows", "pyproject.toml", "-", "--group=test"]
    download = ["pip", "download", "--quiet", "--platform=win_amd64", "--no-deps", "--dest", folder]
    for command in ([*resolve, "--output-file", pins], [*download, "--requirement", pins]):
        command = [sys.executable, "-m", *command, f"--python-version={VERSION}", "--only-binary=:all:"]
        subprocess.run(command, input=BUILD_REQUIREMENTS, text=True, cwd=ROOT, check=True)
    return pins


def install(wine, folder):
    python, pins = fetch_python(folder), fetch_wheels(wine.wheels)
    if not (wine.drive / "venv/Scripts/pip.exe").exists():
        wine.run("winecfg", "-v", "win10")
        wine.run(python, "-m", "venv", VENV)
    wine.run(PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", "--no-deps", "-r", seen_from_wine(pins))
    wine.run(PYTHON, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--editable", ".")


def main(folder, *arguments):
    if missing := [program for program in ("wine", "wineserver", "micromamba") if not shutil.which(program)]:
        sys.exit(f"install {' and '.join(missing)} first")
    folder = Path(folder).resolve()
    declared, installed = (ROOT / "pyproject.toml").read_bytes(), folder / "installed.toml"
    with Wine(folder) as wine:
        if not installed.exists() or installed.read_bytes() != declared:
            install(wine, folder)
            installed.write_bytes(declared)
        # Wine lets a test make names that it then cannot delete, so pytest could not clear away its older runs.
        for earlier in list(wine.drive.glob("users/*/Temp/pytest-of-*")):
            shutil.rmtree(earlier)
        wine.run(PYTHON, "-m", "pytest", *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
