"""Times wheelcheck against its peers, as whole processes in alternation, and prints ratios. Run: tox -e benchmark

Each figure is the least of several runs. Needs a POSIX system, for the CPU time and memory of one child.
"""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))

import pytest_wheelcheck
from support import growth
from support.projects import commit_all, make_project
from support.wheels import make_wheel

PROJECT = Path(__file__).parents[2]
SCRIPTS = Path(sysconfig.get_path("scripts"))
CHECK = "import sys; {}from pytest_wheelcheck._cli import main; sys.argv.insert(1, 'check'); sys.exit(main())"
WITHOUT_ISAL = "sys.modules['isal'] = None; "
EMPTY_CACHE = "import os; os.environ['WHEELCHECK_CACHE_DIR'] += str(os.getpid()); "
FIRST = [sys.executable, "-c", CHECK.format(WITHOUT_ISAL + EMPTY_CACHE)]
SECOND = [sys.executable, "-c", CHECK.format(WITHOUT_ISAL)]
FAST = [sys.executable, "-c", CHECK.format("import isal; ")]
VALIDATE = [
    sys.executable,
    "-c",
    "import sys; from installer.sources import WheelFile\nwith WheelFile.open(sys.argv[1]) as w: w.validate_record()",
]
OTHER_CHECKERS = [[SCRIPTS / "twine", "check"], [SCRIPTS / "check-wheel-contents"], [SCRIPTS / "pydistcheck"]]
PARSE = (
    "\nimport ast, warnings, zipfile; warnings.simplefilter('ignore'); wheel = zipfile.ZipFile(sys.argv[1])\n"
    "for name in wheel.namelist():\n    if name.endswith('.py'): ast.parse(wheel.read(name))"
)
# A child's peak memory starts from its parent's, so a small process stands between.
MEASURE = (
    "import os, sys, time; start = time.perf_counter()\n"
    "quiet = [(os.POSIX_SPAWN_OPEN, n, os.devnull, os.O_WRONLY, 0) for n in (1, 2)]\n"
    "_, status, use = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)\n"
    "print(os.waitstatus_to_exitcode(status), use.ru_utime + use.ru_stime, time.perf_counter() - start, use.ru_maxrss)"
)


class Cost(NamedTuple):
    cpu: float
    wall: float
    mebibytes: float


def measure(command, cwd):
    output = subprocess.check_output([sys.executable, "-S", "-c", MEASURE, *map(str, command)], cwd=cwd, text=True)
    status, cpu, wall, peak = map(float, output.split())
    if status not in (0, 1):
        raise SystemExit(f"exit status {status:.0f} from {command}")
    return Cost(cpu, wall, peak / 2 ** (20 if sys.platform == "darwin" else 10))


def race(commands, rounds, cwd):
    results = [[measure(command, cwd) for command in commands] for _ in range(rounds)]
    return [Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*results, strict=True)]


def report(work, ours, theirs, target, unit="s"):
    verdict = "ok" if ours / theirs <= target else "MISSED"
    print(
        f"{work:58} {ours:7.2f} / {theirs:7.2f} {unit:3} = {ours / theirs:5.2f}  (target {target}) {verdict}",
        flush=True,
    )


def download(requirement, folder):
    folder = folder / requirement.partition("=")[0]
    options = ["--quiet", "--no-deps", "--only-binary=:all:", "--dest", folder]
    subprocess.run([sys.executable, "-m", "pip", "download", *options, requirement], check=True)
    return next(folder.glob("*.whl"))


def against_the_checkers(wheel, target, rounds, folder):
    ours, *peers = race([[*command, wheel] for command in (FIRST, *OTHER_CHECKERS)], rounds, folder)
    name = wheel.name.partition("-")[0]
    report(f"{name}, first check: CPU against the three checkers", ours.cpu, sum(each.cpu for each in peers), target)


def small_wheels(folder, options):
    against_the_checkers(download("mmengine==0.8.1", folder), 1.2, options.rounds, folder)
    against_the_checkers(download("requests==2.32.5", folder), 0.8, options.rounds, folder)


def numpy_wheel(folder, options):
    numpy = download("numpy==2.4.6", folder)
    ours, peer = race([[*FIRST, numpy], [*VALIDATE[:-1], VALIDATE[-1] + PARSE, numpy]], options.rounds, folder)
    report("numpy, first check: CPU against validate_record and parsing", ours.cpu, peer.cpu, 0.75)
    measure([*SECOND, numpy], folder)
    plain, fast, peer = race([[*command, numpy] for command in (SECOND, FAST, VALIDATE)], options.rounds, folder)
    report("numpy, second check: CPU against validate_record", plain.cpu, peer.cpu, 1.2)
    report("the same with isal", fast.cpu, peer.cpu, 1.0)
    against_the_checkers(numpy, 0.3, min(options.rounds, 3), folder)


def large_wheel(folder, options):
    large = options.large
    wheel = Path(large).absolute() if large.endswith(".whl") else download(large, folder)
    name, cost = wheel.name.partition("-")[0], measure([*FIRST, wheel], folder)
    report(f"{name}, first check: wall time against its own CPU time", cost.wall, cost.cpu, 0.65)
    report(f"{name}, first check: peak memory", cost.mebibytes, 300, 1.0, "MiB")


def scaling(folder, options):
    def modules(number):
        return {f"demo/p{index // 100}/m{index}.py": f"import os\nVALUE = {index}\n" for index in range(number)}

    few, many = (make_wheel(folder / f"members{number}", modules(number)) for number in (10_000, 100_000))
    small, large = race([[*FIRST, few], [*FIRST, many]], 1, folder)
    report("100,000 members against 10,000: CPU", large.cpu, small.cpu, 12)
    for number in (10, 100):
        for minor in range(number):
            make_wheel(folder / f"wheels{number}", modules(300), tag=f"py3-none-manylinux_2_{minor}_x86_64")
    small, large = race([[*FIRST, "wheels10"], [*FIRST, "wheels100"]], 2, folder)
    report("100 wheels of a release against 10: CPU", large.cpu, small.cpu, 12)
    costs = []
    for mebibytes in (64, 2048):
        path = make_wheel(folder / f"member{mebibytes}")
        with (
            zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive,
            archive.open("demo/big", "w", force_zip64=True) as member,
        ):
            for _ in range(mebibytes):
                member.write(bytes(2**20))
        costs.append(measure([*FIRST, path], folder))
    report("a 2 GiB member against one of 64 MiB: peak memory", costs[1].mebibytes, costs[0].mebibytes, 1.1, "MiB")


def tenfold_inputs(folder, options):
    cases = [
        ("requirements, half of them dropped", growth.dropped_requirements, 200),
        ("unknown requirements and undeclared imports", growth.undeclared_imports, 100),
        ("lost files", growth.lost_files, 300),
        ("lost files in subpackages", growth.lost_files_in_subpackages, 300),
        ("sdist members", growth.members_of_an_sdist, 300),
        (".pem files in an sdist", growth.certificates_in_an_sdist, 15),
    ]
    for noun, make_input, number in cases:
        inputs = [make_input(folder / f"{make_input.__name__}{each}", each) for each in (number, 10 * number)]
        small, large = race([[*FIRST, *arguments] for arguments in inputs], min(options.rounds, 3), folder)
        report(f"{10 * number:,} {noun} against {number}: CPU", large.cpu, small.cpu, 12)


def environment_with(folder, *requirements):
    """Return the Python of a new environment that has only these projects and what they require."""
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "--quiet", *requirements], check=True)
    return python


def unused_plugin(folder, options):
    """Two environments are needed, since `-p no:wheelcheck` would leave on any plugin that our dependencies bring."""
    pytest = f"pytest=={version('pytest')}"
    pythons = [environment_with(folder / "with-us", pytest, PROJECT), environment_with(folder / "alone", pytest)]
    project = make_project(folder / "bystander", files={"test_other.py": "def test_it():\n    assert 1 + 1 == 2\n"})
    ours, alone = race([[python, "-m", "pytest", "-q"] for python in pythons], 3 * options.rounds, project)
    report("a pytest run that does not use us: CPU against pytest alone", ours.cpu, alone.cpu, 1.25)


def after_an_edit(folder, options):
    project = commit_all(make_project(folder / "project"))
    twin = shutil.copytree(project, folder / "twin")
    measure(SECOND, project)  # makes the build environment
    edit = "import pathlib, time; pathlib.Path('demo/__init__.py').write_text(f'VALUE = {time.time()}'); "
    check = [sys.executable, "-c", CHECK.format(WITHOUT_ISAL + edit)]
    ours, peer = race([check, [sys.executable, "-m", "build", twin]], options.rounds, project)
    report("a check after an edit against python -m build: CPU", ours.cpu, peer.cpu, 0.4)


GROUPS = {
    "small": small_wheels,
    "numpy": numpy_wheel,
    "large": large_wheel,
    "scaling": scaling,
    "growth": tenfold_inputs,
    "plugin": unused_plugin,
    "build": after_an_edit,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", default="tensorflow-cpu==2.19.0", help="a wheel of about 200 MB, or its requirement")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS, help="the groups of rows to measure")
    arguments = parser.parse_args()
    # The peers have their bytecode from pip. Without ours, an editable install would be compiled in every run.
    compileall.compile_dir(Path(pytest_wheelcheck.__file__).parent, quiet=1)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["WHEELCHECK_CACHE_DIR"] = str(folder / "cache")
        os.environ.pop("TOX_PACKAGE", None)
        for group in arguments.only:
            GROUPS[group](folder, arguments)


if __name__ == "__main__":
    main()
