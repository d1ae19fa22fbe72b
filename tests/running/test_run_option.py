import json
import re
import sys
import tempfile

import pytest

from support.index import closed_index_url, use_index
from support.verdicts import command
from support.wheels import make_wheel

RULES = ["install-failed", "import-failed", "entry-point-failed"]
FOREIGN = "py3-none-win_ia64"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(*arguments):
    status, out, _ = command("check", "--format=json", "--select=junk-file", *arguments)
    return status, json.loads(out)["wheels"]


def rules(wheel):
    return [finding["rule"] for finding in wheel["findings"]]


def test_nothing_runs_unless_asked(tmp_path):
    wheel = make_wheel(tmp_path, {"demo/__init__.py": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    for options in ([], ["--select=*"]):
        status, out, _ = command("check", wheel, *options)
        assert status != 2
        assert not any(name in out for name in RULES)
    status, _, err = command("check", wheel, "--select=import-failed")
    assert (status, "needs --run" in err) == (2, True)
    assert not (tmp_path / "ran").exists()


def test_findings_the_imports_expectation_and_a_wheel_for_another_machine(tmp_path, monkeypatch):
    files = {"demo/__init__.py": "", "demo/a.py": "1 / 0", "demo/b.py": "[][0]", "demo/__main__.py": ""}
    files["{dist_info}/entry_points.txt"] = "[console_scripts]\ndemo = demo:gone"
    wheels = [make_wheel(tmp_path, files), make_wheel(tmp_path, files, tag=FOREIGN)]
    (tmp_path / "pyproject.toml").write_text(
        '[tool.wheelcheck]\nimports = ["demo.a"]\nper-file-ignores = { "demo/b.py" = ["import-failed"] }'
    )
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    status, (ours, foreign) = check("--run", "--select=expect-*", *wheels)
    assert (status, rules(ours)) == (1, ["expect-imports", "import-failed", "entry-point-failed"])
    assert ours["findings"][1]["paths"] == ["demo/a.py"]
    assert ours["remarks"] == ["1 module imported, 0 entry points loaded, 3 failed, 1 skipped: 1 named __main__"]
    assert foreign["skipped"] == ["expect-imports", *RULES]
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [({"tag": FOREIGN}, "no wheel can run here"), ({"files": {"demo/a.pyi": ""}}, "nothing could be imported")],
)
def test_running_nothing_is_no_pass(tmp_path, options, message):
    status, _, err = command("check", "--run", make_wheel(tmp_path, **options))
    assert status == 2
    assert message in err


def test_unmet_requirements_are_a_finding_only_while_the_index_answers(tmp_path, monkeypatch):
    wheel = make_wheel(tmp_path, metadata="Requires-Dist: absent\n")
    (tmp_path / "pyproject.toml").write_text('[tool.wheelcheck]\nimports = ["demo"]')
    status, (result,) = check("--run", "--select=expect-*", wheel)
    assert (status, rules(result), result["skipped"]) == (1, ["install-failed"], ["expect-imports", *RULES[1:]])
    assert "absent" in result["findings"][0]["message"].splitlines()[0]
    use_index(monkeypatch, closed_index_url())
    status, _, err = command("check", "--run", wheel)
    assert (status, "no answer from" in err) == (2, True)


def test_a_sibling_comes_before_the_index_and_only_if_it_is_required(tmp_path, index):
    index.add_wheel({"core/__init__.py": "raise ValueError('published')"}, name="core", version="9.0")
    code = "import core, importlib.util\nassert not importlib.util.find_spec('unrelated')"
    make_wheel(tmp_path / "a b", {"demo/__init__.py": code}, metadata="Requires-Dist: Core\n")
    for name in ("core", "unrelated"):
        make_wheel(tmp_path / "a b", name=name)
    (tmp_path / "pyproject.toml").write_text("[tool.wheelcheck]\nrun = true")
    status, out, _ = command("check", "a b")
    assert (status, out.count("1 module imported")) == (0, 3)
    assert "import-failed" in check("a b")[1][0]["skipped"]


def test_a_failure_that_was_foreseen_stands_under_the_finding_that_has_the_fix(tmp_path):
    files = {
        "demo/__init__.py": "",
        "demo/a.py": "from . import gone",
        "demo/b.py": "def (:",
        "demo/c.py": "import absent",
        "demo/d.py": "1 / 0\nimport demo.other",
        "{dist_info}/entry_points.txt": "[console_scripts]\ndemo = demo:main",
    }
    out = command("check", "--run", make_wheel(tmp_path, files), make_wheel(tmp_path, files, tag=FOREIGN)).out
    assert re.findall(r"(?m)^  error \[([\w-]+)\].*\n(?: +in: .*\n)?(?: +also \[([\w-]+)\])?", out) == [
        ("import-failed", ""),
        ("entry-point-target-missing", "entry-point-failed"),
        ("syntax-error", "import-failed"),
        ("missing-module", "import-failed"),
        ("undeclared-dependency", "import-failed"),
    ]
    assert out.count("demo.gone is not in the wheel") == 1
    assert "warning [missing-module] demo.other" in out


def levels(wheel):
    return {(each["rule"], *each["subjects"]): each["severity"] for each in wheel["findings"]}


def test_a_failure_that_only_a_guess_excuses_is_a_note(tmp_path):
    files = {"demo/contrib/fernlib.py": "import fernlib", "demo/web.py": "import twig"}
    files |= {"demo/testing.py": "import pytest", "demo/sphinx.py": "import docutils"}
    files["demo/qt.py"] = "import importlib.util as u\nif not u.find_spec('qt'):\n    raise ImportError('install qt')"
    files["demo/native.py"] = "raise OSError('no such device')"
    files["demo/__init__.py"] = "try:\n    from . import native\nexcept Exception:\n    pass"
    wheel = make_wheel(tmp_path, files, metadata="Provides-Extra: web\nRequires-Dist: trunk; extra == 'web'\n")
    status, (result,) = check("--run", wheel)
    modules = ("demo.contrib.fernlib", "demo.web", "demo.testing", "demo.sphinx", "demo.native", "demo.qt")
    assert (status, levels(result)) == (0, {("import-failed", module): "note" for module in modules})


def test_what_a_run_shows_to_work_is_not_reported_as_broken(tmp_path, index):
    shared = {"fernlib.py": "", "demo/extra.py": "def main(): pass", "demo/rates.json": "{}"}
    index.add_wheel({"twig/__init__.py": "", **shared}, name="twig")
    code = "import pathlib, fernlib, demo.extra\n(pathlib.Path(__file__).parent / 'rates.json').read_text()"
    files = {"demo/__init__.py": code, "demo/later.py": "def load():\n    import demo.gone"}
    files["{dist_info}/entry_points.txt"] = "[console_scripts]\ndemo = demo.extra:main"
    wheel = make_wheel(tmp_path / "dist", files, metadata="Requires-Dist: twig\n")
    select = "--select=undeclared-dependency,missing-module,missing-data-file,entry-point-target-missing"
    read = levels(check(select, wheel)[1][0])
    assert len(read) == 5
    assert "note" not in read.values()
    run = levels(check(select, "--run", wheel)[1][0])
    assert run == dict.fromkeys(read, "note") | {("missing-module", "demo.gone"): "warning"}


def test_a_run_shows_nothing_of_another_python(tmp_path, index):
    index.add_wheel({"fernlib.py": ""}, name="fernlib")
    metadata = f"Requires-Dist: fernlib; python_version == '3.{sys.version_info.minor}'\n"
    wheel = make_wheel(tmp_path / "dist", {"demo/__init__.py": "import fernlib"}, metadata=metadata)
    status, (result,) = check("--select=undeclared-dependency", "--run", wheel)
    assert (status, levels(result)) == (1, {("undeclared-dependency", "fernlib"): "warning"})


def test_the_real_environment_overrules_the_table(tmp_path, index):
    index.add_wheel({"requests.py": ""}, name="requests")
    wheel = make_wheel(tmp_path / "dist", {"demo/__init__.py": "import urllib3"}, metadata="Requires-Dist: requests\n")
    assert levels(check("--select=undeclared-dependency", wheel)[1][0]) == {
        ("undeclared-dependency", "urllib3"): "note"
    }
    status, (result,) = check("--select=undeclared-dependency", "--run", wheel)
    assert (status, levels(result)) == (1, {("import-failed", "demo"): "error"})
