"""What shows that an absent data file is not needed, and what only seems to."""

import pytest

from support.verdicts import refuses
from support.wheels import findings, make_wheel

RULE = "missing-data-file"
START = "import ctypes, other\nfrom importlib import metadata\nfrom pathlib import Path\nHERE = Path(__file__).parent\n"
READ = "(HERE / 'rates.json').read_text()"
WRITE = "(HERE / 'rates.json').write_text('')"


def wheel(folder, code, files=None, **options):
    return make_wheel(folder, {"demo/__init__.py": START + code, **(files or {})}, **options)


def levels(*arguments, **options):
    return [finding.severity for finding in findings(wheel(*arguments, **options), RULE)]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (f"{READ}\ndef save():\n    {WRITE}", ["warning"]),
        (f"def save():\n    {WRITE}\nsave()\n{READ}", []),
        (f"def save():\n    {WRITE}\ndef load():\n    {READ}", []),
        (f"if (HERE / 'rates.json').exists():\n    {READ}\ndef save():\n    {WRITE}", []),
        (f"def get():\n    other.fetch(dest=HERE / 'rates.json')\ndef load():\n    {READ}", []),
        (f"def get():\n    other.file_to_dict(HERE / 'rates.json')\ndef load():\n    {READ}", ["warning"]),
    ],
)
def test_a_writer_supplies_a_file_only_if_it_can_run_first(tmp_path, code, expected):
    assert levels(tmp_path, code) == expected


@pytest.mark.parametrize("path", ["HERE.parent / 'pyproject.toml'", "HERE / 'VERSION'"])
@pytest.mark.parametrize(
    "code",
    [
        "try:\n    v = metadata.version({name})\nexcept metadata.PackageNotFoundError:\n    v = open({path})",
        "def f():\n    return open({path})\ntry:\n    v = metadata.version({name})\nexcept Exception:\n    v = f()",
        "def find():\n    try:\n        return metadata.version({name})\n    except metadata.PackageNotFoundError:\n"
        "        pass\n    return open({path})\nv = find()",
    ],
)
def test_an_installed_wheel_finds_its_own_metadata(tmp_path, code, path):
    for name in ("'Demo'", "__name__"):
        assert levels(tmp_path, code.format(name=name, path=path)) == []
    assert levels(tmp_path, code.format(name="'demo-extras'", path=path)) != []


@pytest.mark.parametrize(
    ("files", "expected"),
    [({"demo.libs/libtiny-0123abcd.so.1": ""}, []), ({"demo.libs/libz.so.1": ""}, ["warning"]), ({}, ["warning"])],
)
def test_a_candidate_for_a_library_may_be_absent_if_the_library_is_shipped(tmp_path, files, expected):
    code = "if (HERE / 'libtiny.so').exists():\n    ctypes.CDLL(HERE / 'libtiny.so')"
    assert levels(tmp_path, code, files, tag="py3-none-manylinux_2_28_x86_64") == expected


def test_the_module_that_spells_the_name_is_blamed(tmp_path):
    files = {
        "demo/settings.py": f"{START}SKIN = HERE / 'skins' / 'plain'",
        "demo/article.py": "import copy\nfrom .settings import SKIN\ndef start():\n    return copy.deepcopy(SKIN)",
        "demo/skins/basic/page.html": "",
    }
    [finding] = findings(wheel(tmp_path, "", files), RULE)
    assert (finding.file, finding.line) == ("demo/settings.py", 5)


@pytest.mark.parametrize(
    "code",
    [
        f"for name in {[f'{number}.json' for number in range(65)]}:\n    open(HERE / name)",
        "".join(f"open(HERE / '{number}.json')\n" for number in range(2_001)),
    ],
    ids=["list", "lines"],
)
def test_a_search_that_gives_up_says_so(tmp_path, code):
    shipped = {f"demo/{number}.json": "" for number in range(code.count(".json") - 1)}
    assert "more files are read at demo/__init__.py:" in refuses(findings, wheel(tmp_path, code, shipped), RULE)


def test_a_long_list_that_names_no_file_is_no_reason_to_skip(tmp_path):
    code = f"for name in {[f'unit{number}' for number in range(99)]}:\n    other.register(name, HERE)"
    assert levels(tmp_path, code) == []


@pytest.mark.parametrize(
    ("init", "output", "expected"),
    [("", "table.json", ["note"]), ("import demo.refresh", "table.json", ["warning"]), ("", "out.json", ["warning"])],
)
def test_a_module_that_makes_a_shipped_file_may_run_before_the_release(tmp_path, init, output, expected):
    code = f"{START}def main():\n    (HERE / {output!r}).write_text({READ})"
    assert levels(tmp_path, init, {"demo/refresh.py": code, "demo/table.json": "{}"}) == expected


def listing(folder):
    return f"SHELF = {folder}\ndef names():\n    if SHELF.is_dir():\n        return list(SHELF.glob('*.md'))"


@pytest.mark.parametrize(
    ("code", "files", "expected"),
    [
        (listing("HERE.parent / 'recipes'"), {}, ["warning"]),
        (listing("HERE.parents[1] / 'recipes'"), {}, ["warning"]),
        (
            "def f():\n    p = HERE.parent / 'data' / 'a.csv'\n    if p.exists():\n        p.read_text()",
            {},
            ["warning"],
        ),
        (listing("HERE.parent / 'recipes'"), {"demo/recipes/a.md": ""}, []),
        (listing("HERE.parent / 'recipes'"), {"{data}/data/recipes/a.md": ""}, []),
        *((listing(f"HERE.parent / {name!r}"), {}, []) for name in ["tests", ".git", "numpy", "share", "plugins"]),
    ],
)
def test_a_test_does_not_excuse_a_data_folder_above_the_package(tmp_path, code, files, expected):
    assert levels(tmp_path, code, files) == expected


@pytest.mark.parametrize(
    ("code", "needed"),
    [
        ("app = Flask(__name__)\ndef home():\n    return app.send_static_file('a.html')", "static/a.html"),
        (
            "app = Flask(__name__, static_folder='web')\n"
            "def home():\n    return send_from_directory(app.static_folder, 'a.html')",
            "web/a.html",
        ),
        ("def home():\n    return send_from_directory(HERE / 'web', 'a.html')", "web/a.html"),
        ("files = StaticFiles(directory=HERE / 'ui')", "ui/a.js"),
        ("files = StaticFiles(packages=['demo', 'other'])", "statics/a.js"),
        ("files = StaticFiles(packages=[('demo', 'ui')])", "ui/a.js"),
    ],
)
def test_the_static_folders_of_flask_and_starlette(tmp_path, code, needed):
    start = "from flask import Flask, send_from_directory\nfrom starlette.staticfiles import StaticFiles\n"
    others = {"demo/web/b.html": "", "demo/static/b.html": ""}
    assert levels(tmp_path / "broken", start + code, others) == ["warning"]
    assert levels(tmp_path / "sound", start + code, others | {f"demo/{needed}": ""}) == []


def test_a_key_that_a_dictionary_lacks_gives_the_default(tmp_path):
    code = "SETTINGS = {'title': 'Demo'}\nopen(HERE / SETTINGS.get('page', 'a.html')).read()"
    assert levels(tmp_path / "sound", code, {"demo/a.html": ""}) == []
    assert levels(tmp_path / "broken", code, {"demo/b.html": ""})
