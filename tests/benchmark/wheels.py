"""Times wheelcheck against its peers, as whole processes in alternation, and prints ratios. Run: tox -e benchmark

Each figure is the least of several runs. Needs a POSIX system, for the CPU time and memory of one child.
"""

import argparse
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.projects import make_project
from support.wheels import make_wheel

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


def against_peers(folder, rounds):
    numpy, small, tiny = (download(each, folder) for each in ("numpy==2.4.6", "mmengine==0.8.1", "requests==2.32.5"))
    ours, peer = race([[*FIRST, numpy], [*VALIDATE[:-1], VALIDATE[-1] + PARSE, numpy]], rounds, folder)
    report("numpy, first check: CPU against validate_record and parsing", ours.cpu, peer.cpu, 0.75)
    measure([*SECOND, numpy], folder)
    plain, fast, peer = race([[*command, numpy] for command in (SECOND, FAST, VALIDATE)], rounds, folder)
    report("numpy, second check: CPU against validate_record", plain.cpu, peer.cpu, 1.2)
    report("the same with isal", fast.cpu, peer.cpu, 1.0)
    for wheel, times, target in ((numpy, 1, 0.2), (small, rounds, 0.8), (tiny, rounds, 0.8)):
        ours, *peers = race([[*command, wheel] for command in (FIRST, *OTHER_CHECKERS)], times, folder)
        name = wheel.name.partition("-")[0]
        report(
            f"{name}, first check: CPU against the three checkers", ours.cpu, sum(each.cpu for each in peers), target
        )


def large_wheel(folder, large):
    wheel = Path(large).absolute() if large.endswith(".whl") else download(large, folder)
    name, cost = wheel.name.partition("-")[0], measure([*FIRST, wheel], folder)
    report(f"{name}, first check: wall time against its own CPU time", cost.wall, cost.cpu, 0.65)
    report(f"{name}, first check: peak memory", cost.mebibytes, 300, 1.0, "MiB")


def scaling(folder):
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


def under_pytest(folder, rounds):
    pytest = [sys.executable, "-m", "pytest", "-q"]
    project = make_project(folder / "project", files={"test_other.py": "def test_it():\n    assert 1 + 1 == 2\n"})
    ours, bare = race([pytest, [*pytest, "-p", "no:wheelcheck"]], 3 * rounds, project)
    report("a pytest run that does not use us: CPU", ours.cpu, bare.cpu, 1.05)
    (project / "test_other.py").write_text("def test_it(wheel):\n    wheel.assert_valid()\n")
    twin = shutil.copytree(project, folder / "twin")
    subprocess.run(pytest, cwd=project, check=True, capture_output=True)
    ours, peer = race([pytest, [sys.executable, "-m", "build", twin]], 3, project)
    report("a second pytest run against python -m build: wall time", ours.wall, peer.wall, 0.2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", default="tensorflow-cpu==2.19.0", help="a wheel of about 200 MB, or its requirement")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["WHEELCHECK_CACHE_DIR"] = str(folder / "cache")
        os.environ.pop("TOX_PACKAGE", None)
        against_peers(folder, arguments.rounds)
        large_wheel(folder, arguments.large)
        scaling(folder)
        under_pytest(folder, arguments.rounds)


if __name__ == "__main__":
    main()
