"""The rules on layout, typing, litter and portability: each case is files added to a clean wheel."""

import pytest

from support.verdicts import only
from support.wheels import findings

PACKAGE = {"demo/__init__.py": ""}
KEY = "-----BEGIN RSA PRIVATE KEY-----\nbm90IGEga2V5\n-----END RSA PRIVATE KEY-----\n"
TYPED = "Classifier: Typing :: Typed\n"
LINUX, WINDOWS = "py3-none-manylinux_2_28_x86_64", "py3-none-win_amd64"


@pytest.mark.parametrize(
    ("files", "options", "rule", "severity", "said"),
    [
        ({"{data}/lib/x": "x"}, {}, "data-scheme-invalid", "error", "'lib'"),
        ({"{data}/purelib": "x"}, {}, "data-scheme-invalid", "error", "directly in"),
        ({"{data}": "x"}, {}, "data-scheme-invalid", "error", "is a file"),
        ({"tests/test_a.py": "", "{dist_info}/top_level.txt": "demo"}, {}, "stray-top-level", "warning", "tests/"),
        ({"./tests/test_a.py": ""}, {}, "stray-top-level", "warning", "tests/"),
        ({"README.md": "x", "__init__.py": ""}, {}, "stray-top-level", "warning", "README.md, __init__.py"),
        ({"{dist_info}/top_level.txt": "other\n"}, {}, "top-level-txt-mismatch", "warning", "leaves out demo"),
        ({"{dist_info}/top_level.txt": "demo\nold\n"}, {}, "top-level-txt-mismatch", "note", "names old"),
        ({}, {"metadata": "Import-Name: demo\nImport-Name: gone\n"}, "import-name-mismatch", "warning", "gone"),
        ({"more.py": ""}, {"metadata": "Import-Name: demo\n"}, "import-name-mismatch", "warning", "leaves out more"),
        ({"demo/a.py": "", "demo/a/__init__.py": ""}, {}, "module-shadowed", "warning", "demo/a.py"),
        ({}, {"metadata": TYPED}, "py-typed-missing", "warning", "demo/py.typed"),
        ({"demo/py.typed": "", "two/a.py": ""}, {"metadata": TYPED}, "py-typed-missing", "warning", "two/py.typed"),
        ({"demo/__init__.pyi": ""}, {}, "py-typed-missing", "warning", "has stubs"),
        ({"demo/a.py": "", "demo/a.pyi": ""}, {}, "py-typed-missing", "warning", "has stubs"),
        ({"demo.egg-info/PKG-INFO": "x"}, {}, "stray-top-level", "warning", "demo.egg-info/"),
        ({}, {"metadata": "Import-Name: other\n"}, "import-name-mismatch", "warning", "out demo, and names other"),
        ({"demo/thumbs.db": "x", "demo/a.bak": ""}, {}, "junk-file", "warning", "a.bak, demo/thumbs.db"),
        ({"demo/.aws/credentials": "key = hunter2"}, {}, "secret-file", "warning", "credentials"),
        ({"demo/id_ed25519": "hunter2"}, {}, "secret-file", "warning", "private key"),
        ({"demo/a.py": "", "{data}/purelib/demo/A.py": ""}, {}, "case-collision", "error", "purelib/demo/A.py and"),
        ({"C:/a.txt": ""}, {}, "unsafe-path", "error", "absolute"),
        ({"demo-stubs/py.typed": ""}, {}, "stub-package-invalid", "warning", "demo-stubs"),
        ({"demo/__pycache__/a.cpython-39.pyc": "x"}, {}, "bytecode-file", "warning", "__pycache__"),
        ({"demo/templates/.DS_Store": "x"}, {}, "junk-file", "warning", ".DS_Store"),
        ({"demo/a.py.orig": "", "demo/.git/HEAD": "x"}, {}, "junk-file", "warning", "HEAD, demo/a.py.orig"),
        ({"demo/.gitignore": "x"}, {}, "junk-file", "note", ".gitignore"),
        ({"demo/.env": "TOKEN=hunter2"}, {}, "secret-file", "warning", ".env"),
        ({"demo/samplers/.env": "TOKEN=hunter2"}, {}, "secret-file", "warning", ".env"),
        ({"demo/democracy/a.bak": ""}, {}, "junk-file", "warning", "a.bak"),
        ({"demo/.pypirc": "password = hunter2"}, {}, "secret-file", "warning", "credentials"),
        ({"demo/id_rsa": KEY}, {}, "secret-file", "warning", "private key"),
        ({"demo/both.pem": "certificate\n" * 50 + KEY}, {}, "secret-file", "warning", "private key"),
        ({"demo/A.txt": "", "demo/a.txt": ""}, {}, "case-collision", "error", "demo/A.txt and demo/a.txt"),
        ({"demo/X/a.txt": "", "demo/x/a.txt": ""}, {}, "case-collision", "error", "demo/X and demo/x"),
        ({"demo/aux.py": ""}, {}, "windows-invalid-path", "warning", "reserves"),
        ({"demo/a:b": ""}, {"tag": WINDOWS}, "windows-invalid-path", "error", "forbids"),
        ({"demo/a./b": ""}, {}, "windows-invalid-path", "warning", "ends in a dot"),
        ({"demo/" + "x" * 220: ""}, {}, "windows-invalid-path", "warning", "too long"),
        ({"{dist_info}/WHEEL": "Wheel-Version: 1.0\nTag: cp36-none-any\n"}, {}, "tag-mismatch", "warning", "cp36"),
        ({"{dist_info}/WHEEL": "Wheel-Version: 1.0\n\nTag: py3-none-any\n"}, {}, "tag-mismatch", "warning", "blank"),
        (
            {"{dist_info}/WHEEL": "Wheel-Version: 1.0\nTag: py3-none-any\n"},
            {"tag": "py2.py3-none-any"},
            "tag-mismatch",
            "note",
            "py2",
        ),
        ({"{dist_info}/WHEEL": "Wheel-Version: 1.0\nTag: py2-none-any\n"}, {}, "tag-mismatch", "warning", "py2"),
        ({}, {"tag": "py2.py3-none-any", "metadata": "Requires-Python: >=3\n"}, "python-tag-mismatch", "note", "py2"),
        ({}, {"tag": "cp38-none-any", "metadata": "Requires-Python: >=3.9\n"}, "python-tag-mismatch", "warning", "38"),
    ],
)
def test_fires(made, files, options, rule, severity, said):
    finding = only(made(PACKAGE | files, **options), rule)
    assert finding.severity == severity
    assert said in finding.message
    assert finding.hint
    assert "hunter2" not in repr(finding)


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"{data}/purelib/demo/a.py": "", "{data}/data/share/doc/README": "x", "{data}/scripts/run": "x"}, {}),
        ({"demo/tests/test_a.py": "", "demo.pth": "x", "demo.libs/a.txt": "", "0a1b__mypyc.py": ""}, {}),
        ({"build/__init__.py": "", "demo/__init__.py": None}, {"name": "build"}),
        ({"{dist_info}/top_level.txt": "demo\ndemo/sub\n", "demo_assets/a.css": "x"}, {}),
        ({"ns/a/x.py": ""}, {"metadata": "Import-Name: demo\nImport-Name: ns.a ; private\nImport-Namespace: ns\n"}),
        ({"demo/a.py": "", "demo/a/table.csv": "x"}, {}),
        ({"demo/py.typed": "", "ns/a/__init__.py": "", "ns/a/py.typed": "", "solo.py": ""}, {"metadata": TYPED}),
        ({"demo-stubs/__init__.pyi": ""}, {"metadata": TYPED}),
        ({"demo/a_pb2.py": "", "demo/a_pb2.pyi": ""}, {}),
        ({"demo/a.py": "", "demo/b.py": "", "demo/b.pyi": ""}, {}),
        ({"other-stubs/__init__.pyi": ""}, {"metadata": TYPED}),
        ({"demo/pem.py": 'START = "-----BEGIN PRIVATE KEY-----"'}, {}),
        ({"demo/templates/app/.gitignore": "x", "demo/templates/app/.env": "A=b", "demo/package.json.orig": "{}"}, {}),
        ({"demo/.env.example": "A=b", "demo/tests/a.key": KEY, "demo/ca.pem": "-----BEGIN CERTIFICATE-----"}, {}),
        ({"demo/A.txt": "", "demo/a.txt": "", "demo/aux.py": ""}, {"tag": LINUX}),
        ({"demo/auxiliary.py": "", "demo/com10.py": "", "demo/config.py": ""}, {"tag": WINDOWS}),
        ({}, {"tag": "py37-none-any", "metadata": "Requires-Python: >=3.9\n"}),
        ({}, {"tag": "cp39-none-any", "metadata": "Requires-Python: >3.9.1,<3.9.5\n"}),
        ({}, {"tag": "py2.py3-none-any", "metadata": "Requires-Python: >=2.7,!=3.0.*\n"}),
    ],
)
def test_stays_quiet(made, files, options):
    assert made(PACKAGE | files, **options).check() == ()


@pytest.mark.parametrize(
    ("files", "metadata"),
    [
        ({}, ""),
        ({"demo/README.md": "x"}, ""),
        ({"LICENSE": "x", "docs/index.html": "x"}, ""),
        ({}, "Requires-Dist: six\n\nUse it:\n\n    import demo\n"),
        ({}, "Provides-Extra: yaml\nRequires-Dist: pyyaml; extra == 'yaml'\n"),
        ({}, "Requires-Dist: six\nProvides-Extra: test\nRequires-Dist: pytest; extra == 'test'\n"),
    ],
)
def test_empty_wheels(made, files, metadata):
    only(made(files, metadata=metadata), "empty-wheel")


def test_an_empty_wheel_whose_readme_imports_it_by_a_shorter_name(made):
    only(made({}, name="demo.py", metadata="Requires-Dist: six\n\n    from demo import Demo\n"), "empty-wheel")


def test_an_extension_beside_a_package_is_shadowed(made):
    files = PACKAGE | {"demo/a/__init__.py": "", "demo/b/__init__.py": "", "demo/a.abi3.so": "", "demo/b.so": ""}
    [finding] = findings(made(files).path, "module-shadowed")
    assert finding.paths == ("demo/a.abi3.so", "demo/a/__init__.py")


@pytest.mark.parametrize(
    ("files", "metadata"),
    [
        ({}, "Requires-Dist: six\n" + TYPED),
        ({}, "Requires-Dist: demo-core\n\n    import demo\n"),
        ({}, "Summary: Renamed to other\nRequires-Dist: other\n"),
        ({"{data}/scripts/tool": "greeting=hello\n"}, ""),
        ({"demo/table.csv": "a,b"}, ""),
    ],
)
def test_metapackages_and_wheels_of_scripts_or_data_are_not_empty(made, files, metadata):
    assert made(files, metadata=metadata).check() == ()


@pytest.mark.parametrize(
    ("rule", "files"),
    [
        ("duplicate-content", {"demo/a.txt": "the same", "demo/b.txt": "the same"}),
        ("module-unimportable", {"demo/my-tool.py": ""}),
        ("unportable-name", {"demo/a b.txt": ""}),
        ("unportable-name", {"demo/é.txt": ""}),
        ("mixed-extensions", {"demo/a.yml": "", "demo/b.yaml": ""}),
        ("startup-hook", {"demo.pth": "import demo"}),
        ("too-many-files", {f"demo/{number}.txt": "" for number in range(2001)}),
    ],
)
def test_optional_rules_fire_only_when_selected(made, rule, files):
    wheel = made(PACKAGE | files)
    assert wheel.check() == ()
    assert [finding.rule for finding in findings(wheel.path, rule)] == [rule]
    assert findings(made(PACKAGE | {"demo/sub/__init__.py": ""}).path, rule) == []
