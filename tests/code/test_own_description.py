"""What a wheel says of itself: the name under which it looks itself up, and its README."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_wheelcheck._analysis.description_links import broken_addresses
from support.examples import examples
from support.wheels import findings, make_wheel

VERSION = "from importlib.metadata import PackageNotFoundError, version\n"
MARKDOWN, RST = "text/markdown", "text/x-rst"


def lookups(folder, code, metadata=""):
    path = make_wheel(folder, {"demo/__init__.py": code}, name="python-demo", metadata=metadata)
    return [each.severity for each in findings(path, "version-lookup-wrong")]


def described(folder, text, content_type=MARKDOWN, files=None):
    return make_wheel(folder, files, metadata=f"Description-Content-Type: {content_type}\n\n{text}\n")


@pytest.mark.parametrize(
    ("code", "severity"),
    [
        (VERSION + "__version__ = version(__name__)", "error"),
        (VERSION + "__version__ = version('old-name')", "error"),
        (VERSION + "NAME = 'demo'\nprint(version(NAME))", "error"),
        ("import importlib_metadata as m\nabout = m.metadata(__name__.split('.')[0])", "error"),
        ("import pkg_resources\n__version__ = pkg_resources.get_distribution(__package__).version", "error"),
        ("from importlib.metadata import version as ask\ndef show():\n    return ask('demo')", "warning"),
        (VERSION + "try:\n    __version__ = version('demo')\nexcept PackageNotFoundError:\n    pass", "note"),
    ],
)
def test_a_lookup_under_a_wrong_name(tmp_path, code, severity):
    assert lookups(tmp_path, code) == [severity]


@pytest.mark.parametrize(
    "code",
    [
        VERSION + "__version__ = version('Python_Demo')",
        VERSION + "__version__ = version('demo-core')",
        VERSION + "def report():\n    return version('numpy')",
        VERSION + "try:\n    v = version('demo')\nexcept PackageNotFoundError:\n    v = version('python-demo')",
        "from ._about import version\n__version__ = version('demo')",
    ],
)
def test_a_lookup_that_works_or_is_of_another_project(tmp_path, code):
    assert lookups(tmp_path, code, "Requires-Dist: demo-core\n") == []


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        ("```python\nfrom demo.forms import Sheet\n```", "warning"),
        ("Use::\n\n    >>> import demo.forms.sheets as sheets", "warning"),
        ("## Changelog\n### 1.0\n## Use\n```\nfrom demo.forms import (\n    Sheet)\n```", "warning"),
        ("## Changelog\n### 1.0\n```\nfrom demo.forms import Sheet\n```", "note"),
        ("```\n# Before\nimport os\nfrom demo.forms import Sheet\n```", "note"),
        ("import demo.forms if you like\n```diff\n- from demo.forms import Sheet\n```", None),
        ("```\nimport os, demo.forms\n```", "warning"),
        ("> ```\n> from demo import Sheet, forms as f\n> ```", "warning"),
        ("```\nimport demo\nfrom demo import forms\n```", "note"),
        ("# Demo: easy migrations\nBefore you start, read on.\n## Use\n```\nimport demo.forms\n```", "warning"),
        ("```java\nimport demo.forms.Sheet;\n```", None),
        ("```\nfrom yours.forms import Sheet\n```", None),
    ],
)
def test_an_example_imports_a_lost_module(tmp_path, text, severity):
    found = findings(described(tmp_path, text), "missing-module")
    assert [(each.severity, each.subjects) for each in found] == [(severity, ("demo.forms",))] * bool(severity)
    assert findings(described(tmp_path, text, files={"demo/forms.py": ""}), "missing-module") == []


@pytest.mark.parametrize(
    ("content_type", "text", "broken"),
    [
        (MARKDOWN, "[![logo](docs/logo.png 'Logo')](LICENSE)", [("docs/logo.png",), ("LICENSE",)]),
        (
            MARKDOWN,
            "<img src='a.svg'> ![b][logo] [guide]\n\n[logo]: b.png\n[Guide]: c.md",
            [("a.svg", "b.png"), ("c.md",)],
        ),
        (MARKDOWN, "![a](https://github.com/a/b/blob/main/a.png)", [("https://github.com/a/b/blob/main/a.png",)]),
        (MARKDOWN, "![a](https://github.com/a/b/blob/main/a.png?raw=true) [b](#use) [c](mailto:a@example.org)", []),
        (MARKDOWN, "`a[0](b)` <!-- ![a](a.png) --> <![x]>\n```\nhandlers[0](event)\n```", []),
        (RST, ".. image:: logo.png\n\nSee `the guide <guide.rst>`_.", [("logo.png",), ("guide.rst",)]),
        pytest.param(MARKDOWN, f"&#{'9' * 5000}; [a](a.md) <b", [("a.md",)], id="odd HTML"),
        ("text/plain", "![a](a.png)", []),
    ],
)
def test_addresses_that_the_project_page_cannot_serve(tmp_path, content_type, text, broken):
    found = findings(described(tmp_path, text, content_type), "upload-description")
    assert [(each.severity, each.subjects) for each in found] == [("note", each) for each in broken]


@pytest.mark.parametrize(("language", "fails"), [("sql", False), ("nosuch", True)])
def test_only_a_code_role_needs_a_known_language(tmp_path, language, fails):
    text = f".. role:: query(code)\n   :language: {language}\n\nWrite :query:`a`.\n\n.. code:: nosuch\n\n   a\n"
    assert bool(findings(described(tmp_path, text, RST), "upload-description")) == fails


@pytest.mark.parametrize(("opening", "severity"), [("", "warning"), ("import demo\n", "note")])
def test_after_the_first_example_a_name_in_a_subpackage_may_be_a_placeholder(tmp_path, opening, severity):
    path = described(tmp_path, f"{opening}from demo.plugins.yours import Yours", files={"demo/plugins/__init__.py": ""})
    assert [each.severity for each in findings(path, "missing-module")] == [severity]


@pytest.mark.parametrize("init", ["def load(): ...", "from os import *", "def __getattr__(name): ..."])
def test_an_example_may_import_a_name_that_the_package_sets(tmp_path, init):
    path = described(tmp_path, "from demo import load", files={"demo/__init__.py": init})
    assert findings(path, "missing-module") == []


PIECES = ["```", "\n", "# ", "===\n", "from demo import ", "import demo", "<![", "<!--", "<img src=", *".,a()[]!>` "]


@examples(30)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_text_hides_the_example_before_it(tmp_path_factory, text):
    path = described(tmp_path_factory.getbasetemp() / "described", f"import demo.forms\n\n[a](a.md)\n\n{text}")
    assert ("demo.forms",) in [each.subjects for each in findings(path, "missing-module")]
    assert any("a.md" in each.subjects for each in findings(path, "upload-description"))


@pytest.mark.parametrize("piece", ["<a ", "<!--"])
def test_unfinished_tags_take_linear_time(piece):
    start = time.process_time()
    assert broken_addresses(piece * 30_000, MARKDOWN) == []
    assert time.process_time() - start < 5
