"""A module without a source of paths is outlined only if the search reaches it, and the findings are the same."""

import sys

import pytest

from pytest_wheelcheck._analysis.code import store, summary
from pytest_wheelcheck._cli import main
from pytest_wheelcheck._wheel import recent_code
from pytest_wheelcheck._wheel.wheelfile import WheelFile
from support.wheels import findings, make_wheel

PLACES = "from pathlib import Path\nDATA = Path(__file__).parent / 'data'\n"
HELPER = "def read(path):\n    return open(path / 'a.json')\n"
FILES = {"demo/__init__.py": "", "demo/data/b.json": "", "demo/idle.py": "import os\nos.path.join('a', 'b.txt')"}
THROUGH_A_HELPER = FILES | {"demo/use.py": f"{PLACES}from .helper import read\nread(DATA)", "demo/helper.py": HELPER}


@pytest.fixture
def outlined_later(monkeypatch, tmp_path):
    """The sources that are parsed a second time for their outline, with a cache that starts empty."""
    sources = []

    def summarise(source, kind, oldest):
        if kind == "outline":
            sources.append(source.decode())
        return summary.summarise(source, kind, oldest)

    monkeypatch.setenv("WHEELCHECK_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(store, "summarise", summarise)
    return sources


def missing(path):
    return [subject for finding in findings(path, "missing-data-file") for subject in finding.subjects]


@pytest.mark.parametrize(
    "code",
    [
        "from .places import DATA\nopen(DATA / 'a.json')",
        "from .places import DATA as folder\nopen(folder / 'a.json')",
        "from .places import *\nopen(DATA / 'a.json')",
        "import demo.places\nopen(demo.places.DATA / 'a.json')",
        "from . import places as demos\nopen(demos.DATA / 'a.json')",
        "from . import places as myself\nopen(myself.DATA / 'a.json')",
        "from . import places as os\nopen(os.DATA / 'a.json')",
        "from . import places\nalias = places\nopen((alias\n    .DATA) / 'a.json')",
        "from . import places\nopen(places. DATA / 'a.json')",
        "from . import places\nopen((places.\n    DATA) / 'a.json')",
        "from . import places\nopen((places.  # it's here\n    DATA) / 'a.json')",
        "from . import places\nopen(f'{places.DATA}/a.json')",
        "def read():\n    from .places import DATA\n    return open(DATA / 'a.json')",
    ],
)
def test_every_way_to_name_a_path_of_another_module_is_followed(tmp_path, code):
    path = make_wheel(tmp_path, FILES | {"demo/places.py": PLACES, "demo/use.py": code})
    assert missing(path) == ["demo/data/a.json"]


@pytest.mark.parametrize(
    ("module", "name"), [("os", "DATA"), ("places", "डेटा"), ("places", "\N{LATIN SMALL LIGATURE FI}les")]
)
def test_a_module_or_a_global_with_an_unusual_name_is_followed(tmp_path, module, name):
    code = f"import demo.{module}\nopen(demo.{module}.{name} / 'a.json')"
    path = make_wheel(tmp_path, FILES | {f"demo/{module}.py": PLACES.replace("DATA", name), "demo/use.py": code})
    assert missing(path) == ["demo/data/a.json"]


@pytest.mark.parametrize(
    "literal",
    [
        "'demo/data/b.json'",
        "'demo'\n    '/data/b.json'",
        '"./demo/data/b.json"',
        "os.path.join('./demo', 'data/b.json')",
    ],
)
def test_a_literal_path_into_the_wheel_is_followed(tmp_path, literal):
    [finding] = findings(
        make_wheel(tmp_path, FILES | {"demo/use.py": f"import os\nopen({literal})"}), "missing-data-file"
    )
    assert "from the working folder" in finding.message


def test_only_the_module_that_is_given_a_path_is_outlined_and_only_once(tmp_path, outlined_later):
    path = make_wheel(tmp_path, THROUGH_A_HELPER)
    assert missing(path) == missing(path) == ["demo/data/a.json"]
    assert outlined_later == [HELPER]


def test_an_outline_that_cannot_be_made_is_no_pass(tmp_path, outlined_later, monkeypatch, capsys):
    def outline_of(tree, search, real=summary.outline_of):
        if "DATA" not in search.words:
            raise MemoryError
        return real(tree, search)

    path = make_wheel(tmp_path, THROUGH_A_HELPER)
    with monkeypatch.context() as short_of_memory:
        short_of_memory.setattr(summary, "outline_of", outline_of)
        assert main(["check", str(path), "--select", "missing-data-file"]) == 2
    assert "demo/helper.py could not be read" in capsys.readouterr().err
    assert missing(path) == ["demo/data/a.json"]


def test_code_that_the_scan_did_not_keep_is_read_from_the_wheel(tmp_path, outlined_later, monkeypatch):
    monkeypatch.setattr(recent_code, "_MOST_BYTES", 0)
    assert missing(make_wheel(tmp_path, THROUGH_A_HELPER)) == ["demo/data/a.json"]


def test_the_scan_keeps_the_code_of_one_wheel_only(tmp_path):
    first = WheelFile(make_wheel(tmp_path / "first", {"demo/a.py": "A = 1"})).scanned["demo/a.py"].digest
    assert recent_code.RECENT_CODE.get(first) == b"A = 1"
    second = WheelFile(make_wheel(tmp_path / "second", {"demo/a.py": "A = 2"})).scanned["demo/a.py"].digest
    assert [recent_code.RECENT_CODE.get(digest) for digest in (first, second)] == [None, b"A = 2"]


@pytest.mark.parametrize(
    ("code", "subjects"),
    [
        ("@register.inclusion_tag('demo/a.html')\ndef tag():\n    return {}", ["demo/templates"]),
        ("class Page:\n    TEMPLATE_NAME: str = 'demo/a.html'", ["demo/templates"]),
        ("view(template_name='demo/a.html')", ["demo/templates"]),
        ("if __name__ == '__main__':\n    render(None, 'demo/a.html')", []),
    ],
)
def test_a_template_counts_wherever_running_code_names_it(tmp_path, code, subjects):
    path = make_wheel(tmp_path, {"demo/__init__.py": "", "demo/views.py": f"import django\n{code}"})
    assert missing(path) == subjects


def test_a_deep_expression_is_read_at_the_end_of_a_long_chain_of_imports(tmp_path):
    links = {f"demo/link{number}.py": f"from .link{number + 1} import NAME" for number in range(80)}
    ends = {
        "demo/use.py": f"{PLACES}from .link0 import NAME\nopen(DATA / NAME)",
        "demo/link80.py": f"NAME = ('a.json', builder{'.add()' * 280})[0]",
    }
    limit = sys.getrecursionlimit()
    assert missing(make_wheel(tmp_path, FILES | links | ends)) == ["demo/data/a.json"]
    assert sys.getrecursionlimit() == limit
