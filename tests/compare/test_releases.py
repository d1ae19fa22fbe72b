"""One wheel against another."""

import json
import re

import pytest

from support.index import index  # noqa: F401
from support.verdicts import command, fails, refuses

BASE = {"demo/__init__.py": "", "demo/core.py": "CORE = 1\n"}
OLD = BASE | {
    "demo/py.typed": "",
    "demo/templates/a.html": "a",
    "demo/templates/deep/b.html": "b",
    "{dist_info}/entry_points.txt": "[console_scripts]\nrun = other:main\n",
}
REQUIRES = "Requires-Dist: six>=1\nProvides-Extra: cli\nRequires-Dist: click; extra == 'cli'\n"


def test_versions_abis_and_library_hashes_are_masked(made):
    def release(version, abi, digest):
        names = [f"demo/_c.{abi}.so", f"demo.libs/libz-{digest}.so.1", f"demo/demo-{version}.jar", "{data}/scripts/x"]
        names += [f"{digest}{digest}__mypyc.{abi}.so", "demo/schema-1.0.json"]
        requires = f"Requires-Dist: demo-core=={version}\nRequires-Dist: six==1.0\n"
        return made(dict.fromkeys(names, ""), version=version, metadata=requires)

    old, new = release("1.0", "cpython-311-x86_64-linux-gnu", "0a1b2c3d"), release("1.1", "abi3", "ffff0000")
    new.assert_same_as(old)
    old.assert_same_as(new)


def test_same_as_lists_every_difference_both_ways(made):
    old = made(OLD, metadata=REQUIRES)
    new = made(BASE | {"demo/new.py": "", "{dist_info}/licenses/LICENSE": None}, metadata="Requires-Dist: six>=2\n")
    message = fails(new.assert_same_as, old)
    assert "'-' is only there, '+' only here" in message
    for line in ("- requires six>=1", "+ requires six>=2", "- extra cli", "- license LICENSE", "+ demo/new.py"):
        assert f"\n  {line}\n" in message
    files = ["demo/{new.py,py.typed}", "demo/templates/**", "{dist_info}/licenses/*"]
    new.assert_same_as(old, ignore_files=files, ignore_metadata=["Six", "cli", "run"])
    assert "expected a Wheel" in refuses(new.assert_same_as, str(old.path))


def test_losses_are_grouped_by_folder(made):
    old, new = made(OLD, metadata=REQUIRES), made(BASE, version="1.1")
    message = fails(new.assert_no_regressions, old)
    assert "lost 3 files and 3 declarations" in message
    assert "demo/templates/ (2 files): a.html, deep/b.html" in message
    report = json.loads(
        command("check", new.path, "--previous", old.path, "--select", "*-dropped", "--format", "json").out
    )
    assert [finding["message"] for finding in report["wheels"][0]["findings"]] == [
        "removed since 1.0: demo/py.typed",
        "the folder demo/templates/ was removed since 1.0: demo/templates/a.html, demo/templates/deep/b.html",
        "extras removed since 1.0: cli",
        "scripts removed since 1.0: run = other:main",
        "requirements removed since 1.0, probably on purpose: six>=1",
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"demo/a.py": "A = 1\n"}, {"demo/b.py": "A = 1\n"}),
        ({"demo/a.py": "A = 1\n"}, {"demo/a/__init__.py": "A = 2\n"}),
        ({"demo/x/__init__.py": "", "demo/x/a.py": "1"}, {"demo/y/__init__.py": "", "demo/y/a.py": "2"}),
        ({"demo/main.3fa9c1d2.js": "1"}, {"demo/main.77b0e4aa.js": "2"}),
        ({"tests/a.py": "", "docs/a.txt": "", "demo/a.pyc": "", "demo/a.c": ""}, {"demo/new.py": ""}),
        ({"demo/libfoo.so.1": "1", "demo.libs/libz-0a1b2c3d.so": "z"}, {"demo/lib/libfoo.so.2": "2"}),
        ({"{dist_info}/COPYING.txt": "x"}, {"{dist_info}/licenses/COPYING": "x"}),
    ],
)
def test_renames_additions_and_tidying_are_no_regression(made, before, after):
    new = made(BASE | after, version="2", metadata="Requires-Dist: six>=2\nRequires-Dist: click\nProvides-Extra: cli\n")
    new.assert_no_regressions(made(BASE | before, metadata=REQUIRES))


@pytest.mark.parametrize("name", ["demo/libfoo.so", "demo/api.pxd", "demo/include/api.h", "demo/templates/main.cpp"])
def test_libraries_interfaces_and_templates_are_missed(made, name):
    assert name in fails(made(BASE, version="2").assert_no_regressions, made(BASE | {name: "x"}))


def test_a_package_moved_under_another_root_is_lost(made):
    new = made({f"src/{name}": data for name, data in BASE.items()}, version="2")
    assert "demo/ (2 files)" in fails(new.assert_no_regressions, made(BASE))


def test_the_last_release_is_fetched_and_a_first_release_says_so(made, index):  # noqa: F811
    index.add_wheel(OLD, version="1.0")
    assert "since demo-1.0-py3-none-any.whl" in fails(made(BASE, version="1.1").assert_no_regressions)
    assert "file-dropped" in command("check", made(BASE, version="1.1").path, "--previous").out
    assert "- demo/py.typed" in command("diff", made(BASE, version="1.1").path).out
    first = made({"other/__init__.py": ""}, name="other")
    assert "first release" in refuses(first.assert_no_regressions)
    status, out, _ = command("check", first.path, "--previous")
    assert status == 0
    assert re.search(r"skipped: .*file-dropped, metadata-dropped.* \(this is a first release", out)
