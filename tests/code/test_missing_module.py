import pytest

from support.wheels import findings, make_wheel

LINUX = "cp312-cp312-manylinux_2_28_x86_64"
EXTENSION = "cpython-312-x86_64-linux-gnu.so"


def check(folder, init, files=None, **options):
    return findings(make_wheel(folder, {"demo/__init__.py": init, **(files or {})}, **options), "missing-module")


@pytest.mark.parametrize(
    "code",
    [
        "import demo.gone",
        "import os, demo.gone as g",
        "import os; import demo.gone",
        "with registry_lock:\n    import demo.gone",
        "from demo.gone import thing",
        "from .gone import *",
        "from .gone.deeper import thing",
        "from . import gone",
        "from demo import gone",
        "from . import (\n    kept,  # one (of two)\n    gone,\n)",
        "from . import kept, \\\n    gone",
        "from . import gone\n\ndef __getattr__(name): ...",
        "from .kept import *\nfrom . import gone",
        "\ufefffrom .gone import thing\r\n",
        "import importlib\nimportlib.import_module('demo.gone')",
        "from importlib import import_module\nimport_module('.gone', __name__)",
        "importlib.import_module(f'demo.gone.{kind}')",
        "importlib.import_module('demo.gone.for_' + kind)",
        "importlib.import_module('.gone.%s.api' % kind, __package__)",
        "importlib.import_module('demo.gone.{}'.format(kind))",
        "try:\n    from . import gone\nexcept ImportError as error:\n    raise ImportError('build me') from error",
        "try:\n    from . import gone\nexcept KeyError:\n    pass",
        "if TYPE_CHECKING:\n    pass\nelse:\n    from .gone import thing",
        "if sys.version_info >= (3, 0):\n    from .gone import thing",
        "if six.PY2:\n    pass\nelse:\n    from .gone import thing",
        "if __package__ or '.' in __name__:\n    from . import gone\nelse:\n    import gone",
    ],
)
def test_an_import_that_breaks_the_package_is_an_error(tmp_path, code):
    [finding] = check(tmp_path, code, {"demo/kept.py": ""})
    assert finding.severity == "error"
    assert finding.message.startswith("demo.gone is not in the wheel, but demo/__init__.py:")
    assert "`import demo` fails" in finding.message


@pytest.mark.parametrize(
    "code",
    [
        "try:\n    from . import gone\nexcept ImportError:\n    gone = None",
        "try:\n    from .gone import a\nexcept (OSError, ModuleNotFoundError):\n    pass",
        "try:\n    from .gone import a\nexcept:\n    pass",
        "try:\n    from .gone import a\nexcept EXPECTED:\n    pass",
        "try:\n    from .gone import a\nexcept ImportError:\n    if strict:\n        raise",
        "try:\n    import json\nexcept ImportError:\n    from .gone import a",
        "try:\n    from . import gone\nexcept ImportError:\n    HAS_IT = False\nif HAS_IT:\n    from .gone import a",
        "with suppress(ImportError):\n    from .gone import a",
        "if TYPE_CHECKING:\n    from .gone import a",
        "if sys.version_info[0] == 2:\n    from .gone import a",
        "if __name__ == '__main__':\n    from .gone import a",
        "def f():\n    try:\n        from .gone import a\n    except ImportError:\n        raise RuntimeError('extra')",
        '"""Use it so:\n\nfrom demo.gone import a\nimport demo.\n"""',
        "QUOTES = '\"\"\"'\nTEXT = '''\nimport demo.gone\n'''",
        "# import demo.gone",
        "import other.gone",
        "from demo.__init__ import a",
        "__path__ = __import__('pkgutil').extend_path(__path__, __name__)\nimport demo.gone",
        "import sys\nsys.modules['demo.gone'] = sys\nimport demo.gone",
    ],
)
def test_guarded_quoted_and_foreign_imports_are_left_alone(tmp_path, code):
    assert check(tmp_path, code) == []


@pytest.mark.parametrize(
    ("init", "files"),
    [
        ("", {"demo/cli.py": "from .gone import a"}),
        ("", {"demo/internal.py": "import demo.gone"}),
        ("", {"demo/internal_rate/old.py": "import demo.gone"}),
        ("def f(window):\n    if window:\n        from .gone import b", {}),
        ("import other\nif other.version_info < (3, 1):\n    from .gone import b", {}),
        ("def f(p):\n    if not exists(p):\n        raise OSError\n    if is_ready(p):\n        import demo.gone", {}),
        ("LOOPS = {'auto': 'demo.gone:make'}", {}),
        ("def f(\n    a,\n):\n    if a:\n        from .gone import b", {}),
        ('"""\nimport demo.cli\n"""', {"demo/cli.py": "from .gone import a"}),
        ("try:\n    from . import cli\nexcept ImportError:\n    pass", {"demo/cli.py": "from .gone import a"}),
    ],
)
def test_an_import_that_the_package_does_not_reach_is_a_warning(tmp_path, init, files):
    assert [finding.severity for finding in check(tmp_path, init, files)] == ["warning"]


@pytest.mark.parametrize(
    ("init", "files", "doubt"),
    [
        ("", {"demo/_old.py": "from .gone import a"}, "nothing public imports it"),
        (
            "__version__ = '1'",
            {"demo/a.py": "from . import __version__\nif __version__ < '1':\n    import demo.gone"},
            "a condition around",
        ),
        (
            "try:\n    import other\nexcept ImportError:\n    pass\nelse:\n    from .gone import a",
            {},
            "a condition around",
        ),
        ("def f():\n    if os.getenv('GPU'):\n        from .gone import a", {}, "a condition around"),
        ("if sys.platform == 'win32':\n    from .gone import a", {}, "a condition around"),
        ("", {"demo/internal/old.py": "import demo.gone"}, "nothing public imports it"),
        ("if wanted:\n    from .gone import a", {}, "a condition around the import"),
        ("", {"demo/a.py": "from . import logger", "demo/b.py": "logger = 1"}, "meant as a plain name"),
    ],
)
def test_doubt_lowers_a_finding_to_a_note(tmp_path, init, files, doubt):
    [finding] = check(tmp_path, init, files)
    assert finding.severity == "note"
    assert doubt in finding.message


def test_a_folder_in_other_letter_case_is_not_what_is_imported(tmp_path):
    files = {"Demo/__init__.py": "from demo.a import b", "Demo/a.py": "b = 1"}
    [finding] = findings(make_wheel(tmp_path, files), "missing-module")
    assert finding.severity == "error"
    assert finding.hint.startswith("the wheel has Demo, and imports are case-sensitive")


def test_a_lost_subpackage_is_one_finding_that_names_what_is_wanted(tmp_path):
    files = {"demo/a.py": "from . import b\nfrom .sub import x", "demo/b.py": "\nimport demo.sub.one, demo.sub.two"}
    [finding] = check(tmp_path, "from .a import x", files)
    assert finding.severity == "error"
    assert finding.paths == ("demo/a.py", "demo/b.py")
    assert "demo.sub.one, demo.sub.two" in finding.message
    assert "find_packages" in finding.hint


def test_a_folder_that_kept_only_its_data_is_one_finding(tmp_path):
    [finding] = check(tmp_path, "from .sub import one, two", {"demo/sub/table.csv": ""})
    assert finding.message.startswith("demo.sub is not")


def test_a_first_choice_and_its_fallback_may_both_be_lost(tmp_path):
    [finding] = check(tmp_path, "try:\n    from ._fast import f\nexcept ImportError:\n    from ._slow import f")
    assert "demo._slow" in finding.message


@pytest.mark.parametrize(
    "init",
    [
        "thing = 1",
        "a, thing = 1, 2",
        "if x:\n    def thing(): ...",
        "from os import sep as thing",
        "from .kept import *",
        "from os.path import *",
        "def __getattr__(name): ...",
        "globals().update(names)",
        "fill(find_current_module())",
        "fill(_currentframe())",
        "def setup():\n    global thing\n    thing = 1",
    ],
)
def test_a_name_that_the_package_sets_is_no_module(tmp_path, init):
    assert check(tmp_path, init, {"demo/kept.py": "class thing: ...", "demo/user.py": "from . import thing"}) == []


def test_an_explained_failure_is_no_excuse_in_a_module_that_much_depends_on(tmp_path):
    core = {"demo/core.py": "try:\n    from . import _fast\nexcept ImportError:\n    raise ImportError('build me')"}
    for code, expected in [("from . import core", ["warning"]), ("size = 1", [])]:
        users = {f"demo/{name}.py": code for name in "abc"}
        assert [each.severity for each in check(tmp_path, "", core | users)] == expected


def test_a_lost_extension_is_blamed_on_the_build(tmp_path):
    [finding] = check(tmp_path, "from ._core import f", tag=LINUX)
    assert "compiled extension" in finding.hint


def test_a_lost_top_level_module_is_known_by_the_metadata(tmp_path):
    [finding] = check(tmp_path, "import helper", {"{dist_info}/top_level.txt": "demo\nhelper\n"})
    assert finding.message.startswith("helper is not")


@pytest.mark.parametrize(
    ("init", "files"),
    [
        ("if sys.platform == 'win32':\n    from .gone import a", {}),
        ("from ._core.linalg import f", {f"demo/_core.{EXTENSION}": ""}),
        ("from ._part import f", {f"demo/_all.{EXTENSION}": b"\0PyInit__all\0PyInit__part\0"}),
        ("from ._core import f", {f"demo/_core.avx2.{EXTENSION}": ""}),
        ("from .six.moves import f", {"demo/six.py": ""}),
        ("from .sub import f", {"{data}/platlib/demo/sub.py": "def f(): ..."}),
        ("", {"demo/tests/test_a.py": "import demo.gone", "demo/templates/app.py": "from .gone import a"}),
        ("", {"demo/{{name}}/app.py": "import demo.gone"}),
        ("", {"space/one/__init__.py": "import space.two\nfrom .. import three"}),
    ],
)
def test_modules_that_come_about_otherwise_are_not_missing(tmp_path, init, files):
    assert check(tmp_path, init, files, tag=LINUX) == []


def test_a_requirement_of_the_same_family_may_install_into_the_package(tmp_path):
    assert check(tmp_path, "import demo.engine", metadata="Requires-Dist: demo-engine\n") == []
    [guess] = check(tmp_path, "import demo.engine", metadata="Requires-Dist: demo-core\n")
    assert (guess.severity, guess.message.endswith("demo-core may install it")) == ("note", True)
    assert check(tmp_path, "import demo.engine", metadata="Requires-Dist: demo-theme; extra == 'docs'\n")


def test_a_table_entry_beside_shipped_ones_may_be_stale(tmp_path):
    table = "STORES = {'disk': 'demo.disk:Store', 'tape': 'demo.tape:Store'}"
    assert [finding.severity for finding in check(tmp_path, table, {"demo/disk.py": ""})] == ["note"]


def test_a_name_that_the_package_takes_from_a_module_has_to_be_there(tmp_path):
    [finding] = check(tmp_path, "from .tools import old, new", {"demo/tools.py": "def old(): ..."})
    assert finding.message.startswith("demo.tools.new is not in the wheel, but demo/__init__.py:1 imports it, so")
    assert finding.hint.startswith("demo/tools.py does not define new")
    assert finding.severity == "warning"


@pytest.mark.parametrize(
    ("init", "tools"),
    [
        ("from .tools import new", "from os import *"),
        ("from .tools import new", "globals().update(table())"),
        ("from .tools import new", "def __getattr__(name): ..."),
        ("from .tools import new", "def become(name):\n    sys.modules[name] = load()\nbecome(__name__)"),
        ("try:\n    from .tools import new\nexcept ImportError:\n    pass", ""),
        ("def f():\n    from .tools import new", ""),
        ("from . import tools\ntools.new = 1\nfrom .tools import new", ""),
    ],
)
def test_a_name_that_may_be_there_or_is_not_needed_is_left_alone(tmp_path, init, tools):
    assert check(tmp_path, init, {"demo/tools.py": tools}) == []


@pytest.mark.parametrize("name", ["f'demo.gone{kind}'", "f'.{kind}', __name__", "'%s.gone' % package"])
def test_the_computed_part_of_a_name_may_be_anything(tmp_path, name):
    assert check(tmp_path, f"importlib.import_module({name})") == []


@pytest.mark.parametrize(
    ("code", "more", "metadata", "severity"),
    [
        ("import robots", {}, "", "note"),
        ("import robots", {}, "Requires-Dist: robots; extra == 'lab'\n", "warning"),
        ("import robots", {"{dist_info}/entry_points.txt": "[console_scripts]\na = demo.lab.arm:main"}, "", "warning"),
        ("import robots", {"demo/api.py": "import robots, demo.gone"}, "", "warning"),
        ("def f():\n    import robots", {}, "", "warning"),
        ("import json, typing_extensions", {}, "", "warning"),
        ("from google.protobuf import message", {}, "Requires-Dist: protobuf\n", "warning"),
    ],
)
def test_a_module_that_lacks_another_project_too_may_be_left_over(tmp_path, code, more, metadata, severity):
    files = {"demo/lab/__init__.py": "", "demo/lab/arm.py": f"import demo.gone\n{code}", **more}
    [finding] = check(tmp_path, "", files, metadata=metadata)
    assert finding.severity == severity
    assert ("also needs robots" in finding.message) == (severity == "note")


@pytest.mark.parametrize(
    ("marker", "severity"),
    [("implementation_name == 'pypy'", "note"), ("os_name == 'nt'", "warning"), ("extra == 'fast'", "warning")],
)
def test_a_module_may_be_for_where_its_requirement_applies(tmp_path, marker, severity):
    files = {"demo/__init__.py": "", "demo/ffi/__init__.py": "import cffi", "demo/ffi/a.py": "import demo.gone"}
    wheel = make_wheel(tmp_path, files, metadata=f"Requires-Dist: cffi; {marker}\n")
    assert [each.severity for each in findings(wheel, "missing-module")] == [severity]
