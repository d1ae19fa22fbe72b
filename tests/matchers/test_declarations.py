import re

import pytest

from support.verdicts import fails, refuses

REQUIRES = """\
Requires-Dist: Py_YAML (<7,>=6)
Requires-Dist: tomli; python_version < '3.11'
Requires-Dist: httpx[http2]
Provides-Extra: fast-io
Requires-Dist: isal>=1; (os_name == 'nt' or os_name == 'posix') and extra == 'fast-io'
"""


def test_requirements_are_compared_parsed(made):
    wheel = made(metadata=REQUIRES)
    wheel.assert_requires("py-yaml", "py.yaml >=6, <7", "tomli", 'tomli;python_version<"3.11"', "httpx[http2]")
    wheel.assert_requires("isal>=1", "isal; os_name=='nt' or os_name=='posix'", extra="Fast_IO")
    wheel.assert_requires("isal; extra == 'fast-io'")


@pytest.mark.parametrize(
    ("wanted", "extra", "said"),
    [
        ("py-yaml>=6", None, "declared as Py_YAML<7,>=6"),
        ("tomli; python_version < '3.12'", None, "declared as tomli"),
        ("httpx[socks]", None, "declared as httpx[http2]"),
        ("isal", None, 'extra == "fast-io"'),
        ("tomli", "fast-io", "for the extra fast-io"),
        ("isal", "fastio", "did you mean 'fast-io'"),
        ("htpx", None, "absent (did you mean 'httpx'?)"),
    ],
)
def test_requirements_that_are_not_declared(made, wanted, extra, said):
    assert said in fails(made(metadata=REQUIRES).assert_requires, wanted, extra=extra)


def test_a_bad_requirement_is_refused(made):
    assert "is not a requirement" in refuses(made().assert_requires, "a >= >= 1")


def test_scripts(made):
    entries = "[console_scripts]\nok = demo:main\nlost = demo.cli:main\nalien = other:main\ntypo = demo:mian\n"
    files = {"demo/__init__.py": "def main(): pass\n", "{dist_info}/entry_points.txt": entries}
    wheel = made(files | {"{data}/scripts/tool": "#!/bin/sh\n"})
    wheel.assert_scripts("ok", "tool")
    message = fails(wheel.assert_scripts, "ok", "lost", "alien", "typo", "tol")
    assert re.findall(r"the script (\w+) ", message) == ["lost", "alien", "typo", "tol"]
    assert "did you mean 'tool'" in message


def test_licences_in_either_place(made):
    wheel = made({"{dist_info}/COPYING": "x", "{dist_info}/licenses/third/zlib.txt": "x", "{dist_info}/NOTICE": ""})
    wheel.assert_licenses("LICENSE", "COPYING", "third/zlib.txt", "zlib.txt", "LICEN[CS]E*")
    message = fails(wheel.assert_licenses, "LICENSE.txt", "NOTICE", "METADATA")
    assert "(and 2 more problems)" in message
    assert "did you mean 'LICENSE'" in message
    assert "NOTICE is empty" in message


def test_not_requires(made):
    declared = "Requires-Dist: Py.Win; os_name == 'nt'\nProvides-Extra: test\nRequires-Dist: pytest; extra == 'test'\n"
    wheel = made(metadata=declared)
    wheel.assert_not_requires("six", "pytest")
    assert "Py.Win" in fails(wheel.assert_not_requires, "py-win")
    assert "pytest" in fails(wheel.assert_not_requires, "pytest", extra="test")
    assert "tests" in refuses(wheel.assert_not_requires, "pytest", extra="tests")
    assert "six>1" in refuses(wheel.assert_not_requires, "six>1")
