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
]


def check(folder, code, files=None):
    path = make_wheel(folder, {"demo/__init__.py": "", "demo/use.py": IMPORTS + code, **(files or {})})
    return findings(path, "missing-data-file")


@pytest.mark.parametrize("code", LOADS)
def test_a_loaded_file_must_be_shipped(tmp_path, code):
    [finding] = check(tmp_path, code)
    assert "demo/data/a.json" in finding.message
    assert finding.paths == ("demo/use.py",)
    assert check(tmp_path, code, {"demo/data/a.json": "{}"}) == []


@pytest.mark.parametrize(
    "code",
    [
        "open(HERE / 'a.json', 'w')",
        "open(HERE / 'a.json', mode=mode)",
        "(HERE / 'a.json').write_text('')\n(HERE / 'a.json').read_text()",
        "path = HERE / 'a.json'\nif path.exists():\n    open(path)",
        "path = HERE / 'a.json'\ntext = path.read_text() if os.path.isfile(path) else ''",
        "try:\n    open(HERE / 'a.json')\nexcept OSError:\n    pass",
        "cache = HERE / 'cache'\ncache.mkdir()\nopen(cache / 'a.json')",
        "shutil.copy(source, HERE / 'a.json')",
        "if __name__ == '__main__':\n    open(HERE / 'a.json')",
        "def f():\n    open(HERE.parent / 'pyproject.toml')",
        "def f(HERE):\n    open(HERE / 'a.json')",
        "def f(name):\n    open(HERE / name)",
        "def f(path=None):\n    if path is None:\n        path = HERE / 'a.json'\n    use(path)",
        "def get(name):\n    if wanted:\n        open(HERE / name)\nget('a.json')",
        "CACHE = HERE / 'parser.bin'\nParser(cache=CACHE)",
        "LOG = HERE / 'debug.log'",
        "sys.path.insert(0, str(HERE / 'plugins'))",
        "pkgutil.get_data('other', 'a.json')",
        "import other\nopen(os.path.join(os.path.dirname(other.__file__), 'a.json'))",
        '"""open(HERE / \'a.json\')"""',
    ],
)
def test_files_that_are_written_tested_for_or_not_ours_are_left_alone(tmp_path, code):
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
    assert check(tmp_path, code, {"demo/templates/a.html": ""}) == []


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
