import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_wheelcheck import Wheel
from support.growth import calls_made_by
from support.wheels import make_wheel

RULES = ["entry-point-target-missing", "missing-module", "missing-data-file", "undeclared-dependency"]
FAULTS = b"import six, demo.gone\nopen(os.path.dirname(__file__) + '/a.json')\n"
PIECES = [
    *"from import as . .. demo gone six * ( ) [ ] , : ; = / + % # ' \" ''' \\ \0 é main x __file__ .parent".split(" "),
    *["\n", "\n    ", "\n\t", "\r", " ", "try:", "except:", "else:", "elif x:", "if x:", "def f(x):", "class A:"],
    *["with x as y:", "return ", "open(", "Path(__file__)", "'a.json'", "from . import ", "import demo.", "f'{x}'"],
]


def fired(folder, code, files=None):
    files = {
        "demo/__init__.py": code,
        "{dist_info}/entry_points.txt": "[console_scripts]\ndemo = demo:main\n",
        **(files or {}),
    }
    return sorted({finding.rule for finding in Wheel(make_wheel(folder, files)).check()} & set(RULES))


ODD = {
    "latin-1": b"# coding: latin-1\nNAME = '\xe9'\n",
    "python 2": b"print 'a', `1`, 0777\nfile = ur'a'\n",
    "new syntax": b'type A[T] = list[T]\nx = t"{a["b"]}"\n',
    "template": b"{% if a %}\nx = {{ a }}\n{% endif %}\n",
    "warns": b"x = Path(__file__) is 1, '\\d'\n",
    "open quote": b"x = 'a\n",
    "bad dedent": b"if a:\n    b\n  c\n",
    "nul": b"x = __file__ + '\0'\n",
    "nested": b"x = " + b"(" * 5_000 + b"__file__" + b")" * 5_000 + b"\n",
    "chained": b"x = __file__" + b"+a" * 3_000 + b"\ny = Path(__file__)" + b".a" * 115 + b"\n",
    "cls in a class body": b"class A:\n    for cls in (B, C):\n        cls.path = 'a.txt'\n",
    "self in a class body": b"def f(self):\n    class A:\n        self.path = 'a.txt'\n",
    "huge number": b"template = 0x" + b"f" * 5_000 + b"\n",
    "huge version": b"__version__ = '" + b"9" * 5_000 + b"'\n",
    "circular": b"a = b\nb = a\nc = Path(__file__) / a\ndef f(x):\n    return f(c / x)\n",
}


@pytest.mark.parametrize("code", ODD.values(), ids=list(ODD))
def test_odd_code_hides_no_fault_of_another_module(tmp_path, code):
    assert fired(tmp_path, FAULTS + b"import demo.odd", {"demo/odd.py": code}) == sorted(RULES)


@pytest.mark.parametrize(
    "name",
    ["latin-1", "warns", "huge number", "huge version", "circular", "cls in a class body", "self in a class body"],
)
def test_odd_code_that_compiles_is_read_to_its_end(tmp_path, name):
    assert fired(tmp_path, ODD[name] + FAULTS) == sorted(RULES)


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_no_text_upsets_the_rules(tmp_path_factory, pieces):
    files = {"demo/odd.py": "".join(pieces)}
    assert fired(tmp_path_factory.getbasetemp() / "odd", FAULTS + b"import demo.odd", files)


REPEATED = {
    "imports": "import demo.gone{0}\n",
    "guarded imports": "try:\n    import demo.gone\nexcept ImportError:\n    pass\n",
    "in a function": "    from . import gone{0}\n",
    "paths": "p{0} = Path(__file__).parent / 'a{0}.json'\n",
    "tested paths": "    if os.path.exists(__file__ + '/../a{0}.json'): open(__file__ + '/../b{0}.json')\n",
    "one line": "import six; __file__; main(",
    "open brackets": "import demo.gone{0} (\n",
    "open strings": "import six '\\\n",
}


def repeated(line, times):
    return "def f():\n" + "".join(map(line.format, range(times)))


@pytest.mark.parametrize("line", REPEATED.values(), ids=list(REPEATED))
def test_the_work_grows_no_faster_than_the_file(tmp_path, line):
    fired(tmp_path, repeated(line, 10))  # The first check imports the rules, which is not to be counted.
    few, many = (calls_made_by(fired, tmp_path, repeated(line, times)) for times in (100, 800))
    assert many < 9 * few


@pytest.mark.timing
@pytest.mark.parametrize("line", REPEATED.values(), ids=list(REPEATED))
def test_time_grows_no_faster_than_the_file(tmp_path, line):
    def seconds(times):
        start = time.process_time()
        fired(tmp_path, repeated(line, times))
        return time.process_time() - start

    assert seconds(4_000) < 24 * seconds(500) + 0.5


@pytest.mark.parametrize(
    ("first", "flag", "test"),
    [
        ("sys.version_info > (3, 9)", "{0} and {0} and {0} and {0}", "{0}"),
        ("sys.version_info", "({0}[0], {0}[0], {0}[0], {0}[0])", "{0} > (3,)"),
    ],
)
def test_a_flag_that_repeats_another_is_worked_out_once(tmp_path, first, flag, test):
    def calls(levels):
        flags = "".join(f"v{level + 1} = {flag.format(f'v{level}')}\n" for level in range(levels))
        return calls_made_by(fired, tmp_path, f"import sys\nv0 = {first}\n{flags}if {test.format(f'v{levels}')}: pass")

    calls(1)  # The first check imports the rules.
    assert calls(6) < 2 * calls(3)


def test_a_long_chain_of_modules_is_followed_to_its_end(tmp_path):
    files = {f"demo/m{number}.py": f"from . import m{number + 1}" for number in range(2_000)}
    [finding] = Wheel(make_wheel(tmp_path, {"demo/__init__.py": "import demo.m0", **files})).check(select=RULES)
    assert finding.severity == "error"
    assert finding.message.startswith("demo.m2000 is not")
