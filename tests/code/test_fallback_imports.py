"""An import in an `except` clause is judged by the imports of its own `try` block."""

import pytest

from support.wheels import findings, make_wheel

FALLBACKS = """\
try:
    import json
except ImportError:
    import simplejson
try:
    import tomllib
except ImportError:
    import tomli
"""


@pytest.mark.parametrize("path", ["demo/__init__.py", "{data}/scripts/tool"])
def test_only_the_fallback_of_a_failing_block_is_needed(tmp_path, path):
    files = {"demo/__init__.py": "", path: f"#!python\n{FALLBACKS}"}
    wheel = make_wheel(tmp_path, files, metadata="Requires-Python: >=3.10\n")
    [finding] = findings(wheel, "undeclared-dependency")
    assert "tomli" in finding.message
