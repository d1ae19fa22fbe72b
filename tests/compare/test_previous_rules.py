"""The rules that hold a wheel against the previous release."""

import json

import pytest

from support.verdicts import command

INIT = "demo/__init__.py"
MIB = 2**20


@pytest.fixture
def compare(made):
    """What one rule says of a release, given the files and the metadata before and after."""

    def compare(rule, before, after, old="", new="", **options):
        previous = made({INIT: ""} | before, metadata=old, **options)
        wheel = made({INIT: ""} | after, metadata=new, version="1.1", **options)
        run = command("check", wheel.path, "--previous", previous.path, "--select", rule, "--format", "json")
        return json.loads(run.out)["wheels"][0]["findings"]

    return compare


def levels(findings):
    return " ".join(finding["severity"] for finding in findings)


STYLE = {"demo/web/look.css": "p { background: url(dot.png) }", "demo/web/dot.png": "dot"}
ICONS = {"demo/icons/sun.svg": "sun", "demo/icons/rain.svg": "rain"}


@pytest.mark.parametrize(
    ("before", "after", "level"),
    [
        ({INIT: "use('web/look.css')"} | STYLE, {INIT: "use('new/site.css')", "demo/new/site.css": "p {}"}, "note"),
        ({INIT: "use('web/look.css')"} | STYLE, {INIT: "use('web/look.css')"}, "warning"),
        (STYLE, {}, "warning"),
        (STYLE | {"demo/web/look.css.map": "look.css"}, {}, "warning"),
        (STYLE, {"demo/web/look.css": STYLE["demo/web/look.css"]}, "warning"),
        (STYLE, {"demo/web/look.css": "p {}"}, "note"),
        ({"demo/web/731.a1b2c3d4.js": "a"}, {"demo/web/main.0f9e8d7c.js": "b"}, "note"),
        ({"demo/web/731.a1b2c3d4.js": "a"}, {}, "warning"),
        (ICONS, {"demo/icons/sun.svg": "sun"}, "note"),
        (ICONS, {"demo/icons/sun.svg": "sun", INIT: "def icon(name): return f'icons/{name}.svg'"}, "warning"),
        (ICONS, {"demo/icons/sun.svg": "sun", INIT: "def icon(name): return 'icons/%s.svg' % name"}, "warning"),
        ({"demo/data/a.json": "1", "demo/data/b.json": "2"}, {"demo/data/a.json": "1"}, "warning"),
        ({INIT: "load('rates.json')", "demo/rates.json": "1"}, {INIT: "load('rates' + '.json')"}, "warning"),
        ({INIT: "# see py.typed", "demo/py.typed": ""}, {}, "warning"),
    ],
)
def test_a_data_file_that_went_with_its_uses_is_a_note(compare, before, after, level):
    assert levels(compare("file-dropped", before, after)) == level


@pytest.mark.parametrize(
    ("before", "after", "level"),
    [
        ({"demo/_a.py": "", "demo/_a.pyi": ""}, {}, "note"),
        ({"demo/_vendor/six/__init__.py": "", "demo/_vendor/six/LICENSE": "x"}, {}, "note"),
        ({INIT: "from . import a", "demo/a.py": ""}, {}, "note"),
        ({"demo/a.py": "a = 1", "demo/a.pyi": ""}, {"demo/a.py": "a: int = 1", "demo/py.typed": ""}, "note"),
        ({"demo/a.py": "a = 1", "demo/a.pyi": ""}, {"demo/a.py": "a = 1", "demo/py.typed": ""}, "warning"),
        ({"demo/_a.py": ""}, {INIT: "try:\n    from . import _a\nexcept ImportError:\n    pass"}, "warning"),
        ({"demo/_a.py": ""}, {"{dist_info}/entry_points.txt": "[pytest11]\na = demo._a"}, "warning"),
        ({"demo/a.py": ""}, {}, "warning"),
        ({"demo/tests.py": ""}, {}, "note"),
        ({"demo/test.py": ""}, {}, "warning"),
        ({"demo/__main__.py": ""}, {}, "warning"),
        ({INIT: "from . import a", "demo/a/__init__.py": ""}, {}, "warning"),
        ({"demo/_data/a.json": "{}"}, {}, "warning"),
        ({"demo/_c.abi3.so": ""}, {}, "warning"),
    ],
)
def test_a_dropped_file(compare, before, after, level):
    assert levels(compare("file-dropped", before, after)) == level


def requires(*requirements, extra=None):
    lines = [f"Requires-Dist: {text}" for text in requirements]
    if extra:
        lines = [f"Provides-Extra: {extra}", *(f"{line}; extra == '{extra}'" for line in lines)]
    return "".join(f"{line}\n" for line in lines)


TRIES_FIRST = "def f():\n  try:\n    import yaml\n  except ImportError:\n    return\n  import yaml.nodes\n"


@pytest.mark.parametrize(
    ("code", "old", "new", "level"),
    [
        ("import yaml", requires("PyYAML"), "", "warning"),
        ("def f():\n    import yaml", requires("PyYAML"), "", "warning"),
        ("import yaml", requires("PyYAML"), requires("PyYAML", extra="yaml"), "warning"),
        ("def f():\n    import yaml", requires("PyYAML"), requires("PyYAML", extra="yaml"), "note"),
        ("try:\n    import yaml\nexcept ImportError:\n    pass", requires("PyYAML"), "", "note"),
        (TRIES_FIRST, requires("PyYAML"), "", "note"),
        (TRIES_FIRST.replace("  try:", "  import yaml\n  try:"), requires("PyYAML"), "", "warning"),
        (TRIES_FIRST + "def g():\n  import yaml", requires("PyYAML"), "", "warning"),
        ("import typing", requires("typing-extensions"), "", "note"),
        ("import fern", requires("fern", "types-fern"), requires("fern"), "note"),
        ("import fern", requires("fern-py"), requires("fern"), "note"),
        ("", requires("fern", "moss"), "", "warning"),
        ("", requires("fern", "moss"), requires("moss"), "note"),
        ("import fern", requires("fern; python_version < '3.9' and os_name == 'nt'"), "Requires-Python: >=3.9\n", ""),
        ("import fern", requires("fern; python_version < '3.10'"), "Requires-Python: >=3.9\n", "warning"),
        ("import fern", requires("fern; sys_platform == 'aix'"), "", "warning"),
        ("", requires("demo[a]", extra="all"), requires(extra="all"), "note"),
        ("", requires("fern", extra="test-core"), "", "note"),
        ("", requires("fern", extra="fast"), requires("fern"), "note"),
        ("", requires("fern", extra="fast"), "", "warning"),
    ],
)
def test_dropped_metadata(compare, code, old, new, level):
    assert levels(compare("metadata-dropped", {INIT: code}, {INIT: code}, old, new)) == level


@pytest.mark.parametrize(
    ("gone", "level"),
    [(["AUTHORS.rst"], "note"), (["NOTICE"], "warning"), (["AUTHORS.rst", "LICENSE", "NOTICE"], "warning")],
)
def test_a_list_of_authors_may_go_while_a_licence_stays(compare, gone, level):
    before = {f"{{dist_info}}/licenses/{name}": "x" for name in ("AUTHORS.rst", "LICENSE", "NOTICE")}
    after = before | {f"{{dist_info}}/licenses/{name}": None for name in gone}
    assert levels(compare("metadata-dropped", before, after)) == level


def test_a_licence_may_get_a_new_name(compare):
    before = {"{dist_info}/licenses/COPYING": "x", "{dist_info}/licenses/LICENSE": None}
    assert levels(compare("metadata-dropped", before, {"{dist_info}/licenses/LICENSE": "x"})) == "note"


@pytest.mark.parametrize("group", ["console_scripts", "demo.plugins"])
@pytest.mark.parametrize(
    ("after", "level"),
    [
        ("new = demo:run", "note"),
        ("new = demo:walk", "warning"),
        ("[other]\nnew = demo:run", "warning"),
        ("", "warning"),
    ],
)
def test_an_entry_point_may_get_a_new_name(compare, group, after, level):
    old, new = (
        {"{dist_info}/entry_points.txt": f"[{group}]\nalias = demo:run\n{line}"} for line in ("old = demo:run", after)
    )
    assert levels(compare("metadata-dropped", old, new)) == level


@pytest.mark.parametrize(
    ("before", "after", "level"),
    [(1, 7, "warning"), (0.1, 1.5, "warning"), (1, 3, "note"), (0.001, 0.9, ""), (4, 7, "")],
)
def test_a_jump_in_size_names_the_file_that_grew(compare, before, after, level):
    old, new = ({"demo/a.bin": bytes(int(size * MIB))} for size in (before, after))
    findings = compare("size-jump", old, new | {"demo/small.txt": "x"})
    assert levels(findings) == level
    assert all(finding["paths"] == ["demo/a.bin"] and "a.bin adds" in finding["message"] for finding in findings)


EXTEND = "__path__ = __import__('pkgutil').extend_path(__path__, __name__)"


@pytest.mark.parametrize(
    ("name", "before", "added", "level"),
    [
        ("acme_cloud_db", {"acme/cloud/db/__init__.py": ""}, {"acme/cloud/__init__.py": ""}, "warning"),
        ("acme_core", {"acme/core.py": ""}, {"acme/__init__.py": ""}, "warning"),
        ("demo", {"acme/demo/__init__.py": "", "acme/__init__.py": EXTEND}, {"acme/__init__.py": ""}, "warning"),
        ("demo", {"acme/demo/__init__.py": ""}, {"acme/__init__.py": EXTEND}, ""),
        ("acme_db", {"acme/db/a/__init__.py": ""}, {"acme/db/__init__.py": ""}, ""),
        ("python_acme", {"acme/a/__init__.py": ""}, {"acme/__init__.py": ""}, ""),
        ("acme_tools", {"acme/cli.py": ""}, {"acme/__init__.py": ""}, ""),
        ("demo", {"demo/a/b/__init__.py": ""}, {"demo/a/__init__.py": ""}, ""),
    ],
)
def test_an_init_in_a_namespace(compare, name, before, added, level):
    assert levels(compare("namespace-init-added", before, before | added, name=name)) == level


GUARDED = "import sys\nif sys.platform != 'win32':\n    from . import lock"
LOCK = {"demo/lock.py": "import fcntl"}


@pytest.mark.parametrize(
    ("before", "after", "level"),
    [
        ({}, {INIT: "import winreg"}, "warning"),
        ({}, {INIT: "from . import lock"} | LOCK, "warning"),
        ({INIT: GUARDED} | LOCK, {INIT: "from . import lock"} | LOCK, "warning"),
        ({"demo/lock.py": ""}, LOCK, "warning"),
        ({}, LOCK, "note"),
        ({}, {INIT: "def lock():\n    import fcntl"}, "note"),
        ({}, {INIT: GUARDED} | LOCK, ""),
        ({"demo/unix.py": ""}, {"demo/unix.py": "import fcntl"}, ""),
        ({INIT: "import pwd"}, {INIT: "import pwd, fcntl"}, ""),
        ({}, {INIT: "try:\n    import fcntl\nexcept ImportError:\n    pass"}, ""),
    ],
)
def test_an_import_that_one_system_lacks(compare, before, after, level):
    assert levels(compare("platform-import-added", before, after)) == level


def test_the_tags_and_the_classifiers_say_which_systems_matter(compare):
    change = ("platform-import-added", {}, {INIT: "import fcntl"})
    (finding,) = compare(*change)
    assert "demo/__init__.py:1 imports fcntl, which is not on Windows" in finding["message"]
    assert levels(compare(*change, tag="py3-none-manylinux_2_28_x86_64")) == ""
    assert levels(compare(*change, new="Classifier: Operating System :: POSIX :: Linux\n")) == "note"


@pytest.mark.parametrize(("platform", "status"), [("win_amd64", 0), ("manylinux_2_28_aarch64", 1)])
def test_headers_are_compared_within_one_system(made, platform, status):
    whole = made({INIT: "", "demo/include/zlib.h": ""}, tag="py3-none-manylinux_2_28_x86_64")
    other = made({INIT: ""}, tag=f"py3-none-{platform}")
    assert command("check", whole.path, other.path, "--select", "platform-contents-differ").status == status
