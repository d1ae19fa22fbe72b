import ast
from pathlib import Path

import pytest

from pytest_wheelcheck._settings import load_settings
from support.binaries import elf
from support.projects import write_files
from support.sources import open_wheel
from support.verdicts import command, fails

FILES = {
    "demo/__init__.py": "def main(): pass\n",
    "demo/py.typed": "",
    "demo/sub/__init__.py": "",
    "demo/hub/a.json": "{}",
    "demo/hub/b.json": "{}",
    "{dist_info}/entry_points.txt": "[console_scripts]\nrun = demo:main\n",
}
WRITTEN = Path("tests", "test_wheel_contents.py")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_written_tests(wheel):
    names = {}
    exec(WRITTEN.read_bytes(), names)
    for name, test in names.items():
        if name.startswith("test_"):
            test(open_wheel(wheel.path, load_settings(Path.cwd())))


def test_init_writes_a_file_that_passes_today_and_notices_a_loss(made):
    wheel = made(FILES, metadata="Requires-Dist: six>1\n")
    assert command("init", wheel.path).status == 0
    assert [line.strip() for line in WRITTEN.read_text().splitlines() if "wheel." in line] == [
        'wheel.assert_top_level("demo")',
        'wheel.assert_contains("demo/sub/__init__.py")',
        "wheel.assert_typed()",
        'wheel.assert_data("demo/hub/a.json", "demo/hub/b.json")',
        'wheel.assert_requires("six")',
        'wheel.assert_scripts("run")',
        'wheel.assert_licenses("LICENSE")',
        "wheel.assert_valid()",
    ]
    run_written_tests(wheel)
    assert "demo/hub" in fails(run_written_tests, made(FILES | {"demo/hub/a.json": None}))
    run_written_tests(made(FILES | {"demo/hub/new.json": "{}"}, metadata="Requires-Dist: six\n"))


def test_init_allows_additions_and_new_hashes_where_it_counts(made):
    files = FILES | {f"demo/many/{n}.txt": "x" for n in range(201)} | {"demo/web/DejaVuSans.js": "x"}
    before, after = ({f"demo/web/chunk.{n}{hash}.js": "x" for n in (1, 2)} for hash in ("a2b3c4d", "f9e8d7c"))
    assert command("init", made(files | before).path).status == 0
    run_written_tests(made(files | after | {"demo/many/new.txt": "x", "demo/web/chunk.00aa11bb.js": "x"}))
    for lost in ("demo/many/7.txt", "demo/web/chunk.1a2b3c4d.js", "demo/web/DejaVuSans.js"):
        with pytest.raises(AssertionError):
            run_written_tests(made(files | before | {lost: None}))


@pytest.mark.parametrize("lost", ["demo/many/7.txt", "demo/kind19/a.txt", "demo/libfast.so.2", "demo/native.so"])
def test_init_notices_the_loss_of_any_data_file_or_library(made, lost):
    files = FILES | {f"demo/many/{n}.txt": "x" for n in range(60)} | {f"demo/kind{n}/a.txt": "x" for n in range(20)}
    files |= {"demo/libfast.so.2": elf(), "demo/native.so": elf()}
    tag = "py3-none-linux_x86_64"
    wheel = made(files, tag=tag)
    assert command("init", wheel.path).status == 0
    WRITTEN.write_text(WRITTEN.read_text().partition("def test_rules")[0])
    run_written_tests(wheel)
    assert lost.rpartition("/")[0] in fails(run_written_tests, made(files | {lost: None}, tag=tag))


@pytest.mark.parametrize(
    ("files", "folder"),
    [
        ({"src/demo/tests/unit/test_a.py": "", "examples/test_a.py": "", "examples/test_b.py": ""}, "src/demo/tests"),
        ({"tox.ini": "[pytest]\ntestpaths = docs checks", "docs/a.md": "", "checks/test_a.py": ""}, "checks"),
        ({"pyproject.toml": 'tool.pytest.testpaths = ["qa"]', "qa/conftest.py": "", "other/test_a.py": ""}, "qa"),
    ],
)
def test_init_writes_where_the_tests_are(made, files, folder):
    write_files(Path.cwd(), {"setup.py": ""} | files)
    assert command("init", made().path).status == 0
    assert Path(folder, WRITTEN.name).is_file()


@pytest.mark.parametrize("prefix", ["", "src/"])
def test_init_does_not_write_among_tests_that_ship(made, prefix):
    write_files(Path.cwd(), {"setup.py": "", f"{prefix}tides/tests/test_a.py": ""})
    wheel = made({"demo/__init__.py": "", "tides/tests/test_a.py": ""})
    assert "the wheel ships" in command("init", wheel.path).err
    assert list(Path().rglob(WRITTEN.name)) == [WRITTEN]
    WRITTEN.write_text("mine")
    assert (command("init", wheel.path).status, WRITTEN.read_text()) == (2, "mine")


def test_init_avoids_a_wheel_fixture_of_the_project(made):
    write_files(Path.cwd(), {"conftest.py": "import pytest\n@pytest.fixture(name='wheel')\ndef own(): ...\n"})
    wheel = made(FILES)
    assert "conftest.py has a `wheel` fixture" in command("init", wheel.path).err
    names = {}
    exec(WRITTEN.read_bytes(), names)
    names["test_data"](wheels=[wheel])
    assert "a.json" in fails(names["test_data"], wheels=[made(FILES | {"demo/hub/a.json": None})])


def test_init_passes_over_the_licences_of_bundled_code(made):
    files = {"demo/__init__.py": "", "demo/static/lib/LICENSE": "MIT", "demo/static/lib/a.js": "a()"}
    assert command("init", made(files).path).status == 0
    assert [line.strip() for line in WRITTEN.read_text().splitlines() if "assert_data" in line] == [
        'wheel.assert_data("demo/static/lib/a.js")'
    ]


def test_init_overwrites_nothing(made):
    WRITTEN.parent.mkdir()
    WRITTEN.write_text("mine")
    assert command("init", made().path).status == 2
    assert WRITTEN.read_text() == "mine"


def test_init_keeps_names_as_strings(made):
    name = "demo/x\"')\nimport os#é.txt"
    assert "unsafe-path" in command("init", made({"demo/__init__.py": "", name: "x"}).path).err
    nodes = list(ast.walk(ast.parse(WRITTEN.read_bytes())))
    assert not any(isinstance(node, ast.Import) for node in nodes)
    assert name in [node.value for node in nodes if isinstance(node, ast.Constant)]


def test_init_accepts_warnings_and_neither_errors_nor_secrets(made):
    files = {"demo/__init__.py": "from .gone import a\n", "demo/.env": "API_KEY=a1b2c3\n", "demo/a.pyc": "x"}
    path = made(files).path
    said = command("init", path).err
    assert [entry.text for entry in load_settings(Path.cwd()).accept] == ["bytecode-file: demo/a.pyc"]
    assert ".env" not in WRITTEN.read_text()
    for text in (said.partition("will fail")[2], command("check", path).out):
        assert [rule in text for rule in ("missing-module", "secret-file", "bytecode-file")] == [True, True, False]


@pytest.mark.parametrize("text", ["", 'fail-on = "warning"\n', "[tool.wheelcheck]\n"])
def test_init_writes_to_a_settings_file_of_any_form(made, text):
    Path("own.toml").write_text(text)
    path = made({"demo/__init__.py": "", "demo/a.pyc": "x"}).path
    assert command("init", path, "--config", "own.toml").status == 0
    assert command("check", path, "--config", "own.toml").status == 0


def test_init_writes_nothing_if_the_settings_are_read_only(made):
    Path("pyproject.toml").touch(0o444)
    done = command("init", made({"demo/__init__.py": "", "demo/a.pyc": "x"}).path)
    assert (done.status, WRITTEN.parent.exists(), Path("pyproject.toml").read_text()) == (2, False, "")


def test_show(made):
    files = FILES | {"demo/_c.abi3.so": elf(glibc=["GLIBC_2.17"])}
    path = made(files, tag="cp310-abi3-linux_x86_64", metadata="Requires-Dist: six\n").path
    out = command("show", path).out
    assert "requires:\n  six\n" in out
    assert "demo/_c.abi3.so: elf x86_64; " in out
    assert "        4 B    hub/\n        2 B      a.json\n" in out
    assert "a.json" not in command("show", path, "--depth", "2").out


def test_diff(made):
    old = made({"demo/a.py": "A = 1\n", "demo/gone.py": ""}).path
    new = made({"demo/b.py": "A = 1\n"}, version="2", metadata="Requires-Dist: six\n").path
    status, out, _ = command("diff", old, new)
    assert (status, out.splitlines()[1:]) == (1, ["+ requires six", "- demo/gone.py", "~ demo/a.py -> demo/b.py"])
    assert command("diff", old, old).status == 0


def test_rules():
    assert "zip-corrupt" in command("rules").out
    assert "Cause:" in command("rules", "module-shadowed").out
    assert "did you mean 'module-shadowed'" in command("rules", "module-shadow").err
