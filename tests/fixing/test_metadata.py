"""`wheelcheck fix` corrects metadata in the table that the build reads. Each edit is proved by a real build."""

import pytest

from pytest_wheelcheck._analysis.classifiers import meant_classifier
from pytest_wheelcheck._edits.edits import Replace, Setting, Unset
from pytest_wheelcheck._edits.writing import edited
from support.projects import commit_all, need_module, need_uv, needs_git, uv_backend, write_files
from support.verdicts import command
from support.wheels import make_wheel

INIT = "src/tides/__init__.py"
PLAIN = "[tool.wheelcheck.build]\nisolation = false\n"
NEEDS = "import tomllib\nimport yaml\n"
WRONG, RIGHT = "License :: OSI Approved :: MIT Licence", "License :: OSI Approved :: MIT License"


def system(requirement, backend):
    return f'[build-system]\nrequires = ["{requirement}"]\nbuild-backend = "{backend}"\n{PLAIN}'


def with_uv(fields="", tables=""):
    need_uv()
    start = system(uv_backend(), "uv_build")
    return f'{start}frontend = "uv"\n[project]\nname = "tides"\nversion = "1.0"\n{fields}{tables}'


def fix(folder, files, name="pyproject.toml"):
    done = command("fix", write_files(folder, files))
    return done, (folder / name).read_text()


def test_in_project(tmp_path):
    fields = f'requires-python = ">=3.9,!=3.9.1,<4"\nclassifiers = [\n  "{WRONG}",  # ours\n  "Private :: No",\n]\n'
    done, text = fix(tmp_path, {"pyproject.toml": with_uv(fields), INIT: NEEDS})
    fields = fields.replace(WRONG, RIGHT).replace("3.9,!=3.9.1", "3.11")
    assert (done.status, text) == (0, with_uv(f'{fields}dependencies = ["pyyaml"]\n'))


def test_in_the_table_of_poetry(tmp_path):
    need_module("poetry.core")
    before = system("poetry-core", "poetry.core.masonry.api") + (
        f'[tool.poetry]\nname = "tides"\nversion = "1.0"\ndescription = ""\nauthors = []\nclassifiers = ["{WRONG}"]\n'
        '[tool.poetry.dependencies]\npython = "^3.9"\n'
    )
    code = f"{NEEDS}import sys\nif sys.version_info < (3, 13):\n    import typing_extensions\n"
    done, text = fix(tmp_path, {"pyproject.toml": before, INIT: code})
    added = 'pyyaml = "*"\ntyping-extensions = { version = "*", markers = "python_version < \'3.13\'" }\n'
    assert (done.status, text) == (0, before.replace(WRONG, RIGHT).replace("^3.9", "^3.11") + added)


def test_in_setup_cfg(tmp_path):
    before = (
        f"[metadata]\nname = tides\nversion = 1.0\nclassifiers =\n    {WRONG}\n\n[options]\npython_requires = >=3.9\n"
    )
    files = {"pyproject.toml": system("setuptools", "setuptools.build_meta"), INIT: NEEDS}
    done, text = fix(tmp_path, {**files, "setup.cfg": f"[bdist_wheel]\nuniversal = 1\n\n{before}"}, "setup.cfg")
    after = before.replace(WRONG, RIGHT).replace("3.9", "3.11") + "install_requires =\n    pyyaml\n"
    assert (done.status, text) == (0, after)


def test_a_classifier_with_which_the_backend_refuses_to_build(tmp_path):
    need_module("hatchling")
    before = (
        system("hatchling", "hatchling.build") + f'[project]\nname = "tides"\nversion = "1"\nclassifiers = ["{WRONG}"]'
    )
    done, text = fix(tmp_path, {"pyproject.toml": before, INIT: ""})
    assert (done.status, text) == (0, before.replace(WRONG, RIGHT))


@pytest.mark.parametrize(
    ("fields", "files"),
    [
        ("", {INIT: "import fernlib"}),
        ("", {INIT: "import pytest"}),
        ("", {INIT: "import yaml", "src/tides/yaml.py": ""}),
        ("dependencies = [\"pyyaml; os_name == 'nt'\"]\n", {INIT: "import yaml"}),
        ('requires-python = ">=3.9,!=3.11.*"\n', {INIT: "import tomllib"}),
    ],
)
def test_what_takes_a_person_is_left(tmp_path, fields, files):
    done, text = fix(tmp_path, {"pyproject.toml": with_uv(fields), **files})
    assert (done.status, text) == (1, with_uv(fields))


def test_restored_code_may_have_findings_of_its_own(tmp_path):
    tables = '[tool.uv.build-backend]\nwheel-exclude = ["core.py"]\n'
    files = {INIT: "import tides.core", "src/tides/core.py": "import fernlib, yaml"}
    done, text = fix(tmp_path, {"pyproject.toml": with_uv(tables=tables), **files})
    assert (done.status, "core.py" in text, "pyyaml" in text) == (1, False, True)
    assert "fernlib" in done.out.partition("not fixed")[2]


@needs_git
def test_an_ignored_file_of_the_previous_release_comes_back(tmp_path):
    make_wheel(tmp_path / "old", {"tides/__init__.py": "", "tides/ports.json": "{}"}, name="tides", version="0.9")
    tables = '[tool.uv.build-backend]\nwheel-exclude = ["*.json"]\n[tool.wheelcheck]\nprevious = "../old"\n'
    files = {"pyproject.toml": with_uv(tables=tables), INIT: "", ".gitignore": "*.json\n", "src/tides/ports.json": "{}"}
    commit_all(write_files(tmp_path / "tides", files))
    done, text = fix(tmp_path / "tides", {})
    assert ("fixed [file-dropped]" in done.out, "*.json" in text) == (True, False)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (WRONG, RIGHT),
        ("programming language::python::3", "Programming Language :: Python :: 3"),
        ("Intended Audience :: Developer", "Intended Audience :: Developers"),
        ("Programing Language :: Python :: 3", "Programming Language :: Python :: 3"),
        ("Programming Language :: Python : 3", "Programming Language :: Python :: 3"),
        ("Programming Language :: Python :: 3.99", None),
        ("Programming Language :: Zag", None),
        ("Development Status :: 4 - Alpha", None),
        ("Private :: Do Not Upload", None),
        (RIGHT, None),
    ],
)
def test_only_a_typing_mistake_is_corrected(text, meant):
    assert meant_classifier(text) == meant


def test_a_comment_that_has_the_same_words_is_kept():
    old = b"# universal = true, 'a'\r\n[t]\r\nuniversal = true\r\nlist = ['a']\r\n"
    edits = [Unset(Setting("t", "universal")), Replace(Setting("t", "list"), "a", "b")]
    assert edited({"pyproject.toml": old}, edits) == {
        "pyproject.toml": b"# universal = true, 'a'\r\n[t]\r\nlist = ['b']\r\n"
    }
