import sys

import pytest

from support.wheels import findings, make_wheel

IMPORTS = "import os, pkgutil, pkg_resources\nfrom importlib import resources\nfrom pathlib import Path\n"
HERE = "HERE = Path(__file__).resolve().parent\n"

LOADS = [
    "open(os.path.join(os.path.dirname(__file__), 'data', 'a.json'))",
    "open(os.path.dirname(os.path.abspath(__file__)) + '/data/a.json', 'rb')",
    "open('%s/data/a.json' % os.path.split(__file__)[0])",
    "open('{}/data/a.json'.format(os.path.dirname(__file__)))",
    "(Path(__file__).parents[1] / 'demo' / 'data/a.json').read_text()",
    "Path(__file__).with_name('data').joinpath('a.json').open()",
    HERE + "def f():\n    with open(f'{HERE}/data/a.json') as file:\n        pass",
    HERE + "NAME = 'a.json'\ndef f():\n    path = HERE / 'data' / NAME\n    return json.loads(path.read_bytes())",
    HERE + "def find(*parts):\n    return HERE.joinpath('data', *parts)\nopen(find('a.json'))",
    HERE + "def get(name):\n    return (HERE / 'data' / f'{name}.json').read_text()\nget(name='a')",
    HERE + "class A:\n  def __init__(self):\n    self.at = HERE / 'data'\n  def f(self):\n    open(self.at / 'a.json')",
    HERE + "TABLE = Table(HERE / 'data' / 'a.json')",
    HERE + "path = HERE / 'data/a.json'\nif not path.exists():\n    raise RuntimeError",
    "import sys\nopen(os.path.join(getattr(sys, '_MEIPASS', os.path.dirname(__file__)), 'data/a.json'))",
    "from lark import Lark\nLark.open('data/a.json', rel_to=__file__)",
    HERE + "shutil.copy(src=HERE / 'data/a.json', dst=out)",
    "pkgutil.get_data(__name__, 'data/a.json')",
    "pkg_resources.resource_string('demo', 'data/a.json')",
    "open(pkg_resources.resource_filename(__name__, 'data/a.json'))",
    "resources.read_text('demo.data', 'a.json', encoding='utf-8')",
    "resources.files(__package__ or 'demo').joinpath('data/a.json').read_text()",
    HERE + "open(HERE / 'data/a.json')\nif __name__ == '__main__':\n    open(HERE / 'data/a.json', 'w')",
    "resources.files().joinpath('data/a.json').read_text()",
    "resources.files(__package__).joinpath('data').joinpath('a.json').read_text()",
    "with resources.as_file(resources.files('demo') / 'data' / 'a.json') as path:\n    numpy.load(path)",
    "with resources.path('demo.data', 'a.json') as path:\n    open(path)",
    "import demo\n(resources.files(demo) / 'data/a.json').read_text()",
    "import demo\nopen(os.path.join(demo.__path__[0], 'data', 'a.json'))",
    "import sys\nopen(Path(sys.modules[__name__].__file__).parent / 'data/a.json')",
    "import importlib.util\nopen(Path(importlib.util.find_spec('demo').origin).parent / 'data/a.json')",
    "import inspect\nclass A:\n  def f(self):\n    open(Path(inspect.getfile(A)).parent / 'data/a.json')",
    HERE + "NAMES = ('data/a.json',)\ndef f():\n    return [(HERE / name).read_text() for name in NAMES]",
    HERE + "FILES = {'a': 'a.json'}\ndef f(key):\n    open(HERE / 'data' / FILES[key])",
    HERE + "PAIRS = [('a.json', 1)]\nfor name, size in PAIRS:\n    shutil.copy(HERE / 'data' / name, out)",
    HERE + "class A:\n  def f(self):\n    open(HERE / 'data' / self.name)\nclass B(A):\n  name = 'a.json'",
    HERE
    + "class A:\n  def __init__(self, n):\n    self.n = n\n  def f(self):\n    open(HERE / self.n)\nA('data/a.json')",
    HERE + "def f():\n    def get(name):\n        return open(HERE / 'data' / name)\n    get('a.json')",
    HERE + "def f(path=None):\n    if path is None:\n        path = HERE / 'data/a.json'\n    use(path)",
    HERE + "def f(path=HERE / 'data/a.json'):\n    return open(path)",
    HERE + "def f(window):\n    if window:\n        return open(HERE / 'data/a.json')",
    HERE + "path = HERE / 'use.json'\nif not path.exists():\n    path = HERE / 'data/a.json'\nopen(path)",
    HERE + "try:\n    open(HERE / 'data/a.json')\nexcept OSError as error:\n    raise Broken from error",
    HERE + "def f():\n  for p in [HERE / 'data/a.json']:\n    if p.exists():\n      return p\n  raise Broken",
    "open(resources.files(__spec__ and __spec__.parent) / 'data/a.json')",
    HERE + "assert (HERE / 'data/a.json').is_file()",
    HERE + "import jinja2\njinja2.Environment(loader=jinja2.FileSystemLoader(HERE)).get_template('data/a.json')",
    "def get(package, name):\n    return resources.files(package) / name\nget('demo.data', 'a.json').read_text()",
    "(resources.files(__name__.rpartition('.')[0]) / 'data/a.json').read_text()",
    HERE + "def get(form):\n    path = HERE / form\n    open(path.parent / path.name.format('a'))\nget('data/{}.json')",
    HERE + "from sphinx.util.template import SphinxRenderer\nSphinxRenderer(HERE / 'data').render('a.json', {})",
    HERE + "from tornado import template\ntemplate.Loader(HERE / 'data').load('a.json')",
]


def check(folder, code, files=None):
    path = make_wheel(folder, {"demo/__init__.py": "", "demo/use.py": IMPORTS + code, **(files or {})})
    return findings(path, "missing-data-file")


@pytest.mark.parametrize("code", LOADS)
def test_a_loaded_file_must_be_shipped(tmp_path, code):
    [finding] = check(tmp_path, code)
    assert "demo/data/a.json" in finding.message
    assert (finding.paths, finding.severity) == (("demo/use.py",), "warning")
    assert check(tmp_path, code, {"demo/data/a.json": "{}"}) == []


@pytest.mark.parametrize(
    "code",
    [
        "open(HERE / 'a.json', 'w')",
        "open(HERE / 'a.json', mode=mode)",
        "(HERE / 'a.json').write_text('')\n(HERE / 'a.json').read_text()",
        "cache = HERE / 'cache'\ncache.mkdir()\nopen(cache / 'a.json')",
        "shutil.copy(source, HERE / 'a.json')",
        "if __name__ == '__main__':\n    open(HERE / 'a.json')",
        "def f(HERE):\n    open(HERE / 'a.json')",
        "def f(name):\n    open(HERE / name)",
        "CACHE = HERE / 'parser.bin'\nParser(cache=CACHE)",
        "pyplot.savefig(HERE / 'a.png')",
        "import shelve\nshelve.open(str(HERE / 'store'))",
        "import sqlite3\nsqlite3.connect(HERE / 'a.db')",
        "import sqlite3\n(HERE / 'data').mkdir()\nsqlite3.connect(HERE / 'data/a.db')",
        "import subprocess\nsubprocess.run(['cc', '-o', HERE / 'a.so'])\nCDLL(HERE / 'a.so')",
        "if (HERE.parent / 'setup.py').exists():\n    open(HERE / 'a.bin')",
        "LOG = HERE / 'debug.log'",
        "sys.path.insert(0, str(HERE / 'plugins'))",
        "pkgutil.get_data('other', 'a.json')",
        "import sys\nif sys.version_info < (3,):\n    open(HERE / 'a.json')",
        "import sys\nif getattr(sys, 'frozen', False):\n    open(HERE / 'a.json')",
        "try:\n    open(HERE / 'use.py')\nexcept OSError:\n    open(HERE / 'a.json')",
        "path = HERE / 'use.py'\nif not path.exists():\n    path = HERE / 'a.bin'\nopen(path)",
        "def f():\n  for name in ('a.bin', 'use.py'):\n    if (HERE / name).exists():\n      return name\n  raise E",
        "def get(name):\n    path = HERE / name\n    urlretrieve(url, path)\n    return open(path)\nget('a.bin')",
        "log.info('see %s', HERE / 'a.bin')",
        "run(f'{HERE}/use.py:main')",
        "import other\nopen(os.path.join(os.path.dirname(other.__file__), 'a.json'))",
        '"""open(HERE / \'a.json\')"""',
    ],
)
def test_files_that_are_written_spare_or_not_ours_are_left_alone(tmp_path, code):
    assert check(tmp_path, HERE + code) == []


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        (HERE + "os.listdir(HERE / 'templates')", "demo/templates"),
        (HERE + "glob.glob(str(HERE / 'templates' / '*.html'))", "demo/templates/*.html"),
        (HERE + "def f(kind):\n    open(HERE / 'templates' / (kind.lower() + '.html'))", "demo/templates/*.html"),
        (HERE + "FOLDERS = [HERE / 'templates']", "demo/templates"),
        ("import jinja2\njinja2.PackageLoader('demo')", "demo/templates"),
        ("from django.views import View\nclass A(View):\n    template_name = 'demo/a.html'", "templates/demo/a.html"),
        ("import django.db\nclass A:\n    change_list_template = 'admin/demo/a.html'", "templates/admin/demo/a.html"),
        ("import flask\napp = flask.Flask(__name__)\nflask.render_template('a.html')", "demo/templates/a.html"),
    ],
)
def test_a_folder_that_is_read_must_be_shipped(tmp_path, code, wanted):
    [finding] = check(tmp_path, code)
    assert wanted in finding.message
    shipped = "demo/templates" + (wanted.partition("templates")[2].replace("*", "a") or "/a.html")
    assert check(tmp_path, code, {shipped: ""}) == []


@pytest.mark.parametrize("name", ["f'demo/a.{ENDING}'", "'demo/%s.html'"])
def test_a_template_with_a_computed_name_needs_its_folder(tmp_path, name):
    code = f"from django.views import View\nclass A(View):\n    template_name = {name}"
    [finding] = check(tmp_path, code)
    assert "demo/templates/demo" in finding.message
    assert check(tmp_path, code, {"demo/templates/demo/b.html": ""}) == []


@pytest.mark.parametrize(
    "code",
    [
        "from .places import DATA\nopen(DATA / 'a.json')",
        "from . import places\nopen(places.DATA / 'a.json')",
        "from demo.places import find\nopen(find('a.json'))",
    ],
)
def test_a_folder_may_come_from_another_module(tmp_path, code):
    places = "DATA = Path(__file__).parent / 'data'\ndef find(name):\n    return DATA / name"
    [finding] = check(tmp_path, code, {"demo/places.py": places, "demo/data/b.json": ""})
    assert finding.message == "demo/data/a.json is not in the wheel, but demo/use.py:5 loads it"
    assert 'add "data/a.json" to package-data for demo' in finding.hint


def test_a_lost_folder_is_one_finding(tmp_path):
    [finding] = check(tmp_path, HERE + "open(HERE / 'data/a.json')\nopen(HERE / 'data/b.csv')")
    assert "demo/data/a.json, demo/data/b.csv" in finding.message


def test_a_file_of_the_source_tree_counts_when_importing_reads_it(tmp_path):
    [finding] = check(tmp_path, HERE + "(HERE.parent / 'VERSION').read_text()", {"demo/__init__.py": "import demo.use"})
    assert finding.message.startswith("VERSION is not")


@pytest.mark.parametrize(
    ("code", "doubt"),
    [
        ("path = HERE / 'a.json'\nif path.exists():\n    open(path)", "it also works without the file"),
        (
            "path = HERE / 'a.json'\ntext = path.read_text() if os.path.isfile(path) else ''",
            "it also works without the file",
        ),
        ("try:\n    open(HERE / 'a.json')\nexcept OSError:\n    pass", "it also works without the file"),
        (
            "def get():\n    open(HERE / 'a.json')\ntry:\n    get()\nexcept OSError:\n    pass",
            "it also works without the file",
        ),
        ("def f():\n    open(HERE.parent / 'pyproject.toml')", "only for a checkout"),
        (
            "def get(name, wanted):\n    if wanted:\n        open(HERE / name)\nget('a.csv', x)",
            "only under a condition",
        ),
        ("PAGES = HERE / 'templates'", "no code was found that reads it"),
        ("HERE.glob('extra/*/*.csv')", "meant to find nothing"),
        ("DEFAULT = HERE / 'a.csv'", "no code was found that reads it"),
    ],
)
def test_doubt_makes_a_note(tmp_path, code, doubt):
    [finding] = check(tmp_path, HERE + code, {"demo/b.csv": ""})
    assert finding.severity == "note"
    assert doubt in finding.message


@pytest.mark.parametrize(
    ("code", "shipped"),
    [
        ("import gettext\ngettext.translation('demo', HERE / 'locale', fallback=True)", "locale/nl/demo.mo"),
        ("def setup(app):\n    app.add_html_theme('plain', HERE / 'plain')", "plain/theme.toml"),
        ("import flask\nflask.Blueprint('a', __name__, static_folder='public/assets')", "public/assets/a.css"),
        ("components.declare_component('a', path=str(HERE / 'web/build'))", "web/build/index.html"),
        ("from textual.app import App\nclass A(App):\n    CSS_PATH = 'look.tcss'", "look.tcss"),
        ("import sqlite3\nsqlite3.connect(HERE / 'words' / 'a.db')", "words/a.db"),
        ("import subprocess\nsubprocess.run(['streamlit', 'run', str(HERE / 'ui/app.py')])", "ui/app.py"),
        ("import ctypes\nctypes.CDLL(str(HERE / 'libcog.so'))", "libcog.so"),
        ("try:\n    ffi.dlopen(str(HERE / 'libcog.so'))\nexcept OSError:\n    ffi.dlopen('cog')", "libcog.so"),
        ("if (HERE / 'static').is_dir():\n    app.mount(HERE / 'static')", "static/a.css"),
        ("def get(name):\n    return resources.read_text('demo.rules', name)", "rules/a.rule"),
    ],
)
def test_a_kind_of_file_that_is_lost_altogether_is_a_warning(tmp_path, code, shipped):
    files = {"demo/rules/__init__.py": ""}
    [finding] = check(tmp_path, HERE + code, files)
    assert finding.message.startswith(f"demo/{shipped.partition('/')[0]}")
    assert finding.severity == "warning"
    assert check(tmp_path, HERE + code, {**files, f"demo/{shipped}": ""}) == []


@pytest.mark.parametrize(
    ("code", "shipped"),
    [
        ("def f(kind):\n    return resources.read_text(f'demo.rules.{kind}', 'a.rule')", "rules/plain/a.rule"),
        ("resources.files('.'.join(__name__.split('.')[:depth()])).joinpath('a.rule').read_text()", "rules/a.rule"),
        (HERE + "def f(form):\n    return open(HERE / f'logo.{form}')", "logo.svg"),
    ],
    ids=["package", "own-name", "suffix"],
)
def test_a_path_with_a_computed_part_has_to_match_something(tmp_path, code, shipped):
    files = {"demo/rules/__init__.py": "", "demo/other.csv": ""}
    assert [finding.severity for finding in check(tmp_path, code, files)] == ["warning"]
    assert check(tmp_path, code, {**files, f"demo/{shipped}": ""}) == []


def test_a_subpackage_that_is_only_there_for_data_needs_it(tmp_path):
    code, files = "DEFAULT = HERE / 'tables' / 'a.csv'", {"demo/b.csv": "", "demo/tables/__init__.py": ""}
    assert severities(tmp_path, code, files) == ["warning"]
    assert severities(tmp_path, code, {**files, "demo/tables/read.py": ""}) == ["note"]


def test_a_helper_is_followed_through_a_package_that_passes_it_on(tmp_path):
    files = {
        "demo/io/__init__.py": "from ._raw import *",
        "demo/io/_raw.py": "import pkgutil\ndef raw(name):\n    return pkgutil.get_data('demo', 'data/' + name)\n"
        "def table(name):\n    return raw(name + '.csv').split()",
        "demo/data/b.csv": "",
    }
    [finding] = check(tmp_path, "from .io import table\nROWS = table('a')", files)
    assert finding.message == "demo/data/a.csv is not in the wheel, but demo/use.py:5 loads it"


def test_files_of_one_suffix_are_one_finding(tmp_path):
    [finding] = check(tmp_path, HERE + "open(HERE / 'a.json')\nopen(HERE / 'b.json')")
    assert finding.message.endswith("also absent: demo/b.json")
    assert 'add "*.json" to package-data for demo' in finding.hint


@pytest.mark.parametrize(("tag", "count"), [("linux_x86_64", 0), ("win_amd64", 1), ("any", 1)])
def test_the_tag_decides_which_branch_runs(tmp_path, tag, count):
    code = IMPORTS + HERE + "import sys\nif sys.platform.startswith('win'):\n    open(HERE / 'zones.xml')"
    path = make_wheel(tmp_path, {"demo/__init__.py": code}, tag=f"py3-none-{tag}")
    assert len(findings(path, "missing-data-file")) == count


@pytest.mark.parametrize("code", ["open('demo/a.ini')", "Path('./demo/a.ini').read_text()"])
def test_a_path_from_the_working_folder_fails_though_the_file_is_shipped(tmp_path, code):
    [finding] = check(tmp_path, code, {"demo/a.ini": ""})
    assert "opens demo/a.ini from the working folder" in finding.message
    assert check(tmp_path, code.replace("demo/", "conf/")) == []


def test_a_file_in_the_data_scheme_is_pointed_out(tmp_path):
    [finding] = check(tmp_path, HERE + "open(HERE / 'a.html')", {"{data}/data/demo/a.html": ""})
    assert finding.hint.endswith("demo-1.0.data/data/demo/a.html, which installs outside site-packages")


def test_what_only_a_tool_writes_has_to_ship(tmp_path):
    tool = {"demo/refresh.py": IMPORTS + HERE + "def run():\n    (HERE / 'a.json').write_text('')"}
    assert len(check(tmp_path, HERE + "open(HERE / 'a.json')", tool)) == 1
    assert check(tmp_path, HERE + "from . import refresh\nopen(HERE / 'a.json')", tool) == []


def test_a_template_among_shipped_ones_may_be_the_applications(tmp_path):
    code = "from django.shortcuts import render\ndef view(request):\n    return render(request, '%s/a.html')"
    [finding] = check(tmp_path, code % "demo", {"demo/templates/demo/b.html": ""})
    assert finding.severity == "note"
    assert check(tmp_path, code % "registration") == []


@pytest.mark.parametrize(
    "code",
    [
        "def f(name):\n    open(HERE / name)\n    f(name + '/a')\n    return f(f(name))",
        "def f(p):\n    return f(p + '/a') or f(p + '/b') or f(p + '/c')\nopen(f(str(HERE.parent.parent)), 'w')",
        "from .use import A\nclass A(A):\n    at = A.at / HERE",
        "P = HERE\n" + "P = P / '.'\n" * 3000,
        "a = (HERE, 'x')\n" + "a = (a, a, a)\n" * 40 + "use(a)",
        "open('{'.format(HERE) % HERE)\nHERE.replace()\n'a'.split('')",
    ],
    ids=["recursion", "branching-recursion", "own-base", "long-chain", "nested-tuples", "wrong-arguments"],
)
def test_odd_code_ends_without_a_finding(tmp_path, code):
    assert check(tmp_path, HERE + code) == []


@pytest.mark.parametrize(("library", "severity"), [("urllib.request", "note"), ("pooch", "note"), ("csv", "warning")])
def test_a_file_that_is_looked_for_may_be_downloaded_instead(tmp_path, library, severity):
    code = f"def f():\n    if (HERE / 'a.xsd').exists():\n        return open(HERE / 'a.xsd')\n    import {library}"
    assert [finding.severity for finding in check(tmp_path, HERE + code)] == [severity]


@pytest.mark.parametrize(("init", "severity"), [("import demo.use", "warning"), ("", "note")])
def test_data_above_the_package_counts_in_a_module_that_users_run(tmp_path, init, severity):
    code = HERE + "def f():\n    open(HERE.parent / 'templates/a.html')"
    assert [finding.severity for finding in check(tmp_path, code, {"demo/__init__.py": init})] == [severity]


def test_rglob_finds_a_name_at_any_depth(tmp_path):
    code = HERE + "(HERE / 'data').rglob('INDEX')"
    assert check(tmp_path, code, {"demo/data/deep/INDEX": ""}) == []
    assert [finding.severity for finding in check(tmp_path, code)] == ["warning"]
    assert [finding.severity for finding in check(tmp_path, code.replace("data", "sets"))] == ["note"]


def severities(folder, code, files=None, **options):
    path = make_wheel(
        folder, {"demo/__init__.py": "from pathlib import Path\n" + HERE + code, **(files or {})}, **options
    )
    return [each.severity for each in findings(path, "missing-data-file")]


SERVES = "def get(name):\n    try:\n        return open(HERE / '%s' / name)\n    except OSError:\n        return None"


@pytest.mark.parametrize("code", [SERVES % "shared", "STUBS = HERE / 'third_party' / 'stubs'"])
def test_a_folder_is_lost_if_the_package_has_no_data_at_all(tmp_path, code):
    assert severities(tmp_path, code) == ["warning"]
    assert severities(tmp_path, code, {"demo/uploads/.gitkeep": ""}) == ["warning"]
    assert severities(tmp_path, code, {"demo/other.csv": ""}) == ["note"]


def test_a_folder_for_users_to_fill_may_be_absent_or_empty(tmp_path):
    assert severities(tmp_path, SERVES % "plugins") == ["note"]
    assert severities(tmp_path, "def has(name):\n    return (HERE / 'faces' / name).exists()") == []
    assert severities(tmp_path, "(HERE / 'user_scripts').glob('*.js')", {"demo/user_scripts/.gitkeep": ""}) == ["note"]
    assert severities(tmp_path, "(HERE / 'scripts').glob('*.js')", {"demo/scripts/.gitkeep": ""}) == ["warning"]


def test_a_folder_inside_an_absent_one_for_data_is_lost(tmp_path):
    assert severities(tmp_path, "def f():\n    return HERE / 'share' / 'grids'", {"demo/a.csv": ""}) == ["warning"]


def test_a_wheel_for_one_platform_needs_its_folder_of_libraries(tmp_path):
    code = (
        "for folder in [HERE, HERE / 'lib']:\n    if (folder / name()).exists():\n        ctypes.CDLL(folder / name())"
    )
    files, tag = {"demo/cog.h": ""}, "py3-none-manylinux_2_17_x86_64"
    assert severities(tmp_path, code, files, tag=tag) == ["warning"]
    assert severities(tmp_path, code, files | {"demo/libcog.so": ""}, tag=tag) == []
    assert severities(tmp_path, code, files) == []


def test_a_search_for_a_static_library_may_find_nothing(tmp_path):
    code = "(HERE / 'lib').rglob('libcog_static.a')\nif (HERE / 'lib/libcog.a').exists():\n    pass"
    assert severities(tmp_path, code, {"demo/lib/libgear.so": ""}) == ["note"]


@pytest.mark.parametrize(
    "code",
    [
        "class Editor(forms.Widget):\n    class Media:\n        js = ['%s/a.js']",
        "def media():\n    return forms.Media(css={'all': ('%s/a.js',)})",
        "def url():\n    return static('%s/a.js')",
    ],
)
def test_a_django_app_has_to_ship_the_static_files_that_its_code_names(tmp_path, code):
    code = f"from django import forms\n{code}"
    [finding] = check(tmp_path, code % "demo")
    assert finding.severity == "warning"
    assert "demo/static/demo/a.js" in finding.message
    assert severities(tmp_path, code % "demo", {"demo/static/demo/b.js": ""}) == ["note"]
    assert check(tmp_path, code % "demo", {"demo/static/demo/a.js": ""}) == []
    assert check(tmp_path, code % "admin/js") == []


def test_a_template_that_no_other_project_can_have_is_the_apps_own(tmp_path):
    code = "from django.template import loader\nloader.render_to_string('%s/a.txt')"
    django = "Requires-Dist: Django\n"
    assert severities(tmp_path, code % "emails", metadata=django) == ["warning"]
    assert severities(tmp_path, code % "registration", metadata=django) == []
    assert severities(tmp_path, code % "emails", metadata=django + "Requires-Dist: mailer\n") == []
    assert severities(tmp_path, "import mailer\n" + code % "emails", metadata=django) == []


@pytest.mark.parametrize(
    ("module", "importer", "severity"),
    [
        ("_make", "", "note"),
        ("make", "", "warning"),
        ("_make", "def run():\n    from . import _make", "warning"),
        ("_make", "import importlib\nimportlib.import_module('demo._make')", "warning"),
    ],
)
def test_a_private_module_that_nothing_imports_hurts_no_user(tmp_path, module, importer, severity):
    files = {"demo/__init__.py": importer, f"demo/{module}.py": f"{IMPORTS}{HERE}open(HERE / 'data/a.json')"}
    found = findings(make_wheel(tmp_path, files), "missing-data-file")
    assert [each.severity for each in found] == [severity]


@pytest.mark.skipif(sys.version_info < (3, 11), reason="needs `except*`")
@pytest.mark.parametrize(("caught", "severity"), [("KeyError", "warning"), ("OSError", "note")])
def test_a_block_with_except_star_is_read_like_any_other(tmp_path, caught, severity):
    [finding] = check(tmp_path, HERE + f"try:\n    open(HERE / 'a.json')\nexcept* {caught}:\n    pass")
    assert finding.severity == severity


def test_a_long_chain_of_elif_is_read_to_its_end(tmp_path):
    clauses = "".join(f"    elif key == {number}: pass\n" for number in range(450))
    code = HERE + f"def f(key):\n    if not key: pass\n{clauses}    else: open(HERE / 'a.json')"
    [finding] = check(tmp_path, code)
    assert "demo/a.json" in finding.message
