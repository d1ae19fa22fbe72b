"""What the manual shows is run, and what the product has is in the manual."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import pytest_wheelcheck
from pytest_wheelcheck import BuildLog, Installation, Sdist, Wheel, WheelSet, _settings
from pytest_wheelcheck._checks.rule import Evidence
from pytest_wheelcheck._wheel.wheelfile import WheelFile
from support.index import index  # noqa: F401
from support.projects import make_project, need_module, write_files
from support.verdicts import command
from support.wheels import make_wheel

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "docs" / "examples" / "README.md"]
FILES = {
    "demo/__init__.py": "def main(): pass\n",
    "demo/py.typed": "",
    "demo/hub/models.json": '{"default": "small"}',
    "demo/hub/sizes.json": "[]",
    "demo/templates/a.html": "{{ a }}",
    "demo/table.csv": "a,b\n",
    "{dist_info}/entry_points.txt": "[console_scripts]\ndemo = demo:main\n",
}
METADATA = "Requires-Dist: packaging>=24\nProvides-Extra: yaml\nRequires-Dist: PyYAML; extra == 'yaml'\n"


def text_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text_of(page))


def execute(line, folder):
    """Run a line of the manual, less any redirection, as its reader would."""
    program, *arguments = shlex.split(line.partition(" >> ")[0])
    module = {"wheelcheck": "pytest_wheelcheck"}.get(program, program)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    return subprocess.run(
        [sys.executable, "-m", module, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )


def assert_all_succeed(lines, folder):
    assert lines
    for line in lines:
        done = execute(line, folder)
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"


def assert_twine_accepts(project, option=""):
    need_module("nh3")  # for twine's renderer
    assert_all_succeed([f"twine check {option} dist/*"], project)


def test_the_tutorial_and_the_readme(tmp_path):
    project = shutil.copytree(ROOT / "docs" / "examples" / "tutorial", tmp_path / "tides")
    (first, snapshot), (failure,), (fix,) = (blocks("tutorial.md", kind) for kind in ("python", "text", "toml"))
    assert first in blocks("../README.md", "python")[0]
    assert blocks("../README.md", "text") == [failure]
    write_files(project, {"tests/test_wheel_contents.py": first})
    assert failure in execute("pytest", project).stdout
    assert blocks("fixing.md", "text")[0].partition("\n")[2] in execute("wheelcheck fix", project).stdout
    assert (project / "pyproject.toml").read_text().endswith(fix)
    assert_all_succeed(["pytest"], project)
    rules, *later = (block.splitlines() for block in blocks("tutorial.md", "sh"))
    assert_all_succeed(rules, project)
    write_files(project, {"tests/test_wheel_contents.py": first + snapshot})
    assert_all_succeed([line for lines in later for line in lines], project)
    assert "file tides/ports/brest.json" in (project / "tests" / "snapshots" / "tides.txt").read_text()
    assert_twine_accepts(project)


def test_the_readme_starts_with_the_commands_of_a_release():
    _install, *commands = blocks("../README.md", "console")[0].splitlines()
    shown = [line.removeprefix("$ ").partition("#")[0].strip() for line in commands]
    assert shown == blocks("release.md", "sh")[0].splitlines()


def test_the_commands_and_the_ci_steps(tmp_path):
    project = make_project(
        tmp_path, "flit-core", {"tests/test_wheel_contents.py": "def test(wheel): wheel.assert_valid()"}
    )
    steps = [step.get("run", "") for step in yaml.safe_load(blocks("ci.md", "yaml")[0])["jobs"]["wheel"]["steps"]]
    assert_all_succeed([step for step in steps if step.startswith(("wheelcheck", "pytest"))], project)
    assert_twine_accepts(project, "--strict")
    assert_all_succeed(blocks("release.md", "sh")[0].splitlines(), project)
    write_files(project, {"tests/test_sdist.py": blocks("release.md", "python")[0]})
    assert_all_succeed(["pytest tests/test_sdist.py --wheelcheck-wheel=dist"], project)
    assert_all_succeed(blocks("commands.md", "sh")[0].splitlines(), project)


def test_the_report_of_a_release(tmp_path):
    code = {"demo/__init__.py": ""}
    translations = {f"demo/locale/{language}/demo.mo": language for language in ("de", "fr")}
    tags = [f"{python}-none-{system}" for python in ("cp312", "cp313") for system in ("manylinux1_x86_64", "win_amd64")]
    for tag in tags:
        make_wheel(tmp_path / "old", code | translations, tag=tag)
    for tag in tags[:-1]:
        make_wheel(tmp_path / "dist", code, version="1.1", tag=tag)
    printed = execute("wheelcheck check dist --previous old", tmp_path).stdout.partition("skipped: ")[0]
    figures = r"[\d.]+ \w*B \(.*?%\)|\d+ checks run, \d+ skipped"
    assert re.sub(figures, "", printed).split() == re.sub(figures, "", blocks("release.md", "text")[0]).split()


def test_the_examples_of_matchers(tmp_path, index):  # noqa: F811
    index.add_wheel(FILES, version="0.9", metadata=METADATA + "Requires-Dist: six\n")
    for platform in ("manylinux_2_28_x86_64", "win_amd64"):
        make_wheel(tmp_path / "dist", FILES, metadata=METADATA, tag=f"py3-none-{platform}")
    code = "\n".join(block for page in ("matchers.md", "migrating.md") for block in blocks(page, "python"))
    sources = {name: data for name, data in FILES.items() if name.startswith("demo/")}
    write_files(tmp_path, sources | {"pyproject.toml": "", "test_examples.py": code})
    assert "11 passed" in execute("pytest --wheelcheck-wheel=dist", tmp_path).stdout


@pytest.mark.published
@pytest.mark.parametrize(("lost", "result"), [((), "2 passed"), (("demo/table.csv", "demo/py.typed"), "2 failed")])
def test_the_examples_of_a_suite_and_mypy_against_the_wheel(tmp_path, lost, result):
    sources = {"demo/__init__.py": "def main() -> None: ...\n", "demo/py.typed": "", "demo/table.csv": "a,b\n"}
    make_wheel(tmp_path / "dist", {name: text for name, text in sources.items() if name not in lost})
    suite = "import demo, os\ndef test_table(): assert 'table.csv' in os.listdir(demo.__path__[0])\n"
    examples = blocks("fixtures.md", "python")[-1]
    tests = {"tests/__init__.py": "", "tests/test_table.py": suite, "tests/test_wheel_runs.py": examples}
    write_files(tmp_path, sources | tests | {"pytest.ini": "[pytest]\n"})
    assert result in execute("pytest tests/test_wheel_runs.py --wheelcheck-wheel=dist", tmp_path).stdout


def test_the_example_of_a_rule(made):
    names = {"__name__": "example"}
    exec(blocks("architecture.md", "python")[0], names)
    (problem,) = names["core_dump"].check(Evidence(WheelFile(made({"demo/core": "x", "demo/core.py": ""}).path)))
    assert problem.paths == ("demo/core",)


def test_the_example_of_a_snapshot(made, tmp_path):
    files = {
        "cx/__init__.py": "",
        "cx/_core.pyd": "",
        "{dist_info}/entry_points.txt": "[console_scripts]\ncx=cx.cli:main",
    }
    wheel = made(
        files, name="cx", tag="cp312-cp312-win_amd64", metadata="Requires-Python: >=3.10\nRequires-Dist: numpy>=2\n"
    )
    wheel.assert_matches_snapshot(write_files(tmp_path, {"cx.txt": blocks("matchers.md", "text")[0]}) / "cx.txt")


def test_every_example_of_settings_is_valid(tmp_path):
    examples = [block for page in PAGES for block in blocks(page, "toml") if "tool.wheelcheck" in block]
    assert len(examples) >= 3
    for example in examples:
        assert _settings.load_settings(write_files(tmp_path, {"pyproject.toml": example})) != _settings.Settings(
            tmp_path
        )


def test_the_rule_reference_is_current():
    assert text_of("rules.md") == command("rules", "--format", "markdown").out


def test_ci_runs_the_readmes_test_command():
    assert blocks("../README.md", "sh")[1].strip() in (ROOT / ".ci" / "run").read_text(encoding="utf-8")


def test_the_readmes_windows_commands_are_its_others():
    posix = "".join(blocks("../README.md", "sh")[:2])
    assert blocks("../README.md", "bat") == [
        posix.replace("python3", "python").replace("bin/", "Scripts/").replace("/", "\\")
    ]


@pytest.mark.parametrize(
    ("names", "pages"),
    [
        (dir(Wheel), ["matchers.md"]),
        (vars(WheelSet), ["matchers.md"]),
        (vars(BuildLog), ["logs.md"]),
        (vars(Sdist), ["release.md"]),
        (vars(Installation), ["fixtures.md"]),
        (pytest_wheelcheck.__all__, PAGES[1:]),
        (_settings.READERS, ["settings.md"]),
    ],
    ids=["Wheel", "WheelSet", "BuildLog", "Sdist", "Installation", "exports", "settings"],
)
def test_every_public_name_is_documented(names, pages):
    text = "".join(map(text_of, pages))
    assert [name for name in names if not name.startswith("_") and not re.search(rf"[`.]{name}[`(]", text)] == []


@pytest.mark.parametrize("name", ["check", "fix", "log", "show", "diff", "build", "init", "rules"])
def test_every_option_of_a_command_is_documented(name):
    options = set(re.findall(r"--[\w-]+", command(name, "--help").out)) - {"--help"}
    assert options - set(re.findall(r"--[\w-]+", text_of("commands.md"))) == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    broken = []
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        path = page.parent / target if target else page
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8")) if anchor and path.exists() else []
        anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        if not path.exists() or (anchor and anchor not in anchors):
            broken.append(f"{target}#{anchor}")
    assert broken == []
